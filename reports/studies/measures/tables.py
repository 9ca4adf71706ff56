"""A measure as a polars frame, and as JSON."""

from __future__ import annotations

from math import isfinite
from typing import TYPE_CHECKING, Any

from ...stats.estimates import Estimate
from .statistics import MeasureStatistics

if TYPE_CHECKING:
    import polars as pl

_COUNTS = ("count", "missing", "groups")


def table(stats: MeasureStatistics) -> pl.DataFrame:
    import polars as pl

    columns = [
        pl.Series(name, [cell.key[k] for cell in stats.cells], pl.Enum(order) if order else None)
        for k, (name, order) in enumerate(zip(stats.by, stats.tally.orders, strict=True))
    ]
    figures = [(*(c.estimate or [None] * 3), c.rows, c.missing, c.groups) for c in stats.cells]
    schema = dict.fromkeys(Estimate._fields, pl.Float64) | dict.fromkeys(_COUNTS, pl.Int64)
    return pl.DataFrame([*columns, *pl.DataFrame(figures, schema, orient="row")])


def as_json(stats: MeasureStatistics) -> dict[str, Any]:
    """JSON has no infinity, so an interval without ends has nulls."""
    cells = [
        dict(zip(stats.by, cell.key, strict=True))
        | {
            name: end if end is not None and isfinite(end) else None
            for name, end in zip(Estimate._fields, cell.estimate or [None] * 3, strict=True)
        }
        | dict(zip(_COUNTS, (cell.rows, cell.missing, cell.groups), strict=True))
        for cell in stats.cells
    ]
    return {name: stats.about[name] for name in ("per", "value", "where", "by")} | {"cells": cells}
