"""A dealer study's statistics as polars frames."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from ....sim.game.series import parse_scale, write_scale
from ...render.sections import estimate_table
from ...stats.estimates import Estimate
from ..match.statistics import band_ends
from ..match.words import place_names
from . import published
from .design import ORDERS
from .statistics import SHOWS, DealerStatistics, show_band
from .words import items, published_points, role_names

Rows = Iterator[tuple[Any, ...]]


def tables(stats: DealerStatistics) -> dict[str, pl.DataFrame]:
    """Those that have rows."""
    design, scores = stats.design, ["dealer_score", "pone_score"]
    grid = [(*start.scores, chance) for start, chance in stats.simulated(design.grid).items()]
    found = {
        "seats": estimate_table(["seat", "statistic"], _seats(stats)),
        "points": _with_published(["item", "role"], _points(stats)),
        "edge": _with_published(["item"], _edge(stats)),
        **_first_deal(stats),
        "board": _board(stats),
        "holes": estimate_table(["first_hole", "last_hole", "statistic"], _holes(stats)),
        "cribs": estimate_table(["crib", "throw"], _cribs(stats)),
        "board_checks": estimate_table(["position", "method"], _checks(stats)),
        "grid": estimate_table(scores, grid),
        "targets": _both_ways(stats, "target", stats.target_curve(), design.targets),
        "head_starts": _both_ways(
            stats, "head_start", stats.head_start_curve(), design.head_starts
        ),
        "order": estimate_table(["rule", "statistic"], _order(stats)),
        "skill": estimate_table(["player", "statistic"], _skill(stats)),
        "skill_by_target": estimate_table(
            ["player", "target"], [(*key, rate) for key, rate in stats.by_skill.items()]
        ),
        "classes": estimate_table(
            ["dealer", "pone", "published"],
            [(a, b, published.BY_CLASS[a][b], rate) for (a, b), rate in stats.by_class.items()],
        ),
        "series": estimate_table(["first_to", "scale", "next_deal"], _series(stats)),
    }
    return {name: table for name, table in found.items() if len(table)}


def _seats(stats: DealerStatistics) -> Rows:
    for place, seat in enumerate(place_names(stats.main.setup)):
        yield seat, "win_rate", stats.wins(place=place)
        for kind, double in ("skunks", False), ("double_skunks", True):
            yield seat, f"{kind}_given", stats.skunks_given(place, double)
            yield seat, f"{kind}_taken", stats.main.skunks_taken_at(place, double)


def _with_published(labels: list[str], rows: Rows) -> pl.DataFrame:
    table = estimate_table(["published", "source", *labels], rows)
    if table["published"].null_count() == len(table):
        return table.drop("published", "source")
    return table.select(*labels, *Estimate._fields, "published", "source")


def _points(stats: DealerStatistics) -> Rows:
    for item in items(stats.rules):
        known = published_points(stats.rules).get(item)
        for position, role in enumerate(role_names(stats.rules)):
            theirs = (known[position], known.source) if known else (None, None)
            yield *theirs, item, role, stats.points(item, position)


def _edge(stats: DealerStatistics) -> Rows:
    for item in items(stats.rules):
        known = published_points(stats.rules).get(item)
        theirs = (round(known.dealer - known.pone, 1), known.source) if known else (None, None)
        yield *theirs, item, stats.edge(item)


def _first_deal(stats: DealerStatistics) -> dict[str, pl.DataFrame]:
    starters = [(rank, *chance) for rank, chance in stats.given("starter").items()]
    hands = [(s, *show_band(k), *chance) for s in SHOWS for k, chance in stats.given(s).items()]
    leads = [(*band_ends(lead), *chance) for lead, chance in stats.given("lead").items()]
    return {
        "first_starter": estimate_table(["starter", "games"], starters),
        "first_hands": estimate_table(["show", "least_points", "most_points", "games"], hands),
        "first_lead": estimate_table(["least_lead", "most_lead", "games"], leads),
    }


def _board(stats: DealerStatistics) -> pl.DataFrame:
    if not stats.board:
        return pl.DataFrame()
    bounds = stats.board.bounds()
    dealer, pone = np.indices(bounds.shape[:2]).reshape(2, -1)
    chances = dict(zip(Estimate._fields, bounds.reshape(-1, 3).T, strict=True))
    return pl.DataFrame({"dealer_score": dealer, "pone_score": pone} | chances)


def _holes(stats: DealerStatistics) -> Rows:
    for first, last, best_hole, win_rate in stats.chart.stretches if stats.chart else ():
        yield from ((first, last, "best_hole", best_hole), (first, last, "win_rate", win_rate))


def _cribs(stats: DealerStatistics) -> Rows:
    for (whose, throw), mean in stats.chart.cribs.items() if stats.chart else ():
        yield whose, "-".join(throw), mean


def _checks(stats: DealerStatistics) -> Rows:
    for check in stats.checks:
        for method in "recursion", "simulation", "difference":
            yield str(check.position), method, getattr(check, method)


def _both_ways(
    stats: DealerStatistics, along: str, curve: dict[int, Estimate], matches: dict[int, str]
) -> pl.DataFrame:
    """Read from the map and played out, each with the games that it rests on."""
    rows = [(stats.games(stats.design.sample), at, "recursion", one) for at, one in curve.items()]
    played = stats.simulated(matches).items()
    rows += [(stats.games(matches[at]), at, "simulation", one) for at, one in played]
    return estimate_table(["games", along, "method"], rows).select(pl.exclude("games"), "games")


def _order(stats: DealerStatistics) -> Rows:
    yield from ((rule, "win_rate_gained", stats.worth_to_pone(rule)) for rule in ORDERS)
    yield from ((rule, "winners_changed", stats.winners_changed(rule)) for rule in ORDERS)
    yield "leads", "points_gained_per_deal", stats.lead_in_points()


def _skill(stats: DealerStatistics) -> Rows:
    for rung in stats.ladder():
        yield from ((rung.player, name, getattr(rung, name)) for name in rung._fields[1:])


def _series(stats: DealerStatistics) -> Rows:
    for series, chance in stats.series.items():
        yield series.goal, write_scale(parse_scale(series.scale)), series.next_deal, chance
