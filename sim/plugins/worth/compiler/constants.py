"""Data from outside a worth function, laid out in memory as compiled code reads it."""

import struct
from collections.abc import Mapping, Set
from typing import Any

import numpy as np
import xxhash
from numba import types

from ....game.cards import Card
from .datatypes import BOOL, CARD, FLOAT, INT, TEXT, ConstantSet, Dictionary, Sequence
from .llvm import EXACT
from .scalars import HASH_BITS, HASH_MULTIPLIER, TEXT_MODULUS
from .sources import CannotCompile

MOST_WORDS = 1 << 24
_SLOTS = Sequence("list", INT)
# Longer tuples become sequences, in which any item can be looked up at once.
_LONGEST_RECORD = 4


def text_word(text: str) -> int:
    data = text.encode(errors="surrogatepass")
    if len(data) < 8 and b"\0" not in data:
        return int.from_bytes(data, "little")
    return xxhash.xxh3_64_intdigest(data) >> 2 | 1 << 62


def hash_of(key: Any) -> int:
    """The twin of `scalars.hash_of`. Small whole numbers hash to themselves."""
    if isinstance(key, tuple):
        total = 0
        for item in key:
            total = (total * HASH_MULTIPLIER + hash_of(item)) & HASH_BITS
        return total
    if isinstance(key, str):
        return text_word(key) % TEXT_MODULUS
    return key.index if isinstance(key, Card) else int(key) & HASH_BITS


def _plain(value: Any) -> Any:
    """numpy's narrower numbers wrap and round in ways of their own, so they are left out."""
    if isinstance(value, np.ndarray | np.generic) and value.dtype in (np.int64, np.float64):
        return value.tolist()
    return list(value) if isinstance(value, range) and len(value) < MOST_WORDS else value


def datatype_of(values: list[Any], inside: bool = True) -> Any:
    """The one type that holds all these values, which are `inside` a container or stand alone."""
    given, values = values, list(map(_plain, values))

    def all_are(kind: Any) -> bool:
        return all(isinstance(value, kind) for value in values)

    def items(of: Any = iter) -> Any:
        return datatype_of([item for value in values for item in of(value)])

    if not values:
        return None
    if all_are(int | float) and all(isinstance(v, float) or abs(v) < EXACT for v in values):
        return BOOL if all_are(bool) and not inside else INT if all_are(int) else FLOAT
    if all_are(str) or all_are(Card):
        return TEXT if all_are(str) else CARD
    if all_are(tuple) and len(set(map(len, values))) == 1 and len(values[0]) <= _LONGEST_RECORD:
        columns = [datatype_of(list(column)) for column in zip(*values, strict=True)]
        if inside or len(set(columns)) > 1:
            return types.Tuple(columns)
    if all_are(list | tuple):
        kind = "list" if all_are(list) else "tuple" if all_are(tuple) else "list or tuple"
        # An array or a range is not joined, repeated or compared as a list is.
        if any(isinstance(value, np.ndarray | range) for value in given):
            rows = (one if getattr(one, "ndim", 1) > 1 else _plain(one) for one in given)
            return Sequence("list or tuple", datatype_of([item for row in rows for item in row]))
        return Sequence(kind, items())
    if all_are(Mapping) or all_are(Set):
        keys = Sequence("list", items() or INT)
        if all_are(Set):
            return types.BaseTuple.from_types([keys, _SLOTS], ConstantSet)
        held = Sequence("list", items(lambda table: table.values()) or INT)
        return types.BaseTuple.from_types([keys, _SLOTS, held], Dictionary)
    kinds = " and ".join(sorted({type(value).__name__ for value in values}))
    raise CannotCompile(
        f"It uses {kinds} as data: keep to numbers, text and cards, and to lists, tuples, sets "
        "and dicts that each hold one kind of these."
    )


class Constants:
    """Values as 64-bit words. The code that reads them depends on their types alone."""

    def __init__(self) -> None:
        self.has_numpy = False
        self._heads: list[int] = []  # where each value that was added begins
        self._words: list[int] = []
        self._addresses: list[int] = []  # the words that point at other words

    def add(self, value: Any) -> tuple[int, Any]:
        """Store a value, and return its number and its type."""
        datatype = datatype_of([value], inside=False)
        self._heads.append(self._store([value], datatype))
        return len(self._heads) - 1, datatype

    def memory(self) -> np.ndarray:
        """The address of each value, by its number, and then the values."""
        memory = np.array([*self._heads, *self._words, 0], np.int64)
        start = memory.ctypes.data + memory.itemsize * len(self._heads)
        pointers = [*range(len(self._heads)), *(len(self._heads) + at for at in self._addresses)]
        memory[pointers] = start + memory.itemsize * memory[pointers]
        return memory

    def _store(self, values: list[Any], datatype: Any) -> int:
        """Put values side by side, after all that they point at."""
        words = [word for value in values for word in self._encode(value, datatype)]
        first = len(self._words)
        if first + len(words) > MOST_WORDS:
            raise CannotCompile(f"Its tables hold more than the limit of {MOST_WORDS:,} numbers.")
        self._addresses += [first + k for k, (_, is_address) in enumerate(words) if is_address]
        self._words += [word for word, _ in words]
        return first

    def _encode(self, value: Any, datatype: Any) -> list[tuple[int, bool]]:
        self.has_numpy |= isinstance(value, np.ndarray | np.generic)
        value = _plain(value)
        if isinstance(datatype, Sequence):
            return [(self._store(list(value), datatype.item), True), (len(value), False)]
        if isinstance(value, Mapping | Set):
            held = [list(value.values())] if isinstance(value, Mapping) else []
            value = list(value), _hash_table(list(value)), *held
        if isinstance(value, tuple):
            parts = zip(value, datatype, strict=True)
            return [word for part, its in parts for word in self._encode(part, its)]
        if datatype == FLOAT:
            return [(struct.unpack("q", struct.pack("d", value))[0], False)]
        word = value.index if datatype == CARD else text_word(value) if datatype == TEXT else value
        return [(int(word), False)]


def _hash_table(keys: list[Any]) -> list[int]:
    slots = [-1] * max(64, 4 << len(keys).bit_length())
    for place, key in enumerate(keys):
        slot = hash_of(key) % len(slots)
        while slots[slot] >= 0:
            slot = (slot + 1) % len(slots)
        slots[slot] = place
    return slots
