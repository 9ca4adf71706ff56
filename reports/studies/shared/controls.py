"""Putting the level, the precision and the games that were asked for into a new or stored run."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ....sim.game.errors import InputError
from ....sim.game.no_effect import tell_no_effect
from ....sim.game.percentages import USUAL_LEVEL, parse_level, parse_within
from ....sim.running.options import PlayOptions, RunOptions
from ....sim.storage.runs import Run
from ...stats.precision import FIRST_STAGE, reach
from .precision import KEY, Precision

if TYPE_CHECKING:
    from .running import Study


def _precision(study: Study[Any], within: float | str, level: float, cap: int | None) -> Precision:
    if study.headline is None:
        raise InputError("This study plays no games toward a headline, so it takes no --within.")
    in_points = study.headline == "points"
    return Precision(parse_within(within, in_points), level, in_points, cap)


def start(study: Study[Any], run: Run, options: RunOptions, cap: int | None) -> None:
    """Put a new run's level and precision in it."""
    if (level := parse_level(options.get("level"))) != USUAL_LEVEL:
        run.settings["level"] = level
    if (within := options.get("within")) is not None:
        (asked := _precision(study, within, level, cap)).store(run)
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
        asked = _precision(study, within, level, games)
        if was and (was.within, was.level) == (asked.within, level) and games in (None, was.cap):
            return None
    result = (
        study.result(run, asked.level) if any(part.played for part in run.parts.values()) else None
    )
    if result and run.finished and reach(result.headline) <= asked.within:
        if within is not None:
            return tell_no_effect("--within", f"the run is within {asked} already")
        if not study.stops_itself:  # The precision was reached, and these games go beyond it.
            run.state = {key: value for key, value in run.state.items() if key != KEY}
            return _extend_to(run, games)
    played = max((part.played for part in result.run.parts.values()), default=0) if result else 0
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
