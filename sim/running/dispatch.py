"""Dispatching tasks with `joblib.Parallel`, and taking their results in order."""

import threading
import weakref
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from contextlib import suppress
from itertools import chain, islice
from typing import Any, TypeVar

from joblib import Parallel, ParallelBackendBase, delayed

from .processes import BACKLOG

T = TypeVar("T")
R = TypeVar("R")

_run_locks: "weakref.WeakValueDictionary[str, Any]" = weakref.WeakValueDictionary()
_run_locks_guard = threading.Lock()


class FutureBackend(ParallelBackendBase):
    """A joblib backend for workers that a run starts and stops itself: its pool, or a cluster.

    joblib's own pool is shared by the whole process, so stopping one run would stop another
    thread's. Its Dask backend waits for ever when a task kills its workers.
    """

    supports_retrieve_callback = True

    def __init__(self, submit: Callable[[Callable[[], Any]], Any], count: int) -> None:
        """`submit` sends a function to one of `count` workers, and returns its future."""
        super().__init__()
        self._submit, self._count = submit, count

    def effective_n_jobs(self, n_jobs: int) -> int:  # pyright: ignore[reportIncompatibleMethodOverride]
        return max(self._count, 2)  # Told of only one worker, joblib would do the work here.

    def submit(self, func: Callable[[], Any], callback: Any = None) -> Any:
        try:
            future = self._submit(func)
        except Exception as error:  # joblib submits from callbacks, where this would be lost.
            (future := Future()).set_exception(error)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, out: Any) -> Any:
        return out.result()


class _Unwanted(Exception):
    """Cancels joblib's remaining tasks without the warning that closing its generator gives."""


def in_order(
    function: Callable[[T], R], tasks: Iterable[T], backend: ParallelBackendBase, count: int
) -> Generator[R, None, None]:
    """`map` on the `count` workers of a backend. `tasks` is advanced as they fall idle.

    joblib holds any number of results behind a slow task, so it is given a round of tasks at a
    time. A backend that returns only whole rounds gets short ones, to keep checkpoints frequent.
    """
    streams = backend.supports_return_generator
    calls = map(delayed(function), tasks)
    for first in calls:
        parallel = Parallel(count, backend, "generator" if streams else "list", batch_size=1)  # pyright: ignore
        size = count * (BACKLOG if streams else 4)
        results: Any = parallel(chain([first], islice(calls, size - 1)))
        try:
            for result in results:  # noqa: UP028 (`yield from` would close them)
                yield result
        finally:
            if streams:
                with suppress(_Unwanted):
                    results.throw(_Unwanted())


def one_at_a_time(run: str, function: Callable[[T], R], task: T) -> R:
    """A process has one copy of each of a run's players, so its threads take turns with them."""
    with _run_locks_guard:
        lock = _run_locks.setdefault(run, threading.Lock())
    with lock:
        return function(task)
