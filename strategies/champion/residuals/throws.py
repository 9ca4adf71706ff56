"""The residual of a throw, from a two-tower model.

After the cut, a *position* is the seat, both needs, and how far one's hand leaves one short of
home. A network encodes it as a vector. The residual is the dot product of that with a vector for
the cards: an embedding of the ranks kept, beside the model's weights for the show.

That is the form of the model's own equity, so the network is tabulated once, and `throwing` sums
both over the cuts in the same way.
"""

from typing import NamedTuple

import numpy as np

from ..equity import FIRST_ROW
from ..model import PEG_COMPONENTS
from ..network import Architecture, encode
from ..simd import SIMD_WIDTH

REACH = 60  # Outside the corner, throws have residuals if neither side needs more than this.
_OWN, _SHORT = np.tril_indices(REACH + 1)  # by row, in the order of `throwing.POSITION_ROW`
CAP = 8
BANDS = np.digitize(np.arange(REACH + 1), [1, 3, 5, 8, 11, 14, 17, 21, 25, 30, 36, 44])
# The components of the model's equity are scaled by this, to be about as large as its mean.
COMPONENT_SCALE = np.array([1] + [8] * (SIMD_WIDTH - 1), np.float32)
# The show's weights are scaled by this, so that one learning rate suits them all.
SHOW_SCALE = np.array([1] * (1 + PEG_COMPONENTS) + [0.2, 0.6, 2, 3, 5], np.float32)
LEAST_SCALE = np.float32(0.02)
FADES_AT = 26  # Residuals are halved when the leader needs this many, and fade from there.

POSITION_NETWORK = Architecture(
    dense=SIMD_WIDTH,  # the model's equity, by component
    sizes={
        "seat": 2,
        **dict.fromkeys(["own", "other", "short"], REACH + 1),
        **dict.fromkeys(["own_cap", "other_cap", "short_cap"], CAP + 1),
        **dict.fromkeys(["own_band", "other_band", "short_band"], int(BANDS[-1]) + 1),
    },
    embeddings=[
        *("seat", "seat own", "seat other", "seat short"),
        *("seat own other_band", "seat short other_band", "seat other short_band"),
        *("seat other own_band", "seat own short_band"),
        *("seat own_band other_band", "seat short_band other_band", "seat own_cap other_cap"),
        *("seat short_cap other_cap", "seat own_cap other_cap short_cap"),
        *("seat own_band other_cap short_cap", "seat own_band other_band short_band"),
    ],
)


class Positions(NamedTuple):
    """Each row of `ThrowResiduals.positions`, by the same three axes."""

    features: np.ndarray
    scales: np.ndarray  # of the residual, which is small far from home or once the game is decided


def describe_positions(early: np.ndarray, late: np.ndarray) -> Positions:
    """From the model's two tables, which `equity.at_the_throw` makes."""
    equities = early[:, : REACH + 1, _OWN] + late[:, : REACH + 1, FIRST_ROW[_OWN] + _SHORT]
    seat, other, row = np.meshgrid(*map(np.arange, equities.shape[:-1]), indexing="ij")
    needs = np.stack([_OWN[row], other, _SHORT[row]], -1)
    columns = equities * COMPONENT_SCALE, seat[..., None], needs, needs.clip(0, CAP), BANDS[needs]
    scales = (1 - np.square(equities[..., 0])).clip(0) + LEAST_SCALE
    nearer = needs[..., :2].min(-1)  # It is 0 if his heels has ended the game.
    scales *= (nearer > 0) / (1 + np.square(np.square(nearer / FADES_AT)))
    return Positions(np.concatenate(columns, -1, dtype=np.float32), scales)


def tabulate(positions: Positions, weights: np.ndarray) -> np.ndarray:
    """`ThrowResiduals.positions`, given the weights of POSITION_NETWORK."""
    features = positions.features.reshape(-1, POSITION_NETWORK.inputs)
    vectors = encode(POSITION_NETWORK.network(weights), features) * SHOW_SCALE
    return vectors.reshape(*positions.scales.shape, -1) * positions.scales[..., None]
