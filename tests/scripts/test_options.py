import json
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from criblab import reports, sim, strategies
from criblab.scripts.cli import app
from criblab.sim.running.options import OPTIONS, check_options, repeated_flags

# A line for each command that takes the run options. `run` is a stored match.
LINES = [
    "match schell greedy",
    "compare schell greedy",
    "tournament schell greedy",
    "dealer",
    "sweep schell --over target=61,121",
    "review greedy",
    "resume run --games 20",
    "numbers",
]

# This adds one field to the source of options.py before anything imports it. The field's check
# refuses every value, which shows that the value reached the library, and plays no games.
WITH_A_NEW_OPTION = """
import json, sys
from importlib.util import find_spec, module_from_spec

spec = find_spec("criblab.sim.running.options")
field = '    new_thing: Annotated[int | None, Option("A new thing.", "K", refuse, repeat=True)]\\n'
source = spec.loader.get_source(spec.name).replace("    workers: A", field + "    workers: A")
sys.modules[spec.name] = options = module_from_spec(spec)

def refuse(value):
    raise options.InputError(f"reached with {value!r}")

options.refuse = refuse
exec(source, vars(options))

from typer.main import get_command
from criblab.scripts.cli import app, run

commands = get_command(app).commands.items()
print(json.dumps({
    "flags": {name: [one.name for one in command.params] for name, command in commands},
    "statuses": [run([*line.split(), "--new-thing", "7"]) for line in sys.argv[1:]],
    "repeated": options.repeated_flags({"new_thing": 7}),
    "documented": "new_thing: A new thing." in options.RunOptions.__doc__,
}))
"""


@pytest.mark.slow
def test_an_option_added_in_one_place_reaches_every_study(here):
    reports.match("schell", "greedy", games=10, seed=1, workers=1, out="run")
    line = [sys.executable, "-c", WITH_A_NEW_OPTION, *LINES]
    ran = subprocess.run(line, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    found = json.loads(ran.stdout)
    assert found["statuses"] == [2] * len(LINES)
    assert ran.stderr.count("Error: reached with 7\n") == len(LINES)
    reached, playing = (
        {name for name, flags in found["flags"].items() if flag in flags}
        for flag in ("new_thing", "workers")
    )
    assert reached == playing - {"analyse"}  # Its games are given, so it names the few it takes.
    assert found["repeated"] == ["--new-thing", "7"]
    assert found["documented"]


def test_each_run_option_is_a_flag_with_its_help(criblab):
    page = " ".join(criblab("match", "--help").out.split())
    for name, option in OPTIONS.items():
        assert (option.help in page) != option.python_only, name


def test_every_command_that_takes_games_takes_the_short_flag_too():
    for name, command in get_command(app).commands.items():
        for parameter in command.params:
            assert ("--games" in parameter.opts) == ("-n" in parameter.opts), name


def test_the_advice_to_continue_repeats_only_the_options_that_ask_for_it():
    given = {"workers": 2, "out": "run", "time_limit": 2.0, "scheduler": None, "overwrite": True}
    assert repeated_flags(given) == ["--time-limit", "2"]


def test_an_unknown_keyword_is_a_type_error():
    with pytest.raises(TypeError, match="wokers"):
        check_options({"wokers": 2})


@pytest.mark.parametrize("flags", ["--rules standard", "--independent", "--best-of 3", "--name A"])
def test_a_stored_run_refuses_the_flags_of_a_new_one(flags, criblab):
    criblab("match", "schell", "greedy", "-n", 2, "--out", "run")
    assert "A stored run has its own" in criblab("replay", "run", *flags.split()).err


def test_there_is_one_version(criblab):
    assert criblab("--version").out == f"criblab {sim.__version__}\n"
    assert sim.__version__ == reports.__version__ == strategies.__version__
    citation = (Path(__file__).parents[2] / "CITATION.cff").read_text("utf-8")
    assert f"\nversion: {sim.__version__}\n" in citation
