"""Every figure of a sweep, from the tallies of its matches."""

from functools import cached_property
from typing import Any, NamedTuple

from ....sim.storage.runs import Run
from ...stats.confidence import DEFAULT_LEVEL, Level
from ...stats.estimates import Estimate
from ...stats.jackknife import Replicates, divide, resample
from ...stats.paired import Wins
from ..match.statistics import NEVER, MatchStatistics

HEADINGS = {
    "first_dealer_win_rate": "First dealer wins",
    "skunk_rate": "Losers skunked",
    "double_skunk_rate": "Double-skunked",
    "deals_per_game": "Deals a game",
    "mean_margin": "Winning margin",
}


class Step(NamedTuple):
    """The match at one value."""

    value: Any
    stats: MatchStatistics
    sides: list[str]
    rate: Estimate  # the one that the sweep follows
    replicates: Replicates  # of that rate
    wins: Wins | None  # the same game by game, which a run in format 1 does not have

    def overall(self) -> dict[str, Estimate | None]:
        stats = self.stats
        rates = stats.win_rate_at(0), stats.skunk_rate(), stats.skunk_rate(double=True)
        means = stats.deals_per_game(), stats.winning_margin()
        return dict(zip(HEADINGS, (*rates, *means), strict=True))

    def shown(self) -> dict[str, Estimate | None]:
        """Where the rules have no such skunk, a reader is not shown a rate of 0."""
        return {name: None if one == NEVER else one for name, one in self.overall().items()}


def part_name(settings: dict[str, Any], k: int) -> str:
    return f"{settings['over']}={settings['values'][k]}"


class SweepStatistics:
    """A list has an entry for each value that has been played, in order."""

    def __init__(self, run: Run, level: Level = DEFAULT_LEVEL) -> None:
        self.run, self.level, varied = run, level, run.settings["varied"]
        self.over: str = run.settings["over"]
        # With one player in every seat, all that a rule can move is the worth of the seats.
        self.self_play = len(run.players) == 1 and not varied
        self.side: int = varied["seat"] % run.rules.sides if varied else 0
        self.is_numeric = all(type(value) in (int, float) for value in run.settings["values"])

    @cached_property
    def steps(self) -> list[Step]:
        settings, steps = self.run.settings, []
        for k, value in enumerate(settings["values"]):
            part = self.run.parts.get(part_name(settings, k))
            if not (part and part.played):
                continue
            stats = MatchStatistics(part, self.level)
            sides = settings["varied"]["sides"] if settings["varied"] else part.setup.side_names
            if self.self_play:
                rate, wins = stats.win_rate_at(0), part.tallies["ends"].sum(axis=(2, 3))
            else:
                rate, wins = stats.win_rate(self.side), part.tallies["wins"]
            assert rate
            shares = divide(resample(wins[:, self.side]), resample(wins.sum(axis=1)))
            groups = part.played // part.setup.group
            replicates = Replicates(shares, groups, self.level)
            steps.append(Step(value, stats, sides, rate, replicates, Wins.of(part, self.side)))
        return steps

    def gap(self, a: Step, b: Step, comparisons: int = 1) -> Estimate:
        """The followed rate at one value, less that at another."""
        if a.wins and b.wins:
            return a.wins.gap(b.wins, self.level, comparisons)
        return a.replicates.gap(b.replicates, comparisons)

    @cached_property
    def changes(self) -> list[Estimate | None]:
        """The followed rate at each value, less that at the first."""
        first, *others = self.steps
        return [None, *(self.gap(other, first) for other in others)]

    @cached_property
    def winners_changed(self) -> list[Estimate | None]:
        """The share of games at each value whose winner is not that at the first."""
        first, *others = self.steps
        return [None] + [
            other.wins.changed(first.wins, self.level)
            if other.wins and first.wins and len(other.sides) == len(first.sides)
            else None
            for other in others
        ]

    @property
    def values(self) -> list[Any]:
        return [step.value for step in self.steps]

    @property
    def win_rate(self) -> list[list[Estimate]]:
        """For each value, each side's."""
        return [step.stats.win_rates for step in self.steps]

    @property
    def first_dealer_win_rate(self) -> list[Estimate]:
        return [rate for step in self.steps if (rate := step.stats.win_rate_at(0))]
