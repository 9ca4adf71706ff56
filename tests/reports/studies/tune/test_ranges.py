import itertools

import numpy as np
import pytest

from criblab.reports.studies.tune.ranges import read_range
from criblab.reports.studies.tune.search import schedule, search
from criblab.sim import InputError


@pytest.mark.parametrize(
    ("given", "start", "values"),
    [
        ("0..2", 1.0, [0.0, 0.6, 2.0]),
        ("0..2", 1, [0, 0, 2]),
        ("0.0..2.0", 1, [0.0, 0.6, 2.0]),
        ((0, 2), None, [0, 0, 2]),
        ("0..4:1", 1.0, [0.0, 1.0, 4.0]),
        ((-1, 1, 0.25), 0, [-1.0, -0.5, 1.0]),
        (range(10, 101, 10), 50, [10, 40, 100]),
        ((1e-6, 1e-5), 2e-6, [1e-6, 3.7e-6, 1e-5]),
    ],
)
def test_a_range_is_whole_only_if_all_its_numbers_are(given, start, values):
    found = read_range("risk", given, start)
    assert repr([found.at(share) for share in (-0.1, 0.3, 1.1)]) == repr(values)
    assert read_range("risk", str(found).partition("=")[2], start) == found


@pytest.mark.parametrize(
    "given",
    ["", "1", "0,1,2", "2..0", "1..1", "0..1:0", "0..1:2", "a..b", 3, (0, float("nan")), range(0)],
)
def test_what_is_no_range_is_refused(given):
    with pytest.raises(InputError, match="risk"):
        read_range("risk", given, 1.0)


def test_endless_and_huge_ranges_are_not_built():
    with pytest.raises(InputError):
        read_range("risk", itertools.count(), 1)
    with pytest.raises(InputError):
        read_range("risk", "0.." + "9" * 5000, 1)
    assert read_range("risk", range(10**12), 1).spread()[-1] == 10**12 - 1


def test_a_longer_search_begins_with_a_shorter_one():
    short, long = list(schedule(50_000, 10)), list(schedule(500_000, 10))
    assert (sum(short), sum(long)) == (5_000, 50_000)
    assert short[:-1] == long[: len(short) - 1]


@pytest.mark.parametrize("seed", range(3))
def test_the_search_finds_a_peak_through_noise(seed):
    noise = np.random.default_rng(seed)
    ranges = [
        read_range(*one) for one in [("a", "0..3", 0.2), ("b", "0..9", 1), ("c", "0..1", 0.5)]
    ]

    def evaluate(generation, tried, games):
        return [
            0.05 * (one["c"] - (one["a"] - 2) ** 2 - (one["b"] - 6) ** 2 / 9)
            + noise.normal(0, 0.3 / games**0.5)
            for one in tried
        ]

    *_, best = search(ranges, 3_000_000, seed, evaluate)
    assert best == pytest.approx({"a": 2, "b": 6, "c": 1}, abs=0.15)
