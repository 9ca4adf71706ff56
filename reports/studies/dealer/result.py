"""The result of a dealer study."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ....sim.game.errors import InputError
from ....sim.game.notation import parse_position
from ....sim.observers.tally_names import PHASES
from ....sim.running.commands import player_words, revision_words, rules_words
from ...render.wording import counted
from ...stats.estimates import Estimate, complement
from ..experiment.result import ExperimentResult, objects
from ..match.words import place_names
from ..shared.words import players_notes
from . import words
from .design import BASELINE, ORDERS
from .statistics import GIVEN, DealerStatistics

if TYPE_CHECKING:
    from pathlib import Path

    from ....sim.storage.store import Folder


class DealerResult(ExperimentResult[DealerStatistics]):
    """The result of `dealer`. The headline estimates are attributes, and `tables` has everything.

    A figure that a partial run has not reached yet is None.

    Attributes:
        first_dealer_win_rate: The share of the main match's games that the first dealer wins.
        adjusted_first_dealer_win_rate: The same with luck taken out; None without `adjust`.
        net_game_points: With `scale`, the first dealer's game points a game less an opponent's.
        fair_head_start: The points for each other side that bring the first dealer to an even
            share.

    Example:
        >>> from criblab.reports import dealer
        >>> result = dealer("schell", games=200, ladder=[], seed=1)
        >>> list(result.edge_per_deal)
        ['heels', 'pegging', 'hand', 'crib', 'total']
    """

    _words = words
    _headline_name = "the first dealer's result"

    first_dealer_win_rate: Estimate
    adjusted_first_dealer_win_rate: Estimate | None
    net_game_points: Estimate | None
    fair_head_start: Estimate | None

    @property
    def win_rate_by_seat(self) -> list[Estimate]:
        """A side each, clockwise from the first dealer."""
        return [self.statistics.wins(place=place) for place in self.statistics.main.sides]

    @property
    def edge_per_deal(self) -> dict[str, Estimate | None]:
        """The dealer's points a deal less an opponent's: heels, pegging, hand, crib and total."""
        return {item: self.statistics.edge(item) for item in (*PHASES, "total")}

    def chance(self, position: str) -> Estimate:
        """Read a position off the board map. `notes` says if the map is only an approximation.

        The position is the scores as a deal begins, one's own first and the dealer's starred, as in
        `"100-61*"`. The chance is that the first score wins.
        """
        start, board = parse_position(position), self.statistics.board
        if board is None:
            raise InputError("This study has no board map: use `match` with a start position.")
        if len(start.scores) != 2 or max(start.scores) >= self.rules.target:
            raise InputError(f"The position {start} needs two scores below {self.rules.target}.")
        dealers = board.at(start.scores[start.dealer], start.scores[1 - start.dealer]).estimate()
        return dealers if start.dealer == 0 else complement(dealers)

    def chart(self, path: Folder = "chart.pdf") -> Path:
        """Write a page for the club table: where the deal is worth most, and each throw's crib.

        The name ends in `.pdf`, `.png` or `.svg`.
        """
        from ...render.writing import write_figure
        from .chart_figures import club_chart

        return write_figure(club_chart(self), path)

    @property
    def headline(self) -> list[Estimate]:
        """The first dealer's win rate, or with `scale` its net game points; adjusted if asked."""
        return [
            self.net_game_points
            or self.adjusted_first_dealer_win_rate
            or self.first_dealer_win_rate
        ]

    @property
    def command(self) -> str:
        run = self.run
        studied, *ladder = player_words(run.players)
        args = [studied, "--seed", str(run.seed), *rules_words(run.rules)]
        args += revision_words(run.revision)
        args += [word for player in ladder or ["none"] for word in ("--ladder", player)]
        args += ["--grid", str(step)] if (step := run.settings["grid"]) else []
        return self._command(*args, games=run.games)

    @property
    def games_in_words(self) -> str:
        main = self.statistics.main.games
        others = f", and {self.games - main:,} more in side matches" if self.games > main else ""
        return f"{counted(main, 'game')}{others}"

    def _run_notes(self) -> list[str]:
        """What players say of a side match's rules belongs with that match, in the method."""
        parts = [part for part in self.run.parts.values() if part.setup.rules == self.rules]
        return players_notes(parts)

    def _json(self) -> dict[str, Any]:
        stats, places = self.statistics, self.statistics.main.sides
        found: dict[str, Any] = {
            "strategy": stats.design.player.name,
            "main_games": stats.main.games,
            "side_games": stats.games(BASELINE),
        }
        found["seats"] = place_names(stats.main.setup)
        headlines = "first_dealer_win_rate", "win_rate_by_seat", "edge_per_deal", "fair_head_start"
        asked = [
            k for k in ("adjusted_first_dealer_win_rate", "net_game_points") if getattr(self, k)
        ]
        found |= {name: getattr(self, name) for name in (*headlines, *asked)}
        for kind, double in ("skunks", False), ("double_skunks", True):
            found[f"{kind}_given"] = [stats.skunks_given(place, double) for place in places]
            found[f"{kind}_taken"] = [stats.main.skunks_taken_at(place, double) for place in places]
        if chart := stats.chart:
            found["holes"] = [stretch._asdict() for stretch in chart.stretches]
            cribs = ((whose, "-".join(throw), mean) for (whose, throw), mean in chart.cribs.items())
            found["cribs"] = objects(("crib", "throw", "mean"), cribs)
        curve, played = stats.target_curve(), stats.simulated(stats.design.targets)
        rate = "first_dealer_win_rate"
        targets = ((target, chance, curve.get(target)) for target, chance in played.items())
        skill, classes = ([(*k, v) for k, v in d.items()] for d in (stats.by_skill, stats.by_class))
        return found | {
            "points_per_deal": {
                role: {item: stats.points(item, at) for item in (*PHASES, "total")}
                for at, role in enumerate(words.role_names(self.rules))
            },
            "targets": objects(("target", "simulation", "recursion"), targets),
            "first_deal": {
                what: objects(
                    (what, "games", "win_rate"), ((k, *v) for k, v in stats.given(what).items())
                )
                for what in GIVEN
            },
            "worth_to_pone": {rule: stats.worth_to_pone(rule) for rule in ORDERS},
            "winners_changed": {rule: stats.winners_changed(rule) for rule in ORDERS},
            "skill": [rung._asdict() for rung in stats.ladder()],
            "skill_by_target": objects(("player", "target", rate), skill),
            "classes": objects(("dealer", "pone", rate), classes),
            "series": [vars(kind) | {"win_rate": chance} for kind, chance in stats.series.items()],
            "looks_at_score": stats.looks_at_score,
            "map_is_exact": stats.map_is_exact,
            "board_checks": [c._asdict() | {"position": str(c.position)} for c in stats.checks],
        }
