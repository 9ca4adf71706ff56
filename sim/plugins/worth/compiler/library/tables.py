"""Dicts and sets."""

import ctypes
from collections import Counter, defaultdict
from types import MappingProxyType

import numpy as np

from ..primitives import (
    Buffer,
    Hash,
    Model,
    State,
    buffer,
    by_class,
    changing,
    enlarged,
    is_known,
    new,
    not_inlined,
    obstacle,
    peek,
    poke,
    record,
    require,
    wrapping,
)
from .hashing import hash_of, hash_of_set
from .sequences import same

EMPTY, DELETED = -1, -2  # in a table of places
GOLDEN = 0x9E3779B97F4A7C15  # Multiplying by it spreads hashes over a word's high bits.
DICT_ROOM = 16
NO_DEFAULT = object()
MISSING_KEY = "It adds a key to a defaultdict that it did not make: use .get(key, default)."


def _hashes(keys):
    return Buffer(np.array([hash(key) for key in keys], np.int64))


@not_inlined
def _empty_table(size):
    table, k = buffer(size), 0
    while k < size:
        table[k] = EMPTY
        k += 1
    return table


def _first_slot(hashed, mask):
    return wrapping("lshr", wrapping("mul", hashed, GOLDEN), 36) & mask


@not_inlined
def _table_of(hashes, size, mask):
    table = _empty_table(mask + 1)
    for place in range(size):
        slot = _first_slot(hashes[place], mask)
        while table[slot] != EMPTY:
            slot = slot + 1 & mask
        table[slot] = place
    return table


@not_inlined
def _search_dict(table, mask, hashes, keys, key, hashed):
    """The key's place or EMPTY, and its slot in the table."""
    slot = _first_slot(hashed, mask)
    while (place := table[slot]) != EMPTY:
        if hashes[place] == hashed and same(keys[place], key):
            break
        slot = slot + 1 & mask
    return place, slot


class Mapping(Model):
    """`_keys`, `_values` and `_hashes` are in order. The hash `_table` has their places."""

    __hash__ = None

    @staticmethod
    def _fields_of(value):
        table = [EMPTY] * (4 << len(value).bit_length())
        for place, key in enumerate(value):
            slot = hash(key) * GOLDEN % 2**64 >> 36
            while table[slot := slot % len(table)] != EMPTY:
                slot += 1
            table[slot] = place
        return {
            "_size": len(value),
            "_mask": len(table) - 1,
            "_table": Buffer(np.array(table)),
            "_hashes": _hashes(value),
            "_keys": Buffer(list(value)),
            "_values": Buffer(list(value.values())),
            "_factory": getattr(value, "default_factory", None),
        }

    def _search(self, key, hashed):
        return _search_dict(self._table, self._mask, self._hashes, self._keys, key, hashed)

    def _find(self, key):
        return self._search(key, hash_of(key))[0]

    def __len__(self):
        return self._size

    def __contains__(self, key):
        return self._find(key) >= 0

    def __getitem__(self, key):
        place = self._find(key)
        return self._values[place] if place >= 0 else self.__missing__(key)

    def __missing__(self, key):
        raise KeyError

    def get(self, key, default=None):
        place = self._find(key)
        return self._values[place] if place >= 0 else default

    def _places(self):
        size, place = self._size, 0
        while place < size:
            yield place
            require(self._size == size)
            place += 1

    def __iter__(self):
        return (self._keys[place] for place in self._places())

    def keys(self):
        return record(Keys, _of=self)

    def values(self):
        return record(Values, _of=self)

    def items(self):
        return record(Items, _of=self)

    def __eq__(self, other):
        if not isinstance(other, (dict, MappingProxyType)):
            return NotImplemented
        if isinstance(self, Counter) and isinstance(other, Counter):
            return all(self[key] == other[key] for key in [*self, *other])
        pairs = self.items()
        return len(self) == len(other) and all(k in other and same(v, other[k]) for k, v in pairs)


class ReadOnlyDict(Mapping, real=MappingProxyType):
    pass


def _new_dict(cls):
    made = new(cls)
    made._keys, made._values, made._hashes = buffer(DICT_ROOM), buffer(DICT_ROOM), buffer(DICT_ROOM)
    made._size, made._mask, made._table = 0, 2 * DICT_ROOM - 1, _empty_table(2 * DICT_ROOM)
    return made


def add_pairs(table, pairs):
    for key, value in pairs:
        table[key] = value


