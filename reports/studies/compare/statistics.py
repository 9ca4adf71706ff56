"""Every figure of a comparison, from its tallies."""

from __future__ import annotations

from functools import cached_property
from math import inf
from typing import TYPE_CHECKING, Any

from ....sim.engine.entrants import Entrant
from ....sim.game.series import Scale
from ....sim.storage.runs import Run
from ...render.sections import estimate_table
from ...stats import sequential
from ...stats.confidence import DEFAULT_LEVEL, Level
from ...stats.control_variates import rate_fit
from ...stats.estimates import Estimate
from ...stats.sequential import Mean, Sequential
from ..experiment.cells import Cell, Unit, pooled
from ..experiment.playing import scale_of

if TYPE_CHECKING:
    import polars as pl

HALVES = "discarding", "pegging"
_SOURCES = [("dealer", "hand"), ("dealer", "crib"), ("dealer", "pegging")]
_SOURCES += [("pone", "hand"), ("pone", "pegging")]


def pairings(run: Run) -> dict[str, tuple[Entrant, Entrant]]:
    """Each match by name: the two players', and then each one's with every opponent."""
    a, b, *pool = run.players
    others = {f"{s}/{k}": (one, c) for k, c in enumerate(pool) for s, one in (("a", a), ("b", b))}
    return {"match": (a, b)} | others


