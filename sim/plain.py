"""The adapter that turns a plain strategy, one decision a call, into the batch form."""

import inspect
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from itertools import chain, repeat
from operator import attrgetter
from os import PathLike
from typing import Any

import numpy as np

from .asking import consult
from .cards import Card
from .errors import InputError
from .faults import Fault, brief
from .notation import parse_cards
from .plain_views import CARDS, Columns, PlainDiscardView, PlainPlayView, View, explain
from .rules import Rules
from .strategy import BatchStrategy, Decision, decider, is_built_in
from .views import DiscardView, PlayView

_index = attrgetter("index")


class Plain(BatchStrategy):
    """Asks plain functions about each active game in turn. Nothing is cached."""

    def __init__(
        self,
        source: Any,
        functions: dict[str, Callable[..., Any]],
        load: Callable[[Any, Decision], BatchStrategy],
    ) -> None:
        self.source, self.functions, self._load = source, functions, load
        self._owner = _memory_owner(source)
        self._advisers: dict[Any, tuple[Any, BatchStrategy]] = {}

    def prepare(self, rules: Rules) -> str | None:
        return self.functions["prepare"](rules) if "prepare" in self.functions else None

    def discard(self, view: DiscardView) -> np.ndarray:
        columns, size = self._columns(view), view.to_discard
        columns["to_discard"] = size
        answers = _decide_each(self.functions["discard"], PlainDiscardView, columns)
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
        answers = _decide_each(self.functions["play"], PlainPlayView, columns)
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
        columns["ask"] = self._ask
        if "rng" in view._private:
            columns["rngs"][0] = view._private["rng"]
        return columns

    def _adviser(self, strategy: Any, decision: Decision, rules: Rules) -> BatchStrategy:
        """One object serves both decisions, so that it remembers its throw in the play."""
        key = strategy if isinstance(strategy, str | PathLike) else id(strategy), id(rules)
        _, adviser = self._advisers.get(key, (None, None))
        if adviser is None or (isinstance(adviser, Plain) and decision not in adviser.functions):
            adviser = self._load(strategy, decision)
            adviser.prepare(rules)
            if len(self._advisers) > 1000:  # a plugin may make a new one for every decision
                self._advisers.clear()
            self._advisers[key] = (strategy, rules), adviser  # held, so that their ids stay theirs
        return decider(adviser, decision)

    def _ask(self, view: View, strategy: Any, among: Iterable[Any] | None) -> Any:
        """`View.ask`. A built-in answers for the whole batch at once, unless it is narrowed."""
        columns, whole = view._columns, view._columns.view
        decision = "discard" if isinstance(view, PlainDiscardView) else "play"
        adviser, row = self._adviser(strategy, decision, view.rules), columns.rows[view._row]
        allowed = whole._allowed if among is None else _allowed(view, among)
        if allowed is None and is_built_in(adviser):
            if id(adviser) not in columns["advice"]:
                fresh = type(whole)(whole._deal, whole._position, whole._active)
                columns["advice"][id(adviser)] = _cards_chosen(adviser, decision, fresh)
            chosen = columns["advice"][id(adviser)][row]
        else:
            here = slice(row, row + 1)
            one = type(whole)(
                whole._deal.only(row), whole._position[here], whole._active[here], allowed
            )
            if isinstance(adviser, Plain):
                one._private["rng"] = view.rng  # one sequence, or the two would draw alike
            chosen = _cards_chosen(adviser, decision, one)[0]
            if allowed is not None and not _is_allowed(one, chosen, allowed[0]):
                raise ValueError(f"{strategy} made a choice that was not among those it was given")
        return tuple(chosen) if decision == "discard" else chosen


def _memory_owner(source: Any) -> int | str:
    """Functions of one module or object share their `view.memory`, even when given one by one."""
    while isinstance(source, partial):
        source = source.func
    if inspect.ismethod(source):
        return id(source.__self__)
    if inspect.isfunction(source):
        return source.__module__
    return source.__name__ if inspect.ismodule(source) else id(source)


def _decide_each(function: Callable[..., Any], kind: type[View], columns: Columns) -> list[Any]:
    answers: list[Any] = []
    try:
        for view in map(kind, repeat(columns), range(len(columns.rows))):
            answers.append(function(view))
    except BaseException as error:
        raise Fault.raised(explain(error), columns.rows[len(answers)]) from error
    return answers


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
        cards = list(answer) if isinstance(answer, Iterable) else [answer]
    except BaseException as error:  # a generator runs the plugin's code only now
        raise Fault.raised(explain(error), row) from error
    if len(cards) != size:
        hint = " (is a `return` missing?)" if answer is None else ""
        shown = brief(cards if isinstance(answer, Iterable) else answer)
        raise Fault(f"returned {shown}, where {size} card(s) to throw are needed{hint}", row)
    return [_read_card(card, row) for card in cards]


def _allowed(view: Any, among: Iterable[Any]) -> np.ndarray | None:
    """The mask of choices that `among` leaves, or None if it leaves them all."""
    whole, row = view._columns.view, view._columns.rows[view._row]
    among = list(parse_cards(str(among)) if isinstance(among, Card | str) else among)
    if isinstance(view, PlainPlayView):
        cards = {Card(card) for card in among}
        if not cards or not cards.issubset(view.legal):
            raise ValueError(f"among={among} must be one or more of the legal cards {view.legal}")
        if len(cards) == len(view.legal):
            return whole._allowed
        return np.array([[slot in map(_index, cards) for slot in whole.hand[row].tolist()]])
    if all(isinstance(choice, Card | str) for choice in among):
        wanted = {throw for throw in view.throws if set(throw) <= set(map(Card, among))}
    else:
        wanted = {tuple(sorted(map(Card, throw))) for throw in among}
    if not wanted or not wanted.issubset(view.throws):
        raise ValueError(f"among={among} must be throws from the hand, or cards enough for one")
    hand = view.hand
    mask = [tuple(hand[slot] for slot in slots) in wanted for slots in whole.throws.tolist()]
    return None if all(mask) else np.array([mask])


def _cards_chosen(adviser: BatchStrategy, decision: Decision, view: Any) -> list[Any]:
    slots = consult(adviser, decision, view)
    cards = np.take_along_axis(view.hand, slots.reshape(len(view), -1), axis=1)
    return CARDS[cards.reshape(slots.shape)].tolist()


def _is_allowed(view: Any, chosen: Any, allowed: np.ndarray) -> bool:
    hand = view.hand[0]
    if isinstance(chosen, Card):
        return chosen.index in hand[allowed]
    return sorted(map(_index, chosen)) in hand[view.throws[allowed]].tolist()
