"""Every figure of a review, from its tallies."""

from functools import cached_property

import numpy as np

from ....sim.observers.tallies import Moments
from ....sim.storage.runs import Run
from ...stats.confidence import DEFAULT_LEVEL, Level
from ...stats.estimates import Estimate, mean
from .mistakes import HALVES, PARTS_A_POINT, ROLES, Mistake, costliest

# No deal is lost by more. It bounds an interval only while every game has lost the same.
_MOST_LOST = 30


class ReviewStatistics:
    """Points lost a deal, beside what `expert` would have made of the same cards."""

    def __init__(self, run: Run, level: Level = DEFAULT_LEVEL) -> None:
        self.run, self.level, self.strategy = run, level, run.players[0].name
        self.tallies = run.parts["match"].tallies
        self.moments: Moments = self.tallies["losses"]

    def _loss(self, decision: str, role: str) -> Estimate | None:
        moments, who = self.moments, role.replace("both", "*")
        decisions = HALVES if decision == "total" else [decision]
        lost = np.sum([moments.weights(f"{one}/{who}") for one in decisions], axis=0)
        limits = (0 if decision == "discarding" else -_MOST_LOST), _MOST_LOST
        return mean(
            moments, lost, PARTS_A_POINT * moments.weights(f"deals/{who}"), limits, self.level
        )

    @cached_property
    def points_lost(self) -> dict[str, dict[str, Estimate | None]]:
        """A deal: by "discarding", "pegging" or "total", then by "dealer", "pone" or "both"."""
        return {
            decision: {role: self._loss(decision, role) for role in (*ROLES, "both")}
            for decision in (*HALVES, "total")
        }

    @cached_property
    def mistakes(self) -> list[Mistake]:
        examples = self.run.state.get("examples", {})
        found = costliest(self.tallies, self.level)
        return [one._replace(example=examples.get(str(one.kind))) for one in found]

    def mistakes_in(self, decision: str) -> list[Mistake]:
        return [one for one in self.mistakes if one.decision == decision]

    def worst(self, count: int) -> list[Mistake]:
        """The first few of each decision, the worst first."""
        return [one for one in self.mistakes if one in self.mistakes_in(one.decision)[:count]]
