"""Workers on a Dask cluster, through joblib.

All that is sent is packed in bytes, which a worker opens only after comparing its criblab with
ours. So the scheduler never loads a plugin, and another version is named and not merely broken.
"""

import asyncio
import hashlib
import logging
import pickle
import sys
import time
import uuid
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import cloudpickle

from ..engine.entrants import Entrant
from ..game.errors import CriblabError, InputError, RunFailure
from ..plugins.players import forget
from ..storage.runs import our_version
from .bundles import pack, paths_at_home, unpack
from .chunks import Chunk, ChunkResult, play_chunk
from .workers import abandon

CONNECT_SECONDS, FIRST_WORKER_SECONDS = 5, 10
_DASK_LOGGERS = (
    *(f"distributed.{part}" for part in ("client", "core", "utils", "batched", "comm.tcp")),
    "tornado.application",
    "asyncio",
)


@cache
def build() -> str:
    """What must match between machines. The digest tells apart two checkouts of one version."""
    digest, top = hashlib.sha256(), Path(__file__).parents[1]
    for package in ("sim", "strategies", "reports"):
        for source in sorted((top / package).rglob("*.py"), key=Path.as_posix):
            digest.update(source.read_bytes().replace(b"\r\n", b"\n"))
    python = ".".join(map(str, sys.version_info[:2]))
    return f"criblab {our_version()} (build {digest.hexdigest()[:8]}) on Python {python}"


def _mismatch(worker: str, theirs: str, ours: str) -> InputError:
    return InputError(f"{worker} has {theirs}, but this is {ours}: install the same on every one.")


def _play_packed(ours: str, chunk: bytes) -> ChunkResult:
    if ours != build():  # a worker that joined after the first check
        return ChunkResult({}, 0, _mismatch("A worker", build(), ours))
    played = play_chunk(pickle.loads(chunk))
    if error := played.error:
        message = paths_at_home(str(error))
        if isinstance(error, InputError):  # a player that loaded at home
            message = f"On the cluster, {message}\n  Install what it needs on every worker."
        error.args = (message,)
    return played


def _unpack_all(ours: str, packed: bytes, folder: str) -> None:
    for luggage in pickle.loads(packed) if ours == build() else ():
        unpack(luggage, Path(folder))


@contextmanager
def _dask_hushed() -> Iterator[None]:
    """Dask's client logs tracebacks whenever work is abandoned. We name the cause ourselves."""

    def hush(record: logging.LogRecord) -> bool:
        return False

    with ExitStack() as stack:
        for name in _DASK_LOGGERS:
            logging.getLogger(name).addFilter(hush)
            stack.callback(logging.getLogger(name).removeFilter, hush)
        yield


async def _who_answers(address: str) -> str:
    from distributed import Security, rpc

    security = Security().get_connection_args("client")
    async with rpc(address, timeout=CONNECT_SECONDS, connection_args=security) as server:
        identity: Any = await asyncio.wait_for(server.identity(), CONNECT_SECONDS)
    return identity["type"]


def _connect(address: str) -> Any:
    """Ask first who is there: a Client would wait for ever on a port that is not a scheduler's."""
    from distributed import Client

    try:
        with ThreadPoolExecutor(1) as thread:  # a notebook's own thread has a loop already
            found = thread.submit(asyncio.run, _who_answers(address)).result()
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
        with ExitStack() as stack:
            stack.enter_context(_dask_hushed())
            self._client = _connect(address)
            stack.callback(self._disconnect)
            with self._unless_lost():
                self.count = self._check_workers()
            self.close = stack.pop_all().close

    @contextmanager
    def _unless_lost(self) -> Iterator[None]:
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
        for worker, theirs in self._client.run(build, on_error="return").items():
            if theirs != build():
                has = theirs if isinstance(theirs, str) else f"no usable criblab ({theirs})"
                raise _mismatch(f"The worker {worker}", has, build())
        return sum(threads.values())

    def expect(self, players: Sequence[Entrant]) -> None:
        """Have every worker, present or yet to join, unpack these players."""
        from distributed import WorkerPlugin

        new = {p.recipe.token: p for p in players if p.recipe and p.recipe.token not in self._sent}
        ours, packed, tokens = build(), cloudpickle.dumps([*map(pack, new.values())]), list(new)

        class Players(WorkerPlugin):
            def setup(self, worker: Any) -> None:
                _unpack_all(ours, packed, worker.local_directory)

            def teardown(self, worker: Any) -> None:
                forget(tokens)

        if new:
            self._plugins.append(name := f"criblab-{uuid.uuid4().hex}")
            with self._unless_lost():
                self._client.register_plugin(Players(), name=name)
            self._sent.update(new)

    def wake(self) -> None:
        pass

    def play(self, chunks: Iterable[Chunk]) -> Generator[ChunkResult, None, None]:
        from distributed import KilledWorker
        from joblib import Parallel, delayed, parallel_config

        played = None
        try:
            with self._unless_lost(), parallel_config("dask", client=self._client) as config:
                _report_lost_tasks(config["backend"])
                # If it counted only one worker, joblib would play the chunks here.
                config["backend"].effective_n_jobs = lambda n_jobs: max(self.count, 2)
                one_by_one: Any = {"return_as": "generator", "batch_size": 1}
                parallel: Any = Parallel(-1, pre_dispatch=str(2 * self.count + 2), **one_by_one)
                played = parallel(
                    delayed(_play_packed)(build(), cloudpickle.dumps(c)) for c in chunks
                )
            with self._unless_lost():
                for one in played:  # noqa: UP028  (`yield from` would close it before abandon)
                    yield one
        except KilledWorker as error:
            raise RunFailure("The same games killed one worker after another.") from error
        finally:
            abandon(played)

    def _disconnect(self) -> None:
        with suppress(Exception):
            for name in self._plugins if self._client.status == "running" else ():
                self._client.unregister_worker_plugin(name)
        with suppress(Exception):
            self._client.close(timeout=1)


def _report_lost_tasks(backend: Any) -> None:
    """joblib's backend never calls back for a task that Dask gives up on, and so would hang."""
    submit = backend.submit

    def submit_and_watch(task: Any, callback: Any) -> Any:
        future = submit(task, callback)
        future.add_done_callback(lambda done: done.exception() and callback(done.exception()))
        return future

    backend.submit = submit_and_watch
