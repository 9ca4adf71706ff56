"""Tallies: whole numbers that add up, so that any split of a run gives exactly the same result."""

from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Moments:
    """Sums of products of some counts over the duplicate groups.

    The first count, "groups", is 1 in every group, so its row holds the plain sums. Together they
    give the variance of any weighted sum or ratio of the counts.
    """

    names: tuple[str, ...]
    products: np.ndarray

    def weights(self, pattern: str) -> np.ndarray:
        """1 for each count whose name matches, as in `"won/0/*"`. Weights can be added up."""
        weights = np.array([fnmatchcase(name, pattern) for name in self.names], int).astype(object)
        if not weights.any():
            raise KeyError(pattern)
        return weights

    def total(self, pattern: str) -> int:
        return int(self.products[0].astype(object) @ self.weights(pattern))


Tallies = dict[str, Any]  # each value is an array of whole numbers, or Moments


def _add_arrays(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    if a.shape != b.shape:
        shape = np.maximum(a.shape, b.shape)
        a, b = (np.pad(x, [(0, more) for more in shape - x.shape]) for x in (a, b))
    if a.dtype != object and max(abs(a).max(initial=0), abs(b).max(initial=0)) >= 2**62:
        a = a.astype(object)  # Python's integers never wrap
    return a + b


def add(a: Mapping[str, Any], b: Mapping[str, Any]) -> Tallies:
    """The tallies of two sets of games together. Histograms may differ in length."""
    total = {**a, **b}
    for name in a.keys() & b.keys():
        if isinstance(a[name], Moments):
            total[name] = Moments(a[name].names, _add_arrays(a[name].products, b[name].products))
        else:
            total[name] = _add_arrays(a[name], b[name])
    return total
