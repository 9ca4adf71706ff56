"""A comparison's report."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from ...sim.tally_names import FAR_FROM_TARGET
from ..sections import Section

if TYPE_CHECKING:
    from .compare_result import CompareResult


def sections(result: CompareResult) -> list[Section]:
    import polars as pl

    from ..figures.compare import edge_sources, sequential_path

    (a, b), tables = result.players, result._tables()

    def rows(table: str, statistic: str) -> pl.DataFrame:
        if tables[table].is_empty():
            return tables[table]
        return tables[table].filter(pl.col("statistic") == statistic).drop("statistic")

    halves = f"{b} is given one half of {a}'s play, and meets plain {b} on the same cards"
    found = [
        Section(
            "sequential_path",
            "The path to the verdict",
            f"{a}'s win rate each time the games were looked at. Play stops when the shaded "
            "interval is clear of the even line, or lies inside the margin round it.",
            tables["path"],
            partial(sequential_path, result),
            percent=True,
        ),
        Section(
            "points_per_game",
            "The edge in points",
            f"{a}'s final score less {b}'s. A small tactic shows here before it shows in wins.",
            rows("edge", "points_per_game"),
        ),
        Section(
            "edge_sources",
            "Where the edge comes from",
            f"{a}'s points a deal less {b}'s in the same role, over the deals that begin "
            f"{FAR_FROM_TARGET} or more from the target. Right of the line favours {a}. A crib "
            f"is half thrown by pone, so {a}'s care with {b}'s crib shows in that row too.",
            tables["sources"],
            partial(edge_sources, result),
        ),
        Section(
            "split_wins",
            "Discarding against pegging, in games won",
            f"{halves}. At 50% that half is worth nothing.",
            rows("split", "win_rate"),
            percent=True,
        ),
        Section(
            "split_points",
            "Discarding against pegging, in points a game",
            "The same games. The two halves need not add up to the whole edge.",
            rows("split", "points_per_game"),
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
