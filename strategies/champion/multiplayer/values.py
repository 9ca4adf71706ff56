"""The mean points that follow a choice, as sums of embeddings learned from self-play.

An embedding is a table with a row for each cross of a few features. A row has a column for each
side's pegging, and for throws one more, for the crib.
"""

from functools import partial
from itertools import combinations
from math import prod
from typing import NamedTuple

import numpy as np

from ....sim.game.rules import KEPT, MOST_COUNT
from ....sim.kernels.compiled import inline, int16, kernel, uint32
from ....sim.kernels.discarding import kept_slots
from ....sim.kernels.show_tables import rank_sets
from ..features import NO_CARD
from ..model import NEXT_REVEALED, REVEALED_SETS
from ..turns import Turns

SIDES = 4  # Every table has room for this many, and the columns of any that are absent hold zeros.
CRIB = SIDES
UNITS = 128  # Values are stored in this many units to a point.
DEALT_EACH = KEPT + 1
# A card's four columns are packed in one word, so that one addition sums them all.
_BITS, _HALF = 16, 1 << 14
_BIAS = sum(_HALF << _BITS * side for side in range(SIDES))

_COUNTS, _RANKS, _TURNS, _PASSED, _POINTS = MOST_COUNT + 1, NO_CARD + 1, SIDES * KEPT, 8, 16
# The sizes of the features that index each embedding, in the order of `card_rows`.
_CARD_SHAPES = np.array(
    [
        (_COUNTS, _RANKS, _RANKS, 1),
        (_RANKS, _RANKS, _RANKS, 4),
        (_COUNTS, _TURNS, _PASSED, 1),
        (_COUNTS, REVEALED_SETS, 1, 1),
        (_RANKS, REVEALED_SETS, 1, 1),
        (_TURNS, REVEALED_SETS, 1, 1),
        (_RANKS, 5, 4, KEPT + 1),
        (_COUNTS, 17, KEPT + 1, 1),
        (_COUNTS, _POINTS, _PASSED, 1),
        (_RANKS, _RANKS, KEPT + 1, 1),
        (_COUNTS, _RANKS, KEPT + 1, 1),
    ]
)
_FIRST_ROWS = np.cumsum([0, *map(prod, _CARD_SHAPES)])
CARD_ROWS, CARD_EMBEDDINGS = int(_FIRST_ROWS[-1]), len(_CARD_SHAPES)

# A throw's embeddings are by position and two of the five ranks, for each pair of slots.
_PAIRS = np.array(list(combinations(range(DEALT_EACH), 2)))
THROW_ROWS = SIDES * (len(_PAIRS) + 1) * 13 * 13


def throw_rows(players: int) -> np.ndarray:
    """[position, five ranks, throw, embedding]: each throw's rows."""
    hands = rank_sets(DEALT_EACH)
    ranks = np.concatenate(
        [hands[:, kept_slots(DEALT_EACH)], hands[..., None]], -1
    )  # The throw is last.
    crosses = np.concatenate(
        [ranks[..., _PAIRS[:, 0]] * 13 + ranks[..., _PAIRS[:, 1]], ranks[..., KEPT:]], -1
    )
    tables = np.arange(players * crosses.shape[-1]).reshape(players, 1, 1, -1)
    return (tables * 13 * 13 + crosses).astype(np.uint32)


