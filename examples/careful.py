"""A plain-form strategy: one decision a call, in ordinary Python.

criblab match "examples/careful.py:Careful(risk=0.5)" schell --games 20k
"""

from criblab.sim import mean_hand, peg_points


class Careful:
    """Keeps a good hand, and avoids leaving a count that any ten-card scores on."""

    def __init__(self, risk=1.0):
        self.risk = risk  # a setting may live on self; anything about a game goes in view.memory

    def discard(self, view):
        def worth(throw):
            kept = [card for card in view.hand if card not in throw]
            fives = sum(card.rank == 5 for card in throw)
            return mean_hand(kept, throw, rules=view.rules) + (2 if view.own_crib else -2) * fives

        return max(view.throws, key=worth)

    def play(self, view):
        def worth(card):
            exposed = view.count + card.value in (5, 21)
            return peg_points(view.pile, card) - self.risk * exposed, card.rank

        return max(view.legal, key=worth)
