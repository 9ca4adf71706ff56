"""The grouped jackknife: intervals for any function of tallies, leaving out one fold at a time.

A game's pack decides its fold. So folds are independent even where several matches share their
cards, and the interval of a difference between two such matches gains from the sharing.
"""

from math import inf
from typing import NamedTuple

import numpy as np

from ...sim.observers.paired import half_width_of
from .confidence import DEFAULT_LEVEL, Level
from .estimates import Estimate

FOLDS = 20


def resample(tally: np.ndarray) -> np.ndarray:
    """`[fold, ...]` as `[..., replicate]`: the sum of all the folds, then of all but each one."""
    # Sums round by the order in memory, which must be the same for a new tally as for a stored one.
    by_fold = np.moveaxis(tally.astype(float, order="C"), 0, -1)
    whole = by_fold.sum(axis=-1, keepdims=True)
    return np.concatenate([whole, whole - by_fold], axis=-1)


def divide(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """NaN where leaving a fold out leaves nothing."""
    return top / np.where(bottom == 0, np.nan, bottom)


class Replicates(NamedTuple):
    """Figures `[..., replicate]`, computed from `resample`d tallies of some groups of games."""

    values: np.ndarray
    groups: int
    level: Level = DEFAULT_LEVEL
    bias: float = 0.0  # the most that the method itself may be off, which widens every interval

    def at(self, *index: int | slice | np.ndarray) -> "Replicates":
        return self._replace(values=self.values[index])

    def less(self, other: "Replicates") -> "Replicates":
        return Replicates(self.values - other.values, min(self.groups, other.groups), self.level)

    def bounds(
        self, limits: tuple[float, float] = (0, 1), step: float = 1, comparisons: int = 1
    ) -> np.ndarray:
        """`[..., 3]`: each figure with the ends of its jackknife interval.

        Something too rare to have been seen shows no variance, so the interval also allows for as
        many groups as chance could have hidden, each worth `step`. With several
        `comparisons`, the intervals of that many figures hold all at once (Bonferroni).
        """
        value, folds = self.values[..., 0], min(self.groups, FOLDS)
        half = np.full_like(value, inf)
        if folds > 1:
            variance = self.values[..., 1 : folds + 1].var(axis=-1) * (folds - 1)
            half = half_width_of(variance, folds, self.level, comparisons, step, self.groups)
        half = np.where(np.isnan(half), inf, half) + self.bias
        return np.clip(np.stack([value, value - half, value + half], axis=-1), *limits)

    def estimate(
        self, limits: tuple[float, float] = (0, 1), step: float = 1, comparisons: int = 1
    ) -> Estimate:
        return Estimate(*map(float, self.bounds(limits, step, comparisons)))

    def gap(self, other: "Replicates", comparisons: int = 1) -> Estimate:
        """One rate less another."""
        difference = self.less(other)
        return difference.estimate((-1, 1), 1 + abs(difference.values[0]), comparisons)
