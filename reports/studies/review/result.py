"""The result of a review."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ....sim.running.shells import command_line
from ...render.sections import Section
from ...stats.estimates import Estimate
from ..shared.entrants import study_words
from ..shared.result import Result
from . import words
from .mistakes import ROLES, Mistake
from .statistics import ReviewStatistics

if TYPE_CHECKING:
    import polars as pl


def _fields(mistake: Mistake) -> dict[str, Any]:
    return {name: value for name, value in mistake._asdict().items() if name != "kind"}


class ReviewResult(Result[ReviewStatistics]):
    """The result of `review`: points lost, beside what `expert` would have made of the same cards.

    Attributes:
        strategy: The name of the player under review.
        points_lost: The mean loss a deal, by decision and by role.
        habits: A frame of the whole loss in wide groups, such as passing up points.
        mistakes: A frame of the costliest single throws and cards that recur.

    Example:
        >>> from criblab.reports import review
        >>> result = review("greedy", games=200, seed=1)
        >>> result.points_lost["discarding"]["both"].low > 0
        True
    """

    _words = words
    _counts_skunks = False

    @property
    def strategy(self) -> str:
        return self.statistics.strategy

    @property
    def points_lost(self) -> dict[str, dict[str, Estimate | None]]:
        """A deal: by "discarding", "pegging" or "total", then by "dealer", "pone" or "both"."""
        return self.statistics.points_lost

    @property
    def habits(self) -> pl.DataFrame:
        """The costliest first. They add up to the total loss, and a clear one has an example."""
        return self.tables["habits"]

    @property
    def mistakes(self) -> pl.DataFrame:
        """The costliest that recur, the worst first, each with an example."""
        return self.tables["mistakes"]

    @property
    def headline(self) -> list[Estimate]:
        """The points lost a deal, in all."""
        return [lost] if (lost := self.points_lost["total"]["both"]) else []

    @property
    def _headline_name(self) -> str:
        return "the loss a deal"

    @property
    def command(self) -> str:
        args = study_words(self.run, self.run.players[:1])
        return command_line(["criblab", "review", *args, *self._control_words(self.games)])

    def _json(self) -> dict[str, Any]:
        return {
            "strategy": self.strategy,
            "deals": {role: self.statistics.moments.total(f"deals/{role}") for role in ROLES},
            "points_lost": self.points_lost,
            "habits": list(map(_fields, self.statistics.habits)),
            "mistakes": list(map(_fields, self.statistics.mistakes)),
        }

    def _statistics(self) -> ReviewStatistics:
        return ReviewStatistics(self.run, self.level)

    def _tables(self) -> dict[str, pl.DataFrame]:
        from .tables import tables

        return tables(self.statistics)

    def _sections(self) -> Iterable[Section]:
        from .sections import sections

        return sections(self)
