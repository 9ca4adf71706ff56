"""A comparison's statistics as polars frames."""

import polars as pl

from ...render.sections import estimate_table
from .statistics import CompareStatistics


def tables(stats: CompareStatistics) -> dict[str, pl.DataFrame]:
    ways = ("as played", "luck-adjusted")
    edge = [
        ("win_rate", ways[0], stats.win_rate),
        ("win_rate", ways[1], stats.adjusted_win_rate),
        ("points_per_game", ways[0], stats.raw_points_per_game),
        ("points_per_game", ways[1], stats.points_per_game),
    ]
    path = [(n, *one) for n, *rates in stats.path for one in zip(ways, rates, strict=True)]
    split = [
        (name, *one)
        for name, half in stats.halves.items()
        for one in zip(("win_rate", "points_per_game"), half, strict=True)
    ]
    sources = [(*item, gap) for item, gap in stats.sources.items()]
    return {
        "edge": estimate_table(["statistic", "measured"], edge),
        "sources": estimate_table(["role", "phase"], sources),
        "split": estimate_table(["half", "statistic"], split),
        "path": estimate_table(["games", "measured"], path),
    }
