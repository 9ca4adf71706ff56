"""A digest of a player that is a Python object: its code, and every setting that it can reach.

The walk goes from holder to holder: the user's own objects, classes, functions and global
variables. Each has named slots, in which containers and libraries' objects are written out whole.

A counter or a cache looks just like a setting, except that it changes during a run. So the slots
are read again when a run ends, and one that still holds what the run left in it counts as what it
held before.
"""

import dis
import hashlib
import inspect
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from types import (
    CodeType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any, NamedTuple

from ..engine.strategy import Adapter, BatchStrategy, Composed
from .forms import PLUGIN_NAMES, strategy_classes
from .imports import is_installed

_PLAIN: tuple[Any, ...] = (type(None), bool, int, float, complex, str, bytes, type(...))
_CONTAINERS: tuple[Any, ...] = (tuple, list, dict, set, frozenset)
# Objects of these libraries differ from process to process, and are no settings.
_RESOURCES = (
    *("_io", "_thread", "asyncio", "concurrent", "logging", "multiprocessing", "numpy.random"),
    *("os", "queue", "random", "socket", "subprocess", "tempfile", "threading", "weakref"),
)


class _Slot(NamedTuple):
    digest: bytes
    holders: list[Any]  # Those in its value, which the digest leaves out.

    @property
    def state(self) -> tuple[Any, ...]:
        return self.digest, *map(_key, self.holders)


@dataclass(eq=False)
class _Variable:
    """A global variable, as a holder of one slot."""

    namespace: dict[str, Any]
    name: str


class _Change(NamedTuple):
    holder: Any  # It is kept alive, so that no other object takes its id.
    slots: dict[str, tuple[_Slot | None, _Slot | None]]  # Before the runs, and after them.


_changed_by_play: dict[Any, _Change] = {}


def _key(holder: Any) -> Any:
    return (id(holder.namespace), holder.name) if type(holder) is _Variable else id(holder)


def _same(one: _Slot | None, other: _Slot | None) -> bool:
    return (one and one.state) == (other and other.state)


def inner_code(code: CodeType) -> Iterator[CodeType]:
    """Some code, and that of all the functions and comprehensions in it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from inner_code(constant)


def code_parts(code: CodeType) -> list[Any]:
    """What some code does, without its docstring or its place in a file."""
    parts: list[Any] = [code.co_varnames, code.co_argcount]
    for step in dis.get_instructions(code):
        value = code.co_consts[step.arg or 0] if step.opcode in dis.hasconst else step.argval
        parts.append((step.opname, code_parts(value) if isinstance(value, CodeType) else value))
    return parts


def _attributes(value: Any) -> dict[str, Any]:
    found = {}
    for kind in type(value).__mro__:
        for name, member in vars(kind).items():
            with suppress(AttributeError):  # The slot is empty.
                if "__slots__" in vars(kind) and isinstance(member, MemberDescriptorType):
                    found[name] = member.__get__(value)
    with suppress(AttributeError):
        found |= object.__getattribute__(value, "__dict__")
    return found


def _order(value: Any, depth: int = 3) -> str:
    """Sorts a set's members, whose own order differs from process to process."""
    if isinstance(value, _PLAIN) or not depth:
        return repr(value) if isinstance(value, _PLAIN) else ""
    inner = value if isinstance(value, tuple | frozenset) else _attributes(value).values()
    parts = [_order(one, depth - 1) for one in inner]
    name = value.__qualname__ if isinstance(value, type | FunctionType) else type(value).__name__
    return repr([name, *(sorted(parts) if isinstance(value, frozenset) else parts)])


@dataclass
class Settings:
    """All that some players can reach, as it was when `read` was called."""

    packages: set[str] = field(default_factory=set)  # Installed ones to walk like the user's own.
    texts: set[str] = field(default_factory=set)
    modules: set[str] = field(default_factory=set)  # Those that the code and the classes are in.
    late_imports: set[str] = field(default_factory=set)
    _read: list[tuple[Any, dict[str, _Slot]]] = field(default_factory=list)
    _own_modules: dict[Any, bool] = field(default_factory=dict)

    def read(self, sources: Iterable[Any]) -> str:
        """The digest of some modules, classes, functions or objects."""
        first = self._slot([_offered(one) if inspect.ismodule(one) else one for one in sources])
        digest, holders = hashlib.sha256(first.digest), list(first.holders)
        places: dict[Any, int] = {}
        for holder in holders:
            if (key := _key(holder)) not in places:
                places[key] = len(places)
                self._read.append((holder, slots := self._before_play(holder)))
                for name in sorted(slots):
                    digest.update(ascii(name).encode() + slots[name].digest)
                    holders += slots[name].holders
            digest.update(b"%d," % places[key])
        return digest.hexdigest()

    def note_changes(self) -> None:
        """Whatever differs from when it was read is taken for the work of the games since."""
        for holder, before in self._read:
            after = self._slots(holder)
            pairs = {name: (before.get(name), after.get(name)) for name in before | after}
            _changed_by_play.pop(_key(holder), None)
            if slots := {name: pair for name, pair in pairs.items() if not _same(*pair)}:
                _changed_by_play[_key(holder)] = _Change(holder, slots)
        self._read = []

    def _before_play(self, holder: Any) -> dict[str, _Slot]:
        slots: dict[str, Any] = self._slots(holder)
        if change := _changed_by_play.get(_key(holder)):
            for name, (before, after) in change.slots.items():
                if _same(slots.get(name), after):
                    slots[name] = before
        return {name: slot for name, slot in slots.items() if slot}

    def _is_own(self, name: Any) -> bool:
        """Whether a module is the user's. One that was run and never imported must be."""
        if name not in self._own_modules:
            top, file = str(name).partition(".")[0], getattr(sys.modules.get(name), "__file__", "")
            library = top in (*sys.stdlib_module_names, "criblab") or (file and is_installed(file))
            own = name == "__main__" or (top in self.packages and top != "criblab") or not library
            self._own_modules[name] = own
            if own and name:
                self.modules.add(name)
        return self._own_modules[name]

    def _is_holder(self, value: Any) -> bool:
        if type(value) is FunctionType:
            return self._is_own(value.__globals__.get("__name__"))
        if type(value) is ModuleType:
            return self._is_own(value.__name__)
        kind = value if isinstance(value, type) else type(value)
        return type(value) in (_Variable, SimpleNamespace) or self._is_own(kind.__module__)

    def _slots(self, holder: Any) -> dict[str, _Slot]:
        return {str(name): self._slot(value) for name, value in self._members(holder).items()}

    def _members(self, holder: Any) -> dict[str, Any]:
        if type(holder) is _Variable:
            return {
                name: holder.namespace[name] for name in {holder.name} & holder.namespace.keys()
            }
        if type(holder) is FunctionType:
            return self._function_members(holder)
        if holder is sys.modules["__main__"]:
            return _offered(holder)
        if isinstance(holder, type | ModuleType):
            members = {"bases": holder.__bases__} if isinstance(holder, type) else {}
            return members | {
                f".{name}": value
                for name, value in vars(holder).items()
                if not name.startswith("__") or isinstance(value, FunctionType)
            }
        members = {f".{name}": value for name, value in _attributes(holder).items()}
        for kind in (*_CONTAINERS, *_PLAIN):
            if kind in type(holder).__mro__:
                members["value"] = kind(holder) if kind in _CONTAINERS else kind.__repr__(holder)
        if hasattr(type(holder), "tolist"):
            members["value"] = holder.tolist()
        return members | {"class": type(holder)}

    def _function_members(self, function: FunctionType) -> dict[str, Any]:
        codes = list(inner_code(function.__code__))
        steps = [step for code in codes for step in dis.get_instructions(code)]
        used = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
        self.late_imports |= {step.argval for step in steps if step.opname == "IMPORT_NAME"} - {""}
        names = sorted({name for code in codes for name in code.co_names})
        # Of a module, only the attributes that the code names count.
        variables, namespaces = [], [(function.__globals__, sorted(used))]
        for namespace, wanted in namespaces:
            for name in wanted:
                value = namespace.get(name, _Variable)
                if not (inspect.ismodule(value) and self._is_own(value.__name__)):
                    known = value is not _Variable or namespace is function.__globals__
                    variables += [_Variable(namespace, name)] if known else []
                elif not any(vars(value) is seen for seen, _ in namespaces[1:]):
                    namespaces.append((vars(value), names))
        members = {"code": code_parts(function.__code__), "globals": variables}
        return members | _bound_values(function)

    def _slot(self, value: Any) -> _Slot:
        digest, holders, waiting = hashlib.sha256(), [], [value]
        seen: dict[int, tuple[int, Any]] = {}
        while waiting:
            value = waiting.pop()
            if type(value) in _PLAIN:
                if type(value) is str and ("." in value or ":" in value):
                    self.texts.add(value)
                text = hex(value) if type(value) is int else ascii(value)
                digest.update(value + b"," if type(value) is bytes else f"{text},".encode())
            elif type(value) is not tuple and self._is_holder(value):
                holders.append(value)
                digest.update(b"holder,")
            elif id(value) in seen:
                digest.update(b"again %d," % seen[id(value)][0])
            else:
                # Whether two equal tuples or functions are one object is up to the interpreter.
                if not isinstance(value, tuple | frozenset | type):
                    seen[id(value)] = len(seen), value
                parts = _parts(value)
                digest.update(f"{type(value).__name__} of {len(parts)},".encode())
                waiting += reversed(parts)
        return _Slot(digest.digest(), holders)


def _offered(module: ModuleType) -> dict[str, Any]:
    offered = {name: value for name, value in vars(module).items() if name in PLUGIN_NAMES}
    is_enough = {"discard", "play"} & offered.keys()
    return offered if is_enough else offered | {"classes": strategy_classes(module)}


def _bound_values(function: FunctionType) -> dict[str, Any]:
    values = {f".{name}": value for name, value in vars(function).items()}
    values |= {f"default {k}": value for k, value in enumerate(function.__defaults__ or ())}
    values |= {f"default {k}": value for k, value in (function.__kwdefaults__ or {}).items()}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # The cell is empty.
            values[f"cell {name}"] = cell.cell_contents
    return values


def _parts(value: Any) -> list[Any]:
    """What makes up a value that is not the user's own. Libraries' code counts by its name."""
    kind = type(value)
    if kind in (tuple, list):
        return list(value)
    if isinstance(value, set | frozenset):
        return sorted(value, key=_order)
    if f"{kind.__module__}.".startswith(tuple(f"{name}." for name in _RESOURCES)):
        return []
    if isinstance(value, Mapping):
        return sorted(value.items(), key=lambda item: _order(item[0]))
    if isinstance(value, type | ModuleType):
        return [value.__name__]
    if isinstance(value, FunctionType):
        return [value.__qualname__, _bound_values(value) if value.__closure__ else None]
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, property):
        return [value.fget]
    if isinstance(value, cached_property):
        return [value.func]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, staticmethod | classmethod) or "__wrapped__" in _attributes(value):
        return [value.__wrapped__]  # It may also be cached, or compiled by numba.
    if isinstance(value, BatchStrategy) and kind.__module__.startswith("criblab."):
        return _strategy_parts(value)
    return _state(value)


def _state(value: Any) -> list[Any]:
    """An array's contents, or else what would be pickled."""
    kind = type(value)
    try:
        if kind.__module__ == "numpy" and hasattr(kind, "tobytes") and not value.dtype.hasobject:
            return [str(value.dtype), value.shape, value.tobytes()]
        if hasattr(kind, "tolist"):
            return [value.tolist()]
        reduced = value.__reduce_ex__(4)
        return [list(one) if isinstance(one, Iterator) else one for one in reduced]
    except Exception:  # What cannot be pickled, such as a connection, counts by its type.
        return []


def _strategy_parts(strategy: Any) -> list[Any]:
    """One of ours. A built-in counts by its parameters, since its tables are no settings."""
    if isinstance(strategy, Composed):
        return [strategy.discarder, strategy.pegger]
    if isinstance(strategy, Adapter):
        return [strategy.functions, getattr(strategy.source, "base", None)]
    return [getattr(strategy, name, None) for name in inspect.signature(type(strategy)).parameters]
