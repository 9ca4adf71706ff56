"""The estimator: a cell's result, and the difference of two, as played or adjusted for luck."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ....sim.game.series import Scale
from ....sim.observers.tallies import Moments
from ....sim.storage.runs import Part
from ...render.wording import rounded, rounded_percent, show
from ...stats.confidence import Level
from ...stats.control_variates import (
    BY_PLACE,
    BY_SIDE,
    Fit,
    adjusted_rate,
    controls_of,
    fit,
    of_side,
    rate_fit,
)
from ...stats.estimates import Estimate, complement, percentage_points, rate
from ...stats.paired import BLOCKS, Blocks

CELL, CELL_BLOCKS = "cell", "cell_blocks"
# This tally is `[bit, word]`: each bit of the winner, for 32 games a word, the first game lowest.
WINNERS, PACKED_TYPE = "winners", np.dtype("<u4")


@dataclass(frozen=True, eq=False)
class Cell:
    """The result of one side in a part that has a `CellTally`, or of one place if it is by place.

    That is its win rate or, with a `scale`, its game points a game less an opponent's. Any luck
    that was measured is taken out, unless `adjusted` is False.
    """

    part: Part
    level: Level
    side: int = 0
    by_place: bool = False
    scale: Scale | None = None
    adjusted: bool = True
    counts: tuple[str, str] = ("won", "games")
    tally: str = ""  # A match has one by side and one by place.

    @property
    def as_played(self) -> Cell:
        return replace(self, adjusted=False)

    @property
    def in_wins(self) -> Cell:
        return replace(self, scale=None) if self.scale else self

    @cached_property
    def _tally(self) -> str:
        earlier = BY_PLACE if self.by_place else BY_SIDE  # in format 2, if luck was measured
        return self.tally or (CELL if CELL in self.part.tallies else earlier)

    @cached_property
    def moments(self) -> Moments:
        tallies = self.part.tallies
        return tallies.get(self._tally) or _earlier_moments(self)

    @property
    def is_adjusted(self) -> bool:
        return self.adjusted and bool(controls_of(self.moments))

    @property
    def is_fitted(self) -> bool:
        """False where there were too few games to take any luck out."""
        return self._fit(0).controls > 0

    def _fit(self, side: int) -> Fit:
        (won, per), adjusted = self.counts, self.is_adjusted
        if self.scale:
            return fit(self.moments, of_side("net", side), per, adjusted)
        return rate_fit(self.moments, of_side(won, side), per, adjusted)

    def worth(self, adjusted: bool = True) -> float | None:
        """How many independent games each is worth, for the first side's win rate."""
        return rate_fit(self.moments, *self.counts, adjusted and self.is_adjusted).worth(self.level)

    @cached_property
    def rates(self) -> list[Estimate]:
        """Each side's win rate. They add up to 1, as far as each can be adjusted."""
        (won, per), sides = self.counts, self.part.setup.rules.sides
        rates = [
            adjusted_rate(self.moments, of_side(won, side), per, self.level, self.is_adjusted)
            for side in range(1 if sides == 2 else sides)
        ]
        return [*rates, complement(rates[0])] if sides == 2 else rates

    @property
    def estimate(self) -> Estimate:
        return self.blocks.estimate(self.level) if self.scale else self.rates[self.side]

    @cached_property
    def by_block(self) -> tuple[np.ndarray, np.ndarray]:
        """The games in each block of packs, and the side's total in them."""
        if (sums := self.part.tallies.get(f"{self._tally}_blocks")) is None:
            return _earlier_blocks(self)
        others = self.part.setup.rules.sides - 1
        found, games = self._fit(self.side if others > 1 else 0), sums[1].astype(float)
        residuals = found.weights @ sums.astype(float) - found.value * games
        if found.controls:  # The spread is widened to allow for the fitted slopes.
            residuals *= (found.groups - 1) / (found.groups - 1 - found.controls)
        totals = found.value * games + residuals if found.controls else found.weights @ sums
        if others == 1 and self.side:
            totals = -totals if self.scale else games - totals
        return games, totals.astype(float) / (others if self.scale else 1)

    @cached_property
    def blocks(self) -> Blocks:
        limits = (-self.scale[2], self.scale[2]) if self.scale else (0, 1)
        return Blocks.of(*self.by_block, self.part.played // self.part.setup.group, limits)

    def less(self, other: Cell, comparisons: int = 1) -> Estimate:
        return self.blocks.less(other.blocks).estimate(self.level, comparisons)

    def winners_changed(self, other: Cell) -> Estimate | None:
        """The share of games that have another winner; None unless they pair off game for game."""
        ours, theirs = self.part.setup, other.part.setup
        if (ours.group, ours.rules.sides) != (theirs.group, theirs.rules.sides):
            return None
        if WINNERS not in self.part.tallies.keys() & other.part.tallies.keys():
            return None
        a, b = winners(self.part), winners(other.part)
        by_pack = (a[: len(b)] != b[: len(a)]).reshape(-1, ours.group).sum(axis=1)
        counts = np.array([[1, ours.group, k] for k in range(ours.group + 1)])
        times = np.bincount(by_pack, minlength=len(counts))
        moments = Moments(("groups", "games", "changed"), counts.T @ (counts * times[:, None]))
        return rate(moments, "changed", level=self.level)


def pooled(cells: Sequence[Cell]) -> Blocks:
    """The mean result of some cells, such as one player's against each of several opponents."""
    return Blocks.mean([cell.blocks for cell in cells])


def winners(part: Part) -> np.ndarray:
    words, [kept] = part.tallies[WINNERS].astype(PACKED_TYPE), part.tallies["winners_kept"]
    bits = np.unpackbits(words.view(np.uint8), axis=1, count=int(kept), bitorder="little")
    return bits[0] if len(bits) == 1 else bits[0] + 2 * bits[1]


def _earlier_moments(cell: Cell) -> Moments:
    """In formats 1 and 2 each study had a tally "games" of its own, and a sweep a match's."""
    old, sides = cell.part.tallies["games"], range(cell.part.setup.rules.sides)
    if "won" in old.names:
        return old
    wins = {of_side("won", k): f"won/*/{k}" if cell.by_place else f"won/{k}/*" for k in sides}
    weights = np.array([old.weights(name) for name in ("groups", "games", *wins.values())])
    return Moments(("groups", "games", *wins), weights @ old.products @ weights.T)


def _earlier_blocks(cell: Cell) -> tuple[np.ndarray, np.ndarray]:
    """In those formats: a tournament's blocks, the winners of the first games, or twenty folds."""
    part, tallies = cell.part, cell.part.tallies
    if "blocks" in tallies:
        return tallies["blocks"][0], tallies["blocks"][1]
    if WINNERS not in tallies:
        wins = tallies["ends"].sum(axis=(2, 3)) if cell.by_place else tallies["wins"]
        return wins.sum(axis=1), wins[:, cell.side]
    won = winners(part) == cell.side
    block, times = np.arange(len(won)) // part.setup.group % BLOCKS, part.played / len(won)
    games = np.bincount(block, minlength=BLOCKS)
    residuals = np.bincount(block, won, BLOCKS) - games * won.mean()
    overall = tallies["winner_counts"][cell.side] / part.played
    return games * times, games * times * overall + residuals * np.sqrt(times)


def as_written(value: object) -> str:
    """A cell's value of a rule or a parameter."""
    return str(value).lower() if isinstance(value, bool) else str(value)


@dataclass(frozen=True)
class Unit:
    """What a study's results are in, and how to write one: wins, or game points on a scale."""

    scale: Scale | None

    @property
    def heading(self) -> str:
        return "Net game points a game" if self.scale else "Games won"

    @property
    def name(self) -> str:
        return "net of game points" if self.scale else "win rate"

    @property
    def of_change(self) -> str:
        return "game points a game" if self.scale else "percentage points"

    def show(self, result: Estimate | None) -> str:
        return show(result, signed=True) if self.scale else show(result, "%")

    def number(self, result: Estimate | None, interval: bool = False) -> str:
        if self.scale:
            return rounded(result, signed=True, interval=interval)
        return rounded_percent(result, 0.5, interval)

    def say(self, result: Estimate | None, interval: bool = False) -> str:
        """With its verb, as in `wins 53.6% of games`."""
        number = self.number(result, interval)
        return f"nets {number} game points a game" if self.scale else f"wins {number} of games"

    def change(self, difference: Estimate) -> Estimate:
        return difference if self.scale else percentage_points(difference)

    def show_change(self, difference: Estimate | None) -> str:
        return show(difference and self.change(difference), signed=True)
