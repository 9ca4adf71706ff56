"""From counts of what happened to the shapes and kinds of a `Model`."""

import numpy as np

from ..model import PEG_SHAPES, SHOW_SHAPES, SHOWN, TOTALS

DOUBT = 50  # a group of deals is filled out with this many average ones
SORTINGS = 30


def _shapes(
    counts: np.ndarray, deals: np.ndarray, means: np.ndarray, gauge: np.ndarray, wanted: int
) -> tuple[np.ndarray, np.ndarray]:
    """The base and shapes that best make up each group's `counts`, and each group's weights.

    The first weights are the `means[weight, cell]` of a distribution, less those of the base. The
    rest are the principal components of what is left in `gauge`, the counts summed cumulatively.
    """
    base, scale = counts.sum(0) / deals.sum(), np.sqrt(deals + DOUBT)[:, None]

    def departures(sums: np.ndarray) -> np.ndarray:
        flat = sums.reshape(len(sums), -1)
        return (flat - np.outer(deals, flat.sum(0) / deals.sum())) / scale

    found, rest = departures(counts), departures(gauge)
    known = found @ means.reshape(len(means), -1).T
    rest -= known @ np.linalg.lstsq(known, rest)[0]
    directions = np.linalg.eigh(rest.T @ rest)[1][:, ::-1][:, : wanted - len(means)]
    weights = np.hstack([known, rest @ (directions * np.sign(directions.sum(0)))])
    shapes = np.linalg.lstsq(weights, found)[0].reshape(-1, *base.shape)
    return np.concatenate([[base], shapes]), weights / scale


def fit_play(courses: np.ndarray, net: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Shapes and weights for `courses[ranks kept]`, whose mean `net` points are known."""
    points, means = np.arange(courses.shape[-1]), np.zeros((1, *courses.shape[1:]))
    means[0, TOTALS] = np.subtract.outer(points, points)
    gauge = courses.cumsum(-1)
    gauge[:, TOTALS] = gauge[:, TOTALS].cumsum(-2)
    shapes, weights = _shapes(courses, courses[:, TOTALS].sum((1, 2)), means, gauge, PEG_SHAPES)
    weights[:, 0] = net - (shapes[0] * means[0]).sum()  # solved, and so better than counted
    return shapes, weights


def fit_show(shows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Shapes and weights for `shows[ranks thrown, starter, other's hand, crib]`."""
    groups, means = shows.reshape(-1, SHOWN, SHOWN), np.indices((SHOWN, SHOWN))[::-1]
    deals = groups.sum((1, 2))
    shapes, weights = _shapes(groups, deals, means, groups.sum(1).cumsum(1), SHOW_SHAPES)
    weights = weights.reshape(*shows.shape[:2], -1)
    # The other cannot hold one's cards whether they are thrown or kept, so only the cut may tell.
    weights[..., 1] = np.average(weights[..., 1], 0, deals.reshape(shows.shape[:2]))
    return shapes, weights


def fit_kinds(counts: np.ndarray, kinds: int) -> tuple[np.ndarray, np.ndarray]:
    """The chances of each kind, and the kind of each group of `counts[..., points]`.

    This is weighted k-means on the cumulative chances, started from groups of like means.
    """
    groups = counts.reshape(-1, counts.shape[-1]).astype(float)
    groups += groups.sum(0) / groups.sum()  # so that a group never seen is an average one
    deals = groups.sum(1)
    below = groups.cumsum(1) / deals[:, None]
    order, kind = np.argsort(-below.sum(1), kind="stable"), np.empty(len(groups), int)
    kind[order] = (deals[order].cumsum() - deals[order] / 2) / deals.sum() * kinds
    chances = np.zeros((kinds, groups.shape[1]))
    for _ in range(SORTINGS):
        for k in np.unique(kind):
            chances[k] = groups[kind == k].sum(0) / deals[kind == k].sum()
        kind = ((below[:, None] - chances.cumsum(1)) ** 2).sum(2).argmin(1)
    return chances, kind.reshape(counts.shape[:-1]).astype(np.uint8)
