"""The chart for the club table, in a dealer study's report."""

from collections.abc import Iterator

from ...render.sections import Section, figure_section
from ...render.wording import counted, percent, sentences, show
from ..shared.result import Result
from .chart import CRIBS, THROWS
from .chart_figures import club_chart
from .design import BASELINE
from .statistics import DealerStatistics
from .words import by_the_map, chambers_holes, hole_in_words


def chart_sections(result: Result[DealerStatistics]) -> Iterator[Section]:
    stats = result.statistics
    if not (chart := stats.chart):
        return
    chambers = chambers_holes(stats.rules)
    rows = [["Holes", "Best hole", "Dealer wins"]]
    rows += [
        [
            f"{one.first_hole} to {one.last_hole}",
            hole_in_words(one.best_hole),
            percent(one.win_rate),
        ]
        for one in chart.stretches
    ]
    if chambers:
        rows[0] += ["Chambers's hole", "Dealer wins"]
        for row, hole in zip(rows[1:], chambers, strict=True):
            row += [str(hole), percent(chart.from_level[hole])]
    caption = sentences(
        "A page to print. Its upper half has the hole in each stretch of the board from which the "
        f"dealer does best with the scores level, by {by_the_map(stats)}.",
        "A range in brackets holds the holes that these games cannot tell from the best.",
        chambers
        and "Chambers's are holes to reach with the deal, which is another thing than the best "
        "hole to deal from.",
        "For a page of its own, run the study with --chart chart.pdf, or criblab report with "
        "--format pdf.",
    )
    title, table = "A chart for the club table", result.tables["holes"]
    yield figure_section(result, club_chart, title, caption, table, rows)
    caption = (
        "The lower half of the chart, with its intervals. Every pair in every hand of "
        f"{counted(stats.games(BASELINE), 'game')} was scored with the throw that the other player "
        "really made, and the real starter. Suits are as they were dealt, so flushes and nobs are "
        "averaged in."
    )
    rows = [["Throw", "Your crib", "Their crib"]]
    rows += [
        ["-".join(throw), *(show(chart.cribs.get((whose, throw))) for whose in CRIBS)]
        for throw in THROWS
    ]
    yield Section("cribs", "The crib of each throw", caption, result.tables["cribs"], rows=rows)
