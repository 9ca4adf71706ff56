"""What a dealer study counts within deals. The first axis is the jackknife's fold."""

import numpy as np

from ....sim.engine.batches import Observer
from ....sim.engine.deal import Deal, Phase
from ....sim.engine.setup import Setup
from ....sim.kernels.compiled import kernel
from ....sim.observers.match_tallies import far_from_target
from ....sim.observers.tallies import Tallies
from ...stats.jackknife import FOLDS
from ..shared.jackknife_tallies import FoldTally

# Far more than any side makes in a deal.
_MOST_IN_A_DEAL = 99


@kernel
def _add_points(points: np.ndarray, games: np.ndarray, folds: np.ndarray, sums: np.ndarray) -> None:
    for k in range(len(games)):
        into = sums[folds[k]]
        for item in range(len(points)):
            into[item] += points[item, games[k]]


class PointTally(FoldTally):
    """`points[fold, phase, position]` and `sampled[fold]`, the number of deals that they are of."""

    def __init__(self, setup: Setup, first: int, count: int) -> None:
        super().__init__(setup, first, count)
        self.points = np.zeros((FOLDS, len(Phase), setup.rules.players), np.int64)
        self.sampled = np.zeros(FOLDS, np.int64)

    def deal(self, deal: Deal) -> None:
        games = np.flatnonzero(far_from_target(deal))
        folds = self.folds.take(deal.rows.take(games))
        items = deal.points.reshape(-1, len(deal))
        _add_points(items, games, folds, self.points.reshape(FOLDS, -1))
        self.sampled += np.bincount(folds, minlength=FOLDS)

    def tallies(self) -> Tallies:
        return {"points": self.points, "sampled": self.sampled}


@kernel
def _add_races(
    positions: np.ndarray,
    points: np.ndarray,
    games: np.ndarray,
    folds: np.ndarray,
    totals: np.ndarray,
    strides: np.ndarray,
) -> None:
    for k in range(len(games)):
        i, fold, dealer, pone = games[k], folds[k], 0, 0
        for claim in range(len(points)):
            gain, pones = points[claim, i], positions[claim, i] & 1
            strides[dealer, pone, fold] += 1
            dealer = min(dealer + gain * (1 - pones), _MOST_IN_A_DEAL)
            strides[dealer, pone, fold] -= 1
            pone = min(pone + gain * pones, _MOST_IN_A_DEAL)
        totals[dealer, pone, fold] += 1


class RaceTally(FoldTally):
    """Whole deals between two sides, in scoring order, by `[fold, dealer's points, pone's]`.

    `totals` counts where deals end. `strides` has +1 where each of the dealer's scores starts and
    -1 where it lands, against pone's points at that moment: enough to say who goes out first,
    whatever each needs.
    """

    def __init__(self, setup: Setup, first: int, count: int) -> None:
        super().__init__(setup, first, count)
        self.totals, self.strides = np.zeros(
            (2, _MOST_IN_A_DEAL + 1, _MOST_IN_A_DEAL + 1, FOLDS), np.int32
        )

    def deal(self, deal: Deal) -> None:
        if len(games := np.flatnonzero(far_from_target(deal))):
            positions = np.array([claim.position for claim in deal.claims], np.int8)
            points = np.array([claim.points for claim in deal.claims], np.int8)
            folds = self.folds.take(deal.rows.take(games))
            _add_races(positions, points, games, folds, self.totals, self.strides)

    def tallies(self) -> Tallies:
        dealer, pone = (1 + seen.max(initial=0) for seen in np.nonzero(self.totals.any(axis=2)))
        return {
            name: np.moveaxis(counts[:dealer, :pone], -1, 0).astype(np.int64)
            for name, counts in (("totals", self.totals), ("strides", self.strides))
        }


class OpeningTally(Observer):
    """A checksum of the first deal's throws and first two cards.

    On the same cards, it differs between two positions only if the players look at the score.
    """

    def deal(self, deal: Deal) -> None:
        if deal.number == 0:
            chosen = np.concatenate([*deal.discards, deal.plays[:2]]).astype(np.int64)
            weights = np.arange(self.first, self.first + self.count) % 251 + 1
            self.opening = chosen @ weights

    def tallies(self) -> Tallies:
        return {"opening": self.opening}
