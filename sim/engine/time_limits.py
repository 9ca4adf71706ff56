"""Stopping a plugin that loops for ever or waits for input.

Every call of a strategy is wrapped in `strategy_call`. A watchdog polls a few times a second, and
raises inside a decision that has run for too long. So the limit does not slow the others.
"""

import threading
import time
from collections.abc import Callable, Iterator, Sized
from contextlib import contextmanager
from dataclasses import dataclass

from ..game.errors import PluginError
from .scopes import Scope, open_scopes
from .watchdog import watchdog

# Importing a neural network's libraries can take far longer than a decision, so add these seconds.
LOADING_ALLOWANCE = 10

# Called at each poll with the seconds that the plugin has left, for a watchdog in another process.
listeners: list[Callable[[float], None]] = []


class OutOfTime(BaseException):
    """Not an Exception, so that a plugin's own `except Exception` cannot swallow it."""


class _Thread(threading.local):
    limit: float | None = None


_thread = _Thread()


@dataclass(eq=False)
class strategy_call(Scope):
    """A context in which a strategy's code runs.

    The clock starts again whenever `answers` grows, and stands still in code that is `trusted`.
    """

    answers: Sized = ()
    trusted: bool = False
    loading: bool = False


class _Stopwatch:
    """Times the outermost plugin's decision, with all that it hands on to other plugins."""

    def __init__(self, seconds: float, is_compiling: Callable[[], bool]) -> None:
        self.seconds, self.is_compiling = seconds, is_compiling
        self.tick = min(max(seconds / 8, 0.001), 0.25)
        self._scopes = open_scopes()  # of the thread that is timed
        self._decision: tuple[strategy_call, int] | None = None
        self._spent, self._clocks = 0.0, (time.monotonic(), time.process_time())

    def _since_last_poll(self) -> float:
        """The seconds that count: a long gap that used no CPU means the process was suspended."""
        (wall, cpu), self._clocks = self._clocks, (time.monotonic(), time.process_time())
        return min(self._clocks[0] - wall, max(2 * self.tick, self._clocks[1] - cpu))

    def poll(self) -> OutOfTime | None:
        """The error to raise in the plugin, if its time is up."""
        calls = [scope for scope in self._scopes.copy() if isinstance(scope, strategy_call)]
        elapsed = self._since_last_poll()
        plugins = [call for call in calls if not call.trusted]
        call = next((call for call in plugins if call.loading), plugins[0] if plugins else None)
        decision = call and (call, len(call.answers))
        paused = not call or calls[-1].trusted or self.is_compiling()
        if decision != self._decision:
            self._decision, self._spent = decision, 0.0
        elif not paused:
            self._spent += elapsed
        allowed = self.seconds + (LOADING_ALLOWANCE if paused or (call and call.loading) else 0)
        for listener in listeners:
            listener(allowed - self._spent)
        if self._spent > allowed:
            return OutOfTime(f"ran for longer than the time limit of {allowed:g} s")
        return None


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Raise OutOfTime in any one call of a plugin that lasts longer than `seconds`."""
    if seconds is None or seconds == _thread.limit:
        yield
        return
    from ..kernels.compiled import is_compiling

    watch, outer, _thread.limit = _Stopwatch(seconds, is_compiling), _thread.limit, seconds
    try:
        with watchdog(watch.poll, watch.tick):
            yield
    except OutOfTime as error:  # Another thread's error can arrive just after the call has ended.
        raise PluginError(f"A plugin {error}.") from None
    finally:
        _thread.limit = outer
