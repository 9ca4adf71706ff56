"""Every figure of a tournament, from the tallies of its pairings. Entrants go by name."""

from __future__ import annotations

from fractions import Fraction
from functools import cached_property
from statistics import median
from typing import TYPE_CHECKING

import numpy as np

from ....sim.game.series import parse_scale
from ....sim.game.text_files import encodable
from ....sim.observers.tallies import Moments
from ....sim.storage.runs import Run
from ...render.sections import estimate_table
from ...render.wording import decimals
from ...stats import ratings
from ...stats.confidence import DEFAULT_LEVEL, Level
from ...stats.estimates import Estimate, mean, rate
from ..experiment.cells import CELL, CELL_BLOCKS, Cell

if TYPE_CHECKING:
    import polars as pl


class TournamentStatistics:
    """Of a run cut short, this holds those whom the games so far put on one scale.

    If the run measured luck, every figure but the game points has it taken out, unless `as_played`.
    """

    def __init__(self, run: Run, level: Level = DEFAULT_LEVEL, as_played: bool = False) -> None:
        self.run, self.level = run, level
        self.dropped: dict[str, str] = run.settings["refused"] | run.state.get("dropped", {})
        place = {player.name: k for k, player in enumerate(run.players)}
        parts = {
            (place[part.setup.players[0].name], place[part.setup.players[1].name]): part
            for name, part in run.parts.items()
            if part.played and "/" not in name
        }
        rated = ratings.linked(list(parts), len(place))
        self.names = [run.players[k].name for k in rated]
        self.opponent = run.players[-1].name if run.settings["against"] else None
        self._most_points = parse_scale(run.settings["scale"])[-1]
        self._cells = {
            (rated.index(a), rated.index(b)): Cell(part, level, adjusted=not as_played)
            for (a, b), part in parts.items()
            if a in rated
        }
        self.cells = list(self._cells.values())
        self.adjusted = self.cells[0].is_adjusted
        self.observed = {
            name: " against ".join(part.setup.side_names)
            for name, part in run.parts.items()
            if "/" not in name
        }
        games, wins = np.array([cell.by_block for cell in self.cells], float).swapaxes(0, 1)
        self._pairings = ratings.Pairings(np.array(list(self._cells)), games, wins)
        anchor = self.names.index(self.opponent) if self.opponent else None
        self._fit = ratings.fit(self._pairings, len(rated), anchor, level)

    @cached_property
    def as_played(self) -> TournamentStatistics:
        return TournamentStatistics(self.run, self.level, True) if self.adjusted else self

    @cached_property
    def ratings(self) -> dict[str, Estimate]:
        """The best first."""
        order = np.argsort(-self._fit.values, kind="stable")
        return {self.names[k]: self._fit.rating(k) for k in order}

    @cached_property
    def gaps(self) -> dict[tuple[str, str], tuple[Estimate, bool]]:
        return {(self.names[a], self.names[b]): gap for (a, b), gap in self._fit.gaps().items()}

    def clear_of(self, name: str) -> list[str]:
        """Those whom an entrant is rated above by a gap that holds."""
        return [other for other in self.ratings if self.gaps.get((name, other), (0, False))[1]]

    @cached_property
    def head_to_head(self) -> dict[tuple[str, str], Estimate]:
        """The first's win rate against the second."""
        rates = {}
        for (a, b), cell in self._cells.items():
            a, b = self.names[a], self.names[b]
            rates[a, b], rates[b, a] = cell.rates
        return rates

    def fitted(self, name: str, other: str) -> float:
        """The first's win rate against the second, as their ratings have it."""
        return ratings.win_rate_of(self.ratings[name].value - self.ratings[other].value)

    @cached_property
    def misfits(self) -> list[tuple[str, str]]:
        """The pairings that clearly differ from the ratings, the furthest off first.

        The higher rated comes first in each.
        """
        found = [
            (self.names[a], self.names[b]) for a, b in ratings.misfits(self._pairings, self._fit)
        ]
        found = [pair if pair in self.gaps else (pair[1], pair[0]) for pair in found]
        return sorted(found, key=lambda p: -abs(self.head_to_head[p].value - self.fitted(*p)))

    @cached_property
    def _clear_wins(self) -> list[tuple[int, int]]:
        return ratings.clear_wins(self._pairings, self.level)

    @cached_property
    def beats(self) -> set[tuple[str, str]]:
        """The winner and the loser of each pairing whose result holds."""
        return {(self.names[a], self.names[b]) for a, b in self._clear_wins}

    @cached_property
    def cycles(self) -> list[list[str]]:
        rings = ratings.cycles(self._clear_wins, len(self.names))
        return [[self.names[k] for k in ring] for ring in rings]

    @cached_property
    def decimal_places(self) -> int:
        """The decimals of the whole matrix, which go by its typical interval."""
        rates = self.head_to_head.values()
        return min(decimals(median(50 * (won.high - won.low) for won in rates)), 1)

    @cached_property
    def _totals(self) -> dict[str, Moments]:
        """Each entrant's results against all its opponents, with the block as the sample."""
        pairs, games, wins = self._pairings
        points = np.array([_game_points(cell) for cell in self.cells])
        totals = {}
        for k, name in enumerate(self.names):
            home, away = np.equal(pairs.T, k)
            played = games[home | away].sum(axis=0)
            won = wins[home].sum(axis=0) + (games - wins)[away].sum(axis=0)
            scored = points[home, 0].sum(axis=0) + points[away, 1].sum(axis=0)
            counts = np.array([played > 0, played, won, scored], float).tolist()
            exact = np.array(
                [list(map(Fraction if self.adjusted else round, c)) for c in counts], object
            )
            totals[name] = Moments(("groups", "games", "won", "points"), exact @ exact.T)
        return totals

    def win_rate(self, name: str) -> Estimate | None:
        if self.opponent not in (None, name):
            return self.head_to_head[name, self.opponent or ""]
        packs = max(cell.blocks.packs for cell in self.cells)
        return rate(self._totals[name], "won", packs=packs, level=self.level)

    def game_points(self, name: str) -> Estimate | None:
        return mean(self._totals[name], "points", "games", (0, self._most_points), self.level)

    def tables(self) -> dict[str, pl.DataFrame]:
        adjusted = _tables(self) if self.adjusted else {}
        own = [name for name in adjusted if name not in ("game_points", "dropped")]
        return _tables(self.as_played) | {f"adjusted_{name}": adjusted[name] for name in own}


