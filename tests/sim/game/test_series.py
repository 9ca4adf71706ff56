import numpy as np
import pytest

from criblab.reports import match
from criblab.sim import InputError, Series


def test_a_series_made_of_numpy_numbers_can_be_stored(here):
    series = Series(best_of=np.int64(3), scale=np.array([1, 2, 4]))
    result = match("schell", "greedy", games=2, workers=1, series=series, out="run")
    assert "--best-of 3 --scale 1/2/4" in result.command


def test_a_bare_number_is_neither_a_series_nor_a_scale():
    with pytest.raises(InputError, match=r"given as Series\(best_of=5\)"):
        match("schell", "greedy", series=3)
    with pytest.raises(InputError, match="A scale is"):
        Series(first_to=3, scale=3)
