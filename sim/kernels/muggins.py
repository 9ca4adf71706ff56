"""Points that a player overlooks, and the opponents who notice."""

import numpy as np

from ..game.rules import MOST_COUNT
from .compiled import kernel, uint64
from .streams import philox


def thresholds(rates: list[tuple[float, float]]) -> np.ndarray:
    """A random word falls below these at each player's rates of overlooking and of noticing."""
    return np.round(np.array(rates) * 2**32).astype(np.int64)


def play_combinations(points: np.ndarray, count: np.ndarray, go: np.ndarray) -> np.ndarray:
    """A card's points as separate claims: fifteen or thirty-one, the pair or run, the go."""
    counted = ((count == 15) | (count == MOST_COUNT)) * np.int8(2)
    return np.stack([counted, points - counted, go])


@kernel
def overlook(
    combinations: np.ndarray,
    claimant: np.ndarray,
    players: np.ndarray,
    rates: np.ndarray,
    sides: int,
    key: tuple[int, int],
    games: np.ndarray,
    deals: np.ndarray,
) -> np.ndarray:
    """`[0]` the points missed, and `[k]` those noticed by the player `k` places clockwise.

    One Philox block serves one combination: a word for the claimant and one for each other seat.
    """
    seed, first_block = key
    lost = np.zeros(players.shape, np.int8)
    for i in range(len(claimant)):
        for k in range(len(combinations)):
            points = combinations[k, i]
            if points == 0:
                continue
            random = philox(uint64(seed), games[i], deals[i], first_block + k)
            if random[0] < rates[players[claimant[i], i], 0]:
                lost[0, i] += points
                for step in range(1, len(players)):
                    other = players[(claimant[i] + step) % len(players), i]
                    if step % sides and random[step] < rates[other, 1]:
                        lost[step, i] += points
                        break
    return lost
