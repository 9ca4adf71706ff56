"""Letting workers end in good order, so that their players' `close` is called.

A worker calls it as it exits. One that is busy is first interrupted, as if by Ctrl-C.
"""

import _thread
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Pipe
from typing import Any

CLOSE_SECONDS = 5.0

_SIGNAL = signal.SIGBREAK if sys.platform == "win32" else signal.SIGUSR2
_busy = _stopping = False


class Stopper:
    """The parent's side of a pipe that tells a pool's workers to stop."""

    def __init__(self) -> None:
        self.told, self._tell = Pipe(duplex=False)

    def stop(self, pool: Any) -> None:
        """End the workers, and kill any that take too long."""
        self._tell.send_bytes(b"stop")
        ending = threading.Thread(target=pool.shutdown, daemon=True)
        ending.start()
        ending.join(CLOSE_SECONDS)
        if ending.is_alive():
            pool.shutdown(wait=False, kill_workers=True)


def listen(told: Any) -> None:
    """In a worker: wait in the background to be told to stop."""

    def interrupt(*_: Any) -> None:
        global _busy
        if _busy:
            _busy = False
            raise KeyboardInterrupt

    def wait() -> None:
        global _stopping
        with suppress(OSError):
            told.poll(None)  # The message is left in the pipe for the other workers.
        _stopping = True
        if sys.platform == "win32":
            _thread.interrupt_main(_SIGNAL)
        else:
            signal.pthread_kill(threading.main_thread().ident or 0, _SIGNAL)
        time.sleep(CLOSE_SECONDS)
        os._exit(1)

    signal.signal(_SIGNAL, interrupt)
    threading.Thread(target=wait, daemon=True).start()


def unless_stopped(function: Callable[..., Any], *arguments: Any) -> Any:
    """In a worker: a task that ends early when the worker is told to stop."""
    global _busy
    try:
        _busy = True
        if _stopping:
            raise KeyboardInterrupt
        return function(*arguments)
    finally:
        _busy = False
