"""The player against whose choices `criblab review` measures another's."""

import numpy as np

from ..sim.game.rules import Rules
from .expert import Expert, ThrowMeans, throw_means


class Judge(Expert):
    """`expert`, who also says what each throw is worth."""

    def throw_values(self, cards: np.ndarray, own_crib: np.ndarray, rules: Rules) -> ThrowMeans:
        """Mean points by `[hand, throw]` for the sorted `cards[hand, slot]`, and its own throws."""
        return throw_means(cards, own_crib, rules)
