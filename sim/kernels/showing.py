"""Kernels for the show."""

import numpy as np

from ..game.cards import JACK_INDEX
from ..game.rules import Rules
from .compiled import inline, int8, int16, kernel, uint16
from .gather import look_up
from .show_tables import rank_combinations, rank_points


@inline
def _number_of_four(a: int, b: int, c: int, d: int) -> int:
    """`show_tables.number` as arithmetic, which runs along the games where a lookup cannot."""
    two = uint16(uint16(b * (b + 1)) >> 1)
    three = uint16(uint16(c * (c + 1) * (c + 2)) // uint16(6))
    four = uint16(uint16(d * (d + 1) * (d + 2) * (d + 3)) // uint16(24))
    return uint16(uint16(a) + two + three + four)


@kernel
def _rank_keys(hand: np.ndarray, starter: np.ndarray) -> np.ndarray:
    keys = np.empty(len(starter), np.uint16)
    first, second, third, fourth = hand[0], hand[1], hand[2], hand[3]
    for i in range(len(starter)):
        a, b = int16(first[i] >> 2), int16(second[i] >> 2)
        c, d = int16(third[i] >> 2), int16(fourth[i] >> 2)
        keys[i] = _number_of_four(a, b, c, d) * uint16(13) + uint16(starter[i] >> 2)
    return keys


@kernel
def _suit_points(
    hand: np.ndarray, starter: np.ndarray, four: int, five: int, nobs: int
) -> np.ndarray:
    points = np.empty(len(starter), np.int8)
    first, second, third, fourth = hand[0], hand[1], hand[2], hand[3]
    for i in range(len(starter)):
        a, b, c, d, cut = first[i], second[i], third[i], fourth[i], starter[i]
        jack = int8(4 * JACK_INDEX + (cut & 3))
        has_nobs = (a == jack) | (b == jack) | (c == jack) | (d == jack)
        flush = int8(five) if int8((a ^ cut) & 3) == 0 else int8(four)
        flush = flush if int8(((a ^ b) | (a ^ c) | (a ^ d)) & 3) == 0 else int8(0)
        points[i] = flush + (int8(nobs) if has_nobs else int8(0))
    return points


def show_points(hand: np.ndarray, starter: np.ndarray, crib: bool, rules: Rules) -> np.ndarray:
    """The score of each sorted hand, `[slot, game]`, with its starter."""
    by_rank = look_up(rank_points().view(np.int8).ravel(), _rank_keys(hand, starter))
    return by_rank + _suit_points(hand, starter, *rules.flush_points(crib), 1)


def show_combinations(
    hand: np.ndarray, starter: np.ndarray, crib: bool, rules: Rules
) -> np.ndarray:
    """The same score as the points of each combination in it, `[combination, game]`."""
    table = rank_combinations()
    by_rank = table.reshape(-1, table.shape[-1]).take(_rank_keys(hand, starter), axis=0)
    flush = _suit_points(hand, starter, *rules.flush_points(crib), 0)
    return np.vstack([by_rank.T.view(np.int8), flush, _suit_points(hand, starter, 0, 0, 1)])
