"""The result of a sweep."""

from typing import Any

from ....sim.running.commands import revision_words
from ...stats.estimates import Estimate
from ..experiment.result import ExperimentResult
from . import words
from .statistics import SweepStatistics


class SweepResult(ExperimentResult[SweepStatistics]):
    """The result of `sweep`. A list has an entry for each cell that has been played, in order.

    The sweep follows the varied player, or else the first, or in self-play the first dealer.
    `tables["cells"]` has a column for each thing varied, and a row for each figure of each cell.

    Attributes:
        over: What was varied: a name, or a list of several.
        values: The values that were tried; with several names, a tuple for each cell.

    Example:
        >>> from criblab.reports import sweep
        >>> result = sweep("schell", over="target", values=[61, 121], games=200, seed=1)
        >>> result.values, len(result.first_dealer_win_rate)
        ([61, 121], 2)
    """

    _words = words
    _headline_name = "every cell's result"

    over: str | list[str]
    values: list[Any]

    @property
    def varied_rule(self) -> str | None:
        settings = self.run.settings
        alone = [] if settings["varied"] else [self.over]  # in formats 1 and 2
        return ", ".join(settings.get("varied_rules", alone)) or None

    @property
    def win_rate(self) -> list[list[Estimate]]:
        """For each cell, each side's."""
        return [step.stats.win_rates for step in self.statistics.steps]

    @property
    def first_dealer_win_rate(self) -> list[Estimate]:
        """The first dealer's win rate in each cell."""
        return [rate for step in self.statistics.steps if (rate := step.stats.win_rate_at(0))]

    @property
    def adjusted_win_rate(self) -> list[Estimate] | None:
        """The win rate that the sweep follows, adjusted for luck; None without `adjust`."""
        stats = self.statistics
        return [cell.in_wins.estimate for cell in stats.cells] if stats.is_adjusted else None

    @property
    def adjusted_changes(self) -> list[Estimate | None] | None:
        """Each cell's headline less the first's, for which the entry is None."""
        return list(self.statistics.changes) if self.statistics.is_adjusted else None

    @property
    def headline(self) -> list[Estimate]:
        """That win rate in each cell, or with `scale` the net game points; adjusted if measured."""
        return [cell.estimate for cell in self.statistics.cells]

    @property
    def command(self) -> str:
        run = self.run
        args = [*run.settings["words"], "--seed", str(run.seed), *revision_words(run.revision)]
        return self._command(*args, games=run.games)

    def _json(self) -> dict[str, Any]:
        stats = self.statistics
        cells = [
            {"values": dict(zip(stats.axes, step.values, strict=True))}
            | {"games": step.stats.games, "sides": step.sides, **stats.figures_of(k)}
            | {"win_rate": step.stats.win_rates}
            | ({"variance_reduction": step.cell.worth()} if stats.is_adjusted else {})
            for k, step in enumerate(stats.steps)
        ]
        found = {"over": self.over, "values": self.values, "cells": cells}
        settings = zip(self.values, cells, strict=True)
        matches = [{"setting": value} | cell for value, cell in settings]
        return found if stats.axes[1:] else found | {"matches": matches}
