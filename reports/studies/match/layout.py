"""Pieces that the sections of a match's report share."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import polars as pl

from ...render.sections import Section
from ..shared.result import TextTable
from .result import MatchResult

DOTS = "A dot is an estimate and its line the 95% interval"


def figure_section(
    result: MatchResult,
    draw: Callable[..., Any],
    title: str,
    caption: str,
    table: pl.DataFrame,
    rows: TextTable | None = None,
) -> Section:
    return Section(draw.__name__, title, caption, table, partial(draw, result), True, rows)


def grid(
    corner: str, columns: Sequence[str], rows: Iterable[tuple[str, Iterable[str]]]
) -> TextTable:
    return [[corner, *columns], *([label, *cells] for label, cells in rows)]


def count_rows(table: pl.DataFrame, of: str, by: Sequence[str], heading: str) -> TextTable:
    """Histograms side by side, without the rows that are empty in all of them."""
    parts = table.partition_by(by, as_dict=True)
    columns = zip(*(part["count"] for part in parts.values()), strict=True)
    rows = zip(next(iter(parts.values()))[of], columns, strict=True)
    shown = ((str(value), (f"{n:,}" for n in counts)) for value, counts in rows if any(counts))
    return grid(heading, [", ".join(map(str, key)) for key in parts], shown)
