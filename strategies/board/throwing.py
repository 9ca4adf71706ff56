"""Choosing a throw by its equity. Only those close enough to `expert`'s in points are valued."""

from functools import partial
from math import erfc, exp, pi, sqrt
from typing import NamedTuple

import numpy as np

from ...sim.compiled import inline, int16, kernel, uint8, uint16, uint32
from ...sim.rules import Rules
from ...sim.show_tables import PLACE, rank_points
from ..solver import tables as expert
from ..solver.suits import ANY_THROW, CUTS, DEALT, JACK, KEEPS, POINT, THROWS, throw_points
from .equity import FIRST_ROW
from .lanes import LANES, filled, load, prefetch, total
from .model import FARTHEST, PEG_SHAPES, PEGGED, SHOWN, TOTALS, Model

CRIB = 1 + PEG_SHAPES  # the lane of the first shape of the show
ONLY = np.eye(LANES, dtype=np.float32)
SUITS_IN = np.bitwise_count(np.arange(16)).astype(np.float32)  # of a set of suits, a bit each
LOWEST_BIT = np.array([0, *((n & -n).bit_length() - 1 for n in range(1, 256))], np.uint8)
# A rival throw is valued if that is expected to gain this much equity.
LEAST_GAIN = 4e-5
AHEAD = 4  # games, in fetching


class ThrowTables(NamedTuple):
    early: np.ndarray  # these two are from `equity.at_the_throw`
    late: np.ndarray
    pegs: np.ndarray  # [seat, ranks kept, lane]: the weights of the base and the play's shapes
    shows: np.ndarray  # [seat, ranks thrown, starter, lane]: those of the show's shapes
    usual: np.ndarray  # [seat]: net pegging and crib together, when their first weights are 0


def weights_by_lane(model: Model) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The `pegs`, `shows` and `usual` of `ThrowTables`."""
    pegs = np.pad(model.peg_weights, [(0, 0), (0, 0), (1, LANES - CRIB)]) + ONLY[0]
    shows = np.pad(model.show_weights, [(0, 0), (0, 0), (0, 0), (CRIB, 0)])
    net = np.subtract.outer(np.arange(PEGGED), np.arange(PEGGED))
    pegging = (model.peg_shapes[:, 0, TOTALS] * net).sum((1, 2))
    return pegs, shows, pegging + model.show_shapes[:, 0].sum(1) @ np.arange(SHOWN) * [-1, 1]


@inline
def _equity(
    tables: ThrowTables,
    by_ranks: np.ndarray,
    rules: tuple[int, int, int],
    cards: np.ndarray,
    unseen: int,
    seat: int,
    own: int,
    other: int,
    throw: int,
    points: float,
) -> float:
    """One throw's equity over all the cuts. `unseen` has a bit for each card that could be cut."""
    heels, flush_of_four, flush_of_five = rules
    kept, suits, jacks = 0, 0, 0
    for place in range(4):
        card = cards[uint32(KEEPS[throw, place])]
        kept += PLACE[place, uint32(card >> 2)]
        suits |= 1 << (card & 3)
        jacks |= (card >> 2 == JACK) << (card & 3)
    first, second = cards[uint32(THROWS[throw, 0])] >> 2, cards[uint32(THROWS[throw, 1])] >> 2
    thrown, flush = first + PLACE[1, uint32(second)], suits if suits & (suits - 1) == 0 else 0
    after_heels = max(own - heels * seat, 0), max(other - heels * (1 - seat), 0)

    plain, by_show, weights, hands = filled(0), filled(0), filled(0), np.float32(0)
    left = 15
    while left:  # the starter's suits, together where they score alike
        alike = left & flush if left & flush else left
        alike = alike & jacks if alike & jacks else alike
        left ^= alike
        bonus = (flush_of_five if alike & flush else flush_of_four) if flush else 0
        bonus += alike & jacks != 0
        for rank in range(13):
            a, b = after_heels if rank == JACK else (own, other)
            cuts = SUITS_IN[uint32(unseen >> 4 * rank & alike)]
            hand = by_ranks[uint32(kept), rank] + bonus
            row = FIRST_ROW[uint32(a)] + max(a - hand, 0)
            worth = cuts * (load(tables.early, (seat, b, a)) + load(tables.late, (seat, b, row)))
            show = load(tables.shows, (seat, thrown, rank))
            plain += worth
            by_show += worth * show
            weights += cuts * show
            hands += cuts * np.float32(hand)
    # `expert` knows the mean crib better, with suits and all six cards out of the pack.
    crib = points - hands / CUTS - tables.pegs[seat, uint32(kept), 1] - tables.usual[seat]
    surplus = (filled(crib if seat else -crib) - weights * (1 / CUTS)) * load(ONLY, (CRIB,))
    return total(plain * (load(tables.pegs, (seat, kept)) + surplus) + by_show) / CUTS


