"""`close` is called once for each loaded copy of a plugin, and the bridge that relies on it."""

import os
import runpy
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from criblab.reports import Interrupted, check, compare, match, resume, tournament
from criblab.sim import InputError, PluginError, replay

EXAMPLES = Path(__file__).parents[3] / "examples"
LOG = """
import os, pathlib, time, uuid
def log(what, copy):
    with open({log!r}, "a") as file:
        file.write(f"{{what}} {{os.getpid()}} {{copy}}\\n")
"""
FUNCTIONS = """
log("open", COPY := uuid.uuid4())
def discard(view):
    return view.hand[:2]
def play(view):
    {}
    return view.legal[0]
def close():
    log("close", COPY)
"""
CLASS = """
class Bot:
    def __init__(self):
        log("open", self.copy())
    def copy(self):
        return id(self)
    def discard(self, view):
        return view.hand[:2]
    def play(self, view):
        return view.legal[0]
    def close(self):
        log("close", self.copy())
"""


@pytest.fixture
def logged(plugin, here):
    return lambda source, name="mine.py": plugin(LOG.format(log=str(here / "log")) + source, name)


def processes_closed():
    """How many processes loaded a copy, once it is seen that each copy was closed once."""
    lines = [line.split(" ", 1) for line in Path("log").read_text().splitlines()]
    opened, closed = (Counter(c for w, c in lines if w == what) for what in ("open", "close"))
    assert opened == closed
    Path("log").unlink()
    return len({copy.split()[0] for copy in opened})


@pytest.mark.slow
@pytest.mark.parametrize(
    "player", ["mine.py", "bot.py", "mine.py:discard+bot.py", "asks.py", "based.py", "bot:Bot"]
)
def test_each_copy_is_closed_once(player, logged, plugin):
    logged(FUNCTIONS.format(""))
    logged(CLASS, "bot.py")
    plugin("discard = play = lambda view: view.ask('bot.py')", "asks.py")
    plugin("base = 'mine.py'\ndiscard = lambda view: view.hand[:2]", "based.py")
    kept = match(player, "greedy", games=2, workers=1, out="run")
    assert (processes_closed(), kept.games) == (1, 2)
    replay("run")
    assert processes_closed() == 1


STUBBORN = """
def wait():
    try:
        time.sleep(600)
    except BaseException:
        time.sleep(600)
"""


def interrupt(done, total):
    if done > 300:
        raise KeyboardInterrupt


@pytest.mark.parametrize(
    ("line", "other", "error"),
    [
        ("1 / (view.game != 30)", "greedy", PluginError),
        ("", "missing.py", InputError),
        ("raise KeyboardInterrupt", "greedy", Interrupted),
    ],
)
def test_a_run_that_ends_early_closes_its_players(line, other, error, logged):
    with pytest.raises(error) as held:  # Its traceback keeps the players alive.
        match(logged(FUNCTIONS.format(line)), other, games=40, workers=1)
    assert processes_closed() == 1, held


def test_a_refused_resumption_closes_its_players(logged):
    match(logged(FUNCTIONS.format("")), "greedy", games=2, out="run")
    logged(FUNCTIONS.format("pass"))
    with pytest.raises(InputError, match="has changed") as held:
        resume("run", 4)
    assert processes_closed() == 1, held


def test_an_object_is_its_makers_to_close_and_a_class_is_ours(logged):
    kind = runpy.run_path(logged(CLASS))["Bot"]
    match(kind, "greedy", games=2)
    assert processes_closed() == 1
    match(mine := kind(), "greedy", games=2)
    mine.close()
    assert processes_closed() == 1


@pytest.mark.slow
def test_a_close_that_fails_or_takes_arguments_costs_nothing(plugin, caplog):
    source = "discard = play = lambda view: view.ask('greedy')\ndef close({}):\n    1 / 0"
    assert match(plugin(source.format("a, b")), "greedy", games=2).games == 2
    assert not caplog.text
    assert match(plugin(source.format("")), "greedy", games=2).games == 2
    assert "mine.py failed to close: ZeroDivisionError" in caplog.text


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["finished", "failed", "interrupted"])
def test_workers_close_their_copies(ending, logged):
    # Once one has failed, the other is in the middle of a decision that would last ten minutes,
    # and that swallows the first interrupt.
    fails = f"os.getpid() != {os.getpid()} and (wait() if view.game > 5 else 1 / 0)"
    mine = logged(STUBBORN + FUNCTIONS.format(fails if ending == "failed" else ""))
    if ending == "finished":
        match(mine, "greedy", games=600, workers=2)
    else:
        with pytest.raises(PluginError if ending == "failed" else Interrupted):
            match(mine, "greedy", games="1M", workers=2, progress=interrupt)
    assert processes_closed() >= 2


@pytest.mark.slow
def test_every_study_closes_its_players(logged):
    mine = logged(FUNCTIONS.format(""))
    compare(mine, "greedy", seed=1, split=True, workers=1)
    assert processes_closed() == 1
    tournament(mine, "greedy", games=20, keep_going=True, workers=1)
    assert processes_closed() == 2
    assert check(mine, games=20)[0].ok
    assert processes_closed() == 2


def test_the_bridge_plays_as_its_program_does_and_ends_it(here, monkeypatch):
    def discard(view):
        return view.hand[-view.to_discard :]

    def play(view):
        return max(view.legal, key=lambda card: view.count + card.value in (15, 31))

    started, start = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *a, **k: started.append(start(*a, **k)) or started[-1]
    )
    bridged, direct = (
        [record["deals"] for record in replay([player, "greedy"], range(10), seed=1)]
        for player in (EXAMPLES / "bridge.py", (discard, play))
    )
    assert bridged == direct
    assert [program.returncode for program in started] == [0]


def test_a_program_that_dies_is_the_plugins_failure(here):
    dies = f"{EXAMPLES / 'bridge.py'}(command={[sys.executable, '-c', 'input()']})"
    with pytest.raises(PluginError, match="the program ended without answering"):
        match(dies, "greedy", games=2)
