"""Runs that are cut short, with real processes and real signals."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from criblab.reports import Interrupted, match, open_run, resume
from criblab.sim import InputError
from criblab.sim.running import runner
from criblab.sim.storage import store
from criblab.sim.storage.writing import FORMAT

# While the file "hold" exists, the run sticks at game 3000: so a test decides when it ends.
PLUGIN = """
    import os, time
    def discard(view):
        if view.game == 3000 and os.path.exists("hold"):
            open(f"stuck-{os.getpid()}", "w").close()
            while os.path.exists("hold"):
                time.sleep(0.05)
        return view.rng.sample(view.hand, 2)
    def play(view):
        return view.legal[-1]
"""
MATCH = ["match", "mine.py", "schell", "--games", "4000", "--seed", "1", "--json"]


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def start(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [sys.executable, "-m", "criblab.scripts", *arguments]
    return subprocess.Popen(command, start_new_session=True, **pipes, **options)


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*.*") if path.name != ".lock"}


def living(processes):
    return [p for p in processes if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(
    ("blow", "workers", "status"),
    [("ctrl-c", 1, 130), ("ctrl-c", 2, 130), ("kill", 2, -9), ("dead worker", 2, 1)],
)
def test_a_broken_run_resumes_to_the_unbroken_result(blow, workers, status, plugin, here, criblab):
    plugin(PLUGIN)
    unbroken = criblab(*MATCH, "--workers", 1, "--keep", "games", "--out", "whole").json
    (here / "hold").touch()
    running = start(*MATCH, "--workers", str(workers), "--keep", "games", "--out", "run")
    try:
        [stuck] = wait_for(lambda: list(here.glob("stuck-*")))
        children = psutil.Process(running.pid).children(recursive=True)
        assert len(children) >= workers - (workers == 1)
        assert "Another process" in criblab("resume", "run").err
        assert "Another process" in criblab(*MATCH, "--out", "run", "--overwrite").err
        if blow == "ctrl-c":
            os.killpg(running.pid, signal.SIGINT)
        else:
            os.kill(running.pid if blow == "kill" else int(stuck.name[6:]), signal.SIGKILL)
        out, err = running.communicate(timeout=120)
        wait_for(lambda: not living(children))
    finally:
        (here / "hold").unlink()
        running.kill()
    assert running.returncode == status
    assert "Traceback" not in err
    partial = open_run("run")
    assert partial.partial
    assert 0 < partial.games <= 3000
    assert partial.findings[0].startswith("Partial run")
    assert partial.tables["sides"]["partial"].all()
    assert partial.rows("games").collect().height == partial.games
    if blow == "ctrl-c":
        assert json.loads(out) == partial.to_json()
    if blow == "dead worker":
        assert "crashed by mine.py." in err
    if blow != "kill":
        assert err.endswith("To continue: criblab resume run\n")
    assert criblab("resume", "run", "--json", "--workers", 1).json == unbroken
    assert (here / "run/tallies.json").read_bytes() == (here / "whole/tallies.json").read_bytes()
    assert open_run("run").rows("games").collect().equals(open_run("whole").rows("games").collect())


@pytest.mark.parametrize("keep", [(), "games"])
def test_the_first_games_are_stored_at_once(keep, here, monkeypatch):
    monkeypatch.setattr(runner, "CHECKPOINT_SECONDS", 3600)
    seen = []

    def look(done, total):
        seen.append((done, store.load_run("run").parts))

    match("schell", "folk", games=2000, seed=1, workers=1, keep=keep, out="run", progress=look)
    done, parts = seen[0]
    assert 0 < done == sum(part.played for part in parts.values()) < 2000


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux kills such a worker")
@pytest.mark.parametrize("line", [[*MATCH, "--workers", "2"], ["check", "mine.py", "-n", "4000"]])
def test_a_worker_that_is_stuck_in_c_code_ends_with_its_parent(line, plugin, here):
    plugin(PLUGIN.replace("time.sleep(0.05)", "sum(range(10**15))").replace("3000", "40"))
    (here / "hold").touch()
    with start(*line) as running:
        try:
            wait_for(lambda: list(here.glob("stuck-*")))
            children = psutil.Process(running.pid).children(recursive=True)
            assert children
            running.kill()
            wait_for(lambda: not living(children))
        finally:
            with suppress(ProcessLookupError):
                os.killpg(running.pid, signal.SIGKILL)


def test_the_advice_to_continue_repeats_the_time_limit_and_needs_a_checkpoint(here):
    def stop(done, total):
        raise KeyboardInterrupt

    for options, advice in (
        ({}, ""),
        ({"out": "a b", "time_limit": 30}, " To continue: criblab resume 'a b' --time-limit 30"),
    ):
        with pytest.raises(Interrupted) as stopped:
            match("schell", "folk", games=9000, workers=1, progress=stop, **options)
        assert str(stopped.value).replace('"', "'") == f"Interrupted.{advice}"


def test_ctrl_c_before_the_first_game_says_that_there_is_nothing_to_resume(here, monkeypatch):
    def stop(chunk):
        raise KeyboardInterrupt

    monkeypatch.setattr("criblab.sim.running.runner.play_chunk", stop)
    with pytest.raises(Interrupted, match="No game had been played yet") as stopped:
        match("schell", "folk", games=9000, workers=1, out="run")
    assert stopped.value.result is None


def test_a_run_that_stopped_before_any_checkpoint_says_so(plugin, criblab):
    broken = plugin("def discard(view): pass\ndef play(view): pass")
    assert criblab("match", broken, "folk", "--out", "run").status == 1
    assert "stopped before its first checkpoint" in criblab("resume", "run").err


def test_a_report_of_the_wrong_file_is_put_right(criblab):
    match("schell", "folk", games=10, seed=1, out="run")
    assert "--format csv" in criblab("report", "run", "--out", "tables.csv").err
    assert "it is a file" in criblab("report", "run/manifest.json").err


@pytest.mark.slow
def test_a_full_disk_leaves_the_last_checkpoint(criblab, here):
    resource = pytest.importorskip("resource")
    arguments = ["match", "random", "schell", "--seed", "1", "--json", "--games"]
    unbroken = criblab(*arguments, 9000).json
    criblab(*arguments, 10, "--out", "run")
    before = contents("run")

    def limit_file_size():
        size = (here / "run/tallies.json").stat().st_size
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    running = start("resume", "run", "--games", "9000", preexec_fn=limit_file_size)
    _, err = running.communicate(timeout=120)
    assert (running.returncode, err.startswith("Error: Cannot write run/tallies.json")) == (1, True)
    assert err.endswith("To continue: criblab resume run --games 9000\n")
    assert contents("run") == before
    assert criblab("resume", "run", "--games", 9000, "--json").json == unbroken


@pytest.mark.slow
@pytest.mark.parametrize(
    "options", ["", "--rules partners --first-deal cut", "--best-of 3 --overlook 0.1"]
)
def test_extending_a_finished_run(options, criblab, here):
    arguments = ["match", "random", "folk", "--seed", 1, *options.split(), "--out"]
    criblab(*arguments, "whole", "--games", 3000)
    criblab(*arguments, "run", "--games", 2)
    assert criblab("resume", "run", "--games", "3k").status == 0
    assert (here / "run/tallies.json").read_bytes() == (here / "whole/tallies.json").read_bytes()
    assert "not shrink" in criblab("resume", "run", "--games", 10).err


def edit(name, old, new):
    def change():
        text = Path(name).read_text()
        assert old in text
        Path(name).write_text(text.replace(old, new, 1))

    return change


def truncate(pattern):
    def change():
        path = next(Path().glob(pattern))
        path.write_bytes(path.read_bytes()[:-20])

    return change


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (truncate("run/tallies.json"), "tallies.json has been cut short or altered"),
        (truncate("run/manifest.json"), "manifest.json has been cut short or altered"),
        (truncate("run/rows/games/*"), ".parquet has been cut short or altered"),
        (lambda: next(Path().glob("run/rows/games/*")).unlink(), "are missing"),
        (edit("run/tallies.json", '"played":20', '"played":22'), "tallies.json has been cut"),
        (edit("run/manifest.json", '"seed": 1', '"seed": 2'), "manifest.json has been cut"),
        (
            edit("run/manifest.json", f'"format": {FORMAT}', '"format": 99'),
            "format 99, from a newer",
        ),
        (lambda: Path("run/tallies.json").unlink(), "Cannot read run/tallies.json"),
        (
            edit("mine.py", "return view.hand[:2]", "return view.hand[:2]  # a"),
            "mine.py has changed since this run was stored, in its file mine.py",
        ),
        (
            edit("slot.txt", "0", "-1"),
            "mine.py has changed since this run was stored, in its file slot.txt",
        ),
    ],
)
def test_what_cannot_be_trusted_is_refused_and_left_alone(change, cause, plugin, criblab):
    plugin("0", "slot.txt")
    plugin("""
        SLOT = int(open("slot.txt").read())
        def discard(view):
            return view.hand[:2]
        def play(view):
            return view.legal[SLOT]
    """)
    match("schell", "mine.py", games=20, seed=1, out="run", keep="games")
    change()
    before = contents("run")
    ran = criblab("resume", "run", "--games", 40)
    assert (ran.status, ran.err.count("\n")) == (2, 1)
    assert cause in ran.err
    assert contents("run") == before


@pytest.mark.slow
def test_opening_and_reporting_run_no_code_of_the_players(plugin, here, criblab):
    match(plugin(PLUGIN), "schell", games=10, seed=1, out="run")
    plugin("open('ran', 'w')")
    assert criblab("report", "run").status == 0
    assert open_run("run").games == 10
    assert not (here / "ran").exists()


@pytest.mark.slow
def test_a_notebooks_players_resume_by_being_passed_again(here):
    class Mine:
        def __init__(self, slot):
            self.slot = slot

        def discard(self, view):
            return view.hand[:2]

        def play(self, view):
            return view.legal[self.slot]

    def stop_early(done, total):
        if done > 50:
            raise KeyboardInterrupt

    with pytest.raises(Interrupted) as stop:
        match(Mine(0), "schell", games=9000, seed=1, out="run", progress=stop_early, workers=1)
    assert stop.value.result.games == open_run("run").games < 9000
    with pytest.raises(InputError, match="pass the run's players again"):
        resume("run")
    with pytest.raises(InputError, match="in its code or settings"):
        resume("run", players=[Mine(-1), "schell"])
    unbroken = match(Mine(0), "schell", games=9000, seed=1, workers=1)
    assert resume("run", players=[Mine(0), "schell"], workers=1).to_json() == unbroken.to_json()


def test_a_run_opens_after_a_change_of_line_endings(here):
    wanted = match("schell", "folk", games=10, seed=1, out="run").to_json()
    for name in store.MANIFEST, store.TALLIES:
        (here / "run" / name).write_bytes(
            (here / "run" / name).read_bytes().replace(b"\n", b"\r\n")
        )
    assert open_run("run").to_json() == wanted
