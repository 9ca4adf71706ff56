"""Collecting the sections of a report from a result's tables."""

from collections.abc import Callable
from functools import partial
from typing import Any

import polars as pl

from ...render.cells import text_table
from ...render.sections import Section, TextTable
from ...render.wording import sentences
from ..shared.result import Result


def wide(
    table: pl.DataFrame, across: str, percent: bool, heading: Callable[[str], str]
) -> TextTable:
    """A tidy table as text, with a column for each value of `across`."""
    table = table[:, : table.columns.index("high") + 1] if "high" in table else table
    (*labels, _), *rows = text_table(table, percent)
    at, lines = table.columns.index(across), {}
    for *key, figure in rows:
        lines.setdefault((*key[:at], *key[at + 1 :]), {})[key[at]] = figure
    columns = dict.fromkeys(row[at] for row in rows)
    body = [[*key, *(line.get(column, "–") for column in columns)] for key, line in lines.items()]
    return [[*labels[:at], *labels[at + 1 :], *map(heading, columns)], *body]


class Sections(list[Section]):
    def __init__(self, result: Result[Any]) -> None:
        self.result = result

    def add(
        self,
        figure: Callable[..., Any] | None,
        title: str,
        table: str | pl.DataFrame,
        *caption: object,
        name: str = "",
        where: pl.Expr | bool = True,
        across: str = "",
        heading: Callable[[str], str] = str,
        rows: TextTable | None = None,
        percent: bool = True,
    ) -> None:
        """A section, unless its table has no rows. By default it is named for its figure, or else
        for its table. The caption is as for `sentences`, and leads with the finding."""
        name = name or (figure.__name__ if figure else str(table))
        found = self.result.tables.get(table) if isinstance(table, str) else table
        if found is not None and len(found := found.filter(where)):
            rows = wide(found, across, percent, heading) if across else rows
            draw = figure and partial(figure, self.result)
            self.append(Section(name, title, sentences(*caption), found, draw, percent, rows))
