"""Stopping a plugin that loops for ever or waits for input.

A timer looks at the stack a few times a second. Finding the same call of the plugin there for too
long, it raises inside that call; so decisions that end in time pay nothing for the limit.
"""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

from ..game.errors import InputError

# Importing a neural network's libraries honestly takes longer than any one decision.
LOADING_ALLOWANCE = 10

# Our functions that call a plugin, the innermost first.
_CALLERS = ("_decide_each", "_marked", "consult", "run_plugin_code")

# Told at each look how long the plugin may yet take, for a watcher in another process.
listeners: list[Callable[[float], None]] = []


class OutOfTime(BaseException):
    """Not an Exception, so that a plugin's own `except Exception` cannot swallow it."""


def _plugin_call(frame: FrameType | None) -> tuple[str, FrameType] | None:
    calls = {}
    while frame and (caller := frame.f_back):
        if caller.f_globals.get("__package__") == __package__:
            calls[caller.f_code.co_name] = frame
        frame = caller
    for name in _CALLERS:
        if name in calls:
            ours = calls[name].f_globals.get("__name__", "").startswith("criblab.")
            return None if ours and name != "run_plugin_code" else (name, calls[name])
    return None


def _is_compiling(frame: FrameType | None) -> bool:
    while frame and not frame.f_globals.get("__name__", "").startswith("numba.core.dispatcher"):
        frame = frame.f_back
    return frame is not None


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Raise OutOfTime in any one call of a plugin that lasts longer than `seconds`."""
    if seconds is None:
        yield
        return
    if not hasattr(signal, "setitimer") or threading.current_thread() != threading.main_thread():
        raise InputError("A time limit works only in the main thread, and not on Windows.")
    watched, since = None, 0.0

    def look(_: int, frame: FrameType | None) -> None:
        nonlocal watched, since
        call = _plugin_call(frame)
        compiling = _is_compiling(frame)
        if call is None or call != watched or compiling:
            watched, since = call, time.monotonic()
        loading = compiling or call is None or call[0] == "run_plugin_code"
        allowed = seconds + LOADING_ALLOWANCE * loading
        left = since + allowed - time.monotonic()
        for listener in listeners:
            listener(left)
        if left < 0:
            raise OutOfTime(f"ran for longer than the time limit of {allowed:g} s")

    tick = min(max(seconds / 8, 0.001), 0.25)
    handler = signal.signal(signal.SIGALRM, look)
    timer = signal.setitimer(signal.ITIMER_REAL, tick, tick)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)
