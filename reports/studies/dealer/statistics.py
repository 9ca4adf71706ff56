"""Every figure of a dealer study, from its tallies. What has not been played yet is left out."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ....sim.game.errors import InputError
from ....sim.game.notation import Position
from ....sim.game.rules import Rules
from ....sim.game.series import SCALES, Series
from ....sim.game.tokens import RANK_LETTERS
from ....sim.observers.tally_names import PHASES, measure_tally
from ....sim.storage.runs import Part, Run
from ...stats.confidence import DEFAULT_LEVEL, Level
from ...stats.estimates import Estimate, estimates_of, share
from ...stats.jackknife import Replicates, divide, resample
from ...stats.series import series_chances
from ..experiment.cells import CELL, Cell, Unit
from ..experiment.playing import scale_of
from ..match.statistics import BANDS, MOST_POINTS, NEVER, MatchStatistics
from .chart import ClubChart, check_rules
from .design import BASELINE, MAIN, TARGETS, DealerDesign

SHOWS = ("dealer_hand", "pone_hand", "crib")
# Odd scores are few, so a show's points are pooled in twos. The last band has no end.
SHOW_BAND, BIGGEST_SHOW = 2, 20
# The starter's rank, the least points of a band of shows, and the middle of a band of leads.
GIVEN = {
    "starter": RANK_LETTERS,
    **dict.fromkeys(SHOWS, range(0, BIGGEST_SHOW + 1, SHOW_BAND)),
    "lead": BANDS,
}


class Chance(NamedTuple):
    games: int
    wins: Estimate


def chances_given(tallies: Mapping[str, Any], given: str, level: Level) -> dict[Any, Chance]:
    """A game that ended before the show, or within the first deal, is left out."""
    keys, counts = GIVEN[given], []
    if "first_deal" in tallies:
        counts = tallies["first_deal"][list(GIVEN).index(given)].tolist()
    elif cells := tallies.get(measure_tally(given)):  # in format 2
        counts = [(one.n, one.y) if (one := cells.sums.get((key,))) else (0, 0) for key in keys]
    found = zip(keys, counts, strict=False)
    return {key: Chance(games, share(won, games, level)) for key, (games, won) in found if games}


def show_band(least: int) -> tuple[int, int | None]:
    return least, None if least == BIGGEST_SHOW else least + SHOW_BAND - 1


def show_band_name(least: int) -> str:
    return f"{least}+" if least == BIGGEST_SHOW else f"{least}–{least + SHOW_BAND - 1}"


def show_name(show: str, rules: Rules) -> str:
    pones = "pone's hand" if rules.players == 2 else "hand on the left"
    return {"dealer_hand": "dealer's hand", "pone_hand": pones, "crib": "crib"}[show]


# The weight of each phase in each line of the table of points.
ITEMS = {phase: np.eye(len(PHASES))[k] for k, phase in enumerate(PHASES)}
ITEMS |= {"total": np.ones(len(PHASES)), "pegging with heels": ITEMS["heels"] + ITEMS["pegging"]}
SERIES_SCALE = "1/2/3"

K = TypeVar("K")


class Check(NamedTuple):
    """The dealer's chance from one position, found both ways."""

    position: Position
    recursion: Estimate
    simulation: Estimate
    difference: Estimate  # these intervals hold for all the positions at once


class Rung(NamedTuple):
    player: str
    first_dealer_win_rate: Estimate
    edge_per_deal: Estimate | None
    win_rate_against: Estimate | None  # against the strategy being studied
    first_dealer_win_rate_against: Estimate | None  # in that same match


