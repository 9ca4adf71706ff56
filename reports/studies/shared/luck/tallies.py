"""The results of a match beside its controls, as whole numbers that add up."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np

from .....sim.engine.batches import Observer
from .....sim.engine.deal import Deal
from .....sim.engine.games import Outcome
from .....sim.engine.setup import Setup
from .....sim.kernels.gather import pick, place_of
from .....sim.observers.moments import moments_of
from .....sim.observers.tallies import Tallies
from .....sim.running.chunks import MakeObserver
from .....sim.storage.runs import Run
from ....stats.control_variates import BY_PLACE, BY_SIDE, blocks_name, of_side
from ....stats.ratings import BLOCKS
from .board import BoardLuck
from .references import References, stored_references
from .reordering import Reordering


class LuckTally(Observer):
    """Moments of the wins and the controls: BY_SIDE, or BY_PLACE from the first dealer, or both.

    With two sides, one's luck is the other's bad luck, so only the first's is counted. `blocks`
    adds the plain sums of the same counts for each block of packs.
    """

    def __init__(
        self,
        setup: Setup,
        first: int,
        count: int,
        references: References,
        names: Sequence[str] = (BY_SIDE,),
        blocks: bool = False,
    ) -> None:
        super().__init__(setup, first, count)
        measure = BoardLuck if references.why_not_reordered(setup) else Reordering
        self.measure, self.blocks = measure(setup, count, references), blocks
        self.counts = {name: defaultdict(lambda: np.zeros(count, np.int64)) for name in names}

    def deal(self, deal: Deal) -> None:
        self.measure.deal(deal)

    def games(self, outcome: Outcome) -> None:
        sides, luck = self.setup.rules.sides, self.measure.luck(outcome)
        for name, counts in self.counts.items():
            scores, controls = outcome.scores, luck
            if name == BY_PLACE:
                scores = np.stack([pick(scores, side) for side in outcome.sides])
            else:
                places = [place_of(outcome.sides, side) for side in range(sides)]
                controls = {k: np.stack([pick(v, at) for at in places]) for k, v in luck.items()}
            counts["games"] += outcome.deals > 0
            for side in range(1 if sides == 2 else sides):
                counts[of_side("won", side)] += scores[side] == self.setup.rules.target
            if sides == 2:
                counts["lead"] += scores[0] - scores[1]
            for control, values in controls.items():
                for side in range(1 if sides == 2 else sides):
                    counts[of_side(control, side)] += values[side]

    def series(self, winner: np.ndarray, points: np.ndarray) -> None:
        if BY_SIDE in self.counts:
            self.counts[BY_SIDE]["series"] += 1
            self.counts[BY_SIDE]["series_won"] += winner == 0

    def tallies(self) -> Tallies:
        tallies, group = {}, self.setup.group
        for name, named in self.counts.items():
            counts = np.array(list(named.values()))
            tallies[name] = moments_of(list(named), counts, group)
            if self.blocks:
                by_group = counts.reshape(len(counts), -1, group).sum(axis=2)
                by_group = np.vstack([np.ones_like(by_group[0]), by_group])
                before = self.first // group % BLOCKS
                padded = np.pad(
                    by_group, ((0, 0), (before, -(before + by_group.shape[1]) % BLOCKS))
                )
                tallies[blocks_name(name)] = padded.reshape(len(padded), -1, BLOCKS).sum(axis=1)
        return tallies


def luck_observers(
    run: Run, setup: Setup, names: Sequence[str] = (BY_SIDE,), blocks: bool = False
) -> list[MakeObserver]:
    """A `LuckTally` for one of a run's setups, or none if the run is not adjusted."""
    if not (references := stored_references(run, setup.players)):
        return []
    return [partial(LuckTally, references=references, names=names, blocks=blocks)]
