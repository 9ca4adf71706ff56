"""The result of a tournament."""

from __future__ import annotations

import shlex
from collections.abc import Iterable
from functools import cached_property, partial
from itertools import combinations, pairwise
from statistics import median
from typing import TYPE_CHECKING, Any

from ...render.sections import Section
from ...render.wording import counted, decimals, hundredths, listed, percent, show
from ...stats.estimates import Estimate
from ...stats.ratings import BLOCKS
from ..shared.pairings import study_words
from ..shared.result import Result, TextTable, estimate_table
from .statistics import Standings

if TYPE_CHECKING:
    import polars as pl

    from ....sim.running.runner import Runner

# With more entrants, the matrix is too wide for a terminal.
_WIDEST = 12
# With more entrants, a report lists only the gaps between neighbours.
_ALL_GAPS = 5


def _some(names: list[str]) -> str:
    return listed(names if len(names) <= 4 else [*names[:3], f"{len(names) - 3} others"])


class TournamentResult(Result):
    """Entrants go by name, the best rated first. `tables` has everything."""

    @staticmethod
    def _play(runner: Runner) -> None:
        from .tallies import play_tournament

        play_tournament(runner)

    @cached_property
    def _standings(self) -> Standings:
        return Standings(self._run)

    @property
    def ratings(self) -> dict[str, Estimate]:
        """On the Elo scale. They average 0, or else the common opponent's is 0."""
        return dict(self._standings.ratings)

    @property
    def head_to_head(self) -> dict[tuple[str, str], Estimate]:
        """`head_to_head[a, b]` is how often `a` beats `b`."""
        return dict(self._standings.head_to_head)

    @property
    def cycles(self) -> list[list[str]]:
        """Rings in which each clearly beats the next, and the last the first."""
        return self._standings.cycles

    @property
    def dropped(self) -> dict[str, str]:
        """Why each entrant that failed did so. None of its games count."""
        return self._run.settings["refused"] | self._run.state.get("dropped", {})

    @property
    def title(self) -> str:
        count, opponent = len(self.ratings), self._standings.opponent
        if opponent:
            return f"{counted(count - 1, 'strategy', 'strategies')} against {opponent}"
        return f"A tournament of {count} strategies"

    @property
    def command(self) -> str:
        run = self._run
        words = [*study_words(run, run.players), "--games", str(run.games)]
        words += ["--scale", run.settings["scale"], *["--keep-going"] * run.settings["keep_going"]]
        if run.settings["against"]:
            words.insert(len(run.players) - 1, "--against")
        return shlex.join(["criblab", "tournament", *words])

    @property
    def notes(self) -> list[str]:
        known = self._standings.ratings | self.dropped
        waiting = [player.name for player in self._run.players if player.name not in known]
        notes = super().notes + (
            [f"No games yet, so not rated: {_some(waiting)}."] if waiting else []
        )
        for name, why in self.dropped.items():
            notes.append(f"Dropped {name}: {why.removeprefix(name).lstrip(': ')}")
        return notes

    def _findings(self) -> list[str]:
        table = self._standings
        best, second, *_ = names = list(table.ratings)
        level = [name for name in names[1:] if name not in table.clear_of(best)]
        if level:
            found = [
                f"{best} is rated highest of {len(names)}, but not clearly above {_some(level)}."
            ]
        else:
            found = [
                f"{best} is the best of {len(names)}: {show(table.gaps[best, second][0])} Elo "
                f"points above {second}."
            ]
        if opponent := table.opponent:
            better = sum(loser == opponent for _, loser in table.beats)
            found[0] = f"By games against {opponent}, " * (best != opponent) + found[0]
            found.append(
                f"Of {len(names) - 1} entered, {better} clearly beat {opponent} and "
                f"{len(table.beats) - better} clearly lose to it."
            )
        held = sum(holds for _, holds in table.gaps.values())
        found.append(
            f"After correcting for multiple comparisons, {held:,} of "
            f"{counted(len(table.gaps), 'gap')} between ratings hold{'s' * (held == 1)}."
        )
        found += [f"No ranking tells it all: {self._ring(ring)}." for ring in self.cycles]
        if not self.cycles and not opponent and len(names) > 2:
            found.append(
                "No cycle shows, such as A clearly beating B, B beating C and C beating A."
            )
        if self.dropped:
            found.append(f"Dropped after failing: {_some(list(self.dropped))}.")
        return found

    @staticmethod
    def _ring(ring: list[str]) -> str:
        return f"{ring[0]} beats " + ", which beats ".join([*ring[1:], ring[0]])

    def _summary(self) -> list[TextTable]:
        table, names = self._standings, list(self.ratings)
        points = f"Game points ({self._run.settings['scale']})"
        rows = [["", "Entrant", "Elo", "Games won", points, "Clearly above ranks"]]
        for place, (name, rating) in enumerate(table.ratings.items(), 1):
            results = [percent(table.win_rate(name)), show(table.game_points(name))]
            below = _spans([names.index(other) + 1 for other in table.clear_of(name)])
            rows.append([str(place), name, show(rating, signed=True), *results, below])
        tables = [rows]
        if not table.opponent and len(names) <= _WIDEST:
            matrix = [
                [f"{k} {name}", *(self._cell(name, other) for other in names)]
                for k, name in enumerate(names, 1)
            ]
            tables.append([["% won against", *map(str, range(1, len(names) + 1))], *matrix])
        return tables + [[["Cycles"], *([self._ring(ring)] for ring in self.cycles)]] * bool(
            self.cycles
        )

    @cached_property
    def _places(self) -> int:
        """The decimals of the whole matrix, which go by its typical interval."""
        rates = self._standings.head_to_head.values()
        return min(decimals(median(50 * (won.high - won.low) for won in rates)), 1)

    def _cell(self, name: str, other: str) -> str:
        won = self._standings.head_to_head.get((name, other))
        return hundredths(won.value, self._places) if won else "–"

    def _tables(self) -> dict[str, pl.DataFrame]:
        import polars as pl

        table, names = self._standings, list(self.ratings)
        rates = table.head_to_head
        met = [(a, b) for a in names for b in names if (a, b) in rates]
        decided = [(a, b, bool({(a, b), (b, a)} & table.beats), rates[a, b]) for a, b in met]
        rings = [(k, name) for k, ring in enumerate(self.cycles, 1) for name in ring]
        return {
            "ratings": estimate_table(
                ["rank", "entrant"], [(k, *one) for k, one in enumerate(self.ratings.items(), 1)]
            ),
            "win_rates": estimate_table(["entrant"], [(n, table.win_rate(n)) for n in names]),
            "game_points": estimate_table(["entrant"], [(n, table.game_points(n)) for n in names]),
            "head_to_head": estimate_table(["entrant", "opponent", "holds"], decided),
            "gaps": estimate_table(
                ["higher", "lower", "holds"],
                [(*pair, holds, gap) for pair, (gap, holds) in table.gaps.items()],
            ),
            "cycles": pl.DataFrame(rings, {"cycle": pl.Int64, "entrant": pl.String}, orient="row"),
            "dropped": pl.DataFrame(
                list(self.dropped.items()), {"entrant": pl.String, "why": pl.String}, orient="row"
            ),
        }

    def _json(self) -> dict[str, Any]:
        table, names = self._standings, list(self.ratings)
        return {
            "players": names,
            "against": table.opponent,
            "games_per_pairing": min(part.played for part in self._run.parts.values()),
            "ratings": list(table.ratings.values()),
            "win_rate": [table.win_rate(name) for name in names],
            "scale": self._run.settings["scale"],
            "game_points_per_game": [table.game_points(name) for name in names],
            "head_to_head": [[table.head_to_head.get((a, b)) for b in names] for a in names],
            "gaps": [
                {"higher": a, "lower": b, "gap": gap, "holds": holds}
                for (a, b), (gap, holds) in table.gaps.items()
            ],
            "cycles": self.cycles,
            "dropped": self.dropped,
        }

    def _gap_rows(self, pairs: Iterable[tuple[str, str]]) -> TextTable:
        rows = [["Higher", "Lower", "Gap", "Holds"]]
        for pair in pairs:
            gap, holds = self._standings.gaps[pair]
            rows.append([*pair, show(gap), "yes" if holds else "no"])
        return rows

    def _sections(self) -> list[Section]:
        import polars as pl

        from . import figures as figures

        tables, names, opponent = self._tables(), list(self.ratings), self._standings.opponent
        rates, many = tables["head_to_head"], len(names) > _ALL_GAPS
        place = {name: k for k, name in enumerate(names)}
        once = pl.col("entrant").replace_strict(place) < pl.col("opponent").replace_strict(place)
        zero = f"{opponent}'s is 0" if opponent else "They average 0"
        found = [
            Section(
                "ratings",
                "Ratings",
                f"On the Elo scale, where 7 points are worth about one more win in a hundred. "
                f"{zero}. Do not judge a gap by whether two intervals overlap: see the gaps below.",
                tables["ratings"],
                partial(figures.ratings, self),
            ),
            Section(
                "head_to_head",
                "Head to head",
                f"How often each entrant beats {opponent}, on the same cards."
                if opponent
                else "How often the entrant in each row beats the one in each column: blue is more "
                f"than half. {'Dots' if len(names) > _WIDEST else 'Bold figures'} mark the results "
                "that hold after correcting for multiple comparisons.",
                rates.filter(pl.col("opponent") == opponent if opponent else once),
                partial(figures.head_to_head, self),
                percent=True,
            ),
            Section(
                "gaps",
                "Which gaps hold",
                f"Each gap{' between neighbours' * many} in Elo points, with its own interval. "
                "Holding asks more than an interval clear of zero: the chance that any gap at all "
                "is wrongly said to hold is at most 5%.",
                tables["gaps"],
                rows=self._gap_rows(pairwise(names) if many else combinations(names, 2)),
            ),
            Section("dropped", "Dropped", "None of their games count.", tables["dropped"]),
        ]
        return [section for section in found if not section.table.is_empty()]

    def _method(self) -> list[str]:
        return [
            *super()._method(),
            "Ratings are a Bradley-Terry fit. Every pairing played the same cards, so their "
            f"results are correlated: the packs are sorted into {BLOCKS} blocks, and the ratings' "
            "intervals come from how the blocks differ. Gaps, and the wins that make a cycle, are "
            "tested with Holm's correction.",
        ]


def _spans(places: list[int]) -> str:
    """`2, 4-9`, from places in order."""
    starts = [k for k in places if k - 1 not in places]
    ends = [k for k in places if k + 1 not in places]
    return (
        ", ".join(f"{a}-{b}" if a < b else str(a) for a, b in zip(starts, ends, strict=True)) or "–"
    )
