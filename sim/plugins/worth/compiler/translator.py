"""Translating statements, and inlining whole functions."""

import ast
import inspect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any

from . import prelude
from .calls import Calls
from .program import Suite
from .scopes import CHANGING_METHODS, Scope, Usage, changed_names
from .sources import CannotCompile, Definition, definition
from .values import Code, Display, Known, Macro, Value

# numba's time grows faster than the length of a function.
MOST_LINES = 5000

_NOT_OWN = (
    "Only a list that this function made, and has under one name, can be changed: "
    "copy it first with list(...)."
)
_STATE = "A worth depends on its arguments alone: return the value, and keep nothing."
_INSTEAD = {
    ast.Try: "Test with `if` for what could go wrong, in place of `try`.",
    **dict.fromkeys((ast.Import, ast.ImportFrom), "Move the import to the top of the file."),
    **dict.fromkeys((ast.Global, ast.Nonlocal), _STATE),
}


@dataclass
class _Frame:
    """A function that is being inlined."""

    node: Definition
    block: Suite
    result: str
    tested: bool
    loops: list[tuple[Suite, Suite]] = field(default_factory=list)  # for `break` and `continue`


class Translator(Calls):
    def __init__(self) -> None:
        super().__init__()
        self.scope: Any = None
        self._frames: list[_Frame] = []

    def inline(
        self, function: FunctionType, given: list[Value], named: dict[str, Value], tested: bool
    ) -> Value:
        node, ours = definition(function), function.__module__ == prelude.__name__
        defaults = [Known(value, ours) for value in function.__defaults__ or ()]
        keywords = {name: Known(v, ours) for name, v in (function.__kwdefaults__ or {}).items()}
        arguments = _bind(node.args, defaults, keywords, given, named)
        return self._expand_body(node, Scope(function, Usage(node), None), arguments, tested)

    def define(self, node: Definition) -> Macro:
        if getattr(node, "decorator_list", None):
            raise CannotCompile("Leave out the decorator.")
        outer, spec = self.scope, node.args
        defaults = [self.snapshot(self.evaluate(one)) for one in spec.defaults]
        pairs = zip(spec.kwonlyargs, spec.kw_defaults, strict=True)
        keywords = {name.arg: self.snapshot(self.evaluate(one)) for name, one in pairs if one}

        def expand(given: list[Value], named: dict[str, Value], tested: bool) -> Value:
            arguments = _bind(spec, defaults, keywords, given, named)
            scope = Scope(outer.function, Usage(node), outer)
            return self._expand_body(node, scope, arguments, tested)

        return Macro(expand)

    def _expand_body(
        self, node: Definition, scope: Scope, arguments: dict[str, Value], tested: bool
    ) -> Value:
        if sum(frame.node is node for frame in self._frames) > 8:
            raise CannotCompile("Write it as a loop, in place of a function that calls itself.")
        if self.program.size > MOST_LINES:
            raise CannotCompile("With its helpers written out it is too long: call them in loops.")
        if any(
            self._is_changed(arguments[name]) for name in scope.usage.returned & arguments.keys()
        ):
            raise CannotCompile(_NOT_OWN)
        for name in scope.usage.assignments:
            scope.variables[name] = self.program.name(name)
            self.program.declare(scope.variables[name])
        with self.within(scope):
            for name, value in arguments.items():
                self.assign(ast.Name(name), value)
            if isinstance(node, ast.Lambda):
                return self.snapshot(self.evaluate(node.body, tested))
            return self._function_body(node, tested)

    def _is_changed(self, value: Value) -> bool:
        """Whether it is a list that the calling function changes in place."""
        scope = self.scope
        changed = [scope.variables.get(name) for name in scope.usage.changed] if scope else []
        return isinstance(value, Code) and value.text in changed

    def _function_body(self, node: ast.FunctionDef, tested: bool) -> Value:
        *before, last = node.body
        returns = [one for one in ast.walk(node) if isinstance(one, ast.Return)]
        with self.program.block() as block:
            self._frames.append(frame := _Frame(node, block, self.program.name("result"), tested))
            if returns == [last] and isinstance(last, ast.Return) and last.value:
                # With one way out, the result may be more than data, such as a generator.
                self.statements(before)
                result = self.snapshot(self.evaluate(last.value, tested))
            else:
                result = Code(frame.result)
                if self.statements(node.body):
                    self.program.emit(f"{frame.result} = {'False' if tested else 'None'}")
            self._frames.pop()
        return result

    def statements(self, body: Sequence[ast.stmt]) -> bool:
        """Translate some statements, and say whether control can run past their end."""
        for node in body:
            with self.at(node):
                goes_on = self._statement(node)
            if not goes_on:
                return False
        return True

    def _statement(self, node: ast.stmt) -> bool:
        match node:
            case ast.If(test, body, orelse):
                return self._if(self.test(test), body, orelse)
            case ast.Match(subject, cases):
                return self._match(self.snapshot(self.evaluate(subject)), cases)
            case ast.Return(value):
                frame, value = (
                    self._frames[-1],
                    value or ast.copy_location(ast.Constant(None), node),
                )
                result = self.test(value) if frame.tested else self.evaluate(value)
                self.program.emit(f"{frame.result} = {self.code(result)}")
                self.program.leave(frame.block)
                return False
            case ast.Break() | ast.Continue():
                self.program.leave(self._frames[-1].loops[-1][isinstance(node, ast.Continue)])
                return False
            case ast.Raise():
                self.program.emit("raise GaveUp")
                return False
            case ast.Assert(test):
                self.program.emit(f"require({self.code(self.test(test))})")
            case ast.Assign(targets, value):
                self._assignment(targets, value)
            case ast.AnnAssign(target, _, value):
                self._assignment([target], value) if value else None
            case ast.AugAssign(target, operator, value):
                self._update(target, operator, value)
            case ast.For() | ast.While():
                self._loop(node)
            case ast.FunctionDef(name):
                self.assign(ast.Name(name), self.define(node))
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), method)) as call) if (
                method in CHANGING_METHODS
            ):
                self._change(name, method, call)
            case ast.Expr(value):
                self.evaluate(value)
            case ast.Pass():
                pass
            case _:
                advice = _INSTEAD.get(type(node), "Write it with assignments, `if` and `for`.")
                raise CannotCompile(advice)
        return True

    def _if(self, test: Value, body: list[ast.stmt], orelse: list[ast.stmt]) -> bool:
        if isinstance(test, Known):
            return self.statements(body if test.value else orelse)
        with self.when(test):
            goes_on = self.statements(body)
        if not orelse:
            return True
        with self.program.branch("else"):
            return self.statements(orelse) | goes_on

    def _match(self, subject: Value, cases: list[ast.match_case]) -> bool:
        if not cases:
            return True
        first, *others = cases
        match first.pattern:
            case ast.MatchAs(None, None) if not first.guard:
                return self.statements(first.body)
            case ast.MatchOr(patterns):
                pass
            case pattern:
                patterns = [pattern]
        values = [self.evaluate(one.value) for one in patterns if isinstance(one, ast.MatchValue)]
        if first.guard or len(values) < len(patterns):
            raise CannotCompile("Keep each case to plain values, or write `if` and `elif`.")
        with self.when(self.contains(Display(values), subject)):
            goes_on = self.statements(first.body)
        with self.program.branch("else"):
            return self._match(subject, others) | goes_on

    def _loop(self, node: ast.For | ast.While) -> None:
        frame, scope = self._frames[-1], self.scope

        @contextmanager
        def iteration() -> Iterator[None]:
            # A generator that was passed in runs this body from inside frames of its own.
            self._frames.append(frame)
            with self.within(scope), self.program.block() as block:
                frame.loops.append((whole, block))
                yield
                self.statements(node.body)
                frame.loops.pop()
            self._frames.pop()

        def body(target: ast.expr, item: Value) -> None:
            with iteration():
                self.assign(target, item)

        with self.program.block() as whole:
            if isinstance(node, ast.For):
                looped = {one.id for one in ast.walk(node.iter) if isinstance(one, ast.Name)}
                changed = changed_names(node) | (_added_to(node) & {getattr(node.iter, "id", "")})
                if looped & changed and not _loops_over_a_copy(node.iter):
                    raise CannotCompile("Loop over a copy of a list that the loop changes.")
                self.each(self.evaluate(node.iter), lambda item: body(node.target, item))
            else:
                with self.program.loop("while True") as loop:
                    self.spend("1")
                    with self.program.branch(f"if not {self.code(self.test(node.test))}"):
                        self.program.leave(loop)
                    with iteration():
                        pass
            self.statements(node.orelse)

    def _assignment(self, targets: list[ast.expr], node: ast.expr) -> None:
        tested = all(getattr(one, "id", None) in self.scope.usage.only_tested for one in targets)
        value = self.evaluate(node, tested)
        value = self.truth(value) if tested and isinstance(value, Code) else value
        for target in targets:
            self.assign(target, value)

    def assign(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Name(name):
                self._assign_name(name, value)
            case ast.Tuple(parts) | ast.List(parts):
                if not (isinstance(value, Display) and len(value.items) == len(parts)):
                    whole = self.compute(
                        self.code(value) if isinstance(value, Code) else self.sequence(value)
                    )
                    self.program.emit(f"require(length({whole.text}) == {len(parts)})")
                    value = Display([self.item(whole, Known(k, True)) for k in range(len(parts))])
                for part, item in zip(parts, list(map(self.snapshot, value.items)), strict=True):
                    self.assign(part, item)
            case ast.Subscript(ast.Name(name), key) if not isinstance(key, ast.Slice):
                place = self.whole(self.evaluate(key))
                self.program.emit(f"put({self._own(name)}, {place}, {self.code(value)})")
            case ast.Attribute():
                raise CannotCompile(_STATE)
            case ast.Starred():
                raise CannotCompile("Take the items by index or by slice, without *.")
            case _:
                raise CannotCompile(_NOT_OWN)

    def _assign_name(self, name: str, value: Value) -> None:
        scope = self.scope.holder(name)
        variable, changed = scope.variables[name], name in scope.usage.changed
        once = scope.is_comprehension or scope.usage.assignments[name] == 1
        if changed and isinstance(value, Known) and name in scope.usage.owned:
            value = self.collect("set" if isinstance(value.value, set) else "list", value)
        if once and not (
            isinstance(value, Code | Display) or self.program.was_read_early(variable)
        ):
            scope.values[name] = value
            self.program.assign(variable, None)
        else:
            self.program.assign(variable, self.code(value))

    def _own(self, name: str) -> str:
        """The variable of a list that may be changed."""
        scope = self.scope.holder(name)
        if scope is not self.scope or name not in scope.usage.owned:
            raise CannotCompile(_NOT_OWN)
        variable = self.program.read(scope.variables[name])
        self.program.emit(f"changeable({variable})")
        return variable

    def _update(self, target: ast.expr, operator: ast.operator, node: ast.expr) -> None:
        old, usage = self.snapshot(self.evaluate(target)), self.scope.usage
        if not (isinstance(target, ast.Name) and target.id in usage.owned):
            old = self.compute(f"unchangeable({self.code(old)})")
        self.assign(target, self.arithmetic(old, operator, self.evaluate(node)))

    def _change(self, name: str, method: str, call: ast.Call) -> None:
        variable, given = self._own(name), [self.evaluate(one) for one in call.args]
        named = {word.arg or "": self.evaluate(word.value) for word in call.keywords}
        match method, given:
            case "append" | "add", [item]:
                return self.append(variable, item, if_absent=method == "add")
            case "extend", [items]:
                new = self.compute(f"extended(arena, {variable}, {self.sequence(items)})")
            case "remove", [item]:
                new = self.inline(prelude.without, [Code(variable), item], {}, False)
            case "sort", []:
                new = self.inline(prelude.sorted_, [Code(variable)], named, False)
            case "reverse", []:
                new = self.compute(f"sliced(arena, {variable}, None, None, -1)")
            case _:
                raise CannotCompile("Call it with its usual arguments.")
        self.program.emit(f"{variable} = {self.code(new)}")


def _added_to(node: ast.AST) -> set[str]:
    """The variables given to `+=` or the like, which changes a list in place."""
    targets = (one.target for one in ast.walk(node) if isinstance(one, ast.AugAssign))
    return {target.id for target in targets if isinstance(target, ast.Name)}


def _loops_over_a_copy(node: ast.expr) -> bool:
    match node:
        case ast.Call(ast.Name("range" | "list" | "sorted" | "tuple")) | ast.Subscript():
            return True
    return False


def _bind(
    spec: ast.arguments,
    defaults: list[Any],
    keywords: dict[str, Any],
    given: list[Value],
    named: dict[str, Value],
) -> dict[str, Value]:
    """The value of each parameter in a call."""
    if spec.vararg or spec.kwarg:
        raise CannotCompile("Name each parameter, in place of *args and **kwargs.")
    kind, names = inspect.Parameter, [one.arg for one in (*spec.posonlyargs, *spec.args)]
    usual = dict(zip(reversed(names), reversed(defaults), strict=False)) | keywords
    kinds = dict.fromkeys(names, kind.POSITIONAL_OR_KEYWORD)
    kinds |= {one.arg: kind.KEYWORD_ONLY for one in spec.kwonlyargs}
    parameters = [kind(name, kinds[name], default=usual.get(name, kind.empty)) for name in kinds]
    try:
        bound = inspect.Signature(parameters).bind(*given, **named)
    except TypeError as error:
        raise CannotCompile(f"Call it with its usual arguments: {error}.") from None
    bound.apply_defaults()
    return bound.arguments
