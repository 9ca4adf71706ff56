"""The body of a match's report: each figure, how to read it, and its table."""

from collections.abc import Iterator
from functools import partial

import polars as pl

from ...render.cells import count_rows, text_table
from ...render.sections import Section, figure_section, grid
from ...render.wording import percent, rounded, rounded_percent, sentences, show
from ...stats.estimates import Estimate
from ..shared.result import Result
from .deal_sections import course_sections, point_sections
from .figures import outcomes, scores
from .statistics import MatchStatistics
from .words import about_dots, adjusted_rows, place_names


def _side_rows(result: Result[MatchStatistics], pattern: str) -> pl.DataFrame:
    return result.tables["sides"].filter(pl.col("statistic").str.contains(pattern))


def _who_wins(result: Result[MatchStatistics]) -> Iterator[Section]:
    stats, sides, section = (
        result.statistics,
        result.statistics.names,
        partial(figure_section, result, percent=True),
    )
    if stats.adjusted:
        rows = [(name, map(percent, rates)) for name, rates in adjusted_rows(stats).items()]
        yield section(
            outcomes.adjusted_win_rates,
            "Wins, luck aside",
            "Each win rate as played, and with the measured luck of the cards taken out. Both "
            "estimate the same thing, and the rest of this report is as played. "
            f"{about_dots(stats)}.",
            result.tables["adjusted_win_rates"],
            grid("", ["As played", "Luck-adjusted"], rows),
        )
    if series := stats.series_win_rates:
        rows = [("Series won", map(percent, series)), ("Games won", map(percent, stats.win_rates))]
        yield section(
            outcomes.series_win_rates,
            "Series won",
            f"The share of series that each side won, and of the games in them. "
            f"{about_dots(stats)}.",
            _side_rows(result, "win_rate"),
            grid("", sides, rows),
        )
    alike = (
        " These are copies of one player, so any gap is luck."
        if stats.self_play and stats.setup.first_deal != "fixed"
        else ""
    )
    wins = section(
        outcomes.win_rates,
        "Games won",
        f"The share of games that each side won. {about_dots(stats)}, "
        "which can be too short to see. Where it "
        f"crosses the dashed line, these games cannot tell that side's share from even.{alike}",
        _side_rows(result, "^win_rate"),
        grid(
            "Side", ["Games won"], zip(sides, ([percent(r)] for r in stats.win_rates), strict=True)
        ),
    )
    by_seat = [
        (
            seat,
            map(
                percent,
                [
                    stats.seat_win_rate(place),
                    *(stats.win_rate_at(place, side) for side in stats.sides),
                ],
            ),
        )
        for place, seat in enumerate(place_names(stats.setup))
    ]
    each = "" if stats.self_play else " Black is whoever sat there, and the colours each side."
    if not stats.measures_seat():
        each = " Not every side had every seat, so these rates mix skill with the seat."
    elif stats.seats_follow_skill:
        each = " The colours are each side, and black is their mean, however often each sat there."
    seats = section(
        outcomes.dealer_advantage,
        "Wins from the position" if stats.setup.start else "The first deal",
        f"The share of games won from each seat, named for its part in the first deal.{each} "
        f"{about_dots(stats)}.",
        result.tables["roles"],
        grid("Seat", ["Any side", *sides], by_seat),
    )
    yield from (seats, wins) if stats.self_play or stats.setup.start else (wins, seats)
    steps = [
        (f"{games:,}", map(percent, [*by_side, first]))
        for games, first, by_side in stats.convergence()
    ]
    yield section(
        outcomes.convergence,
        "As the games add up",
        f"Win rates as they stood along the way, each in its {stats.level} interval. A hundred "
        "times the games make a band a tenth as wide. A band holds for a number of games chosen "
        "beforehand: over a whole run, it may well stray from the truth somewhere.",
        result.tables["convergence"],
        grid("Games", [*sides, place_names(stats.setup)[0]], steps),
    )


def _how_games_end(result: Result[MatchStatistics]) -> Iterator[Section]:
    stats, rules, tables = result.statistics, result.rules, result.tables
    section, skunks = partial(figure_section, result, percent=True), rules.skunk_line >= 0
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
            f"more.{' Skunks include double skunks.' if len(kinds) > 1 else ''} "
            "Of losing sides alone, "
            f"{rounded_percent(stats.skunk_rate())} were skunked. {about_dots(stats)}.",
            _side_rows(result, "skunks"),
            grid("", [*stats.names, "Of losing sides"], rows),
        )
    yield section(
        scores.final_scores,
        "Final scores",
        sentences(
            "Where each side's peg stood when it lost, as a share of all its games; wins are "
            "left out.",
            skunks and "Scores left of a dashed line are skunked.",
            f"The dot is the stink hole, {rules.target - 1}, "
            f"where {rounded_percent(stats.stink_hole_rate())} "
            "of losing sides ended.",
        ),
        tables["final_scores"],
        count_rows(tables["final_scores"], "score", ["side"], "Games ending on"),
    )
    over, whom = ("", "") if rules.sides == 2 else (" over the runner-up", " of every other side")
    yield section(
        scores.margins,
        "Margins of victory",
        sentences(
            f"How far ahead each side was{over} when it won, as a share of all its games.",
            skunks and f"A margin right of a dashed line is a skunk{whom}.",
            f"A loser ended {rounded(stats.winning_margin())} points behind on average.",
        ),
        tables["margins"],
        count_rows(
            tables["margins"].filter(pl.col("margin") > 0), "margin", ["side"], "Games won by"
        ),
    )
    yield section(
        outcomes.winning_phases,
        "How games are won",
        "The phase in which the winning point was pegged. The first to the target wins at once, "
        f"so the later phases of a last deal are never counted. {about_dots(stats)}.",
        tables["phases"],
    )
    lengths = tables["game_lengths"].filter(pl.col("count") > 0)
    yield section(
        scores.game_lengths,
        "Length of a game",
        "The share of games that took each number of deals, the last one included. "
        f"The mean is {rounded(stats.deals_per_game())}.",
        lengths,
        text_table(lengths.select("deals", games="count")),
    )


def _game_points(result: Result[MatchStatistics]) -> Iterator[Section]:
    if result.rules.skunk_line >= 0:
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
            "game_points",
            "Game points",
            caption,
            table,
            rows=grid("Scale", result.statistics.names, rows),
        )


def sections(result: Result[MatchStatistics]) -> Iterator[Section]:
    for chapter in _who_wins, _how_games_end, point_sections, course_sections, _game_points:
        yield from chapter(result)
