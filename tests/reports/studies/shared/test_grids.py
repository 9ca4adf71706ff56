import pytest

from criblab.reports.studies.shared.grids import grid_players, parse_values, with_parameters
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
