"""The result of a sweep."""

from __future__ import annotations

import shlex
from functools import cached_property
from itertools import combinations
from math import comb
from typing import TYPE_CHECKING, Any, NamedTuple

from ....sim.storage.reading import settings_reader
from ...render.sections import Section
from ...render.wording import counted, percent, show
from ...stats.estimates import Estimate
from ...stats.jackknife import FOLDS, Replicates, divide, percentage_points, resample
from ..match.statistics import NEVER, MatchStatistics
from ..shared.result import Result, TextTable, estimate_table

if TYPE_CHECKING:
    import polars as pl

    from ....sim.running.runner import Runner

HEADINGS = {
    "first_dealer_win_rate": "First dealer wins",
    "skunk_rate": "Losers skunked",
    "double_skunk_rate": "Double-skunked",
    "deals_per_game": "Deals a game",
    "mean_margin": "Winning margin",
}
_UNITS: dict[str, str] = dict.fromkeys(("target", "heels", "head_start"), "points")
_UNITS |= dict.fromkeys(("skunk", "double_skunk"), "margin in points")
_UNITS |= dict.fromkeys(("overlook", "notice"), "share of combinations")


class _Step(NamedTuple):
    """The match at one value."""

    value: Any
    stats: MatchStatistics
    sides: list[str]
    rate: Estimate  # the one that the sweep follows
    replicates: Replicates  # of that rate

    def overall(self) -> dict[str, Estimate | None]:
        stats = self.stats
        rates = stats.win_rate_at(0), stats.skunk_rate(), stats.skunk_rate(double=True)
        means = stats.deals_per_game(), stats.winning_margin()
        return dict(zip(HEADINGS, (*rates, *means), strict=True))

    def shown(self) -> dict[str, Estimate | None]:
        """Where the rules have no such skunk, a reader is not shown a rate of 0."""
        return {name: None if one == NEVER else one for name, one in self.overall().items()}


