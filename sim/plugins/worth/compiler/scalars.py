"""Primitives on numbers, cards, texts and fixed tuples of them."""

from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_cast

from .datatypes import (
    BOOL,
    CARD,
    FLOAT,
    INT,
    TEXT,
    UNSET,
    WORD,
    Sequence,
    Unset,
    Word,
    is_number,
    is_table,
    is_tuple,
    is_whole,
    join,
)
from .llvm import EXACT, Builder, primitive

HASH_MULTIPLIER, HASH_BITS, TEXT_MODULUS = 17, 0xFFFFFFFF, 65521


@lower_cast(Unset, types.Any)
def _as_anything(context: Any, builder: Any, given: Any, wanted: Any, value: Any) -> Any:
    return context.get_constant_null(wanted)


@primitive
def unset() -> Any:
    return UNSET, lambda b: WORD(0)


@primitive
def require(condition: Any) -> Any:
    return types.none, lambda b, value: b.require(value)


@primitive
def as_card(word: Any) -> Any:
    return CARD, lambda b, value: b.cast(value, word, INT)


@primitive
def as_text(word: Any) -> Any:
    return TEXT, lambda b, value: b.cast(value, word, INT)


@primitive
def card_bits(card: Any) -> Any:
    return (INT, lambda b, value: value) if card == CARD else None


@primitive
def as_whole(number: Any) -> Any:
    """Refuse any number but a whole one, as Python does for an index."""
    return (INT, lambda b, value: b.cast(value, number, INT)) if is_whole(number) else None


@primitive
def as_number(number: Any) -> Any:
    return (
        (join(number), lambda b, v: b.cast(v, number, join(number))) if is_number(number) else None
    )


@primitive
def exact(number: Any) -> Any:
    """Give up on a number that is NaN, infinite or too large to be a whole one."""

    def generate(b: Builder, value: Any) -> Any:
        b.require(b.is_exact(b.cast(value, number, FLOAT)))
        return b.cast(value, number, join(number))

    return (join(number), generate) if is_number(number) else None


def _arithmetic(on_whole: str, on_floats: str) -> Any:
    def operation(arena: Any, left: Any, right: Any) -> Any:
        def generate(b: Builder, _: Any, x: Any, y: Any) -> Any:
            x, y = b.cast(x, left, result), b.cast(y, right, result)
            if result == FLOAT:
                return getattr(b, on_floats)(x, y)
            if on_whole == "mul":
                b.require(b.not_(b.extract_value(b.smul_with_overflow(x, y), 1)))
            value = getattr(b, on_whole)(x, y)
            b.require(b.icmp_unsigned("<", b.add(value, WORD(EXACT)), WORD(2 * EXACT)))
            return value

        result = join(left, right)
        return (result, generate) if is_number(left) and is_number(right) else None

    return primitive(operation)


add, subtract = _arithmetic("add", "fadd"), _arithmetic("sub", "fsub")
multiply = _arithmetic("mul", "fmul")


@primitive
def not_truths(left: Any, right: Any) -> Any:
    """Refuse two booleans. For numpy's, `+` means `or` and `~` means `not`."""
    truths = isinstance(left, types.Boolean) and isinstance(right, types.Boolean)
    return None if truths else (types.none, lambda *_: None)


@primitive
def bitwise_and(arena: Any, left: Any, right: Any) -> Any:
    def generate(b: Builder, _: Any, x: Any, y: Any) -> Any:
        return b.and_(b.cast(x, left, INT), b.cast(y, right, INT))

    return (INT, generate) if is_whole(left) and is_whole(right) else None


def _truth(b: Builder, value: Any, datatype: Any) -> Any:
    if isinstance(datatype, types.Optional):
        held = b.context.make_helper(b.builder, datatype, value)
        return b.and_(
            cgutils.as_bool_bit(b.builder, held.valid), _truth(b, held.data, datatype.type)
        )
    if is_table(datatype):
        return _truth(b, b.extract_value(value, 0), datatype[0])
    if datatype == TEXT or isinstance(datatype, Sequence):
        return b.icmp_signed("!=", value if datatype == TEXT else b.length(value), WORD(0))
    if is_number(datatype):
        return b.context.is_true(b.builder, datatype, value)
    return ir.IntType(1)(len(datatype) > 0 if is_tuple(datatype) else datatype != types.none)