@partial(kernel, _nrt=False)
def _equities(
    tables: ThrowTables,
    by_ranks: np.ndarray,
    rules: tuple[int, int, int],
    hands: np.ndarray,
    own_crib: np.ndarray,
    needs: np.ndarray,
    points: np.ndarray,
    games: np.ndarray,
    wanted: np.ndarray,
    equities: np.ndarray,
) -> None:
    for k, game in enumerate(games):
        soon = games[min(k + AHEAD, len(games) - 1)]
        seat, own, other = (
            uint32(own_crib[soon]),
            np.int64(needs[0, soon]),
            np.int64(needs[1, soon]),
        )
        prefetch(tables.early, (seat, other, own))
        for hand in range(2, 13):
            prefetch(tables.late, (seat, other, FIRST_ROW[uint32(own)] + max(own - hand, 0)))

        cards, unseen, nobs = hands[:, game], -1, 0
        for slot in range(DEALT):
            unseen ^= 1 << cards[slot]
        for suit in range(4):  # `throw_points` leaves out the mean nobs
            if not unseen >> 4 * JACK + suit & 1:
                for rank in range(13):
                    nobs += unseen >> 4 * rank + suit & 1
        position, left = (
            (np.int64(own_crib[game]), np.int64(needs[0, game]), np.int64(needs[1, game])),
            np.int64(wanted[game]),
        )
        while left:
            throw = LOWEST_BIT[left & 255] if left & 255 else uint8(8 + LOWEST_BIT[left >> 8])
            left &= left - 1
            mean = points[throw, game] * (1 / POINT) + nobs * (1 / CUTS)
            equities[k, throw] = _equity(
                tables, by_ranks, rules, cards, unseen, *position, throw, mean
            )


