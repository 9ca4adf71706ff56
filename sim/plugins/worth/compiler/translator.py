"""Translating Python's syntax. Calls are inlined, unless a function is long or calls itself.

A generator is inlined where it is used, with the user of its items in the place of each `yield`.
"""

import ast
import builtins
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from types import FunctionType, SimpleNamespace
from typing import Any

import numpy as np

from .builder import MOST_INSTRUCTIONS, Edge, Env, Unreachable, as_constant
from .library import arrays, functions, records, sequences, tables, text
from .objects import Body, Named, Objects
from .primitives import MODELS, OUTSIDE_DATA, is_library, spend
from .scopes import Scope, bind, names_in, parameters
from .sources import CannotCompile, Obstacle, Place, definition, inner_code, is_users
from .values import (
    FALSE,
    NONE,
    NOT_CONSTANT,
    TRUE,
    TRUTHS,
    UNSET,
    Closure,
    Code,
    Fixed,
    Generator,
    Known,
    Single,
    Unknown,
    Value,
    is_storable,
)

_OPERATORS = {
    **{ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.Mod: "mod"},
    **{ast.FloorDiv: "floordiv", ast.Pow: "pow", ast.MatMult: "matmul", ast.BitXor: "xor"},
    **{ast.LShift: "lshift", ast.RShift: "rshift", ast.BitAnd: "and", ast.BitOr: "or"},
    **{ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"},
    **{ast.USub: "neg", ast.UAdd: "pos", ast.Invert: "invert"},
}
_INSTEAD = {
    ast.Try: "Leave out the `finally`, and put its lines after the `try`.",
    ast.With: "Leave out the `with`, or move it to the top of the plugin.",
    ast.ClassDef: "Move the class to the top of the file.",
    **dict.fromkeys((ast.Import, ast.ImportFrom), "Move the import to the top of the file."),
}
_SIMPLER = "Write it with assignments, `if` and `for`."
_UNBOUND = Known(object())
# A loop over a fixed tuple is written out if it is this short and makes this few copies.
_UNROLLED_NODES, _UNROLLED_COPIES = 60, 16
# A function gets a real call once it has this many instructions and is called from three places.
_LONG_FUNCTION = 400
_MOST_STARRED = 5


@dataclass
class Frame:
    """A function that is being translated."""

    scope: Scope
    caller: "Frame | None"
    is_users: bool
    depth: str  # how many real calls are under way
    returns: list[Edge] = field(default_factory=list)
    loops: list[tuple[list[Edge], list[Edge]]] = field(default_factory=list)
    on_yield: Body | None = None
    assigned_on_yield: Sequence[Any] = ()  # the keys of the variables that `on_yield` may change
    # By exception: the jumps to the `except` in force, or None if that is left to Python.
    caught: dict[type, list[Edge] | None] = field(default_factory=dict)


class Translator(Objects):
    frame: Any = None
    _copies = 1
    _assigned: Sequence[Any] = ()  # by the loop that is about to begin

    def in_library(self) -> bool:
        return is_library(self.frame.scope.function)

    def in_users_code(self) -> bool:
        return self.frame.is_users

    def _within(self, frame: Frame, write: Callable[..., Any], *arguments: Any) -> Any:
        outer, self.frame = self.frame, frame
        try:
            return write(*arguments)
        finally:
            self.frame = outer

    def _here(self, write: Body) -> Body:
        """For a generator to call: it goes back to this function and this line."""
        frame, place = self.frame, self.place

        def resume(item: Value) -> None:
            outer, self.place = self.place, place
            try:
                self._within(frame, write, item)
            finally:
                self.place = outer

        return resume

    def _visit(self, write: Callable[[Any], Any], node: Any) -> Any:
        """An obstacle in the user's code is noted, and translation goes on to find the others."""
        outer, self.node = (self.node, self.place), node
        if is_users := self.frame.is_users:
            self.place = Place(self.frame.scope.function.__code__.co_filename, node.lineno)
        try:
            return write(node)
        except CannotCompile as error:
            if not is_users:
                raise
            if error.advice or not self.obstacles:
                self.obstacles[Obstacle(self.place, error.advice or _SIMPLER)] = None
        except Unreachable:  # It may have read from a list that an obstacle left unfilled.
            if not (is_users and self.obstacles and isinstance(node, ast.expr)):
                raise
        finally:
            self.node, self.place = outer
        self.block = self.new_block()
        return Unknown()

    # Functions

    def enter(
        self, function: FunctionType | Closure, given: Sequence[Value], named: Named
    ) -> Value:
        if isinstance(function, Closure):
            node, parent, outermost = function.node, function.scope, function.scope.function
            keys = (
                (one.arg, (parent.site, (node, one.arg)))
                for one in ast.walk(node.args)
                if isinstance(one, ast.arg)
            )
            defaults = {name: self.env[key] for name, key in keys if key in self.env}
        else:
            node, parent, outermost = definition(function), None, function
            usual = zip(
                parameters(node.args)[::-1], (function.__defaults__ or ())[::-1], strict=False
            )
            usual = dict(usual) | (function.__kwdefaults__ or {})
            defaults = {
                name: self.known(one, not is_users(function)) for name, one in usual.items()
            }
        others: Named = {}
        if node.args.kwarg:
            own = {one.arg for one in (*node.args.args, *node.args.kwonlyargs)}
            others = {name: value for name, value in named.items() if name not in own}
            named = {name: value for name, value in named.items() if name in own}
        if self.instructions > MOST_INSTRUCTIONS:
            raise CannotCompile("With its helpers written out it is too long: call them in loops.")
        if not (bound := bind(node.args, given, named, defaults)):
            if is_library(outermost):
                raise CannotCompile("Call it with only its usual arguments.")
            self.give_up()
        arguments, extra = bound
        if node.args.vararg:
            arguments[node.args.vararg.arg] = self.tuple_of(extra)
        if node.args.kwarg:
            keywords = Fixed(records.Keywords, tuple(others.values()), tuple(others))
            arguments[node.args.kwarg.arg] = keywords
        scope = Scope(self.child((self.node, node)), node, outermost, parent)
        if names_in(node).is_generator:
            self._declare(scope, arguments)
            return self._generator_of(scope, lambda: self._body(node))
        if self._needs_real_call(scope, arguments):
            return self._call_really(scope, arguments)
        before = self.instructions
        result = self._inline(scope, arguments, self.frame and self.frame.depth)
        is_long = self.instructions - before > _LONG_FUNCTION and is_storable(result)
        if is_long and is_users(outermost) and self.inference.learn((node, "at"), scope.site) >= 2:
            self.inference.learn("not inlined", node)
        return result

    def _declare(self, scope: Scope, arguments: Named) -> None:
        for name in self.inference.facts((scope.node, "unbound")):
            self.env[scope.site, name] = _UNBOUND
        for name, value in arguments.items():
            self.env[scope.site, name] = value

    def _inline(self, scope: Scope, arguments: Named, depth: str | None) -> Value:
        self._declare(scope, arguments)
        frame = Frame(scope, self.frame, is_users(scope.function), depth or "0")
        self.path(frame.returns, self.at, scope.site, self._within, frame, self._body, scope.node)
        return self._leave(frame)

    def _leave(self, frame: Frame) -> Value:
        """Its variables are forgotten, unless it returns something that may still read them."""
        if all(is_storable(edge.value) for edge in frame.returns):
            for edge in frame.returns:
                for name in names_in(frame.scope.node).local:
                    edge.env.pop((frame.scope.site, name), None)
        return self.join(frame.returns)

    def _body(self, node: ast.FunctionDef | ast.Lambda) -> Value:
        if isinstance(node, ast.Lambda):
            return self.evaluate(node.body)
        self._statements(node.body)
        return NONE

    def _generator_of(self, scope: Scope, write: Callable[[], Any]) -> Generator:
        creator, unused = self.frame, (scope.site, "is unused")
        self.env[unused] = TRUE

        def run(body: Body) -> None:
            if self.env.get(unused) is not TRUE:
                raise CannotCompile("A generator can be read only once: make it a list.")
            if self._repeats(scope.node, creator) > 3:
                raise CannotCompile("Have the generator that calls itself return a list.")
            self.env[unused] = FALSE
            frame = Frame(scope, creator, is_users(scope.function), self.frame.depth, on_yield=body)
            frame.assigned_on_yield = self._assigned
            site = self.child((self.node, scope.node))
            self.path(frame.returns, self.at, site, self._within, frame, write)
            self._leave(frame)

        return Generator(run, scope)

    def _repeats(self, node: ast.AST, frame: Frame | None, stop_at_users: bool = False) -> int:
        found = 0
        while frame and not (stop_at_users and frame.is_users):
            found, frame = found + (frame.scope.node is node), frame.caller
        return found

    def _needs_real_call(self, scope: Scope, arguments: Named) -> bool:
        is_ours = not is_users(scope.function)
        repeats = self._repeats(scope.node, self.frame, is_ours)
        if not all(isinstance(one, Closure) or is_storable(one) for one in arguments.values()):
            if repeats > 4:
                unknown = any(isinstance(one, Unknown) for one in arguments.values())
                raise CannotCompile(
                    ""
                    if unknown
                    else "Pass a list, and not a generator, to a function that calls itself."
                )
            return False
        if is_ours:  # Tuples inside tuples are compared by the same function, and mostly end soon.
            is_marked = hasattr(scope.function, "is_not_inlined") and not scope.parent
            return is_marked or repeats > (1 if scope.function.__module__ != arrays.__name__ else 5)
        if repeats:
            self.inference.learn("not inlined", scope.node)
        return scope.node in self.inference.facts("not inlined")

    def _call_really(self, scope: Scope, arguments: Named) -> Value:
        """What an inner function reads from round it goes in with its arguments, and comes back."""
        given: Env = dict(arguments)
        waiting = [Closure(scope.node, scope.parent)] if scope.parent else []
        waiting += [one for one in arguments.values() if isinstance(one, Closure)]
        changed: set[str] = set()
        while waiting:
            closure = waiting.pop()
            sites, names = [one.site for one in closure.scope.chain()], names_in(closure.node)
            changed |= names.nonlocal_
            for key, value in self.env.items():
                is_read = key[1] in names.mentioned or key[1][0] is closure.node
                if key[0] in sites and is_read and key not in given:
                    given[key] = value
                    waiting += [value] if isinstance(value, Closure) else []
        returned = [key for key in given if isinstance(key, tuple) and key[1] in changed]
        static = {
            key: value
            for key, value in given.items()
            if isinstance(value, Closure)
            or (isinstance(value, Known) and key not in returned and self._is_static(key, value))
        }
        identities = (
            (key, (one.node, one.scope.site) if isinstance(one, Closure) else id(one.value))
            for key, one in static.items()
        )
        key = scope.node, id(scope.function), frozenset(identities), frozenset(given)
        if not is_users(scope.function):  # Sets of cards and sets of numbers need not share it.
            key = key, tuple(map(self._classes, arguments.values()))

        def body(received: Env) -> Env:
            self.env = received | static
            own = {name: self.env.pop(name) for name in arguments}
            result = self._inline(replace(scope, site=self.child("body")), own, "%depth")
            return {"result": result} | {key: self.env[key] for key in returned}

        spend(self, Known(10))
        dynamic = {key: value for key, value in given.items() if key not in static}
        results = self.real_call(key, dynamic, body, self.op(f"add i64 {self.frame.depth}, 1"))
        result = results.pop("result")
        self.env |= results
        return result

    def _classes(self, value: Value) -> Any:
        if isinstance(value, Code):
            return frozenset(kind.cls for kind in value.kinds)
        return frozenset([self.class_of(value)])

    def _is_static(self, key: Any, value: Known) -> bool:
        """Whether to write the function again for another value, which suits `self` or a flag."""
        name = key if isinstance(key, str) else key[1]
        return (name == "self" and is_users(type(value.value))) or isinstance(
            self.class_of(value), Single
        )

    def _define(self, node: ast.FunctionDef | ast.Lambda) -> Value:
        spec, scope = node.args, self.frame.scope
        usual: list[Any] = [*zip(parameters(spec)[::-1], spec.defaults[::-1], strict=False)][::-1]
        usual += zip([one.arg for one in spec.kwonlyargs], spec.kw_defaults, strict=True)
        for name, default in usual:
            if default:
                self.env[scope.site, (node, name)] = self.evaluate(default)
        for decorator in getattr(node, "decorator_list", ()):
            called = self.evaluate(decorator.func if isinstance(decorator, ast.Call) else decorator)
            if as_constant(called) not in functions.CACHES:
                raise CannotCompile(
                    "Leave out the decorator, or move the function to the top of the file."
                )
        names = names_in(node)
        if (
            usual
            or not self.frame.is_users
            or any(map(scope.holder, names.mentioned - names.local))
        ):
            return Closure(node, scope)
        # It reads nothing from round it, so it is a constant, which can be stored or chosen.
        closure = self.child(node).kept.setdefault(node, Closure(node, scope))
        closure.scope = scope
        return Known(closure)

    # Names

    def _read(self, name: str) -> Value:
        scope = self.frame.scope
        if not (holder := scope.holder(name)):
            return self._outside(scope.function, name)
        value = self.env.get((holder.site, name))
        if value is None:
            self.inference.learn((holder.node, "unbound"), name)
        if (
            value is None
            or value is UNSET
            or (type(value) is Known and value.value is _UNBOUND.value)
        ):
            return Unknown() if self.obstacles else self.give_up()
        unbound = self.inference.single(_UNBOUND.value)
        if type(value) is Code and len(value.kinds) > 1 and unbound in [k.cls for k in value.kinds]:
            self.require(self.op(f"icmp ne i64 {value.tag}, {self.inference.tag(unbound)}"))
            kinds = [kind for kind in value.kinds if kind.cls is not unbound]
            return self.value_of(kinds, value.word, value.tag, value.size)
        return value

    def _outside(self, function: FunctionType, name: str) -> Value:
        try:
            if name in (free := function.__code__.co_freevars):
                return self.known(
                    (function.__closure__ or ())[free.index(name)].cell_contents, False
                )
            value = (function.__globals__ if name in function.__globals__ else vars(builtins))[name]
        except (ValueError, KeyError):
            self.give_up()
        return self.known(value, not isinstance(value, float) or is_library(function))

    def _assign(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Name(name):
                if not (holder := self.frame.scope.holder(name)):
                    raise CannotCompile(OUTSIDE_DATA)
                self.env[holder.site, name] = value
            case ast.Subscript(owner, key):
                self.assign_item(self.evaluate(owner), self.evaluate(key), value)
            case ast.Attribute(owner, name):
                self.set_attribute(self.evaluate(owner), name, value)
            case ast.Tuple(parts) | ast.List(parts):
                stars = [k for k, part in enumerate(parts) if isinstance(part, ast.Starred)]
                items = self._unpack(value, len(parts), stars[0] if stars else None)
                for part, item in zip(parts, items, strict=True):
                    self._assign(part.value if isinstance(part, ast.Starred) else part, item)

    def _unpack(self, value: Value, size: int, star: int | None) -> list[Value]:
        if isinstance(value, Unknown) and not value.advice:
            return [value] * size
        if isinstance(value, Fixed) and value.names is None and star is None:
            return list(value.items) if len(value.items) == size else self.give_up()
        items = self.library(sequences.unpacked, value, Known(size), Known(star is not None))
        return [
            self.library(sequences.middle, items, Known(k), Known(size - k - 1))
            if k == star
            else self.item(items, Known(k if star is None or k < star else k - size))
            for k in range(size)
        ]

    # Statements

    def _statements(self, body: Sequence[ast.stmt]) -> None:
        for node in body:
            self._visit(self._statement, node)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Expr(value):
                self.evaluate(value)
            case ast.Assign(targets, value):
                result = self.evaluate(value)
                for target in targets:
                    self._assign(target, result)
            case ast.AnnAssign(target, _, value):
                self._assign(target, self.evaluate(value)) if value else None
            case ast.AugAssign(target, operator, value):
                self._update(target, _OPERATORS[type(operator)], value)
            case ast.If(test, body, orelse):
                self.choose(
                    self._test(test),
                    lambda: self._statements(body),
                    lambda: self._statements(orelse),
                )
            case ast.Return(value):
                result = self.evaluate(value) if value else NONE
                self.jump(self.frame.returns, NONE if self.frame.on_yield else result)
            case ast.For() | ast.While():
                self._loop(node)
            case ast.Break() | ast.Continue():
                self.jump(self.frame.loops[-1][isinstance(node, ast.Continue)])
            case ast.FunctionDef(name):
                self._assign(ast.Name(name), self._visit(self._define, node))
            case ast.Raise():
                self.give_up()
            case ast.Assert(test):
                self.choose(self._test(test), lambda: None, self.give_up) if __debug__ else None
            case ast.Try(finalbody=[]):
                self._try(node)
            case ast.Match(subject, cases):
                self._match(self.evaluate(subject), cases)
            case ast.Delete(targets) if all(isinstance(one, ast.Subscript) for one in targets):
                for target in targets:
                    owner, key = (self.evaluate(getattr(target, one)) for one in ("value", "slice"))
                    self.call_method(owner, "__delitem__", [key])
            case ast.Import(aliases) if all(map(_is_library_module, (one.name for one in aliases))):
                for one in aliases:
                    module = one.name if one.asname else one.name.partition(".")[0]
                    self._assign(ast.Name(one.asname or module), Known(sys.modules[module]))
            case ast.ImportFrom(module, aliases, 0) if module and _is_library_module(module):
                for one in aliases:
                    found = self.attribute(Known(sys.modules[module]), one.name)
                    self._assign(ast.Name(one.asname or one.name), found)
            case ast.Pass() | ast.Global() | ast.Nonlocal():
                pass
            case _:
                advice = _INSTEAD.get(type(node), _SIMPLER)
                self.obstacles[Obstacle(self.place, advice)] = None
                if isinstance(node, ast.Try | ast.With):
                    self._statements(node.body)

    def _try(self, node: ast.Try) -> None:
        """A missing key or index jumps to a handler that names it. Python takes over the rest."""
        frame, outer, ends = self.frame, self.frame.caught, []
        handlers: list[tuple[ast.ExceptHandler, list[Edge]]] = [(one, []) for one in node.handlers]
        caught = dict(outer)
        for handler, jumps in reversed(handlers):
            named = as_constant(self.evaluate(handler.type)) if handler.type else None
            classes = named if isinstance(named, tuple) else (named,)
            for error in KeyError, IndexError:
                if error in classes and not handler.name:
                    caught[error] = jumps
                elif any(not isinstance(one, type) or issubclass(error, one) for one in classes):
                    caught[error] = None

        def attempt() -> None:
            frame.caught = caught
            try:
                self._statements(node.body)
            finally:
                frame.caught = outer
            self._statements(node.orelse)

        def handle(handler: ast.ExceptHandler, jumps: list[Edge]) -> None:
            self.join(jumps)
            self._statements(handler.body)

        self.path(ends, attempt)
        for handler, jumps in handlers:
            self.path(ends, handle, handler, jumps)
        self.join(ends)

    def _look_up(self, node: ast.expr, owner: Value, key: Value) -> Value:
        for error, jumps in self.frame.caught.items():
            if jumps is not None:
                missing = self.library(functions.is_missing, owner, key, Known(error))
                self.fork(self._mark(node, self.negation(missing)), jumps)
        return self.item(owner, key)

    def _update(self, target: ast.expr, name: str, node: ast.expr) -> None:
        def updated(old: Value) -> Value:
            return self.operate(name, old, self.evaluate(node), in_place=True)

        if isinstance(target, ast.Subscript):
            owner, key = self.evaluate(target.value), self.evaluate(target.slice)
            self.assign_item(owner, key, updated(self._look_up(target, owner, key)))
        elif isinstance(target, ast.Attribute):
            owner = self.evaluate(target.value)
            self.set_attribute(owner, target.attr, updated(self.attribute(owner, target.attr)))
        else:
            self._assign(target, updated(self.evaluate(target)))

    def _loop(self, node: ast.For | ast.While) -> None:
        breaks: list[Edge] = []
        loops = self.frame.loops

        def iteration(item: Value | None = None) -> None:
            loops.append((breaks, ends := []))
            try:
                if item and isinstance(node, ast.For):
                    self._assign(node.target, item)
                self.path(ends, self._statements, node.body)
            finally:
                loops.pop()
            self.join(ends)

        def repeat() -> None:
            if isinstance(node, ast.For):
                self._each(node, self._iterable(node.iter), iteration)
            else:
                finished, test = [], node.test

                def turn() -> None:
                    spend(self, Known(1)) if not self.in_library() else None
                    self.fork(self._test(test), finished)
                    iteration()

                self.loop(turn, self._assigned_in(node))
                self.join(finished)
            self._statements(node.orelse)

        self.path(breaks, repeat)
        self.join(breaks)

    def _assigned_in(self, node: ast.AST) -> list[Any]:
        names, frame = names_in(node), self.frame
        own = [(frame.scope.site, name) for name in sorted(names.local)]
        yields = names.is_generator or frame.scope.node is node
        return [*own, *frame.assigned_on_yield] if yields else own

    def _each(self, node: ast.AST, items: Value, body: Body) -> None:
        self._assigned = self._assigned_in(node)

        def marked(item: Value) -> None:
            self._mark(node, TRUE, always=True)
            body(item)

        if not (isinstance(items, Fixed) and items.names is None):
            return self.each(items, self._here(marked))
        copies, names = self._copies * len(items.items), names_in(node)
        is_short = names.weight <= _UNROLLED_NODES and copies <= _UNROLLED_COPIES
        if self.in_library():
            is_short = not self.frame.on_yield and len(items.items) <= _UNROLLED_COPIES
        if is_storable(items) and not is_short and items.items:
            return self.each(items, self._here(marked))
        outer, self._copies = self._copies, copies
        try:
            for item in items.items:
                body(item)
        finally:
            self._copies = outer

    def _match(self, subject: Value, cases: Sequence[ast.match_case]) -> None:
        if cases:
            ends, failed = [], []

            def attempt() -> None:
                self._pattern(cases[0].pattern, subject, failed)
                if cases[0].guard:
                    self.fork(self._test(cases[0].guard), failed)
                self._statements(cases[0].body)

            self.path(ends, attempt)
            self.path(ends, lambda: self.join(failed) and self._match(subject, cases[1:]))
            self.join(ends)

    def _pattern(self, node: ast.pattern, subject: Value, failed: list[Edge]) -> None:
        """Go on where the subject matches."""
        match node:
            case ast.MatchValue(value):
                equal = self.truth(self.operate("eq", subject, self.evaluate(value)))
                self.fork(self._mark(node, equal), failed)
            case ast.MatchSingleton(value):
                self.fork(self._mark(node, self.identical(subject, Known(value))), failed)
            case ast.MatchAs(pattern, name):
                self._pattern(pattern, subject, failed) if pattern else None
                self._assign(ast.Name(name), subject) if name else None
            case ast.MatchOr([first, *others]):
                ends, retry = [], []
                rest = ast.MatchOr(others) if len(others) > 1 else others[0]
                self.path(ends, self._pattern, first, subject, retry)
                self.path(ends, lambda: self.join(retry) and self._pattern(rest, subject, failed))
                self.join(ends)
            case ast.MatchSequence(parts) if not any(
                isinstance(one, ast.MatchStar) for one in parts
            ):
                fits = self.library(sequences.matches_length, subject, Known(len(parts)))
                self.fork(self._mark(node, fits), failed)
                for k, part in enumerate(parts):
                    self._pattern(part, self.item(subject, Known(k)), failed)
            case _:
                raise CannotCompile("Keep each case to values, names and sequences, or use `if`.")

    # Expressions

    def evaluate(self, node: ast.expr) -> Value:
        if type(node) is ast.Name:  # most of all nodes, and never an obstacle
            return self._read(node.id)
        return self._visit(self._expression, node)

    def _mark(self, node: ast.AST, truth: Value, always: bool = False) -> Value:
        """Record for the audit which way a test in the user's code has gone."""
        is_test = isinstance(truth, Code) and all(kind.cls in TRUTHS for kind in truth.kinds)
        if self.frame.is_users and (is_test or always):
            words, within = divmod(2 * self.inference.learn("branches", node), 8)
            place = self.op(f"add i64 {self.code(truth).word}, {16 * words + within}")
            self.emit(f"store i8 1, i8* {self.op(f'getelementptr i8, i8* %marks, i64 {place}')}")
        return truth

    def _test(self, node: ast.expr) -> Value:
        """The truth of an expression, whose value need not be made."""
        match node:
            case ast.BoolOp(operator, values):
                return self._either(isinstance(operator, ast.Or), values, self._test)
            case ast.UnaryOp(ast.Not(), operand):
                return self._visit(lambda _: self.negation(self._test(operand)), node)
        truth = self._visit(lambda _: self.truth(self._expression(node)), node)
        return truth if isinstance(node, ast.Compare) else self._mark(node, truth)

    def _either(
        self, is_or: bool, nodes: Sequence[ast.expr], evaluate: Callable[[Any], Value]
    ) -> Value:
        value = evaluate(nodes[0])
        if len(nodes) == 1:
            return value
        truth = self.truth(value)
        if evaluate != self._test:
            self._mark(nodes[0], truth)
        elif not isinstance(value, Unknown):
            value = Known(is_or)
        ways = [lambda: self._either(is_or, nodes[1:], evaluate), lambda: value]
        return self.choose(truth, ways[is_or], ways[not is_or])

    def _comparison(self, left: Value, node: ast.Compare, k: int = 0) -> Value:
        operator = node.ops[k]
        is_search = isinstance(operator, ast.In | ast.NotIn)
        right = (self._iterable if is_search else self.evaluate)(node.comparators[k])
        if is_search:
            result = self.contains(right, left)
        elif isinstance(operator, ast.Is | ast.IsNot):
            result = self.identical(left, right)
        else:
            result = self.operate(_OPERATORS[type(operator)], left, right)
        if isinstance(operator, ast.NotIn | ast.IsNot):
            result = self.negation(result)
        self._mark(node.comparators[k], result)
        if k + 1 == len(node.ops):
            return result
        return self.choose(
            self.truth(result), lambda: self._comparison(right, node, k + 1), lambda: result
        )

    def _expression(self, node: ast.expr) -> Value:
        match node:
            case ast.Name(name):
                return self._read(name)
            case ast.Constant(value):
                return Known(value)
            case ast.Attribute(owner, name):
                return self.attribute(self.evaluate(owner), name)
            case ast.Call():
                return self._call(node)
            case ast.BinOp(left, operator, right):
                return self.operate(
                    _OPERATORS[type(operator)], self.evaluate(left), self.evaluate(right)
                )
            case ast.Compare(left):
                return self._comparison(self.evaluate(left), node)
            case ast.Subscript(owner, key):
                return self._look_up(node, self.evaluate(owner), self.evaluate(key))
            case ast.UnaryOp(ast.Not()):
                return self._test(node)
            case ast.UnaryOp(operator, operand):
                return self.operate_on(_OPERATORS[type(operator)], self.evaluate(operand))
            case ast.BoolOp(operator, values):
                return self._either(isinstance(operator, ast.Or), values, self.evaluate)
            case ast.IfExp(test, yes, no):
                return self.choose(
                    self._test(test), lambda: self.evaluate(yes), lambda: self.evaluate(no)
                )
            case ast.NamedExpr(target, value):
                self._assign(target, result := self.evaluate(value))
                return result
            case ast.Slice(lower, upper, step):
                ends = tuple(self.evaluate(end) if end else NONE for end in (lower, upper, step))
                return Fixed(MODELS[slice], ends, ("start", "stop", "step"))
            case ast.Tuple(parts):
                items = self._display(parts)
                return items if isinstance(items, Fixed) else self.library(tuple, items)
            case ast.List(parts):
                items = self._display(parts)
                return self.library(list, items) if isinstance(items, Fixed) else items
            case ast.Set(parts):
                return self._set(node, parts)
            case ast.Dict(keys, values):
                return self._dict(keys, values)
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                first = self._iterable(node.generators[0].iter)
                items = self._comprehension(node, first)
                cls = {ast.ListComp: list, ast.SetComp: set, ast.DictComp: dict}.get(type(node))
                made = self.library(cls, items) if cls else items
                if isinstance(made, Code) and not any(one.ifs for one in node.generators):
                    return replace(made, began_with_items=isinstance(first, Known | Fixed))
                return made
            case ast.Lambda():
                return self._define(node)
            case ast.Yield(value):
                self.frame.on_yield(self.evaluate(value) if value else NONE)
                return NONE
            case ast.YieldFrom(value):
                items, self._assigned = self.evaluate(value), self.frame.assigned_on_yield
                self.each(items, self.frame.on_yield)
                return NONE
            case ast.JoinedStr(parts):
                return self._f_string(parts)
        raise CannotCompile(_SIMPLER)

    def _f_string(self, parts: Sequence[Any]) -> Value:
        """What cannot be built is an obstacle only when it is read, which few messages are."""
        fields = [one for one in parts if isinstance(one, ast.FormattedValue)]
        nodes = ((one.value, one.format_spec) if one in fields else (one,) for one in parts)
        pieces = [[self.evaluate(node) for node in some if node] for some in nodes]
        if any(one.conversion not in (-1, ord("s")) for one in fields):
            return Unknown(functions.NO_FORMATS)
        if not all(self._are_data(piece, {}) for piece in pieces):
            if any(one.format_spec for one in fields):
                return Unknown(functions.NO_FORMATS)
            if sum(1 if one in fields else len(one.value) for one in parts) > 7:
                return Unknown(text.TOO_LONG)
        return self.library(functions.concatenated, *(self.library(format, *one) for one in pieces))

    def _display(self, parts: Sequence[ast.expr]) -> Value:
        """A fixed tuple, or a list if its length is known only at run time."""
        items: list[Value] = []
        result: Value | None = None
        for part in parts:
            is_starred = isinstance(part, ast.Starred)
            value = self.evaluate(part.value if isinstance(part, ast.Starred) else part)
            if isinstance(value, Known) and is_starred and type(value.value) is list:
                value = self.known(tuple(value.value), value.literal)
            if not result and not is_starred:
                items.append(value)
            elif not result and isinstance(value, Fixed) and value.names is None:
                items += value.items
            else:
                result = result or self.library(list, self.tuple_of(items))
                self.call_method(result, "extend" if is_starred else "append", [value])
        return result or self.tuple_of(items)

    def _frozen(self, node: ast.Set) -> Value | None:
        """Python makes a set of constants in advance, and its order comes from that one."""
        if any(isinstance(one, ast.Name | ast.Starred) for one in ast.walk(node)):
            return None
        items, code = as_constant(self._display(node.elts)), self.frame.scope.function.__code__
        if items is NOT_CONSTANT:
            return None
        wanted = {(type(item), item) for item in frozenset(items)}
        for made in (one for code in (code, *inner_code(code)) for one in code.co_consts):
            if isinstance(made, frozenset) and {(type(item), item) for item in made} == wanted:
                return Known(made)
        return None

    def _iterable(self, node: ast.expr) -> Value:
        """What is only looped over or searched need not be a new list or set."""
        if isinstance(node, ast.List):
            return self._visit(lambda _: self._display(node.elts), node)
        return (isinstance(node, ast.Set) and self._frozen(node)) or self.evaluate(node)

    def _set(self, node: ast.Set, parts: Sequence[ast.expr]) -> Value:
        if len(parts) > 2 and (frozen := self._frozen(node)):
            return self.library(set, frozen)
        result = self.library(set)
        for part in parts:
            if isinstance(part, ast.Starred):
                self.call_method(result, "update", [self.evaluate(part.value)])
            else:
                self.call_method(result, "add", [self.evaluate(part)])
        return result

    def _dict(self, keys: Sequence[ast.expr | None], values: Sequence[ast.expr]) -> Value:
        result, pairs = self.library(dict), []
        for key, value in zip(keys, values, strict=True):
            if key:
                pairs.append(self.tuple_of([self.evaluate(key), self.evaluate(value)]))
            if pairs and (not key or value is values[-1]):
                self.library(tables.add_pairs, result, self.tuple_of(pairs))
                pairs = []
            if not key:
                self.call_method(result, "update", [self.evaluate(value)])
        return result

    def _comprehension(self, node: Any, first: Value) -> Generator:
        outer = self.frame.scope
        scope = Scope(self.child(node), node, outer.function, outer)

        def loop(k: int) -> None:
            if k == len(node.generators):
                parts = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
                items = [self.evaluate(part) for part in parts]
                self.frame.on_yield(self.tuple_of(items) if len(items) > 1 else items[0])
                return
            clause = node.generators[k]

            def body(item: Value) -> None:
                self._assign(clause.target, item)
                ends: list[Edge] = []

                def filtered() -> None:
                    for condition in clause.ifs:
                        self.fork(self._test(condition), ends)
                    loop(k + 1)

                self.path(ends, filtered)
                self.join(ends)

            self._each(node, self._iterable(clause.iter) if k else first, body)

        return self._generator_of(scope, lambda: self._visit(lambda _: loop(0), node) and None)

    def _call(self, node: ast.Call) -> Value:
        if isinstance(node.func, ast.Attribute):
            if getattr(getattr(node.func.value, "func", None), "id", "") == "super":
                return self._call_super(node, node.func.attr)
            owner, name = self.evaluate(node.func.value), node.func.attr
            return self._with_arguments(
                node, lambda *both: self.call_method(owner, name, *both), as_constant(owner) is np
            )
        function = self.evaluate(node.func)
        if as_constant(function) is zip and [type(one) for one in node.args] == [ast.Starred]:
            return self.library(
                functions.transposed, self.evaluate(getattr(node.args[0], "value", node))
            )
        return self._with_arguments(node, lambda *both: self.call(function, *both))

    def _call_super(self, node: ast.Call, name: str) -> Value:
        *_, method = self.frame.scope.chain()
        owner = self._read(parameters(method.node.args)[0])
        within = self._outside(method.function, "__class__")

        def call(given: Sequence[Value], named: Named) -> Value:
            inherited = self.library(
                records.inherited, within, self.library(type, owner), Known(name)
            )
            return self.call(inherited, [owner, *given], named)

        return self._with_arguments(node, call)

    def _keywords(self, value: Value) -> Named:
        if isinstance(value, Fixed) and value.cls is records.Keywords:
            return dict(zip(value.names or (), value.items, strict=True))
        if isinstance(value, Known) and type(value.value) is dict:
            return {name: self.known(one, False) for name, one in value.value.items()}
        raise CannotCompile("Pass the arguments one by one, without **.")

    def _with_arguments(
        self,
        node: ast.Call,
        call: Callable[[Sequence[Value], Named], Value],
        is_numpy: bool = False,
    ) -> Value:
        named: Named = {}
        if is_numpy and not any(isinstance(one, ast.Starred) for one in node.args):
            # To numpy a list is as good as a tuple, whose length and classes are known in advance.
            given = self.tuple_of([self._iterable(one) for one in node.args])
        else:
            given = self._display(node.args)
        for keyword in node.keywords:
            value = self.evaluate(keyword.value)
            more = {keyword.arg: value} if keyword.arg else self._keywords(value)
            named = self.give_up() if more.keys() & named.keys() else named | more
        if isinstance(given, Fixed):
            return call(given.items, named)
        # How many there are is known only at run time, so there is a call for each number.
        length, ends, obstacle = self.library(len, given), [], None

        def call_with(size: int) -> Value:
            return call([self.item(given, Known(k)) for k in range(size)], named)

        for size in range(1, _MOST_STARRED + 1):
            others: list[Edge] = []
            self.fork(self.operate("eq", length, Known(size)), others)
            first, block = len(self._blocks), self.block
            try:
                self.path(ends, call_with, size)
            except CannotCompile as error:
                obstacle = error
                self.abandon(block, first, error.advice)
            self.join(others)
        with suppress(Unreachable):
            self.give_up("Pass the arguments one by one, without *.")
        if obstacle and not ends:
            raise obstacle
        return self.join(ends)


def _is_library_module(name: str) -> bool:
    return name in sys.modules and (
        name == "criblab.sim" or not is_users(SimpleNamespace(__module__=name))
    )
