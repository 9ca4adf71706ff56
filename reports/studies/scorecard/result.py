"""The result of a scorecard."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ....sim.game.notation import whole_number
from ....sim.running.shells import command_line
from ...render.sections import Section
from ...render.wording import counted
from ...stats.estimates import Estimate
from ..shared.entrants import study_words
from ..shared.result import Result
from . import club, words
from .record import Record
from .statistics import LONGEST_QUALIFIER, ScorecardStatistics

if TYPE_CHECKING:
    import polars as pl

_RECORD_FIELDS = ("wins", "losses", "skunks", "win_rate", "point_share", "verdict", "by_luck")


class ScorecardResult(Result[ScorecardStatistics]):
    """The result of `scorecard`: the first player's cards, against a field of the second.

    Attributes:
        win_rate: Its share of single games, dealing first in half of them.
        twelve_points: The chance of twelve game points or more on a club night of nine games.
        grand_slam: The chance of winning all nine.
        wins_at_least: The chance of at least so many wins on the card, from 0 up.
        game_points_at_least: The same for game points.
        record: What the record that was given shows, or None.

    Example:
        >>> from criblab.reports import scorecard
        >>> result = scorecard("schell", "greedy", length=12, games=200, seed=1)
        >>> len(result.wins_at_least), result.wins_at_least[0].value
        (13, 1.0)
    """

    _words = words

    @property
    def win_rate(self) -> Estimate:
        return self.statistics.win_rate

    @property
    def twelve_points(self) -> Estimate:
        return self.statistics.twelve_points(self.statistics.own)

    @property
    def grand_slam(self) -> Estimate:
        return self.statistics.grand_slam(self.statistics.own)

    @property
    def top_quarter(self) -> Estimate | None:
        """The chance of going on from a qualifier; None for a card of more than 36 games."""
        return self.statistics.top_quarter

    @property
    def wins_at_least(self) -> list[Estimate]:
        wins = self.statistics.own.wins
        return wins.at_least(wins.values)

    @property
    def game_points_at_least(self) -> list[Estimate]:
        points = self.statistics.own.points
        return points.at_least(points.values)

    def spread_at_least(self, points: int) -> Estimate:
        """The chance of ending the card with at least this spread.

        Args:
            points: The points won by, less those lost by. It may be negative.

        Returns:
            The chance.

        Example:
            >>> from criblab.reports import scorecard
            >>> result = scorecard("schell", "random", games=200, seed=1)
            >>> result.spread_at_least(100).value > 0.99
            True
        """
        spread = self.statistics.own.spread
        most = int(spread.values[-1])
        return spread.at_least(whole_number(points, "The spread", -most, most))[0]

    @property
    def games_to_know(self) -> Estimate | None:
        """The real games that would tell the two players apart; None if no edge was found."""
        return self.statistics.games_to_know

    @property
    def record(self) -> Record | None:
        return self.statistics.record

    @property
    def headline(self) -> list[Estimate]:
        """The chance of twelve points on a club night."""
        return [self.twelve_points]

    @property
    def _headline_name(self) -> str:
        return "the chance of twelve points"

    @property
    def games_in_words(self) -> str:
        own = self.statistics.games
        others = f", and {self.games - own:,} more within the field" if self.games > own else ""
        return f"{counted(own, 'game')}{others}"

    @property
    def command(self) -> str:
        run, stats = self.run, self.statistics
        args = [*study_words(run, run.players), "--length", str(stats.card.length)]
        if stats.field != club.USUAL_FIELD and stats.card.length <= LONGEST_QUALIFIER:
            args += ["--field", str(stats.field)]
        args += ["--first-deal", "cut"] if stats.card.first_deal == "cut" else []
        for name in "record", "skunks":
            args += [f"--{name}", "{}-{}".format(*pair)] if (pair := run.settings[name]) else []
        return command_line(["criblab", "scorecard", *args, *self._control_words(stats.games)])

    def _json(self) -> dict[str, Any]:
        stats, own, record = self.statistics, self.statistics.own, self.record
        found: dict[str, Any] = {"players": [stats.player, stats.opponent], **stats.card._asdict()}
        found |= {"field": stats.field, "places": stats.places}
        headlines = ["win_rate", "twelve_points", "grand_slam", "top_quarter", "games_to_know"]
        headlines += ["wins_at_least", "game_points_at_least"]
        found |= {name: getattr(self, name) for name in headlines}
        spreads = zip(
            stats.spread_marks.tolist(), own.spread.at_least(stats.spread_marks), strict=True
        )
        return found | {
            "spread_at_least": [{"spread": at, "chance": chance} for at, chance in spreads],
            "mean_wins": own.wins.mean,
            "mean_game_points": own.points.mean,
            "mean_spread": own.spread.mean,
            "top_quarter_with": [
                {"game_points": points, "chance": chance}
                for points, chance in stats.top_quarter_with.items()
            ],
            "record": record
            and {name: getattr(record, name) for name in (*_RECORD_FIELDS, "games_to_know")},
        }

    def _statistics(self) -> ScorecardStatistics:
        return ScorecardStatistics(self.run, self.level)

    def _tables(self) -> dict[str, pl.DataFrame]:
        from .tables import tables

        return tables(self.statistics)

    def _sections(self) -> Iterable[Section]:
        from .sections import sections

        return sections(self)
