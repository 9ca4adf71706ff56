"""Lists, tuples, deques, ranges and slices."""

from collections import deque

from ..primitives import (
    Buffer,
    Model,
    as_index,
    buffer,
    by_class,
    changing,
    enlarged,
    is_fixed,
    is_known,
    new,
    record,
    require,
    select,
    spend,
    word,
    wrapping,
)
from .hashing import hash_of_items

ROOM = 8  # the items that a new list has room for


class Slice(Model, real=slice):
    @classmethod
    def _class_for(cls, value):
        return None

    def _range(self, size):
        """The first place, the step, and the number of places."""
        step = 1 if self.step is None else as_index(self.step)
        require(step != 0)
        low, high = (0, size) if step > 0 else (-1, size - 1)
        start = _end(self.start, low if step > 0 else high, size, low, high)
        stop = _end(self.stop, high if step > 0 else low, size, low, high)
        return start, step, _steps(start, stop, step)


def _end(given, usual, size, low, high):
    if given is None:
        return usual
    end = as_index(given)
    return max(end + size, low) if end < 0 else min(end, high)


def _steps(start, stop, step):
    if is_known(step) and step == 1:
        return max(stop - start, 0)
    return max((stop - start + step + (-1 if step > 0 else 1)) // step, 0)


def position(index, size):
    """An index as Python reads it, a negative one counting from the end."""
    index = as_index(index)
    place = select(index < 0, index + size, index)
    require((place >= 0) & (place < size))
    return place


class Range(Model, real=range):
    @staticmethod
    def _make(start, stop=None, step=1):
        if stop is None:
            start, stop = 0, start
        require(step != 0)
        return record(Range, _start=as_index(start), _stop=as_index(stop), _step=as_index(step))

    @staticmethod
    def _fields_of(value):
        return {"_start": value.start, "_stop": value.stop, "_step": value.step}

    def __len__(self):
        return _steps(self._start, self._stop, self._step)

    def __iter__(self):
        number, step, left = self._start, self._step, len(self)
        if not (is_known(left) and left <= 64):
            spend(left)
        while left > 0:
            yield number
            number, left = wrapping("add", number, step), left - 1

    def __getitem__(self, index):
        if isinstance(index, slice):
            start, step, size = index._range(len(self))
            first, step = self._start + start * self._step, step * self._step
            return range(first, first + size * step, step)
        return self._start + self._step * position(index, len(self))


def allocate(cls, size):
    made = new(cls)
    room = size + ROOM if issubclass(cls, list) else size
    made._size, made._data = size, buffer(room)
    if issubclass(cls, list):
        made._room = room
    return made


def copy_into(data, start, items):
    for item in items:
        data[start] = item
        start += 1


def same(one, other):
    """Python's containers take any object as equal to itself, which a NaN is not."""
    if one == other:
        return True
    if isinstance(one, float):
        require(one == one)
    return False


def _sized(items):
    return isinstance(items, (list, tuple, range))


class Sequence(Model):
    """`_size` items, in the buffer `_data`."""

    @staticmethod
    def _fields_of(value):
        return {"_size": len(value), "_data": Buffer(value), "_room": len(value)}

    def __len__(self):
        return word(self._size, 24) if not is_known(self._size) else self._size

    def __iter__(self):
        k = 0
        while k < self._size:  # A list may grow meanwhile.
            yield self._data[k]
            k += 1

    def __contains__(self, wanted):
        found = False
        for item in self:
            found |= same(item, wanted)
        return found

    def count(self, wanted):
        total = 0
        for item in self:
            total += same(item, wanted)
        return total

    def index(self, wanted):
        k = 0
        for item in self:
            if same(item, wanted):
                return k
            k += 1
        raise ValueError

    def __getitem__(self, index):
        return (
            _slice(self, index)
            if isinstance(index, slice)
            else self._data[position(index, len(self))]
        )

    def __add__(self, other):
        if not isinstance(other, self._real):
            return NotImplemented
        if is_fixed(self) and is_fixed(other):
            return (*self, *other)
        joined = allocate(self._real, len(self) + len(other))
        copy_into(joined._data, 0, self)
        copy_into(joined._data, len(self), other)
        return joined

    def __mul__(self, times):
        if not isinstance(times, int) and hasattr(times, "ndim") and times.ndim:
            return NotImplemented
        repeated = allocate(self._real, len(self) * max(as_index(times), 0))
        for k in range(times):
            copy_into(repeated._data, k * len(self), self)
        return repeated

    __rmul__ = __mul__

    def __eq__(self, other):
        if not isinstance(other, self._real):
            return NotImplemented
        if len(self) != len(other):
            return False
        if is_fixed(other) and not is_fixed(self):
            self, other = other, self
        k = 0
        for item in self:
            if not same(item, other[k]):
                return False
            k += 1
        return True

    def __lt__(self, other):
        return _precedes(self, other, False) if isinstance(other, self._real) else NotImplemented

    def __le__(self, other):
        return _precedes(self, other, True) if isinstance(other, self._real) else NotImplemented

    def __gt__(self, other):
        return _precedes(other, self, False) if isinstance(other, self._real) else NotImplemented

    def __ge__(self, other):
        return _precedes(other, self, True) if isinstance(other, self._real) else NotImplemented


@by_class
def _slice(items, index):
    start, step, size = index._range(len(items))
    part, data = allocate(items._real, size), items._data
    k = 0
    while k < size:
        part._data[k] = data[start]
        start, k = wrapping("add", start, step), k + 1
    return part


def _precedes(first, second, or_equal):
    k = 0
    for item in first:
        if k == len(second):
            return False
        if not same(item, second[k]):
            return item <= second[k] if or_equal else item < second[k]
        k += 1
    return or_equal or k < len(second)


class Tuple(Sequence, real=tuple):
    @staticmethod
    @by_class
    def _make(items=()):
        if type(items) is tuple:
            return items
        made, items = new(tuple), list(items)
        made._size, made._data = items._size, items._data
        return made

    def __hash__(self):
        return hash_of_items(self)


class List(Sequence, real=list):
    """It has `_room` for more."""

    __hash__ = None

    @staticmethod
    def _make(items=()):
        if _sized(items):
            made = allocate(list, len(items))
            copy_into(made._data, 0, items)
        else:
            made = allocate(list, 0)
            for item in items:
                made._push(item)
        return made

    def _push(self, item):
        size = self._size
        if size == self._room:
            self._data, self._room = enlarged(self._data, size, 2 * size), 2 * size
        self._data[size] = item
        self._size = size + 1

    def append(self, item):
        changing(self)
        self._push(item)

    def extend(self, items):
        changing(self)
        left = len(items) if _sized(items) else -1  # It may be this same list.
        for item in items:
            if left == 0:
                break
            self._push(item)
            left -= 1

    def __iadd__(self, items):
        self.extend(items)
        return self

    def __imul__(self, times):
        self[:] = self * times
        return self

    def insert(self, index, item):
        place, k = _end(as_index(index), 0, len(self), 0, len(self)), len(self)
        self.append(item)
        while k > place:
            self._data[k] = self._data[k - 1]
            k -= 1
        self._data[place] = item

    def pop(self, index=-1):
        changing(self)
        k, data = position(index, len(self)), self._data
        item = data[k]
        self._size -= 1
        while k < self._size:
            data[k] = data[k + 1]
            k += 1
        return item

    def remove(self, item):
        self.pop(self.index(item))

    def clear(self):
        changing(self)
        self._size = 0

    def copy(self):
        return list(self)

    def __setitem__(self, index, value):
        changing(self)
        if isinstance(index, slice):
            start, step, size = index._range(len(self))
            require(step == 1, "Assign the items one at a time, and not to a slice with a step.")
            whole = self[:start] + list(value) + self[start + size :]
            self._size, self._room, self._data = whole._size, whole._room, whole._data
        else:
            self._data[position(index, len(self))] = value

    def __delitem__(self, index):
        if isinstance(index, slice):
            self[index] = ()
        else:
            self.pop(index)

    def reverse(self):
        self[:] = self[::-1]

    def sort(self, *, key=None, reverse=False):
        """An insertion sort, which is stable as Python's is, and quick on a hand of cards."""
        changing(self)
        require(isinstance(reverse, int))
        keys = self._data if key is None else [key(item) for item in self]._data
        data, last = self._data, 1
        while last < self._size:
            item, value, k = data[last], keys[last], last
            while k and _in_order(*((keys[k - 1], value) if reverse else (value, keys[k - 1]))):
                data[k] = data[k - 1]
                if key is not None:
                    keys[k] = keys[k - 1]
                k -= 1
            spend(last - k)
            data[k], keys[k] = item, value
            last += 1


class Deque(Model, real=deque):
    """A list of `_items`. Python refuses to go on with a loop over it after any `_changes`."""

    __hash__ = None

    @classmethod
    def _class_for(cls, value):
        return None

    @staticmethod
    def _make(iterable=(), maxlen=None):
        require(maxlen is None or (as_index(maxlen) >= 0 and isinstance(maxlen, int)))
        made = new(deque)
        made._items, made._most, made._changes = [], maxlen, 0
        made.extend(iterable)
        return made

    def _changed(self):
        self._changes += 1
        return self._items

    def _trim(self, end):
        if self._most is not None and len(self) > self._most:
            self._items.pop(end)

    def __len__(self):
        return len(self._items)

    def __iter__(self):
        changes = self._changes
        for item in self._items:
            yield item
            require(self._changes == changes)

    def __getitem__(self, index):
        return self._items[as_index(index)]

    def append(self, item):
        self._changed().append(item)
        self._trim(0)

    def appendleft(self, item):
        self._changed().insert(0, item)
        self._trim(-1)

    def extend(self, items):
        for item in items:
            self.append(item)

    def pop(self):
        return self._changed().pop()

    def popleft(self):
        return self._changed().pop(0)

    def remove(self, item):
        self._changed().remove(item)

    def clear(self):
        self._changed().clear()

    def count(self, item):
        return self._items.count(item)

    def copy(self):
        return deque(self, self._most)

    def rotate(self, steps=1):
        cut = -as_index(steps) % max(len(items := self._changed()), 1)
        items[:] = items[cut:] + items[:cut]


@by_class
def _in_order(first, second):
    # Where the order is not total, the result depends on which pairs a sort compares.
    require(not isinstance(first, (set, frozenset)), "Sort sets with a key, such as key=sorted.")
    if isinstance(first, float) or isinstance(second, float):
        require((first == first) & (second == second))
    return first < second


def indexable(items):
    return items if isinstance(items, (list, tuple)) else list(items)


def unpacked(items, size, has_star):
    items = indexable(items)
    require(len(items) >= size - 1 if has_star else len(items) == size)
    return items


def middle(items, before, after):
    return list(items[before : len(items) - after])


def matches_length(subject, size):
    require(not isinstance(subject, deque), "Match a list, and not a deque.")
    return _sized(subject) and len(subject) == size
