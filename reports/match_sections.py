"""The body of a match's report: each figure, how to read it, and its table."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import polars as pl

from ..sim.tally_names import DEAL_ITEMS, PHASES
from .estimates import Estimate
from .figures import course, outcomes, points, scores
from .match_leads import SURE, sure_chances
from .match_result import MatchResult
from .match_words import place_names, racers, role_name
from .page.cells import text_table
from .result import TextTable
from .sections import Section
from .wording import percent, show

_DOTS = "A dot is an estimate and its line the 95% interval"


def _section(
    result: MatchResult,
    draw: Callable[..., Any],
    title: str,
    caption: str,
    table: pl.DataFrame,
    rows: TextTable | None = None,
) -> Section:
    return Section(draw.__name__, title, caption, table, partial(draw, result), True, rows)


def _grid(
    corner: str, columns: Sequence[str], rows: Iterable[tuple[str, Iterable[str]]]
) -> TextTable:
    return [[corner, *columns], *([label, *cells] for label, cells in rows)]


def _statistics(result: MatchResult, pattern: str) -> pl.DataFrame:
    return result.tables["sides"].filter(pl.col("statistic").str.contains(pattern))


def _who_wins(result: MatchResult) -> Iterator[Section]:
    stats, sides, section = result._stats, result.sides, partial(_section, result)
    if series := result.series_win_rate:
        rows = [("Series won", map(percent, series)), ("Games won", map(percent, result.win_rate))]
        yield section(
            outcomes.series_win_rates,
            "Series won",
            f"The share of series that each side won, and of the games in them. {_DOTS}.",
            _statistics(result, "win_rate"),
            _grid("", sides, rows),
        )
    alike = " These are copies of one player, so any gap is luck." * (
        stats.self_play and stats.setup.first_deal != "fixed"
    )
    wins = section(
        outcomes.win_rates,
        "Games won",
        f"The share of games that each side won. {_DOTS}, which can be too short to see. Where it "
        f"crosses the dashed line, these games cannot tell that side's share from even.{alike}",
        _statistics(result, "^win_rate"),
        _grid(
            "Side", ["Games won"], zip(sides, ([percent(r)] for r in result.win_rate), strict=True)
        ),
    )
    by_seat = [
        (seat, [percent(stats.win_rate_at(place, side)) for side in ("*", *stats.sides)])
        for place, seat in enumerate(place_names(stats.setup))
    ]
    each = "" if stats.self_play else " Black is whoever sat there, and the colours each side."
    mixed = " The seats were not shared out evenly, so black mixes skill with the seat." * (
        stats.seats_follow_skill and not stats.self_play
    )
    seats = section(
        outcomes.dealer_advantage,
        "Wins from the position" if stats.setup.start else "The first deal",
        f"The share of games won from each seat, named for its part in the first deal.{each} "
        f"{_DOTS}.{mixed}",
        result.tables["roles"],
        _grid("Seat", ["Any side", *sides], by_seat),
    )
    yield from (seats, wins) if stats.self_play or stats.setup.start else (wins, seats)
    steps = [
        (f"{games:,}", map(percent, [*by_side, first]))
        for games, first, by_side in stats.convergence()
    ]
    yield section(
        outcomes.convergence,
        "As the games add up",
        "Win rates as they stood along the way, each in its 95% interval. A hundred times the "
        "games make a band a tenth as wide. A band holds for a number of games chosen beforehand: "
        "over a whole run, it may well stray from the truth somewhere.",
        result.tables["convergence"],
        _grid("Games", [*sides, place_names(stats.setup)[0]], steps),
    )


def _counts(table: pl.DataFrame, of: str, by: Sequence[str], heading: str) -> TextTable:
    """Histograms side by side, without the rows that are empty in all of them."""
    parts = table.partition_by(by, as_dict=True)
    columns = zip(*(part["count"] for part in parts.values()), strict=True)
    rows = zip(next(iter(parts.values()))[of], columns, strict=True)
    shown = ((str(value), (f"{n:,}" for n in counts)) for value, counts in rows if any(counts))
    return _grid(heading, [", ".join(map(str, key)) for key in parts], shown)


def _how_games_end(result: MatchResult) -> Iterator[Section]:
    stats, rules, tables = result._stats, result.rules, result.tables
    section, skunks = partial(_section, result), rules.skunk_line >= 0
    if skunks:
        kinds = [("Skunked", False), ("Double-skunked", True)][: 1 + (rules.double_skunk_line >= 0)]
        rows = [
            (
                name,
                [
                    *(percent(stats.skunks_taken(s, double)) for s in stats.sides),
                    percent(stats.skunk_rate(double)),
                ],
            )
            for name, double in kinds
        ]
        yield section(
            outcomes.skunk_rates,
            "Skunks",
            f"The share of all its games, won or lost, that each side lost by {rules.skunk} or "
            f"more.{' Skunks include double skunks.' * (len(kinds) > 1)} Of losing sides alone, "
            f"{percent(result.skunk_rate)} were skunked. {_DOTS}.",
            _statistics(result, "skunks"),
            _grid("", [*result.sides, "Of losing sides"], rows),
        )
    yield section(
        scores.final_scores,
        "Final scores",
        "Where each side's peg stood when it lost, as a share of all its games; wins are left out. "
        + "Scores left of a dashed line are skunked. " * skunks
        + f"The dot is the stink hole, {rules.target - 1}, where {percent(result.stink_hole_rate)} "
        "of losing sides ended.",
        tables["final_scores"],
        _counts(tables["final_scores"], "score", ["side"], "Games ending on"),
    )
    over, whom = ("", "") if rules.sides == 2 else (" over the runner-up", " of every other side")
    yield section(
        scores.margins,
        "Margins of victory",
        f"How far ahead each side was{over} when it won, as a share of all its games. "
        + f"A margin right of a dashed line is a skunk{whom}. " * skunks
        + f"A loser ended {show(result.mean_margin)} points behind on average.",
        tables["margins"],
        _counts(tables["margins"].filter(pl.col("margin") > 0), "margin", ["side"], "Games won by"),
    )
    yield section(
        outcomes.winning_phases,
        "How games are won",
        "The phase in which the winning point was pegged. The first to the target wins at once, "
        f"so the later phases of a last deal are never counted. {_DOTS}.",
        tables["phases"],
    )
    lengths = tables["game_lengths"].filter(pl.col("count") > 0)
    yield section(
        scores.game_lengths,
        "Length of a game",
        "The share of games that took each number of deals, the last one included. "
        f"The mean is {show(result.deals_per_game)}.",
        lengths,
        text_table(lengths.select("deals", games="count")),
    )


def _points(result: MatchResult) -> Iterator[Section]:
    stats, section, names = (
        result._stats,
        partial(_section, result),
        result._stats.setup.player_names,
    )
    players = range(len(names))
    if stats.points_per_deal("dealer"):
        items = [(r, p) for r in ("dealer", "pone") for p in (*PHASES, "total")]
        rows = [
            (
                f"{role_name(r, result.rules).capitalize()}: {p}",
                [show(stats.points_per_deal(r, p, k)) for k in players],
            )
            for r, p in items
            if (r, p) in DEAL_ITEMS or p == "total"
        ]
        yield section(
            points.point_sources,
            "Where the points come from",
            "Each player's mean points in a deal, phase by phase, with the total and its 95% "
            "interval at the right. Deals near the end of a game are left out."
            + " So are points overlooked, and points taken by muggins."
            * stats.setup.overlooks,
            result.tables["points"],
            _grid("Points a deal", names, rows),
        )
        counts = result.tables["point_counts"].filter(pl.col("phase") != "heels")
        yield section(
            points.point_distributions,
            "Hands, pegging and cribs",
            "The share of those deals in which each player scored each number of points. The "
            "rarest high scores are too thin to draw, and are counted in the table.",
            counts,
            _counts(counts, "points", ["player", "role", "phase"], "Deals scoring"),
        )
    if stats.setup.overlooks:
        rows = [
            (f"Points {w}", [show(stats.muggins(w, k)) for k in players])
            for w in ("missed", "taken")
        ]
        taken = ", and those it took from others by muggins" * result.rules.muggins
        yield section(
            outcomes.muggins,
            "Points overlooked",
            f"The points a game that each player failed to claim{taken}. {_DOTS}.",
            result.tables["muggins"],
            _grid("In a game", names, rows),
        )


def _course(result: MatchResult) -> Iterator[Section]:
    stats, section = result._stats, partial(_section, result)
    if sure_chances(stats):
        over = " over the best of the others" * (result.rules.sides > 2)
        yield section(
            course.chance_by_lead,
            "What a lead is worth",
            f"Pick a deal and the dealer's lead{over} before it: the cell is how often the dealer's "
            f"side won from there. A cell is blank unless its 95% interval is within {100 * SURE:g} "
            "percentage points of it."
            + " The table's intervals are on the safe side: they count each duplicate group of games as one."
            * (stats.setup.group > 1)
            + " Only the first game of each series is counted." * bool(stats.setup.series)
            + " The players are pooled, and the stronger is more often the one ahead."
            * (not stats.self_play),
            result.tables["leads"],
        )
    if result.records:
        record, rules = result.records[0], result.rules
        sides = racers(record, rules)
        rows = [
            (number, result.sides[sides[deal["dealer"] % rules.sides]], result.sides[side], score)
            for number, deal in enumerate(record["deals"], 1)
            for side, score in sorted(zip(sides, deal["scores"], strict=True))
        ]
        by_deal = [rows[k : k + rules.sides] for k in range(0, len(rows), rules.sides)]
        shown = [(str(one[0][0]), [one[0][1], *(str(row[3]) for row in one)]) for one in by_deal]
        yield section(
            course.race,
            "One game",
            "The first game of the run, picked for no other reason. Each step is a score: small "
            "ones in the pegging, and larger ones at the show. The key has the final scores.",
            pl.DataFrame(rows, ["deal", "dealer", "side", "score"], orient="row"),
            _grid("After deal", ["Dealer", *result.sides], shown),
        )


def _game_points(result: MatchResult) -> Iterator[Section]:
    if result.rules.skunk_line >= 0 or result._stats.setup.series:
        table = result.tables["game_points"]
        rows = [
            (str(scale), [show(Estimate(*row)) for row in part.select(Estimate._fields).rows()])
            for (scale,), part in table.partition_by("scale", as_dict=True).items()
        ]
        caption = (
            "Each side's mean game points a game, on scales that pay so much for a win, a skunk "
            "and a double skunk."
        )
        yield Section(
            "game_points", "Game points", caption, table, rows=_grid("Scale", result.sides, rows)
        )


def match_sections(result: MatchResult) -> Iterator[Section]:
    for chapter in _who_wins, _how_games_end, _points, _course, _game_points:
        yield from chapter(result)
