"""The plugin of the README: it pegs what it can, less a little for each card that could reply.

criblab match examples/first_plugin.py schell
"""


def throw_worth(view, throw):
    return throw.mean_hand + (1 if view.own_crib else -1) * throw.mean_crib


def card_worth(view, card, risk=1.0):
    replies = sum(view.unseen(rank) for rank in range(1, 14) if card.reply_points(rank) > 0)
    return card.points - risk * replies / 10
