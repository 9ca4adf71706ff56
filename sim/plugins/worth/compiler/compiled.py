"""From a worth function to machine code, and running that over a batch."""

import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from ....engine.strategy import Decision
from ....engine.views import PlayView
from ....game.rules import Rules
from ....kernels.discarding import number_hands, rank_totals, suit_totals
from ...plain_views import global_seeds
from . import machine
from .builder import SHARED
from .constants import Constants
from .library import game
from .primitives import ARENA_WORDS, State
from .sources import CannotCompile, Obstacle
from .translator import Translator
from .values import Known, Slot

# The first decisions to take each branch are audited: so many.
AUDITS_OF_A_BRANCH = 3
_MOST_PASSES = 60
_OWN = {"rows": np.int64, "choices": np.uint16, "worths": np.float64}
_OF_THE_DEAL = ("count", "starter", "plays", "played_by", "discards", "pile_size", "turn")
DTYPES = {
    **dict.fromkeys(("hand", "points", "position", *_OF_THE_DEAL), np.int8),
    **dict.fromkeys(("scores", "scores_at_deal", "dealer"), np.int16),
    **dict.fromkeys(("is_dealer", "own_crib"), np.bool_),
    **dict.fromkeys(("game", "seeds"), np.int64),
    **{"rank_totals": np.int32, "suit_totals": np.int16},
    "mean_crib": np.float64,
    **_OWN,
}
_METADATA = '!0 = !{!"branch_weights", i32 2000, i32 1}\n!1 = !{}'
_PROGRAMS_KEPT = 8
_programs: dict[Any, tuple["Program", str]] = {}  # each with its text
_translating, _thread = threading.Lock(), threading.local()


def _column(view: Any, name: str) -> np.ndarray:
    """A field of a batch view, as the library reads it: `[slot, game]`, or `[game, throw]`."""
    deal = view._deal
    # The view would copy the deal's arrays to hide its inactive rows, which are not read here.
    if name in _OF_THE_DEAL:
        return getattr(deal, name)
    match name:
        case "position":
            return view._position
        case "hand" if isinstance(view, PlayView):
            return deal.in_hand
        case "points" if not view.narrowed:
            return deal.offers
        case "seeds":
            return global_seeds(view)
        case "rank_totals":  # Adding these two is quicker in compiled code than in numpy.
            return rank_totals(view.rules.dealt).take(number_hands(view.hand.T), axis=0)
        case "suit_totals":
            return suit_totals(view.hand.T, view.rules)
        case "mean_crib":
            return view.mean_crib
    return getattr(view, name).T


class Obstacles(Exception):
    """All that keeps a function from being compiled."""

    def __init__(self, *found: Obstacle) -> None:
        super().__init__("\n".join(f"  {one}" for one in found))


class Translation(NamedTuple):
    text: str
    constants: np.ndarray
    columns: list[str]  # the arrays that it reads and writes
    reasons: list[Obstacle]  # for giving up
    branches: int


class Program(Translator):
    """The text of `run(state, constants, marks)`, which is the library's `best_choices`."""

    dtypes = DTYPES

    def __init__(self, decision: Decision, rules: Rules) -> None:
        super().__init__()
        self.rules, self.generator_slot = rules, Slot()
        self._view = Known(game.DiscardView if decision == "discard" else game.PlayView)

    def translate(self, function: Callable[..., Any], passes: int = _MOST_PASSES) -> Translation:
        self.constants = Constants(self.inference)
        given = self.known(function, False), self._view
        for _ in range(passes):
            self.start_pass()
            self.columns: dict[str, Any] = {}
            self.define(f"i64 @run({SHARED})", lambda: self.library(game.best_choices, *given))
            if self.inference.settled:
                break
        else:
            raise CannotCompile("It is too intricate: split it into simpler steps.")
        if self.obstacles:
            raise Obstacles(*sorted(self.obstacles))
        text, branches = "\n".join([*self.definitions, _METADATA]), self.inference.facts("branches")
        memory = self.constants.memory()
        return Translation(text, memory, list(self.columns), list(self.reasons), len(branches))


