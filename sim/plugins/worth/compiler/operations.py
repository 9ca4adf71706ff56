"""Operations on sequences and tables that depend on their types, for numba to compile on demand.

Each function takes the types of its arguments, and returns the code for them or None.
"""

import math
from collections.abc import Callable
from typing import Any

from numba import types
from numba.extending import overload

from .datatypes import (
    INT,
    ConstantSet,
    Dictionary,
    Sequence,
    is_number,
    is_table,
    is_tuple,
    is_whole,
    join,
)
from .scalars import (
    HASH_BITS,
    HASH_MULTIPLIER,
    add,
    bitwise_and,
    converted,
    equal,
    exact,
    hash_of,
    is_flat,
    multiply,
    require,
)
from .sequences import allocate, at, get, length, members, put, reinterpreted, resized

_OPTIONS: Any = {"forceinline": True}


def extends(function: Any) -> Callable[[Callable[..., Any]], Any]:
    """Serve more types under the name of a primitive."""
    return overload(function, jit_options=_OPTIONS, strict=False)


def generic(choose: Callable[..., Any]) -> Any:
    return extends(choose)(choose)


def _kind(datatype: Any) -> str | None:
    return "tuple" if is_tuple(datatype) else getattr(datatype, "kind", None)


def _item(datatype: Any) -> Any:
    if is_table(datatype):
        return datatype[0].item
    return join(*datatype) if is_tuple(datatype) else getattr(datatype, "item", None)


@extends(members)
def _tuple_members(arena: Any, items: Any) -> Any:
    if not (is_tuple(items) and _item(items)):
        return None
    wanted, size = Sequence("tuple", _item(items)), len(items)
    alike = types.UniTuple(wanted.item, size)

    def code(arena: Any, items: Any) -> Any:
        copy, same = allocate(arena, wanted, size), converted(items, alike)
        for k in range(size):
            put(copy, k, same[k])
        return copy

    return code


@extends(equal)
def _equal_sequences(left: Any, right: Any) -> Any:
    kinds = {_kind(left), _kind(right)}
    if (is_flat(left) and is_flat(right)) or not kinds <= {"list", "tuple"}:
        return None
    if len(kinds) == 2:
        return lambda left, right: False
    if any(isinstance(one, Sequence) and not one.item for one in (left, right)):
        return lambda left, right: length(left) == length(right)
    if not (_item(left) and _item(right)):
        return None
    if is_tuple(left) and not is_tuple(right):
        return lambda left, right: equal(right, left)
    if is_tuple(right):
        alike = types.UniTuple(_item(right), len(right))

        def against_tuple(left: Any, right: Any) -> Any:
            same, items = length(left) == len(right), converted(right, alike)
            for k in range(len(right)):
                same = same and equal(at(left, k), items[k])
            return same

        return against_tuple

    def code(left: Any, right: Any) -> Any:
        same = length(left) == length(right)
        for k in range(length(left)):
            same = same and equal(at(left, k), at(right, k))
        return same

    return code


@extends(hash_of)
def _hash_sequence(key: Any) -> Any:
    def code(key: Any) -> Any:
        total = 0
        for k in range(length(key)):
            total = (total * HASH_MULTIPLIER + hash_of(at(key, k))) & HASH_BITS
        return total

    return code if isinstance(key, Sequence) and key.kind == "tuple" else None


@generic
def find(table: Any, key: Any) -> Any:
    """The place of a key in a dict or a constant set, or -1."""

    def code(table: Any, key: Any) -> Any:
        last = length(table.slots) - 1
        slot = hash_of(key) & last
        while True:
            place = at(table.slots, slot)
            if place < 0 or equal(at(table.keys, place), key):
                return place
            slot = (slot + 1) & last

    return code if is_table(table) else None


@extends(get)
def _get_other(arena: Any, items: Any, key: Any) -> Any:
    def by_key(arena: Any, items: Any, key: Any) -> Any:
        place = find(items, key)
        require(place >= 0)
        return at(items.values, place)

    if is_tuple(items) and is_whole(key):
        return lambda arena, items, key: get(arena, members(arena, items), key)
    return by_key if getattr(items, "instance_class", None) is Dictionary else None


@generic
def contains(arena: Any, items: Any, wanted: Any) -> Any:
    def search(arena: Any, items: Any, wanted: Any) -> Any:
        sequence, found = members(arena, items), False
        for k in range(length(sequence)):
            found |= equal(at(sequence, k), wanted)
        return found

    if is_table(items):
        return lambda arena, items, wanted: find(items, wanted) >= 0
    if isinstance(items, Sequence) and not items.item:
        return lambda arena, items, wanted: False
    return search if _item(items) else None


def _is_set(datatype: Any) -> bool:
    return _kind(datatype) == "set" or getattr(datatype, "instance_class", None) is ConstantSet


