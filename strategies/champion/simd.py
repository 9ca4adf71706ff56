"""A SIMD vector of sixteen float32s for numba kernels, with `+`, `-` and `*` lane by lane.

numba vectorises long loops along the games, but not short sums over a row that each game looks up
for itself. LLVM compiles these to whatever vector instructions there are, with the same results.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, models, overload, register_model

SIMD_WIDTH = 16
Vector = Any
float32: Any = np.float32  # It is typed loosely, like the casts in `sim.kernels`.
_intrinsic: Any = intrinsic
_FLOATS = ir.VectorType(ir.FloatType(), SIMD_WIDTH)
_PLACES = ir.VectorType(ir.IntType(32), SIMD_WIDTH)


class _VectorType(types.Type):
    pass


_VECTOR = _VectorType("Float32x16")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """A pointer to the vector at `array[index]`, the first two arguments. Missing indices are 0."""
    (kind, kinds, *_), (array, index, *_) = signature.args, arguments
    given = zip(cgutils.unpack_tuple(builder, index), kinds, strict=True)
    places = [context.cast(builder, place, its, types.intp) for place, its in given]
    places += [context.get_constant(types.intp, 0)] * (kind.ndim - len(places))
    array = context.make_array(kind)(context, builder, array)
    first = cgutils.get_item_pointer(context, builder, kind, array, places)
    return builder.bitcast(
        first, ir.VectorType(context.get_data_type(kind.dtype), SIMD_WIDTH).as_pointer()
    )


def _as_vector(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _VECTOR:
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_FLOATS(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _PLACES(None))


@_intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """The float32s or uint8s from `array[index]` on. Nothing checks that there are sixteen."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        row = builder.load(_address(context, builder, signature, arguments), align=1)
        return builder.uitofp(row, _FLOATS) if array.dtype == types.uint8 else row

    return _VECTOR(array, index), generate


@_intrinsic
def store(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    """Write the lanes from `array[index]` on: to float32s, or rounded down to unsigned integers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        row = arguments[2]
        if array.dtype != types.float32:
            row = builder.fptoui(row, ir.VectorType(ir.IntType(array.dtype.bitwidth), SIMD_WIDTH))
        builder.store(row, _address(context, builder, signature, arguments), align=1)

    return types.void(array, index, vector), generate


@_intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start fetching `array[index]` from memory, for a later `load`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        byte, word = ir.IntType(8).as_pointer(), ir.IntType(32)
        form = ir.FunctionType(ir.VoidType(), [byte, word, word, word])
        fetch = cgutils.get_or_insert_function(builder.module, form, "llvm.prefetch.p0")
        address = builder.bitcast(_address(context, builder, signature, arguments), byte)
        # The arguments ask for a read, kept in every level of the data cache.
        builder.call(fetch, [address, word(0), word(3), word(1)])

    return types.void(array, index), generate


@_intrinsic
def splat(typing: Any, number: Any) -> Any:
    """The same number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _as_vector(context, builder, arguments[0], number)

    return _VECTOR(number), generate


@_intrinsic
def maximum(typing: Any, a: Any, b: Any) -> Any:
    """The larger of each pair of lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *arguments), *arguments)

    return _VECTOR(a, b), generate


@_intrinsic
def is_positive(typing: Any, vector: Any) -> Any:
    """1 in the lanes that are above zero, and 0 in the others."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.uitofp(builder.fcmp_ordered(">", arguments[0], _FLOATS(None)), _FLOATS)

    return _VECTOR(vector), generate


@_intrinsic
def reduce_sum(typing: Any, vector: Any) -> Any:
    """The sum of the lanes, added pairwise in a fixed order."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        [sums] = arguments
        for half in (8, 4, 2, 1):
            opposite = _PLACES([lane ^ half for lane in range(SIMD_WIDTH)])
            sums = builder.fadd(sums, builder.shuffle_vector(sums, sums, opposite))
        return builder.extract_element(sums, ir.IntType(32)(0))

    return types.float32(vector), generate


def _define(instruction: str, *operators: Any) -> None:
    @_intrinsic
    def apply(typing: Any, a: Any, b: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            given = zip(arguments, signature.args, strict=True)
            return getattr(builder, instruction)(*(_as_vector(context, builder, *x) for x in given))

        return _VECTOR(a, b), generate

    def choose(a: Any, b: Any) -> Any:
        def lane_by_lane(a: Any, b: Any) -> Any:
            return apply(a, b)

        return lane_by_lane if _VECTOR in (a, b) else None

    for one in operators:
        overload(one, jit_options={"forceinline": True})(choose)


_define("fadd", operator.add, operator.iadd)
_define("fsub", operator.sub)
_define("fmul", operator.mul)
