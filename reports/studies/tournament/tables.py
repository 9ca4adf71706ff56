"""A tournament's statistics as polars frames."""

import polars as pl

from ....sim.game.text_files import encodable
from ...render.sections import estimate_table
from .statistics import TournamentStatistics

_ADJUSTED = ("ratings", "win_rates", "head_to_head", "gaps", "cycles")


def tables(stats: TournamentStatistics) -> dict[str, pl.DataFrame]:
    found = _tables(stats.as_played)
    if stats.adjusted:
        found |= {f"adjusted_{k}": table for k, table in _tables(stats).items() if k in _ADJUSTED}
    return found


def _tables(stats: TournamentStatistics) -> dict[str, pl.DataFrame]:
    names = list(stats.ratings)
    rates, misfits = stats.head_to_head, set(stats.misfits)
    met = [(a, b) for a in names for b in names if (a, b) in rates]
    decided = [(a, b, bool({(a, b), (b, a)} & stats.beats), rates[a, b]) for a, b in met]
    rings = [(k, name) for k, ring in enumerate(stats.cycles, 1) for name in ring]
    return {
        "ratings": estimate_table(
            ["rank", "entrant"], [(k, *one) for k, one in enumerate(stats.ratings.items(), 1)]
        ),
        "win_rates": estimate_table(["entrant"], [(n, stats.win_rate(n)) for n in names]),
        "game_points": estimate_table(["entrant"], [(n, stats.game_points(n)) for n in names]),
        "head_to_head": estimate_table(["entrant", "opponent", "holds"], decided).with_columns(
            fitted=pl.Series([stats.fitted(*pair) for pair in met]),
            misfit=pl.Series([bool({(a, b), (b, a)} & misfits) for a, b in met]),
        ),
        "gaps": estimate_table(
            ["higher", "lower", "holds"],
            [(*pair, holds, gap) for pair, (gap, holds) in stats.gaps.items()],
        ),
        "cycles": pl.DataFrame(rings, {"cycle": pl.Int64, "entrant": pl.String}, orient="row"),
        "dropped": pl.DataFrame(
            [(encodable(name), encodable(why)) for name, why in stats.dropped.items()],
            {"entrant": pl.String, "why": pl.String},
            orient="row",
        ),
    }
