"""The input features of the corner's network for throws, which is shipped as a table of outputs."""

import numpy as np

from ....sim.game.rules import KEPT
from ....sim.kernels.show_tables import rank_points, rank_sets
from ...expert.hands import MOST_HANDS, rank_counts
from ..features import NEED_CAP, NEED_SIZES, THROWS_SHAPE
from ..model import CORNER
from ..network import Architecture

NEED_BANDS = np.digitize(np.arange(CORNER + 1), [3, 5, 8])
SHORT_BY = np.array([0, 1, 2, 3, 4, 6])
THROW_NETWORK = Architecture(
    # The dense features are the chances that the hand leaves one at most SHORT_BY from home.
    dense=len(SHORT_BY),
    sizes={
        "seat": 2,
        **NEED_SIZES,
        **dict.fromkeys(["own_band", "other_band"], int(NEED_BANDS[-1]) + 1),
        "kept": MOST_HANDS,
        **dict.fromkeys("abcd", 13),  # the four ranks kept
    },
    embeddings=[
        *("seat own other", "seat kept", "seat kept own_band", "seat kept other_band"),
        *(f"seat {rank} {need}" for rank in "abcd" for need in ("own_cap", "other_cap")),
        *("seat a b", "seat b c", "seat c d", "seat a d"),
    ],
)


def throw_features() -> np.ndarray:
    """A row of features for each entry of a table of THROWS_SHAPE."""
    seat, own, other, kept = np.indices(THROWS_SHAPE).reshape(4, -1)
    reaches = rank_points()[:, :, None] >= np.arange(CORNER + 1)
    chances = np.einsum("hs,hsn->hn", 4 - rank_counts(rank_sets(KEPT)), reaches) / (52 - KEPT)
    dense = chances[kept, np.maximum(own - SHORT_BY[:, None], 0)]
    capped = np.minimum([own, other], NEED_CAP)
    needs = own, other, *capped, NEED_BANDS[own], NEED_BANDS[other]
    return np.stack([*dense, seat, *needs, kept, *rank_sets(KEPT)[kept].T], 1, dtype=np.float32)
