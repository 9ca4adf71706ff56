"""The fingerprint of a player that is a Python object."""

import os
import subprocess
import sys

import pytest

from criblab.reports import match, resume
from criblab.sim import InputError
from criblab.sim.plugins.players import enter

NOTEBOOK = """
import collections, dataclasses, enum, fractions, functools, logging, pathlib, random, threading
import types, typing
import numpy as np
from criblab.sim import Card, load_strategy

def discard(view):
    return view.hand[:2]

def play(view, panic=0):
    return view.legal[0]

class Mine:
    def __init__(self, panic=None):
        self.panic, self.lock, self.rng = panic, threading.Lock(), random.Random()
        self.log, self.me = logging.getLogger("mine"), self
    def discard(self, view):
        return view.hand[:2]
    def play(self, view):
        return view.legal[0]

@dataclasses.dataclass(frozen=True, slots=True)
class Style:
    panic: object

Mood = enum.Enum("Mood", {"CALM": 100, "WILD": 25})
"""
# Each makes `player`, with a setting that depends on X.
VALUES = [
    "X",
    "X == 100",
    "None if X == 100 else 0",
    "10**5000 + X",
    "[1, (2, {'a': {X}})]",
    "{'a', 'b', 'c', str(X)}",
    "dict.fromkeys({'a', 'b', 'c'}, X)",
    "{Style('a'), Style('b'), Style(X)}",
    "np.arange(5000) == X + 2000",
    "np.float32(X)",
    "np.array([Style(X)])",
    "Style(Style(X))",
    "Mood(X)",
    "types.SimpleNamespace(panic=X, lock=threading.Lock())",
    "collections.deque([X])",
    "collections.defaultdict(int, a=X)",
    "collections.namedtuple('Pair', 'a b')(1, X)",
    "fractions.Fraction(1, X)",
    "range(X)",
    "pathlib.Path(str(X))",
    "Card('5H' if X == 100 else '5S')",
    "max if X == 100 else min",
    "lambda: X",
    "lambda: dict(aX=1)",
    "functools.lru_cache(lambda: X)",
    "load_strategy('schell' if X == 100 else 'greedy')",
]
PLAYERS = [
    *(f"player = Mine({value})" for value in VALUES),
    "player = discard, functools.partial(play, panic=X)",
    "player = discard, (lambda panic: lambda view: play(view, panic))(X)",
    "player = discard, lambda view, panic=X: view.legal[0]",
    "player = discard, lambda view, *, panic=X: view.legal[0]",
    "player = discard, Mine(X).play",
    "Mine.panic_at = X\nplayer = Mine",
    "class Base: panic = X\nclass player(Mine, Base): pass",
    "class Child(Mine):\n    @property\n    def limit(self): return X\nplayer = Child()",
    "class Slotted:\n    __slots__ = '__a', 'b'\n    def __init__(self): self.__a = A\n"
    "    discard, play = Mine.discard, Mine.play\nA = 1\nplayer = Slotted()\n"
    "player._Slotted__a = X",
    "class Two(typing.NamedTuple):\n    a: int\n    b: int\n"
    "    discard, play = Mine.discard, Mine.play\n"
    "player = Two(1, X)",
    "PANIC = X\nplayer = discard, lambda view: [PANIC for _ in view.legal]",
    "def helper(): return X\nplayer = discard, lambda view: helper()",
    "config = types.ModuleType('config')\nconfig.panic = X\n"
    "player = discard, lambda v: config.panic",
    "player = discard, lambda view, card: card.points - X",
    "class player:\n    base = 'schell' if X == 100 else 'folk'\n"
    "    def card_worth(s, v, c): return 0",
    "class player:\n    base = Mine(X)\n    def card_worth(self, view, card): return 0",
]


def made(source, x=100, name="player"):
    cell = {"__name__": "__main__"}
    exec(NOTEBOOK + source.replace("X", str(x)), cell)
    return cell[name]


def fingerprint(player):
    return enter([player])[0].fingerprint


@pytest.mark.slow
@pytest.mark.parametrize("source", PLAYERS)
def test_every_setting_counts(source):
    assert fingerprint(made(source)) == fingerprint(made(source)) != fingerprint(made(source, 25))


def test_what_a_player_does_not_use_does_not_count():
    source = "\n" * 3 + "legal = X\nplayer = Mine()\nMine.__doc__ = 'X'"
    assert fingerprint(made(source)) == fingerprint(made(source.lstrip(), 25))


@pytest.mark.slow
def test_a_fingerprint_is_the_same_in_every_process():
    script = "from test_settings import *\nprint([fingerprint(made(one)) for one in PLAYERS])"
    for seed in "12":
        environment = os.environ | {"PYTHONHASHSEED": seed}
        command, folder = [sys.executable, "-c", script], os.path.dirname(__file__)
        printed = subprocess.check_output(command, env=environment, cwd=folder, text=True)
        assert printed.strip() == str([fingerprint(made(one)) for one in PLAYERS])


COUNTING = """
CALLS, SEEN = 0, []
class Counting(Mine):
    made = collections.Counter()
    def __init__(self, panic):
        self.panic, self.calls, self.seconds, self.cache = panic, 0, 0.0, {}
    def prepare(self, rules):
        self.target = rules.target
    @functools.cached_property
    def table(self):
        return np.zeros(3)
    def play(self, view, memo={}):
        global CALLS
        CALLS, self.calls, self.seconds = CALLS + 1, self.calls + 1, self.seconds + 0.1
        cache = self.cache
        cache[view.count] = memo[view.count] = self.last = Style(self.table)
        SEEN.append(view.count), self.made.update([view.count])
        return view.legal[-(max(view.scores) > self.panic + 1000)]
player = Counting(X)
"""


@pytest.mark.slow
def test_a_run_resumes_with_the_same_settings_however_much_the_player_has_counted(here):
    player = made(COUNTING)
    match(player, "greedy", games=4, seed=1, workers=1, out="run")
    assert player.calls > 0
    for games, again in (6, player), (8, made(COUNTING)), (10, player), (12, type(player)(100)):
        assert resume("run", games, players=[again, "greedy"], workers=1).games == games
    player.panic = 25
    for other in player, made(COUNTING, 25):
        with pytest.raises(InputError, match=r"Counting has changed.*settings"):
            resume("run", 14, players=[other, "greedy"], workers=1)
    player.panic = 100
    assert resume("run", 14, players=[player, "greedy"], workers=1).games == 14


@pytest.mark.slow
def test_a_files_parameters_count(plugin):
    plugin("def discard(view): return view.hand[:2]\ndef play(view, k): return view.legal[0]")
    match("mine.py(k=1)", "greedy", games=4, seed=1, out="run")
    with pytest.raises(InputError, match="has changed"):
        resume("run", 8, players=["mine.py(k=2)", "greedy"])
    assert resume("run", 8, players=["./mine.py(k = 1)", "greedy"]).games == 8


def test_a_file_that_an_object_asks_counts(plugin):
    source, prints = "player = discard, lambda view: view.ask('other.py')", []
    for slot in 0, -1:
        plugin(f"def play(view): return view.legal[{slot}]", "other.py")
        result = match(made(source), "greedy", games=2, seed=1, workers=1)
        prints.append(result.run.players[0].full_fingerprint)
    assert prints[0] != prints[1]
