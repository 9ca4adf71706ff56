"""Taking measured luck out of a result by least squares, as pure functions of tallies.

The moments hold some results, and controls whose mean is known to be zero. Whatever is not named
as a result is a control.
"""

from typing import NamedTuple

import numpy as np

from ...sim.observers.tallies import Moments
from .confidence import DEFAULT_LEVEL, Level
from .estimates import Estimate, rate, ratio, wilson

# The names of the tallies.
BY_SIDE, BY_PLACE = "luck", "luck_by_place"
_RESULTS = ("groups", "games", "won", "lead", "net", "game_points", "series", "series_won")
# With fewer groups than this, a fit to the luck is not trusted.
FEWEST_GROUPS = 100
# Nor is the normal approximation, for a rate with fewer wins or losses than this.
FEWEST_EVENTS = 30


def of_side(name: str, side: int) -> str:
    """The name of one side's count."""
    return f"{name}/{side}" if side else name


def controls_of(moments: Moments) -> list[str]:
    return [name for name in moments.names if name.split("/")[0] not in _RESULTS]


class Fit(NamedTuple):
    """A mean of `size` things, and the variance of their total."""

    value: float
    size: float
    groups: int
    squares: float
    weights: np.ndarray  # The adjusted total is the sum of the counts with these weights.
    controls: int = 0  # that were fitted

    def worth(self, level: Level) -> float | None:
        """Of a rate: the independent trials that each is worth; None while it cannot be told."""
        enough = self.groups >= FEWEST_GROUPS and self.squares > level.z**2
        return self.size * self.value * (1 - self.value) / self.squares if enough else None


def fit(moments: Moments, name: str, per: str = "games", adjusted: bool = True) -> Fit:
    """The mean of a count; if `adjusted`, less the part that least squares puts down to luck."""
    total, size, n, squares = ratio(moments, name, per)
    weights = moments.weights(name).astype(float)
    if not (adjusted and controls_of(moments)) or n < FEWEST_GROUPS or not squares:
        return Fit(total / size, size, n, squares * n / max(n - 1, 1), weights)
    controls = list(map(moments.names.index, controls_of(moments)))
    used = [moments.names.index(name), moments.names.index(per), *controls]
    products = moments.products.astype(object)
    sums = products[0, used]
    spread = (products[np.ix_(used, used)] * n - np.outer(sums, sums)).astype(float) / n
    scale = np.sqrt(np.maximum(spread.diagonal()[2:], 1))
    luck = sums[2:].astype(float) / scale
    with_luck = (spread[0, 2:] - total / size * spread[1, 2:]) / scale
    inverse = np.linalg.pinv(spread[2:, 2:] / np.outer(scale, scale), 1e-9, hermitian=True)
    slopes = inverse @ with_luck
    left = max(squares - slopes @ with_luck, 0) / (n - 1 - len(controls))
    # The second term is the price of having fitted the slopes.
    squares = left * (n + luck @ inverse @ luck)
    weights[controls] = -slopes / scale
    return Fit(float(total - slopes @ luck) / size, size, n, float(squares), weights, len(controls))


def rate_fit(moments: Moments, name: str = "won", per: str = "games", adjusted: bool = True) -> Fit:
    """The fit of a rate, which is left as played if either outcome is rare."""
    events, trials = moments.total(name), moments.total(per)
    found = fit(moments, name, per, adjusted and min(events, trials - events) >= FEWEST_EVENTS)
    return found if 0 < found.value < 1 else fit(moments, name, per, adjusted=False)


def adjusted_rate(
    moments: Moments,
    name: str = "won",
    per: str = "games",
    level: Level = DEFAULT_LEVEL,
    adjusted: bool = True,
) -> Estimate:
    """For a number of games fixed beforehand.

    As in `rate`, it is Wilson's interval with the trials scaled by the variance, to which z**2 is
    added for the differences that have not yet been seen.
    """
    found = rate_fit(moments, name, per, adjusted)
    if not found.controls:
        as_played = rate(moments, name, per, level=level)
        assert as_played
        return as_played
    independent = found.size * found.value * (1 - found.value)
    trials = found.size * (independent + level.z**2) / (found.squares + level.z**2)
    return wilson(found.value, trials, level)
