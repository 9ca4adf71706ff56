"""Looking up the pegging policy: from a batch of histories and hands to the card to play.

The tables are far larger than a processor's cache. So each loop takes one short step for all the
games, with no branch that depends on the table, and the cache misses overlap. Lists of games are
filtered without branches too: write every index, and advance only past those to keep.
"""

import numpy as np

from ...sim.game.rules import KEPT
from ...sim.kernels.compiled import inline, int8, int16, kernel, uint8, uint16, uint32
from .policy import PLAY_ON

BASE_MARGIN = 13  # An adjustment has a shift for each rank, and then this row of margins.
SHIFT_UNIT = 1 / 64  # Shifts and base margins are stored in this fraction of a point.
NO_MARGIN = -128  # This marks a card that is not a candidate.


def build_bitmap(infosets: np.ndarray, size: int) -> np.ndarray:
    """A bitmap, with running counts, of a sparse set of infosets, for `find_entries`.

    Each row covers 32 infosets: their bits, and the number of bits set in all earlier rows.
    """
    marked = np.zeros(-(-size // 32) * 32, bool)
    marked[infosets] = True
    bits = np.packbits(marked, bitorder="little").view("<u4")
    counts = np.bitwise_count(bits)
    return np.stack([bits, counts.cumsum() - counts], 1).astype(np.uint32)


@kernel
def find_choices(points: np.ndarray, active: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The legal slot that pegs most, and the games that have more than one legal slot."""
    slots, choices = np.empty(len(active), np.int8), np.empty(len(active), np.uint8)
    a, b, c, d = points[0], points[1], points[2], points[3]
    for i in range(len(active)):
        low = max(int16(4 * a[i]), int16(4 * b[i] + 1))
        slots[i] = max(low, max(int16(4 * c[i] + 2), int16(4 * d[i] + 3))) & 3
        legal = uint8(uint8(a[i] >= 0) + uint8(b[i] >= 0) + uint8(c[i] >= 0) + uint8(d[i] >= 0))
        choices[i] = (legal > 1) & active[i]
    games, found = np.empty(len(active), np.uint32), 0
    for i in range(len(active)):
        games[uint32(found)] = i
        found += choices[i]
    return slots, games[:found]


@kernel
def _number_held(hand: np.ndarray) -> np.ndarray:
    """The number of each hand still held, as `show_tables.number` gives it.

    The binomial coefficients are computed, because looking them up would not vectorise.
    """
    numbers, held = np.zeros(hand.shape[1], np.uint16), np.zeros(hand.shape[1], np.uint16)
    for slot in range(KEPT):
        cards = hand[slot]
        for i in range(len(numbers)):
            rank, before = uint16(max(cards[i], int16(0)) >> 2), held[i]
            two = uint16(uint16(rank * uint16(rank + 1)) >> 1)
            three = uint16(uint16(two * uint16(rank + 2)) // uint16(3))
            four = uint16(uint16(three * uint16(rank + 3)) >> 2)
            numbers[i] += (
                rank if before == 0 else two if before == 1 else three if before == 2 else four
            )
            held[i] = uint16(before + uint16(cards[i] >= 0))
    return numbers


@kernel
def find_infosets(
    transitions: np.ndarray,
    games: np.ndarray,
    plays: np.ndarray,
    played_by: np.ndarray,
    count: np.ndarray,
    hand: np.ndarray,
) -> np.ndarray:
    """The infoset of the player to move in each of `games`. Arrays are `[slot, game]`."""
    n, leader, table = len(count), played_by[0], transitions.reshape(-1)
    nodes, infosets = np.zeros(len(games), np.uint32), np.zeros(len(games), np.uint32)
    columns = np.empty(n, np.uint8)  # This is the offset of [player, column] within a node.
    for turn in range(len(plays)):
        cards, seats = plays[turn], played_by[turn]
        # Every game in a batch has had the same number of cards played.
        if not len(games) or cards[games[0]] < 0:
            break
        for i in range(n):
            columns[i] = uint8(uint8(seats[i] != leader[i]) * 32 + uint8(cards[i] >> 2) * 2)
        for k in range(len(games)):
            at = uint32(nodes[k] * 64 + columns[games[k]])
            nodes[k] = table[at]
            infosets[k] += table[uint32(at + 1)]
    for i in range(n):
        columns[i] = uint8(uint8(leader[i] > 0) * 32 + uint8(PLAY_ON + (count[i] == 0)) * 2)
    numbers = _number_held(hand)
    for k in range(len(games)):
        at = uint32(nodes[k] * 64 + columns[games[k]])
        infosets[k] = infosets[k] * table[at] + table[uint32(at + 1)] + numbers[games[k]]
    return infosets


@inline
def _count_bits(bits: int) -> int:
    """The population count of a 32-bit word, in arithmetic that vectorises."""
    bits = uint32(bits - (bits >> 1 & 0x55555555))
    bits = uint32((bits & 0x33333333) + (bits >> 2 & 0x33333333))
    return uint32((bits + (bits >> 4) & 0x0F0F0F0F) * 0x01010101) >> 24


@kernel
def find_entries(bitmap: np.ndarray, infosets: np.ndarray) -> np.ndarray:
    """The index of each infoset among those set in the bitmap, or -1 if it is not set."""
    words, both = np.empty(len(infosets), np.int64), bitmap.reshape(-1).view(np.int64)
    for k, infoset in enumerate(infosets):
        words[k] = both[infoset >> 5]
    entries, halves = np.empty(len(infosets), np.int32), words.view(np.uint32)
    for k, infoset in enumerate(infosets):
        bits, bit = np.int64(halves[2 * k]), np.int64(infoset & 31)
        before = np.int32(halves[2 * k + 1] + _count_bits(bits & (1 << bit) - 1))
        entries[k] = before if bits >> bit & 1 else np.int32(-1)
    return entries


@kernel
def apply_adjustments(
    bitmap: np.ndarray,
    adjustments: np.ndarray,
    games: np.ndarray,
    infosets: np.ndarray,
    starter: np.ndarray,
    discards: np.ndarray,
    places: np.ndarray,
) -> None:
    """Where an infoset has an adjustment, overwrite its place with the best adjusted card.

    A card is worth its base margin plus the shifts for the starter and the two cards thrown.
    """
    numbers, hits, found = find_entries(bitmap, infosets), np.empty((len(games), 2), np.uint32), 0
    for k, number in enumerate(numbers):
        hits[found, 0], hits[found, 1] = k, number
        found += number >= 0
    # The bytes of the four places are gathered as one 32-bit word.
    entries, parts = adjustments.reshape(-1).view(np.uint32), np.empty((4, found), np.uint32)
    for j in range(found):
        i, first = games[hits[j, 0]], uint32(hits[j, 1] * (BASE_MARGIN + 1))
        parts[0, j] = entries[uint32(first + BASE_MARGIN)]
        parts[1, j] = entries[uint32(first + (starter[i] >> 2))]
        parts[2, j] = entries[uint32(first + (discards[0, i] >> 2))]
        parts[3, j] = entries[uint32(first + (discards[1, i] >> 2))]
    margin, a, b, c = parts.view(np.int8)
    keys = np.empty(KEPT * found, np.int16)
    for j in range(len(keys)):
        keys[j] = int16(int16(margin[j] + a[j] + b[j] + c[j]) * 4 + (j & 3))
    worth = keys.reshape(found, KEPT)
    for j in range(found):
        places[hits[j, 0]] = max(max(worth[j, 0], worth[j, 1]), max(worth[j, 2], worth[j, 3])) & 3


@kernel
def choose_slots(
    games: np.ndarray, places: np.ndarray, hand: np.ndarray, points: np.ndarray, slots: np.ndarray
) -> None:
    """Write the slot of each chosen place to `slots`, unless no card of that rank is allowed."""
    to_skip, rank = np.full(len(slots), -1, np.int8), np.full(len(slots), -1, np.int8)
    for k in range(len(games)):
        to_skip[games[k]] = places[k]
    for slot in range(KEPT):
        cards = hand[slot]
        for i in range(len(slots)):
            card, skip, found = int8(cards[i]), to_skip[i], rank[i]
            rank[i] = int8(card >> 2) if (skip == 0) & (card >= 0) else found
            to_skip[i] = int8(skip - int8(card >= 0))
    for slot in range(KEPT):
        cards, offers = hand[slot], points[slot]
        for i in range(len(slots)):
            chosen = slots[i]
            slots[i] = int8(slot) if (int8(cards[i] >> 2) == rank[i]) & (offers[i] >= 0) else chosen
