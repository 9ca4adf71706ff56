"""The syntax tree of a running function, and places in its source."""

import ast
import dis
import linecache
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from ....engine.faults import source_line

Definition = ast.FunctionDef | ast.Lambda

# These differ between a notebook's compiling of a function and ours of its whole cell.
_INCIDENTAL = ("PUSH_NULL", "NOP", "EXTENDED_ARG", "NOT_TAKEN")


class Place(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return source_line(self.file, self.line, linecache.getline(self.file, self.line))


class CannotCompile(Exception):
    """Why a worth function must run as plain Python, and what to write instead."""

    def __init__(self, advice: str, place: Place | None = None) -> None:
        super().__init__(advice)
        self.place = place


def definition(function: FunctionType) -> Definition:
    """The function as written. Source that no longer matches the running code is refused."""
    code = function.__code__
    text = "".join(linecache.getlines(code.co_filename, function.__globals__))
    for node, compiled in _definitions(text):
        if compiled.co_firstlineno == code.co_firstlineno and _is_same(compiled, code):
            return node
    raise CannotCompile(
        f"The source of {function.__name__} cannot be found as it was run: "
        "put it in a file or a notebook's cell, and load it afresh."
    )


@lru_cache(maxsize=32)
def _definitions(text: str) -> list[tuple[Definition, CodeType]]:
    try:
        tree = ast.parse(text)
        top = compile(tree, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except (SyntaxError, ValueError):
        return []
    nodes = [node for node in ast.walk(tree) if isinstance(node, Definition)]
    return [(node, code) for code in _inner_code(top) if (node := _defining(code, nodes))]


def _inner_code(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _inner_code(constant)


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
