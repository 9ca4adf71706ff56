"""What a position is worth, worked back through a deal in scoring order.

*Equity* is the mean of one's own prize less the other's. With a prize of 1 for every win, the
chance of winning is (1 + equity) / 2. Tables are by the points still *needed*, one's own first.
"""

from math import erf

import numpy as np

from ...sim.engine.deal import DEALER, PONE, Deal
from .model import (
    CRIB_KINDS,
    FARTHEST,
    HAND_KINDS,
    OTHER,
    OWN,
    PEGGED,
    SCORED,
    SHOWN,
    TOTALS,
    Model,
)

NEEDS = np.arange(FARTHEST + 1)
# Each need that could be met in the play has rows of its own, and all the others share theirs.
_CAPS, _LEFT = np.nonzero(np.append(np.arange(PEGGED), FARTHEST)[:, None] >= NEEDS)
FIRST_ROW = np.searchsorted(_CAPS, np.minimum(NEEDS, PEGGED))


def _moved(points: int) -> np.ndarray:
    """[points, need]: the need that is left."""
    return np.maximum(NEEDS - np.arange(points)[:, None], 0)


def going_out(course: np.ndarray, prizes: np.ndarray) -> np.ndarray:
    """The equity from games that end during a course. `prizes` goes by the loser's need."""
    size = course.shape[-1]
    won, lost = np.zeros((2, len(NEEDS), len(NEEDS)))
    won[:size], lost[:size] = course[[OWN, OTHER]] @ prizes[_moved(size)]
    return won - lost.T


def before_the_deal(model: Model, prizes: np.ndarray) -> np.ndarray:
    """Pone's equity before the cards are dealt; 0 where a need is 0."""
    equity = np.zeros((len(NEEDS), len(NEEDS)))
    at_once, totals = going_out(model.deal, prizes) + model.edge, model.deal[TOTALS].astype(float)
    for both in range(2, 2 * FARTHEST + 1):  # the dealer always pegs, so the sum always falls
        for own in range(max(1, both - FARTHEST), min(both, FARTHEST + 1)):
            other = both - own
            next_deal = equity[other:0:-1, own:0:-1][:SCORED, :SCORED].T
            later = np.einsum("ij,ij", totals[:own, :other], next_deal)
            equity[own, other] = at_once[own, other] - later
    return equity


def at_the_show(
    seat: int, show: np.ndarray, equity: np.ndarray, prizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Equity after the play, given the chances `show[other's hand, crib]`, in two parts.

    The first goes by one's need before counting one's hand: it is the loss if pone counts out
    first. The second goes by one's need after, and is all the rest.
    """
    left = _moved(2 * SHOWN)
    if seat == 0:
        next_deal = -equity.T
        next_deal[:, 0] = -prizes
        together = np.add.outer(np.arange(SHOWN), np.arange(SHOWN))
        chances = np.bincount(together.ravel(), show.ravel(), len(left))
        after = np.einsum("t,atb->ab", chances, next_deal[:, left])
        after[0], after[:, 0] = show.sum() * prizes, 0
        return np.zeros_like(after), after
    next_deal = equity.copy()
    next_deal[0] = prizes
    by_hand = np.tensordot(show, next_deal[left[:SHOWN]], 1)
    after = sum(part[:, needs] for part, needs in zip(by_hand, left, strict=False))
    counts_out = show.sum(1) @ (left[:SHOWN] == 0) * (NEEDS > 0)
    return -np.outer(prizes, counts_out), np.asarray(after)


def after_the_play(model: Model, equity: np.ndarray, prizes: np.ndarray) -> np.ndarray:
    """The second part of `at_the_show`, by `[seat, kind of hand, kind of crib]`."""
    after = np.empty((2, HAND_KINDS, CRIB_KINDS, *equity.shape), np.float32)
    for seat, hand, crib in np.ndindex(after.shape[:3]):
        show = np.outer(model.hands[seat, hand], model.cribs[seat, crib])
        after[seat, hand, crib] = at_the_show(seat, show, equity, prizes)[1]
    return after


def counted_out(model: Model) -> np.ndarray:
    """[seat, kind of hand, other's need]: the chance that the other shows first and wins by it."""
    return model.hands @ (np.arange(SHOWN)[:, None] >= NEEDS) * np.arange(2)[:, None, None]


def _through_the_play(totals: np.ndarray, later: np.ndarray) -> np.ndarray:
    """[cap, own need, other's]: `later`, over the plays in which one pegs less than the cap."""
    left = _moved(PEGGED)
    by_own_points = np.einsum("xy,ayb->xab", totals, later[:, left], optimize=True)
    parts = [part[needs] for part, needs in zip(by_own_points, left, strict=True)]
    return np.cumsum([np.zeros_like(later), *parts], 0)


def at_the_throw(
    model: Model, equity: np.ndarray, prizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Equity after the cut, for the base, each shape of the play and each shape of the show.

    It is the sum of `[seat, other's need, own need, shape]` and, for the points in one's hand,
    `[seat, other's need, FIRST_ROW[own need] + own need less the hand, shape]`.
    """
    early, late = [], []
    for seat in (0, 1):
        courses = model.peg_shapes[seat].astype(float)
        shows = [at_the_show(seat, show, equity, prizes) for show in model.show_shapes[seat]]
        shapes = [(course, shows[0], going_out(course, prizes)) for course in courses]
        shapes += [(courses[0], show, 0) for show in shows[1:]]
        first = [out + _through_the_play(c[TOTALS], show[0])[-1] for c, show, out in shapes]
        rest = [_through_the_play(c[TOTALS], show[1])[_CAPS, _LEFT] for c, show, _ in shapes]
        first = np.array(first)
        first[:, 0] = first[:, :, 0] = 0
        first[0, 0], first[0, :, 0] = prizes, -prizes  # his heels has ended the game
        early.append(first.T)
        late.append(np.transpose(rest))
    return np.array(early, np.float32), np.array(late, np.float32)


def equity_after(deal: Deal, equity: np.ndarray) -> np.ndarray:
    """Pone's, at the end of a deal."""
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
    pace, dealing = (chances * (pone + dealer)).sum(), (chances * (dealer - pone)).sum()
    variance = (chances * (dealer - pone - dealing) ** 2).sum()
    others_hand = (model.show_shapes[:, 0].sum(2) @ np.arange(SHOWN))[own_crib.astype(int)]
    # Whoever deals next has half a deal's advantage, on average over the deals to come.
    lead = needs[:, 1] - needs[:, 0] - others_hand + np.where(own_crib, -dealing, dealing) / 2
    spread = np.sqrt(2 * variance * (needs.sum(1) / pace - 1 / 2))
    return np.vectorize(erf)((lead[:, None] + points) / spread[:, None])
