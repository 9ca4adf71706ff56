import numpy as np
import polars as pl
import pytest

from criblab.strategies.advice.ranking import ranked


@pytest.mark.parametrize("choices", [4, 15])
def test_the_luckiest_of_equal_choices_is_seldom_said_to_be_better(choices):
    def all_close(samples):
        options = pl.DataFrame({"net": samples.mean(axis=1)})
        return ranked(options, ["net"], samples, 0.8)["close"].all()

    trials = np.random.default_rng(0).normal(0, 10, (500, choices, 200))
    assert 0.78 <= np.mean([all_close(samples) for samples in trials]) < 0.95
