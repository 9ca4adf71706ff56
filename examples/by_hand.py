"""Counts a hand as a player would, in everyday Python. All of it is compiled.

criblab match examples/by_hand.py schell
"""

from collections import Counter
from dataclasses import dataclass


@dataclass
class Weights:
    touching: float = 0.8  # for two ranks that one more card could make a run
    five: float = 1.2


def ways_to_make(total, values):
    if total <= 0 or not values:
        return total == 0
    first, *rest = values
    return ways_to_make(total - first, rest) + ways_to_make(total, rest)


def promise(cards, weights):
    ranks = Counter(card.rank for card in cards)
    pairs = sum(count * (count - 1) for count in ranks.values())
    touching = len({rank + 1 for rank in ranks} & set(ranks))
    fifteens = ways_to_make(15, [card.value for card in cards])
    return 2 * fifteens + pairs + weights.touching * touching + weights.five * ranks[5]


def throw_worth(view, throw):
    weights = Weights(touching=1.2) if view.scores[0] < view.scores[1] else Weights()
    crib = promise(throw.cards, weights)
    return promise(throw.kept, weights) + (crib if view.own_crib else -crib)


def card_worth(view, card):
    return card.points - (view.count + card.value in {5, 21}), card.rank