@primitive
def truth(value: Any) -> Any:
    return BOOL, lambda b, given: _truth(b, given, value)


def _equal(b: Builder, x: Any, left: Any, y: Any, right: Any) -> Any:
    if isinstance(right, types.Optional) and not isinstance(left, types.Optional):
        return _equal(b, y, right, x, left)
    if isinstance(left, types.Optional):
        held = b.context.make_helper(b.builder, left, x)
        cases = (_equal(b, *one, y, right) for one in ((held.data, left.type), (None, types.none)))
        return b.select(cgutils.as_bool_bit(b.builder, held.valid), *cases)
    if is_number(left) and is_number(right):
        both = join(left, right)
        x, y = b.cast(x, left, both), b.cast(y, right, both)
        return b.fcmp_ordered("==", x, y) if both == FLOAT else b.icmp_signed("==", x, y)
    if isinstance(left, Word) and left == right:
        return b.icmp_signed("==", b.and_(b.xor(x, y), WORD(63 if left == CARD else -1)), WORD(0))
    ours, theirs = b.parts(x, left), b.parts(y, right)
    if ours and len(ours) == len(theirs):
        pairs = zip(ours, theirs, strict=True)
        return reduce(b.and_, (_equal(b, *one, *other) for one, other in pairs))
    return ir.IntType(1)(left == right == types.none)


def is_flat(datatype: Any) -> bool:
    """Whether a value holds no sequence, so that it is compared and hashed without a loop."""
    if isinstance(datatype, types.Optional):
        return is_flat(datatype.type)
    if is_tuple(datatype):
        return all(map(is_flat, datatype))
    return is_number(datatype) or isinstance(datatype, Word) or datatype == types.none


@primitive
def equal(left: Any, right: Any) -> Any:
    flat = is_flat(left) and is_flat(right)
    return (BOOL, lambda b, x, y: _equal(b, x, left, y, right)) if flat else None


@primitive
def is_none(value: Any) -> Any:
    return BOOL, lambda b, given: _equal(b, given, value, None, types.none)


@primitive
def comparable(value: Any) -> Any:
    """A card as a number that sorts as it does, wrapped so that it meets only other cards."""

    def convert(datatype: Any) -> Any:
        if is_tuple(datatype):
            parts = [convert(part) for part in datatype]
            return types.Tuple(parts) if all(part is not None for part in parts) else None
        return (
            types.UniTuple(INT, 1)
            if datatype == CARD
            else join(datatype)
            if is_number(datatype)
            else None
        )

    def generate(b: Builder, given: Any, datatype: Any = value) -> Any:
        if is_number(datatype):
            return b.cast(given, datatype, join(datatype))
        if datatype == CARD:
            return b.context.make_tuple(b.builder, convert(CARD), [b.and_(given, WORD(63))])
        parts = b.parts(given, datatype)
        return b.context.make_tuple(b.builder, convert(datatype), [generate(b, *p) for p in parts])

    return None if convert(value) is None else (convert(value), generate)


def _hash(b: Builder, value: Any, datatype: Any) -> Any:
    if is_tuple(datatype):
        total = WORD(0)
        for part in b.parts(value, datatype):
            total = b.add(b.mul(total, WORD(HASH_MULTIPLIER)), _hash(b, *part))
        return b.and_(total, WORD(HASH_BITS))
    if datatype == TEXT:
        return b.urem(value, WORD(TEXT_MODULUS))
    if datatype == CARD:
        return b.and_(value, WORD(63))
    if not is_whole(datatype):
        b.require(b.is_exact(value))
    return b.and_(b.cast(value, datatype, INT), WORD(HASH_BITS))


@primitive
def hash_of(key: Any) -> Any:
    return (INT, lambda b, value: _hash(b, value, key)) if is_flat(key) and join(key) else None


@primitive
def converted(value: Any, datatype: Any) -> Any:
    wanted = datatype.instance_type
    return wanted, lambda b, given, _: b.cast(given, value, wanted)


@primitive
def as_worth(worth: Any) -> Any:
    """Refuse anything but a number or a tuple of numbers."""
    numbers = is_number(worth) or (is_tuple(worth) and len(worth) and all(map(is_number, worth)))
    return (join(worth), lambda b, value: b.cast(value, worth, join(worth))) if numbers else None


@primitive
def trailing_zeros(bits: Any) -> Any:
    return INT, lambda b, value: b.cttz(value, ir.IntType(1)(1))
