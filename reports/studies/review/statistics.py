"""Every figure of a review, from its tallies. An edge is the first player's."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ....sim.game.rules import Rules
from ....sim.observers.tallies import Moments
from ....sim.running.commands import replay_command
from ....sim.storage.row_files import checked_files
from ....sim.storage.runs import Json, Run
from ...render.sections import estimate_table
from ...stats.confidence import DEFAULT_LEVEL, Level
from ...stats.estimates import Estimate, mean, rate
from ...stats.habits import cost
from .habits import HALVES, PARTS_A_POINT, ROLES, Mistake, costliest, habits

if TYPE_CHECKING:
    import polars as pl

KINDS = ("throw as dealer", "throw as pone", "lead", "reply", "later cards")
STREET, STREETS = 30, ("first", "second", "third", "fourth")
MAP_SIZE = 12  # squares along each side
PARTS_A_WIN = 2**16  # Tallies are whole numbers, so a chance is kept in these parts.
# The disagreements themselves are kept as rows of this kind, for this many games at most.
ROWS, KEPT_GAMES = "disagreements", 500_000

# No deal is lost by more. It bounds an interval only while every game has lost the same.
_MOST_LOST = 30
_LARGE_PRICE = PARTS_A_WIN // 4


def map_step(rules: Rules) -> int:
    """The holes along one square of the map."""
    return max(-(-(rules.target - 1) // MAP_SIZE), 1)


def cell_sums(
    cell: np.ndarray, cells: int, groups: np.ndarray, prices: np.ndarray, group: int
) -> np.ndarray:
    """`habit_sums` for a cost a game. It is quicker, so long as the cells are few."""
    size = (groups.max(initial=0) + 1) * cells
    by_group = np.bincount(groups * cells + cell, prices, size).astype(np.int64).reshape(-1, cells)
    total, squares = by_group.sum(axis=0), np.einsum("gc,gc->c", by_group, by_group)
    return np.column_stack([np.bincount(cell, None, cells), total, squares, group * total])


class Finding(NamedTuple):
    """A situation, as measured in games that had no part in choosing it."""

    kind: str
    sentence: str
    times: int
    per_game: float
    followed: float  # the share of those times in which the first player made the better choice
    wins_each: Estimate  # what the better choice gains each time
    points_each: Estimate
    edge: Estimate  # the part of the first player's edge that is won or lost here
    example: Json


class ReviewStatistics:
    """A run in format 1 or 2 has only the figures in points, and its `edge` is None."""

    def __init__(self, run: Run, level: Level = DEFAULT_LEVEL) -> None:
        self.run, self.level, self.part = run, level, run.parts["match"]
        self.tallies, self.setup = self.part.tallies, self.part.setup
        self.strategy, self.against = self.players = self.setup.side_names
        # Without `against`, a review is about points first, and lists habits and mistakes.
        self.in_wins: bool = run.settings.get("in_wins", False)
        self.judge: int = run.settings.get("judge", 1)

    def row_files(self) -> Sequence[Any]:
        """The Parquet files of the disagreements, or their contents if the run is not stored."""
        if self.run.folder:
            return checked_files(self.run.folder, ROWS, self.part.played)
        return self.run.row_files.get(ROWS, [])

    def _a_game(self, tally: str, counts: np.ndarray, unit: int, most: float) -> Estimate:
        moments: Moments = self.tallies[tally]
        games = unit * self.setup.group * moments.weights("groups")
        estimate = mean(moments, counts, games, (-most, most), self.level)
        assert estimate
        return estimate

    def _edge(self, *patterns: str) -> Estimate:
        counts = np.sum([self.tallies["edge"].weights(one) for one in patterns], axis=0)
        return self._a_game("edge", counts, PARTS_A_WIN, 0.5)

    @cached_property
    def edge(self) -> Estimate | None:
        return self._edge("kind/*") if "edge" in self.tallies else None

    @cached_property
    def edge_by_decision(self) -> dict[str, Estimate]:
        halves = zip(HALVES, (KINDS[:2], KINDS[2:]), strict=True) if self.edge else ()
        return {half: self._edge(*(f"kind/{one}" for one in kinds)) for half, kinds in halves}

    @cached_property
    def edge_by_kind(self) -> dict[str, Estimate]:
        return {kind: self._edge(f"kind/{kind}") for kind in KINDS if self.edge}

    @cached_property
    def edge_by_street(self) -> list[Estimate]:
        return [self._edge(f"street/{street}") for street in STREETS if self.edge]

    @cached_property
    def edge_as_played(self) -> Estimate | None:
        if not self.edge:
            return None
        games = self.setup.group * self.tallies["edge"].weights("groups")
        won = rate(self.tallies["edge"], "won/*", games, level=self.level)
        return won and Estimate(*(end - 0.5 for end in won))

    @cached_property
    def unexplained(self) -> Estimate | None:
        if not self.edge:
            return None
        of = self.tallies["edge"].weights
        played = PARTS_A_WIN * of("won/*") - PARTS_A_WIN // 2 * self.setup.group * of("groups")
        return self._a_game("edge", played - of("kind/*"), PARTS_A_WIN, 1)

    def points(self, kind: str = "*") -> Estimate:
        """The net points a game that the first player's choices gain."""
        counts = self.tallies["points"].weights(f"kind/{kind}")
        return self._a_game("points", counts, PARTS_A_POINT, self.setup.rules.target)

    def disagreement(self, kind: str = "*") -> Estimate | None:
        """The share of the decisions that offer a choice in which the two choose differently."""
        return rate(self.tallies["decisions"], f"differ/{kind}", f"made/{kind}", level=self.level)

    def _cell(self, sums: Any, games: int, among: int, unit: float = PARTS_A_WIN) -> Estimate:
        """From `cell_sums`, for each game."""
        group = self.setup.group
        parts = cost(sums, games // group, games, games * group, among, self.level)
        return Estimate(*(end / unit for end in parts))

    def _cells(self, tally: str, keys: list[Any]) -> dict[Any, Estimate]:
        """Those that have a disagreement, in intervals that hold all at once.

        A few cases say little about the spread, so each cell's allows for one more large price.
        """
        padded = self.tallies[tally] + [0, 0, _LARGE_PRICE**2, 0]
        seen = {key: sums for key, sums in zip(keys, padded, strict=True) if sums[0]}
        return {key: self._cell(sums, self.part.played, len(seen)) for key, sums in seen.items()}

    @cached_property
    def edge_by_kind_and_street(self) -> dict[tuple[str, str], Estimate]:
        return self._cells("streets", [*product(KINDS, STREETS)])

    @cached_property
    def edge_by_square(self) -> dict[tuple[int, int], Estimate]:
        """By the lowest own score, and opponent's score, of each square of the map."""
        scores = [k * map_step(self.setup.rules) for k in range(MAP_SIZE)]
        return self._cells("map", [*product(scores, scores)])

    @cached_property
    def situations(self) -> list[Finding]:
        """Those that held up, the one that is surely worth most in a game first."""
        sought, found = self.run.state.get("situations", []), []
        games = self.run.state.get("measured_games", 0)
        for one in sought:
            wins, points, edge = one["sums"]
            if not (times := wins[0]):
                continue
            often = times / games
            each = self._cell(wins, games, len(sought), PARTS_A_WIN * often)
            if each.low > 0:
                figures = (
                    *(times, often, one["followed"] / times, each._replace(high=min(each.high, 1))),
                    self._cell(points, games, len(sought), PARTS_A_POINT * often),
                    self._cell(edge, games, len(sought)),
                )
                found.append(Finding(one["kind"], one["sentence"], *figures, self._example(one)))
        return sorted(found, key=lambda one: -one.wins_each.low * one.times)

    @property
    def lessons(self) -> list[Finding]:
        """The three situations to tell first: as far as can be, of different kinds of decision."""
        kinds = [one.kind for one in self.situations]
        places = sorted(range(len(kinds)), key=lambda k: kinds[:k].count(kinds[k]))
        return [self.situations[k] for k in sorted(places[:3])]

    def _example(self, situation: Json) -> Json:
        example = situation["example"]
        return example | {"replay": replay_command(self.setup, example["game"])}

    def _loss(self, decision: str, role: str) -> Estimate | None:
        moments, who = self.tallies["losses"], role.replace("both", "*")
        decisions = HALVES if decision == "total" else [decision]
        lost = np.sum([moments.weights(f"{one}/{who}") for one in decisions], axis=0)
        least = 0 if decision == "discarding" and "mistakes" in self.tallies else -_MOST_LOST
        deals = PARTS_A_POINT * moments.weights(f"deals/{who}")
        return mean(moments, lost, deals, (least, _MOST_LOST), self.level)

    @cached_property
    def points_lost(self) -> dict[str, dict[str, Estimate | None]]:
        return {
            decision: {role: self._loss(decision, role) for role in (*ROLES, "both")}
            for decision in (*HALVES, "total")
        }

    def _with_examples(self, found: list[Mistake]) -> list[Mistake]:
        examples = self.run.state.get("examples", {})
        return [one._replace(example=examples.get(one.key)) for one in found]

    @cached_property
    def habits(self) -> list[Mistake]:
        return self._with_examples(habits(self.tallies, self.level))

    @cached_property
    def mistakes(self) -> list[Mistake]:
        counted = "mistakes" in self.tallies
        return self._with_examples(costliest(self.tallies, self.level) if counted else [])

    def tables(self) -> dict[str, pl.DataFrame]:
        losses = [(k, *one) for k, by_role in self.points_lost.items() for one in by_role.items()]
        in_points = {
            "losses": estimate_table(["decision", "role"], losses),
            "habits": _frame(self.habits, ("decision", "role", "habit", "times", "each"), "cost"),
            "mistakes": _frame(
                self.mistakes, ("decision", "role", "habit", "times", "each"), "cost"
            ),
        }
        if not self.edge:
            return in_points
        by_kind = [
            (kind, figure, one)
            for kind, edge in self.edge_by_kind.items()
            for figure, one in (
                ("edge", edge),
                ("points", self.points(kind)),
                ("disagreement", self.disagreement(kind)),
            )
        ]
        streets = [("all", *one) for one in zip(STREETS, self.edge_by_street, strict=True)]
        streets += [(*key, one) for key, one in self.edge_by_kind_and_street.items()]
        squares = [(*key, one) for key, one in self.edge_by_square.items()]
        sums = {
            "priced": self.edge,
            "as played": self.edge_as_played,
            "unexplained": self.unexplained,
        }
        situations = [
            one._replace(wins_each=one.wins_each.value, points_each=one.points_each.value)
            for one in self.situations
        ]
        return {
            "situations": _frame(
                situations, Finding._fields[:-2], "edge", ("position", "other", "replay")
            ),
            "decisions": estimate_table(["kind", "figure"], by_kind),
            "streets": estimate_table(["kind", "street"], streets),
            "map": estimate_table(["score", "opponent_score"], squares),
            "edge": estimate_table(["edge"], sums.items()),
        } | in_points


def _frame(
    rows: Sequence[Any], fields: Sequence[str], estimate: str, more: Sequence[str] = ()
) -> pl.DataFrame:
    """Some fields of each row, then its estimate, and then its example with the cards as text."""
    import polars as pl

    shown = ("hand", "pile", "chosen", "better", "game", "deal", *more)
    types = dict.fromkeys(("times", "game", "deal"), pl.Int64)
    types |= dict.fromkeys(
        ("each", "per_game", "followed", "wins_each", "points_each", *Estimate._fields), pl.Float64
    )

    def cells(row: Any) -> list[Any]:
        example = [(row.example or {}).get(name) for name in shown]
        text = [" ".join(one) if isinstance(one, list) else one for one in example]
        return [*(getattr(row, name) for name in fields), *getattr(row, estimate), *text]

    schema = {name: types.get(name, pl.String) for name in (*fields, *Estimate._fields, *shown)}
    return pl.DataFrame(list(map(cells, rows)), schema, orient="row")
