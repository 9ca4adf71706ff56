"""Ranking choices that were tried on the same deals, and telling which are too close to call."""

from collections.abc import Sequence
from math import comb
from typing import Any

import numpy as np
import polars as pl

from ...sim.observers.paired import half_width

# Figures from tables have no sampling error, but are rounded, and leave out effects of this size.
TABLE_PRECISION = {"total": 0.01, "win": 0.0001}
# How much one deal can change each measure: what a result that was never seen might have been.
_SWINGS = {"win": 1.0, "game_points": 4.0, "total": 4.0, "net": 4.0}


def mean_columns(samples: dict[str, np.ndarray], level: float) -> dict[str, np.ndarray]:
    """The mean of each measure, `[choice, deal]`, and half the width of its interval."""
    columns = {}
    for name, values in samples.items():
        columns[name] = values.mean(axis=1)
        columns[f"{name}_error"] = half_width(values, level, swing=_SWINGS[name])
    return columns


def ranked(
    options: pl.DataFrame, by: Sequence[str], samples: np.ndarray | None, level: float
) -> pl.DataFrame:
    """The options best first, each with its `gap` behind the first and whether that is `close`.

    The first of `by` is the measure, and the rest break ties. `samples[choice, deal]` are that
    measure's, or None if it comes from tables. The gaps' intervals hold all at once. The same
    samples pick the first, so any pair could have been the one compared, and all are allowed for.
    """
    measure = by[0]
    keys = [pl.col(name).round(9) for name in by]  # so that equal sums tie, however added up
    options = options.with_row_index().sort(keys, descending=True, maintain_order=True)
    gaps = (options[measure][0] - options[measure]).clip(0).to_numpy()
    errors: Any = [None] * len(options)
    if samples is None:
        close = gaps < TABLE_PRECISION[measure]
    else:
        samples, pairs = samples[options["index"].to_numpy()], max(comb(len(options), 2), 1)
        errors = half_width(samples[0] - samples, level, comparisons=pairs, swing=_SWINGS[measure])
        errors[0] = 0
        close = gaps <= errors
    return options.drop("index").with_columns(
        gap=gaps, gap_error=pl.Series(errors, dtype=pl.Float64), close=close
    )
