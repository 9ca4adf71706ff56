"""The pieces of a report: a section has a figure, what it shows, and its table."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol

from ..stats.estimates import Estimate

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure


# Rows of text, the first being the headings.
TextTable = list[list[str]]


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
    rows: TextTable | None = None
    folded: bool = False  # whether a page folds it away, as not carrying the answer
    result: Reportable | None = field(default=None, repr=False, compare=False)  # whose it is


class Reportable(Protocol):
    """A result, as the pages, the terminal and the exports read it. `Result` has its attributes."""

    def sections(self) -> list[Section]: ...
    def summary(self) -> list[TextTable]: ...

    # The templates read a dozen more by name, so listing these would check little.
    def __getattribute__(self, name: str, /) -> Any: ...


def figure_section(
    result: object,
    draw: Callable[..., Figure],
    title: str,
    caption: str,
    table: pl.DataFrame,
    rows: TextTable | None = None,
    percent: bool = False,
) -> Section:
    """A section that is named for its figure."""
    return Section(draw.__name__, title, caption, table, partial(draw, result), percent, rows)


def grid(
    corner: str, columns: Sequence[str], rows: Iterable[tuple[str, Iterable[str]]]
) -> TextTable:
    return [[corner, *columns], *([label, *cells] for label, cells in rows)]


def estimate_table(labels: Sequence[str], rows: Iterable[Sequence[Any]]) -> pl.DataFrame:
    """A frame from rows of labels and then an estimate. Rows without one are left out."""
    import polars as pl

    full = [(*row[:-1], *map(float, row[-1])) for row in rows if row[-1] is not None]
    return pl.DataFrame(full, schema=[*labels, *Estimate._fields], orient="row")
