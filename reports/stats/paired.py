"""Differences between matches that were dealt the same cards, from who won each of their games."""

from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Self

import numpy as np

from ...sim.observers.paired import half_width_of
from ...sim.observers.tallies import Moments
from ...sim.storage.runs import Part
from .confidence import DEFAULT_LEVEL, Level
from .estimates import Estimate, rate

# The tally is `[bit, word]`: each bit of the winner, for 32 games a word, the first game lowest.
WINNERS, PACKED_TYPE = "winners", np.dtype("<u4")


@dataclass(frozen=True, eq=False)
class Wins:
    """One side's wins in a match."""

    winners: np.ndarray  # of its first games: all of them, unless they run to millions
    side: int
    group: int  # the games that share a pack
    games: int
    won: int  # in all its games

    @classmethod
    def of(cls, part: Part, side: int) -> Self | None:
        """From a `WinnerTally`; None for a run that was stored without one."""
        if WINNERS not in part.tallies:
            return None
        won, [kept] = part.tallies["winner_counts"], part.tallies["winners_kept"]
        words = part.tallies[WINNERS].astype(PACKED_TYPE).view(np.uint8)
        bits = np.unpackbits(words, axis=1, count=int(kept), bitorder="little")
        winners = bits[0] if len(bits) == 1 else bits[0] + 2 * bits[1]
        return cls(winners, side, part.setup.group, part.played, int(won[side]))

    @cached_property
    def by_pack(self) -> np.ndarray:
        return (self.winners == self.side).reshape(-1, self.group).sum(axis=1, dtype=np.int8)

    def gap(self, other: "Wins", level: Level = DEFAULT_LEVEL, comparisons: int = 1) -> Estimate:
        """This win rate less the other, with the variance of their differences pack by pack.

        Where one match has played more packs, those add their own variance.
        """
        value, half = self.won / self.games - other.won / other.games, inf
        if (seen := min(len(self.by_pack), len(other.by_pack))) > 1:
            ours, theirs = (one.by_pack[:seen] / one.games for one in (self, other))
            packs = [one.games // one.group for one in (self, other)]
            variance = min(packs) * (ours - theirs).var(ddof=1)
            if extra := packs[0] - packs[1]:
                variance += abs(extra) * (ours if extra > 0 else theirs).var(ddof=1)
            swing = 1 + abs(value)  # from this difference to the furthest that a pack can show
            half = float(half_width_of(variance, seen, level.value, comparisons, swing))
        return Estimate(value, max(value - half, -1.0), min(value + half, 1.0))

    def changed(self, other: "Wins", level: Level = DEFAULT_LEVEL) -> Estimate | None:
        """The share of games that have another winner; None unless they pair off game for game."""
        if self.group != other.group:
            return None
        games = min(len(self.winners), len(other.winners))
        by_pack = (
            (self.winners[:games] != other.winners[:games]).reshape(-1, self.group).sum(axis=1)
        )
        counts = np.array([[1, self.group, k] for k in range(self.group + 1)])
        times = np.bincount(by_pack, minlength=len(counts))
        moments = Moments(("groups", "games", "changed"), counts.T @ (counts * times[:, None]))
        return rate(moments, "changed", level=level)
