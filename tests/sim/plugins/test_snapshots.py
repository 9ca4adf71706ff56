"""A run plays the code that it began with, and each entrant has modules of its own."""

import importlib
import pickle
import sys

import pytest

from criblab.reports import compare, match, resume, tournament
from criblab.sim import InputError, replay
from criblab.sim.plugins import recipes
from criblab.sim.plugins.players import enter
from criblab.sim.plugins.setups import make_setup
from criblab.sim.running.preflight import preflight

THROW = "def discard(view):\n    return view.hand[:2]\n"
HIGH = THROW + "def play(view):\n    return view.legal[-1]\n"
LATE = THROW + "def play(view):\n    {}\n    return helpers.play(view)\n"
CLASS = """
class Bot:
    def discard(self, view):
        return view.hand[:2]
    def play(self, view):
        {}
        return helpers.play(view)
"""
ON_PATH = "import os, sys\nsys.path.insert(0, os.path.join(os.path.dirname(__file__), 'lib'))\n"
# Ways to reach a file that holds HIGH: the player, that file, and the others.
WAYS = {
    "itself": ("mine.py", "mine.py", {}),
    "sibling": ("mine.py", "helpers.py", {"mine.py": "from helpers import *"}),
    "late": ("mine.py", "helpers.py", {"mine.py": LATE.format("import helpers")}),
    "by name": (
        "mine.py",
        "helpers.py",
        {"mine.py": LATE.format("import importlib; helpers = importlib.import_module('helpers')")},
    ),
    "sys.path": ("mine.py", "lib/helpers.py", {"mine.py": ON_PATH + LATE.format("import helpers")}),
    "asked": (
        "mine.py",
        "other.py",
        {"mine.py": THROW + "def play(view):\n    return view.ask('other.py')"},
    ),
    "parameter": (
        "mine.py(whom='other.py')",
        "other.py",
        {"mine.py": THROW + "def play(view, whom):\n    return view.ask(whom)"},
    ),
    "base": ("mine.py", "other.py", {"mine.py": "base = 'other.py'\n" + THROW}),
    "module": (
        "club.mod:Bot",
        "club/helpers.py",
        {"club/mod.py": CLASS.format("from club import helpers")},
    ),
    "package": (
        "far/pkg/agents.py:Bot",
        "far/pkg/helpers.py",
        {
            "far/pkg/__init__.py": "from pkg.agents import Bot",
            "far/pkg/agents.py": "from pkg.cards import x" + CLASS.format("from . import helpers"),
            "far/pkg/cards.py": "x = 1",
        },
    ),
    "bare package": (
        "v1.2/pkg/bots/agents.py",
        "v1.2/pkg/helpers.py",
        {
            "v1.2/pkg/bots/agents.py": "import pkg.cards\nfrom ..cards import x\n"
            "assert x is pkg.cards.x" + CLASS.format("from .. import helpers"),
            "v1.2/pkg/cards.py": "x = object()",
        },
    ),
}


def games_of(*players):
    return [record["deals"] for record in replay([*players, "greedy"][:2], range(3), seed=1)]


def write(way, here, folder="."):
    player, file, others = WAYS[way]
    for name, source in (others | {file: HIGH}).items():
        (here / folder / name).parent.mkdir(parents=True, exist_ok=True)
        (here / folder / name).write_text(source)
    return player, here / folder / file


def probed(player):
    preflight(setup := make_setup([player, "greedy"]), seconds=0.001)
    return setup.players[0]


def sent(entrant):
    """The entrant's strategy, as a process that has not yet loaded it would build it."""
    pickled = pickle.dumps(entrant.recipe)
    del recipes._by_token[entrant.recipe.token]
    return pickle.loads(pickled).strategy()


@pytest.fixture(autouse=True)
def own_import_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    recipes.forget(list(recipes._kept_in_worker))
    for name in "helpers", "my_bots":
        sys.modules.pop(name, None)


@pytest.mark.slow
@pytest.mark.parametrize("way", WAYS)
def test_a_player_is_its_files_as_they_were_when_it_was_entered(way, here, plugin):
    wanted, (player, file) = games_of(plugin(HIGH, "high.py")), write(way, here)
    entrant = probed(player)
    file.write_text(HIGH.replace("-1", "0"))
    assert games_of(player) != wanted
    assert probed(player).full_fingerprint != entrant.full_fingerprint
    file.unlink()
    assert games_of(sent(entrant)) == games_of(entrant.strategy()) == wanted
    file.write_text(HIGH)
    assert probed(player).full_fingerprint == entrant.full_fingerprint
    assert not {"helpers", "pkg", "club"} & sys.modules.keys()


