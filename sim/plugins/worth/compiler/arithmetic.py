"""Arithmetic on Python's and numpy's numbers. Python itself is asked for the class of a result."""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from .builder import Builder
from .primitives import State
from .sources import CannotCompile
from .values import FLOATS, NUMBERS, TRUTHS, WIDEST, Code, Value

COMPARISONS = {"eq": "eq", "ne": "ne", "lt": "slt", "le": "sle", "gt": "sgt", "ge": "sge"}
TOO_LARGE = f"A whole number passes 2 ** {WIDEST}, or its numpy type's limit: use floats."
TOO_CLOSE = (
    "Two numbers are so close that the rounding of numpy or statistics could decide between "
    "them: add the terms with sum(...) in a loop."
)
# No decision takes 2 ** 40 steps, so adding numbers of this size can never overflow.
_SMALL = 20
_EXACT = 53


@cache
def result_class(function: Callable[..., Any], *classes: Any) -> Any:
    """None if Python would raise a TypeError."""
    try:
        with np.errstate(all="ignore"):
            cls = type(function(*(one(1) for one in classes)))
    except TypeError:
        return None
    if cls not in NUMBERS:
        raise CannotCompile(f"The result would be a {cls.__name__}: use astype(float) first.")
    return cls


class Arithmetic(Builder):
    def call_c(self, name: str, *numbers: str) -> str:
        """A function on doubles, from LLVM or from the C library that Python calls too."""
        declared = f"declare double @{name}({', '.join(['double'] * len(numbers))})"
        own = "" if name.startswith("llvm.") else " nobuiltin nounwind readnone"
        self.definitions[declared + own] = None
        return self.op(f"call double @{name}({', '.join(f'double {one}' for one in numbers)})")

    def double(self, number: Value, cls: Any = float) -> str:
        """A number as a double, with the precision of `cls`."""
        code = self.code(number)
        [given] = (kind.cls for kind in code.kinds)
        how = "bitcast" if given in FLOATS else "sitofp"
        double = self.op(f"{how} i64 {code.word} to double")
        return self._rounded(double) if cls is np.float32 and given is not cls else double

    def _rounded(self, double: str) -> str:
        return self.op(f"fpext float {self.op(f'fptrunc double {double} to float')} to double")

    def floating(self, double: str, cls: Any = float) -> Code:
        double = self._rounded(double) if cls is np.float32 else double
        return self.scalar(cls, self.op(f"bitcast double {double} to i64"))

    def _require_range(self, word: str, low: int, high: int) -> None:
        above = self.op(f"sub i64 {word}, {low}")
        self.require(self.op(f"icmp ule i64 {above}, {high - low}"), TOO_LARGE)

    def whole(self, cls: Any, word: str, size: int) -> Code:
        """Give up on a result that Python would keep exactly, or that numpy would wrap round."""
        low, high = 1 - (1 << WIDEST), (1 << WIDEST) - 1
        if issubclass(cls, np.integer) and cls is not np.int64:
            self._require_range(word, max(np.iinfo(cls).min, low), min(np.iinfo(cls).max, high))
        elif size > WIDEST:
            self._require_range(word, low, high)
        return self.scalar(cls, word, size)

    def exact_double(self, number: Code, cls: Any = float) -> str:
        if number.kinds[0].cls not in FLOATS and number.size > _EXACT:
            self._require_range(number.word, -1 << _EXACT, 1 << _EXACT)
        return self.double(number, cls)

    def convert(self, number: Value, cls: Any) -> Code:
        """`cls(number)`."""
        code = self.code(number)
        [given] = (kind.cls for kind in code.kinds)
        if given is cls:
            return code
        if cls in FLOATS:
            return self.floating(self.double(code), cls)
        if given not in FLOATS:
            is_truth = cls in TRUTHS
            return (
                self.boolean(self.bit(code), cls)
                if is_truth
                else self.whole(cls, code.word, code.size)
            )
        double = self.double(code)
        if cls in TRUTHS:
            self.require_apart(double, "0.0")
            return self.boolean(self.op(f"fcmp une double {double}, 0.0"), cls)
        magnitude = self.call_c("llvm.fabs.f64", double)
        self.require(self.op(f"fcmp olt double {magnitude}, {1 << _EXACT}.0"), TOO_LARGE)
        self.require_apart(double, self.call_c("llvm.rint.f64", double))
        return self.whole(cls, self.op(f"fptosi double {double} to i64"), _EXACT)

    def require_apart(self, x: str, y: str) -> None:
        """After a sum whose rounding is numpy's own affair, give up on a near tie."""
        if not self.inference.facts("rounding"):
            return
        gap = self.call_c("llvm.fabs.f64", self.op(f"fsub double {x}, {y}"))
        scale = self.op(f"fadd double {self.call_c('llvm.fabs.f64', x)}, 1.0")
        slack = self.op(f"bitcast i64 {self.peek(State.SLACK)} to double")
        far = self.op(f"fcmp uge double {gap}, {self.op(f'fmul double {slack}, {scale}')}")
        self.require(self.op(f"or i1 {far}, {self.op(f'fcmp oeq double {x}, {y}')}"), TOO_CLOSE)

    def compare(self, name: str, left: Code, right: Code) -> Code:
        classes = left.kinds[0].cls, right.kinds[0].cls
        cls = result_class(getattr(operator, name), *classes)
        if classes[0] not in FLOATS and classes[1] not in FLOATS:
            return self.boolean(
                self.op(f"icmp {COMPARISONS[name]} i64 {left.word}, {right.word}"), cls
            )
        common = result_class(operator.add, *classes)
        x, y = self.exact_double(left, common), self.exact_double(right, common)
        self.require_apart(x, y)
        return self.boolean(
            self.op(f"fcmp {'u' if name == 'ne' else 'o'}{name} double {x}, {y}"), cls
        )

    def unary(self, name: str, number: Code) -> Code:
        cls = result_class(getattr(operator, name), number.kinds[0].cls) or self.give_up()
        if cls in FLOATS:
            x = self.double(number)
            x = self.call_c("llvm.fabs.f64", x) if name == "abs" else x
            return self.floating(self.op(f"fneg double {x}") if name == "neg" else x, cls)
        word = number.word
        if name == "invert":
            word = self.op(f"xor i64 {word}, {1 if cls in TRUTHS else -1}")
        elif name != "pos":
            flips = "true" if name == "neg" else self.op(f"icmp slt i64 {word}, 0")
            word = self.op(f"select i1 {flips}, i64 {self.op(f'sub i64 0, {word}')}, i64 {word}")
        return self.whole(cls, word, min(number.size + 1, WIDEST))

    def on_floats(self, name: str, cls: Any, left: Code, right: Code) -> Code:
        as_double = self.exact_double if name == "truediv" else self.double
        x, y = as_double(left, cls), as_double(right, cls)
        if name == "truediv":
            self.require(self.op(f"fcmp une double {y}, 0.0"))
        return self.floating(self.op(f"f{name.removeprefix('true')} double {x}, {y}"), cls)

    def on_wholes(self, name: str, cls: Any, left: Code, right: Code) -> Code:
        if cls in TRUTHS:  # For numpy's, + means `or` and * means `and`.
            name = {"add": "or", "mul": "and"}.get(name, name)
        else:
            left, right = self.convert(left, cls), self.convert(right, cls)
        x, y, sizes = left.word, right.word, (left.size, right.size)
        size = min(max(sizes) + 1, WIDEST)
        match name:
            case "add" | "sub":
                word = self.op(f"{name} nsw i64 {x}, {y}")
                size = size if min(sizes) <= _SMALL else max(sizes) + 1
            case "mul" if sum(sizes) <= WIDEST:
                word, size = self.op(f"mul nsw i64 {x}, {y}"), sum(sizes)
            case "mul":
                function = "{i64, i1} @llvm.smul.with.overflow.i64"
                self.definitions[f"declare {function}(i64, i64)"] = None
                both = self.op(f"call {function}(i64 {x}, i64 {y})")
                word, overflow = (self.op(f"extractvalue {{i64, i1}} {both}, {k}") for k in (0, 1))
                self.require(self.op(f"xor i1 {overflow}, true"), TOO_LARGE)
                size = sum(sizes)
            case "floordiv" | "mod":
                word, size = self._divide(name, x, y), sizes[name == "mod"]
            case "lshift":
                self._require_range(y, 0, WIDEST)
                word = self.op(f"shl i64 {x}, {y}")
                size = left.size + (int(y) if y.isdigit() else 1 << right.size)
                if size > WIDEST:
                    back = self.op(f"ashr i64 {word}, {y}")
                    self.require(self.op(f"icmp eq i64 {back}, {x}"), TOO_LARGE)
            case "rshift":
                self._require_range(y, 0, 63)
                word = self.op(f"ashr i64 {x}, {y}")
            case _:
                word = self.op(f"{name} i64 {x}, {y}")
                size = right.size if name == "and" and y.isdigit() else size
        return self.whole(cls, word, size)

    def _divide(self, name: str, x: str, y: str) -> str:
        """The processor rounds toward zero, and Python rounds down."""
        self.require(self.op(f"icmp ne i64 {y}, 0"))
        rest = self.op(f"srem i64 {x}, {y}")
        opposite = self.op(f"icmp slt i64 {self.op(f'xor i64 {rest}, {y}')}, 0")
        too_high = self.op(f"and i1 {opposite}, {self.op(f'icmp ne i64 {rest}, 0')}")
        word, step = (rest, y) if name == "mod" else (self.op(f"sdiv i64 {x}, {y}"), "-1")
        return self.op(f"add i64 {word}, {self.op(f'select i1 {too_high}, i64 {step}, i64 0')}")
