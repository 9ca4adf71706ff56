"""What is stored follows from the format alone, and a format can be added."""

import json
import shutil
import subprocess
import sys
from dataclasses import MISSING, fields, replace
from pathlib import Path

import pytest

from criblab.reports import match, merge, open_run, resume
from criblab.sim import InputError, Rules, Series, replay
from criblab.sim.engine.entrants import Entrant
from criblab.sim.engine.setup import Setup
from criblab.sim.game.notation import parse_position
from criblab.sim.storage import reading, writing
from criblab.sim.storage.runs import Part, Run
from criblab.sim.storage.store import MANIFEST, TALLIES, load_run, save_run

KEPT = Path(__file__).parents[2] / "data/runs/format-1"
NEWEST = KEPT.with_name(f"format-{writing.FORMAT}")


@pytest.mark.parametrize("kind", sorted(folder.name for folder in NEWEST.iterdir()))
def test_the_writer_gives_the_files_that_are_kept_for_its_format(kind, here):
    """Until this format is released, tests/data/runs/write_samples.py writes them again."""
    kept = NEWEST / kind
    save_run(replace(load_run(kept), manifest=None), here)
    for name in MANIFEST, TALLIES:
        assert (here / name).read_text() == (kept / name).read_text()


RULES = Rules(
    players=4, partners=True, target=91, skunk=20, double_skunk=40, flush="pub", heels=1,
    cut="high", muggins=True, leads="dealer", shows_first="dealer", head_start=3,
)  # fmt: skip
PLAYER = Entrant("Mine", "mine.py", "", "About.", "ab12", 1, 0.1, 0.5, identity={"settings": "c3"})
SERIES = Series(best_of=3), Series(first_to=5, scale="acc", next_deal="alternate")
SETUPS = [
    *(Setup(RULES, (PLAYER,) * 4, 7, False, "cut", series=series) for series in SERIES),
    Setup(Rules(), (PLAYER,) * 2, 8, start=parse_position("9*-8"), hands=("5H", ""), starter="JD"),
    Setup(Rules(), (PLAYER,) * 2, 9, revision=7),
    Setup(Rules(), (PLAYER,) * 2, 8, start=parse_position("9*-8"), kept=("2H 6D 7C KS",),
          thrown=("", "AS"), played="2S 6D", sampler="1.0"),
]  # fmt: skip


@pytest.mark.parametrize("samples", [[RULES], [PLAYER], SERIES, SETUPS])
def test_the_samples_set_every_field(samples):
    """So a new field fails here until it has a sample, and then below until it is stored."""
    for field in fields(samples[0]):
        if field.compare and field.default is not MISSING:
            assert any(getattr(one, field.name) != field.default for one in samples), field.name


def test_every_field_comes_back(here):
    parts = {str(k): Part(setup, 4, {}, [{"game": 0}], ["Note."]) for k, setup in enumerate(SETUPS)}
    run = Run(
        "match", RULES, [PLAYER], 7, 10, {"a": 1}, parts, {"b": 2}, True, "0.1", here, revision=7
    )
    save_run(run, here)
    assert load_run(here) == run
    assert load_run(here).players[0].identity == PLAYER.identity


# The classes are replaced before anything imports them, as if their source had been edited.
WITH_FIELDS_ADDED = """
import sys
from dataclasses import dataclass

from criblab.sim.game import rules

@dataclass(frozen=True, kw_only=True)
class Rules(rules.Rules):
    lowball: bool = rules._rule(False, "The first to the target loses.")

rules.Rules, rules.STANDARD = Rules, Rules()
rules.PRESETS.update({name: Rules(**vars(one)) for name, one in rules.PRESETS.items()})

from criblab.sim.engine import entrants

@dataclass(frozen=True)
class Entrant(entrants.Entrant):
    handicap: int = 0

entrants.Entrant = Entrant

from criblab.reports import open_run, resume
from criblab.sim.storage.store import load_run

for folder in sys.argv[1:]:
    before = open_run(folder).games
    assert before < resume(folder, 40, workers=1).games == open_run(folder).games
    run = load_run(folder)
    assert (run.rules.lowball, run.players[0].handicap) == (False, 0)
"""


@pytest.mark.slow
def test_an_old_run_resumes_and_opens_again_after_fields_are_added(here):
    kinds = ["match", "series", "sweep", "tournament"]
    for kind in kinds:
        shutil.copytree(KEPT / kind, kind)
    subprocess.run([sys.executable, "-c", WITH_FIELDS_ADDED, *kinds], check=True)
    for kind in kinds:
        assert (here / kind / MANIFEST).read_bytes() == (KEPT / kind / MANIFEST).read_bytes()


def test_an_old_run_that_is_extended_has_a_checkpoint_in_the_new_format(here, monkeypatch):
    """A made-up next format stores the target under another key."""
    newest, rules_json = writing.FORMAT, writing.rules_json

    def next_rules_json(rules):
        stored = rules_json(rules)
        stored["holes"] = stored.pop("target")
        return stored

    class NextFormat(type(reading.READERS[newest])):
        def rules(self, stored):
            return super().rules(stored | {"target": stored["holes"]})

    shutil.copytree(KEPT / "sweep", "run")
    shutil.copytree(KEPT / "sweep", "twin")
    wanted = resume("twin", 40, workers=1).to_json()
    with monkeypatch.context() as later:
        later.setattr(writing, "FORMAT", newest + 1)
        later.setattr(writing, "rules_json", next_rules_json)
        later.setitem(reading.READERS, newest + 1, NextFormat())
        resume("run", 20, workers=1)
        resume("run", 40, workers=1)
        assert open_run("run").to_json() == wanted
    assert (here / "run" / MANIFEST).read_bytes() == (KEPT / "sweep" / MANIFEST).read_bytes()
    assert json.loads((here / "run" / TALLIES).read_text())["format"] == newest + 1
    with pytest.raises(InputError, match=r"tallies\.json is in format \d+, from a newer criblab"):
        open_run("run")


@pytest.mark.parametrize("other", [TALLIES, MANIFEST])
def test_a_file_of_another_run_is_no_checkpoint(other, here):
    match("schell", "greedy", games=2, seed=2, workers=1, out="run")
    shutil.copy(KEPT / "match" / other, here / "run" / TALLIES)
    with pytest.raises(InputError, match="belongs to another run"):
        open_run("run")


def test_a_match_whose_hidden_cards_an_earlier_release_drew_is_never_mixed_with_new_games(here):
    shutil.copytree(KEPT.with_name("played-format-2"), "old")
    options = {"start": "100*-98", "kept": "AC 5D 9H QS", "thrown": "3C 7D", "starter": "2S"}
    match("schell", "greedy", games=20, seed=2, played="TC 5D 7H", out="new", **options)
    for action in lambda: resume("old", games=4000), lambda: replay("old", 5):
        with pytest.raises(InputError, match="drew this run's hidden cards"):
            action()
    with pytest.raises(InputError, match="the release that drew their hidden cards"):
        merge("old", "new")
    assert open_run("old").win_rate[0].value == pytest.approx(0.528, abs=0.001)
