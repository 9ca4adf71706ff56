"""The body of a dealer study's report."""

from collections.abc import Iterator
from functools import partial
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
    show,
)
from ...stats.estimates import Estimate
from ..match.statistics import BAND, band_name
from ..shared.result import Result
from . import figures, published, words
from .chart import CRIBS, THROWS
from .chart_figures import club_chart
from .design import BASELINE
from .first_deal import SHOWS, show_band_name, show_name
from .statistics import DealerStatistics

# The label that each table is spread across, on the page.
_ACROSS: dict[str, str] = dict.fromkeys(("board_checks", "targets", "head_starts"), "method")
_ACROSS |= dict.fromkeys(("board", "grid"), "pone_score")
_ACROSS |= {
    "seats": "seat",
    "skill": "statistic",
    "series": "next_deal",
}
_HEADINGS = {"loser": "Loser deals", "alternate": "Deal alternates", "recursion": "Board map"}
_HEADINGS |= {
    "first_dealer_win_rate": "First dealer, against itself",
    "win_rate_against": "Wins against the strategy studied",
    "first_dealer_win_rate_against": "First dealer, in that match",
}


def _wide(table: pl.DataFrame, across: str) -> TextTable:
    down = [c for c in table.columns if c not in (across, "partial", "games", *Estimate._fields)]
    lines: dict[tuple[Any, ...], dict[Any, Estimate]] = {}
    for row in table.iter_rows(named=True):
        estimate = Estimate(*(row[field] for field in Estimate._fields))
        lines.setdefault(tuple(row[column] for column in down), {})[row[across]] = estimate
    columns, of_board = table[across].unique(maintain_order=True).to_list(), across == "pone_score"

    def heading(ours: Any) -> str:
        if isinstance(ours, int):
            return f"Pone on {ours}"
        return _HEADINGS.get(ours, str(ours).replace("_", " ").capitalize())

    def cell(rate: Estimate | None) -> str:
        return f"{hundredths(rate.value)}%" if of_board and rate else percent(rate)

    label = heading if down == ["statistic"] else str
    rows = [[*map(label, key), *(cell(own.get(c)) for c in columns)] for key, own in lines.items()]
    return [list(map(heading, [*down, *columns])), *rows]


