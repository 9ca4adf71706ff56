import gc
import os
import signal
import subprocess
import sys
import threading
import time
import warnings
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import closing
from itertools import count

import joblib
import numpy as np
import psutil
import pytest

from criblab.reports import match
from criblab.sim import PluginError
from criblab.sim.running import chunks
from criblab.sim.running.dispatch import FutureBackend, in_order
from criblab.sim.running.processes import BACKLOG, process_pool
from criblab.sim.running.workers import BackendWorkers, Pool, local_workers

PLUGIN = "def discard(view): return view.hand[:2]\ndef play(view): return view.legal[0]"


def python(code, said=""):
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=300)
    assert (ran.returncode, ran.stderr) == (0, said)
    return ran.stdout


def test_tasks_are_submitted_only_as_far_ahead_as_keeps_the_workers_busy():
    submitted = []

    def submit(function):
        submitted.append(future := Future())
        if len(submitted) == 6:
            submitted[0].set_result(["first"])
        return future

    results = in_order(str, count(), FutureBackend(submit, 3), 3)
    with warnings.catch_warnings(action="error"), closing(results):
        assert next(results) == "first"
    assert 6 <= len(submitted) <= 9  # joblib reads one task ahead for each worker.


def test_a_slow_task_holds_back_the_results_and_only_so_much_work():
    started, enough = [], threading.Event()

    def task(k):
        started.append(k)
        if k == 2 * BACKLOG - 1:
            enough.set()
        assert k or enough.wait(60)
        return k

    with ThreadPoolExecutor(2) as pool:
        results = in_order(task, range(5 * BACKLOG), FutureBackend(pool.submit, 2), 2)
        assert (next(results), len(started)) == (0, 2 * BACKLOG)
        assert list(results) == list(range(1, 5 * BACKLOG))


def test_a_task_that_cannot_be_submitted_ends_the_wait():
    def submit(function):
        if next(submitted) == 9:
            raise BrokenExecutor
        return pool.submit(function)

    submitted = count()
    with ThreadPoolExecutor(2) as pool, pytest.raises(BrokenExecutor):
        list(in_order(time.sleep, [0.002] * 20, FutureBackend(submit, 2), 2))


class Counting(FutureBackend):
    """A user's own backend, of threads."""

    def __init__(self, pool):
        super().__init__(lambda task: self.tasks.append(task) or pool.submit(task), 3)
        self.tasks = []


REMEMBERS = """
    import time
    def discard(view):
        global game
        game = view.game
        time.sleep(0)
        assert game == view.game, "another thread is using this player"
        return view.hand[:2]
    def play(view):
        return view.legal[0]
"""


@pytest.mark.parametrize(("player", "games"), [("folk", 300_000), ("mine.py", 600)])
@pytest.mark.slow
def test_a_users_own_backend_plays_the_chunks_to_the_same_result(player, games, plugin):
    plugin(REMEMBERS)
    with ThreadPoolExecutor(3) as pool, joblib.parallel_config(backend := Counting(pool)):
        alone = match(player, "schell", games=games, seed=1, workers=1)
        assert not backend.tasks
        assert match(player, "schell", games=games, seed=1).to_json() == alone.to_json()
    assert len(backend.tasks) > 1


@pytest.mark.parametrize(
    ("config", "workers", "expected"),
    [
        ({}, None, (Pool, joblib.cpu_count(), False)),
        ({"n_jobs": 3}, None, (Pool, 3, True)),
        ({"n_jobs": 1}, None, (Pool, 1, False)),
        ({"n_jobs": -1000}, None, (Pool, 1, False)),
        ({"n_jobs": 3}, 5, (Pool, 5, True)),
        ({"backend": "threading", "n_jobs": 3}, None, (BackendWorkers, 3, True)),
        ({"backend": "threading", "n_jobs": 3}, 4, (BackendWorkers, 4, True)),
        ({"backend": "threading", "n_jobs": 3}, 1, (Pool, 1, False)),
        ({"backend": "sequential"}, None, (BackendWorkers, 1, False)),
    ],
)
def test_the_option_overrules_joblibs_configuration(config, workers, expected):
    with joblib.parallel_config(**config):
        found = local_workers(workers)
    assert (type(found), found.count, found.wanted) == expected


