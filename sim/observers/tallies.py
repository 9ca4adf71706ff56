"""Tallies: whole numbers that add up, so that any split of a run gives exactly the same result."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from operator import add as plus
from typing import Any, NamedTuple

import numpy as np

from ..game.errors import InputError

# Enough for every score against every score.
MOST_CELLS = 20_000
# What a value of 1 adds to a measure's sums. A fraction is counted in whole parts, to be exact.
UNITS = {"boolean": 1, "integer": 1, "float": 10**12}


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


class CellSums(NamedTuple):
    """Sums over the duplicate groups, in each of which `n` rows have values that add up to `y`."""

    groups: int  # those with any such row
    n: int
    y: int
    nn: int
    ny: int
    yy: int
    nnn: int
    nny: int
    nyy: int
    yyy: int
    missing: int  # rows without a value, which are in none of the other sums
    other: int  # rows whose value is neither 0 nor 1


@dataclass(frozen=True)
class Cells:
    """The tally of a measure: the sums for each combination of keys that has come up."""

    name: str
    kind: str  # of the value: "boolean", "integer" or "float"
    orders: tuple[tuple[str, ...] | None, ...]  # of each key that has an order of its own
    sums: Mapping[tuple[Any, ...], CellSums]

    def __post_init__(self) -> None:
        refuse_too_many_cells(self.name, len(self.sums))

    @property
    def unit(self) -> int:
        return UNITS[self.kind]

    def __add__(self, other: "Cells") -> "Cells":
        if (self.kind, self.orders) != (other.kind, other.orders):
            raise InputError(f"The measure {self.name!r} has other types in some of its games.")
        sums = {**self.sums, **other.sums}
        for key in self.sums.keys() & other.sums.keys():
            sums[key] = CellSums(*map(plus, self.sums[key], other.sums[key]))
        return replace(self, sums=sums)


def refuse_too_many_cells(measure: str, cells: int) -> None:
    if cells > MOST_CELLS:
        raise InputError(
            f"The measure {measure!r} has more than {MOST_CELLS:,} cells. Group it by fewer "
            "things, or in bands such as pl.col('dealer_start') // 10 * 10."
        )


Tallies = dict[str, Any]  # each value is an array of whole numbers, Moments or Cells


def _add_arrays(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    if a.shape != b.shape:
        shape = np.maximum(a.shape, b.shape)
        a, b = (np.pad(x, [(0, more) for more in shape - x.shape]) for x in (a, b))
    if a.dtype != object and max(abs(a).max(initial=0), abs(b).max(initial=0)) >= 2**62:
        a = a.astype(object)  # Python's integers never wrap
    return a + b


def alike(a: Any, b: Any) -> bool:
    """Whether two tallies count the same things, so that they can be added."""
    if isinstance(a, Moments) and isinstance(b, Moments):
        return a.names == b.names
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
        return a.ndim == b.ndim
    return (
        isinstance(a, Cells) and isinstance(b, Cells) and (a.kind, a.orders) == (b.kind, b.orders)
    )


def add(a: Mapping[str, Any], b: Mapping[str, Any]) -> Tallies:
    """The tallies of two sets of games together. Histograms may differ in length."""
    total = {**a, **b}
    for name in a.keys() & b.keys():
        if isinstance(a[name], Moments):
            if not alike(a[name], b[name]):
                raise InputError(f"The tally {name!r} has other counts in some of its games.")
            total[name] = Moments(a[name].names, _add_arrays(a[name].products, b[name].products))
        elif isinstance(a[name], Cells):
            total[name] = a[name] + b[name]
        else:
            total[name] = _add_arrays(a[name], b[name])
    return total