@extends(equal)
def _equal_sets(left: Any, right: Any) -> Any:
    def code(left: Any, right: Any) -> Any:
        items, same = members(None, left), length(left) == length(right)
        for k in range(length(items)):
            same = same and contains(None, right, at(items, k))
        return same

    return code if _is_set(left) and _is_set(right) else None


@extends(bitwise_and)
def _intersection(arena: Any, left: Any, right: Any) -> Any:
    if not (_is_set(left) and _is_set(right) and _item(left)):
        return None
    wanted = Sequence("set", _item(left))

    def code(arena: Any, left: Any, right: Any) -> Any:
        items, found = members(arena, left), 0
        both = allocate(arena, wanted, length(items))
        for k in range(length(items)):
            put(both, found, at(items, k))
            found += contains(arena, right, at(items, k))
        return resized(both, found)

    return code


@generic
def extended(arena: Any, items: Any, more: Any) -> Any:
    """A new sequence of the first one's kind, with the items of both."""
    if not _kind(items) or not (item := join(_item(items), _item(more))):
        return None
    wanted = Sequence(_kind(items) or "", item)

    def code(arena: Any, items: Any, more: Any) -> Any:
        both = allocate(arena, wanted, length(items) + length(more))
        _copy(arena, both, 0, items)
        _copy(arena, both, length(items), more)
        return both

    return code


@generic
def _copy(arena: Any, target: Any, start: Any, items: Any) -> Any:
    def code(arena: Any, target: Any, start: Any, items: Any) -> None:
        sequence = members(arena, items)
        for k in range(length(sequence)):
            put(target, start + k, at(sequence, k))

    nothing = isinstance(items, Sequence) and not items.item
    return (lambda arena, target, start, items: None) if nothing else code


@generic
def appended(arena: Any, items: Any, item: Any) -> Any:
    """The sequence with one more item, in its own spare room if it has any."""
    if not isinstance(items, Sequence) or not join(item) or not join(items.item, item):
        return None
    wanted = Sequence(items.kind, join(items.item, item))
    moves = wanted != items

    def code(arena: Any, items: Any, item: Any) -> Any:
        size = length(items)
        if moves or size == 0 or (size >= 8 and size & (size - 1) == 0):
            longer = allocate(arena, wanted, size + 1)
            _copy(arena, longer, 0, items)
        else:
            longer = resized(reinterpreted(items, wanted), size + 1)
        put(longer, size, item)
        return longer

    return code


@extends(add)
def _concatenate(arena: Any, left: Any, right: Any) -> Any:
    same = _kind(left) == _kind(right) and _kind(left) in ("list", "tuple")
    return (lambda arena, left, right: extended(arena, left, right)) if same else None


@extends(multiply)
def _repeat(arena: Any, left: Any, right: Any) -> Any:
    if not (_kind(left) in ("list", "tuple") and _item(left) and is_whole(right)):
        return None
    wanted = Sequence(_kind(left) or "", _item(left))

    def code(arena: Any, left: Any, right: Any) -> Any:
        repeated = allocate(arena, wanted, multiply(arena, length(left), max(right, 0)))
        for k in range(right):
            _copy(arena, repeated, k * length(left), left)
        return repeated

    return code


@generic
def sliced(arena: Any, items: Any, start: Any, stop: Any, step: Any) -> Any:
    if _kind(items) in (None, "set") or not _item(items):
        return None
    wanted = Sequence(_kind(items) or "", _item(items))

    def code(arena: Any, items: Any, start: Any, stop: Any, step: Any) -> Any:
        first, last, stride = slice(start, stop, step).indices(length(items))
        places, sequence = range(first, last, stride), members(arena, items)
        some = allocate(arena, wanted, len(places))
        for k in range(len(places)):
            put(some, k, at(sequence, first + k * stride))
        return some

    return code


@generic
def power(base: Any, exponent: Any) -> Any:
    def code(base: Any, exponent: Any) -> Any:
        return exact(math.pow(float(base), float(exponent)))

    def whole(base: Any, exponent: Any) -> Any:
        require(exponent >= 0)
        exact(math.pow(float(base), float(exponent)))
        return INT(base) ** INT(exponent)

    if is_number(base) and is_number(exponent):
        return whole if is_whole(base) and is_whole(exponent) else code
    return None


@generic
def rounded(number: Any, places: Any) -> Any:
    """Python rounds the exact decimal, so a number very near a half is left to it."""

    def code(number: Any, places: Any) -> Any:
        require(0 <= places <= 9)
        scale = float(10**places)
        require(abs(number * scale) < 1e9)
        nearest = round(number * scale)
        require(abs(number * scale - nearest) < 0.499999)
        return nearest / scale

    return code if isinstance(number, types.Float) and is_whole(places) else None
