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
def relu(layer: Vector) -> Vector:
    return maximum(layer, splat(0))


@inline
def load_quarters(weights: np.ndarray, row: int) -> tuple[Vector, Vector, Vector, Vector]:
    a, b = load(weights, (row, 0)), load(weights, (row, SIMD_WIDTH))
    return a, b, load(weights, (row, 2 * SIMD_WIDTH)), load(weights, (row, 3 * SIMD_WIDTH))


@inline
def store_quarters(units: np.ndarray, quarters: tuple[Vector, ...]) -> None:
    for quarter in range(4):
        store(units, (quarter * SIMD_WIDTH,), quarters[quarter])


@inline
def forward(network: Network, features: np.ndarray, rows: np.ndarray, units: np.ndarray) -> Vector:
    """The second layer, before its ReLU. The embeddings' `rows` and first `units` are filled in."""
    first, second, found = network.first, network.second, load(network.strides, (len(features),))
    for feature in range(network.dense, len(features)):
        found += features[feature] * load(network.strides, (feature,))
    store(rows, (0,), found)
    a = b = c = d = splat(0)  # The four quarters of the layer are summed side by side.
    for feature in range(network.dense):
        x, (e, f, g, h) = features[feature], load_quarters(first, feature)
        a, b, c, d = a + x * e, b + x * f, c + x * g, d + x * h
    for embedding in range(SIMD_WIDTH):
        e, f, g, h = load_quarters(first, rows[embedding])
        a, b, c, d = a + e, b + f, c + g, d + h
    store_quarters(units, (relu(a), relu(b), relu(c), relu(d)))
    even, odd = load(second, (BIAS,)), splat(0)  # Two sums can run in parallel.
    for unit in range(0, HIDDEN_UNITS, 2):
        even += units[unit] * load(second, (unit,))
        odd += units[unit + 1] * load(second, (unit + 1,))
    return even + odd


@partial(kernel, _nrt=False)
def _predict(
    network: Network, features: np.ndarray, rows: np.ndarray, units: np.ndarray, out: np.ndarray
) -> None:
    for choice in range(len(out)):
        layer = relu(forward(network, features[choice], rows, units))
        out[choice] = reduce_sum(layer * load(network.second, (OUTPUT,)))


@partial(kernel, _nrt=False)
def _encode(
    network: Network, features: np.ndarray, rows: np.ndarray, units: np.ndarray, out: np.ndarray
) -> None:
    for row in range(len(out)):
        store(out, (row,), forward(network, features[row], rows, units))


def scratch_arrays() -> tuple[np.ndarray, np.ndarray]:
    return np.empty(SIMD_WIDTH, np.uint32), np.empty(HIDDEN_UNITS, np.float32)


def predict(network: Network, features: np.ndarray) -> np.ndarray:
    """The network's output for each row of `features`."""
    outputs = np.empty(len(features), np.float32)
    _predict(network, features, *scratch_arrays(), outputs)
    return outputs


def encode(network: Network, features: np.ndarray) -> np.ndarray:
    """[row, unit]: the second layer before its ReLU, for each row of `features`."""
    layers = np.empty((len(features), SIMD_WIDTH), np.float32)
    _encode(network, features, *scratch_arrays(), layers)
    return layers
