import gc
import os

from joblib.externals.loky import process_executor

from criblab.reports import match
from criblab.sim.running.workers import Workers


def test_mapped_tables_do_not_count_as_a_leak():
    def limit():
        from joblib.externals.loky import process_executor

        return os.getpid(), process_executor._MAX_MEMORY_LEAK_SIZE

    [(pid, in_worker)] = Workers(2)._map(limit, [()])
    assert pid != os.getpid()
    # The setting is loky's own, and private: this fails if it is ever renamed.
    assert process_executor._MAX_MEMORY_LEAK_SIZE < 500e6 < in_worker


def test_playing_leaves_the_garbage_collector_as_it_was():
    usual = gc.get_threshold()
    match("schell", "greedy", games=10, seed=1, workers=1)
    assert gc.get_threshold() == usual
