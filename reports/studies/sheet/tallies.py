"""What is counted of the games between equals."""

import numpy as np

from ....sim.engine.batches import Observer
from ....sim.engine.games import Outcome
from ....sim.observers.tallies import Tallies


class ResultTally(Observer):
    """`results[whether the first dealer won, the lowest score]`."""

    def games(self, outcome: Outcome) -> None:
        target, dealer_won = self.setup.rules.target, outcome.scores.argmax(0) == outcome.sides[0]
        bins = dealer_won * target + outcome.scores.min(axis=0)
        self.results = np.bincount(bins, minlength=2 * target).reshape(2, target)

    def tallies(self) -> Tallies:
        return {"results": self.results}
