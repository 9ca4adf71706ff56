"""The chance of winning from every position, by backward recursion over whole deals.

It is exact for two sides that play a deal the same way whatever the score. Nothing within a deal
is taken to be independent: heels, each card of the play and each show keep their true order.
"""

import numpy as np

from ...sim.kernels.compiled import kernel
from .jackknife import divide, resample


@kernel
def _backward_recursion(totals: np.ndarray, outright: np.ndarray, gains: np.ndarray) -> np.ndarray:
    (rows, columns, replicates), size = totals.shape, len(gains)
    # `next_pone[a, b]` is the same side's chance with the same needs, once the deal has passed.
    dealer, next_pone = np.zeros((size, size, replicates)), np.zeros((size, size, replicates))
    scoreless = totals[0, 0]
    for both in range(2 * size - 1):
        diagonal = range(max(0, both - size + 1), min(both, size - 1) + 1)
        for a in diagonal:
            b = both - a
            chance = outright[min(a, rows - 1), min(b, columns - 1)] + gains[a, b]
            for made in range(min(a + 1, rows)):
                for given in range(min(b + 1, columns)):
                    if totals[made, given, 0]:
                        for r in range(replicates):
                            chance[r] += totals[made, given, r] * next_pone[a - made, b - given, r]
            dealer[a, b] = chance
        # A deal in which nobody scores leads to the mirror position, so the two are solved as one.
        for a in diagonal:
            b = both - a
            mirror = dealer[b, a] + scoreless * (1 - dealer[a, b] - scoreless)
            next_pone[a, b] = 1 - mirror / (1 - scoreless**2)
        for a in diagonal:
            dealer[a, both - a] = 1 - next_pone[both - a, a]
    return dealer


def dealer_chances(
    totals: np.ndarray, strides: np.ndarray, size: int, gains: np.ndarray | None = None
) -> np.ndarray:
    """From a `RaceTally`: `[dealer's need - 1, pone's need - 1, replicate]`, needs up to `size`.

    `gains`, indexed likewise, is what playing to the score adds to the dealer's chance in one deal.
    """
    ended = resample(totals)
    deals = ended.sum(axis=(0, 1))
    outright = resample(strides).cumsum(axis=0).cumsum(axis=1)
    shares = (np.ascontiguousarray(divide(counts, deals)) for counts in (ended, outright))
    return _backward_recursion(*shares, np.zeros((size, size)) if gains is None else gains)
