"""A game as it was written down, with its gaps, before anything is checked."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from ..errors import InputError
from ..play_lines import Laid, Noted
from ..rules import PRESETS, Rules
from ..tokens import split_cards

UNNAMED = ("Me", "Opponent")
NOT_NOTED = Noted(0, "")
SHORTER_TARGETS = 31, 61, 91


def noted(text: str, typed: str | None = None) -> list[Noted]:
    return [Noted(*card) for card in split_cards(text, typed)]


def without(
    cards: list[Noted], taken: list[Noted], whole: str = "that hand", how: str = "thrown"
) -> list[Noted]:
    """What is left of some cards, which `whole` names, once others are taken out."""
    left = list(cards)
    for card in sorted(taken, key=lambda card: card not in cards):
        same = card if card in left else next((one for one in left if one.may_be(card)), None)
        if same is None:
            raise InputError(f"The {card} was {how}, but is not in {whole}.")
        left.remove(same)
    return left


class Score(NamedTuple):
    """The board between deals."""

    where: str
    scores: tuple[int, ...]  # by side, unless a person wrote them in another order
    by_side: bool = True  # whether that order is certain
    final: bool = False  # whether it is said to end the game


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
    rules_given: bool = True  # or else they are the standard ones, for want of any
    winner: tuple[str, int] | None = None  # where a side is said to have won, and which
    high_first: int = 0  # the final scores in its file, if every one has the higher number first


class UnreadGame(NamedTuple):
    """A game that has been found in a file. Reading its cards is most of the work."""

    title: str
    # There are two ways to read it if its players have names, but no line that gives their order.
    readings: Sequence[Callable[[], WrittenGame]]
    in_doubt: bool = False  # whether only the cards can choose between those


def played_to(target: int, rules: Rules) -> Rules:
    """The rules that a game was played under, if it was won on this score."""
    if target not in SHORTER_TARGETS:  # Any other score is likelier to be a slip.
        return rules
    return PRESETS["short"] if (rules.players, target) == (2, 61) else rules.replace(target=target)


def board(scores: Sequence[int]) -> str:
    return "-".join(map(str, scores))


def line_of(file: str, number: int) -> str:
    return f"{file}, line {number}" if file else f"Line {number}"


class _Located(InputError):
    """An error that has its place already."""


@contextmanager
def located(where: str) -> Iterator[None]:
    """Put the place in front of an error's message."""
    try:
        yield
    except _Located:
        raise
    except InputError as error:
        raise _Located(f"{where}: {error}") from None
