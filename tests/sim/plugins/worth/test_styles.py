"""Strategies in many styles, written without a thought for the compiler. All must compile."""

import bisect
import functools
import heapq
import itertools as it
import math
import operator
import random
import statistics
from collections import Counter, defaultdict, namedtuple
from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum, auto
from typing import NamedTuple

import numpy as np
import pytest
from both_ways import compare

from criblab.sim import PACK, Card, draw_hands, hand_score, peg_points, play_out

DEBUG = False
VERBOSITY = 0


def by_suit_and_rank(view, throw):
    suits, groups = Counter(card.suit for card in throw.kept), defaultdict(list)
    for card in view.hand:
        groups[card.rank].append(card)
    (_, longest), *others = suits.most_common()
    spare = Counter(card.value for card in view.hand) - Counter({5: 1, 10: 2})
    pairs = {rank: len(cards) for rank, cards in groups.items() if len(cards) > 1}
    if DEBUG or VERBOSITY > 1:
        print(f"{throw}: {pairs}")
    return longest - len(others) + sum(pairs.values()) + spare.total() / 7, max(spare, default=0)


def by_sets(view, throw):
    kept, thrown = {card.rank for card in throw.kept}, {card.rank for card in throw.cards}
    near = {rank + step for rank in kept for step in (-1, 1)} - kept
    near |= {5}
    near.discard(0)
    worth = len(near & thrown) + len(kept ^ thrown) / 3 + (thrown <= kept) - kept.isdisjoint(thrown)
    for rank in near.union(thrown, [13]):
        worth = worth * 0.9 + rank
    return worth + (frozenset(thrown) in {frozenset({5}), frozenset({7, 8})}) + near.pop()


class Phase(Enum):
    EARLY = auto()
    MIDDLE = auto()
    LATE = auto()

    @property
    def urgency(self):
        return self.value / 2

    def weigh(self, points):
        return points * (2 if self is Phase.LATE else 1)


class Danger(IntEnum):
    NONE, SOME, MUCH = range(3)


@dataclass(frozen=True)
class Style:
    name: str
    attack: float = 1.0
    traps: tuple = (5, 21)


STYLES = {
    Phase.EARLY: Style("steady"),
    Phase.MIDDLE: Style("bold", 1.5),
    Phase.LATE: Style("all in", 3, ()),
}


def by_phase(view, card):
    score = max(view.scores)
    phase = Phase.EARLY if score < 40 else Phase.MIDDLE if score < 90 else Phase(3)
    style = STYLES[phase]
    if view.is_dealer:
        style = replace(style, attack=style.attack / 2)
    danger = Danger.MUCH if view.count + card.value in style.traps else Danger(card.rank % 2)
    match phase, danger:
        case Phase.LATE, _ if style.name == "all in":
            bonus = phase.urgency
        case _, Danger.MUCH | Danger.SOME:
            bonus = -danger
        case _:
            bonus = len([one for one in Phase if one != phase])
    return phase.weigh(card.points) * style.attack + bonus + (phase.name == "EARLY")


class Option(NamedTuple):
    points: int
    card: Card
    label: str = "plain"

    @property
    def merit(self):
        return self.points - self.card.value / 20


Reply = namedtuple("Reply", "rank points")


@dataclass(order=True)
class Tally:
    total: float = 0
    seen: list = field(default_factory=list, compare=False)

    def add(self, reply):
        self.total += reply.points / 2
        self.seen.append(reply.rank)


def by_records(view, card):
    options = [Option(one.points, one, "pair" if one.points else "plain") for one in view.legal]
    best = max(options, key=operator.attrgetter("merit"))
    low, high = Tally(), Tally(total=1)
    for reply in (Reply(rank, card.reply_points(rank)) for rank in range(1, 14)):
        (low if reply.rank < 7 else high).add(reply._replace(points=max(reply.points, 0)))
    points, chosen, label = min(options)
    return (best.card == card) + max(low, high).total + len(high.seen) + (
        label == "pair"
    ) * points, chosen.rank


class Node:
    def __init__(self, pile, hand, gain=0):
        self.pile, self.hand, self.gain = pile, hand, gain
        self.children = []

    @property
    def count(self):
        return sum(card.value for card in self.pile)

    def expand(self, depth):
        for card in self.hand if depth else ():
            if self.count + card.value <= 31:
                rest = [other for other in self.hand if other != card]
                child = Leaf if depth == 1 else Node
                self.children.append(child([*self.pile, card], rest, peg_points(self.pile, card)))
                self.children[-1].expand(depth - 1)

    def value(self):
        return self.gain + max((child.value() for child in self.children), default=0)


