"""A worker's task: play a range of games, batch by batch, and hand back their tallies."""

import gc
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from ..engine.batches import Observer, play_batch
from ..engine.entrants import Entrant
from ..engine.notes import collecting
from ..engine.records import Record, first_to_differ, record_games
from ..engine.revisions import at_revision
from ..engine.setup import Setup
from ..engine.time_limits import time_limit
from ..game.errors import CriblabError, PluginError
from ..game.paths import without_paths
from ..observers import tallies
from ..plugins.generators import seeding_on_demand
from ..plugins.loading import prepare
from ..storage.row_files import to_parquet
from . import probe
from .commands import replay_command
from .identity import Observed, observe

# Large enough to hide Python's overhead, and no power of two, whose rows would crowd into the
# same sets of the processor's cache.
BATCH = 60_480
# The built-in players need little memory for a game, and theirs hide that overhead better still.
BUILT_IN_BATCH = 2 * BATCH
# The most games at once for observers that hold on to every deal, which takes much more memory.
SMALL_BATCH = BATCH // 4
_GC_THRESHOLD = 100_000

MakeObserver = Callable[[Setup, int, int], Observer]

# Short chunks keep progress, Ctrl-C and checkpoints prompt, however slow a plugin is.
CHUNK_SECONDS = 0.3
GROWTH = 32  # at most, from one chunk to the next


def full_batch(players: Sequence[Entrant]) -> int:
    return BUILT_IN_BATCH if all(one.built_in for one in players) else BATCH


def fixed_batch(game: int) -> range:
    """The games that are always played together with this one, if a plugin is in the batch form.

    Its rounding may depend on its batch, so the batches depend on nothing but the games' numbers.
    They start small, for a slow plugin, and hold whole duplicate groups under any rules.
    """
    larger = 720, 2160, 4320, 8640, BATCH  # Each divides the next.
    size = max((size for size in larger if 2 * size <= game), default=240)
    return range(first := game - game % size, first + size)


class Chunk(NamedTuple):
    setup: Setup
    first: int
    count: int  # pyright: ignore[reportIncompatibleMethodOverride]
    observers: Sequence[MakeObserver]
    time_limit: float | None = None
    batch: int | None = None  # by default, the players' `full_batch`


class ChunkResult(NamedTuple):
    """A chunk's tallies, or what stopped it."""

    tallies: tallies.Tallies
    seconds: float
    error: CriblabError | None = None
    files: Mapping[str, bytes] = {}  # Parquet, by kind of row
    observed: Mapping[int, Observed] = {}  # of each plugin, by its place among the players
    notes: Sequence[str] = ()


@contextmanager
def _less_garbage_collection() -> Iterator[None]:
    """Plain views make thousands of short-lived tuples, and searching them for cycles is slow."""
    usual = gc.get_threshold()
    if not 0 < usual[0] < _GC_THRESHOLD:  # it is off, or another thread's run will put it back
        yield
        return
    gc.set_threshold(_GC_THRESHOLD)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@contextmanager
def playing(
    setup: Setup, first: int, count: int, limit: float | None = None
) -> Iterator[list[str]]:
    """Prepare the players for some games, and yield their notes, which may grow as they play.

    A plugin's failure inside is traced to one game, with the command that plays it again.
    """
    # A library's rounding also depends on its number of threads, which is one in a worker.
    threads = threadpool_limits(1) if has_batch_form(setup) else nullcontext()
    with threads, at_revision(setup.revision), time_limit(limit), _less_garbage_collection():
        notes = [(p.name, prepare(p.name, p.strategy(), setup.rules)) for p in setup.players]
        try:
            said = dict.fromkeys(_attributed(name, note) for name, note in notes if note)
            with collecting(list(said)) as all_notes:
                yield all_notes
        except PluginError as error:
            found = _bisect(setup, first, count, error)
            again = replay_command(setup, first if found.game is None else found.game, limit)
            label = "to see it again" if found.game is not None else "alone, it may not fail"
            message = f"{found}\n  {label}: {again}"
            raise PluginError(message, found.player, found.game) from found.__cause__


def has_batch_form(setup: Setup) -> bool:
    return any(player.in_batch_form for player in setup.players)


def _attributed(name: str, note: str) -> str:
    note = without_paths(note)
    return note if note.startswith(f"{name} ") else f"{name}: {note}"


