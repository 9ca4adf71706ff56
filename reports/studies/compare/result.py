"""The result of a comparison."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ....sim.running.shells import command_line
from ...render.sections import Section
from ...stats import sequential
from ...stats.confidence import Level
from ...stats.estimates import Estimate
from ..shared.entrants import study_words
from ..shared.luck.references import luck_flags
from ..shared.luck.words import references_in_words
from ..shared.precision import Precision
from ..shared.result import Result
from ..shared.words import players_notes
from . import words
from .statistics import CompareStatistics

if TYPE_CHECKING:
    import polars as pl


class CompareResult(Result[CompareStatistics]):
    """The result of `compare`, said of the first player. Every interval is valid after stopping.

    Attributes:
        players: The two names.
        margin: How near one half a win rate must be for them to be equivalent.

    Example:
        >>> from criblab.reports import compare
        >>> result = compare("schell", "random", games=400, seed=1)
        >>> result.verdict
        'better'
    """

    _words = words
    _counts_skunks = False

    @property
    def players(self) -> list[str]:
        return self.statistics.players

    @property
    def games(self) -> int:
        """The games between the two players. Each half of the split plays as many again."""
        return self.statistics.games

    @property
    def margin(self) -> float:
        return self.statistics.margin

    @property
    def verdict(self) -> sequential.Verdict:
        """One of "better", "worse", "equivalent" and "undecided"."""
        return self.statistics.verdict

    @property
    def verdict_level(self) -> Level:
        """The confidence level that the verdict was reached at, whatever the intervals' is."""
        return self.statistics.verdict_level

    @property
    def _level_to_play_at(self) -> Level:
        return self.verdict_level

    @property
    def win_rate(self) -> Estimate:
        """The share of games won, as they fell."""
        return self.statistics.win_rate

    @property
    def adjusted_win_rate(self) -> Estimate:
        """The same rate with measured luck taken out. The verdict rests on this one."""
        return self.statistics.adjusted_win_rate

    @property
    def points_per_game(self) -> Estimate:
        """The final score less the opponent's, with measured luck taken out."""
        return self.statistics.points_per_game

    @property
    def variance_reduction(self) -> float | None:
        """How many independent games each of these is worth, or None if it cannot be told."""
        return self.statistics.variance_reduction()

    @property
    def headline(self) -> list[Estimate]:
        """The luck-adjusted win rate."""
        return [self.adjusted_win_rate]

    @property
    def _headline_name(self) -> str:
        return "the luck-adjusted win rate"

    @property
    def command(self) -> str:
        run = self.run
        games, least = run.games, run.settings["min_games"]
        if Precision.of(run) and "--within" not in self._control_words(games):
            games = least = self.games  # The precision came later, or at another level.
        args = [*study_words(run, run.players), *self._control_words(games)]
        args += ["--margin", f"{100 * self.margin:.10g}%"]
        args += ["--min-games", str(least)] if least else []
        args += [] if run.settings["split"] else ["--no-split"]
        return command_line(["criblab", "compare", *args, *luck_flags(run)])

    def _run_notes(self) -> list[str]:
        """The halves are made of the same two players, and have nothing more to say."""
        return players_notes([self.run.parts["match"]])

    def _json(self) -> dict[str, Any]:
        stats = self.statistics
        headlines = ["verdict", "players", "margin", "win_rate", "adjusted_win_rate"]
        headlines += ["points_per_game", "variance_reduction"]
        return {name: getattr(self, name) for name in headlines} | {
            "verdict_level": self.verdict_level.value,
            "raw_points_per_game": stats.raw_points_per_game,
            "variance_reduction_by_duplicates": stats.variance_reduction(adjusted=False),
            "references": references_in_words(self.run),
            "points_per_deal": {"_".join(item): gap for item, gap in stats.sources.items()},
            "split": {
                name: {"win_rate": wins, "points_per_game": lead}
                for name, (wins, lead) in stats.halves.items()
            },
        }

    def _statistics(self) -> CompareStatistics:
        return CompareStatistics(self.run, self.level)

    def _tables(self) -> dict[str, pl.DataFrame]:
        from .tables import tables

        return tables(self.statistics)

    def _sections(self) -> Iterable[Section]:
        from .sections import sections

        return sections(self)
