"""What a scorecard counts."""

from ....sim.engine.games import Outcome
from ....sim.kernels.gather import pick
from ....sim.observers.tallies import Tallies
from ..shared.jackknife_tallies import FoldTally


class SpreadTally(FoldTally):
    """`spreads[fold, first dealer's side, its final lead + the target]`, for two sides."""

    def games(self, outcome: Outcome) -> None:
        dealer, pone = (pick(outcome.scores, side) for side in outcome.sides)
        target = self.setup.rules.target
        self.spreads = self._count((outcome.sides[0], dealer - pone + target), (2, 2 * target + 1))

    def tallies(self) -> Tallies:
        return {"spreads": self.spreads}
