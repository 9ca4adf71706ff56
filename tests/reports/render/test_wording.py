"""How a sentence rounds its figures."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from criblab.reports import Estimate
from criblab.reports.render.wording import rounded, rounded_percent, show


def around(value, half):
    return Estimate(value, value - half, value + half)


@pytest.mark.parametrize(
    ("estimate", "how", "words"),
    [
        (around(0.1543, 0.0007), {}, "0.15"),
        (around(1.332, 0.003), {"signed": True}, "+1.3"),
        (around(1.332, 0.4), {}, "1.3 ± 0.4"),
        (around(1234.56, 0.2), {}, "1,235"),
        (around(-0.0004, 0.0001), {"signed": True}, "-0.00040 ± 0.00010"),
        (around(0.0004, 0.002), {"signed": True}, "+0.0004 ± 0.0020"),
        (around(0.55643, 0.0003), {"unit": "%"}, "55.6%"),
        (around(0.55623, 0.0003), {"unit": "%", "interval": True}, "55.623% ± 0.030"),
        (around(0.55643, 0.0013), {"unit": "%"}, "55.64% ± 0.13"),
        (around(0.544, 0.031), {"unit": "%"}, "54% ± 3"),
        (around(0.001913, 0.00002), {"unit": "%"}, "0.19%"),
        (Estimate(0, 0, 0.037), {"unit": "%"}, "0% (0 to 3.7)"),
        (Estimate(0.25, 0.25, 0.25), {"unit": "%", "interval": True}, "25%"),
        (Estimate(0, 0, 0), {}, "0"),
        (None, {}, "–"),
    ],
)
def test_a_figure_has_the_digits_that_a_reader_can_use(estimate, how, words):
    assert rounded(estimate, **how) == words


def test_rounding_changes_no_verdict():
    assert rounded_percent(around(0.5003, 0.00008), clear_of=0.5) == "50.03%"
    assert rounded_percent(around(0.5003, 0.0004), clear_of=0.5) == "50.03% ± 0.04"
    assert rounded_percent(around(0.5334, 0.03155), clear_of=0.5) == "53.3% (50.1 to 56.5)"
    assert rounded_percent(around(0.33342, 0.00002), clear_of=1 / 3) == "33.34%"
    assert rounded_percent(around(0.9998, 0.00001)) == "99.98%"


@given(st.floats(0.01, 0.99), st.floats(1e-6, 0.009), st.floats(0.5, 1), st.booleans())
def test_a_figure_has_one_interval(value, half, skew, interval):
    rate = Estimate(value, value - half, value + skew * half)
    words = rounded_percent(rate, interval=interval)
    assert words == show(rate, "%") or (not interval and words.endswith("%"))


def test_the_headline_is_as_its_table():
    rate = around(0.536334, 0.000202)
    assert rounded_percent(rate, interval=True) == show(rate, "%") == "53.633% ± 0.020"


def as_read(words):
    """The range that a reader takes from the words. A bare figure is good to its last digit."""
    figures = re.findall(r"-?[\d.]+", words.replace(",", ""))
    value, *ends = map(float, figures)
    step = 10 ** -len(figures[0].partition(".")[2])
    if len(ends) == 2:
        return value, *ends
    half = ends[0] if ends else step
    return value, round(value - half, 12), round(value + half, 12)


@given(st.integers(-80, 80), st.integers(-80, 30), st.floats(0.5, 2), st.booleans(), st.booleans())
def test_a_sentence_claims_no_more_than_its_table(size, width, skew, negative, interval):
    value, half = (-1 if negative else 1) * 1.09**size, 1.09 ** (width + 0.1)
    estimate = Estimate(value, value - half, value + skew * half)
    words = rounded(estimate, interval=interval)
    (near, low, high), (_, table_low, table_high) = as_read(words), as_read(show(estimate))
    assert low <= max(estimate.low, table_low) + 1e-9
    assert high >= min(estimate.high, table_high) - 1e-9
    if estimate.excludes(0):
        assert near * value > 0
        assert low * high > 0 or not re.search("±|to", words)
    else:
        assert low <= 0 <= high
