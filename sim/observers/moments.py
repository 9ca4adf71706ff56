"""Turning counts for each game into Moments over the duplicate groups."""

from collections.abc import Sequence

import numpy as np

from ..kernels.compiled import inline, int32, kernel
from .tallies import Moments

# This many products of values up to _SMALL fit in 32 bits, and a tile fits in the fastest cache.
_TILE, _SMALL = 512, 2047


@inline
def _add_products(products: np.ndarray, tile: np.ndarray, j: int, k: int, width: int) -> None:
    """Two rows by two at a time, so that each number that is loaded is used twice."""
    a, b, c, d = tile[j], tile[j + 1], tile[k], tile[k + 1]
    ac = ad = bc = bd = int32(0)
    for i in range(width):
        ac, ad = int32(ac + int32(a[i]) * int32(c[i])), int32(ad + int32(a[i]) * int32(d[i]))
        bc, bd = int32(bc + int32(b[i]) * int32(c[i])), int32(bd + int32(b[i]) * int32(d[i]))
    products[j, k] += ac
    products[j, k + 1] += ad
    products[j + 1, k] += bc
    products[j + 1, k + 1] += bd


@kernel
def _small_products(counts: np.ndarray, group: int) -> np.ndarray:
    size, groups = len(counts) + 1, counts.shape[1] // group
    even = size + size % 2
    products, tile = np.zeros((even, even), np.int64), np.zeros((even, _TILE), np.int16)
    for start in range(0, groups, _TILE):
        width = min(_TILE, groups - start)
        tile[0, :width] = 1
        for k in range(1, size):
            sums, row = tile[k], counts[k - 1, start * group :]
            if group == 1:
                for i in range(width):
                    sums[i] = row[i]
            elif group == 2:
                for i in range(width):
                    sums[i] = row[2 * i] + row[2 * i + 1]
            else:
                for i in range(width):
                    total = 0
                    for game in range(group * i, group * (i + 1)):
                        total += row[game]
                    sums[i] = total
        for j in range(0, size, 2):
            for k in range(0, j + 1, 2):
                _add_products(products, tile, j, k, width)
    for j in range(size):
        for k in range(j):
            products[k, j] = products[j, k]
    return products[:size, :size].copy()


def products_of(counts: np.ndarray, group: int) -> np.ndarray:
    """The sums of products of `[count, game]` over groups of games, after a first count of 1."""
    if counts.dtype == np.int16 and max(int(counts.max()), -int(counts.min())) * group <= _SMALL:
        return _small_products(np.ascontiguousarray(counts), group)
    sums = counts.reshape(len(counts), -1, group).sum(axis=2, dtype=np.int64)
    sums = np.vstack([np.ones_like(sums[0]), sums])
    if int(abs(sums).max()) ** 2 * sums.shape[1] >= 2**62:
        sums = sums.astype(object)
    return sums @ sums.T


def moments_of(names: Sequence[str], counts: np.ndarray, group: int) -> Moments:
    """Moments of named counts, `[count, game]`. Small 16-bit counts are much the quickest."""
    return Moments(("groups", *names), products_of(counts, group))
