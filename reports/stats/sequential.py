"""Intervals that hold however often one looks at them, and the verdict that they give.

They are Robbins's normal-mixture confidence sequence with the variance estimated: the asymptotic
form of Waudby-Smith, Arbour, Sinha, Kennedy and Ramdas. All are pure functions of tallies.
"""

from collections.abc import Iterator
from math import inf, log, sqrt
from typing import Literal, NamedTuple

import numpy as np

from ...sim.observers.tallies import Moments
from .confidence import DEFAULT_LEVEL, Level
from .control_variates import FEWEST_GROUPS, fit
from .estimates import Estimate, ratio

Verdict = Literal["better", "worse", "equivalent", "undecided"]

# The mixture's weight, in groups. The intervals are at their tightest at about ten times this.
MIXTURE = 200
# With fewer groups than this, neither a variance nor a fit to the luck is trusted for a verdict.
FIRST_LOOK = FEWEST_GROUPS
# A large difference between the two games of a pair, in points; in wins it is 1.
POINTS_SWING = 20


class Mean(NamedTuple):
    """A mean of `size` things, and the sum over the groups of its squared residuals."""

    value: float
    size: float
    groups: int
    squares: float

    def confidence_sequence(
        self, swing: float, level: Level, limits: tuple[float, float] = (-inf, inf)
    ) -> Estimate:
        """The interval. A few groups that differ by `swing` are added to those seen, because
        players who seldom differ may not have done so yet."""
        least, most = limits
        half = (
            standard_errors(self.groups, level)
            * sqrt(self.squares + (level.z * swing) ** 2)
            / self.size
        )
        value = min(max(self.value, least), most)
        return Estimate(value, max(value - half, least), min(value + half, most))


def standard_errors(groups: float, level: Level) -> float:
    """The half-width of the confidence sequence after so many groups, in standard errors."""
    return sqrt((groups + MIXTURE) / groups * log((groups + MIXTURE) / MIXTURE / level.alpha**2))


def win_rate_again(rate: Estimate, games: int, groups: int, was: Level, level: Level) -> Estimate:
    """The win rate of an earlier look at another level. Its interval gives its variance back."""
    if level == was:
        return rate
    half = max(rate.high - rate.value, rate.value - rate.low)  # one end may be at a limit
    squares = max((half * games / standard_errors(groups, was)) ** 2 - was.z**2, 0)
    return Mean(rate.value, games, groups, squares).confidence_sequence(1, level, (0.0, 1.0))


def looks() -> Iterator[int]:
    """The numbers of groups after which the rule is applied. No chunk or worker affects them."""
    groups = FIRST_LOOK
    while True:
        yield groups
        groups += groups // 5


def per_game(moments: Moments, name: str, adjusted: bool = False) -> Mean:
    """The mean of a count; if `adjusted`, less the part that least squares puts down to luck."""
    found = fit(moments, name, adjusted=adjusted)
    return Mean(found.value, found.size, found.groups, found.squares)


def win_rate(moments: Moments, adjusted: bool = False, level: Level = DEFAULT_LEVEL) -> Estimate:
    return per_game(moments, "won", adjusted).confidence_sequence(1, level, (0.0, 1.0))


def lead(
    moments: Moments, target: int, adjusted: bool = False, level: Level = DEFAULT_LEVEL
) -> Estimate:
    """The first side's final score less the other's."""
    points = per_game(moments, "lead", adjusted)
    return points.confidence_sequence(POINTS_SWING, level, (-target, target))


def variance_reduction(
    moments: Moments, adjusted: bool, level: Level = DEFAULT_LEVEL
) -> float | None:
    """How many independent games one of these is worth; None while there is too little to tell."""
    return fit(moments, "won", adjusted=adjusted).worth(level)


def verdict(moments: Moments, margin: float, level: Level = DEFAULT_LEVEL) -> Verdict:
    """What the luck-adjusted win rate shows of the first side."""
    _, low, high = win_rate(moments, adjusted=True, level=level)
    if moments.total("groups") < FIRST_LOOK:
        return "undecided"
    if low > 0.5 or high < 0.5:
        return "better" if low > 0.5 else "worse"
    return "equivalent" if 0.5 - margin < low and high < 0.5 + margin else "undecided"


def gap_per_deal(
    deals: Moments, role: str, phase: str, sides: tuple[str, str], level: Level = DEFAULT_LEVEL
) -> Estimate | None:
    """One side's points a deal in a role less the other's; None unless both have had the role."""
    residual, gap = 0, 0.0
    for sign, side in zip((1, -1), sides, strict=True):
        points, count = (deals.weights(f"{item}/{role}/{side}") for item in (phase, "deals"))
        above, below, _, _ = ratio(deals, points, count)
        if not below:
            return None
        gap += sign * above / below
        residual = residual + sign * (points - count * (above / below)) / below
    _, _, groups, squares = ratio(deals, np.asarray(residual), "groups")
    swing = POINTS_SWING / 4 / deals.total(f"deals/{role}/{sides[0]}")
    squares = squares * groups / max(groups - 1, 1)
    return Mean(gap, 1, groups, squares).confidence_sequence(swing, level)
