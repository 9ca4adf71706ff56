"""The adapter that turns worth functions, and a base, into the batch form."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from ...engine.asking import consult
from ...engine.faults import Fault, definition_line
from ...engine.strategy import (
    WORTH_NAMES,
    Adapter,
    BatchStrategy,
    Decision,
    decider,
    is_pure,
    prepare_part,
)
from ...engine.views import DiscardView, PlayView
from ...game.rules import Rules
from ...kernels.compiled import int8, kernel, uint16
from ..plain import Plain, decide_each
from ..plain_views import Columns, PlainDiscardView, PlainPlayView
from . import explaining
from .compiler.compiled import CompiledWorth
from .compiler.sources import CannotCompile
from .interpreted import best_choices, worths

# In each process the first decisions of each kind are made both ways: so many, or for so long.
COMPARED, COMPARING_SECONDS = 200, 0.25
# Once the same machine code has passed that, this many are enough at other parameters.
COMPARED_AGAIN = 15
_passed: set[object] = set()


@kernel
def _as_bits(mask: np.ndarray, active: np.ndarray) -> np.ndarray:
    """A bit for each choice that is true in `[choice, game]`; all of them in an inactive game."""
    bits, shown = np.zeros(len(active), np.uint16), active.view(np.int8)
    for k in range(len(mask)):
        allowed = mask[k].view(np.int8)
        for i in range(len(bits)):
            bits[i] |= uint16(1 << k) if allowed[i] | (shown[i] == 0) else uint16(0)
    return bits


@kernel
def _with_a_choice(bits: np.ndarray, active: np.ndarray) -> np.ndarray:
    """The active games that have more than one choice."""
    rows, found = np.empty(len(bits) + 1, np.int64), 0
    for i in range(len(bits)):
        rows[found] = i
        found += active[i] & (bits[i] & (bits[i] - 1) != 0)
    return rows[:found]


@kernel
def _first(bits: np.ndarray, choices: int) -> np.ndarray:
    first = np.zeros(len(bits), np.int8)
    for k in range(1, choices):
        for i in range(len(bits)):
            first[i] += int8(bits[i] & uint16((1 << k) - 1) == 0)
    return first


class WorthStrategy(Adapter):
    """Takes the choice of the highest worth. Among equals, `base` chooses, or else the first wins.

    A decision that has no worth function goes to the plugin's `plain` functions, or to the base.
    """

    def __init__(
        self,
        plain: Plain,
        functions: Mapping[Decision, Callable[..., Any]],
        base: BatchStrategy | None,
        decisions: Sequence[Decision],
    ) -> None:
        self.source, self.functions = plain.source, {**plain.functions, **functions}
        self.plain, self.worths, self.base, self.decisions = plain, functions, base, decisions
        self._prepared: dict[Rules, tuple[dict[str, CompiledWorth], list[str]]] = {}
        self._compared, self._seconds = dict.fromkeys(functions, 0), dict.fromkeys(functions, 0.0)

    def decides(self, decision: Decision) -> bool:
        return decision in self.decisions

    def is_pure(self, decision: Decision, rules: Rules) -> bool:
        if decision not in self.worths:
            hands_on = not self.plain.decides(decision)
            return hands_on and self.base is not None and is_pure(self.base, decision, rules)
        trusted = decision in self._compiled(rules)[0] and not self._to_compare(decision, rules)
        return trusted and (not self.base or is_pure(self.base, decision, rules))

    def prepare(self, rules: Rules) -> str | None:
        notes = [self.plain.prepare(rules), self.base and prepare_part(self.base, rules)]
        notes += self._compiled(rules)[1]
        return " ".join(note for note in notes if isinstance(note, str)) or None

    def is_compiled(self, rules: Rules) -> bool:
        """Whether none of its own decisions is made in plain Python."""
        compiled, _ = self._compiled(rules)
        return len(compiled) == len(self.worths) and not any(
            map(self.plain.decides, self.decisions)
        )

    def fields_read(self, decision: Decision, rules: Rules) -> list[str] | None:
        """All that its own code sees of a view in a decision; None if that code is plain Python."""
        if decision not in self.worths:
            return None if self.plain.decides(decision) else []
        compiled = self._compiled(rules)[0].get(decision)
        return compiled and compiled.fields

    def _compiled(self, rules: Rules) -> tuple[dict[str, CompiledWorth], list[str]]:
        """The functions that compile under some rules, and a note about each that does not."""
        if rules in self._prepared:
            return self._prepared[rules]
        compiled, notes = {}, []
        for decision, name in WORTH_NAMES.items():
            if decision in self.worths:
                try:
                    compiled[decision] = CompiledWorth(self.worths[decision], decision, rules)
                except CannotCompile as error:
                    where = f", because of {error.place}" if error.place else ""
                    notes.append(
                        f"{name} runs as plain Python, which is far slower{where}. {error}"
                    )
        return self._prepared.setdefault(rules, (compiled, notes))

    def discard(self, view: DiscardView) -> np.ndarray:
        if "discard" not in self.worths:
            return self._hand_on("discard", view)
        everything = np.full(len(view), (1 << len(view.throws)) - 1, np.uint16)
        legal = _as_bits(view.legal_throws.T.copy(), view.active) if view.narrowed else everything
        best = self._best("discard", view, legal)
        if not self.base:
            return view.throws.take(_first(best, len(view.throws)), axis=0)
        return self._among(best, len(view.throws), "discard", view)

    def play(self, view: PlayView) -> np.ndarray:
        if "play" not in self.worths:
            return self._hand_on("play", view)
        slots = view.legal.shape[1]
        best = self._best("play", view, _as_bits(np.ascontiguousarray(view.legal.T), view.active))
        return self._among(best, slots, "play", view) if self.base else _first(best, slots)

    def _best(self, decision: Decision, view: Any, choices: np.ndarray) -> np.ndarray:
        """Leave the bits of the best choices set. A forced choice is not valued."""
        rows, compiled = _with_a_choice(choices, view.active), self._compiled(view.rules)[0]
        if view._unsure is not None:  # `view.ask` is answering ahead, so Python must not run.
            view._unsure[compiled[decision].narrow(view, rows, choices)] = True
            return choices
        if explaining.is_wanted(self, decision, view):
            explaining.note(view, rows, self._interpret(worths, decision, view, rows))
        if decision in compiled:
            given_up = np.array(compiled[decision].narrow(view, rows, choices), np.int64)
            if self._agrees(decision, view, rows, choices, given_up):
                rows = given_up
            else:
                del compiled[decision]
                where = definition_line(self.worths[decision], WORTH_NAMES[decision])
                logging.getLogger("criblab").warning(
                    f"{where}: it chose differently when compiled, so it runs as plain "
                    "Python. Does it read something that changes during the run?"
                )
        choices[rows] = self._interpret(best_choices, decision, view, rows)
        return choices

    def _agrees(
        self,
        decision: Decision,
        view: Any,
        rows: np.ndarray,
        choices: np.ndarray,
        given_up: np.ndarray,
    ) -> bool:
        """Whether Python makes the same choices, in as many rows as are still to be compared."""
        done, started = self._compared[decision], time.process_time()
        if not (left := self._to_compare(decision, view.rules)):
            return True
        # Twice as many each time, since one decision could take Python a long while.
        some = np.setdiff1d(rows[: min(left, done + 1)], given_up)
        answers = self._interpret(best_choices, decision, view, some)
        self._compared[decision] += len(some)
        self._seconds[decision] += time.process_time() - started
        return choices[some].tolist() == answers

    def _to_compare(self, decision: Decision, rules: Rules) -> int:
        loop = self._compiled(rules)[0][decision].loop
        left = (COMPARED_AGAIN if loop in _passed else COMPARED) - self._compared[decision]
        if left > 0 and self._seconds[decision] <= COMPARING_SECONDS:
            return left
        _passed.add(loop)
        return 0

    def _interpret(
        self, decide: Callable[..., Any], decision: Decision, view: Any, rows: np.ndarray
    ) -> list[Any]:
        """`decide(function, plain view)` in each of some rows."""
        kind = PlainDiscardView if decision == "discard" else PlainPlayView
        if not len(rows):
            return []
        try:
            function = partial(decide, self.worths[decision])
            return decide_each(function, kind, Columns(view, rows), self.plain.generators)
        except Fault as fault:
            fault.function = WORTH_NAMES[decision]
            raise

    def _among(self, best: np.ndarray, count: int, decision: Decision, view: Any) -> np.ndarray:
        """What the base chooses among the best."""
        bits = (1 << np.arange(count, dtype=np.uint16))[:, None]
        slots = self._hand_on(decision, view, (best & bits != 0).T)
        if decision == "play":
            outside = best >> slots.astype(np.uint16) & 1 == 0
        else:
            numbers = np.full(1 << view.rules.dealt, 15, np.uint16)
            numbers[(1 << view.throws).sum(axis=1)] = np.arange(count)
            thrown = 1 << slots[:, 0] | 1 << slots[:, -1]
            outside = best >> numbers.take(thrown, mode="wrap") & 1 == 0
        if (outside := outside & view.active).any():
            raise Fault(
                "has a base that made a choice outside those left to it", int(outside.argmax())
            )
        return slots

    def _hand_on(
        self, decision: Decision, view: Any, allowed: np.ndarray | None = None
    ) -> np.ndarray:
        other = self.base if self.base and not self.plain.decides(decision) else self.plain
        return consult(decider(other, decision), decision, view._handed_on(allowed))
