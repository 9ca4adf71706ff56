"""Running plugins in processes that may die, so that one plugin's end is not the run's.

This guards against mistakes, such as `os._exit` or a loop that no signal can break. It is not a
sandbox. Each process shares three numbers with its parent: whose code it is running, how many
seconds that code may yet take, and how many times it has said so.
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
from functools import partial
from math import inf
from pathlib import Path
from typing import Any, Self

import numpy as np

from ..engine import time_limits
from ..engine.entrants import Entrant
from ..engine.faults import describe
from ..engine.strategy import DECISIONS, decider
from ..game.errors import CriblabError, PluginError
from ..game.paths import without_paths
from .chunks import Chunk, ChunkResult, play_chunk
from .processes import BACKLOG, POLL_SECONDS, Stopper, process_pool, unless_stopped

# The time limit unless another is given, and how much longer it is until a process is killed.
DEFAULT_LIMIT, GRACE = 5.0, 3.0
# A longer gap between the parent's polls is a suspension, such as Ctrl-Z or a laptop's sleep.
_LONGEST_GAP = 5 * POLL_SECONDS
_PLAYER, _SECONDS_LEFT, _HEARTBEATS, _NOBODY = 0, 1, 2, -1

_shared = np.zeros(3)


class PluginFailure(CriblabError):
    """A plugin failed. `original` is that of its Entrant, or None if none had been running."""

    def __init__(self, message: str, original: int | None = None) -> None:
        super().__init__(without_paths(message))  # A tournament stores and publishes it.
        self.original = original


# Some players, and the arguments of the function that runs them.
Task = tuple[Sequence[Entrant], tuple[Any, ...]]


def _initialize(path: Path) -> None:
    global _shared
    _shared = np.asarray(np.memmap(path, np.float64, "r+"))
    # Nobody is there to answer input(), which now fails at once.
    sys.stdin = open(os.devnull)  # noqa: SIM115
    os.dup2(sys.stdin.fileno(), 0)
    time_limits.listeners.append(_heartbeat)


def _heartbeat(seconds_left: float) -> None:
    _shared[_HEARTBEATS] += 1
    _shared[_SECONDS_LEFT] = seconds_left


def _track(player: Entrant) -> None:
    """Wrap a strategy's methods to tell the parent whose code runs, in case it never returns."""

    def tracking(function: Callable[..., Any]) -> Callable[..., Any]:
        def tracked(argument: Any) -> Any:
            _shared[_PLAYER] = player.original
            return function(argument)

        vars(tracked).update(func=function, tracked=True)
        return tracked

    _shared[_PLAYER] = player.original
    for part in (decider(player.strategy(), decision) for decision in DECISIONS):
        for name in (*DECISIONS, "prepare"):
            if not hasattr(getattr(part, name), "tracked"):
                vars(part)[name] = tracking(getattr(part, name))


def _run(function: Callable[..., Any], task: Task, limit: float) -> Any:
    players, arguments = task
    _shared[_PLAYER] = _NOBODY
    try:
        with time_limits.time_limit(limit):
            _heartbeat(limit + time_limits.LOADING_ALLOWANCE)
            for player in players:
                _track(player)
            return function(*arguments)
    except BaseException as error:
        if isinstance(error, PluginError) and error.player is not None and players:
            return PluginFailure(str(error), players[error.player].original)
        ours = isinstance(error, CriblabError)
        return _blame(players, _shared, str(error) if ours else f"raised {describe(error)}")
    finally:
        _heartbeat(inf)


def _blame(players: Sequence[Entrant], shared: np.ndarray, what: str) -> PluginFailure:
    for player in players:
        if player.original == shared[_PLAYER]:
            named = what if what.startswith(player.name) else f"{player.name} {what}"
            return PluginFailure(named, player.original)
    return PluginFailure(what)


def _play(chunk: Chunk) -> ChunkResult:
    if (result := play_chunk(chunk)).error:
        raise result.error
    return result


@dataclass
class _Call:
    players: Sequence[Entrant]
    future: Future[Any]
    done: bool = False
    answer: Any = None


