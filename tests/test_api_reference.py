"""Every public name is documented, its example runs, and docs/api.md says the same."""

import doctest
import inspect
import runpy
from pathlib import Path
from types import SimpleNamespace

import matplotlib.pyplot as plt
import pytest

from criblab.reports import figures

api = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[1] / "docs/write_api.py")))
PUBLIC = {
    f"{package}.{name}": thing
    for package in api.PACKAGES
    for name, thing in api.public_names(package).items()
    if api.has_docstring(thing)
}
EXAMPLES = {name: thing for name, thing in PUBLIC.items() if not api.is_figure(thing)}
EXAMPLES[figures.__name__] = figures


def test_the_reference_is_up_to_date():
    if api.PAGE.read_text("utf-8") != api.page():
        pytest.fail("docs/api.md is out of date: run `make docs`.")


@pytest.mark.slow
@pytest.mark.parametrize("name", EXAMPLES)
def test_its_examples_run(name, here):
    thing = EXAMPLES[name]
    plt.switch_backend("agg")
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    report = []
    for one in thing, *(api.members(thing).values() if inspect.isclass(thing) else ()):
        names = {"__name__": "__main__"}
        example = doctest.DocTestParser().get_doctest(one.__doc__ or "", names, name, None, 0)
        runner.run(example, out=report.append)
    plt.close("all")
    assert not runner.failures, "".join(report)


def lacks(thing):
    """What the docstring of a function or class leaves out."""
    if not thing.__doc__:
        return ["a docstring"]
    if api.is_figure(thing):
        further = [p for p in api.parameters(thing)[2:] if p.name not in ("label", "color")]
        return [one.name for one in further if f"`{one.name}`" not in thing.__doc__]
    found = {section.kind.value: section.value for section in api.sections(thing)}
    described = {
        name.strip(" *")
        for kind in ("parameters", "attributes")
        for item in found.get(kind, ())
        for name in item.name.split(",")
    }
    missing = [one.name for one in api.parameters(thing) if one.name not in described]
    if not inspect.isclass(thing):
        returns = inspect.signature(thing).return_annotation not in (None, "None")
        if returns and not found.keys() & {"returns", "yields"}:
            missing.append("Returns")
    elif issubclass(thing, api.MADE_BY_CRIBLAB) and not described and not api.members(thing):
        missing.append("Attributes")
    return missing if ">>> " in thing.__doc__ else [*missing, "Example"]


@pytest.mark.parametrize("name", PUBLIC)
def test_its_docstring_is_complete(name):
    assert lacks(PUBLIC[name]) == []


def test_an_incomplete_docstring_would_be_caught():
    def double(points, times=2) -> int:
        """Double a score.

        Args:
            points: The score.
        """

    assert lacks(double) == ["times", "Returns", "Example"]
