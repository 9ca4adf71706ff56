"""What the dealer study and sweeps count, beyond a match's tallies. The first axis is the fold."""

import numpy as np

from ....sim.engine.batches import Observer
from ....sim.engine.deal import Deal, Phase
from ....sim.engine.games import Outcome
from ....sim.engine.setup import Setup
from ....sim.game.series import game_points
from ....sim.kernels.compiled import kernel
from ....sim.kernels.gather import pick
from ....sim.observers.match_tallies import far_from_target
from ....sim.observers.tallies import Tallies
from ...stats.jackknife import FOLDS

# Far more than any side makes in a deal.
_MOST = 99


class _ByFold(Observer):
    def __init__(self, setup: Setup, first: int, count: int) -> None:
        super().__init__(setup, first, count)
        self.folds = np.arange(first, first + count) // setup.group % FOLDS

    def _count(self, indices: tuple[np.ndarray, ...], shape: tuple[int, ...]) -> np.ndarray:
        bins = np.ravel_multi_index((self.folds, *indices), (FOLDS, *shape))
        return np.bincount(bins, minlength=FOLDS * int(np.prod(shape))).reshape(FOLDS, *shape)


class WinTally(_ByFold):
    """`wins[fold, side]`."""

    def games(self, outcome: Outcome) -> None:
        self.wins = self._count((outcome.scores.argmax(axis=0),), (self.setup.rules.sides,))

    def tallies(self) -> Tallies:
        return {"wins": self.wins}


class EndTally(_ByFold):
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


@kernel
def _add_points(points: np.ndarray, games: np.ndarray, folds: np.ndarray, sums: np.ndarray) -> None:
    for k in range(len(games)):
        into = sums[folds[k]]
        for item in range(len(points)):
            into[item] += points[item, games[k]]


class PointTally(_ByFold):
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
            dealer = min(dealer + gain * (1 - pones), _MOST)
            strides[dealer, pone, fold] -= 1
            pone = min(pone + gain * pones, _MOST)
        totals[dealer, pone, fold] += 1


class RaceTally(_ByFold):
    """Whole deals between two sides, in scoring order, by `[fold, dealer's points, pone's]`.

    `totals` counts where deals end. `strides` has +1 where each of the dealer's scores starts and
    -1 where it lands, against pone's points at that moment: enough to say who goes out first,
    whatever each needs.
    """

    def __init__(self, setup: Setup, first: int, count: int) -> None:
        super().__init__(setup, first, count)
        self.totals, self.strides = np.zeros((2, _MOST + 1, _MOST + 1, FOLDS), np.int32)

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