class Leaf(Node):
    def value(self):
        return super().value() + self.count / 100


def by_a_tree(view, card):
    root = Node(
        [*view.pile, card], [other for other in view.hand if other is not card], card.points
    )
    root.expand(2)
    return root.value()


def by_inner_recursion(view, throw):
    values, fifteens = [card.value for card in throw.kept], 0

    def visit(start, total):
        nonlocal fifteens
        if total == 15:
            fifteens += 1
        for k in range(start, len(values)):
            visit(k + 1, total + values[k])

    @functools.lru_cache(maxsize=None)  # noqa: UP033
    def ways(k, left):
        return left == 0 if k == len(values) else ways(k + 1, left) + ways(k + 1, left - values[k])

    visit(0, 0)
    return 2 * fifteens + ways(0, 5) * 0.6


def by_chance(view, card):
    deck = [one for one in PACK if one not in view.hand]
    random.shuffle(deck)
    theirs = deck[:2] + random.sample(deck[2:], 2) + [random.choice(deck)]
    ranks = random.choices(range(1, 14), weights=[view.unseen(r) + 0.5 for r in range(1, 14)], k=3)
    noise = random.gauss(0, 0.1) + random.uniform(-1, 1) * random.random() + random.randint(0, 2)
    own = random.Random(view.game)
    risk = statistics.mean(
        max(card.reply_points(rank), 0) for rank in [c.rank for c in theirs] + ranks
    )
    return card.points - risk + noise + own.randrange(5, 50, 5) + random.betavariate(2, 3)


_rng = np.random.default_rng(0)
W1, B1 = _rng.normal(size=(18, 16)).astype(np.float32), _rng.normal(size=16).astype(np.float32)
W2 = _rng.normal(size=(1, 16))
TABLE = _rng.integers(0, 9, (2, 14, 14), dtype=np.int8)


def by_a_network(view, card):
    features = np.zeros(18, dtype=np.float32)
    features[card.rank - 1] = 1
    features[13:16] = [view.count / 31, card.points, view.is_dealer]
    features[-2:] = np.array(view.scores) / 121
    hidden = np.maximum(features @ W1 + B1, 0)
    return float(np.tanh(W2.dot(hidden) / 10)[0])


def by_vectors(view, throw):
    ranks = np.array([card.rank for card in throw.kept])
    counts = np.bincount(ranks, minlength=14)
    gaps = np.diff(np.sort(ranks))
    grid = TABLE[int(view.own_crib)][ranks][:, 1:4].astype(float)
    chances = np.array([view.unseen(rank) for rank in range(1, 14)], float)
    chances /= chances.sum()
    worth = (counts * (counts - 1)).sum() + np.count_nonzero(gaps == 1) + grid.mean(axis=0).max()
    worth += (
        np.where(ranks > 9, 0.5, -0.25).sum() + chances[ranks - 1].min() + ranks[ranks < 6].size
    )
    return worth + TABLE[1, ranks[0], ranks[-1]] + np.argmax(counts) / 16, np.clip(
        ranks, 3, 9
    ).tolist()[0]


def by_statistics(view, throw):
    scores = [hand_score(throw.kept, cut) for cut in PACK[::3] if cut not in view.hand]
    halves = [score / 3 for score in scores]
    top = heapq.nlargest(3, scores)
    band = bisect.bisect([30, 60, 90], view.scores[0])
    middle = statistics.mean(halves) + statistics.median(scores) + statistics.fmean(top)
    return middle + statistics.mode(scores) + math.fsum(halves) + band, math.gcd(*top[:2])


def by_spread(view, throw):
    scores = [hand_score([*throw.kept, cut]) for cut in PACK[1::4] if cut not in view.hand]
    return throw.mean_hand + throw.mean_crib - 0.1 * statistics.pstdev(scores) - np.std(scores) / 9


def by_itertools(view, card):
    ranks = [one.rank for one in it.chain(view.pile, view.hand)]
    streak = max(len(list(group)) for _, group in it.groupby(sorted(ranks)))
    counts = list(it.accumulate((one.value for one in view.hand), initial=view.count))
    orders = sum(a.value + b.value == 15 - view.count for a, b in it.permutations(view.hand, 2))
    both = sum(a + b == card.rank for a, b in it.product(ranks[:3], repeat=2))
    safe = list(it.takewhile(lambda count: count <= 31, counts))
    first = next(it.islice(it.cycle(ranks), 9, None))
    product = functools.reduce(operator.mul, map(lambda a, b: a - b + 20, ranks, ranks[1:]), 1)
    lows, highs = zip(*[(r, r + 1) for r in ranks])  # noqa: B905
    return streak + orders + both + len(safe) + first + product % 7 + lows[0] * highs[-1]