def throw_values(weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """[position, five ranks, throw, column], in units, less the mean of that hand's throws."""
    values = sum(weights.astype(np.int32).take(some, 0) for some in np.moveaxis(rows, -1, 0))
    return (values - np.sum(values, 2, keepdims=True) // DEALT_EACH).astype(np.int16)


def pack(weights: np.ndarray) -> np.ndarray:
    """Each row of the cards' `weights[row, side]` as one word."""
    return (weights.astype(np.int64) << _BITS * np.arange(SIDES)).sum(1)


@inline
def unpack(word: int, side: int) -> int:
    return (word + _BIAS >> _BITS * side & (1 << _BITS) - 1) - _HALF


class History(NamedTuple):
    """What the cards played so far come to, in each game. Ranks count from 0."""

    turn: int  # how many they are
    pile_count: np.ndarray
    top: np.ndarray  # the rank on top of the pile, or NO_CARD
    under: np.ndarray
    passed: np.ndarray  # a bit for each other seat that cannot play on this pile
    seen: np.ndarray  # four bits for each rank: how many one has seen, in hand and elsewhere
    lefts_last: np.ndarray  # the last rank from the player on one's left
    lefts_played: np.ndarray


@inline
def _rank(card: int) -> int:
    return min(int16((card & 63) >> 2), int16(NO_CARD))


@inline
def _between(seat: int, next_seat: int, everyone: int) -> int:
    """A bit for each seat that the turn passed over."""
    seats = int16(int16(int16(1) << next_seat) - int16(int16(2) << seat))
    return seats if next_seat > seat else int16(seats + everyone)


def read_history(turns: Turns, count: np.ndarray, players: int) -> History:
    return History(len(turns.plays), count, *_read_history(turns, count, players))


@kernel
def _read_history(turns: Turns, count: np.ndarray, players: int) -> tuple[np.ndarray, ...]:
    n, everyone = len(count), int16((1 << players) - 1)
    seen, state = np.zeros(n, np.int64), np.zeros((7, n), np.int16)
    total, top, under, passed = state[0], state[1], state[2], state[3]
    last_seat, lefts_last, lefts_played = state[4], state[5], state[6]
    starter, thrown = turns.starter, turns.discards[0]
    for i in range(n):
        seen[i] = (1 << 4 * _rank(starter[i])) + (1 << 4 * _rank(thrown[i]))
        total[i], lefts_last[i] = MOST_COUNT, NO_CARD
    for slot in range(KEPT):
        cards = turns.hand[slot]
        for i in range(n):
            seen[i] += 1 << 4 * _rank(cards[i])
    for turn in range(len(turns.plays)):
        cards, seats = turns.plays[turn], turns.played_by[turn]
        for i in range(n):
            seen[i] += 1 << 4 * _rank(cards[i])
        for i in range(n):
            rank, seat, before = _rank(cards[i]), int16(seats[i] & 3), top[i]
            value = min(int16(rank + 1), int16(10))
            # A pile ends only when nobody can play, so a card that does not fit is a lead.
            added = int16(total[i] + value)
            fits, skipped = (
                added <= MOST_COUNT,
                int16(passed[i] | _between(last_seat[i], seat, everyone)),
            )
            total[i], passed[i] = added if fits else value, skipped if fits else int16(0)
            top[i], under[i], last_seat[i] = rank, before if fits else int16(NO_CARD), seat
        for i in range(n):
            rank, earlier, left = _rank(cards[i]), lefts_last[i], seats[i] == 1
            lefts_last[i] = rank if left else earlier
            lefts_played[i] += int16(left)
    for i in range(n):
        skipped = int16(int16(passed[i] | _between(last_seat[i], int16(0), everyone)) >> 1)
        first, second, leading = top[i], under[i], count[i] == 0
        top[i], under[i] = (
            int16(NO_CARD) if leading else first,
            int16(NO_CARD) if leading else second,
        )
        passed[i] = int16(0) if leading else skipped
    return top, under, passed, seen, lefts_last, lefts_played


@inline
def _row(embedding: int, a: int, b: int, c: int, d: int) -> int:
    shape = _CARD_SHAPES[embedding]
    return uint32(_FIRST_ROWS[embedding] + ((a * shape[1] + b) * shape[2] + c) * shape[3] + d)


@inline
def _unseen(seen: int, value: int) -> int:
    """How many cards of a value might be in other hands."""
    if value == 10:
        return 16 - (
            (seen >> 36 & 0xF) + (seen >> 40 & 0xF) + (seen >> 44 & 0xF) + (seen >> 48 & 0xF)
        )
    return 4 - (seen >> 4 * (value - 1) & 0xF) if 0 < value < 10 else 0


@inline
def card_rows(turns: Turns, history: History, game: int, slot: int) -> tuple[int, ...]:
    """The row of each embedding, for the moment just after the card in a slot."""
    card, kept = np.int64(_rank(turns.hand[slot, game])), 0
    for other in range(1, KEPT):
        rank = _rank(turns.hand[uint32(slot ^ other), game])
        kept = np.int64(NEXT_REVEALED[uint32(kept), uint32(rank)])
    count, seen = history.pile_count[game] + min(card + 1, 10), history.seen[game]
    top, passed, turn = history.top[game], history.passed[game], history.turn
    lefts_last, played = history.lefts_last[game], history.lefts_played[game]
    room = (count < MOST_COUNT - 9) + (count < MOST_COUNT - 5) + (count < MOST_COUNT - 2)
    pairs = 4 - (seen >> 4 * card & 0xF)
    scorers = _unseen(seen, (15 if count < 15 else MOST_COUNT) - count)
    return (
        _row(0, count, card, top, 0),
        _row(1, card, top, history.under[game], room),
        _row(2, count, turn, passed, 0),
        _row(3, count, kept, 0, 0),
        _row(4, card, kept, 0, 0),
        _row(5, turn, kept, 0, 0),
        _row(6, card, pairs, room, played),
        _row(7, count, scorers, played, 0),
        _row(8, count, turns.points[slot, game], passed, 0),
        _row(9, card, lefts_last, played, 0),
        _row(10, count, lefts_last, played, 0),
    )


@partial(kernel, _nrt=False)
def _value_cards(
    words: np.ndarray, turns: Turns, history: History, games: np.ndarray, values: np.ndarray
) -> None:
    for k, game in enumerate(games):
        for slot in range(KEPT):
            value = UNITS * np.int64(turns.points[slot, game])
            if value >= 0:
                for row in card_rows(turns, history, game, slot):
                    value += words[row]
                values[k, slot] = value


def card_values(words: np.ndarray, turns: Turns, history: History, games: np.ndarray) -> np.ndarray:
    """[game, slot]: each side's pegging from a legal card on, as a word to `unpack`."""
    values = np.zeros((len(games), KEPT), np.int64)
    _value_cards(words, turns, history, games, values)
    return values
