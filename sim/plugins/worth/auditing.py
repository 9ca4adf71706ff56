"""A worth function's compiled code, with Python beside it to take over and to check it.

Python makes again the first decisions in each process, the first few to take each branch, and a
thin sample of all the others. It must find the same worths.
"""

import logging
import math
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import xxhash

from ...engine.faults import Fault, definition_line, describe
from ...engine.notes import DIFFERS
from ...engine.strategy import WORTH_NAMES, Decision
from ...game.rules import Rules
from ..generators import GENERATORS, Generator
from ..plain import decide_each
from ..plain_views import Columns, PlainDiscardView, PlainPlayView
from .compiler.compiled import Audit, CompiledWorth, Obstacles
from .compiler.sources import Obstacle
from .interpreted import Worth, best_choices, worths

FIRST_AUDITS = 16
# One decision in so many is sampled: fewer as more have passed, so that it stays cheap.
LEAST_GAP, MOST_GAP = 20_000, 1_000_000
# Python is so much slower that a note is due when it has this share of so many decisions.
_SLOW_SHARE, _ENOUGH_DECISIONS = 0.05, 200
_RAISES = "Python must handle an exception or a NaN here: test for the case first, with `if`."

Found = dict[int, tuple[Any, Worth]]


class AuditedWorth:
    """`obstacles`, `difference` and `slowness` are sentences for the user, or None."""

    def __init__(
        self, function: Callable[..., Any], decision: Decision, rules: Rules, used: set[Generator]
    ) -> None:
        self.function, self.name, self._generators = function, WORTH_NAMES[decision], used
        self._plain_view = PlainDiscardView if decision == "discard" else PlainPlayView
        self.compiled: CompiledWorth | None = None
        self.obstacles: str | None = None
        self.difference: str | None = None
        self.slowness: str | None = None
        self._decisions, self._reasons = 0, Counter[Obstacle]()
        try:
            self.compiled = CompiledWorth(function, decision, rules)
        except Obstacles as found:
            self.obstacles = f"{self.name} runs as plain Python, which is far slower:\n{found}"
        except Exception as error:
            self.obstacles = (
                f"{self.name} runs as plain Python, which is far slower, because of a fault in "
                f"criblab's compiler: {describe(error)}"
            )
        if self.compiled and self.compiled.draws:
            used.add(GENERATORS[0])

    @property
    def is_pure(self) -> bool:
        """Whether it may be asked about positions that never come."""
        return bool(self.compiled and not self.compiled.draws and self._decisions >= FIRST_AUDITS)

    def narrow_without_python(self, view: Any, rows: np.ndarray, choices: np.ndarray) -> Any:
        """As `narrow`, and return the rows that need Python."""
        if not self.compiled or view._deal.setup.without_compiling:
            return rows
        given_up, audits = self.compiled.narrow(view, rows, choices, None)
        return [*given_up, *(audit.row for audit in audits)]

    def narrow(self, view: Any, rows: np.ndarray, choices: np.ndarray) -> None:
        """In some rows, leave set only the bits of the choices of the highest worth."""
        compiled, audits, to_make = self.compiled, [], rows
        # A strategy that a plain one asks goes on with that one's random numbers.
        if compiled and not (view._deal.setup.without_compiling or (compiled.draws and view._rng)):
            given_up, audits = compiled.narrow(view, rows, choices, self._sample(view, len(rows)))
            self._count(len(rows), given_up)
            to_make = sorted([*given_up, *(audit.row for audit in audits)])
        found = dict(zip(to_make, self.in_python(view, to_make), strict=True))
        for audit in audits:
            if how := _difference(audit, found[audit.row], choices[audit.row]):
                self._stop_compiling(view, audit.row, how)
                return self.narrow(view, rows, choices)
        choices[to_make] = list(map(best_choices, found.values()))

    def in_python(self, view: Any, rows: Any) -> list[Found]:
        if not len(rows):
            return []
        columns = Columns(view._only(np.asarray(rows)))
        try:
            decide = partial(worths, self.function)
            return decide_each(decide, self._plain_view, columns, self._generators)
        except Fault as fault:
            fault.function, fault.row = (
                self.name,
                None if fault.row is None else int(rows[fault.row]),
            )
            raise

    def _sample(self, view: Any, count: int) -> list[int]:
        """Some places among a batch's decisions, which the seed decides."""
        deal = view._deal
        moment = repr((deal.setup.seed, int(deal.batch.games[0]), deal.number, deal.turn, count))
        gap = min(max(self._decisions // 8, LEAST_GAP), MOST_GAP)
        first = xxhash.xxh3_64_intdigest(moment.encode()) % gap
        early = range(min(FIRST_AUDITS - self._decisions, count))
        return sorted({*early, *range(first, count, gap)})

    def _count(self, decisions: int, given_up: dict[int, Obstacle]) -> None:
        self._decisions += decisions
        self._reasons.update(given_up.values())
        share = self._reasons.total() / max(self._decisions, _ENOUGH_DECISIONS)
        if share >= _SLOW_SHARE and self._decisions >= _ENOUGH_DECISIONS and not self.slowness:
            [((place, advice), _)] = self._reasons.most_common(1)
            self.slowness = (
                f"{self.name} hands {'most' if share > 0.5 else 'many'} of its decisions back to "
                f"Python, which is far slower:\n  {Obstacle(place, advice or _RAISES)}"
            )

    def _stop_compiling(self, view: Any, row: int, how: str) -> None:
        self.compiled = None
        self.difference = (
            f"{self.name} gave another worth {DIFFERS}, so every game is played in Python, which "
            "is far slower. Does it read something that changes during the run?"
        )
        position = self._plain_view(Columns(view._only(np.array([row]))), 0)
        where = definition_line(self.function, self.name)
        logging.getLogger("criblab").warning(f"{where}: in {position}, {how}.")


def _difference(audit: Audit, found: Found, chosen: int) -> str | None:
    # A sum that cancels can enlarge its rounding, so here only a gross error counts.
    close = partial(math.isclose, rel_tol=1000 * audit.slack, abs_tol=1000 * audit.slack)
    for number, (choice, worth) in found.items():
        ours, theirs = audit.worths[number].tolist(), worth if isinstance(worth, tuple) else [worth]
        pairs = zip(ours, theirs, strict=False)
        if len(ours) != len(theirs) or not all(close(x, y) for x, y in pairs):
            compiled = ", ".join(map(str, ours))
            return f"{choice} is worth {compiled} when compiled, and {worth} in Python"
    return None if chosen == best_choices(found) else "compiled code and Python choose differently"
