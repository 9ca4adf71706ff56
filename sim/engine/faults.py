"""Telling a plugin's author what went wrong, on which line, and with which cards."""

import os
import reprlib
import sysconfig
import traceback
from typing import Any, Self

import numpy as np

from ..game.cards import card_names
from ..game.errors import PluginError
from ..game.notation import Position
from .setup import LEG_SHIFT
from .strategy import BatchStrategy, Decision
from .time_limits import OutOfTime

_LIBRARIES = (*(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")), "<frozen")
_IMPORTING = (os.path.join(sysconfig.get_path("stdlib"), "importlib"), "<frozen")


class Fault(Exception):
    """What a strategy did wrong, and in which row of its view, if that is known."""

    function = ""  # the name of the function at fault, unless it is that of the decision

    def __init__(self, what: str, row: int | None = None, where: str = "") -> None:
        super().__init__(what)
        self.row, self.where = row, where

    @classmethod
    def raised(cls, error: BaseException, row: int | None = None) -> Self:
        """Whatever a plugin raises is its failure, sys.exit() too. Ctrl-C alone is passed on."""
        if isinstance(error, KeyboardInterrupt):
            raise error
        if isinstance(error, Fault):
            return cls(str(error), row, error.where)
        what = str(error) if isinstance(error, OutOfTime) else f"raised {describe(error)}"
        return cls(what, row, line_of(error))


def brief(value: object) -> str:
    shortener = reprlib.Repr()
    shortener.maxother = shortener.maxstring = 60
    return shortener.repr(value)


def describe(error: BaseException) -> str:
    text = error.msg if isinstance(error, SyntaxError) else str(error)
    return f"{type(error).__name__}: {text[:500]}".removesuffix(": ")


def source_line(file: str, number: int | None, text: str | None) -> str:
    short = file.removeprefix(os.getcwd() + os.sep)
    return f"{short}, line {number}: {(text or '').strip()}".removesuffix(": ")


def line_of(error: BaseException) -> str:
    """The last line of the plugin's own that the error passed through, or ""."""
    if isinstance(error, SyntaxError) and error.filename:
        return source_line(error.filename, error.lineno, error.text)
    trace = error.__traceback__
    modules = [frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(trace)]
    frames = zip(modules, traceback.extract_tb(trace), strict=True)
    theirs = [frame for module, frame in frames if not module.startswith("criblab.")]
    own = [frame for frame in theirs if not frame.filename.startswith(_LIBRARIES)]
    installed = [frame for frame in theirs if not frame.filename.startswith(_IMPORTING)]
    for frame in own[-1:] or installed[:1]:
        return source_line(frame.filename, frame.lineno, frame.line)
    return ""


def definition_line(function: Any, name: str) -> str:
    """Where a function, called `name`, begins; or "" if that is not known."""
    code = getattr(getattr(function, "func", function), "__code__", None)
    return source_line(code.co_filename, code.co_firstlineno, f"in {name}()") if code else ""


def describe_view(view: Any, decision: Decision, row: int) -> str:
    def cards(field: str) -> str:
        return " ".join(card_names(getattr(view, field)[row])) or "empty"

    sides = view.rules.sides
    position = Position(tuple(view.scores[row].tolist()), int(view.dealer[row]) % sides)
    seen = f"hand {cards('hand')}"
    if decision == "play":
        starter = card_names([view.starter[row]])[0]
        seen += f"; pile {cards('pile')}; count {view.count[row]}; starter {starter}"
    return f"{seen}; scores {position}"


def plugin_error(
    fault: Fault, strategy: BatchStrategy, decision: Decision, view: Any
) -> PluginError:
    """The error to report. It names a game if the fault has a row, or the batch has only one."""
    row = 0 if len(view) == 1 else fault.row
    player = int(view._players[int(view.active.argmax()) if row is None else row])
    name = fault.function or decision
    function = getattr(strategy, "functions", {}).get(decision) or getattr(strategy, decision)
    lines = [f"{view._deal.setup.players[player].name}: {name}() {fault}"]
    if where := fault.where or definition_line(function, name):
        lines.append(f"  at {where}")
    if row is None:
        return PluginError("\n".join(lines), player)
    game = int(view.game[row]) % (1 << LEG_SHIFT)
    number = np.broadcast_to(view._deal.numbers, len(view))[row]
    lines.append(f"  in game {game}, deal {number + 1}: {describe_view(view, decision, row)}")
    return PluginError("\n".join(lines), player, game)
