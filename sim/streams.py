"""Random numbers as a pure function of (seed, stream, game, deal, place): Philox4x32-10.

The seed is the key, and the counter is (game low, game high, deal, stream and place). Results
depend on this layout, so it is fixed for good. Philox is from Salmon, Moraes, Dror and Shaw,
"Parallel random numbers: as easy as 1, 2, 3" (2011).
"""

from enum import IntEnum

import numpy as np

from .compiled import inline, kernel, uint32, uint64

Words = tuple[int, int, int, int]


class Stream(IntEnum):
    CARDS = 0
    CUT = 1
    MUGGINS = 2
    STRATEGY = 3


def place(stream: Stream, step: int = 0) -> int:
    """The counter's last word for a step of the deal. Each step has 65,536 blocks to itself."""
    return stream << 24 | step << 16


@inline
def philox(seed: int, game: int, deal: int, block: int) -> Words:
    """Four random 32-bit words."""
    a, b, c, d = uint32(game), uint32(game >> uint64(32)), uint32(deal), uint32(block)
    low, high = uint32(seed), uint32(seed >> uint64(32))
    for _ in range(10):
        first, second = uint64(a) * uint64(0xD2511F53), uint64(c) * uint64(0xCD9E8D57)
        a = uint32(uint32(second >> uint64(32)) ^ b ^ low)
        c = uint32(uint32(first >> uint64(32)) ^ d ^ high)
        b, d = uint32(second), uint32(first)
        low, high = uint32(low + 0x9E3779B9), uint32(high + 0xBB67AE85)
    return a, b, c, d


@kernel
def _fill(seed: int, games: np.ndarray, deal: int, first: int, out: np.ndarray) -> None:
    for block in range(len(out) // 4):
        a, b, c, d = out[4 * block], out[4 * block + 1], out[4 * block + 2], out[4 * block + 3]
        for i in range(len(games)):
            a[i], b[i], c[i], d[i] = philox(seed, games[i], deal, first + block)


def words(seed: int, games: np.ndarray, deal: int, first: int, count: int) -> np.ndarray:
    """`count` random 32-bit words for each game, `[word, game]`, from block `first` on."""
    out = np.empty((-(-count // 4) * 4, len(games)), np.uint32)
    _fill(uint64(seed), games, deal, first, out)
    return out[:count]
