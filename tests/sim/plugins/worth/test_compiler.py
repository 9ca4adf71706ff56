"""Compiled worth functions choose as the same functions do in Python, however they are written."""

import math
from collections import namedtuple
from functools import lru_cache, partial
from itertools import combinations, pairwise

import numpy as np
import pytest
from both_ways import compare

from criblab.sim import PACK, PRESETS, Card, hand_score, mean_hand, peg_points

GIFTS = {5: 2.0, 11: 0.25, 7: 1}
BY_RANK = [0, 0.5, 0.75, 1, 1, 3, 0.5, 0.5, 0.5, 0.25, 0, 0.5, 0, -1]
TENS = {10, 11, 12, 13}
PAIRS = {(a, b): (a * 7 + b * 3) % 11 / 4 for a in range(1, 14) for b in range(a, 14)}
NESTED = {True: {"H": [1, 2]}, False: {"H": [3], "S": [4, 5, 6]}}
GRID = np.arange(14.0 * 14).reshape(14, 14) % 5
WEIGHTS = [(5, 1.5), (7, 0.5), (13, -1.0)]
SETTINGS = {"style": "bold and careless", "risk": 0.5, "never": None}
LIMITS = namedtuple("Limits", "low high")(4, 10.5)
FIVE_OF_HEARTS = Card("5H")


def is_ten(card):
    return card.rank in TENS


@lru_cache
def triangle(n):
    return n * (n + 1) // 2


def first_pair(cards):
    for k, one in enumerate(cards):
        for other in cards[k + 1 :]:
            if one.rank == other.rank:
                return one
    return None


def generators(view, throw):
    fives = sum(card.rank == 5 for card in throw.cards)
    tens = sum(1 for card in throw.kept if is_ten(card))
    low = any(card.value < 4 for card in throw.kept)
    red = all(card.suit in "HD" for card in throw.cards)
    spread = max(card.rank for card in throw.kept) - min([card.rank for card in throw.kept])
    return throw.mean_hand - 0.7 * fives + 0.3 * tens + low + red / 2 - spread / 10


def constant_tables(view, throw):
    worth = sum(GIFTS.get(card.rank, 0) + BY_RANK[card.rank] for card in throw.cards)
    low, high = throw.cards[0], throw.cards[-1]
    worth += PAIRS[low.rank, high.rank] - GRID[low.rank, high.value] + GRID[high.rank][-1]
    worth += sum(NESTED[view.own_crib].get(low.suit, NESTED[True]["H"]))
    for rank, weight in WEIGHTS:
        worth += weight * view.unseen(rank)
    for rank, gift in GIFTS.items():
        worth -= gift * (high.rank == rank)
    return worth + {1: 2, 2: 0.5}.get(low.rank, 0) + [1, 0, 2, 0][high.index % 4]


def lists_and_sets(view, throw):
    ranks = sorted(card.rank for card in throw.kept)
    pairs = sum(ranks.count(rank) - 1 for rank in set(ranks))
    flush = len({card.suit for card in throw.kept}) == 1
    touching = sum(b - a == 1 for a, b in pairwise(ranks))
    return pairs + 4 * flush + touching + (ranks[:2] == [1, 2]) + PAIRS[tuple(ranks[1:3])]


def changing_lists(view, throw):
    tally, seen = [0] * 14, 0
    kept = []
    for card in view.hand:
        if card in throw.cards:
            continue
        tally[card.rank] += 1
        kept.append(card.value)
    kept.remove(kept[1])
    kept.extend(view.scores)
    kept.sort(reverse=True)
    while seen < 3 and kept[seen] > 9:
        seen += 1
    return max(tally) + kept[-1] / 8 + seen + kept.index(min(kept))


def fifteens(view, throw):
    twos = sum(a.value + b.value == 15 for a, b in combinations(throw.kept, 2))
    threes = sum(sum(c.value for c in some) == 15 for some in combinations(throw.kept, 3))
    pair = first_pair(throw.kept)
    return 2 * (twos + threes) + (pair.rank / 13 if pair else 0), FIVE_OF_HEARTS in throw.kept


def the_helpers(view, throw):
    best = max(
        hand_score(throw.kept, cut, rules=view.rules) for cut in PACK[::5] if cut not in view.hand
    )
    return mean_hand(throw.kept, throw.cards, rules=view.rules) + best / 4 - throw.mean_crib


