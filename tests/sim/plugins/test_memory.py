"""`view.memory` lasts from the throw to the play, however a strategy was put together."""

import subprocess
import sys
from functools import partial

import pytest

from criblab.sim import replay

REMEMBERS = """
def discard(view):
    view.memory["high"] = view.hand[0].rank % 2
    return view.hand[:2]
def play(view):
    return (max if view.memory["high"] else min)(view.legal)
"""


def discard(view):
    view.memory["high"] = view.hand[0].rank % 2
    return view.hand[:2]


def play(view):
    return (max if view.memory["high"] else min)(view.legal)


class Remembers:
    def discard(self, view):
        return discard(view)

    def play(self, view):
        return play(view)


class Asks:
    def __init__(self, adviser):
        self.adviser = adviser

    def discard(self, view):
        return view.ask(self.adviser)

    def play(self, view):
        assert not view.memory, "an adviser's memory is its own"
        return view.ask(self.adviser)


def games_of(player):
    return [record["deals"] for record in replay([player, "greedy"], range(4), seed=1)]


ONE = Remembers()


@pytest.mark.slow
@pytest.mark.parametrize(
    "player",
    [
        (discard, play),
        (partial(discard), lambda view: play(view)),
        (ONE, ONE),
        (ONE.discard, ONE.play),
        "mine.py+mine.py",
        "mine.py:discard+mine.py:play",
        Asks(ONE),
        Asks(Remembers),
        Asks("mine.py"),
        Asks((discard, play)),
    ],
)
def test_the_play_remembers_the_throw(player, plugin):
    plugin(REMEMBERS)
    assert games_of(player) == games_of(Remembers())


def test_two_plugins_in_one_player_keep_their_memories_apart(plugin):
    plugin(REMEMBERS)
    plugin("def play(view):\n    assert not view.memory\n    return view.legal[0]", "other.py")
    assert len(games_of("mine.py+other.py")) == 4


@pytest.mark.slow
def test_a_notebooks_functions_remember_in_workers_too():
    notebook = f"""{REMEMBERS}
import __main__
from criblab.reports import match
players = ((discard, play), 1), ((discard, play), 2), (__main__, 2)
rates = [match(one, "greedy", games=6000, seed=1, workers=n).win_rate for one, n in players]
assert rates[0] == rates[1] == rates[2]
"""
    ran = subprocess.run([sys.executable, "-"], input=notebook, text=True, capture_output=True)
    assert ran.returncode == 0, ran.stderr
