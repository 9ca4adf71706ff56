"""Playing any study in stages until its headline is precise enough."""

from __future__ import annotations

from collections.abc import Callable
from math import isfinite
from typing import TYPE_CHECKING, Any

from ...stats.precision import FEWEST_GROUPS, games_needed, next_stage, reach
from .forecast import Forecast
from .precision import Precision
from .result import Result

if TYPE_CHECKING:
    from ....sim.running.runner import Runner


def play_in_stages(
    runner: Runner, play: Callable[[Runner], None], read: type[Result[Any]], precision: Precision
) -> None:
    """Each stage extends the run as resuming would, to a number that only the tallies decide.

    That number is in every checkpoint, so a run that is cut short takes up the same stage.
    """
    run, forecast = runner.run, Forecast(runner, precision)
    while True:
        play(runner)
        floor = FEWEST_GROUPS * max(part.setup.group for part in run.parts.values())
        reached = reach(read(run, precision.level).headline)
        needed = max(games_needed(run.games, reached, precision.within), floor, run.games)
        if isfinite(needed):
            growth = min(needed, precision.most_games) / run.games
            forecast.expect(needed, {name: p.played * growth for name, p in run.parts.items()})
        if needed == run.games or run.games >= precision.most_games:
            return forecast.tell()
        run.games = min(next_stage(run.games, needed), precision.most_games)
