import json
import os
import re
import shlex
import subprocess
import sys

import pytest
import referee

from criblab.scripts.cli import app
from criblab.sim import PRESETS, Rules

CONTRACT = ["first_dealer_win_rate", "skunk_rate", "double_skunk_rate", "deals_per_game"]


@pytest.mark.parametrize(
    ("preset", "players", "games"),
    [
        ("standard", "schell greedy", 102),
        ("short", "folk folk", 101),
        ("three", "schell greedy folk", 102),
        ("four", "schell greedy folk random", 120),
        ("partners", "schell random", 102),
    ],
)
def test_match_json(preset, players, games, criblab):
    found = criblab(
        "match", *players.split(), "--rules", preset, "--games", "1.01e2", "--seed", 1, "--json"
    ).json
    assert (found["games"], len(found["win_rate"])) == (games, PRESETS[preset].sides)
    assert sum(side["value"] for side in found["win_rate"]) == pytest.approx(1)
    for estimate in (*found["win_rate"], *(found[name] for name in CONTRACT)):
        assert estimate["low"] <= estimate["value"] <= estimate["high"]
    assert (found["double_skunk_rate"]["high"] == 0) == (preset == "short")


def test_the_answer_comes_first_in_words(criblab):
    ran = criblab("match", "greedy", "schell", "--games", "20k", "--seed", 1)
    assert ran.out.startswith("schell beats greedy: it won 5")


@pytest.mark.parametrize("players", ["schell greedy", "schell schell+schell", "random random"])
def test_two_games_have_wide_finite_intervals(players, criblab):
    found = criblab("match", *players.split(), "--games", 2, "--seed", 1, "--json").json
    for estimate in found["win_rate"][0], *(found[name] for name in [*CONTRACT, "mean_margin"]):
        assert estimate["high"] - estimate["low"] > 0.5


def test_twins_get_an_interval_wider_than_zero(criblab):
    rate = criblab("match", "schell", "schell+schell", "-n", 2000, "--json").json["win_rate"][0]
    assert rate["low"] < rate["value"] == 0.5 < rate["high"] < 0.51


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--independent --rules pub --set target=61 --set Double-Skunk=0 --first-deal cut",
        "--start '100-91*' --hand '5♥ 5♦ j♣' --starter 5c --name Ann",
        "--overlook 10%,0 --notice 0.5 --set muggins=on",
        "--first-to 3 --scale acc --next-deal alternate",
    ],
)
def test_a_results_command_reproduces_it_with_the_seed_that_was_drawn(options, criblab):
    first = criblab("match", "random", "folk", "-n", 30, *shlex.split(options), "--json").json
    assert criblab(*shlex.split(first["command"])[1:], "--json").json == first


def test_replay_gives_the_games_of_the_run(criblab):
    found = criblab(
        "match", "schell", "random", "-n", 60, "--seed", 2, "--out", "run", "--json"
    ).json
    records = [
        json.loads(line)
        for line in criblab("replay", "run", "--game", "0-59", "--json").out.splitlines()
    ]
    assert [record["game"] for record in records] == list(range(60))
    for record in records:
        referee.rescore(record, Rules())
    assert (
        sum(r["players"][r["winner"]] == "schell" for r in records) / 60
        == found["win_rate"][0]["value"]
    )
    assert sum(len(r["deals"]) for r in records) / 60 == found["deals_per_game"]["value"]
    assert criblab("replay", "run", "--game", 7).out.startswith("Game 7: random against schell")
    assert "games 0 to 59" in criblab("replay", "run", "--game", 60).err


def test_a_position_is_reported_by_role(criblab):
    found = criblab(
        "match", "schell", "folk", "--start", "120-120*", "-n", 4000, "--seed", 1, "--json"
    ).json
    assert found["seats"] == ["dealer on 120", "pone on 120"]
    assert all(
        dealer["low"] > 0.5 > pone["high"] for dealer, pone in found["win_rate_by_side_and_seat"]
    )
    assert "No deal began" in found["notes"][0]


def test_a_series_favours_the_better_player_more_than_a_game(criblab):
    found = criblab(
        "match", "schell", "greedy", "--best-of", 7, "-n", 6000, "--seed", 1, "--json"
    ).json
    assert found["series"] == 6000
    assert found["series_win_rate"][0]["low"] > found["win_rate"][0]["high"]
    assert found["game_points_per_game"][0]["value"] == found["win_rate"][0]["value"]
    assert 4 < found["games_per_series"]["value"] < 7


def test_a_run_is_never_overwritten_unasked(criblab, here):
    criblab("match", "schell", "greedy", "-n", 10, "--out", "run")
    (here / "run/notes.txt").write_text("mine")
    before = (here / "run/tallies.json").read_bytes()
    assert "--overwrite" in criblab("match", "folk", "greedy", "-n", 10, "--out", "run").err
    assert criblab("match", "nobody", "greedy", "--out", "run", "--overwrite").status == 2
    assert (here / "run/tallies.json").read_bytes() == before
    assert criblab("match", "folk", "greedy", "-n", 10, "--out", "run", "--overwrite").status == 0
    assert criblab("resume", "run", "--json").json["sides"] == ["folk", "greedy"]
    assert (here / "run/notes.txt").read_text() == "mine"


