"""The result of a comparison."""

from __future__ import annotations

import shlex
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ....sim.observers.tallies import Moments
from ....sim.observers.tally_names import FAR_FROM_TARGET
from ...render.sections import Section
from ...render.wording import between, counted, listed, percent, show
from ...stats import sequential
from ...stats.estimates import Estimate
from ..shared.pairings import study_words
from ..shared.result import Result, TextTable, estimate_table
from . import sections as compare_sections

if TYPE_CHECKING:
    import polars as pl

    from ....sim.running.runner import Runner

_SOURCES = [("dealer", "hand"), ("dealer", "crib"), ("dealer", "pegging")]
_SOURCES += [("pone", "hand"), ("pone", "pegging")]


class CompareResult(Result):
    """Everything is said of the first player, and every interval is valid after stopping."""

    @staticmethod
    def _play(runner: Runner) -> None:
        from .playing import play_comparison

        play_comparison(runner)

    @property
    def _moments(self) -> Moments:
        return self._run.parts["match"].tallies["games"]

    @property
    def _adjusted(self) -> bool:
        return self._moments.total("groups") >= sequential.FIRST_LOOK

    @property
    def players(self) -> list[str]:
        return [player.name for player in self._run.players]

    @property
    def games(self) -> int:
        """The games between the two players. Each half of the split plays as many again."""
        return self._run.parts["match"].played

    @property
    def margin(self) -> float:
        return self._run.settings["margin"]

    @property
    def verdict(self) -> sequential.Verdict:
        """One of "better", "worse", "equivalent" and "undecided"."""
        return sequential.verdict(self._moments, self.margin)

    @property
    def win_rate(self) -> Estimate:
        """The share of games won, as they fell."""
        return sequential.win_rate(self._moments)

    @property
    def adjusted_win_rate(self) -> Estimate:
        """The same rate with measured luck taken out. The verdict rests on this one."""
        return sequential.win_rate(self._moments, adjusted=True)

    @property
    def points_per_game(self) -> Estimate:
        """The final score less the opponent's, with measured luck taken out."""
        return sequential.lead(self._moments, self.rules.target, adjusted=True)

    @property
    def variance_reduction(self) -> float | None:
        """How many independent games each of these is worth, or None if it cannot be told."""
        return sequential.variance_reduction(self._moments, adjusted=True)

    @cached_property
    def _sources(self) -> dict[tuple[str, str], Estimate]:
        deals = self._run.parts["match"].tallies["deals"]
        gaps = {item: sequential.gap_per_deal(deals, *item, ("[02]", "[13]")) for item in _SOURCES}
        return {item: gap for item, gap in gaps.items() if gap}

    @cached_property
    def _halves(self) -> dict[str, tuple[Estimate, Estimate]]:
        """The win rate, and the points a game, of the second player given one half of the first."""
        return {
            name: (
                sequential.win_rate(part.tallies["games"], adjusted=True),
                sequential.lead(part.tallies["games"], self.rules.target, adjusted=True),
            )
            for name, part in self._run.parts.items()
            if name != "match" and part.played
        }

    @property
    def _path(self) -> list[tuple[int, Estimate, Estimate]]:
        """The games, the raw rate and the adjusted rate at each look, and at the end."""
        looks = [(n, Estimate(*a), Estimate(*b)) for n, a, b in self._run.state["path"]]
        earlier = [look for look in looks if look[0] < self.games]
        return [*earlier, (self.games, self.win_rate, self.adjusted_win_rate)]

    @property
    def title(self) -> str:
        return "Is {} better than {}?".format(*self.players)

    @property
    def command(self) -> str:
        run = self._run
        words = [*study_words(run, run.players), "--games", str(run.games)]
        words += ["--margin", f"{100 * self.margin:.10g}%"]
        words += ["--min-games", str(least)] if (least := run.settings["min_games"]) else []
        return shlex.join(
            ["criblab", "compare", *words, *["--no-split"] * (not run.settings["split"])]
        )

    @property
    def notes(self) -> list[str]:
        notes, (a, b) = super().notes, self._run.players
        if (a.original, a.overlook, a.notice) == (b.original, b.overlook, b.notice):
            notes.append("The same player was given twice, so any difference is luck.")
        if not self._adjusted:
            first = counted(sequential.FIRST_LOOK * self._run.parts["match"].setup.group, "game")
            notes.append(f"There is no verdict, and no adjustment for luck, before {first}.")
        value, low, high = self.adjusted_win_rate
        if self.verdict in ("better", "worse") and high - low > abs(value - 0.5):
            notes.append(
                "These games settle who is better, but only roughly by how much, and an early "
                "stop tends to overstate it. To measure the edge, ask for more with --min-games."
            )
        if why := self._run.state.get("unsplit"):
            notes.append(
                f"Discarding could not be told from pegging, as a half failed alone: {why}"
            )
        if not self._sources:
            notes.append(
                f"No deal began with both sides {FAR_FROM_TARGET} or more from the target, "
                "so there are no figures per deal."
            )
        return notes

    def _answer(self) -> str:
        (a, b), rate = self.players, self.adjusted_win_rate
        size = between(rate, 0.5) if self.verdict in ("better", "worse") else percent(rate)
        played = counted(self.games, "game")
        wins = f"{size} of games{', luck aside' * self._adjusted} ({played} played)"
        margin = f"{100 * self.margin:g} percentage point{'s' * (self.margin != 0.01)}"
        if self.verdict == "undecided":
            return f"Undecided between {a} and {b}: {a} wins {wins}."
        if self.verdict == "equivalent":
            return f"{a} and {b} are equivalent, to within {margin}: {a} wins {wins}."
        small = max(rate.high - 0.5, 0.5 - rate.low) < self.margin
        return f"{a} is {self.verdict} than {b}{f', by under {margin}' * small}: it wins {wins}."

    def _findings(self) -> list[str]:
        (a, b), lead = self.players, self.points_per_game
        found = [self._answer()]
        if lead.excludes(0):
            size = lead if lead.value > 0 else Estimate(-lead.value, -lead.high, -lead.low)
            way = "ahead of" if lead.value > 0 else "behind"
            found.append(f"{a} ends a game {show(size)} points {way} {b} on average.")
        else:
            found.append(f"No difference shows in points a game: {show(lead, signed=True)}.")
        by_size = sorted(self._sources.items(), key=lambda item: -abs(item[1].value))
        clear = [(item, gap) for item, gap in by_size if gap.excludes(0)]
        if gaps := [f"{phase} as {role} {show(g, signed=True)}" for (role, phase), g in clear]:
            found.append(f"Its points a deal clearly differ from {b}'s in {listed(gaps)}.")
        halves = self._halves.items()
        if worth := [f"{show(points, signed=True)} from its {n}" for n, (_, points) in halves]:
            found.append(f"With each half taken alone, its points a game are {listed(worth)}.")
        return found

    def _summary(self) -> list[TextTable]:
        moments, (a, b) = self._moments, self.players
        raw_lead = sequential.lead(moments, self.rules.target)
        rows = {
            "As played": (self.win_rate, raw_lead),
            "Luck-adjusted": (self.adjusted_win_rate, self.points_per_game),
            **{f"  its {name} alone": half for name, half in self._halves.items()},
        }
        edge = [
            [name, percent(wins), show(lead, signed=True)] for name, (wins, lead) in rows.items()
        ]
        tables = [[[f"{a} against {b}", "Games won", "Points a game"], *edge]]
        if self._sources:
            gaps = [
                [phase.capitalize()]
                + [show(self._sources.get((r, phase)), signed=True) for r in ("dealer", "pone")]
                for phase in ("hand", "crib", "pegging")
            ]
            tables.append([["Edge in points a deal", "As dealer", "As pone"], *gaps])
        return tables

    def _tables(self) -> dict[str, pl.DataFrame]:
        ways = ("as played", "luck-adjusted")
        edge = [
            ("win_rate", ways[0], self.win_rate),
            ("win_rate", ways[1], self.adjusted_win_rate),
            ("points_per_game", ways[0], sequential.lead(self._moments, self.rules.target)),
            ("points_per_game", ways[1], self.points_per_game),
        ]
        path = [(n, *one) for n, *rates in self._path for one in zip(ways, rates, strict=True)]
        split = [
            (name, *one)
            for name, half in self._halves.items()
            for one in zip(("win_rate", "points_per_game"), half, strict=True)
        ]
        sources = [(*item, gap) for item, gap in self._sources.items()]
        return {
            "edge": estimate_table(["statistic", "measured"], edge),
            "sources": estimate_table(["role", "phase"], sources),
            "split": estimate_table(["half", "statistic"], split),
            "path": estimate_table(["games", "measured"], path),
        }

    def _json(self) -> dict[str, Any]:
        headlines = ["verdict", "players", "margin", "win_rate", "adjusted_win_rate"]
        headlines += ["points_per_game", "variance_reduction"]
        return {name: getattr(self, name) for name in headlines} | {
            "raw_points_per_game": sequential.lead(self._moments, self.rules.target),
            "variance_reduction_by_duplicates": sequential.variance_reduction(self._moments, False),
            "points_per_deal": {"_".join(item): gap for item, gap in self._sources.items()},
            "split": {
                name: {"win_rate": wins, "points_per_game": lead}
                for name, (wins, lead) in self._halves.items()
            },
        }

    def _sections(self) -> list[Section]:
        return compare_sections.sections(self)

    def _method(self) -> list[str]:
        return [super()._method()[0], *compare_sections.method(self)]
