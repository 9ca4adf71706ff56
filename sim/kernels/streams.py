"""Random numbers as a pure function of (seed, stream, game, deal, place): Philox4x32-10.

The seed is the key, and the counter is (game low, game high, deal, stream and place). Results
depend on this layout, so it is fixed for good. Philox is from Salmon, Moraes, Dror and Shaw,
"Parallel random numbers: as easy as 1, 2, 3" (2011).
"""

from enum import IntEnum
from typing import Any

import numpy as np

from .compiled import inline, kernel, uint32, uint64

Words = tuple[int, int, int, int]

_ROUNDS = 10
_TILE = 512  # games at a time, to stay in the fastest cache


class Stream(IntEnum):
    CARDS = 0
    CUT = 1
    MUGGINS = 2
    STRATEGY = 3


def place(stream: Stream, step: int = 0) -> int:
    """The counter's last word for a step of the deal. Each step has 65,536 blocks to itself."""
    return stream << 24 | step << 16


@inline
def _round(state: Words, seed: int, number: int) -> Words:
    a, b, c, d = state
    low = uint32(uint32(seed) + number * 0x9E3779B9)
    high = uint32(uint32(seed >> uint64(32)) + number * 0xBB67AE85)
    first, second = uint64(a) * uint64(0xD2511F53), uint64(c) * uint64(0xCD9E8D57)
    a = uint32(uint32(second >> uint64(32)) ^ b ^ low)
    c = uint32(uint32(first >> uint64(32)) ^ d ^ high)
    return a, uint32(second), c, uint32(first)


@inline
def _counter(game: int, deal: int, block: int) -> Words:
    return uint32(game), uint32(game >> uint64(32)), uint32(deal), uint32(block)


@inline
def philox(seed: int, game: int, deal: int, block: int) -> Words:
    """Four random 32-bit words."""
    state = _counter(game, deal, block)
    for number in range(_ROUNDS):
        state = _round(state, seed, number)
    return state


@kernel
def _fill(seed: int, games: np.ndarray, deal: Any, first: int, out: np.ndarray) -> None:
    """`philox`, two rounds at a time across the games: ten in a row would wait on each other."""
    for block in range(len(out) // 4):
        for start in range(0, len(games), _TILE):
            some, array = games[start : start + _TILE], out[4 * block :]
            a, b, c, d = array[0, start:], array[1, start:], array[2, start:], array[3, start:]
            for i in range(len(some)):
                own = deal if isinstance(deal, int) else deal[uint32(start + i)]
                state = _round(_counter(some[i], own, first + block), seed, 0)
                a[i], b[i], c[i], d[i] = _round(state, seed, 1)
            for number in range(2, _ROUNDS, 2):
                for i in range(len(some)):
                    state = _round((a[i], b[i], c[i], d[i]), seed, number)
                    a[i], b[i], c[i], d[i] = _round(state, seed, number + 1)


def words(
    seed: int, games: np.ndarray, deal: int | np.ndarray, first: int, count: int
) -> np.ndarray:
    """`count` random 32-bit words for each game, `[word, game]`, from block `first` on.

    `deal` is the number of the deal, in all the games or in each.
    """
    out = np.empty((-(-count // 4) * 4, len(games)), np.uint32)
    _fill(uint64(seed), games, deal, first, out)
    return out[:count]
