"""A worth function run as plain Python, which is its definition."""

from collections.abc import Callable
from functools import cache
from numbers import Real
from typing import Any, NoReturn

import numpy as np

from ...engine.faults import Fault, brief
from ...engine.views import missing_field
from ...game.cards import PACK, Card, rank_value
from ...game.rules import MOST_COUNT
from ...game.scoring import peg_rank_points
from ...kernels.discarding import kept_slots, throw_slots
from ..plain_views import Columns, PlainDiscardView, View

Worth = float | tuple[float, ...]
# The plain view's fields that a worth function lacks, and what to write instead.
_LEFT_OUT = {
    "memory": "use view.plays for the deal so far, or write discard(view) and play(view)",
    "ask": "name a `base`, or write discard(view) and play(view)",
    "rng": "import random and draw with it, as in random.random(), which criblab seeds",
    "throws": "use itertools.combinations(view.hand, view.to_discard)",
}


class Throw:
    """One way to throw from a hand."""

    __slots__ = ("_columns", "_number", "_row", "cards", "kept")

    def __init__(self, hand: tuple[Card, ...], number: int, columns: Columns, row: int) -> None:
        self.cards = tuple(hand[slot] for slot in throw_slots(len(hand))[number])
        self.kept = tuple(hand[slot] for slot in kept_slots(len(hand))[number])
        self._columns, self._row, self._number = columns, row, number

    @property
    def mean_hand(self) -> float:
        return self._columns["mean_hand"][self._row][self._number]

    @property
    def mean_crib(self) -> float:
        return self._columns["mean_crib"][self._row][self._number]

    def __getattr__(self, name: str) -> NoReturn:
        raise missing_field(self, name, "throw")

    # Not the address, which would order a set otherwise in each process.
    def __hash__(self) -> int:
        return hash(self.cards)

    def __repr__(self) -> str:
        return " ".join(map(str, self.cards))


class HeldCard(Card):
    """A card in one's hand during the play, which knows what it pegs: -1 if it is not legal."""

    __slots__ = ("_pile", "points")
    points: int
    _pile: tuple[int, ...]

    def __new__(cls, card: Card, points: int, pile: tuple[int, ...]) -> "HeldCard":
        held = object.__new__(cls)
        fields = {name: getattr(card, name) for name in Card.__slots__}
        for name, value in (fields | {"points": points, "_pile": pile}).items():
            object.__setattr__(held, name, value)
        return held

    def reply_points(self, rank: int) -> int:
        """What a card of this rank would peg on top of it, the go left out; -1 past 31."""
        if not isinstance(rank, int | np.integer) or not 1 <= rank <= 13:
            raise ValueError(f"a rank is a whole number from 1 (ace) to 13, not {rank!r}")
        ranks = (*self._pile, self.rank, int(rank))
        return _pegged(ranks) if sum(map(rank_value, ranks)) <= MOST_COUNT else -1

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Card) and other.index == self.index

    def __hash__(self) -> int:
        return self.index


_pegged = cache(peg_rank_points)


class WorthView:
    """A plain view, less whatever would make a worth depend on more than the position."""

    def __init__(self, plain: View) -> None:
        vars(self)["_plain"] = plain

    def __getattr__(self, name: str) -> Any:
        if name in _LEFT_OUT:
            raise AttributeError(f"a worth function's view has no {name}: {_LEFT_OUT[name]}")
        value = vars(self)[name] = getattr(self._plain, name)
        return value

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a view is read-only")

    def __repr__(self) -> str:
        return repr(self._plain)


def worths(function: Callable[..., Any], plain: View) -> dict[int, tuple[Any, Worth]]:
    """Each legal throw or card with its worth, by its number among the throws or the slots."""
    view, columns, row = WorthView(plain), plain._columns, plain._row
    choices: dict[int, Any]
    if isinstance(plain, PlainDiscardView):
        legal = enumerate(columns["legal_throws"][row])
        choices = {k: Throw(plain.hand, k, columns, row) for k, allowed in legal if allowed}
    else:
        pile = tuple(card.rank for card in columns["pile"][row])
        slots = zip(columns["slots"][row], columns["points"][row], strict=True)
        held = {k: HeldCard(PACK[c], points, pile) for k, (c, points) in enumerate(slots) if c >= 0}
        choices = {slot: card for slot, card in held.items() if card.points >= 0}
        vars(view).update(hand=tuple(held.values()), legal=tuple(choices.values()))
    found = {k: (one, _checked(function(view, one), one)) for k, one in choices.items()}
    if len({isinstance(worth, tuple) for _, worth in found.values()}) > 1:
        raise Fault("returned a tuple for one choice and a number for another")
    return found


def _checked(worth: Any, choice: Any) -> Worth:
    numbers = worth if isinstance(worth, tuple) and worth else (worth,)
    if all(isinstance(one, Real | np.bool_) and one == one for one in numbers):
        return worth
    hint = " (is a `return` missing?)" if worth is None else ""
    raise Fault(f"returned {brief(worth)} for {choice}, where a number is needed{hint}")


def best_choices(found: dict[int, tuple[Any, Worth]]) -> int:
    """A bit for each choice of the highest worth."""
    highest = max(worth for _, worth in found.values())
    return sum(1 << k for k, (_, worth) in found.items() if worth == highest)
