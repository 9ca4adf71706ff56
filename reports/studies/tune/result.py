"""The result of a tuning."""

from typing import Any

from ....sim.running.shells import command_line
from ...stats.confidence import Level
from ...stats.estimates import Estimate
from ..experiment.result import ExperimentResult
from ..shared.entrants import study_words, with_opponents
from ..shared.precision import Precision
from . import words
from .statistics import TuneStatistics


class TuneResult(ExperimentResult[TuneStatistics]):
    """The result of `tune`. Its estimates are None if the run stopped before the test.

    With `adjust` they have luck taken out, and with a pool they are means over its opponents.

    Attributes:
        best: Each parameter's tuned value.
        start: Each parameter's starting value.
        gain: The tuned win rate less the starting one, on cards that the search never saw. With
            `scale`, it is in net game points a game.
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
    _headline_name = "the gain"

    best: dict[str, int | float]
    start: dict[str, int | float | None]
    gain: Estimate | None
    win_rate: Estimate | None
    start_win_rate: Estimate | None

    @property
    def headline(self) -> list[Estimate]:
        """The gain."""
        return [self.gain] if self.gain else []

    @property
    def _counts_skunks(self) -> bool:
        return bool(self.statistics.unit.scale)

    @property
    def command(self) -> str:
        run = self.run
        args = with_opponents(study_words(run, run.players), 1, len(run.players))
        args += [word for one in self.statistics.ranges for word in ("--over", str(one))]
        if not (asked := Precision.of(run)) or asked.from_the_start:
            return self._command(*args, games=run.games)
        further = ["criblab", "resume", "tuned", *asked.flags(), "--level", str(Level(asked.level))]
        return f"{self._command(*args, '--out', 'tuned', games=run.games)}\n{command_line(further)}"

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