def the_board(view, throw, style="bold", panic=20, limit=None):
    need, theirs = view.rules.target - view.scores[0], max(view.scores[1:])
    if limit is not None and need > limit:
        return 0
    if style == "bold" and need < panic <= theirs:
        return throw.mean_hand
    elif SETTINGS["style"] != "bold and careless" or SETTINGS["never"]:
        return -1
    sign = 1 if view.own_crib else -SETTINGS["risk"]
    extra = view.to_discard * view.dealer + view.is_dealer + view.game % 3
    return throw.mean_hand + sign * throw.mean_crib * extra + LIMITS.low / LIMITS.high


def arithmetic(view, throw):
    a, b = throw.cards[0].rank, throw.kept[-1].rank
    whole, rest = divmod(a - b, 3)
    bits = (1 << a | 1 << b) >> 2 & ~5 ^ 3
    smooth = math.sqrt(a) + math.tanh(b / 7) * math.exp(-a / 5) - math.log(b) + 2.5 ** (a - 7)
    steps = round(smooth) + int(-smooth) + math.floor(smooth) + math.ceil(-smooth) + (-a) % 4
    return (
        round(smooth, 2) + steps + whole * rest + bits % 7 + abs(a - b) ** 2 / 9 + triangle(a) % 5
    )


def sets_and_subsets(view, throw, avoid=()):
    some = (s for size in range(2, 6) for s in combinations(throw.kept, size))
    worth = sum(2 for cards in some if sum(card.value for card in cards) == 15)
    worth += len({card.rank for card in throw.kept} & TENS) / 3
    worth += 3 * ({card.value for card in throw.cards} == {5, 10})
    return worth - any(card.rank in avoid for card in throw.cards) - sum(avoid)


def chances(view, card):
    tens = sum(view.unseen(rank) for rank in TENS)
    holds_one = 1 - math.comb(45 - tens, view.cards_left[1]) / math.comb(45, view.cards_left[1])
    match view.count + card.value:
        case 5 | 21:
            return card.points - 2 * holds_one
        case 11:
            bonus = pow(holds_one, 2)
        case _:
            bonus = math.prod(one.value for one in filter(is_ten, view.hand)) / (50 * card.rank)
    return card.points + bonus


def one_reply(view, card):
    replies = sum(view.unseen(r) * max(card.reply_points(r), 0) for r in range(1, 14))
    blocked = sum(view.unseen(r) for r in range(1, 14) if card.reply_points(r) < 0)
    return card.points - replies * sum(view.cards_left[1:]) / 45 + blocked / 100


def the_pile(view, card):
    last = view.pile[-1] if view.pile else None
    pairs = last and last.rank == card.rank
    last_rank = last.rank if last is not None else None
    worth = peg_points(view.pile, card) + (0.5 if pairs else 0) - (last_rank == card.rank - 1)
    if len(view.pile) >= 2 and abs(view.pile[-2].rank - card.rank) in (1, 2):
        worth -= 0.4
    after = (*view.pile, card)
    worth += sum(one.value for one in after[-2:]) / 50 + len(view.pile + (card,)) / 9  # noqa: RUF005
    return worth + (card.suit == view.starter.suit) + (card > view.discards[0]) / 3


def the_rest_of_the_hand(view, card):
    rest = [other for other in view.hand if other is not card]
    theirs = [played.rank for seat, played in view.plays if seat != 0]
    keeps_low = min((other.value for other in rest), default=11)
    follow = next((other.rank for other in reversed(rest) if other.rank in theirs), 0)
    best_now = max(view.legal, key=lambda one: (one.points, one))
    stuck = sum(other.points < 0 for other in view.hand) + max((0.5 for _ in theirs), default=0)
    return card.points - keeps_low / 10 + follow / 7 + (card == best_now) + stuck * card.value


def inner_functions(view, card):
    count = view.count + card.value

    def leaves(*, danger=5):
        return count == danger or count == danger + 16

    def weigh(rule, weight):
        return weight if rule() else 0

    worth = card.points - weigh(leaves, 1.5) - weigh(lambda: leaves(danger=10), 0.25)
    for one, other in zip(view.pile, view.pile[1:], strict=False):
        if (gap := other.rank - one.rank) == card.rank - other.rank:
            worth += gap
            break
    else:
        worth += card.rank / 20
    a, b = count, card.rank
    a, b = b, a
    return worth + (a - b) / 100 + sum(map(is_ten, view.hand)) * (10 < count <= 15)


def infinities(view, card):
    if card.rank == 5 and not view.pile:
        return float("-inf")
    return (
        math.inf if card.points > 2 else {5: -card.value, 21: -1.5}.get(view.count + card.value, 0)
    )


class Methods:
    TABLE = (0.0, 1.0, 0.5)

    def __init__(self, risk):
        self.risk, self.traps = risk, [5, 21]

    def danger(self, count):
        return self.risk * (count in self.traps) + self.TABLE[count % 3]

    def card_worth(self, view, card):
        return card.points - self.danger(view.count + card.value)


