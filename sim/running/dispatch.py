"""Dispatching tasks with `joblib.Parallel`, and taking their results in order."""

import hashlib
import pickle
import sys
import threading
import weakref
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from contextlib import suppress
from functools import cache, partial
from importlib.util import find_spec
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

import cloudpickle
from joblib import Parallel, ParallelBackendBase, delayed

from .. import __version__
from ..game.errors import InputError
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


@cache
def build_id() -> str:
    """What must match between machines. The digest tells apart two checkouts of one version."""
    digest = hashlib.sha256()
    for package in ("sim", "strategies", "reports"):
        spec: Any = find_spec(f"criblab.{package}")
        [folder] = spec.submodule_search_locations
        for source in sorted(Path(folder).rglob("*"), key=Path.as_posix):
            if source.suffix in (".py", ".npz"):
                digest.update(source.read_bytes().replace(b"\r\n", b"\n"))
    python = ".".join(map(str, sys.version_info[:2]))
    return f"criblab {__version__} (build {digest.hexdigest()[:8]}) on Python {python}"


def mismatch(worker: str, theirs: str, ours: str) -> InputError:
    return InputError(f"{worker} has {theirs}, but this is {ours}: install the same on every one.")


def remotely(
    function: Callable[[T], R], tasks: Iterable[T], backend: Any, count: int, run: str
) -> Generator[R, None, None]:
    """`in_order` on workers that may be threads, or be on other machines. `run` is a unique name.

    A task goes as bytes, which a worker loads only after comparing its criblab with ours. So a
    scheduler never loads a plugin, and any backend can send a function from a notebook.
    """
    pickled = (cloudpickle.dumps(partial(function, task)) for task in tasks)
    return in_order(partial(_call_pickled, build_id(), run), pickled, backend, count)


def _call_pickled(build: str, run: str, task: bytes) -> Any:
    if build != build_id():
        raise mismatch("A worker", build_id(), build)
    with _run_locks_guard:
        lock = _run_locks.setdefault(run, threading.Lock())
    with lock:  # A process has one copy of each of a run's players, so its threads take turns.
        return pickle.loads(task)()
