"""Write docs/api.md from the docstrings of the public names. `make docs` runs this."""

import inspect
import re
from collections.abc import Iterator
from importlib import import_module
from itertools import takewhile
from pathlib import Path
from typing import Any

import griffe

from criblab.reports import Result
from criblab.sim import DiscardView, PlainDiscardView, PlainPlayView, PlayView

PAGE = Path(__file__).with_name("api.md")
PACKAGES = ["criblab.reports", "criblab.sim", "criblab.strategies", "criblab.reports.figures"]
# Users only read these, so their constructors are private.
MADE_BY_CRIBLAB = (Result, DiscardView, PlayView, PlainDiscardView, PlainPlayView)
OPENING = """# API reference

`make docs` writes this page from the docstrings. Every name here
[stays stable](maintainers/design.md#what-stays-stable), and `criblab.sim.__version__` is the
release's number. A study's `**options` are the [run options](#runoptions), and for most studies
also the [experiment's](#experimentoptions)."""


def public_names(package: str) -> dict[str, Any]:
    module = import_module(package)
    return {name: getattr(module, name) for name in sorted(module.__all__, key=str.lower)}


def has_docstring(thing: Any) -> bool:
    """Whether it is a function or a class: a constant has only the docstring of its type."""
    return inspect.isclass(thing) or callable(thing)


def is_figure(thing: Any) -> bool:
    """The figures share their arguments and their example, which their module's docstring gives."""
    return thing in public_names("criblab.reports.figures").values()


def sections(thing: Any) -> list[griffe.DocstringSection]:
    return griffe.parse_google(
        griffe.Docstring(inspect.cleandoc(thing.__doc__ or "")),
        warnings=False,
        returns_multiple_items=False,
        returns_named_value=False,
    )


def parameters(thing: Any) -> list[inspect.Parameter]:
    if inspect.isclass(thing) and issubclass(thing, MADE_BY_CRIBLAB):
        return []
    try:
        return [one for one in inspect.signature(thing).parameters.values() if one.name != "self"]
    except ValueError:  # A plain exception or a TypedDict has no signature.
        return []


def _call(name: str, thing: Any) -> str:
    """The signature without its types, and with any default that has no short form left out."""
    bare = []
    for one in parameters(thing):
        short = one.default is one.empty or re.fullmatch(r"[^<]{1,24}", repr(one.default))
        bare.append(one.replace(annotation=one.empty, default=one.default if short else ...))
    return name + str(inspect.Signature(bare)).replace("=Ellipsis", "=...")


def _line(text: str) -> str:
    return " ".join(text.split())


def _markdown(thing: Any) -> Iterator[str]:
    for section in sections(thing):
        kind, value = section.kind.value, section.value
        if kind == "text":
            yield value
        elif kind in ("parameters", "other parameters", "attributes"):
            yield "Attributes:" if kind == "attributes" else "Arguments:"
            yield "\n".join(f"- `{one.name}`: {_line(one.description)}" for one in value)
        elif kind == "examples":
            yield from (f"```pycon\n{text}\n```" if ">>>" in text else text for _, text in value)
        elif kind == "admonition":
            text = value.description
            yield f"```pycon\n{text}\n```" if ">>>" in text else f"{section.title}: {text}"
        else:
            for one in value:
                error = f" `{one.annotation}`" if kind in ("raises", "warns") else ""
                yield f"{kind.capitalize()}{error}: {_line(one.description)}"


def members(kind: type) -> dict[str, Any]:
    """The public methods and properties that have a docstring, but for those of a public base."""
    public = [thing for package in PACKAGES for thing in public_names(package).values()]
    own = takewhile(lambda base: base is kind or base not in public, kind.__mro__)
    return {
        name: member.__func__ if isinstance(member, classmethod | staticmethod) else member
        for base in reversed(list(own))
        if base.__module__.startswith("criblab")
        for name, member in vars(base).items()
        if not name.startswith("_")
        and hasattr(member, "__get__")
        and member.__doc__ not in (None, type(member).__doc__)
        and name not in getattr(kind, "_fields", ())
    }


def _entry(name: str, thing: Any) -> Iterator[str]:
    yield f"### {name}"
    if not has_docstring(thing):
        keys = ", ".join(f"`{key}`" for key in thing) if isinstance(thing, dict) else ""
        yield f"A dict with the keys {keys}." if keys else f"A `{type(thing).__name__}`."
        return
    if parameters(thing) or not inspect.isclass(thing):
        yield f"`{_call(name, thing)}`"
    yield from _markdown(thing)
    if is_figure(thing):
        yield f"Study: `{thing.__module__.split('.')[3]}`."
    for member, value in members(thing).items() if inspect.isclass(thing) else ():
        yield f"#### `{name}.{_call(member, value) if callable(value) else member}`"
        yield from _markdown(value)


def page() -> str:
    index, entries = [], []
    for package in PACKAGES:
        names = public_names(package)
        index.append(f"- [`{package}`](#{package.replace('.', '')})")
        entries += [f"## {package}", *_markdown(import_module(package))]
        entries += [block for name, thing in names.items() for block in _entry(name, thing)]
    return "\n\n".join([OPENING, "\n".join(index), *entries]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
