"""What is tallied of each candidate."""

import numpy as np

from ....sim.engine.batches import Observer
from ....sim.engine.games import Outcome
from ....sim.observers.moments import moments_of
from ....sim.observers.tallies import Tallies


class CandidateTally(Observer):
    """The games, the first side's wins, and its lead over the best of the others."""

    def games(self, outcome: Outcome) -> None:
        lead = outcome.scores[0] - outcome.scores[1:].max(axis=0)
        self.counts = np.array([np.ones_like(lead), lead > 0, lead], np.int16)

    def tallies(self) -> Tallies:
        return {"games": moments_of(["games", "won", "lead"], self.counts, self.setup.group)}
