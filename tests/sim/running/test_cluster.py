"""Against a real Dask scheduler and workers, on loopback."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
import pytest

from criblab.reports import match, open_run, review
from criblab.sim import CriblabError, InputError

distributed = pytest.importorskip("distributed", reason="the cluster extra is not installed")

PLUGIN = """
    import os, pathlib
    from helpers import choose
    SLOT = int((pathlib.Path(__file__).parent / "data/slot.txt").read_text())
    def discard(view):
        if "ON_CLUSTER" in os.environ:
            assert "my plugins" in __file__
            if view.game == 3000 and not os.path.exists("../victim"):
                pathlib.Path("../victim").write_text(str(os.getpid()))
                os.kill(os.getpid(), 9)
        return view.rng.sample(view.hand, 2)
    def play(view):
        return choose(view.legal, SLOT)
"""


class Dask:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        file = folder / "scheduler.json"
        self.scheduler = self.start(
            "scheduler", "--port=0", f"--scheduler-file={file}", "--dashboard-address=127.0.0.1:0"
        )
        deadline = time.monotonic() + 120
        while not (file.exists() and file.read_text().endswith("}")):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        self.address = json.loads(file.read_text())["address"]

    def start(self, role, *options, **environment):
        home = self.folder / f"{role}-{len(self.processes)}"
        home.mkdir(parents=True)
        command = [
            sys.executable,
            "-m",
            f"distributed.cli.dask_{role}",
            "--host=127.0.0.1",
            "--no-dashboard",
        ]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(home)} | environment
        self.processes.append(
            subprocess.Popen([*command, *options], cwd=home, env=environment, **quiet)
        )
        return self.processes[-1]

    def add_workers(self, count, **environment):
        options = self.address, "--nthreads=1", "--no-nanny", "--dashboard-address=127.0.0.1:0"
        with distributed.Client(self.address, set_as_default=False) as client:
            wanted = len(client.nthreads()) + count
            workers = [self.start("worker", *options, **environment) for _ in range(count)]
            client.wait_for_workers(wanted, timeout=120)
        return workers


@pytest.fixture
def dask(tmp_path_factory):
    cluster = Dask(tmp_path_factory.mktemp("cluster"))
    yield cluster
    for process in cluster.processes:
        process.kill()
        process.wait()


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_local_result(dask, plugin, here, criblab):
    workers = dask.add_workers(2, ON_CLUSTER=str(here))
    plugin("def choose(cards, slot):\n    return cards[slot]", "my plugins/helpers.py")
    plugin("-1", "my plugins/data/slot.txt")
    line = [
        "match",
        plugin(PLUGIN, "my plugins/mine.py"),
        "schell",
        "-n",
        6000,
        "--seed",
        1,
        "--keep",
        "deals",
    ]
    local = criblab(*line, "--json", "--out", "local", "--workers", 1).json
    assert criblab(*line, "--json", "--out", "far", "--scheduler", dask.address).json == local
    assert sorted(worker.poll() or 0 for worker in workers) == [-signal.SIGKILL, 0]
    assert (here / "far/tallies.json").read_bytes() == (here / "local/tallies.json").read_bytes()
    assert open_run("far").rows("deals").collect().equals(open_run("local").rows("deals").collect())

    class Notebook:
        def discard(self, view):
            return view.hand[:2]

        def play(self, view):
            assert view.game < 500 or "ON_CLUSTER" in os.environ  # one worker is still a cluster
            return view.legal[0]

    assert match(Notebook(), "schell", games=1000, scheduler=dask.address).games == 1000

    unsendable = Notebook()
    unsendable.lock = threading.Lock()
    with pytest.raises(InputError, match="Notebook cannot be sent"):
        match(unsendable, "schell", games=100, scheduler=dask.address)

    study = {"strategy": "greedy", "games": 3000, "seed": 1}
    assert review(**study, scheduler=dask.address).to_json() == review(**study).to_json()

    def kill_scheduler(done, total):
        if done > 20_000:
            dask.scheduler.kill()

    with pytest.raises(CriblabError, match="was lost"):
        match(
            "schell",
            "folk",
            games="1e9",
            scheduler=dask.address,
            progress=kill_scheduler,
            out="cut",
        )
    assert open_run("cut").games > 20_000


@pytest.mark.slow
def test_a_failure_on_the_cluster_is_told_in_the_users_terms(dask, plugin):
    dask.add_workers(1, ON_CLUSTER="yes")
    fault = "'ON_CLUSTER' in os.environ and __import__('nothing_here')"
    body = """
        import os
        {}
        def discard(view): return view.hand[:2]
        def play(view):
            {}
            return view.legal[0]
    """

    def told(source):
        line = ["match", plugin(source), "folk", "-n", "1M", "--scheduler", dask.address]
        command = [sys.executable, "-m", "criblab.scripts", *line, "--out", "run", "--overwrite"]
        ran = subprocess.run(command, capture_output=True, text=True, timeout=120)
        assert "Traceback" not in ran.stderr, ran.stderr
        assert "distributed" not in ran.stderr, ran.stderr
        return ran.stderr

    said = told(body.format(fault, "pass"))
    assert "Error: On the cluster, mine.py failed to load: ModuleNotFoundError" in said
    assert "\n  at mine.py, line 5" in told(body.format("", fault))  # as a local run names it
    killing = f"'ON_CLUSTER' in os.environ and os.kill({dask.scheduler.pid}, 9)"
    said = told(body.format(killing, "pass"))
    assert said.endswith(f"was lost. To continue: criblab resume run --scheduler {dask.address}\n")


PACKAGE = """
    import os, pathlib
    from pkg.cards import LOG
    def log(what):
        with open(LOG, "a") as file:
            file.write(f"{what} {os.getpid()}\\n")
    class Bot:
        def __init__(self):
            log("open")
        def discard(self, view):
            return view.ask("other.py")
        def play(self, view):
            from . import late
            return view.legal[late.SLOT]
        def close(self):
            log("close")
