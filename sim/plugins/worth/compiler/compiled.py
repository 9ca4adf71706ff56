"""From a worth function to machine code, and running that over a batch."""

import inspect
import linecache
import math
import sys
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np
import xxhash
from numba import types

from ....engine.strategy import Decision
from ....game.rules import Rules
from ....kernels.compiled import kernel
from ....kernels.private_apis import WITHOUT_REFERENCE_COUNTS
from . import datatypes, llvm, operations, scalars, sequences
from .datatypes import Dictionary
from .driver import ARENA_HEAD, FIELDS, Driver, field_array, reply_points
from .llvm import GaveUp
from .program import Line
from .sources import CannotCompile, Place

ARENA_WORDS = 1 << 17

_RUNTIME = (
    vars(scalars)
    | vars(sequences)
    | vars(operations)
    | {"reply_points": reply_points, "math": math}
)
_RUNTIME |= {"uint16": np.uint16, "uint32": np.uint32, "Dictionary": Dictionary, "GaveUp": GaveUp}
_LONGS, _CHOICES = types.int64[::1], types.uint16[::1]
_MIXED = (
    "Its values are not each of one kind. Keep a variable, a list's items and what a function "
    "returns to numbers, to cards or to text; loop over sorted(...) of a set; write 0.0 in a "
    "list that is to hold fractions; and take an array's numbers one at a time."
)
_compiling = threading.Lock()


class CompiledWorth:
    """A worth function for one decision under some rules. Making it raises CannotCompile."""

    def __init__(self, function: Callable[..., Any], decision: Decision, rules: Rules) -> None:
        driver = Driver(decision, rules)
        try:
            lines = driver.translate(function)
        except Exception as error:
            advice = str(error) if isinstance(error, CannotCompile) else _MIXED
            raise CannotCompile(advice, driver.program.place) from error
        self.fields, self._memory = driver.fields, driver.constants.memory()
        with _compiling:
            self.loop = _compile(lines, driver.fields, driver.datatypes)

    def narrow(self, view: Any, rows: np.ndarray, choices: np.ndarray) -> list[int]:
        """Leave the bits of each row's best choices set, and return the rows that it gave up on."""
        arena, given_up = np.empty(ARENA_WORDS, np.int64), []
        arena[:ARENA_HEAD] = 0
        fields = [field_array(view, name) for name in self.fields]
        while True:
            with suppress(GaveUp, ArithmeticError, TypeError, ValueError):
                self.loop(self._memory, arena, rows, choices, *fields)
                return given_up
            given_up.append(int(rows[arena[1]]))
            arena[1] += 1


def _compile(lines: list[Line], fields: list[str], constants: list[Any]) -> Any:
    """Equal programs share one module, and one entry in the cache."""
    head = f"def best_choices({', '.join(['memory', 'arena', 'rows', 'choices', *fields])}):"
    text = (
        "\n    ".join([head, *(line.text for line in lines)])
        + f"\n# {constants} {_runtime_digest()}\n"
    )
    name = f"{__package__}.worth_{xxhash.xxh3_64_hexdigest(text.encode())}"
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        names = {key: value for key, value in _RUNTIME.items() if not key.startswith("__")}
        vars(module).update(names, **{f"datatype_{k}": one for k, one in enumerate(constants)})
        try:
            vars(module)["loop"] = _build(module, text, [FIELDS[field] for field in fields])
        except Exception as error:
            vars(module)["failure"] = error
        except BaseException:
            del sys.modules[name]
            raise
    made = vars(sys.modules[name])
    if "failure" in made:
        raise CannotCompile(_MIXED, _place_of(made["failure"], lines)) from made["failure"]
    return made["loop"]


@cache
def _runtime_digest() -> str:
    """The loop reaches these modules through numba, where the cache would not see a change."""
    sources = (
        inspect.getsource(module) for module in (datatypes, llvm, scalars, sequences, operations)
    )
    return xxhash.xxh3_64_hexdigest("".join(sources).encode())


def _build(module: ModuleType, text: str, fields: list[Any]) -> Any:
    file = f"<{module.__name__}>"
    linecache.cache[file] = len(text), None, text.splitlines(keepends=True), file
    exec(compile(text, file, "exec"), vars(module))
    loop: Any = kernel(module.best_choices, error_model="python", **WITHOUT_REFERENCE_COUNTS)
    with warnings.catch_warnings(action="ignore"):
        loop.compile((_LONGS, _LONGS, _LONGS, _CHOICES, *fields))
    loop.disable_compile()
    return loop


def _place_of(error: Exception, lines: list[Line]) -> Place | None:
    """The user's line nearest to where numba stopped."""
    stopped = getattr(getattr(error, "loc", None), "line", None) or len(lines)
    placed = [(abs(k + 2 - stopped), line.place) for k, line in enumerate(lines) if line.place]
    return min(placed)[1] if placed else None