class Dict(Mapping, real=dict):
    @staticmethod
    def _make(items=(), /, **named):
        made = _new_dict(dict)
        made.update(items)
        add_pairs(made, named.items())
        return made

    @staticmethod
    def fromkeys(keys, value=None):
        return dict.fromkeys(keys, value)

    def __setitem__(self, key, value):
        changing(self)
        hashed, size = hash_of(key), self._size
        place, slot = self._search(key, hashed)
        if place >= 0:
            self._values[place] = value
            return
        self._keys[size], self._values[size], self._hashes[size] = key, value, hashed
        self._table[slot], self._size = size, size + 1
        if 2 * (size + 1) > self._mask:
            room = self._mask + 1
            self._keys = enlarged(self._keys, size + 1, room)
            self._values = enlarged(self._values, size + 1, room)
            self._hashes = enlarged(self._hashes, size + 1, room)
            self._mask = 2 * room - 1
            self._table = _table_of(self._hashes, size + 1, self._mask)

    def setdefault(self, key, default=None):
        if key not in self:
            self[key] = default
        return self.get(key, default)

    def pop(self, key, default=NO_DEFAULT):
        changing(self)
        place = self._find(key)
        if place < 0:
            require(default is not NO_DEFAULT)
            return default
        value = self._values[place]
        self._size -= 1
        for k in range(place, self._size):
            self._keys[k], self._values[k] = self._keys[k + 1], self._values[k + 1]
            self._hashes[k] = self._hashes[k + 1]
        self._table = _table_of(self._hashes, self._size, self._mask)
        return value

    def __delitem__(self, key):
        self.pop(key)

    def popitem(self):
        require(self._size)
        key = self._keys[self._size - 1]
        return key, self.pop(key)

    def clear(self):
        changing(self)
        self._size, self._table = 0, _empty_table(self._mask + 1)

    def update(self, items):
        add_pairs(self, items.items() if isinstance(items, (dict, MappingProxyType)) else items)

    def copy(self):
        made = _new_dict(type(self))
        if isinstance(self, defaultdict):
            made._factory = self._factory
        add_pairs(made, self.items())
        return made

    def __or__(self, other):
        require(type(other) is dict)
        made = self.copy()
        made.update(other)
        return made

    def __ior__(self, other):
        self.update(other)
        return self


class DefaultDict(Dict, real=defaultdict):
    @staticmethod
    def _make(factory=None, items=()):
        made = _new_dict(defaultdict)
        made._factory = factory
        made.update(items)
        return made

    def __missing__(self, key):
        require(not is_known(self), MISSING_KEY)
        self[key] = value = self._factory()
        return value


class Counts(Dict, real=Counter):
    @staticmethod
    def _make(items=()):
        made = _new_dict(Counter)
        made.update(items)
        return made

    def __missing__(self, key):
        return 0

    def __delitem__(self, key):
        self.pop(key, None)

    def _add(self, items, sign):
        if isinstance(items, dict):
            for key, count in items.items():
                self[key] += sign * count
        else:
            for key in items:
                self[key] += sign

    def update(self, items):
        self._add(items, 1)

    def subtract(self, items):
        self._add(items, -1)

    def total(self):
        return sum(self.values())

    def most_common(self, n=None):
        ranked = sorted(self.items(), key=lambda pair: pair[1], reverse=True)
        return ranked if n is None else ranked[: max(n, 0)]

    def elements(self):
        return (key for key, count in self.items() for _ in range(count))

    def _combined(self, other, combine):
        if not isinstance(other, Counter):
            return NotImplemented
        made = Counter()
        for key in [*self, *other]:
            if (count := combine(self[key], other[key])) > 0:
                made[key] = count
        return made

    def __add__(self, other):
        return self._combined(other, lambda a, b: a + b)

    def __sub__(self, other):
        return self._combined(other, lambda a, b: a - b)

    def __or__(self, other):
        return self._combined(other, max)

    def __and__(self, other):
        return self._combined(other, lambda a, b: a if a < b else b)

    def _become(self, other):
        self.clear()
        add_pairs(self, other.items())
        return self

    def __iadd__(self, other):
        return self._become(self + other)

    def __isub__(self, other):
        return self._become(self - other)

    def __ior__(self, other):
        return self._become(self | other)


class Keys(Model, real=type({}.keys())):
    @classmethod
    def _class_for(cls, value):
        return None

    def __len__(self):
        return len(self._of)

    def __iter__(self):
        return self._of.__iter__()

    def __contains__(self, key):
        return key in self._of

    def __and__(self, other):
        obstacle("Make the keys a set first, with set(...).")

    __rand__ = __or__ = __ror__ = __sub__ = __rsub__ = __and__


class Values(Keys, real=type({}.values())):
    __contains__ = None

    def __iter__(self):
        return (self._of._values[place] for place in self._of._places())


class Items(Values, real=type({}.items())):
    def __iter__(self):
        return ((self._of._keys[place], self._of._values[place]) for place in self._of._places())


# A set is laid out and grown step for step as CPython's is (Objects/setobject.c), because a
# strategy's choice can depend on its order.
SET_SLOTS, LINEAR_PROBES = 8, 9


