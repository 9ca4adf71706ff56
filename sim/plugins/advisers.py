"""`view.ask`: a strategy hands a decision to another, its adviser, perhaps among fewer choices.

A plain strategy needs its answer at once, and an adviser takes nearly as long over one game as over
a hundred. So when one question keeps coming, it is answered in advance for the rest of the batch.
The question is a mask, with a bit for each slot or throw that is left, and few masks are common.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import combinations
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from ..engine.asking import consult
from ..engine.faults import Fault
from ..engine.strategy import Adapter, BatchStrategy, Decision, decider, is_pure, prepare_part
from ..engine.views import BatchView, DiscardView
from ..game.cards import PACK, Card
from ..game.notation import parse_cards
from ..game.rules import KEPT, Rules
from .generators import restoring_generators
from .plain_views import CARDS, Columns, PlainDiscardView, View

Load = Callable[[Any, Decision], BatchStrategy]

# A mask of throws is answered in advance once it has come twice, and in one row in this many.
RAREST = 100

# Random numbers set aside for an adviser, so that it never draws the same as the batch that asks.
_ADVISERS_DRAWS = 256
_ALL = 0  # the mask of a question that rules nothing out
_BITS = [1 << choice for choice in range(15)]
_SINGLES = np.fromiter(((card,) for card in PACK), object)
_PAIRS = np.fromiter(((one, other) for one in PACK for other in PACK), object).reshape(52, 52)


class _Adviser(NamedTuple):
    named: Any  # held, so that no other object takes its id
    strategy: BatchStrategy
    prepared_for: Rules


class Advisers:
    """The strategies that one strategy asks, each loaded once."""

    def __init__(self, load: Load) -> None:
        self._load = load
        self._known: dict[Any, _Adviser] = {}

    def _find(self, strategy: Any, decision: Decision, rules: Rules) -> BatchStrategy:
        """One object serves both decisions, so that it remembers its throw in the play."""
        key = strategy if isinstance(strategy, str | PathLike) else id(strategy)
        _, adviser, prepared_for = self._known.get(key, (None, None, None))
        if adviser is None or (isinstance(adviser, Adapter) and not adviser.decides(decision)):
            with restoring_generators():
                adviser, prepared_for = self._load(strategy, decision), None
            if len(self._known) > 1000:  # a plugin may make a new one for every decision
                self._known.clear()
        if prepared_for is not rules:
            with restoring_generators():
                prepare_part(adviser, rules)
            self._known[key] = _Adviser(strategy, adviser, rules)
        return decider(adviser, decision)

    def ask_batch(self, view: BatchView, strategy: Any, among: Any) -> np.ndarray:
        """`BatchView.ask`."""
        decision = "discard" if isinstance(view, DiscardView) else "play"
        allowed = None if among is None else _narrowed(view, np.asarray(among))
        asked = view._handed_on(allowed)
        slots = consult(self._find(strategy, decision, view.rules), decision, asked)
        view._draws = max(view._draws + _ADVISERS_DRAWS, asked._draws)
        if (outside := ~_is_legal(asked, slots) & view.active).any():
            what = f"asked {strategy}, which made a choice that was not among those it was given"
            raise Fault(what, int(outside.argmax()))
        return np.where(view.active, slots.T, asked._first_choices().T).T

    def _advice(self, view: View, strategy: Any) -> "_Advice":
        decision = "discard" if isinstance(view, PlainDiscardView) else "play"
        adviser, given = self._find(strategy, decision, view.rules), view._columns["advice"]
        advice = given.setdefault(id(adviser), _Advice(adviser, decision))
        if isinstance(strategy, str):
            given[strategy] = advice
        return advice

    def ask(self, view: Any, strategy: Any, among: Iterable[Any] | None) -> Any:
        """`View.ask`."""
        advice = type(strategy) is str and view._columns["advice"].get(strategy)
        advice = advice or self._advice(view, strategy)
        mask = _ALL if among is None else advice.read_among(view, among)
        ahead = advice.ahead.get(mask)
        return (ahead and ahead[view._row]) or advice.answer(view, mask, strategy)


class _Advice:
    """One adviser's answers for the rows of one batch."""

    def __init__(self, adviser: BatchStrategy, decision: Decision) -> None:
        self.adviser = adviser
        self.decision: Decision = decision
        self.read_among = _among_throws if decision == "discard" else _among_cards
        self.ahead: dict[int, list[Any]] = {}  # by mask, an answer or None for each row
        self._asked: Counter[int] = Counter()

    def answer(self, view: View, mask: int, name: Any) -> Any:
        columns, row = view._columns, view._row
        if self._should_answer_ahead(columns, row, mask, name):
            self.ahead[mask] = self._answer_ahead(columns, row, mask)
            if mask == _ALL and isinstance(name, str):
                columns.answers[name] = self.ahead[mask]
            if chosen := self.ahead[mask][row]:
                return chosen
        one = self._view_of(columns, np.array([row]), mask)
        if isinstance(self.adviser, Adapter):
            one._rng = view.rng  # shared, or the two would draw the same numbers
        slots = consult(self.adviser, self.decision, one)
        if one.narrowed and not _is_legal(one, slots)[0]:
            raise ValueError(f"{name} made a choice that was not among those it was given")
        return _chosen(one, slots)[0]

    def _should_answer_ahead(self, columns: Columns, row: int, mask: int, name: Any) -> bool:
        """Four slots have few masks, but throws have thousands, and an adviser that has no name may
        be a new one every time."""
        self._asked[mask] += 1
        is_common = self._asked[mask] >= max(2, row / RAREST)
        is_one_of_few = isinstance(name, str) and (self.decision == "play" or mask == _ALL)
        return (
            (is_common or is_one_of_few)
            and mask not in self.ahead
            and is_pure(self.adviser, self.decision, columns.rules)
        )

    def _answer_ahead(self, columns: Columns, first: int, mask: int) -> list[Any]:
        """For every row from `first` on that could ask this. One that fails is left unanswered."""
        legal = np.array(columns["choices"][first:])
        rows = first + np.flatnonzero((legal & mask == mask) & (legal != mask))
        answers = np.full(len(columns.rows), None)
        if self.decision == "play" and mask.bit_count() == 1:
            answers[rows] = CARDS[columns.array("hand")[rows, mask.bit_length() - 1]]
            return answers.tolist()
        some = self._view_of(columns, rows, mask)
        unsure = some._unsure = np.zeros(len(rows), bool)
        try:
            answers[rows] = _chosen(some, consult(self.adviser, self.decision, some))
        except Fault:
            unsure[:] = True
        answers[rows[unsure]] = None
        return answers.tolist()

    def _view_of(self, columns: Columns, rows: np.ndarray, mask: int) -> Any:
        some = columns.view._only(columns.rows[rows])
        if mask != _ALL:
            count = len(some.throws) if self.decision == "discard" else KEPT
            some._allowed = np.tile(mask >> np.arange(count) & 1 == 1, (len(rows), 1))
        return some


