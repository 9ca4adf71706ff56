"""The result of an analysis."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ....sim.running.commands import revision_words, rules_words
from ....sim.running.shells import command_line
from ...stats.estimates import Estimate
from ..shared.result import Result
from . import words
from .statistics import USUAL_OPPONENT, AnalyseStatistics, Decision

if TYPE_CHECKING:
    import polars as pl


class AnalyseResult(Result[AnalyseStatistics]):
    """The result of `analyse`. Luck and cost are chances of winning, as fractions.

    Attributes:
        players: By name, the estimates for each player: "win_rate", "adjusted_win_rate", and a
            game's mean "luck", "cost" and so on.
        decisions: A frame of every throw and card that was a choice, with its cost.
        habits: A frame of each player's costliest habits.
        miscounts: A sentence for each score that differs from the cards.

    Example:
        >>> from criblab.reports import analyse
        >>> from criblab.sim import replay
        >>> result = analyse(replay(["random", "schell"], "0-3", seed=1), deals=40)
        >>> result.players["random"]["cost"].value > result.players["schell"]["cost"].value
        True
    """

    _words = words
    players: dict[str, dict[str, Estimate | None]]

    @property
    def games(self) -> int:
        """The games analysed."""
        return len(self.run.state["ledgers"])

    @property
    def names(self) -> list[str]:
        """The players, the one with most games first."""
        return self.statistics.names

    @property
    def decisions(self) -> pl.DataFrame:
        """`value` is the chance given up, with any `grade`; `points` the mean net points."""
        return self.tables["decisions"]

    @property
    def habits(self) -> pl.DataFrame:
        """Each player's, the costliest first. One game has none."""
        return self.tables["habits"]

    @property
    def miscounts(self) -> list[str]:
        """Each begins with its place in the record."""
        return words.miscounts(self.statistics)

    @property
    def command(self) -> str:
        settings = self.run.settings
        args = [*settings["files"], *(["--game", settings["game"]] if settings["game"] else [])]
        args += ["--deals", str(settings["deals"]), "--seed", str(self.seed)]
        if (against := settings.get("against", "champion")) != USUAL_OPPONENT:
            args += ["--against", against]
        args += [*rules_words(self.rules), *revision_words(self.run.revision)]
        return command_line(["criblab", "analyse", *args, *self._control_words(None)])

    def _decision_json(self, one: Decision, players: list[str]) -> dict[str, Any]:
        return {
            "deal": one.deal,
            "player": players[one.seat],
            "decision": one.decision,
            "position": one.position,
            **{name: getattr(one, name).split() for name in ("hand", "pile", "chosen", "best")},
            "cost": self.statistics.cost_of(one),
            "grade": self.statistics.grade_of(one),
            "points": one.points,
            "habit": one.habit_name,
        }

    def _game_json(self, game: int) -> dict[str, Any]:
        stats, one = self.statistics, self.statistics.ledgers[game]
        by_seat = [
            {
                "score": one.scores[seat],
                **stats.account(game, seat),
                "play_error": stats.error_of_play(game),
                "unknown_throws": one.unknown_throws[seat],
                "chances": one.chances_of(seat),
            }
            for seat in (0, 1)
        ]
        return {
            "title": one.title,
            "winner": None if one.winner is None else one.players[one.winner],
            "players": dict(zip(one.players, by_seat, strict=True)),
            "decisions": [self._decision_json(each, one.players) for each in one.decisions],
        }

    def _json(self) -> dict[str, Any]:
        stats = self.statistics

        def player(name: str) -> dict[str, Any]:
            habits = [one._asdict() for one in stats.habits[name]]
            counts = {"games": stats.games[name], "wins": stats.wins(name)}
            return counts | stats.players[name] | {"habits": habits}

        return {
            "deals": stats.deals,
            "players": {name: player(name) for name in stats.names},
            "miscounts": self.miscounts,
            "by_game": [self._game_json(game) for game in range(self.games)],
        }
