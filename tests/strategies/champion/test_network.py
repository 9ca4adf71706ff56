import numpy as np
import pytest

from criblab.strategies.champion.network import BIAS, OUTPUT, WIDTH, Cues, judge, learn
from criblab.strategies.champion.simd import LANES

CUES = Cues(1, {"a": 2, "b": 3, "c": 5}, ["a", "b", "c b", *["c"] * (LANES - 3)])


def some_facts(count):
    rng = np.random.default_rng(1)
    return np.column_stack([rng.random(count), rng.integers([2, 3, 5], size=(count, 3))]).astype(
        "f4"
    )


def plainly(weights, facts):
    network = CUES.network(weights)
    a, b, c = facts[:, 1:].astype(int).T
    rows = [1 + a, 3 + b, 6 + 3 * c + b, *(21 + 5 * cue + c for cue in range(LANES - 3))]
    first = (facts[:, :1] * network.first[0] + network.first[rows,].sum(0)).clip(0)
    second = (first @ network.second[:WIDTH] + network.second[BIAS]).clip(0)
    return second @ network.second[OUTPUT]


@pytest.fixture
def weights():
    """Of a network that has something to say."""
    rng = np.random.default_rng(2)
    return rng.normal(0, 0.1, CUES.untrained(rng).shape).astype("f4")


def test_it_judges_as_plain_numpy_does(weights):
    facts = some_facts(200)
    assert judge(CUES.network(weights), facts) == pytest.approx(plainly(weights, facts), abs=1e-5)


def test_a_step_of_learning_follows_the_gradient(weights):
    facts, guess, equity, rate = some_facts(1), 0.3, -0.5, 0.01

    def loss(weights):
        odds = guess + plainly(weights, facts)[0]
        return np.log(np.cosh(odds)) - equity * odds

    learned, start = weights.copy(), weights.astype(float)
    network = CUES.network(learned)
    learn(network, facts, np.float32([guess]), np.float32([equity]), rate)
    gradient, nudged = np.zeros(start.shape), start.copy()
    for at in np.ndindex(start.shape):
        nudged[at] += 1e-7
        gradient[at], nudged[at] = (loss(nudged) - loss(start)) / 1e-7, start[at]
    sizes = np.diff(network.strides[-1], append=len(network.first)).astype(int)
    gradient[1 : len(network.first)] *= np.repeat(network.paces, sizes)[:, None]
    assert np.count_nonzero(gradient) > 500
    assert (start - learned) / rate == pytest.approx(gradient, abs=1e-4)


def test_it_starts_silent_and_learns_what_no_one_cue_shows():
    network, facts = CUES.network(CUES.untrained(np.random.default_rng(3))), some_facts(60_000)
    assert not judge(network, facts).any()
    equities = np.where(facts[:, 1] == facts[:, 2] % 2, 0.5, -0.5).astype("f4")
    learn(network, facts, np.zeros(len(facts), "f4"), equities, 0.02)
    assert np.tanh(judge(network, facts)) == pytest.approx(equities, abs=0.05)
