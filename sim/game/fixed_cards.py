"""Cards that a user fixes for the first deal."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from .cards import Card
from .errors import InputError
from .notation import Cards, read_together, split_starter
from .rules import Rules


class FixedCards(NamedTuple):
    hands: tuple[str, ...]  # by seat
    starter: str | None
    suits_made_up: bool


def read_fixed_cards(
    hands: Cards | Iterable[Cards] | None, starter: Card | str | None, rules: Rules
) -> FixedCards:
    """Read one hand, or a hand a seat, and a starter. Any of them may be ranks alone."""
    given: list[Any] = [hands] if isinstance(hands, str | Card) else list(hands or ())
    if any(isinstance(card, Card) for card in given):
        given = [given]
    if len(given) > rules.players:
        raise InputError(f"There are {len(given)} fixed hands for {rules.players} players.")
    for seat, hand in enumerate(given):
        given[seat], named = split_starter(hand)
        if named and starter is not None:
            raise InputError(f"The starter is given twice, as {named} and as {starter}.")
        starter = named or starter
    *held, cut = written = read_together([*given, "" if starter is None else str(starter)])
    for hand in held:
        if len(hand.cards) > rules.dealt:
            raise InputError(f"A hand is {rules.dealt} cards at most, not {' '.join(hand.names)}.")
    if starter is not None and len(cut.cards) != 1:
        raise InputError(f"The starter is one card, not {starter!r}.")
    *names, cut_name = (" ".join(map(str, group.cards)) for group in written)
    return FixedCards(tuple(names), cut_name or None, not all(group.suited for group in written))