def _translate(function: Callable[..., Any], decision: Decision, rules: Rules) -> Translation:
    """A function that comes again, with other parameters or loaded afresh, needs only one pass.

    That pass starts from what was inferred before, and counts only if it gives the same text.
    """
    key = getattr(getattr(function, "func", function), "__code__", None), decision, rules
    with _translating, np.errstate(all="raise"):
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(max(limit, 5000))  # Each inlined call takes dozens of frames.
        try:
            if key in _programs:
                program, text = _programs.pop(key)
                with suppress(CannotCompile, Obstacles):
                    if (translation := program.translate(function, passes=1)).text == text:
                        _programs[key] = program, text
                        return translation
            translation = (program := Program(decision, rules)).translate(function)
            _programs[key] = program, translation.text
            if len(_programs) > _PROGRAMS_KEPT:
                del _programs[next(iter(_programs))]
            return translation
        except CannotCompile as error:
            raise Obstacles(Obstacle(None, error.advice)) from error
        finally:
            sys.setrecursionlimit(limit)


class Audit(NamedTuple):
    """What compiled code made of one decision: the worth of each throw or slot, by its number."""

    row: int
    worths: np.ndarray
    slack: float  # the relative error that numpy's rounding allows


class CompiledWorth:
    """A worth function for one decision under some rules. Making it raises Obstacles."""

    def __init__(
        self, function: Callable[..., Any], decision: Decision, rules: Rules, level: int = 3
    ) -> None:
        text, self._constants, self._columns, self._reasons, branches = _translate(
            function, decision, rules
        )
        self.run = machine.load(text, level)
        self.fields = [name for name in self._columns if name not in _OWN]
        self.draws = "seeds" in self.fields
        # [word, taken or wanted, branch], as `took_new_branch` reads them
        self._marks = np.zeros((branches // 4 + 1, 2, 8), np.uint8)
        self._marks[:, 1] = 1
        self._audits = np.zeros_like(self._marks[:, 0])

    def narrow(
        self, view: Any, rows: np.ndarray, choices: np.ndarray, sample: list[int] | None
    ) -> tuple[dict[int, Obstacle], list[Audit]]:
        """Leave the bits of each row's best choices set.

        Returns the rows that it gave up on, each with the reason, and those that are to be audited:
        the first to take each branch, and the `sample`, which are rising places in `rows`. With
        no sample, the caller will make no audits, and so none is counted.
        """
        if not hasattr(_thread, "arena"):
            _thread.arena = np.empty(ARENA_WORDS, np.int64)
        state, worths = np.zeros(1024, np.int64), np.zeros((16, game.WIDEST_WORTH))
        arrays = {name: _column(view, name) for name in self.fields}
        arrays |= {"rows": rows, "choices": choices, "worths": worths}
        arrays = [np.ascontiguousarray(arrays[name], DTYPES[name]) for name in self._columns]
        state[State.COLUMNS :][: len(arrays)] = [array.ctypes.data for array in arrays]
        marks, start = self._marks.copy(), _thread.arena.ctypes.data
        state[State.GAMES], state[State.ARENA_END] = len(choices), start + 8 * ARENA_WORDS
        addresses = [array.ctypes.data for array in (state, self._constants, marks)]
        given_up, audits, done = {}, [], 0
        for end, is_sampled in [*((place + 1, True) for place in sample or ()), (len(rows), False)]:
            while done < end:
                state[State.DONE], state[State.END], state[State.TOP] = done, end, start
                marks[:, 0] = 0
                succeeded, done = self.run(*addresses), int(state[State.DONE])
                if not succeeded:
                    given_up[int(rows[done])] = reason = self._reasons[int(state[State.REASON]) - 1]
                    if state[State.FUEL] < 0:  # The time limit must not wait for the others.
                        return given_up | {int(row): reason for row in rows[done:]}, audits
                elif done < end or is_sampled:
                    if sample is not None:
                        self._audits += marks[:, 0] & marks[:, 1]
                        self._marks[:, 1] = marks[:, 1] = self._audits < AUDITS_OF_A_BRANCH
                    found = worths[:, : state[State.WIDTH] or 1].copy()
                    slack = float(state[State.SLACK :].view(float)[0])
                    audits.append(Audit(int(rows[min(done, end - 1)]), found, slack))
                done = min(done + 1, end)
        return given_up, audits
