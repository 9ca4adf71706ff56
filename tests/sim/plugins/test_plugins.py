import json
import shlex
import subprocess
import sys

import pytest

from criblab.reports import match
from criblab.sim import InputError, PlayerChanged, load_strategy, replay

DISCARD = "def discard(view):\n    return view.hand[:view.to_discard]\n"
PLAY = "def play(view):\n    return max(view.legal)\n"
CLASSES = """
    class Careful:
        def __init__(self, risk=0.0, high=True):
            self.high = high
        def discard(self, view):
            return view.hand[:2]
        def play(self, view):
            return (max if self.high else min)(view.legal)
"""
BATCH = """
import numpy as np
from criblab.sim import BatchStrategy
class Mine(BatchStrategy):
    def discard(self, view):
        return {discard}
    def play(self, view):
        return {play}
"""
GOOD = {"discard": "np.tile([0, 1], (len(view), 1))", "play": "view.legal.argmax(axis=1)"}
NOISY = "(view.legal * (1 + np.random.rand(len(view), 4)))"


def games_of(player):
    return [record["deals"] for record in replay([player, "greedy"], range(4), seed=1)]


@pytest.mark.parametrize(
    "name",
    [
        "strategies.py",
        "Smith (1).py",
        "random.py",
        "a+b.py",
        "a folder/v1.2.py",
        "策略.py",
        "MINE.PY",
    ],
)
def test_files_with_any_name_load(name, plugin):
    source = f"import random\nassert random.Random\n{DISCARD}{PLAY}"
    assert games_of(plugin(source, name)) == games_of(plugin(DISCARD + PLAY, "plain.py"))
    assert games_of(f"{name}+greedy") == games_of("plain.py+greedy")


def test_two_files_of_one_name_keep_their_own_siblings(plugin):
    for folder, choose in ("a", "max"), ("b", "min"):
        plugin(f"choose = {choose}", f"{folder}/deep/inner.py")
        plugin("from deep.inner import choose", f"{folder}/helpers.py")
        late = "def play(view):\n    import helpers\n    return helpers.choose(view.legal)\n"
        plugin(DISCARD + late, f"{folder}/strategy.py")
    plugin(CLASSES, "both.py")
    wanted = replay(["both.py", "both.py(high=False)"], range(4), seed=1)
    got = replay(["a/strategy.py", "b/strategy.py"], range(4), seed=1)
    assert [record["deals"] for record in got] == [record["deals"] for record in wanted]
    assert "helpers" not in sys.modules


def test_every_way_to_name_a_player(plugin, here):
    wanted = games_of(plugin(DISCARD + PLAY))
    plugin(CLASSES, "club_pkg/mod.py")
    plugin(DISCARD, "throws.py")
    plugin("def play(view, pick=0):\n    return view.legal[pick]\n", "pegs.py")
    specs = ["club_pkg/mod.py", "club_pkg/mod.py:Careful(risk=1e+3)", "club_pkg.mod:Careful(0.3)"]
    specs += [
        "throws.py+pegs.py(pick=-1)",
        here / "mine.py",
        ("throws.py", lambda view: max(view.legal)),
    ]
    for spec in [*specs, load_strategy("mine.py")]:
        assert games_of(spec) == wanted


def test_a_third_party_entry_point(plugin, here, monkeypatch, criblab):
    plugin(f'"""From the club."""\n{DISCARD}{PLAY}', "club_player.py")
    plugin("Name: club\nVersion: 1\n", "club-1.dist-info/METADATA")
    plugin(
        "[criblab.strategies]\nleague = club_player\nbroken = no_such\n",
        "club-1.dist-info/entry_points.txt",
    )
    monkeypatch.syspath_prepend(here)
    assert games_of("league") == games_of("club_player.py")
    listed = criblab("strategies", "--json").json
    assert listed["league"] == "From the club."
    assert "failed to load" in listed["broken"]


@pytest.mark.parametrize(
    ("source", "spec", "cause"),
    [
        ("", "shcell", "Did you mean 'schell'"),
        ("", "greedy+shcell", "Did you mean 'schell'"),
        ("", "mine", "Did you mean 'mine.py'"),
        ("", "other.py", "no plugin file other.py"),
        ("", ".", ". is a folder"),
        ("", "home.csv", "no plugin file or module home.csv"),
        ("", ".mine", "Cannot read the player '.mine'"),
        ("x = 1\ndef discard(view:\n", "mine.py", "mine.py, line 2"),
        (
            "\nx = 1\nimport no_such_module",
            "mine.py",
            "No module named 'no_such_module'\n  at mine.py, line 2",
        ),
        ("import sys\nsys.exit(3)", "mine.py", "SystemExit"),
        (DISCARD, "mine.py", "no function play(view)"),
        (CLASSES, "mine.py:Carefull", "It has: Careful"),
        (CLASSES, "mine.py:Careful(rsk=1)", "rsk"),
        (CLASSES, "mine.py:Careful(risk=print(1))", "plain value"),
        (
            CLASSES + CLASSES.replace("Careful", "Bold"),
            "mine.py",
            "mine.py:Careful or mine.py:Bold",
        ),
        (DISCARD + PLAY, "mine.py(risk=1)", "takes no parameters"),
        ("", "schell(risk=1)", "takes no arguments"),
        (
            DISCARD + PLAY + "def prepare(rules):\n    raise ValueError('only to 61')",
            "mine.py",
            "cannot play standard: ValueError: only to 61",
        ),
    ],
)
def test_a_player_that_cannot_be_loaded_is_bad_input(source, spec, cause, plugin, criblab):
    plugin(source)
    ran = criblab("match", spec, "greedy", "--games", 10)
    assert (ran.status, ran.out) == (2, "")
    assert cause in ran.err
    assert "Traceback" not in ran.err