def _game_points(cell: Cell) -> np.ndarray:
    """Each side's, by block."""
    if CELL not in (tallies := cell.part.tallies):
        return tallies["blocks"][2:]  # in formats 1 and 2
    own, net = (tallies[CELL_BLOCKS][cell.moments.names.index(n)] for n in ("game_points", "net"))
    return np.array([own, own - net])


def _tables(stats: TournamentStatistics) -> dict[str, pl.DataFrame]:
    import polars as pl

    names = list(stats.ratings)
    rates, misfits = stats.head_to_head, set(stats.misfits)
    met = [(a, b) for a in names for b in names if (a, b) in rates]
    decided = [(a, b, bool({(a, b), (b, a)} & stats.beats), rates[a, b]) for a, b in met]
    rings = [(k, name) for k, ring in enumerate(stats.cycles, 1) for name in ring]
    return {
        "ratings": estimate_table(
            ["rank", "entrant"], [(k, *one) for k, one in enumerate(stats.ratings.items(), 1)]
        ),
        "win_rates": estimate_table(["entrant"], [(n, stats.win_rate(n)) for n in names]),
        "game_points": estimate_table(["entrant"], [(n, stats.game_points(n)) for n in names]),
        "head_to_head": estimate_table(["entrant", "opponent", "holds"], decided).with_columns(
            fitted=pl.Series([stats.fitted(*pair) for pair in met]),
            misfit=pl.Series([bool({(a, b), (b, a)} & misfits) for a, b in met]),
        ),
        "gaps": estimate_table(
            ["higher", "lower", "holds"],
            [(*pair, holds, gap) for pair, (gap, holds) in stats.gaps.items()],
        ),
        "cycles": pl.DataFrame(rings, {"cycle": pl.Int64, "entrant": pl.String}, orient="row"),
        "dropped": pl.DataFrame(
            [(encodable(name), encodable(why)) for name, why in stats.dropped.items()],
            {"entrant": pl.String, "why": pl.String},
            orient="row",
        ),
    }
