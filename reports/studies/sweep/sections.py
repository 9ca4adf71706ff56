"""The body of a sweep's report."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import polars as pl

from ...render.sections import Section
from ...render.wording import percent, show
from ...stats.jackknife import percentage_points
from ..shared.result import TextTable
from .figures import sweep_changes, sweep_first_dealer, sweep_skunks, sweep_win_rates
from .result import HEADINGS, SweepResult, as_written


def sweep_sections(result: SweepResult) -> Iterator[Section]:
    tables, over, steps = result._tables(), result.over, result._steps
    dots = "A dot is a match of its own, with its interval"
    dots += "; the line only joins them." if result._is_numeric else "."

    def rows(table: str, *statistics: str) -> pl.DataFrame:
        some = tables[table].filter(pl.col("statistic").is_in(statistics))
        return some.drop("statistic") if len(statistics) == 1 else some

    def by_value(headings: Iterable[str], cells: Iterable[Iterable[str]]) -> TextTable:
        lines = zip(result.values, cells, strict=True)
        return [[over, *headings], *([as_written(value), *line] for value, line in lines)]

    def overall(name: str, title: str, caption: str, draw: Any, *statistics: str) -> Section:
        cells = (
            [show(step.shown()[one], "%" * one.endswith("rate")) for one in statistics]
            for step in steps
        )
        shown = by_value([HEADINGS[one] for one in statistics], cells)
        table = rows("overall", *statistics)
        return Section(name, title, caption, table, draw and partial(draw, result), rows=shown)

    if not result._self_play:
        alike = all(step.sides == steps[0].sides for step in steps)
        yield Section(
            "win_rates",
            f"Win rates by {over}",
            f"The share of games won at each value of {over}. {dots}",
            rows("sides", "win_rate"),
            partial(sweep_win_rates, result),
            percent=True,
            rows=by_value(steps[0].sides, (map(percent, one) for one in result.win_rate))
            if alike
            else None,
        )
    yield overall(
        "first_dealer",
        f"The first dealer by {over}",
        f"The first dealer's win rate at each value of {over}. {dots}",
        sweep_first_dealer,
        "first_dealer_win_rate",
    )
    if len(steps) > 1:
        changes = ([show(one and percentage_points(one), signed=True)] for one in result._changes)
        yield Section(
            "changes",
            f"The change from {over}={as_written(result.values[0])}",
            f"The win rate of {result._who} at each value, less that at the first, on the same "
            "cards. An interval that is clear of zero points to a real change, though about one "
            "in twenty will be so by chance where there is none.",
            tables["changes"],
            partial(sweep_changes, result),
            rows=by_value(["Change (percentage points)"], changes),
        )
    skunks = [step.shown()["skunk_rate"] for step in steps]
    if any(skunks):
        yield overall(
            "skunks",
            "Skunks",
            "The share of losing sides skunked, double skunks included."
            + " A value at which the rules have no skunk has no dot." * (not all(skunks))
            + " Where a skunk was possible but none was seen, the interval reaches to the highest "
            "rate that these games could have missed." * any(s.value == 0 for s in skunks if s),
            sweep_skunks,
            "skunk_rate",
            "double_skunk_rate",
        )
    yield overall(
        "games",
        "Length and margin",
        "How many deals a game lasts, and by how many points it is won.",
        None,
        "deals_per_game",
        "mean_margin",
    )
