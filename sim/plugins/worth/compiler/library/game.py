"""Cards, views, throws and criblab's scorers; and the loop that values each choice of a batch."""

import math

import numpy as np

from .....game import scoring
from .....game.cards import JACK, PACK, Card, rank_value
from .....game.rules import KEPT, MOST_COUNT, STANDARD, Rules
from .....game.tokens import RANK_LETTERS, SUIT_LETTERS
from .....kernels.discarding import kept_slots, throw_slots
from .....kernels.show_tables import PLACE, rank_points
from ..arithmetic import TOO_CLOSE
from ..primitives import (
    Model,
    State,
    Word,
    by_class,
    cast,
    count_bits,
    each_of,
    from_word,
    hoist,
    hoisted,
    is_wanted,
    keep_generator,
    obstacle,
    peek,
    poke,
    read,
    record,
    replaces,
    require,
    rules_in_force,
    select,
    shifted,
    static,
    took_new_branch,
    usable,
    want,
    word,
    wrapping,
    write,
)
from ..sources import CannotCompile
from .functions import rounded_elsewhere
from .randomness import seeded
from .sequences import allocate, indexable
from .text import Text

FUEL = 100_000_000  # the steps that one decision may take
WIDEST_WORTH = 16  # the most numbers in a tuple
# A card's word has its index in six bits. One that is held has the next bit set, then four bits for
# its points, and four for each rank's reply. Points are stored plus one, so that -1 is 0.
HELD, POINTS_AT, REPLIES_AT = 1 << 6, 7, 11
SUITS = int.from_bytes(SUIT_LETTERS.encode(), "little")
RANK_NAMES = tuple(RANK_LETTERS)
CARDS_BY_NAME = {str(card): card for card in PACK}


def _nibbles(number_for_rank):
    return sum(int(number_for_rank(rank)) << 4 * (rank - 1) for rank in range(1, 14))


def _replies_at(count):
    def points(rank):
        total = count + rank_value(rank)
        return (total <= MOST_COUNT) + 2 * (total in (15, MOST_COUNT))

    return _nibbles(points)


def _run_makers():
    """By a bit for each of some ranks: a nibble of 1 for each rank that makes them a run."""
    table = np.zeros(1 << 13, np.int64)
    for length in range(3, 8):
        for low in range(14 - length):
            for rank in range(low, low + length):
                table[(1 << length) - 1 << low ^ 1 << rank] |= 1 << 4 * rank
    return table


REPLIES_BY_COUNT = [_replies_at(count) for count in range(MOST_COUNT + 11)]
RUN_MAKERS = _run_makers()
ALL_RANKS = _nibbles(lambda rank: 1)


class PlayingCard(Word, real=Card):
    @staticmethod
    def _make(name):
        return name if isinstance(name, Card) else CARDS_BY_NAME[name]

    @property
    def index(self):
        return word(self) & 63

    @property
    def rank(self):
        return (word(self) >> 2 & 15) + 1

    @property
    def value(self):
        return min(self.rank, 10)

    @property
    def suit(self):
        return from_word(Text, (SUITS >> 8 * (word(self) & 3) & 255) << 52 | 1)

    @property
    def points(self):
        require(word(self) & HELD)
        return (word(self) >> POINTS_AT & 15) - 1

    def reply_points(self, rank):
        want("replies")
        require(word(self) & HELD)
        return (wrapping("lshr", word(self), REPLIES_AT + _shift_of(rank)) & 15) - 1

    def __str__(self):
        return RANK_NAMES[self.rank - 1] + self.suit

    def __hash__(self):
        return self.index

    def __eq__(self, other):
        return self.index == other.index if isinstance(other, Card) else NotImplemented

    def __lt__(self, other):
        return self.index < other.index

    def __le__(self, other):
        return self.index <= other.index

    def __gt__(self, other):
        return self.index > other.index

    def __ge__(self, other):
        return self.index >= other.index


def _card(index):
    return from_word(PlayingCard, index)


def _shift_of(rank):
    require(isinstance(rank, (int, np.integer)))
    require((rank >= 1) & (rank <= 13))
    return 4 * (word(cast(rank, int), 4) - 1)


@static
def _slots(count):
    return tuple(range(count))


def _column(name, slot, row):
    return read(name, wrapping("add", wrapping("mul", slot, peek(State.GAMES)), row))


def _by_slot(name, row, count):
    return each_of(lambda slot: _column(name, slot, row), _slots(count))


