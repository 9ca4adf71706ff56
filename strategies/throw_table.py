"""The baselines' throw: a table look-up by ranks, valued in full only where suits could matter."""

import numpy as np

from ..sim.engine.views import DiscardView
from ..sim.game.cards import JACK_INDEX
from ..sim.game.rules import KEPT
from ..sim.kernels.compiled import int8, int32, kernel, uint16, uint64
from ..sim.kernels.discarding import kept_slots, number_hands, suit_totals, throw_slots
from ..sim.kernels.gather import look_up, take
from ..sim.kernels.show_tables import rank_sets

TILE = 256  # Hands are valued this many at a time, to stay in the fastest cache.
# This is added to the best throw of a set of ranks if nobs could make another throw better.
_UNSURE = 64


@kernel
def _unsure(hands: np.ndarray, by_ranks: np.ndarray) -> np.ndarray:
    """Whether suits could change each throw: the hand has four of a suit, or nobs could tip it."""
    n = hands.shape[1]
    tally, unsure = np.zeros(n, np.uint16), np.empty(n, np.bool_)
    # Each suit has a 4-bit counter, whose bit of value 4 is set once it has four cards.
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

    A shortfall is how far a throw is behind the best by ranks. Four are packed in a 64-bit word, so
    gathering a hand's row takes four loads, and the rest vectorises across the hands.
    """
    top, words = np.full(len(rows), -1 << 30, np.int32), np.empty((4, TILE), np.uint64)
    for start in range(0, len(rows), TILE):
        some, tops = rows[start : start + TILE], top[start:]
        for k in range(len(some)):
            for quarter in range(4):
                words[quarter, k] = shortfalls[some[k], quarter]
        for throw in range(len(by_suits)):
            word, shift, suits = words[throw // 4], uint64(throw % 4 * 16), by_suits[throw, start:]
            for k in range(len(some)):
                value = int32(int32(suits[k] * int32(point)) - uint16(word[k] >> shift))
                # The throw is packed below its value, so that the first of equals wins.
                tops[k] = max(tops[k], int32(int32(value * 16) + int32(15 - throw)))
    return 15 - (top & 15)


@kernel
def _slots_of(best: np.ndarray, dealt: int) -> np.ndarray:
    """The two slots of each numbered throw, in the order (0, 1), (0, 2) and so on."""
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
        short = np.take_along_axis(self.values, best[..., None], 2) - self.values
        # A jack makes nobs with at most 12 cuts, and with at least 13 - dealt. That bounds what
        # nobs can gain each throw over the best one.
        jacks = rank_sets(dealt) == JACK_INDEX
        keeps = (kept_slots(dealt) == np.arange(dealt)[:, None, None]).sum(axis=2, dtype=np.int8)
        some = np.flatnonzero(jacks.any(axis=1))
        gained = (keeps - keeps.T[best[:, some], :, None]) * jacks[some, :, None]
        cuts = np.maximum(12 * gained, (13 - dealt) * gained).sum(axis=2, dtype=np.int32)
        rivals = (point * cuts >= short[:, some]) & gained.any(axis=2)
        best[:, some] += _UNSURE * rivals.any(axis=2)
        self._by_ranks = best.astype(np.int8).ravel()
        # Shortfalls are capped at 16 bits, because suits can never make up that much.
        shortfalls = np.zeros((*best.shape, 16), np.uint16)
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