def test_a_run_inside_the_users_parallel_loop_takes_one_core():
    loop = joblib.Parallel(2, "threading")
    assert loop(joblib.delayed(lambda: local_workers(None).count)() for _ in "ab") == [1, 1]


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["loky", "multiprocessing"])
def test_joblibs_own_backends_play_a_plugin(backend, plugin):
    plugin(f"import os\nopen(str(os.getpid()), 'w').close()\n{PLUGIN}")
    code = f"""if True:
        import joblib
        from criblab.reports import match
        alone = match("mine.py", "schell", games=3000, seed=1, workers=1).to_json()
        with joblib.parallel_config({backend!r}, n_jobs=2):
            assert match("mine.py", "schell", games=3000, seed=1).to_json() == alone
    """
    python(code)
    if backend == "loky":  # A forked worker has the plugin already.
        assert len([name for name in os.listdir() if name.isdigit()]) > 1


@pytest.mark.slow
def test_mapped_tables_do_not_count_as_a_leak():
    def grow():
        sys.tables = np.ones(400 << 20, np.uint8)
        time.sleep(1.5)  # loky looks at the memory once a second

    with process_pool(1, int) as pool:
        before = pool.submit(os.getpid).result()
        pool.submit(grow).result()
        assert pool.submit(os.getpid).result() == before


def worker_of_a_run(players=()):
    workers = Pool(1)
    workers.add_players(players)
    workers.start()
    pid = workers._submit(os.getpid).result()
    workers.close()
    return pid


@pytest.mark.slow
def test_a_pool_is_used_again_only_by_its_own_thread_and_without_plugins():
    class Plugin:
        name, built_in, may_close = "mine.py", False, False

    first = worker_of_a_run()
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(worker_of_a_run).result() != first
    assert worker_of_a_run() == first
    os.kill(first, signal.SIGKILL)
    while psutil.pid_exists(first):
        time.sleep(0.05)
    assert len({first, worker_of_a_run(), worker_of_a_run([Plugin]), worker_of_a_run()}) == 4


@pytest.mark.slow
def test_threads_play_at_once_on_workers_of_their_own(plugin):
    def play(workers):
        return match("mine.py", "schell", games=400, seed=1, workers=workers).to_json()

    plugin(PLUGIN)
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(play, [2, 2])) == [play(1)] * 2


@pytest.mark.slow
def test_a_thread_that_overruns_its_limit_leaves_another_threads_run_alone(plugin):
    def play(name, workers=2):
        return match(name, "schell", games=400, seed=1, workers=workers, time_limit=2).to_json()

    plugin(PLUGIN)
    plugin(f"{PLUGIN} if view.game < 399 else any(iter(lambda: 0, 1))", "loops.py")
    with ThreadPoolExecutor(2) as threads:
        sound, looping = (threads.submit(play, name) for name in ("mine.py", "loops.py"))
        with pytest.raises(PluginError, match="time limit of 2 s"):
            looping.result()
        assert sound.result() == play("mine.py", 1)


@pytest.mark.slow
def test_a_match_can_be_played_in_a_worker_of_the_users_own_pool():
    code = """if True:
        import multiprocessing
        from criblab.reports import match
        def play():
            return match("schell", "greedy", games=4000, seed=1, workers=2).games
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.apply(play))
    """
    said = "Note: workers changes nothing: a daemon process cannot start others.\n"
    assert python(code, said) == "4000\n"


def test_playing_leaves_the_garbage_collector_as_it_was():
    usual = gc.get_threshold()
    match("schell", "greedy", games=10, seed=1, workers=1)
    assert gc.get_threshold() == usual


def test_runs_that_overlap_leave_the_garbage_collector_as_it_was():
    usual = gc.get_threshold()
    runs = [chunks._less_garbage_collection() for _ in range(2)]
    for run in runs:
        run.__enter__()
    assert gc.get_threshold() > usual
    for run in runs:
        run.__exit__(None, None, None)
    assert gc.get_threshold() == usual


@pytest.mark.slow
def test_malloc_is_tuned_in_our_own_processes_alone():
    code = """if True:
        import contextlib, sys
        from criblab.reports import match
        from criblab.scripts.cli import main
        from criblab.sim.running.processes import process_pool

        def tuned():
            from criblab.sim.kernels.allocator import tune_malloc
            return tune_malloc.cache_info().currsize == 1

        match("schell", "greedy", games=10, seed=1, workers=1)
        assert not tuned()
        assert process_pool(1, int).submit(tuned).result()
        sys.argv[1:] = ["--version"]
        with contextlib.suppress(SystemExit):
            main()
        assert tuned()
    """
    python(code)
