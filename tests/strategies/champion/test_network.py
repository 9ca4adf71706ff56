import numpy as np
import pytest

from criblab.strategies.champion.network import BIAS, HIDDEN_UNITS, OUTPUT, Architecture, predict
from criblab.strategies.champion.simd import SIMD_WIDTH
from criblab.strategies.champion.training.backpropagation import CardPairs, train, train_on_cards

SMALL = Architecture(1, {"a": 2, "b": 3, "c": 5}, ["a", "b", "c b", *["c"] * (SIMD_WIDTH - 3)])


def some_features(count):
    rng = np.random.default_rng(1)
    return np.column_stack([rng.random(count), rng.integers([2, 3, 5], size=(count, 3))]).astype(
        "f4"
    )


def plainly(weights, features):
    network = SMALL.network(weights)
    a, b, c = features[:, 1:].astype(int).T
    rows = [
        1 + a,
        3 + b,
        6 + 3 * c + b,
        *(21 + 5 * embedding + c for embedding in range(SIMD_WIDTH - 3)),
    ]
    first = (features[:, :1] * network.first[0] + network.first[rows,].sum(0)).clip(0)
    second = (first @ network.second[:HIDDEN_UNITS] + network.second[BIAS]).clip(0)
    return second @ network.second[OUTPUT]


@pytest.fixture
def weights():
    """Random weights, in the output layer too."""
    rng = np.random.default_rng(2)
    return rng.normal(0, 0.1, SMALL.initial_weights(rng).shape).astype("f4")


def test_it_predicts_as_plain_numpy_does(weights):
    features = some_features(200)
    assert predict(SMALL.network(weights), features) == pytest.approx(
        plainly(weights, features), abs=1e-5
    )


@pytest.mark.slow
def test_a_step_of_learning_follows_the_gradient(weights):
    features, guess, equity, rate = some_features(1), 0.3, -0.5, 0.01

    def loss(weights):
        logits = guess + plainly(weights, features)[0]
        return np.log(np.cosh(logits)) - equity * logits

    learned, start = weights.copy(), weights.astype(float)
    network = SMALL.network(learned)
    train(network, features, np.float32([guess]), np.float32([equity]), rate)
    gradient, nudged = np.zeros(start.shape), start.copy()
    for at in np.ndindex(start.shape):
        nudged[at] += 1e-7
        gradient[at], nudged[at] = (loss(nudged) - loss(start)) / 1e-7, start[at]
    sizes = np.diff(network.strides[-1], append=len(network.first)).astype(int)
    gradient[1 : len(network.first)] *= np.repeat(network.learning_rates, sizes)[:, None]
    assert np.count_nonzero(gradient) > 500
    assert (start - learned) / rate == pytest.approx(gradient, abs=1e-4)


def test_it_starts_at_zero_and_learns_what_no_one_embedding_shows():
    network, features = (
        SMALL.network(SMALL.initial_weights(np.random.default_rng(3))),
        some_features(60_000),
    )
    assert not predict(network, features).any()
    equities = np.where(features[:, 1] == features[:, 2] % 2, 0.5, -0.5).astype("f4")
    train(network, features, np.zeros(len(features), "f4"), equities, 0.02)
    assert np.tanh(predict(network, features)) == pytest.approx(equities, abs=0.05)


def test_pairs_teach_a_small_difference_under_much_common_luck():
    rng, pairs = np.random.default_rng(3), 100_000
    network = SMALL.network(SMALL.initial_weights(rng))
    features = some_features(2 * pairs).reshape(pairs, 2, -1)
    luck = rng.choice([-0.9, 0.9], (pairs, 1))
    equities = (luck + 0.05 * features[..., 1]).astype("f4")
    train_on_cards(network, CardPairs(features, np.zeros((pairs, 2), "f4"), equities), 0.02)
    better, worse = features[:500, 0].copy(), features[:500, 0].copy()
    better[:, 1], worse[:, 1] = 1, 0
    assert predict(network, better) - predict(network, worse) == pytest.approx(0.05, abs=0.01)
