"""How games end, counted for the jackknife: the first axis is the fold."""

import numpy as np

from ....sim.engine.batches import Observer
from ....sim.engine.games import Outcome
from ....sim.engine.setup import Setup
from ....sim.game.series import game_points
from ....sim.kernels.gather import pick
from ....sim.observers.tallies import Tallies
from ...stats.jackknife import FOLDS


class FoldTally(Observer):
    def __init__(self, setup: Setup, first: int, count: int) -> None:
        super().__init__(setup, first, count)
        self.folds = np.arange(first, first + count) // setup.group % FOLDS

    def _count(self, indices: tuple[np.ndarray, ...], shape: tuple[int, ...]) -> np.ndarray:
        bins = np.ravel_multi_index((self.folds, *indices), (FOLDS, *shape))
        return np.bincount(bins, minlength=FOLDS * int(np.prod(shape))).reshape(FOLDS, *shape)


class EndTally(FoldTally):
    """`ends[fold, winner, loser, skunks]`, by place from the first dealer.

    The loser is the lowest scorer, who would deal next; `skunks` is 0, 1, or 2 for a double.
    """

    def games(self, outcome: Outcome) -> None:
        rules = self.setup.rules
        scores = np.stack([pick(outcome.scores, side) for side in outcome.sides])
        # Among equals, the first dealer is the last to be given the deal.
        loser = (np.roll(scores, -1, axis=0).argmin(axis=0) + 1) % rules.sides
        skunks = game_points(scores.min(axis=0), rules, (0, 1, 2))
        ends = scores.argmax(axis=0), loser, skunks
        self.ends = self._count(ends, (rules.sides, rules.sides, 3))

    def tallies(self) -> Tallies:
        return {"ends": self.ends}
