"""What holds for every study alike."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from criblab.reports import Estimate, open_run
from criblab.reports.stats.confidence import DEFAULT_LEVEL, Level

KEPT = Path(__file__).parents[2] / "data/runs/format-1"
KINDS = sorted(folder.name for folder in KEPT.iterdir() if folder.is_dir())


def test_a_levels_quantiles_and_words():
    strict = Level(0.99)
    assert (DEFAULT_LEVEL.z, strict.z) == pytest.approx((1.959964, 2.575829))
    assert (DEFAULT_LEVEL.t(10), DEFAULT_LEVEL.t(10, 5)) == pytest.approx((2.228139, 3.169273))
    assert (str(strict), strict.error_rate, strict.one_in) == ("99%", "1%", "one in a hundred")


@pytest.mark.parametrize("kind", KINDS)
def test_another_level_reaches_every_interval_and_sentence(kind):
    usual = open_run(KEPT / kind)
    loose = open_run(KEPT / kind, level=0.5)
    compared = 0
    for name, table in usual.tables.items():
        # Mistakes are picked by interval.
        if "low" not in table.columns or name == "mistakes":
            continue
        before, after = (one.select(Estimate._fields).rows() for one in (table, loose.tables[name]))
        for (value, low, high), (_, new_low, new_high) in zip(before, after, strict=True):
            assert low <= new_low <= new_high <= high, name
            # An end that is at a limit, such as 0 or the target, need not move.
            for end, new in (low, new_low), (high, new_high):
                if end not in (value, round(end, 0)):
                    assert new != end, name
                    compared += 1
    assert compared
    said = " ".join([str(loose), *loose.method(), *(one.caption for one in loose.sections())])
    assert "50% intervals" in said
    assert not re.search(r"95% (intervals?|confidence)\b(?! is clear)|in twenty", said)
    assert ("at most 5%" in said) == (kind == "compare")  # A verdict keeps its level.


@pytest.mark.slow
@pytest.mark.parametrize("kind", sorted(set(KINDS) - {"dealer"}))  # The board map is compiled.
def test_opening_a_run_loads_neither_the_engine_nor_the_plots(kind):
    script = f"""
import sys
from criblab.reports import open_run
open_run({str(KEPT / kind)!r}).to_json()
assert not {{"numba", "matplotlib", "polars"}} & sys.modules.keys()
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
