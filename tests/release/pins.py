"""What release 1.0 promised, as lists of facts that later code may add to but never take from.

The data in tests/data/release-1 is the release's own, and must never be regenerated from later
code. When a test in this folder fails, mend the code: the tests and their data stay as they are.
"""

import inspect
import json
from collections.abc import Mapping
from pathlib import Path

from criblab.strategies import Champion

DATA = Path(__file__).parents[1] / "data/release-1"
PLAYERS = ["random", "greedy", "schell", "folk", "expert", "champion"]
PRESETS = {"standard": 2, "short": 2, "pub": 2, "three": 3, "four": 4, "partners": 4}  # seats


def released(file, subject):
    return json.loads((DATA / f"{file}.json").read_text("utf-8"))[subject]


def hold(file, subject, facts):
    """Fail unless all that was true of `subject` in the release is among today's `facts`."""
    lost = sorted(set(released(file, subject)) - set(facts))
    assert not lost, f"{subject} has lost or changed:\n" + "\n".join(lost)


def as_released(player):
    """The name by which today's code knows a built-in player of the release."""
    revised = player == "champion" and "revision" in inspect.signature(Champion).parameters
    return "champion(revision=1)" if revised else player


def shape(value, path="$"):
    """The key paths in some JSON, and the type at each. A null promises only its key."""
    yield path
    if isinstance(value, Mapping):
        yield f"{path}: object"
        for key, item in value.items():
            yield from shape(item, f"{path}.{key}")
    elif isinstance(value, list | tuple):
        yield f"{path}: array"
        for item in value:
            yield from shape(item, f"{path}[]")
    elif isinstance(value, bool):
        yield f"{path}: boolean"
    elif isinstance(value, int):
        yield from (f"{path}: number", f"{path}: integer")
    elif isinstance(value, float):
        yield f"{path}: number"
    elif isinstance(value, str):
        yield f"{path}: string"
