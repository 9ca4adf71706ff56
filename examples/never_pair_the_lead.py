"""Schell, but never pairs the lead."""


def discard(view):
    return view.ask("schell")


def play(view):
    safe = [card for card in view.legal if len(view.pile) != 1 or card.rank != view.pile[0].rank]
    return view.ask("schell", among=safe or view.legal)
