"""A sweep's report: how the outcome of a match moves with what is varied."""

from collections.abc import Callable, Iterable
from typing import Any

import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...render import style
from ...render.sections import Section
from ...render.wording import listed, percent
from ...stats.estimates import Estimate
from ..experiment.plots import grid_plot, heat_map
from ..experiment.sections import Sections
from ..shared.luck.words import luck_aside
from ..shared.result import Result
from . import words
from .statistics import SweepStatistics

Swept = Result[SweepStatistics]
_UNITS: dict[str, str] = dict.fromkeys(("target", "heels", "head_start"), "points")
_UNITS |= dict.fromkeys(("skunk", "double_skunk"), "margin in points")


def _draw(
    result: Swept,
    ax: Axes | None,
    each: Iterable[Estimate | None],
    title: str,
    even: float | None,
    *how: Any,
    plot: Callable[..., Axes] = grid_plot,
) -> Figure:
    """A strategy's own parameter has no unit that we know, even if it is named as a rule is."""
    stats, rules = result.statistics, (result.varied_rule or "").split(", ")
    names = [f"{n} ({_UNITS[n]})" if n in rules and n in _UNITS else n for n in stats.axes]
    points = {step.values: one for step, one in zip(stats.steps, each, strict=True) if one}
    return style.figure_of(plot(ax, names, points, title, even, *how))


def _even(stats: SweepStatistics) -> float | None:
    """None where the number of sides is itself what changes."""
    shares = {1 / len(step.sides) for step in stats.steps}
    return shares.pop() if len(shares) == 1 else None


def _followed(result: Swept) -> tuple[list[Estimate], str, float | None, bool]:
    stats, unit = result.statistics, result.statistics.unit
    title = f"{unit.heading} by\n{style.label(stats.who, 30, 1)}{luck_aside(stats.is_adjusted)}"
    return result.headline, title, 0 if unit.scale else _even(stats), not unit.scale


@style.styled
def sweep_win_rates(
    result: Swept, ax: Axes | None = None, *, label: str | None = None, color: str | None = None
) -> Figure:
    """The result in each cell: the varied player's, or in self-play the first dealer's."""
    return _draw(result, ax, *_followed(result), label, color)


@style.styled
def sweep_heat_map(result: Swept, ax: Axes | None = None) -> Figure:
    """The result in each cell as a heat map, for a sweep of several things."""
    return _draw(result, ax, *_followed(result), plot=heat_map)


@style.styled
def sweep_first_dealer(
    result: Swept, ax: Axes | None = None, *, label: str | None = None, color: str | None = None
) -> Figure:
    """The first dealer's win rate in each cell."""
    stats = result.statistics
    title = "First dealer's win rate" + luck_aside(stats.is_adjusted and stats.self_play, "\n")
    rates = (step.shown("first_dealer_win_rate") for step in stats.steps)
    return _draw(result, ax, rates, title, _even(stats), True, label, color)


@style.styled
def sweep_changes(
    result: Swept, ax: Axes | None = None, *, label: str | None = None, color: str | None = None
) -> Figure:
    """The result in each cell less that in the first, on the same cards."""
    stats = result.statistics
    changes = (stats.unit.change(change or Estimate(0, 0, 0)) for change in stats.changes)
    title = f"Change ({stats.unit.of_change})" + luck_aside(stats.is_adjusted, "\n")
    return _draw(result, ax, changes, title, 0, False, label, color)


@style.styled
def sweep_skunks(
    result: Swept, ax: Axes | None = None, *, label: str | None = None, color: str | None = None
) -> Figure:
    """The share of losing sides skunked in each cell."""
    if not any(rates := [step.shown("skunk_rate") for step in result.statistics.steps]):
        return style.nothing_to_draw(ax, "These rules have no skunks.")
    return _draw(result, ax, rates, "Losers skunked", None, True, label, color)


def sections(result: Swept) -> list[Section]:
    stats, report, seat = result.statistics, Sections(result), "first_dealer_win_rate"
    over, aside, found = listed(stats.axes), luck_aside(stats.is_adjusted), words.findings(stats)

    def add(
        name: str, figure: Any, title: str, shown: dict[str, list[str]], *of: str, said: Any
    ) -> None:
        where, rows = pl.col("statistic").is_in(of), words.by_cell(stats, shown)
        report.add(figure, title, "cells", *said, name=name, where=where, rows=rows)

    own = "adjusted_" * stats.is_adjusted
    if not stats.self_play or stats.unit.scale:
        shown = {words.heading(stats): list(map(stats.unit.show, result.headline))}
        of = "net_game_points" if stats.unit.scale else f"{own}win_rate"
        title = f"{stats.unit.name.capitalize()} by {over}{aside}"
        add("win_rates", sweep_win_rates, title, shown, of, said=found)
        found = [f"The first dealer wins {words.extremes(stats, seat)}."]
    title = f"The first dealer by {over}{aside * stats.self_play}"
    of = f"{own}win_rate" if stats.self_play else seat
    add("first_dealer", sweep_first_dealer, title, words.overall(stats, seat), of, said=found)
    clear = sum(one.excludes(0) for one in stats.changes if one)
    said = (
        f"{clear or 'None'} of the {len(stats.steps) - 1} changes for {stats.who} "
        f"{'is' if clear < 2 else 'are'} clear, allowing for the number of comparisons."
    )
    shown = words.changes(stats) | {
        "Games with another winner": list(map(percent, stats.winners_changed))
    }
    title = f"The change from {stats.steps[0].name}{aside}"
    add("changes", sweep_changes, title, shown, f"{own}change", said=[said])
    if any(step.shown("skunk_rate") for step in stats.steps):
        both = "skunk_rate", "double_skunk_rate"
        said = f"The share of losers skunked is {words.extremes(stats, both[0])}, doubles included."
        add("skunks", sweep_skunks, "Skunks", words.overall(stats, *both), *both, said=[said])
    both = "deals_per_game", "mean_margin"
    said = f"The number of deals in a game is {words.extremes(stats, both[0])}."
    add("games", None, "Length and margin", words.overall(stats, *both), *both, said=[said])
    return report
