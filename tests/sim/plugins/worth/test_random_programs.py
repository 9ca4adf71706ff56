"""The translator against Python, on generated programs. tests/random_programs.py runs many more."""

from collections import Counter

import pytest
from random_programs import try_seed


@pytest.mark.slow
@pytest.mark.parametrize("first", range(0, 60, 10))
def test_generated_programs_give_pythons_worths(first):
    seeds = range(first, first + 10)
    outcomes = sum((try_seed(seed, level=3 * (seed == first)) for seed in seeds), Counter())
    assert outcomes["compiled"] > outcomes.total() / 2
