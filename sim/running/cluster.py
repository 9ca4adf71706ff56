"""Playing chunks on a Dask cluster."""

import logging
import re
import time
import uuid
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from typing import Any

from ..engine.entrants import Entrant
from ..game.errors import CriblabError, InputError, RunFailure
from ..kernels.allocator import tune_malloc
from ..plugins.players import recipe_of
from ..plugins.recipes import forget, receive_large_files
from .chunks import Chunk, ChunkResult, play_chunk
from .dispatch import FutureBackend, build_id, mismatch, remotely

CONNECT_SECONDS, FIRST_WORKER_SECONDS = 5, 10
_DASK_LOGGERS = (
    *(f"distributed.{part}" for part in ("client", "core", "utils", "batched", "comm.tcp")),
    "tornado.application",
    "asyncio",
)


def _play(chunk: Chunk) -> ChunkResult:
    tune_malloc()
    result = play_chunk(chunk)
    if error := result.error:
        # A file's temporary copy is named as its author knows it.
        message = re.sub(r"(?<=\n  at ).*?criblab-files-\w+", "", str(error))
        if isinstance(error, InputError):  # the player did load on the user's machine
            message = f"On the cluster, {message}\n  Install what it needs on every worker."
        error.args = (message,)
    return result


def _receive_all(ours: str, players: list[bytes]) -> None:
    for player in players if ours == build_id() else ():
        receive_large_files(player)


@contextmanager
def _dask_logs_silenced() -> Iterator[None]:
    """Dask's client logs tracebacks whenever work is cancelled. We name the cause ourselves."""

    def drop(record: logging.LogRecord) -> bool:
        return False

    with ExitStack() as stack:
        for name in _DASK_LOGGERS:
            logging.getLogger(name).addFilter(drop)
            stack.callback(logging.getLogger(name).removeFilter, drop)
        yield


async def _server_type(address: str) -> str:
    import asyncio

    from distributed import Security, rpc

    security = Security().get_connection_args("client")
    async with rpc(address, timeout=CONNECT_SECONDS, connection_args=security) as server:
        identity: Any = await asyncio.wait_for(server.identity(), CONNECT_SECONDS)
    return identity["type"]


def _connect(address: str) -> Any:
    """Ask first who is there: a Client would wait for ever on a port that is not a scheduler's."""
    import asyncio

    from distributed import Client

    try:
        with ThreadPoolExecutor(1) as thread:  # a notebook's own thread has a loop already
            found = thread.submit(asyncio.run, _server_type(address)).result()
        if found == "Scheduler":
            return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        why = f"that is a {found.lower()}"
    except OSError:
        why = "nothing answered"
    except (ValueError, TypeError) as error:
        why = str(error)
    except Exception:
        why = "something else answered"
    raise InputError(f"Cannot reach a Dask scheduler at {address}: {why}.")


class Cluster:
    """Plays chunks on a cluster, as `Workers` does on this machine."""

    def __init__(self, address: str) -> None:
        if not find_spec("distributed"):
            raise InputError("A scheduler needs Dask: install criblab's `cluster` extra.")
        self.address, self._plugins, self._sent = address, [], set()
        self._run = uuid.uuid4().hex
        with ExitStack() as stack:
            stack.enter_context(_dask_logs_silenced())
            self._client = _connect(address)
            stack.callback(self._disconnect)
            with self._reporting_loss():
                self.count = self._check_workers()
            self.close = stack.pop_all().close

    @contextmanager
    def _reporting_loss(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            gone = self._client.status != "running" and not isinstance(error, CriblabError)
            if gone or isinstance(error, CancelledError | OSError):
                raise RunFailure(f"The Dask scheduler at {self.address} was lost.") from error
            raise

    def _check_workers(self) -> int:
        deadline = time.monotonic() + FIRST_WORKER_SECONDS
        while not (threads := self._client.nthreads()):
            if time.monotonic() > deadline:
                raise InputError(f"The Dask scheduler at {self.address} has no workers.")
            time.sleep(0.1)
        for worker, theirs in self._client.run(build_id, on_error="return").items():
            if theirs != build_id():
                has = theirs if isinstance(theirs, str) else f"no usable criblab ({theirs})"
                raise mismatch(f"The worker {worker}", has, build_id())
        return sum(threads.values())

    def add_players(self, players: Sequence[Entrant]) -> None:
        """Have every worker, present or yet to join, receive these players."""
        from distributed import WorkerPlugin

        new = {p.recipe.token: p for p in players if p.recipe and p.recipe.token not in self._sent}
        packed = [recipe_of(player).with_large_files() for player in new.values()]
        ours, tokens = build_id(), list(new)

        class Players(WorkerPlugin):
            def setup(self, worker: Any) -> None:
                _receive_all(ours, packed)

            def teardown(self, worker: Any) -> None:
                forget(tokens)

        if new:
            self._plugins.append(name := f"criblab-{uuid.uuid4().hex}")
            with self._reporting_loss():
                self._client.register_plugin(Players(), name=name)
            self._sent.update(new)

    def start(self) -> None:
        """A cluster's workers are running already."""

    def play(self, chunks: Iterable[Chunk]) -> Generator[ChunkResult, None, None]:
        from distributed import KilledWorker

        backend = FutureBackend(self._client.get_executor(pure=False).submit, self.count)
        try:
            with self._reporting_loss():
                yield from remotely(_play, chunks, backend, self.count, self._run)
        except KilledWorker as error:
            raise RunFailure("The same games killed one worker after another.") from error

    def _disconnect(self) -> None:
        with suppress(Exception):
            for name in self._plugins if self._client.status == "running" else ():
                self._client.unregister_worker_plugin(name)
        with suppress(Exception):
            self._client.close(timeout=1)
