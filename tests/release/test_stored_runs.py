"""Runs stored by release 1.0, which every later release must open, report and extend.

The runs are the release's own, and must never be regenerated from later code. The same goes for
their players' code, which is kept as text so that no formatter changes its fingerprint.
"""

import runpy
import shlex
import shutil
import sys
from functools import reduce
from operator import getitem

import pytest
from release.pins import DATA, as_released, hold, released, shape

from criblab.reports import match, open_run, resume
from criblab.sim import Player

# Each run's kind and games, the way to an estimate in its JSON, and that estimate's value.
HELD = {
    "match": ("match", 4, ["win_rate", 1], 0.75),
    "series": ("series", 4, ["series_win_rate", 0], 0.5),
    "compare": ("compare", 4, ["win_rate"], 0.25),
    "tournament": ("tournament", 12, ["win_rate", 0], 0.875),
    "dealer": ("dealer", 104, ["first_dealer_win_rate"], 0.25),
    "sweep": ("sweep", 8, ["matches", 1, "win_rate", 0], 0.25),
    "review": ("review", 20, ["points_lost", "total", "both"], 5.0583),
    "last-review": ("review", 20, ["points_lost", "total", "both"], 1.0073),
    "plugin": ("match", 20, ["win_rate", 0], 0.35),
    "object": ("match", 20, ["win_rate", 0], 0.4),
    "champion": ("match", 20, ["win_rate", 0], 0.7),
}
# The first review was stored before expert's last rebuild, so the release itself won't extend it.
EXTENDED = [name for name in HELD if name != "review"]
GAMES = 300


def copy(name):
    """Put a kept run in the folder `run`, and the players' code beside that."""
    kept = DATA / "runs" / name
    shutil.copytree(kept if kept.exists() else DATA.parent / "runs/format-1" / name, "run")
    for file in (DATA / "players").glob("*.py.txt"):
        shutil.copy(file, file.stem)


def players_again(name):
    if name != "object":
        return None
    if sys.version_info[:2] != (3, 11):
        pytest.skip("format 1 knows an object by its bytecode, and this run is Python 3.11's")
    tuned = runpy.run_path("sample_object.py")["Tuned"]
    return [tuned(limit=21, caution=0.5, adviser="schell", avoid=[5, 21]), "greedy"]


def figures(value, keys, path="$"):
    """The numbers at the released keys. An old run may lack what later ones go on to measure."""
    if isinstance(value, dict):
        paths = {key: f"{path}.{key}" for key in value}
        return {key: figures(value[key], keys, at) for key, at in paths.items() if at in keys}
    if isinstance(value, list):
        return [figures(item, keys, f"{path}[]") for item in value if not isinstance(item, str)]
    return None if isinstance(value, str) else value


def unbroken(name, criblab):
    """The same run, played in one go."""
    players = players_again(name)
    if name == "champion":
        players = [Player(as_released(name), name=name), "schell"]
    if players:
        return match(*players, games=GAMES, seed=1, workers=1).to_json()
    command = shlex.split(open_run("run").command)[1:]
    return criblab(*command, "--games", GAMES, "--workers", 1, "--json").json


@pytest.mark.parametrize("name", HELD)
def test_a_kept_run_opens_whole(name, criblab, here):
    copy(name)
    result, (kind, games, keys, value) = open_run("run"), HELD[name]
    found = result.to_json()
    assert (found["kind"], found["partial"], found["games"]) == (kind, False, games)
    assert reduce(getitem, keys, found)["value"] == pytest.approx(value, abs=1e-4)
    assert any(table.height for table in result.tables.values())
    assert str(result)
    assert criblab("report", "run", "--format", "json", "--out", "tables").status == 0
    assert any((here / "tables").rglob("*.json"))


@pytest.mark.parametrize("name", EXTENDED)
def test_a_kept_run_extends_to_an_unbroken_runs_figures_and_opens_again(name, criblab):
    copy(name)
    whole = unbroken(name, criblab)
    if players := players_again(name):
        extended = resume("run", GAMES, players=players, workers=1).to_json()
    else:
        extended = criblab("resume", "run", "--games", GAMES, "--workers", 1, "--json").json
    hold("extended", name, shape(extended))
    keys = set(released("extended", name))
    assert figures(extended, keys) == figures(whole, keys)
    assert figures(open_run("run").to_json(), keys) == figures(whole, keys)


@pytest.mark.slow
@pytest.mark.parametrize("name", HELD)
def test_a_kept_run_gives_its_report_and_can_still_be_extended(name, here):
    copy(name)
    result = open_run("run")
    page = result.report("run").read_text("utf-8")
    assert "data:image/" in page
    assert result.command in page
    if name in EXTENDED:
        resume("run", GAMES, players=players_again(name), workers=1)
    assert not open_run("run").partial


@pytest.mark.parametrize("rows", ["games", "deals"])
def test_kept_rows_join_new_ones(rows, here):
    copy("match")
    columns = open_run("run").rows(rows).collect_schema().names()
    hold("extended", f"rows of {rows}", columns)
    columns = released("extended", f"rows of {rows}")
    whole = match("schell", "greedy", seed=1, games=10, keep=rows, out="whole", workers=1)
    joined = resume("run", 10, workers=1).rows(rows).collect()
    assert joined.select(columns).equals(whole.rows(rows).collect().select(columns))
