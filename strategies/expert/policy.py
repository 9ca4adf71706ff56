"""The pegging policy as it is shipped: one byte for each information set.

An information set (*infoset*) is a public history together with the mover's hand. Its byte has four
2-bit fields, the *quarters*, and each holds the place of a card in the sorted hand. Picking a
quarter at random samples a mixed strategy whose chances are multiples of 1/4. The bytes of the
histories are followed by those of a player who is left to play out alone.
"""

import numpy as np

from .tree import GO, Tree

QUARTERS = 4
EVERY_QUARTER = 0b01010101
# A player who draws no random number takes this quarter. The quarters are sorted, so it never holds
# the rarer of two cards.
DEFAULT_QUARTER = 1
# The transition table has two columns after the ranks: to add to a pile, and to lead a new one.
PLAY_ON, LEAD = 13, 14


def sample_place(packed: np.ndarray, quarter: np.ndarray | int) -> np.ndarray:
    """The place of the card that one quarter of each byte holds."""
    return packed >> 2 * quarter & 3


def build_transitions(tree: Tree) -> np.ndarray:
    """[node, player, column, 2]: the tree as a state machine, for `lookup.find_infosets`.

    Its input is the cards played, without the goes. A rank's column holds the next node and an
    offset to add to the infoset's index. PLAY_ON and LEAD finish the look-up with a factor for that
    index (0 for a lone player, whose history does not matter) and a last offset. Node 0 is the
    opening lead. The last node absorbs histories that cannot happen.
    """
    size, offsets = len(tree.child), tree.offsets(tree.hands())
    first_solo = tree.hands()[tree.histories()].sum()
    branches = np.flatnonzero(tree.held.max(1) > 1)[::-1]
    renumbered = np.full(size + 1, len(branches))
    renumbered[branches] = np.arange(len(branches))
    transitions = np.zeros((len(branches) + 1, 2, 16, 2), np.int32)
    transitions[:, :, :PLAY_ON, 0] = len(branches)
    # A rank that fits at a node is played there, so a later node must not overwrite its transition.
    fitted = np.zeros((len(branches), 2, GO), bool)
    # A view lists no goes, so each node also takes the transitions that follow one or two of them.
    start, node, added = np.arange(len(branches)), branches, np.zeros(len(branches), int)
    while len(start):
        mover, child, solo = tree.mover[node], tree.child[node], tree.solo[node]
        row, rank = np.nonzero((child[:, :GO] >= 0) & ~fitted[start, mover])
        fitted[start[row], mover[row], rank] = True
        onward = renumbered[child[row, rank]], added[row] + offsets[node[row], rank]
        transitions[start[row], mover[row], rank] = np.stack(onward, 1)
        column = np.where(tree.pile_count[node] == 0, LEAD, PLAY_ON)
        turn = solo < 0, np.where(solo < 0, added, first_solo + solo)
        transitions[start, mover, column] = np.stack(turn, 1)
        goes = child[:, GO] >= 0
        start, added = start[goes], (added + offsets[node, GO])[goes]
        node = child[goes, GO]
    return transitions
