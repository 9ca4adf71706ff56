"""The search: CMA-ES with a diagonal covariance (Ros and Hansen 2008), on a noisy win rate.

Candidates come closer together as it goes, so each generation plays more games than the last. Its
games depend on its number alone, and so a longer search begins with a shorter one.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import count

import numpy as np

from .ranges import Number, Range

Values = dict[str, Number]
# From a generation's number, its candidates and the games for each: how well each did.
Evaluate = Callable[[int, list[Values], int], list[float]]

FEWEST_CANDIDATES = 10
FIRST_GAMES = 80  # A candidate of the nth generation plays n² times as many.
_FIRST_SPREAD = 0.2  # of each range
# The search reaches this far past each end, which counts as the end, so that it can settle there.
_OVERHANG = 0.1


def population(ranges: Sequence[Range]) -> int:
    return max(FEWEST_CANDIDATES, 2 * len(ranges))


def schedule(games: int, candidates: int) -> Iterator[int]:
    """The games for each candidate, generation by generation. The last takes what is left."""
    left = max(games // candidates, 1)
    for generation in count(1):
        yield min(size := FIRST_GAMES * generation**2, left)
        if (left := left - size) <= 0:
            return


def search(ranges: Sequence[Range], games: int, seed: int, evaluate: Evaluate) -> Iterator[Values]:
    """The estimate of the best values after each generation.

    It is a weighted average of the generations' means, which has less luck in it than any of them.
    """
    from cmaes import SepCMA

    def values(point: np.ndarray) -> Values:
        return {one.name: one.at(float(share)) for one, share in zip(ranges, point, strict=False)}

    start = [0.5 if one.start is None else one.share(one.start) for one in ranges]
    start += [0.5] if len(start) == 1 else []  # The library needs two dimensions.
    optimizer = SepCMA(
        np.clip(start, 0, 1),
        _FIRST_SPREAD,
        np.array([[-_OVERHANG, 1 + _OVERHANG]] * len(start)),
        seed=seed % 2**32,
        population_size=population(ranges),
    )
    means, weights = [], []
    for generation, each in enumerate(schedule(games, optimizer.population_size), 1):
        points = [optimizer.ask() for _ in range(optimizer.population_size)]
        scores = evaluate(generation, [values(point) for point in points], each)
        optimizer.tell([(point, -score) for point, score in zip(points, scores, strict=True)])
        means.append(optimizer.mean.copy())
        weights.append(float(each) ** 2)
        yield values(np.average(means, axis=0, weights=weights))
