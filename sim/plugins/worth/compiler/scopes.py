"""Which names a function's syntax makes its own, and how a call's arguments reach them."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from types import FunctionType
from typing import Any, NamedTuple

from .builder import Site
from .values import Value

COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Names(NamedTuple):
    local: frozenset[str]
    mentioned: frozenset[str]  # at any depth
    nonlocal_: frozenset[str]  # at any depth
    is_generator: bool
    weight: int  # how many nodes there are


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """All that is inside a node, less inner functions' bodies and comprehensions' targets."""
    for child in ast.iter_child_nodes(node):
        if not (isinstance(node, ast.comprehension) and child is node.target):
            yield child
            if not isinstance(child, ast.FunctionDef | ast.Lambda):
                yield from _own_nodes(child)


def _bound_name(node: ast.AST) -> str | None:
    match node:
        case ast.Name(name, ast.Store() | ast.Del()) | ast.arg(name) | ast.FunctionDef(name):
            return name
        case ast.MatchAs(_, name) | ast.MatchStar(name) | ast.ClassDef(name):
            return name
        case ast.alias(name, alias):
            return alias or name.partition(".")[0]
    return None


@lru_cache(maxsize=4096)
def names_in(node: ast.AST) -> Names:
    every, own = list(ast.walk(node)), list(_own_nodes(node))
    if isinstance(node, COMPREHENSIONS):
        own = [one for loop in node.generators for one in ast.walk(loop.target)]
    outer = {n for one in own if isinstance(one, ast.Global | ast.Nonlocal) for n in one.names}
    return Names(
        frozenset(filter(None, map(_bound_name, own))) - outer,
        frozenset(one.id for one in every if isinstance(one, ast.Name)),
        frozenset(n for one in every if isinstance(one, ast.Nonlocal) for n in one.names),
        any(isinstance(one, ast.Yield | ast.YieldFrom) for one in own),
        len(every),
    )


@dataclass(eq=False)
class Scope:
    """One call of a function, or one comprehension. A variable's key is `(site, name)`."""

    site: Site
    node: Any
    function: FunctionType  # the outermost, which has the globals
    parent: "Scope | None"

    def __post_init__(self) -> None:
        self.local = names_in(self.node).local

    def chain(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.parent

    def holder(self, name: str) -> "Scope | None":
        return self if name in self.local else self.parent and self.parent.holder(name)


def parameters(spec: ast.arguments) -> list[str]:
    return [one.arg for one in (*spec.posonlyargs, *spec.args)]


def bind(
    spec: ast.arguments, given: Sequence[Value], named: dict[str, Value], defaults: dict[str, Value]
) -> tuple[dict[str, Value], Sequence[Value]] | None:
    """Each parameter's value, and those left for *args; None if the call does not fit."""
    names, keywords = parameters(spec), [one.arg for one in spec.kwonlyargs]
    bound, extra = dict(zip(names, given, strict=False)), given[len(names) :]
    allowed = {*names[len(spec.posonlyargs) :], *keywords} - bound.keys()
    values = defaults | bound | named
    if (extra and not spec.vararg) or named.keys() - allowed or {*names, *keywords} - values.keys():
        return None
    return {name: values[name] for name in names + keywords}, extra
