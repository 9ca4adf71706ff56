"""Playing chunks on joblib: on a pool of the run's own, or on a backend that the user has set."""

import os
import threading
import uuid
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from typing import Any, TypeVar

import joblib

from ..engine.entrants import Entrant
from ..game.errors import RunFailure
from ..kernels.private_apis import ready_numba
from ..plugins.recipes import close_variants
from .chunks import Chunk, ChunkResult, play_chunk
from .dispatch import FutureBackend, in_order, remotely
from .processes import Stopper, process_pool, unless_stopped

T = TypeVar("T")
R = TypeVar("R")

# Workers are slow to start, so a thread keeps its last pool this long if no plugin has run in it.
IDLE_SECONDS = 300
_idle = threading.local()


def _configured() -> tuple[Any, int | None]:
    """The backend and `n_jobs` of an enclosing `joblib.parallel_config`, where they are set."""
    with joblib.parallel_config() as config:
        backend, n_jobs = config["backend"], config["n_jobs"]
    # `n_jobs=None` is joblib's way to say 1, as it does inside a worker of the user's `Parallel`.
    n_jobs = 1 if n_jobs is None else n_jobs
    return (
        backend if isinstance(backend, joblib.ParallelBackendBase) else None,
        n_jobs if isinstance(n_jobs, int) else None,
    )


def usable_cores() -> int:
    """How many processes of this machine to use: `parallel_config`'s `n_jobs`, or all cores."""
    n_jobs = _configured()[1] or -1
    return n_jobs if n_jobs > 0 else max(joblib.cpu_count() + 1 + n_jobs, 1)


def local_workers(count: int | None) -> "Workers":
    """The workers for a run without a scheduler. `count` overrules joblib's `n_jobs`."""
    backend, n_jobs = _configured()
    if backend and count != 1:
        return BackendWorkers(backend, backend.effective_n_jobs(count or n_jobs or -1))
    return Pool(count or usable_cores(), wanted=bool(count or n_jobs))


def _warm_up() -> None:
    from ..observers import match_tallies  # noqa: F401

    ready_numba()


def _play(chunk: Chunk) -> ChunkResult:
    close_variants(but=[player.recipe for player in chunk.setup.players])
    return play_chunk(chunk)


class Workers:
    """Plays chunks in parallel, and returns their results in the order asked."""

    def __init__(self, count: int, wanted: bool) -> None:
        """If they are `wanted`, the user asked for them, so even a short run uses them."""
        self.count, self.wanted = count, wanted and count > 1
        self._plugins: set[str] = set()

    def add_players(self, players: Sequence[Entrant]) -> None:
        self._plugins |= {player.name for player in players if not player.built_in}

    def start(self) -> None:
        """Start any processes now, so that they load while this one gets ready."""

    def close(self) -> None:
        """Stop any processes that are the run's own."""

    def _map(self, function: Callable[[T], R], tasks: Iterable[T]) -> Generator[R, None, None]:
        raise NotImplementedError

    def map(self, function: Callable[[T], R], tasks: Iterable[T]) -> Generator[R, None, None]:
        try:
            yield from self._map(function, tasks)
        except BrokenExecutor as error:
            suspects = " or ".join(sorted(self._plugins))
            crashed = f", or was crashed by {suspects}" if suspects else ""
            raise RunFailure(
                f"A worker process died: it was killed or ran out of memory{crashed}."
            ) from error

    def play(self, chunks: Iterable[Chunk]) -> Generator[ChunkResult, None, None]:
        return self.map(_play, chunks)


class Pool(Workers):
    """Processes that one run has to itself."""

    def __init__(self, count: int, wanted: bool = True) -> None:
        super().__init__(count, wanted)
        self._key = os.getpid(), count  # a forked child cannot use its parent's pool
        self._pool: Any = None
        self._stopper: Stopper | None = None
        self._may_close = self._has_played = False
        self._unfinished: list[Future[Any]] = []

    def add_players(self, players: Sequence[Entrant]) -> None:
        """Plugins get new processes, which have today's folder, import path and modules."""
        if not self._plugins and not all(player.built_in for player in players):
            self.close()
        super().add_players(players)
        self._may_close |= any(player.may_close for player in players)

    def start(self) -> None:
        if self._pool is not None:
            return
        key, self._pool = vars(_idle).pop("pool", (None, None))
        if key == self._key and not self._plugins:
            with suppress(BrokenExecutor):  # one of them was killed while it was idle
                self._submit(os.getpid).result()
                return
        self._stopper = Stopper() if self._plugins else None
        self._pool = process_pool(self.count, _warm_up, IDLE_SECONDS, self._stopper)
        self._submit(os.getpid)  # Until this is done they count as busy, and closing kills them.

    def _submit(self, function: Callable[[], Any]) -> Future[Any]:
        future = self._pool.submit(unless_stopped, function)
        self._unfinished = [*(one for one in self._unfinished if not one.done()), future]
        return future

    def _map(self, function: Callable[[T], R], tasks: Iterable[T]) -> Generator[R, None, None]:
        self.start()
        self._has_played = True
        return in_order(function, tasks, FutureBackend(self._submit, self.count), self.count)

    def close(self) -> None:
        """Kill the processes if they are still busy. Otherwise let them end, or keep them."""
        pool, self._pool = self._pool, None
        if pool is None:
            return
        if self._stopper and self._may_close and self._has_played:
            self._stopper.stop(pool)
        elif not all(future.done() for future in self._unfinished):
            pool.shutdown(kill_workers=True)
        elif self._plugins:
            pool.shutdown(wait=False)
        else:
            _idle.pool = self._key, pool


class BackendWorkers(Workers):
    """The workers of the user's own joblib backend, which may be threads or other machines."""

    def __init__(self, backend: Any, count: int) -> None:
        super().__init__(count, wanted=True)
        self._backend, self._run = backend, uuid.uuid4().hex

    def _map(self, function: Callable[[T], R], tasks: Iterable[T]) -> Generator[R, None, None]:
        return remotely(function, tasks, self._backend, self.count, self._run)
