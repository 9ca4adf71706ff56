"""Every figure of a sweep, from the tallies of its matches."""

from __future__ import annotations

from functools import cached_property
from math import comb
from typing import TYPE_CHECKING, Any, NamedTuple

from ....sim.storage.runs import Json, Run
from ...render.sections import estimate_table
from ...stats.confidence import DEFAULT_LEVEL, Level
from ...stats.estimates import Estimate
from ..experiment.cells import Cell, Unit, as_written
from ..experiment.playing import scale_of
from ..match.statistics import NEVER, MatchStatistics

if TYPE_CHECKING:
    import polars as pl

HEADINGS = {
    "first_dealer_win_rate": "First dealer wins",
    "skunk_rate": "Losers skunked",
    "double_skunk_rate": "Double-skunked",
    "deals_per_game": "Deals a game",
    "mean_margin": "Winning margin",
}
_COLUMNS = ("side", "statistic", *Estimate._fields, "partial")


def grid_of(settings: Json) -> tuple[list[str], dict[str, tuple[Any, ...]]]:
    """The axes, and each part's name and values. One axis is stored without the lists."""
    over, values = settings["over"], settings["values"]
    axes, rows = ([over], [[one] for one in values]) if isinstance(over, str) else (over, values)
    return axes, {",".join(map("{}={}".format, axes, row)): tuple(row) for row in rows}


def is_self_play(settings: Json) -> bool:
    """With one player in every seat, all that a rule can move is the worth of the seats."""
    return not settings["varied"] and all(len(set(m["seats"])) == 1 for m in settings["matches"])


class Step(NamedTuple):
    """The match at one point of the grid."""

    values: tuple[Any, ...]
    name: str  # such as `target=61, heels=0`
    stats: MatchStatistics
    sides: list[str]
    cell: Cell  # of the side or the place that the sweep follows

    @property
    def win_rates(self) -> list[Estimate]:
        adjusted = self.cell.is_adjusted and not self.cell.by_place
        return self.cell.rates if adjusted else self.stats.win_rates

    def overall(self) -> dict[str, Estimate | None]:
        stats, adjusted = self.stats, self.cell.is_adjusted and self.cell.by_place
        first = self.cell.rates[0] if adjusted else stats.win_rate_at(0)
        rates = first, stats.skunk_rate(), stats.skunk_rate(double=True)
        means = stats.deals_per_game(), stats.winning_margin()
        return dict(zip(HEADINGS, (*rates, *means), strict=True))

    def shown(self, statistic: str) -> Estimate | None:
        """Where the rules have no such skunk, a reader is not shown a rate of 0."""
        return None if (found := self.overall()[statistic]) == NEVER else found


class SweepStatistics:
    """A list has an entry for each cell that has been played, in order.

    If the run measured luck, the result that it follows has that taken out, unless `as_played`.
    """

    def __init__(self, run: Run, level: Level = DEFAULT_LEVEL, as_played: bool = False) -> None:
        self.run, self.level, varied = run, level, run.settings["varied"]
        self.over: str | list[str] = run.settings["over"]
        self.axes, grid = grid_of(run.settings)
        self.self_play, self.unit = is_self_play(run.settings), Unit(scale_of(run))
        self.side: int = varied["seat"] % run.rules.sides if varied else 0
        self.is_adjusted = "luck" in run.settings and not as_played
        self.observed = {
            name: ", ".join(map("{}={}".format, self.axes, map(as_written, values)))
            for name, values in grid.items()
        }
        self.steps = [
            Step(
                values,
                self.observed[name],
                MatchStatistics(part, level),
                varied["sides"] if varied else part.setup.side_names,
                Cell(part, level, self.side, self.self_play, self.unit.scale, self.is_adjusted),
            )
            for name, values in grid.items()
            if (part := run.parts.get(name)) and part.played
        ]
        self.cells = [step.cell for step in self.steps]
        self.values = [s.values if self.axes[1:] else s.values[0] for s in self.steps]
        # The findings pick the highest and the lowest, so every pair counts as a comparison.
        self._pairs = max(comb(len(self.steps), 2), 1)

    @cached_property
    def as_played(self) -> SweepStatistics:
        return SweepStatistics(self.run, self.level, True) if self.is_adjusted else self

    @property
    def who(self) -> str:
        """Whose result the sweep follows."""
        if self.self_play:
            return "the dealer" if self.steps[0].stats.setup.start else "the first dealer"
        return self.steps[0].sides[self.side]

    def gap(self, a: Step, b: Step) -> Estimate:
        """One cell's result less another's. These intervals hold for all the pairs at once."""
        return a.cell.less(b.cell, self._pairs)

    @cached_property
    def changes(self) -> list[Estimate | None]:
        return [None, *(self.gap(step, self.steps[0]) for step in self.steps[1:])]

    @cached_property
    def winners_changed(self) -> list[Estimate | None]:
        return [None, *(cell.winners_changed(self.cells[0]) for cell in self.cells[1:])]

    def _keys(self) -> list[tuple[Any, ...]]:
        """The cells' values, with one type in each column."""

        def column(values: tuple[Any, ...]) -> list[Any]:
            kinds = set(map(type, values))
            kind = int if kinds == {int} else float if kinds <= {int, float} else as_written
            return list(map(kind, values))

        columns = zip(*(step.values for step in self.steps), strict=True)
        return list(zip(*map(column, columns), strict=True))

    def tables(self) -> dict[str, pl.DataFrame]:
        names = [f"{name}_setting" if name in _COLUMNS else name for name in self.axes]
        keys, plain = self._keys(), self.as_played

        def table(labels: list[str], each: Any, axes: list[str] | None = None) -> pl.DataFrame:
            rows = [(*key, *row) for key, own in zip(keys, each, strict=True) for row in own]
            return estimate_table([*(axes or (names if names[1:] else ["setting"])), *labels], rows)

        def sides(step: Step) -> list[tuple[str, str, Estimate]]:
            statistics = "win_rate", "margin", "skunks_given"
            return [
                (name, statistic, getattr(step.stats, statistic)(side))
                for side, name in enumerate(step.sides)
                for statistic in statistics
            ]

        def adjusted(step: Step) -> Any:
            if self.self_play:
                return [(self.who, step.cell.rates[0])]
            return zip(step.sides, step.win_rates, strict=True)

        found = {
            "cells": table(
                ["statistic"], (self.figures_of(k).items() for k in range(len(keys))), names
            ),
            "sides": table(["side", "statistic"], map(sides, plain.steps)),
            "overall": table(["statistic"], (step.overall().items() for step in plain.steps)),
            "changes": table([], ([(one,)] for one in plain.changes)),
            "winners_changed": table([], ([(one,)] for one in self.winners_changed)),
        }
        if self.is_adjusted:
            found["adjusted_win_rates"] = table(["side"], map(adjusted, self.steps))
            found["adjusted_changes"] = table([], ([(one,)] for one in self.changes))
        return found

    def figures_of(self, k: int) -> dict[str, Estimate | None]:
        """One cell's figures by name. Those of one side are of the side that the sweep follows."""
        plain, step = self.as_played, self.steps[k]
        found = plain.steps[k].overall() | {"win_rate": plain.cells[k].in_wins.estimate}
        found |= {"change": plain.changes[k], "winners_changed": self.winners_changed[k]}
        if self.is_adjusted:
            found["adjusted_win_rate"] = step.cell.in_wins.estimate
            found["adjusted_change"] = self.changes[k]
        return found | ({"net_game_points": step.cell.estimate} if self.unit.scale else {})
