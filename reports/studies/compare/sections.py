"""A comparison's report."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from ....sim.observers.tally_names import FAR_FROM_TARGET
from ...render.sections import Section
from ...render.wording import counted, percent, show

if TYPE_CHECKING:
    from .result import CompareResult


def sections(result: CompareResult) -> list[Section]:
    from .figures import edge_by_half, edge_sources, sequential_path

    (a, b), tables, least = result.players, result._tables(), result._run.settings["min_games"]
    looks = [[f"{games:,}", *map(percent, rates)] for games, *rates in result._path]
    halves = [
        [name.capitalize(), percent(wins), show(points, signed=True)]
        for name, (wins, points) in result._halves.items()
    ]
    found = [
        Section(
            "sequential_path",
            "The path to the verdict",
            f"{a}'s win rate each time the games were looked at. Play stops when the shaded "
            "interval is clear of the even line, or lies inside the margin round it"
            + f", but not before {counted(least, 'game')}" * bool(least)
            + ".",
            tables["path"],
            partial(sequential_path, result),
            rows=[["Games", "As played", "Luck-adjusted"], *looks],
        ),
        Section(
            "edge_sources",
            "Where the edge comes from",
            f"{a}'s points a deal less {b}'s in the same role, over the deals that begin "
            f"{FAR_FROM_TARGET} or more from the target. Grey marks a gap that these games cannot "
            "tell from none. Pone throws half of each crib, so care with the opponent's crib "
            "shows in that row too.",
            tables["sources"],
            partial(edge_sources, result),
        ),
        Section(
            "edge_by_half",
            "Discarding against pegging",
            f"{b} is lent one half of {a}'s play, and meets plain {b} on the same cards. On the "
            "dashed line a half is worth nothing. The halves need not add up to the whole, and a "
            "small tactic shows in points before it shows in wins.",
            tables["split"],
            partial(edge_by_half, result),
            rows=[["Half", "Games won", "Points a game"], *halves],
        ),
    ]
    return [section for section in found if not section.table.is_empty()]


def method(result: CompareResult) -> list[str]:
    gain = result.variance_reduction
    worth = f" Here each game was worth about {gain:.1f} independent ones." if gain else ""
    return [
        "A ± or a range in brackets is a 95% confidence sequence: it holds at every look at once, "
        "and so also where play stopped. That makes it over half as wide again as an ordinary "
        "interval. Between equals, a winner is named at most 5% of the time. Where play stopped "
        "early, the middle of an interval tends to overstate the edge.",
        "The verdict rests on the luck-adjusted win rate. The luck of each deal and cut is valued "
        "by a fixed reference, in a way that averages zero whatever the players do, and what it "
        f"explains is taken out by least squares.{worth}",
    ]
