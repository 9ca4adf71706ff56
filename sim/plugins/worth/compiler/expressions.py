"""Translating expressions. Each step gets a variable of its own, so Python's order is kept."""

import ast
import inspect
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ....game.cards import Card
from .scopes import Scope
from .sources import CannotCompile, Definition, Place
from .values import CONTAINERS, Body, Code, Display, Known, Lazy, Macro, Record, Value, Values

_BY_TYPE = {ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.BitAnd: "bitwise_and"}
_DIVISIONS = {ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%"}
_BITWISE = {ast.BitOr: "|", ast.BitXor: "^", ast.RShift: ">>"}
_ORDERS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_DATA = int | float | Card | CONTAINERS

_INSTEAD = {
    ast.JoinedStr: "Text cannot be built: compare cards by rank and suit, or look up a tuple.",
    ast.DictComp: "Make the dict outside the function, or count in a list such as [0] * 14.",
    ast.Dict: "Write the dict's keys as constants, or count in a list such as [0] * 14.",
}


class Expressions(Values, ABC):
    scope: Scope

    @abstractmethod
    def call(self, node: ast.Call, tested: bool) -> Value: ...

    @abstractmethod
    def define(self, node: Definition) -> Macro: ...

    @abstractmethod
    def assign(self, target: ast.expr, value: Value) -> None: ...

    @contextmanager
    def within(self, scope: Scope) -> Iterator[None]:
        outer, self.scope = self.scope, scope
        yield
        self.scope = outer

    @contextmanager
    def at(self, node: ast.expr | ast.stmt) -> Iterator[None]:
        """Note the user's line. An error leaves it noted."""
        function, outer = self.scope.function, self.program.place
        if not function.__globals__.get("__name__", "").startswith("criblab.sim."):
            self.program.place = Place(function.__code__.co_filename, node.lineno)
        yield
        self.program.place = outer

    def test(self, node: ast.expr) -> Code | Known:
        """The truth of an expression."""
        value = self.evaluate(node, tested=True)
        if isinstance(node, ast.Compare) and isinstance(value, Code):
            return value
        return self.truth(value)

    def evaluate(self, node: ast.expr, tested: bool = False) -> Value:
        """With `tested`, any value of the same truth will do."""
        with self.at(node):
            return self._evaluate(node, tested)

    def _evaluate(self, node: ast.expr, tested: bool) -> Value:
        match node:
            case ast.Constant(value):
                return Known(value, True)
            case ast.Name(name):
                return self._name(name)
            case ast.Attribute(owner, name):
                return self.attribute(self.evaluate(owner), name)
            case ast.Call():
                return self.call(node, tested)
            case ast.Lambda():
                return self.define(node)
            case ast.BinOp(left, operator, right):
                return self.arithmetic(self.evaluate(left), operator, self.evaluate(right))
            case ast.UnaryOp(operator, operand):
                return self._unary(operator, operand)
            case ast.Compare(left, operators, others):
                return self._compare(self.evaluate(left), operators, others)
            case ast.BoolOp(operator, operands):
                return self._either(isinstance(operator, ast.And), operands, tested)
            case ast.IfExp(test, body, orelse):
                return self._conditional(self.test(test), body, orelse, tested)
            case ast.NamedExpr(target, value):
                self.assign(target, self.evaluate(value))
                return self._name(target.id)
            case ast.Subscript(owner, ast.Slice(start, stop, step)):
                items = self.code(self.evaluate(owner))
                ends = [self.whole(self.evaluate(e)) if e else "None" for e in (start, stop, step)]
                return self.compute(f"sliced(arena, {items}, {', '.join(ends)})")
            case ast.Subscript(owner, key):
                return self.item(self.evaluate(owner), self.evaluate(key))
            case ast.Tuple(items) | ast.List(items) | ast.Set(items):
                return self._display(type(node).__name__.lower(), items)
            case ast.Dict(keys, values) if keys and all(keys):
                return self._dict([self.evaluate(key) for key in keys if key], values)
            case ast.GeneratorExp():
                return self.generator(node)
            case ast.ListComp() | ast.SetComp():
                kind = "list" if isinstance(node, ast.ListComp) else "set"
                return self.collect(kind, self.generator(node))
        raise CannotCompile(_INSTEAD.get(type(node), "Write this with numbers, cards and lists."))

    def _name(self, name: str) -> Value:
        if not (scope := self.scope.holder(name)):
            return Known(self.scope.outside(name))
        variable = self.program.read(scope.variables[name])
        value = scope.values.get(name, Code(variable))
        return self.snapshot(value) if name in scope.usage.in_expressions else value

    def attribute(self, owner: Value, name: str) -> Value:
        if isinstance(owner, Record):
            return owner.field(name)
        if isinstance(owner, Known):
            if not hasattr(owner.value, name):
                raise CannotCompile(f"There is no attribute {name} here.")
            return Known(getattr(owner.value, name))
        if field := self.card_field(self.code(owner), name):
            return field
        raise CannotCompile(f"A card has rank, suit and value, and no {name}.")

    def arithmetic(self, left: Value, operator: ast.operator, right: Value) -> Code:
        kind = type(operator)
        if kind is ast.Add:
            left, right = Code(self.code(left)), Code(self.code(right))
            self.program.emit(f"not_truths({left.text}, {right.text})", only_with="numpy")
        if kind in _BY_TYPE:
            return self.compute(f"{_BY_TYPE[kind]}(arena, {self.code(left)}, {self.code(right)})")
        if kind in _DIVISIONS:
            return self.compute(f"{self.number(left)} {_DIVISIONS[kind]} {self.number(right)}")
        if kind is ast.Pow:
            return self.compute(f"power({self.number(left)}, {self.number(right)})")
        a, b = self.whole(left), self.whole(right)
        if kind in (ast.LShift, ast.RShift):
            self.program.emit(f"require(({b} >= 0) & ({b} < 53))")
        if kind is ast.LShift:
            return self.compute(f"multiply(arena, {a}, 1 << {b})")
        if kind in _BITWISE:
            return self.compute(f"{a} {_BITWISE[kind]} {b}")
        raise CannotCompile("Write the product as a sum over a loop.")

    def _unary(self, operator: ast.unaryop, operand: ast.expr) -> Value:
        if isinstance(operator, ast.Not):
            truth = self.test(operand)
            known = isinstance(truth, Known)
            return Known(not truth.value, True) if known else self.compute(f"not {truth.text}")
        match operator, self.evaluate(operand):
            case ast.USub(), Known(int() | float() as number, literal):
                return Known(-number, literal)
            case ast.Invert(), value:
                self.program.emit(f"not_truths({self.code(value)}, True)", only_with="numpy")
                return self.compute(f"-1 - {self.whole(value)}")
            case _, value:
                sign = "-" if isinstance(operator, ast.USub) else ""
                return self.compute(sign + self.number(value))

    def _compare(
        self, left: Value, operators: Sequence[ast.cmpop], others: Sequence[ast.expr]
    ) -> Value:
        holds = self.relation(left, operators[0], right := self.evaluate(others[0]))
        if len(operators) == 1:
            return holds
        result = self.compute(self.code(holds))
        with self.when(result):
            rest = self.code(self._compare(right, operators[1:], others[1:]))
            self.program.emit(f"{result.text} = {rest}")
        return result

    def relation(self, left: Value, operator: ast.cmpop, right: Value) -> Code | Known:
        if sign := _ORDERS.get(type(operator)):
            a, b = self.code(left), self.code(right)
            return self.compute(f"comparable({a}) {sign} comparable({b})")
        if isinstance(operator, ast.Is | ast.IsNot):
            holds = self._is(left, right)
        elif isinstance(operator, ast.In | ast.NotIn):
            holds = self.contains(right, left)
        else:
            holds = self.compute(f"equal({self.code(left)}, {self.code(right)})")
        if not isinstance(operator, ast.IsNot | ast.NotIn | ast.NotEq):
            return holds
        known = isinstance(holds, Known)
        return Known(not holds.value, True) if known else self.compute(f"not {holds.text}")

    def _is(self, left: Value, right: Value) -> Code | Known:
        for one, other in (left, right), (right, left):
            if isinstance(other, Known) and not isinstance(other.value, _DATA):
                if other.value is None and isinstance(one, Code):
                    return self.compute(f"is_none({one.text})")
                return Known(isinstance(one, Known) and one.value is other.value, True)
        return self.compute(f"card_bits({self.code(left)}) == card_bits({self.code(right)})")

    def _either(self, both: bool, operands: Sequence[ast.expr], tested: bool) -> Value:
        """`and` if `both`, and otherwise `or`."""
        first = self.test(operands[0]) if tested else self.evaluate(operands[0])
        if len(operands) == 1:
            return first
        truth = first if tested else self.truth(first)
        if isinstance(truth, Known):
            return self._either(both, operands[1:], tested) if truth.value == both else first
        result = self.compute(self.code(first))
        with self.program.branch(f"if {'' if both else 'not '}{self.code(truth)}"):
            rest = self.code(self._either(both, operands[1:], tested))
            self.program.emit(f"{result.text} = {rest}")
        return result

    def _conditional(self, test: Value, body: ast.expr, orelse: ast.expr, tested: bool) -> Value:
        evaluate = self.test if tested else self.evaluate
        if isinstance(test, Known):
            return evaluate(body if test.value else orelse)
        result = self.program.name()
        for header, node in (f"if {self.code(test)}", body), ("else", orelse):
            with self.program.branch(header):
                self.program.emit(f"{result} = {self.code(evaluate(node))}")
        return Code(result)

    def _display(self, kind: str, nodes: list[ast.expr]) -> Value:
        if any(isinstance(node, ast.Starred) for node in nodes):
            made = self.compute(f"empty({kind!r})")
            for node in nodes:
                starred = isinstance(node, ast.Starred)
                items = self.evaluate(node.value) if starred else Display([self.evaluate(node)])
                self.each(items, lambda item: self.append(made.text, item, kind == "set"))
            return made
        written = Display([self.evaluate(node) for node in nodes])
        if kind == "tuple":
            return written
        if nodes and (known := constant_of(written)):
            return (
                Known(list(known.value), known.literal) if kind == "list" else Known({*known.value})
            )
        return self.collect(kind, written)

    def _dict(self, keys: list[Value], nodes: list[ast.expr]) -> Value:
        values = Display([self.evaluate(node) for node in nodes])
        known = constant_of(Display(keys))
        if not known or len(set(known.value)) < len(keys):
            raise CannotCompile(_INSTEAD[ast.Dict])
        if held := constant_of(values):
            return Known(dict(zip(known.value, held.value, strict=True)))
        table = self.code(Known(dict.fromkeys(known.value).keys()))
        return self.compute(f"Dictionary({table}.keys, {table}.slots, {self.sequence(values)})")

    def generator(self, node: ast.GeneratorExp | ast.ListComp | ast.SetComp) -> Lazy:
        outer, place = self.scope, self.program.place
        first = self.snapshot(self.evaluate(node.generators[0].iter))

        def each(body: Body, unordered: list[str] | None) -> None:
            scope, consumer = Scope(outer.function, outer.usage, outer), self.scope
            scope.is_comprehension = True
            for name in (one for clause in node.generators for one in ast.walk(clause.target)):
                if isinstance(name, ast.Name):
                    scope.variables[name.id] = self.program.name(name.id)

            def clause(number: int, item: Value) -> None:
                self.assign(node.generators[number].target, item)
                conditions(number, node.generators[number].ifs)

            def conditions(number: int, tests: list[ast.expr]) -> None:
                if tests:
                    with self.when(self.test(tests[0])):
                        conditions(number, tests[1:])
                elif number + 1 < len(node.generators):
                    items = self.evaluate(node.generators[number + 1].iter)
                    self.each(items, lambda item: clause(number + 1, item), unordered)
                else:
                    item = self.evaluate(node.elt)
                    with self.within(consumer):
                        body(item)

            self.program.place = place
            with self.within(scope):
                self.each(first, lambda item: clause(0, item), unordered)

        return self.lazy(each)


def constant_of(value: Value) -> Known | None:
    """A value as Python data, if all of it is known."""
    if isinstance(value, Display):
        parts: list[Any] = [constant_of(item) for item in value.items]
        if all(parts):
            flat = all(part.literal and not isinstance(part.value, CONTAINERS) for part in parts)
            return Known(tuple(part.value for part in parts), flat)
    return value if isinstance(value, Known) and not inspect.isroutine(value.value) else None
