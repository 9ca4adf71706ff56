"""Turning counts for each game into Moments over the duplicate groups."""

from collections.abc import Sequence

import numpy as np

from ..kernels.compiled import int32, kernel
from .tallies import Moments

# This many products of values up to _SMALL fit in 32 bits, and a tile fits in the fastest cache.
_TILE, _SMALL = 512, 2047


@kernel
def _small_products(counts: np.ndarray, group: int) -> np.ndarray:
    size, groups = len(counts) + 1, counts.shape[1] // group
    products, tile = np.zeros((size, size), np.int64), np.empty((size, _TILE), np.int16)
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
        for j in range(size):
            for k in range(j + 1):
                a, b, product = tile[j], tile[k], int32(0)
                for i in range(width):
                    product = int32(product + int32(a[i]) * int32(b[i]))
                products[k, j] = products[j, k] = products[j, k] + product
    return products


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
