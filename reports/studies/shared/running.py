"""Playing a study to its result."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Generic, Literal, NamedTuple, TypeVar

from ....sim.game.errors import RunFailure
from ....sim.game.no_effect import tell
from ....sim.running.idle_settings import idle_options
from ....sim.running.options import RunOptions, repeated_flags
from ....sim.running.shells import command_line
from ....sim.storage import store
from ....sim.storage.runs import Run
from . import controls
from .precision import Precision
from .result import Result
from .stages import play_in_stages

if TYPE_CHECKING:
    from ....sim.running.chunks import MakeObserver
    from ....sim.running.runner import Job, Runner

R = TypeVar("R", bound=Result[Any])


class Study(NamedTuple, Generic[R]):
    """A kind of run: what plays it, and the result that reads it.

    `play` plays whatever `runner.run` still lacks. Resuming calls it again, so it decides
    everything from the run alone. It imports the engine itself, so that opening a run does not.

    A study that takes `within` says what its result's `headline` is in. It is then played in
    stages, each with more `run.games`, unless it has looks of its own at which to stop.
    """

    play: Callable[[Runner], None]
    result: type[R]
    headline: Literal["rate", "points"] | None = None
    stops_itself: bool = False


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a run.

    Args:
        result: The result so far.
        advice: A sentence for the message, on how to continue.

    Attributes:
        result: The partial result, or None if no game had ended.

    Example:
        >>> from criblab.reports import Interrupted, match
        >>> try:
        ...     result = match("schell", "greedy", games=200, seed=1)
        ... except Interrupted as stop:
        ...     result = stop.result
    """

    def __init__(self, result: Result[Any] | None, advice: str = "") -> None:
        super().__init__(f"Interrupted.{advice}")
        self.result = result


def has_games(run: Run) -> bool:
    """An analysis plays none of its own, and has a ledger for each game that it has read."""
    return any(part.played for part in run.parts.values()) or bool(run.state.get("ledgers"))


def backfill(runner: Runner, jobs: Sequence[Job], observer: MakeObserver, tally: str) -> None:
    """Where a job has `observer` but its part was stored without `tally`, play its games again.

    They go in a part of their own until all are played, so an interruption loses nothing.
    """
    run = runner.run
    stored = [replace(j, games=run.parts[j.name].played) for j in jobs if j.name in run.parts]
    again = {
        job.name: replace(job, name=f"again/{job.name}", observers=[observer], records=0)
        for job in stored
        if job.games
        and observer in (job.observers or ())
        and tally not in run.parts[job.name].tallies
    }
    if again:
        runner.play(*stored, *again.values())  # the first have no games left, but check the players
        parts = dict(run.parts)
        for name, job in again.items():
            counted = parts.pop(job.name).tallies
            parts[name] = replace(parts[name], tallies=counted | parts[name].tallies)
        run.parts = parts


def _to_continue(run: Run, options: RunOptions) -> str:
    """A sentence with the command that goes on from the last checkpoint, if there is one."""
    out = options.get("out")
    if out is None or (games := store.games_stored(run, store.as_folder(out))) is None:
        return ""
    asked = Precision.of(run)
    wanted = asked.cap if asked else run.games
    if any(player.spec is None for player in run.players):
        given = [repr(str(out)), *([str(wanted)] if wanted else []), "players=[...]"]
        controls = {name: options.get(name) for name in ("within", "level")}
        given += [f"{name}={value!r}" for name, value in controls.items() if value is not None]
        return f" To continue: resume({', '.join(given)})"
    words = ["criblab", "resume", str(store.as_folder(out))]
    words += ["--games", str(wanted)] if wanted and (asked or wanted != games) else []
    words += repeated_flags(options)
    return f" To continue: {command_line(words)}"


def run_study(
    study: Study[R], run: Run, options: RunOptions, stored: bool = False, cap: int | None = None
) -> R:
    """Play a run to its end, and return its result. `cap` is the games, if the user gave any."""
    from ....sim.running.runner import Runner

    tell(idle_options(options, run.players))
    level = options.get("level")
    if not stored:
        controls.start(study, run, options, cap)
    try:
        with Runner(run, options, stored) as runner:
            if (asked := Precision.of(run)) and not study.stops_itself:
                play_in_stages(runner, study.play, study.result, asked)
            else:
                study.play(runner)
    except KeyboardInterrupt:
        result = study.result(run, level) if has_games(run) else None
        advice = _to_continue(run, options) or ("" if result else " No game had been played yet.")
        raise Interrupted(result, advice) from None
    except RunFailure as error:
        raise RunFailure(f"{error}{_to_continue(run, options)}") from error.__cause__
    return study.result(run, level)