class DealerStatistics:
    """A `place` counts clockwise from the first dealer, and a `position` from a deal's dealer."""

    def __init__(self, run: Run, level: Level = DEFAULT_LEVEL) -> None:
        self.design, self.rules, self.level = DealerDesign(run), run.rules, level
        self.parts: dict[str, Part] = {name: p for name, p in run.parts.items() if p.played}
        self.main = MatchStatistics(self.parts[MAIN], level)
        self.even, self.unit, self.observed = 1 / self.rules.sides, Unit(scale_of(run)), {MAIN: ""}
        measured = {
            name: Cell(part, level, by_place=True)
            for name, part in self.parts.items()
            if CELL in part.tallies
        }
        # By player and target, with luck taken out wherever it could be measured.
        self.by_skill = {
            (player.name, target): measured[name].estimate
            for (player, target), name in self.design.by_skill.items()
            if name in measured
        }
        self.cells = list(measured.values())
        self.first_dealer_win_rate, main = self.wins(), measured.get(MAIN)
        self.adjusted_first_dealer_win_rate = main.estimate if main and main.is_adjusted else None
        self.net_game_points = (
            main and self.unit.scale and replace(main, scale=self.unit.scale).estimate
        )
        self.is_fitted = bool(main and main.is_fitted)

    def wins(self, name: str = MAIN, place: int = 0) -> Estimate:
        part = self.parts[name]
        return share(int(part.tallies["ends"][:, place].sum()), part.played, self.level)

    def games(self, name: str) -> int:
        return self.parts[name].played if name in self.parts else 0

    def simulated(self, names: dict[K, str]) -> dict[K, Estimate]:
        """The dealer's win rate in each of some matches."""
        return {key: self.wins(name) for key, name in names.items() if name in self.parts}

    def _ends(self, name: str) -> Replicates:
        ends = resample(self.parts[name].tallies["ends"])
        return Replicates(
            divide(ends, ends.sum(axis=(0, 1, 2))), self.parts[name].played, self.level
        )

    def _first_dealers_wins(self, name: str) -> Replicates:
        ends = self._ends(name)
        return ends._replace(values=ends.values[0].sum(axis=(0, 1)))

    def skunks_given(self, place: int, double: bool = False) -> Estimate:
        """The share of games that a place wins with some opponent skunked."""
        if (self.rules.double_skunk_line if double else self.rules.skunk_line) < 0:
            return NEVER
        part = self.parts[MAIN]
        return share(
            int(part.tallies["ends"][:, place, :, 1 + double :].sum()), part.played, self.level
        )

    def _points(self, name: str, item: str, positions: np.ndarray) -> Replicates | None:
        part = self.parts.get(name)
        if not part or not part.tallies["sampled"].any():
            return None
        points = resample(ITEMS[item] @ part.tallies["points"] @ positions)
        return Replicates(
            divide(points, resample(part.tallies["sampled"])), part.played, self.level
        )

    def _in_points(self, points: Replicates | None, item: str, signed: bool) -> Estimate | None:
        most = self.rules.heels if item == "heels" else 2 * MOST_POINTS
        return points and points.estimate((-most if signed else 0, most), step=min(most, 2))

    def points(self, item: str, position: int) -> Estimate | None:
        """A position's points a deal; None where only the dealer can have any."""
        if position and item in ("heels", "crib"):
            return None
        points = self._points(self.design.sample, item, np.eye(self.rules.players)[position])
        return self._in_points(points, item, signed=False)

    def edge(self, item: str = "total", name: str | None = None) -> Estimate | None:
        """The points a deal of the dealer's side, less the mean of the other sides'."""
        sides = self.rules.sides
        weights = np.where(np.arange(self.rules.players) % sides, -1 / (sides - 1), 1)
        points = self._points(name or self.design.sample, item, weights)
        return self._in_points(points, item, signed=item not in ("heels", "crib"))

    def given(self, what: str) -> dict[Any, Chance]:
        """The first dealer's chance by something of the first deal, one of `GIVEN`."""
        return chances_given(self.parts[self.first_deals].tallies, what, self.level)

    @property
    def first_deals(self) -> str:
        """The match in which they were counted, which in format 2 was the baseline."""
        counted = "first_deal" in self.parts[MAIN].tallies or BASELINE not in self.parts
        return MAIN if counted else BASELINE

    def _both_orders(self, rule: str) -> tuple[str, str] | None:
        """The match in which pone goes first, and that in which the dealer does."""
        if rule not in self.parts:
            return None
        return (BASELINE, rule) if getattr(self.rules, rule) == "pone" else (rule, BASELINE)

    def _pones_cells(self, rule: str) -> list[Cell]:
        names = self._both_orders(rule) or ()
        return [Cell(self.parts[name], self.level, side=1, by_place=True) for name in names]

    def worth_to_pone(self, rule: str) -> Estimate | None:
        """What the first pone's win rate gains when pone, not the dealer, goes first all game."""
        return cells[0].less(cells[1]) if (cells := self._pones_cells(rule)) else None

    def winners_changed(self, rule: str) -> Estimate | None:
        """The share of games that have another winner in the other order."""
        return cells[0].winners_changed(cells[1]) if (cells := self._pones_cells(rule)) else None

    def lead_in_points(self) -> Estimate | None:
        """What leading adds to pone's points a deal, net of the dealer's."""
        players, sides = np.arange(self.rules.players), self.rules.sides
        net = (players % sides == 1) * 1.0 - (players % sides == 0)
        points = [self._points(name, "total", net) for name in self._both_orders("leads") or ()]
        if not (points and points[0] and points[1]):
            return None
        return self._in_points(points[0].less(points[1]), "total", signed=True)

    @cached_property
    def _recursion(self) -> Replicates | None:
        part = self.parts.get(self.design.sample)
        if not (
            self.design.mapped and part and part.tallies["totals"].sum(axis=0).ravel()[1:].any()
        ):
            return None
        from ...stats.board import dealer_chances  # late, because it brings in numba

        size = max(self.rules.target, *TARGETS)
        chances = dealer_chances(part.tallies["totals"], part.tallies["strides"], size)
        return Replicates(chances, part.played, self.level)

    @cached_property
    def _by_need(self) -> Replicates | None:
        """A map that is in doubt has its intervals widened by as much as it was seen to be off."""
        ends = [abs(end) for check in self.checks for end in check.difference]
        off = max(ends, default=0.0) if self.map_is_doubted else 0.0
        return self._recursion and self._recursion._replace(bias=off)

    @cached_property
    def board(self) -> Replicates | None:
        """The dealer's chance at the start of a deal, by `[dealer's score, pone's score]`."""
        by_score = slice(self.rules.target - 1, None, -1)
        return self._by_need and self._by_need.at(by_score, by_score)

    @cached_property
    def chart(self) -> ClubChart | None:
        part = self.parts.get(BASELINE)
        counted = part and "cribs" in part.tallies and part.tallies["cribs"].any()
        return ClubChart(self.board, part) if part and counted and self.board else None

    def required_chart(self) -> ClubChart:
        check_rules(self.rules)
        if not self.chart:
            raise InputError(
                "This run has not counted the cribs for the chart: finish it or extend it with "
                "`criblab resume`."
            )
        return self.chart

    def target_curve(self) -> dict[int, Estimate]:
        if not (chances := self._by_need):
            return {}
        scores = np.arange(len(chances.values))
        return dict(enumerate(estimates_of(chances.at(scores, scores).bounds()), 1))

    def head_start_curve(self) -> dict[int, Estimate]:
        return dict(enumerate(estimates_of(self.board.at(0).bounds()))) if self.board else {}

    @cached_property
    def checks(self) -> list[Check]:
        by_need, planned, last = self._recursion, self.design.checks, self.rules.target - 1
        return [
            Check(
                start,
                (mapped := by_need.at(*(last - score for score in start.scores))).estimate(),
                self.wins(name),
                mapped.gap(self._first_dealers_wins(name), comparisons=len(planned)),
            )
            for start, name in planned.items()
            if by_need and name in self.parts
        ]

    @cached_property
    def looks_at_score(self) -> bool:
        """Whether the strategy was seen to play the same cards differently at different scores."""
        openings: dict[int, set[bytes]] = {}
        for start, name in self.design.checks.items():
            tallies = self.parts[name].tallies if name in self.parts else {}
            if "adapted" in tallies:
                if tallies["adapted"].any():
                    return True
            # Format 1 has a checksum of the throws and two cards, which winning heels cut short.
            elif tallies and start.scores[0] + self.rules.heels < self.rules.target:
                seen = openings.setdefault(self.parts[name].played, set())
                seen.add(tallies["opening"].tobytes())
        return any(len(seen) > 1 for seen in openings.values())

    @property
    def failed_checks(self) -> list[Check]:
        return [check for check in self.checks if check.difference.excludes(0)]

    @property
    def map_is_doubted(self) -> bool:
        return self.looks_at_score or bool(self.failed_checks)

    @property
    def map_is_exact(self) -> bool:
        """Whether the map has been checked, and nothing was found against it."""
        return len(self.checks) == len(self.design.checks) > 0 and not self.map_is_doubted

    @property
    def fair_head_start(self) -> Estimate | None:
        """Where the first dealer's chance falls to an even share; None if beyond those tried.

        The interval runs from where the curve's lower bound gets there to where its upper does.
        """
        simulated = self.simulated(self.design.head_starts)
        curve = self.head_start_curve() if self.map_is_exact else simulated
        if 0 not in curve:
            return None
        lines = np.array(list(curve.values())).T
        value, low, high = (_crossing(list(curve), line, self.even) for line in lines)
        if value is None or low is None:
            return None
        return Estimate(value, low, self.rules.target - 1.0 if high is None else high)

    def ladder(self) -> list[Rung]:
        """From the weakest up, where skill was measured."""
        rungs = []
        for player in self.design.ladder:
            alone, against = self.design.rung(player)
            if alone in self.parts:
                met = (
                    MatchStatistics(self.parts[against], self.level)
                    if against in self.parts
                    else None
                )
                edge = self.edge(name=None if alone == MAIN else alone)
                measured = met and met.win_rate(0), met and met.win_rate_at(0)
                rungs.append(Rung(player.name, self.wins(alone), edge, *measured))
        return sorted(rungs, key=lambda rung: (rung.win_rate_against or [self.even])[0])

    @cached_property
    def by_class(self) -> dict[tuple[str, str], Estimate]:
        """The first dealer's win rate between the grades of club, by the dealer's and pone's."""
        found = {}
        for (a, b), name in self.design.classes.items():
            if name in self.parts:
                met = MatchStatistics(self.parts[name], self.level)
                found[a, b] = met.win_rate_at(0, "*" if a == b else 0)
                found.setdefault((b, a), met.win_rate_at(0, 1))
        return {pair: rate for pair, rate in sorted(found.items()) if rate}

    @cached_property
    def series(self) -> dict[Series, Estimate]:
        """The chance that the first game's first dealer takes each kind of series."""
        return dict(self._series())

    def _series(self) -> Iterator[tuple[Series, Estimate]]:
        ends, goals = self._ends(MAIN), range(1, 12 if self.rules.sides == 2 else 6)
        for next_deal in "loser", "alternate":
            for scale in ["1/1/1", *([SERIES_SCALE] if self.rules.skunk_line >= 0 else [])]:
                chances = series_chances(ends.values, SCALES[scale], next_deal)
                for goal in goals:
                    by_games = scale == "1/1/1" and self.rules.sides == 2
                    length = {"best_of": 2 * goal - 1} if by_games else {"first_to": goal}
                    series = Series(**length, scale=scale, next_deal=next_deal)
                    yield series, ends._replace(values=chances(goal)[0]).estimate()


def _crossing(points: list[int], chances: np.ndarray, even: float) -> float | None:
    """Where a line through some points first comes down to `even`."""
    below = np.flatnonzero(chances <= even)
    if not len(below):
        return None
    last_two = [below[0], max(below[0] - 1, 0)]
    return float(np.interp(even, chances[last_two], np.take(points, last_two)))
