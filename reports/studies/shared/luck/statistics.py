"""A match's luck-adjusted rates, for a number of games fixed beforehand."""

from typing import NamedTuple, Self

from .....sim.storage.runs import Part
from ....stats.confidence import Level
from ....stats.control_variates import (
    BY_SIDE,
    Blocks,
    adjusted_rate,
    blocks_name,
    of_side,
    rate_fit,
)
from ....stats.estimates import Estimate, complement


class Adjusted(NamedTuple):
    """The rates of one `LuckTally`: a "side" is a place from the first dealer if it is BY_PLACE."""

    part: Part
    tally: str
    level: Level
    counts: tuple[str, str] = ("won", "games")

    @classmethod
    def of(cls, part: Part, level: Level, tally: str = BY_SIDE) -> Self | None:
        return cls(part, tally, level) if tally in part.tallies else None

    @property
    def of_series(self) -> Self:
        return self._replace(counts=("series_won", "series"))

    @property
    def rates(self) -> list[Estimate]:
        """Each side's. They add up to 1, as far as each can be adjusted."""
        moments, (won, per) = self.part.tallies[self.tally], self.counts
        if (sides := self.part.setup.rules.sides) == 2:
            return [first := adjusted_rate(moments, won, per, self.level), complement(first)]
        return [adjusted_rate(moments, of_side(won, k), per, self.level) for k in range(sides)]

    @property
    def is_fitted(self) -> bool:
        """False where there were too few games, and the rates are as played."""
        return rate_fit(self.part.tallies[self.tally], *self.counts).controls > 0

    def worth(self, adjusted: bool = True) -> float | None:
        """How many independent games each is worth, for the first side's rate."""
        found = rate_fit(self.part.tallies[self.tally], *self.counts, adjusted)
        return found.worth(self.level)

    def blocks(self, side: int = 0) -> Blocks:
        moments, sums = self.part.tallies[self.tally], self.part.tallies[blocks_name(self.tally)]
        if self.part.setup.rules.sides > 2:
            return Blocks.of(moments, sums, of_side("won", side))
        first = Blocks.of(moments, sums)
        return first._replace(wins=first.games - first.wins) if side else first
