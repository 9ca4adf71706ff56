"""The result of a tuning."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ....sim.running.shells import command_line
from ...render.sections import Section
from ...stats.confidence import Level
from ...stats.estimates import Estimate
from ..shared.entrants import study_words
from ..shared.precision import Precision
from ..shared.result import Result
from . import words
from .statistics import TuneStatistics

if TYPE_CHECKING:
    import polars as pl


class TuneResult(Result[TuneStatistics]):
    """The result of `tune`. Its estimates are None if the run stopped before the test.

    Attributes:
        best: Each parameter's tuned value.
        start: Each parameter's starting value.
        gain: The tuned win rate less the starting one, on cards that the search never saw.
        win_rate: The win rate at the tuned values, on those cards.
        start_win_rate: The win rate at the starting values, on those cards.

    Example:
        >>> from criblab.reports import tune
        >>> def play(view, risk=-1.0):
        ...     return max(view.legal, key=lambda card: risk * card.value)
        >>> tune(("schell", play), over={"risk": (-1, 1)}, games=200, seed=1).start
        {'risk': -1.0}
    """

    _words = words
    _counts_skunks = False

    @property
    def best(self) -> dict[str, int | float]:
        return dict(self.statistics.best)

    @property
    def start(self) -> dict[str, int | float | None]:
        return dict(self.statistics.start)

    @property
    def gain(self) -> Estimate | None:
        return self.statistics.gain

    @property
    def win_rate(self) -> Estimate | None:
        return self.statistics.win_rate

    @property
    def start_win_rate(self) -> Estimate | None:
        return self.statistics.start_win_rate

    @property
    def headline(self) -> list[Estimate]:
        """The gain."""
        return [self.gain] if self.gain else []

    @property
    def _headline_name(self) -> str:
        return "the gain"

    @property
    def command(self) -> str:
        player, *others = study_words(self.run, self.run.players)
        over = [word for one in self.statistics.ranges for word in ("--over", str(one))]
        games = self._control_words(self.run.games)
        words = ["criblab", "tune", player, *over, "--against", *others, *games]
        if not (asked := Precision.of(self.run)) or asked.from_the_start:
            return command_line(words)
        further = ["criblab", "resume", "tuned", *asked.flags(), "--level", str(Level(asked.level))]
        return f"{command_line([*words, '--out', 'tuned'])}\n{command_line(further)}"

    @property
    def _level_to_play_at(self) -> Level:
        asked = Precision.of(self.run)
        return Level(asked.level) if asked else self.level

    def _json(self) -> dict[str, Any]:
        stats = self.statistics
        return {
            "player": stats.player,
            "against": stats.opponent,
            "best": self.best,
            "start": self.start,
            "gain": self.gain,
            "win_rate": self.win_rate,
            "start_win_rate": self.start_win_rate,
            "games_by_stage": {one: stats.games(one) for one in ("search", "profile", "test")},
            "at_edge": stats.at_edge,
            "profiles": {
                name: [
                    {"setting": one.value, "win_rate": one.win_rate, "change": one.change}
                    for one in points
                ]
                for name, points in stats.profiles.items()
            },
        }

    def _statistics(self) -> TuneStatistics:
        return TuneStatistics(self.run, self.level)

    def _tables(self) -> dict[str, pl.DataFrame]:
        from .tables import tables

        return tables(self.statistics)

    def _sections(self) -> Iterable[Section]:
        from .sections import sections

        return sections(self)
