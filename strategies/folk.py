"""The club player's rules of thumb, and the model of a batch strategy.

Each method gives every choice a score, for all the games at once, and takes the best legal one.
"""

import numpy as np

from ..sim import BatchStrategy, DiscardView, PlayView, ranks, values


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
        thrown = view.hand[:, view.throws]  # (games, throws, cards)
        rank, value = ranks(thrown), values(thrown)
        gift = 2.0 * (rank == 5).sum(axis=2) + 0.25 * (rank == 11).sum(axis=2)
        if view.to_discard == 2:
            gap = abs(rank[..., 0] - rank[..., 1])
            gift += 2.0 * (gap == 0)  # a pair
            gift += 1.0 * (gap == 1) + 0.5 * (gap == 2)  # the makings of a run
            gift += 1.5 * np.isin(value[..., 0] + value[..., 1], (5, 15))
        score = view.mean_hand + np.where(view.own_crib[:, None], gift, -gift)
        return view.throws[np.where(view.legal_throws, score, -np.inf).argmax(axis=1)]

    def play(self, view: PlayView) -> np.ndarray:
        rank, value = ranks(view.hand), values(view.hand)  # (games, slots)
        count = view.count[:, None] + value
        leading = view.count[:, None] == 0
        last = ranks(view.pile[np.arange(len(view)), (view.pile >= 0).sum(axis=1) - 1])[:, None]
        paired = sum(rank == rank[:, [slot]] for slot in range(4)) > 1

        score = view.points + 0.02 * value  # take points, and save low cards for the go
        score -= 1.0 * ((count == 5) | (count == 21))  # any ten-card would score
        score += 0.4 * (leading & (value < 5))  # no reply can make fifteen
        score += 0.5 * (leading & paired)  # if it is paired, we have three of a kind
        score += 0.2 * (~leading & (count > 15))  # past fifteen
        score -= 0.6 * (~leading & (rank != last) & (abs(rank - last) <= 2))  # invites a run
        return np.where(view.legal, score, -np.inf).argmax(axis=1)
