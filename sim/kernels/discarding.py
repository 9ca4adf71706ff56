"""Kernels for the throw to the crib."""

from functools import cache
from itertools import combinations

import numpy as np

from ..game.cards import JACK_INDEX
from ..game.rules import KEPT, Rules
from .cache import cached_array
from .compiled import int8, int16, kernel, uint8, uint16
from .gather import look_up, pick
from .show_tables import PLACE, number, rank_points, rank_sets


@cache
def throw_slots(dealt: int) -> np.ndarray:
    """Every throw from a hand, as slots: (0, 1), (0, 2) … (4, 5)."""
    throws = np.array(list(combinations(range(dealt), dealt - KEPT)), np.int8)
    throws.flags.writeable = False
    return throws


def throw_numbers(slots: np.ndarray, dealt: int) -> np.ndarray:
    """Each throw's place in `throw_slots`, from its slots `[card, game]` in rising order."""
    low, high = slots[0], slots[-1]
    return low if len(slots) == 1 else low * (2 * dealt - 3 - low) // 2 + high - 1


@kernel
def lay_away(hand: np.ndarray, slots: np.ndarray, kept: np.ndarray, thrown: np.ndarray) -> None:
    """Split each hand into the cards kept and those in `slots`."""
    n, last = hand.shape[1], len(slots) - 1
    first, second, low, high = slots[0], slots[last], np.empty(n, np.int8), np.empty(n, np.int8)
    for i in range(n):
        low[i], high[i] = min(first[i], second[i]), max(first[i], second[i])
    for slot in range(KEPT):
        # A kept card moves down one slot for each thrown card below it.
        a, b, c, out = hand[slot], hand[slot + 1], hand[slot + 1 + last], kept[slot]
        for i in range(n):
            same, next_, after = a[i], b[i], c[i]
            card = next_ if low[i] <= int8(slot) else same
            out[i] = after if high[i] <= int8(slot + last) else card
    for k in range(len(slots)):
        cards, out = pick(hand, high if k else low), thrown[k]
        for i in range(n):
            out[i] = cards[i]


@kernel
def bad_throws(slots: np.ndarray, dealt: int) -> np.ndarray:
    """Whether each game's slots are out of range or repeated."""
    first, last, may_match = slots[0], slots[len(slots) - 1], len(slots) == 1
    bad = np.empty(len(first), np.bool_)
    for i in range(len(first)):
        outside = max(uint8(first[i]), uint8(last[i])) >= uint8(dealt)
        bad[i] = outside | ((first[i] == last[i]) & (not may_match))
    return bad


def _build_rank_totals(dealt: int) -> np.ndarray:
    hands = rank_sets(dealt)
    unseen = 4 - (hands[:, :, None] == np.arange(13)).sum(1)
    kept = [number(hands[:, slots]) for slots in kept_slots(dealt)]
    return np.stack([(rank_points()[hand] * unseen).sum(1) for hand in kept], 1).astype(np.int32)


@cache
def rank_totals(dealt: int) -> np.ndarray:
    """Fifteens, pairs and runs summed over the unseen cuts: `[number of the ranks, throw]`."""
    return cached_array(_build_rank_totals, dealt)


@cache
def kept_slots(dealt: int) -> np.ndarray:
    """`[throw, 4]`: the slots that each throw keeps."""
    return np.array([np.delete(np.arange(dealt), throw) for throw in throw_slots(dealt)])


# PLACE summed over three slots, by their ranks as digits in base 13, the first slot's the lowest.
_PLACES = np.stack(
    [(c[:, None, None] + b[:, None] + a).ravel() for a, b, c in PLACE.reshape(2, 3, 13)]
)


@kernel
def _rank_digits(hands: np.ndarray) -> np.ndarray:
    digits = np.zeros((2, hands.shape[1]), np.uint16)
    for slot in range(len(hands)):
        cards, ranks, weight = hands[slot], digits[slot // 3], uint16((1, 13, 169)[slot % 3])
        for i in range(len(ranks)):
            ranks[i] += uint16(weight * (cards[i] >> 2))
    return digits


@kernel
def number_hands(hands: np.ndarray) -> np.ndarray:
    """The number of the ranks of each sorted hand of up to six, `[slot, game]`."""
    digits = _rank_digits(hands)
    numbers, rest = look_up(_PLACES[0], digits[0]), look_up(_PLACES[1], digits[1])
    for i in range(len(numbers)):
        numbers[i] += rest[i]
    return numbers


@kernel
def _suit_totals(hands: np.ndarray, kept: np.ndarray, four: int, five: int) -> np.ndarray:
    dealt, n = hands.shape
    cuts, nobs = np.empty((dealt, n), np.int16), np.empty((dealt, n), np.int16)
    for slot in range(dealt):
        cards, suited, if_jack = hands[slot], cuts[slot], nobs[slot]
        for i in range(n):
            suited[i] = 13
        for other in range(dealt):
            beside = hands[other]
            for i in range(n):
                suited[i] -= int16(int16(cards[i] ^ beside[i]) & 3 == 0)
        for i in range(n):
            if_jack[i] = suited[i] * int16(int16(cards[i] >> 2) == JACK_INDEX)
    totals, always, extra = np.empty((len(kept), n), np.int16), four * (52 - dealt), five - four
    for throw in range(len(kept)):
        w, x, y, z = kept[throw, 0], kept[throw, 1], kept[throw, 2], kept[throw, 3]
        a, b, c, d, suited, total = hands[w], hands[x], hands[y], hands[z], cuts[w], totals[throw]
        for i in range(n):
            mixed = int16(((a[i] ^ b[i]) | (a[i] ^ c[i]) | (a[i] ^ d[i])) & 3)
            flush = int16(always + extra * suited[i])
            total[i] = int16(0) if mixed else flush
        a, b, c, d = nobs[w], nobs[x], nobs[y], nobs[z]
        for i in range(n):
            total[i] += a[i] + b[i] + c[i] + d[i]
    return totals


def suit_totals(hands: np.ndarray, rules: Rules) -> np.ndarray:
    """The kept flush and nobs summed over the unseen cuts, `[throw, game]`, from `[slot, game]`."""
    return _suit_totals(hands, kept_slots(rules.dealt), *rules.flush_points())


def hand_totals(hands: np.ndarray, rules: Rules) -> np.ndarray:
    """The kept hand's points summed over the unseen cuts, `[game, throw]`, from `[slot, game]`."""
    totals = rank_totals(rules.dealt).take(number_hands(hands), axis=0)
    totals += suit_totals(hands, rules).T
    return totals
