"""The chart for the club table: one page, laid out in inches from its top left corner."""

from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from ....sim.game.tokens import RANK_LETTERS
from ...render import style
from ...render.palette import mix
from ...render.wording import hundredths, sentences
from ...stats.precision import reach
from ..shared.result import Result
from .chart import CRIBS, ClubChart
from .design import BASELINE
from .statistics import DealerStatistics
from .words import chambers_holes, doubt, hole_in_words

# As narrow as A4 and as short as US Letter, so that it prints whole on both.
WIDTH, HEIGHT, MARGIN = 8.27, 11.0, 0.55
_RIGHT = WIDTH - MARGIN
# Where the plot of the holes begins, so that the table under it can have its names to the left.
_PLOT_LEFT = 2.35
_GUTTER = 0.27
_CELL = (_RIGHT - MARGIN - _GUTTER) / 2 / 14
_CELL_HEIGHT = 0.262
# The shading of a crib runs between these means.
_PALEST, _DEEPEST = 3.0, 9.5


class _Page:
    """On the user's axes the whole page is scaled to fit, with its type."""

    def __init__(self, ax: Axes | None) -> None:
        self.ax = ax = ax or style.Plot((WIDTH, HEIGHT)).add_axes((0, 0, 1, 1))
        box = ax.get_window_extent()
        self.scale = min(box.width / WIDTH, box.height / HEIGHT) / style.figure_of(ax).dpi
        ax.set(xlim=(0, WIDTH), ylim=(HEIGHT, 0), aspect="equal")
        ax.set_axis_off()

    def write(self, x: float, y: float, words: str, size: float = 10, **how: Any) -> None:
        look: dict[str, Any] = {"va": "center_baseline", "linespacing": 1.35, **how}
        self.ax.text(x, y, words, size=size * self.scale, **look)

    def rule(self, y: float, width: float = 0.6, shade: str = "") -> None:
        self.ax.plot([MARGIN, _RIGHT], [y, y], color=shade or style.ink(), lw=width * self.scale)

    def heading(self, y: float, title: str, words: str) -> None:
        self.write(MARGIN, y, title, 13.5, weight="bold")
        self.write(MARGIN, y + 0.17, fill(words, 108), 9.2, va="top")


@style.styled
def club_chart(result: Result[DealerStatistics], ax: Axes | None = None) -> Figure:
    """A page for the club table: where the deal is worth most, and the crib of each throw.

    It needs a run with two players. It prints on A4 and on US Letter.
    """
    stats = result.statistics
    chart, page = stats.required_chart(), _Page(ax)
    page.write(MARGIN, 0.68, "The deal and the crib", 23, weight="bold")
    page.write(_RIGHT, 0.73, f"Cribbage to {stats.rules.target}", 11, ha="right")
    page.rule(0.97, 1.6)
    pones = chart.pones_holes
    page.heading(
        1.24,
        "Where the deal is worth most",
        sentences(
            "The dealer's chance of winning the game when a deal begins with both pegs in the same "
            "hole. It rises and falls with who will count first at the end.",
            len(pones) > 1 and f"From {pones[0]} to {pones[-1]} it is better to be pone.",
        ),
    )
    _holes(page, chart, chambers_holes(stats.rules))
    page.heading(
        5.68,
        "What a throw makes of the crib",
        "The whole crib's average points, by the two cards that you throw. Add it to your hand's "
        "average when you deal, and take it off when you do not.",
    )
    for k, (whose, title) in enumerate(zip(CRIBS, ("Your crib", "Their crib"), strict=True)):
        _cribs(page, chart, whose, title, MARGIN + k * (14 * _CELL + _GUTTER), 6.52, k)
    page.write(MARGIN, 10.29, fill(_source(result, chart), 140), 6.8, va="top", color=style.grey())
    return style.figure_of(page.ax)


