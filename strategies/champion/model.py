"""What `champion` has learned of a deal from self-play.

A *scoring* is the distribution of the points in some part of a deal, and of their order. It is
three square tables of chances: `[TOTALS, own points, other's points]` at the end, `[OWN, n, other's
points]` at the moment of first reaching n points, and `[OTHER, n, own points]` at the moment that
the opponent does.

A distribution that depends on the cards is compressed in one of two ways. It is a mean plus a
weighted sum of a few *basis* distributions (principal components), or else the centroid of one of a
few *clusters* (k-means). A chance of winning is linear in the distribution, so it can be worked out
beforehand for each component and each centroid.
"""

from typing import NamedTuple

import numpy as np

from ...sim.game.rules import KEPT
from ...sim.kernels.show_tables import number, rank_sets
from ..expert.hands import SET_COUNTS

TOTALS, OWN, OTHER = range(3)
MOST_NEEDED = 121  # The tables cover needs up to this.
CORNER = 12  # A deal is in the corner if neither side starts it needing more than this.
# The tables' sizes for points in the play, in a hand and in a deal. The rare excess is dropped.
PEGGED, SHOWN, SCORED = 16, 30, 64
PEG_COMPONENTS, SHOW_COMPONENTS = 10, 5  # With the mean, they fill one SIMD vector.
HAND_CLUSTERS, CRIB_CLUSTERS = 16, 4
NET, OFFENCE, DEFENCE = range(3)  # These are the objectives that have margins.
MARGIN_UNIT = 1 / 32  # Margins are stored in this fraction of a point.

# The ranks that the opponent has revealed by playing them, from none to three, have one number.
REVEALED_SETS = int(SET_COUNTS[:KEPT].sum())


def _next_revealed() -> np.ndarray:
    table = np.full((REVEALED_SETS + 1, 14), REVEALED_SETS, np.uint16)
    table[:, 13], table[0, :13] = np.arange(REVEALED_SETS + 1), 1 + np.arange(13)
    for seen in range(1, KEPT - 1):
        first, sets = SET_COUNTS[:seen].sum(), rank_sets(seen)
        for rank in range(13):
            joined = number(np.sort(np.insert(sets, 0, rank, axis=1)))
            table[first : first + len(sets), rank] = first + len(sets) + joined
    return table


# [revealed, rank played or 13 for none]: the next number, or REVEALED_SETS after the last card.
NEXT_REVEALED = _next_revealed()


class Model(NamedTuple):
    """The shipped arrays. Seat 0 is pone and seat 1 the dealer."""

    deal: np.ndarray  # the scoring of a whole deal for pone, when both ignore the score
    correction: np.ndarray  # [pone's need, dealer's]: pone's gain when both play the board instead
    peg_basis: np.ndarray  # [seat, mean or component]: a scoring of the play
    peg_weights: np.ndarray  # [seat, ranks kept, component]; the first is the net points
    show_basis: np.ndarray  # [seat, mean or component, other's hand, crib]
    show_weights: np.ndarray  # [seat, ranks thrown, starter, component]; the first is crib points
    hand_centroids: np.ndarray  # [seat, cluster, points]: the chances of the other's hand
    hand_clusters: np.ndarray  # [seat, ranks revealed, whether they are of one suit, starter]
    crib_centroids: np.ndarray  # [seat, cluster, points]
    crib_clusters: np.ndarray  # [seat, ranks thrown, starter]
    replies: np.ndarray  # [node, seat, rank or go]: relative counts of what is played next
    margin_gaps: np.ndarray  # the infosets that have margins, delta-encoded
    margins: np.ndarray  # [objective, place, entry], from `training.margins`
    corner_throws: np.ndarray  # as in `corner.CornerTables`
    corner_cards: np.ndarray  # as in `corner.CornerTables`


class Residuals(NamedTuple):
    """The arrays that revision 2 adds, for the endgame outside the corner."""

    positions: np.ndarray  # the weights of `residuals.throws.POSITION_NETWORK`
    hands: np.ndarray  # as in `throwing.ThrowResiduals`
    cards: np.ndarray  # the weights of `residuals.cards.NETWORK`
