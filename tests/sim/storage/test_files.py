"""Files that another program holds open. Windows refuses to replace these; elsewhere we pretend."""

import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

from criblab.reports import match, open_run, resume
from criblab.sim import CriblabError
from criblab.sim.game import files
from criblab.sim.running import runner

PLAY = {"games": 3000, "seed": 1, "workers": 1, "keep": "games"}


@pytest.fixture
def hold(here, monkeypatch):
    """Open a file, and return the function that closes it."""
    opened = {}

    def guarded(function, which):
        def call(*paths, **options):
            if (file := opened.get(Path(paths[which]).absolute())) and not file.closed:
                raise PermissionError(13, "Access is denied")
            return function(*paths, **options)

        return call

    def open_file(path):
        opened[here / path] = file = open(path, "rb")  # noqa: SIM115
        return file.close

    if sys.platform != "win32":
        monkeypatch.setattr(Path, "replace", guarded(Path.replace, 1))
        monkeypatch.setattr(Path, "unlink", guarded(Path.unlink, 0))
    monkeypatch.setattr(files, "SHORT_WAIT", 0)
    monkeypatch.setattr(runner, "CHECKPOINT_SECONDS", 0)
    yield open_file
    for file in opened.values():
        file.close()


def test_a_run_goes_on_past_checkpoints_that_it_cannot_write(hold):
    closers = []

    def scan(done, planned):
        closers.append(hold("run/tallies.json") if not closers else closers[0])
        if done == planned:
            threading.Timer(0.2, closers[0]).start()

    match("schell", "greedy", out="run", progress=scan, **PLAY)
    assert len(closers) > 1
    assert open_run("run").to_json() == match("schell", "greedy", out="whole", **PLAY).to_json()


def test_a_file_that_stays_open_is_named_and_the_run_resumes(hold, monkeypatch):
    monkeypatch.setattr(files, "LONG_WAIT", 0)
    match("schell", "greedy", out="run", **PLAY)
    close = hold("run/tallies.json")
    with pytest.raises(CriblabError, match=r"tallies.json: another program has it open.*To cont"):
        resume("run", 4000, workers=1)
    close()
    assert resume("run", 4000, workers=1).rows("games").collect().height == 4000
    assert not list(Path("run").rglob("*.draft"))


@contextmanager
def briefly(close):
    (timer := threading.Timer(0.2, close)).start()
    yield
    timer.join()


def test_overwriting_and_exporting_wait_for_a_file(hold):
    first = match("schell", "greedy", out="run", **PLAY)
    with briefly(hold(first.export("tables", "csv")[0])):
        first.export("tables", "csv")
    with briefly(hold(next(Path("run/rows/games").iterdir()))):
        match("folk", "greedy", games=10, out="run", overwrite=True)
    assert not Path("run/rows").exists()
