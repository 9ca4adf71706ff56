"""A game as it was written down, with its gaps, before anything is checked."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from ..errors import InputError
from ..play_lines import Laid
from ..rules import Rules
from ..tokens import RANK_LETTERS, split_cards


class Noted(NamedTuple):
    """A card, whose suit is "" if it was left out."""

    rank: int
    suit: str

    def __str__(self) -> str:
        return RANK_LETTERS[self.rank - 1] + self.suit

    def may_be(self, other: "Noted | Laid") -> bool:
        ranks_agree = self.rank == other.rank if other.rank else self.rank >= 10
        return ranks_agree and (self.suit == other.suit or not (self.suit and other.suit))


NOT_NOTED = Noted(0, "")


def noted(text: str) -> list[Noted]:
    return [Noted(*card) for card in split_cards(text)]


def without(cards: list[Noted], taken: list[Noted], whole: str) -> list[Noted]:
    """What is left of some cards, which `whole` names, once others are taken out."""
    left = list(cards)
    for card in sorted(taken, key=lambda card: card not in cards):
        same = card if card in left else next((one for one in left if one.may_be(card)), None)
        if same is None:
            raise InputError(f"The {card} was thrown, but is not in {whole}.")
        left.remove(same)
    return left


class Score(NamedTuple):
    """The board between deals."""

    where: str
    scores: tuple[int, ...]  # by side


@dataclass
class WrittenDeal:
    """Hands are by seat, and hold as many cards as are known. A `where` is such as "line 4"."""

    where: str
    dealer: int | None
    kept: list[list[Noted]]
    thrown: list[list[Noted]]
    starter: Noted = NOT_NOTED
    crib: list[Noted] = field(default_factory=list)
    play_where: str = ""
    line: list[Laid] = field(default_factory=list)
    seats: list[int] | None = None  # who laid each card, if that is given
    shows: list[int] = field(default_factory=list)  # as claimed, in the order of the show
    after: Score | None = None


@dataclass
class WrittenGame:
    where: str
    title: str
    players: list[str]
    rules: Rules
    start: Score | None = None
    deals: list[WrittenDeal] = field(default_factory=list)


@contextmanager
def located(where: str) -> Iterator[None]:
    """Put the place in front of an error's message."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
