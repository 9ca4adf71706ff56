"""The equity of each position, by dynamic programming back through a deal in scoring order.

*Equity* is the mean of one's own prize less the other's. With a prize of 1 for every win, the
chance of winning is (1 + equity) / 2. Tables are by the points still *needed*, one's own first.
"""

import numpy as np

from ...sim.engine.deal import DEALER, PONE, Deal
from ...sim.kernels.arithmetic import dot, erf, pairwise_total, total
from .model import MOST_NEEDED, OTHER, OWN, PEGGED, SCORED, SHOWN, TOTALS, Model

NEEDS = np.arange(MOST_NEEDED + 1)
# The `late` table of `at_the_throw` has a block of rows for each need that could be met in the
# play. All larger needs share the last block.
_CAPS, _LEFT = np.nonzero(np.append(np.arange(PEGGED), MOST_NEEDED)[:, None] >= NEEDS)
FIRST_ROW = np.searchsorted(_CAPS, np.minimum(NEEDS, PEGGED))


def needs_after(points: int) -> np.ndarray:
    """[points, need]: the need that is left after scoring those points."""
    return np.maximum(NEEDS - np.arange(points)[:, None], 0)


def going_out(scoring: np.ndarray, prizes: np.ndarray) -> np.ndarray:
    """The equity from games that end during a scoring. `prizes` goes by the loser's need."""
    size = scoring.shape[-1]
    won, lost = np.zeros((2, len(NEEDS), len(NEEDS)))
    won[:size], lost[:size] = dot(scoring[[OWN, OTHER]], prizes[needs_after(size)])
    return won - lost.T


def before_the_deal(model: Model, prizes: np.ndarray) -> np.ndarray:
    """Pone's equity before the cards are dealt; 0 where a need is 0."""
    equity = np.zeros((len(NEEDS), len(NEEDS)))
    at_once = going_out(model.deal, prizes) + model.correction
    totals = model.deal[TOTALS].astype(float)
    # The dealer always pegs, so a position depends only on those with a smaller sum of needs.
    for both in range(2, 2 * MOST_NEEDED + 1):
        for own in range(max(1, both - MOST_NEEDED), min(both, MOST_NEEDED + 1)):
            other = both - own
            next_deal = equity[other:0:-1, own:0:-1][:SCORED, :SCORED].T
            equity[own, other] = at_once[own, other] - total(totals[:own, :other] * next_deal)
    return equity


def at_the_show(
    seat: int, show: np.ndarray, equity: np.ndarray, prizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Equity after the play, given the chances `show[other's hand, crib]`, in two parts.

    The first goes by one's need before counting one's hand: it is the loss if pone counts out
    first. The second goes by one's need after, and is all the rest.
    """
    left = needs_after(2 * SHOWN)
    if seat == 0:
        next_deal = -equity.T
        next_deal[:, 0] = -prizes
        together = np.add.outer(np.arange(SHOWN), np.arange(SHOWN))
        chances = np.array(
            [total(show[together == points].astype(float)) for points in range(together.max() + 1)]
        )
        after = dot(chances, next_deal[:, left[: len(chances)]].swapaxes(0, 1))
        after[0], after[:, 0] = pairwise_total(show.ravel()) * prizes, 0
        return np.zeros_like(after), after
    next_deal = equity.copy()
    next_deal[0] = prizes
    by_hand = dot(show, next_deal[left[:SHOWN]])
    after = sum(part[:, needs] for part, needs in zip(by_hand, left, strict=False))
    counts_out = total(pairwise_total(show)[:, None] * (left[:SHOWN] == 0), 0) * (NEEDS > 0)
    return -np.outer(prizes, counts_out), np.asarray(after)


def after_the_play(model: Model, equity: np.ndarray, prizes: np.ndarray) -> np.ndarray:
    """The second part of `at_the_show`, by `[seat, hand cluster, crib cluster]`."""
    hands, cribs = model.hand_centroids, model.crib_centroids
    after = np.empty((2, hands.shape[1], cribs.shape[1], *equity.shape), np.float32)
    for seat, hand, crib in np.ndindex(after.shape[:3]):
        show = np.outer(hands[seat, hand], cribs[seat, crib])
        after[seat, hand, crib] = at_the_show(seat, show, equity, prizes)[1]
    return after


def counted_out(model: Model) -> np.ndarray:
    """[seat, hand cluster, other's need]: the chance that the other shows first and goes out."""
    enough = total(model.hand_centroids[..., None] * (np.arange(SHOWN)[:, None] >= NEEDS), 2)
    return enough * np.arange(2)[:, None, None]


def _through_the_play(totals: np.ndarray, later: np.ndarray) -> np.ndarray:
    """[cap, own need, other's]: `later`, over the plays in which one pegs less than the cap."""
    left = needs_after(PEGGED)
    by_own_points = dot(totals, later[:, left].swapaxes(0, 1))
    parts = [part[needs] for part, needs in zip(by_own_points, left, strict=True)]
    return np.cumsum([np.zeros_like(later), *parts], 0)


def at_the_throw(
    model: Model, equity: np.ndarray, prizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Equity after the cut, for the mean and for each component of the play and of the show.

    It is the sum of two tables: `early[seat, other's need, own need, component]` for games that end
    before one's hand is counted, and for the rest `late[seat, other's need, FIRST_ROW[own need] +
    own need less the hand, component]`.
    """
    early, late = [], []
    for seat in (0, 1):
        scorings = model.peg_basis[seat].astype(float)
        shows = [at_the_show(seat, show, equity, prizes) for show in model.show_basis[seat]]
        terms = [(scoring, shows[0], going_out(scoring, prizes)) for scoring in scorings]
        terms += [(scorings[0], show, 0) for show in shows[1:]]
        first = [out + _through_the_play(c[TOTALS], show[0])[-1] for c, show, out in terms]
        rest = [_through_the_play(c[TOTALS], show[1])[_CAPS, _LEFT] for c, show, _ in terms]
        first = np.array(first)
        first[:, 0] = first[:, :, 0] = 0
        first[0, 0], first[0, :, 0] = prizes, -prizes  # His heels has ended the game.
        early.append(first.T)
        late.append(np.transpose(rest))
    return np.array(early, np.float32), np.array(late, np.float32)


def equity_after(deal: Deal, equity: np.ndarray) -> np.ndarray:
    """Pone's equity at the end of a deal, given the table `before_the_deal`."""
    pone, dealer = deal.rules.target - deal.scores[[PONE, DEALER]]
    return np.where(pone == 0, 1, np.where(dealer == 0, -1, -equity[dealer, pone]))


def far_from_home(
    model: Model, own_crib: np.ndarray, needs: np.ndarray, points: np.ndarray
) -> np.ndarray:
    """Equity past the tables, from a normal curve of the lead at the end.

    `needs[hand, side]` has one's own first, and `points[hand, throw]` are the mean hand, crib and
    pegging together.
    """
    chances, (pone, dealer) = model.deal[TOTALS], np.indices((SCORED, SCORED))
    pace, dealing = total(chances * (pone + dealer)), total(chances * (dealer - pone))
    variance = total(chances * np.square(dealer - pone - dealing))
    others_hand = dot(total(model.show_basis[:, 0], 2), np.arange(SHOWN))[own_crib.astype(int)]
    # Whoever deals next has half a deal's advantage, on average over the deals to come.
    lead = needs[:, 1] - needs[:, 0] - others_hand + np.where(own_crib, -dealing, dealing) / 2
    spread = np.sqrt(2 * variance * (needs.sum(1) / pace - 1 / 2))
    return erf((lead[:, None] + points) / spread[:, None])
