"""What is tallied of each pairing of a tournament."""

import numpy as np

from ....sim.engine.batches import Observer
from ....sim.engine.games import Outcome
from ....sim.engine.setup import Setup
from ....sim.game.series import Scale, game_points
from ....sim.observers.moments import moments_of
from ....sim.observers.tallies import Tallies
from ...stats.ratings import BLOCKS


class PairingTally(Observer):
    """By block: the games, the first side's wins, and the game points of each side."""

    def __init__(self, setup: Setup, first: int, count: int, scale: Scale) -> None:
        super().__init__(setup, first, count)
        self.scale, self.counts = scale, np.zeros((4, count), np.int16)

    def games(self, outcome: Outcome) -> None:
        won = outcome.scores == self.setup.rules.target
        points = won * game_points(outcome.scores.min(axis=0), self.setup.rules, self.scale)
        self.counts[0], self.counts[1], self.counts[2:] = 1, won[0], points

    def tallies(self) -> Tallies:
        group = self.setup.group
        block = np.arange(self.first, self.first + self.count) // group % BLOCKS
        blocks = np.array([np.bincount(block, row, BLOCKS) for row in self.counts], np.int64)
        return {"games": moments_of(["games", "won"], self.counts[:2], group), "blocks": blocks}
