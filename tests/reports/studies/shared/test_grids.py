from itertools import count
from types import ModuleType

import pytest

from criblab.reports import sweep, tournament
from criblab.reports.studies.shared.grids import grid_players, parse_values
from criblab.reports.studies.shared.parameters import with_parameters
from criblab.sim import InputError, Player


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0,0.5,1", [0, 0.5, 1]),
        ("1..3", [1, 2, 3]),
        ("0..0.3:0.1", [0.0, 0.1, 0.2, 0.3]),
        ("3:-3:-3", [3, 0, -3]),
        ("bold, true, (1, 2), 'a,b'", ["bold", True, (1, 2), "a,b"]),
    ],
)
def test_values_are_read_exactly(text, values):
    assert repr(parse_values(text)) == repr(values)


@pytest.mark.parametrize("text", ["", " , ", "3..1", "0..1:0", "1..1000000", "1..x"])
def test_values_that_make_no_grid_are_refused(text):
    with pytest.raises(InputError):
        parse_values(text)


def test_parameters_join_those_already_written(plugin):
    plugin("")
    assert with_parameters("mine.py:Bold(a=1, b=2)", b=3) == "mine.py:Bold(a=1, b=3)"
    assert with_parameters("schell+mine.py", a=1) == "schell+mine.py(a=1)"
    with pytest.raises(InputError, match="half"):
        with_parameters("schell+greedy", a=1)


def test_a_class_is_made_at_every_combination():
    class Bold:
        def __init__(self, a, b):
            self.values = a, b

    players = grid_players(Player(Bold, overlook=0.1), {"a": "1,2", "b": [0.5]})
    assert [(p.name, p.strategy.values, p.overlook) for p in players] == [
        ("Bold(a=1, b=0.5)", (1, 0.5), 0.1),
        ("Bold(a=2, b=0.5)", (2, 0.5), 0.1),
    ]


def test_a_grid_past_the_limit_is_refused_before_a_player_is_made():
    class Never:
        def __init__(self, a, b):
            raise AssertionError

    with pytest.raises(InputError, match="1,000,000 combinations: 1,000 at most"):
        tournament(Never, grid={"a": "1..1000", "b": "1..1000"})
    for endless in range(10**15), count(), "1..1000," * 10_000:
        with pytest.raises(InputError, match="1,000 at most"):
            tournament(Never, grid={"a": endless, "b": [1]})
        with pytest.raises(InputError, match="1,000 at most"):
            sweep("schell", over="target", values=endless)


def test_an_object_is_made_again_and_functions_are_given_their_values():
    class Bold:
        def __init__(self, a=1, b=2):
            self.a, self.b, self.total = a, b, a + b

        def play(self, view, c=3):
            return self.total, c

    def play(view, c=3):
        return c

    given = Bold(b=5)
    assert with_parameters(given, a=2).strategy.play(None) == (7, 3)
    assert with_parameters(given, a=2, c=4).strategy.play(None) == (7, 4)
    assert given.play(None) == (6, 3)
    assert with_parameters(("schell", play), c=4).strategy[1](None) == 4
    module = ModuleType("mine")
    module.play, module.base = play, "schell"
    made = with_parameters(module, c=4)
    assert (made.name, made.strategy.play(None), made.strategy.base) == ("mine(c=4)", 4, "schell")
    with pytest.raises(InputError, match="'d'"):
        with_parameters(given, d=1)
