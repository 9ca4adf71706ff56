"""Gathers and selects on `[slot, game]` arrays, where each game picks its own slot."""

import numpy as np

from ..game.cards import EMPTY
from .compiled import int8, int16, kernel, uint32


@kernel
def pick(array: np.ndarray, index: np.ndarray) -> np.ndarray:
    """`array[index[game], game]`, or EMPTY for an index out of range."""
    out = np.full(len(index), EMPTY, array.dtype)
    for k in range(len(array)):
        slot = array[k]
        for i in range(len(index)):
            value, other = slot[i], out[i]
            out[i] = value if index[i] == int8(k) else other
    return out


@kernel
def pick_hand(hands: np.ndarray, position: np.ndarray) -> np.ndarray:
    """`hands[position[game], :, game]`."""
    out = np.empty_like(hands[0])
    for slot in range(len(out)):
        hand = out[slot]
        for k in range(1, len(hands)):
            cards, others = hands[k, slot], hands[0, slot]
            if k == 1:
                for i in range(len(position)):
                    card, other = cards[i], others[i]
                    hand[i] = card if position[i] == int8(1) else other
            else:
                for i in range(len(position)):
                    card, other = cards[i], hand[i]
                    hand[i] = card if position[i] == int8(k) else other
    return out


@kernel
def take(array: np.ndarray, games: np.ndarray) -> np.ndarray:
    """`array[:, games]`."""
    out = np.empty((len(array), len(games)), array.dtype)
    for k in range(len(array)):
        slot, some = array[k], out[k]
        for i in range(len(games)):
            some[i] = slot[uint32(games[i])]
    return out


@kernel
def split(chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The games that are chosen, and the others."""
    flags, found = chosen.view(np.int8), 0
    some, others = np.empty(len(flags) + 1, np.int64), np.empty(len(flags) + 1, np.int64)
    for i in range(len(flags)):  # Both are written each time, since a branch would be a toss-up.
        some[uint32(found)] = others[uint32(i - found)] = i
        found += flags[i]
    return some[:found], others[: len(flags) - found]


@kernel
def look_up(table: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """`table[keys]`. Adding to a byte in the same loop stalls some processors thirtyfold."""
    out = np.empty(len(keys), table.dtype)
    for i in range(len(keys)):
        out[i] = table[keys[i]]
    return out


@kernel
def place_of(array: np.ndarray, value: int) -> np.ndarray:
    """Which slot holds `value` in each game."""
    out = np.zeros(array.shape[1], np.int8)
    for k in range(1, len(array)):
        slot = array[k]
        for i in range(len(out)):
            out[i] |= int8(k) if slot[i] == int8(value) else int8(0)
    return out


@kernel
def merge(into: np.ndarray, values: np.ndarray, where: np.ndarray) -> None:
    """`into[where] = values[where]`."""
    chosen = where.view(np.int8)
    for i in range(len(into)):
        value, other = values[i], into[i]
        into[i] = value if chosen[i] else other


@kernel
def masked(array: np.ndarray, active: np.ndarray, filler: np.ndarray) -> np.ndarray:
    """A 16-bit copy, with `filler` in the games that are not active."""
    out, shown = np.empty(array.shape, np.int16), active.view(np.int8)
    for k in range(len(array)):
        slot, copy, other = array[k], out[k], int16(filler[k])
        for i in range(len(shown)):
            value = int16(slot[i])
            copy[i] = value if shown[i] else other
    return out


@kernel
def count_ranks(counts: np.ndarray, cards: np.ndarray) -> None:
    """Add cards, `[slot, game]`, to each game's counts of the ranks, which take four bits each."""
    for k in range(len(cards)):
        slot = cards[k]
        for i in range(len(counts)):
            counts[i] += (slot[i] >= 0) << (slot[i] & 60)


@kernel
def unseen_by_rank(counts: np.ndarray) -> np.ndarray:
    """`[rank, game]`: how many of each rank are not in the `counts` that `count_ranks` keeps."""
    unseen = np.empty((13, len(counts)), np.int16)
    for rank in range(13):
        left = unseen[rank]
        for i in range(len(counts)):
            left[i] = 4 - (counts[i] >> 4 * rank & 15)
    return unseen


def any_of(legal: np.ndarray, uniform: np.ndarray) -> np.ndarray:
    """For each row of `legal`, one of its true columns, all equally likely."""
    so_far = np.zeros(legal.T.shape, np.int8)
    for k, column in enumerate(legal.T):
        so_far[k] = so_far[k - 1] + column
    return (so_far <= (uniform * so_far[-1]).astype(np.int8)).sum(axis=0, dtype=np.int8)
