"""Choosing the best throw exactly, at the price of one lookup for most hands."""

import numpy as np

from ..sim.engine.views import DiscardView
from ..sim.game.cards import JACK
from ..sim.game.rules import KEPT
from ..sim.kernels.compiled import int8, int32, kernel, uint16, uint64
from ..sim.kernels.discarding import kept_slots, number_hands, suit_totals, throw_slots
from ..sim.kernels.gather import look_up, take
from ..sim.kernels.show_tables import rank_sets

# Marks a set of ranks whose best throw could turn on nobs.
_UNSURE = 64
_TILE = 256  # hands valued at a time, to stay in the fastest cache


@kernel
def _unsure(hands: np.ndarray, by_ranks: np.ndarray) -> np.ndarray:
    """Whether suits could change each hand's throw: it holds four of one, or nobs could tip it."""
    n = hands.shape[1]
    tally, unsure = np.zeros(n, np.uint16), np.empty(n, np.bool_)
    # Four bits count each suit, and the third of them is set from four cards on.
    for slot in range(len(hands)):
        cards = hands[slot]
        for i in range(n):
            tally[i] += uint16(1) << uint16((cards[i] & 3) * KEPT)
    for i in range(n):
        unsure[i] = (uint16(tally[i] & 0x4444) != 0) | (by_ranks[i] >= int8(_UNSURE))
    return unsure


@kernel
def _value_in_full(
    rows: np.ndarray, shortfalls: np.ndarray, by_suits: np.ndarray, point: int
) -> np.ndarray:
    """The best throw of each hand, from its row of `shortfalls` and its `suit_totals`.

    Shortfalls come four throws to a word, so that few loads turn rows into planes.
    """
    top, words = np.full(len(rows), -1 << 30, np.int32), np.empty((4, _TILE), np.uint64)
    for start in range(0, len(rows), _TILE):
        some, tops = rows[start : start + _TILE], top[start:]
        for k in range(len(some)):
            for quarter in range(4):
                words[quarter, k] = shortfalls[some[k], quarter]
        for throw in range(len(by_suits)):
            word, shift, suits = words[throw // 4], uint64(throw % 4 * 16), by_suits[throw, start:]
            for k in range(len(some)):
                value = int32(int32(suits[k] * int32(point)) - uint16(word[k] >> shift))
                # The throw rides in the low bits, so that the first of equals wins.
                tops[k] = max(tops[k], int32(int32(value * 16) + int32(15 - throw)))
    return 15 - (top & 15)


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
        # Suits never make up a shortfall too great for 16 bits.
        shortfalls = np.zeros((*best.shape, 16), np.uint16)
        short = self.values.max(axis=2, keepdims=True) - self.values
        shortfalls[..., : values.shape[2]] = np.minimum(short, 0xFFFF)
        self._shortfalls = shortfalls.reshape(-1, 16).view(np.uint64)

    def totals(self, view: DiscardView) -> np.ndarray:
        """The value of every throw, `(n, throws)`."""
        by_ranks = self.values[view.own_crib.astype(int), number_hands(view.hand.T)]
        return by_ranks + self.point * suit_totals(view.hand.T, view.rules).T.astype(np.int32)

    def choose(self, view: DiscardView) -> np.ndarray:
        """The slots of the best legal throw."""
        if view.narrowed:
            return view.throws[np.where(view.legal_throws, self.totals(view), -np.inf).argmax(1)]
        hands = view.hand.T
        rows = number_hands(hands) + view.own_crib.view(np.uint8) * np.uint16(self.values.shape[1])
        best = look_up(self._by_ranks, rows)
        games = _unsure(hands, best).nonzero()[0]
        by_suits = suit_totals(take(hands, games), view.rules)
        best[games] = _value_in_full(rows.take(games), self._shortfalls, by_suits, self.point)
        return best[:, None] if view.to_discard == 1 else _slots_of(best, self.dealt).T
