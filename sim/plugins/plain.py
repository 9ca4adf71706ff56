"""The adapter that turns a plain strategy, one decision a call, into the batch form."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, repeat
from operator import attrgetter
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from ..engine.faults import Fault, brief
from ..engine.strategy import Adapter
from ..engine.time_limits import strategy_call
from ..engine.views import DiscardView, PlayView
from ..game.cards import Card
from ..game.errors import InputError
from ..game.rules import Rules
from .advisers import Advisers, Load
from .generators import Generator, callers_states, with_generators
from .plain_views import Columns, PlainDiscardView, PlainPlayView, View, explain

_index = attrgetter("index")
# By the id of a source. Players under different rules may share one module or object.
_last_prepared: "WeakValueDictionary[int, Plain]" = WeakValueDictionary()


class Plain(Adapter):
    """Asks plain functions about each active game in turn. Nothing is cached."""

    def __init__(self, source: Any, functions: dict[str, Callable[..., Any]], load: Load) -> None:
        self.source, self.functions = source, functions
        self._owner, self._advisers = _memory_owner(source), Advisers(load)
        self.generators: set[Generator] = set()  # the global ones that it has been seen to use
        self._prepared_for: tuple[Callable[..., Any], Rules] | None = None
        self._note: str | None = None

    def prepare(self, rules: Rules) -> str | None:
        """Call the user's `prepare`, unless its last call was for the same rules."""
        if "prepare" not in self.functions:
            return None
        wanted, last = (self.functions["prepare"], rules), _last_prepared.get(id(self.source), self)
        if not wanted == self._prepared_for == last._prepared_for:
            last._prepared_for = None  # in case this call fails half way
            states, self._note = callers_states(), self.functions["prepare"](rules)
            # One that draws on a global generator is called again, for the checks to catch it.
            self._prepared_for = wanted if callers_states() == states else None
            _last_prepared[id(self.source)] = self
        return self._note

    def discard(self, view: DiscardView) -> np.ndarray:
        columns, size = self._columns(view), view.to_discard
        function = partial(_at_once, self.functions["discard"])
        answers = decide_each(function, PlainDiscardView, columns, self.generators)
        cards = _indices(chain.from_iterable(answers)) if _all_sized(answers, size) else None
        if cards is None:
            throws = [
                _read_throw(a, size, row) for a, row in zip(answers, columns.rows, strict=True)
            ]
            answers, cards = throws, np.array([[card.index for card in t] for t in throws])
        held = columns.array("hand")[:, None, :] == cards.reshape(-1, size, 1)
        bad = held.any(axis=1).sum(axis=1) != size
        if bad.any():
            what = f"{size} different cards from the hand are" if size > 1 else "a card held is"
            at = int(bad.argmax())
            raise Fault(f"returned {brief(answers[at])}, where {what} needed", columns.rows[at])
        slots = np.empty((len(view), size), np.int8)
        slots[columns.rows] = held.argmax(axis=2)
        return slots

    def play(self, view: PlayView) -> np.ndarray:
        columns = self._columns(view)
        answers = decide_each(self.functions["play"], PlainPlayView, columns, self.generators)
        cards = _indices(answers)
        if cards is None:
            answers = [_read_card(a, row) for a, row in zip(answers, columns.rows, strict=True)]
            cards = np.array([card.index for card in answers])
        chosen = np.full(len(view), -1, np.int16)
        chosen[columns.rows] = cards
        held = (chosen == view.hand.T) & view.legal.T
        bad = ~held.any(axis=0)[columns.rows]
        if bad.any():
            at = int(bad.argmax())
            legal = " ".join(map(str, columns["legal"][at]))
            raise Fault(
                f"returned {answers[at]}, but the legal cards are {legal}", columns.rows[at]
            )
        return np.arange(len(held), dtype=np.int8) @ held

    def _columns(self, view: Any) -> Columns:
        columns = Columns(view)
        columns["memories"] = view._deal.batch.memories.setdefault(self._owner, {})
        columns["ask"] = self._advisers.ask
        if view._rng is not None:
            columns["rngs"][0] = view._rng
        return columns


def _memory_owner(source: Any) -> int | str:
    """Functions of one module or object share their `view.memory`, even when given one by one."""
    while isinstance(source, partial):
        source = source.func
    if inspect.ismethod(source):
        return id(source.__self__)
    if inspect.isfunction(source):
        return source.__module__
    return source.__name__ if inspect.ismodule(source) else id(source)


def decide_each(
    function: Callable[..., Any], kind: type[View], columns: Columns, generators: set[Generator]
) -> list[Any]:
    """Call a function once for each row. `generators` are those it is known to draw on."""

    def decide(to_seed: list[Generator]) -> list[Any]:
        answers: list[Any] = []
        call = partial(_seeded, function, to_seed, columns["global_seed"]) if to_seed else function
        try:
            with strategy_call(answers):
                for view in map(kind, repeat(columns), range(len(columns.rows))):
                    answers.append(call(view))
        except BaseException as error:
            last = min(len(answers), len(columns.rows) - 1)  # An interrupt can follow them all.
            raise Fault.raised(explain(error), columns.rows[last]) from error
        return answers

    return with_generators(generators, decide)


def _seeded(
    function: Callable[..., Any], generators: list[Generator], seeds: list[int], view: View
) -> Any:
    for generator in generators:
        generator.seed(seeds[view._row])
    return function(view)


def _at_once(discard: Callable[..., Any], view: View) -> Any:
    """A throw that is yielded would run the plugin's code only when its decision is over."""
    throw = discard(view)
    return throw if type(throw) is tuple or not isinstance(throw, Iterator) else list(throw)


def _all_sized(answers: list[Any], size: int) -> bool:
    return set(map(type, answers)) <= {tuple, list} and set(map(len, answers)) == {size}


def _indices(cards: Iterable[Any]) -> np.ndarray | None:
    """The cards' numbers, or None unless every one is a Card."""
    cards = list(cards)
    return np.fromiter(map(_index, cards), np.int16) if set(map(type, cards)) == {Card} else None


def _read_card(answer: Any, row: Any) -> Card:
    if isinstance(answer, Card | str):
        with suppress(InputError):
            return Card(answer)
    hint = " (is a `return` missing?)" if answer is None else ""
    raise Fault(f"returned {brief(answer)}, where a card is needed{hint}", row)


def _read_throw(answer: Any, size: int, row: Any) -> list[Card]:
    if isinstance(answer, str):
        answer = answer.replace(",", " ").split()
    try:
        with strategy_call():
            cards = list(answer) if isinstance(answer, Iterable) else [answer]
    except BaseException as error:  # an iterable of its own runs the plugin's code
        raise Fault.raised(explain(error), row) from error
    if len(cards) != size:
        hint = " (is a `return` missing?)" if answer is None else ""
        shown = brief(cards if isinstance(answer, Iterable) else answer)
        raise Fault(f"returned {shown}, where {size} card(s) to throw are needed{hint}", row)
    return [_read_card(card, row) for card in cards]
