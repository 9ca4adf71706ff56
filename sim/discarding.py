"""Kernels for the throw to the crib."""

from functools import cache
from itertools import combinations

import numpy as np

from .cache import cached_array
from .cards import JACK
from .compiled import inline, int8, kernel, uint8, uint32
from .rules import KEPT, Rules
from .show_tables import PLACE, number, rank_points, rank_sets


@cache
def throw_slots(dealt: int) -> np.ndarray:
    """Every throw from a hand, as slots: (0, 1), (0, 2) … (4, 5)."""
    throws = np.array(list(combinations(range(dealt), dealt - KEPT)), np.int8)
    throws.flags.writeable = False
    return throws


@kernel
def lay_away(
    hands: np.ndarray, slots: np.ndarray, by: np.ndarray, kept: np.ndarray, thrown: np.ndarray
) -> None:
    """Split the hand at position `by` in each game into the cards kept and those in `slots`."""
    n, last = len(by), len(slots) - 1
    low, high = np.minimum(slots[0], slots[last]), np.maximum(slots[0], slots[last])
    for position in range(len(hands)):
        hand, here = hands[position], int8(position)
        for slot in range(KEPT):
            # A kept card moves down one slot for each thrown card below it.
            a, b, c, out = hand[slot], hand[slot + 1], hand[slot + 1 + last], kept[position, slot]
            for i in range(n):
                same, next_, after, other = a[i], b[i], c[i], out[i]
                card = next_ if low[i] <= int8(slot) else same
                card = after if high[i] <= int8(slot + last) else card
                out[i] = card if by[i] == here else other
        for k in range(len(slots)):
            chosen, out = high if k else low, thrown[position, k]
            for slot in range(len(hand)):
                cards = hand[slot]
                for i in range(n):
                    card, other = cards[i], out[i]
                    out[i] = card if (chosen[i] == int8(slot)) & (by[i] == here) else other


@kernel
def first_bad_throw(slots: np.ndarray, dealt: int) -> int:
    """The first game whose slots are out of range or repeated, or -1."""
    first, last, may_match = slots[0], slots[len(slots) - 1], len(slots) == 1
    bad = np.empty(len(first), np.bool_)
    for i in range(len(first)):
        outside = max(uint8(first[i]), uint8(last[i])) >= uint8(dealt)
        bad[i] = outside | ((first[i] == last[i]) & (not may_match))
    return int(np.argmax(bad)) if bad.view(np.uint8).max() else -1


def _build_rank_totals(dealt: int) -> np.ndarray:
    hands = rank_sets(dealt)
    unseen = 4 - (hands[:, :, None] == np.arange(13)).sum(1)
    kept = [number(np.delete(hands, throw, axis=1)) for throw in throw_slots(dealt)]
    return np.stack([(rank_points()[hand] * unseen).sum(1) for hand in kept], 1).astype(np.int32)


@cache
def rank_totals(dealt: int) -> np.ndarray:
    """Fifteens, pairs and runs summed over the unseen cuts: `[number of the ranks, throw]`."""
    return cached_array(_build_rank_totals, dealt)


def _build_suit_totals(dealt: int, four: int, five: int) -> np.ndarray:
    suits = np.arange(4**dealt)[:, None] >> 2 * np.arange(dealt) & 3
    followers = 13 - (suits[:, :, None] == suits[:, None, :]).sum(2)
    totals = np.zeros((len(suits), 2, len(throw_slots(dealt))), np.int16)
    for column, throw in enumerate(throw_slots(dealt)):
        kept = np.delete(np.arange(dealt), throw)
        flush = (suits[:, kept] == suits[:, kept[:1]]).all(1)
        cuts = followers[:, kept[0]]
        totals[:, 0, column] = flush * (five * cuts + four * (52 - dealt - cuts))
    totals[:, 1, :dealt] = followers
    return totals


@cache
def suit_totals(rules: Rules) -> np.ndarray:
    """By the hand's suits, two bits a slot: `[:, 0]` each throw's flush summed over the unseen
    cuts, and `[:, 1]` how many of those cuts share each slot's suit."""
    return cached_array(_build_suit_totals, rules.dealt, *rules.flush_points())


@cache
def kept_slots(dealt: int) -> np.ndarray:
    """`[slot, throw]`: 1 where the throw keeps the slot."""
    return (throw_slots(dealt) != np.arange(dealt)[:, None, None]).all(2).astype(np.int16)


@kernel
def number_hands(hands: np.ndarray) -> np.ndarray:
    """The number of the ranks of each sorted hand, `[slot, game]`."""
    numbers = np.zeros(hands.shape[1], np.uint16)
    for slot in range(len(hands)):
        cards, places = hands[slot], PLACE[slot]
        for i in range(len(numbers)):
            numbers[i] += places[uint8(cards[i] >> 2)]
    return numbers


@inline
def add_suit_totals(
    out: np.ndarray, hands: np.ndarray, i: int, suited: np.ndarray, keeps: np.ndarray, scale: int
) -> None:
    """Add each throw's flush and nobs, summed over the unseen cuts, for game `i`."""
    suits = 0
    for slot in range(len(hands)):
        suits |= (hands[slot, i] & 3) << 2 * slot
    pattern = uint32(suits)
    for throw in range(len(out)):
        out[throw] += scale * suited[pattern, 0, throw]
    for slot in range(len(hands)):
        if hands[slot, i] >> 2 == JACK - 1:
            for throw in range(len(out)):
                out[throw] += scale * suited[pattern, 1, slot] * keeps[slot, throw]


@kernel
def _add_suits(
    totals: np.ndarray, hands: np.ndarray, suited: np.ndarray, keeps: np.ndarray
) -> None:
    for i in range(len(totals)):
        add_suit_totals(totals[i], hands, i, suited, keeps, 1)


def hand_totals(hands: np.ndarray, rules: Rules) -> np.ndarray:
    """The kept hand's points summed over the unseen cuts, `[game, throw]`, from `[slot, game]`."""
    totals = rank_totals(rules.dealt).take(number_hands(hands), axis=0)
    _add_suits(totals, hands, suit_totals(rules), kept_slots(rules.dealt))
    return totals
