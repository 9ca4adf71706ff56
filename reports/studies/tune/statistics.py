"""Every figure of a tuning, from the tallies of its profiles and its test."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ....sim.engine.entrants import Entrant
from ....sim.storage.runs import Run
from ...render.sections import estimate_table
from ...render.wording import listed
from ...stats.confidence import DEFAULT_LEVEL, Level
from ...stats.estimates import Estimate
from ..experiment.cells import Cell, Unit, pooled
from ..experiment.playing import scale_of
from .ranges import Number, Range

if TYPE_CHECKING:
    import polars as pl

START = "test/start"


def parts_of(run: Run, candidate: str) -> dict[str, Entrant]:
    """The name of a candidate's match with each opponent."""
    return {f"{candidate}|{k}" if k else candidate: one for k, one in enumerate(run.players[1:])}


def cells_of(run: Run, candidate: str, level: Level = DEFAULT_LEVEL) -> list[Cell]:
    """Empty until it has met every opponent."""
    parts = [run.parts.get(name) for name in parts_of(run, candidate)]
    cells = [Cell(part, level, scale=scale_of(run)) for part in parts if part and part.played]
    return cells if len(cells) == len(parts) else []


class Point(NamedTuple):
    """The games at one value of a parameter, with the others at their tuned values."""

    value: Number
    win_rate: Estimate
    change: Estimate | None  # from the tuned value; None at it
    cells: list[Cell]


class TuneStatistics:
    """Whatever a partial run has not reached is None, or empty."""

    def __init__(self, run: Run, level: Level = DEFAULT_LEVEL) -> None:
        self.run, self.level = run, level
        self.player, *pool = (player.name for player in run.players)
        self.opponent = listed(pool)
        self.ranges = [Range(**one) for one in run.settings["ranges"]]
        self.start = {one.name: one.start for one in self.ranges}
        self.best: dict[str, Number] = run.state.get("best", self.start)
        self.path = [(step["games"], step["values"]) for step in run.state.get("path", [])]
        self._centre = run.state.get("centre", {})
        self.unit, tuned = Unit(scale_of(run)), run.state.get("tuned", "")
        self.cells, at_best = cells_of(run, START, level), cells_of(run, tuned, level)
        self.win_rate = self._rate(at_best) if at_best else None
        self.start_win_rate = self._rate(self.cells) if at_best else None
        self.gain = self._gap(at_best, self.cells) if at_best else None
        self.observed = {
            part: label + f" against {opponent.name}" * (len(run.players) > 2)
            for label, name in (("start", START), ("tuned", tuned))
            for part, opponent in parts_of(run, name).items()
        }

    def games(self, stage: str) -> int:
        """Those of the `search`, the `profile` or the `test`."""
        return sum(part.played for name, part in self.run.parts.items() if name.startswith(stage))

    def _rate(self, cells: list[Cell]) -> Estimate:
        wins = [cell.in_wins for cell in cells]
        return pooled(wins).estimate(self.level) if wins[1:] else wins[0].estimate

    def _gap(self, cells: list[Cell], others: list[Cell], comparisons: int = 1) -> Estimate:
        return pooled(cells).less(pooled(others)).estimate(self.level, comparisons)

    @cached_property
    def profiles(self) -> dict[str, list[Point]]:
        profiles = {}
        for name, line in self.run.state.get("profiles", {}).items():
            parts = {
                at: cells for at, key in line if (cells := cells_of(self.run, key, self.level))
            }
            if centre := parts.get(self._centre[name]):
                profiles[name] = [
                    Point(
                        at, self._rate(one), None if one is centre else self._gap(one, centre), one
                    )
                    for at, one in parts.items()
                ]
        return profiles

    def _sure_changes(self, name: str) -> list[tuple[Estimate, Point]]:
        """Changes from the tuned value, whose intervals hold for the whole profile at once."""
        points, count = self.profiles[name], len(self.profiles[name]) - 1
        [centre] = [point.cells for point in points if not point.change]
        return [(self._gap(one.cells, centre, count), one) for one in points if one.change]

    @cached_property
    def better(self) -> tuple[str, Point] | None:
        """The value in the profiles that is most clearly better than the tuned one, if any is."""
        found = [
            (change.low, name, point)
            for name in self.profiles
            for change, point in self._sure_changes(name)
            if change.low > 0
        ]
        return max(found, key=lambda one: one[0])[1:] if found else None

    @cached_property
    def idle(self) -> list[str]:
        """The parameters at whose every value the games had the same results."""

        def results(point: Point) -> np.ndarray:
            return np.array([[c.moments.total(n) for n in ("won", "lead")] for c in point.cells])

        return [
            name
            for name, points in self.profiles.items()
            if len(points) == len(self.run.state["profiles"][name])
            and all(np.array_equal(results(one), results(points[0])) for one in points)
        ]

    @cached_property
    def flat(self) -> list[str]:
        """The parameters that change games, but not clearly the result."""
        return [
            name
            for name in self.profiles
            if name not in self.idle
            and not any(change.excludes(0) for change, _ in self._sure_changes(name))
        ]

    @property
    def at_edge(self) -> list[str]:
        """The parameters whose best value may lie outside their range."""
        return [
            one.name
            for one in self.ranges
            if self.path and one.name not in self.idle and one.is_at_edge(self.best[one.name])
        ]

    def tables(self) -> dict[str, pl.DataFrame]:
        import polars as pl

        numbers = dict.fromkeys(("least", "most", "step", "start", "best"), pl.Float64)
        parameters = [(*one, self.best[one.name]) for one in self.ranges]
        test = {"start": self.start_win_rate, "tuned": self.win_rate, "gain": self.gain}
        profiles = [
            (name, float(point.value), statistic, getattr(point, statistic))
            for name, points in self.profiles.items()
            for point in points
            for statistic in ("win_rate", "change")
        ]
        path = [(k, n, *item) for k, (n, best) in enumerate(self.path, 1) for item in best.items()]
        steps = {"generation": int, "games": int, "parameter": str, "best": float}
        return {
            "parameters": pl.DataFrame(parameters, {"parameter": str, **numbers}, orient="row"),
            "test": estimate_table(["statistic"], test.items()),
            "profiles": estimate_table(["parameter", "setting", "statistic"], profiles),
            "path": pl.DataFrame(path, steps, orient="row"),
        }