def _present(items, keep):
    """A tuple of the items for which `keep` is true, made without a branch."""
    kept, size = allocate(tuple, len(items)), 0
    for k in _slots(len(items)):
        kept._data[size] = items[k]
        size += keep[k]
    kept._size = size
    return kept


def _rank_counts(indices):
    """How many of each rank there are, in four bits each. An empty slot counts for none."""
    counts = 0
    for index in indices:
        counts = wrapping("add", counts, wrapping("shl", index >= 0, index & 60))
    return counts


class View(Model):
    @property
    def rules(self):
        return rules_in_force()

    @hoisted
    def is_dealer(self):
        return read("is_dealer", self._row)

    @hoisted
    def own_crib(self):
        return read("own_crib", self._row)

    @hoisted
    def dealer(self):
        return read("dealer", self._row)

    @hoisted
    def game(self):
        return read("game", self._row)

    @hoisted
    def scores(self):
        return _by_slot("scores", self._row, self.rules.sides)

    @hoisted
    def scores_at_deal(self):
        return _by_slot("scores_at_deal", self._row, self.rules.sides)

    def unseen(self, rank):
        return 4 - (self._seen >> _shift_of(rank) & 15)


class DiscardView(View):
    @property
    def to_discard(self):
        return self.rules.to_discard

    @hoisted
    def hand(self):
        return each_of(_card, _by_slot("hand", self._row, self.rules.dealt))

    @hoisted
    def _seen(self):
        return _rank_counts(_by_slot("hand", self._row, self.rules.dealt))

    def _choice(self, number):
        return hoist(record(Throw, _row=self._row, _number=number))


class PlayView(View):
    @hoisted
    def count(self):
        return read("count", self._row)

    @hoisted
    def starter(self):
        return _card(read("starter", self._row))

    def _thrown(self):
        size, position = self.rules.to_discard, read("position", self._row)
        return each_of(
            lambda k: _column("discards", position * word(size, 2) + k, self._row), _slots(size)
        )

    @hoisted
    def discards(self):
        return each_of(_card, self._thrown())

    @hoisted
    def _seen(self):
        own = (*_by_slot("hand", self._row, KEPT), *self._thrown(), read("starter", self._row))
        seen = _rank_counts(own)
        for turn in range(read("turn", 0)):
            seen = wrapping("add", seen, wrapping("shl", 1, _column("plays", turn, self._row) & 60))
        return seen

    def _seat(self, turn):
        """Who laid a card, clockwise from oneself."""
        seat = _column("played_by", turn, self._row) - read("position", self._row)
        return select(seat < 0, seat + word(self.rules.players, 3), seat)

    @hoisted
    def cards_left(self):
        laid = 0  # four bits for each seat
        for turn in range(read("turn", 0)):
            laid += 1 << 4 * (self._seat(turn) & 3)
        return each_of(lambda seat: KEPT - (laid >> 4 * seat & 15), _slots(self.rules.players))

    def _held(self, name):
        cards = each_of(self._choice, _slots(KEPT))
        return _present(cards, each_of(lambda n: n >= 0, _by_slot(name, self._row, KEPT)))

    @hoisted
    def hand(self):
        return self._held("hand")

    @hoisted
    def legal(self):
        return self._held("points")

    def _laid(self, first, item):
        laid = allocate(tuple, read("turn", 0) - first)
        for k in range(len(laid)):
            laid._data[k] = item(first + k, _card(_column("plays", first + k, self._row)))
        return laid

    @hoisted
    def pile(self):
        return self._laid(read("turn", 0) - read("pile_size", self._row), lambda _, card: card)

    @hoisted
    def plays(self):
        return self._laid(0, lambda turn, card: (self._seat(turn), card))

    def _choice(self, slot):
        index, points = _column("hand", slot, self._row) & 63, _column("points", slot, self._row)
        replies = self._replies(_card(index)) if is_wanted("replies") else 0
        held = index | HELD | (points + 1 & 15) << POINTS_AT
        return _card(wrapping("or", held, wrapping("shl", replies, REPLIES_AT)))

    def _replies(self, card):
        """What each rank would peg after a card, all at once."""
        replies = REPLIES_BY_COUNT._data[self.count + card.value]
        recent = self._recent
        bit = 1 << card.rank - 1 & 0x1FFF
        ranks, alike, runs, size = bit, 1, 0, 1
        for under in recent:
            if size > read("turn", 0):  # the same in a whole batch, and so well predicted
                break
            alike += (alike == size) & (under == bit)
            ranks, size = ranks | under, size + 1
            makers = word(RUN_MAKERS._data[ranks * (count_bits("ctpop", ranks) == size)], 52)
            runs = runs & ~(makers * 15) | makers * (size + 1)
        pairs = wrapping("shl", alike * (alike + 1) & 15, 4 * (card.rank - 1) & 63)
        return word(replies, 52) + (
            word(word(runs, 52) + (pairs & 15 * ALL_RANKS), 53) & word(replies & ALL_RANKS, 52) * 15
        )

    @hoisted
    def _recent(self):
        """A bit for the rank of each of the pile's top cards, the newest first, and then zeros."""
        turn, size = read("turn", 0), read("pile_size", self._row)

        def bit(depth):
            index = _column("plays", max(turn - 1 - depth, 0), self._row)
            return select(depth < size, 1 << (index >> 2 & 15) & 0x1FFF, 0)

        return each_of(bit, _slots(5))  # A reply to a card can make a run of seven.


