"""A small neural network, which judges a choice from a row of *facts* about it.

The first few facts are amounts. The rest are whole numbers, read through sixteen *cues*: each cue
names some facts, and has a row of weights for every combination of their values. Those rows are
summed, and pass through two rectified layers to one number.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from math import prod
from typing import NamedTuple

import numpy as np

from ...sim.kernels.compiled import inline, kernel
from .simd import LANES, Lanes, filled, float32, larger, load, positive, store, total

WIDTH = 4 * LANES  # of the first layer; the second has a unit to a lane
BIAS, OUTPUT = WIDTH, WIDTH + 1  # rows of `Network.second`, after one for each unit of the first
_SECOND_ROWS = -(-(OUTPUT + 1) * LANES // WIDTH)  # what that takes up of the weights


class Network(NamedTuple):
    amounts: int
    strides: np.ndarray  # [fact, cue], and last each cue's first row
    paces: np.ndarray  # by cue: one with more rows meets each less often, and learns it faster
    first: np.ndarray
    second: np.ndarray


class Cues:
    """The shape of a network. `sizes` says how many values each whole-number fact can take."""

    def __init__(self, amounts: int, sizes: Mapping[str, int], cues: Sequence[str]) -> None:
        self.amounts, self.sizes, self.facts = amounts, sizes, amounts + len(sizes)
        self._rows = amounts
        self._strides = np.zeros((self.facts + 1, LANES), np.float32)
        for lane, cue in zip(range(LANES), map(str.split, cues), strict=True):
            for place, name in enumerate(cue):
                stride = prod(sizes[later] for later in cue[place + 1 :])
                self._strides[amounts + list(sizes).index(name), lane] = stride
            self._strides[-1, lane] = self._rows
            self._rows += prod(sizes[name] for name in cue)
        self._paces = np.sqrt(np.diff(self._strides[-1], append=np.float32(self._rows))) / 8

    def network(self, weights: np.ndarray) -> Network:
        second = weights[self._rows :].reshape(-1, LANES)
        return Network(self.amounts, self._strides, self._paces, weights[: self._rows], second)

    def untrained(self, rng: np.random.Generator) -> np.ndarray:
        """The weights of a network that says 0 to everything."""
        weights = (rng.random((self._rows + _SECOND_ROWS, WIDTH), np.float32) - 0.5) / 8
        second = self.network(weights).second
        second *= 4
        second[BIAS:] = 0
        return weights


@inline
def _think(network: Network, facts: np.ndarray, rows: np.ndarray, units: np.ndarray) -> Lanes:
    """The second layer. The cues' `rows` and the first layer's `units` are filled in."""
    first, second, found = network.first, network.second, load(network.strides, (len(facts),))
    for fact in range(network.amounts, len(facts)):
        found += facts[fact] * load(network.strides, (fact,))
    store(rows, (0,), found)
    for part in range(0, WIDTH, LANES):
        sums = filled(0)
        for fact in range(network.amounts):
            sums += facts[fact] * load(first, (fact, part))
        for cue in range(LANES):
            sums += load(first, (rows[cue], part))
        store(units, (part,), larger(sums, filled(0)))
    even, odd = load(second, (BIAS,)), filled(0)  # two sums, which need not wait for each other
    for unit in range(0, WIDTH, 2):
        even += units[unit] * load(second, (unit,))
        odd += units[unit + 1] * load(second, (unit + 1,))
    return larger(even + odd, filled(0))


@partial(kernel, _nrt=False)
def _judge(
    network: Network, facts: np.ndarray, rows: np.ndarray, units: np.ndarray, out: np.ndarray
) -> None:
    for choice in range(len(out)):
        out[choice] = total(
            _think(network, facts[choice], rows, units) * load(network.second, (OUTPUT,))
        )


def _scratch() -> tuple[np.ndarray, np.ndarray]:
    return np.empty(LANES, np.uint32), np.empty(WIDTH, np.float32)


def judge(network: Network, facts: np.ndarray) -> np.ndarray:
    """What the network says of each row of `facts`."""
    said = np.empty(len(facts), np.float32)
    _judge(network, facts, *_scratch(), said)
    return said


@partial(kernel, _nrt=False)
def _learn(
    network: Network,
    facts: np.ndarray,
    guesses: np.ndarray,
    equities: np.ndarray,
    rate: float,
    rows: np.ndarray,
    units: np.ndarray,
) -> None:
    first, second = network.first, network.second
    for choice in range(len(facts)):
        its, output = facts[choice], load(second, (OUTPUT,))
        layer = _think(network, its, rows, units)
        step = float32(rate * (equities[choice] - np.tanh(guesses[choice] + total(layer * output))))
        steps = step * output * positive(layer)
        store(second, (OUTPUT,), output + step * layer)
        store(second, (BIAS,), load(second, (BIAS,)) + steps)
        for unit in range(WIDTH):  # each unit is replaced by its own step
            weights = load(second, (unit,))
            store(second, (unit,), weights + units[unit] * steps)
            units[unit] = total(weights * steps) * float32(units[unit] > 0)
        for part in range(0, WIDTH, LANES):
            steps = load(units, (part,))
            for fact in range(network.amounts):
                store(first, (fact, part), load(first, (fact, part)) + its[fact] * steps)
            for cue in range(LANES):
                row = rows[cue], part
                store(first, row, load(first, row) + network.paces[cue] * steps)


def learn(
    network: Network, facts: np.ndarray, guesses: np.ndarray, equities: np.ndarray, rate: float
) -> None:
    """Move tanh(guess + what the network says) towards each equity in turn, by logistic loss."""
    _learn(network, facts, guesses, equities, rate, *_scratch())
