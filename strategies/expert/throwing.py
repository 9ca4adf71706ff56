"""Choosing a throw from six cards: a table by ranks, plus what flushes and nobs add."""

from functools import cache
from itertools import product
from math import perm

import numpy as np

from ...sim.game.cards import JACK_INDEX
from ...sim.game.rules import Rules
from ...sim.kernels.compiled import inline, int16, int32, kernel, uint16, uint64
from ...sim.kernels.discarding import number_hands, throw_slots
from ..throw_table import TILE

DEALT, CUTS = 6, 46
# Values are stored in this many units to a point, so that a hand's mean is a whole number.
POINT_UNITS = 16 * CUTS
THROWS = throw_slots(DEALT)
ANY_THROW = np.int32((1 << len(THROWS)) - 1)
KEPT_SLOTS = np.array([np.delete(np.arange(DEALT), throw) for throw in THROWS])
THROWN = (np.arange(DEALT)[:, None, None] == THROWS).any(-1)  # [slot, throw]
# Every assignment of suits to six cards, indexed by the suits read as digits in base four.
SUIT_PATTERNS = np.array(list(product(range(4), repeat=DEALT)))
# [suits, slot]: how many of the unseen cards share the suit of the card in that slot.
SUITED_CUTS = (13 - (SUIT_PATTERNS[:, :, None] == SUIT_PATTERNS[:, None]).sum(-1)).astype(np.int8)


def flush_means(rules: Rules) -> tuple[np.ndarray, np.ndarray]:
    """[suits, throw]: mean flush in hand and in the crib, if the other's throw ignores suits."""

    def mean(slots: np.ndarray, crib: bool) -> np.ndarray:
        suited = (SUIT_PATTERNS[:, slots] == SUIT_PATTERNS[:, slots[:, :1]]).all(-1)
        left, missing = SUITED_CUTS[:, slots[:, 0]], 4 - slots.shape[1]
        four, five = (
            np.array([perm(n, needed) / perm(CUTS, needed) for n in range(13)])[left]
            for needed in (missing, missing + 1)
        )
        for_four, for_five = rules.flush_points(crib)
        return suited * ((four - five) * for_four + five * for_five)

    return mean(KEPT_SLOTS, False), mean(THROWS, True)


def suit_means(cards: np.ndarray, rules: Rules) -> tuple[np.ndarray, np.ndarray]:
    """[hand, throw]: mean flush and nobs in hand and in crib, for sorted `cards[hand, slot]`."""
    suits = (cards & 3) @ 4 ** np.arange(DEALT)[::-1]
    nobs = (cards >> 2 == JACK_INDEX) * SUITED_CUTS[suits]
    in_hand, in_crib = flush_means(rules)
    return in_hand[suits] + nobs @ ~THROWN / CUTS, in_crib[suits] + nobs @ THROWN / CUTS


def in_units(points: np.ndarray) -> np.ndarray:
    """Points as whole numbers of POINT_UNITS."""
    return np.rint(points * POINT_UNITS).astype(np.int16)


def throw_table(points: np.ndarray) -> np.ndarray:
    """`points[own crib, hand, throw]` for `best_throws`: in units, and padded to 16 throws."""
    return np.pad(in_units(points), [(0, 0), (0, 0), (0, 1)])


@cache
def _flush_table(rules: Rules) -> np.ndarray:
    in_hand, in_crib = flush_means(rules)
    return throw_table(np.stack([in_hand - in_crib, in_hand + in_crib]))


@inline
def _nobs_costs(cards: np.ndarray, own_crib: np.ndarray, start: int, costs: np.ndarray) -> None:
    """Fill `costs[slot, game]` with what throwing each card loses in nobs.

    Only a jack thrown to the opponent costs anything. It costs twice its mean nobs, because one
    side loses them and the other gains them.
    """
    own = own_crib[start : start + TILE]
    for slot in range(DEALT):
        card, cost = cards[slot, start:], costs[slot]
        for i in range(len(own)):
            cost[i] = 13
        for other in range(DEALT):
            beside = cards[other, start:]
            for i in range(len(own)):
                cost[i] -= int16(int16(card[i] ^ beside[i]) & 3 == 0)
        for i in range(len(own)):
            given, cuts = (int16(card[i] >> 2) == JACK_INDEX) & (not own[i]), cost[i]
            cost[i] = int16(cuts * (2 * POINT_UNITS // CUTS)) if given else int16(0)


@kernel
def _best_throws(
    cards: np.ndarray,
    own_crib: np.ndarray,
    allowed: np.ndarray,
    by_ranks: np.ndarray,
    by_suits: np.ndarray,
    points: np.ndarray,
) -> np.ndarray:
    """The best allowed throw of each hand. It also fills `points[throw, hand]`, unless empty.

    The tables are read as 64-bit words of four throws, so gathering a hand's row takes four loads,
    and the rest vectorises across the hands.
    """
    n = len(own_crib)
    ranks, suits, best = number_hands(cards), np.zeros(n, np.uint16), np.full(n, -1 << 30, np.int32)
    for slot in range(DEALT):
        card = cards[slot]
        for i in range(n):
            suits[i] = uint16(4 * suits[i] + (card[i] & 3))
    words, costs = np.empty((2, 4, TILE), np.int64), np.empty((DEALT, TILE), np.int16)
    spare = np.empty(TILE, np.int16)
    for start in range(0, n, TILE):
        tops, masks = best[start : start + TILE], allowed[start:]
        for i in range(len(tops)):
            game = uint64(start + i)
            own, rank, suit = uint64(own_crib[game]), ranks[game], suits[game]
            for word in range(4):
                words[0, word, i] = by_ranks[own, rank, word]
                words[1, word, i] = by_suits[own, suit, word]
        _nobs_costs(cards, own_crib, start, costs)
        for throw in range(len(THROWS)):
            rank_word, suit_word, shift = words[0, throw // 4], words[1, throw // 4], throw % 4 * 16
            first, second, bit = costs[THROWS[throw, 0]], costs[THROWS[throw, 1]], int32(1 << throw)
            values = points[throw, start:] if points.size else spare
            for i in range(len(tops)):
                value = int16(rank_word[i] >> shift) + int16(suit_word[i] >> shift)
                values[i] = value = value - first[i] - second[i]
                # The throw is packed below its value, so that one maximum finds both.
                key, top = int32(value * 16 + 15 - throw), tops[i]
                tops[i] = max(top, key) if int32(masks[i] & bit) else top
    return 15 - (best & 15)


def best_throws(
    cards: np.ndarray, own_crib: np.ndarray, allowed: np.ndarray, by_ranks: np.ndarray, rules: Rules
) -> np.ndarray:
    """The number of the best throw from each of the sorted `cards[slot, hand]`.

    `allowed` has a bit for each throw, and `by_ranks` is a `throw_table` by six ranks.
    """
    tables = by_ranks.view(np.int64), _flush_table(rules).view(np.int64)
    return _best_throws(cards, own_crib, allowed, *tables, np.empty((0, 0), np.int16))


def throw_points(
    cards: np.ndarray, own_crib: np.ndarray, allowed: np.ndarray, by_ranks: np.ndarray, rules: Rules
) -> tuple[np.ndarray, np.ndarray]:
    """The value of each `[throw, hand]`, less the mean nobs of all six cards, and `best_throws`."""
    tables = by_ranks.view(np.int64), _flush_table(rules).view(np.int64)
    points = np.empty((len(THROWS), len(own_crib)), np.int16)
    return points, _best_throws(cards, own_crib, allowed, *tables, points)
