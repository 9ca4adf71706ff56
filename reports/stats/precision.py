"""How many games a precision takes, and the stages by which a run gets there.

It is Chow and Robbins's rule, stopping once the interval is narrow enough, applied at a few
stages as Hall proposed. A floor keeps a small sample's low variance from ending the run.
"""

from collections.abc import Iterable
from math import ceil, inf

from .estimates import Estimate

FIRST_STAGE, FEWEST_GROUPS = 400, 200
# A stage multiplies the games by at most this, so the last is sized from a quarter of them or more.
MOST_GROWTH = 4
# The last stage aims a little high, so that it seldom needs another.
ALLOWANCE = 1.02


def reach(estimates: Iterable[Estimate]) -> float:
    """The furthest that an end of any of these intervals lies from its value."""
    return max((max(one.high - one.value, one.value - one.low) for one in estimates), default=inf)


def games_needed(games: int, reached: float, within: float) -> float:
    """The games at which an interval would be narrow enough, if it shrinks as their square root."""
    return games * (reached / within) ** 2


def rounded_up(games: float, digits: int) -> int:
    step = 10 ** max(len(str(ceil(games))) - digits, 0)
    return ceil(games / step) * step


def next_stage(games: int, needed: float) -> int:
    """The games to have played at the next look. Rounding hides a machine's last digits."""
    return max(rounded_up(min(ALLOWANCE * needed, MOST_GROWTH * games), 3), games + 1)