class SweepResult(Result):
    """A list has an entry for each value, in order; a partial run has those that it reached."""

    @staticmethod
    def _play(runner: Runner) -> None:
        from ....sim.observers.match_tallies import GameTally
        from ....sim.running.runner import Job
        from ..shared.fold_tallies import EndTally, WinTally

        run, read, jobs = runner.run, settings_reader(runner.run), []
        for k, match in enumerate(run.settings["matches"]):
            seats, rules = (
                [run.players[seat] for seat in match["seats"]],
                read.rules(match["rules"]),
            )
            setup = read.setup(rules, seats, run.seed, run.settings["setup"])
            jobs.append(
                Job(_part(run.settings, k), setup, run.games, (GameTally, EndTally, WinTally), 1)
            )
        runner.play(*jobs)

    @cached_property
    def _self_play(self) -> bool:
        """With one player in every seat, all that a rule can move is the worth of the seats."""
        return len(self._run.players) == 1 and not self._run.settings["varied"]

    @cached_property
    def _side(self) -> int:
        varied = self._run.settings["varied"]
        return varied["seat"] % self.rules.sides if varied else 0

    @cached_property
    def _steps(self) -> list[_Step]:
        settings, steps = self._run.settings, []
        for k, value in enumerate(settings["values"]):
            part = self._run.parts.get(_part(settings, k))
            if not (part and part.played):
                continue
            stats = MatchStatistics(part)
            sides = settings["varied"]["sides"] if settings["varied"] else part.setup.side_names
            if self._self_play:
                rate, wins = stats.win_rate_at(0), part.tallies["ends"].sum(axis=(2, 3))
            else:
                rate, wins = stats.win_rate(self._side), part.tallies["wins"]
            assert rate
            shares = divide(resample(wins[:, self._side]), resample(wins.sum(axis=1)))
            groups = part.played // part.setup.group
            steps.append(_Step(value, stats, sides, rate, Replicates(shares, groups)))
        return steps

    @property
    def over(self) -> str:
        """The rule or parameter that was varied."""
        return self._run.settings["over"]

    @property
    def _over_with_unit(self) -> str:
        """A strategy's own parameter has no unit that we know, even if it is named as a rule is."""
        ours = not self._run.settings["varied"] or self.over in ("overlook", "notice")
        return f"{self.over} ({_UNITS[self.over]})" if ours and self.over in _UNITS else self.over

    @property
    def values(self) -> list[Any]:
        return [step.value for step in self._steps]

    @property
    def win_rate(self) -> list[list[Estimate]]:
        """For each value, each side's."""
        return [[step.stats.win_rate(side) for side in step.stats.sides] for step in self._steps]

    @property
    def first_dealer_win_rate(self) -> list[Estimate]:
        return [rate for step in self._steps if (rate := step.stats.win_rate_at(0))]

    @property
    def _changes(self) -> list[Estimate | None]:
        """The followed rate at each value, less that at the first."""
        first, *others = (step.replicates for step in self._steps)
        return [None, *(other.gap(first) for other in others)]

    @property
    def _who(self) -> str:
        if self._self_play:
            return "the dealer" if self._steps[0].stats.setup.start else "the first dealer"
        return self._steps[0].sides[self._side]

    def _at(self, step: _Step) -> str:
        return f"{self.over}={as_written(step.value)}"

    @property
    def title(self) -> str:
        sides = self._steps[0].sides
        players = self._run.players[0].name if self._self_play else " against ".join(sides)
        return f"A sweep of {self.over}: {players}"

    @property
    def command(self) -> str:
        run, setup = self._run, self._run.settings["setup"]
        words = [*run.settings["words"], "--seed", str(run.seed), "--games", str(run.games)]
        words += ["--first-deal", setup["first_deal"]] * (setup["first_deal"] != "rotate")
        words += ["--start", setup["start"]] * bool(setup["start"])
        return shlex.join(
            ["criblab", "sweep", *words, *["--independent"] * (not setup["duplicate"])]
        )

    def _findings(self) -> list[str]:
        steps, who = self._steps, self._who
        if len(steps) == 1:
            return [f"At {self._at(steps[0])}, {who} wins {percent(steps[0].rate)} of games."]
        low, *_, high = ranked = sorted(steps, key=lambda step: step.rate.value)
        # The highest and the lowest are picked after looking, so every pair counts as a look.
        pairs = comb(len(steps), 2)

        def above(a: _Step, b: _Step) -> bool:
            return a.replicates.gap(b.replicates, looks=pairs).low > 0

        ends = [f"{percent(step.rate)} at {self._at(step)}" for step in (low, high)]
        spread = f"{who} wins from {ends[0]} to {ends[1]}"
        if not any(above(b, a) for a, b in combinations(ranked, 2)):
            return [f"These games show no clear effect of {self.over} on this win rate: {spread}."]
        found = [f"The value of {self.over} matters: {spread}."]
        if close := [step for step in ranked[:-1] if not above(high, step)]:
            rivals = counted(len(close), "other value") if close[1:] else self._at(close[0])
            found.append(f"The highest, at {self._at(high)}, cannot be told from {rivals}.")
        elif len(steps) > 2:
            found.append(f"The rate at {self._at(high)} is clearly above all the others.")
        return found

    def _summary(self) -> list[TextTable]:
        own = not self._self_play
        wins = "Games won" if own else HEADINGS["first_dealer_win_rate"]
        rows = [[self.over, wins, "Change (% points)"]]
        shown = ["first_dealer_win_rate"] * own + ["skunk_rate", "deals_per_game"]
        rows[0] += [HEADINGS[name] for name in shown]
        for step, change in zip(self._steps, self._changes, strict=True):
            overall = step.shown()
            rows.append([as_written(step.value), percent(step.rate)])
            rows[-1].append(show(change and percentage_points(change), signed=True))
            rows[-1] += [show(overall[name], "%" * name.endswith("rate")) for name in shown]
        return [rows]

    def _tables(self) -> dict[str, pl.DataFrame]:
        steps = self._steps
        labels = self.values if self._is_numeric else list(map(as_written, self.values))
        labels = list(map(float, labels)) if float in map(type, labels) else labels
        sides = [
            (label, name, statistic, estimate)
            for label, step in zip(labels, steps, strict=True)
            for side, name in enumerate(step.sides)
            for statistic, estimate in (
                ("win_rate", step.stats.win_rate(side)),
                ("margin", step.stats.margin(side)),
                ("skunks_given", step.stats.skunks_given(side)),
            )
        ]
        overall = [
            (label, *item)
            for label, step in zip(labels, steps, strict=True)
            for item in step.overall().items()
        ]
        return {
            "sides": estimate_table(["setting", "side", "statistic"], sides),
            "overall": estimate_table(["setting", "statistic"], overall),
            "changes": estimate_table(["setting"], zip(labels, self._changes, strict=True)),
        }

    @property
    def _is_numeric(self) -> bool:
        return all(type(value) in (int, float) for value in self._run.settings["values"])

    def _sections(self) -> list[Section]:
        from .sections import sweep_sections

        return list(sweep_sections(self))

    def _method(self) -> list[str]:
        return [
            *super()._method(),
            "Every value was played on the same cards, so a change between two values is known "
            f"better than their own intervals suggest. Its interval comes from a jackknife over "
            f"{FOLDS} folds of the games. The findings allow for having compared every pair of "
            "values (Bonferroni).",
        ]

    def _json(self) -> dict[str, Any]:
        matches = [
            {"setting": step.value, "games": step.stats.games, "sides": step.sides}
            | {"win_rate": rates, "change": change}
            | step.overall()
            for step, rates, change in zip(self._steps, self.win_rate, self._changes, strict=True)
        ]
        return {"over": self.over, "values": self.values, "matches": matches}


def as_written(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _part(settings: dict[str, Any], k: int) -> str:
    return f"{settings['over']}={settings['values'][k]}"
