"""A tuning's statistics as polars frames."""

import polars as pl

from ...render.sections import estimate_table
from .statistics import TuneStatistics


def tables(stats: TuneStatistics) -> dict[str, pl.DataFrame]:
    numbers = dict.fromkeys(("least", "most", "step", "start", "best"), pl.Float64)
    parameters = [(*one, stats.best[one.name]) for one in stats.ranges]
    test = {"start": stats.start_win_rate, "tuned": stats.win_rate, "gain": stats.gain}
    profiles = [
        (name, float(point.value), statistic, estimate)
        for name, points in stats.profiles.items()
        for point in points
        for statistic, estimate in (("win_rate", point.win_rate), ("change", point.change))
    ]
    path = [
        (generation, games, *item)
        for generation, (games, values) in enumerate(stats.path, 1)
        for item in values.items()
    ]
    steps = {"generation": pl.Int64, "games": pl.Int64, "parameter": pl.String, "best": pl.Float64}
    return {
        "parameters": pl.DataFrame(parameters, {"parameter": pl.String, **numbers}, orient="row"),
        "test": estimate_table(["statistic"], test.items()),
        "profiles": estimate_table(["parameter", "setting", "statistic"], profiles),
        "path": pl.DataFrame(path, steps, orient="row"),
    }
