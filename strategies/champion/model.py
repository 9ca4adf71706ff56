"""What `champion` has learned of a deal from self-play.

A *course* is the distribution of some scoring, in order. It is three squares of chances:
`[TOTALS, own points, other's points]` at the end, `[OWN, n, other's points]` at the moment of
reaching n points oneself, and `[OTHER, n, own points]` at the moment that the other does.

A distribution that depends on the cards is a base plus a weighted sum of a few *shapes*, or else
the nearest of a few *kinds*. A chance of winning is linear in the distribution, so it can be
worked out beforehand for each shape and each kind.
"""

from typing import NamedTuple

import numpy as np

from ...sim.kernels.show_tables import number, rank_sets
from ..expert.hands import HELD, SETS

TOTALS, OWN, OTHER = range(3)
FARTHEST = 121  # the most points needed that the tables cover
CORNER = 12  # a deal is in the corner if neither side starts it needing more
# More than are ever counted, in the play, in a hand and in a deal. The rare excess is dropped.
PEGGED, SHOWN, SCORED = 16, 30, 64
PEG_SHAPES, SHOW_SHAPES = 10, 5  # with the base, one to a lane
HAND_KINDS, CRIB_KINDS = 16, 4
NET, OFFENCE, DEFENCE = range(3)  # the aims of `margins`
MARGIN_UNIT = 1 / 32  # of a point

# A *glimpse* numbers the ranks that the other has played, from none to three of them.
GLIMPSES = int(SETS[:HELD].sum())


def _glimpses() -> np.ndarray:
    following = np.full((GLIMPSES + 1, 14), GLIMPSES, np.uint16)
    following[:, 13], following[0, :13] = np.arange(GLIMPSES + 1), 1 + np.arange(13)
    for seen in range(1, HELD - 1):
        first, sets = SETS[:seen].sum(), rank_sets(seen)
        for rank in range(13):
            joined = number(np.sort(np.insert(sets, 0, rank, axis=1)))
            following[first : first + len(sets), rank] = first + len(sets) + joined
    return following


# [glimpse, rank played, or 13 for none]: the next glimpse, which is GLIMPSES after the last card.
NEXT_GLIMPSE = _glimpses()


class Model(NamedTuple):
    """The shipped arrays. Seat 0 is pone and seat 1 the dealer."""

    deal: np.ndarray  # the course of a whole deal for pone, when both ignore the score
    edge: np.ndarray  # [pone's need, dealer's need]: what pone gains in a deal when both heed it
    peg_shapes: np.ndarray  # [seat, base and shapes, course]
    peg_weights: np.ndarray  # [seat, ranks kept, shape]; the first is the net points
    show_shapes: np.ndarray  # [seat, base and shapes, other's hand, crib]
    show_weights: np.ndarray  # [seat, ranks thrown, starter, shape]; the first is the crib's points
    hands: np.ndarray  # [seat, kind, points]: the chances of the other's hand
    hand_kinds: np.ndarray  # [seat, glimpse, whether it is of one suit, starter]
    cribs: np.ndarray  # [seat, kind, points]
    crib_kinds: np.ndarray  # [seat, ranks thrown, starter]
    replies: np.ndarray  # [position in the tree, seat, rank or go]: relative counts of what is next
    margin_gaps: np.ndarray  # these two are from `margins.find_margins`
    margins: np.ndarray
    corner_throws: np.ndarray  # these two are as in `corner.CornerTables`
    corner_cards: np.ndarray
