"""The adapter that turns worth functions, and a base, into the batch form."""

import logging
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from ...engine.asking import consult
from ...engine.faults import Fault
from ...engine.strategy import WORTH_NAMES, Adapter, BatchStrategy, Decision, decider
from ...engine.views import DiscardView, PlayView
from ...game.rules import Rules
from ...kernels.compiled import int8, kernel, uint16
from ..plain import Plain, decide_each
from ..plain_views import Columns, PlainDiscardView, PlainPlayView
from .compiler.compiled import CompiledWorth
from .compiler.sources import CannotCompile
from .interpreted import best_choices

# So many decisions of each kind are made both ways, in each process, before one way is trusted.
COMPARED = 200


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
        worths: Mapping[Decision, Callable[..., Any]],
        base: BatchStrategy | None,
        decisions: Sequence[Decision],
    ) -> None:
        self.source, self.functions = plain.source, {**plain.functions, **worths}
        self.plain, self.worths, self.base, self.decisions = plain, worths, base, decisions
        self._prepared: dict[Rules, tuple[dict[str, CompiledWorth], list[str]]] = {}
        self._compared = dict.fromkeys(worths, 0)

    def decides(self, decision: Decision) -> bool:
        return decision in self.decisions

    def prepare(self, rules: Rules) -> str | None:
        notes = [self.plain.prepare(rules), self.base and self.base.prepare(rules)]
        if rules not in self._prepared:
            self._prepared[rules] = self._compile(rules)
        notes += self._prepared[rules][1]
        return " ".join(note for note in notes if isinstance(note, str)) or None

    def _compile(self, rules: Rules) -> tuple[dict[str, CompiledWorth], list[str]]:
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
        return compiled, notes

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
        rows, allowed = _with_a_choice(choices, view.active), choices.copy()
        compiled, _ = self._prepared.get(view.rules) or ({}, [])
        if decision not in compiled:
            choices[rows] = self._interpret(decision, view, rows)
            return choices
        given_up = compiled[decision].narrow(view, rows, choices)
        tried = rows[: max(COMPARED - self._compared[decision], 0)]
        if len(tried) or given_up:
            self._compared[decision] += len(tried)
            some = np.union1d(tried, np.array(given_up, np.int64))
            answers = self._interpret(decision, view, some)
            if ((choices[some] != answers) & ~np.isin(some, given_up)).any():
                del compiled[decision]
                logging.getLogger("criblab").warning(
                    f"{WORTH_NAMES[decision]} chose differently when compiled, so it runs as plain "
                    "Python. Does it read something that changes during the run?"
                )
                return self._best(decision, view, allowed)
            choices[some] = answers
        return choices

    def _interpret(self, decision: Decision, view: Any, rows: np.ndarray) -> np.ndarray:
        kind = PlainDiscardView if decision == "discard" else PlainPlayView
        choose = partial(best_choices, self.worths[decision])
        try:
            return np.array(decide_each(choose, kind, Columns(view, rows)), np.uint16)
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
