"""Writing the primitive steps of compiled code straight to LLVM, so that they compile at once.

A primitive takes the types of its arguments, and returns the type of its result with the code that
makes it, or None for types that it does not serve. `operations` serves some of those.
"""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.extending import intrinsic

from .datatypes import (
    WORD,
    is_tuple,
)

# Whole numbers below this are exact as floats too, so numba's mixing of the two changes nothing.
EXACT = 1 << 53
BYTES = ir.IntType(8).as_pointer()


class GaveUp(Exception):
    """Compiled code met something that it leaves to Python."""


class Builder:
    """LLVM's builder, with the few steps that numba's values need."""

    def __init__(self, context: Any, builder: Any) -> None:
        self.context, self.builder = context, builder

    def __getattr__(self, name: str) -> Any:
        return getattr(self.builder, name)

    def cast(self, value: Any, given: Any, wanted: Any) -> Any:
        return self.context.cast(self.builder, value, given, wanted)

    def require(self, condition: Any) -> None:
        with cgutils.if_unlikely(self.builder, self.builder.not_(condition)):
            self.context.call_conv.return_user_exc(self.builder, GaveUp, ())

    def parts(self, value: Any, datatype: Any) -> list[tuple[Any, Any]]:
        """Each item of a tuple, with its type. Any other value has none."""
        datatypes = list(datatype) if is_tuple(datatype) else []
        return [(self.extract_value(value, k), its) for k, its in enumerate(datatypes)]

    def is_exact(self, number: Any) -> Any:
        below, above = (number.type(float(end)) for end in (EXACT, -EXACT))
        return self.and_(
            self.fcmp_ordered("<", number, below), self.fcmp_ordered(">", number, above)
        )

    def sequence(self, address: Any, length: Any) -> Any:
        return cgutils.make_anonymous_struct(self.builder, [self.bitcast(address, BYTES), length])

    def length(self, sequence: Any) -> Any:
        return self.extract_value(sequence, 1)

    def address(self, sequence: Any, item: Any, place: Any) -> Any:
        pointer = self.context.get_data_type(item).as_pointer()
        return self.gep(self.bitcast(self.extract_value(sequence, 0), pointer), [place])

    def at(self, sequence: Any, item: Any, place: Any) -> Any:
        return self.context.unpack_value(self.builder, item, self.address(sequence, item, place))

    def checked(self, sequence: Any, index: Any) -> Any:
        """An index as Python reads it, a negative one counting from the end."""
        length = self.length(sequence)
        index = self.select(self.icmp_signed("<", index, WORD(0)), self.add(index, length), index)
        self.require(self.icmp_unsigned("<", index, length))
        return index


def primitive(describe: Callable[..., Any], literal: bool = False) -> Any:
    """Make an intrinsic. With `literal`, it sees the values of constant arguments."""

    @wraps(describe)
    def typed(typing: Any, *given: Any) -> Any:
        if (described := describe(*given)) is None:
            # A value that could be None is tried as what it otherwise is, and checked at run time.
            given = tuple(one.type if isinstance(one, types.Optional) else one for one in given)
            if (described := describe(*given)) is None:
                raise TypingError(f"{describe.__name__} does not take {given}")
        result, generate = described

        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            value = generate(Builder(context, builder), *values)
            return context.get_dummy_value() if result == types.none else value

        return result(*given), lower

    first = inspect.Parameter("typing", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    parameters = inspect.signature(describe).parameters.values()
    vars(typed)["__signature__"] = inspect.Signature([first, *parameters])
    decorate: Any = intrinsic(prefer_literal=literal)
    return decorate(typed)


def with_literals(describe: Callable[..., Any]) -> Any:
    return primitive(describe, literal=True)
