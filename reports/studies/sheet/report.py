"""The figures and the sections of a score sheet's report."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...render import style
from ...render.sections import Section, figure_section
from ...stats.estimates import Estimate
from ..shared.result import Result
from . import words
from .statistics import MARGIN_STEP, Compared, SheetStatistics

_MOST_LINES = 4


@style.styled
def sheet_lead(result: Result[SheetStatistics], ax: Axes | None = None) -> Figure:
    """A player's wins over an equal's, game by game, in the band that luck alone would fill."""
    stats, ax = result.statistics, style.axes(ax)
    busiest = sorted(stats.players, key=lambda name: -stats.players[name].games)[:_MOST_LINES]
    names = [stats.leader] if len(stats.players) == 2 else busiest
    reach = np.append(0, stats.lead(busiest[0])[1])
    band = ax.fill_between(range(len(reach)), -reach, reach, color=style.faint(), lw=0)
    lines = [
        (ax.plot(np.append(0, stats.lead(name)[0]), color=style.colour(k), lw=1.4)[0], label)
        for k, (name, label) in enumerate(zip(names, style.labels(names, 14, 1), strict=True))
    ]
    style.legend(ax, [*lines, (band, f"{stats.level} of equals")])
    style.reference_line(ax, 0, vertical=False)
    ax.set(xlabel="Games played", ylabel="Wins more than an equal's", xlim=(0, len(reach) - 1))
    style.whole_axis(ax.xaxis)
    return style.figure_of(ax)


def _beside_equals(
    ax: Axes | None, figure: Compared, title: str, others: dict[str, Estimate | None]
) -> Figure:
    rows = {"The sheet": figure.found, **others, "Equals": figure.equals}
    shades = [style.colour(0), *[style.ink()] * len(others), style.colour(1)]
    ax = style.interval_plot(ax, rows, title, shades, percent=True, reference=figure.equals.value)
    return style.figure_of(ax)


@style.styled
def sheet_first_crib(result: Result[SheetStatistics], ax: Axes | None = None) -> Figure:
    """How often the first dealer won, in all and for each player."""
    stats = result.statistics
    if not stats.first_crib:
        return style.nothing_to_draw(ax, words.first_crib(stats))
    each = zip(style.labels(list(stats.players), 14, 1), stats.players.values(), strict=True)
    rows = {f"{name},\ndealing first": one.dealing_first for name, one in each}
    return _beside_equals(ax, stats.first_crib, "Games won by the first dealer", rows)


@style.styled
def sheet_skunks(result: Result[SheetStatistics], ax: Axes | None = None) -> Figure:
    """The share of games that ended in a skunk."""
    stats = result.statistics
    if not stats.skunk_rate:
        return style.nothing_to_draw(ax, words.skunks(stats))
    return _beside_equals(ax, stats.skunk_rate, "Games that end in a skunk", {})


@style.styled
def sheet_margins(result: Result[SheetStatistics], ax: Axes | None = None) -> Figure:
    """The winning margins, with those of equals as an outline."""
    stats = result.statistics
    if not stats.margin:
        return style.nothing_to_draw(ax, "The sheet does not give the scores.")
    ax, (least, most, found, expected) = style.axes(ax), np.array(stats.margin_bands).T
    bars = ax.bar((least + most) / 2, found, 0.85 * MARGIN_STEP, color=style.colour(0), alpha=0.8)
    outline = ax.stairs(
        expected, np.append(least, most[-1] + 1) - 0.5, color=style.colour(1), lw=1.4
    )
    style.legend(ax, [(bars, "The sheet"), (outline, "Equals")], pad=1.2)
    if 0 <= stats.rules.skunk_line >= stats.rules.target - most[-1]:
        style.reference_line(ax, stats.rules.target - stats.rules.skunk_line - 0.5, "skunks →")
    ax.set(xlabel=f"Winning margin, in steps of {MARGIN_STEP}", ylabel="Games")
    style.whole_axis(ax.yaxis)
    style.grid(ax)
    return style.figure_of(ax)


@style.styled
def sheet_streaks(result: Result[SheetStatistics], ax: Axes | None = None) -> Figure:
    """Each player's longest run of wins, on the range of an equal's."""
    stats = result.statistics
    ax = style.axes(ax, style.rows_height(len(stats.players)) + 0.3)
    rows, streaks = range(len(stats.players)), [one.streak for one in stats.players.values()]
    low, high = np.array([one.usual for one in streaks]).T
    usual = ax.barh(rows, high - low + 0.6, 0.5, low - 0.3, color=style.faint())
    [dots] = ax.plot([one.longest for one in streaks], rows, "o", color=style.colour(0))
    style.legend(ax, [(dots, "The sheet"), (usual, f"{stats.level} of equals")])
    ax.set_yticks(rows, style.labels(list(stats.players)))
    ax.set(xlabel="Most wins in a row", ylim=(len(rows) - 0.5, -0.5))
    ax.set_xlim(0, max(*high, *(one.longest for one in streaks)) + 1)
    style.rows_axis(ax)
    style.whole_axis(ax.xaxis)
    return style.figure_of(ax)


def sections(result: Result[SheetStatistics]) -> Iterator[Section]:
    stats, tables = result.statistics, result.tables
    caption = (
        f"{words.who_is_better(stats)} The band holds at each point by itself, so the line of an "
        "equal often leaves it for a while."
    )
    rows = words.summary(stats)[0]
    yield figure_section(result, sheet_lead, "Who is better", caption, tables["players"], rows)
    if stats.first_crib:
        caption, table = words.first_crib(stats), tables["win_rates"]
        yield figure_section(
            result, sheet_first_crib, "The first crib", caption, table, percent=True
        )
    if stats.margin:
        caption, table = words.margins(stats), tables["margins"]
        cells = ([f"{a} to {b}", f"{n:,}", f"{e:,.1f}"] for a, b, n, e in stats.margin_bands)
        rows = [["Margin", "Games", "Between equals"], *cells]
        yield figure_section(result, sheet_margins, "Margins", caption, table, rows)
    if stats.skunk_rate:
        table = tables["overall"].filter(pl.col("statistic") == "skunk_rate")
        yield figure_section(
            result, sheet_skunks, "Skunks", words.skunks(stats), table, percent=True
        )
    yield figure_section(result, sheet_streaks, "Streaks", words.streaks(stats), tables["streaks"])
