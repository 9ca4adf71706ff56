"""Numbering the hands of the play, in which only ranks matter. Ranks here run from 0 to 12.

A hand is a multiset of ranks, numbered as in the show tables. A card's *place* is its index in the
sorted hand. A *move* is a rank to play together with the hand that it leaves, and has the number
`rank * SET_COUNTS[held - 1] + rest`. So the moves of one rank are contiguous, and form an array
indexed by the next hand.
"""

from math import comb

import numpy as np

from ...sim.game.rules import KEPT
from ...sim.kernels.show_tables import number, rank_sets

SET_COUNTS = np.array([comb(12 + held, held) for held in range(KEPT + 1)])
MOST_HANDS, MOST_MOVES = int(SET_COUNTS[KEPT]), 13 * int(SET_COUNTS[KEPT - 1])


def rank_counts(ranks: np.ndarray) -> np.ndarray:
    """[..., rank]: how many cards of each rank."""
    return (ranks[..., None] == np.arange(13)).sum(-2)


def ways_to_hold(ranks: np.ndarray) -> np.ndarray:
    """How many choices of suits make each set of ranks; 0 for five of a kind."""
    return np.array([comb(4, n) for n in range(7)])[rank_counts(ranks)].prod(-1)


def _tables() -> tuple[np.ndarray, ...]:
    ranks = np.zeros((KEPT + 1, MOST_HANDS, KEPT), np.uint8)
    repeats = np.zeros_like(ranks)
    move_of = np.zeros(ranks.shape, np.uint16)
    hand_of = np.zeros((KEPT + 1, MOST_MOVES), np.uint16)
    choices = np.zeros((KEPT + 1, 14, MOST_HANDS), np.uint8)
    for held in range(1, KEPT + 1):
        sets = rank_sets(held).astype(int)
        ranks[held, : len(sets), :held] = sets
        for place in range(held):
            rank = sets[:, place]
            earlier = (sets[:, :place] == rank[:, None]).sum(1)
            rest = number(np.delete(sets, place, 1)) if held > 1 else 0
            moves = rank * SET_COUNTS[held - 1] + rest
            repeats[held, : len(sets), place] = earlier
            move_of[held, : len(sets), place] = moves
            hand_of[held, moves] = np.arange(len(sets))
            choices[held, :, : len(sets)] += (earlier == 0) & (rank < np.arange(14)[:, None])
    return ranks, repeats, move_of, hand_of, choices


# HAND_RANKS[held, hand, place] is sorted, and REPEATS counts the earlier cards of the same rank.
# MOVE_OF[held, hand, place] and HAND_OF[held, move] lead from hands to moves and back.
# LEGAL_MOVES[held, fitting, hand] counts a hand's legal moves when the lowest `fitting` ranks fit.
HAND_RANKS, REPEATS, MOVE_OF, HAND_OF, LEGAL_MOVES = _tables()
