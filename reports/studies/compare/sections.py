"""A comparison's report."""

from ....sim.observers.tally_names import FAR_FROM_TARGET
from ...render.sections import Section, figure_section
from ...render.wording import counted, percent, show
from ..shared.precision import Precision
from ..shared.result import Result
from .figures import edge_by_half, edge_sources, sequential_path
from .statistics import CompareStatistics


def sections(result: Result[CompareStatistics]) -> list[Section]:
    stats = result.statistics
    (a, b), tables, least = stats.players, result.tables, result.run.settings["min_games"]
    looks = [[f"{games:,}", *map(percent, rates)] for games, *rates in stats.path]
    halves = [
        [name.capitalize(), percent(wins), show(points, signed=True)]
        for name, (wins, points) in stats.halves.items()
    ]
    watched = "shaded" if stats.level == stats.verdict_level else stats.verdict_level
    found = [
        figure_section(
            result,
            sequential_path,
            "The path to the verdict",
            f"{a}'s win rate each time the games were looked at. Play stops when the {watched} "
            "interval is clear of the even line, or lies inside the margin round it"
            + (f", but not before {counted(least, 'game')}" if least else "")
            + (f", and it is within {asked}" if (asked := Precision.of(result.run)) else "")
            + ".",
            tables["path"],
            rows=[["Games", "As played", "Luck-adjusted"], *looks],
        ),
        figure_section(
            result,
            edge_sources,
            "Where the edge comes from",
            f"{a}'s points a deal less {b}'s in the same role, over the deals that begin "
            f"{FAR_FROM_TARGET} or more from the target. Grey marks a gap that these games cannot "
            "tell from none. Pone throws half of each crib, so care with the opponent's crib "
            "shows in that row too.",
            tables["sources"],
        ),
        figure_section(
            result,
            edge_by_half,
            "Discarding against pegging",
            f"{b} is lent one half of {a}'s play, and meets plain {b} on the same cards. On the "
            "dashed line a half is worth nothing. The halves need not add up to the whole, and a "
            "small tactic shows in points before it shows in wins.",
            tables["split"],
            rows=[["Half", "Games won", "Points a game"], *halves],
        ),
    ]
    return [section for section in found if not section.table.is_empty()]
