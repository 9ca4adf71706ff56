"""Choosing the best throw exactly, at the price of one lookup for most hands."""

import numpy as np

from ..sim.cards import JACK
from ..sim.compiled import int8, int32, kernel, uint16, uint32
from ..sim.discarding import (
    kept_slots,
    number_hands,
    suit_totals,
    throw_slots,
)
from ..sim.planes import take
from ..sim.rules import KEPT
from ..sim.show_tables import rank_sets
from ..sim.views import DiscardView

# Marks a set of ranks whose best throw could turn on nobs.
_UNSURE = 64
_TILE = 256  # hands valued at a time, to stay in the fastest cache


@kernel
def _may_flush(hands: np.ndarray) -> np.ndarray:
    """Whether each hand holds four cards of a suit."""
    n = hands.shape[1]
    tally, found = np.zeros(n, np.uint16), np.empty(n, np.bool_)
    # Four bits count each suit, and the third of them is set from four cards on.
    for cards in hands:
        for i in range(n):
            tally[i] += uint16(1) << uint16((cards[i] & 3) * KEPT)
    for i in range(n):
        found[i] = tally[i] & 0x4444 != 0
    return found


@kernel
def _look_up(
    by_ranks: np.ndarray, hands: np.ndarray, own_crib: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each hand's row of the table, its best throw by ranks, and whether suits could change it."""
    numbers, unsure, own = number_hands(hands), _may_flush(hands), own_crib.view(np.uint8)
    rows, best, half = numbers, np.empty(len(own), np.int8), uint16(len(by_ranks) // 2)
    for i in range(len(own)):
        rows[i] += half * own[i]
    for i in range(len(own)):
        best[i] = by_ranks[rows[i]]
    for i in range(len(own)):
        unsure[i] |= best[i] >= _UNSURE
    return rows, best, unsure


@kernel
def _value_in_full(
    best: np.ndarray,
    games: np.ndarray,
    rows: np.ndarray,
    values: np.ndarray,
    by_suits: np.ndarray,
    point: int,
) -> None:
    """Put right the best throw of some games, whose `suit_totals` are given."""
    by_ranks, top = np.empty((values.shape[1], _TILE), np.int32), np.empty(_TILE, np.int32)
    for start in range(0, len(games), _TILE):
        some = games[start : start + _TILE]
        for k in range(len(some)):
            row = rows[uint32(some[k])]
            for throw in range(len(by_ranks)):
                by_ranks[throw, k] = values[row, throw]
        for throw in range(len(by_ranks)):
            ranks, suits = by_ranks[throw], by_suits[throw, start:]
            for k in range(len(some)):
                # The throw rides in the low bits, so that the first of equals wins.
                marked, other = int32((ranks[k] + point * suits[k]) * 16 + 15 - throw), top[k]
                top[k] = max(other, marked) if throw else marked
        for k in range(len(some)):
            best[uint32(some[k])] = 15 - (top[k] & 15)


@kernel
def _slots_of(best: np.ndarray, dealt: int) -> np.ndarray:
    """The two slots of each throw: the lower steps up each time its partners run out."""
    slots = np.zeros((2, len(best)), np.int8)
    low, high, passed = slots[0], slots[1], 0
    for i in range(len(best)):
        high[i] = best[i] + 1
    for slot in range(1, dealt - 1):
        passed += dealt - slot
        for i in range(len(best)):
            beyond = int8(best[i] >= int8(passed))
            low[i] += beyond
            high[i] -= int8(dealt - slot - 1) if beyond else int8(0)
    return slots


class ThrowTable:
    """The best throw by `values[own crib, number of the ranks, throw]`, flush and nobs added.

    Values are whole numbers, summed over the unseen cuts, with a point worth `point`. Of equal
    throws, the first is taken.
    """

    def __init__(self, values: np.ndarray, point: int) -> None:
        self.values, self.point = np.require(values, np.int32, "C").view(), point
        self.values.flags.writeable = False
        self.dealt = dealt = 6 if values.shape[2] == len(throw_slots(6)) else 5
        best = self.values.argmax(axis=2)
        # Nobs is worth at most 12 cuts, and at least those that the hand's other cards leave.
        jacks = rank_sets(dealt) == JACK - 1
        keeps = (kept_slots(dealt) == np.arange(dealt)[:, None, None]).sum(axis=2)
        some = np.flatnonzero(jacks.any(axis=1))
        gained = (keeps - keeps.T[best[:, some], :, None]) * jacks[some, :, None]
        swing = point * np.where(gained > 0, 12 * gained, (13 - dealt) * gained).sum(axis=2)
        rivals = self.values[:, some] + swing >= self.values[:, some].max(axis=2, keepdims=True)
        best[:, some] += _UNSURE * (rivals & (gained != 0).any(axis=2)).any(axis=2)
        self._by_ranks = best.astype(np.int8).ravel()

    def totals(self, view: DiscardView) -> np.ndarray:
        """The value of every throw, `(n, throws)`."""
        by_ranks = self.values[view.own_crib.astype(int), number_hands(view.hand.T)]
        return by_ranks + self.point * suit_totals(view.hand.T, view.rules).T.astype(np.int32)

    def choose(self, view: DiscardView) -> np.ndarray:
        """The slots of the best legal throw."""
        if view.narrowed:
            return view.throws[np.where(view.legal_throws, self.totals(view), -np.inf).argmax(1)]
        rows, best, unsure = _look_up(self._by_ranks, view.hand.T, view.own_crib)
        games, values = unsure.nonzero()[0], self.values.reshape(len(self._by_ranks), -1)
        by_suits = suit_totals(take(view.hand.T, games), view.rules)
        _value_in_full(best, games, rows, values, by_suits, self.point)
        return best[:, None] if view.to_discard == 1 else _slots_of(best, self.dealt).T
