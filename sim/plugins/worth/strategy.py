"""The adapter that turns worth functions, and a base, into the batch form."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from ...engine.asking import consult
from ...engine.faults import Fault
from ...engine.notes import add_note
from ...engine.strategy import (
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
from ..plain import Plain
from . import explaining
from .auditing import AuditedWorth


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
        self._prepared: dict[tuple[Decision, Rules], AuditedWorth] = {}

    def decides(self, decision: Decision) -> bool:
        return decision in self.decisions

    def is_pure(self, decision: Decision, rules: Rules) -> bool:
        if decision not in self.worths:
            hands_on = not self.plain.decides(decision)
            return hands_on and self.base is not None and is_pure(self.base, decision, rules)
        is_own_pure = self._worth(decision, rules).is_pure
        return is_own_pure and (not self.base or is_pure(self.base, decision, rules))

    def prepare(self, rules: Rules) -> str | None:
        notes = [self.plain.prepare(rules), self.base and prepare_part(self.base, rules)]
        notes += [self._worth(decision, rules).obstacles for decision in self.worths]
        return "\n".join(note for note in notes if isinstance(note, str)) or None

    def is_compiled(self, rules: Rules) -> bool:
        """Whether none of its own decisions is made in plain Python."""
        compiled = all(self._worth(decision, rules).compiled for decision in self.worths)
        return compiled and not any(map(self.plain.decides, self.decisions))

    @property
    def differences(self) -> list[str]:
        """A sentence for each function whose compiled code was found not to be its Python."""
        return [one.difference for one in self._prepared.values() if one.difference]

    def fields_read(self, decision: Decision, rules: Rules) -> list[str] | None:
        """All that its own code sees of a view in a decision; None if that code is plain Python."""
        if decision not in self.worths:
            return None if self.plain.decides(decision) else []
        compiled = self._worth(decision, rules).compiled
        return compiled.fields if compiled and not compiled.draws else None

    def _worth(self, decision: Decision, rules: Rules) -> AuditedWorth:
        if (decision, rules) not in self._prepared:
            made = AuditedWorth(self.worths[decision], decision, rules, self.plain.generators)
            self._prepared[decision, rules] = made
        return self._prepared[decision, rules]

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
        legal = np.ascontiguousarray(view.legal.T) if view.narrowed else view._deal.offers >= 0
        best, slots = self._best("play", view, _as_bits(legal, view.active)), len(legal)
        return self._among(best, slots, "play", view) if self.base else _first(best, slots)

    def _best(self, decision: Decision, view: Any, choices: np.ndarray) -> np.ndarray:
        """Leave the bits of the best choices set. A forced choice is not valued."""
        worth = self._worth(decision, view.rules)
        rows = _with_a_choice(choices, view.active)
        if view._unsure is not None:  # `view.ask` is answering ahead, so Python must not run.
            view._unsure[worth.narrow_without_python(view, rows, choices)] = True
            return choices
        if explaining.is_wanted(self, decision, view):
            explaining.note(view, rows, worth.in_python(view, rows))
        worth.narrow(view, rows, choices)
        for note in filter(None, (worth.difference, worth.slowness)):
            player = view._deal.setup.players[view._players[view.active.argmax()]]
            add_note(f"{player.name}: {note}")
        return choices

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
