"""How the outcome of a match moves with one rule or parameter."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...render import style
from ...stats.estimates import Estimate
from ...stats.jackknife import percentage_points
from .result import SweepResult, as_written


def _one_rate(
    result: SweepResult,
    ax: Axes | None,
    rates: Sequence[Estimate | None],
    title: str,
    shade: str = style.INK,
    reference: float | None = None,
    percent: bool = True,
) -> Figure:
    """A line along numbers, or a row for each value of any other kind."""
    name = "even" if reference else ""
    if not result._is_numeric:
        ax = style.axes(ax, style.rows_height(len(rates)))
        names = style.labels([as_written(value) for value in result.values])
        how = {"percent": percent, "signed": not percent, "reference": reference}
        style.intervals(ax, names, rates, shade, reference_name=name, **how)
        ax.set(xlabel=title, ylabel=style.label(result.over, 12, 1))
        return style.figure_of(ax)
    ax = style.axes(ax)
    _line(ax, result.values, rates, shade)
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


def _finish(result: SweepResult, ax: Axes, title: str, percent: bool) -> None:
    ax.set(xlabel=style.label(result._over_with_unit, 50, 1), ylabel=title)
    values = sorted(result.values)
    if 1 < len(values) <= 8 and np.diff(values).min() > (values[-1] - values[0]) / 8:
        ax.set_xticks(values, [f"{value:.4g}" for value in values])
    elif all(isinstance(value, int) for value in values):
        style.whole_axis(ax.xaxis)
    if percent:
        style.percent_axis(ax.yaxis)
    ax.grid(axis="y")


def _even(result: SweepResult) -> float | None:
    """None where the number of sides is itself what changes."""
    shares = {1 / len(step.sides) for step in result._steps}
    return shares.pop() if len(shares) == 1 else None


@style.styled
def sweep_win_rates(result: SweepResult, ax: Axes | None = None) -> Figure:
    """The win rate at each value: the varied player's, or in self-play the first dealer's."""
    if result._self_play:
        return sweep_first_dealer(result, ax)
    steps, shade = result._steps, style.colour(result._side)
    sides = steps[0].sides
    if len(sides) == 2 or not result._is_numeric:
        title = f"Games won by\n{style.label(result._who, 30, 1)}"
        return _one_rate(result, ax, [step.rate for step in steps], title, shade, _even(result))
    ax = style.axes(ax, 3.3)
    by_side = enumerate(zip(*result.win_rate, strict=True))
    lines = [_line(ax, result.values, rates, style.colour(side)) for side, rates in by_side]
    style.legend(ax, list(zip(lines, style.labels(sides, 22, 1), strict=True)))
    style.reference_line(ax, 1 / len(sides), "even", vertical=False)
    _finish(result, ax, "Games won", percent=True)
    return style.figure_of(ax)


@style.styled
def sweep_first_dealer(result: SweepResult, ax: Axes | None = None) -> Figure:
    """The first dealer's win rate at each value."""
    rates = result.first_dealer_win_rate
    return _one_rate(result, ax, rates, "First dealer's win rate", reference=_even(result))


@style.styled
def sweep_changes(result: SweepResult, ax: Axes | None = None) -> Figure:
    """The win rate at each value less that at the first, on the same cards."""
    changes = [percentage_points(change or Estimate(0, 0, 0)) for change in result._changes]
    shade = style.INK if result._self_play else style.colour(result._side)
    return _one_rate(result, ax, changes, "Change (percentage points)", shade, 0, percent=False)


@style.styled
def sweep_skunks(result: SweepResult, ax: Axes | None = None) -> Figure:
    """The share of losing sides skunked at each value."""
    rates = [step.shown()["skunk_rate"] for step in result._steps]
    if not any(rates):
        return style.nothing_to_draw(style.axes(ax, 1), "These rules have no skunks.")
    return _one_rate(result, ax, rates, "Losers skunked")