class CompareStatistics:
    """Everything is said of the first player, and every interval is valid after stopping."""

    def __init__(self, run: Run, level: Level = DEFAULT_LEVEL) -> None:
        self.run, self.level, self.part = run, level, run.parts["match"]
        names = [player.name for player in run.players]
        self.players, self.opponents = names[:2], names[2:]
        self.games, self.margin = self.part.played, float(run.settings["margin"])
        self.unit, self.verdict_level = Unit(scale_of(run)), Level(run.level)
        self._cells = {name: Cell(part, level) for name, part in run.parts.items() if part.played}
        self.observed = (
            {
                name: f"{a.name} against {b.name}" + " (head to head)" * (name == "match")
                for name, (a, b) in pairings(run).items()
            }
            if self.opponents
            else {"match": ""}
        )
        self.cells = [self._cells[name] for name in self.observed if name in self._cells]
        self.win_rate, self.raw_points_per_game = self._head_to_head("match", adjusted=False)
        self.adjusted_win_rate, self.points_per_game = self._head_to_head("match")
        self.first_look = sequential.FIRST_LOOK * self.cells[-1].part.setup.group
        # What one game's result is worth in the edge, and where that edge is even.
        scale = self.unit.scale
        self._swing, self.even = 2 * scale[0] if scale else 1, 0 if scale or self.opponents else 0.5
        self.tolerance = self.margin * self._swing
        self.aim = run.settings.get("aim", inf) * self._swing
        self.verdict: sequential.Verdict = self.verdict_at(self.verdict_level)
        self.difference = self.edge(in_wins=True) if self.opponents else None
        self.net_game_points, self.variance_reduction = scale and self.edge(), self.worth()

    def _head_to_head(self, name: str, adjusted: bool = True) -> tuple[Estimate, Estimate]:
        """The win rate and the lead in points."""
        moments, target = self._cells[name].moments, self.run.rules.target
        return (
            Sequential(1, (0, 1), self.level).of(Mean.of(moments, "won", adjusted)),
            Sequential(sequential.POINTS_SWING, (-target, target), self.level).of(
                Mean.of(moments, "lead", adjusted)
            ),
        )

    def _sequence(self, level: Level, scale: Scale | None) -> Sequential:
        least, most = (-scale[2], scale[2]) if scale else (0, 1)
        limits = (least - most, most - least) if self.opponents else (least, most)
        return Sequential(self._swing if scale else 1, limits, level)

    def edge(
        self,
        adjusted: bool = True,
        level: Level | None = None,
        in_wins: bool = False,
        opponent: int | None = None,
    ) -> Estimate:
        """What the verdict rests on: the result head to head, or the difference against others."""
        scale = None if in_wins else self.unit.scale
        sequence = self._sequence(level or self.level, scale)
        if not self.opponents:
            return sequence.of(Mean.of(self.cells[0].moments, "net" if scale else "won", adjusted))
        if len(self.cells) < len(self.observed):  # The run stopped before they had all played.
            return Estimate(0.0, *sequence.limits)
        parts = [cell.part for cell in self.cells[1:]]
        parts = parts if opponent is None else parts[2 * opponent :][:2]
        cells = [Cell(part, self.level, scale=scale, adjusted=adjusted) for part in parts]
        gap, games = pooled(cells[::2]).less(pooled(cells[1::2])), min(p.played for p in parts)
        return sequence.of(Mean(gap.value, games, gap.packs, gap.variance * games**2))

    def verdict_at(self, level: Level) -> sequential.Verdict:
        parts = [cell.part for cell in self.cells]
        groups = min(part.played // part.setup.group for part in parts)
        return sequential.verdict(self.edge(level=level), groups, self.even, self.tolerance)

    @cached_property
    def by_opponent(self) -> dict[str, tuple[Estimate, ...]]:
        """Each player's win rate against an opponent, and the edge against that one."""
        return {
            name: (*(self._head_to_head(f"{s}/{k}")[0] for s in "ab"), self.edge(opponent=k))
            for k, name in enumerate(self.opponents)
            if len(self.cells) == len(self.observed)
        }

    def worth(self, adjusted: bool = True) -> float | None:
        """How many independent games each is worth."""
        found = rate_fit(self.cells[0].moments, adjusted=adjusted)
        if (gain := found.worth(self.verdict_level)) is None and found.controls:
            # Too little variance is left to measure, so take as much as could have gone unseen.
            return found.size * found.value * (1 - found.value) / self.verdict_level.z**2
        return gain

    @cached_property
    def sources(self) -> dict[tuple[str, str], Estimate]:
        """The edge in points a deal, by role and phase."""
        deals, sides = self.part.tallies["deals"], ("[02]", "[13]")
        gaps = {item: sequential.gap_per_deal(deals, *item, sides, self.level) for item in _SOURCES}
        return {item: gap for item, gap in gaps.items() if gap}

    @cached_property
    def halves(self) -> dict[str, tuple[Estimate, Estimate]]:
        """The win rate, and the points a game, of the second player given one half of the first."""
        return {name: self._head_to_head(name) for name in HALVES if name in self._cells}

    @property
    def path(self) -> list[tuple[Any, ...]]:
        """The games, and the edge as played and adjusted, at each look and at the end."""
        group = self.cells[-1].part.setup.group
        was = self._sequence(self.verdict_level, self.unit.scale)
        looks = [
            (games, *(was.again(Estimate(*one), games, games // group, self.level) for one in both))
            for games, *both in self.run.state["path"]
            if games < self.games
        ]
        return [*looks, (self.games, self.edge(adjusted=False), self.edge())]

    def tables(self) -> dict[str, pl.DataFrame]:
        ways, both = ("as played", "luck-adjusted"), ("win_rate", "points_per_game")
        edges = {
            "win_rate": (self.win_rate, self.adjusted_win_rate),
            "points_per_game": (self.raw_points_per_game, self.points_per_game),
        }
        if self.opponents:
            edges["difference"] = self.edge(False, in_wins=True), self.edge(in_wins=True)
        if self.unit.scale:
            edges["net_game_points"] = self.edge(False), self.edge()

        def rows(each: dict, kinds: tuple[str, ...]) -> list[tuple]:
            return [
                (key, *one) for key, own in each.items() for one in zip(kinds, own, strict=True)
            ]

        pool = rows(self.by_opponent, ("first_win_rate", "second_win_rate", "difference"))
        return {
            "edge": estimate_table(["statistic", "measured"], rows(edges, ways)),
            "sources": estimate_table(
                ["role", "phase"], [(*k, v) for k, v in self.sources.items()]
            ),
            "split": estimate_table(["half", "statistic"], rows(self.halves, both)),
            "path": estimate_table(
                ["games", "measured"], rows({n: e for n, *e in self.path}, ways)
            ),
        } | ({"against": estimate_table(["opponent", "statistic"], pool)} if pool else {})
