"""The figure of a measure, in the form that its groupings call for."""

from collections.abc import Sequence
from math import isfinite
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.figure import Figure

from ...render import style
from ...render.labels import families
from ...render.wording import counted
from ...stats.estimates import Estimate
from ..shared.result import Result
from .definition import Measure
from .statistics import Cell, MeasureStatistics, measured
from .words import key_name

# The interval of a cell with fewer groups is so wide that it would squeeze the others flat.
FEWEST_GROUPS = 20
MOST_ROWS = 52  # A row for every card of the pack.
MOST_SERIES, MOST_TICKS, MOST_DOTS = 5, 16, 60


@style.styled
def measure(result: Result, ax: Axes | None = None, *, of: Measure | str | None = None) -> Figure:
    """A measure of your own: dots with their intervals, or a heat map for two long groupings.

    `of` is the measure, as `result.measure` takes it.
    """
    stats = measured(result.run, result.level, of, getattr(result, "_observed", {}))
    known = [cell for cell in stats.cells if cell.estimate]
    if not known:
        return style.nothing_to_draw(ax, f"No {stats.per} has a value.")
    names = [stats.name, *stats.by, *(key_name(key) for keys in stats.keys for key in keys)]
    fonts = [*mpl.rcParams["font.family"], *families("".join(names))]
    with mpl.rc_context({"font.family": fonts}):
        wanted = _worth_drawing(stats, known)
        ax, drawn = _draw(ax, stats, wanted)
        if drawn < len(known):
            nulls = any(None in cell.key for cell in known)
            what = counted(len(known) - drawn, "rare or null cell" if nulls else "rare cell")
            note = f"Not drawn: {what}"
            if drawn < len(wanted):
                note = f"Drawn: the {drawn} commonest of {len(known):,} cells"
            place: dict[str, Any] = {"xycoords": ("axes fraction", ax.xaxis.label), "ha": "right"}
            place |= {"textcoords": "offset points", "va": "top", "fontsize": style.small()}
            ax.annotate(note, (1, 0), (0, -3), color=style.grey(), **place)
    return style.figure_of(ax)


def _worth_drawing(stats: MeasureStatistics, cells: list[Cell]) -> list[Cell]:
    """Without the rarest, nor those with a null that has no place on an axis of numbers."""
    for k, keys in enumerate(stats.keys):
        if _is_numeric(numbers := [key for key in keys if key is not None]) and len(numbers) > 3:
            cells = [cell for cell in cells if cell.key[k] is not None] or cells
    return [cell for cell in cells if cell.groups >= FEWEST_GROUPS] or cells


def _draw(ax: Axes | None, stats: MeasureStatistics, cells: list[Cell]) -> tuple[Axes, int]:
    """The axes, and how many of the cells they have room for."""
    seen = [{cell.key[k] for cell in cells} for k in range(len(stats.by))]
    keys = [[key for key in each if key in seen[k]] for k, each in enumerate(stats.keys)]
    if len(keys) == 2 and min(map(len, keys)) > MOST_SERIES:
        return _heat_map(ax, stats, cells, keys), len(cells)
    along = int(len(keys) == 2 and len(keys[1]) > len(keys[0]))
    if len(keys) in (1, 2) and _is_along_an_axis(keys[along]):
        return _dots(ax, stats, cells, keys, along), len(cells)
    commonest = {cell.key for cell in sorted(cells, key=lambda cell: -cell.rows)[:MOST_ROWS]}
    return _rows(ax, stats, [cell for cell in cells if cell.key in commonest]), len(commonest)


def _is_numeric(keys: Sequence[Any]) -> bool:
    return all(type(key) in (int, float) for key in keys)


def _is_along_an_axis(keys: Sequence[Any]) -> bool:
    """Several numbers, or names as short as those of the ranks."""
    short = len(keys) > MOST_SERIES and max(len(key_name(key)) for key in keys) <= 2
    return (len(keys) > 3 and _is_numeric(keys)) or (short and len(keys) <= MOST_TICKS)


