"""The result of a scorecard."""

from typing import Any

from ....sim.game.notation import whole_number
from ....sim.running.shells import command_line
from ...render.wording import counted
from ...stats import scorecards as club
from ...stats.estimates import Estimate
from ..shared.entrants import study_words
from ..shared.result import Result
from . import words
from .record import Record
from .statistics import LONGEST_QUALIFIER, MATCH, ScorecardStatistics

_RECORD_FIELDS = ("wins", "losses", "skunks", "win_rate", "point_share", "verdict", "by_luck")


class ScorecardResult(Result[ScorecardStatistics]):
    """The result of `scorecard`: the first player's cards, against a field of the others.

    Attributes:
        win_rate: Its share of single games, dealing first in half of them.
        twelve_points: The chance of twelve game points or more on a club night of nine games.
        grand_slam: The chance of winning all nine.
        wins_at_least: The chance of at least so many wins on the card, from 0 up.
        game_points_at_least: The same for game points.
        top_quarter: The chance of going on from a qualifier; None for a card of over 36 games.
        games_to_know: The real games that would tell it from the field; None if no edge was found.
        record: What the record that was given shows, or None.

    Example:
        >>> from criblab.reports import scorecard
        >>> result = scorecard("schell", "greedy", length=12, games=200, seed=1)
        >>> len(result.wins_at_least), result.wins_at_least[0].value
        (13, 1.0)
    """

    _words = words
    _headline_name = "the chance of twelve points"
    win_rate: Estimate
    top_quarter: Estimate | None
    games_to_know: Estimate | None
    record: Record | None

    @property
    def twelve_points(self) -> Estimate:
        return self.statistics.own.twelve_points

    @property
    def grand_slam(self) -> Estimate:
        return self.statistics.own.grand_slam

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
    def headline(self) -> list[Estimate]:
        """The chance of twelve points on a club night."""
        return [self.twelve_points]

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
        if record := self.record:
            args += ["--record", stats.club_card or f"{record.wins}-{record.losses}"]
            args += ["--skunks", "{}-{}".format(*record.skunks)] if record.skunks else []
        return command_line(
            ["criblab", "scorecard", *args, *self._control_words(run.parts[MATCH].played)]
        )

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
