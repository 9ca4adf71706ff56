"""Differences between matches that were dealt the same cards.

Each pack belongs to one block, the same in every match. Blocks are independent, so their spread
gives the error of any difference or mean of matches, however much the shared cards correlate them.
"""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple, Self

import numpy as np

from ...sim.observers.paired import half_width_of
from .confidence import DEFAULT_LEVEL, Level
from .estimates import Estimate

BLOCKS = 128


class Blocks(NamedTuple):
    """A mean for each game, and what each block adds to its error."""

    value: float
    errors: np.ndarray
    used: int  # the blocks that have games
    packs: int  # in the shortest match
    limits: tuple[float, float]

    @classmethod
    def of(
        cls, games: np.ndarray, totals: np.ndarray, packs: int, limits: tuple[float, float] = (0, 1)
    ) -> Self:
        value = float(totals.sum() / games.sum())
        errors = (totals - value * games) / games.sum()
        return cls(value, errors, int(np.count_nonzero(games)), packs, limits)

    @classmethod
    def mean(cls, each: Sequence["Blocks"]) -> Self:
        values, errors, used, packs, limits = zip(*each, strict=True)
        return cls(sum(values) / len(each), np.mean(errors, 0), min(used), min(packs), limits[0])

    def less(self, other: "Blocks") -> "Blocks":
        span, both = self.limits[1] - self.limits[0], Blocks.mean([self, other])
        value, errors = self.value - other.value, self.errors - other.errors
        return both._replace(value=value, errors=errors, limits=(-span, span))

    @property
    def variance(self) -> float:
        return float(self.errors @ self.errors) * self.used / max(self.used - 1, 1)

    def estimate(self, level: Level = DEFAULT_LEVEL, comparisons: int = 1) -> Estimate:
        """Student's interval. It also allows for as many packs as chance could have hidden, each
        as far from this value as it can be."""
        value, (least, most), half = self.value, self.limits, inf
        if self.used > 1:
            swing = max(most - value, value - least)
            half = half_width_of(self.variance, self.used, level, comparisons, swing, self.packs)
        return Estimate(value, float(max(value - half, least)), float(min(value + half, most)))
