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
from .precision import reach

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

    @classmethod
    def of(cls, moments: Moments, name: str, adjusted: bool) -> "Mean":
        """A count for each game; if `adjusted`, less what least squares puts down to luck."""
        return cls(*fit(moments, name, adjusted=adjusted)[:4])


class Sequential(NamedTuple):
    """The confidence sequence of a quantity. A few groups that differ by `swing` are added to those
    seen, because players who seldom differ may not have done so yet."""

    swing: float
    limits: tuple[float, float]
    level: Level

    def of(self, mean: Mean) -> Estimate:
        (least, most), unseen = self.limits, (self.level.z * self.swing) ** 2
        half = standard_errors(mean.groups, self.level) * sqrt(mean.squares + unseen) / mean.size
        value = min(max(mean.value, least), most)
        return Estimate(*map(float, (value, max(value - half, least), min(value + half, most))))

    def again(self, found: Estimate, size: int, groups: int, level: Level) -> Estimate:
        """An earlier look at another level. Its interval gives its variance back."""
        if level == self.level:
            return found
        half = reach([found])  # one end may be at a limit
        squares = (half * size / standard_errors(groups, self.level)) ** 2
        squares = max(squares - (self.level.z * self.swing) ** 2, 0)
        return self._replace(level=level).of(Mean(found.value, size, groups, squares))


def standard_errors(groups: float, level: Level) -> float:
    """The half-width of the confidence sequence after so many groups, in standard errors."""
    return sqrt((groups + MIXTURE) / groups * log((groups + MIXTURE) / MIXTURE / level.alpha**2))


def looks() -> Iterator[int]:
    """The numbers of groups after which the rule is applied. No chunk or worker affects them."""
    groups = FIRST_LOOK
    while True:
        yield groups
        groups += groups // 5


def verdict(edge: Estimate, groups: int, even: float, margin: float) -> Verdict:
    if groups < FIRST_LOOK:
        return "undecided"
    if edge.excludes(even):
        return "better" if edge.low > even else "worse"
    return "equivalent" if even - margin < edge.low and edge.high < even + margin else "undecided"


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
    return Sequential(swing, (-inf, inf), level).of(Mean(gap, 1, groups, squares))
