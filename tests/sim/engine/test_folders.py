"""A plugin's `os.chdir` moves nothing but the plugin."""

import os

import pytest

from criblab.sim import InputError, replay

MOVE = "os.chdir(os.path.dirname(__file__))"
MOVER = """
import os
{load}
def prepare(rules):
    {prepare}
def discard(view):
    {discard}
    return view.hand[:2]
def play(view):
    return view.legal[int(open("slot.txt").read())]
"""


def mover(when):
    return MOVER.format(**dict.fromkeys(["load", "prepare", "discard"], "pass") | {when: MOVE})


@pytest.mark.parametrize("when", ["load", "prepare", "discard"])
@pytest.mark.slow
def test_the_output_the_rules_and_the_other_player_stay(when, plugin, here, criblab):
    plugin(mover(when), "away/mover.py")
    plugin(mover("nowhere"), "stayer.py")
    plugin("0", "away/slot.txt")
    plugin("-1", "slot.txt")
    plugin("target = 31\nskunk = 0\ndouble_skunk = 0", "short.toml")
    players = "away/mover.py", "stayer.py"
    options = "--rules", "short.toml", "--seed", 1, "--workers", 1
    ran = criblab("match", *players, "-n", 4, *options, "--out", "run", "--keep", "games")
    assert ran.status == 0, ran.err
    assert os.getcwd() == str(here)
    assert sorted(os.listdir("away")) == ["mover.py", "slot.txt"]
    assert (here / "run/rows/games").is_dir()
    fixed = "def discard(view): return view.hand[:2]\ndef play(view, k): return view.legal[k]"
    plugin(fixed, "fixed.py")
    wanted = replay(["fixed.py(k=0)", "fixed.py(k=-1)"], range(4), seed=1, rules="short.toml")
    assert [one["deals"] for one in replay("run", range(4))] == [one["deals"] for one in wanted]


@pytest.mark.slow
def test_the_report_stays_and_workers_agree(plugin, here, criblab):
    plugin(mover("load"), "away/mover.py")
    plugin("0", "away/slot.txt")
    line = "match", "greedy+away/mover.py", "greedy", "-n", 400, "--seed", 1, "--json"
    away = criblab(*line, "--workers", 2, "--report").json
    assert len(list(here.glob("runs/*/report.html"))) == 1
    assert away == criblab(*line, "--workers", 1).json


def test_a_plugin_that_moves_and_then_fails(plugin, here):
    with pytest.raises(InputError, match="ZeroDivisionError"):
        replay([plugin(f"import os\n{MOVE}\n1 / 0", "away/mover.py"), "greedy"], seed=1)
    assert os.getcwd() == str(here)
