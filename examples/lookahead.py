"""Throws for the best mean of hand and crib, and pegs with an eye on the reply.

criblab tune examples/lookahead.py --over crib=0..3 --over risk=0..2 --against schell
"""

RANKS = range(1, 14)


def throw_worth(view, throw, crib=1.0):
    return throw.mean_hand + (crib if view.own_crib else -crib) * throw.mean_crib


def card_worth(view, card, risk=1.0):
    unseen = sum(view.unseen(rank) for rank in RANKS)
    replies = sum(view.unseen(rank) * max(card.reply_points(rank), 0) for rank in RANKS)
    return card.points - risk * view.cards_left[1] * replies / unseen
