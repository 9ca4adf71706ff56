"""The result of a tournament."""

from typing import Any

from ...stats.estimates import Estimate
from ..experiment.result import ExperimentResult
from ..shared.entrants import study_words, with_opponents
from . import words
from .statistics import TournamentStatistics


class TournamentResult(ExperimentResult[TournamentStatistics]):
    """The result of `tournament`. Entrants go by name, the best rated first.

    Attributes:
        ratings: Each entrant's Bradley-Terry rating.
        head_to_head: The win rate in each pairing, both ways round.
        cycles: Any entrants who beat one another in a ring.
        dropped: Any entrants who failed, and why. None of their games count.

    Example:
        >>> from criblab.reports import tournament
        >>> result = tournament("schell", "greedy", "random", games=200, seed=1)
        >>> list(result.ratings)[-1]
        'random'
    """

    _words = words
    _headline_name = "every pairing's win rate"

    dropped: dict[str, str]

    @property
    def ratings(self) -> dict[str, Estimate]:
        """On the Elo scale. They average 0, or else the common opponent's is 0."""
        return dict(self.statistics.as_played.ratings)

    @property
    def head_to_head(self) -> dict[tuple[str, str], Estimate]:
        """`head_to_head[a, b]` is how often `a` beats `b`."""
        return dict(self.statistics.as_played.head_to_head)

    @property
    def adjusted_ratings(self) -> dict[str, Estimate] | None:
        """`ratings` with measured luck taken out, and in their own order; None without `adjust`."""
        return dict(self.statistics.ratings) if self.statistics.adjusted else None

    @property
    def adjusted_head_to_head(self) -> dict[tuple[str, str], Estimate] | None:
        """The same for `head_to_head`."""
        return dict(self.statistics.head_to_head) if self.statistics.adjusted else None

    @property
    def cycles(self) -> list[list[str]]:
        """Rings in which each clearly beats the next, and the last the first."""
        return self.statistics.as_played.cycles

    @property
    def headline(self) -> list[Estimate]:
        """Each pairing's win rate: with `adjust`, the luck-adjusted one."""
        return list(self.statistics.head_to_head.values())

    @property
    def command(self) -> str:
        run, count = self.run, len(self.run.players)
        args = with_opponents(study_words(run, run.players), count - run.settings["against"], count)
        return self._command(*args, *["--keep-going"] * run.settings["keep_going"], games=run.games)

    def _json(self) -> dict[str, Any]:
        stats, names = self.statistics, list(self.ratings)
        found = {
            "players": names,
            "against": stats.opponent,
            "games_per_pairing": min(part.played for part in self.run.parts.values()),
            "game_points_per_game": [stats.game_points(name) for name in names],
            **_standings(stats.as_played, names),
            "dropped": self.dropped,
        }
        if stats.adjusted:
            found |= {f"adjusted_{key}": one for key, one in _standings(stats, names).items()}
        return found


def _standings(stats: TournamentStatistics, names: list[str]) -> dict[str, Any]:
    return {
        "ratings": [stats.ratings[name] for name in names],
        "win_rate": [stats.win_rate(name) for name in names],
        "head_to_head": [[stats.head_to_head.get((a, b)) for b in names] for a in names],
        "fitted": [[stats.fitted(a, b) if a != b else None for b in names] for a in names],
        "misfits": stats.misfits,
        "gaps": [
            {"higher": a, "lower": b, "gap": gap, "holds": holds}
            for (a, b), (gap, holds) in stats.gaps.items()
        ],
        "cycles": stats.cycles,
    }
