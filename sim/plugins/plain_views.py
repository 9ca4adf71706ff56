"""What a seat may know, one decision at a time, in ordinary Python values.

A plain view is a row number into columns. A column is a field of the batch view, turned into a list
for every active game when any one of them first reads it.
"""

import random
from collections.abc import Iterable
from itertools import combinations, pairwise
from operator import attrgetter
from typing import Any, NoReturn

import numpy as np

from ..engine.views import DiscardView, missing_field
from ..game.cards import PACK, Card
from ..game.notation import Position
from ..game.rules import Rules

CARDS = np.array(PACK, dtype=object)
_PLAYS = np.fromiter(((seat, card) for seat in range(4) for card in PACK), object)


def _tuples(objects: np.ndarray, indices: np.ndarray, present: np.ndarray) -> list[tuple[Any, ...]]:
    """A tuple a row, each cut from one long tuple: far quicker than building them one by one."""
    flat = tuple(objects[indices[present]].tolist())
    ends = [0, *present.sum(axis=1).cumsum().tolist()]
    return [flat[start:end] for start, end in pairwise(ends)]


def global_seeds(view: Any) -> np.ndarray:
    """Each row's seed for `random`. A worth function and its base must not draw alike."""
    low, high = view._words(0, 4)[2:].astype(np.uint64)
    return (high << 32 | low) + view._handovers


class Columns(dict[str, Any]):
    """The fields of one batch view's active rows, or of some of them."""

    __slots__ = ("answers", "read", "rows", "rules", "to_discard", "view")

    def __init__(self, view: Any, rows: np.ndarray | None = None) -> None:
        super().__init__(rngs={}, advice={})
        view._freeze()
        self.view, self.rows = view, np.flatnonzero(view.active) if rows is None else rows
        self.rules, self.to_discard = view.rules, view.rules.to_discard
        self.answers: dict[str, list[Any]] = {}  # what advisers, by name, choose in each row
        self.read: dict[str, list[Any]] = {}  # A plain dict is twice as quick to read as this one.

    def array(self, name: str) -> np.ndarray:
        return getattr(self.view, name)[self.rows]

    def __missing__(self, name: str) -> list[Any]:
        column = self[name] = self.read[name] = self._build(name)
        return column

    def _build(self, name: str) -> list[Any]:
        view = self.view
        match name:
            case "hand" | "pile" | "discards":
                return _tuples(CARDS, cards := self.array(name), cards >= 0)
            case "legal":
                return _tuples(CARDS, self.array("hand"), self.array("legal"))
            case "plays":
                cards = self.array("plays")
                return _tuples(_PLAYS, self.array("played_by") * 52 + cards, cards >= 0)
            case "starter":
                return CARDS[self.array(name)].tolist()
            case "scores" | "scores_at_deal" | "cards_left":
                return list(zip(*self.array(name).T.tolist(), strict=True))
            case "slots":
                return self.array("hand").tolist()
            case "choices":  # a bit for each legal throw or slot
                legal = self.array("legal_throws" if isinstance(view, DiscardView) else "legal")
                return (legal @ (1 << np.arange(legal.shape[1]))).tolist()
            case "seed":
                low, high = view._words(0, 2)[:, self.rows].astype(np.uint64)
                return (high << 32 | low).tolist()
            case "global_seed":
                return global_seeds(view)[self.rows].tolist()
            case "seat_key":
                return (view._deal.rows * 4 + view._players)[self.rows].tolist()
            case _:
                return self.array(name).tolist()


def _column(name: str, about: str) -> Any:
    def read(view: "View") -> Any:
        try:
            return view._columns.read[name][view._row]
        except KeyError:
            pass
        return view._columns[name][view._row]

    def refuse(view: "View", value: object) -> NoReturn:
        raise AttributeError(f"view.{name} is read-only: keep what you need in view.memory")

    return property(read, refuse, doc=about)


def _shared(name: str, about: str) -> Any:
    return property(attrgetter(f"_columns.{name}"), doc=about)


