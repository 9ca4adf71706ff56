import runpy
import shutil
from pathlib import Path

import pytest

from criblab.reports import match


@pytest.mark.slow
def test_the_example_soon_pegs_better_than_schell(here):
    file = shutil.copy(Path(__file__).parents[3] / "examples/learn_to_peg.py", here)
    runpy.run_path(file)["train"](updates=60)
    assert match(file, "schell", games=6000, seed=1, workers=1).win_rate[0].low > 0.5
