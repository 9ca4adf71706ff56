"""A review's statistics as polars frames."""

from typing import Any

import polars as pl

from ...render.sections import estimate_table
from ...stats.estimates import Estimate
from .mistakes import Mistake
from .statistics import ReviewStatistics
from .words import EXAMPLE_FIELDS, example_cells


def _frame(mistakes: list[Mistake]) -> pl.DataFrame:
    schema: dict[str, Any] = dict.fromkeys(("decision", "role", "habit"), pl.String)
    schema |= {"times": pl.Int64} | dict.fromkeys(("each", *Estimate._fields), pl.Float64)
    schema |= {name: pl.Int64 if name in ("game", "deal") else pl.String for name in EXAMPLE_FIELDS}
    rows = [
        (one.decision, one.role, one.habit, one.times, one.each, *one.cost, *example_cells(one))
        for one in mistakes
    ]
    return pl.DataFrame(rows, schema, orient="row")


def tables(stats: ReviewStatistics) -> dict[str, pl.DataFrame]:
    losses = [(k, *one) for k, by_role in stats.points_lost.items() for one in by_role.items()]
    return {
        "losses": estimate_table(["decision", "role"], losses),
        "habits": _frame(stats.habits),
        "mistakes": _frame(stats.mistakes),
    }
