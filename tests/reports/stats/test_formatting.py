"""An estimate prints like a number with an interval, and is still a tuple."""

import json
import pickle
from math import inf, nan

import numpy as np
import pytest

from criblab.reports import Estimate

RATE = Estimate(0.556412345, 0.553212345, 0.559612345)
RARE = Estimate(0.01, 0.0018, 0.0546)


@pytest.mark.parametrize(
    ("estimate", "spec", "text"),
    [
        (RATE, "", "0.556 ± 0.003"),
        (RATE, ".1%", "55.6% ± 0.3%"),
        (RATE, "%", "55.6% ± 0.3%"),
        (RATE, "+.4f", "+0.5564 ± 0.0032"),
        (RATE, ".2e", "5.56e-01 ± 3.20e-03"),
        (RATE, ".2", "0.56 ± 0.0032"),
        (RATE, "14.1%", "  55.6% ± 0.3%"),
        (RATE, "<15", "0.556 ± 0.003  "),
        (RATE, "*^16.1%", "**55.6% ± 0.3%**"),
        (RATE, ".0%", "56% ± 0.3%"),
        (RARE, "", "0.010 (0.001 to 0.055)"),
        (RARE, ".1%", "1.0% (0.2% to 5.5%)"),
        (RARE, ".0f", "0 (0.0 to 0.1)"),
        (Estimate(12345.6, 12000.6, 12690.6), ",", "12,346 ± 345"),
        (Estimate(-0.001, -0.501, 0.499), ".1f", "0.0 ± 0.5"),
        (Estimate(0, 0, 0.036), ".1%", "0.0% (0.0% to 3.6%)"),
        (Estimate(3.21, 1.17, inf), "", "3.2 (1.1 to inf)"),
        (Estimate(0.25, -inf, inf), "", "0.25 (-inf to inf)"),
        (Estimate(0.25, -inf, 0.5), ".0%", "25% (-inf to 50%)"),
        (Estimate(0.25, nan, nan), "", "0.25 (nan to nan)"),
        (Estimate(nan, nan, nan), "5.1%", "  nan"),
        (Estimate(0.5, 0.5, 0.5), "", "0.5 ± 0"),
        (Estimate(None, None, None), "", "nan"),
        (Estimate(2e-12, 1e-12, 3e-12), "", "2e-12 ± 1e-12"),
        (Estimate(*np.array([2.0, 1.5, 2.5])), "", "2.0 ± 0.5"),
    ],
)
def test_it_formats(estimate, spec, text):
    assert format(estimate, spec) == text


def test_it_prints_alike_alone_and_in_a_container():
    assert str(RATE) == "0.556 ± 0.003"
    assert str({"a": [RATE, RARE]}) == "{'a': [0.556 ± 0.003, 0.010 (0.001 to 0.055)]}"


@pytest.mark.parametrize("spec", ["d", "08.2f", "s", ".f"])
def test_a_format_that_cannot_apply_says_what_can(spec):
    with pytest.raises(ValueError, match=r"format its \.value"):
        format(RATE, spec)


def test_it_is_still_a_tuple_with_every_digit():
    value, low, high = RATE
    assert RATE == (value, low, high) == (0.556412345, 0.553212345, 0.559612345)
    assert RARE < RATE == pickle.loads(pickle.dumps(RATE))
    assert json.loads(json.dumps(RATE._asdict())) == {"value": value, "low": low, "high": high}