class _Report:
    """Each method yields the sections of one subject, as far as their games have been played."""

    def __init__(self, result: Result[DealerStatistics]) -> None:
        self.result, self.stats, self.rules = result, result.statistics, result.rules
        self.found = words.findings_by_table(self.stats)
        self.main, self.side, self.sampled = (
            counted(self.stats.games(name), "game")
            for name in ("main", BASELINE, self.stats.design.sample)
        )

    def section(
        self,
        name: str,
        title: str,
        figure: Any,
        *caption: object,
        where: pl.Expr | bool = True,
        rows: TextTable | None = None,
    ) -> Iterator[Section]:
        """The caption follows what `words` has found of that table."""
        tables = self.result.tables
        if name in tables and len(table := tables[name].filter(where)):
            said, rates = (
                sentences(*self.found.get(name, ()), *caption),
                name not in ("edge", "points"),
            )
            rows = _wide(table, _ACROSS[name]) if name in _ACROSS else rows
            draw = figure and partial(figure, self.result)
            yield Section(
                "club_chart" if name == "holes" else name, title, said, table, draw, rates, rows
            )

    def answer(self) -> Iterator[Section]:
        known = listed([f"{100 * p:g}% ({by})" for by, p in published.FIRST_DEALER_WINS.items()])
        yield from self.section(
            "seats",
            "Who wins, by seat",
            figures.wins_by_seat,
            "The table adds skunks, as shares of all games, doubles included.",
            self.rules == STANDARD and f"Published figures, between people, are {known}.",
        )
        yield from self.section(
            "edge",
            "The dealer's edge in one deal",
            figures.edge_per_deal,
            f"That is from {self.sampled}.",
            words.published_points(self.rules)
            and "Open diamonds are published figures for human play. Chambers does not list heels "
            "apart, so his pegging is set against pegging with heels.",
        )

    def skill(self) -> Iterator[Section]:
        stats, studied = self.stats, self.stats.design.player.name
        each = counted(stats.design.games("skill/"), "game")
        if len(rungs := stats.ladder()) < 2:
            return
        yield from self.section(
            "skill_by_target",
            "The advantage by skill and by target",
            figures.advantage_by_skill,
            f"Each is up to {each} of a player against itself, adjusted for luck where that can be "
            "measured.",
            rows=words.skill_rows(stats),
        )
        yield from self.section(
            "classes",
            "By skill, beside people",
            None,
            f"Each pairing is {each}. The people are online players, A being the strongest "
            f"({published.BY_CLASS_SOURCE}). The grades of club were fitted to those figures, so "
            "their agreement is no independent check.",
            rows=words.class_rows(stats),
        )
        yield from self.section(
            "skill",
            "The players of the ladder",
            None if stats.by_skill else figures.advantage_by_skill,
            self.rules.sides == 2
            and f"By their games against {studied}, {rungs[0].player} is the weakest here and "
            f"{rungs[-1].player} the strongest, though close rates may not bear out the order.",
            f"These rates are as played, in up to {each}, or {self.main} for {studied}.",
            where=pl.col("statistic") != "edge_per_deal",
        )

    def first_deal(self) -> Iterator[Section]:
        stats, rules = self.stats, self.rules
        games = counted(stats.games(stats.first_deals), "game")

        def rows(given: str, name: Any) -> TextTable:
            each = stats.given(given).items()
            cells = [(name(key), [percent(one.wins), f"{one.games:,}"]) for key, one in each]
            return grid(given.capitalize(), ["First dealer wins", "Games"], cells)

        def chance(given: str, key: Any, when: str) -> str | None:
            one = stats.given(given).get(key)
            return one and f"{when}, the first dealer wins {rounded_percent(one.wins)}."

        yield from self.section(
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
        yield from self.section(
            "first_hands",
            "After the first show",
            figures.chance_by_first_hands,
            chance("crib", 0, "With a first crib of 0 or 1"),
            chance("crib", 12, "With one of 12 or 13"),
            f"That is from {games}. A good cut helps every hand, so this is what a score "
            "foretells, and not what its points alone are worth.",
            rows=grid("Points", list(shows), by_band),
        )
        yield from self.section(
            "first_lead",
            "After the first deal",
            figures.chance_by_first_lead,
            chance("lead", 0, "With the scores about level as the crib passes on"),
            f"Leads{' over the best of the others' * (rules.sides > 2)} are in bands of {BAND} "
            f"points, from {games}.",
            rows=rows("lead", band_name),
        )

    def board(self) -> Iterator[Section]:
        stats, target = self.stats, self.rules.target

        def every(step: int) -> pl.Expr:
            return (pl.col("dealer_score") % step == 0) & (pl.col("pone_score") % step == 0)

        coarse, cell = (
            20 * -(-target // 121) if target > 20 else 4,
            self.result.run.settings["grid"] or 1,
        )
        if stats.board:
            level = stats.board.values[..., 0].diagonal()
            reach = 100 * np.diff(np.sort(stats.board.bounds())).max()
            yield from self.section(
                "board",
                "The board map",
                figures.board_map,
                f"With the scores level, the dealer's chance runs from {hundredths(level.min())}% "
                f"(on {level.argmin()}) to {hundredths(level.max())}% (on {level.argmax()}). Blue "
                "favours the dealer, and the lines wave because so much hangs on who will count "
                f"first in the last deal. The map is worked back from the deals of {self.sampled}.",
                stats.map_is_doubted and f"{words.doubt(stats)}, so it is an approximation.",
                f"The widest interval reaches {reach:.{decimals(reach)}f} percentage points from "
                "its estimate. The table here is a sample of the full one.",
                where=every(coarse),
            )
        yield from self.chart()
        yield from self.section(
            "board_checks",
            "The map against direct simulation",
            figures.board_checks,
            f"Each is the map's chance for the dealer (starred), less the share won of {self.side} "
            "played out from there. These intervals hold for all the positions at once.",
        )
        yield from self.section(
            "grid",
            "The board, simulated",
            figures.simulated_map,
            f"The dealer's share of up to {stats.design.games('grid/'):,} games played out from "
            "each position. This holds however the players use the score. The table here is a "
            "sample of the full one.",
            where=every(cell * max(1, coarse // cell)),
        )

    def chart(self) -> Iterator[Section]:
        if not (chart := self.stats.chart):
            return
        chambers, best = (
            words.chambers_holes(self.rules),
            [one.best_hole for one in chart.stretches],
        )
        rows = [["Holes", "Best hole", "Dealer wins"]]
        for first, last, hole, wins in chart.stretches:
            rows.append([f"{first} to {last}", words.hole_in_words(hole), percent(wins)])
        if chambers:
            rows[0] += ["Chambers's hole", "Dealer wins"]
            for row, hole in zip(rows[1:], chambers, strict=True):
                row += [str(hole), percent(chart.from_level[hole])]
        yield from self.section(
            "holes",
            "A chart for the club table",
            club_chart,
            "With the scores level, the deal is worth most from the holes "
            f"{listed(list(map(words.hole_in_words, best)))}, by {words.by_the_map(self.stats)}.",
            "A range in brackets holds the holes that these games cannot tell from the best.",
            chambers and "Chambers's are holes to reach with the deal, which is another question.",
            "To print this as a page of its own, run the study with --chart chart.pdf.",
            rows=rows,
        )
        own = {
            "-".join(throw): mean
            for (whose, throw), mean in chart.cribs.items()
            if whose == CRIBS[0]
        }
        richest = max(own, key=own.__getitem__)
        caption = (
            f"The throw that does most for one's own crib is {richest}, which makes it "
            f"{rounded(own[richest])} points. Every pair in every hand of {self.side} was scored "
            "with the throw that the other player really made, and the real starter. Suits are as "
            "they were dealt, so flushes and nobs are averaged in."
        )
        cells = [
            ("-".join(t), [show(chart.cribs.get((whose, t))) for whose in CRIBS]) for t in THROWS
        ]
        rows, table = grid("Throw", ["Your crib", "Their crib"], cells), self.result.tables["cribs"]
        yield Section("cribs", "The crib of each throw", caption, table, rows=rows)

    def rules_changed(self) -> Iterator[Section]:
        stats, lead = self.stats, self.stats.lead_in_points()
        how = sentences(
            stats.board and f"The line is {words.by_the_map(stats)}.",
            stats.map_is_doubted and "For this player it is an approximation.",
            f"Each dot is {self.side} played out, or {self.main} for the study's own rules.",
        )
        yield from self.section(
            "targets",
            "The advantage and the target",
            figures.advantage_by_target,
            "The target decides who is likely to hold the last crib, so the rate can rise as well "
            f"as fall. {how}",
            where=pl.col("target").is_in(list(stats.design.targets)) | (pl.col("target") % 10 == 1),
        )
        few = pl.col("head_start") <= figures.MOST_HEAD_START
        yield from self.section(
            "head_starts", "A fair head start", figures.head_start, how, where=few
        )
        yield from self.section(
            "order",
            "Leading, and showing first",
            figures.order_of_play,
            lead and f"In one deal, leading is worth {rounded(lead, signed=True)} points to pone.",
            "The gain is for this player and target: with others even its sign can differ.",
            where=pl.col("statistic") == "win_rate_gained",
        )
        yield from self.section(
            "series",
            "What is left over a series",
            figures.advantage_over_series,
            "On the scale 1/1/1 every win counts one, and on 1/2/3 a skunk counts two and a double "
            "skunk three.",
            self.rules.sides == 2 and "First to 4 wins is best of 7.",
        )

    def published_points(self) -> Iterator[Section]:
        dealer, total = (
            self.stats.points("total", 0),
            words.published_points(self.rules).get("total"),
        )
        if total:  # The summary has all the rest.
            yield from self.section(
                "points",
                "Points a deal, beside published figures",
                None,
                f"The dealer scores {rounded(dealer)} points a deal here, where people are "
                f"reported to score {total.dealer}. These are the deals of {self.sampled} that "
                f"begin {FAR_FROM_TARGET} or more from the target.",
                where=pl.col("published").is_not_null(),
            )


def sections(result: Result[DealerStatistics]) -> Iterator[Section]:
    of = _Report(result)
    for subject in (
        of.answer,
        of.skill,
        of.first_deal,
        of.board,
        of.rules_changed,
        of.published_points,
    ):
        yield from subject()