def _holes(page: _Page, chart: ClubChart, chambers: tuple[int, ...]) -> None:
    target, chances = len(chart.from_level), chart.from_level
    box = _PLOT_LEFT, 1.92, _RIGHT - _PLOT_LEFT, 1.78
    ax = style.axes(page.ax.inset_axes(box, transform=page.ax.transData))
    ax.set_facecolor(page.ax.get_facecolor())
    start = chart.stretches[0].first_hole if target > 121 else 0
    style.band(ax, range(start, target), chances[start:], style.colour(0), lw=1.8 * page.scale)
    style.reference_line(ax, 0.5, vertical=False)
    best = [int(one.best_hole.value) for one in chart.stretches]
    looks: list[tuple[Any, dict[str, Any]]] = [
        (best, {"marker": "o", "color": style.colour(0), "ms": 7.5 * page.scale}),
        (chambers, {"marker": "D", "color": style.ink(), "mfc": "none", "ms": 6 * page.scale}),
    ]
    for holes, look in looks:
        ax.plot(holes, [chances[hole].value for hole in holes], ls="", zorder=3, **look)
    values = [chance.value for chance in chances[start:]]
    ax.set(xlim=(start, target + 2), ylim=(min(*values, 0.5) - 0.03, max(values) + 0.05))
    ax.set_xticks(range(-(-start // 10) * 10, target + 1, 10))
    ax.tick_params(labelsize=8.5 * page.scale, labelcolor=style.ink())
    style.percent_axis(ax.yaxis, 7)
    style.grid(ax)
    page.write(MARGIN, 2.81, "Dealer's chance\nof winning", 9.5)
    page.write(MARGIN, 3.83, "Both pegs in hole", 9.5)

    # Each column stands under its own crest.
    def across(hole: float) -> float:
        return _PLOT_LEFT + box[2] * (hole - start) / (target + 2 - start)

    columns = [across((one.first_hole + one.last_hole) / 2) for one in chart.stretches]
    rows = [("Worth most at", [hole_in_words(one.best_hole) for one in chart.stretches], best)]
    rows += [("Chambers's hole", list(map(str, chambers)), list(chambers))] if chambers else []
    for k, ((name, cells, holes), (_, look)) in enumerate(zip(rows, looks, strict=False)):
        page.rule(top := 4.06 + 0.52 * k, shade=style.grey())
        page.ax.plot(MARGIN + 0.06, top + 0.18, ls="", **look)
        page.write(MARGIN + 0.2, top + 0.18, name, 10.5, weight="bold")
        page.write(MARGIN + 0.2, top + 0.39, "the dealer wins", 9.5)
        for x, cell, hole in zip(columns, cells, holes, strict=True):
            size = 13 if cell.isdigit() else 9
            page.write(x, top + 0.18, cell, size, weight="bold", ha="center")
            page.write(x, top + 0.39, f"{hundredths(chances[hole].value)}%", 9.5, ha="center")
    page.rule(bottom := 4.06 + 0.52 * len(rows), shade=style.grey())
    if chambers:
        words = (
            "Chambers's are holes to reach with the deal: aim to deal from there or a little past."
        )
        page.write(MARGIN, bottom + 0.16, words, 9.2)


def _cribs(
    page: _Page, chart: ClubChart, whose: str, title: str, left: float, top: float, side: int
) -> None:
    """A square, so that either card can be looked up first."""
    xs, ys = left + _CELL * np.arange(15), top + _CELL_HEIGHT * np.arange(15)
    page.write(xs[1], top - 0.1, title, 11, weight="bold")
    shades = np.empty((13, 13), object)
    for row, rank in enumerate(RANK_LETTERS):
        name, look = rank.replace("T", "10"), {"ha": "center", "weight": "bold"}
        page.write(xs[row + 1] + _CELL / 2, top + _CELL_HEIGHT / 2, name, 9.5, **look)
        page.write(left + _CELL / 2, ys[row + 1] + _CELL_HEIGHT / 2, name, 9.5, **look)
        for column, other in enumerate(RANK_LETTERS):
            mean = chart.cribs.get((whose, (rank, other) if row < column else (other, rank)))
            depth = np.interp(mean.value, (_PALEST, _DEEPEST), (0, 0.62)) if mean else 0
            shades[row, column] = shade = mix(style.paper(), style.colour(side), float(depth))
            at = xs[column + 1] + _CELL / 2, ys[row + 1] + _CELL_HEIGHT / 2
            words = f"{mean.value:.1f}" if mean else "–"
            page.write(*at, words, 8, ha="center", color=style.ink_on(shade))
    colours = np.array([[to_rgb(shade) for shade in row] for row in shades])
    page.ax.pcolormesh(xs[1:], ys[1:], colours, edgecolor=style.paper(), lw=0.6 * page.scale)


def _source(result: Result[DealerStatistics], chart: ClubChart) -> str:
    stats = result.statistics
    player = style.label(stats.design.player.name, 30, 1)
    chances = np.ceil(1000 * reach(chart.from_level)) / 10
    cribs = np.ceil(100 * reach(chart.cribs.values())) / 100
    return sentences(
        f"From {stats.main.games:,} games (cribs {stats.games(BASELINE):,}) of the program "
        f"{player} against itself "
        f"(criblab {result.run.version}, rules {stats.rules}, seed {result.seed}).",
        f"At {stats.level} confidence a chance is good to ±{chances:g} percentage points, and "
        f"a crib to ±{cribs:g}, before rounding.",
        doubt(stats) and "The chances assume that the play does not change with the score.",
        chambers_holes(stats.rules) and "The holes to reach are John Chambers's.",
    )
