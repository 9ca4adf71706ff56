"""The body of a match's report: each figure, what it shows, and its table."""

import numpy as np
import polars as pl

from ....sim.game.series import parse_scale
from ....sim.observers.tally_names import PHASES
from ...render.cells import count_rows
from ...render.sections import Section, grid
from ...render.wording import counted, hundredths, listed, percent, rounded, rounded_percent
from ..experiment.sections import Sections
from ..shared.result import Result
from . import figures, statistics, words
from .statistics import MatchStatistics

_STATISTIC = pl.col("statistic").str


def _who_wins(report: Sections, stats: MatchStatistics) -> None:
    seat, first, even = words.place_names(stats.setup)[0], stats.names[0], 1 / len(stats.names)
    rows = [(name, map(percent, rates)) for name, rates in words.adjusted_rows(stats).items()]
    report.add(
        figures.adjusted_win_rates,
        "Wins, adjusted for luck",
        "adjusted_win_rates",
        next(words.findings(stats)),
        "Both kinds of rate estimate the same thing. The other figures are not adjusted.",
        rows=grid("", ["As played", "Luck-adjusted"], rows),
    )
    if series := stats.series_win_rates:
        won = f"{first} won {rounded_percent(series[0])} of the series, and"
        games, where = (
            f"{rounded_percent(stats.win_rate(0))} of their games.",
            _STATISTIC.ends_with("win_rate"),
        )
        report.add(
            figures.series_win_rates, "Series won", "sides", won, games, where=where, across="side"
        )
    how = "Black is the seat's win rate, and each colour is one side's from that seat."
    if not stats.measures_seat():
        how = "Not every side had every seat, so these rates mix skill with the seat."
    elif stats.seats_follow_skill:
        how = "The colours are each side, and black is their mean, however often each sat there."
    title = "Wins from the position" if stats.setup.start else "Wins from each seat"
    won = f"The {seat} won {rounded_percent(stats.win_rate_at(0), even)} of games."
    if not (stats.adjusted or stats.self_play or stats.setup.start):
        won = f"{next(words.findings(stats))} {won}"
    report.add(
        figures.dealer_advantage, title, "roles", won, not stats.self_play and how, across="side"
    )


def _points(report: Sections, stats: MatchStatistics) -> None:
    if stats.points_per_deal("dealer"):
        report.add(
            figures.point_sources,
            "Where the points come from",
            "points",
            *words.points_a_deal(stats),
            "Deals near the end of a game are left out.",
            stats.setup.overlooks and "Only points claimed for one's own cards are counted.",
            across="player",
            percent=False,
        )
        counts = report.result.tables["point_counts"].filter(pl.col("phase") != "heels")
        hands = counts.filter(phase="hand")
        seen = np.bincount(hands["points"], hands["count"])
        report.add(
            figures.point_distributions,
            "Hands, pegging and cribs",
            counts,
            f"The commonest hand is {seen.argmax()}, in {hundredths(seen.max() / seen.sum())}% of "
            "those deals. The highest scores are too rare to show. These are not all of a game's "
            "big hands, since its last deals are left out.",
            rows=count_rows(counts, "points", ["player", "role", "phase"], "Deals scoring"),
        )
    missed = (
        f"{stats.setup.player_names[0]} missed {rounded(stats.muggins('missed', 0))} points a game."
    )
    report.add(
        figures.muggins, "Points overlooked", "muggins", missed, across="player", percent=False
    )


def _how_games_end(report: Sections, stats: MatchStatistics) -> None:
    rules, tables, skunks = stats.rules, report.result.tables, stats.rules.skunk_line >= 0
    if skunks:
        report.add(
            figures.skunk_rates,
            "Skunks",
            "sides",
            f"{words.skunks(stats)} A skunk is a loss by {rules.skunk} or more, and each side's "
            "figure is a share of all its games, won or lost.",
            where=_STATISTIC.contains("skunks" if rules.double_skunk_line >= 0 else "^skunks"),
            across="side",
        )
    report.add(
        figures.final_scores,
        "Final scores",
        "final_scores",
        f"{rounded_percent(stats.stink_hole_rate())} of losing sides ended in the stink hole, "
        f"{rules.target - 1}, which is the dot. Each side's losses are shares of all its games.",
        skunks and "Scores left of a dashed line are skunked.",
        rows=count_rows(tables["final_scores"], "score", ["side"], "Games ending on"),
    )
    over, whom = ("", "") if rules.sides == 2 else (" over the runner-up", " of every other side")
    won, usual = tables["margins"].filter(pl.col("margin") > 0), max(PHASES, key=stats.won_in)
    report.add(
        figures.margins,
        "Margins of victory",
        "margins",
        f"A loser ended {rounded(stats.winning_margin())} points behind on average.",
        f"This is how far ahead each side was{over} when it won, as a share of all its games.",
        skunks and f"A margin right of a dashed line is a skunk{whom}.",
        rows=count_rows(won, "margin", ["side"], "Games won by"),
    )
    said = f"{rounded_percent(stats.won_in(usual))} of games were won by the {usual}."
    why = "The first to the target wins at once, so the rest of a last deal is never counted."
    report.add(figures.winning_phases, "How games are won", "phases", said, why)
    said = f"A game took {rounded(stats.deals_per_game())} deals on average, the last one included."
    report.add(
        figures.game_lengths, "Length of a game", "game_lengths", said, where=pl.col("count") > 0
    )
    if skunks:
        scale = tables["game_points"]["scale"][-1]
        earned = rounded(stats.game_points(0, parse_scale(scale)))
        said = f"On the scale {scale}, {stats.names[0]} earns {earned} game points a game."
        why = "A scale gives the points for a win, a skunk and a double skunk."
        report.add(None, "Game points", "game_points", said, why, across="side", percent=False)


