"""Lookup tables for the show, built from the scorer. Ranks here count from 0, the ace."""

from functools import cache
from itertools import combinations_with_replacement
from math import comb

import numpy as np

from ..game.rules import SHOWN
from ..game.scoring import show_combinations
from .cache import cached_array

# Summing PLACE[i, rank] over sorted ranks numbers the sets of ranks densely.
PLACE = np.array([[comb(rank + i, i + 1) for rank in range(13)] for i in range(6)], np.uint16)
# Fives make the most combinations: eight fifteens and six pairs.
MOST_COMBINATIONS = 14


def number(sorted_ranks: np.ndarray) -> np.ndarray:
    """The number of each set of ranks along the last axis."""
    return PLACE[np.arange(sorted_ranks.shape[-1]), sorted_ranks].sum(-1, dtype=np.int64)


@cache
def rank_sets(size: int) -> np.ndarray:
    """Every sorted set of `size` ranks, repeats allowed, in order of number."""
    sets = np.array(list(combinations_with_replacement(range(13), size)))
    return sets[np.argsort(number(sets))]


def _build_combinations() -> np.ndarray:
    fives = np.zeros((len(rank_sets(SHOWN + 1)), MOST_COMBINATIONS), np.uint8)
    for row, ranks in zip(fives, (rank_sets(SHOWN + 1) + 1).tolist(), strict=True):
        if ranks[0] != ranks[-1]:
            points = [points for _, points, _ in show_combinations(ranks)]
            row[: len(points)] = points
    hands = rank_sets(SHOWN)
    cut = [np.sort(np.insert(hands, 0, starter, axis=1)) for starter in range(13)]
    return fives[number(np.stack(cut, axis=1))]


@cache
def rank_combinations() -> np.ndarray:
    """The points of each fifteen, pair and run, then zeros: `[hand, starter, combination]`."""
    return cached_array(_build_combinations)


@cache
def rank_points() -> np.ndarray:
    """Points for fifteens, pairs and runs: `[number of four ranks, rank of starter]`."""
    return rank_combinations().sum(-1, dtype=np.uint8)
