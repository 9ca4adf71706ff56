"""What the releases promised, as lists of facts that later code may add to.

tests/data/release-1 has games and stored runs, which hold for good. tests/data/release-2 has the
interface, as far as that release's manual, API reference and `--help` show it. Neither is ever
regenerated from later code. When a test here fails, fix the code. Delete a fact of the interface
only for a deliberate break, which has its upgrade step in the changelog.
"""

import json
from ast import literal_eval
from collections.abc import Mapping
from pathlib import Path

DATA = Path(__file__).parents[1] / "data/release-1"
PLAYERS = ["random", "greedy", "schell", "folk", "expert", "champion"]
PRESETS = {"standard": 2, "short": 2, "pub": 2, "three": 3, "four": 4, "partners": 4}  # seats


def released(file, subject):
    [path] = DATA.parent.glob(f"release-*/{file}.json")
    return json.loads(path.read_text("utf-8"))[subject]


def eased(fact, facts):
    """Whether an argument that was required now has a default, which breaks no call."""
    name, requires, then = fact.partition(" requires ")
    if not requires:
        return fact.endswith(")") and any(one.startswith(f"{fact[:-1]}=") for one in facts)
    now = [one.partition(requires)[2] for one in facts if one.startswith(name + requires)]
    return any(set(literal_eval(one)) < set(literal_eval(then)) for one in now)


def hold(file, subject, facts):
    """Fail unless all that was true of `subject` in the release is among today's `facts`."""
    facts = set(facts)
    lost = sorted(one for one in set(released(file, subject)) - facts if not eased(one, facts))
    assert not lost, f"{subject} has lost or changed:\n" + "\n".join(lost)


def as_released(player):
    """The name by which today's code knows a built-in player of the first release."""
    return "champion(revision=1)" if player == "champion" else player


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
