"""Translating calls of what is not inlined from source: built-ins, `math`, and lists' methods."""

import ast
import builtins
import inspect
import itertools
import math
import sys
from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from types import FunctionType, MethodType
from typing import Any

from ....game.cards import Card
from ....game.notation import parse_cards
from . import prelude
from .expressions import Expressions, constant_of
from .sources import CannotCompile
from .values import CONTAINERS, Body, Code, Display, Known, Lazy, Macro, Value

_NONE, _ZERO = Known(None, True), Known(0, True)
_MATH = ("sqrt", "exp", "log", "log2", "log10", "tanh", "sin", "cos", "atan", "erf", "fabs", "pow")
_WORKED_OUT_NOW = (Card, parse_cards, float)
_ORDER_FREE = (any, all, sum, min, max, sorted)
_LIBRARIES = (*sys.stdlib_module_names, "numpy", "scipy", "numba", "pandas", "polars")
_RANDOM = "Compiled code has no random numbers: for ties, name a `base`, such as 'random'."
_INSTEAD = {
    "print": "Leave out the print. `criblab replay --worths` shows each choice's worth.",
    "str": "Compare cards by rank and suit, or with Card('5H').",
    "Counter": "Count with a list's count method, or in a list such as [0] * 14.",
    **dict.fromkeys(("random", "uniform", "choice", "randint", "gauss"), _RANDOM),
}


def _keywords(function: partial[Any]) -> dict[str, Any]:
    """Where the default is a float, 1 is passed as 1.0, so that a sweep compiles once."""
    usual = {name: one.default for name, one in inspect.signature(function.func).parameters.items()}
    return {
        name: float(value) if type(value) is int and type(usual.get(name)) is float else value
        for name, value in function.keywords.items()
    }


