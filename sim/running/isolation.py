"""Running plugins in processes that may die, so that one plugin's end is not the run's.

This guards against mistakes, such as `os._exit` or a loop that no signal can break. It is not a
sandbox. Each process shares two numbers with its parent: whose code it is running, and by when it
should have moved on.
"""

import os
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import dataclass
from math import inf
from typing import Any, Self

import numpy as np

from ..engine import time_limits
from ..engine.entrants import Entrant
from ..engine.faults import describe
from ..engine.strategy import DECISIONS, decider
from ..game.errors import CriblabError, PluginError
from .chunks import Chunk, ChunkResult, play_chunk
from .workers import Parent, start_worker

# The time limit unless another is given, and how much longer it is until a process is killed.
USUAL_LIMIT, GRACE = 5.0, 3.0
_WHO, _DEADLINE, _NOBODY = 0, 1, -1

_shared = np.zeros(2)


class PluginFailure(CriblabError):
    """A plugin failed. `original` is that of its Entrant, or None if none had been running."""

    def __init__(self, message: str, original: int | None = None) -> None:
        super().__init__(message)
        self.original = original


# Some players, and the arguments of the function that runs them.
Task = tuple[Sequence[Entrant], tuple[Any, ...]]


def _start(parent: Parent, path: str) -> None:
    global _shared
    start_worker(parent, "")
    _shared = np.asarray(np.memmap(path, np.float64, "r+"))
    # Nobody is there to answer input(), which now fails at once.
    sys.stdin = open(os.devnull)  # noqa: SIM115
    os.dup2(sys.stdin.fileno(), 0)
    time_limits.listeners.append(_allow)


def _allow(seconds: float) -> None:
    _shared[_DEADLINE] = time.monotonic() + seconds


def _mark(player: Entrant) -> None:
    """Have a player's strategy say whenever its code is run."""

    def marking(function: Callable[..., Any]) -> Callable[..., Any]:
        def _marked(argument: Any) -> Any:
            _shared[_WHO] = player.original
            return function(argument)

        vars(_marked).update(func=function, marked=True)
        return _marked

    _shared[_WHO] = player.original
    for part in (decider(player.strategy(), decision) for decision in DECISIONS):
        for name in (*DECISIONS, "prepare"):
            if not hasattr(getattr(part, name), "marked"):
                vars(part)[name] = marking(getattr(part, name))


def _run(function: Callable[..., Any], task: Task, limit: float) -> Any:
    players, arguments = task
    _shared[_WHO] = _NOBODY
    _allow(limit + time_limits.LOADING_ALLOWANCE)
    try:
        with time_limits.time_limit(limit):
            for player in players:
                _mark(player)
            return function(*arguments)
    except BaseException as error:
        if isinstance(error, PluginError) and error.player is not None and players:
            return PluginFailure(str(error), players[error.player].original)
        ours = isinstance(error, CriblabError | time_limits.OutOfTime)
        return _blame(players, _shared, str(error) if ours else f"raised {describe(error)}")
    finally:
        _shared[_DEADLINE] = inf


def _blame(players: Sequence[Entrant], shared: np.ndarray, what: str) -> PluginFailure:
    for player in players:
        if player.original == shared[_WHO]:
            named = what if what.startswith(player.name) else f"{player.name} {what}"
            return PluginFailure(named, player.original)
    return PluginFailure(what)


def _play(chunk: Chunk) -> ChunkResult:
    if (played := play_chunk(chunk)).error:
        raise played.error
    return played


@dataclass
class _Asked:
    players: Sequence[Entrant]
    future: Future[Any]
    done: bool = False
    answer: Any = None


class _Process:
    """One worker, which is started again whenever it has died."""

    def __init__(self) -> None:
        self.file = tempfile.NamedTemporaryFile(prefix="criblab-")  # noqa: SIM115
        self.shared = np.memmap(self.file.name, np.float64, "w+", shape=2)
        self.pool: Any = None
        self.asked: _Asked | None = None

    def ask(self, function: Callable[..., Any], task: Task, limit: float) -> _Asked:
        from joblib.externals.loky import ProcessPoolExecutor

        start = {"initializer": _start, "initargs": (Parent.here(), self.file.name)}
        self.pool = self.pool or ProcessPoolExecutor(1, env={"OPENBLAS_NUM_THREADS": "1"}, **start)
        self.shared[:] = _NOBODY, inf
        self.asked = _Asked(task[0], self.pool.submit(_run, function, task, limit))
        return self.asked

    def collect(self, limit: float) -> None:
        if not (asked := self.asked):
            return
        what = ""
        if not asked.future.done():
            if time.monotonic() < self.shared[_DEADLINE] + GRACE:
                return
            what = f"ran for longer than the time limit of {limit:g} s, and had to be killed"
        elif isinstance(error := asked.future.exception(), BrokenProcessPool):
            what = "ended its process: it called os._exit, crashed, or ran out of memory"
        elif error:
            what = f"cannot be sent to another process ({describe(error)})"
        if what:
            self.stop()
        asked.answer = _blame(asked.players, self.shared, what) if what else asked.future.result()
        asked.done, self.asked = True, None

    def stop(self) -> None:
        if self.pool:
            with suppress(OSError):
                self.pool.shutdown(kill_workers=True)
        self.pool = None


class Isolation:
    """Some processes in which plugins run under a time limit. Use it in a `with` block."""

    def __init__(self, count: int, limit: float | None = None) -> None:
        self.limit = limit or USUAL_LIMIT
        self._processes = [_Process() for _ in range(count)]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        for process in self._processes:
            process.stop()
            process.file.close()

    def map(self, function: Callable[..., Any], tasks: Iterable[Task]) -> Iterator[Any]:
        """Each task's answer in order, or the `PluginFailure` that stopped it."""
        waiting, tasks, more = deque[_Asked](), iter(tasks), True
        while more or waiting:
            for process in self._processes:
                process.collect(self.limit)
                if more and not process.asked and len(waiting) < 64 * len(self._processes):
                    if task := next(tasks, None):
                        waiting.append(process.ask(function, task, self.limit))
                    more = task is not None
            if waiting and waiting[0].done:
                yield waiting.popleft().answer
            elif more or waiting:
                busy = [process.asked.future for process in self._processes if process.asked]
                wait(busy, timeout=0.1, return_when=FIRST_COMPLETED)

    def _raising(self, function: Callable[..., Any], tasks: Iterable[Task]) -> Iterator[Any]:
        for answer in self.map(function, tasks):
            if isinstance(answer, PluginFailure):
                raise answer
            yield answer

    def call(
        self, function: Callable[..., Any], players: Sequence[Entrant], arguments: tuple[Any, ...]
    ) -> Any:
        return next(self._raising(function, [(players, arguments)]))

    def play(self, chunks: Iterable[Chunk]) -> Iterator[ChunkResult]:
        limited = (chunk._replace(time_limit=self.limit) for chunk in chunks)
        return self._raising(_play, ((chunk.setup.players, (chunk,)) for chunk in limited))