@pytest.mark.slow
@pytest.mark.parametrize("keep_going", [False, True])
def test_workers_play_the_code_that_the_run_began_with(keep_going, here):
    ways = [way for way in WAYS if way != "module"]
    written = [write(way, here, way) for way in ways] + [write("module", here)]
    players = [f"{way}/{player}" for way, (player, _) in zip(ways, written, strict=False)]

    def edit(*_):
        for _, file in written:
            file.write_text("raise ValueError('edited')")

    def play(**options):
        field = *players, written[-1][0]
        return tournament(*field, against="greedy", games=60, seed=1, **options)

    wanted = play(workers=1).to_json()
    got = play(workers=2, keep_going=keep_going, progress=edit).to_json()
    assert not got["dropped"]
    assert (got["win_rate"], got["players"]) == (wanted["win_rate"], wanted["players"])


@pytest.mark.slow
def test_the_halves_of_a_comparison_are_the_code_that_it_began_with(here, plugin):
    def play(**options):
        return compare(plugin(HIGH), "greedy", seed=1, split=True, workers=1, **options).to_json()

    assert play(progress=lambda *_: plugin("raise ValueError('edited')")) == play()


MY_BOTS = "SLOT = -1\n" + CLASS.format("import helpers").replace("[:2]", "[:2][::SLOT]")


def imported(plugin, here):
    plugin(HIGH, "helpers.py")
    plugin(MY_BOTS, "my_bots.py")
    sys.path.append(str(here))
    return importlib.import_module("my_bots")


def test_an_objects_own_modules_go_with_it(plugin, here):
    my_bots = imported(plugin, here)
    my_bots.SLOT = 1
    [entrant] = enter([my_bots.Bot()])
    wanted = games_of(entrant.strategy())
    for name in "helpers", "my_bots":
        plugin("raise ValueError('edited')", f"{name}.py")
    entrant.recipe.pickled()
    del sys.modules["helpers"], sys.modules["my_bots"]
    assert games_of(sent(entrant)) == wanted


@pytest.mark.parametrize(
    ("top", "late", "helpers"),
    [
        ("", "import helpers", "helpers.py"),
        ("", "from . import helpers", "helpers.py"),
        ("import importlib", "helpers = importlib.import_module('help' + 'ers')", "helpers.py"),
        (ON_PATH, "import helpers", "lib/helpers.py"),
    ],
)
def test_two_entrants_from_one_file_share_no_module(top, late, helpers, plugin):
    plugin("k = None", helpers)
    plugin(f"""{top}
class Bot:
    def __init__(self, k):
        self.k = k
    def prepare(self, rules):
        {late}
        helpers.k = self.k
    def discard(self, view):
        return view.hand[:2]
    def play(self, view):
        {late}
        return view.legal[helpers.k]
""")
    apart = plugin(HIGH.replace("-1", "0"), "low.py"), plugin(HIGH, "high.py")
    assert games_of("mine.py(k=0)", "mine.py(k=-1)") == games_of(*apart)


def test_a_pickled_model_finds_its_class_in_a_sibling(plugin, here):
    plugin("class Model:\n    slot = -1", "bots/helpers.py")
    (here / "bots/model.pkl").write_bytes(b"chelpers\nModel\n)R.")
    loads = """
import pathlib, pickle, helpers
model = pickle.loads((pathlib.Path(__file__).parent / "model.pkl").read_bytes())
assert type(model) is helpers.Model
"""
    assert games_of(plugin(loads + HIGH, "bots/mine.py")) == games_of(plugin(HIGH))
    assert "helpers" not in sys.modules


def test_a_folder_that_is_named_after_an_editable_install_does_not_hide_it(plugin, monkeypatch):
    class Editable:
        def find_spec(self, name, path=None, target=None):
            return importlib.util.spec_from_file_location(name, file) if name == "my_bots" else None

    file = plugin(HIGH, "my_bots/src/my_bots.py")
    monkeypatch.setattr(sys, "meta_path", [*sys.meta_path, Editable()])
    assert games_of(plugin("from my_bots import *", "my_bots/trials/mine.py")) == games_of(file)


def test_a_package_is_not_run_for_a_file_that_does_not_use_it(plugin):
    plugin("import not_installed", "pkg/__init__.py")
    assert games_of(plugin(HIGH, "pkg/agents.py")) == games_of(plugin(HIGH))


@pytest.mark.parametrize(
    ("player", "cause"),
    [
        ("pkg/agents.py", "No module named 'pkg.crads'\n  at pkg/agents.py, line 1"),
        ("pkg.agent:Bot", "There is no module pkg.agent in"),
    ],
)
def test_a_missing_part_of_a_package_is_named(player, cause, plugin):
    plugin("from pkg.crads import x", "pkg/agents.py")
    with pytest.raises(InputError, match=cause):
        games_of(player)


@pytest.mark.slow
def test_a_package_resumes_from_another_folder(here, monkeypatch):
    player, _ = write("package", here)
    match(player, "greedy", games=4, seed=1, out="run")
    monkeypatch.chdir("far/pkg")
    assert resume(here / "run", 8).games == 8
