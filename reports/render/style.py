"""One look for every figure. A match's `win_rates` is the model to follow.

A figure is `WIDTH` inches wide, so that its type can still be read at the width of a phone. It has
no title, because the page gives it one. Every name from a user goes through `label` or `labels`.

On axes of the user's own, their style takes the place of ours. So a figure names no colour or size
of type, and asks for them as it draws: `ink()`, `colour(0)`, `small()`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from math import ceil, isfinite
from pathlib import Path
from typing import Any, ParamSpec, get_args

import matplotlib as mpl
from matplotlib import rcsetup, style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.gridspec import GridSpec
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator, PercentFormatter

from ...sim.game.errors import InputError, unknown
from ..stats.estimates import Estimate
from .images import image
from .labels import families, label, labels, text_width
from .palette import (
    CHANCES,
    DARK,
    DIVERGING,
    LIGHT,
    PLAYERS,
    colour,
    faint,
    grey,
    ink,
    ink_on,
    mix,
    paper,
    phase_colour,
)
from .wording import counted, show

__all__ = [
    "CHANCES",
    "DIVERGING",
    "colour",
    "faint",
    "grey",
    "ink",
    "ink_on",
    "label",
    "labels",
    "paper",
    "phase_colour",
]

P = ParamSpec("P")

WIDTH = 5.2

# `label` escapes dollars, which only these settings unescape.
_PLAIN_TEXT = {"text.usetex": False, "text.parse_math": True}
_SETTINGS: dict[Any, Any] = {
    "font.size": 10,
    "text.color": DARK,
    "figure.facecolor": LIGHT,
    "axes.facecolor": LIGHT,
    "axes.edgecolor": mix(LIGHT, DARK, 0.68),
    "axes.grid": False,
    "axes.prop_cycle": rcsetup.cycler(color=PLAYERS),
    "axes.labelcolor": DARK,
    "axes.labelsize": 10,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.formatter.useoffset": False,
    "xtick.color": DARK,
    "ytick.color": DARK,
    "ytick.labelsize": 9.5,
    "lines.linewidth": 1.6,
    "lines.markersize": 5.5,
    "legend.frameon": False,
    "legend.fontsize": 9.5,
}
_users_style: ContextVar[Mapping[str, Any] | None] = ContextVar("style", default=None)


@contextmanager
def in_style(name: str | Path | None) -> Iterator[None]:
    """Inside, figures are drawn in a matplotlib style, and in ours where that is silent."""
    settings = None
    if name is not None:
        if name not in ("default", *style.available) and not Path(name).is_file():
            raise unknown("matplotlib style or style file", str(name), style.available)
        with style.context(["default", _SETTINGS, name]):
            settings = {key: mpl.rcParams[key] for key in mpl.rcParams if key != "backend"}
    token = _users_style.set(settings)
    try:
        yield
    finally:
        _users_style.reset(token)


class Plot(Figure):
    """A figure that a notebook shows without pyplot."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        return image(self, "png", dpi=220), {"width": round(110 * self.get_figwidth())}


def styled(draw: Callable[P, Figure]) -> Callable[P, Figure]:
    """Make a function `(result, ax=None)` draw in our style or that of `ax`, changing neither."""

    @wraps(draw)
    def drawn(*args: P.args, **kwargs: P.kwargs) -> Figure:
        result: Any = args[0] if args else kwargs.get("result")
        _check_kind(draw, result)
        run = getattr(result, "run", None)
        names = "".join(result.names) if run else ""
        ax: Any = args[1] if len(args) > 1 else kwargs.get("ax")
        with mpl.rc_context(_settings(ax, families(names))):
            figure = draw(*args, **kwargs)
            if run and result.partial:
                warning = f"Partial run: {counted(result.games, 'game')}"
                place: dict[str, Any] = {"ha": "right", "color": grey(), "fontsize": small()}
                if isinstance(figure, Plot):
                    figure.suptitle(warning, x=0.99, **place)
                elif warning not in (text.get_text() for text in figure.texts):
                    figure.text(0.99, 0.005, warning, **place)
        return figure

    return drawn


def _is_ours(ax: Axes | None) -> bool:
    """Whether our style rules the frame, the ticks and the grid."""
    return not _users_style.get() and (ax is None or isinstance(figure_of(ax), Plot))


def _settings(ax: Axes | None, fonts: list[str]) -> Any:
    """The user's axes may have been made under a style that is no longer in force."""
    if chosen := _users_style.get():
        return {**chosen, **_PLAIN_TEXT, "font.family": [*chosen["font.family"], *fonts]}
    if ax is None or _is_ours(ax):
        return _SETTINGS | _PLAIN_TEXT | {"font.family": fonts}
    faces = ax.get_facecolor(), figure_of(ax).get_facecolor()
    text, [tick] = ax.title.get_color(), ax.xaxis.get_major_ticks(1)
    return _PLAIN_TEXT | {
        "font.family": [*ax.title.get_fontfamily(), *fonts],
        "text.color": text,
        "axes.facecolor": next((face for face in faces if to_rgba(face)[3]), ink_on(text)),
        "axes.edgecolor": ax.spines["bottom"].get_edgecolor(),
        "axes.labelcolor": ax.xaxis.label.get_color(),
        **dict.fromkeys(("xtick.color", "ytick.color"), tick.tick1line.get_color()),
        **dict.fromkeys(("xtick.labelcolor", "ytick.labelcolor"), tick.label1.get_color()),
    }


