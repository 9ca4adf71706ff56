"""Intervals for anything computed from tallies, by leaving out one fold of the games at a time.

A game's fold goes by its cards. So folds are independent even where several matches share their
cards, and the interval of a difference between two such matches gains from the sharing.
"""

from math import inf
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from ...sim.observers.tallies import Moments
from .estimates import Estimate, rate

FOLDS = 20


def resample(tally: np.ndarray) -> np.ndarray:
    """`[fold, ...]` as `[..., replicate]`: the sum of all the folds, then of all but each one."""
    by_fold = np.moveaxis(tally.astype(float), 0, -1)
    whole = by_fold.sum(axis=-1, keepdims=True)
    return np.concatenate([whole, whole - by_fold], axis=-1)


def divide(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """NaN where leaving a fold out leaves nothing."""
    return top / np.where(bottom == 0, np.nan, bottom)


class Replicates(NamedTuple):
    """Figures `[..., replicate]`, computed from `resample`d tallies of some groups of games."""

    values: np.ndarray
    groups: int

    def at(self, *index: int | slice | np.ndarray) -> "Replicates":
        return Replicates(self.values[index], self.groups)

    def less(self, other: "Replicates") -> "Replicates":
        return Replicates(self.values - other.values, min(self.groups, other.groups))

    def bounds(
        self, limits: tuple[float, float] = (0, 1), step: float = 1, looks: int = 1
    ) -> np.ndarray:
        """`[..., 3]`: each figure with the ends of its jackknife interval.

        Something too rare to have been seen shows no variance, so the interval also allows for as
        many groups as chance could have hidden, each worth `step`. With several `looks`, the
        intervals of that many figures hold all at once (Bonferroni).
        """
        value, folds, tail = self.values[..., 0], min(self.groups, FOLDS), 0.025 / looks
        half = np.full_like(value, inf)
        if folds > 1:
            error = self.values[..., 1 : folds + 1].std(axis=-1) * np.sqrt(folds - 1)
            unseen = step * (1 - tail ** (1 / self.groups))
            half = np.hypot(stdtrit(folds - 1, 1 - tail) * error, unseen)
        half = np.where(np.isnan(half), inf, half)
        return np.clip(np.stack([value, value - half, value + half], axis=-1), *limits)

    def estimate(
        self, limits: tuple[float, float] = (0, 1), step: float = 1, looks: int = 1
    ) -> Estimate:
        return Estimate(*map(float, self.bounds(limits, step, looks)))

    def gap(self, other: "Replicates", looks: int = 1) -> Estimate:
        """One rate less another."""
        return self.less(other).estimate((-1, 1), looks=looks)


def share(events: int, games: int) -> Estimate:
    """A rate over independent games."""
    counts = Moments(("groups", "events"), np.array([[games, events], [events, events]]))
    estimate = rate(counts, "events", "groups")
    assert estimate
    return estimate


def percentage_points(difference: Estimate) -> Estimate:
    return Estimate(*(100 * end for end in difference))
