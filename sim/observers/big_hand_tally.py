"""The big hands and cribs of whole games, the last deals included."""

from itertools import product
from math import prod

import numpy as np

from ..engine.batches import Observer
from ..engine.deal import PLAYING, Deal, Phase
from ..engine.games import Outcome
from ..engine.setup import Setup
from ..kernels.compiled import kernel, uint32
from .moments import moments_of
from .tallies import Tallies
from .tally_names import BIG_HANDS, SHOWS


@kernel
def _count_big(
    big: np.ndarray,
    points: np.ndarray,
    players: np.ndarray,
    rows: np.ndarray,
    best: np.ndarray,
    games: np.ndarray,
    seen: np.ndarray,
) -> None:
    """Count the `big` shows, and count a game once for each size that a player first reaches."""
    for i in big:
        player, row, score = np.int64(players[i]), uint32(rows[i]), points[i]
        seen[player, uint32(score)] += 1
        for who in player, len(best) - 1:
            for size in range(len(BIG_HANDS)):
                if best[who, row] < BIG_HANDS[size] <= score:
                    games[who, size, row] += 1
            best[who, row] = max(best[who, row], score)


class BigHandTally(Observer):
    """The hands and cribs that were shown, at their full value even if points were overlooked.

    `big_hands` is the moments of the games in which each player, and "any", had one of at least so
    many points. `big_hand_counts[show, player, points]` is how many there were.
    """

    def __init__(self, setup: Setup, first: int, count: int) -> None:
        super().__init__(setup, first, count)
        self.who = [*range(setup.rules.players), "any"]
        shape = len(SHOWS), len(self.who), len(BIG_HANDS), count
        self.counts = np.zeros(
            (1 + prod(shape[:-1]), count), np.int32 if setup.series else np.int16
        )
        self.with_one = self.counts[1:].reshape(shape)
        self.best = np.zeros((len(SHOWS), len(self.who), count), np.int8)
        self.seen = np.zeros((len(SHOWS), setup.rules.players, BIG_HANDS[-1] + 1), np.int64)

    def deal(self, deal: Deal) -> None:
        for moment, claim in enumerate(deal.claims):
            if claim.phase >= Phase.HAND and not claim.muggins:
                points = claim.points if claim.missed is None else claim.points + claim.missed
                big = (points >= BIG_HANDS[0]).nonzero()[0]
                won_at, show = deal.won_at.take(big), claim.phase - Phase.HAND
                big = big[(won_at == PLAYING) | (won_at >= moment)]
                into = self.best[show], self.with_one[show], self.seen[show]
                _count_big(big, points, deal.players[claim.position[0]], deal.rows, *into)

    def games(self, outcome: Outcome) -> None:
        self.counts[0] += outcome.phase >= 0
        self.best[:] = 0

    def tallies(self) -> Tallies:
        names = ["/".join(map(str, name)) for name in product(SHOWS, self.who, BIG_HANDS)]
        moments = moments_of(["games", *names], self.counts, self.setup.group)
        return {"big_hands": moments, "big_hand_counts": self.seen}
