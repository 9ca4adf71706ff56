"""What each habit costs, when many are looked at and the costliest are picked out.

A habit is any group of decisions. The game is the sample, and its exposure is what the cost is
spread over: its deals for a cost a deal, or 1 for a cost a game.
"""

import numpy as np

from .confidence import DEFAULT_LEVEL, Level
from .estimates import Estimate, Ratio


def habit_sums(
    habit: np.ndarray, game: np.ndarray, loss: np.ndarray, exposure: np.ndarray, habits: int
) -> np.ndarray:
    """`[habit, 4]` from a row for each decision, all in whole numbers that add up.

    The columns are the times and the loss, and then the sums over the games of a game's loss times
    itself and times its exposure.
    """
    keys = game.astype(np.int64) * habits + habit
    keys, pair, times = np.unique(keys, return_inverse=True, return_counts=True)
    (lost, exposed), sums = np.zeros((2, len(keys)), np.int64), np.zeros((4, habits), np.int64)
    np.add.at(lost, pair, loss.astype(np.int64))
    exposed[pair], own = exposure, keys % habits
    for column, terms in zip(sums, (times, lost, lost**2, lost * exposed), strict=True):
        np.add.at(column, own, terms)
    return sums.T


def cost(
    sums: np.ndarray,
    games: int,
    exposure: int,
    exposure_squares: int,
    among: int,
    level: Level = DEFAULT_LEVEL,
) -> Estimate:
    """One habit's loss for each unit of exposure, given that summed and squared over the games.

    It is Student's interval, with Bonferroni's correction for having looked at `among` habits.
    """
    _, lost, squared, crossed = map(int, sums)
    found = Ratio.of(games, lost, exposure, squared, crossed, exposure_squares)
    value, half = lost / exposure, found.half_width(level, among)
    return Estimate(value, value - half, value + half)