def _listed(among: Any) -> list[Any]:
    return list(parse_cards(str(among)) if isinstance(among, Card | str) else among)


def _among_cards(view: Any, among: Any) -> int:
    """The mask of the slots that `among` leaves."""
    columns, row = view._columns, view._row
    among, legal = _listed(among), columns["legal"][row]
    cards = set(map(Card, among))
    if not cards or not cards.issubset(legal):
        raise ValueError(f"among={among} must be one or more of the legal cards {legal}")
    slots = columns["slots"][row]
    return _ALL if len(cards) == len(legal) else sum(1 << slots.index(c.index) for c in cards)


def _among_throws(view: Any, among: Any) -> int:
    """The mask of the throws that `among` leaves."""
    among, legal = _listed(among), view._columns["choices"][view._row]
    bit_of = dict(zip(combinations(view.hand, view.to_discard), _BITS, strict=False))
    try:
        bits = set(map(bit_of.__getitem__, among))
    except (KeyError, TypeError):  # They are not written as in `view.throws`.
        if all(isinstance(choice, Card | str) for choice in among):
            cards = set(map(Card, among))
            bits = {bit & legal for throw, bit in bit_of.items() if cards.issuperset(throw)}
        else:
            unknown = 1 << len(bit_of)
            bits = {bit_of.get(tuple(sorted(map(Card, throw))), unknown) for throw in among}
    if not (mask := sum(bits)) or mask & ~legal:
        raise ValueError(f"among={among} must be throws from the hand, or cards enough for one")
    return _ALL if mask == legal else mask


def _chosen(view: Any, slots: np.ndarray) -> np.ndarray:
    """Each row's card, or its throw as a tuple."""
    cards = np.take_along_axis(view.hand, slots.reshape(len(view), -1), axis=1).T
    objects = CARDS if slots.ndim == 1 else _SINGLES if len(cards) == 1 else _PAIRS
    return objects[*cards]


def _narrowed(view: BatchView, among: np.ndarray) -> np.ndarray:
    """The legal choices that a batch's `among` leaves. Rows that are not active keep them all."""
    legal = view._choices
    if among.shape != legal.shape or among.dtype != bool:
        raise ValueError(
            f"among must be booleans shaped {legal.shape}, not {among.dtype} shaped {among.shape}"
        )
    allowed = legal & (among | ~view.active[:, None])
    if not (some := allowed.any(axis=1)).all():
        raise Fault("gave ask() an `among` that leaves no legal choice", int(some.argmin()))
    return allowed


def _is_legal(view: BatchView, slots: np.ndarray) -> np.ndarray:
    """Whether each row's slots are one of its legal choices."""
    if isinstance(view, DiscardView):
        thrown = slots.min(axis=1, keepdims=True), slots.max(axis=1, keepdims=True)
        chosen = (thrown[0] == view.throws[:, 0]) & (thrown[1] == view.throws[:, -1])
    else:
        chosen = slots[:, None] == np.arange(KEPT)
    return (chosen & view._choices).any(axis=1)
