"""The result of a review."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ....sim.engine.setup import Setup
from ....sim.game.errors import InputError
from ....sim.running.commands import setup_words
from ....sim.running.idle_settings import idle_settings
from ....sim.running.shells import command_line
from ...stats.estimates import Estimate
from ..shared.result import Result
from . import words
from .habits import ROLES
from .statistics import KINDS, ReviewStatistics

if TYPE_CHECKING:
    import polars as pl

    from ..measures.definition import Measure


def review_command(setup: Setup, against: bool = True, more: Sequence[str] = ()) -> str:
    first, *rest = setup_words(setup, 1 + against)
    return command_line(["criblab", "review", first, *["--against"] * against, *rest, *more])


class ReviewResult(Result[ReviewStatistics]):
    """The result of `review`. An edge is a share of the games, and is the first player's.

    Attributes:
        strategy: The first player's name.
        against: The second player's name.
        edge: The first player's win rate less a half, summed from the priced choices. It is None
            in a run stored by a release that priced only points.
        edge_by_decision: Its parts in "discarding" and "pegging".
        edge_by_kind: Its parts in "throw as dealer", "throw as pone", "lead", "reply" and "later
            cards".
        edge_by_street: Its four parts by the chooser's score before the deal: 0-29, 30-59, 60-89
            and the rest.
        edge_as_played: The share of these games that the first player won, less a half.
        unexplained: `edge_as_played` less `edge`.
        points_lost: The points lost a deal, far from the target: by "discarding", "pegging" or
            "total", then by "dealer", "pone" or "both".

    Example:
        >>> from criblab.reports import review
        >>> result = review("greedy", games=200, seed=1)
        >>> result.points_lost["discarding"]["both"].low > 0
        True
    """

    _words = words

    strategy: str
    against: str
    edge: Estimate | None
    edge_by_decision: dict[str, Estimate]
    edge_by_kind: dict[str, Estimate]
    edge_by_street: list[Estimate]
    edge_as_played: Estimate | None
    unexplained: Estimate | None
    points_lost: dict[str, dict[str, Estimate | None]]

    @property
    def situations(self) -> pl.DataFrame:
        """Where one way to choose clearly beats another, each with its part of the edge."""
        return self.tables["situations"]

    @property
    def habits(self) -> pl.DataFrame:
        """Against `expert`: the whole loss in points, in 15 fixed groups, the costliest first."""
        return self.tables["habits"]

    @property
    def mistakes(self) -> pl.DataFrame:
        """Against `expert`: the single throws and cards that recur and lose most points."""
        return self.tables["mistakes"]

    @cached_property
    def disagreements(self) -> pl.DataFrame:
        """A row for each choice on which the two differ, in the first 500,000 games."""
        import polars as pl

        from .disagreements import Disagreements

        if not self.edge:
            raise InputError("This run kept no disagreements. Extend it by any number of games.")
        stats, files = self.statistics, self.statistics.row_files()
        frames = (one.frame(stats.setup.group) for one in Disagreements.read(self.rules, files))
        return self._labelled(pl.concat(frames).filter(pl.col("game") < stats.part.played))

    def measure(self, measure: Measure) -> pl.DataFrame:
        """The estimates of a measure of your own, counted in `disagreements`.

        Args:
            measure: One that is `per="decision"`.

        Returns:
            A row for each cell, as from `MatchResult.measure`.

        Example:
            >>> from criblab.reports import Measure, review
            >>> result = review("folk", against="schell", games=2000, seed=1)
            >>> result.measure(Measure("Price", "wins", per="decision", by="kind")).height
            5
        """
        from ..measures.definition import measure_json, parse_measures
        from ..measures.statistics import MeasureStatistics
        from ..measures.tallies import count_kept

        [measure] = parse_measures([measure])
        if measure.per != "decision":
            raise InputError(
                f"A review's rows are decisions, so {measure.name!r} needs per='decision'."
            )
        cells = count_kept(measure, self.statistics.setup, [self.disagreements.lazy()])
        return self._labelled(MeasureStatistics(measure_json(measure), cells, self.level).table())

    @property
    def headline(self) -> list[Estimate]:
        """The edge; or in a review without `against`, the points lost a deal."""
        figure = self.edge if self.statistics.in_wins else self.points_lost["total"]["both"]
        return [figure] if figure else []

    @property
    def _headline_name(self) -> str:
        return "the edge" if self.statistics.in_wins else "the loss a deal"

    @property
    def command(self) -> str:
        stats = self.statistics
        return review_command(stats.setup, stats.in_wins, self._control_words(self.games))

    def _idle_settings(self) -> list[str]:
        """Fresh cards for every game may not have been the user's choice."""
        return list(idle_settings([self.statistics.setup], counts_skunks=False))

    def _json(self) -> dict[str, Any]:
        stats = self.statistics
        found = {name: getattr(self, name) for name in ReviewResult.__annotations__}
        if stats.edge:
            found["disagreement"] = stats.disagreement()
            found["disagreement_by_kind"] = {kind: stats.disagreement(kind) for kind in KINDS}
            found["points_per_game"] = stats.points()
            found["points_by_kind"] = {kind: stats.points(kind) for kind in KINDS}
            found["judge"] = stats.players[stats.judge]
            found["situations"] = [one._asdict() for one in stats.situations]
        found["deals"] = {role: stats.tallies["losses"].total(f"deals/{role}") for role in ROLES}
        for name, groups in ("habits", stats.habits), ("mistakes", stats.mistakes):
            found[name] = [
                {k: v for k, v in one._asdict().items() if k != "kind"} for one in groups
            ]
        return found
