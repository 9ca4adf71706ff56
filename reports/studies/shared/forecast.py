"""Saying early how many games a precision will take, and how long. No result depends on it."""

from __future__ import annotations

import logging
import time
from collections.abc import Mapping
from statistics import fmean
from typing import TYPE_CHECKING

from ...render.wording import counted
from ...stats.precision import rounded_up
from .precision import Precision

if TYPE_CHECKING:
    from ....sim.running.runner import Runner

# By then the kernels are loaded, and the chunks are large enough to time.
TIMING_SECONDS = 1.0
_UNITS = {"year": 365 * 86_400, "day": 86_400, "hour": 3600, "minute": 60, "second": 1}


def duration(seconds: float) -> str:
    for unit, length in _UNITS.items():
        if seconds >= 2 * length:
            return f"about {counted(round(float(f'{seconds / length:.2g}')), unit)}"
    return "a second or two"


class Forecast:
    """It speaks once, a second into the run or else at its end, and keeps `progress` informed."""

    def __init__(self, runner: Runner, precision: Precision) -> None:
        self._runner, self._precision = runner, precision
        self._needed, self._parts = 0.0, {}
        self._since: float | None = None
        self._told = False
        self._progress = runner.options.get("progress")
        runner.options = runner.options | {"progress": self._after_chunk}

    def expect(self, needed: float, parts: Mapping[str, float]) -> None:
        """The games needed, as the study counts them, and what each part that grows will have."""
        self._needed, self._parts = needed, parts

    def _left(self) -> dict[str, float]:
        played = {name: part.played for name, part in self._runner.run.parts.items()}
        return {name: max(games - played.get(name, 0), 0) for name, games in self._parts.items()}

    def _after_chunk(self, done: int, planned: int) -> None:
        if self._parts:
            self._since = self._since or time.monotonic()
            if time.monotonic() - self._since >= TIMING_SECONDS:
                self.tell()
        if self._progress:
            self._progress(done, max(planned, done + int(sum(self._left().values()))))

    def _seconds(self) -> float:
        runner, parts = self._runner, self._runner.run.parts
        usual = fmean(runner.pace.values() or [0])
        paces = {name: runner.pace.get(part.setup.players, usual) for name, part in parts.items()}
        return sum(games * paces.get(name, usual) for name, games in self._left().items())

    def tell(self) -> None:
        if self._told:
            return
        self._told, precision = True, self._precision
        unit = "series" if self._runner.run.settings.get("setup", {}).get("series") else "games"
        said = f"{precision} takes about {rounded_up(self._needed, 2):,} {unit}"
        if self._needed > precision.most_games:
            said += f", but play stops at the cap of {precision.most_games:,}"
        if (total := sum(self._parts.values())) > 1.1 * min(self._needed, precision.most_games):
            said += f" ({rounded_up(total, 2):,} in all the matches)"
        wait = duration(self._seconds() / self._runner.cores)
        logging.getLogger("criblab").warning(f"{said}: {wait}.")
