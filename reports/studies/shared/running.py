"""Playing a run to its result, opening a stored one, and resuming it."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar, Unpack

from ....sim.game.errors import InputError, RunFailure
from ....sim.game.notation import parse_count
from ....sim.plugins.players import enter_again
from ....sim.running.options import RunOptions, while_loading
from ....sim.storage import store
from ....sim.storage.runs import Run
from .result import Result

if TYPE_CHECKING:
    R = TypeVar("R", bound=Result)

# The module and the class of the result that plays and reads each kind of run.
KINDS = {
    "match": ("match.result", "MatchResult"),
    "series": ("match.result", "MatchResult"),
    "compare": ("compare.result", "CompareResult"),
    "tournament": ("tournament.result", "TournamentResult"),
    "dealer": ("dealer.result", "DealerResult"),
    "sweep": ("sweep.result", "SweepResult"),
    "review": ("review.result", "ReviewResult"),
}


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a run. `result` is the partial result, or None if no game had ended."""

    def __init__(self, result: Result | None, advice: str = "") -> None:
        super().__init__(f"Interrupted.{advice}")
        self.result = result


def _result_class(run: Run) -> type[Result]:
    if run.kind not in KINDS:
        raise InputError(f"This criblab does not know runs of the kind {run.kind!r}: upgrade it.")
    module, name = KINDS[run.kind]
    return getattr(import_module(f"..{module}", __package__), name)


def _has_games(run: Run) -> bool:
    return any(part.played for part in run.parts.values())


def _to_continue(run: Run, options: RunOptions) -> str:
    """A sentence with the command that goes on from the last checkpoint, if there is one."""
    out = options.get("out")
    if out is None or (games := store.games_stored(run, store.as_folder(out))) is None:
        return ""
    if any(player.spec is None for player in run.players):
        return f" To continue: resume({str(out)!r}, {run.games}, players=[...])"
    words = ["criblab", "resume", str(store.as_folder(out))]
    words += ["--games", str(run.games)] * (games != run.games)
    if limit := options.get("time_limit"):
        words += ["--time-limit", f"{limit:g}"]
    if scheduler := options.get("scheduler"):
        words += ["--scheduler", scheduler]
    return f" To continue: {shlex.join(words)}"


def conduct(kind: type[R], run: Run, options: RunOptions, stored: bool = False) -> R:
    """Play a run to its end, and return its result."""
    from ....sim.running.runner import Runner

    try:
        with Runner(run, options, stored) as runner:
            kind._play(runner)
    except KeyboardInterrupt:
        result = kind(run) if _has_games(run) else None
        advice = _to_continue(run, options) or ("" if result else " No game had been played yet.")
        raise Interrupted(result, advice) from None
    except RunFailure as error:
        raise RunFailure(f"{error}{_to_continue(run, options)}") from error.__cause__
    return kind(run)


def open_run(folder: store.Folder) -> Any:
    """The result of a stored run, finished or not. None of its players' code is run."""
    run = store.load_run(folder)
    if not _has_games(run):
        raise InputError(f"{folder} has no games yet: continue it with `criblab resume`.")
    return _result_class(run)(run)


def resume(
    folder: store.Folder,
    games: int | str | None = None,
    *,
    players: Sequence[Any] | None = None,
    **options: Unpack[RunOptions],
) -> Any:
    """Finish a stored run, with exactly the result of an unbroken one, or extend it to `games`.

    Players that were Python objects are passed again as `players`. A player whose code or
    behaviour has changed is refused, and the run is left as it was.
    """
    if "out" in options or "overwrite" in options:
        raise TypeError("a run is resumed in its own folder, so `out` and `overwrite` do not apply")
    path = store.as_folder(folder)
    store.load_run(path)  # before locking, which would make a folder that is not there
    with store.locked(path):
        run = store.load_run(path)
        if games is not None and (wanted := parse_count(games)) != run.games:
            if wanted < run.games:
                raise InputError(f"This run is for {run.games:,} games: it can grow, not shrink.")
            run.games, run.finished = wanted, False
        if run.finished:
            return _result_class(run)(run)
        with while_loading(options):
            stored, run.players = run.players, enter_again(run.players, players)
        for then, now in zip(stored, run.players, strict=True):
            if now != then:
                raise InputError(
                    f"The code of {then.name} has changed since this run was stored, so its games "
                    "cannot be added to the run. Restore it, or start a new run."
                )
        return conduct(_result_class(run), run, options | {"out": path}, stored=True)