def play_and_record(setup: Setup, first: int, count: int, limit: float | None) -> list[Record]:
    """Play some games for their records."""
    with playing(setup, first, count, limit):
        return record_games(setup, first, count)


def first_changed(setup: Setup, stored: list[Record]) -> str | None:
    """The name of a player who no longer plays a run's first games as they were recorded."""
    again = play_and_record(setup, 0, stored[-1]["game"] + 1, None)
    return None if again == stored else setup.players[first_to_differ(stored, again)].name


def _bisect(setup: Setup, first: int, count: int, error: PluginError) -> PluginError:
    """Halve a batch that failed as a whole until one game fails alone."""
    if error.game is not None or count == 1:
        return error
    for start, size in (first, count // 2), (first + count // 2, count - count // 2):
        try:
            play_batch(setup, start, size, [])
        except PluginError as smaller:
            return _bisect(setup, start, size, smaller)
    return error


def _observed(chunk: Chunk, first: int, count: int) -> list[Observer]:
    observers = [make(chunk.setup, first, count) for make in chunk.observers]
    play_batch(chunk.setup, first, count, observers)
    return observers


def _batches(chunk: Chunk) -> Iterator[tuple[int, int]]:
    setup, first, end = chunk.setup, chunk.first, chunk.first + chunk.count
    step = setup.whole_groups(chunk.batch or full_batch(setup.players))
    while first < end:
        fixed = has_batch_form(setup) and not chunk.batch
        stop = min(fixed_batch(first).stop if fixed else first + step, end)
        yield first, stop - first
        first = stop


def play_chunk(chunk: Chunk) -> ChunkResult:
    """Errors are returned, not raised, so that the earliest in game order is the one reported."""
    setup = chunk.setup
    plugins = {k: player for k, player in enumerate(setup.players) if not player.built_in}
    total: dict[str, Any] = {}
    rows: dict[str, list[Any]] = {}
    notes: list[str] = []
    try:
        for player in plugins.values():
            if probe.is_due(player, setup.rules):
                with playing(setup, 0, 0, chunk.time_limit):
                    probe.answer(player, setup.rules)
        started = time.perf_counter()
        for first, count in _batches(chunk):
            with playing(setup, first, count, chunk.time_limit) as said:
                observers = seeding_on_demand(partial(_observed, chunk, first, count))
            notes += said
            for observer in observers:
                total = tallies.add(total, observer.tallies())
                for kind, frame in observer.rows().items():
                    rows.setdefault(kind, []).append(frame)
    except CriblabError as error:
        return ChunkResult({}, 0, error)
    files = {kind: to_parquet(frames) for kind, frames in rows.items()}
    observed = {k: observe(player) for k, player in plugins.items()}
    return ChunkResult(total, time.perf_counter() - started, None, files, observed, notes)


class ChunkSizer:
    """Sizes chunks by each player's timings. No result depends on the sizes."""

    def __init__(self) -> None:
        self._sizes: dict[Entrant, int] = {}
        self._quickest: dict[Entrant, float] = {}
        self.models: dict[Entrant, Entrant] = {}  # A player here is timed as another.

    def size(self, players: Sequence[Entrant]) -> int:
        players = [self.models.get(one, one) for one in players]
        return min(self._sizes.get(one, 1024 if one.built_in else 4) for one in players)

    def record(self, players: Sequence[Entrant], games: int, seconds: float, last: bool) -> None:
        """The `last` chunk of a job may be cut short, which is no reason for smaller ones."""
        players, seconds = [self.models.get(one, one) for one in players], max(seconds, 1e-6)
        for one in players:
            self._quickest[one] = min(self._quickest.get(one, seconds), seconds)
        # The quickest chunk bounds the fixed cost of a batch. Until batches are full, a chunk may
        # last several times that long, so that it does not shrink until it is all overhead.
        overhead = max(self._quickest[one] for one in players)
        longer, batch = min(16 * overhead, 2 * overhead + 2), full_batch(players)
        size = max(games * CHUNK_SECONDS / seconds, min(games * longer / seconds, batch), 1)
        size = int(min(size, GROWTH * games))
        size = size // batch * batch or size
        for one in players:
            if not last or size > self._sizes.get(one, 0):
                self._sizes[one] = size