NAMES = "A23456789TJQK"
BY_NAME = {"5-5": 8.5, "2-3": 7.0, "7-8": 6.5, "J-Q": 4.75}


def by_text(view, throw):
    low, high = (NAMES[card.rank - 1] for card in throw.cards)
    ranked = sorted(((card.suit, -card.rank), str(card)) for card in throw.kept)
    colour = {"H": "red", "D": "red"}.get(ranked[0][0][0], "black")
    key = "".join(name[0] for _, name in ranked)
    worth = BY_NAME.get(f"{low}-{high}", 4) + NAMES.index(key[-1]) + ("55" in key)
    return worth + (colour == "red") + ranked[-1][1].endswith("S") + (low in "TJQK")


def _never_five(view, card):
    return -2 * (view.count + card.value == 5)


def _take_points(view, card):
    return card.points


RULES = [(_never_five, 1), (_take_points, 1.5), (lambda view, card: card.rank, 0.01)]


def _runs(ranks):
    run = []
    for rank in sorted(set(ranks)):
        if run and rank != run[-1] + 1:
            yield run
            run = []
        run.append(rank)
    yield run


def by_rules_and_lists(view, card):
    worth = sum(weight * rule(view, card) for rule, weight in RULES)
    hand = view.hand
    hand = list(hand)
    first, *rest = hand
    grid = [[0] * 4 for _ in range(14)]
    for one in rest:
        grid[one.rank]["CDHS".index(one.suit)] += 0.5
    hand.insert(0, hand.pop())
    del hand[-1]
    try:
        worth += {1: 0.25}.get(first.rank) or 0
    except KeyError:
        worth = 0
    best = None
    for run in _runs(one.rank for one in (*hand, card)):
        if best is None or len(run) > len(best):
            best = run
    return worth + sum(map(sum, grid)) + best[0] + peg_points(*(view.pile, card))


def _doubled(function):
    @functools.wraps(function)
    def wrapper(*given, **named):
        return named.get("times", 2) * function(*given, **named)

    return wrapper


@_doubled
def _scaled(points, *, by=1.0, times=2):
    return points * by


class Hand:
    def __init__(self, cards):
        self.cards = list(cards)

    @functools.cached_property
    def total(self):
        return sum(card.value for card in self.cards)

    def __len__(self):
        return len(self.cards)

    def __iter__(self):
        yield from self.cards


def by_decorators(view, card):
    hand, halved = Hand(view.hand), functools.partial(_scaled, by=0.5)
    before = hand.total
    hand.cards.pop()
    order = (lambda one: one.rank) if view.is_dealer else (lambda one: -one.rank)
    tallies = defaultdict(lambda: [0, 0])
    for one in hand:
        tallies[one.suit][one.rank % 2] += 1
    weights = dict(points=2, rank=0.1)  # noqa: C408
    worth = halved(card.points, times=3) + before - hand.total + len(hand) * weights["rank"]
    return worth + order(card) + max(tallies[card.suit])


def by_sorting_vectors(view, card):
    ranks = np.array([one.rank for one in view.hand], dtype=np.int16)
    logits = np.divide(ranks, 4)
    softmax = np.exp(logits - logits.max()) / np.exp(logits - logits.max()).sum()
    first = np.argsort(-ranks, kind="stable")[0]
    tens = np.flatnonzero(np.isin(ranks, [10, 11, 12, 13]))
    both = np.concatenate([np.unique(ranks), [card.points]])
    return card.rank + softmax[first] + len(tens) + np.round(both / 3, 1).take(0)


def by_search(view, card):
    return sum(play_out(view, card, draw_hands(view)) for _ in range(3))


STYLES_OF_CODE = [value for name, value in list(globals().items()) if name.startswith("by_")]


@pytest.mark.slow
@pytest.mark.parametrize("function", STYLES_OF_CODE, ids=lambda function: function.__name__)
def test_it_compiles_to_pythons_worths(function):
    decision = "discard" if function.__code__.co_varnames[1] == "throw" else "play"
    outcomes = compare(function, decision, decisions=60)
    assert outcomes["compiled"] >= 0.9 * outcomes.total(), outcomes
