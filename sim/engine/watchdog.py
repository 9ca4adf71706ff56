"""Raising an error in the current thread, from outside the code that it is running.

A signal is the surest way, because it also ends a wait. But only the main thread gets signals, and
Windows has no timer for them, so elsewhere a second thread keeps watch.
"""

import ctypes
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any

Poll = Callable[[], BaseException | None]


def watchdog(poll: Poll, seconds: float) -> AbstractContextManager[None]:
    """Call `poll` every so many seconds, and raise in this thread any error that it returns."""
    if threading.current_thread() is not threading.main_thread():
        return _watching_thread(poll, seconds, partial(_raise_in, threading.get_ident()))
    return _timer(poll, seconds) if hasattr(signal, "setitimer") else _like_ctrl_c(poll, seconds)


@contextmanager
def _timer(poll: Poll, seconds: float) -> Iterator[None]:
    assert sys.platform != "win32"

    def handle(*_: Any) -> None:
        if error := poll():
            raise error

    handler = signal.signal(signal.SIGALRM, handle)
    timer = signal.setitimer(signal.ITIMER_REAL, seconds, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)


@contextmanager
def _like_ctrl_c(poll: Poll, seconds: float) -> Iterator[None]:
    """On Windows only the signal of Ctrl-C ends a sleep. A real Ctrl-C is passed on."""
    errors: list[BaseException] = []

    def send(error: BaseException) -> None:
        if not errors:
            errors.append(error)
            signal.raise_signal(signal.SIGINT)

    def handle(*arguments: Any) -> None:
        if errors:
            raise errors.pop()
        if callable(handler):
            handler(*arguments)

    handler = signal.signal(signal.SIGINT, handle)
    try:
        with _watching_thread(poll, seconds, send):
            yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _raise_in(thread: int, error: BaseException) -> None:
    """Python takes only a class for this, and raises it at the thread's next line."""
    kind = type(type(error).__name__, (type(error),), {"__str__": lambda _: str(error)})
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(kind))


@contextmanager
def _watching_thread(
    poll: Poll, seconds: float, send: Callable[[BaseException], None]
) -> Iterator[None]:
    ended = threading.Event()

    def watch() -> None:
        while not ended.wait(seconds):
            if error := poll():
                send(error)

    (watcher := threading.Thread(target=watch, daemon=True)).start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()
