import numpy as np
import polars as pl
import pytest

from criblab.strategies.advice.ranking import ranked, table
from criblab.strategies.advice.trials import Samples


@pytest.mark.parametrize("choices", [4, 15])
def test_the_luckiest_of_equal_choices_is_seldom_said_to_be_better(choices):
    def all_close(samples):
        options = pl.DataFrame({"net": samples.mean(axis=1)})
        return ranked(options, ["net"], Samples(samples), 0.8)["close"].all()

    trials = np.random.default_rng(0).normal(0, 10, (500, choices, 200))
    assert 0.78 <= np.mean([all_close(samples) for samples in trials]) < 0.95


@pytest.mark.parametrize(
    ("error", "shown"), [(0.04, ["-1.62", "0.04"]), (0.004, ["-1.618", "0.004"])]
)
def test_an_interval_is_never_shown_as_nothing(error, shown):
    options = pl.DataFrame({"card": ["9"], "net": [-1.618], "net_error": [error]})
    assert table(options.with_columns(close=True), "net")[1].split() == ["9", *shown]
