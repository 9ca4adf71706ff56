"""The least that a plugin can say: keep the best hand, and peg the most points.

criblab match examples/simplest.py schell
"""


def throw_worth(view, throw):
    return throw.mean_hand


def card_worth(view, card):
    return card.points
