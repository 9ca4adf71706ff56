"""`view.ask`: a plain strategy hands a decision to another, perhaps among fewer choices."""

from collections.abc import Callable, Iterable
from os import PathLike
from typing import Any

import numpy as np

from ..engine.asking import consult
from ..engine.strategy import Adapter, BatchStrategy, Decision, decider, is_built_in, prepare_part
from ..game.cards import Card
from ..game.notation import parse_cards
from ..game.rules import Rules
from .plain_views import CARDS, PlainDiscardView, PlainPlayView, View

Load = Callable[[Any, Decision], BatchStrategy]


class Advisers:
    """The strategies that one plain strategy asks, each loaded once."""

    def __init__(self, load: Load) -> None:
        self._load = load
        self._known: dict[Any, tuple[Any, BatchStrategy]] = {}

    def _find(self, strategy: Any, decision: Decision, rules: Rules) -> BatchStrategy:
        """One object serves both decisions, so that it remembers its throw in the play."""
        key = strategy if isinstance(strategy, str | PathLike) else id(strategy), id(rules)
        _, adviser = self._known.get(key, (None, None))
        if adviser is None or (isinstance(adviser, Adapter) and not adviser.decides(decision)):
            adviser = self._load(strategy, decision)
            prepare_part(adviser, rules)
            if len(self._known) > 1000:  # a plugin may make a new one for every decision
                self._known.clear()
            self._known[key] = (strategy, rules), adviser  # held, so that their ids stay theirs
        return decider(adviser, decision)

    def ask(self, view: View, strategy: Any, among: Iterable[Any] | None) -> Any:
        """`View.ask`. A built-in answers for the whole batch at once, unless it is narrowed."""
        columns, whole = view._columns, view._columns.view
        decision = "discard" if isinstance(view, PlainDiscardView) else "play"
        adviser, row = self._find(strategy, decision, view.rules), columns.rows[view._row]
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
            if isinstance(adviser, Adapter):
                one._private["rng"] = view.rng  # one sequence, or the two would draw alike
            chosen = _cards_chosen(adviser, decision, one)[0]
            if allowed is not None and not _is_allowed(one, chosen, allowed[0]):
                raise ValueError(f"{strategy} made a choice that was not among those it was given")
        return tuple(chosen) if decision == "discard" else chosen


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
        indices = {card.index for card in cards}
        return np.array([[slot in indices for slot in whole.hand[row].tolist()]])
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
    return sorted(card.index for card in chosen) in hand[view.throws[allowed]].tolist()
