"""An analysis's statistics as polars frames. Games are numbered from 0, in the order read."""

from typing import Any

import polars as pl

from ...render.sections import estimate_table
from ...stats.estimates import Estimate
from ..review.habits import HABITS
from .ledger import MOMENTS
from .statistics import AnalyseStatistics
from .words import example

_ESTIMATE: dict[str, Any] = dict.fromkeys(Estimate._fields, pl.Float64)


def _text(*names: str) -> dict[str, Any]:
    return dict.fromkeys(names, pl.String)


def _decisions(stats: AnalyseStatistics) -> pl.DataFrame:
    rows = [
        (
            *(game, one.deal, ledger.players[one.seat], one.decision, one.position, one.hand),
            *(one.pile, one.chosen, one.best, None if one.habit is None else HABITS[one.habit][1]),
            *(one.points, *stats.cost_of(one)),
        )
        for game, ledger in enumerate(stats.ledgers)
        for one in ledger.decisions
    ]
    schema: dict[str, Any] = {"game": pl.Int64, "deal": pl.Int64}
    schema |= _text("player", "decision", "position", "hand", "pile", "chosen", "best", "habit")
    return pl.DataFrame(rows, schema | {"points": pl.Float64} | _ESTIMATE, orient="row")


def _chances(stats: AnalyseStatistics) -> pl.DataFrame:
    rows = []
    for game, ledger in enumerate(stats.ledgers):
        seat = stats.main_seat(game)
        *during, end = ledger.chances_of(seat)
        for at, chance in enumerate(during):
            deal, moment = divmod(at, len(MOMENTS))
            rows.append((game, ledger.players[seat], deal + 1, MOMENTS[moment], chance))
        rows.append((game, ledger.players[seat], len(during) // len(MOMENTS), "end", end))
    return pl.DataFrame(rows, ["game", "player", "deal", "moment", "chance"], orient="row")


def tables(stats: AnalyseStatistics) -> dict[str, pl.DataFrame]:
    players = [(name, *one) for name, by in stats.players.items() for one in by.items()]
    games = [
        {"game": game, "title": stats.game_name(game), "player": name, "score": one.scores[seat]}
        | stats.account(game, seat)
        for game, one in enumerate(stats.ledgers)
        for seat, name in enumerate(one.players)
    ]
    habits = [
        (name, one.decision, one.habit, one.times, *one.cost, example(stats, one))
        for name, some in stats.habits.items()
        for one in some
    ]
    of_habits = _text("player", "decision", "habit") | {"times": pl.Int64} | _ESTIMATE
    miscounts = [(game, said) for game, one in enumerate(stats.ledgers) for said in one.miscounts]
    return {
        "players": estimate_table(["player", "statistic"], players),
        "games": pl.DataFrame(games, infer_schema_length=None),
        "decisions": _decisions(stats),
        "chances": _chances(stats),
        "habits": pl.DataFrame(habits, of_habits | _text("example"), orient="row"),
        "miscounts": pl.DataFrame(miscounts, {"game": pl.Int64} | _text("miscount"), orient="row"),
    }
