"""The result of a sweep."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ....sim.running.commands import revision_words
from ....sim.running.shells import command_line
from ...render.sections import Section
from ...stats.estimates import Estimate
from ..shared.luck.references import luck_flags
from ..shared.luck.words import references_in_words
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
        return self.statistics.as_played.win_rate

    @property
    def first_dealer_win_rate(self) -> list[Estimate]:
        return self.statistics.as_played.first_dealer_win_rate

    @property
    def adjusted_win_rate(self) -> list[Estimate] | None:
        """The rate that the sweep follows at each value, luck aside; None without `adjust`.

        It is the varied player's, or else the first's, or in self-play the first dealer's.
        """
        return self.headline if self.statistics.is_adjusted else None

    @property
    def adjusted_changes(self) -> list[Estimate | None] | None:
        """That rate at each value less that at the first, for which the entry is None."""
        return list(self.statistics.changes) if self.statistics.is_adjusted else None

    @property
    def headline(self) -> list[Estimate]:
        """The rate that the sweep follows, at each value: with `adjust`, luck aside."""
        return [step.rate for step in self.statistics.steps]

    @property
    def _headline_name(self) -> str:
        return (
            f"the {'luck-adjusted ' if self.statistics.is_adjusted else ''}win rate at every value"
        )

    @property
    def command(self) -> str:
        run, setup = self.run, self.run.settings["setup"]
        args = [*run.settings["words"], "--seed", str(run.seed), *self._control_words(run.games)]
        args += ["--first-deal", setup["first_deal"]] if setup["first_deal"] != "rotate" else []
        args += ["--start", setup["start"]] if setup["start"] else []
        args += [] if setup["duplicate"] else ["--independent"]
        args += luck_flags(run)
        return command_line(["criblab", "sweep", *args, *revision_words(run.revision)])

    def _json(self) -> dict[str, Any]:
        stats = self.statistics.as_played
        matches = [
            {"setting": step.value, "games": step.stats.games, "sides": step.sides}
            | {"win_rate": rates, "change": change, "winners_changed": changed}
            | step.overall()
            for step, rates, change, changed in zip(
                stats.steps, self.win_rate, stats.changes, stats.winners_changed, strict=True
            )
        ]
        found = {"over": self.over, "values": self.values, "matches": matches}
        if (adjusted := self.statistics).is_adjusted:
            for match, step, change in zip(matches, adjusted.steps, adjusted.changes, strict=True):
                match |= {"adjusted_win_rate": step.rate, "adjusted_change": change}
                match["variance_reduction"] = step.adjusted and step.adjusted.worth()
            found["references"] = references_in_words(self.run)
        return found

    def _statistics(self) -> SweepStatistics:
        return SweepStatistics(self.run, self.level)

    def _tables(self) -> dict[str, pl.DataFrame]:
        from .tables import tables

        return tables(self.statistics)

    def _sections(self) -> Iterable[Section]:
        from .sections import sections

        return sections(self)
