"""The 52 cards. In arrays a card is `4 * (rank - 1) + suit`, and -1 is an empty slot."""

from collections.abc import Iterable
from typing import NoReturn

from .errors import InputError
from .tokens import RANK_LETTERS, SUIT_LETTERS, split_cards

JACK = 11
JACK_INDEX = JACK - 1  # where ranks count from 0, as in `card >> 2`
EMPTY = -1
# The sum of four cards' `_shape` says all that the show needs, as digits in base 5. This many low
# bits count the cards and the jacks of each suit, and those above them count the ranks.
SUIT_BITS = 17


def rank_value(rank: int) -> int:
    """What a rank (ace 1) counts toward fifteen and thirty-one."""
    return min(rank, 10)


class Card:
    """A card. There is one object for each, and they sort by rank and then by suit: C, D, H, S.

    Args:
        name: A rank and a suit, such as `"5H"`, `"10d"` or `"J♠"`.

    Attributes:
        rank: From 1 (ace) to 13 (king).
        suit: `"C"`, `"D"`, `"H"` or `"S"`.
        value: What the card counts, at most 10.
        index: Its number in arrays: `4 * (rank - 1) + suit`.

    Example:
        >>> from criblab.sim import Card
        >>> card = Card("qh")
        >>> card, card.rank, card.value
        (QH, 12, 10)
    """

    __slots__ = ("_bit", "_shape", "index", "rank", "suit", "value")
    _bit: int
    _shape: int
    index: int
    rank: int
    suit: str
    value: int

    def __new__(cls, name: "str | Card") -> "Card":
        if isinstance(name, Card):
            return name
        match split_cards(str(name)):
            case [(rank, suit)] if suit:
                return card_of(rank, suit)
        raise InputError(f"{name!r} is not one card with a rank and a suit, as in 5H.")

    def __repr__(self) -> str:
        return RANK_LETTERS[self.rank - 1] + self.suit

    def __format__(self, style: str) -> str:
        return format(repr(self), style)

    # Once a class has an order, the default takes twice as long, and `card in throw` is common.
    def __eq__(self, other: object) -> bool:
        return self is other if type(other) is Card else NotImplemented

    # Not the address, or a set of cards would be in another order in each process.
    def __hash__(self) -> int:
        return self.index

    def __lt__(self, other: "Card") -> bool:
        return self.index < other.index

    def __gt__(self, other: "Card") -> bool:
        return self.index > other.index

    def __le__(self, other: "Card") -> bool:
        return self.index <= other.index

    def __ge__(self, other: "Card") -> bool:
        return self.index >= other.index

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a card cannot be changed")

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return Card, (repr(self),)


def _make_card(index: int) -> Card:
    card, rank = object.__new__(Card), index // 4 + 1
    fields = {
        "index": index,
        "rank": rank,
        "suit": SUIT_LETTERS[index % 4],
        "value": rank_value(rank),
        "_bit": 1 << index,
        "_shape": 5 ** (rank - 1) << SUIT_BITS | (1 + (rank == JACK) * 5**4) * 5 ** (index % 4),
    }
    for name, value in fields.items():
        object.__setattr__(card, name, value)
    return card


PACK = tuple(_make_card(index) for index in range(52))


def card_of(rank: int, suit: str) -> Card:
    return PACK[4 * (rank - 1) + SUIT_LETTERS.index(suit)]


def card_names(indices: Iterable[int]) -> list[str]:
    """The names of the cards in some slots, the empty ones left out."""
    return [repr(PACK[index]) for index in indices if index != EMPTY]
