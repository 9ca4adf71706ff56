"""The player against whose choices `criblab review` measures another's."""

import numpy as np

from ..sim.game.rules import Rules
from .expert import Expert, throw_means


class Judge(Expert):
    """`expert`, who also says what each throw is worth."""

    def throw_values(
        self, cards: np.ndarray, own_crib: np.ndarray, rules: Rules
    ) -> tuple[np.ndarray, np.ndarray]:
        """Net points by `[hand, throw]` for the sorted `cards[hand, slot]`, and its own throws."""
        means = throw_means(cards, own_crib, rules)
        return means.total, means.best
