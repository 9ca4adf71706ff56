"""Training a `network` by stochastic gradient descent.

With z = prior + output, the loss is log(cosh(z)) - equity * z. That is the logistic loss for a
target between -1 and 1, and its derivative is tanh(z) - equity.

A *pair* is two choices that were played out on the same cards. Most of the luck in their errors is
common to both, so only a small share of that common part is learned from.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from ....sim.kernels.compiled import inline, kernel
from ..model import PEG_COMPONENTS
from ..network import BIAS, HIDDEN_UNITS, OUTPUT, Network, forward, relu, scratch_arrays
from ..simd import SIMD_WIDTH, Vector, float32, is_positive, load, reduce_sum, store

# The share that is learned of a pair's common error. A throw's equity is also shown as an estimate.
COMMON_TO_CARDS, COMMON_TO_THROWS = 0.01, 0.2
# A hand's embedding is seldom met, so it learns faster. It leaves the show's lanes at zero.
HAND_RATES = np.float32(200) * (np.arange(SIMD_WIDTH) <= PEG_COMPONENTS)


@inline
def _step_hidden_layers(
    network: Network, inputs: np.ndarray, rows: np.ndarray, units: np.ndarray, steps: Vector
) -> None:
    """Step both layers, given `forward`'s `rows` and `units`, and the second layer's steps."""
    first, second = network.first, network.second
    store(second, (BIAS,), load(second, (BIAS,)) + steps)
    for unit in range(HIDDEN_UNITS):  # Each activation is overwritten by its gradient step.
        weights = load(second, (unit,))
        store(second, (unit,), weights + units[unit] * steps)
        units[unit] = reduce_sum(weights * steps) * float32(units[unit] > 0)
    for part in range(0, HIDDEN_UNITS, SIMD_WIDTH):
        steps = load(units, (part,))
        for feature in range(network.dense):
            at = feature, part
            store(first, at, load(first, at) + inputs[feature] * steps)
        for embedding in range(SIMD_WIDTH):
            row = rows[embedding], part
            store(first, row, load(first, row) + network.learning_rates[embedding] * steps)


@inline
def _step(
    network: Network,
    inputs: np.ndarray,
    rows: np.ndarray,
    units: np.ndarray,
    layer: Vector,
    step: float,
) -> None:
    """Step every layer, given the second one's activations and the output's step."""
    output = load(network.second, (OUTPUT,))
    store(network.second, (OUTPUT,), output + step * layer)
    _step_hidden_layers(network, inputs, rows, units, step * output * is_positive(layer))


@inline
def _paired(first: float, second: float, common: float, rate: float) -> tuple[float, float]:
    """The steps for a pair's two errors."""
    apart, together = (first - second) / 2, common * (first + second) / 2
    return float32(rate * (together + apart)), float32(rate * (together - apart))


@partial(kernel, _nrt=False)
def _train(
    network: Network,
    features: np.ndarray,
    priors: np.ndarray,
    equities: np.ndarray,
    rate: float,
    rows: np.ndarray,
    units: np.ndarray,
) -> None:
    for choice in range(len(features)):
        layer = relu(forward(network, features[choice], rows, units))
        logit = priors[choice] + reduce_sum(layer * load(network.second, (OUTPUT,)))
        step = float32(rate * (equities[choice] - np.tanh(logit)))
        _step(network, features[choice], rows, units, layer, step)


def train(
    network: Network, features: np.ndarray, priors: np.ndarray, equities: np.ndarray, rate: float
) -> None:
    """Take one gradient step for each row of `features`, in order."""
    _train(network, features, priors, equities, rate, *scratch_arrays())


class CardPairs(NamedTuple):
    """Each array is `[pair, choice]`."""

    features: np.ndarray
    priors: np.ndarray  # logits
    equities: np.ndarray  # at the end of the deal


class ThrowPairs(NamedTuple):
    """Each array is `[pair, choice]`, and describes the moment after the cut."""

    features: np.ndarray  # of the position
    scales: np.ndarray
    hands: np.ndarray  # rows of the embeddings
    shows: np.ndarray  # the rest of the cards' vector
    errors: np.ndarray  # the equity at the end of the deal, less the model's


@partial(kernel, _nrt=False)
def _train_on_cards(
    network: Network, pairs: CardPairs, rate: float, rows: np.ndarray, units: np.ndarray
) -> None:
    features, priors, equities = pairs
    for pair in range(len(features)):
        output = load(network.second, (OUTPUT,))
        a = relu(forward(network, features[pair, 0], rows[0], units[0]))
        b = relu(forward(network, features[pair, 1], rows[1], units[1]))
        first = equities[pair, 0] - np.tanh(priors[pair, 0] + reduce_sum(a * output))
        second = equities[pair, 1] - np.tanh(priors[pair, 1] + reduce_sum(b * output))
        steps = _paired(first, second, COMMON_TO_CARDS, rate)
        _step(network, features[pair, 0], rows[0], units[0], a, steps[0])
        _step(network, features[pair, 1], rows[1], units[1], b, steps[1])


@partial(kernel, _nrt=False)
def _train_on_throws(
    network: Network,
    embeddings: np.ndarray,
    pairs: ThrowPairs,
    rate: float,
    rows: np.ndarray,
    units: np.ndarray,
) -> None:
    features, scales, hands, shows, errors = pairs
    for pair in range(len(features)):
        a = forward(network, features[pair, 0], rows[0], units[0])
        b = forward(network, features[pair, 1], rows[1], units[1])
        u = load(embeddings, (hands[pair, 0],)) + load(shows, (pair, 0))
        v = load(embeddings, (hands[pair, 1],)) + load(shows, (pair, 1))
        first = errors[pair, 0] - scales[pair, 0] * reduce_sum(a * u)
        second = errors[pair, 1] - scales[pair, 1] * reduce_sum(b * v)
        steps = _paired(first, second, COMMON_TO_THROWS, rate)
        _step_hidden_layers(network, features[pair, 0], rows[0], units[0], steps[0] * u)
        _step_hidden_layers(network, features[pair, 1], rows[1], units[1], steps[1] * v)
        for choice, step in ((0, steps[0] * a), (1, steps[1] * b)):
            at = (hands[pair, choice],)
            store(embeddings, at, load(embeddings, at) + step * load(HAND_RATES, (0,)))


def _scratch_for_two() -> list[np.ndarray]:
    return [np.stack([array, array]) for array in scratch_arrays()]


def train_on_cards(network: Network, pairs: CardPairs, rate: float) -> None:
    """Take one gradient step for each pair, in order."""
    _train_on_cards(network, pairs, rate, *_scratch_for_two())


def train_on_throws(network: Network, hands: np.ndarray, pairs: ThrowPairs, rate: float) -> None:
    """Step the network of positions and the embeddings `hands` for each pair, in order."""
    _train_on_throws(network, hands.reshape(-1, SIMD_WIDTH), pairs, rate, *_scratch_for_two())
