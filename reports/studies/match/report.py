"""The body of a match's report: each figure, what it shows, and its table."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl

from ....sim.game.series import parse_scale
from ....sim.observers.tally_names import DEAL_ITEMS, PHASES
from ...render.cells import count_rows, text_table
from ...render.sections import Section, figure_section, grid
from ...render.wording import (
    counted,
    hundredths,
    listed,
    percent,
    rounded,
    rounded_percent,
    sentences,
    show,
)
from ...stats.estimates import Estimate
from ..shared.result import Result
from . import figures, words
from .statistics import (
    WIDEST_REACH,
    MatchStatistics,
    at_the_table,
    band_name,
    big_hands,
    chances_by_lead,
    one_game_in,
    precise_chances,
    size_name,
)
from .words import adjusted_rows, place_names, role_name, sides_of_scores


def _side_rows(result: Result[MatchStatistics], pattern: str) -> pl.DataFrame:
    return result.tables["sides"].filter(pl.col("statistic").str.contains(pattern))


def _who_wins(result: Result[MatchStatistics]) -> Iterator[Section]:
    stats, sides = result.statistics, result.statistics.names
    section, answer = partial(figure_section, result, percent=True), next(words.findings(stats))
    if stats.adjusted:
        rows = [(name, map(percent, rates)) for name, rates in adjusted_rows(stats).items()]
        yield section(
            figures.adjusted_win_rates,
            "Wins, adjusted for luck",
            f"{answer} The rates as played estimate the same thing, and the rest of this report "
            "is as played.",
            result.tables["adjusted_win_rates"],
            grid("", ["As played", "Luck-adjusted"], rows),
        )
    if series := stats.series_win_rates:
        rows = [("Series won", map(percent, series)), ("Games won", map(percent, stats.win_rates))]
        yield section(
            figures.series_win_rates,
            "Series won",
            f"{sides[0]} won {rounded_percent(series[0])} of the series, and "
            f"{rounded_percent(stats.win_rate(0))} of the games in them.",
            _side_rows(result, "win_rate"),
            grid("", sides, rows),
        )
    seats = place_names(stats.setup)
    by_seat = [
        (
            seat,
            map(percent, [stats.seat_win_rate(k), *(stats.win_rate_at(k, s) for s in stats.sides)]),
        )
        for k, seat in enumerate(seats)
    ]
    said = f"The {seats[0]} won {rounded_percent(stats.win_rate_at(0), 1 / len(sides))} of games."
    if not stats.measures_seat():
        said += " Not every side had every seat, so these rates mix skill with the seat."
    elif stats.seats_follow_skill:
        said += " The colours are each side, and black is their mean, however often each sat there."
    elif not stats.self_play:
        said += " Black is whoever sat there, and the colours are each side."
    yield section(
        figures.dealer_advantage,
        "Wins from the position" if stats.setup.start else "Wins from each seat",
        said,
        result.tables["roles"],
        grid("Seat", ["Any side", *sides], by_seat),
    )


def _settling(result: Result[MatchStatistics]) -> Iterator[Section]:
    stats, sides = result.statistics, result.statistics.names
    section, rates = partial(figure_section, result, percent=True), stats.win_rates
    yield section(
        figures.win_rates,
        "Games won",
        sentences(
            listed([f"{s} won {rounded_percent(r)}" for s, r in zip(sides, rates, strict=True)])
            + ".",
            stats.self_play
            and stats.setup.first_deal != "fixed"
            and "These are copies of one player, so any gap is luck.",
        ),
        _side_rows(result, "^win_rate"),
        grid("Side", ["Games won"], zip(sides, ([percent(rate)] for rate in rates), strict=True)),
    )
    steps = [(f"{n:,}", map(percent, [*each, first])) for n, first, each in stats.convergence()]
    yield section(
        figures.convergence,
        "As the games add up",
        f"After {counted(stats.games, 'game')}, the win rate of {sides[0]} stands at "
        f"{percent(rates[0])}. A hundred times the games make a band a tenth as wide. A "
        f"{stats.level} interval holds for a number of games chosen beforehand: over a whole run, "
        "the band may well stray from the truth somewhere.",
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
            figures.skunk_rates,
            "Skunks",
            f"{words.skunks(stats)} A skunk is a loss by {rules.skunk} or more, and each side's "
            "figure is a share of all its games, won or lost.",
            _side_rows(result, "skunks"),
            grid("", [*stats.names, "Of losing sides"], rows),
        )
    yield section(
        figures.final_scores,
        "Final scores",
        sentences(
            f"{rounded_percent(stats.stink_hole_rate())} of losing sides ended in the stink hole, "
            f"{rules.target - 1}, which is the dot. Each side's losses are shares of all its "
            "games.",
            skunks and "Scores left of a dashed line are skunked.",
        ),
        tables["final_scores"],
        count_rows(tables["final_scores"], "score", ["side"], "Games ending on"),
    )
    usual = max(PHASES, key=stats.won_in)
    over, whom = ("", "") if rules.sides == 2 else (" over the runner-up", " of every other side")
    yield section(
        figures.margins,
        "Margins of victory",
        sentences(
            f"A loser ended {rounded(stats.winning_margin())} points behind on average.",
            f"This is how far ahead each side was{over} when it won, as a share of all its games.",
            skunks and f"A margin right of a dashed line is a skunk{whom}.",
        ),
        tables["margins"],
        count_rows(
            tables["margins"].filter(pl.col("margin") > 0), "margin", ["side"], "Games won by"
        ),
    )
    yield section(
        figures.winning_phases,
        "How games are won",
        f"The winning point came from the {usual} in {rounded_percent(stats.won_in(usual))} of "
        "games. The first to the target wins at once, so the later phases of a last deal are "
        "never counted.",
        tables["phases"],
    )
    lengths = tables["game_lengths"].filter(pl.col("count") > 0)
    yield section(
        figures.game_lengths,
        "Length of a game",
        f"A game took {rounded(stats.deals_per_game())} deals on average, the last one included.",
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
        stats, scale = result.statistics, table["scale"][-1]
        caption = (
            f"On the scale {scale}, {stats.names[0]} earns "
            f"{rounded(stats.game_points(0, parse_scale(scale)))} game points a game. A scale pays "
            "so much for a win, a skunk and a double skunk."
        )
        yield Section(
            "game_points",
            "Game points",
            caption,
            table,
            rows=grid("Scale", result.statistics.names, rows),
        )


def _points(result: Result[MatchStatistics]) -> Iterator[Section]:
    stats, section = result.statistics, partial(figure_section, result, percent=True)
    names = stats.setup.player_names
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
            figures.point_sources,
            "Where the points come from",
            sentences(
                *words.points_a_deal(stats),
                "Deals near the end of a game are left out.",
                stats.setup.overlooks and "Only points claimed for one's own cards are counted.",
            ),
            result.tables["points"],
            grid("Points a deal", names, rows),
        )
        hands = sum(
            (stats.deal_histogram(r, "hand", k) for r in ("dealer", "pone") for k in players),
            np.zeros(1),
        )
        counts = result.tables["point_counts"].filter(pl.col("phase") != "heels")
        yield section(
            figures.point_distributions,
            "Hands, pegging and cribs",
            f"The commonest hand is {hands.argmax()}, in {hundredths(hands.max() / hands.sum())}% "
            "of those deals. The rarest high scores are too thin to draw, and are counted in the "
            "table. These are not all of a game's big hands, since its last deals are left out.",
            counts,
            count_rows(counts, "points", ["player", "role", "phase"], "Deals scoring"),
        )
    if stats.setup.overlooks:
        rows = [
            (f"Points {w}", [show(stats.muggins(w, k)) for k in players])
            for w in ("missed", "taken")
        ]
        yield section(
            figures.muggins,
            "Points overlooked",
            f"{names[0]} failed to claim {rounded(stats.muggins('missed', 0))} points a game.",
            result.tables["muggins"],
            grid("In a game", names, rows),
        )


def _big_hands(result: Result[MatchStatistics]) -> Iterator[Section]:
    stats = result.statistics
    if not (sizes := at_the_table(stats)):
        return
    shares: dict[tuple[str, int], list[str]] = {size: [] for size in sizes}
    for one in big_hands(stats):
        shares[one.show, one.least].append(percent(one.games))
    rows = [
        (size_name(*size).capitalize(), [*shares[size], one_game_in(one.games), f"{one.counted:,}"])
        for size, one in sizes.items()
    ]
    headings = [*stats.setup.player_names, "Any player", "Games, for any player", "Times counted"]
    caption = (
        f"Some player counts a hand of 20 or more in {rounded_percent(sizes['hand', 20].games)} "
        "of games. Every deal is included, the last one too, but not a hand that the end of the "
        "game left unshown."
    )
    table = result.tables["big_hands"]
    yield Section(
        "big_hands",
        "Big hands in a whole game",
        caption,
        table,
        None,
        True,
        grid("", headings, rows),
    )


def _lead_caption(stats: MatchStatistics) -> str:
    over = " over the best of the others" if stats.rules.sides > 2 else ""
    (deal, _), level = max(
        ((k, v) for k, v in precise_chances(stats).items() if not k[1]), default=((0, 0), None)
    )
    return sentences(
        level and f"From level scores at deal {deal}, the dealer wins {rounded_percent(level)}.",
        f"Pick a deal and the dealer's lead{over} before it: the cell is how often the dealer's "
        f"side won from there. A cell is blank unless its {stats.level} interval is within "
        f"{100 * WIDEST_REACH:g} percentage points of it.",
        stats.setup.group > 1
        and "The intervals are on the safe side: they count a duplicate group's games as one.",
        stats.setup.series and "Only the first game of each series is counted.",
        not stats.self_play
        and stats.setup.first_deal == "fixed"
        and "One side always dealt first, so the number of the deal says who is dealing.",
        not stats.self_play and "The players are pooled, so a lead also hints at who is stronger.",
    )


def _course(result: Result[MatchStatistics]) -> Iterator[Section]:
    stats, section = result.statistics, partial(figure_section, result, percent=True)
    if any(deal > 1 for deal, _ in precise_chances(stats)):
        cells = [
            (str(deal), [band_name(lead), f"{games:,}", percent(chance)])
            for deal, lead, games, chance in chances_by_lead(stats)
        ]
        yield section(
            figures.chance_by_lead,
            "What a lead is worth",
            _lead_caption(stats),
            result.tables["leads"],
            grid("Deal", ["Dealer's lead", "Games", "Won by the dealer"], cells),
        )
    if stats.part.records:
        record, rules = stats.part.records[0], result.rules
        sides = sides_of_scores(record, rules)
        rows = [
            (number, stats.names[sides[deal["dealer"] % rules.sides]], stats.names[side], score)
            for number, deal in enumerate(record["deals"], 1)
            for side, score in sorted(zip(sides, deal["scores"], strict=True))
        ]
        by_deal = [rows[k : k + rules.sides] for k in range(0, len(rows), rules.sides)]
        shown = [(str(one[0][0]), [one[0][1], *(str(row[3]) for row in one)]) for one in by_deal]
        yield section(
            figures.race,
            "One game",
            f"The first game of the run took {counted(len(by_deal), 'deal')}. Each step is a "
            "score: small ones in the pegging, and larger ones at the show. The key has the "
            "final scores.",
            pl.DataFrame(rows, ["deal", "dealer", "side", "score"], orient="row"),
            grid("After deal", ["Dealer", *stats.names], shown),
        )


def sections(result: Result[MatchStatistics]) -> Iterator[Section]:
    chapters = _who_wins, _points, _how_games_end, _big_hands, _course, _game_points, _settling
    for chapter in chapters:
        yield from chapter(result)
