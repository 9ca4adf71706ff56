"""A scorecard's statistics as polars frames."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from ...render.sections import estimate_table
from ...stats.records import games_to_know
from .statistics import ScorecardStatistics, Total

# From an edge that no season could show to one that a few nights would.
WIN_RATES = (0.51, 0.52, 0.53, 0.54, 0.55, 0.56, 0.58, 0.6, 0.65)


def tables(stats: ScorecardStatistics) -> dict[str, pl.DataFrame]:
    """Those that have rows."""
    own, marks = stats.own, stats.spread_marks
    spreads = zip(marks.tolist(), own.spread.at_least(marks), strict=True)
    games = [games_to_know(2 * rate - 1, 1, stats.level) for rate in WIN_RATES]
    found = {
        "overall": estimate_table(["statistic"], _overall(stats)),
        "club_night": estimate_table(["game_points", "statistic"], _chances(own.night)),
        "wins": estimate_table(["wins", "statistic"], _chances(own.wins)),
        "game_points": estimate_table(["game_points", "statistic"], _chances(own.points)),
        "spread": estimate_table(["spread_at_least"], spreads),
        "top_quarter": estimate_table(["game_points"], stats.top_quarter_with.items()),
        "record": estimate_table(["statistic"], _record(stats)),
        "games_to_know": pl.DataFrame({"win_rate": WIN_RATES, "games": games}),
    }
    return {name: table for name, table in found.items() if len(table)}


def _overall(stats: ScorecardStatistics) -> Iterator[tuple[Any, ...]]:
    own = stats.own
    yield "win_rate", stats.win_rate
    yield "twelve_points", stats.twelve_points(own)
    yield "grand_slam", stats.grand_slam(own)
    yield "top_quarter", stats.top_quarter
    for name, total in ("wins", own.wins), ("game_points", own.points), ("spread", own.spread):
        yield f"mean_{name}", total.mean


def _chances(total: Total) -> Iterator[tuple[Any, ...]]:
    values: np.ndarray = total.values
    rows = zip(values.tolist(), total.exactly(values), total.at_least(values), strict=True)
    for value, exactly, at_least in rows:
        yield from ((value, "exactly", exactly), (value, "at_least", at_least))


def _record(stats: ScorecardStatistics) -> Iterator[tuple[Any, ...]]:
    if stats.record:
        yield "win_rate", stats.record.win_rate
        yield "point_share", stats.record.point_share
