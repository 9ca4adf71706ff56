"""The result of a match, or of a run of series."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ....sim.game.series import parse_scale
from ....sim.observers.tally_names import DEAL_ITEMS, PHASES
from ....sim.running.commands import setup_words
from ....sim.running.shells import command_line
from ....sim.storage.runs import by_seed, seeds_of
from ...stats.estimates import Estimate
from ..experiment.playing import scale_of
from ..experiment.result import ExperimentResult
from ..shared.entrants import study_words
from . import words
from .statistics import MatchStatistics, at_the_table


class MatchResult(ExperimentResult[MatchStatistics]):
    """The result of `match`. The headline estimates are attributes, and `tables` has everything.

    A list has an entry for each side, in the order in which the players were given.

    Attributes:
        win_rate: The share of games that each side wins.
        first_dealer_win_rate: The share that the first dealer's side wins.
        double_skunk_rate: The share of losing sides double-skunked.
        net_game_points: With `scale`, the first side's game points a game less an opponent's; in
            self-play, the first dealer's. With `adjust`, luck is taken out.
        deals_per_game: The mean length of a game, its last deal included.

    Example:
        >>> from criblab.reports import match
        >>> result = match("schell", "greedy", games=200, seed=1)
        >>> result.sides, len(result.win_rate)
        (['schell', 'greedy'], 2)
    """

    _words = words

    net_game_points: Estimate | None

    @property
    def sides(self) -> list[str]:
        """The name of each side."""
        return self.statistics.names

    @property
    def win_rate(self) -> list[Estimate]:
        return self.statistics.win_rates

    @property
    def first_dealer_win_rate(self) -> Estimate:
        estimate = self.statistics.win_rate_at(0)
        assert estimate
        return estimate

    @property
    def adjusted_win_rate(self) -> list[Estimate] | None:
        """`win_rate` with measured luck taken out; None without `adjust`."""
        return (adjusted := self.statistics.adjusted) and adjusted.rates

    @property
    def adjusted_first_dealer_win_rate(self) -> Estimate | None:
        """The same for the first dealer; None too in series between different players."""
        return (adjusted := self.statistics.adjusted_seats) and adjusted.rates[0]

    @property
    def adjusted_series_win_rate(self) -> list[Estimate] | None:
        """The same for series, if they were played."""
        return (adjusted := self.statistics.adjusted_series) and adjusted.rates

    @property
    def variance_reduction(self) -> float | None:
        """With `adjust`, how many independent games each is worth for the headline, if known."""
        return (adjusted := self.statistics.adjusted_headline) and adjusted.worth()

    @property
    def skunk_rate(self) -> Estimate:
        """The share of losing sides skunked, double skunks included."""
        return self.statistics.skunk_rate()

    @property
    def double_skunk_rate(self) -> Estimate:
        return self.statistics.skunk_rate(double=True)

    @property
    def stink_hole_rate(self) -> Estimate:
        """The share of losing sides that end one point short."""
        return self.statistics.stink_hole_rate()

    @property
    def mean_margin(self) -> Estimate:
        """The points by which the winner leads a loser."""
        return self.statistics.winning_margin()

    @property
    def deals_per_game(self) -> Estimate:
        return self.statistics.deals_per_game()

    @property
    def series_win_rate(self) -> list[Estimate] | None:
        """None unless series were played."""
        return self.statistics.series_win_rates

    @property
    def game_points_per_game(self) -> list[Estimate] | None:
        """On the series' scale; None unless series were played."""
        stats, series = self.statistics, self.statistics.setup.series
        return series and [stats.game_points(s, parse_scale(series.scale)) for s in stats.sides]

    def _statistics(self) -> MatchStatistics:
        return MatchStatistics(self.run.parts["match"], self.level, scale_of(self.run))

    @property
    def records(self) -> list[dict[str, Any]]:
        """The first few games, whole."""
        return self.statistics.part.records

    @property
    def headline(self) -> list[Estimate]:
        """Each side's win rate, of series if any; from a position or in self-play, the seats'.

        With `adjust`, they have luck taken out. With `scale`, it is the net game points.
        """
        stats = self.statistics
        if self.net_game_points:
            return [self.net_game_points]
        seats = [rate for place in stats.sides if (rate := stats.best_seat_rate(place))]
        if stats.self_play and not stats.setup.series:
            return seats
        return [*stats.best_side_rates, *(seats if stats.setup.start else ())]

    @property
    def _headline_name(self) -> str:
        name = "share of series won" if self.statistics.setup.series else self.statistics.unit.name
        return f"the luck-adjusted {name}" if self.statistics.adjusted else f"the {name}"

    @property
    def command(self) -> str:
        if len(self.seeds) == 1:
            return self._command(
                *study_words(self.run, self.run.players), games=self.statistics.part.played
            )
        lines, folders = [], [f"seed-{seed}" for seed in self.seeds]
        for (seed, games), folder in zip(self._games_by_seed().items(), folders, strict=True):
            words = setup_words(replace(self.statistics.setup, seed=seed))
            lines.append(
                ["match", *words, "--games", str(games), *self._counting_words, "--out", folder]
            )
        lines.append(["merge", *folders, "--out", "merged", *self._control_words(None)])
        return "\n".join(command_line(["criblab", *line]) for line in lines)

    def _games_by_seed(self) -> dict[int, int]:
        games = by_seed(seeds_of(self.run), range(self.statistics.part.played))
        return {one.seed: len(own) for one, own in games}

    def _start_notes(self) -> Iterable[str]:
        """A match's findings say where it starts."""
        return ()

    def _json(self) -> dict[str, Any]:
        stats, setup, sides = self.statistics, self.statistics.setup, self.statistics.sides
        players = range(self.rules.players)
        headlines = [
            "sides",
            "win_rate",
            "first_dealer_win_rate",
            "skunk_rate",
            "double_skunk_rate",
        ]
        headlines += ["deals_per_game", "mean_margin", "stink_hole_rate"]
        headlines += ["series_win_rate", "game_points_per_game"] if setup.series else []
        if stats.adjusted:
            headlines += ["adjusted_win_rate", "adjusted_first_dealer_win_rate"]
            headlines += ["adjusted_series_win_rate"] if setup.series else []
        found: dict[str, Any] = {name: getattr(self, name) for name in headlines}
        if adjusted := stats.adjusted_headline:
            found["variance_reduction"] = adjusted.worth()
            found["variance_reduction_by_duplicates"] = adjusted.as_played.worth()
        if setup.series:
            found |= {"series": stats.part.played, "games_per_series": stats.games_per_series()}
        if len(self.seeds) > 1:
            found["seeds"] = [{"seed": s, "played": n} for s, n in self._games_by_seed().items()]
        if setup.overlooks:
            for what in ("missed", "taken"):
                found[f"points_{what}_per_game"] = [stats.muggins(what, k) for k in players]
        for kind, double in ("skunks", False), ("double_skunks", True):
            found[f"{kind}_given"] = [stats.skunks_given(side, double) for side in sides]
            found[f"{kind}_taken"] = [stats.skunks_taken(side, double) for side in sides]
        if self.net_game_points:
            found["net_game_points"] = self.net_game_points
        if big := at_the_table(stats):
            found["big_hands"] = [
                {
                    "show": one.show,
                    "at_least": one.least,
                    "counted": one.counted,
                    "games": one.games,
                }
                for one in big.values()
            ]
        items = [(role, "total" if item == "deals" else item) for role, item in DEAL_ITEMS]
        return found | {
            "players": setup.player_names,
            "margin": [stats.margin(side) for side in sides],
            "seats": words.place_names(setup),
            "win_rate_by_seat": [stats.win_rate_at(place) for place in sides],
            "win_rate_by_side_and_seat": [[stats.win_rate_at(p, s) for p in sides] for s in sides],
            "won_in": {phase: stats.won_in(phase) for phase in PHASES},
            "points_per_deal": [
                {f"{role}_{item}": stats.points_per_deal(role, item, k) for role, item in items}
                for k in players
            ],
        }
