"""Stored runs of any study: opening, resuming and reporting them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Unpack

from ..sim.game.errors import InputError
from ..sim.game.no_effect import tell_no_effect
from ..sim.game.notation import parse_count
from ..sim.running.identity import enter_unchanged
from ..sim.running.options import PlayOptions, RunOptions, check_options, flag_of, while_loading
from ..sim.storage import store
from ..sim.storage.runs import Run
from . import studies
from .studies.experiment.playing import with_measures
from .studies.experiment.result import ExperimentResult
from .studies.shared.result import Result
from .studies.shared.running import Study, extend, has_games, run_study

KINDS = [name.lower() for name in dir(studies)]

if TYPE_CHECKING:
    from .studies.measures.definition import Measure

    class StoredResult(Result[Any]):
        """For type checkers: a `Result`, with the attributes of whichever study was stored."""

        def __getattr__(self, name: str) -> Any: ...


def _study(run: Run) -> Study[Any]:
    if run.kind not in KINDS:
        raise InputError(f"This criblab does not know runs of the kind {run.kind!r}: upgrade it.")
    return getattr(studies, run.kind.upper())


def open_run(folder: store.Folder, *, level: float | str | None = None) -> StoredResult:
    """The result of a stored run, finished or not. None of its players' code is run.

    Args:
        folder: Where the run was stored.
        level: The confidence level, such as `0.99`; by default the one that it was played at.

    Returns:
        The result of that study, such as a `MatchResult`. A type checker knows what all results
        share, and allows any study's own attributes; `isinstance` gives it their exact types.

    Example:
        >>> from criblab.reports import match, open_run
        >>> played = match("schell", "greedy", games=200, seed=1, out="first")
        >>> open_run("first").win_rate == played.win_rate
        True
    """
    run = store.load_run(folder)
    if not has_games(run):
        raise InputError(f"{folder} has no games yet: continue it with `criblab resume`.")
    return _study(run).result(run, level)


def resume(
    folder: store.Folder,
    games: int | str | None = None,
    *,
    players: Sequence[Any] | None = None,
    measures: Measure | Sequence[Measure] | None = None,
    **options: Unpack[PlayOptions],
) -> StoredResult:
    """Finish a stored run, with exactly the result of an unbroken one, or extend it to `games`.

    A player whose code or behaviour has changed is refused, and the run is left as it was.

    Args:
        folder: Where the run was stored.
        games: A new total, no lower than the old. With `within`, or for a run that has not
            reached its precision yet, it is the cap.
        players: The players again, if any were Python objects.
        measures: The run's measures again, if any call Python or were stored by a version of
            polars that this one cannot read. The games so far are played again to check them.
        options: How it is played: see `RunOptions`. It stays in its own folder.

    Returns:
        The result, as from `open_run`.

    Example:
        >>> from criblab.reports import match, resume
        >>> short = match("schell", "greedy", games=200, seed=1, out="growing")
        >>> resume("growing", 400).games
        400
    """
    if "out" in options or "overwrite" in options:
        raise TypeError("a run is resumed in its own folder, so `out` and `overwrite` do not apply")
    check_options(options)
    path = store.as_folder(folder)
    store.load_run(path)  # before locking, which would make a folder that is not there
    with store.locked(path):
        run = store.load_run(path)
        study: Study[Any] = _study(run)
        if measures is not None:
            if not issubclass(study.result, ExperimentResult):
                raise InputError(f"A {run.kind} takes no measures.")
            study, _ = with_measures(study, measures)
        extend(study, run, None if games is None else parse_count(games), options)
        if run.finished:
            for name in "workers", "scheduler", "time_limit":
                if options.get(name):
                    tell_no_effect(flag_of(name), "the run is finished, and was not extended")
            if measures:
                tell_no_effect("measures", "the run is finished, and was not extended")
            return study.result(run, options.get("level"))
        with while_loading(options):
            run.players = enter_unchanged(run.players, run.folder, players)
        return run_study(study, run, RunOptions(**options, out=path), stored=True)
