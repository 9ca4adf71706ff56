"""The result of a score sheet."""

from typing import Any

from ....sim.running.shells import command_line
from ...render.wording import counted
from ...stats.estimates import Estimate
from ..shared.entrants import study_words
from ..shared.result import Result
from . import words
from .statistics import SheetStatistics, Standing


class SheetResult(Result[SheetStatistics]):
    """The result of `scorecard(sheet=...)`. Its `games` are the sheet's.

    Attributes:
        players: By name, each one's `games`, `wins`, `win_rate`, `skunks` given and longest
            `streak`. Its `verdict` is `"better"`, `"worse"` or `"undecided"`, and `by_luck` the
            chance that an equal is as far ahead or behind. What the sheet does not say is None.

    Example:
        >>> from criblab.reports import scorecard
        >>> sheet = {"Ann": [121, 88, 121], "Pat": [104, 121, 119]}
        >>> result = scorecard(sheet=sheet, games=200, seed=1)
        >>> result.players["Ann"].wins, result.players["Pat"].skunks, result.first_dealer_win_rate
        (2, 1, None)
    """

    _words = words
    players: dict[str, Standing]

    @property
    def first_dealer_win_rate(self) -> Estimate | None:
        """Over the games whose first dealer is written; None if there are none."""
        return self.statistics.first_crib and self.statistics.first_crib.found

    @property
    def games(self) -> int:
        return len(self.statistics.results)

    @property
    def names(self) -> list[str]:
        return self.statistics.names

    @property
    def games_in_words(self) -> str:
        return f"{counted(self.games, 'game')}, and {self.statistics.simulated:,} between equals"

    @property
    def command(self) -> str:
        run, sheet = self.run, ["--sheet", self.statistics.file or "FILE"]
        args = [*sheet, *study_words(run, run.players), *self._control_words(run.games)]
        return command_line(["criblab", "scorecard", *args])

    def _json(self) -> dict[str, Any]:
        compared = self.statistics.compared
        names = "first_dealer_win_rate", "skunk_rate", "mean_margin", "repeat_win_rate"
        return {
            "players": {
                name: one._asdict() | {"streak": one.streak._asdict()}
                for name, one in self.players.items()
            },
            **{name: compared[name].found if name in compared else None for name in names},
            "equals": {name: one.equals for name, one in compared.items()},
        }