@kernel
def _rivals(
    margins: np.ndarray,
    own_crib: np.ndarray,
    needs: np.ndarray,
    allowed: np.ndarray,
    points: np.ndarray,
    best: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The games in which the best throw has a rival, and a bit for each throw in the running."""
    n = len(best)
    least, wanted = np.empty(n, np.int16), np.zeros(n, np.uint16)
    for i in range(n):
        own, other = uint32(min(needs[0, i], FARTHEST + 1)), uint32(min(needs[1, i], FARTHEST + 1))
        top = points[uint32(best[i]), i]
        least[i] = max(top - margins[uint32(own_crib[i]), own, other], -1 << 15)
    for throw in range(len(THROWS)):
        worth, bit = points[throw], uint16(1 << throw)
        for i in range(n):
            wanted[i] |= bit if worth[i] > int16(least[i]) else uint16(0)
    games, found = np.empty(n, np.uint32), 0
    for i in range(n):
        wanted[i] = bits = wanted[i] & allowed[i]
        games[uint32(found)] = i
        found += bits & (bits - 1) != 0
    return games[:found], wanted


@kernel
def _take_better(equities: np.ndarray, games: np.ndarray, best: np.ndarray) -> None:
    for k, game in enumerate(games):
        choice = best[game]
        top = equities[k, uint32(choice)] + np.float32(1e-6)  # rounding must not decide
        for throw in range(len(THROWS)):
            choice = throw if equities[k, throw] > top else choice
            top = max(top, equities[k, throw])
        best[game] = choice


class Hands:
    """Sorted `cards[slot, game]` to throw from, with `scores[side, game]`, one's own first."""

    def __init__(
        self,
        cards: np.ndarray,
        own_crib: np.ndarray,
        scores: np.ndarray,
        allowed: np.ndarray,
        rules: Rules,
    ) -> None:
        needs = np.int16(rules.target) - scores
        self._facts = [np.require(fact, requirements="CW") for fact in (cards, own_crib, needs)]
        self._allowed, self._rules = allowed, (rules.heels, *rules.flush_points())
        by_ranks = expert.throw_values(True)
        self.points, self._best = throw_points(cards, own_crib, allowed, by_ranks, rules)

    def _value(self, tables: ThrowTables, games: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        facts = *self._facts, self.points, games, wanted
        equities = np.full((len(games), len(THROWS)), -np.inf, np.float32)
        _equities(tables, rank_points(), self._rules, *facts, equities)
        return equities

    def equities(self, tables: ThrowTables, wanted: np.ndarray | None = None) -> np.ndarray:
        """[game, throw]: the equity of each throw with its bit in `wanted`; NaN past FARTHEST."""
        wanted = self._allowed if wanted is None else wanted
        near = np.flatnonzero(self._facts[2].max(0) <= FARTHEST).astype(np.uint32)
        equities = np.full((len(wanted), len(THROWS)), np.nan, np.float32)
        equities[near] = self._value(tables, near, wanted.astype(np.uint16))
        return equities

    def choose(self, tables: ThrowTables, margins: np.ndarray) -> np.ndarray:
        """The number of the best throw among those within the margin."""
        best = self._best.copy()
        games, wanted = _rivals(margins, *self._facts[1:], self._allowed, self.points, best)
        _take_better(self._value(tables, games, wanted), games, best)
        return best


def find_margins(tables: ThrowTables, hands: int = 24) -> np.ndarray:
    """[seat, own need, other's]: how far behind in points a throw may be and still be valued.

    At each position, the equity between the best throws of some sample hands is fitted to the
    points between them. The less the points explain, the wider the margin. Past FARTHEST it is 0.
    """
    packs = np.random.RandomState(0).rand(hands, 52).argsort(1)  # a generator that never changes
    scores = np.int16(Rules().target - 1) - np.indices((FARTHEST, FARTHEST), np.int16).reshape(
        2, -1
    )
    n, margins = scores.shape[1], np.zeros((2, FARTHEST + 2, FARTHEST + 2), np.int32)
    spreads = np.linspace(6, 0, 601)
    gains = [exp(-z * z / 2) / sqrt(2 * pi) - z * erfc(z / sqrt(2)) / 2 for z in spreads]
    for seat in (0, 1):
        gaps, losses = [], []
        for pack in packs:
            cards = np.repeat(np.sort(pack[:DEALT]).astype(np.int16)[:, None], n, 1)
            sample = Hands(cards, np.full(n, bool(seat)), scores, np.full(n, ANY_THROW), Rules())
            points = sample.points[:, 0].astype(int)
            top = np.unique(-points, return_index=True)[1][:3]
            equities = sample.equities(tables, np.full(n, (1 << top).sum()))
            gaps += list(points[top[0]] - points[top[1:]])
            losses += list(equities[:, top[0]] - equities[:, top[1:]].T)
        gap, loss = np.array(gaps, float), np.array(losses)
        slope = np.maximum(gap @ loss / (gap @ gap), 1e-12)
        error = np.sqrt(np.mean((loss - np.outer(gap, slope)) ** 2, 0)) + 1e-12
        reach = np.interp(LEAST_GAIN / error, gains, spreads) * error / slope
        margins[seat, 1:-1, 1:-1] = reach.clip(0, 1 << 16).reshape(FARTHEST, FARTHEST)
    return margins
