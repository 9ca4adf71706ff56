"""Drawing the results of a grid of cells: along a line, in rows, or as a heat map."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import Colormap
from matplotlib.image import AxesImage

from ...render import style
from ...render.wording import hundredths
from ...stats.estimates import Estimate
from .cells import as_written

MOST_LINES, MOST_DOTS, MOST_WRITTEN = 8, 25, 80
# For each cell its value on every axis, and its estimate.
Points = Mapping[tuple[Any, ...], Estimate]


def is_numeric(values: Sequence[Any]) -> bool:
    return all(type(value) in (int, float) for value in values)


def shade_for(ax: Axes, label: str | None, color: str | None) -> str:
    """Each labelled curve on the same axes has the next colour."""
    labelled = len(ax.get_legend_handles_labels()[0])
    return color or (style.colour(labelled) if label or labelled else style.ink())


def name_in_key(ax: Axes, line: Artist, label: str | None, pad: float = 0) -> None:
    if label:
        line.set_label(style.label(label, 30, 1).lstrip("_"))  # matplotlib hides such a name
        style.legend(ax, pad=pad)


def curve(
    ax: Axes, points: Mapping[Any, Estimate], label: str | None = None, color: str | None = None
) -> None:
    """Dots on their intervals, joined; or if they are many, a line in a band."""
    at, shade = sorted(points), shade_for(ax, label, color)
    if len(at) > MOST_DOTS:
        line = style.band(ax, at, [points[x] for x in at], shade)
    else:
        value, low, high = np.array([points[x] for x in at]).T
        ax.vlines(at, low, high, color=shade, lw=1.6)
        [line] = ax.plot(at, value, "o-", color=shade, lw=0.8, ms=4.5)
    name_in_key(ax, line, label)
    if 1 < len(at) <= 8 and np.diff(at).min() > (at[-1] - at[0]) / 8 and len(ax.collections) == 1:
        ax.set_xticks(at, [f"{x:.4g}" for x in at])
    elif len(ax.collections) == 1 and all(isinstance(x, int) for x in at):
        style.whole_axis(ax.xaxis)
    style.grid(ax)


def _split(points: Points, along: int) -> dict[str, dict[Any, Estimate]]:
    """For each combination of the other axes' values, the estimates along one."""
    lines: dict[str, dict[Any, Estimate]] = {}
    for key, estimate in points.items():
        others = ", ".join(as_written(value) for k, value in enumerate(key) if k != along)
        lines.setdefault(others, {})[key[along]] = estimate
    return lines


def _along(points: Points) -> int:
    """The axis to draw across: one of numbers if there is any, and of those the longest."""
    axes = list(zip(*points, strict=True))
    return max(range(len(axes)), key=lambda k: (is_numeric(axes[k]), len(set(axes[k])), k))


def grid_plot(
    ax: Axes | None,
    names: Sequence[str],
    points: Points,
    title: str,
    even: float | None,
    percent: bool = True,
    label: str | None = None,
    color: str | None = None,
) -> Axes:
    """A line for each value of the other axes, where they are few and one axis is of numbers."""
    lines = _split(points, along := _along(points))
    numeric, named = is_numeric([key[along] for key in points]), "even" if even else ""
    if len(names) > 1 and (len(lines) > MOST_LINES or not numeric):
        return heat_map(ax, names, points, title, even, percent)
    if not numeric:
        ax = style.axes(ax, style.rows_height(len(points)))
        rows, shade = style.labels(list(map(as_written, lines[""]))), shade_for(ax, label, color)
        how = {"percent": percent, "signed": not percent, "reference": even}
        style.intervals(ax, rows, list(points.values()), shade, reference_name=named, **how)
        name_in_key(ax, ax.plot([], [], "o", color=shade)[0], label, pad=1.2)
        ax.set(xlabel=title, ylabel=style.label(names[0], 12, 1))
        return ax
    ax = style.axes(ax, 3.0 + 0.1 * len(lines))
    others = ", ".join(name for k, name in enumerate(names) if k != along)
    for name, line in lines.items():
        name = f"{others} {name}" if name[:1].isdigit() or name in ("true", "false") else name
        curve(ax, line, ", ".join(filter(None, (label, name))), color)
    if even is not None:
        style.reference_line(ax, even, named, vertical=False)
    if percent:
        style.percent_axis(ax.yaxis)
    ax.set(xlabel=style.label(names[along], 50, 1), ylabel=title)
    return ax


def shade_cells(
    ax: Axes,
    values: np.ndarray,
    shades: Colormap,
    middle: float,
    reach: float,
    words: Callable[[int, int], str],
    origin: Literal["upper", "lower"] = "upper",
) -> AxesImage:
    """A grid of colours, with the `words` of each row and column written in its cell."""
    image = ax.imshow(
        values, shades, vmin=middle - reach, vmax=middle + reach, aspect="auto", origin=origin
    )
    colours = image.to_rgba(values)
    for row, column in np.argwhere(np.isfinite(values)).tolist():
        if text := words(row, column):
            look = {"ha": "center", "va": "center_baseline", "size": style.small()}
            ax.text(column, row, text, look, color=style.ink_on(tuple(colours[row, column])))
    ax.grid(False)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return image


def heat_map(
    ax: Axes | None,
    names: Sequence[str],
    points: Points,
    title: str,
    even: float | None,
    percent: bool = True,
) -> Axes:
    lines = _split(points, along := _along(points))
    columns = list(dict.fromkeys(key[along] for key in points))
    values = np.array(
        [[line[c].value if c in line else np.nan for c in columns] for line in lines.values()]
    )
    middle = float(np.nanmean(values)) if even is None else even
    reach = float(np.nanmax(abs(values - middle))) or 0.01
    ax = style.axes(ax, min(1.9 + 0.3 * len(lines), 7))

    def words(*at: int) -> str:
        if values.size > MOST_WRITTEN or len(columns) > 8:
            return ""
        return hundredths(values[at], 1) if percent else f"{values[at]:+.2f}"

    image = shade_cells(
        ax, values, style.CHANCES.with_extremes(bad=style.faint()), middle, reach, words
    )
    for axis, ticks, most, width in (ax.xaxis, columns, 8, 9), (ax.yaxis, list(lines), 24, 20):
        shown = range(0, len(ticks), -(-len(ticks) // most))
        axis.set_ticks(shown, style.labels([as_written(ticks[k]) for k in shown], width, 2))
    others = ", ".join(name for k, name in enumerate(names) if k != along)
    ax.set(xlabel=style.label(names[along], 50, 1), ylabel=style.label(others, 30, 1))
    bar = ax.figure.colorbar(image, ax=ax, location="bottom", aspect=30, label=title)
    if percent:
        style.percent_axis(bar.ax.xaxis)
    return ax
