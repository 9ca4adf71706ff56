"""Exact sums over the duplicate groups, cell by cell, from arrays with an entry for each row."""

import numpy as np

from ....sim.kernels.compiled import kernel, uint32, uint64
from ....sim.observers.tallies import CellSums

_GOLDEN_RATIO = 0x9E3779B97F4A7C15  # the multiplier of Fibonacci hashing


@kernel
def factorize(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number the distinct rows of `[column, row]`. Returns the numbers, and the first rows."""
    rows, bits, found = columns.shape[1], 4, 0
    while 1 << bits < 2 * rows:
        bits += 1
    table = np.zeros(1 << bits, np.int32)  # a number plus 1, or 0 in a free slot
    numbers, firsts = np.empty(rows, np.int32), np.empty(rows, np.int32)
    for row in range(rows):
        hashed = uint64(0)
        for k in range(len(columns)):
            hashed ^= (hashed >> uint64(32)) ^ uint64(columns[k, row])
            hashed *= uint64(_GOLDEN_RATIO)
        slot = uint32(hashed >> uint64(64 - bits))
        while table[slot]:
            first, same = uint32(firsts[uint32(table[slot] - 1)]), True
            for k in range(len(columns)):
                same &= columns[k, first] == columns[k, row]
            if same:
                break
            slot = uint32((slot + 1) & (len(table) - 1))
        if not table[slot]:
            firsts[found] = row
            table[slot] = found = found + 1
        numbers[row] = table[slot] - 1
    return numbers, firsts[:found]


@kernel
def _by_group(groups: np.ndarray, cells: np.ndarray, parts: np.ndarray, size: int) -> np.ndarray:
    """For each group, and each cell that it has rows in: the cell, those rows and their sums."""
    least = groups.min()
    ends = np.zeros(groups.max() - least + 2, np.int32)
    for group in groups:
        ends[uint32(group - least + 1)] += 1
    ends, order = np.cumsum(ends), np.empty(len(groups), np.uint32)
    for row in range(len(groups)):  # a counting sort
        group = uint32(groups[row] - least)
        order[uint32(ends[group])] = row
        ends[group] += 1
    sums, latest = np.zeros((2 + len(parts), len(groups)), np.int64), np.full(size, -1, np.int32)
    start, found = 0, 0
    for end in ends:
        groups_first = found
        for row in order[start:end]:
            cell = uint32(cells[row])
            if latest[cell] < groups_first:
                latest[cell], sums[0, found], found = found, cell, found + 1
            at = uint32(latest[cell])
            sums[1, at] += 1
            for k in range(len(parts)):
                sums[2 + k, at] += parts[k, row]
        start = end
    return sums[:, :found]


def cell_sums(
    groups: np.ndarray, cells: np.ndarray, values: np.ndarray, size: int, unit: int
) -> list[CellSums]:
    """The sums of cells 0 to `size`. A value is a float, NaN where it is missing.

    It counts as the nearest whole number of parts, of which 1 has `unit`.
    """
    absent = np.isnan(values)
    missing = np.bincount(cells[absent], minlength=size)
    if absent.any():
        groups, cells, values = (array[~absent] for array in (groups, cells, values))
    other = np.bincount(cells, (values != 0) & (values != 1), size).astype(np.int64)
    powers = _powers(groups, cells, values, size, unit) if len(cells) else [0 * other] * 10
    return list(map(CellSums, *(sums.tolist() for sums in (*powers, missing, other))))


def _powers(
    groups: np.ndarray, cells: np.ndarray, values: np.ndarray, size: int, unit: int
) -> list[np.ndarray]:
    parts = values[None]
    if unit > 1:  # The whole and the fraction together would not fit in 64 bits.
        parts = np.stack([whole := np.floor(values), np.rint((values - whole) * unit)])
    sums = _by_group(groups, cells, parts.astype(np.int64), size)
    # Most groups are alike, so few are left to multiply, where need be in Python's integers.
    numbers, firsts = factorize(sums)
    cell, n, y, *fraction = sums[:, firsts]
    times = np.bincount(numbers)
    if unit > 1 or int(max(n.max(), abs(y).max())) ** 3 * len(numbers) >= 2**63:
        times, n, y, *fraction = (array.astype(object) for array in (times, n, y, *fraction))
        y = y * unit + fraction[0] if fraction else y
    terms = [times, by_n := times * n, by_y := times * y]
    terms += [nn := by_n * n, ny := by_n * y, yy := by_y * y, nn * n, nn * y, ny * y, yy * y]
    totals = [np.zeros(size, times.dtype) for _ in terms]
    for total, term in zip(totals, terms, strict=True):
        np.add.at(total, cell, term)
    return totals