def _places(axis: Axis, name: str, keys: Sequence[Any], to_scale: bool) -> dict[Any, float]:
    """Label an axis, and return where each key lies on it."""
    axis.set_label_text(style.label(name, 40, 1))
    if to_scale:
        if all(key == int(key) for key in keys):
            style.whole_axis(axis)
        return {key: key for key in keys}
    names = style.labels(list(map(key_name, keys)), 12, 1)
    room = MOST_TICKS * 2 // max(2, *map(len, names)) if isinstance(axis, XAxis) else MOST_TICKS
    step = -(-len(keys) // max(room, 1))
    axis.set_ticks(range(0, len(keys), step), names[::step])
    return {key: k for k, key in enumerate(keys)}


def _estimate(cell: Cell) -> Estimate:
    assert cell.estimate
    return cell.estimate


def _rows(ax: Axes | None, stats: MeasureStatistics, cells: Sequence[Cell]) -> Axes:
    names = [", ".join(map(key_name, c.key)) or counted(c.rows, stats.per) for c in cells]
    ax = style.axes(ax, style.rows_height(len(cells)) + 0.2)
    estimates = [cell.estimate for cell in cells]
    style.intervals(ax, style.labels(names), estimates, style.colour(0), percent=stats.is_rate)
    ax.set(xlabel=style.label(stats.name, 40), ylabel=style.label(", ".join(stats.by), 18))
    return ax


def _dots(
    ax: Axes | None,
    stats: MeasureStatistics,
    cells: Sequence[Cell],
    keys: Sequence[Sequence[Any]],
    along: int,
) -> Axes:
    """One grouping along the x axis, and any other in colours."""
    ax, key = style.axes(ax, 3.3), []
    places = _places(ax.xaxis, stats.by[along], keys[along], _is_numeric(keys[along]))
    gap, series = np.diff(list(places.values())).min(), keys[1 - along] if keys[1:] else [None]
    for k, name in enumerate(series):
        some = [cell for cell in cells if len(keys) == 1 or cell.key[1 - along] == name]
        x, estimates = np.array([places[c.key[along]] for c in some]), list(map(_estimate, some))
        if len(places) > MOST_DOTS and all(isfinite(one.high) for one in estimates):
            drawn = style.band(ax, x.tolist(), estimates, style.colour(k))
        else:
            aside = 0.16 * gap * (k - (len(series) - 1) / 2)
            drawn = style.dots(ax, (x + aside).tolist(), estimates, k)
        if len(keys) > 1:
            key.append((drawn, style.label(f"{stats.by[1 - along]}: {key_name(name)}", 24, 1)))
    if key:
        style.legend(ax, key)
    if stats.is_rate:
        style.percent_axis(ax.yaxis)
    ax.set_ylabel(style.label(stats.name, 32))
    style.grid(ax)
    return ax


def _heat_map(
    ax: Axes | None, stats: MeasureStatistics, cells: Sequence[Cell], keys: Sequence[Sequence[Any]]
) -> Axes:
    ax, places = style.axes(ax, 4.2), []
    for axis, name, each in zip((ax.xaxis, ax.yaxis), stats.by, keys, strict=True):
        places.append(_places(axis, name, each, _is_numeric(each)))
    across, up = ({key: k for k, key in enumerate(each)} for each in keys)
    values = np.full((len(up), len(across)), np.nan)
    for cell in cells:
        values[up[cell.key[1]], across[cell.key[0]]] = _estimate(cell).value
    x, y = (list(each.values()) for each in places)
    mesh = ax.pcolormesh(x, y, values, shading="nearest", rasterized=True)
    ax.grid(False)
    bar = ax.figure.colorbar(mesh, ax=ax, label=style.label(stats.name, 40))
    bar.outline.set_visible(False)  # pyright: ignore[reportCallIssue]
    style.axes(bar.ax)
    if stats.is_rate:
        style.percent_axis(bar.ax.yaxis)
    return ax
