"""The result of a comparison."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from ...render.sections import Section, TextTable
from ...stats.confidence import Level
from ...stats.estimates import Estimate
from ...stats.sequential import Verdict
from ..experiment.result import ExperimentResult
from ..review.result import ReviewResult, review_command
from ..shared.entrants import study_words, with_opponents
from ..shared.precision import Precision
from ..shared.words import players_notes
from . import words
from .statistics import CompareStatistics


class CompareResult(ExperimentResult[CompareStatistics]):
    """The result of `compare`, said of the first player. Every interval is valid after stopping.

    Attributes:
        players: The two names.
        verdict: One of "better", "worse", "equivalent" and "undecided".
        verdict_level: The confidence level that it was reached at, whatever the intervals' is.
        margin: How small an edge must be for them to be equivalent.
        win_rate: The share of their games that the first won, as they fell.
        adjusted_win_rate: The same with measured luck taken out. The verdict rests on this one,
            unless there is one of the next two.
        difference: With `against`, its win rate against that less the second's, adjusted for luck.
        net_game_points: With `scale`, its game points a game less the other's, adjusted for luck.
            With `against` too, the difference between the two players' against that.
        points_per_game: The final score less the second player's, adjusted for luck.
        variance_reduction: How many independent games each of these is worth, if it can be told.

    Example:
        >>> from criblab.reports import compare
        >>> result = compare("schell", "random", games=400, seed=1)
        >>> result.verdict
        'better'
    """

    _words = words
    _headline_name = "the edge"

    players: list[str]
    verdict: Verdict
    verdict_level: Level
    margin: float
    win_rate: Estimate
    adjusted_win_rate: Estimate
    difference: Estimate | None
    net_game_points: Estimate | None
    points_per_game: Estimate
    variance_reduction: float | None

    @property
    def games(self) -> int:
        """The games between the two players. Each other match has as many again."""
        return self.statistics.games

    @cached_property
    def review(self) -> ReviewResult | None:
        """Why the first player wins or loses, if the comparison was played with `review`."""
        run = self.run
        if "review" not in run.state:
            return None
        own = {"settings": run.settings["review"], "state": run.state["review"]}
        own |= {"players": run.players[:2], "parts": {"match": run.parts["review"]}}
        return ReviewResult(replace(run, kind="review", **own), self.level)

    def _sections(self) -> list[Section]:
        return [*super()._sections(), *(self.review.sections() if self.review else ())]

    def method(self) -> list[str]:
        of_review = self.review.method() if self.review else []
        return [*super().method(), *(f"In the review: {paragraph}" for paragraph in of_review)]

    def summary(self) -> list[TextTable]:
        return [*super().summary(), *(self.review.summary() if self.review else ())]

    @property
    def notes(self) -> list[str]:
        setup = self.statistics.part.setup
        if "review" in self.run.settings or setup.overlooks:
            return super().notes
        return [*super().notes, f"For the decisions behind any edge: {review_command(setup)}"]

    @property
    def headline(self) -> list[Estimate]:
        """The figure that the verdict rests on."""
        return [self.statistics.edge()]

    @property
    def _counts_skunks(self) -> bool:
        return bool(self.statistics.unit.scale)

    @property
    def _level_to_play_at(self) -> Level:
        return self.verdict_level

    @property
    def command(self) -> str:
        run = self.run
        games, least = run.games, run.settings["min_games"]
        if Precision.of(run) and "--within" not in self._control_words(games):
            games = least = self.games  # The precision came later, or at another level.
        elif "aim" not in run.settings and run.state.get("stopped") and not Precision.of(run):
            games = self.games  # In formats 1 and 2, play stopped at the verdict.
        args = with_opponents(study_words(run, run.players), 2, len(run.players))
        args += ["--margin", f"{100 * self.margin:.10g}%"]
        args += ["--min-games", str(least)] if least else []
        args += ["--review"] if "review" in run.settings else []
        return self._command(*args, *([] if run.settings["split"] else ["--no-split"]), games=games)

    def _run_notes(self) -> list[str]:
        """The halves are made of the same two players, and have nothing more to say."""
        return players_notes(cell.part for cell in self.statistics.cells)

    def _json(self) -> dict[str, Any]:
        stats = self.statistics
        names = ["verdict", "players", "margin", "win_rate", "adjusted_win_rate"]
        names += ["points_per_game", "variance_reduction"]
        names += [name for name in ("difference", "net_game_points") if getattr(self, name)]
        pool = [
            {"opponent": name, "win_rates": rates, "difference": gap}
            for name, (*rates, gap) in stats.by_opponent.items()
        ]
        return {name: getattr(self, name) for name in names} | {
            "verdict_level": self.verdict_level.value,
            "raw_points_per_game": stats.raw_points_per_game,
            "variance_reduction_by_duplicates": stats.worth(adjusted=False),
            "points_per_deal": {"_".join(item): gap for item, gap in stats.sources.items()},
            "split": {
                name: {"win_rate": wins, "points_per_game": lead}
                for name, (wins, lead) in stats.halves.items()
            },
            **({"against": pool} if pool else {}),
            **({"review": self.review.to_json()} if self.review else {}),
        }
