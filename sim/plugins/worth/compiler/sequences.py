"""Primitives on sequences: making, reading and writing them."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.extending import lower_cast

from .datatypes import (
    BOOL,
    INT,
    WORD,
    Sequence,
    is_table,
    is_tuple,
    is_whole,
    join,
)
from .llvm import BYTES, Builder, primitive, with_literals


@lower_cast(Sequence, Sequence)
def _as_sequence(context: Any, builder: Any, given: Any, wanted: Any, value: Any) -> Any:
    if given.item not in (None, wanted.item):
        raise TypingError("a list of whole numbers is later one of fractions")
    return value


@with_literals
def constant(memory: Any, number: Any, datatype: Any) -> Any:
    """A value from `Constants`."""
    wanted = datatype.instance_type
    stored = INT if wanted == BOOL else wanted

    def generate(b: Builder, array: Any, place: Any, _: Any) -> Any:
        heads = b.context.make_array(memory)(b.context, b.builder, array).data
        address = b.inttoptr(b.load(b.gep(heads, [place])), BYTES)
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
    return (nothing, lambda b, _: b.sequence(BYTES(None), WORD(0))) if nothing else None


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
