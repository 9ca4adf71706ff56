"""One look for every figure. A match's `win_rates` is the model to follow.

A figure is `WIDTH` inches wide, so that its type can still be read at the width of a phone. It has
no title, because the page gives it one. Every name from a user goes through `label` or `labels`.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from math import ceil, isfinite
from typing import Any, ParamSpec, get_args

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.gridspec import GridSpec
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator, PercentFormatter

from ...sim.game.errors import InputError
from ..stats.estimates import Estimate
from .images import image
from .labels import families, label, labels, text_width
from .palette import FAINT, GREY, INK, PHASE_COLOURS, colour
from .wording import counted, show

__all__ = ["FAINT", "GREY", "INK", "PHASE_COLOURS", "colour", "label", "labels"]

P = ParamSpec("P")

FIRST_COLOUR = colour(0)
WIDTH = 5.2
SMALL = 9  # points: the least that a phone can show
# For a chance or an edge: the second player's colour, through white at even, to the first's.
DIVERGING = LinearSegmentedColormap.from_list(
    "criblab", ["#8a3400", "#e8924f", "#f7f7f5", "#5aa7d4", "#003f6b"]
)
# For a chance that is no one player's.
CHANCES = LinearSegmentedColormap.from_list(
    "chances", ["#6b4a0c", "#d4b46a", "#f7f7f5", "#a39cc4", "#3b3566"]
)

_SETTINGS: dict[Any, Any] = {
    "font.size": 10,
    "text.color": INK,
    "text.usetex": False,
    "text.parse_math": True,  # `label` escapes dollars, which only this setting unescapes
    "figure.facecolor": "white",
    "axes.facecolor": "white",
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.labelsize": 10,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.formatter.useoffset": False,
    "grid.color": FAINT,
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.6,
    "lines.markersize": 5.5,
    "legend.frameon": False,
    "legend.fontsize": 9.5,
}


class Plot(Figure):
    """A figure that a notebook shows without pyplot."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return image(self, "png", dpi=220), {"width": round(110 * self.get_figwidth())}


def styled(draw: Callable[P, Figure]) -> Callable[P, Figure]:
    """Make a function `(result, ax=None)` draw in our style, and change no global setting."""

    @wraps(draw)
    def in_style(*args: P.args, **kwargs: P.kwargs) -> Figure:
        result: Any = args[0] if args else kwargs.get("result")
        _check_kind(draw, result)
        run = getattr(result, "run", None)
        names = "".join(result.names) if run else ""
        settings: Any = _SETTINGS | {"font.family": families(names)}
        with mpl.rc_context(settings):
            figure = draw(*args, **kwargs)
            if run and result.partial:
                warning = f"Partial run: {counted(result.games, 'game')}"
                place: dict[str, Any] = {"ha": "right", "color": GREY, "fontsize": SMALL}
                if isinstance(figure, Plot):
                    figure.suptitle(warning, x=0.99, **place)
                elif warning not in (text.get_text() for text in figure.texts):
                    figure.text(0.99, 0.005, warning, **place)
        return figure

    return in_style


def _check_kind(draw: Callable[..., Figure], result: object) -> None:
    """A figure's annotation, such as `Result[MatchStatistics]`, says which study it draws."""
    for wanted in get_args(draw.__annotations__.get("result")):
        if not isinstance(getattr(result, "statistics", None), wanted):
            name = wanted.__name__.replace("Statistics", "Result")
            raise InputError(f"{draw.__name__} draws a {name}, not a {type(result).__name__}.")


def axes(ax: Axes | None, height: float = 3.0) -> Axes:
    """The user's axes, or those of a new figure `height` inches tall."""
    if ax is None:
        ax = Plot((WIDTH, height), layout=ConstrainedLayoutEngine(h_pad=0.06)).add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_axisbelow(True)
    # Ticks are made when a figure is drawn, by which time our settings are gone.
    font = mpl.rcParams["font.family"]
    ax.tick_params(color=GREY, labelcolor=INK, labelsize=9.5, labelfontfamily=font, length=3)
    ax.tick_params(grid_color=FAINT, grid_linewidth=0.6)
    return ax


def panels(ax: Axes | None, rows: int, columns: int = 1, height: float = 4.0) -> list[Axes]:
    """Several axes, row by row, in the space of one. The user's own becomes the first."""
    first = axes(ax, height)
    if place := first.get_subplotspec():
        grid = place.subgridspec(rows, columns)
    else:
        left, bottom, right, top = first.get_position().extents
        grid = GridSpec(rows, columns, left=left, bottom=bottom, right=right, top=top)
    first.set_subplotspec(grid[0])
    others = range(1, rows * columns)
    return [first, *(axes(first.figure.add_subplot(grid[k])) for k in others)]


def figure_of(ax: Axes) -> Figure:
    figure: Any = ax.figure
    return figure.figure  # the whole figure, where the axes are in a subfigure


def interval_plot(
    ax: Axes | None,
    rows: Mapping[str, Estimate | None],
    xlabel: str,
    colours: Sequence[str] | str = FIRST_COLOUR,
    **how: Any,
) -> Axes:
    """`intervals` as a whole plot, of the height that its rows need."""
    ax = axes(ax, rows_height(len(rows)))
    intervals(ax, list(rows), list(rows.values()), colours, **how)
    ax.set_xlabel(xlabel)
    return ax


def rows_height(rows: int) -> float:
    """The inches that `intervals` needs for some rows."""
    return 0.85 + 0.42 * rows


