"""The strategy of careful.py in the batch form: the same choices, for thousands of games a call.

criblab match "examples/careful_batch.py:Careful(risk=0.5)" schell
"""

import numpy as np

from criblab.sim import BatchStrategy, ranks, values


class Careful(BatchStrategy):
    """Keeps a good hand, and avoids leaving a count that any ten-card scores on."""

    def __init__(self, risk=1.0):
        self.risk = risk

    def discard(self, view):
        fives = (ranks(view.hand) == 5)[:, view.throws].sum(axis=2)  # (games, throws)
        worth = view.mean_hand + np.where(view.own_crib, 2, -2)[:, None] * fives
        return view.throws[np.where(view.legal_throws, worth, -np.inf).argmax(axis=1)]

    def play(self, view):
        count = view.count[:, None] + values(view.hand)  # (games, slots)
        exposed = (count == 5) | (count == 21)
        worth = view.points - self.risk * exposed + ranks(view.hand) / 1000
        return np.where(view.legal, worth, -np.inf).argmax(axis=1)
