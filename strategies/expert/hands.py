"""Hands as sets of ranks (0-12 here), numbered as in the show tables.

A *move* is a rank to play together with the hand that it leaves: number
`rank * SETS[held - 1] + rest`. Each way to play from each hand is one move, and the moves of one
rank lie together, in the order of the hands that they leave.
"""

from math import comb

import numpy as np

from ...sim.kernels.show_tables import number, rank_sets

HELD = 4
SETS = np.array([comb(12 + held, held) for held in range(HELD + 1)])
MOST_HANDS, MOST_MOVES = int(SETS[HELD]), 13 * int(SETS[HELD - 1])


def rank_counts(ranks: np.ndarray) -> np.ndarray:
    """[..., rank]: how many cards of each rank."""
    return (ranks[..., None] == np.arange(13)).sum(-2)


def ways_to_hold(ranks: np.ndarray) -> np.ndarray:
    """How many choices of suits make each set of ranks; 0 for five of a kind."""
    return np.array([comb(4, n) for n in range(7)])[rank_counts(ranks)].prod(-1)


def _tables() -> tuple[np.ndarray, ...]:
    ranks = np.zeros((HELD + 1, MOST_HANDS, HELD), np.uint8)
    repeats = np.zeros_like(ranks)
    move_of = np.zeros(ranks.shape, np.uint16)
    hand_of = np.zeros((HELD + 1, MOST_MOVES), np.uint16)
    choices = np.zeros((HELD + 1, 14, MOST_HANDS), np.uint8)
    for held in range(1, HELD + 1):
        sets = rank_sets(held).astype(int)
        ranks[held, : len(sets), :held] = sets
        for place in range(held):
            rank = sets[:, place]
            earlier = (sets[:, :place] == rank[:, None]).sum(1)
            rest = number(np.delete(sets, place, 1)) if held > 1 else 0
            moves = rank * SETS[held - 1] + rest
            repeats[held, : len(sets), place] = earlier
            move_of[held, : len(sets), place] = moves
            hand_of[held, moves] = np.arange(len(sets))
            choices[held, :, : len(sets)] += (earlier == 0) & (rank < np.arange(14)[:, None])
    return ranks, repeats, move_of, hand_of, choices


# RANKS[held, hand, place] is sorted, and REPEATS counts the earlier cards of the same rank.
# MOVE_OF[held, hand, place] and HAND_OF[held, move] lead from hands to moves and back.
# CHOICES[held, fitting, hand] counts a hand's legal moves when the lowest `fitting` ranks fit.
RANKS, REPEATS, MOVE_OF, HAND_OF, CHOICES = _tables()