class View:
    """The fields that both decisions share."""

    __slots__ = ("_columns", "_row")

    def __init__(self, columns: Columns, row: int) -> None:
        self._columns = columns
        self._row = row

    hand: tuple[Card, ...] = _column("hand", "The cards still held, by rank and then suit.")
    is_dealer: bool = _column("is_dealer", "Whether one is the dealer.")
    own_crib: bool = _column("own_crib", "True for the dealer and the dealer's partner.")
    dealer: int = _column("dealer", "The dealer's seat, 0 being oneself.")
    scores: tuple[int, ...] = _column("scores", "One's own side's first, the others clockwise.")
    scores_at_deal: tuple[int, ...] = _column("scores_at_deal", "The scores as the deal began.")
    game: int = _column("game", "The game's number in the run.")
    rules: Rules = _shared("rules", "The rules in force.")

    def __repr__(self) -> str:
        role = "dealer" if self.is_dealer else "dealer's partner" if self.own_crib else "pone"
        if role == "pone" and self.dealer != self.rules.players - 1:
            role = f"seat {self.dealer} dealing"
        board = Position(self.scores, self.dealer % self.rules.sides)
        return f"<{role} at {board}; {self._cards()}>"

    def _cards(self) -> str:
        return f"hand {_named(self.hand)}"

    @property
    def rng(self) -> random.Random:
        """Random numbers that the run's seed reproduces."""
        made = self._columns["rngs"]
        if self._row not in made:
            made[self._row] = random.Random(self._columns["seed"][self._row])
        return made[self._row]

    @property
    def memory(self) -> dict[Any, Any]:
        """A dict of one's own that lasts for this game."""
        columns = self._columns
        return columns["memories"].setdefault(columns["seat_key"][self._row], {})

    def unseen(self, rank: int) -> int:
        """How many cards of a rank (ace 1) this seat has not seen."""
        if not isinstance(rank, int | np.integer) or not 1 <= rank <= 13:
            raise ValueError(f"a rank is a whole number from 1 (ace) to 13, not {rank!r}")
        return 4 - (self._columns["_seen"][self._row] >> 4 * (int(rank) - 1) & 15)

    def ask(self, strategy: Any, among: Iterable[Any] | None = None) -> Any:
        """What another strategy, such as `"schell"`, would choose here.

        `among` narrows its choice: to some cards, or when discarding to some whole throws.
        """
        columns, row = self._columns, self._row
        if type(strategy) is str and (known := columns.answers.get(strategy)) and known[row]:
            # Most questions rule nothing out, and these need only be looked up.
            legal = columns.read.get("legal")
            listed = type(among) is list or type(among) is tuple
            if among is None or (listed and legal and tuple(among) == legal[row]):
                return known[row]
        return columns["ask"](self, strategy, among)


class PlainDiscardView(View):
    """A hand to throw from: what a plain strategy's `discard` is given.

    Example:
        >>> from criblab.sim import PlainDiscardView
        >>> def discard(view: PlainDiscardView):
        ...     return view.throws[0]
    """

    __slots__ = ()

    to_discard: int = _shared("to_discard", "How many cards to return.")

    @property
    def throws(self) -> tuple[tuple[Card, ...], ...]:
        """Every throw that may be chosen."""
        throws = combinations(self.hand, self.to_discard)
        if not self._columns.view.narrowed:
            return tuple(throws)
        legal = self._columns["legal_throws"][self._row]
        return tuple(throw for throw, allowed in zip(throws, legal, strict=True) if allowed)


class PlainPlayView(View):
    """A turn in the play: what a plain strategy's `play` is given.

    Example:
        >>> from criblab.sim import PlainPlayView
        >>> def play(view: PlainPlayView):
        ...     return max(view.legal)
    """

    __slots__ = ()

    legal: tuple[Card, ...] = _column("legal", "The cards that can be played.")
    pile: tuple[Card, ...] = _column("pile", "The cards since the last reset.")
    count: int = _column("count", "The total of the pile.")
    plays: tuple[tuple[int, Card], ...] = _column("plays", "(seat, card) for the deal so far.")
    cards_left: tuple[int, ...] = _column("cards_left", "Each seat's cards, one's own first.")
    starter: Card = _column("starter", "The cut card.")
    discards: tuple[Card, ...] = _column("discards", "One's own throw.")

    def _cards(self) -> str:
        over = [card for _, card in self.plays[: len(self.plays) - len(self.pile)]]
        earlier = f"; played earlier {_named(over)}" if over else ""
        return (
            f"hand {_named(self.hand)}; pile {_named(self.pile)}; count {self.count}{earlier}; "
            f"starter {self.starter}; discards {_named(self.discards)}"
        )


def _named(cards: Iterable[Card]) -> str:
    return " ".join(map(str, cards)) or "empty"


def explain(error: BaseException) -> BaseException:
    """Give a misspelt field its nearest match. A `__getattr__` would slow every other read."""
    if isinstance(error, AttributeError) and isinstance(error.obj, View) and error.name:
        return missing_field(error.obj, error.name).with_traceback(error.__traceback__)
    return error
