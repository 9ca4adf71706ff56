"""The big hands and cribs of whole games, the last deals included."""

import numpy as np

from ..engine.batches import Observer
from ..engine.deal import PLAYING, Deal, Phase
from ..engine.games import Outcome
from ..engine.setup import Setup
from ..kernels.compiled import kernel, uint32
from .moments import moments_of
from .tallies import Tallies
from .tally_names import BIG_HANDS, SHOWS

_LEAST, _MOST = BIG_HANDS[0], BIG_HANDS[-1]


@kernel
def _note(
    games: np.ndarray,
    points: np.ndarray,
    moment: int,
    won_at: np.ndarray,
    players: np.ndarray,
    rows: np.ndarray,
    best: np.ndarray,
    seen: np.ndarray,
) -> None:
    """Those of some games' shows that came before the game was won, or won it."""
    for i in games:
        if won_at[i] == PLAYING or won_at[i] >= moment:
            player, row = uint32(players[i]), uint32(rows[i])
            best[player, row] = max(best[player, row], points[i])
            seen[player, uint32(points[i])] += 1


class BigHandTally(Observer):
    """`big_hands`, the moments of the games in which each player, and "any", counted one of at
    least so many points; and `big_hand_counts[show, player, points]`.

    A hand is worth what it holds, whatever its player overlooks.
    """

    def __init__(self, setup: Setup, first: int, count: int) -> None:
        super().__init__(setup, first, count)
        self.best = np.zeros((len(SHOWS), setup.rules.players, count), np.int8)
        self.seen = np.zeros((len(SHOWS), setup.rules.players, _MOST + 1), np.int64)
        self.counts: np.ndarray | int = 0

    def deal(self, deal: Deal) -> None:
        for moment, claim in enumerate(deal.claims):
            if claim.phase >= Phase.HAND and not claim.muggins:
                points = claim.points if claim.missed is None else claim.points + claim.missed
                show, players = claim.phase - Phase.HAND, deal.players[claim.position[0]]
                big, into = np.flatnonzero(points >= _LEAST), (self.best[show], self.seen[show])
                _note(big, points, moment, deal.won_at, players, deal.rows, *into)

    def games(self, outcome: Outcome) -> None:
        best = np.concatenate([self.best, self.best.max(axis=1, keepdims=True)], axis=1)
        reached = best[:, :, None] >= np.array(BIG_HANDS, np.int8)[:, None]
        counts = np.vstack([outcome.phase >= 0, reached.reshape(-1, self.count)])
        self.counts += counts.astype(np.int32 if self.setup.series else np.int16)
        self.best[:] = 0

    def tallies(self) -> Tallies:
        players = [*range(self.setup.rules.players), "any"]
        names = [
            f"{show}/{who}/{least}" for show in SHOWS for who in players for least in BIG_HANDS
        ]
        moments = moments_of(["games", *names], np.asarray(self.counts), self.setup.group)
        return {"big_hands": moments, "big_hand_counts": self.seen}
