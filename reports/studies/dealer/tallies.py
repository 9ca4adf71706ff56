"""What a dealer study counts within deals. The first axis is the jackknife's fold."""

from itertools import combinations

import numpy as np

from ....sim.engine.batches import Observer
from ....sim.engine.deal import DEALER, PLAYING, PONE, Deal, Phase
from ....sim.engine.games import Outcome, play_deal
from ....sim.engine.redeal import deal_again
from ....sim.engine.setup import Setup
from ....sim.kernels.compiled import kernel
from ....sim.kernels.dealing import sort_cards
from ....sim.kernels.gather import pick, take
from ....sim.kernels.showing import show_points
from ....sim.observers.match_tallies import far_from_target
from ....sim.observers.tallies import Tallies
from ...stats.jackknife import FOLDS
from ..match.statistics import BANDS, band_of
from ..shared.jackknife_tallies import FoldTally
from .statistics import BIGGEST_SHOW, SHOW_BAND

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


@kernel
def _add_cribs(
    low: np.ndarray, high: np.ndarray, points: np.ndarray, folds: np.ndarray, sums: np.ndarray
) -> None:
    for i in range(len(points)):
        into = sums[folds[i], low[i] >> 2, high[i] >> 2]
        into[0] += 1
        into[1] += points[i]


class CribTally(FoldTally):
    """`cribs[fold, thrower's position, throw]`, the cribs made, and their `crib_points`.

    Each of the fifteen pairs in a hand is scored with the other player's real throw and the real
    starter. So a throw that is seldom chosen is measured as well as a common one. The 91 throws
    are in the order A-A, A-2 and so on to K-K.
    """

    def __init__(self, setup: Setup, first: int, count: int) -> None:
        super().__init__(setup, first, count)
        self.sums = np.zeros((2, FOLDS, 13, 13, 2), np.int64)

    def deal(self, deal: Deal) -> None:
        if len(games := np.flatnonzero(far_from_target(deal))):
            folds, starter = self.folds.take(deal.rows.take(games)), deal.starter.take(games)
            for thrower, other in (DEALER, PONE), (PONE, DEALER):
                theirs = take(deal.discards[other], games)
                for low, high in combinations(take(deal.hands[thrower], games), 2):
                    sort_cards(crib := np.stack([low, high, *theirs]))
                    points = show_points(crib, starter, True, deal.rules)
                    _add_cribs(low, high, points, folds, self.sums[thrower])

    def tallies(self) -> Tallies:
        low, high = np.triu_indices(13)
        cribs, points = self.sums[:, :, low, high].transpose(3, 1, 0, 2)
        return {"cribs": cribs, "crib_points": points}


def _shown(deal: Deal, phase: Phase, position: int) -> np.ndarray:
    """The band of a show's points, or -1 where the game was won before it."""
    bands = np.full(len(deal), -1, np.int8)
    for moment, claim in enumerate(deal.claims):
        if claim.phase == phase and not claim.muggins:
            band = np.minimum(claim.points, BIGGEST_SHOW) // SHOW_BAND
            bands = np.where(deal.in_time(moment) & (claim.position == position), band, bands)
    return bands


class FirstDealTally(Observer):
    """`first_deal[given, key]`: the games, and the first dealer's wins, in the order of `GIVEN`."""

    def deal(self, deal: Deal) -> None:
        if deal.number == 0:
            lead = band_of(deal.scores[0] - deal.scores[1:].max(axis=0))
            lead = np.where(deal.won_at == PLAYING, (lead - BANDS.start) // BANDS.step, -1)
            shows = (Phase.HAND, DEALER), (Phase.HAND, PONE), (Phase.CRIB, DEALER)
            self.keys = [deal.starter >> 2, *(_shown(deal, *show) for show in shows), lead]

    def games(self, outcome: Outcome) -> None:
        self.won = pick(outcome.scores, outcome.sides[0]) == self.setup.rules.target

    def tallies(self) -> Tallies:
        seen = [np.bincount(2 * keys + 2 + self.won, minlength=28)[2:] for keys in self.keys]
        return {"first_deal": np.reshape(seen, (-1, 13, 2)) @ np.array([[1, 0], [1, 1]])}


class AdaptationTally(Observer):
    """`adapted`: the games whose first deal is played differently when it begins at 0-0.

    The cards and the players' random numbers are the same, so only the score can be the cause.
    """

    def deal(self, deal: Deal) -> None:
        if deal.number == 0:
            again = deal_again(deal, np.arange(len(deal)), np.zeros_like(deal.scores))
            play_deal(again, [player.strategy() for player in self.setup.players])
            throws = (deal.kept != again.kept).any(axis=(0, 1))
            cards = (deal.plays != again.plays) & deal.turns_in_time() & again.turns_in_time()
            self.adapted = np.count_nonzero(throws | cards.any(axis=0))

    def tallies(self) -> Tallies:
        return {"adapted": np.array([self.adapted])}
