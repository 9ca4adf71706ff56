"""Choosing the best throw exactly, at the price of one lookup for most hands."""

import numpy as np

from ..sim.cards import JACK
from ..sim.compiled import int8, kernel, uint16, uint64
from ..sim.discarding import (
    add_suit_totals,
    hand_totals,
    kept_slots,
    number_hands,
    rank_totals,
    suit_totals,
    throw_slots,
)
from ..sim.rules import KEPT
from ..sim.show_tables import rank_sets
from ..sim.views import DiscardView

# Marks a set of ranks whose best throw could turn on nobs.
_UNSURE = 64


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
def _best_throws(
    hands: np.ndarray,
    own_crib: np.ndarray,
    values: np.ndarray,
    by_ranks: np.ndarray,
    suited: np.ndarray,
    keeps: np.ndarray,
    point: int,
) -> np.ndarray:
    numbers, flush, own = number_hands(hands), _may_flush(hands), own_crib.view(np.uint8)
    best, hard, hard_count = np.empty(len(own), np.int8), np.empty(len(own), np.uint32), uint64(0)
    for i in range(len(own)):
        best[i] = throw = by_ranks[own[i], numbers[i]]
        hard[hard_count] = i
        hard_count += uint64(flush[i] | (throw >= _UNSURE))
    # Fetched in a loop of their own, so that the waits for memory overlap.
    totals = np.empty((hard_count, values.shape[2]), np.int32)
    for k in range(len(totals)):
        by_rank = values[own[hard[k]], numbers[hard[k]]]
        for throw in range(len(by_rank)):
            totals[k, throw] = by_rank[throw]
    for k in range(len(totals)):
        add_suit_totals(totals[k], hands, hard[k], suited, keeps, point)
        top = -(1 << 62)
        for throw in range(totals.shape[1]):
            top = max(top, totals[k, throw] * 16 + (15 - throw))  # the first of equals wins
        best[hard[k]] = 15 - (top & 15)
    return best


@kernel
def _slots_of(best: np.ndarray, throws: np.ndarray) -> np.ndarray:
    slots = np.zeros((throws.shape[1], len(best)), np.int8)
    for k in range(len(slots)):
        out = slots[k]
        for throw in range(len(throws)):
            slot = throws[throw, k]
            for i in range(len(best)):
                out[i] |= slot if best[i] == int8(throw) else int8(0)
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
        jacks, keeps = rank_sets(dealt) == JACK - 1, kept_slots(dealt)
        some = np.flatnonzero(jacks.any(axis=1))
        gained = (keeps - keeps.T[best[:, some], :, None]) * jacks[some, :, None]
        swing = point * np.where(gained > 0, 12 * gained, (13 - dealt) * gained).sum(axis=2)
        rivals = self.values[:, some] + swing >= self.values[:, some].max(axis=2, keepdims=True)
        best[:, some] += _UNSURE * (rivals & (gained != 0).any(axis=2)).any(axis=2)
        self._by_ranks = best.astype(np.int8)

    def totals(self, view: DiscardView) -> np.ndarray:
        """The value of every throw, `(n, throws)`."""
        hands = view.hand.T
        by_suit = (
            hand_totals(hands, view.rules) - rank_totals(self.dealt)[numbers := number_hands(hands)]
        )
        return self.values[view.own_crib.astype(int), numbers] + self.point * by_suit

    def choose(self, view: DiscardView) -> np.ndarray:
        """The slots of the best legal throw."""
        if view.narrowed:
            return view.throws[np.where(view.legal_throws, self.totals(view), -np.inf).argmax(1)]
        tables = self.values, self._by_ranks, suit_totals(view.rules), kept_slots(self.dealt)
        return _slots_of(
            _best_throws(view.hand.T, view.own_crib, *tables, self.point), view.throws
        ).T
