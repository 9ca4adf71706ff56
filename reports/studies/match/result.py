"""The result of a match, or of a run of series."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ....sim.game.errors import InputError
from ....sim.game.series import parse_scale
from ....sim.observers.tally_names import DEAL_ITEMS, PHASES
from ....sim.running.commands import setup_words
from ....sim.running.shells import command_line
from ....sim.storage.row_files import checked_files
from ....sim.storage.seeds import by_seed, seeds_of
from ...render.sections import Section, TextTable
from ...stats.estimates import Estimate
from ..measures import words as measure_words
from ..measures.statistics import MeasureStatistics, counted_in_play, measured
from ..measures.tables import as_json, table
from ..shared.luck.references import luck_flags
from ..shared.luck.words import about_luck, references_in_words
from ..shared.result import Result
from . import words
from .big_hands import at_the_table
from .statistics import MatchStatistics

if TYPE_CHECKING:
    import polars as pl

    from ..measures.definition import Measure


class MatchResult(Result[MatchStatistics]):
    """The result of `match`. The headline estimates are attributes, and `tables` has everything.

    A list has an entry for each side, in the order in which the players were given.

    Attributes:
        win_rate: The share of games that each side wins.
        first_dealer_win_rate: The share that the first dealer's side wins.
        double_skunk_rate: The share of losing sides double-skunked.
        deals_per_game: The mean length of a game, its last deal included.

    Example:
        >>> from criblab.reports import match
        >>> result = match("schell", "greedy", games=200, seed=1)
        >>> result.sides, len(result.win_rate)
        (['schell', 'greedy'], 2)
    """

    _words = words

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

    @property
    def records(self) -> list[dict[str, Any]]:
        """The first few games, whole."""
        return self.statistics.part.records

    def rows(self, kind: str) -> pl.LazyFrame:
        """The rows that were kept, for polars to query.

        Args:
            kind: `"games"`, `"deals"` or `"decisions"`, as given to `keep`.

        Returns:
            A lazy frame with a row for each.

        Example:
            >>> from criblab.reports import match
            >>> result = match("schell", "greedy", games=200, seed=1, keep="games", out="kept")
            >>> result.rows("games").collect().height
            200
        """
        import polars as pl

        run = self.run
        if kind not in run.settings["keep"] or not run.folder:
            raise InputError(
                f"This run has no rows of {kind}: play it with --keep {kind} and --out."
            )
        rows = pl.scan_parquet(
            checked_files(run.folder, kind, self.statistics.part.played), glob=False
        )
        return rows.with_columns(partial=pl.lit(True)) if self.partial else rows

    def measure(self, measure: Measure | str | None = None) -> pl.DataFrame:
        """The estimates of a measure of your own. `figures.measure` draws them.

        Args:
            measure: One that the match was played with, or its name, which may be left out if there
                is only one. Any other `Measure` is counted now, in the rows that were kept.

        Returns:
            A row for each cell: its keys; the mean as `value`, `low` and `high`; the `count` of
            rows in that mean, those `missing` a value, and the duplicate `groups` that it rests on.

        Example:
            >>> from criblab.reports import Measure, match
            >>> result = match("schell", "greedy", games=200, seed=1, keep="games", out="rows")
            >>> length = Measure("Length", "deals", per="game", by="winner")
            >>> result.measure(length)["winner"].to_list()
            ['schell', 'greedy']
        """
        return self._labelled(table(measured(self.run, self.level, measure)))

    @cached_property
    def _measures(self) -> list[MeasureStatistics]:
        return list(counted_in_play(self.run, self.level).values())

    def summary(self) -> list[TextTable]:
        own = (table for one in self._measures for table in measure_words.summary(one))
        return [*super().summary(), *own]

    def method(self) -> list[str]:
        stats = self.statistics
        gains = [self.variance_reduction]
        luck = [about_luck(self.run, [stats.setup], gains)] if stats.adjusted else []
        return [*super().method(), *luck, *measure_words.method(self._measures)]

    @property
    def headline(self) -> list[Estimate]:
        """Each side's win rate, of series if any; from a position or in self-play, the seats'.

        With `adjust`, they have luck taken out.
        """
        stats = self.statistics
        seats = [rate for place in stats.sides if (rate := stats.best_seat_rate(place))]
        if stats.self_play and not stats.setup.series:
            return seats
        return [*stats.best_side_rates, *(seats if stats.setup.start else ())]

    @property
    def _headline_name(self) -> str:
        name = "share of series won" if self.statistics.setup.series else "win rate"
        return f"the luck-adjusted {name}" if self.statistics.adjusted else f"the {name}"

    @property
    def command(self) -> str:
        stats = self.statistics
        if len(self.seeds) > 1:
            return self._merging_commands()
        words = [*setup_words(stats.setup), *self._control_words(stats.part.played)]
        return command_line(["criblab", "match", *words, *luck_flags(self.run)])

    def _games_by_seed(self) -> dict[int, int]:
        games = by_seed(seeds_of(self.run), range(self.statistics.part.played))
        return {one.seed: len(own) for one, own in games}

    def _merging_commands(self) -> str:
        lines, folders = [], [f"seed-{seed}" for seed in self.seeds]
        for (seed, games), folder in zip(self._games_by_seed().items(), folders, strict=True):
            words = setup_words(replace(self.statistics.setup, seed=seed))
            lines.append(
                [
                    "criblab",
                    "match",
                    *words,
                    "--games",
                    str(games),
                    *luck_flags(self.run),
                    "--out",
                    folder,
                ]
            )
        lines.append(["criblab", "merge", *folders, "--out", "merged", *self._control_words(None)])
        return "\n".join(map(command_line, lines))

    def _run_notes(self) -> list[str]:
        notes = super()._run_notes()
        if self.run.settings["suits_made_up"]:
            notes.append(
                "Fixed cards written as ranks alone were given mixed suits: among themselves "
                "they make no flush and no nobs."
            )
        return [*notes, *(note for one in self._measures for note in measure_words.notes(one))]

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
            found["variance_reduction_by_duplicates"] = adjusted.worth(adjusted=False)
            found["references"] = references_in_words(self.run)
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
        if self._measures:
            found["measures"] = {one.name: as_json(one) for one in self._measures}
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

    def _statistics(self) -> MatchStatistics:
        return MatchStatistics(self.run.parts["match"], self.level)

    def _tables(self) -> dict[str, pl.DataFrame]:
        from ..measures.definition import table_name
        from .tables import tables

        own = {table_name(one.name): table(one) for one in self._measures}
        return tables(self.statistics) | own

    def _sections(self) -> Iterable[Section]:
        from ..measures.sections import sections as measure_sections
        from .sections import sections

        return [*measure_sections(self, self._measures), *sections(self)]
