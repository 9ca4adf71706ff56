"""How the outcome of a match moves with one rule or parameter."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...render import style
from ...stats.estimates import Estimate, percentage_points
from ..shared.luck.words import luck_aside
from ..shared.result import Result
from .statistics import SweepStatistics
from .words import as_written, over_with_unit, whose_rate


def _one_rate(
    result: Result[SweepStatistics],
    ax: Axes | None,
    rates: Sequence[Estimate | None],
    title: str,
    shade: str = "",
    reference: float | None = None,
    percent: bool = True,
) -> Figure:
    """A line along numbers, or a row for each value of any other kind."""
    stats = result.statistics
    name, shade = "even" if reference else "", shade or style.ink()
    if not stats.is_numeric:
        ax = style.axes(ax, style.rows_height(len(rates)))
        names = style.labels([as_written(value) for value in stats.values])
        how = {"percent": percent, "signed": not percent, "reference": reference}
        style.intervals(ax, names, rates, shade, reference_name=name, **how)
        ax.set(xlabel=title, ylabel=style.label(stats.over, 12, 1))
        return style.figure_of(ax)
    ax = style.axes(ax)
    _line(ax, stats.values, rates, shade)
    if reference is not None:
        style.reference_line(ax, reference, name, vertical=False)
    _finish(result, ax, title, percent)
    return style.figure_of(ax)


def _line(ax: Axes, x: Sequence[float], rates: Sequence[Estimate | None], shade: str) -> object:
    at, known = zip(*sorted((v, r) for v, r in zip(x, rates, strict=True) if r), strict=True)
    if len(at) > 25:
        return style.band(ax, at, known, shade)
    value, low, high = np.array(known).T
    ax.vlines(at, low, high, color=shade, lw=1.6)
    return ax.plot(at, value, "o-", color=shade, lw=0.8, ms=4.5)[0]


def _finish(result: Result[SweepStatistics], ax: Axes, title: str, percent: bool) -> None:
    stats = result.statistics
    ax.set(xlabel=style.label(over_with_unit(stats), 50, 1), ylabel=title)
    values = sorted(stats.values)
    if 1 < len(values) <= 8 and np.diff(values).min() > (values[-1] - values[0]) / 8:
        ax.set_xticks(values, [f"{value:.4g}" for value in values])
    elif all(isinstance(value, int) for value in values):
        style.whole_axis(ax.xaxis)
    if percent:
        style.percent_axis(ax.yaxis)
    style.grid(ax)


def _even(result: Result[SweepStatistics]) -> float | None:
    """None where the number of sides is itself what changes."""
    shares = {1 / len(step.sides) for step in result.statistics.steps}
    return shares.pop() if len(shares) == 1 else None


@style.styled
def sweep_win_rates(result: Result[SweepStatistics], ax: Axes | None = None) -> Figure:
    """The win rate at each value: the varied player's, or in self-play the first dealer's."""
    stats = result.statistics
    if stats.self_play:
        return sweep_first_dealer(result, ax)
    steps, shade = stats.steps, style.colour(stats.side)
    sides, aside = steps[0].sides, luck_aside(stats.is_adjusted)
    if len(sides) == 2 or not stats.is_numeric:
        title = f"Games won by\n{style.label(whose_rate(stats), 30, 1)}{aside}"
        return _one_rate(result, ax, [step.rate for step in steps], title, shade, _even(result))
    ax = style.axes(ax, 3.3)
    by_side = enumerate(zip(*stats.win_rate, strict=True))
    lines = [_line(ax, stats.values, rates, style.colour(side)) for side, rates in by_side]
    style.legend(ax, list(zip(lines, style.labels(sides, 22, 1), strict=True)))
    style.reference_line(ax, 1 / len(sides), "even", vertical=False)
    _finish(result, ax, f"Games won{aside}", percent=True)
    return style.figure_of(ax)


@style.styled
def sweep_first_dealer(result: Result[SweepStatistics], ax: Axes | None = None) -> Figure:
    """The first dealer's win rate at each value."""
    stats = result.statistics
    title = f"First dealer's win rate{luck_aside(stats.is_adjusted and stats.self_play)}"
    return _one_rate(result, ax, stats.first_dealer_win_rate, title, reference=_even(result))


@style.styled
def sweep_changes(result: Result[SweepStatistics], ax: Axes | None = None) -> Figure:
    """The win rate at each value less that at the first, on the same cards."""
    stats = result.statistics
    changes = [percentage_points(change or Estimate(0, 0, 0)) for change in stats.changes]
    shade = style.ink() if stats.self_play else style.colour(stats.side)
    title = "Change (percentage points)" + (",\nluck aside" if stats.is_adjusted else "")
    return _one_rate(result, ax, changes, title, shade, 0, percent=False)


@style.styled
def sweep_skunks(result: Result[SweepStatistics], ax: Axes | None = None) -> Figure:
    """The share of losing sides skunked at each value."""
    rates = [step.shown()["skunk_rate"] for step in result.statistics.steps]
    if not any(rates):
        return style.nothing_to_draw(ax, "These rules have no skunks.")
    return _one_rate(result, ax, rates, "Losers skunked")