"""


@pytest.mark.slow
def test_a_package_goes_to_the_cluster_as_it_was_and_is_closed_there(dask, plugin, here):
    [worker] = dask.add_workers(1)
    for player in "pkg/agents.py:Bot", "pkg.agents:Bot":
        plugin(PACKAGE, "pkg/agents.py")
        plugin(f"LOG = {str(here / 'log')!r}", "pkg/cards.py")
        plugin("SLOT = -1", "pkg/late.py")
        beside = "pkg/other.py" if "/" in player else "other.py"
        plugin("def discard(view):\n    return view.hand[1:3]", beside)
        local = match(player, "greedy", games=200, seed=1, workers=1).to_json()
        (here / "log").unlink()

        def remove(*_):
            for file in here.rglob("*.py"):
                file.unlink()

        far = match(player, "greedy", games=200, seed=1, scheduler=dask.address, progress=remove)
        assert far.to_json() == local
        lines = [f"{what} {pid}" for what in ("open", "close") for pid in (os.getpid(), worker.pid)]
        assert sorted((here / "log").read_text().splitlines()) == sorted(lines)


@pytest.mark.slow
def test_a_worker_with_another_version_is_refused(dask, plugin, here):
    plugin("import criblab.sim\ncriblab.sim.__version__ = '0.0.1'\n", "old/sitecustomize.py")
    dask.add_workers(1, PYTHONPATH=str(here / "old"))
    with pytest.raises(
        InputError, match=r"worker tcp://127.0.0.1:\d+ has criblab 0.0.1"
    ) as refusal:
        match("schell", "folk", games=10, scheduler=dask.address)
    with pytest.raises(InputError, match="that is a worker"):
        match("schell", "folk", games=10, scheduler=str(refusal.value).split()[2])


def test_an_unreachable_scheduler(criblab, here, monkeypatch):
    monkeypatch.setattr("criblab.sim.running.cluster.CONNECT_SECONDS", 0.5)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        ran = criblab("match", "schell", "folk", "--scheduler", address, "--out", "run")
    assert (ran.status, ran.err) == (
        2,
        f"Error: Cannot reach a Dask scheduler at {address}: nothing answered.\n",
    )
    assert not (here / "run/manifest.json").exists()


@pytest.mark.parametrize("reply", [b"", b"HTTP/1.1 400 Bad Request\r\n\r\n"])
def test_a_port_that_is_not_a_schedulers(reply, criblab, monkeypatch):
    monkeypatch.setattr("criblab.sim.running.cluster.CONNECT_SECONDS", 0.5)
    callers = []

    def answer():
        callers.append(server.accept()[0])
        callers[0].sendall(reply)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=answer, daemon=True).start()
        address = f"127.0.0.1:{server.getsockname()[1]}"
        ran = criblab("match", "schell", "folk", "--scheduler", address)
    callers[0].close()
    assert (ran.status, ran.err.count("\n")) == (2, 1)
    assert f"Cannot reach a Dask scheduler at {address}" in ran.err


@pytest.mark.slow
def test_the_manuals_command_starts_a_single_threaded_worker_for_each_core(dask):
    from dask.system import CPU_COUNT

    page = (Path(__file__).parents[3] / "docs/guides/storing.md").read_text("utf-8")
    options = re.search(r"dask worker \S+ (.*)", page)[1].split()
    local = "--dashboard-address=127.0.0.1:0"
    nanny = psutil.Process(dask.start("worker", dask.address, local, *options).pid)
    try:
        with distributed.Client(dask.address, set_as_default=False) as client:
            client.wait_for_workers(CPU_COUNT, timeout=600)
            assert list(client.nthreads().values()) == [1] * CPU_COUNT
    finally:
        for worker in nanny.children(recursive=True):
            worker.kill()


EXAMPLES = Path(__file__).parents[3] / "examples"
# With this, every process notes each compiled function that it calls.
NOTING = """
def prepare(rules):
    import os
    from criblab.sim.plugins.worth.compiler.compiled import CompiledWorth

    def noting(self, view, *others, usual=CompiledWorth.narrow):
        with open(LOG, "a") as log:
            log.write(f"{os.getpid()} {type(view).__name__}\\n")
        return usual(self, view, *others)

    if CompiledWorth.narrow.__name__ == "narrow":
        CompiledWorth.narrow = noting
