"""Rates and means with confidence intervals, as pure functions of tallies.

The duplicate group is the sample. Each figure is a ratio of two sums over the groups, so its error
comes from how far each group's numerator falls from the ratio times its denominator.
"""

from fractions import Fraction
from math import inf, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import gammaincinv

from ...sim.observers.tallies import Moments
from .confidence import DEFAULT_LEVEL, Level

# A pattern of names, such as "won/0/*", or a sum of `Moments.weights`.
Counts = str | np.ndarray


class Estimate(NamedTuple):
    """A value with its confidence interval. Rates are fractions.

    Attributes:
        value: The point estimate.
        low: The lower end of the interval.
        high: The upper end of the interval.

    Example:
        >>> from criblab.reports import match
        >>> value, low, high = match("schell", "greedy", games=200, seed=1).win_rate[0]
        >>> low < value < high
        True
    """

    value: float
    low: float
    high: float

    def excludes(self, value: float) -> bool:
        """Whether a value lies outside the interval.

        Args:
            value: The value to test, such as 0.5 for an even share.

        Returns:
            True if it is below `low` or above `high`.

        Example:
            >>> from criblab.reports import Estimate
            >>> Estimate(0.56, 0.55, 0.57).excludes(0.5)
            True
        """
        return not self.low <= value <= self.high


def negated(estimate: Estimate) -> Estimate:
    return Estimate(-estimate.value, -estimate.high, -estimate.low)


def complement(chance: Estimate) -> Estimate:
    return Estimate(1 - chance.value, 1 - chance.high, 1 - chance.low)


def percentage_points(difference: Estimate) -> Estimate:
    return Estimate(*(100 * end for end in difference))


class Ratio(NamedTuple):
    """A ratio of sums, and the sum over the groups of its squared residuals."""

    top: float
    bottom: float
    groups: int
    squares: float


def weights_of(moments: Moments, counts: Counts) -> np.ndarray:
    return moments.weights(counts) if isinstance(counts, str) else counts.astype(object)


def ratio(moments: Moments, top: Counts, bottom: Counts) -> Ratio:
    """In exact fractions: the squares are a small difference between very large numbers."""
    products = moments.products.astype(object)
    x, y = (np.array([Fraction(w) for w in weights_of(moments, c)]) for c in (top, bottom))
    used = np.flatnonzero((x != 0) | (y != 0))
    x, y, sums, products = x[used], y[used], products[0, used], products[np.ix_(used, used)]
    above, below = sums @ x, sums @ y
    residual = x - y * (above / below if below else 0)
    groups = int(moments.products[0, 0])
    return Ratio(float(above), float(below), groups, float(residual @ products @ residual))


def rate(
    moments: Moments,
    events: Counts,
    trials: Counts = "games",
    packs: int | None = None,
    level: Level = DEFAULT_LEVEL,
) -> Estimate | None:
    """How often something happens, or None if it had no chance to.

    This is Wilson's interval, with the number of trials scaled by how much the groups' variance
    differs from that of independent trials. Adding z**2 to both variances draws that scale toward
    1 while events are few, and keeps a width when every group is alike, as between twins.

    Games on the same cards can share a rare event, so its absence says no more than that of one
    game for each of the `packs` dealt: the groups, unless those are blocks of many.
    """
    hits, count, groups, squares = ratio(moments, events, trials)
    if not count:
        return None
    p = hits / count
    independent = count * p * (1 - p)
    observed = squares * groups / (groups - 1) if groups > 1 else independent
    n = count * (independent + level.z**2) / (observed + level.z**2)
    always = _wilson_low(1, packs or groups, level)
    low, short = (min(_wilson_low(one, n, level), always) for one in (p, 1 - p))
    return Estimate(p, low, 1 - short)


def share(events: int, games: int, level: Level = DEFAULT_LEVEL) -> Estimate:
    """A rate over independent games."""
    counts = Moments(("groups", "events"), np.array([[games, events], [events, events]]))
    estimate = rate(counts, "events", "groups", level=level)
    assert estimate
    return estimate


def wilson(p: float, n: float, level: Level) -> Estimate:
    """Wilson's interval for a share `p` of `n` independent trials."""
    return Estimate(p, _wilson_low(p, n, level), 1 - _wilson_low(1 - p, n, level))


def _wilson_low(p: float, n: float, level: Level) -> float:
    z = level.z
    low = (p + z**2 / (2 * n) - z * sqrt(p * (1 - p) / n + (z / (2 * n)) ** 2)) / (1 + z**2 / n)
    # After one to three events Wilson's bound is too high, and the Poisson bound replaces it.
    if 0 < p * n < 3.5:
        low = min(low, float(gammaincinv(p * n, level.alpha)) / n)
    return min(max(low, 0.0), p)


def mean(
    moments: Moments,
    total: Counts,
    per: Counts = "games",
    limits: tuple[float, float] = (-inf, inf),
    level: Level = DEFAULT_LEVEL,
) -> Estimate | None:
    """A mean, or None if there is nothing to take it over. Student's interval, within `limits`.

    When no group differs from another there is no variance to go on. Then the interval lets as
    many groups as could have been missed by chance lie at either limit.
    """
    above, below, groups, squares = ratio(moments, total, per)
    if not below:
        return None
    value, (least, most) = above / below, limits
    least, most = min(least, value), max(most, value)
    if groups < 2 or not squares:
        unseen = level.unseen_share(groups)
        return Estimate(value, value - unseen * (value - least), value + unseen * (most - value))
    half = level.t(groups - 1) * sqrt(squares * groups / (groups - 1)) / below
    return Estimate(value, max(value - half, least), min(value + half, most))
