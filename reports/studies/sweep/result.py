"""The result of a sweep."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ....sim.running.commands import revision_words
from ....sim.running.shells import command_line
from ...render.sections import Section
from ...stats.estimates import Estimate
from ..shared.result import Result
from . import words
from .statistics import SweepStatistics

if TYPE_CHECKING:
    import polars as pl


class SweepResult(Result[SweepStatistics]):
    """The result of `sweep`. A list has an entry for each value that has been played, in order.

    Attributes:
        values: The values that were tried.
        first_dealer_win_rate: The first dealer's win rate at each.

    Example:
        >>> from criblab.reports import sweep
        >>> result = sweep("schell", over="target", values=[61, 121], games=200, seed=1)
        >>> result.values, len(result.first_dealer_win_rate)
        ([61, 121], 2)
    """

    _words = words

    @property
    def over(self) -> str:
        """The rule or parameter that was varied."""
        return self.statistics.over

    @property
    def varied_rule(self) -> str | None:
        return None if self.run.settings["varied"] else self.over

    @property
    def values(self) -> list[Any]:
        return self.statistics.values

    @property
    def win_rate(self) -> list[list[Estimate]]:
        """For each value, each side's."""
        return self.statistics.win_rate

    @property
    def first_dealer_win_rate(self) -> list[Estimate]:
        return self.statistics.first_dealer_win_rate

    @property
    def headline(self) -> list[Estimate]:
        """The rate that the sweep follows, at each value."""
        return [step.rate for step in self.statistics.steps]

    @property
    def _headline_name(self) -> str:
        return "the win rate at every value"

    @property
    def command(self) -> str:
        run, setup = self.run, self.run.settings["setup"]
        args = [*run.settings["words"], "--seed", str(run.seed), *self._control_words(run.games)]
        args += ["--first-deal", setup["first_deal"]] if setup["first_deal"] != "rotate" else []
        args += ["--start", setup["start"]] if setup["start"] else []
        args += [] if setup["duplicate"] else ["--independent"]
        return command_line(["criblab", "sweep", *args, *revision_words(run.revision)])

    def _json(self) -> dict[str, Any]:
        stats = self.statistics
        matches = [
            {"setting": step.value, "games": step.stats.games, "sides": step.sides}
            | {"win_rate": rates, "change": change, "winners_changed": changed}
            | step.overall()
            for step, rates, change, changed in zip(
                stats.steps, self.win_rate, stats.changes, stats.winners_changed, strict=True
            )
        ]
        return {"over": self.over, "values": self.values, "matches": matches}

    def _statistics(self) -> SweepStatistics:
        return SweepStatistics(self.run, self.level)

    def _tables(self) -> dict[str, pl.DataFrame]:
        from .tables import tables

        return tables(self.statistics)

    def _sections(self) -> Iterable[Section]:
        from .sections import sections

        return sections(self)
