"""The commands, flags, arguments and JSON of the latest release."""

import re
import shlex
import subprocess
import sys

import pytest
from release.pins import hold, shape

COMMANDS = [
    *("match", "resume", "replay", "compare", "tournament", "check", "dealer", "sweep", "discard"),
    *("review", "report", "numbers", "score", "rules", "strategies", "benchmark", "rebuild"),
    *("tune", "peg", "analyse", "scorecard", "merge"),
]
TINY = "--games 200 --seed 1 --workers 1"
# Between them, these give each command its arguments in every form that it takes. The help's names
# for arguments are only wording. `run` is a stored match.
LINES = [
    f"match schell greedy {TINY}",
    f"match schell schell --independent --first-deal cut {TINY}",
    f"match schell greedy --start 100-91* --hand 5H,5D,6C,7S,KD,2C --starter 4S {TINY}",
    f"match schell greedy --overlook 0.1,0 --notice 0.8 --set muggins=true {TINY}",
    f"match schell greedy --best-of 3 {TINY}",
    f"match schell greedy --first-to 5 --scale 1/2/4 --next-deal alternate {TINY}",
    f"match schell greedy random --rules three {TINY}",
    f"match schell greedy random folk --rules partners {TINY}",
    "resume run --games 20 --workers 1",
    "replay run --game 1",
    "replay schell greedy --seed 1 --first-deal cut",
    f"compare schell greedy {TINY}",
    f"compare schell random --no-split {TINY}",
    f"tournament schell greedy random {TINY}",
    f"tournament schell greedy --against random {TINY}",
    pytest.param("check greedy random --games 10", marks=pytest.mark.slow),
    pytest.param(f"dealer --ladder greedy --grid 61 {TINY}", marks=pytest.mark.slow),
    f"dealer greedy --ladder none --rules three {TINY}",
    f"sweep schell greedy --over target=61,121 {TINY}",
    f"sweep schell --over heels=0,2 {TINY}",
    "discard 5H 5D 6C 7S KD 2C --dealer",
    "discard '5H 5D 6C 7S KD 2C' --start 115-117*",
    "discard '5H 5D 6C 7S KD' --pone --rules three",
    f"review greedy {TINY}",
    "score 5H 5D 5S JC 5C",
    "score 'Q K A 2 8' --crib",
    "score --play '4 6 5'",
    "rules",
    "rules pub",
    "strategies",
    pytest.param("benchmark standard short --seconds 0.01 --rounds 1", marks=pytest.mark.slow),
]


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", text))


def test_the_top_level(criblab):
    ran = criblab("--help")
    assert ran.status == criblab("-h").status == 0
    assert set(COMMANDS) <= set(re.findall(r"\w+", ran.out))
    assert re.match(r"criblab \d+\.\d+", criblab("--version").out)


@pytest.mark.parametrize("command", COMMANDS)
def test_flags(command, criblab):
    """A flag that the help names is put to the parser too. After --help, nothing is run."""
    facts = []
    for flag in flags_in(criblab(command, "--help").out):
        if criblab(command, "--help", flag).status == 0:
            facts.append(f"{flag} is a switch")
        elif criblab(command, "--help", flag, "1").status == 0:
            facts.append(f"{flag} takes a value")
    hold("flags", command, facts)


def test_the_calibration_script():
    line = [sys.executable, "-m", "criblab.scripts.calibration", "--help"]
    text = subprocess.run(line, capture_output=True, text=True, check=True).stdout
    assert {"--seeds", "--long"} <= flags_in(text)
    assert {"matches", "compare", "luck", "tournaments"} <= set(re.findall(r"\w+", text))


@pytest.mark.parametrize("line", LINES)
def test_arguments_and_json(line, criblab):
    if "run" in line.split():
        criblab("match", "schell", "greedy", "-n", 10, "--seed", 1, "--workers", 1, "--out", "run")
    hold("json", line, shape(criblab(*shlex.split(line), "--json").json))
