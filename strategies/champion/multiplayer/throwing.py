"""Choosing a throw from five cards.

The hand is valued through the race for each rank of starter. The crib, the pegging and the odd
points of suit are added as means, at the race's prices.
"""

from functools import partial

import numpy as np

from ....sim.engine.views import DiscardView
from ....sim.game.rules import KEPT
from ....sim.kernels.compiled import kernel, uint32
from ....sim.kernels.discarding import hand_totals, kept_slots, number_hands
from ....sim.kernels.show_tables import PLACE, rank_points
from ..simd import float32, load, reduce_sum, splat
from .race import (
    CRIB_SLOPE,
    EARLY,
    LATE,
    SLOPE,
    board_prices,
    is_near,
    need_of,
    net_prices,
    rivals,
)
from .tables import Tables
from .values import CRIB, DEALT_EACH, SIDES, UNITS

UNSEEN_CUTS = 52 - DEALT_EACH
KEPT_OF_FIVE = kept_slots(DEALT_EACH)


@partial(kernel, _nrt=False)
def _take_best_throws(
    tables: Tables,
    by_ranks: np.ndarray,
    flush: int,
    hands: np.ndarray,
    numbers: np.ndarray,
    totals: np.ndarray,
    dealer: np.ndarray,
    needs: np.ndarray,
    legal: np.ndarray,
    throws: np.ndarray,
) -> None:
    race, net = tables.race, net_prices(len(needs))
    players, per_cut, per_unit = race.shape[1], float32(1 / UNSEEN_CUTS), float32(1 / UNITS)
    for game in range(len(throws)):
        position = players - dealer[game] if dealer[game] else 0
        owner, near = dealer[game] & 1 if len(needs) == 2 else dealer[game], is_near(needs, game)
        need, held, top = need_of(needs, 0, game), 0, float32(-np.inf)
        others = cribs = splat(0), splat(0), splat(0), splat(0)
        if near:
            others = rivals(race, 0, position, needs, game, SLOPE)
            cribs = rivals(race, 0, position, needs, game, CRIB_SLOPE)
            for slot in range(DEALT_EACH):
                held += 1 << 4 * (hands[slot, game] >> 2)
        for throw in range(DEALT_EACH):
            pegging, crib, worth = net, net, net[0] * float32(totals[game, throw]) * per_cut
            if near:
                kept, suits = 0, 0
                for place in range(KEPT):
                    card = hands[uint32(KEPT_OF_FIVE[throw, place]), game]
                    kept, suits = kept + PLACE[place, uint32(card >> 2)], suits | 1 << (card & 3)
                bonus, counted = flush if suits & (suits - 1) == 0 else 0, 0
                own, slope, crib_slope = splat(0), splat(0), splat(0)
                for rank in range(13):
                    cuts, points = (
                        4 - (held >> 4 * rank & 0xF),
                        by_ranks[uint32(kept), rank] + bonus,
                    )
                    late, chance = (
                        (0, position, LATE, uint32(max(need - points, 0))),
                        float32(cuts) * per_cut,
                    )
                    own += chance * load(race, late)
                    slope += chance * load(race, (*late, SLOPE))
                    crib_slope += chance * load(race, (*late, CRIB_SLOPE))
                    counted += cuts * points
                own += load(race, (0, position, EARLY, need))
                by_suits = float32(totals[game, throw] - counted) * per_cut
                worth += reduce_sum((own + by_suits * slope) * others[0])
                slope += load(race, (0, position, EARLY, need, SLOPE))
                pegging = board_prices(own, slope, others, net)
                crib = board_prices(own, crib_slope, cribs, net)
            at = uint32(position), numbers[game], throw
            worth += crib[owner] * per_unit * float32(tables.throws[(*at, CRIB)])
            for side in range(SIDES):
                worth += pegging[side] * per_unit * float32(tables.throws[(*at, side)])
            if legal[game, throw] and worth > top:
                throws[game], top = throw, worth


def choose_throws(view: DiscardView, tables: Tables) -> np.ndarray:
    """The slot to throw in each game."""
    rules, hands, throws = view.rules, view.hand.T, np.empty(len(view), np.int8)
    cards = hands, number_hands(hands), hand_totals(hands, rules)
    board = view.dealer, np.int16(rules.target) - view.scores.T
    legal = np.array(view.legal_throws, order="C")
    _take_best_throws(tables, rank_points(), rules.flush_points()[0], *cards, *board, legal, throws)
    return throws
