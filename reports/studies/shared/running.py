"""Playing a new or stored run to its result: for a number of games, or to a precision."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import isfinite
from typing import TYPE_CHECKING, Any, Generic, Literal, NamedTuple, TypeVar

from ....sim.game.errors import InputError, RunFailure
from ....sim.game.no_effect import tell, tell_no_effect
from ....sim.game.percentages import USUAL_LEVEL, parse_level, parse_within
from ....sim.running.idle_settings import idle_options
from ....sim.running.options import PlayOptions, RunOptions, repeated_flags
from ....sim.running.shells import command_line
from ....sim.storage import store
from ....sim.storage.runs import Run
from ...stats.precision import FEWEST_GROUPS, FIRST_STAGE, games_needed, next_stage, reach
from .precision import KEY, Forecast, Precision
from .result import Result

if TYPE_CHECKING:
    from ....sim.running.runner import Job, Runner

Unit = Literal["rate", "points"]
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
    headline: Unit | Callable[[Run], Unit] | None = None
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


def backfill(runner: Runner, jobs: Sequence[Job], observer: object, tally: str) -> None:
    """Where a job has `observer` but its part was stored without `tally`, play its games again.

    They go in a part of their own until all are played, so an interruption loses nothing.
    """
    run = runner.run
    stored = [replace(j, games=run.parts[j.name].played) for j in jobs if j.name in run.parts]
    again = {
        job.name: replace(job, name=f"again/{job.name}", observers=own, records=0)
        for job in stored
        if job.games and tally not in run.parts[job.name].tallies
        if (own := [o for o in job.observers or () if observer in (o, getattr(o, "func", None))])
    }
    if again:
        runner.play(*stored, *again.values())  # the first have no games left, but check the players
        parts = dict(run.parts)
        for name, job in again.items():
            counted = parts.pop(job.name).tallies
            parts[name] = replace(parts[name], tallies=counted | parts[name].tallies)
        run.parts = parts


def _precision(
    study: Study[Any], run: Run, within: float | str, level: float, cap: int | None
) -> Precision:
    if study.headline is None:
        raise InputError("This study has no main figure to refine, so it takes no --within.")
    in_points = (study.headline(run) if callable(study.headline) else study.headline) == "points"
    return Precision(parse_within(within, in_points), level, in_points, cap)


def _start(study: Study[Any], run: Run, options: RunOptions, cap: int | None) -> None:
    """Put a new run's level and precision in it."""
    if (level := parse_level(options.get("level"))) != USUAL_LEVEL:
        run.settings["level"] = level
    if (within := options.get("within")) is not None:
        (asked := _precision(study, run, within, level, cap)).store(run)
        if not study.stops_itself:
            run.games = min(FIRST_STAGE, asked.most_games)


def extend(study: Study[Any], run: Run, games: int | None, options: PlayOptions) -> None:
    """Give a stored run more games, a new precision, or a new cap on the games of its precision."""
    was, within = Precision.of(run), options.get("within")
    if within is None and (not was or games in (None, was.cap)):
        return None if was else _extend_to(run, games)
    if within is None:
        assert was
        asked = was._replace(cap=games)
    else:
        level = parse_level(options.get("level") or (was or run).level)
        asked = _precision(study, run, within, level, games)
        if was and (was.within, was.level) == (asked.within, level) and games in (None, was.cap):
            return None
    result = study.result(run, asked.level) if has_games(run) else None
    if result and run.finished and reach(result.headline) <= asked.within:
        if within is not None:
            return tell_no_effect("--within", f"the run is within {asked} already")
        if not study.stops_itself:  # The precision was reached, and these games go beyond it.
            run.state = {key: value for key, value in run.state.items() if key != KEY}
            return _extend_to(run, games)
    played = max((part.played for part in run.parts.values()), default=0)
    if asked.most_games < min(played, (was and was.cap) or played, run.games):
        raise InputError(f"This run has {played:,} games: it can grow, not shrink.")
    # Fixed looks are the same whenever the precision was asked for. Stages are not.
    as_if_new = bool(was and was.from_the_start and study.stops_itself)
    asked._replace(from_the_start=as_if_new).store(run)
    if not study.stops_itself:
        run.games = min(max(played, FIRST_STAGE), asked.most_games)
    run.finished = False
    return None


def _extend_to(run: Run, games: int | None) -> None:
    if games is not None and games != run.games:
        if games < run.games:
            raise InputError(f"This run is for {run.games:,} games: it can grow, not shrink.")
        run.games, run.finished = games, False


def _play_in_stages(runner: Runner, study: Study[Any], precision: Precision) -> None:
    """Each stage extends the run as resuming would, to a number that only the tallies decide.

    That number is in every checkpoint, so a run that is cut short takes up the same stage.
    """
    run, forecast = runner.run, Forecast(runner, precision)
    while True:
        study.play(runner)
        floor = FEWEST_GROUPS * max(part.setup.group for part in run.parts.values())
        reached = reach(study.result(run, precision.level).headline)
        needed = max(games_needed(run.games, reached, precision.within), floor, run.games)
        if isfinite(needed):
            growth = min(needed, precision.most_games) / run.games
            forecast.expect(needed, {name: p.played * growth for name, p in run.parts.items()})
        if needed == run.games or run.games >= precision.most_games:
            return forecast.tell()
        run.games = min(next_stage(run.games, needed), precision.most_games)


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
        _start(study, run, options, cap)
    try:
        with Runner(run, options, stored) as runner:
            if (asked := Precision.of(run)) and not study.stops_itself:
                runner.complete(lambda: _play_in_stages(runner, study, asked))
            else:
                runner.complete(lambda: study.play(runner))
    except KeyboardInterrupt:
        result = study.result(run, level) if has_games(run) else None
        advice = _to_continue(run, options) or ("" if result else " No game had been played yet.")
        raise Interrupted(result, advice) from None
    except RunFailure as error:
        raise RunFailure(f"{error}{_to_continue(run, options)}") from error.__cause__
    return study.result(run, level)