def with_a_closure(bonus):
    return lambda view, card: card.points + bonus[card.rank % 2] * card.value


THROWS = [generators, constant_tables, lists_and_sets, changing_lists, fifteens, the_helpers]
THROWS += [the_board, partial(the_board, style="shy", limit=100), arithmetic, sets_and_subsets]
CARDS = [one_reply, the_pile, the_rest_of_the_hand, inner_functions, infinities, chances]
CARDS += [Methods(0.75).card_worth, with_a_closure([0.1, -0.1])]


def name(function):
    return getattr(function, "__name__", "partial")


@pytest.mark.parametrize("function", THROWS, ids=name)
def test_throws_are_those_of_python(function):
    assert set(compare(function, "discard", decisions=40)) == {"compiled"}


@pytest.mark.parametrize("function", CARDS, ids=name)
def test_cards_are_those_of_python(function):
    assert set(compare(function, "play")) == {"compiled"}


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_compiles_to_the_same_choices(preset):
    assert set(compare(the_board, "discard", preset, 40)) == {"compiled"}
    assert set(compare(one_reply, "play", preset, 1000)) == {"compiled"}


def huge_numbers(view, card):
    return (card.rank * 3**30 * 7**20) % 11


def test_what_machine_numbers_would_get_wrong_is_left_to_python():
    assert "compiled" not in compare(huge_numbers, "play")


def negative_powers(view, card):
    return 2 ** (card.rank - 5) % 3


def a_list_in_a_tuple(view, card):
    return (card.rank, [one.rank for one in view.pile]) == (5, [10])


def maybe_none_in_a_tuple(view, card, trap=(4, 5)):
    return (view.pile[-1].rank if view.pile else None, card.rank) == trap


def a_whole_row(view, card):
    return (GRID[card.rank] * 2)[card.value]


def a_list_under_two_names(view, card):
    lows, highs = [0], [0]
    mine = lows if card.value < 5 else highs
    lows.append(card.rank)
    return len(mine)


def a_list_that_grows_in_its_loop(view, card):
    ranks = [card.rank]
    for rank in ranks:
        if rank > 6:
            ranks += [rank - 3]
    return len(ranks)


def a_list_handed_back(view, card):
    ranks = [0]
    same = (lambda items: items)(ranks)
    ranks.append(card.rank)
    return len(same)


def numpy_truths_added(view, card):
    return (GRID[card.rank, 1] > 1) + (GRID[card.value, 2] > 0)


def numpy_truths_inverted(view, card):
    risky = (GRID[card.rank, 1] > 1) & (card.points == 0)
    return 1 if ~risky else 0


def the_order_of_a_set(view, card):
    likeliest = max({5, 10, 13, 2}, key=view.unseen)
    suit = max({one.suit for one in view.hand}, key=lambda suit: suit == card.suit)
    first = next(iter({one.rank * 3 for one in (*view.hand, *view.pile)} | TENS))
    return likeliest, first, next(iter(set(view.hand))).index, suit < "H"


def a_generator_read_late(view, card):
    values = [one.value for one in view.pile]
    high = (value for value in values if value > 6)
    values.append(card.value)
    return sum(high)


def _mark(seen, ranks, card):
    seen.add(card.rank)
    ranks += [card.rank]


def changed_in_a_helper(view, card):
    seen, ranks = {5}, [5]
    also_seen, rows = seen, [ranks] * 2
    _mark(seen, rows[0], card)
    return len(also_seen), sum(rows[1])


def a_sum_of_wholes_and_floats(view, card):
    return sum([card.points, 0.1 * card.rank, 1e16, view.count, 0.3, -1e16, GRID[1, 2], 0.1])


SUBTLE = [a_list_in_a_tuple, maybe_none_in_a_tuple, a_whole_row, a_list_under_two_names]
SUBTLE += [a_list_that_grows_in_its_loop, a_list_handed_back, numpy_truths_added, negative_powers]
SUBTLE += [numpy_truths_inverted, the_order_of_a_set, a_generator_read_late, changed_in_a_helper]
SUBTLE += [a_sum_of_wholes_and_floats]


@pytest.mark.parametrize("function", SUBTLE, ids=name)
def test_what_is_easy_to_get_wrong_is_as_in_python(function):
    assert set(compare(function, "play")) == {"compiled"}


def test_what_python_refuses_is_left_to_it():
    outcomes = compare(lambda view, card: view.count > 20 and card.rank in "TJQK", "play")
    assert set(outcomes) == {"compiled", "raised"}
