"""Rates and means with confidence intervals, as pure functions of tallies.

The duplicate group is the sample. Each figure is a ratio of two sums over the groups, so its error
comes from how far each group's numerator falls from the ratio times its denominator.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import inf, sqrt
from typing import NamedTuple, Self

import numpy as np
from scipy.special import betaincinv, gammaincinv

from ...sim.observers.tallies import Moments
from .confidence import DEFAULT_LEVEL, Level
from .formatting import format_interval

# A pattern of names, such as "won/0/*", or a sum of `Moments.weights`.
Counts = str | np.ndarray
Exact = int | Fraction
# With fewer trials Wilson's interval can miss far too often: four wins in four would leave out 50%.
FEWEST_FOR_WILSON = 100


class Estimate(NamedTuple):
    """A value with its confidence interval. Rates are fractions.

    It is a tuple of three floats. It prints with the digits that its interval supports, and takes
    a number's format. A lopsided or one-sided interval is shown by its ends.

    Attributes:
        value: The point estimate.
        low: The lower end of the interval.
        high: The upper end of the interval.

    Example:
        >>> from criblab.reports import Estimate, match
        >>> value, low, high = match("schell", "greedy", games=200, seed=1).win_rate[0]
        >>> low < value < high
        True
        >>> rate = Estimate(0.55641, 0.55322, 0.55960)
        >>> print(rate, f"or {rate:.1%}")
        0.556 ± 0.003 or 55.6% ± 0.3%
        >>> f"{Estimate(0.01, 0.0018, 0.0545):.1%}"
        '1.0% (0.2% to 5.5%)'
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

    def __format__(self, spec: str) -> str:
        value, low, high = np.array(self, float).tolist()  # a null from a table becomes NaN
        return format_interval(value, low, high, spec)

    def __repr__(self) -> str:
        return format(self)


def estimates_of(bounds: np.ndarray) -> list[Estimate]:
    """From rows of a value and the ends of its interval, or from one such row."""
    return [Estimate(*row) for row in np.atleast_2d(bounds).tolist()]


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

    @classmethod
    def of(cls, groups: int, x: Exact, y: Exact, xx: Exact, xy: Exact, yy: Exact) -> Self:
        """From the sums over the groups of each one's top `x`, its bottom `y`, and their products.

        In exact fractions, because the squares are a small difference between very large numbers.
        """
        value = Fraction(x) / Fraction(y) if y else 0
        return cls(float(x), float(y), groups, float(xx - 2 * value * xy + value**2 * yy))

    def half_width(self, level: Level, comparisons: int = 1) -> float:
        """Of Student's interval, with Bonferroni's correction for `comparisons`."""
        if self.groups < 2:
            return inf
        error = sqrt(self.squares * self.groups / (self.groups - 1)) / self.bottom
        return level.t(self.groups - 1, comparisons) * error


def weights_of(moments: Moments, counts: Counts) -> np.ndarray:
    return moments.weights(counts) if isinstance(counts, str) else counts.astype(object)


def _exact(weight: float) -> Exact:
    """Most weights are whole, and those are many times as quick as fractions."""
    return weight if isinstance(weight, int) else Fraction(weight)


def ratio(moments: Moments, top: Counts, bottom: Counts) -> Ratio:
    both = np.array([weights_of(moments, counts) for counts in (top, bottom)])
    used = np.flatnonzero((both != 0).any(axis=0))
    weights = np.array([[_exact(w) for w in one] for one in both[:, used]], object)
    above, below = weights @ moments.products[0, used].astype(object)
    (xx, xy), (_, yy) = weights @ moments.products[np.ix_(used, used)].astype(object) @ weights.T
    return Ratio.of(int(moments.products[0, 0]), above, below, xx, xy, yy)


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
    always = _lower_bound(1, packs or groups, level)
    low, short = (min(_lower_bound(one, n, level), always) for one in (p, 1 - p))
    return Estimate(p, low, 1 - short)


def share(events: int, games: int, level: Level = DEFAULT_LEVEL) -> Estimate:
    """A rate over independent games."""
    counts = Moments(("groups", "events"), np.array([[games, events], [events, events]]))
    estimate = rate(counts, "events", "groups", level=level)
    assert estimate
    return estimate


def wilson(p: float, n: float, level: Level) -> Estimate:
    """Wilson's interval for a share `p` of `n` independent trials; if few, Clopper-Pearson's."""
    return Estimate(p, _lower_bound(p, n, level), 1 - _lower_bound(1 - p, n, level))


def _lower_bound(p: float, n: float, level: Level) -> float:
    if round(n) < FEWEST_FOR_WILSON:
        return min(float(betaincinv(p * n, n - p * n + 1, level.alpha / 2)), p) if p else 0.0
    z = level.z
    low = (p + z**2 / (2 * n) - z * sqrt(p * (1 - p) / n + (z / (2 * n)) ** 2)) / (1 + z**2 / n)
    # After one to three events Wilson's bound is too high, and the Poisson bound replaces it.
    if 0 < p * n < 3.5:
        low = min(low, float(gammaincinv(p * n, level.alpha)) / n)
    # Further out in the tail it is too high after many more, so there the exact one holds it down.
    if p and level > DEFAULT_LEVEL:
        low = min(low, float(betaincinv(p * n, n - p * n + 1, level.alpha)))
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
    above, below, groups, squares = found = ratio(moments, total, per)
    if not below:
        return None
    value, (least, most) = above / below, limits
    least, most = min(least, value), max(most, value)
    if groups < 2 or not squares:
        unseen = level.unseen_share(groups)
        return Estimate(value, value - unseen * (value - least), value + unseen * (most - value))
    half = found.half_width(level)
    return Estimate(value, max(value - half, least), min(value + half, most))


def average(
    moments: Moments,
    ratios: Sequence[tuple[Counts, Counts]],
    estimates: Sequence[Estimate],
    level: Level = DEFAULT_LEVEL,
) -> Estimate:
    """The plain mean of some ratios, each given by its counts and its own estimate.

    Their intervals are combined end by end, with their correlations (Zou and Donner's method of
    recovering variance estimates), so it stays sound where a rate is near 0 or 1.
    """
    values, lows, highs = np.array(estimates).T
    tops, bottoms = (
        np.array([weights_of(moments, counts) for counts in side], float)
        for side in zip(*ratios, strict=True)
    )
    residuals = tops - values[:, None] * bottoms
    products = residuals @ moments.products.astype(float) @ residuals.T
    products += level.z**2 * np.eye(len(values))  # a few groups show no correlation for certain
    correlations = products / np.sqrt(np.outer(products.diagonal(), products.diagonal()))
    below, above = (sqrt(d @ correlations @ d) / len(d) for d in (values - lows, highs - values))
    value = float(values.mean())
    return Estimate(value, value - below, value + above)
