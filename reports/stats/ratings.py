"""Bradley-Terry ratings, the gaps that hold, and cycles, as pure functions of tallies.

Every pairing plays the same packs, so their results are correlated. The spread of the blocks of
`paired` gives the whole covariance.
"""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components, shortest_path
from scipy.special import expit, logit, stdtr

from .confidence import DEFAULT_LEVEL, Level
from .estimates import Estimate

ELO = 400 / log(10)
# Variance, in wins, added to each entrant's: where no pair of games has differed yet, the interval
# still leaves room for three that do.
_UNSEEN = 1.5**2


class Pairings(NamedTuple):
    """For each pairing its two entrants, and by block its games and the first entrant's wins."""

    entrants: np.ndarray  # [pairing, 2]
    games: np.ndarray  # [pairing, block]
    wins: np.ndarray

    def sides(self, count: int) -> np.ndarray:
        """`[pairing, entrant]`: 1 for the first of `count` entrants, and -1 for the second."""
        first, second = np.eye(count)[self.entrants.T]
        return first - second

    @property
    def residuals(self) -> np.ndarray:
        return self.wins - self.games * (self.wins.sum(1) / self.games.sum(1))[:, None]


class Ratings(NamedTuple):
    """On the Elo scale."""

    values: np.ndarray
    covariance: np.ndarray
    freedom: int
    level: Level = DEFAULT_LEVEL

    def _estimate(self, value: float, variance: float) -> Estimate:
        half = self.level.t(self.freedom) * max(variance, 0) ** 0.5
        return Estimate(float(value), float(value - half), float(value + half))

    def rating(self, entrant: int) -> Estimate:
        return self._estimate(self.values[entrant], self.covariance[entrant, entrant])

    @property
    def _gap_variances(self) -> np.ndarray:
        own = self.covariance.diagonal()
        return own[:, None] + own - 2 * self.covariance

    def gaps(self) -> dict[tuple[int, int], tuple[Estimate, bool]]:
        """Each gap, the higher rated first, and whether it holds after Holm's correction."""
        order, variances = np.argsort(-self.values, kind="stable"), self._gap_variances
        high, low = (order[places] for places in np.triu_indices(len(order), 1))
        sizes, spread = self.values[high] - self.values[low], variances[high, low]
        held = holm(2 * stdtr(self.freedom, -sizes / np.sqrt(spread)), self.level)
        return {
            (int(a), int(b)): (self._estimate(size, variance), bool(holds))
            for a, b, size, variance, holds in zip(high, low, sizes, spread, held, strict=True)
        }


def fit(
    pairings: Pairings, count: int, anchor: int | None = None, level: Level = DEFAULT_LEVEL
) -> Ratings:
    """The ratings of `count` entrants, all linked by pairings: averaging 0, or with `anchor` at 0.

    The covariance is the sandwich estimate, which holds even if no ratings fit the results exactly.
    """
    first, second = pairings.entrants.T
    sides = pairings.sides(count)
    opponents = abs(sides).sum(axis=0)
    # Each entrant is given one drawn game in all, so that one who never loses has a rating.
    share = 1 / np.minimum(opponents[first], opponents[second])
    games, wins = pairings.games.sum(1) + share, pairings.wins.sum(1) + share / 2
    strength, inverse = np.zeros(count), np.eye(count)
    for _ in range(200):
        expected = expit(sides @ strength)
        information = sides.T @ (sides * (games * expected * (1 - expected))[:, None])
        inverse = np.linalg.pinv(information, 1e-13, hermitian=True)
        step = inverse @ (sides.T @ (wins - games * expected))
        strength += step / max(1, abs(step).max())
        if abs(step).max() < 1e-10:
            break
    blocks = int(np.count_nonzero(pairings.games.sum(axis=0)))
    scores = sides.T @ pairings.residuals
    spread = scores @ scores.T * blocks / max(blocks - 1, 1)
    # In a one-sided pairing, no more can be unseen than independent games would vary by.
    unseen = np.minimum(_UNSEEN * share, games * expit(sides @ strength) * expit(-sides @ strength))
    spread += sides.T @ (sides * unseen[:, None])
    origin = np.eye(count) - (1 / count if anchor is None else np.eye(count)[anchor])
    to_elo = ELO * origin @ inverse
    return Ratings(
        (ELO * origin @ strength).round(9), to_elo @ spread @ to_elo.T, max(blocks - 1, 1), level
    )


