"""The body of a sweep's report."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import polars as pl

from ...render.sections import Section, TextTable
from ...render.wording import percent, sentences, show
from ...stats.estimates import percentage_points
from ..shared.luck.words import luck_aside
from ..shared.result import Result
from .figures import sweep_changes, sweep_first_dealer, sweep_skunks, sweep_win_rates
from .statistics import HEADINGS, SweepStatistics
from .words import as_written, whose_rate


def sections(result: Result[SweepStatistics]) -> Iterator[Section]:
    stats = result.statistics
    tables, over, steps = result.tables, stats.over, stats.steps
    dots = "A dot is a match of its own, with its interval"
    dots += "; the line only joins them." if stats.is_numeric else "."

    aside = luck_aside(stats.is_adjusted)

    def rows(table: str, *statistics: str) -> pl.DataFrame:
        some = tables[table].filter(pl.col("statistic").is_in(statistics))
        return some.drop("statistic") if len(statistics) == 1 else some

    def by_value(headings: Iterable[str], cells: Iterable[Iterable[str]]) -> TextTable:
        lines = zip(stats.values, cells, strict=True)
        return [[over, *headings], *([as_written(value), *line] for value, line in lines)]

    def overall(name: str, title: str, caption: str, draw: Any, *statistics: str) -> Section:
        cells = (
            [show(step.shown()[one], "%" if one.endswith("rate") else "") for one in statistics]
            for step in steps
        )
        shown = by_value([HEADINGS[one] for one in statistics], cells)
        table = rows("overall", *statistics)
        return Section(name, title, caption, table, draw and partial(draw, result), rows=shown)

    if not stats.self_play:
        alike = all(step.sides == steps[0].sides for step in steps)
        yield Section(
            "win_rates",
            f"Win rates by {over}{aside}",
            f"The share of games won at each value of {over}. {dots}",
            tables["adjusted_win_rates"] if aside else rows("sides", "win_rate"),
            partial(sweep_win_rates, result),
            percent=True,
            rows=by_value(steps[0].sides, (map(percent, one) for one in stats.win_rate))
            if alike
            else None,
        )
    first = overall(
        "first_dealer",
        f"The first dealer by {over}",
        f"The first dealer's win rate at each value of {over}. {dots}",
        sweep_first_dealer,
        "first_dealer_win_rate",
    )
    if aside and stats.self_play:
        first = replace(first, title=first.title + aside, table=tables["adjusted_win_rates"])
    yield first
    if len(steps) > 1:
        changes = (
            [show(one and percentage_points(one), signed=True), percent(changed)]
            for one, changed in zip(stats.changes, stats.winners_changed, strict=True)
        )
        yield Section(
            "changes",
            f"The change from {over}={as_written(stats.values[0])}{aside}",
            f"The win rate of {whose_rate(stats)} at each value, less that "
            "at the first, on the same "
            "cards. An interval that is clear of zero points to a real change, though about "
            f"{result.level.one_in} will be so by chance where there is none.",
            tables["adjusted_changes" if aside else "changes"],
            partial(sweep_changes, result),
            rows=by_value(["Change (percentage points)", "Games with another winner"], changes),
        )
    skunks = [step.shown()["skunk_rate"] for step in steps]
    if any(skunks):
        yield overall(
            "skunks",
            "Skunks",
            sentences(
                "The share of losing sides skunked, double skunks included.",
                not all(skunks) and "A value at which the rules have no skunk has no dot.",
                any(s.value == 0 for s in skunks if s)
                and "Where a skunk was possible but none was seen, the "
                "interval reaches to the highest "
                "rate that these games could have missed.",
            ),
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
