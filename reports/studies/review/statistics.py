"""Every figure of a review, from its tallies."""

from functools import cached_property

import numpy as np

from ....sim.observers.tallies import Moments
from ....sim.storage.runs import Run
from ...stats.confidence import DEFAULT_LEVEL, Level
from ...stats.estimates import Estimate, mean
from .mistakes import HALVES, PARTS_A_POINT, ROLES, Mistake, costliest, habits

# No deal is lost by more. It bounds an interval only while every game has lost the same.
_MOST_LOST = 30
# A mistake with a smaller share of the whole loss is no answer to where the points go.
_LEAST_SHARE = 0.02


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

    def _with_examples(self, found: list[Mistake]) -> list[Mistake]:
        examples = self.run.state.get("examples", {})
        return [one._replace(example=examples.get(one.key)) for one in found]

    @cached_property
    def habits(self) -> list[Mistake]:
        """The whole loss in wide groups, the costliest first."""
        return self._with_examples(habits(self.tallies, self.level))

    @property
    def clear_habits(self) -> list[Mistake]:
        return [one for one in self.habits if one.cost.low > 0]

    @cached_property
    def mistakes(self) -> list[Mistake]:
        return self._with_examples(costliest(self.tallies, self.level))

    def mistakes_in(self, decision: str) -> list[Mistake]:
        return [one for one in self.mistakes if one.decision == decision]

    def share(self, some: list[Mistake], decision: str = "total") -> float | None:
        """How much of a decision's loss some mistakes make up; None unless that loss is clear."""
        whole = self.points_lost[decision]["both"]
        lost = sum(one.times * one.each for one in some) / self.moments.total("deals/*")
        return lost / whole.value if whole and whole.low > 0 else None

    def worst(self, some: list[Mistake], count: int) -> list[Mistake]:
        """The first few that clearly cost something, and a share of the loss worth telling."""
        clear = [one for one in some if one.cost.low > 0]
        return [one for one in clear if (self.share([one]) or 1) >= _LEAST_SHARE][:count]

    @property
    def untraced(self) -> list[str]:
        """The decisions that clearly lose points, most of which no clear group accounts for."""
        listed = self.habits if "habits" in self.tallies else self.mistakes
        clear = [one for one in listed if one.cost.low > 0]
        shares = {k: self.share([one for one in clear if one.decision == k], k) for k in HALVES}
        return [k for k, share in shares.items() if share is not None and share < 0.5]
