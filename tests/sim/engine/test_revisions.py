"""A run keeps its revision of the built-in players. The runs in tests/data/revision-1 are the first
release's own, and must never be regenerated from later code."""

import shlex
import shutil
import warnings
from pathlib import Path

import pytest

from criblab.reports import dealer, match, open_run, resume
from criblab.sim import InputError, PlayerChanged, replay
from criblab.sim.engine.revisions import LATEST_REVISION
from criblab.sim.storage.store import load_run
from criblab.strategies import Champion, Expert, Greedy

KEPT = Path(__file__).parents[2] / "data/revision-1"
# Each side's points in all of 120 games of the kept run, as the first release played them.
RELEASED_POINTS = [12728, 12728, 12738]


def points(result):
    [part] = result.run.parts.values()
    return [int(side @ range(len(side))) for side in part.tallies["final_scores"]]


@pytest.fixture
def released(here):
    """A plugin that asks champion, against champion as each half of a pair, three-handed."""
    shutil.copytree(KEPT / "three", "run")
    shutil.copy(KEPT / "asks.py.txt", "asks.py")
    return "run"


@pytest.mark.slow
def test_a_released_run_resumes_and_replays_as_it_was_played(released):
    assert points(resume(released, 120, workers=1)) == RELEASED_POINTS
    with warnings.catch_warnings(action="error", category=PlayerChanged):
        assert replay(released, "0-2") == load_run(released).parts["match"].records


@pytest.mark.slow
def test_a_released_runs_command_reproduces_it(released, criblab):
    command = shlex.split(open_run(released).command)[1:]
    assert criblab(*command, "--games", 120, "--workers", 1, "--out", "again").status == 0
    assert points(open_run("again")) == RELEASED_POINTS
    assert load_run("again").revision == 1


@pytest.mark.slow
def test_a_released_run_of_built_in_objects_resumes_with_them_alone(here):
    shutil.copytree(KEPT / "objects", "run")
    with pytest.raises(InputError, match="no longer plays as it did"):
        resume("run", 40, players=[Greedy(), Expert()], workers=1)
    whole = match(Champion(), Expert(), games=40, seed=1, workers=1, revision=1)
    assert points(resume("run", 40, players=[Champion(), Expert()], workers=1)) == points(whole)


@pytest.mark.slow
@pytest.mark.parametrize("player", ["champion", "champion+champion(game_points=True)", "based.py"])
def test_a_runs_revision_reaches_champion_however_it_is_named(player, plugin):
    plugin("base = 'champion'\n\ndef card_worth(view, card):\n    return 0\n", "based.py")

    def games(name, **revision):
        records = replay([name, "schell", "schell"], "0-5", seed=1, rules="three", **revision)
        return [record["deals"] for record in records]

    assert games(player, revision=1) == games("champion(revision=1)") != games(player)
    assert games(player) == games("champion(revision=2)", revision=1)


@pytest.mark.slow
def test_a_ladder_is_extended_at_its_own_revision(here):
    how = {"rules": "partners", "seed": 1, "workers": 1, "ladder": ["champion"], "revision": 1}
    assert "--revision 1" in dealer("schell", games=10, out="run", **how).command
    for part in resume("run", 200, workers=1).run.parts.values():
        assert part.setup.revision == 1
    with pytest.raises(InputError, match="is of revision 1"):
        resume("run", 400, workers=1, revision=2)


def test_a_new_run_is_stored_at_the_latest_revision(here):
    result = match("schell", "greedy", games=2, seed=1, workers=1, out="run")
    assert load_run("run").revision == LATEST_REVISION
    assert "--revision" not in result.command


@pytest.mark.parametrize("revision", [0, LATEST_REVISION + 1, "1", True])
def test_an_unknown_revision_is_refused(revision):
    with pytest.raises(InputError, match="revision of the built-in players"):
        match("schell", "greedy", games=2, revision=revision)
    with pytest.raises(InputError, match="revision of the built-in players"):
        Champion(revision=revision)
