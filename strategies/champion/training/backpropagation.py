"""Training a `network` by stochastic gradient descent.

With z = prior + output, the loss is log(cosh(z)) - equity * z. That is the logistic loss for a
target between -1 and 1, and its derivative is tanh(z) - equity.
"""

from functools import partial

import numpy as np

from ....sim.kernels.compiled import kernel
from ..network import BIAS, HIDDEN_UNITS, OUTPUT, Network, forward, scratch_arrays
from ..simd import SIMD_WIDTH, float32, is_positive, load, reduce_sum, store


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
    first, second = network.first, network.second
    for choice in range(len(features)):
        inputs, output = features[choice], load(second, (OUTPUT,))
        layer = forward(network, inputs, rows, units)
        logit = priors[choice] + reduce_sum(layer * output)
        step = float32(rate * (equities[choice] - np.tanh(logit)))
        steps = step * output * is_positive(layer)
        store(second, (OUTPUT,), output + step * layer)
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


def train(
    network: Network, features: np.ndarray, priors: np.ndarray, equities: np.ndarray, rate: float
) -> None:
    """Take one gradient step for each row of `features`, in order."""
    _train(network, features, priors, equities, rate, *scratch_arrays())
