"""The player that plays to win."""

from typing import NamedTuple

import numpy as np

from ..sim.rules import Rules
from .expert import Expert, throw_means


class Champion(Expert):
    """Throws and pegging for the best chance of winning from the position on the board."""


class ThrowChances(NamedTuple):
    chance: np.ndarray  # [hand, throw]: of winning, with throws in the order of `throw_means`
    best: np.ndarray  # [hand]: the throw that `Champion` makes


def throw_chances(
    cards: np.ndarray, own_crib: np.ndarray, scores: np.ndarray, rules: Rules
) -> ThrowChances:
    """How `Champion` values every throw from the sorted six-card hands `cards[hand, slot]`."""
    means = throw_means(cards, own_crib, rules)
    lead = (scores[:, 0] - scores[:, 1] - np.where(own_crib, 11, 6))[:, None] + means.total
    return ThrowChances(1 / (1 + np.exp(-lead / 10)), means.best)
