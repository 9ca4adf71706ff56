"""The result of a match, or of a run of series."""

from dataclasses import replace
from typing import Any, cast

from ....sim.game.series import parse_scale
from ....sim.observers.tally_names import DEAL_ITEMS, PHASES
from ....sim.running.commands import setup_words
from ....sim.running.shells import command_line
from ....sim.storage.runs import Run, by_seed, seeds_of
from ...stats.estimates import Estimate
from ..experiment.playing import scale_of
from ..experiment.result import ExperimentResult, objects
from ..shared.entrants import study_words
from . import words
from .statistics import MatchStatistics, at_the_table


class MatchResult(ExperimentResult[MatchStatistics]):
    """The result of `match`. The headline estimates are attributes, and `tables` has everything.

    A list has an entry for each side, in the order in which the players were given.

    Attributes:
        win_rate: The share of games that each side wins.
        first_dealer_win_rate: The share that the first dealer's side wins.
        series_win_rate: The share of series that each side wins; None unless series were played.
        adjusted_win_rate: `win_rate` with measured luck taken out; None without `adjust`.
        adjusted_first_dealer_win_rate: The same for the first dealer; None too in series between
            different players.
        adjusted_series_win_rate: The same for series.
        variance_reduction: With `adjust`, how many independent games each is worth, if known.
        game_points_per_game: On the series' scale; None unless series were played.
        net_game_points: With `scale`, the first side's game points a game less an opponent's; in
            self-play, the first dealer's. With `adjust`, luck is taken out.
        skunk_rate: The share of losing sides skunked, double skunks included.
        double_skunk_rate: The share of losing sides double-skunked.
        stink_hole_rate: The share of losing sides that end one point short.
        mean_margin: The points by which the winner leads a loser.
        deals_per_game: The mean length of a game, its last deal included.
        sides: The name of each side.
        records: The first few games, whole.

    Example:
        >>> from criblab.reports import match
        >>> result = match("schell", "greedy", games=200, seed=1)
        >>> result.sides, len(result.win_rate)
        (['schell', 'greedy'], 2)
    """

    _words = words

    win_rate: list[Estimate]
    first_dealer_win_rate: Estimate
    series_win_rate: list[Estimate] | None
    adjusted_win_rate: list[Estimate] | None
    adjusted_first_dealer_win_rate: Estimate | None
    adjusted_series_win_rate: list[Estimate] | None
    variance_reduction: float | None
    game_points_per_game: list[Estimate] | None
    net_game_points: Estimate | None
    skunk_rate: Estimate
    double_skunk_rate: Estimate
    stink_hole_rate: Estimate
    mean_margin: Estimate
    deals_per_game: Estimate
    sides: list[str]
    records: list[dict[str, Any]]

    def __init__(self, run: Run, level: float | str | None = None) -> None:
        super().__init__(run, level)
        self.statistics = stats = MatchStatistics(run.parts["match"], self.level, scale_of(run))
        self.sides, self.records, series = stats.names, stats.part.records, stats.setup.series
        self.win_rate, self.series_win_rate = stats.win_rates, stats.series_win_rates
        self.first_dealer_win_rate = cast(Estimate, stats.win_rate_at(0))
        self.adjusted_win_rate = stats.adjusted and stats.adjusted.rates
        self.adjusted_first_dealer_win_rate = stats.adjusted_seats and stats.adjusted_seats.estimate
        self.adjusted_series_win_rate = stats.adjusted_series and stats.adjusted_series.rates
        self.variance_reduction = stats.adjusted_headline and stats.adjusted_headline.worth()
        scale, self.net_game_points = series and parse_scale(series.scale), stats.net_game_points
        self.game_points_per_game = scale and [stats.game_points(s, scale) for s in stats.sides]
        self.skunk_rate, self.double_skunk_rate = stats.skunk_rate(), stats.skunk_rate(double=True)
        self.stink_hole_rate, self.mean_margin = stats.stink_hole_rate(), stats.winning_margin()
        self.deals_per_game = stats.deals_per_game()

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

    def _json(self) -> dict[str, Any]:
        stats, setup, sides = self.statistics, self.statistics.setup, self.statistics.sides
        players = range(self.rules.players)
        names = ["sides", "win_rate", "first_dealer_win_rate", "skunk_rate", "double_skunk_rate"]
        names += ["deals_per_game", "mean_margin", "stink_hole_rate"]
        names += ["series_win_rate", "game_points_per_game"] if setup.series else []
        names += ["net_game_points"] if self.net_game_points else []
        if stats.adjusted:
            names += ["adjusted_win_rate", "adjusted_first_dealer_win_rate", "variance_reduction"]
            names += ["adjusted_series_win_rate"] if setup.series else []
        found: dict[str, Any] = {name: getattr(self, name) for name in names}
        if adjusted := stats.adjusted_headline:
            found["variance_reduction_by_duplicates"] = adjusted.as_played.worth()
        if setup.series:
            found |= {"series": stats.part.played, "games_per_series": stats.games_per_series()}
        if len(self.seeds) > 1:
            found["seeds"] = objects(("seed", "played"), self._games_by_seed().items())
        if setup.overlooks:
            for what in ("missed", "taken"):
                found[f"points_{what}_per_game"] = [stats.muggins(what, k) for k in players]
        for kind, double in ("skunks", False), ("double_skunks", True):
            found[f"{kind}_given"] = [stats.skunks_given(side, double) for side in sides]
            found[f"{kind}_taken"] = [stats.skunks_taken(side, double) for side in sides]
        if big := [(b.show, b.least, b.counted, b.games) for b in at_the_table(stats).values()]:
            found["big_hands"] = objects(("show", "at_least", "counted", "games"), big)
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
