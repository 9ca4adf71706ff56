"""The body of a tuning's report."""

from collections.abc import Iterator

from ...render.sections import Section, figure_section
from ...render.wording import counted, percent, show
from ...stats.estimates import Estimate, percentage_points
from ..shared.result import Result
from .figures import tune_gain, tune_profiles, tune_search
from .statistics import TuneStatistics


def _points(change: Estimate | None) -> str:
    return show(change and percentage_points(change), signed=True)


def sections(result: Result[TuneStatistics]) -> Iterator[Section]:
    stats, tables = result.statistics, result.tables
    if stats.gain:
        yield figure_section(
            result,
            tune_gain,
            "The gain",
            f"The tuned and the starting values played the same cards, in {stats.games('test'):,} "
            "games between them. The search never saw those cards.",
            tables["test"],
            [
                ["", f"Against {stats.opponent}"],
                ["Starting values win", percent(stats.start_win_rate)],
                ["Tuned values win", percent(stats.win_rate)],
                ["Gain (percentage points)", _points(stats.gain)],
            ],
        )
    if stats.profiles:
        most = max(point.part.played for line in stats.profiles.values() for point in line)
        yield figure_section(
            result,
            tune_profiles,
            "The win rate along each parameter",
            f"One parameter moves while the others keep their tuned values. A dot is "
            f"{counted(most, 'game')}, with its interval, and each panel has its own scale. The "
            "dots share their cards, so the table's changes compare them best.",
            tables["profiles"],
            [["Parameter", "Value", "Games won", "Change from tuned (% points)"]]
            + [
                [name, str(point.value), percent(point.win_rate), _points(point.change)]
                for name, points in stats.profiles.items()
                for point in points
            ],
        )
    yield figure_section(
        result,
        tune_search,
        "The search",
        "The estimate of each parameter after each generation, within its range. A line that is "
        "still moving at its end needs more games, unless that parameter hardly matters.",
        tables["path"],
        [["Generation", "Games so far", *stats.best]]
        + [
            [str(generation), f"{games:,}", *map(str, values.values())]
            for generation, (games, values) in enumerate(stats.path, 1)
        ],
    )
