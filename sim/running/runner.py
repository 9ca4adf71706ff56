"""Playing the parts of a run: in chunks, on workers, with progress and checkpoints."""

import logging
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from multiprocessing import current_process
from typing import Any, Self, TypeVar

from ..engine.entrants import Entrant
from ..engine.notes import DIFFERS
from ..engine.records import Record, first_to_differ, record_games
from ..engine.revisions import parse_revision
from ..engine.setup import Setup
from ..game.errors import InputError
from ..game.files import FileInUse
from ..game.no_effect import tell_no_effect
from ..observers import tallies
from ..observers.match_tallies import match_observers
from ..plugins.players import closing_players
from ..storage import ownership, store
from ..storage.row_files import renumbered, write_rows
from ..storage.runs import Part, Run, SeedStart, by_seed
from ..storage.writing import tallies_json
from .chunks import (
    CHUNK_SECONDS,
    Chunk,
    ChunkResult,
    ChunkSizer,
    MakeObserver,
    fixed_batch,
    has_batch_form,
    play_chunk,
    playing,
)
from .cluster import Cluster
from .identity import confirm, refuse_if_changed
from .isolation import Isolation
from .options import RunOptions, check_options
from .precompiling import precompiling
from .preflight import preflight
from .workers import Workers, local_workers, usable_cores

T = TypeVar("T")
R = TypeVar("R")

CHECKPOINT_SECONDS = 2.0
# Workers take over a second to start, so unless they are asked for, a short run does without.
WORTH_WORKERS_SECONDS, WORTH_WORKERS_GAMES = 2.5, 4_000_000


@dataclass(frozen=True)
class Job:
    """Bring the part `name` up to `games` games, rounded up to whole duplicate groups."""

    name: str
    setup: Setup
    games: int
    observers: Sequence[MakeObserver] | None = None  # by default, all that a match tallies
    records: int = 3  # how many of the first games to keep records of
    at_once: int | None = None  # the most games in a chunk
    seeds: Sequence[SeedStart] = ()  # in a merged run; otherwise all the games are the setup's

    @property
    def goal(self) -> int:
        return self.setup.whole_groups(self.games)


def first_games(setup: Setup, count: int, limit: float | None) -> tuple[list[Record], list[str]]:
    """The records of the first games, and what the players have to say about the rules."""
    with playing(setup, 0, count, limit) as notes:
        return record_games(setup, 0, count) if count else [], notes


class _CompiledCodeDiffers(Exception):
    """No game so far can be trusted."""


