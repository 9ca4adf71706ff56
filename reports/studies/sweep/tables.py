"""A sweep's statistics as polars frames."""

from typing import Any

import polars as pl

from ...render.sections import estimate_table
from .statistics import SweepStatistics
from .words import as_written, whose_rate


def tables(stats: SweepStatistics) -> dict[str, pl.DataFrame]:
    found, labels = _as_played(stats.as_played), _labels(stats)
    if stats.is_adjusted:
        rates = [
            (label, name, rate)
            for label, step in zip(labels, stats.steps, strict=True)
            for name, rate in (
                [(whose_rate(stats), step.rate)]
                if stats.self_play
                else zip(step.sides, step.win_rates, strict=True)
            )
        ]
        changes = zip(labels, stats.changes, strict=True)
        found["adjusted_win_rates"] = estimate_table(["setting", "side"], rates)
        found["adjusted_changes"] = estimate_table(["setting"], changes)
    return found


def _labels(stats: SweepStatistics) -> list[Any]:
    labels = stats.values if stats.is_numeric else list(map(as_written, stats.values))
    return list(map(float, labels)) if float in map(type, labels) else labels


def _as_played(stats: SweepStatistics) -> dict[str, pl.DataFrame]:
    steps, labels = stats.steps, _labels(stats)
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
