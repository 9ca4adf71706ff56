"""A match's statistics as polars frames."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from ....sim.game.series import SCALES, parse_scale, write_scale
from ....sim.observers.tally_names import DEAL_ITEMS, PHASES
from ...render.sections import estimate_table
from .statistics import MatchStatistics, band_ends, big_hands, chances_by_lead
from .words import adjusted_rates, place_names

POINT_ITEMS = [(role, phase) for role, phase in DEAL_ITEMS if phase != "deals"]


def tables(stats: MatchStatistics) -> dict[str, pl.DataFrame]:
    setup, tallies = stats.setup, stats.part.tallies
    sides, players = setup.side_names, list(enumerate(setup.player_names))
    items = sorted([*POINT_ITEMS, ("dealer", "total"), ("pone", "total")], key=lambda i: i[0])
    points = [(n, *item, stats.points_per_deal(*item, k)) for k, n in players for item in items]
    leads = [(deal, *band_ends(lead), *rest) for deal, lead, *rest in chances_by_lead(stats)]
    found = {
        "overall": estimate_table(["statistic"], _overall(stats)),
        "sides": estimate_table(["side", "statistic"], _by_side(stats)),
        "seats": estimate_table(["seat", "statistic"], _by_place(stats)),
        "roles": estimate_table(["side", "seat"], _by_role(stats)),
        "phases": estimate_table(["phase"], [(phase, stats.won_in(phase)) for phase in PHASES]),
        "points": estimate_table(["player", "role", "phase"], points),
        "game_points": estimate_table(["side", "scale"], _game_points(stats)),
        "final_scores": _histograms("score", tallies["final_scores"], 0, side=sides),
        "margins": _histograms("margin", tallies["margins"], -stats.rules.target, side=sides),
        "game_lengths": _histograms("deals", tallies["game_lengths"][None, 1:], 1),
        "point_counts": _point_counts(stats),
        "convergence": estimate_table(["games", "side"], _converging(stats, first_dealer=False)),
        "dealer_convergence": estimate_table(["games"], _converging(stats, first_dealer=True)),
        "leads": estimate_table(["deal", "least_lead", "most_lead", "games"], leads),
    }
    if big := list(big_hands(stats)):
        names = {None: None, **dict(players)}
        rows = [(one.show, one.least, names[one.player], one.counted, one.games) for one in big]
        found["big_hands"] = estimate_table(["show", "at_least", "player", "counted"], rows)
    if stats.adjusted:
        rows = [(statistic, who, rate) for statistic, who, _, rate in adjusted_rates(stats)]
        found["adjusted_win_rates"] = estimate_table(["statistic", "of"], rows)
    if setup.overlooks:
        rows = [(n, w, stats.muggins(w, k)) for k, n in players for w in ("missed", "taken")]
        found["muggins"] = estimate_table(["player", "points"], rows)
    return found


def _overall(stats: MatchStatistics) -> Iterator[tuple[Any, ...]]:
    yield "first_dealer_win_rate", stats.win_rate_at(0)
    yield "skunk_rate", stats.skunk_rate()
    yield "double_skunk_rate", stats.skunk_rate(double=True)
    yield "stink_hole_rate", stats.stink_hole_rate()
    yield "mean_margin", stats.winning_margin()
    yield "deals_per_game", stats.deals_per_game()
    if stats.setup.series:
        yield "games_per_series", stats.games_per_series()


def _by_side(stats: MatchStatistics) -> Iterator[tuple[Any, ...]]:
    for side, name in enumerate(stats.setup.side_names):
        if stats.setup.series:
            yield name, "series_win_rate", stats.series_win_rate(side)
        yield name, "win_rate", stats.win_rate(side)
        for kind, double in ("skunks", False), ("double_skunks", True):
            yield name, f"{kind}_given", stats.skunks_given(side, double)
            yield name, f"{kind}_taken", stats.skunks_taken(side, double)
        yield name, "stink_hole_rate", stats.stink_hole_rate(side)
        yield name, "final_score", stats.final_score(side)
        yield name, "margin", stats.margin(side)


def _by_place(stats: MatchStatistics) -> Iterator[tuple[Any, ...]]:
    for place, name in enumerate(place_names(stats.setup)):
        yield name, "win_rate", stats.win_rate_at(place)
        if not (stats.setup.series and stats.seats_follow_skill):  # not tallied side by side
            yield name, "skunks_taken", stats.skunks_taken_at(place)
            yield name, "double_skunks_taken", stats.skunks_taken_at(place, double=True)


def _by_role(stats: MatchStatistics) -> Iterator[tuple[Any, ...]]:
    for side, name in enumerate(stats.setup.side_names):
        for place, seat in enumerate(place_names(stats.setup)):
            yield name, seat, stats.win_rate_at(place, side)


def _game_points(stats: MatchStatistics) -> Iterator[tuple[Any, ...]]:
    own = [parse_scale(stats.setup.series.scale)] if stats.setup.series else []
    for scale in dict.fromkeys([*own, *SCALES.values()]):
        for side, name in enumerate(stats.setup.side_names):
            yield name, write_scale(scale), stats.game_points(side, scale)


def _converging(stats: MatchStatistics, first_dealer: bool) -> Iterator[tuple[Any, ...]]:
    for games, first, sides in stats.convergence():
        if first_dealer:
            yield games, first
        else:
            yield from ((games, *row) for row in zip(stats.setup.side_names, sides, strict=True))


def _histograms(of: str, counts: np.ndarray, least: int, **labels: Sequence[str]) -> pl.DataFrame:
    """One row for each bin of each histogram in `counts`, with that histogram's labels."""
    rows, bins = counts.shape
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    columns = {
        name: [label for label in each for _ in range(bins)] for name, each in labels.items()
    }
    values = {of: np.tile(np.arange(bins) + least, rows), "count": counts.ravel()}
    return pl.DataFrame(columns | values | {"share": shares.ravel()})


def _point_counts(stats: MatchStatistics) -> pl.DataFrame:
    names = stats.setup.player_names
    keys = [(player, *item) for player in range(len(names)) for item in POINT_ITEMS]
    counts = np.stack([stats.deal_histogram(role, phase, k) for k, role, phase in keys])
    players, roles, phases = zip(*keys, strict=True)
    table = _histograms(
        "points", counts, 0, player=[names[k] for k in players], role=roles, phase=phases
    )
    return table.filter(pl.col("count").sum().over("player", "role", "phase") > 0)
