"""Converting between the solver's weight for each move and the shipped byte for each infoset."""

import numpy as np

from ....sim.game.rules import KEPT
from ....sim.kernels.compiled import kernel
from ..hands import HAND_RANKS, MOVE_OF, REPEATS, SET_COUNTS
from ..policy import DEFAULT_QUARTER, EVERY_QUARTER, QUARTERS, sample_place
from ..tree import Tree


@kernel
def _pack(tree: Tree, histories: np.ndarray, policy: np.ndarray, packed: np.ndarray) -> None:
    at, infoset = 0, 0
    shares, drawn = np.zeros(KEPT), np.zeros(KEPT, np.int64)
    for node in histories:
        held = tree.held[node, tree.mover[node]]
        first = tree.lowest[node] * SET_COUNTS[held - 1]
        moves = max(tree.fitting[node] * SET_COUNTS[held - 1] - first, 0)
        for hand in range(SET_COUNTS[held]):
            total, byte, quarter = 0.0, 0, 0
            for place in range(held):
                move = MOVE_OF[held, hand, place] - first
                playable = 0 <= move < moves and not REPEATS[held, hand, place]
                shares[place], drawn[place] = max(policy[at + move], 0) if playable else 0, 0
                total += shares[place]
            for _ in range(QUARTERS if total else 0):  # Round by the largest remainder method.
                best = 0
                for place in range(held):
                    best = place if shares[place] > shares[best] else best
                shares[best] -= total / QUARTERS
                drawn[best] += 1
            for place in range(held):
                for _ in range(drawn[place]):
                    byte, quarter = byte | place << 2 * quarter, quarter + 1
            packed[infoset + hand] = byte
        at, infoset = at + moves, infoset + SET_COUNTS[held]


@kernel
def _move_infosets(
    tree: Tree, histories: np.ndarray, infosets: np.ndarray, places: np.ndarray
) -> None:
    at, infoset = 0, 0
    for node in histories:
        held = tree.held[node, tree.mover[node]]
        first = tree.lowest[node] * SET_COUNTS[held - 1]
        moves = max(tree.fitting[node] * SET_COUNTS[held - 1] - first, 0)
        for hand in range(SET_COUNTS[held]):
            for place in range(held):
                move = MOVE_OF[held, hand, place] - first
                if 0 <= move < moves and not REPEATS[held, hand, place]:
                    infosets[at + move], places[at + move] = infoset + hand, place
        at, infoset = at + moves, infoset + SET_COUNTS[held]


def move_infosets(tree: Tree) -> tuple[np.ndarray, np.ndarray]:
    """For each move of a policy: its infoset, and its card's place in the hand."""
    histories = tree.histories()
    size = tree.moves()[histories].sum()
    infosets, places = np.zeros(size, np.int32), np.zeros(size, np.uint8)
    _move_infosets(tree, histories, infosets, places)
    return infosets, places


def infoset_hands(tree: Tree, infosets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For some infosets: whose turn it is, and the number of the four ranks that they kept."""
    histories = tree.histories()
    starts = tree.hands()[histories].cumsum() - tree.hands()[histories]
    history = np.searchsorted(starts, infosets, "right") - 1
    player, held = tree.mover[histories[history]], tree.movers_cards()[histories[history]]
    # A hand is written in base 5 with a digit for each rank, so that adding two joins them.
    digits = np.append(5 ** np.arange(13), 0)
    played = [tree.sums((tree.mover == p)[:, None] * digits)[history] for p in (0, 1)]
    ranks = HAND_RANKS[held, infosets - starts[history]]
    in_hand = digits[ranks] * (np.arange(KEPT) < held[:, None])
    kept = np.choose(player, played) + in_hand.sum(1)
    return player, np.searchsorted(digits[HAND_RANKS[KEPT]].sum(1), kept)


def pack(tree: Tree, policy: np.ndarray) -> np.ndarray:
    """A solver's policy, rounded to quarters."""
    histories = tree.histories()
    packed = np.zeros(tree.hands()[histories].sum(), np.uint8)
    _pack(tree, histories, policy, packed)
    return np.concatenate([packed, tree.solo_places * np.uint8(EVERY_QUARTER)])


def unpack(tree: Tree, packed: np.ndarray) -> np.ndarray:
    """The chance of each move under a packed policy."""
    infosets, places = move_infosets(tree)
    byte, drawn = packed[infosets], np.zeros(len(infosets), np.uint8)
    for quarter in range(QUARTERS):
        drawn += sample_place(byte, quarter) == places
    return drawn / np.float32(QUARTERS)


def purify(packed: np.ndarray) -> np.ndarray:
    """The packed policy of a player who always takes DEFAULT_QUARTER."""
    return sample_place(packed, DEFAULT_QUARTER) * np.uint8(EVERY_QUARTER)