@static
def _slot_words(dealt, thrown):
    """For each place among the cards thrown or kept, four bits for each throw's slot."""
    slots = (throw_slots if thrown else kept_slots)(dealt)
    return tuple(sum(int(slot) << 4 * k for k, slot in enumerate(column)) for column in slots.T)


@static
def _throws(dealt):
    return len(throw_slots(dealt))


class Throw(Model):
    def _cards(self, thrown):
        def card(slots):
            return _card(_column("hand", wrapping("lshr", slots, 4 * self._number) & 15, self._row))

        return each_of(card, _slot_words(rules_in_force().dealt, thrown))

    @hoisted
    def cards(self):
        return self._cards(True)

    @hoisted
    def kept(self):
        return self._cards(False)

    def _of_throw(self, name):
        start = wrapping("mul", self._row, _throws(rules_in_force().dealt))
        return read(name, wrapping("add", start, self._number))

    @property
    def mean_hand(self):
        total = self._of_throw("rank_totals") + _column("suit_totals", self._number, self._row)
        return total / (len(PACK) - word(rules_in_force().dealt, 3))

    @property
    def mean_crib(self):
        return self._of_throw("mean_crib")


def best_choices(function, kind):
    """For each row, leave set only the bits of its choices of the highest worth.

    It stops after a row that took a branch which is still to be audited. `worths` then holds that
    row's.
    """
    done, top = peek(State.DONE), peek(State.TOP)
    while done < peek(State.END):
        row = read("rows", done)
        poke(State.DONE, done)
        poke(State.TOP, top)
        poke(State.FUEL, FUEL)
        poke(State.SLACK, 0)
        if is_wanted("random"):
            keep_generator(seeded(read("seeds", row)))
        view = hoist(record(kind, _row=row))
        write("choices", row, _best_of(function, view, read("choices", row)))
        if took_new_branch():
            return
        done += 1
    poke(State.DONE, done)


def _best_of(function, view, left):
    top, chosen, highest = peek(State.TOP), 0, -math.inf
    width, rounded, in_doubt = 0, 0, False
    while left:
        number = word(count_bits("cttz", left), 4)
        left &= left - 1
        poke(State.TOP, top)
        if is_wanted("rounding"):
            poke(State.ROUNDED, 0)
        worth = usable(function(view, view._choice(number)))
        start = WIDEST_WORTH * number
        if isinstance(worth, tuple):
            require(0 < len(worth) <= WIDEST_WORTH, "Return a shorter tuple.")
            _write_all(start, worth)
            size = len(worth)
            higher, equal = _compare(start, WIDEST_WORTH * (count_bits("cttz", chosen) & 15), size)
            higher |= chosen == 0
        else:
            write("worths", start, value := _as_float(worth))
            higher, equal, size = value > highest, value == highest, 0
            highest = select(higher, value, highest)
        require((chosen == 0) | (size == width), "Return tuples of one length.")
        if is_wanted("rounding"):
            # Equal worths from unequal sums need not be equal in Python.
            is_first = higher | (chosen == 0)
            in_doubt = not is_first and (in_doubt or (equal and peek(State.ROUNDED) != rounded))
            rounded = select(is_first, peek(State.ROUNDED), rounded)
        chosen, width = select(higher, 0, chosen) | (higher | equal) << number, size
    require(not in_doubt, TOO_CLOSE)
    poke(State.WIDTH, width)
    return chosen


