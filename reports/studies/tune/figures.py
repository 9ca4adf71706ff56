"""The win rate along each tuned parameter, the gain, and the course of the search."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...render import style
from ...stats.estimates import percentage_points
from ..shared.result import Result
from .statistics import TuneStatistics


def _panels(ax: Axes | None, count: int) -> list[Axes]:
    columns = 1 if count == 1 else 2
    rows = -(-count // columns)
    panels = style.panels(ax, rows, columns, 3.0 if count == 1 else 0.4 + 1.9 * rows)
    for spare in panels[count:]:
        spare.set_axis_off()
    return panels[:count]


@style.styled
def tune_gain(result: Result[TuneStatistics], ax: Axes | None = None) -> Figure:
    """The win rate at the tuned values less that at the starting ones, on fresh cards."""
    if not (gain := result.statistics.gain):
        return style.nothing_to_draw(ax, "The run stopped before the test.")
    rows, title = {"Gain": percentage_points(gain)}, "Tuned less starting (percentage points)"
    ax = style.interval_plot(ax, rows, title, signed=True, reference=0, reference_name="no gain")
    return style.figure_of(ax)


@style.styled
def tune_profiles(result: Result[TuneStatistics], ax: Axes | None = None) -> Figure:
    """The win rate along each parameter, with the others at their tuned values."""
    stats, key = result.statistics, {}
    if not (ranges := [one for one in stats.ranges if one.name in stats.profiles]):
        return style.nothing_to_draw(ax, "The run stopped before the profiles.")
    panels = _panels(ax, len(ranges))
    for k, (panel, one) in enumerate(zip(panels, ranges, strict=True)):
        at = [point.value for point in stats.profiles[one.name]]
        value, low, high = np.array([point.win_rate for point in stats.profiles[one.name]]).T
        panel.vlines(at, low, high, color=style.ink(), lw=1.4)
        panel.plot(at, value, "o-", color=style.ink(), lw=0.8, ms=3.5)
        tuned = stats.best[one.name]
        key["tuned"] = panel.axvline(tuned, color=style.colour(0), lw=3, alpha=0.55, zorder=1)
        if one.start is not None and one.holds(one.start):
            style.reference_line(panel, one.start)
            key["starting"] = panel.lines[-1]
        panel.set(xlabel=style.label(one.name, 24, 1), ylabel="" if k % 2 else "Games won")
        style.percent_axis(panel.yaxis, 4)
        if isinstance(one.step, int):
            style.whole_axis(panel.xaxis, 5)
        style.grid(panel)
    style.legend(panels[0], [(line, name) for name, line in key.items()])
    return style.figure_of(panels[0])


@style.styled
def tune_search(result: Result[TuneStatistics], ax: Axes | None = None) -> Figure:
    """The search's estimate of each parameter, generation by generation."""
    stats = result.statistics
    if not stats.path:
        return style.nothing_to_draw(ax, "The run stopped in the first generation.")
    panels = _panels(ax, len(stats.ranges))
    for panel, one in zip(panels, stats.ranges, strict=True):
        estimates, room = [values[one.name] for _, values in stats.path], (one.high - one.low) / 20
        panel.plot(range(1, len(estimates) + 1), estimates, "o-", color=style.colour(0), ms=3)
        panel.set(xlabel="Generation", ylabel=style.label(one.name, 16, 1))
        panel.set_ylim(one.low - room, one.high + room)
        for axis in [panel.xaxis, panel.yaxis] if isinstance(one.step, int) else [panel.xaxis]:
            style.whole_axis(axis, 5)
        style.grid(panel)
    return style.figure_of(panels[0])
