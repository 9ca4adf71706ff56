"""The names of one function or comprehension, and what its source says about how each is used."""

import ast
import builtins
from collections import Counter
from collections.abc import Iterator
from types import FunctionType
from typing import Any

from .sources import CannotCompile, Definition

CHANGING_METHODS = ("append", "add", "extend", "remove", "sort", "reverse")
_MAKERS = ("list", "sorted", "set")


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes that belong to a function, and not to the functions or loop targets inside it."""
    for child in ast.iter_child_nodes(node):
        if not (isinstance(node, ast.comprehension) and child is node.target):
            yield child
            if not isinstance(child, Definition):
                yield from own_nodes(child)


def changed_names(node: ast.AST) -> set[str]:
    """The variables whose lists are changed in place."""
    changed = set()
    for one in own_nodes(node):
        match one:
            case ast.Subscript(ast.Name(name), _, ast.Store()):
                changed.add(name)
            case ast.Attribute(ast.Name(name), method) if method in CHANGING_METHODS:
                changed.add(name)
    return changed


def _is_new(node: ast.expr | None) -> bool:
    """Whether an expression makes a list that nothing else holds."""
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name in (*_MAKERS, "copy")
        case ast.Subscript(slice=ast.Slice()):
            return True
    return isinstance(node, ast.List | ast.Set | ast.ListComp | ast.SetComp | ast.BinOp)


def _passed_on(node: ast.expr | None) -> set[str]:
    """The variables whose very value an expression may give, or hold in a dict."""
    match node:
        case ast.Name(name):
            return {name}
        case ast.IfExp(_, body, orelse):
            return _passed_on(body) | _passed_on(orelse)
        case (
            ast.BoolOp(values=parts)
            | ast.Dict(values=parts)
            | ast.Call(ast.Name("min" | "max"), [_, _, *_] as parts)
        ):
            return {name for part in parts for name in _passed_on(part)}
    return set()


def _assigned(node: ast.AST) -> list[tuple[str, ast.expr | None]]:
    """Each name that a statement assigns an expression of its own to."""
    match node:
        case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
            return [(name, value)]
        case ast.NamedExpr(ast.Name(name), value):
            return [(name, value)]
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
            pairs = zip(targets, values, strict=False)
            return [(one.id, value) for one, value in pairs if isinstance(one, ast.Name)]
    return []


def _tested(node: ast.AST) -> Iterator[ast.expr]:
    """The parts of a node of which only the truth matters."""
    match node:
        case ast.If(test) | ast.While(test) | ast.IfExp(test) | ast.UnaryOp(ast.Not(), test):
            tests = [test]
        case ast.comprehension():
            tests = list(node.ifs)
        case _:
            tests = []
    for test in tests:
        tests += test.values if isinstance(test, ast.BoolOp) else []
        yield test


class Usage:
    """How a function uses its variables."""

    def __init__(self, node: Definition) -> None:
        nodes = list(own_nodes(node))
        names = [one for one in nodes if isinstance(one, ast.Name)]
        self.assignments = Counter(name.id for name in names if isinstance(name.ctx, ast.Store))
        self.assignments.update(one.arg for one in nodes if isinstance(one, ast.arg))
        self.assignments.update(one.name for one in nodes if isinstance(one, ast.FunctionDef))
        self.changed = changed_names(node)
        self.in_expressions = {one.target.id for one in nodes if isinstance(one, ast.NamedExpr)}

        results = [one.value for one in nodes if isinstance(one, ast.Return)]
        results += [node.body] if isinstance(node, ast.Lambda) else []
        self.returned = {name for result in results for name in _passed_on(result)}

        new, shared = Counter[str](), set[str]()
        for one in nodes:
            for name, value in _assigned(one):
                new[name] += _is_new(value)
                shared |= _passed_on(value)
            match one:
                case ast.AugAssign(ast.Name(name)):
                    new[name] += 1
                case (
                    ast.List(held, ast.Load())
                    | ast.Tuple(held, ast.Load())
                    | ast.Call(ast.Attribute(attr="append"), held)
                ):
                    shared |= {item.id for item in held if isinstance(item, ast.Name)}
        # Changing these lists can be done by assigning new ones, since nobody else would see.
        self.owned = {name for name in new if new[name] == self.assignments[name]} - shared

        everywhere = list(ast.walk(node))
        tested = {test for one in everywhere for test in _tested(one)}
        read = [n for n in everywhere if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)]
        counted = {one.target for one in nodes if isinstance(one, ast.AugAssign)}
        others = {getattr(name, "id", "") for name in (*read, *counted) if name not in tested}
        self.only_tested = self.assignments.keys() - others


class Scope:
    """`values` has what each local name stands for, and `variables` its name in the program."""

    def __init__(self, function: FunctionType, usage: Usage, parent: "Scope | None") -> None:
        self.function, self.usage, self.parent = function, usage, parent
        self.values: dict[str, Any] = {}
        self.variables: dict[str, str] = {}
        self.is_comprehension = False

    def holder(self, name: str) -> "Scope | None":
        return self if name in self.variables else self.parent and self.parent.holder(name)

    def outside(self, name: str) -> Any:
        """The value of a name in the function's closure, in its module, or among the built-ins."""
        code, cells = self.function.__code__, self.function.__closure__ or ()
        if name in code.co_freevars:
            return cells[code.co_freevars.index(name)].cell_contents
        for names in self.function.__globals__, vars(builtins):
            if name in names:
                return names[name]
        raise CannotCompile(f"The name {name} is not defined.")
