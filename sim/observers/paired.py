"""The interval of a mean of paired differences. It is here so that players' advice can use it."""

import numpy as np
from scipy.special import stdtrit


def half_width(
    differences: np.ndarray, confidence: float = 0.95, comparisons: int = 1, swing: float = 1.0
) -> np.ndarray:
    """Student's half-width for the mean of independent samples, `[..., sample]`."""
    samples = differences.shape[-1]
    if samples < 2:
        return np.full(differences.shape[:-1], np.inf)
    variance = differences.var(axis=-1, ddof=1, dtype=float) / samples
    return half_width_of(variance, samples, confidence, comparisons, swing)


def half_width_of(
    variance: np.ndarray | float,
    samples: int,
    confidence: float,
    comparisons: int,
    swing: float,
    pairs: int | None = None,
) -> np.ndarray:
    """The same from the variance of the mean, as measured on at least two `samples`.

    Pairs that seldom differ may not have done so yet, so it also allows for as many as chance could
    have hidden, each differing by `swing`. Give the `pairs` if each sample is a block of many. With
    several `comparisons`, that many intervals hold all at once (Bonferroni).
    """
    tail = (1 - confidence) / 2 / comparisons
    unseen = 1 - tail ** (1 / (pairs or samples))
    return np.hypot(stdtrit(samples - 1, 1 - tail) * np.sqrt(variance), swing * unseen)
