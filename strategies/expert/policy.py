"""The compact pegging policy.

Each hand has one byte, its *row*, after each history: four *lots* of two bits, each the place of a
card in the sorted hand. Drawing a lot plays a mixed strategy in quarters. After the histories come
the best orders of a player who is left alone.
"""

import numpy as np

from ...sim.kernels.compiled import kernel
from .hands import HELD, MOVE_OF, RANKS, REPEATS, SETS
from .tree import GO, Tree

LOTS = 4
EVERY_LOT = 0b01010101
USUAL = 1  # the lot of a player who draws none: it is never the odd one out of two cards
# In the table of steps, the columns after the ranks: to play on, and to lead a fresh count.
PLAY_ON, LEAD = 13, 14


@kernel
def _pack(tree: Tree, histories: np.ndarray, policy: np.ndarray, lots: np.ndarray) -> None:
    at, row = 0, 0
    shares, drawn = np.zeros(HELD), np.zeros(HELD, np.int64)
    for position in histories:
        held = tree.held[position, tree.mover[position]]
        first = tree.lowest[position] * SETS[held - 1]
        moves = max(tree.fitting[position] * SETS[held - 1] - first, 0)
        for hand in range(SETS[held]):
            total, byte, lot = 0.0, 0, 0
            for place in range(held):
                move = MOVE_OF[held, hand, place] - first
                playable = 0 <= move < moves and not REPEATS[held, hand, place]
                shares[place], drawn[place] = max(policy[at + move], 0) if playable else 0, 0
                total += shares[place]
            for _ in range(LOTS if total else 0):  # by largest remainder
                best = 0
                for place in range(held):
                    best = place if shares[place] > shares[best] else best
                shares[best] -= total / LOTS
                drawn[best] += 1
            for place in range(held):
                for _ in range(drawn[place]):
                    byte, lot = byte | place << 2 * lot, lot + 1
            lots[row + hand] = byte
        at, row = at + moves, row + SETS[held]


@kernel
def _own_moves(tree: Tree, histories: np.ndarray, rows: np.ndarray, places: np.ndarray) -> None:
    at, row = 0, 0
    for position in histories:
        held = tree.held[position, tree.mover[position]]
        first = tree.lowest[position] * SETS[held - 1]
        moves = max(tree.fitting[position] * SETS[held - 1] - first, 0)
        for hand in range(SETS[held]):
            for place in range(held):
                move = MOVE_OF[held, hand, place] - first
                if 0 <= move < moves and not REPEATS[held, hand, place]:
                    rows[at + move], places[at + move] = row + hand, place
        at, row = at + moves, row + SETS[held]


def owners(tree: Tree) -> tuple[np.ndarray, np.ndarray]:
    """For each move of a policy: its hand's row in the lots, and its card's place in that hand."""
    histories = tree.histories()
    size = tree.moves()[histories].sum()
    rows, places = np.zeros(size, np.int32), np.zeros(size, np.uint8)
    _own_moves(tree, histories, rows, places)
    return rows, places


def holders(tree: Tree, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For some rows: whose turn it is, and the number of the four ranks that they began with."""
    histories = tree.histories()
    starts = tree.hands()[histories].cumsum() - tree.hands()[histories]
    history = np.searchsorted(starts, rows, "right") - 1
    player, held = tree.mover[histories[history]], tree.movers_cards()[histories[history]]
    # A set of ranks as a number with a digit for each rank, so that adding joins sets.
    digits = np.append(5 ** np.arange(13), 0)
    played = [tree.sums((tree.mover == p)[:, None] * digits)[history] for p in (0, 1)]
    in_hand = digits[RANKS[held, rows - starts[history]]] * (np.arange(HELD) < held[:, None])
    hands = np.searchsorted(digits[RANKS[HELD]].sum(1), np.choose(player, played) + in_hand.sum(1))
    return player, hands


def pack(tree: Tree, policy: np.ndarray) -> np.ndarray:
    """A solver's policy, rounded to quarters."""
    histories = tree.histories()
    lots = np.zeros(tree.hands()[histories].sum(), np.uint8)
    _pack(tree, histories, policy, lots)
    return np.concatenate([lots, tree.solo_places * np.uint8(EVERY_LOT)])


def unpack(tree: Tree, lots: np.ndarray) -> np.ndarray:
    """The policy that these lots play."""
    rows, places = owners(tree)
    byte, drawn = lots[rows], np.zeros(len(rows), np.uint8)
    for lot in range(LOTS):
        drawn += draw(byte, lot) == places
    return drawn / np.float32(LOTS)


def draw(lots: np.ndarray, lot: np.ndarray | int) -> np.ndarray:
    """The place that a lot names."""
    return lots >> 2 * lot & 3


def undrawn(lots: np.ndarray) -> np.ndarray:
    """The lots of a player who always takes the USUAL one."""
    return draw(lots, USUAL) * np.uint8(EVERY_LOT)


def build_steps(tree: Tree) -> np.ndarray:
    """[position, player, column, 2]: the tree for `lookup.find_rows`, with goes worked in.

    A rank's column holds the position after that card and what it adds to the row. PLAY_ON and
    LEAD hold whether the row so far counts (1 or 0), and what to add to it. Position 0 is the
    opening lead. The last, where histories that cannot happen end up, leads to itself.
    """
    size, offsets = len(tree.child), tree.offsets(tree.hands())
    first_solo = tree.hands()[tree.histories()].sum()
    branches = np.flatnonzero(tree.held.max(1) > 1)[::-1]
    renumbered = np.full(size + 1, len(branches))
    renumbered[branches] = np.arange(len(branches))
    steps = np.zeros((len(branches) + 1, 2, 16, 2), np.int32)
    steps[:, :, :PLAY_ON, 0] = len(branches)
    fitted = np.zeros((len(branches), 2, GO), bool)  # a card that fits is played before any go
    # A go is never seen, but the next card or turn shows whether there was none, one or two.
    start, position, added = np.arange(len(branches)), branches, np.zeros(len(branches), int)
    while len(start):
        mover, child, solo = tree.mover[position], tree.child[position], tree.solo[position]
        row, rank = np.nonzero((child[:, :GO] >= 0) & ~fitted[start, mover])
        fitted[start[row], mover[row], rank] = True
        onward = renumbered[child[row, rank]], added[row] + offsets[position[row], rank]
        steps[start[row], mover[row], rank] = np.stack(onward, 1)
        column = np.where(tree.tally[position] == 0, LEAD, PLAY_ON)
        turn = solo < 0, np.where(solo < 0, added, first_solo + solo)
        steps[start, mover, column] = np.stack(turn, 1)
        goes = child[:, GO] >= 0
        start, added = start[goes], (added + offsets[position, GO])[goes]
        position = child[goes, GO]
    return steps
