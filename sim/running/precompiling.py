"""Compiling kernels on spare cores, while a first run compiles those that it needs first.

Each file in data/ lists the kernels of a match, in the order of their first use. Once the run has
to compile one of them, other processes compile that list from its end, into the shared cache.
"""

import gc
import json
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from importlib.resources import files
from pkgutil import resolve_name
from typing import Any

from numba import types
from numba.core import event

from .processes import process_pool

MOST_PROCESSES = 4  # Each has to load the compiler, which takes a second.


def describe(kernel: Any, signature: Sequence[Any]) -> str:
    """A kernel's line in a list: its name and then its arguments' types, in JSON."""
    return json.dumps([_name(kernel), *map(_describe_type, signature)])


def _name(named: Any) -> str:
    return f"{named.__module__}:{named.__qualname__}"


def _describe_type(kind: Any) -> Any:
    if isinstance(kind, types.Array):
        return f"{kind.dtype} {kind.ndim} {kind.layout}{'' if kind.mutable else ' readonly'}"
    if hasattr(kind, "types"):  # a tuple, named or plain
        return [_name(getattr(kind, "instance_class", tuple)), *map(_describe_type, kind.types)]
    return str(kind)


def _parse_type(described: Any) -> Any:
    if isinstance(described, list):
        name, *items = described
        return types.BaseTuple.from_types(list(map(_parse_type, items)), resolve_name(name))
    name, *array = described.split()
    scalar = types.boolean if name == "bool" else getattr(types, name)
    return types.Array(scalar, int(array[0]), array[1], "readonly" in array) if array else scalar


def compile_line(line: str) -> None:
    name, *signature = json.loads(line)
    resolve_name(name).compile(tuple(map(_parse_type, signature)))


@cache
def _lists() -> list[list[str]]:
    folder = files("criblab.sim.running") / "data"
    return [file.read_text("utf-8").splitlines() for file in folder.iterdir()]


def _initialize() -> None:
    gc.set_threshold(100_000)  # numba makes many objects, and searching them for cycles is slow.


class _Precompiler(event.Listener):
    def __init__(self, count: int) -> None:
        self.pool: Any = None
        self._count, self._thread, self._begun = count, threading.get_ident(), set[str]()

    def on_start(self, event: Any) -> None:
        if threading.get_ident() != self._thread:  # A pool belongs to one thread.
            return
        line = describe(event.data["dispatcher"], event.data["args"])
        for lines in _lists():
            if line in lines and line not in self._begun:
                self._begun.update(lines)
                self.pool = self.pool or process_pool(self._count, _initialize)
                with suppress(BrokenExecutor):  # Whatever fails there, the run compiles itself.
                    for later in reversed(lines[lines.index(line) + 1 :]):
                        self.pool.submit(compile_line, later)

    def on_end(self, event: Any) -> None:
        pass


@contextmanager
def precompiling(cores: int) -> Iterator[None]:
    """Use all of these cores but the run's own. With a full cache, no process is started."""
    listener = _Precompiler(min(cores - 1, MOST_PROCESSES))
    try:
        with event.install_listener("numba:compile", listener) if cores > 1 else nullcontext():
            yield
    finally:
        if listener.pool:
            listener.pool.shutdown(kill_workers=True)
