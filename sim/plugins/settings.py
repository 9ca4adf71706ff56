"""Digests of what a player holds, to show a change that matters too rarely for the probe to see.

A Python object has the pickles of its attributes, and of the user's classes, functions and global
variables that it refers to. A plugin file has its text, so only the numbers among those are needed.

A counter or a cache looks just like a setting, except that it changes during a run. So all is read
again when a run ends, and a value that a run left behind counts as the one that it replaced.
"""

import dis
import io
import os
import pickle
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from importlib import import_module
from importlib.util import resolve_name
from inspect import signature
from itertools import accumulate, islice
from pathlib import Path
from types import (
    BuiltinFunctionType,
    CodeType,
    FunctionType,
    MappingProxyType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

import numpy as np

from ..engine.strategy import Adapter, BatchStrategy, Composed, is_built_in
from .files import PREFIX
from .forms import PLUGIN_NAMES
from .imports import usual_origin
from .snapshots import digest, file_digest, is_installed

# Objects from these modules differ from process to process or game to game, and are no settings.
_RESOURCES = (
    *("logging", "multiprocessing", "numpy.random", "os", "random", "subprocess", "threading"),
    *("criblab.sim.engine.views", "criblab.sim.plugins.plain_views", "criblab.sim.plugins.recipes"),
)
_ATOMS = (type(None), bool, int, float, str, bytes)
_MOST_VALUES = 50_000  # of one variable

Settings = set[tuple[str, str]]  # names and digests

# By player, setting and digest after a run, the digest before: None if it did not exist.
_before_runs: dict[tuple[str, str, str], str | None] = {}


def is_users(name: object) -> bool:
    """Whether a module is the user's own. One that was run and never imported must be."""
    file = getattr(sys.modules.get(str(name)), "__file__", None)
    return name == "__main__" or not (_is_builtin(name) or (file and is_installed(file)))


def _is_builtin(name: object) -> bool:
    """Whether a module is Python's or criblab's."""
    return (top := str(name).partition(".")[0]) == "criblab" or top in sys.stdlib_module_names


def _instructions(code: CodeType) -> Iterator[tuple[str, Any]]:
    """What some code and the functions in it do, without their docstrings or lines."""
    for step in dis.get_instructions(code):
        value = code.co_consts[step.arg or 0] if step.opcode in dis.hasconst else step.argval
        if isinstance(value, CodeType):
            yield from _instructions(value)
        elif step.opname != "EXTENDED_ARG":
            yield step.opname, value


def late_imports(function: FunctionType) -> Iterator[ModuleType]:
    """The user's modules that a function imports in its body. They are imported now."""
    if function.__globals__.get("__name__", "").startswith(PREFIX):  # It has its own importer.
        return
    steps = list(_instructions(function.__code__))
    for k, (operation, name) in enumerate(steps):
        with suppress(Exception):  # If the function ever gets there, it will report the error.
            if operation == "IMPORT_NAME":
                (_, level), (_, members) = steps[k - 2 : k]
                name = resolve_name("." * level + name, function.__globals__.get("__package__"))
                if is_users(name) and not is_installed(usual_origin(name.partition(".")[0]) or ""):
                    __import__(name, fromlist=members)
                    yield from map(import_module, accumulate(name.split("."), "{}.{}".format))


class _Pickler(pickle.Pickler):
    """Pickles a value alike in every process. The user's code is left out, and listed in `code`."""

    def __init__(self, code: list[Any]) -> None:
        super().__init__(file := io.BytesIO(), 4)
        self.file, self.code, self.fast = file, code, True
        self._seen: dict[int, tuple[int, Any]] = {}

    def digest(self, value: Any) -> str:
        with suppress(Exception):  # What has been written so far will have to do.
            self.dump(value)
        return digest(self.file.getvalue())

    def persistent_id(self, obj: Any) -> Any:
        if (kind := type(obj)) in _ATOMS or kind is tuple:
            return None
        if isinstance(obj, type | FunctionType | ModuleType):
            self.code.append(obj)
            return getattr(obj, "__qualname__", obj.__name__)
        if isinstance(obj, set | frozenset):
            return " ".join(sorted(_Pickler(self.code).digest(one) for one in obj))
        if id(obj) in self._seen:
            return self._seen[id(obj)][0]
        self._seen[id(obj)] = len(self._seen), obj
        if isinstance(obj, dict | MappingProxyType) and _is_builtin(kind.__module__):
            return tuple(sorted(obj.items(), key=lambda item: _Pickler([]).digest(item[0])))
        return None

    def reducer_override(self, obj: Any) -> Any:
        kind = type(obj)
        if f"{kind.__module__}.".startswith(tuple(f"{name}." for name in _RESOURCES)):
            return kind, ()
        if isinstance(obj, Adapter | Composed) or (
            isinstance(obj, BatchStrategy) and is_built_in(obj)
        ):
            return kind, _strategy_parts(obj)
        if isinstance(obj, property | cached_property):
            return kind, (obj.fget if isinstance(obj, property) else obj.func,)
        if kind is classmethod or (callable(obj) and kind is not MethodType):
            with suppress(AttributeError):  # It may be cached, or compiled by numba.
                return kind, (obj.__wrapped__,)  # pyright: ignore
        if hasattr(kind, "tolist") and kind.__module__ != "numpy":  # a tensor, with its address
            return kind, (obj.tolist(),)  # pyright: ignore
        try:
            return obj.__reduce_ex__(4)
        except Exception:  # such as a lock or a connection
            return kind, ()


def _strategy_parts(strategy: Any) -> tuple[Any, ...]:
    """One of ours. A built-in counts by its parameters, since its tables are no settings."""
    if isinstance(strategy, Composed):
        return strategy.discarder, strategy.pegger
    if isinstance(strategy, Adapter):
        return strategy.functions, getattr(strategy.source, "base", None)
    return tuple(getattr(strategy, name, None) for name in signature(type(strategy)).parameters)


def _members(code: Any) -> Iterator[tuple[str, Any]]:
    """The named values that make up a class or a function of the user's."""
    if isinstance(code, type) and is_users(code.__module__):
        yield code.__qualname__, code.__bases__
        for name, value in vars(code).items():
            # What Python itself adds to a class, such as its annotations, may hold line numbers.
            is_method = isinstance(value, FunctionType) and value.__name__ == name
            if not name.startswith("__") or (is_method and name != "__annotate__"):
                yield f"{code.__qualname__}.{name}", value
    elif isinstance(code, FunctionType):
        name, steps = code.__qualname__, list(_instructions(code.__code__))
        for variable, cell in zip(code.__code__.co_freevars, code.__closure__ or (), strict=True):
            with suppress(ValueError):  # The cell is empty.
                yield f"{name}:{variable}", cell.cell_contents
        if not is_users(code.__globals__.get("__name__")):
            return
        yield name, steps
        yield f"{name}:defaults", (code.__defaults__, code.__kwdefaults__, vars(code))
        used = {value for operation, value in steps if operation in ("LOAD_GLOBAL", "LOAD_NAME")}
        named = {value for _, value in steps if isinstance(value, str)}
        # Of another module, only the attributes that the function names count.
        spaces = [(code.__globals__, used), *((vars(one), named) for one in late_imports(code))]
        for space, wanted in spaces:
            for variable in sorted(wanted & space.keys()):
                yield f"global {variable}", (value := space[variable])
                is_new = all(getattr(value, "__dict__", None) is not one for one, _ in spaces[1:])
                if isinstance(value, ModuleType) and is_users(value.__name__) and is_new:
                    spaces.append((vars(value), named))


def _attributes(source: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(source, ModuleType):
        classes = {k: v for k, v in vars(source).items() if isinstance(v, type)}
        offered = {k: v for k, v in vars(source).items() if k in PLUGIN_NAMES}
        yield from (offered if {"discard", "play"} & offered.keys() else classes | offered).items()
    elif not (_is_builtin(type(source).__module__) or isinstance(source, type | tuple | dict)):
        state: Any = object.__getstate__(source)  # With slots, it is a pair.
        for part in state if isinstance(state, tuple) else [state]:
            yield from ((f"{type(source).__name__}.{k}", v) for k, v in (part or {}).items())
        yield "class", type(source)
    else:
        yield "", source
    module = (
        source.__name__ if isinstance(source, ModuleType) else getattr(source, "__module__", "")
    )
    if module and not (is_users(module) or _is_builtin(module)):  # An installed player.
        file = Path(sys.modules[module].__file__ or "")
        files = sorted(file.parent.rglob("*.py")) if sys.modules[module].__package__ else [file]
        yield "package", list(map(file_digest, files))


def read_settings(sources: Iterable[Any]) -> Settings:
    """Of some objects, classes, functions or modules."""
    code, seen, found = [], {}, set()
    for k, source in enumerate(sources):
        found |= {(f"{k}.{name}", _Pickler(code).digest(v)) for name, v in _attributes(source)}
    for one in code:
        if id(one) not in seen:
            seen[id(one)] = one
            found |= {(name, _Pickler(code).digest(value)) for name, value in _members(one)}
    return found


def read_numbers(sources: Iterable[Any]) -> dict[str, str]:
    """By variable, the numbers that a loaded plugin file can reach, wherever it got them.

    They are rounded, since machines differ in the last digits. A plugin that uses the clock or
    its process's number gets none, for some of its own would differ each time.
    """
    named = [pair for source in sources for pair in _attributes(source) if pair[0] != "close"]
    found, seen = {}, {}
    for name, value in named:
        parts, numbers = [value], [b"None"] if value is None else []
        for one in islice(parts, _MOST_VALUES):
            if _differs_each_time(one):
                return {}
            if isinstance(one, int | float | np.integer | np.floating):
                numbers.append(b"%.6g " % (one if abs(one) < 1e300 else 0))
            elif id(one) not in seen:
                seen[id(one)] = one
                if isinstance(one, type | FunctionType):
                    named += [pair for pair in _members(one) if pair[0] != one.__qualname__]
                if isinstance(one, np.ndarray) and one.dtype.kind in "biuf":
                    sample = one.flat[:: 1 + one.size // (100 * _MOST_VALUES)]
                    with np.errstate(over="ignore"):
                        numbers.append(sample.astype(np.float32).tobytes())
                with suppress(Exception):
                    parts += islice(_parts(one), _MOST_VALUES - len(parts))
        if numbers:
            found[name] = digest(b"".join([found.get(name, "").encode(), *numbers]))
    return found


def _differs_each_time(value: Any) -> bool:
    if isinstance(value, ModuleType | BuiltinFunctionType | type):
        return getattr(value, "__module__", value.__name__) in ("time", "timeit", "datetime")
    return type(value) is int and value == os.getpid()


def _parts(value: Any) -> Iterable[Any]:
    """What a container, a table or an object of the user's holds, in the same order everywhere."""
    kind = type(value)
    if isinstance(value, dict):
        keys = sorted(value, key=lambda key: repr(key) if isinstance(key, str | tuple) else "")
        return map(value.get, keys)
    if isinstance(value, list | tuple):
        return value
    if isinstance(value, type):
        return value.__bases__
    if kind is SimpleNamespace or is_users(kind.__module__):
        return kind, object.__getstate__(value)
    return [value.to_numpy() if hasattr(kind, "to_numpy") else value.__wrapped__]


def as_before_runs(player: str, settings: Settings) -> Settings:
    before = ((name, _before_runs.get((player, name, value), value)) for name, value in settings)
    return {(name, value) for name, value in before if value}


def note_changes(player: str, before: Settings, after: Settings) -> None:
    """Whatever has changed between the start and the end of a run is the work of its games."""
    replaced = dict(as_before_runs(player, before - after))
    _before_runs.update({(player, name, new): replaced.get(name) for name, new in after - before})
