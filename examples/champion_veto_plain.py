"""The strategy of champion_veto.py in the plain form: the same choices, through `view.ask`."""


def discard(view):
    safe = [card for card in view.hand if view.own_crib or card.rank != 5]
    return view.ask("champion", among=safe)


def play(view):
    safe = [card for card in view.legal if view.count > 0 or card.rank != 5]
    return view.ask("champion", among=safe or view.legal)
