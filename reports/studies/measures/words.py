"""A measure in sentences and in short tables."""

from collections.abc import Iterator, Sequence
from math import isfinite
from typing import Any

from ...render.sections import TextTable
from ...render.wording import counted, listed, sentences, show
from .statistics import Cell, MeasureStatistics

# A measure with more cells is left to the report.
MOST_IN_SUMMARY = 16
# A cell with fewer groups has an interval too wide to draw with the others, or to quote.
FEWEST_GROUPS = 20


def key_name(key: Any) -> str:
    if isinstance(key, bool):
        return "yes" if key else "no"
    return "null" if key is None else f"{key:.10g}" if isinstance(key, float) else str(key)


def shown(stats: MeasureStatistics, cell: Cell) -> str:
    if cell.estimate and not isfinite(cell.estimate.high):
        return f"{cell.estimate.value:.6g} (no interval)"
    return show(cell.estimate, "%" if stats.is_rate else "")


def text_rows(stats: MeasureStatistics) -> TextTable:
    """The headings, and a row for each cell."""
    headings = [*stats.by, stats.name, f"{stats.per.capitalize()}s"]
    rows = [[*map(key_name, c.key), shown(stats, c), f"{c.rows:,}"] for c in stats.cells]
    return [headings, *rows]


def summary(stats: MeasureStatistics) -> Iterator[TextTable]:
    if not stats.by and stats.cells:
        yield [
            ["", "", ""],
            [stats.name, shown(stats, stats.cells[0]), counted(stats.rows, stats.per)],
        ]
    elif 0 < len(stats.tally.sums) <= MOST_IN_SUMMARY:
        yield text_rows(stats)


def notes(stats: MeasureStatistics) -> Iterator[str]:
    if not stats.tally.sums:
        yield f"No {stats.per} met the condition of the measure {stats.name!r}."
    elif (cells := len(stats.tally.sums)) > MOST_IN_SUMMARY:
        yield f"The measure {stats.name!r} has {cells:,} cells, which are in its table."
    if stats.missing:
        yield (
            f"The measure {stats.name!r} leaves out {counted(stats.missing, stats.per)} of "
            f"{stats.rows + stats.missing:,}, where its value is null or NaN. If that hangs on how "
            "a game ended, as for a hand that was never shown, the rest are no fair sample."
        )


def method(measures: Sequence[MeasureStatistics]) -> Iterator[str]:
    if measures:
        yield (
            "A measure is a sum of values over a number of rows, with the duplicate group as the "
            "sample. A share has the interval of any other rate. A mean has Student's, lengthened "
            "on the side of the longer tail, and has none where no group differs from another. "
            "Measures are given from Python, so the command for these games does not count them."
        )


def _finding(stats: MeasureStatistics) -> str:
    cells = sorted((cell for cell in stats.cells if cell.estimate), key=lambda c: c.estimate or ())
    cells = [cell for cell in cells if cell.groups >= FEWEST_GROUPS] or cells

    def at(cell: Cell) -> str:
        keys = [f"{name} = {key_name(key)}" for name, key in zip(stats.by, cell.key, strict=True)]
        return shown(stats, cell) + (f" at {listed(keys)}" if keys else "")

    if len(cells) > 1:
        return f"It runs from {at(cells[0])} to {at(cells[-1])}."
    return f"It is {at(cells[0])}." if cells else ""


def caption(stats: MeasureStatistics) -> str:
    about = stats.about
    which = f"the {stats.per}s where {about['where']}" if about["where"] else f"all {stats.per}s"
    keys = [name if name == text else f"{name} = {text}" for name, text in about["by"].items()]
    by = f", by {listed(keys)}" if keys else ""
    return sentences(
        _finding(stats),
        f"That is how often {about['value']} holds, in {which}{by}."
        if stats.tally.kind == "boolean"
        else f"That is the mean of {about['value']}, over {which}{by}.",
        f"It rests on {counted(stats.rows, stats.per)}.",
        f"The {stats.level} intervals allow for rows that share a game or its cards.",
        len(stats.tally.sums) > 1 and "Each holds for its own cell, not for all the cells at once.",
    )