"""
# As in a notebook, the cell is run in `__main__`, and its text is only in `linecache`.
NOTEBOOK = """
import json, linecache, os, sys
from criblab.reports import match
from criblab.sim.storage.writing import tallies_json

def play(cell, address):
    linecache.cache["<cell 1>"] = len(cell), None, cell.splitlines(True), "<cell 1>"
    exec(compile(cell, "<cell 1>", "exec"), globals())
    ways = {"here": {"workers": 1}, "workers": {"workers": 2}, "cluster": {"scheduler": address}}
    found = {}
    for form, player in ("file", "mine.py"), ("cell", sys.modules["__main__"]):
        for way, options in ways.items():
            open("mine.py", "w").write(cell)
            edit = lambda *_: open("mine.py", "w").write("edited")
            result = match(player, "greedy", games=2000, seed=1, progress=edit, **options)
            away = {view for pid, view in map(str.split, open(LOG)) if int(pid) != os.getpid()}
            os.remove(LOG)
            part = result.run.parts["match"]
            found[f"{form} {way}"] = sorted(away), part.notes, tallies_json(part.tallies)
    print(json.dumps(found))

globals().pop("play")(*sys.argv[1:])
"""


@pytest.mark.slow
@pytest.mark.parametrize("example", ["careful_worth.py", "champion_veto.py"])
def test_a_worth_plugin_in_a_file_or_a_cell_is_compiled_wherever_it_is_sent(example, dask, here):
    dask.add_workers(1)
    cell = f"{(EXAMPLES / example).read_text()}\nLOG = {str(here / 'log')!r}\n{NOTING}"
    command = [sys.executable, "-c", NOTEBOOK, cell, dask.address]
    ran = subprocess.run(command, capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (0, "")
    found = json.loads(ran.stdout)
    for name, (compiled_elsewhere, notes, games) in found.items():
        wanted = [] if name.endswith("here") else ["DiscardView", "PlayView"]
        assert (compiled_elsewhere, notes) == (wanted, []), name
        assert games == found["file here"][2], name
