"""A frame as text for a page, and as CSV that a spreadsheet cannot take for formulas."""

from __future__ import annotations

import re
from collections.abc import Sequence
from math import isfinite
from typing import TYPE_CHECKING, Any

from ..stats.estimates import Estimate
from .sections import TextTable, grid
from .wording import show

if TYPE_CHECKING:
    import polars as pl

_FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@＝＋－＠]")
_NUMBER = re.compile(r"([-+−–<>±%(),. \d]|to|or more|or less|of|not known)+$")


def _cell(column: str, value: Any) -> str:
    if value is None:
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}" if column or abs(value) > 9999 else str(value)  # which may be a year
    if isinstance(value, float):
        if column == "published":
            return f"{value:.1f}"
        if column == "share":
            return f"{value:.2%}" if value >= 5e-5 or not value else "<0.01%"
        return f"{value:z,.0f}" if isfinite(value) and abs(value) >= 1000 else f"{value:z.4g}"
    if isinstance(value, list):
        return ", ".join(_cell(column, item) for item in value)
    # These columns hold our own names. Any other may hold a user's, which must stay as it is.
    return str(value).replace("_", " ") if column in ("statistic", "rule") else str(value)


def text_table(table: pl.DataFrame, percent: bool = False, ours: bool = True) -> TextTable:
    """Headings and rows, with `value`, `low` and `high` as one cell.

    Unless the table is `ours`, its columns' names mean nothing else, and stay as they are.
    """
    estimated = all(name in table and table[name].dtype.is_numeric() for name in Estimate._fields)
    hidden = ["low", "high"] * estimated + ["partial"] * ours
    columns = [name for name in table.columns if name not in hidden]

    def cell(row: dict[str, Any], column: str) -> str:
        if not (estimated and column == "value"):
            return _cell(column if ours else "", row[column])
        numbers = [row[name] for name in Estimate._fields]
        if None in numbers:
            return _cell("share" if percent else column, numbers[0])
        return show(Estimate(*numbers), "%" if percent else "")

    def heading(column: str) -> str:
        if estimated and column == "value":
            return "Estimate"
        return column[:1].upper() + column[1:].replace("_", " ") if ours else column

    rows = ([cell(row, column) for column in columns] for row in table.iter_rows(named=True))
    return [list(map(heading, columns)), *rows]


def numeric_columns(rows: TextTable) -> list[bool]:
    """Which columns hold numbers alone, and so are set flush right."""
    columns = zip(*rows, strict=True)
    return [all(_NUMBER.match(cell) for cell in column[1:] if cell) for column in columns]


def _inert(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def csv_text(table: pl.DataFrame) -> str:
    """Text that starts as a formula does gets an apostrophe before it. Numbers stay numbers.

    Excel reads UTF-8 only after a byte order mark, so there is one unless all is ASCII.
    """
    import polars as pl

    def safe(column: pl.Series) -> pl.Series:
        name = _inert(column.name)
        if not (column.dtype.is_nested() or column.dtype in (pl.String, pl.Categorical, pl.Enum)):
            return column.alias(name)
        cells = [None if item is None else _inert(_cell("", item)) for item in column.to_list()]
        return pl.Series(name, cells, pl.String)

    text = pl.DataFrame([safe(column) for column in table]).write_csv(quote_style="non_numeric")
    return text if text.isascii() else f"\N{BYTE ORDER MARK}{text}"


def count_rows(table: pl.DataFrame, of: str, by: Sequence[str], heading: str) -> TextTable:
    """Histograms side by side, without the rows that are empty in all of them."""
    parts = table.partition_by(by, as_dict=True)
    columns = zip(*(part["count"] for part in parts.values()), strict=True)
    rows = zip(next(iter(parts.values()))[of], columns, strict=True)
    shown = ((str(value), (f"{n:,}" for n in counts)) for value, counts in rows if any(counts))
    return grid(heading, [", ".join(map(str, key)) for key in parts], shown)
