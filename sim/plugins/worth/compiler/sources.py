"""The syntax tree of a running function, and places in its source."""

import ast
import dis
import linecache
import sys
import sysconfig
import weakref
from collections.abc import Iterator
from functools import lru_cache, partial
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from ....engine.faults import source_line

Definition = ast.FunctionDef | ast.Lambda

# These differ between a notebook's compiling of a function and ours of its whole cell.
_INCIDENTAL = ("PUSH_NULL", "NOP", "EXTENDED_ARG", "NOT_TAKEN")
_STANDARD_LIBRARY = sysconfig.get_path("stdlib")
_LIBRARIES = ("numpy", "scipy", "numba", "pandas", "polars", "sklearn", "torch", "jax")
_OURS = ("criblab.sim.", "criblab.strategies.", "criblab.reports.")
_found: dict[int, tuple[Any, Definition]] = {}  # by the id of its code, for as long as that lives


class Place(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return source_line(self.file, self.line, linecache.getline(self.file, self.line))


class Obstacle(NamedTuple):
    """A line that needs Python, and what to write instead."""

    place: Place | None
    advice: str

    def __str__(self) -> str:
        return "\n    ".join(str(part) for part in self if part)


class CannotCompile(Exception):
    """It has no advice when it only follows from an obstacle that has been noted."""

    def __init__(self, advice: str = "") -> None:
        super().__init__(advice)
        self.advice = advice


def is_users(thing: Any) -> bool:
    """Whether a function or a class is a plugin's, and not criblab's or a library's."""
    name = str(getattr(thing, "__module__", ""))
    if name.partition(".")[0] in sys.stdlib_module_names and name != "__main__":
        # A plugin may have the name of a standard module, such as `statistics.py`.
        file = getattr(sys.modules.get(name), "__file__", None)
        return file is not None and not file.startswith(_STANDARD_LIBRARY)
    return name.partition(".")[0] not in _LIBRARIES and not name.startswith(_OURS)


def definition(function: FunctionType) -> Definition:
    """The function as written. Source that no longer matches the running code is refused."""
    code = function.__code__
    if id(code) in _found:
        return _found[id(code)][1]
    nodes, codes = _parsed("".join(linecache.getlines(code.co_filename, function.__globals__)))
    for one in codes:
        is_same = one.co_firstlineno == code.co_firstlineno and _is_same(one, code)
        if is_same and (node := _defining(one, nodes)):
            _found[id(code)] = weakref.ref(code, partial(_found.pop, id(code))), node
            return node
    raise CannotCompile(
        f"The source of {function.__name__} cannot be found as it was run: "
        "put it in a file or a notebook's cell, and load it afresh."
    )


@lru_cache(maxsize=64)
def _parsed(text: str) -> tuple[list[Definition], list[CodeType]]:
    try:
        tree = ast.parse(text)
        top = compile(tree, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except (SyntaxError, ValueError):
        return [], []
    return [node for node in ast.walk(tree) if isinstance(node, Definition)], list(inner_code(top))


def inner_code(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from inner_code(constant)


def _defining(code: CodeType, nodes: list[Definition]) -> Definition | None:
    """Of the definitions that start on the code's first line, the innermost that holds it all."""
    spans = [(line, column) for line, _, column, end in code.co_positions() if line and end]
    found = [
        node
        for node in nodes
        if getattr(node, "name", "<lambda>") == code.co_name
        and [*getattr(node, "decorator_list", []), node][0].lineno == code.co_firstlineno
        and (isinstance(node, ast.FunctionDef) or all(_holds(node.body, *at) for at in spans))
    ]
    return found[-1] if found else None


def _holds(node: Any, line: int, column: int | None) -> bool:
    return (node.lineno, node.col_offset) <= (line, column) < (node.end_lineno, node.end_col_offset)


def _is_same(one: CodeType, other: CodeType) -> bool:
    return one.co_varnames == other.co_varnames and list(_steps(one)) == list(_steps(other))


def _steps(code: CodeType) -> Iterator[Any]:
    for step in dis.get_instructions(code):
        if isinstance(step.argval, CodeType):
            yield from _steps(step.argval)
        elif step.opname not in _INCIDENTAL:
            argument = None if step.opcode in dis.hasjrel else step.argval
            yield step.opname.replace("LOAD_METHOD", "LOAD_ATTR"), argument