def _big_hands(report: Sections, stats: MatchStatistics) -> None:
    if not (sizes := statistics.at_the_table(stats)):
        return
    rows = {size: [statistics.size_name(*size).capitalize()] for size in sizes}
    for one in statistics.big_hands(stats):
        pooled = [statistics.one_game_in(one.games), f"{one.counted:,}"] * (one.player is None)
        rows[one.show, one.least] += [percent(one.games), *pooled]
    headings = [
        "",
        *stats.setup.player_names,
        "Any player",
        "Games, for any player",
        "Times counted",
    ]
    report.add(
        None,
        "Big hands in a whole game",
        "big_hands",
        f"Some player counts a hand of 20 or more in {rounded_percent(sizes['hand', 20].games)} "
        "of games. Every deal is included, but not a hand that the end of the game left unshown.",
        rows=[headings, *rows.values()],
    )


def _course(report: Sections, stats: MatchStatistics) -> None:
    rules, setup, chances = stats.rules, stats.setup, statistics.precise_chances(stats)
    if any(deal > 1 for deal, _ in chances):
        deal = max(deal for deal, _ in chances) // 2 + 1
        level, over = chances.get((deal, 0)), " over the best of the others" * (rules.sides > 2)
        report.add(
            figures.chance_by_lead,
            "What a lead is worth",
            "leads",
            level
            and f"From level scores at deal {deal}, the dealer wins {rounded_percent(level)}.",
            f"Pick a deal and the dealer's lead{over} before it: the cell is how often the "
            f"dealer's side won from there. A cell is blank unless its {stats.level} interval is "
            f"within {100 * statistics.WIDEST_REACH:g} percentage points of it.",
            setup.group > 1 and "To be safe, the intervals count a duplicate group's games as one.",
            setup.series and "Only the first game of each series is counted.",
            not stats.self_play
            and "The players are pooled, so a lead also hints at who is stronger.",
            not stats.self_play and setup.first_deal == "fixed" and "One side always dealt first.",
        )
    for record in stats.part.records[:1]:
        sides, deals = words.sides_of_scores(record, rules), record["deals"]
        rows = [
            (number, stats.names[sides[deal["dealer"] % rules.sides]], stats.names[side], score)
            for number, deal in enumerate(deals, 1)
            for side, score in sorted(zip(sides, deal["scores"], strict=True))
        ]
        table = pl.DataFrame(rows, ["deal", "dealer", "side", "score"], orient="row")
        said = f"The first game of the run took {counted(len(deals), 'deal')}."
        how = "Each step is a score: small ones in the pegging, and larger ones at the show."
        report.add(figures.race, "One game", table, said, how, across="side")


def _settling(report: Sections, stats: MatchStatistics) -> None:
    each = [
        f"{s} won {rounded_percent(r)}" for s, r in zip(stats.names, stats.win_rates, strict=True)
    ]
    alike = stats.self_play and stats.setup.first_deal != "fixed"
    said = f"{listed(each)}.", alike and "These are copies of one player, so any gap is luck."
    report.add(figures.win_rates, "Games won", "sides", *said, where=_STATISTIC.starts_with("win"))
    report.add(
        figures.convergence,
        "As the games add up",
        "convergence",
        f"After {counted(stats.games, 'game')}, the win rate of {stats.names[0]} stands at "
        f"{percent(stats.win_rate(0))}. A hundred times the games make a band a tenth as wide. A "
        f"{stats.level} interval holds for a number of games chosen beforehand: over a whole run, "
        "the band may well stray from the truth somewhere.",
        across="side",
    )


def sections(result: Result[MatchStatistics]) -> list[Section]:
    report = Sections(result)
    for chapter in _who_wins, _points, _how_games_end, _big_hands, _course, _settling:
        chapter(report, result.statistics)
    return report
