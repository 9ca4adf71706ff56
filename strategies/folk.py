"""The club player's rules of thumb, and the model of a batch strategy.

Two plain functions say what one throw or one card is worth, and two loops take the best legal one
in every game. `kernel` is numba's `njit` with criblab's cache, and `inline` marks its helpers.
"""

from functools import cache
from itertools import product

import numpy as np

from ..sim import BatchStrategy, DiscardView, PlayView, ranks
from ..sim.kernels.compiled import inline, kernel


def gift(*thrown: int) -> float:
    """What some ranks add to a crib."""
    points = 2.0 * thrown.count(5) + 0.25 * thrown.count(11)
    if len(thrown) == 2:
        gap = abs(thrown[0] - thrown[1])
        points += {0: 2.0, 1: 1.0, 2: 0.5}.get(gap, 0)  # a pair, or the makings of a run
        if sum(min(rank, 10) for rank in thrown) in (5, 15):
            points += 1.5
    return points


@inline
def card_worth(rank: int, points: int, count: int, last: int, paired: bool) -> float:
    """`last` is the rank played before it, and `paired` whether another of its own is held."""
    value, leading, gap = min(rank, 10), count == 0, abs(rank - last)
    total, replying = count + value, count > 0
    worth = points + 0.02 * value  # take points, and save low cards for the go
    worth -= 1.0 if (total == 5) | (total == 21) else 0.0  # any ten-card would score
    worth += 0.4 if leading & (value < 5) else 0.0  # no reply can make fifteen
    worth += 0.5 if leading & paired else 0.0  # if it is paired, we have three of a kind
    worth += 0.2 if replying & (total > 15) else 0.0  # past fifteen
    worth -= 0.6 if replying & (gap > 0) & (gap <= 2) else 0.0  # invites a run
    return worth


@cache
def _gifts(to_discard: int) -> np.ndarray:
    """`[own crib, first rank, last rank]`: a throw's gift, which counts against one as pone."""
    table = [gift(*thrown[:to_discard]) for thrown in product(range(14), repeat=2)]
    return np.multiply.outer([-1, 1], np.reshape(table, (14, 14)))


@kernel
def _best_throws(
    rank: np.ndarray, mean_hand: np.ndarray, own: np.ndarray, throws: np.ndarray, gifts: np.ndarray
) -> np.ndarray:
    best = np.zeros(len(own), np.int8)
    for game in range(len(best)):
        table, most, choice = gifts[np.uint8(own[game])], -np.inf, 0
        for throw in range(len(throws)):
            first, last = np.uint8(throws[throw, 0]), np.uint8(throws[throw, -1])
            worth = mean_hand[game, throw] + table[rank[first, game], rank[last, game]]
            choice = throw if worth > most else choice
            most = max(most, worth)
        best[game] = choice
    return best


@kernel
def _best_cards(
    rank: np.ndarray, points: np.ndarray, count: np.ndarray, plays: np.ndarray
) -> np.ndarray:
    """The games are the inner loop, and it has no branch, so that many are done in each step."""
    n, a, b, c, d = len(count), rank[0], rank[1], rank[2], rank[3]
    last, best, most = np.zeros(n, np.int16), np.zeros(n, np.int8), np.full(n, -np.inf)
    for turn in range(len(plays)):
        played = plays[turn]
        for i in range(n):
            card, before = played[i], last[i]
            last[i] = np.int16((card >> 2) + 1) if card >= 0 else before
    for slot in range(len(rank)):
        held, pegs = rank[slot], points[slot]
        for i in range(n):
            alike = (held[i] == a[i]) + (held[i] == b[i]) + (held[i] == c[i]) + (held[i] == d[i])
            worth = card_worth(held[i], pegs[i], count[i], last[i], alike > 1)
            choice, so_far = best[i], most[i]
            better = (pegs[i] >= 0) & (worth > so_far)  # It is legal, and the best yet.
            best[i], most[i] = slot if better else choice, worth if better else so_far
    return best


class Folk(BatchStrategy):
    """Rules of thumb: never lead a five, leave 5 or 21, or throw a five to the other side.

    Example:
        >>> from criblab.reports import match
        >>> from criblab.strategies import Folk
        >>> result = match(Folk(), "random", games=400, seed=1)
        >>> result.win_rate[0].value > 0.8
        True
    """

    def discard(self, view: DiscardView) -> np.ndarray:
        rank, mean_hand = ranks(view.hand.T).astype(np.uint8), view.mean_hand
        if view.narrowed:
            mean_hand = np.where(view.legal_throws, mean_hand, -np.inf)
        best = _best_throws(rank, mean_hand, view.own_crib, view.throws, _gifts(view.to_discard))
        return view.throws.take(best, axis=0)

    def play(self, view: PlayView) -> np.ndarray:
        return _best_cards(ranks(view.hand.T), view.points.T, view.count, view.plays.T)
