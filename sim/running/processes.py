"""Starting and ending worker processes, which a run can stop without touching any others.

A worker calls its players' `close` as it exits, and one that is busy is first interrupted, as if by
Ctrl-C. No worker outlives its parent, even if the parent is killed.
"""

import _thread
import ctypes
import os
import signal
import struct
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from traceback import walk_stack
from types import FrameType
from typing import Any

from ..kernels.allocator import tune_malloc
from ..plugins.files import added_to_path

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

CLOSE_SECONDS = 5.0  # A worker that takes longer to end is killed.
_INTERRUPTS = 10  # how often it is interrupted in that time
_SIGNAL = signal.SIGBREAK if sys.platform == "win32" else signal.SIGUSR2
_stopping = False

_PR_SET_PDEATHSIG = 1
# From the Windows API. The limits are a JOBOBJECT_EXTENDED_LIMIT_INFORMATION with one flag set.
_EXTENDED_LIMITS, _KILL_ON_JOB_CLOSE = 9, struct.pack("16xI124x", 0x2000)
_PROCESS_DUP_HANDLE, _DUPLICATE_CLOSE_SOURCE, _DUPLICATE_SAME_ACCESS = 0x40, 1, 2


def process_pool(
    size: int,
    initializer: Callable[[], None],
    idle: int | None = None,
    stopper: "Stopper | None" = None,
    environment: dict[str, str] | None = None,
) -> Any:
    """A loky executor, whose processes end after `idle` seconds without work.

    Only the thread that made it may use it, because on Linux its processes end with that thread.
    """
    from loky import ProcessPoolExecutor

    arguments = os.getpid(), initializer, stopper and stopper.receiver, {*added_to_path}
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


def _initialize(parent: int, initializer: Callable[[], None], stop: Any, added: set[str]) -> None:
    """Leave Ctrl-C to the parent, and never outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_with_parent(parent)
    if stop:
        _listen(stop)
    added_to_path.update(added)  # The parent's `sys.path` is inherited, with what plugins added.
    tune_malloc()
    initializer()


class Stopper:
    """The parent's side of a pipe that tells a pool's workers to stop."""

    def __init__(self) -> None:
        self.receiver, self._sender = Pipe(duplex=False)

    def stop(self, pool: Any) -> None:
        """End the workers, and kill any that take too long."""
        self._sender.send_bytes(b"stop")
        ending = threading.Thread(target=pool.shutdown, daemon=True)
        ending.start()
        ending.join(CLOSE_SECONDS)
        if ending.is_alive():
            pool.shutdown(wait=False, kill_workers=True)


def _listen(stop: Any) -> None:
    """In a worker: wait in the background to be told to stop."""

    def interrupt(_: int, frame: FrameType | None) -> None:
        if any(caller.f_code is unless_stopped.__code__ for caller, _ in walk_stack(frame)):
            raise KeyboardInterrupt

    def report_unraisable(unraisable: Any) -> None:
        if unraisable.exc_type is not KeyboardInterrupt:
            sys.__unraisablehook__(unraisable)

    def wait() -> None:
        global _stopping
        with suppress(OSError):
            stop.poll(None)  # The message is left in the pipe for the other workers.
        _stopping, sys.unraisablehook = True, report_unraisable
        # An interrupt is lost if it lands in a `__del__`, or in a plugin's bare `except`.
        for _ in range(_INTERRUPTS):
            if sys.platform == "win32":
                _thread.interrupt_main(_SIGNAL)
            else:
                signal.pthread_kill(threading.main_thread().ident or 0, _SIGNAL)
            time.sleep(CLOSE_SECONDS / _INTERRUPTS)
        os._exit(1)

    signal.signal(_SIGNAL, interrupt)
    threading.Thread(target=wait, daemon=True).start()


def unless_stopped(function: Callable[..., Any], *arguments: Any) -> Any:
    """In a worker: a task that ends early when the worker is told to stop."""
    if _stopping:
        raise KeyboardInterrupt
    return function(*arguments)


def end_with_parent(parent: int) -> None:
    """Where it can, the system does the killing, since a plugin's C code can stop our threads."""
    if sys.platform == "win32":
        _join_a_job_held_by(parent)
        return
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    threading.Thread(target=_exit_when_orphaned, args=(parent,), daemon=True).start()


def _exit_when_orphaned(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def _join_a_job_held_by(parent: int) -> None:
    """Windows kills a job's processes when its last handle closes, so the parent gets the only one.

    If the parent has gone already, the handle is closed all the same.
    """
    assert sys.platform == "win32"
    windows, handle = ctypes.WinDLL("kernel32"), ctypes.c_void_p
    for function in windows.CreateJobObjectW, windows.GetCurrentProcess, windows.OpenProcess:
        function.restype = handle
    job, worker = handle(windows.CreateJobObjectW(None, None)), handle(windows.GetCurrentProcess())
    holder = handle(windows.OpenProcess(_PROCESS_DUP_HANDLE, False, parent))
    limits = _KILL_ON_JOB_CLOSE
    windows.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, len(limits))
    windows.AssignProcessToJobObject(job, worker)
    moving = _DUPLICATE_CLOSE_SOURCE | _DUPLICATE_SAME_ACCESS
    windows.DuplicateHandle(worker, job, holder, ctypes.byref(handle()), 0, False, moving)
