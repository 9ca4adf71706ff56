"""A review's statistics as polars frames."""

from typing import Any

import polars as pl

from ...render.sections import estimate_table
from ...stats.estimates import Estimate
from .statistics import ReviewStatistics
from .words import EXAMPLE_FIELDS, example_cells


def tables(stats: ReviewStatistics) -> dict[str, pl.DataFrame]:
    losses = [(k, *one) for k, by_role in stats.points_lost.items() for one in by_role.items()]
    schema: dict[str, Any] = dict.fromkeys(("decision", "role", "habit"), pl.String)
    schema |= {"times": pl.Int64} | dict.fromkeys(("each", *Estimate._fields), pl.Float64)
    schema |= {name: pl.Int64 if name in ("game", "deal") else pl.String for name in EXAMPLE_FIELDS}
    mistakes = [
        (one.decision, one.role, one.habit, one.times, one.each, *one.cost, *example_cells(one))
        for one in stats.mistakes
    ]
    return {
        "losses": estimate_table(["decision", "role"], losses),
        "mistakes": pl.DataFrame(mistakes, schema, orient="row"),
    }
