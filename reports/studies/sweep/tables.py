"""A sweep's statistics as polars frames."""

import polars as pl

from ...render.sections import estimate_table
from .statistics import SweepStatistics
from .words import as_written


def tables(stats: SweepStatistics) -> dict[str, pl.DataFrame]:
    steps = stats.steps
    labels = stats.values if stats.is_numeric else list(map(as_written, stats.values))
    labels = list(map(float, labels)) if float in map(type, labels) else labels
    sides = [
        (label, name, statistic, estimate)
        for label, step in zip(labels, steps, strict=True)
        for side, name in enumerate(step.sides)
        for statistic, estimate in (
            ("win_rate", step.stats.win_rate(side)),
            ("margin", step.stats.margin(side)),
            ("skunks_given", step.stats.skunks_given(side)),
        )
    ]
    overall = [
        (label, *item)
        for label, step in zip(labels, steps, strict=True)
        for item in step.overall().items()
    ]
    return {
        "sides": estimate_table(["setting", "side", "statistic"], sides),
        "overall": estimate_table(["setting", "statistic"], overall),
        "changes": estimate_table(["setting"], zip(labels, stats.changes, strict=True)),
        "winners_changed": estimate_table(
            ["setting"], zip(labels, stats.winners_changed, strict=True)
        ),
    }
