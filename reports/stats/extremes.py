"""Jackknife intervals for figures that can be far from linear in the games, such as a grand slam.

The last axis has the jackknife's replicates and then two extremes: the figure if as many games as
chance could have hidden had all been the worst possible, and if all the best. So what no game has
shown yet still has an interval, and a tiny chance has one of its own size.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from .confidence import Level
from .jackknife import FOLDS, resample

# Differences below this are the rounding of the arithmetic.
_ROUNDING = 1e-11


def with_extremes(histogram: np.ndarray, hidden: float) -> np.ndarray:
    """Counts by `[fold, outcome]`, the worst first, as chances by `[outcome, replicate]`.

    `hidden` is the share of the games that chance could have hidden.
    """
    counts = resample(histogram)
    counts = np.where(counts.any(axis=0), counts, counts[:, :1])  # One fold may hold every game.
    chances = counts / counts.sum(axis=0)
    extremes = np.repeat((1 - hidden) * chances[:, :1], 2, axis=1)
    extremes[[0, -1], [0, 1]] += hidden
    return np.hstack([chances, extremes])


class Sample(NamedTuple):
    """The duplicate groups behind some replicates. Each method gives `[..., 3]`, as estimates."""

    groups: int
    level: Level

    def _half_width(self, values: np.ndarray) -> np.ndarray:
        if (folds := min(self.groups, FOLDS)) < 2:
            return np.where(np.ptp(values, axis=-1) > _ROUNDING, np.inf, 0)
        return (
            self.level.t(folds - 1) * values[..., 1 : folds + 1].std(axis=-1) * (folds - 1) ** 0.5
        )

    def _bounds(self, values: np.ndarray, half: np.ndarray) -> np.ndarray:
        value, extremes = values[..., 0], values[..., [0, -2, -1]]
        below, above = (
            np.where((reach := np.hypot(half, end - value)) > _ROUNDING, reach, 0)
            for end in (extremes.min(axis=-1), extremes.max(axis=-1))
        )
        return np.stack([value, value - below, value + above], axis=-1)

    def means(self, values: np.ndarray, limits: tuple[float, float]) -> np.ndarray:
        return self._bounds(values, self._half_width(values)).clip(*limits)

    def chances(self, so: np.ndarray, not_so: np.ndarray) -> np.ndarray:
        """From the weights of an event and of its opposite. The interval is on the log-odds."""
        so, not_so = (one / np.maximum(so + not_so, np.finfo(float).tiny) for one in (so, not_so))
        rarer = np.where(so[..., :1] < not_so[..., :1], so, not_so)
        with np.errstate(
            all="ignore"
        ):  # A chance of 0 or 1 has no log-odds, and is put right below.
            # By the delta method, since a replicate may have lost the only game of some kind.
            half = self._half_width(rarer / rarer[..., :1]) / (1 - rarer[..., 0])
            ends = expit(self._bounds(np.log(so) - np.log(not_so), half))
        value, extremes = so[..., 0], so[..., [0, -2, -1]]
        low = np.minimum(np.where(rarer[..., 0] > 0, ends[..., 1], 1), extremes.min(axis=-1))
        high = np.maximum(np.where(rarer[..., 0] > 0, ends[..., 2], 0), extremes.max(axis=-1))
        exact = high - low <= _ROUNDING * rarer[..., 0]
        return np.stack([value, np.where(exact, value, low), np.where(exact, value, high)], axis=-1)
