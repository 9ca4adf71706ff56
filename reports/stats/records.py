"""What a record of wins and losses shows, and how long one must be to show anything."""

from math import ceil, log2, sqrt

import numpy as np
from scipy.special import bdtr, ndtri

from .confidence import Level

# A study is long enough if it finds a real difference this often.
POWER = 0.8


def games_to_know(edge: float, mean_square: float, level: Level) -> int:
    """The games after which an interval leaves out an edge of zero, with the chance `POWER`.

    Each game adds something to a player's lead, with the mean `edge` and this mean square: for
    wins alone, 1. This is the normal approximation, but never fewer than a clean sweep would need.
    """
    reach = level.z * sqrt(mean_square) + ndtri(POWER) * sqrt(max(mean_square - edge**2, 0))
    return max(ceil((reach / edge) ** 2), ceil(log2(2 / level.alpha)))


def by_luck(points: int, games: tuple[int, int], worths: tuple[int, int]) -> float:
    """The chance of at most `points`, if a fair coin gives away each of two kinds of game."""
    (plain, skunks), (plain_worth, skunk_worth) = games, worths
    won = np.arange(min(skunks, points // skunk_worth) + 1)
    chances = np.diff(bdtr(won, skunks, 0.5), prepend=0)
    most_plain = np.minimum((points - skunk_worth * won) // plain_worth, plain)
    return float(chances @ bdtr(most_plain, plain, 0.5))
