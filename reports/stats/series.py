"""The chance of taking a series between equal players, worked out from how single games end."""

from collections.abc import Callable
from functools import cache

import numpy as np

from ...sim.game.series import Scale


def series_chances(ends: np.ndarray, scale: Scale, next_deal: str) -> Callable[[int], np.ndarray]:
    """A function from the game points that take a series to each place's chance of taking it.

    `ends[winner, loser, skunks, ...]` is the chance of each end to a game, as in `EndTally`.
    """
    sides = len(ends)
    moves: dict[tuple[int, int, int], np.ndarray] = {}
    for winner, loser, skunks in np.ndindex(ends.shape[:3]):
        if winner != loser:
            move = winner, scale[skunks], loser if next_deal == "loser" else 1
            moves[move] = moves.get(move, 0) + ends[winner, loser, skunks]

    @cache
    def chances(needs: tuple[int, ...]) -> np.ndarray:
        total = np.zeros((sides, *ends.shape[3:]))
        for (winner, points, dealer), chance in moves.items():
            left = [need - points * (place == winner) for place, need in enumerate(needs)]
            if left[winner] <= 0:
                total[winner] += chance
            else:
                later = chances(tuple(left[dealer:] + left[:dealer]))
                total += chance * later[np.arange(sides) - dealer]
        return total

    return lambda goal: chances((goal,) * sides)