class Calls(Expressions):
    # The driver supplies this, since it needs the pile.
    reply_points: Callable[[str, Value], Value]

    @abstractmethod
    def inline(
        self, function: FunctionType, given: list[Value], named: dict[str, Value], tested: bool
    ) -> Value: ...

    def call(self, node: ast.Call, tested: bool) -> Value:
        function = self._function(node.func)
        if any(isinstance(one, ast.Starred) for one in node.args):
            raise CannotCompile("Pass the arguments one by one, without *.")
        is_total = isinstance(function, Known) and function.value in (sum, min, max)
        given = [
            # Where every item is looked at once, a list need not be made.
            self.generator(one)
            if is_total and isinstance(one, ast.ListComp) and len(node.args) == 1
            else self.evaluate(one)
            for one in node.args
        ]
        named = {}
        for word in node.keywords:
            if word.arg is None:
                raise CannotCompile("Pass the arguments one by one, without **.")
            named[word.arg] = self.evaluate(word.value)
        return self.apply(function, given, named, tested)

    def _function(self, node: ast.expr) -> Value:
        if not isinstance(node, ast.Attribute):
            return self.evaluate(node)
        owner = self.evaluate(node.value)
        is_container = isinstance(owner, Known) and isinstance(owner.value, CONTAINERS)
        if not (is_container or isinstance(owner, Code | Display)):
            return self.attribute(owner, node.attr)
        if not (method := getattr(self, f"_method_{node.attr}", None)):
            raise CannotCompile(
                f"The method {node.attr} cannot be compiled here: use count, index or get, or "
                "append to a list that this function made."
            )
        return Macro(lambda given, named, _: self._expand(partial(method, owner), given, named))

    def _expand(self, macro: Any, given: list[Value], named: dict[str, Value]) -> Value:
        try:
            return macro(*given, **named)
        except TypeError as error:
            raise CannotCompile("Call it with its usual arguments.") from error

    def apply(
        self, function: Value, given: list[Value], named: dict[str, Value], tested: bool = False
    ) -> Value:
        if isinstance(function, Macro):
            return function.expand(given, named, tested)
        called: Any = function.value if isinstance(function, Known) else None
        if not callable(called):
            raise CannotCompile("Call a function by a name that always means that function.")
        if isinstance(called, partial):
            earlier = {name: Known(value) for name, value in _keywords(called).items()}
            return self.apply(
                Known(called.func), [*map(Known, called.args), *given], earlier | named, tested
            )
        if isinstance(called, MethodType) and isinstance(called.__func__, FunctionType):
            return self.apply(
                Known(called.__func__), [Known(called.__self__), *given], named, tested
            )
        if (known := constant_of(Display(given))) and called in _WORKED_OUT_NOW and not named:
            return Known(called(*known.value))
        return self._library_or_own(called, given, named, tested)

    def _library_or_own(
        self, called: Any, given: list[Value], named: dict[str, Value], tested: bool
    ) -> Value:
        name = str(getattr(called, "__name__", type(called).__name__))
        if called in _ORDER_FREE:
            return self._total(called, given, named)
        if called in prelude.FUNCTIONS:
            return self.inline(prelude.FUNCTIONS[called], given, named, tested)
        if name in _MATH and called is getattr(math, name):
            numbers = ", ".join(f"float({self.number(one)})" for one in given)
            return self.compute(f"exact(math.{name}({numbers}))")
        is_standard = any(called is getattr(m, name, None) for m in (builtins, math, itertools))
        if is_standard and (macro := getattr(self, f"_call_{name}", None)):
            return self._expand(macro, given, named)
        if hasattr(called, "cache_info"):  # A function that remembers its answers gives the same.
            return self.apply(Known(called.__wrapped__), given, named, tested)
        module = str(getattr(called, "__module__", ""))
        if isinstance(called, FunctionType) and module.partition(".")[0] not in _LIBRARIES:
            return self.inline(called, given, named, tested)
        raise CannotCompile(
            _INSTEAD.get(name)
            or f"Write out what {name} does with loops and arithmetic, or call it outside the "
            "function and keep its answers in a list or a dict."
        )

    def _total(self, called: Any, given: list[Value], named: dict[str, Value]) -> Value:
        if called in (min, max) and len(given) > 1:
            if named:
                return self._total(called, [Display(given)], named)
            best = self.compute(self.code(given[0]))
            for other in given[1:]:
                beats = self.relation(other, ast.Gt() if called is max else ast.Lt(), best)
                self.program.emit(
                    f"{best.text} = {self.code(other)} if {self.code(beats)} else {best.text}"
                )
            return best
        looped: list[str] = []
        if given and "key" not in named:
            first = given[0]
            given = [Lazy(lambda body, _: self.each(first, body, looped), None), *given[1:]]
        result = self.inline(prelude.FUNCTIONS[called], given, named, False)
        for items in looped if called is sum else ():  # Floats add up differently in another order.
            self.program.emit(f"in_order({items}, {self.code(result)})")
        return result

    def each(self, value: Value, body: Body, unordered: list[str] | None = None) -> None:
        if isinstance(value, Known) and isinstance(ends := value.value, range):
            value = self._call_range(*(Known(n, True) for n in (ends.start, ends.stop, ends.step)))
        super().each(value, body, unordered)

    def _call_len(self, items: Value) -> Value:
        return self.compute(f"length({self.code(items)})")

    def _call_abs(self, number: Value) -> Value:
        return self.compute(f"abs({self.number(number)})")

    def _call_bool(self, value: Value) -> Value:
        return self.truth(value)

    def _call_float(self, number: Value) -> Value:
        return self.compute(f"float({self.number(number)})")

    def _call_int(self, number: Value) -> Value:
        return self.compute(f"int(exact({self.code(number)}))")

    def _call_floor(self, number: Value) -> Value:
        return self.compute(f"math.floor(float(exact({self.code(number)})))")

    def _call_ceil(self, number: Value) -> Value:
        return self.compute(f"math.ceil(float(exact({self.code(number)})))")

    def _call_round(self, number: Value, ndigits: Value = _NONE) -> Value:
        if ndigits == _NONE:
            return self.compute(f"round(float(exact({self.code(number)})))")
        return self.compute(f"rounded(float({self.number(number)}), {self.whole(ndigits)})")

    def _call_list(self, items: Value | None = None) -> Value:
        return self.collect("list", Display([]) if items is None else items)

    def _call_tuple(self, items: Value | None = None) -> Value:
        return self.collect("tuple", Display([]) if items is None else items)

    def _call_set(self, items: Value | None = None) -> Value:
        return self.collect("set", Display([]) if items is None else items)

    def _call_range(self, *ends: Value) -> Value:
        limits = ", ".join(self.whole(self.snapshot(end)) for end in ends)
        known = constant_of(Display(list(ends)))
        short = known and known.literal and len(range(*known.value)) <= 64

        def each(body: Body, _: Any) -> None:
            if not short:
                self.spend(f"len(range({limits}))")
            with self.program.loop(f"for {(number := self.program.name())} in range({limits})"):
                body(Code(number))

        return Lazy(each, None)

    def _call_enumerate(self, items: Value, start: Value = _ZERO) -> Value:
        items, number = self.snapshot(items), self.program.temporary(f"{self.whole(start)} - 1")

        def numbered(body: Body, item: Value) -> None:
            self.program.emit(f"{number} += 1")
            body(Display([self.compute(number), item]))

        return self.lazy(lambda body, _: self.each(items, partial(numbered, body)))

    def _by_place(self, count: str, item: Callable[[str], Value]) -> Lazy:
        def each(body: Body, _: Any) -> None:
            with self.program.loop(f"for {(place := self.program.name('k'))} in range({count})"):
                body(item(place))

        return self.lazy(each)

    def _call_zip(self, *several: Value, strict: Value = _ZERO) -> Value:
        rows = [self.sequence(one) for one in several]
        lengths = [f"length({row})" for row in rows]
        with self.when(self.truth(strict)):
            self.program.emit(f"require({' == '.join([lengths[0], *lengths])})")
        return self._by_place(
            f"min({', '.join([lengths[0], *lengths])})",
            lambda k: Display([self.compute(f"at({row}, {k})") for row in rows]),
        )

    def _call_reversed(self, items: Value) -> Value:
        row = self.sequence(items)
        last = f"length({row}) - 1"
        return self._by_place(f"length({row})", lambda k: self.compute(f"at({row}, {last} - {k})"))

    def _call_pairwise(self, items: Value) -> Value:
        row = self.sequence(items)
        return self._by_place(
            f"length({row}) - 1",
            lambda k: Display([self.compute(f"at({row}, {k} + {step})") for step in (0, 1)]),
        )

    def _call_combinations(self, items: Value, size: Value) -> Value:
        if not (isinstance(size, Known) and size.value in range(1, 7)):
            return self.inline(prelude.combinations, [items, size], {}, False)
        row, wanted = self.sequence(items), size.value

        def each(body: Body, chosen: list[Value], start: str) -> None:
            place = self.program.name("k")
            with self.program.loop(f"for {place} in range({start}, length({row}))"):
                chosen = [*chosen, self.compute(f"at({row}, {place})")]
                full = len(chosen) == wanted
                body(Display(chosen)) if full else each(body, chosen, f"{place} + 1")

        return self.lazy(lambda body, _: each(body, [], "0"))

    def _method_count(self, items: Value, wanted: Value) -> Value:
        return self.inline(prelude.count, [items, wanted], {}, False)

    def _method_index(self, items: Value, wanted: Value) -> Value:
        return self.inline(prelude.index, [items, wanted], {}, False)

    def _method_copy(self, items: Value) -> Value:
        return self.compute(f"sliced(arena, {self.code(items)}, None, None, None)")

    def _method_keys(self, table: Value) -> Value:
        return self.compute(f"{self.code(table)}.keys")

    def _method_values(self, table: Value) -> Value:
        return self.compute(f"{self.code(table)}.values")

    def _method_items(self, table: Value) -> Value:
        pairs: Any = self._call_zip(self._method_keys(table), self._method_values(table))
        return Lazy(pairs.each, None)

    def _method_get(self, table: Value, key: Value, default: Value = _NONE) -> Value:
        match table, key:
            case Known(data), Known(wanted, True) if isinstance(data, dict):
                return Known(data[wanted]) if wanted in data else default
        held, otherwise = self.code(table), self.code(default)
        place = self.program.temporary(f"find({held}, {self.code(key)})")
        return self.compute(f"at({held}.values, {place}) if {place} >= 0 else {otherwise}")

    def _method_reply_points(self, card: Value, rank: Value) -> Value:
        return self.reply_points(self.code(card), rank)
