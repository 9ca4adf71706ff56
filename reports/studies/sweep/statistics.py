"""Every figure of a sweep, from the tallies of its matches."""

from functools import cached_property
from typing import Any, NamedTuple

from ....sim.storage.runs import Run
from ...stats.confidence import DEFAULT_LEVEL, Level
from ...stats.control_variates import BY_PLACE, BY_SIDE, Blocks
from ...stats.estimates import Estimate
from ...stats.jackknife import Replicates, divide, resample
from ...stats.paired import Wins
from ..match.statistics import NEVER, MatchStatistics
from ..shared.luck.statistics import Adjusted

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
    adjusted: Adjusted | None = None  # if given, `rate` is one of these

    def _adjusts(self, tally: str) -> bool:
        return self.adjusted is not None and self.adjusted.tally == tally

    @property
    def win_rates(self) -> list[Estimate]:
        adjusted = self._adjusts(BY_SIDE) and self.adjusted
        return adjusted.rates if adjusted else self.stats.win_rates

    def overall(self) -> dict[str, Estimate | None]:
        stats = self.stats
        first = self.rate if self._adjusts(BY_PLACE) else stats.win_rate_at(0)
        rates = first, stats.skunk_rate(), stats.skunk_rate(double=True)
        means = stats.deals_per_game(), stats.winning_margin()
        return dict(zip(HEADINGS, (*rates, *means), strict=True))

    def shown(self) -> dict[str, Estimate | None]:
        """Where the rules have no such skunk, a reader is not shown a rate of 0."""
        return {name: None if one == NEVER else one for name, one in self.overall().items()}


def part_name(settings: dict[str, Any], k: int) -> str:
    return f"{settings['over']}={settings['values'][k]}"


class SweepStatistics:
    """A list has an entry for each value that has been played, in order.

    If the run measured luck, the rate that it follows has that taken out, unless `as_played`.
    """

    def __init__(self, run: Run, level: Level = DEFAULT_LEVEL, as_played: bool = False) -> None:
        self.run, self.level, varied = run, level, run.settings["varied"]
        self.over: str = run.settings["over"]
        # With one player in every seat, all that a rule can move is the worth of the seats.
        self.self_play = len(run.players) == 1 and not varied
        self.side: int = varied["seat"] % run.rules.sides if varied else 0
        self.is_numeric = all(type(value) in (int, float) for value in run.settings["values"])
        self.is_adjusted = "luck" in run.settings and not as_played
        self.luck_tally = BY_PLACE if self.self_play else BY_SIDE

    @cached_property
    def as_played(self) -> "SweepStatistics":
        return SweepStatistics(self.run, self.level, True) if self.is_adjusted else self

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
            adjusted = Adjusted.of(part, self.level, self.luck_tally) if self.is_adjusted else None
            rate, wins = adjusted.rates[self.side] if adjusted else rate, Wins.of(part, self.side)
            steps.append(Step(value, stats, sides, rate, replicates, wins, adjusted))
        return steps

    @cached_property
    def _blocks(self) -> dict[MatchStatistics, Blocks]:
        return {one.stats: one.adjusted.blocks(self.side) for one in self.steps if one.adjusted}

    def gap(self, a: Step, b: Step, comparisons: int = 1) -> Estimate:
        """The followed rate at one value, less that at another."""
        if a.adjusted and b.adjusted:
            ours, theirs = (self._blocks[one.stats] for one in (a, b))
            return ours.gap(theirs, self.level, comparisons)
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
        return [step.win_rates for step in self.steps]

    @property
    def first_dealer_win_rate(self) -> list[Estimate]:
        return [rate for step in self.steps if (rate := step.overall()["first_dealer_win_rate"])]
