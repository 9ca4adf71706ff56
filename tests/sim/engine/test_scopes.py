"""Wherever an interrupt lands around a plugin's code, the process is left as it was."""

import os
import random
import sys
import threading
from pathlib import Path

import pytest

from criblab.sim import load_strategy, replay
from criblab.sim.engine.time_limits import time_limit
from criblab.sim.plugins.players import enter

WANDERER = """
import os, random
os.chdir(os.path.dirname(__file__))
def discard(view):
    return random.sample(view.hand, 2)
def play(view):
    return view.legal[int(open("slot.txt").read())]
"""
BOOKKEEPING = {"scopes.py", "folders.py", "generators.py", "time_limits.py", "snapshots.py"}


def interrupted_at(stop, function):
    """Python handles a signal as a function begins, or a call of C ends. Count such places."""
    places = set()

    def profile(frame, event, _):
        stack = (frame, frame.f_back, frame.f_back and frame.f_back.f_back)
        ours = [(f.f_code, f.f_lasti) for f in stack if f]
        near = any(os.path.basename(code.co_filename) in BOOKKEEPING for code, _ in ours)
        resumed = event == "call" and frame.f_code.co_flags & 0x20  # a generator
        if event in ("call", "c_return") and near and not resumed:
            places.add((event, *ours))
            if len(places) == stop:
                raise KeyboardInterrupt

    sys.setprofile(profile)
    try:
        function()
    finally:
        sys.setprofile(None)
    return len(places)


@pytest.mark.slow
def test_an_interrupt_leaves_no_trace(plugin, here):
    plugin("0", "away/slot.txt")
    wanderer = load_strategy(plugin(WANDERER, "away/wanderer.py"))
    reader = plugin("open('slot.txt').close()\nbase = 'greedy'\nplay = lambda v: v.legal[0]")
    plugin("0", "slot.txt")

    def play():
        return replay([wanderer, "greedy"], seed=1, start="118-118*")[0]["deals"]

    wanted, held = play(), []
    for stop in range(1, interrupted_at(0, play) + 1):
        before = random.getstate()
        try:
            interrupted_at(stop, play)
        except KeyboardInterrupt as error:
            held.append(error)  # as a notebook does, which keeps every frame alive
        assert (Path.cwd(), random.getstate()) == (here, before), stop
        # No lock is still held, and the plugin's draws are still seeded.
        games = []
        other = threading.Thread(target=lambda to=games: to.append(play()), daemon=True)
        other.start()
        other.join(60)
        assert games == [wanted] == [play()], stop
    assert len(held) > 100
    # The files of the next plugin are noted as its own, and no call is still being timed.
    assert any(name.endswith("slot.txt") for name in enter([reader])[0].identity)
    with time_limit(0.01):
        threading.Event().wait(0.1)
