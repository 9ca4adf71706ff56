"""A tuning's report: the gain, the profile of each parameter, and the course of the search."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...render import style
from ...render.sections import Section
from ...render.wording import counted, listed, percent
from ...stats.estimates import Estimate
from ..experiment.plots import curve
from ..experiment.sections import Sections
from ..shared.result import Result
from . import words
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
    """The result at the tuned values less that at the starting ones, on fresh cards."""
    stats, unit = result.statistics, result.statistics.unit
    if not stats.gain:
        return style.nothing_to_draw(ax, "The run stopped before the test.")
    rows, title = {"Gain": unit.change(stats.gain)}, f"Tuned minus starting ({unit.of_change})"
    ax = style.interval_plot(ax, rows, title, signed=True, reference=0, reference_name="no gain")
    return style.figure_of(ax)


@style.styled
def tune_profiles(result: Result[TuneStatistics], ax: Axes | None = None) -> Figure:
    """What moving each parameter from its tuned value changes, with paired intervals."""
    stats, key = result.statistics, {}
    if not (ranges := [one for one in stats.ranges if one.name in stats.profiles]):
        return style.nothing_to_draw(ax, "The run stopped before the profiles.")
    panels, unit = _panels(ax, len(ranges)), stats.unit
    for k, (panel, one) in enumerate(zip(panels, ranges, strict=True)):
        points = stats.profiles[one.name]
        curve(panel, {p.value: unit.change(p.change or Estimate(0, 0, 0)) for p in points})
        panel.axhline(0, color=style.grey(), lw=0.6, zorder=1)
        tuned = stats.best[one.name]
        key["tuned"] = panel.axvline(tuned, color=style.colour(0), lw=3, alpha=0.55, zorder=1)
        if one.start is not None and one.holds(one.start):
            style.reference_line(panel, one.start)
            key["starting"] = panel.lines[-1]
        title = "" if k % 2 else f"Change\n({unit.of_change})"
        panel.set(xlabel=style.label(one.name, 24, 1), ylabel=title)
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


def sections(result: Result[TuneStatistics]) -> list[Section]:
    stats, report, unit = result.statistics, Sections(result), result.statistics.unit
    said = words.answer(stats), f"The test took {counted(stats.games('test'), 'game')}."
    report.add(tune_gain, "The gain", "test", *said, rows=words.summary(stats)[0])
    matter = [name for name in stats.profiles if name not in (*stats.flat, *stats.idle)]
    rows = [["Parameter", "Value", "Games won", f"Change ({unit.of_change})"]]
    for name, line in stats.profiles.items():
        rows += [
            [name, str(p.value), percent(p.win_rate), unit.show_change(p.change)] for p in line
        ]
    report.add(
        tune_profiles,
        "Along each parameter",
        "profiles",
        f"These games show a clear effect of {listed(matter)}."
        if matter
        else "These games show no clear effect of any parameter.",
        "Each is varied while the others keep their tuned values." * (len(stats.ranges) > 1),
        "All the values play the same cards, and each interval is that of the difference from the "
        "tuned one.",
        rows=rows,
    )
    report.add(
        tune_search,
        "The search",
        "path",
        f"After {counted(len(stats.path), 'generation')} the search had come to "
        f"{words.written(stats.path[-1][1] if stats.path else stats.start)}. A line that is still "
        "moving at its end needs more games, unless that parameter hardly matters.",
        across="parameter",
    )
    return report
