"""DeLynn Colvert's Twenty-six theory: play on when behind par, and off when ahead of it.

criblab match examples/twenty_six.py expert --games 20k
"""

CYCLE = 26  # A player averages 10 as pone and 16 as dealer.
PONE_SCORES, DEALER_SCORES = 10, 16


def final_score(score, deals, dealing):
    """Where average cards lead in so many deals."""
    odd = (DEALER_SCORES if dealing else PONE_SCORES) * (deals % 2)
    return score + CYCLE * (deals // 2) + odd


def ahead_of_par(view):
    """Whether, with average cards from the start of this deal, one would be first out."""
    own, other = view.scores_at_deal
    for deals in range(1, 100):
        out = final_score(own, deals, view.is_dealer) >= view.rules.target
        other_out = final_score(other, deals, not view.is_dealer) >= view.rules.target
        if out and other_out:
            return view.is_dealer == (deals % 2 == 0)  # Pone counts first in the last deal.
        if out or other_out:
            return out


class TwentySix:
    """Defends when average cards would win, and attacks when they would not."""

    def __init__(self, aggression=0.1):
        self.on = f"champion(aggression={aggression})"
        self.off = f"champion(aggression={-aggression})"

    def discard(self, view):
        if view.rules.players != 2:
            raise ValueError("Twenty-six theory is for two players.")
        return view.ask(self.off if ahead_of_par(view) else self.on)

    play = discard
