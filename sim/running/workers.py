"""Playing chunks on this machine's cores. A run has its pool of processes to itself."""

import os
import threading
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

from ..game.errors import RunFailure
from .processes import finished_in_order, process_pool
from .stopping import Stopper, unless_stopped

if TYPE_CHECKING:
    from ..engine.entrants import Entrant
    from .chunks import Chunk, ChunkResult

T = TypeVar("T")
R = TypeVar("R")

# Workers are slow to start, so a thread keeps its last pool this long if no plugin has run in it.
IDLE_SECONDS = 300
_idle = threading.local()


def usable_cores() -> int:
    from loky import cpu_count

    return cpu_count()


def _warm_up() -> None:
    from ..kernels.private_apis import ready_numba
    from ..observers import match_tallies  # noqa: F401

    ready_numba()


def _play(chunk: "Chunk") -> "ChunkResult":
    from ..plugins.recipes import close_variants
    from .chunks import play_chunk

    close_variants(but=[player.recipe for player in chunk.setup.players])
    return play_chunk(chunk)


class Workers:
    """Plays chunks on several processes, and returns their results in the order asked."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._key = os.getpid(), count  # a forked child cannot use its parent's pool
        self._plugins: set[str] = set()
        self._pool: Any = None
        self._stopper: Stopper | None = None
        self._may_close = self._has_played = False
        self._unfinished: list[Future[Any]] = []

    def add_players(self, players: Sequence["Entrant"]) -> None:
        """Plugins get new processes, which have today's folder, import path and modules."""
        plugins = {player.name for player in players if not player.built_in}
        if plugins and not self._plugins:
            self.close()
        self._plugins |= plugins
        self._may_close |= any(player.may_close for player in players)

    def start(self) -> None:
        """Start the processes now, so that they load while this one gets ready."""
        if self._pool is not None:
            return
        key, self._pool = vars(_idle).pop("pool", (None, None))
        if key == self._key and not self._plugins:
            with suppress(BrokenProcessPool):  # one of them was killed while it was idle
                self._submit(os.getpid).result()
                return
        self._stopper = Stopper() if self._plugins else None
        self._pool = process_pool(self.count, _warm_up, IDLE_SECONDS, self._stopper)
        self._submit(os.getpid)  # Until this is done they count as busy, and closing kills them.

    def _submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        future = self._pool.submit(unless_stopped, function, *arguments)
        self._unfinished = [*(one for one in self._unfinished if not one.done()), future]
        return future

    def play(self, chunks: Iterable["Chunk"]) -> Generator["ChunkResult", None, None]:
        return self.map(_play, chunks)

    def map(self, function: Callable[[T], R], tasks: Iterable[T]) -> Generator[R, None, None]:
        try:
            self.start()
            self._has_played = True
            futures = (self._submit(function, task) for task in tasks)
            for finished in finished_in_order(futures, self.count):
                yield from (future.result() for future in finished)
        except BrokenProcessPool as error:
            suspects = " or ".join(sorted(self._plugins))
            crashed = f", or was crashed by {suspects}" if suspects else ""
            raise RunFailure(
                f"A worker process died: it was killed or ran out of memory{crashed}."
            ) from error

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
