import math

import numpy as np
import pytest

from criblab.sim.kernels import arithmetic


@pytest.mark.parametrize(
    ("name", "exact", "reach", "within"),
    [
        ("exp", math.exp, 40, {"rel": 1e-12, "abs": 0}),
        ("tanh", math.tanh, 50, {"abs": 1e-12}),
        ("arctanh", math.atanh, 0.99, {"abs": 1e-10}),
        ("erf", math.erf, 9, {"abs": 1e-12}),
    ],
)
def test_a_function_is_as_accurate_as_it_says(name, exact, reach, within):
    values = np.linspace(-reach, reach, 4001)
    assert getattr(arithmetic, name)(values) == pytest.approx(list(map(exact, values)), **within)


def test_tanh_of_an_infinite_logit_is_certain():
    assert arithmetic.tanh(np.array([-np.inf, np.inf])).tolist() == [-1, 1]


def test_sums_and_products_are_added_in_order_and_never_fused():
    rng = np.random.default_rng(1)
    left, right = rng.standard_normal((2, 3, 70)), rng.standard_normal((70, 19))
    in_order = np.zeros((2, 3, 19))
    for k, row in enumerate(right):
        in_order += left[..., k, None] * row
    assert np.array_equal(arithmetic.dot(left, right), in_order)
    assert np.array_equal(arithmetic.total(left[..., None] * right, 2), in_order)
    assert arithmetic.dot(left, right, right.T) == pytest.approx(left @ right @ right.T)


@pytest.mark.parametrize("size", [8, 30, 128, 900])
def test_a_pairwise_sum_takes_every_value_once(size):
    values = np.arange(2 * size, dtype=np.float32).reshape(2, size)
    assert arithmetic.pairwise_total(values).tolist() == [sum(row) for row in values.tolist()]
