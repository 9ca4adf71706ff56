"""Every figure of a tournament, from the tallies of its pairings. Entrants go by name."""

from fractions import Fraction
from functools import cached_property
from statistics import median

import numpy as np

from ....sim.game.series import parse_scale
from ....sim.observers.tallies import Moments
from ....sim.storage.runs import Run
from ...render.wording import decimals
from ...stats import ratings
from ...stats.confidence import DEFAULT_LEVEL, Level
from ...stats.estimates import Estimate, complement, mean, rate
from ..shared.luck.statistics import Adjusted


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
            for part in run.parts.values()
            if part.played
        }
        rated = ratings.linked(list(parts), len(place))
        self.names = [run.players[k].name for k in rated]
        self.opponent = run.players[-1].name if run.settings["against"] else None
        self._most_points = parse_scale(run.settings["scale"])[-1]
        self._parts = {
            (rated.index(a), rated.index(b)): part for (a, b), part in parts.items() if a in rated
        }
        self._blocks = np.array([part.tallies["blocks"] for part in self._parts.values()])
        measured = {} if as_played else {k: Adjusted.of(p, level) for k, p in self._parts.items()}
        self.adjusted = {pair: one for pair, one in measured.items() if one}
        wins = [one.blocks().wins for one in self.adjusted.values()] or self._blocks[:, 1]
        self._pairings = ratings.Pairings(
            np.array(list(self._parts)), self._blocks[:, 0], np.array(wins)
        )
        anchor = self.names.index(self.opponent) if self.opponent else None
        self._fit = ratings.fit(self._pairings, len(rated), anchor, level)

    @cached_property
    def as_played(self) -> "TournamentStatistics":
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
        for (a, b), part in self._parts.items():
            if self.adjusted:
                won = self.adjusted[a, b].rates[0]
            else:
                won = rate(part.tallies["games"], "won", level=self.level)
            assert won
            rates[self.names[a], self.names[b]] = won
            rates[self.names[b], self.names[a]] = complement(won)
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
        totals, (first, second) = {}, self._pairings.entrants.T
        for k, name in enumerate(self.names):
            home, away = (self._blocks[side == k].sum(axis=0) for side in (first, second))
            games = home[0] + away[0]
            won, lost = (self._pairings.wins[side == k].sum(axis=0) for side in (first, second))
            counts = np.array([games > 0, games, games, home[2] + away[3]]).astype(object)
            wins = (won + away[0] - lost).tolist()
            counts[2] = list(map(Fraction, wins)) if self.adjusted else wins
            totals[name] = Moments(("groups", "games", "won", "points"), counts @ counts.T)
        return totals

    def win_rate(self, name: str) -> Estimate | None:
        if self.opponent not in (None, name):
            return self.head_to_head[name, self.opponent or ""]
        packs = max(part.played // part.setup.group for part in self._parts.values())
        return rate(self._totals[name], "won", packs=packs, level=self.level)

    def game_points(self, name: str) -> Estimate | None:
        return mean(self._totals[name], "points", "games", (0, self._most_points), self.level)
