"""What the chart for the club table says: where the deal is worth most, and what a throw makes."""

from typing import NamedTuple

import numpy as np

from ....sim.game.errors import InputError
from ....sim.game.rules import Rules
from ....sim.game.tokens import RANK_LETTERS
from ....sim.observers.tally_names import FAR_FROM_TARGET
from ....sim.storage.runs import Part
from ...stats.estimates import Estimate, estimates_of
from ...stats.jackknife import Replicates, divide, resample
from .design import LONGEST_MAP

CRIBS = ("own", "opponents")
THROWS = [(RANK_LETTERS[a], RANK_LETTERS[b]) for a, b in zip(*np.triu_indices(13), strict=True)]
# Two deals take a player about this far, so the deal's worth comes round once in each such stretch.
CYCLE = 26
# In the last holes the pegging decides the game, and the cycle is over.
_PEGGING_OUT, _MOST_STRETCHES, _BEST_CRIB = 6, 4, 29


class Stretch(NamedTuple):
    """Some holes, and the one at which the dealer does best with the scores level."""

    first_hole: int
    last_hole: int
    best_hole: Estimate  # its interval spans the holes that cannot be told from it
    win_rate: Estimate  # the dealer's, from that hole


def check_rules(rules: Rules) -> None:
    if rules.players != 2:
        raise InputError(f"The chart for the club table is for two players, not {rules.players}.")
    if not FAR_FROM_TARGET + rules.head_start <= rules.target <= LONGEST_MAP:
        raise InputError(
            f"The chart for the club table is for games of {FAR_FROM_TARGET} to {LONGEST_MAP} "
            f"holes, and these rules ({rules}) have {rules.target - rules.head_start}."
        )


class ClubChart:
    """From the board map, and the match that has a `CribTally`."""

    def __init__(self, board: Replicates, part: Part) -> None:
        holes = np.arange(len(board.values))
        self._level = board.at(holes, holes)
        # The dealer's chance as a deal begins with both pegs in one hole.
        self.from_level = estimates_of(self._level.bounds())
        last_holes = range(len(holes) - _PEGGING_OUT - 1, CYCLE // 2, -CYCLE)[:_MOST_STRETCHES]
        self.stretches = [self._stretch(max(end - CYCLE + 1, 0), end) for end in last_holes[::-1]]
        means = divide(resample(part.tallies["crib_points"]), resample(part.tallies["cribs"]))
        bounds = Replicates(means, part.played, board.level).bounds((0, _BEST_CRIB), step=2)
        # The mean crib of each throw that was dealt.
        self.cribs = {
            (whose, throw): Estimate(*row)
            for whose, rows in zip(CRIBS, bounds.tolist(), strict=True)
            for throw, row in zip(THROWS, rows, strict=True)
            if not np.isnan(row[0])
        }

    def _stretch(self, first: int, last: int) -> Stretch:
        holes = np.arange(first, last + 1)
        best = int(holes[self._level.values[holes, 0].argmax()])
        behind = self._level.at(best).less(self._level.at(holes))
        close = holes[behind.bounds((-1, 1), step=0, comparisons=len(holes) - 1)[:, 1] <= 0]
        hole = Estimate(float(best), float(close.min()), float(close.max()))
        return Stretch(first, last, hole, self.from_level[best])

    @property
    def pones_holes(self) -> range:
        """The last run of holes from which, at level scores, pone is clearly the favourite."""
        behind = [hole for hole, chance in enumerate(self.from_level) if chance.high < 0.5]
        if not behind:
            return range(0)
        return range(max(hole for hole in behind if hole - 1 not in behind), behind[-1] + 1)
