"""The body of a dealer study's report."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl

from ....sim.game.rules import STANDARD
from ....sim.observers.tally_names import FAR_FROM_TARGET
from ...render.sections import Section, TextTable, grid
from ...render.wording import (
    counted,
    decimals,
    hundredths,
    listed,
    percent,
    rounded,
    rounded_percent,
    sentences,
)
from ..experiment.sections import Sections
from ..match.statistics import BAND, band_name
from ..shared.result import Result
from . import figures, published, words
from .chart_figures import club_chart
from .design import BASELINE
from .statistics import SHOWS, DealerStatistics, show_band_name, show_name

Add = Callable[..., None]
_HEADINGS = {"loser": "Loser deals", "alternate": "Deal alternates", "recursion": "Board map"}
_HEADINGS |= {"own": "Your crib", "opponents": "Their crib"}
_HEADINGS |= {
    "first dealer win rate": "First dealer, against itself",
    "win rate against": "Wins against the strategy studied",
    "first dealer win rate against": "First dealer, in that match",
}
# The label that each table is spread across, on the page.
_ACROSS: dict[str, str] = dict.fromkeys(("board_checks", "targets", "head_starts"), "method")
_ACROSS |= {"seats": "seat", "skill": "statistic", "series": "next_deal"}


def _heading(ours: str) -> str:
    return _HEADINGS.get(ours, ours.capitalize())


def _sample(chances: dict[tuple[int, ...], float], step: int) -> TextTable:
    """Of the chances by the dealer's score and pone's, those at every `step`-th."""
    scores = sorted({score for pair in chances for score in pair if not score % step})
    cells = {pair: f"{hundredths(chance)}%" for pair, chance in chances.items()}
    rows = [(str(a), [cells.get((a, b), "–") for b in scores]) for a in scores]
    return grid("Dealer's score", [f"Pone on {score}" for score in scores], rows)


def _seats(add: Add, stats: DealerStatistics) -> None:
    known = listed([f"{100 * p:g}% ({by})" for by, p in published.FIRST_DEALER_WINS.items()])
    add(
        "seats",
        "Who wins, by seat",
        figures.wins_by_seat,
        stats.rules == STANDARD and f"Published figures, between people, are {known}.",
    )


def _edge(add: Add, stats: DealerStatistics) -> None:
    add(
        "edge",
        "The dealer's edge in one deal",
        figures.edge_per_deal,
        words.published_points(stats.rules)
        and "Open diamonds are published figures for human play. Chambers does not list heels "
        "apart, so his pegging is set against pegging with heels.",
    )


def _skill(add: Add, stats: DealerStatistics) -> None:
    studied = stats.design.player.name
    each, met = (counted(stats.design.games(kind), "game") for kind in ("skill/", "classes/"))
    if len(rungs := stats.ladder()) < 2:
        return
    add(
        "skill_by_target",
        "The advantage by skill and by target",
        figures.advantage_by_skill,
        f"Each is up to {each} of a player against itself, adjusted for luck where that can be "
        "measured.",
        rows=words.skill_rows(stats),
    )
    add(
        "classes",
        "By skill, compared with people",
        None,
        f"Each pairing is {met}. The people are online players, A being the strongest "
        f"({published.BY_CLASS_SOURCE}). The grades of club were fitted to those figures, so "
        "their agreement is no independent check.",
        rows=words.class_rows(stats),
    )
    add(
        "skill",
        "The players of the ladder",
        None if stats.by_skill else figures.advantage_by_skill,
        stats.rules.sides == 2
        and f"{rungs[0].player} won least against {studied}, and {rungs[-1].player} most, though "
        "close rates may not bear out the order.",
        f"These rates are as played, in up to {each}, or {words.played(stats)} for {studied}.",
        where=pl.col("statistic") != "edge_per_deal",
    )


def _first_deal(add: Add, stats: DealerStatistics) -> None:
    rules = stats.rules
    games = counted(stats.games(stats.first_deals), "game")

    def rows(given: str, name: Any) -> TextTable:
        each = stats.given(given).items()
        cells = [(name(key), [percent(one.wins), f"{one.games:,}"]) for key, one in each]
        return grid(given.capitalize(), ["First dealer wins", "Games"], cells)

    def chance(given: str, key: Any, when: str) -> str | None:
        one = stats.given(given).get(key)
        return one and f"{when}, the first dealer wins {rounded_percent(one.wins)}."

    add(
        "first_starter",
        "After the first cut",
        figures.chance_by_starter,
        chance("starter", "J", "When the first starter is a jack"),
        f"Over all the {games}, it wins {rounded_percent(stats.wins(stats.first_deals))}.",
        rows=rows("starter", lambda rank: rank.replace("T", "10")),
    )
    shows = {show_name(one, rules).capitalize(): stats.given(one) for one in SHOWS}
    by_band = [
        (
            show_band_name(k),
            [percent(own[k].wins if k in own else None) for own in shows.values()],
        )
        for k in sorted(set().union(*shows.values()))
    ]
    add(
        "first_hands",
        "After the first show",
        figures.chance_by_first_hands,
        chance("crib", 0, "With a first crib of 0 or 1"),
        chance("crib", 12, "With one of 12 or 13"),
        f"That is from {games}. A good cut helps every hand, so this is what a score "
        "foretells, and not what its points alone are worth.",
        rows=grid("Points", list(shows), by_band),
    )
    add(
        "first_lead",
        "After the first deal",
        figures.chance_by_first_lead,
        chance("lead", 0, "With the scores about level as the crib passes on"),
        f"Leads{' over the best of the others' * (rules.sides > 2)} are in bands of {BAND} "
        f"points, from {games}.",
        rows=rows("lead", band_name),
    )


def _coarse(stats: DealerStatistics) -> int:
    """The step between the scores that a page's table of the board shows."""
    return 20 * -(-stats.rules.target // 121) if stats.rules.target > 20 else 4


def _board(add: Add, stats: DealerStatistics) -> None:
    if stats.board:
        level = stats.board.values[..., 0].diagonal()
        reach = 100 * np.diff(np.sort(stats.board.bounds())).max()
        add(
            "board",
            "The board map",
            figures.board_map,
            f"With the scores level, the dealer's chance runs from {hundredths(level.min())}% "
            f"(on {level.argmin()}) to {hundredths(level.max())}% (on {level.argmax()}). Blue "
            "favours the dealer, and the lines wave because so much hangs on who will count "
            "first in the last deal. The map is worked back from the deals of "
            f"{words.played(stats, stats.design.sample)}.",
            stats.map_is_doubted and f"{words.doubt(stats)}, so it is an approximation.",
            f"The widest interval reaches {reach:.{decimals(reach)}f} percentage points from "
            "its estimate.",
            rows=_sample(dict(np.ndenumerate(stats.board.values[..., 0])), _coarse(stats)),
        )


def _board_played_out(add: Add, stats: DealerStatistics) -> None:
    cell = stats.design.run.settings["grid"] or 1
    add(
        "board_checks",
        "The map against direct simulation",
        figures.board_checks,
        "Each is the map's chance for the dealer (starred), minus the share won of "
        f"{words.played(stats, BASELINE)} played out from there. These intervals hold for all the "
        "positions at once.",
    )
    played = {start.scores: one.value for start, one in stats.simulated(stats.design.grid).items()}
    add(
        "grid",
        "The board, simulated",
        figures.simulated_map,
        f"The dealer's share of up to {stats.design.games('grid/'):,} games played out from "
        "each position. This holds however the players use the score.",
        rows=_sample(played, cell * max(1, _coarse(stats) // cell)),
    )


def _chart(add: Add, stats: DealerStatistics) -> None:
    if not (chart := stats.chart):
        return
    chambers, best = (
        words.chambers_holes(stats.rules),
        [one.best_hole for one in chart.stretches],
    )
    rows = [["Holes", "Best hole", "Dealer wins"]]
    for first, last, hole, wins in chart.stretches:
        rows.append([f"{first} to {last}", words.hole_in_words(hole), percent(wins)])
    if chambers:
        rows[0] += ["Chambers's hole", "Dealer wins"]
        for row, hole in zip(rows[1:], chambers, strict=True):
            row += [str(hole), percent(chart.from_level[hole])]
    add(
        "holes",
        "A chart for the club table",
        club_chart,
        "With the scores level, the deal is worth most from the holes "
        f"{listed(list(map(words.hole_in_words, best)))}, by {words.by_the_map(stats)}.",
        "A range in brackets holds the holes that these games cannot tell from the best.",
        chambers and "Chambers's are holes to reach with the deal, which is another question.",
        "To print this as a page of its own, run the study with --chart chart.pdf.",
        name="club_chart",
        rows=rows,
    )
    mean, throw = max(
        (mean, throw) for (whose, throw), mean in chart.cribs.items() if whose == "own"
    )
    add(
        "cribs",
        "The crib of each throw",
        None,
        f"The throw that does most for one's own crib is {'-'.join(throw)}, which makes it "
        f"{rounded(mean)} points. Every pair in every hand of {words.played(stats, BASELINE)} was "
        "scored with the throw that the other player really made, and the real starter. Suits are "
        "as they were dealt, so flushes and nobs are averaged in.",
        across="crib",
    )


def _rules_changed(add: Add, stats: DealerStatistics) -> None:
    lead = stats.lead_in_points()
    how = sentences(
        stats.board and f"The line is {words.by_the_map(stats)}.",
        stats.map_is_doubted and "For this player it is an approximation.",
        f"Each dot is {words.played(stats, BASELINE)} played out, or {words.played(stats)} for "
        "the study's own rules.",
    )
    add(
        "targets",
        "The advantage and the target",
        figures.advantage_by_target,
        "The target decides who is likely to hold the last crib, so the rate can rise as well "
        f"as fall. {how}",
        where=pl.col("target").is_in(list(stats.design.targets)) | (pl.col("target") % 10 == 1),
    )
    few = pl.col("head_start") <= figures.MOST_HEAD_START
    add("head_starts", "A fair head start", figures.head_start, how, where=few)
    add(
        "order",
        "Leading, and showing first",
        figures.order_of_play,
        lead and f"In one deal, leading is worth {rounded(lead, signed=True)} points to pone.",
        "The gain is for this player and target: with others even its sign can differ.",
        where=pl.col("statistic") == "win_rate_gained",
    )
    add(
        "series",
        "The advantage over a series",
        figures.advantage_over_series,
        "On the scale 1/1/1 every win counts one, and on 1/2/3 a skunk counts two and a double "
        "skunk three.",
        stats.rules.sides == 2 and "First to 4 wins is best of 7.",
    )


def _published_points(add: Add, stats: DealerStatistics) -> None:
    dealer, total = (
        stats.points("total", 0),
        words.published_points(stats.rules).get("total"),
    )
    if total:  # The summary has all the rest.
        add(
            "points",
            "Points a deal, compared with published figures",
            None,
            f"The dealer scores {rounded(dealer)} points a deal here, where people are "
            f"reported to score {total.dealer}. These are the deals of "
            f"{words.played(stats, stats.design.sample)} that begin {FAR_FROM_TARGET} or more "
            "from the target.",
            where=pl.col("published").is_not_null(),
        )


def sections(result: Result[DealerStatistics]) -> list[Section]:
    """Those whose games have been played. A caption begins with what `words` found in its table."""
    report, found = Sections(result), words.findings_by_table(result.statistics)

    def add(table: str, title: str, figure: Any, *caption: object, **how: Any) -> None:
        how = {"name": table, "across": _ACROSS.get(table, ""), "heading": _heading} | how
        rates = table not in ("edge", "points", "cribs")
        report.add(figure, title, table, *found.get(table, ()), *caption, percent=rates, **how)

    first = _edge, _board, _skill, _seats, _first_deal
    for subject in *first, _chart, _board_played_out, _rules_changed, _published_points:
        subject(add, result.statistics)
    return report
