"""Runs stored by criblab 1.0, which every later release must open. Never write them afresh."""

import shlex
import shutil
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest

from criblab.reports import open_run, resume
from criblab.reports.running import KINDS

KEPT = Path(__file__).parents[1] / "data/runs/format-1"

# Each run's games, the way to an estimate in its JSON, and that estimate's value.
HELD = {
    "match": (4, ["win_rate", 1], 0.75),
    "series": (4, ["series_win_rate", 0], 0.5),
    "compare": (4, ["win_rate"], 0.25),
    "tournament": (12, ["win_rate", 0], 0.875),
    "dealer": (104, ["first_dealer_win_rate"], 0.25),
    "sweep": (8, ["matches", 1, "win_rate", 0], 0.25),
    "review": (20, ["points_lost", "total", "both"], 5.0583),
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_kept_run_opens_whole_and_gives_its_report(kind, here):
    result, (games, keys, value) = open_run(KEPT / kind), HELD[kind]
    found = result.to_json()
    assert (found["kind"], found["partial"], found["games"]) == (kind, False, games)
    assert reduce(getitem, keys, found)["value"] == pytest.approx(value, abs=1e-4)
    assert any(table.height for table in result.tables.values())
    page = result.report().read_text("utf-8")
    assert "data:image/" in page
    assert result.command in page


# A review is left out: it plays expert, whose tables a later release may better.
@pytest.mark.parametrize("kind", sorted(KINDS.keys() - {"review"}))
def test_a_kept_run_extends_to_an_unbroken_runs_result(kind, criblab):
    shutil.copytree(KEPT / kind, "run")
    unbroken = criblab(*shlex.split(open_run("run").command)[1:], "--games", 300, "--json").json
    assert criblab("resume", "run", "--games", 300, "--json").json == unbroken


@pytest.mark.parametrize("rows", ["games", "deals"])
def test_kept_rows_join_new_ones(rows, criblab):
    shutil.copytree(KEPT / "match", "run")
    criblab("match", "schell", "greedy", "--seed", 1, "-n", 10, "--keep", rows, "--out", "whole")
    assert resume("run", 10).rows(rows).collect().equals(open_run("whole").rows(rows).collect())
