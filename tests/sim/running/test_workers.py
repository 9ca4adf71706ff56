import gc
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import psutil
import pytest

from criblab.reports import match
from criblab.sim import PluginError
from criblab.sim.running import chunks
from criblab.sim.running.processes import BACKLOG, finished_in_order, process_pool
from criblab.sim.running.workers import Workers

PLUGIN = "def discard(view): return view.hand[:2]\ndef play(view): return view.legal[0]"


def python(code, said=""):
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=300)
    assert (ran.returncode, ran.stderr) == (0, said)
    return ran.stdout


def finished(value):
    (future := Future()).set_result(value)
    return future


def test_tasks_are_submitted_only_as_far_ahead_as_keeps_the_workers_busy():
    submitted = []

    def tasks():
        while True:
            submitted.append(Future() if submitted else finished(0))
            yield submitted[-1]

    assert next(finished_in_order(tasks(), workers=3)) == submitted[:1]
    assert len(submitted) == 6


def test_a_slow_task_holds_back_the_results_but_not_the_work():
    slow, count = Future(), 3 * BACKLOG

    def tasks():
        yield slow
        for k in range(1, count):
            if k == BACKLOG - 1:
                slow.set_result(0)
            yield finished(k)

    lists = list(finished_in_order(tasks(), workers=1))
    assert [future.result() for some in lists for future in some] == list(range(count))
    assert len(lists[0]) == BACKLOG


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
    workers = Workers(1)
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
