"""pyproject.toml declares every library that the source imports, and no other."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
# The benchmark names OpenSpiel's package when it is asked for and missing.
NOT_DECLARED = {"criblab", "pyspiel"}
NOT_IMPORTED = {"psutil"}  # loky uses it when it is there.


def names(requirements):
    """Each distribution's name. `dask[distributed]` stands for `distributed`."""
    found = (re.match(r"([\w.-]+)(?:\[(distributed)\])?", one) for one in requirements)
    return {(one[2] or one[1]).lower().replace("_", "-") for one in found}


def imported():
    modules = set()
    for folder in "sim", "strategies", "reports", "scripts":
        for file in (ROOT / folder).rglob("*.py"):
            for node in ast.walk(ast.parse(file.read_text("utf-8"))):
                if isinstance(node, ast.Import):
                    modules |= {alias.name.partition(".")[0] for alias in node.names}
                elif isinstance(node, ast.ImportFrom) and not node.level:
                    modules.add(node.module.partition(".")[0])
    installed = packages_distributions()
    modules -= sys.stdlib_module_names | NOT_DECLARED
    return names(installed.get(module, [module])[0] for module in modules)


def test_the_libraries_imported_are_those_declared():
    extras = [one for name, one in PROJECT["optional-dependencies"].items() if name != "dev"]
    for_users = [*PROJECT["dependencies"], *(one for extra in extras for one in extra)]
    assert imported() == names(for_users) - NOT_IMPORTED
    assert names(one for one in for_users if ">=" in one) == names(for_users), "no lower bound"
