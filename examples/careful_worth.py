"""The strategy of careful.py in the worth form: the same choices, compiled.

criblab match "examples/careful_worth.py(risk=0.5)" schell
"""


def throw_worth(view, throw):
    fives = sum(card.rank == 5 for card in throw.cards)
    return throw.mean_hand + (2 if view.own_crib else -2) * fives


def card_worth(view, card, risk=1.0):
    exposed = view.count + card.value in (5, 21)
    return card.points - risk * exposed, card.rank  # The rank settles ties.