class _Process:
    """One worker, which is started again whenever it has died."""

    def __init__(self, file: Path, environment: dict[str, str]) -> None:
        self.environment = environment
        file.write_bytes(np.zeros_like(_shared).tobytes())
        self.file, self.shared = file, np.memmap(file, np.float64, "r+")
        self._heartbeats, self._silent, self._polled = 0.0, 0.0, time.monotonic()
        self.pool: Any = None
        self.stopper, self.may_close = Stopper(), False
        self.call: _Call | None = None

    def submit(self, function: Callable[..., Any], task: Task, limit: float) -> _Call:
        self.pool = self.pool or process_pool(
            1, partial(_initialize, self.file), None, self.stopper, self.environment
        )
        self.may_close |= any(player.may_close for player in task[0])
        self.shared[[_PLAYER, _SECONDS_LEFT]] = _NOBODY, inf
        self.call = _Call(task[0], self.pool.submit(unless_stopped, _run, function, task, limit))
        return self.call

    def _is_overdue(self) -> bool:
        """Whether its time has run out, counting only the time that this process was awake for."""
        polled, self._polled = self._polled, time.monotonic()
        seconds_left, heartbeats = self.shared[_SECONDS_LEFT], self.shared[_HEARTBEATS]
        if heartbeats == self._heartbeats:
            self._silent += min(self._polled - polled, _LONGEST_GAP)
        else:
            self._heartbeats, self._silent = heartbeats, 0.0
        return self._silent > seconds_left + GRACE

    def poll(self, limit: float) -> None:
        """Finish the call if it has returned, its process has died, or its deadline has passed."""
        if not (call := self.call):
            return
        what = ""
        if not call.future.done():
            if not self._is_overdue():
                return
            what = f"ran for longer than the time limit of {limit:g} s, and had to be killed"
        elif isinstance(error := call.future.exception(), BrokenProcessPool):
            what = "ended its process: it called os._exit, crashed, or ran out of memory"
        elif error:
            what = f"cannot be sent to another process ({describe(error)})"
        if what:
            self.stop()
        call.answer = _blame(call.players, self.shared, what) if what else call.future.result()
        call.done, self.call = True, None

    def stop(self) -> None:
        if self.pool:
            with suppress(OSError):
                self.pool.shutdown(kill_workers=True)
        self.pool = None


class Isolation:
    """Some processes in which plugins run under a time limit. Use it in a `with` block."""

    def __init__(self, count: int, limit: float | None = None, **environment: str) -> None:
        self.limit = limit or DEFAULT_LIMIT
        self._folder = tempfile.TemporaryDirectory(prefix="criblab-", ignore_cleanup_errors=True)
        self._processes = [
            _Process(Path(self._folder.name, str(k)), environment) for k in range(count)
        ]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        for process in self._processes:
            if process.pool and process.may_close:
                process.stopper.stop(process.pool)
            process.stop()
            del process.shared  # Windows cannot remove a file that is mapped.
        self._folder.cleanup()

    def map(self, function: Callable[..., Any], tasks: Iterable[Task]) -> Iterator[Any]:
        """Each task's answer in order, or the `PluginFailure` that stopped it."""
        waiting, tasks, more = deque[_Call](), iter(tasks), True
        while more or waiting:
            for process in self._processes:
                process.poll(self.limit)
                if more and not process.call and len(waiting) < BACKLOG * len(self._processes):
                    if task := next(tasks, None):
                        waiting.append(process.submit(function, task, self.limit))
                    more = task is not None
            if waiting and waiting[0].done:
                yield waiting.popleft().answer
            elif more or waiting:
                busy = [process.call.future for process in self._processes if process.call]
                wait(busy, timeout=POLL_SECONDS, return_when=FIRST_COMPLETED)

    def _map_or_raise(self, function: Callable[..., Any], tasks: Iterable[Task]) -> Iterator[Any]:
        for answer in self.map(function, tasks):
            if isinstance(answer, PluginFailure):
                raise answer
            yield answer

    def call(
        self, function: Callable[..., Any], players: Sequence[Entrant], arguments: tuple[Any, ...]
    ) -> Any:
        return next(self._map_or_raise(function, [(players, arguments)]))

    def play(self, chunks: Iterable[Chunk]) -> Iterator[ChunkResult]:
        limited = (chunk._replace(time_limit=self.limit) for chunk in chunks)
        return self._map_or_raise(_play, ((chunk.setup.players, (chunk,)) for chunk in limited))