@by_class
def _as_float(number):
    if isinstance(number, np.float32):  # Python compares it with a float in single precision.
        rounded_elsewhere(np.float32)
    if isinstance(number, (int, np.integer)) and not isinstance(number, bool):
        require(abs(cast(number, int)) <= 1 << 53)
    value = cast(number, float)
    require(value == value)
    return value


def _write_all(start, numbers):
    for number in numbers:
        write("worths", start, _as_float(number))
        start += 1


def _compare(start, other, size):
    higher, equal, k = False, True, 0
    while k < size:
        ours, theirs = read("worths", start + k), read("worths", other + k)
        if is_wanted("rounding") and not equal:
            break
        higher, equal, k = higher | equal & (ours > theirs), equal & (ours == theirs), k + 1
    return higher, equal


# The scorers


PLACES = PLACE.ravel().tolist()
RANK_POINTS = rank_points()


@static
def _flush_points(rules, crib):
    if not isinstance(rules, Rules):
        raise CannotCompile("Pass rules=view.rules.")
    return rules.flush_points(crib)


def _cards(cards):
    if isinstance(cards, str):
        obstacle("Read the cards at the top of the plugin, with parse_cards.")
    return indexable(cards)


@replaces(scoring.peg_points)
def peg_points(pile, card):
    pile = _cards(pile)
    require(isinstance(card, Card))
    total, alike, ranks, run, under = card.value, 1, 1 << card.rank, 0, 1
    while under <= len(pile):
        other = pile._data[len(pile) - under]
        total, ranks = total + other.value, word(ranks, 17) | 1 << other.rank
        alike += (alike == under) & (other.rank == card.rank)
        # Some ranks are a run when they are their lowest bit times 0b111...
        is_run = ranks == wrapping("mul", ranks & -ranks, wrapping("shl", 2, under & 31) - 1)
        run, under = select((under >= 2) & is_run, under + 1, run), under + 1
    require((total <= MOST_COUNT) & (alike <= 4))
    return (
        word(alike, 3) * (word(alike, 3) - 1)
        + word(run, 5)
        + 2 * ((total == 15) | (total == MOST_COUNT))
    )


def _four(hand):
    """Four different cards, and their row of RANK_POINTS."""
    cards = each_of(lambda k: hand[k], _slots(KEPT))
    number, held = 0, 0
    for card in cards:
        require(isinstance(card, Card))
        place = 0
        for other in cards:
            place += other < card
        number += word(PLACES._data[13 * place + card.rank - 1], 12)
        held |= _bit(card)
    require(count_bits("ctpop", held) == KEPT)
    return cards, shifted(RANK_POINTS._data, 13 * number), held


def _bit(card):
    require(isinstance(card, Card))
    return word(wrapping("shl", 1, card.index), 52)


def _suit_points(cards, suit, flush):
    nobs, is_flush = 0, True
    for card in cards:
        nobs += card.index == 4 * (JACK - 1) + suit
        is_flush &= card.index & 3 == cards[0].index & 3
    return nobs + is_flush * select(cards[0].index & 3 == suit, flush[1], flush[0])


@replaces(scoring.hand_score)
def hand_score(hand, starter=None, *, crib=False, rules=STANDARD):
    hand = _cards(hand)
    require(len(hand) == KEPT + (starter is None))
    cut = hand[KEPT] if starter is None else starter
    cards, by_rank, held = _four(hand)
    require(not held & _bit(cut))
    flush = _flush_points(rules, True) if crib else _flush_points(rules, False)
    return word(by_rank[cut.rank - 1], 8) + _suit_points(cards, cut.index & 3, flush)


@replaces(scoring.mean_hand)
def mean_hand(kept, seen=(), *, rules=STANDARD):
    kept = _cards(kept)
    require(len(kept) == KEPT)
    (cards, by_rank, out), flush, others = _four(kept), _flush_points(rules, False), 0
    for card in _cards(seen):
        require(not others & _bit(card))
        others |= _bit(card)
    out, total = out | others, 0
    for rank in range(13):
        total += (4 - count_bits("ctpop", out >> 4 * rank & 15)) * word(by_rank[rank], 8)
    for suit in (0, 1, 2, 3):
        total += (13 - count_bits("ctpop", out >> suit & ALL_RANKS)) * _suit_points(
            cards, suit, flush
        )
    return total / (52 - count_bits("ctpop", out))