class Runner:
    """Fills in a run's parts. Leaving its `with` block, however that happens, saves the run.

    Chunks are added in game order, so a part always holds exactly its first `played` games.
    """

    def __init__(self, run: Run, options: RunOptions, stored: bool = False) -> None:
        """With `stored`, the run came from the folder `out`, and the caller holds its lock."""
        check_options(options)
        out, workers = options.get("out"), options.get("workers")
        if current_process().daemon:  # a worker of the user's own pool can start no processes
            if (workers or 1) > 1:
                tell_no_effect("workers", "a daemon process cannot start others")
            workers = 1
        if not stored:
            run.revision = parse_revision(options.get("revision"))
        elif options.get("revision") not in (None, run.revision):
            raise InputError(
                f"This run is of revision {run.revision}, and cannot change to another."
            )
        self.run, self.options, self._stored = run, options, stored
        self.folder = None if out is None else store.as_folder(out)
        run.folder = self.folder and self.folder.absolute()
        self.planned = 0  # a study may say how many games it expects, for the progress bar
        self.pace: dict[tuple[Entrant, ...], float] = {}  # some players' fewest seconds a game
        self._workers: Workers | Cluster = local_workers(workers)
        self._use_workers = self._workers.wanted or bool(options.get("scheduler"))
        self._players = list(run.players)  # To close at the end, with any that a study adds.
        self._checked: set[Entrant] = set()
        self._variants: set[Entrant] = set()
        self._begun: set[str] = set()  # the parts whose first games have been played or checked
        self._sizer = ChunkSizer()
        self._under_way = False  # whether any games have come in
        self._next_save = 0.0  # so the first of them are saved at once
        self._isolation: Isolation | None = None
        self._exit = ExitStack()
        notes = (note for part in run.parts.values() for note in part.notes)
        self._differences = [note for note in notes if DIFFERS in note]

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            stack.enter_context(closing_players(self._players))
            if self.folder and not self._stored:
                stack.enter_context(store.locked(self.folder))
                ownership.refuse_to_store(self.folder, bool(self.options.get("overwrite")))
            stack.enter_context(precompiling(min(self._workers.count, usable_cores())))
            if address := self.options.get("scheduler"):
                self._workers = Cluster(address)
            stack.callback(self._workers.close)
            self._exit = stack.pop_all()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: Any) -> None:
        with self._exit:
            self.run.finished = self.run.finished or kind is None
            if kind is None or self._under_way:
                self.save()

    @property
    def cores(self) -> int:
        """How many processes a long run plays on."""
        return max(self._workers.count, 1)

    def save(self, wait: bool = True) -> None:
        """Write a checkpoint. An old run is replaced only now, when the new one is under way."""
        if self.folder:
            if not self._stored:
                ownership.clear(self.folder)
                self._stored = True
            store.save_run(self.run, self.folder, wait)

    def checkpoint(self) -> None:
        """Note that the run has gained something, and save it if that is due."""
        self._under_way = True
        if (started := time.monotonic()) >= self._next_save:
            with suppress(FileInUse):  # A later checkpoint will do as well.
                self.save(wait=False)
            now = time.monotonic()
            self._next_save = now + max(CHECKPOINT_SECONDS, 20 * (now - started))

    def isolate(self) -> None:
        """From now on run no plugin in this process, and raise `PluginFailure` for one that fails.

        The caller has tried each plugin already, so there is no preflight.
        """
        if self.options.get("scheduler"):
            raise InputError("Keeping going past a failed plugin cannot be done with a scheduler.")
        if not self._isolation:
            isolation = Isolation(self._workers.count, self.options.get("time_limit"))
            self._isolation = self._exit.enter_context(isolation)

    def treat_alike(self, variants: Sequence[Entrant], model: Entrant) -> None:
        """Let one player's preflight and timings stand for its variants, until the next call."""
        self._variants = set(variants)
        self._sizer.models |= dict.fromkeys(variants, model)

    def complete(self, play: Callable[[], None]) -> None:
        """Call a study's `play`. If compiled code proves wrong, start afresh without it."""
        games, state = self.run.games, dict(self.run.state)
        try:
            play()
        except _CompiledCodeDiffers:
            self.run.parts, self.run.row_files, self.run.games = {}, {}, games
            self.run.state = {key: state[key] for key in state.keys() & {"within"}}
            self.planned, self.pace, self._sizer = 0, {}, ChunkSizer()
            self._stored = False  # so the next checkpoint clears away the stored games
            self.save()
            play()

    def play(self, *jobs: Job) -> list[Part]:
        """Play what is missing from each job's part, and return the parts."""
        self._players += [player for job in jobs for player in job.setup.players]
        jobs = tuple(map(self._revised, jobs))
        todo = [job for job in jobs if self._played(job) < job.goal]
        left = sum(job.goal - self._played(job) for job in todo)
        done = sum(part.played for part in self.run.parts.values())
        self.planned = max(self.planned, done + left)
        left = self.planned - done  # A study may have said that more will follow these jobs.
        self._workers.add_players([player for job in todo for player in job.setup.players])
        many = self._use_workers or left >= WORTH_WORKERS_GAMES
        if todo and many and not self._isolation and self._can_distribute(todo):
            self._workers.start()
        for job in jobs:  # even a finished part, whose records may be a player's only ones
            self._begin(job)
        with closing(self._results(todo, left)) as results:
            for job, chunk, result in results:
                if result.error:
                    raise result.error
                self._add(job, chunk, result)
                done += chunk.count
                self.checkpoint()
                if progress := self.options.get("progress"):
                    progress(done, self.planned)
        return [self.run.parts[job.name] for job in jobs]

    def map(self, function: Callable[[T], R], tasks: Sequence[T]) -> Generator[R, None, None]:
        """Do tasks that play no part, in order: here at first, and on workers if that pays."""
        workers = self._workers
        for done, task in enumerate(tasks, 1):
            started = time.perf_counter()
            result = function(task)
            left = (time.perf_counter() - started) * (len(tasks) - done)
            yield result
            # The first task loads the kernels, so it says little of the others.
            slow = done > 1 and left > 2 * WORTH_WORKERS_SECONDS
            wanted = left and (self._use_workers or slow)
            if wanted and isinstance(workers, Workers) and workers.count > 1:
                yield from workers.map(function, tasks[done:])
                return

    def _revised(self, job: Job) -> Job:
        """The job at the run's revision of the built-in players, and in Python if it must be."""
        wanted = {"revision": self.run.revision, "without_compiling": bool(self._differences)}
        if all(getattr(job.setup, name) == value for name, value in wanted.items()):
            return job
        return replace(job, setup=replace(job.setup, **wanted))

    def _with_notes(self, part: Part, notes: Sequence[str]) -> Part:
        found = [note for note in notes if DIFFERS in note]
        if found and not self._differences:
            self._differences = found
            raise _CompiledCodeDiffers
        return replace(part, notes=list(dict.fromkeys([*part.notes, *notes, *self._differences])))

    def _played(self, job: Job) -> int:
        return self.run.parts[job.name].played if job.name in self.run.parts else 0

    def _can_distribute(self, jobs: Sequence[Job]) -> bool:
        """Whether workers can play these jobs: an error if they were asked for and cannot."""
        if self._workers.count == 1 and not self._use_workers:
            return False
        try:
            for player in {player for job in jobs for player in job.setup.players}:
                assert player.recipe
                player.recipe.pickled()
        except InputError:
            if self.options.get("workers") or self.options.get("scheduler"):
                raise
            return False
        self._use_workers = True
        return True

    def _begin(self, job: Job) -> None:
        """Try any new plugin, and record the part's first games: to keep, or to compare."""
        setup, limit = job.setup, self.options.get("time_limit")
        if part := self.run.parts.get(job.name):
            refuse_if_changed(part.setup.players, setup.players)
        untried = (
            {one for one in setup.players if not one.built_in} - self._checked - self._variants
        )
        if untried and not self._isolation:
            preflight(setup, limit)
            self._checked.update(setup.players)
        kept = part.records if part else []
        had = len({record["game"] for record in kept})
        count = max(min(job.records, job.goal, 1 if setup.series else job.goal), had)
        if part and job.name in self._begun and part.setup == setup and count == had:
            return
        if self._isolation:
            task = setup, count, self._isolation.limit
            records, notes = self._isolation.call(first_games, setup.players, task)
        else:
            records, notes = first_games(setup, count, limit)
        begun = self._with_notes(part or Part(setup), notes)
        if kept != records[: len(kept)]:
            changed = setup.players[first_to_differ(kept, records)].name
            raise InputError(f"{changed} no longer plays as it did when this run was stored.")
        if part and any(not (one.built_in or one.identity) for one in part.setup.players):
            self._play_again(job, part)
        self.run.parts[job.name] = replace(begun, setup=setup, records=records)
        self._begun.add(job.name)

    def _play_again(self, job: Job, part: Part) -> None:
        """Before format 3, a run kept too little to know its plugins by, except for its games."""
        names = " or ".join(dict.fromkeys(p.name for p in job.setup.players if not p.built_in))
        logging.getLogger("criblab").info(
            f"Playing {part.played:,} games of an earlier release again, to check {names}."
        )
        again, total = replace(job, name="", games=part.played), {}
        with closing(self._results([again], part.played)) as results:
            for _, chunk, result in results:
                if result.error:
                    raise result.error
                self._sizer.record(job.setup.players, chunk.count, result.seconds, False)
                total = tallies.add(total, result.tallies)
        now, then = tallies_json(total), tallies_json(part.tallies)
        if any(now[name] != then[name] for name in now.keys() & then.keys()):
            raise InputError(f"{names} no longer plays as it did when this run was stored.")

    def _chunks(self, jobs: Sequence[Job], asked: deque[tuple[Job, Chunk]]) -> Iterator[Chunk]:
        for job in jobs:
            setup, first = job.setup, self._played(job)
            observers = match_observers(setup) if job.observers is None else job.observers
            while first < job.goal:
                size = min(self._sizer.size(setup.players), job.at_once or job.goal)
                seeds = job.seeds or [SeedStart(setup.seed, 0)]
                if has_batch_form(setup):  # A merged run goes on with the games of its last seed.
                    own = max(first - seeds[-1].first, 0)
                    size = fixed_batch(own + size - 1).stop - own
                count = min(setup.whole_groups(size), job.goal - first)
                for (seed, _), games in by_seed(seeds, range(first, first + count)):
                    dealt = setup if seed == setup.seed else replace(setup, seed=seed)
                    limit = self.options.get("time_limit")
                    asked.append(
                        (job, chunk := Chunk(dealt, games.start, len(games), observers, limit))
                    )
                    yield chunk
                first += count

    def _results(
        self, jobs: Sequence[Job], left: int
    ) -> Generator[tuple[Job, Chunk, ChunkResult], None, None]:
        """Chunks are played here at first, to compile the kernels once and time the players."""
        asked: deque[tuple[Job, Chunk]] = deque()
        chunks, here = self._chunks(jobs, asked), 0.0
        if self._isolation:
            for result in self._isolation.play(chunks):
                yield *asked.popleft(), result
        for chunk in chunks:
            result = play_chunk(chunk)
            yield *asked.popleft(), result
            left, here = left - chunk.count, here + result.seconds
            steady = result.seconds > CHUNK_SECONDS / 8 and chunk.first > 0
            slow = (steady or here > WORTH_WORKERS_SECONDS) and (
                left * result.seconds / chunk.count > WORTH_WORKERS_SECONDS
            )
            if left and (self._use_workers or slow) and self._can_distribute(jobs):
                with closing(self._workers.play(chunks)) as results:
                    for result in results:
                        yield *asked.popleft(), result

    def _add(self, job: Job, chunk: Chunk, result: ChunkResult) -> None:
        part, files = self._with_notes(self.run.parts[job.name], result.notes), result.files
        for place, observed in result.observed.items():
            confirm(job.setup.players[place], observed)
        if files and self.folder:
            if not self._stored:
                self.save()  # which clears away an old run's rows
            if before := part.played - chunk.first:  # the games of a merged run's earlier seeds
                files = {k: renumbered(rows, before, job.setup.group) for k, rows in files.items()}
            write_rows(self.folder, part.played, chunk.count, files)
        else:
            for kind, content in files.items():
                self.run.row_files.setdefault(kind, []).append(content)
        total = tallies.add(part.tallies, result.tallies)
        self._under_way = True
        # One assignment, so that Ctrl-C cannot come between the tallies and their count.
        self.run.parts[job.name] = replace(part, played=part.played + chunk.count, tallies=total)
        self.run.finished = False
        last = part.played + chunk.count >= job.goal
        self._sizer.record(job.setup.players, chunk.count, result.seconds, last)
        pace, players = result.seconds / chunk.count, job.setup.players
        self.pace[players] = min(self.pace.get(players, pace), pace)