def test_score(criblab):
    assert criblab("score", "5H 5D 5S JC 5C", "--json").json["total"] == 29
    assert criblab("score", "QS", "KS", "AS", "2S", "8D", "--crib", "--json").json["total"] == 0
    assert (
        criblab("score", "QS KS AS 2S 8D", "--crib", "--rules", "pub", "--json").json["total"] == 2
    )
    assert criblab("score", "--play", "4 6 5", "--json").json["points"] == [0, 0, 5]
    assert criblab("score", "1H,5D,7D,7S,9C", "--json").json["total"] == 6
    assert criblab("score", "4-5-5-6", "cut", "9", "--json").json["total"] == 14
    assert "last card 1" in criblab("score", "--play", "2 8 5 (15-2) 4 Q 3 Q 7").out
    assert "no flush and no nobs" in criblab("score", "44556").out
    assert "nobs" in criblab("score", "5H 5D 5S JC 5C").out


def test_a_preset_can_be_printed_edited_and_played(criblab, here):
    assert all(name in criblab("rules").out for name in PRESETS)
    (here / "house.toml").write_text(
        criblab("rules", "pub").out.replace("target = 121", "target = 91")
    )
    found = criblab("match", "schell", "folk", "--rules", "house.toml", "-n", 10, "--json").json
    assert found["rules"] == vars(PRESETS["pub"].replace(target=91))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("match schell", "2 players, not 1"),
        ("match schell folk greedy", "Try the rules 'three'"),
        ("match schell folk greedy --rules partners", "2 partnerships or 4 players"),
        ("match schell folk --games lots", "number of games"),
        ("match schell folk --seed -1", "The seed"),
        ("match schell folk --workers 0", "number of workers"),
        ("match schell folk --time-limit nan", "time limit"),
        ("match schell folk --rules none.toml", "Cannot read the rules file"),
        ("match schell folk --set target", "name=value"),
        ("match schell folk --overlook 1.5", "from 0 to 1"),
        ("match schell folk --overlook 0,0,0", "2 rates"),
        ("match schell folk --next-deal loser", "for a series"),
        ("match schell folk --best-of 1001", "from 1 to 201"),
        ("match schell folk --out /dev/null/run", "Cannot store"),
        ("replay nowhere", "no such folder"),
        ("replay schell folk", "needs the seed"),
        ("resume .", "no manifest.json"),
        ("score 5H 5H 5S JC 5C", "repeated"),
        ("score 55555", "a pack has four"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(line, cause, criblab):
    ran = criblab(*line.split())
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert cause in ran.err


@pytest.mark.parametrize("line", [["--help"], ["score", "5H 5D 5S JC 5C"], ["rules", "pub"]])
def test_quick_commands_import_nothing_heavy(line):
    heavy = "{'numba', 'numpy', 'polars', 'matplotlib', 'scipy', 'rich'}"
    code = f"import sys, criblab.scripts.cli as c; c.run({line})\n"
    code += f"sys.exit(len({heavy} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


@pytest.mark.slow
def test_a_compiled_match_loads_neither_polars_nor_the_compiler(criblab):
    line = ["match", "schell", "greedy", "--games", "100", "--seed", "1"]
    criblab(*line)
    code = f"import sys, criblab.scripts.cli as c; c.run({line})\n"
    code += "sys.exit(len({'polars', 'numba.np.arraymath'} & set(sys.modules)))"
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (0, "")


@pytest.mark.slow
def test_a_plugins_open_file_is_closed_at_exit(plugin, here):
    source = """
        class Mine:
            log = open("throws.log", "w")

            def discard(self, view):
                self.log.write("thrown")
                return view.hand[:2]
    """
    line = ["match", f"{plugin(source)}+greedy", "greedy", "--games", "2"]
    subprocess.run([sys.executable, "-m", "criblab.scripts", *line], check=True)
    assert (here / "throws.log").read_text().startswith("thrown")


def test_help_lists_each_command_once_under_what_it_is_for(criblab):
    _, _, _, *sections = criblab("--help").out.split("\n\n")
    listed = {one.partition(":")[0]: re.findall(r"(?m)^  (\w+)", one) for one in sections}
    assert listed["Improve your own play"] == [
        "play",
        "discard",
        "peg",
        "score",
        "analyse",
        "scorecard",
    ]
    assert listed["Use a stored run"] == ["report", "resume", "merge", "replay"]
    everything = [command.callback.__name__ for command in app.registered_commands]
    assert [name for names in listed.values() for name in names] == everything
    assert len(set(everything)) == len(everything)


def test_help_gives_summaries_whole_and_arguments_as_they_are_written(criblab):
    listing = " ".join(criblab("--help").out.split())
    for command in app.registered_commands:
        name, summary = command.callback.__name__, " ".join(command.callback.__doc__.split())
        assert f"{name} {summary}" in listing.replace("- ", "-")
        assert not re.search(r"[{<]|\[\[", criblab(name, "--help").out.partition("Options:")[0])
    assert criblab("compare", "--help").out.startswith("Usage: criblab compare [OPTIONS] A B\n")


@pytest.mark.slow
@pytest.mark.skipif(
    not os.path.exists("/dev/full"), reason="there is no device that is always full"
)
@pytest.mark.parametrize(
    "line", ["rules", "match schell folk -n 10", "match folk folk -n 9 --json"]
)
def test_output_to_a_full_disk_is_an_error_of_one_line(line):
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "criblab.scripts", *line.split()]
        ran = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert ran.returncode == 1
    assert "Error: No space left on device.\n" in ran.stderr
    assert "Traceback" not in ran.stderr
