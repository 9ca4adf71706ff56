"""The result of a dealer study."""

from __future__ import annotations

import shlex
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ....sim.game.errors import InputError
from ....sim.game.notation import parse_position
from ....sim.observers.tally_names import FAR_FROM_TARGET, PHASES
from ....sim.running.commands import player_words, rules_words
from ...render.sections import Section
from ...render.wording import counted
from ...stats.estimates import Estimate
from ...stats.jackknife import FOLDS
from ..match.words import place_names
from ..shared.result import Result, TextTable
from . import words as dealer_words
from .design import BASELINE, MAIN, ORDERS, DealerPlan
from .statistics import DealerStatistics

if TYPE_CHECKING:
    import polars as pl

    from ....sim.running.runner import Runner


class DealerResult(Result):
    """The headline estimates are attributes, and `tables` has everything.

    A figure that a partial run has not reached yet is None.
    """

    @staticmethod
    def _play(runner: Runner) -> None:
        from ....sim.observers.match_tallies import GameTally
        from ....sim.running.runner import Job
        from ..shared.fold_tallies import EndTally, OpeningTally, PointTally, RaceTally

        plan = DealerPlan(runner.run)
        extras = {MAIN: [GameTally], "against": [GameTally], "check": [OpeningTally]}
        extras |= {kind: [PointTally] for kind in (BASELINE, "leads", "skill")}
        sampling = [PointTally, *[RaceTally] * plan.mapped]
        jobs = []
        for name, setup in plan.setups():
            observers = [EndTally, *extras.get(name.partition("/")[0], ())]
            observers += sampling * (name == plan.sample)
            # A few whole games of each player are enough to notice that it has changed.
            records = 3 * name.startswith((MAIN, "skill/"))
            jobs.append(Job(name, setup, plan.games(name), observers, records))
        runner.play(*jobs)

    @cached_property
    def _stats(self) -> DealerStatistics:
        return DealerStatistics(self._run)

    @property
    def first_dealer_win_rate(self) -> Estimate:
        return self._stats.wins()

    @property
    def win_rate_by_seat(self) -> list[Estimate]:
        """A side each, clockwise from the first dealer."""
        return [self._stats.wins(place=place) for place in self._stats.main.sides]

    @property
    def edge_per_deal(self) -> dict[str, Estimate | None]:
        """The dealer's points a deal less an opponent's: heels, pegging, hand, crib and total."""
        return {item: self._stats.edge(item) for item in (*PHASES, "total")}

    @property
    def fair_head_start(self) -> Estimate | None:
        """The points for each other side that bring the first dealer to an even share."""
        return self._stats.fair_head_start()

    def chance(self, position: str) -> Estimate:
        """From the board map: one's chance as a deal begins at a position such as `"100-91*"`."""
        start, board = parse_position(position), self._stats.board
        if board is None:
            raise InputError("This study has no board map: use `match` with a start position.")
        if len(start.scores) != 2 or max(start.scores) >= self.rules.target:
            raise InputError(f"The position {start} needs two scores below {self.rules.target}.")
        dealers = board.at(start.scores[start.dealer], start.scores[1 - start.dealer]).estimate()
        if start.dealer == 0:
            return dealers
        return Estimate(1 - dealers.value, 1 - dealers.high, 1 - dealers.low)

    @property
    def title(self) -> str:
        return f"What the deal is worth to {self._stats.plan.player.name}"

    @property
    def command(self) -> str:
        run = self._run
        studied, *ladder = player_words(run.players)
        words = [studied, "--seed", str(run.seed), *rules_words(run.rules)]
        words += [word for player in ladder or ["none"] for word in ("--ladder", player)]
        words += ["--grid", str(step)] if (step := run.settings["grid"]) else []
        return shlex.join(["criblab", "dealer", *words, "--games", str(run.games)])

    @property
    def notes(self) -> list[str]:
        said = [
            note if part.setup.rules == self.rules else f"In a side match on other rules, {note}"
            for part in self._run.parts.values()
            for note in part.notes
            if part.setup.rules == self.rules or note not in self._run.parts[MAIN].notes
        ]
        return [*dict.fromkeys(said), *dealer_words.notes(self._stats)]

    def _findings(self) -> list[str]:
        return list(dealer_words.findings(self._stats))

    def _summary(self) -> list[TextTable]:
        return dealer_words.summary(self._stats)

    def _tables(self) -> dict[str, pl.DataFrame]:
        from .tables import dealer_tables

        return dealer_tables(self._stats)

    def _sections(self) -> list[Section]:
        from .sections import dealer_sections

        return list(dealer_sections(self))

    def _method(self) -> list[str]:
        plan = self._stats.plan
        return [
            f"The main match has {counted(self._stats.main.games, 'game')}, each with fresh cards. "
            f"Each side question is {'planned as ' * self.partial}a match of "
            f"{counted(plan.games(BASELINE), 'game')} on the "
            "first of the same cards, so their errors are not independent.",
            *super()._method()[1:],
            f"Points a deal use the deals that start with every side {FAR_FROM_TARGET} or more "
            "from the target."
            + (
                " The board map is worked back from the last holes, taking each such deal whole "
                "and in scoring order: heels, the play card by card, then the shows. It is exact "
                "only for players who ignore the score and remember nothing from earlier deals."
            )
            * plan.mapped,
            f"Intervals for points a deal, {'the map, ' * plan.mapped}differences between rules, "
            f"and series come from a jackknife over {FOLDS} folds of the games.",
        ]

    def _json(self) -> dict[str, Any]:
        stats, places = self._stats, self._stats.main.sides
        roles = dealer_words.role_names(self.rules)
        found: dict[str, Any] = {"strategy": stats.plan.player.name, "main_games": stats.main.games}
        found["seats"] = place_names(stats.main.setup)
        headlines = "first_dealer_win_rate", "win_rate_by_seat", "edge_per_deal", "fair_head_start"
        found |= {name: getattr(self, name) for name in headlines}
        for kind, double in ("skunks", False), ("double_skunks", True):
            found[f"{kind}_given"] = [stats.skunks_given(place, double) for place in places]
            found[f"{kind}_taken"] = [stats.main.skunks_taken_at(place, double) for place in places]
        curve, simulated = stats.target_curve(), stats.simulated(stats.plan.targets)
        return found | {
            "points_per_deal": {
                role: {item: stats.points(item, at) for item in (*PHASES, "total")}
                for at, role in enumerate(roles)
            },
            "targets": [
                {"target": target, "simulation": chance, "recursion": curve.get(target)}
                for target, chance in simulated.items()
            ],
            "worth_to_pone": {rule: stats.worth_to_pone(rule) for rule in ORDERS},
            "skill": [rung._asdict() for rung in stats.ladder()],
            "series": [vars(kind) | {"win_rate": chance} for kind, chance in stats.series.items()],
            "looks_at_score": stats.looks_at_score,
            "board_checks": [c._asdict() | {"position": str(c.position)} for c in stats.checks],
        }