def percent_axis(axis: Axis, ticks: int = 5) -> None:
    """Show fractions as percentages."""
    axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(_Percent(1))


class _Percent(PercentFormatter):
    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.fix_minus(f"{100 * x:z.8f}".rstrip("0").rstrip(".") + "%")


def whole_axis(axis: Axis, ticks: int = 7) -> None:
    axis.set_major_locator(MaxNLocator(ticks, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))


def games_axis(ax: Axes, title: str = "Games played") -> None:
    """A logarithmic x axis that reads 100, 10k, 1M. Call it after plotting."""
    ax.set_xscale("log")
    low, high = ax.get_xlim()
    if high < 5 * low:
        whole_axis(ax.xaxis, 4)
    elif high < 200 * low:
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    ax.xaxis.set_major_formatter(FuncFormatter(lambda count, _: _short(count)))
    ax.xaxis.set_minor_locator(NullLocator())
    ax.set_xlabel(f"{title} (log scale)")


def _short(count: float) -> str:
    size, suffix = next(
        ((s, x) for s, x in [(1e9, "B"), (1e6, "M"), (1e3, "k")] if count >= s), (1, "")
    )
    return f"{count / size:g}{suffix}"


def reference_line(ax: Axes, at: float, words: str = "", vertical: bool = True) -> None:
    """A dashed line, such as an even share, named just outside the plot."""
    (ax.axvline if vertical else ax.axhline)(at, color=GREY, lw=0.9, ls=(0, (4, 3)), zorder=1)
    if words:
        place: dict[str, Any] = (
            {"xy": (at, 1), "xycoords": ("data", "axes fraction"), "xytext": (0, 3), "ha": "center"}
            if vertical
            else {"xy": (1, at), "xycoords": ("axes fraction", "data"), "xytext": (5, -3)}
        )
        ax.annotate(words, textcoords="offset points", color=GREY, fontsize=SMALL, **place)


def legend(ax: Axes, entries: Sequence[tuple[Any, str]] | None = None, pad: float = 0.0) -> None:
    """A key above the plot, where it hides nothing: of `(artist, label)`, or of labelled artists.

    `pad` lifts it by some lines, clear of a title or of a reference line's name.
    """
    handles, names = zip(*entries, strict=True) if entries else ax.get_legend_handles_labels()
    longest = ceil(max(text_width(line) for name in names for line in name.split("\n")))
    ax.legend(
        handles,
        names,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=max(1, min(len(names), 54 // (longest + 5))),
        borderaxespad=0,
        borderpad=0.2 + pad,
        handlelength=1.3,
        handletextpad=0.5,
        columnspacing=1.2,
    )


def band(
    ax: Axes, x: Sequence[float], estimates: Sequence[Estimate], shade: str, **line: Any
) -> Any:
    """A line of estimates in the band of their intervals. Returns the line, for `legend`."""
    value, low, high = zip(*estimates, strict=True)
    ax.fill_between(x, low, high, color=shade, alpha=0.18, lw=0)
    look: dict[str, Any] = {"color": shade, "marker": "o" if len(x) == 1 else "", **line}
    return ax.plot(x, value, **look)[0]


def beside(ax: Axes, row: float, figure: str) -> None:
    """Write a row's figure in the right margin."""
    words = figure.replace(" (", "\n(").replace("-", "−")
    place: dict[str, Any] = {"xycoords": ("axes fraction", "data"), "textcoords": "offset points"}
    ax.annotate(words, (1, row), (6, 0), va="center", fontsize=9.5, linespacing=1.05, **place)


def intervals(
    ax: Axes,
    names: Sequence[str],
    estimates: Sequence[Estimate | None],
    colours: Sequence[str] | str = INK,
    *,
    percent: bool = False,
    signed: bool = False,
    reference: float | None = None,
    reference_name: str = "",
    blank: str = "–",
) -> None:
    """A dot and its interval for each row, from the top down, with the figure written beside it.

    `names` are shown as they are, so pass users' names through `labels`.
    """
    shades = [colours] * len(names) if isinstance(colours, str) else colours
    ends = [end for one in estimates if one for end in one if isfinite(end)]
    ends += [] if reference is None else [reference]
    least, most = min(ends, default=0), max(ends, default=1)
    room = 0.07 * (most - least) or 0.01
    ax.set_xlim(least - room, most + room)
    for row, (one, shade) in enumerate(zip(estimates, shades, strict=True)):
        if one:
            span = max(one.low, least - room), min(one.high, most + room)
            ax.plot(span, [row, row], color=shade, lw=2.2, solid_capstyle="butt", zorder=2)
            ax.plot(one.value, row, "o", color=shade, mew=0, ms=6, zorder=3)
        beside(ax, row, show(one, "%" if percent else "", signed) if one else blank)
    ax.set_yticks(range(len(names)), names)
    ax.set_ylim(len(names) - 0.45, -0.55)
    ax.spines["left"].set_visible(False)
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="y")
    if percent:
        percent_axis(ax.xaxis, 5 if most - least > 0.02 else 3)
    else:
        ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    if reference is not None:
        reference_line(ax, reference, reference_name)


def nothing_to_draw(ax: Axes | None, why: str) -> Figure:
    """Say why, where a figure would have been."""
    ax = axes(ax, 1)
    ax.set_axis_off()
    ax.text(0.5, 0.5, why, ha="center", va="center", color=GREY, transform=ax.transAxes)
    return figure_of(ax)
