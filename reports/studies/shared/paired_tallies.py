"""Who won each game, so that matches on the same cards can be set against each other."""

import numpy as np

from ....sim.engine.batches import Observer
from ....sim.engine.games import Outcome
from ....sim.engine.setup import Setup
from ....sim.kernels.gather import pick
from ....sim.observers.tallies import Tallies
from ...stats.paired import PACKED_TYPE, WINNERS

# This bounds the memory, and that many games give a variance to three figures.
MOST_KEPT = 2**22


class WinnerTally(Observer):
    """The winners of the first `most` games, as bits, and how many of all the games each won.

    A winner is a side or, `by_place`, a place clockwise from the first dealer. Each game has bits
    of its own, so these tallies add up like any other.
    """

    def __init__(
        self, setup: Setup, first: int, count: int, by_place: bool = False, most: int = MOST_KEPT
    ) -> None:
        super().__init__(setup, first, count)
        self.by_place, self.most = by_place, setup.whole_groups(most)

    def games(self, outcome: Outcome) -> None:
        scores = outcome.scores
        if self.by_place:
            scores = np.stack([pick(scores, side) for side in outcome.sides])
        self.winners = scores.argmax(axis=0)

    def tallies(self) -> Tallies:
        sides, kept = self.setup.rules.sides, self.winners[: max(self.most - self.first, 0)]
        earlier, offset = divmod(self.first if len(kept) else 0, 32)
        padded = np.pad(kept, (offset, -(offset + len(kept)) % 32))
        bits = np.stack([padded >> bit & 1 for bit in range((sides - 1).bit_length())])
        words = np.packbits(bits, axis=1, bitorder="little").view(PACKED_TYPE).astype(np.int64)
        return {
            WINNERS: np.pad(words, ((0, 0), (earlier, 0))),
            "winners_kept": np.array([len(kept)]),
            "winner_counts": np.bincount(self.winners, minlength=sides),
        }