def _probes(hashed, mask):
    start, perturb = hashed & mask, hashed
    while True:
        slot, last = start, start + (LINEAR_PROBES if start + LINEAR_PROBES <= mask else 0)
        while slot <= last:
            yield slot
            slot += 1
        perturb = wrapping("lshr", perturb, 5)
        start = wrapping("add", start * 5 + 1, perturb) & mask


@not_inlined
def _set_table(old, old_mask, hashes, least):
    mask = SET_SLOTS - 1
    while mask < least:
        mask = 2 * mask + 1
    table = _empty_table(mask + 1)
    for k in range(old_mask + 1):
        if old[k] >= 0:
            for slot in _probes(hashes[old[k]], mask):
                if table[slot] == EMPTY:
                    table[slot] = old[k]
                    break
    return mask, table


def _new_set(cls):
    made = new(cls)
    made._finger = 0
    made._empty()
    return made


def _is_set(value):
    return isinstance(value, (set, frozenset))


def _as_set(items):
    return items if _is_set(items) else set(items)


class AnySet(Model):
    """`_table` has places in the lists `_keys` and `_hashes`. `_filled` counts deletions too."""

    @staticmethod
    def _fields_of(value):
        # PySetObject, from cpython/setobject.h: fill, used, mask, and the table of (key, hash).
        filled, _, mask, address = (ctypes.c_ssize_t * 4).from_address(
            id(value) + object.__basicsize__
        )
        entries = (ctypes.c_ssize_t * (2 * mask + 2)).from_address(address)
        keys = list(value)
        places = {id(key): place for place, key in enumerate(keys)}
        table = [places.get(key, DELETED) if key else EMPTY for key in entries[::2]]
        return {
            "_size": len(keys),
            "_filled": filled,
            "_mask": mask,
            "_table": Buffer(np.array(table)),
            "_keys": keys,
            "_hashes": [Hash(hash(key)) for key in keys],
        }

    @not_inlined
    def _search(self, key, hashed):
        """The key's slot and True; or the slot that it would be given, and False."""
        table, free = self._table, -1
        for slot in _probes(hashed, self._mask):
            place = table[slot]
            if place == EMPTY:
                return slot if free < 0 else free, False
            if place == DELETED:
                free = slot
            elif self._hashes._data[place] == hashed and same(self._keys._data[place], key):
                return slot, True

    def _entries(self):
        size, slot = self._size, 0
        while slot <= self._mask:
            if (place := self._table[slot]) >= 0:
                yield self._keys._data[place], self._hashes._data[place]
                require(self._size == size)
            slot += 1

    def _resize(self, least):
        self._mask, self._table = _set_table(self._table, self._mask, self._hashes._data, least)
        self._filled = self._size

    @not_inlined
    def _insert(self, key, hashed):
        slot, found = self._search(key, hashed)
        if not found:
            was_empty = self._table[slot] == EMPTY
            self._table[slot] = len(self._keys)
            self._keys._push(key)
            self._hashes._push(hashed)
            self._size += 1
            self._filled += was_empty
            if was_empty and self._filled * 5 >= self._mask * 3:
                require(self._size <= 50_000)
                self._resize(4 * self._size)

    def _delete(self, key, hashed):
        slot, found = self._search(key, hashed)
        if found:
            self._table[slot] = DELETED
            self._size -= 1
        return found

    def _update(self, items):
        if (_is_set(items) and len(items)) or type(items) is dict:
            if items is self:
                return
            if (self._filled + len(items)) * 5 >= self._mask * 3:
                self._resize(2 * (self._size + len(items)))
        if not _is_set(items):
            for key in items:
                self._insert(key, _ordered_hash(key))
        elif not self._filled and self._mask == items._mask and items._filled == len(items):
            self._table = _empty_table(self._mask + 1)
            for slot in range(self._mask + 1):
                self._table[slot] = items._table[slot]
            self._keys, self._hashes = list(items._keys), list(items._hashes)
            self._size = self._filled = len(items)
        else:
            for key, hashed in items._entries():
                self._insert(key, hashed)

    def _empty(self):
        self._size, self._filled, self._keys, self._hashes = 0, 0, [], []
        self._mask, self._table = SET_SLOTS - 1, _empty_table(SET_SLOTS)

    def _remove_all(self, items):
        if items is self:
            return self._empty()
        for key in items:
            self._delete(key, hash_of(key))
        if self._filled - self._size > self._mask // 4:
            self._resize(4 * self._size)

    def _toggle_all(self, items):
        if items is self:
            return self._empty()
        require(type(items) is not dict, "Make the dict a set first, with set(...).")
        for key, hashed in _as_set(items)._entries():
            if not self._delete(key, hashed):
                self._insert(key, hashed)

    def _copy(self):
        made = _new_set(type(self))
        made._update(self)
        return made

    def __len__(self):
        return self._size

    def __iter__(self):
        return (key for key, _ in self._entries())

    def __contains__(self, key):
        return self._search(key, hash_of(key))[1]

    def copy(self):
        return self if isinstance(self, frozenset) else self._copy()

    def union(self, *others):
        made = self._copy()
        for other in others:
            if other is not self:
                made._update(other)
        return made

    def _intersection(self, other):
        if other is self:
            return self._copy()
        made = _new_set(type(self))
        if _is_set(other):
            larger, smaller = (other, self) if len(other) > len(self) else (self, other)
            for key, hashed in smaller._entries():
                if larger._search(key, hashed)[1]:
                    made._insert(key, hashed)
        else:
            made._update(key for key in other if key in self)
        return made

    def intersection(self, other, *others):
        made = self._intersection(other)
        for another in others:
            made = made._intersection(another)
        return made

    def difference(self, other, *others):
        if (_is_set(other) or type(other) is dict) and len(self) >> 2 <= len(other):
            made = _new_set(type(self))
            for key, hashed in self._entries():
                if key not in other:
                    made._insert(key, hashed)
        else:
            made = self._copy()
            made._remove_all(other)
        for another in others:
            made._remove_all(another)
        return made

    def symmetric_difference(self, other):
        made = _new_set(type(self))
        made._update(other)
        made._toggle_all(self)
        return made

    def isdisjoint(self, other):
        return not any(key in self for key in other)

    def issuperset(self, other):
        return all(key in self for key in other)

    def issubset(self, other):
        return _as_set(other).issuperset(self)

    def __or__(self, other):
        return self.union(other) if _is_set(other) else NotImplemented

    def __and__(self, other):
        return self.intersection(other) if _is_set(other) else NotImplemented

    def __sub__(self, other):
        return self.difference(other) if _is_set(other) else NotImplemented

    def __xor__(self, other):
        return self.symmetric_difference(other) if _is_set(other) else NotImplemented

    def __le__(self, other):
        return other.issuperset(self) if _is_set(other) else NotImplemented

    def __ge__(self, other):
        return self.issuperset(other) if _is_set(other) else NotImplemented

    def __lt__(self, other):
        return len(self) < len(other) and self <= other if _is_set(other) else NotImplemented

    def __gt__(self, other):
        return len(self) > len(other) and self >= other if _is_set(other) else NotImplemented

    def __eq__(self, other):
        return len(self) == len(other) and self <= other if _is_set(other) else NotImplemented


