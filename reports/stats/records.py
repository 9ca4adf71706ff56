"""What a record of wins and losses shows, and how long one must be to show anything."""

from functools import lru_cache
from math import ceil, log2, sqrt
from typing import cast

import numpy as np
from numpy.linalg import matrix_power
from scipy.special import bdtr, betaln, ndtri, xlogy

from .confidence import Level
from .estimates import Estimate

# A study is long enough if it finds a real difference this often.
POWER = 0.8
_LONGEST_STREAK = 100


def games_to_know(edge: float, mean_square: float, level: Level) -> int:
    """The games after which an interval leaves out an edge of zero, with the chance `POWER`.

    Each game adds something to a player's lead, with the mean `edge` and this mean square: for
    wins alone, 1. This is the normal approximation, but never fewer than a clean sweep would need.
    """
    reach = level.z * sqrt(mean_square) + ndtri(POWER) * sqrt(max(mean_square - edge**2, 0))
    return max(ceil((reach / edge) ** 2), ceil(log2(2 / level.alpha)))


def by_luck(
    points: int, games: tuple[int, int], worths: tuple[int, int], chance: float = 0.5
) -> float:
    """The chance of at most `points`, if each of two kinds of game is won with this `chance`."""
    (plain, skunks), (plain_worth, skunk_worth) = games, worths
    won = np.arange(min(skunks, points // skunk_worth) + 1)
    chances = np.diff(bdtr(won, skunks, chance), prepend=0)
    most_plain = np.minimum((points - skunk_worth * won) // plain_worth, plain)
    return float(chances @ bdtr(most_plain, plain, chance))


@lru_cache(1024)
def _most_share(points: int, games: tuple[int, int], worths: tuple[int, int], tail: float) -> float:
    from scipy.optimize import brentq

    if points == np.dot(games, worths):
        return 1.0
    return cast(float, brentq(lambda chance: by_luck(points, games, worths, chance) - tail, 0, 1))


def exact_share(
    points: int, games: tuple[int, int], worths: tuple[int, int], level: Level
) -> Estimate:
    """A share of the points, with the chances of winning that `by_luck` does not rule out.

    So the interval leaves out a half just when equals seldom do as well. With one kind of game it
    is Clopper and Pearson's.
    """
    total = int(np.dot(games, worths))
    high, short = (_most_share(n, games, worths, level.alpha / 2) for n in (points, total - points))
    return Estimate(points / total, 1 - short, high)


def at_least(wins: int, chances: np.ndarray) -> float:
    """The chance of so many wins or more, in independent games with a few distinct chances."""
    total, least = np.ones(1), 0
    for chance, games in zip(*np.unique(chances, return_counts=True), strict=True):
        counts = np.arange(games + 1)
        logs = xlogy(counts, chance) + xlogy(games - counts, 1 - chance)
        each = np.exp(logs - betaln(counts + 1, games - counts + 1)) / (games + 1)
        total, least = np.convolve(total, np.trim_zeros(each)), least + int((each > 0).argmax())
    return min(float(total[max(wins - least, 0) :].sum()), 1.0)


def streak_chances(games: int, after_win: float, after_loss: float) -> np.ndarray:
    """The chance of a run of at least 0, 1, 2... wins, as far as that is one in a billion.

    The present run's length is a Markov chain, which stays put once it is long enough.
    """
    chances, usual = [1.0], after_loss / max(after_loss + 1 - after_win, 1e-12)
    while chances[-1] > 1e-9 and len(chances) <= _LONGEST_STREAK:
        wins = np.append(after_loss, np.full(len(chances) - 1, after_win))
        step = np.diag(wins, 1)
        step[:-1, 0], step[-1, -1] = 1 - wins, 1
        chances.append(float(matrix_power(step, games - 1)[:2, -1] @ [1 - usual, usual]))
    return np.array(chances)
