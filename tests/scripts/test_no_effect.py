"""An option that changes nothing is noted, and one that does is not."""

import shlex
from pathlib import Path

import pytest

from criblab.reports import match, open_run, sweep
from criblab.sim import Rules

TINY = "--games 4 --seed 1 --workers 1"
HAND = "'5H 5D 5S JC 5C'"
CLUB_GAME = Path(__file__).parents[2] / "examples/club_game.txt"
ANALYSE = f"analyse {shlex.quote(str(CLUB_GAME))} --deals 8"

# A command, what its note names, and the words that give that option an effect.
IDLE = [
    (f"match schell greedy --set cut=high {TINY}", "The rule cut", "--first-deal cut"),
    (f"sweep schell --over cut=low,high {TINY}", "no cut was made", "--first-deal cut"),
    (f"compare schell greedy --set muggins=true {TINY}", "The rule muggins", "--overlook 0.1"),
    (f"sweep schell --over muggins=true,false {TINY}", "The rule muggins", "--overlook 0.1"),
    (f"tournament schell greedy --notice 0.5 --overlook 0.1 {TINY}", "noticing", "--set muggins=1"),
    (f"sweep schell --over notice=0,1 --overlook 0.1 {TINY}", "noticing", "--set muggins=true"),
    (f"match schell greedy --overwrite {TINY}", "--overwrite", "--out run"),
    (f"match schell greedy --time-limit 9 {TINY}", "--time-limit", None),
    (f"match schell greedy --set muggins=1 --overlook 0.1 --notice 0 {TINY}", "--notice", None),
    (f"match schell greedy --set muggins=1 --overlook .1,0 --notice .5,1 {TINY}", "noticing", None),
    (f"match schell schell --independent {TINY}", "--independent", "--name a --name b"),
    (f"match schell greedy --first-to 3 --scale 1/2/4 --set skunk=0 {TINY}", "the scale", None),
    (f"tournament schell greedy --scale 1/2/4 --set skunk=0 {TINY}", "the scale", None),
    (f"match schell greedy --best-of 1 --next-deal alternate {TINY}", "--next-deal", None),
    (f"compare schell greedy --set skunk=20 {TINY}", "The rule skunk", None),
    (f"compare schell greedy --min-games 2 {TINY}", "--min-games", None),
    (f"sweep schell greedy --over overlook=0,0.1 --overlook 0.2,0 {TINY}", "1's rate", None),
    (f"match schell greedy --seed 2 {TINY}", "An earlier --seed", None),
    (f"match schell greedy --revision 1 {TINY}", "--revision", None),
    ("replay schell greedy --seed 1 --set cut=high", "The rule cut", "--first-deal cut"),
    ("replay schell greedy --seed 1 --time-limit 9", "--time-limit", None),
    (f"match schell greedy --start 0*-0 --played '' {TINY}", "--played", None),
    (f"match schell greedy --start 0*-0 --kept '' {TINY}", "--kept", "--kept K"),
    (
        f"match schell greedy --start 0*-0 --hand A2679K --kept 267K --thrown 9 {TINY}",
        "throw",
        None,
    ),
    ("peg 6789 --pone --deals 100 --thrown ''", "--thrown", None),
    (f"{ANALYSE} --workers 2", "--workers", None),
    (f"{ANALYSE} --game 1", "--game", None),
    (f"{ANALYSE} --set skunk=20", "The rule skunk", None),
    (f"{ANALYSE} --overwrite", "--overwrite", "--out run"),
    (f"score {HAND} --set target=61", "The rule target", None),
    (f"score {HAND} --rules three", "The preset three", "--set flush=none"),
    ("score '5 5 5 J 5' --crib", "--crib", None),
    ("score --play '4 6 5' --set flush=none", "The rule flush", None),
    *(
        pytest.param(*case, None, marks=pytest.mark.slow)
        for case in [
            (f"tournament schell greedy --keep-going {TINY}", "--keep-going"),
            (f"dealer greedy --ladder none --ladder random --rules three {TINY}", "--ladder none"),
            (f"dealer greedy --ladder greedy --rules three {TINY}", "greedy on the ladder"),
            ("discard 5H 5D 6C 7S KD 2C --dealer --set target=91", "The rule target"),
            ("discard 5H 5D 6C 7S KD 2C --dealer --deals 500", "--deals"),
            ("check greedy --games 2 --set cut=high", "The rule cut"),
        ]
    ),
]


def notes(criblab, line):
    ran = criblab(*shlex.split(line))
    assert ran.status == 0, ran.err
    said = " ".join((ran.out + ran.err).split())
    return [note for note in said.split("Note: ")[1:] if "changes nothing" in note]


@pytest.mark.slow
@pytest.mark.parametrize(("line", "named", "remedy"), IDLE)
def test_an_idle_option_is_noted(criblab, line, named, remedy):
    [note] = notes(criblab, line)
    assert named in note
    if remedy:
        assert not notes(criblab, f"{line} {remedy}")


@pytest.mark.parametrize(
    "line",
    [
        f"match schell greedy --rules pub --independent {TINY}",
        f"compare schell greedy --rules short {TINY}",
        f"sweep schell --over skunk=20,31 --rules short {TINY}",
        f"score {HAND} --rules pub --crib",
    ],
)
def test_a_preset_is_not_remarked_on(criblab, line):
    assert not notes(criblab, line)


def test_a_finished_run_has_no_use_for_workers(criblab):
    assert not notes(criblab, f"match schell greedy --out run {TINY}")
    assert "the run is finished" in notes(criblab, "resume run --workers 1")[0]
    assert not notes(criblab, "resume run --workers 1 --games 8")


@pytest.mark.slow
def test_a_written_parameter_that_is_varied_is_noted(criblab, plugin):
    plugin("discard = lambda view: view.hand[:2]\nplay = lambda view, k=0: view.legal[k]")
    assert notes(criblab, f"sweep mine.py(k=-1) schell --over k=0,-1 {TINY}")
    assert notes(criblab, f"tournament mine.py(k=-1) --grid k=0,-1 {TINY}")
    assert not notes(criblab, f"sweep mine.py(k=-1) --over k=0,-1 --time-limit 60 {TINY}")


def test_a_sweep_shows_no_rule_that_no_game_used(criblab):
    line = f"sweep schell --over target=61,71 --set target=91 --set heels=1 --out run {TINY}"
    ran = criblab(*shlex.split(line))
    assert "Setting target=91 changes nothing" in ran.err
    assert "rules standard with heels=1, target varied;" in ran.out
    result = open_run("run")
    assert result.to_json()["rules"]["target"] == 61
    assert "target=91" not in result.command
    assert "| target | varied |" in result.report("page.md").read_text("utf-8")


def test_python_is_told_too(caplog):
    result = sweep("schell", over="cut", values=["low", "high"], games=4, seed=1)
    assert "no cut was made" in result.notes[0]
    result = match("schell", "greedy", games=4, rules=Rules(cut="high"), overwrite=True)
    assert "no cut was made" in result.to_json()["notes"][0]
    assert "--overwrite changes nothing" in caplog.text
