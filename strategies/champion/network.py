"""A small neural network: summed embeddings and two ReLU layers, with one output.

A row of features starts with the dense ones, and the rest are categorical. Each of sixteen
embedding tables is indexed by a cross of some categorical features:

    first  = relu(dense @ W + the sum of the sixteen embeddings)    64 units
    second = relu(first @ V + bias)                                 16 units
    output = second @ u
"""

from collections.abc import Mapping, Sequence
from functools import partial
from math import prod
from typing import NamedTuple

import numpy as np

from ...sim.kernels.compiled import inline, kernel
from .simd import SIMD_WIDTH, Vector, load, maximum, reduce_sum, splat, store

HIDDEN_UNITS = 4 * SIMD_WIDTH  # The second layer has one SIMD vector of units.
# `Network.second` has a row for each hidden unit, and then these two.
BIAS, OUTPUT = HIDDEN_UNITS, HIDDEN_UNITS + 1
# `Network.second` takes up this many rows of the one array that holds all the weights.
_SECOND_ROWS = -(-(OUTPUT + 1) * SIMD_WIDTH // HIDDEN_UNITS)


class Network(NamedTuple):
    dense: int
    strides: np.ndarray  # [feature, embedding]; the last row has each embedding's offset
    learning_rates: np.ndarray  # by embedding: a larger one meets each row less, so learns faster
    first: np.ndarray
    second: np.ndarray


class Architecture:
    """The shape of a network.

    `sizes` has the number of values of each categorical feature, and each of `embeddings` names the
    features that index it.
    """

    def __init__(self, dense: int, sizes: Mapping[str, int], embeddings: Sequence[str]) -> None:
        self.dense, self.sizes, self.inputs = dense, sizes, dense + len(sizes)
        self._rows = dense
        self._strides = np.zeros((self.inputs + 1, SIMD_WIDTH), np.float32)
        for lane, embedding in zip(range(SIMD_WIDTH), map(str.split, embeddings), strict=True):
            for place, name in enumerate(embedding):
                stride = prod(sizes[later] for later in embedding[place + 1 :])
                self._strides[dense + list(sizes).index(name), lane] = stride
            self._strides[-1, lane] = self._rows
            self._rows += prod(sizes[name] for name in embedding)
        self._rates = np.sqrt(np.diff(self._strides[-1], append=np.float32(self._rows))) / 8

    def network(self, weights: np.ndarray) -> Network:
        """Views of each layer's part of `weights`."""
        second = weights[self._rows :].reshape(-1, SIMD_WIDTH)
        return Network(self.dense, self._strides, self._rates, weights[: self._rows], second)

    def initial_weights(self, rng: np.random.Generator) -> np.ndarray:
        """Random weights, with an output layer of zeros."""
        weights = (rng.random((self._rows + _SECOND_ROWS, HIDDEN_UNITS), np.float32) - 0.5) / 8
        second = self.network(weights).second
        second *= 4
        second[BIAS:] = 0
        return weights


@inline
def forward(network: Network, features: np.ndarray, rows: np.ndarray, units: np.ndarray) -> Vector:
    """The second layer's activations. The embeddings' `rows` and first `units` are filled in."""
    first, second, found = network.first, network.second, load(network.strides, (len(features),))
    for feature in range(network.dense, len(features)):
        found += features[feature] * load(network.strides, (feature,))
    store(rows, (0,), found)
    for part in range(0, HIDDEN_UNITS, SIMD_WIDTH):
        sums = splat(0)
        for feature in range(network.dense):
            sums += features[feature] * load(first, (feature, part))
        for embedding in range(SIMD_WIDTH):
            sums += load(first, (rows[embedding], part))
        store(units, (part,), maximum(sums, splat(0)))
    even, odd = load(second, (BIAS,)), splat(0)  # Two sums can run in parallel.
    for unit in range(0, HIDDEN_UNITS, 2):
        even += units[unit] * load(second, (unit,))
        odd += units[unit + 1] * load(second, (unit + 1,))
    return maximum(even + odd, splat(0))


@partial(kernel, _nrt=False)
def _predict(
    network: Network, features: np.ndarray, rows: np.ndarray, units: np.ndarray, out: np.ndarray
) -> None:
    for choice in range(len(out)):
        layer = forward(network, features[choice], rows, units)
        out[choice] = reduce_sum(layer * load(network.second, (OUTPUT,)))


def scratch_arrays() -> tuple[np.ndarray, np.ndarray]:
    return np.empty(SIMD_WIDTH, np.uint32), np.empty(HIDDEN_UNITS, np.float32)


def predict(network: Network, features: np.ndarray) -> np.ndarray:
    """The network's output for each row of `features`."""
    outputs = np.empty(len(features), np.float32)
    _predict(network, features, *scratch_arrays(), outputs)
    return outputs
