"""Champion, but it never throws a five to the other side's crib, and never leads one."""

base = "champion"


def throw_worth(view, throw):
    return view.own_crib or not any(card.rank == 5 for card in throw.cards)


def card_worth(view, card):
    return not (view.count == 0 and card.rank == 5)
