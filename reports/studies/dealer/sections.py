"""The body of a dealer study's report."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from ....sim.game.rules import STANDARD
from ....sim.observers.tally_names import FAR_FROM_TARGET
from ...render.sections import Section, TextTable
from ...render.wording import counted, decimals, hundredths, listed, rounded, sentences, show
from ...stats.estimates import Estimate
from ..shared.result import Result
from . import figures, published
from .chart_sections import chart_sections
from .design import BASELINE
from .first_deal_sections import first_deal_sections
from .statistics import DealerStatistics
from .words import by_the_map, doubt, findings_by_table, published_points

# The label that each table is spread across, on the page.
_ACROSS: dict[str, str] = dict.fromkeys(("board_checks", "targets", "head_starts"), "method")
_ACROSS |= dict.fromkeys(("board", "grid"), "pone_score")
_ACROSS |= {"seats": "seat", "skill": "statistic", "series": "next_deal"}

_HEADINGS = {"loser": "Loser deals", "alternate": "Deal alternates", "recursion": "Board map"}
_HEADINGS |= {
    "first_dealer_win_rate": "First dealer, against itself",
    "win_rate_against": "Wins against the strategy studied",
    "first_dealer_win_rate_against": "First dealer, in that match",
}


def _wide(table: pl.DataFrame, name: str, percent: bool) -> TextTable | None:
    if not (across := _ACROSS.get(name)):
        return None
    hidden = across, "partial", "games", *Estimate._fields
    down = [column for column in table.columns if column not in hidden]
    lines: dict[tuple[Any, ...], dict[Any, Estimate]] = {}
    for row in table.iter_rows(named=True):
        estimate = Estimate(*(row[field] for field in Estimate._fields))
        lines.setdefault(tuple(row[column] for column in down), {})[row[across]] = estimate
    columns = table[across].unique(maintain_order=True).to_list()

    def words(ours: Any) -> str:
        return _HEADINGS.get(ours, str(ours).replace("_", " ").capitalize())

    def cell(estimate: Estimate | None) -> str:
        whole = across == "pone_score" and estimate and f"{hundredths(estimate.value)}%"
        return whole or show(estimate, "%" if percent else "")

    headings = [
        *map(words, down),
        *(f"Pone on {c}" if isinstance(c, int) else words(c) for c in columns),
    ]
    label = words if down == ["statistic"] else str
    return [
        headings,
        *([*map(label, key), *(cell(line.get(c)) for c in columns)] for key, line in lines.items()),
    ]


def sections(result: Result[DealerStatistics]) -> Iterator[Section]:
    """Those whose games have been played."""
    stats, tables, found = (
        result.statistics,
        result.tables,
        findings_by_table(result.statistics),
    )

    def section(
        name: str,
        title: str,
        caption: str,
        figure: Callable[..., Any] | None,
        rows: pl.Expr | bool = True,
        percent: bool = True,
    ) -> Iterator[Section]:
        if name in tables and len(table := tables[name].filter(rows)):
            draw, rows_shown = figure and partial(figure, result), _wide(table, name, percent)
            said = " ".join([caption, *found.get(name, ())])
            yield Section(name, title, said, table, draw, percent, rows_shown)

    standard, studied = result.rules == STANDARD, stats.design.player.name
    main, side = counted(stats.main.games, "game"), counted(stats.games(BASELINE), "game")
    sampled = counted(stats.games(stats.design.sample), "game")
    known = listed([f"{100 * p:g}% ({by})" for by, p in published.FIRST_DEALER_WINS.items()])
    yield from section(
        "seats",
        "Who wins, by seat",
        sentences(
            f"These are {main} played out.",
            "Every seat plays the same way, so an interval clear of the dashed line shows the "
            "worth of the seat. The table adds skunks, as shares of all games, doubles included.",
            standard and f"Published figures for the first dealer, between people, are {known}.",
        ),
        figures.wins_by_seat,
    )
    yield from section(
        "edge",
        "The dealer's edge in one deal",
        sentences(
            f"The dealer's points less an opponent's, by where they are scored, in {sampled}.",
            published_points(result.rules)
            and "Open diamonds are published figures for human play. Chambers does not list heels "
            "apart, so his pegging is set against pegging with heels.",
        ),
        figures.edge_per_deal,
        percent=False,
    )
    if published_points(result.rules):  # the summary has all the rest
        yield from section(
            "points",
            "Points a deal, beside published figures",
            f"What each player scores in a deal that begins {FAR_FROM_TARGET} or more from the "
            f"target, over {sampled}, and what people are reported to.",
            None,
            pl.col("published").is_not_null(),
            percent=False,
        )

    yield from first_deal_sections(result)

    step = 10 * -(-result.rules.target // 121) if result.rules.target > 20 else 2
    coarse = (pl.col("dealer_score") % (2 * step) == 0) & (pl.col("pone_score") % (2 * step) == 0)
    caveat = (
        f"{doubt(stats)}, so this is an approximation: it assumes the play far from the target "
        "throughout."
        if stats.map_is_doubted
        else "For players who look at the score, it would be an approximation."
    )
    bounds = stats.board.bounds() if stats.board else np.zeros(3)
    reach = 100 * np.diff(np.sort(bounds)).max()
    yield from section(
        "board",
        "The board map",
        "The dealer's chance of winning as a deal begins, from every score against every score: "
        "blue favours the dealer and orange pone. The lines wave because so much hangs on who "
        f"will count first in the last deal. It is not played out, but worked back from the deals "
        f"of {sampled}. {caveat} The widest interval reaches "
        f"{reach:.{decimals(reach)}f} percentage points from its estimate. The table here is a "
        "sample of the full one.",
        figures.board_map,
        coarse,
    )
    yield from chart_sections(result)
    yield from section(
        "board_checks",
        "The map against direct simulation",
        "The map's chance for the dealer (starred), less the share won of "
        f"{side} played out from that position. These intervals hold for all the positions "
        "at once.",
        figures.board_checks,
    )
    cell = result.run.settings["grid"] or 1
    every = cell * max(1, 2 * step // cell)
    yield from section(
        "grid",
        "The board, simulated",
        f"The dealer's share of up to {stats.design.games('grid/'):,} games played out from each "
        "position. "
        "This holds however the players use the score. The table here is a sample of the full one.",
        figures.simulated_map,
        (pl.col("dealer_score") % every == 0) & (pl.col("pone_score") % every == 0),
    )

    how = sentences(
        stats.board and f"The line is {by_the_map(stats)}.",
        stats.map_is_doubted and "For this player it is an approximation.",
        f"Each dot, with its interval, is {side} played out, or {main} for the study's own rules.",
    )
    yield from section(
        "targets",
        "The advantage and the target",
        "The first dealer's win rate from level scores, in games to each target. The target "
        "decides who is likely to hold the last crib, so the rate can rise as well as fall. "
        f"{how}",
        figures.advantage_by_target,
        pl.col("target").is_in(list(stats.design.targets)) | (pl.col("target") % 10 == 1),
    )
    yield from section(
        "head_starts",
        "A fair head start",
        "The first dealer's win rate when every other side starts some points ahead. Where it "
        f"meets the dashed line, the first dealer has an even share. {how}",
        figures.head_start,
        pl.col("head_start") <= figures.MOST_HEAD_START,
    )
    lead = stats.lead_in_points()
    yield from section(
        "order",
        "Leading, and showing first",
        sentences(
            "Each rule is set against a game on the same cards in which the dealer always leads, "
            "or always counts first. The gain is for this player and target: with others even its "
            "sign can differ.",
            lead
            and f"Within one deal, the lead is worth {rounded(lead, signed=True)} points to pone, "
            "net.",
        ),
        figures.order_of_play,
        pl.col("statistic") == "win_rate_gained",
    )
    if len(stats.ladder()) > 1:
        classes = listed([f"{100 * p:.1f}% ({name})" for name, p in published.BY_CLASS.items()])
        yield from section(
            "skill",
            "The advantage and skill",
            sentences(
                "The first dealer's win rate when each player meets itself, "
                f"in {side} played out, or {main} for {studied}. Where intervals "
                "overlap widely, these games show no effect of skill.",
                result.rules.sides == 2
                and f"Rows are in the order of their measured win rates against {studied}, lowest "
                "first, which close rates may not bear out. The table has those rates.",
                standard
                and f"Between online players of one class, A being the strongest, it is {classes} "
                f"({published.BY_CLASS_SOURCE}).",
            ),
            figures.advantage_by_skill,
            pl.col("statistic") != "edge_per_deal",
        )
    yield from section(
        "series",
        "What is left over a series",
        sentences(
            "The chance that whoever deals first in the first game takes the series, worked out "
            "from how single games end. On the scale 1/1/1 every win counts one, and on 1/2/3 a "
            "skunk counts two and a double skunk three.",
            result.rules.sides == 2
            and "First to 4 wins is best of 7. When only wins count, the two ways of passing the "
            "deal give exactly the same chance.",
        ),
        figures.advantage_over_series,
    )