def small() -> float:
    """The size of minor text. In our style it is 9 points, the least that a phone can show."""
    return 0.9 * mpl.rcParams["font.size"]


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
    ax.set_axisbelow(True)
    # Ticks are made when a figure is drawn, by which time our settings are gone.
    ax.tick_params(labelfontfamily=mpl.rcParams["font.family"])
    if _is_ours(ax):
        ax.spines[["top", "right"]].set_visible(False)
        ax.tick_params(color=grey(), labelcolor=ink(), labelsize=9.5, length=3)
    return ax


def grid(ax: Axes) -> None:
    """Faint lines across a plot. The user's own style says whether theirs has any."""
    if _is_ours(ax):
        ax.grid(True, axis="y", color=faint(), lw=0.6, ls="-")


def panels(ax: Axes | None, rows: int, columns: int = 1, height: float = 4.0) -> list[Axes]:
    """Several axes, row by row, in the space of one. The user's own becomes the first."""
    first = axes(ax, height)
    if place := first.get_subplotspec():
        cells = place.subgridspec(rows, columns)
    else:
        left, bottom, right, top = first.get_position().extents
        cells = GridSpec(rows, columns, left=left, bottom=bottom, right=right, top=top)
    first.set_subplotspec(cells[0])
    others = [first.figure.add_subplot(cells[k]) for k in range(1, rows * columns)]
    for other in others:
        other.set_facecolor(first.get_facecolor())  # which may be clear, unlike `paper()`
    return [first, *map(axes, others)]


def figure_of(ax: Axes) -> Figure:
    figure: Any = ax.figure
    return figure.figure  # the whole figure, where the axes are in a subfigure


def interval_plot(
    ax: Axes | None,
    rows: Mapping[str, Estimate | None],
    xlabel: str,
    colours: Sequence[str] | str = "",
    **how: Any,
) -> Axes:
    """`intervals` as a whole plot, of the height that its rows need."""
    ax = axes(ax, rows_height(len(rows)))
    intervals(ax, list(rows), list(rows.values()), colours or colour(0), **how)
    ax.set_xlabel(xlabel)
    return ax


def rows_height(rows: int) -> float:
    """The inches that `intervals` needs for some rows."""
    return 0.85 + 0.42 * rows


def rows_axis(ax: Axes) -> None:
    """The y axis names rows, so it needs no ticks, and no line unless that is part of a frame."""
    ax.tick_params(axis="y", length=0)
    if not ax.spines["right"].get_visible():
        ax.spines["left"].set_visible(False)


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
    (ax.axvline if vertical else ax.axhline)(at, color=grey(), lw=0.9, ls=(0, (4, 3)), zorder=1)
    if words:
        place: dict[str, Any] = (
            {"xy": (at, 1), "xycoords": ("data", "axes fraction"), "xytext": (0, 3), "ha": "center"}
            if vertical
            else {"xy": (1, at), "xycoords": ("axes fraction", "data"), "xytext": (5, -3)}
        )
        ax.annotate(words, textcoords="offset points", color=grey(), fontsize=small(), **place)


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
        frameon=False,  # A frame is for a key that lies over the plot.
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


def dots(ax: Axes, x: Sequence[float], estimates: Sequence[Estimate], series: int = 0) -> Any:
    """Dots on upright intervals; hollow where one has no ends. Returns the dots, for `legend`."""
    look: dict[str, Any] = {"color": colour(series), "marker": "osD^v"[series % 5], "ms": 4.5}
    bounded = [(at, *one) for at, one in zip(x, estimates, strict=True) if isfinite(one.high)]
    at, value, low, high = zip(*bounded, strict=True) if bounded else [()] * 4
    ax.vlines(at, low, high, color=colour(series), lw=1.4)
    if len(bounded) < len(x):
        ax.plot(x, [one.value for one in estimates], ls="", mfc="none", **look)
    return ax.plot(at, value, ls="", **look)[0]


def beside(ax: Axes, row: float, figure: str) -> None:
    """Write a row's figure in the right margin."""
    words = figure.replace(" (", "\n(").replace("-", "−")
    place: dict[str, Any] = {"xycoords": ("axes fraction", "data"), "textcoords": "offset points"}
    size = mpl.rcParams["ytick.labelsize"]
    ax.annotate(words, (1, row), (6, 0), va="center", fontsize=size, linespacing=1.05, **place)


def intervals(
    ax: Axes,
    names: Sequence[str],
    estimates: Sequence[Estimate | None],
    colours: Sequence[str] | str = "",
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
    shades = [colours or ink()] * len(names) if isinstance(colours, str) else colours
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
    rows_axis(ax)
    grid(ax)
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
    ax.text(0.5, 0.5, why, ha="center", va="center", color=grey(), transform=ax.transAxes)
    return figure_of(ax)
