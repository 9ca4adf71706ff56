"""A measure's section of a report, with the figure that its groupings call for."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from math import isfinite
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from ...render import style
from ...render.labels import families
from ...render.sections import Section
from ...render.wording import counted
from ...stats.estimates import Estimate
from ..shared.result import Result
from .definition import Measure, table_name
from .statistics import Cell, MeasureStatistics, measured
from .words import FEWEST_GROUPS, caption, key_name, text_rows

MOST_ROWS = 52  # A row for every card of the pack.
MOST_SERIES, MOST_TICKS, MOST_DOTS, MOST_MAPS = 5, 16, 60, 12


def sections(result: Result, measures: Iterable[MeasureStatistics]) -> Iterator[Section]:
    for one in measures:
        name, draw = table_name(one.name), partial(measure, result, of=one.name)
        yield Section(
            name, one.name, caption(one), result.tables[name], draw, one.is_rate, text_rows(one)
        )


@style.styled
def measure(result: Result, ax: Axes | None = None, *, of: Measure | str | None = None) -> Figure:
    """A measure of your own: dots with their intervals, or heat maps for two long groupings.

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
    longest = sorted(sorted(range(len(keys)), key=lambda k: len(keys[k]))[-2:])
    maps: dict[tuple[Any, ...], list[Cell]] = {}
    for cell in cells:
        maps.setdefault(tuple(v for k, v in enumerate(cell.key) if k not in longest), []).append(
            cell
        )
    # Beyond two groupings there are no dots to fall back on, so shorter axes will do.
    fewest = MOST_SERIES if len(keys) == 2 else 2
    if keys[1:] and all(len(keys[k]) > fewest for k in longest) and len(maps) <= MOST_MAPS:
        return _heat_maps(ax, stats, maps, {k: keys[k] for k in longest}), len(cells)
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


def _places(
    axis: Axis, name: str, keys: Sequence[Any], to_scale: bool, columns: int = 1
) -> dict[Any, float]:
    """Label an axis, and return where each key lies on it."""
    axis.set_label_text(style.label(name, 40 // columns, 1))
    if to_scale:
        if all(key == int(key) for key in keys):
            style.whole_axis(axis, 7 if columns == 1 else 4)
        return {key: key for key in keys}
    names = style.labels(list(map(key_name, keys)), 12, 1)
    room = MOST_TICKS * 2 // max(2, *map(len, names)) if isinstance(axis, XAxis) else MOST_TICKS
    step = -(-len(keys) // max(room // columns, 1))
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


def _heat_maps(
    ax: Axes | None,
    stats: MeasureStatistics,
    maps: Mapping[tuple[Any, ...], Sequence[Cell]],
    keys: Mapping[int, Sequence[Any]],
) -> Axes:
    """`keys` has the groupings on the axes. Each value of the others has a map, on one scale."""
    (across, up), several = keys, len(maps) > 1
    rows = -(-len(maps) // 2)
    panels = style.panels(ax, rows, 2, 0.7 + 2.3 * rows) if several else [style.axes(ax, 4.2)]
    scale = Normalize()
    scale.autoscale([_estimate(cell).value for cells in maps.values() for cell in cells])
    names = [name for k, name in enumerate(stats.by) if k not in keys]
    for panel, (others, cells) in zip(panels, maps.items(), strict=False):
        x, y = (
            _places(axis, stats.by[k], keys[k], _is_numeric(keys[k]), 1 + several)
            for axis, k in ((panel.xaxis, across), (panel.yaxis, up))
        )
        found = {(cell.key[across], cell.key[up]): _estimate(cell).value for cell in cells}
        values = [[found.get((i, j), np.nan) for i in x] for j in y]
        places = list(x.values()), list(y.values())
        panel.pcolormesh(*places, values, norm=scale, shading="nearest", rasterized=True)
        panel.grid(False)
        if others:
            title = ", ".join(f"{n}: {key_name(v)}" for n, v in zip(names, others, strict=True))
            panel.set_title(style.label(title, 22))
    for panel in panels[1::2]:
        panel.set_ylabel("")
    for spare in panels[len(maps) :]:
        spare.set_axis_off()
    bar = panels[0].figure.colorbar(
        ScalarMappable(scale), ax=panels, label=style.label(stats.name, 40), aspect=20 * rows
    )
    bar.outline.set_visible(False)  # pyright: ignore[reportCallIssue]
    style.axes(bar.ax)
    if stats.is_rate:
        style.percent_axis(bar.ax.yaxis)
    return panels[len(maps) - 1]
