import shlex

import pytest

from criblab.reports import Interrupted, check, match, open_run, resume, tournament
from criblab.sim import Player, Rules
from criblab.sim.running import isolation

ALONE = {"seed": 1, "workers": 1}


def playing(body, before="pass"):
    return f"""
        import os, random, sys, time
        {before}
        def discard(view):
            return view.hand[:2]

        def play(view, slot=0):
            {body}
            return view.legal[slot % len(view.legal)]
    """


def test_each_pairing_is_the_match_on_the_same_seed():
    result = tournament("greedy", "random", "schell", games=4000, **ALONE)
    assert list(result.ratings) == ["schell", "greedy", "random"]
    assert sum(rating.value for rating in result.ratings.values()) == pytest.approx(0, abs=1e-6)
    assert result.findings[0].startswith("schell is the best of 3")
    earned = []
    for other in "greedy", "random":
        same = match(other, "schell", games=4000, **ALONE)
        assert result.head_to_head["schell", other] == pytest.approx(same.win_rate[1])
        earned.extend(same.tables["game_points"].filter(side="schell", scale="1/2/3")["value"])
    assert result.tables["game_points"]["value"][0] == pytest.approx(sum(earned) / 2)
    figures = {one.name: one.figure() for one in result.sections() if one.figure}
    drawn = figures["head_to_head"].axes[0].images[0].get_array()
    assert drawn[0, 1] == result.head_to_head["schell", "greedy"].value


def test_twins_are_not_told_apart():
    result = tournament(Player("schell", name="a"), Player("schell", name="b"), games=100, **ALONE)
    assert "not clearly above" in result.findings[0]
    assert result.ratings["a"].low < 0 < result.ratings["a"].high


@pytest.mark.slow
def test_a_grid_against_one_opponent(criblab, plugin):
    mine, options = plugin(playing("pass")), ["-n", 20, "--workers", 1, "--json"]
    found = criblab("tournament", mine, "--grid", "slot=0..1", "--against", "schell", *options).json
    assert sorted(found["players"]) == ["mine.py(slot=0)", "mine.py(slot=1)", "schell"]
    assert found["games"] == 40
    assert found["ratings"][found["players"].index("schell")]["value"] == 0
    assert criblab(*shlex.split(found["command"])[1:], "--json").json == found


@pytest.mark.parametrize(
    ("options", "opponent"),
    [
        ("--overlook 0.1", Player("schell", overlook=0.1)),
        ("--overlook 0.1,0.1,0.3 --notice 1,1,0.5", Player("schell", overlook=0.3, notice=0.5)),
        (
            "--overlook 0.1,0.1,0 --name folk --name greedy --name Coach",
            Player("schell", name="Coach"),
        ),
    ],
)
def test_names_and_rates_reach_the_opponent(criblab, options, opponent):
    line = "tournament folk greedy --against schell --set muggins=true -n 40 --seed 1 --json"
    found = criblab(*line.split(), *options.split()).json
    field = Player("folk", overlook=0.1), Player("greedy", overlook=0.1)
    wanted = tournament(*field, against=opponent, rules=Rules(muggins=True), games=40, seed=1)
    assert found == wanted.to_json()
    assert criblab(*shlex.split(found["command"])[1:], "--json").json == found


def test_resuming_gives_the_unbroken_result(here):
    def interrupt(done, planned):
        raise KeyboardInterrupt

    field = "schell", "greedy", "folk"
    with pytest.raises(Interrupted) as stop:
        tournament(*field, games=5000, out="run", progress=interrupt, **ALONE)
    assert set(stop.value.result.ratings) == {"schell", "greedy"}
    assert "Partial run" in str(open_run("run"))
    assert resume("run", workers=1).to_json() == tournament(*field, games=5000, **ALONE).to_json()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("schell", "not 1"),
        ("schell --against schell", "not 1"),
        ("schell greedy schell", "schell is entered twice"),
        ("schell greedy --grid risk=", "no values"),
        ("schell greedy --grid risk", "--grid takes"),
        ("schell greedy --rules four", "two sides"),
        ("schell missing.py", "no plugin file"),
    ],
)
def test_bad_input_is_named(criblab, arguments, said):
    ran = criblab("tournament", *arguments.split())
    assert (ran.status, said in ran.err) == (2, True)


@pytest.mark.slow
def test_keep_going_gives_the_table_of_those_that_work(plugin, monkeypatch):
    monkeypatch.setattr(isolation, "GRACE", 1.0)
    # No trial deal has this number and these scores, so it gets past the preflight.
    late = "if view.game == 150 and view.scores_at_deal == (0, 0): os._exit(0)"
    stubborn = "while True:\n                try: time.sleep(9)\n                except: pass"
    faults = {
        "imports.py": (playing("pass", "import nothing_here"), "ModuleNotFoundError"),
        "loops.py": (playing("while True: pass"), "time limit"),
        "asks.py": (playing("input()"), "EOFError"),
        "exits.py": (playing("sys.exit()"), "SystemExit"),
        "dice.py": (playing("slot = random.Random().randrange(4)"), "random numbers"),
        "stubborn.py": (playing(stubborn), "had to be killed"),
        "late.py": (playing(late), "os._exit"),
    }
    sound = [plugin(playing("pass")), "schell"]
    files = [plugin(source, name) for name, (source, _) in faults.items()]
    result = tournament(*files, *sound, games=200, keep_going=True, time_limit=0.3, **ALONE)
    assert result.dropped.keys() == faults.keys()
    assert "late.py" in result.run.state["dropped"]
    for name, (_, why) in faults.items():
        assert why in result.dropped[name]
        assert any(note.startswith(f"Dropped {name}: ") for note in result.notes)
    assert result.ratings == tournament(*sound, games=200, **ALONE).ratings


@pytest.mark.slow
def test_check_names_the_trial_that_each_plugin_fails(plugin):
    stateful = """
        class Mine:
            def discard(self, view):
                self.low = view.hand[0].rank
                return view.hand[:2]

            def play(self, view):
                return view.legal[self.low % len(view.legal)]
    """
    sources = [
        (playing("pass"), None),
        (playing("slot = random.randrange(4)"), None),
        ("def (", "loading"),
        (playing("return view.hand[-1]"), "legality"),
        (playing("slot = random.Random().randrange(4)"), "reproducibility"),
        (playing("slot = hash((os.getpid(), view.count)) >> 8"), "reproducibility"),
        (stateful, "hidden state"),
    ]
    found = check(*(plugin(source, f"p{k}.py") for k, (source, _) in enumerate(sources)), games=20)
    assert [one.failed for one in found] == [trial for _, trial in sources]
    assert (found[0].ok, found[0].games) == (True, 20)
    assert str(found[0]).startswith("ok      p0.py: 20 legal games")


def test_check_fails_the_command_when_a_plugin_fails(criblab):
    ran = criblab("check", "missing.py")
    assert (ran.status, "FAILED  missing.py: loading" in ran.out) == (1, True)