def plain(discard="view.hand[:2]", play="view.legal[0]"):
    return f"def discard(view):\n    return {discard}\ndef play(view):\n    return {play}\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "cause", "line"),
    [
        (plain(play="1 / (view.game != 333) and view.legal[0]"), "ZeroDivisionError", 4),
        (plain(play="view.hand[-1]"), "but the legal cards are", 3),
        (plain(play="view.starter"), "but the legal cards are", 3),
        (plain(play="None"), "is a `return` missing", 3),
        (plain(play="0"), "returned 0, where a card", 3),
        (plain(play="view.legl"), "Did you mean 'legal'", 4),
        (plain(play="exit(1)"), "SystemExit", 4),
        (plain(play="view.ask('schell', among=[])"), "legal cards", 4),
        (plain(play="view.ask('shcell')"), "Did you mean 'schell'", 4),
        (plain(discard="view.hand[:3]"), "2 card(s) to throw", 1),
        (plain(discard="view.hand[0]"), "2 card(s) to throw", 1),
        (plain(discard="[view.hand[0]] * 2"), "2 different cards", 1),
        (plain(discard="(1 / 0 for card in view.hand)"), "ZeroDivisionError", 2),
        (
            BATCH.format(**GOOD | {"play": "np.zeros(len(view), int)"}),
            "slot 0, which is not legal",
            6,
        ),
        (BATCH.format(**GOOD | {"play": GOOD["play"] + " + 256"}), "not legal", 6),
        (BATCH.format(**GOOD | {"play": GOOD["play"] + " * 1.0"}), "returned float64", 6),
        (BATCH.format(**GOOD | {"play": "view.legal"}), "returned bool shaped", 6),
        (
            BATCH.format(**GOOD | {"play": GOOD["play"] + " + 0 // int(333 not in view.game)"}),
            "ZeroDivisionError",
            7,
        ),
        (
            BATCH.format(**GOOD | {"discard": "np.ones((len(view), 2), int)"}),
            "2 different slots",
            4,
        ),
        (BATCH.format(**GOOD | {"discard": "np.tile([0, -1], (len(view), 1))"}), "from 0 to 5", 4),
        (BATCH.format(**GOOD | {"discard": "view.hand.sort()"}), "read-only", 5),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_failure_names_its_line_its_cards_and_a_command_that_repeats_it(
    source, cause, line, plugin, criblab
):
    ran = criblab(
        "match", "greedy", plugin(source, "my plugin.py"), "--games", 400, "--seed", 1, "--json"
    )
    assert (ran.status, ran.out) == (1, "")
    for part in cause, f"my plugin.py, line {line}", ": hand ":
        assert part in ran.err
    again = criblab(*shlex.split(ran.err.rpartition("to see it again: criblab ")[2]))
    assert (again.status, again.err.splitlines()[-3:]) == (1, ran.err.splitlines()[-3:])


@pytest.mark.slow
def test_the_same_failure_is_reported_by_workers(plugin, criblab):
    plugin(plain(play="1 / (view.game != 2500) and view.legal[0]"))
    here, away = (
        criblab("match", "mine.py", "greedy", "-n", 3000, "--seed", 1, "--workers", w)
        for w in (1, 2)
    )
    assert (away.status, away.err) == (1, here.err)
    assert "game 2500" in away.err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "advice"),
    [
        (BATCH.format(**GOOD | {"play": NOISY + ".argmax(axis=1)"}), r"view.random\(\)"),
        (BATCH.format(**GOOD | {"play": f"({NOISY} > 0).argmax(axis=1)"}), r"view.random\(\)"),
        ("import random\ndef prepare(rules):\n    random.random()\n" + plain(), "fixed seed"),
        (
            "import random\nown = random.Random()\n" + plain(play="own.choice(view.legal)"),
            "view.rng",
        ),
        (
            """
            class Forgetful:
                def discard(self, view):
                    self.thrown = view.hand[-2:]
                    return self.thrown
                def play(self, view):
                    return view.legal[self.thrown[0].rank % len(view.legal)]
            """,
            "keep state in view.memory",
        ),
    ],
)
def test_state_and_outside_randomness_are_caught_before_the_run(source, advice, plugin, here):
    with pytest.raises(InputError, match=f"mine.py .*{advice}"):
        match("greedy", plugin(source), games=10, seed=1, out="run")
    assert not (here / "run/manifest.json").exists()


