"""Each way of keeping a time limit. That of Windows needs nothing that other systems lack."""

import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from criblab.reports import match
from criblab.sim import PluginError
from criblab.sim.engine import time_limits
from criblab.sim.engine.time_limits import OutOfTime, strategy_call, time_limit

LOOP = """
    def discard(view):
        while view.game == 3:
            try:
                {}
            except Exception:
                pass
        return view.hand[:2]
    def play(view):
        return view.legal[0]
"""
QUICK = {"games": 8, "seed": 1, "workers": 1}


@pytest.fixture(params=["main thread", "without timers", "another thread"])
def call(request, monkeypatch):
    if request.param == "without timers":
        monkeypatch.delattr(signal, "setitimer", raising=False)
    if request.param != "another thread":
        yield lambda function: function()
        return
    with ThreadPoolExecutor(1) as thread:
        yield lambda function: thread.submit(function).result()


def test_a_loop_is_stopped_at_its_line(call, plugin):
    mine, handler = plugin(LOOP.format("sum(range(99))")), signal.getsignal(signal.SIGINT)
    with pytest.raises(PluginError, match=r"time limit of 0.3 s\n  at mine.py, line") as stop:
        call(lambda: match(mine, "greedy", time_limit=0.3, **QUICK))
    assert stop.value.game == 3
    assert signal.getsignal(signal.SIGINT) is handler


@pytest.mark.slow
def test_a_limit_that_is_kept_changes_nothing(call, plugin):
    mine = plugin(LOOP.format("break"))
    limited = call(lambda: match(mine, "greedy", time_limit=60, **QUICK))
    assert limited.to_json() == match(mine, "greedy", **QUICK).to_json()


def test_a_long_sleep_is_ended(plugin):
    mine = plugin(LOOP.format("import time; time.sleep(3600)"))
    with pytest.raises(PluginError, match=r"time limit of 0.3 s"):
        match(mine, "greedy", time_limit=0.3, **QUICK)


def test_ctrl_c_still_interrupts(monkeypatch, request):
    # A shell starts a background job with Ctrl-C ignored.
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, usual))
    monkeypatch.delattr(signal, "setitimer", raising=False)
    with pytest.raises(KeyboardInterrupt), time_limit(60), strategy_call():
        signal.raise_signal(signal.SIGINT)


def test_a_threads_limit_leaves_other_threads_alone():
    stopped = threading.Event()

    def hasty():
        with pytest.raises(PluginError), time_limit(0.05), strategy_call():
            while True:
                time.sleep(0.01)
        stopped.set()

    with ThreadPoolExecutor(1) as thread, time_limit(600), strategy_call():
        thread.submit(hasty).result()
    assert stopped.is_set()


def test_a_suspension_does_not_count(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(time_limits.time, "monotonic", lambda: now[0])
    watch = time_limits._Stopwatch(2, lambda: False)

    def poll_after(seconds):
        now[0] += seconds
        return watch.poll()

    with strategy_call():
        assert [poll_after(gap) for gap in (0, 3600, *[0.25] * 6)] == [None] * 8
        assert isinstance(poll_after(0.25), OutOfTime)
