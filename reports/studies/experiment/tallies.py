"""What is counted in a cell, as whole numbers that add up."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from ....sim.engine.batches import Observer
from ....sim.engine.deal import Deal
from ....sim.engine.games import Outcome
from ....sim.engine.setup import Setup
from ....sim.game.series import Scale, game_points
from ....sim.kernels.gather import pick, place_of
from ....sim.observers.moments import moments_of
from ....sim.observers.tallies import Tallies
from ...stats.control_variates import BY_SIDE, of_side
from ...stats.paired import BLOCKS
from ..shared.luck.board import BoardLuck
from ..shared.luck.references import References
from ..shared.luck.reordering import Reordering
from .cells import CELL, CELL_BLOCKS, PACKED_TYPE, WINNERS

# This bounds the memory, and that many games give a share to three figures.
MOST_WINNERS = 2**22


def _scores(outcome: Outcome, by_place: bool) -> np.ndarray:
    """By side, or by place clockwise from the first dealer."""
    scores = outcome.scores
    return np.stack([pick(scores, side) for side in outcome.sides]) if by_place else scores


class CellTally(Observer):
    """Moments of the results and, with `references`, of the controls that measure their luck.

    `names` has each tally to make, and whether it is by place. With two sides, one's loss is the
    other's gain, so only the first's is counted. The tally CELL also has game points on any
    `scale`, and the sums of its counts in each block of packs.
    """

    def __init__(
        self,
        setup: Setup,
        first: int,
        count: int,
        references: References | None,
        names: Mapping[str, bool],
        scale: Scale | None = None,
    ) -> None:
        super().__init__(setup, first, count)
        self.names, self.scale, self.measure = names, scale, None
        if references:
            measure = BoardLuck if references.why_not_reordered(setup) else Reordering
            self.measure = measure(setup, count, references)
        kind = np.int64 if references else np.int16
        self.counts = {name: defaultdict(lambda: np.zeros(count, kind)) for name in names}

    def deal(self, deal: Deal) -> None:
        if self.measure:
            self.measure.deal(deal)

    def games(self, outcome: Outcome) -> None:
        rules, luck = self.setup.rules, self.measure.luck(outcome) if self.measure else {}
        sides = range(1 if rules.sides == 2 else rules.sides)
        for name, counts in self.counts.items():
            scores = _scores(outcome, self.names[name])
            won = scores == rules.target
            counts["games"] += outcome.deals > 0
            for side in sides:
                counts[of_side("won", side)] += won[side]
            if rules.sides == 2 or name == CELL:
                counts["lead"] += scores[0] - scores[1:].max(axis=0)
            if self.scale and name == CELL:
                points = game_points(scores.min(axis=0), rules, self.scale)
                counts["game_points"] += points * won[0]
                for side in sides:  # Its own less the others' mean, times the number of others.
                    counts[of_side("net", side)] += points * (rules.sides * won[side] - 1)
            for control, values in luck.items():
                for side in sides:
                    at = None if self.names[name] else place_of(outcome.sides, side)
                    counts[of_side(control, side)] += (
                        values[side] if at is None else pick(values, at)
                    )

    def series(self, winner: np.ndarray, points: np.ndarray) -> None:
        if BY_SIDE in self.counts:
            self.counts[BY_SIDE]["series"] += 1
            self.counts[BY_SIDE]["series_won"] += winner == 0

    def tallies(self) -> Tallies:
        tallies, group = {}, self.setup.group
        for name, named in self.counts.items():
            counts = np.array(list(named.values()))
            tallies[name] = moments_of(list(named), counts, group)
            if name == CELL:
                before, cycle = self.first % (BLOCKS * group), BLOCKS * group
                padded = np.pad(counts, ((0, 0), (before, -(before + self.count) % cycle)))
                sums = padded.reshape(len(counts), -1, cycle).sum(axis=1, dtype=np.int64)
                sums = sums.reshape(-1, BLOCKS, group).sum(axis=2)
                tallies[CELL_BLOCKS] = np.vstack([sums[0] // group, sums])
        return tallies


class WinnerTally(Observer):
    """The winners of the first `most` games. Each game has bits of its own, so they add up."""

    def __init__(
        self, setup: Setup, first: int, count: int, by_place: bool, most: int = MOST_WINNERS
    ) -> None:
        super().__init__(setup, first, count)
        self.by_place, self.most = by_place, setup.whole_groups(most)

    def games(self, outcome: Outcome) -> None:
        self.winners = _scores(outcome, self.by_place).argmax(axis=0)

    def tallies(self) -> Tallies:
        sides, kept = self.setup.rules.sides, self.winners[: max(self.most - self.first, 0)]
        earlier, offset = divmod(self.first if len(kept) else 0, 32)
        padded = np.pad(kept, (offset, -(offset + len(kept)) % 32))
        bits = np.stack([padded >> bit & 1 for bit in range((sides - 1).bit_length())])
        words = np.packbits(bits, axis=1, bitorder="little").view(PACKED_TYPE).astype(np.int64)
        return {
            WINNERS: np.pad(words, ((0, 0), (earlier, 0))),
            "winners_kept": np.array([len(kept)]),
        }
