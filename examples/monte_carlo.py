"""Pegs by playing the deal out against hands that the opponent might hold.

criblab compare examples/monte_carlo.py schell
"""

from criblab.sim import draw_hands, play_out

base = "schell"  # throws, and chooses among equals


def card_worth(view, card, samples=50):
    return sum(play_out(view, card, draw_hands(view)) for _ in range(samples)) / samples
