"""The primitive steps of compiled code, written straight to LLVM so that they compile at once.

Each function takes the types of its arguments, and returns the type of its result with the code
that makes it, or None for types that it does not serve. `operations` serves some of those.
"""

import inspect
from collections.abc import Callable
from functools import reduce, wraps
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.extending import intrinsic, lower_cast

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

# Whole numbers below this are exact as floats too, so numba's mixing of the two changes nothing.
EXACT = 1 << 53
HASH_MULTIPLIER, HASH_BITS, TEXT_MODULUS = 17, 0xFFFFFFFF, 65521
_BYTES = ir.IntType(8).as_pointer()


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
        return cgutils.make_anonymous_struct(self.builder, [self.bitcast(address, _BYTES), length])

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


@lower_cast(Sequence, Sequence)
def _as_sequence(context: Any, builder: Any, given: Any, wanted: Any, value: Any) -> Any:
    if given.item not in (None, wanted.item):
        raise TypingError("a list of whole numbers is later one of fractions")
    return value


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


@with_literals
def constant(memory: Any, number: Any, datatype: Any) -> Any:
    """A value from `Constants`."""
    wanted = datatype.instance_type
    stored = INT if wanted == BOOL else wanted

    def generate(b: Builder, array: Any, place: Any, _: Any) -> Any:
        heads = b.context.make_array(memory)(b.context, b.builder, array).data
        address = b.inttoptr(b.load(b.gep(heads, [place])), _BYTES)
        return b.cast(b.at(b.sequence(address, WORD(1)), stored, WORD(0)), stored, wanted)

    return wanted, generate


@with_literals
def on_stack(example: Any, capacity: Any) -> Any:
    """Room for a tuple of items like `example`, which lasts as long as the compiled function."""

    def generate(b: Builder, _: Any, length: Any) -> Any:
        room = ir.ArrayType(b.context.get_data_type(join(example)), capacity.literal_value)
        return b.sequence(cgutils.alloca_once(b.builder, room), length)

    return (
        (Sequence("tuple", join(example)), generate) if hasattr(capacity, "literal_value") else None
    )


@with_literals
def empty(kind: Any) -> Any:
    nothing = hasattr(kind, "literal_value") and Sequence(kind.literal_value, None)
    return (nothing, lambda b, _: b.sequence(_BYTES(None), WORD(0))) if nothing else None


@primitive
def allocate(arena: Any, datatype: Any, length: Any) -> Any:
    """A sequence in the arena, whose first word counts the words in use.

    It has room up to the next power of two, and for eight at least, so that appending is cheap.
    """
    wanted = datatype.instance_type

    def generate(b: Builder, array: Any, _: Any, count: Any) -> Any:
        words = b.context.make_array(arena)(b.context, b.builder, array)
        size = b.context.get_abi_sizeof(b.context.get_data_type(wanted.item or INT)) // 8
        b.require(b.icmp_unsigned("<", count, words.nitems))
        used, room = b.load(words.data), b.add(b.mul(count, WORD(2)), WORD(8))
        b.store(end := b.add(used, b.mul(room, WORD(size))), words.data)
        b.require(b.icmp_unsigned("<=", end, words.nitems))
        return b.sequence(b.gep(words.data, [used]), count)

    return wanted, generate


@primitive
def length(items: Any) -> Any:
    if is_tuple(items):
        return INT, lambda b, _: WORD(len(items))
    if is_table(items):
        return INT, lambda b, table: b.length(b.extract_value(table, 0))
    return (INT, lambda b, sequence: b.length(sequence)) if isinstance(items, Sequence) else None


@primitive
def resized(items: Any, count: Any) -> Any:
    return items, lambda b, old, size: b.sequence(b.extract_value(old, 0), b.cast(size, count, INT))


@primitive
def at(items: Any, place: Any) -> Any:
    """An item, from a place that is known to hold one."""
    if isinstance(items, Sequence) and items.item:
        return items.item, lambda b, sequence, index: b.at(sequence, items.item, index)
    return None


@primitive
def put(items: Any, place: Any, item: Any) -> Any:
    """Replace an item, if the new one needs no wider type."""

    def generate(b: Builder, sequence: Any, index: Any, value: Any) -> None:
        address = b.address(sequence, items.item, b.checked(sequence, b.cast(index, place, INT)))
        b.context.pack_value(b.builder, items.item, b.cast(value, item, items.item), address)

    fits = isinstance(items, Sequence) and items.item and join(items.item, item) == items.item
    return (types.none, generate) if fits and is_whole(place) else None


@with_literals
def get(arena: Any, items: Any, key: Any) -> Any:
    """`items[key]`."""
    if is_tuple(items) and -len(items) <= (k := getattr(key, "literal_value", len(items))) < len(
        items
    ):
        return items[k], lambda b, _, parts, __: b.extract_value(parts, k % len(items))
    if isinstance(items, Sequence) and items.item and items.kind != "set" and is_whole(key):
        return items.item, lambda b, _, s, i: b.at(s, items.item, b.checked(s, b.cast(i, key, INT)))
    return None


@primitive
def members(arena: Any, items: Any) -> Any:
    """What a loop over a container meets, as a sequence."""
    if is_table(items):
        return items[0], lambda b, _, table: b.extract_value(table, 0)
    return (items, lambda b, _, sequence: sequence) if isinstance(items, Sequence) else None


@primitive
def in_order(items: Any, total: Any) -> Any:
    """Refuse a set made at run time, whose order is not Python's, unless `total` is whole."""
    return (types.none, lambda *_: None) if items.kind != "set" or is_whole(total) else None


@primitive
def converted(value: Any, datatype: Any) -> Any:
    wanted = datatype.instance_type
    return wanted, lambda b, given, _: b.cast(given, value, wanted)


@primitive
def reinterpreted(items: Any, datatype: Any) -> Any:
    """The same memory as another type, for a branch that runs only when the types are one."""
    return datatype.instance_type, lambda b, sequence, _: sequence


@primitive
def changeable(items: Any) -> Any:
    return (items, lambda b, same: same) if getattr(items, "kind", "") in ("list", "set") else None


@primitive
def unchangeable(value: Any) -> Any:
    """Refuse a list, which `+=` would change for everyone who holds it."""
    return None if "list" in getattr(value, "kind", "") else (value, lambda b, same: same)


@primitive
def as_worth(worth: Any) -> Any:
    """Refuse anything but a number or a tuple of numbers."""
    numbers = is_number(worth) or (is_tuple(worth) and len(worth) and all(map(is_number, worth)))
    return (join(worth), lambda b, value: b.cast(value, worth, join(worth))) if numbers else None


@primitive
def trailing_zeros(bits: Any) -> Any:
    return INT, lambda b, value: b.cttz(value, ir.IntType(1)(1))
