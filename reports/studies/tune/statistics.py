"""Every figure of a tuning, from the tallies of its profiles and its test."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ....sim.storage.runs import Part, Run
from ...stats import estimates
from ...stats.confidence import DEFAULT_LEVEL, Level
from ...stats.estimates import Estimate
from ...stats.paired import Wins
from .ranges import Number, Range

START = "test/start"


class Point(NamedTuple):
    """The games at one value of a parameter, with the others at their tuned values."""

    value: Number
    win_rate: Estimate
    change: Estimate | None  # from the tuned value; None at it
    part: Part


class TuneStatistics:
    """Whatever a partial run has not reached is None, or empty."""

    def __init__(self, run: Run, level: Level = DEFAULT_LEVEL) -> None:
        self.run, self.level = run, level
        self.player, self.opponent = (player.name for player in run.players)
        self.ranges = [Range(**one) for one in run.settings["ranges"]]
        self.start = {one.name: one.start for one in self.ranges}
        self.best: dict[str, Number] = run.state.get("best", self.start)
        self.path = [(step["games"], step["values"]) for step in run.state.get("path", [])]
        self._centre = run.state.get("centre", {})
        tuned = self._played(run.state.get("tuned"))
        self._test = tuned and (tuned, run.parts[START])

    def _played(self, name: str | None) -> Part | None:
        part = self.run.parts.get(name or "")
        return part if part and part.played else None

    def games(self, stage: str) -> int:
        """Those of the `search`, the `profile` or the `test`."""
        return sum(part.played for name, part in self.run.parts.items() if name.startswith(stage))

    def _rate(self, part: Part) -> Estimate:
        rate = estimates.rate(part.tallies["games"], "won", level=self.level)
        assert rate
        return rate

    def _gap(self, part: Part, other: Part, comparisons: int = 1) -> Estimate:
        first, second = Wins.of(part, 0), Wins.of(other, 0)
        assert first and second
        return first.gap(second, self.level, comparisons)

    @property
    def win_rate(self) -> Estimate | None:
        return self._rate(self._test[0]) if self._test else None

    @property
    def start_win_rate(self) -> Estimate | None:
        return self._rate(self._test[1]) if self._test else None

    @cached_property
    def gain(self) -> Estimate | None:
        return self._gap(*self._test) if self._test else None

    @cached_property
    def profiles(self) -> dict[str, list[Point]]:
        profiles = {}
        for name, line in self.run.state.get("profiles", {}).items():
            parts = {value: part for value, key in line if (part := self._played(key))}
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
        [centre] = [point.part for point in points if not point.change]
        return [(self._gap(one.part, centre, count), one) for one in points if one.change]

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
            return point.part.tallies["games"].products

        return [
            name
            for name, points in self.profiles.items()
            if len(points) == len(self.run.state["profiles"][name])
            and all(np.array_equal(results(one), results(points[0])) for one in points)
        ]

    @cached_property
    def flat(self) -> list[str]:
        """The parameters that change games, but not clearly the win rate."""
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