def _ordered_hash(key):
    """A text that is made at run time has a hash of our own, which would give another order."""
    poke(State.OWN_HASH, 0)
    hashed = hash_of(key)
    require(
        peek(State.OWN_HASH) == 0, "Put cards or numbers in the set, and not text made of them."
    )
    return hashed


class FrozenSet(AnySet, real=frozenset):
    @staticmethod
    @by_class
    def _make(items=()):
        if isinstance(items, frozenset):
            return items
        made = _new_set(frozenset)
        made._update(items)
        return made

    def __hash__(self):
        return hash_of_set((hashed for _, hashed in self._entries()), len(self))


class Set(AnySet, real=set):
    __hash__ = None

    @staticmethod
    def _make(items=()):
        made = _new_set(set)
        made._update(items)
        return made

    def add(self, key):
        changing(self)
        self._insert(key, _ordered_hash(key))

    def discard(self, key):
        changing(self)
        self._delete(key, hash_of(key))

    def remove(self, key):
        changing(self)
        require(self._delete(key, hash_of(key)))

    def pop(self):
        changing(self)
        require(self._size)
        slot = self._finger & self._mask
        while self._table[slot] < 0:
            slot = slot + 1 & self._mask
        key = self._keys._data[self._table[slot]]
        self._table[slot], self._finger = DELETED, slot + 1
        self._size -= 1
        return key

    def clear(self):
        changing(self)
        self._empty()

    def _become(self, other):
        changing(self)
        self._size, self._filled, self._mask = other._size, other._filled, other._mask
        self._table, self._keys, self._hashes = other._table, other._keys, other._hashes

    def update(self, *others):
        changing(self)
        for other in others:
            self._update(other)

    def difference_update(self, *others):
        changing(self)
        for other in others:
            self._remove_all(other)

    def intersection_update(self, *others):
        self._become(self.intersection(*others))

    def symmetric_difference_update(self, other):
        changing(self)
        self._toggle_all(other)

    def _in_place(self, change, other):
        require(_is_set(other))
        change(other)
        return self

    def __ior__(self, other):
        return self._in_place(self.update, other)

    def __iand__(self, other):
        return self._in_place(self.intersection_update, other)

    def __isub__(self, other):
        return self._in_place(self.difference_update, other)

    def __ixor__(self, other):
        return self._in_place(self.symmetric_difference_update, other)