def win_rate_of(gap: float) -> float:
    """How often the ratings say that an entrant wins, with a lead of `gap`."""
    return float(expit(gap / ELO))


def gap_of(win_rate: Estimate) -> Estimate:
    """The lead in rating that one pairing's own win rate stands for."""
    return Estimate(*(ELO * float(logit(end)) for end in win_rate))


def misfits(pairings: Pairings, ratings: Ratings) -> list[tuple[int, int]]:
    """The pairings whose results differ from the fitted ones, after Holm's correction.

    A block moves both a pairing's wins and, through the ratings, its fitted wins. The variance of
    their difference comes from what is left of each block after both.
    """
    sides, games = pairings.sides(len(ratings.values)), pairings.games.sum(1)
    if len(sides) < len(ratings.values):  # with no ring of pairings, any results fit
        return []
    fitted = expit(sides @ ratings.values / ELO)
    slopes = sides * (games * fitted * (1 - fitted))[:, None]
    inverse = np.linalg.pinv(sides.T @ slopes, 1e-13, hermitian=True)
    left = pairings.residuals - slopes @ (inverse @ (sides.T @ pairings.residuals))
    off, freedom = abs(pairings.wins.sum(1) - games * fitted), ratings.freedom
    # Upsets that were due and did not come show no variance, so each adds its own.
    variance = (left**2).sum(1) * (freedom + 1) / freedom + off + _UNSEEN
    held = holm(2 * stdtr(freedom, -off / np.sqrt(variance)), ratings.level)
    return [(first, second) for first, second in pairings.entrants[held].tolist()]


def holm(p_values: np.ndarray, level: Level = DEFAULT_LEVEL) -> np.ndarray:
    """Which of many tests pass, with a chance of at most `level.alpha` that any passes wrongly."""
    order, passed = np.argsort(p_values), np.zeros(len(p_values), bool)
    passed[order] = np.logical_and.accumulate(
        p_values[order] * np.arange(len(order), 0, -1) <= level.alpha
    )
    return passed


def clear_wins(pairings: Pairings, level: Level = DEFAULT_LEVEL) -> list[tuple[int, int]]:
    """The winner and the loser of each pairing that is decided after Holm's correction."""
    ahead = pairings.wins.sum(1) - pairings.games.sum(1) / 2
    freedom = np.maximum(np.count_nonzero(pairings.games, axis=1) - 1, 1)
    variance = (pairings.residuals**2).sum(1) * (freedom + 1) / freedom + _UNSEEN
    held = holm(2 * stdtr(freedom, -abs(ahead) / np.sqrt(variance)), level)
    pairs = np.where(ahead[:, None] > 0, pairings.entrants, pairings.entrants[:, ::-1])
    return [(winner, loser) for winner, loser in pairs[held].tolist()]


def cycles(wins: Sequence[tuple[int, int]], count: int) -> list[list[int]]:
    """A shortest ring, each beating the next, through every entrant who is in one."""
    beats = np.zeros((count, count))
    for winner, loser in wins:
        beats[winner, loser] = 1
    steps, before = shortest_path(beats, unweighted=True, return_predecessors=True)
    rings: list[list[int]] = []
    for start in range(count):
        closers = [k for k in range(count) if beats[k, start] and np.isfinite(steps[start, k])]
        if closers and not any(start in ring for ring in rings):
            ring = [min(closers, key=steps[start].__getitem__)]
            while ring[0] != start:
                ring.insert(0, int(before[start, ring[0]]))
            rings.append(ring)
    return rings


def linked(pairs: Sequence[tuple[int, int]], count: int) -> list[int]:
    """The largest set of entrants that the pairings link, who can be rated on one scale."""
    met = np.zeros((count, count))
    for first, second in pairs:
        met[first, second] = 1
    groups = connected_components(met, directed=False)[1]
    return np.flatnonzero(groups == np.bincount(groups).argmax()).tolist() if pairs else []