def test_the_views_own_randomness_is_reproducible(plugin):
    plugin(plain("view.rng.sample(view.hand, 2)", "view.rng.choice(view.legal)"))
    assert match("mine.py", "greedy", games=20, seed=1).games == 20
    assert games_of("mine.py")[3] == replay(["mine.py", "greedy"], 3, seed=1)[0]["deals"]


def test_handing_on_every_decision_is_the_same_as_the_strategy_itself(plugin):
    plugin(plain("view.hand[-2:]"), "other.py")
    for other in "schell", "random", "other.py":
        plugin(plain(f"view.ask({other!r}, among=view.throws)", f"view.ask({other!r})"))
        assert games_of("mine.py") == games_of(other)


def test_a_time_limit_stops_a_loop(plugin, criblab):
    plugin(
        DISCARD
        + "def play(view):\n    while view.game == 30:\n        pass\n    return view.legal[0]"
    )
    ran = criblab("match", "mine.py", "greedy", "-n", 40, "--time-limit", 0.5)
    assert ran.status == 1
    assert "time limit of 0.5 s" in ran.err
    assert "game 30" in ran.err


@pytest.mark.slow
def test_printing_does_not_spoil_json(plugin):
    noisy = "import atexit, os\nprint('hello')\natexit.register(print, 'bye')\n"
    plugin(noisy + plain(discard="(print('hm'), os.write(1, b'raw'), view.hand[:2])[2]"))
    command = [sys.executable, "-m", "criblab.scripts", "match", "mine.py", "greedy", "-n", "40"]
    ran = subprocess.run(
        [*command, "--workers", "2", "--json"], capture_output=True, text=True, check=True
    )
    assert json.loads(ran.stdout)["games"] == 40
    assert "hello" in ran.stderr


@pytest.mark.parametrize("edited", ["mine.py", "helpers.py"])
def test_replay_says_when_a_player_has_changed(edited, plugin, here, criblab):
    plugin("unused = 1", "helpers.py")
    match(plugin("import helpers\n" + plain()), "greedy", games=10, seed=1, out="run")
    assert criblab("replay", "run").err == ""
    (here / edited).write_text((here / edited).read_text() + "\nmore = 2\n")
    assert "mine.py has changed" in criblab("replay", "run").err
    with pytest.warns(PlayerChanged):
        replay("run", 5)


HALVES = """
    import functools, types
    def low(view, skip=0):
        return view.hand[skip : skip + 2]
    def wrapped(*arguments):
        return low(*arguments)
    bound = functools.partial(low, skip=0)
    def make(skip=0):
        return types.SimpleNamespace(discard=functools.partial(low, skip=skip))
"""


@pytest.mark.parametrize("half", ["low", "low(skip=0)", "wrapped", "bound", "make", "make(0)"])
def test_half_a_player_is_a_function_of_the_view_or_a_factory(half, plugin):
    plugin(HALVES, "halves.py")
    assert games_of(f"halves.py:{half}+schell") == games_of(f"{plugin(DISCARD)}+schell")


def test_one_function_is_not_a_whole_player(plugin):
    with pytest.raises(InputError, match="is one function, and a strategy needs two"):
        load_strategy(f"{plugin(HALVES)}:low")


@pytest.mark.parametrize(
    ("source", "status"),
    [
        ("raise {}", 2),
        (DISCARD + "def play(view):\n    raise {}", 1),
        (PLAY + "def discard(view):\n    yield view.hand[0]\n    raise {}", 1),
        (BATCH.format(**GOOD).replace("return view.legal.argmax(axis=1)", "raise {}"), 1),
    ],
)
def test_all_but_ctrl_c_is_the_plugins_failure(source, status, plugin, criblab):
    def run(error):
        return criblab("match", plugin(source.format(error)), "schell", "-n", 2, "--workers", 1)

    ran = run("BaseException('a panic')")
    assert ran.status == status
    assert "BaseException: a panic\n  at mine.py, line" in ran.err
    assert run("KeyboardInterrupt").status == 130


@pytest.mark.parametrize("among", ["max(view.legal)", "str(max(view.legal))"])
def test_among_may_be_one_card_or_text(among, plugin):
    asks = plugin(f"{DISCARD}def play(view):\n    return view.ask('schell', {among})", "asks.py")
    assert games_of(asks) == games_of(plugin(DISCARD + PLAY))


def test_a_missing_module_is_not_blamed_on_a_line_of_pythons(here):
    with pytest.raises(InputError, match=r"No module named 'nowhere'$"):
        load_strategy("nowhere.at.all:Mine")


@pytest.mark.parametrize(
    ("said", "shown"), [("me is new.", "me is new."), ("I am new.", "me: I am new.")]
)
def test_a_note_names_its_player_once(said, shown, plugin, criblab):
    mine = plugin(f"{DISCARD}{PLAY}def prepare(rules):\n    return {said!r}")
    ran = criblab("match", mine, "schell", "--name", "me", "-n", 2, "--workers", 1, "--json")
    assert ran.json["notes"] == [shown]
