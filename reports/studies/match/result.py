"""The result of a match, or of a run of series."""

from __future__ import annotations

import shlex
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ....sim.game.errors import InputError
from ....sim.game.series import parse_scale
from ....sim.observers.tally_names import DEAL_ITEMS, PHASES
from ....sim.running.commands import setup_words
from ....sim.storage.reading import settings_reader
from ....sim.storage.row_files import checked_files, drop_after
from ...render.sections import Section
from ...stats.estimates import Estimate
from ..shared.result import Result, TextTable
from . import words as match_words
from .statistics import MatchStatistics

if TYPE_CHECKING:
    import polars as pl

    from ....sim.running.runner import Runner


class MatchResult(Result):
    """The headline estimates are attributes, and `tables` has everything.

    A list has an entry for each side, in the order in which the players were given.
    """

    @staticmethod
    def _play(runner: Runner) -> None:
        from ....sim.observers.match_tallies import match_observers
        from ....sim.running.chunks import SMALL_BATCH
        from ....sim.running.runner import Job

        run = runner.run
        setup = settings_reader(run).setup(run.rules, run.players, run.seed, run.settings["setup"])
        observers = list(match_observers(setup))
        for kind in run.settings["keep"]:
            from ....sim.observers.rows import OBSERVERS

            observers.append(OBSERVERS[kind])
            if runner.folder and "match" in run.parts:
                drop_after(runner.folder, kind, run.parts["match"].played)
        at_once = SMALL_BATCH if "deals" in run.settings["keep"] else None
        runner.play(Job("match", setup, run.games, observers, at_once=at_once))

    @cached_property
    def _stats(self) -> MatchStatistics:
        return MatchStatistics(self._run.parts["match"])

    @property
    def sides(self) -> list[str]:
        """The name of each side."""
        return self._stats.setup.side_names

    @property
    def win_rate(self) -> list[Estimate]:
        return [self._stats.win_rate(side) for side in self._stats.sides]

    @property
    def first_dealer_win_rate(self) -> Estimate:
        estimate = self._stats.win_rate_at(0)
        assert estimate
        return estimate

    @property
    def skunk_rate(self) -> Estimate:
        """The share of losing sides skunked, double skunks included."""
        return self._stats.skunk_rate()

    @property
    def double_skunk_rate(self) -> Estimate:
        return self._stats.skunk_rate(double=True)

    @property
    def stink_hole_rate(self) -> Estimate:
        """The share of losing sides that end one point short."""
        return self._stats.stink_hole_rate()

    @property
    def mean_margin(self) -> Estimate:
        """The points by which the winner leads a loser."""
        return self._stats.winning_margin()

    @property
    def deals_per_game(self) -> Estimate:
        return self._stats.deals_per_game()

    @property
    def series_win_rate(self) -> list[Estimate] | None:
        """None unless series were played."""
        stats = self._stats
        return stats.setup.series and [stats.series_win_rate(side) for side in stats.sides]

    @property
    def game_points_per_game(self) -> list[Estimate] | None:
        """On the series' scale; None unless series were played."""
        stats, series = self._stats, self._stats.setup.series
        return series and [stats.game_points(s, parse_scale(series.scale)) for s in stats.sides]

    @property
    def records(self) -> list[dict[str, Any]]:
        """The first few games, whole."""
        return self._stats.part.records

    def rows(self, kind: str) -> pl.LazyFrame:
        """The rows that were kept: "games" or "deals"."""
        import polars as pl

        run = self._run
        if kind not in run.settings["keep"] or not run.folder:
            raise InputError(
                f"This run has no rows of {kind}: play it with --keep {kind} and --out."
            )
        rows = pl.scan_parquet(checked_files(run.folder, kind, self._stats.part.played), glob=False)
        return rows.with_columns(partial=pl.lit(True)) if self.partial else rows

    @property
    def title(self) -> str:
        return " against ".join(self.sides)

    @property
    def command(self) -> str:
        stats = self._stats
        return shlex.join(
            ["criblab", "match", *setup_words(stats.setup), "--games", str(stats.part.played)]
        )

    @property
    def notes(self) -> list[str]:
        notes = super().notes
        if self._run.settings["suits_made_up"]:
            notes.append(
                "Fixed cards written as ranks alone were given mixed suits: among themselves "
                "they make no flush and no nobs."
            )
        return [*notes, *match_words.notes(self._stats)]

    def _findings(self) -> list[str]:
        return list(match_words.findings(self._stats))

    def _summary(self) -> list[TextTable]:
        return match_words.summary(self._stats)

    def _tables(self) -> dict[str, pl.DataFrame]:
        from .tables import match_tables

        return match_tables(self._stats)

    def _sections(self) -> list[Section]:
        from .sections import match_sections

        return list(match_sections(self))

    def _method(self) -> list[str]:
        (start, *deals), (sample, *rest) = match_words.method(self._stats), super()._method()
        return [f"{start} {sample}", *deals, *rest]

    def _json(self) -> dict[str, Any]:
        stats, setup, sides = self._stats, self._stats.setup, self._stats.sides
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
        found: dict[str, Any] = {name: getattr(self, name) for name in headlines}
        if setup.series:
            found |= {"series": stats.part.played, "games_per_series": stats.games_per_series()}
        if setup.overlooks:
            for what in ("missed", "taken"):
                found[f"points_{what}_per_game"] = [stats.muggins(what, k) for k in players]
        for kind, double in ("skunks", False), ("double_skunks", True):
            found[f"{kind}_given"] = [stats.skunks_given(side, double) for side in sides]
            found[f"{kind}_taken"] = [stats.skunks_taken(side, double) for side in sides]
        items = [(role, "total" if item == "deals" else item) for role, item in DEAL_ITEMS]
        return found | {
            "players": setup.player_names,
            "margin": [stats.margin(side) for side in sides],
            "seats": match_words.place_names(setup),
            "win_rate_by_seat": [stats.win_rate_at(place) for place in sides],
            "win_rate_by_side_and_seat": [[stats.win_rate_at(p, s) for p in sides] for s in sides],
            "won_in": {phase: stats.won_in(phase) for phase in PHASES},
            "points_per_deal": [
                {f"{role}_{item}": stats.points_per_deal(role, item, k) for role, item in items}
                for k in players
            ],
        }
