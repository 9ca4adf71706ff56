"""Runs in format 2, finished or stopped halfway, give the figures that their release gave.

The runs and format-2-figures.json are that release's own, and must never be regenerated. The file
has each run's headline and the sum of each table's values: as it opens, and once it is resumed.
"""

import json
import shutil
from pathlib import Path

import pytest

from criblab.reports import open_run, resume

RUNS = Path(__file__).parents[1] / "data/runs"
RELEASED = json.loads((RUNS / "format-2-figures.json").read_text())
EXTENDED_TO = 240


def kept(name):
    shutil.copy(RUNS / "slots.py.txt", "slots.py")
    return open_run(shutil.copytree(RUNS / "format-2" / name, "run"))


def assert_gives(result, figures):
    assert [list(one) for one in result.headline] == [
        pytest.approx(one, abs=1e-7) for one in figures["headline"]
    ]
    sums = {name: result.tables[name]["value"].sum() for name in figures["tables"]}
    assert sums == pytest.approx(figures["tables"], abs=1e-6)


@pytest.mark.parametrize("name", RELEASED)
def test_it_opens_whole(name, here):
    result = kept(name)
    assert_gives(result, RELEASED[name]["opened"])
    assert result.to_json()["partial"] == name.startswith("stopped") == ("Partial" in str(result))
    assert all(section.caption for section in result.sections()) and result.method()


@pytest.mark.parametrize("name", [name for name, one in RELEASED.items() if "resumed" in one])
def test_it_is_finished_or_extended_and_opens_again(name, here):
    resumed = resume("run", None if kept(name).partial else EXTENDED_TO, workers=1)
    assert_gives(resumed, RELEASED[name]["resumed"])
    assert open_run("run").to_json() == resumed.to_json() and not resumed.partial


@pytest.mark.slow
@pytest.mark.parametrize("name", RELEASED)
def test_it_gives_its_report(name, here):
    result = kept(name)
    assert result.title in result.report("report.md").read_text("utf-8")
