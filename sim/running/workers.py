"""Worker processes, through joblib."""

import ctypes
import os
import signal
import sys
import threading
import time
import uuid
import warnings
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from ..game.errors import RunFailure

if TYPE_CHECKING:
    from ..engine.entrants import Entrant
    from .chunks import Chunk, ChunkResult

_PR_SET_PDEATHSIG = 1


def usable_cores() -> int:
    from joblib import cpu_count

    return cpu_count()


class Parent(NamedTuple):
    pid: int
    lasting: bool  # whether the thread that starts the workers lasts as long as its process

    @classmethod
    def here(cls) -> "Parent":
        return cls(os.getpid(), threading.current_thread() is threading.main_thread())


def start_worker(parent: Parent, generation: str) -> None:
    """Leave Ctrl-C to the parent, and never outlive it. A new `generation` gets new workers."""
    from joblib.externals.loky import process_executor

    def follow_parent() -> None:
        while os.getppid() == parent.pid:
            time.sleep(0.2)
        os._exit(1)

    # loky takes mapped tables for a leak, and would restart the worker with a warning.
    process_executor._MAX_MEMORY_LEAK_SIZE = 2 << 30
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=follow_parent, daemon=True).start()
    # That thread never runs while a plugin's C code holds the GIL. Linux can do the killing
    # itself, but does so as soon as the thread that started this process ends.
    if sys.platform == "linux" and parent.lasting:
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))


def _wake() -> None:
    from ..kernels.private_apis import ready_numba
    from ..observers import match_tallies  # noqa: F401

    ready_numba()


class Workers:
    """Plays chunks on several processes, and returns what they played in the order asked."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._generation = ""
        self._plugins: list[str] = []
        self._waking: Generator[Any, None, None] | None = None

    def expect(self, players: Sequence["Entrant"]) -> None:
        """Workers left from an earlier run may hold an older copy of a user's module."""
        self._plugins = sorted({player.name for player in players if not player.built_in})
        if self._plugins:
            self._generation = self._generation or uuid.uuid4().hex

    def _map(self, function: Any, tasks: Iterable[tuple[Any, ...]]) -> Generator[Any, None, None]:
        from joblib import Parallel, delayed, parallel_config

        start = {"initializer": start_worker, "initargs": (Parent.here(), self._generation)}
        with parallel_config("loky", inner_max_num_threads=1, **start):
            one_by_one: Any = {"return_as": "generator", "batch_size": 1, "max_nbytes": None}
            parallel: Any = Parallel(self.count, **one_by_one)
            return parallel(delayed(function)(*task) for task in tasks)

    def wake(self) -> None:
        """Start the processes now, so that they load while this one gets ready."""
        self._waking = self._waking or self._map(_wake, [()] * self.count)

    def play(self, chunks: Iterable["Chunk"]) -> Generator["ChunkResult", None, None]:
        from .chunks import play_chunk

        played = None
        try:
            list(self._waking or ())
            played = self._map(play_chunk, ((chunk,) for chunk in chunks))
            for one in played:  # noqa: UP028  (`yield from` would close it before abandon does)
                yield one
        except BrokenProcessPool as error:
            crashed = f", or was crashed by {' or '.join(self._plugins)}" * bool(self._plugins)
            raise RunFailure(
                f"A worker process died: it was killed or ran out of memory{crashed}."
            ) from error
        finally:
            abandon(played)

    def close(self) -> None:
        abandon(self._waking)


def abandon(results: Generator[Any, None, None] | None) -> None:
    """Kill the workers if they are still busy. joblib would warn of the unused results."""
    if results:
        with warnings.catch_warnings(), suppress(BrokenProcessPool):
            warnings.simplefilter("ignore")
            results.close()
