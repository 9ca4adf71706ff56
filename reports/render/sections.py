"""One piece of a report: a figure, how to read it, and its table."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Section:
    """Text is plain, never markup. A table's `value`, `low` and `high` show as one estimate."""

    name: str  # for files and anchors, as in "win_rates"
    title: str
    caption: str
    table: pl.DataFrame
    figure: Callable[[], Figure] | None = None
    percent: bool = False  # whether the table's estimates are rates
    # The table as the page shows it, headings first, where the frame's own layout reads badly.
    rows: list[list[str]] | None = None
