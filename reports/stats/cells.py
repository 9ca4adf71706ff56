"""The mean of a measure in one of its cells, with an interval, from the sums over the groups."""

from fractions import Fraction
from math import inf, sqrt

import numpy as np

from ...sim.observers.tallies import Cells, CellSums, Moments
from .confidence import Level
from .estimates import Estimate, Ratio, rate

_EVENTS, _TRIALS = np.array([0, 0, 1]), np.array([0, 1, 0])


def is_rate(cells: Cells) -> bool:
    """Whether the values are truth values, or numbers that have been 0, 1 and nothing else.

    A number that has always been 0 could be anything when it is not.
    """
    sums = cells.sums.values()
    only_0_and_1 = not any(one.other for one in sums) and any(one.y for one in sums)
    return cells.kind == "boolean" or (
        only_0_and_1 and any(one.y < one.n * cells.unit for one in sums)
    )


def cell_rate(sums: CellSums, unit: int, level: Level) -> Estimate | None:
    """As any other rate. The sample is the groups that have a row in the cell."""
    y, ny, yy = sums.y // unit, sums.ny // unit, sums.yy // unit**2
    products = np.array([[sums.groups, sums.n, y], [sums.n, sums.nn, ny], [y, ny, yy]], object)
    return rate(Moments(("groups", "n", "y"), products), _EVENTS, _TRIALS, level=level)


def cell_mean(sums: CellSums, unit: int, level: Level) -> Estimate | None:
    """Student's interval for a ratio, lengthened on the side of the longer tail.

    A sample that is short of rare large values has both a low mean and a low variance. So, as in
    Wilson's interval, that end is found with the variance that the mean would have there, which
    the third moment gives. Where no group differs from another, nothing bounds the mean.
    """
    if not sums.n:
        return None
    n, y = sums.n, sums.y
    found = Ratio.of(sums.groups, y, n, sums.yy, sums.ny, sums.nn)
    value = float(Fraction(y, n * unit))
    if not found.squares:
        return Estimate(value, -inf, inf)
    # The sum of the groups' cubed residuals, times n**3 to keep it whole.
    cubes = n**3 * sums.yyy - 3 * n**2 * y * sums.nyy + 3 * n * y**2 * sums.nny - y**3 * sums.nnn
    half = found.half_width(level) / unit
    lean = level.t(sums.groups - 1) ** 2 / 2 * (cubes / n**4) / (found.squares * unit)
    long = abs(lean) + sqrt(half**2 + lean**2)
    below, above = (half, long) if lean > 0 else (long, half)
    return Estimate(value, value - below, value + above)
