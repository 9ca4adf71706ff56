"""Compressing counts from self-play into the principal components and clusters of a `Model`."""

import numpy as np

from ..model import PEG_COMPONENTS, SHOW_COMPONENTS, SHOWN, TOTALS

PRIOR_DEALS = 50  # Each group is shrunk towards the mean, as if by this many average deals.
KMEANS_ITERATIONS = 30


def _fit_basis(
    counts: np.ndarray, deals: np.ndarray, means: np.ndarray, cumulative: np.ndarray, wanted: int
) -> tuple[np.ndarray, np.ndarray]:
    """The mean and components that best make up each group's `counts`, and each group's weights.

    The first weights are expectations, given by `means[weight, cell]`, less those of the mean
    distribution. The rest are the principal components of what those leave unexplained in the
    `cumulative` counts.
    """
    base, scale = counts.sum(0) / deals.sum(), np.sqrt(deals + PRIOR_DEALS)[:, None]

    def deviations(sums: np.ndarray) -> np.ndarray:
        flat = sums.reshape(len(sums), -1)
        return (flat - np.outer(deals, flat.sum(0) / deals.sum())) / scale

    found, rest = deviations(counts), deviations(cumulative)
    known = found @ means.reshape(len(means), -1).T
    rest -= known @ np.linalg.lstsq(known, rest)[0]
    directions = np.linalg.eigh(rest.T @ rest)[1][:, ::-1][:, : wanted - len(means)]
    weights = np.hstack([known, rest @ (directions * np.sign(directions.sum(0)))])
    basis = np.linalg.lstsq(weights, found)[0].reshape(-1, *base.shape)
    return np.concatenate([[base], basis]), weights / scale


def fit_play(scorings: np.ndarray, net: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A basis and weights for `scorings[ranks kept]`, whose mean `net` points are known."""
    points, means = np.arange(scorings.shape[-1]), np.zeros((1, *scorings.shape[1:]))
    means[0, TOTALS] = np.subtract.outer(points, points)
    cumulative = scorings.cumsum(-1)
    cumulative[:, TOTALS] = cumulative[:, TOTALS].cumsum(-2)
    deals = scorings[:, TOTALS].sum((1, 2))
    basis, weights = _fit_basis(scorings, deals, means, cumulative, PEG_COMPONENTS)
    weights[:, 0] = net - (basis[0] * means[0]).sum()  # The solved means have no noise.
    return basis, weights


def fit_show(shows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A basis and weights for `shows[ranks thrown, starter, other's hand, crib]`."""
    groups, means = shows.reshape(-1, SHOWN, SHOWN), np.indices((SHOWN, SHOWN))[::-1]
    deals = groups.sum((1, 2))
    basis, weights = _fit_basis(groups, deals, means, groups.sum(1).cumsum(1), SHOW_COMPONENTS)
    weights = weights.reshape(*shows.shape[:2], -1)
    # The opponent's mean hand cannot depend on which of one's cards are thrown, so it is pooled by
    # starter.
    weights[..., 1] = np.average(weights[..., 1], 0, deals.reshape(shows.shape[:2]))
    return basis, weights


def fit_clusters(counts: np.ndarray, clusters: int) -> tuple[np.ndarray, np.ndarray]:
    """Each cluster's centroid, and the cluster of each group of `counts[..., points]`.

    This is weighted k-means on the cumulative chances, started from groups of like means.
    """
    groups = counts.reshape(-1, counts.shape[-1]).astype(float)
    groups += groups.sum(0) / groups.sum()  # A group never seen is then an average one.
    deals = groups.sum(1)
    below = groups.cumsum(1) / deals[:, None]
    order, cluster = np.argsort(-below.sum(1), kind="stable"), np.empty(len(groups), int)
    cluster[order] = (deals[order].cumsum() - deals[order] / 2) / deals.sum() * clusters
    chances = np.zeros((clusters, groups.shape[1]))
    for _ in range(KMEANS_ITERATIONS):
        for k in np.unique(cluster):
            chances[k] = groups[cluster == k].sum(0) / deals[cluster == k].sum()
        cluster = ((below[:, None] - chances.cumsum(1)) ** 2).sum(2).argmin(1)
    return chances, cluster.reshape(counts.shape[:-1]).astype(np.uint8)
