"""The precision that a run was asked for, and a forecast of how long it will take."""

from __future__ import annotations

import logging
import time
from collections.abc import Mapping
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple, Self

from ....sim.game.notation import MOST_GAMES
from ....sim.game.percentages import as_percentage
from ....sim.storage.runs import Run
from ...render.wording import counted
from ...stats.precision import rounded_up

if TYPE_CHECKING:
    from ....sim.running.runner import Runner

KEY = "within"
# By then the kernels are loaded, and the chunks are large enough to time.
TIMING_SECONDS = 1.0
_UNITS = {"year": 365 * 86_400, "day": 86_400, "hour": 3600, "minute": 60, "second": 1}


class Precision(NamedTuple):
    """How near to its value both ends of the headline's interval must come."""

    within: float
    level: float
    in_points: bool  # or else the headline is a rate
    cap: int | None  # on the games, as the study counts them
    from_the_start: bool = True  # or else it was asked for, or changed, on resuming

    @classmethod
    def of(cls, run: Run) -> Self | None:
        return cls(**run.state[KEY]) if KEY in run.state else None

    def store(self, run: Run) -> None:
        run.state = run.state | {KEY: self._asdict()}

    @property
    def most_games(self) -> int:
        return self.cap or MOST_GAMES

    def typed(self, amount: float) -> str:
        """An amount as `--within` takes it."""
        return f"{amount:g}" if self.in_points else as_percentage(amount)

    def in_words(self, amount: float) -> str:
        return f"±{self.typed(amount)}{' points' if self.in_points else ''}"

    def flags(self) -> list[str]:
        cap = ["--games", str(self.cap)] if self.cap else []
        return ["--within", self.typed(self.within), *cap]

    def __str__(self) -> str:
        return self.in_words(self.within)


def duration(seconds: float) -> str:
    for unit, length in _UNITS.items():
        if seconds >= 2 * length:
            return f"about {counted(round(float(f'{seconds / length:.2g}')), unit)}"
    return "a second or two"


class Forecast:
    """Logs the games and time that a precision needs, once, and updates the progress bar's total.

    No result depends on it.
    """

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
