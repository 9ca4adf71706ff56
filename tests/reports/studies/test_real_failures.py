"""Every study under real signals, and on a disk that is really full."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil
import pytest

from criblab.reports import open_run
from criblab.sim.kernels import cache
from criblab.sim.running.isolation import GRACE
from criblab.sim.running.runner import Runner

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and mounts"),
]

# Once the run has a checkpoint, the plugin sends the signals that are named in the folder "send",
# in the middle of a decision. A terminal sends its two to all the run's processes.
PLUGIN = """
    import os, signal, sys, time

    def send():
        for name in sorted(os.listdir("send"), reverse=True):
            try:
                os.remove(f"send/{name}")
            except FileNotFoundError:
                return
            time.sleep(0.6)
            kill = os.killpg if name in ("SIGINT", "SIGTSTP") else os.kill
            kill(os.getpgrp(), signal.Signals[name])
            time.sleep(0.6)
            return

    def discard(view, slot=0):
        sys.discards = getattr(sys, "discards", 0) + 1
        if sys.discards % 700 == 0 and os.path.isdir("send") and os.path.exists("run/tallies.json"):
            send()
        return view.hand[slot : slot + 2]

    def play(view):
        return view.legal[-1]
"""
STUDIES = {
    "match": "match mine.py greedy -n 1200 --keep games",
    "series": "match mine.py greedy -n 600 --best-of 3",
    "compare": "compare mine.py random -n 1200 --min-games 1200 --no-split",
    "tournament": "tournament mine.py greedy random -n 600",
    "keep-going": "tournament mine.py greedy random -n 600 --keep-going",
    "tune": "tune mine.py --over slot=0..2 --against random -n 2000",
    "dealer": "dealer mine.py -n 400 --ladder greedy --rules short",
    "sweep": "sweep mine.py greedy --over heels=0,2 -n 600",
    "review": "review mine.py -n 1200",
}
LIMIT = 5


def wait_for(condition):
    deadline = time.monotonic() + 600
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    return True


@contextmanager
def signalled(names, *arguments):
    """The command in a process group of its own, as a shell starts it."""
    Path("send").mkdir()
    for name in names:
        Path("send", name).touch()
    command = [sys.executable, "-m", "criblab.scripts", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}

    def take_signals():  # A job in the background may have been told to ignore these.
        for number in signal.SIGINT, signal.SIGTSTP:
            signal.signal(number, signal.SIG_DFL)

    with subprocess.Popen(command, process_group=0, preexec_fn=take_signals, **pipes) as running:
        try:
            yield running
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(running.pid, signal.SIGKILL)
    Path("send").rmdir()


@pytest.mark.parametrize("study", STUDIES)
def test_no_signal_changes_a_studys_result(study, plugin, criblab):
    plugin(PLUGIN)
    line = [*STUDIES[study].split(), "--seed", 1, "--json"]
    unbroken = criblab(*line, "--workers", 1, "--out", "whole").json

    options = "--workers", 2, "--time-limit", LIMIT, "--out", "run"
    with signalled(["SIGTSTP", "SIGINT"], *line, *options) as running:
        parent = psutil.Process(running.pid)
        wait_for(lambda: has_ended(parent) or parent.status() == psutil.STATUS_STOPPED)
        assert not has_ended(parent), running.communicate()
        workers = parent.children(recursive=True)
        time.sleep(LIMIT + GRACE + 1)
        os.killpg(running.pid, signal.SIGCONT)
        _, err = running.communicate(timeout=600)
        assert (running.returncode, "Traceback" in err) == (130, False), err
        assert err.endswith(f"To continue: criblab resume run --time-limit {LIMIT}\n")
        assert workers
        wait_for(lambda: all(map(has_ended, workers)))

    for number in signal.SIGTERM, signal.SIGKILL:
        with signalled([number.name], "resume", "run", "--workers", 1) as running:
            # The pipes close only when every worker has ended too.
            _, err = running.communicate(timeout=600)
            assert (running.returncode, "Traceback" in err) == (-number, False), err
        assert open_run("run").partial

    assert criblab("resume", "run", "--json", "--workers", 1).json == unbroken
    assert Path("run/tallies.json").read_bytes() == Path("whole/tallies.json").read_bytes()


@pytest.fixture
def fill(here):
    """Mount a small file system on "disk". The function fills it, with a file that it returns."""
    (disk := here / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", disk]
    if sys.platform != "linux" or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("cannot mount a small file system")

    def fill_up():
        with pytest.raises(OSError, match="No space"), open(disk / "ballast", "ab") as file:
            file.write(bytes(9 << 20))
        return disk / "ballast"

    yield fill_up
    subprocess.run(["umount", "--lazy", disk], check=True)


@pytest.mark.parametrize("study", STUDIES)
def test_a_full_disk_loses_only_the_games_since_a_checkpoint(
    study, fill, plugin, criblab, monkeypatch
):
    plugin(PLUGIN)
    line = [*STUDIES[study].split(), "--seed", 1, "--json", "--workers", 1]
    unbroken, save = criblab(*line, "--out", "whole").json, Runner.checkpoint
    with monkeypatch.context() as patch:
        patch.setattr(Runner, "checkpoint", lambda runner: (save(runner), fill()))
        ran = criblab(*line, "--out", "disk/run")
    assert ran.status == 1
    assert ran.err.endswith("No space left on device. To continue: criblab resume disk/run\n")
    assert not list(Path("disk").rglob("*.draft"))
    assert open_run("disk/run").partial
    Path("disk/ballast").unlink()
    assert criblab("resume", "disk/run", "--json", "--workers", 1).json == unbroken


def test_a_full_disk_leaves_the_last_export_and_names_itself(fill, criblab, monkeypatch):
    criblab("match", "schell", "greedy", "-n", 10, "--out", "disk/run")
    assert criblab("report", "disk/run", "--format", "csv").status == 0
    before = {path: path.read_bytes() for path in Path("disk/run").rglob("*.*")}
    fill()
    monkeypatch.setattr("tempfile.tempdir", os.path.abspath("disk"))
    for line in ["report", "disk/run", "--format", "csv"], ["check", "greedy"]:
        ran = criblab(*line)
        assert (ran.status, ran.err.endswith("No space left on device.\n")) == (1, True)
    assert {path: path.read_bytes() for path in Path("disk/run").rglob("*.*")} == before


def ramp(size):
    return np.arange(size)


def test_a_full_disk_under_the_cache_costs_only_time(fill, here, monkeypatch):
    monkeypatch.setattr(cache, "cache_root", lambda: here / "disk")
    ballast = fill()
    assert cache.cached_array(ramp, 50_000).tolist() == list(range(50_000))
    written = [path for path in here.glob("disk/**/*") if path.is_file() and path.stat().st_size]
    assert written == [ballast]
