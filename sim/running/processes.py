"""Starting worker processes that a run can stop or kill without touching any others."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ..kernels.allocator import tune_malloc
from ..plugins.files import added_to_path
from .orphans import end_with_parent
from .stopping import Stopper, listen

# The most results that are held, for each worker, while an earlier task is still running.
BACKLOG = 64
POLL_SECONDS = 0.1

_THREADED_LIBRARIES = ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA", "NUMEXPR")
_ENVIRONMENT = {
    # The workers fill the cores already, so a library's threads would only compete with them.
    **{f"{library}_NUM_THREADS": "1" for library in _THREADED_LIBRARIES},
    "VECLIB_MAXIMUM_THREADS": "1",
    "POLARS_MAX_THREADS": "1",
    # loky takes mapped tables for a leak, and would restart the worker with a warning.
    "LOKY_MAX_MEMORY_LEAK_SIZE": str(2 << 30),
}


def process_pool(
    size: int,
    initializer: Callable[[], None],
    idle: int | None = None,
    stopper: Stopper | None = None,
    environment: dict[str, str] | None = None,
) -> Any:
    """A loky executor, whose processes end after `idle` seconds without work.

    Only the thread that made it may use it, because on Linux its processes end with that thread.
    """
    from loky import ProcessPoolExecutor

    arguments = os.getpid(), initializer, stopper and stopper.told, {*added_to_path}
    start: Any = {"initializer": _initialize, "initargs": arguments}
    pool = ProcessPoolExecutor(size, timeout=idle, env=_ENVIRONMENT | (environment or {}), **start)
    with _ctrl_c_blocked():
        pool.submit(os.getpid)  # loky starts its processes at the first task
    return pool


@contextmanager
def _ctrl_c_blocked() -> Iterator[None]:
    """New processes inherit this, so that Ctrl-C as they start gives no traceback from each."""
    if sys.platform == "win32":
        yield
        return
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)


def _initialize(parent: int, initializer: Callable[[], None], told: Any, added: set[str]) -> None:
    """Leave Ctrl-C to the parent, and never outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_with_parent(parent)
    if told:
        listen(told)
    added_to_path.update(added)  # The parent's `sys.path` is inherited, with what plugins added.
    tune_malloc()
    initializer()
