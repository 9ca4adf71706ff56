"""Small numpy arrays: a buffer, a shape and strides, with a class for each dtype and dimension."""

import itertools
import math
import operator
from functools import cache

import numpy as np

from ..primitives import (
    REPLACEMENTS,
    Buffer,
    Model,
    as_index,
    buffer,
    by_class,
    c_function,
    can_hold,
    cast,
    changing,
    each_of,
    holding,
    in_any_order,
    is_fixed,
    is_known,
    is_seldom_empty,
    obstacle,
    record,
    replaces,
    require,
    select,
    shifted,
    static,
    word,
    wrapping,
)
from ..sources import CannotCompile
from ..values import FLOATS, NUMBERS, WIDEST
from .functions import finite, nearest, plain_number, rounded_elsewhere
from .sequences import position

MOST_AXES = 4
ONE_AT_A_TIME = "Take the array's items one at a time, in a loop."


@static
@cache
def array_class(scalar, ndim):
    if scalar not in NUMBERS or ndim > MOST_AXES:
        raise CannotCompile(
            "Keep arrays to float32, float64, whole numbers or booleans, in up to four dimensions."
        )
    names = {
        "ndim": ndim,
        "dtype": np.dtype(scalar),
        "_scalar": scalar,
        "_axes": tuple(range(ndim)),
    }
    return type("Array", (Array,), names | {"__module__": __name__})


@static
def _scalar_class(dtype):
    return np.dtype(dtype).type


@static
def _result_class(function, *classes):
    """numpy is asked, with an array for each of its own classes and a number for Python's."""
    samples = (np.ones(1, one) if issubclass(one, np.generic) else one(1) for one in classes)
    if (cls := np.asarray(function(*samples)).dtype.type) not in NUMBERS:
        raise CannotCompile(f"The result would be a {cls.__name__}: use astype(float) first.")
    return cls


@static
def _promoted(one, other):
    return np.promote_types(one or other, other).type


@static
def _filled(item, count):
    return (item,) * count


def _is_float(cls):
    return issubclass(cls, np.floating)


def _view(data, scalar, shape, strides):
    return record(array_class(scalar, len(shape)), _data=data, _shape=shape, _strides=strides)


def _product(shape):
    size = 1
    for length in shape:
        size *= length
    return size


def _packed(shape):
    """The strides of an array whose rows follow each other."""
    return each_of(lambda k: _product(shape[k + 1 :]), _axes(len(shape)))


@static
def _axes(ndim):
    return tuple(range(ndim))


def _empty(shape, scalar):
    return _view(holding(buffer(_product(shape)), scalar), scalar, shape, _packed(shape))


def _indices(shape, chosen=()):
    if len(chosen) == len(shape):
        yield chosen
    else:
        k = 0
        while k < shape[len(chosen)]:
            yield from _indices(shape, (*chosen, k))
            k += 1


def _offset(index, strides):
    offset = 0
    for part in each_of(lambda k, stride: wrapping("mul", k, stride), index, strides):
        offset = wrapping("add", offset, part)
    return offset


def _build(shape, scalar, item_at):
    made, k = _empty(shape, scalar), 0
    for index in _indices(shape):
        made._data[k] = cast(item_at(index), scalar)
        k += 1
    return made


def _is_array(value):
    return isinstance(value, np.ndarray)


def _is_nested(value):
    return isinstance(value, (list, tuple, range, np.ndarray))


def _shape_of(items):
    if _is_array(items):
        return items.shape
    if not _is_nested(items):
        return ()
    if not _holds_rows(items):
        return (len(items),)
    require(len(items))
    return len(items), *_shape_of(items[0])


def _holds_rows(items):
    if is_fixed(items) or is_known(items) or isinstance(items, range):
        return not isinstance(items, range) and len(items) > 0 and _is_nested(items[0])
    return can_hold(items._data, (list, tuple, range, np.ndarray))


def _store_leaves(made, k, items, shape):
    if not shape:
        made._data[k] = cast(items, made._scalar)
        return k + 1
    require(len(items) == shape[0])
    for item in items:
        k = _store_leaves(made, k, item, shape[1:])
    return k


@replaces(np.array, np.copy)
@by_class
def array(items, dtype=None):
    if not _is_nested(items):
        obstacle("Give np.array a list of numbers, or of lists of them.")
    if _is_array(items):
        return items.astype(items.dtype if dtype is None else dtype)
    shape = _shape_of(items)
    if dtype is not None:
        return _from_leaves(items, shape, _scalar_class(dtype))
    scalar = _widest(items, shape, None)
    if scalar is None:
        require(not is_seldom_empty(items), "Give the dtype of an array that may be empty.")
        scalar = np.float64
    return _from_leaves(items, shape, scalar)


def _widest(items, shape, scalar):
    if not shape:
        require(isinstance(items, (int, float, np.number, np.bool_)), "Keep arrays to numbers.")
        return _promoted(scalar, type(items))
    for item in items:
        scalar = _widest(item, shape[1:], scalar)
    return scalar


@by_class
def _from_leaves(items, shape, scalar):
    require(scalar is not None)
    made = _empty(shape, scalar)
    _store_leaves(made, 0, items, shape)
    return made


@replaces(np.asarray)
@by_class
def asarray(items, dtype=None):
    is_ready = _is_array(items) and (dtype is None or _scalar_class(dtype) is items._scalar)
    return items if is_ready else array(items, dtype)


@replaces(np.fromiter)
def fromiter(items, dtype):
    return array(list(items), dtype)


def _as_shape(shape):
    if isinstance(shape, (tuple, list)) and not is_fixed(shape):
        obstacle("Write the shape out as a tuple, such as (rows, columns).")
    return each_of(as_index, shape) if isinstance(shape, tuple) else (as_index(shape),)


@replaces(np.full)
@by_class
def full(shape, fill_value, dtype=None):
    shape = _as_shape(shape)
    require(min(shape) >= 0)
    return _build(
        shape, _scalar_class(type(fill_value) if dtype is None else dtype), lambda _: fill_value
    )


def _constant(number):
    return lambda shape, dtype=float: full(shape, number, dtype)


def _constant_like(number):
    return lambda like, dtype=None: full(like.shape, number, like.dtype if dtype is None else dtype)


REPLACEMENTS.update({np.zeros: _constant(0), np.empty: _constant(0), np.ones: _constant(1)})
REPLACEMENTS.update({np.zeros_like: _constant_like(0), np.ones_like: _constant_like(1)})


@replaces(np.arange)
def arange(*ends, dtype=np.int64):
    return array(range(*ends), dtype)


@replaces(np.eye, np.identity)
def eye(size, *, dtype=float):
    return _build((size, size), _scalar_class(dtype), lambda index: index[0] == index[1])


@replaces(np.bincount)
def bincount(numbers, *, minlength=0):
    counts = np.zeros(max(minlength, max(numbers, default=-1) + 1), int)
    for number in numbers:
        require(number >= 0)
        counts[number] += 1
    return counts


@replaces(np.concatenate, np.hstack)
def concatenate(parts):
    items = []
    for part in parts:
        require(len(_shape_of(part)) == 1, "Join only arrays of one dimension.")
        require(len(part), "Leave out the parts that are empty.")
        items.extend(asarray(part))
    return array(items)


@replaces(np.append)
def append(items, more):
    return concatenate((items, more if _is_nested(more) else [more]))


@replaces(np.stack, np.vstack)
def stack(rows):
    require(len(_shape_of(rows)) == 2, "Stack only arrays of one dimension.")
    return array(rows)


# Functions of each item


def _broadcast_shape(operands):
    shapes = each_of(_shape_of, operands)
    ndim = max(each_of(len, shapes))

    def length(axis):
        longest = 1
        for shape in shapes:
            if axis >= ndim - len(shape):
                own = shape[axis - ndim]
                require((own == longest) | (own == 1) | (longest == 1))
                longest = own if longest == 1 else longest
        return longest

    return each_of(length, _axes(ndim))


def _broadcast_item(operand, index):
    if not _is_array(operand):
        return operand
    strides = each_of(lambda n, stride: select(n == 1, 0, stride), operand.shape, operand._steps)
    return operand._data[_offset(index[len(index) - operand.ndim :], strides)]


def _class_of(operand):
    return operand._scalar if _is_array(operand) else type(operand)


def _operand(value):
    return asarray(value) if _is_nested(value) else value


def _elementwise(function, on_items, *operands):
    return _on_operands(function, on_items, *each_of(_operand, operands))


@by_class
def _on_operands(function, on_items, *operands):
    """`on_items(class of the result, *items)` does for each item what `function` does."""
    scalar, shape = (
        _result_class(function, *each_of(_class_of, operands)),
        _broadcast_shape(operands),
    )

    def item_at(index):
        return on_items(scalar, *each_of(lambda one: _broadcast_item(one, index), operands))

    return _build(shape, scalar, item_at) if shape else cast(item_at(()), scalar)


def _ufunc(function, on_items):
    REPLACEMENTS[function] = lambda *operands: _elementwise(function, on_items, *operands)


def _pick(choose_first):
    def pick(cls, x, y):
        x, y = cast(x, cls), cast(y, cls)
        if _is_float(cls):  # It is continuous, so that a near tie does not matter.
            require(word(abs(x - y)) <= word(math.inf) or x == y)
            return c_function(choose_first, x, y)
        return max(x, y) if choose_first == "llvm.maxnum.f64" else min(x, y)

    return pick


def _transcendental(name):
    def on_item(cls, x):
        rounded_elsewhere(cls, x)
        return finite(cast(c_function(name, cast(x, cls)), cls))

    return on_item


def _power(cls, x, y):
    if not _is_float(cls) or y == 2:
        return cast(x, cls) * cast(x, cls) if _is_float(cls) else cast(x, cls) ** y
    rounded_elsewhere(cls, x, y)
    return cast(x, cls) ** y


_larger, _smaller = _pick("llvm.maxnum.f64"), _pick("llvm.minnum.f64")
_ufunc(np.maximum, _larger)
_ufunc(np.minimum, _smaller)
_ufunc(np.power, _power)
_ufunc(np.add, lambda cls, x, y: cast(x, cls) + cast(y, cls))
_ufunc(np.subtract, lambda cls, x, y: cast(x, cls) - cast(y, cls))
_ufunc(np.multiply, lambda cls, x, y: cast(x, cls) * cast(y, cls))
_ufunc(np.divide, lambda cls, x, y: cast(x, cls) / cast(y, cls))
_ufunc(np.abs, lambda cls, x: abs(x))
_ufunc(np.square, lambda cls, x: cast(x, cls) * cast(x, cls))
_ufunc(np.sign, lambda cls, x: int(finite(x) > 0) - int(x < 0))
_ufunc(np.sqrt, lambda cls, x: math.sqrt(cast(x, cls)))
_ufunc(np.floor, lambda cls, x: math.floor(x))
_ufunc(np.ceil, lambda cls, x: math.ceil(x))
_ufunc(np.rint, lambda cls, x: nearest(x))
_ufunc(np.logical_not, lambda cls, x: not x)
_ufunc(np.logical_and, lambda cls, x, y: bool(x) & bool(y))
_ufunc(np.logical_or, lambda cls, x, y: bool(x) | bool(y))
for _name in ("exp", "expm1", "log", "log2", "log10", "log1p", "tanh", "sin", "cos"):
    _ufunc(getattr(np, _name), _transcendental(_name))


def _operator_method(function, reflected=False):
    def on_items(cls, *items):
        return _power(cls, *items) if function is operator.pow else function(*items)

    def method(self, *other):
        for one in other:
            require(isinstance(one, (int, float, np.number, np.bool_)) or _is_nested(one))
        return _elementwise(function, on_items, *((*other, self) if reflected else (self, *other)))

    return method


def _in_place_method(function):
    def method(self, other):
        result = function(self, other)
        require(_can_cast(result._scalar, self._scalar) and result.shape == self.shape)
        self._assign(result)
        return self

    return method


@static
def _can_cast(given, wanted):
    return np.can_cast(given, wanted, "same_kind")


def _note_rounding(scalar, *arrays):
    """Unless every number is a small multiple of 1/256, a sum's rounding depends on its order."""
    is_exact, limit = True, 1.0 if scalar is np.float32 else 4096.0
    for one in arrays:
        if is_known(one):
            is_exact &= _is_coarse(one, limit)
        elif is_exact:
            is_exact = one.size <= 256 and all(_is_coarse_number(x, limit) for x in one.flat)
    if not is_exact:
        for one in arrays:
            rounded_elsewhere(scalar, word(one._data) if is_known(one) else 0)
            if not is_known(one):
                for item in one.flat:
                    rounded_elsewhere(scalar, item)


@static
def _is_coarse(constant, limit):
    numbers = constant.astype(float)
    return bool(np.all((abs(numbers) <= limit) & (numbers * 256 % 1 == 0)))


def _is_coarse_number(number, limit):
    size = abs(cast(number, float)) * 256
    return word(size) <= word(limit * 256) and word(c_function("llvm.floor.f64", size)) == word(
        size
    )


@replaces(np.dot, np.matmul)
def dot(left, right):
    return _dot(asarray(left), asarray(right))


@by_class
def _dot(left, right):
    if left.ndim > 2 or right.ndim > 2:
        obstacle("Multiply only vectors and matrices.")
    scalar, length = _promoted(left._scalar, right._scalar), left.shape[-1]
    require(length == right.shape[0])
    wide = float if _is_float(scalar) else np.bool_ if scalar is np.bool_ else int
    if _is_float(scalar):
        _note_rounding(scalar, left, right)

    def item_at(index):
        x = shifted(left._data, _offset(index[: left.ndim - 1], left._steps[:-1]))
        y = shifted(right._data, _offset(index[left.ndim - 1 :], right._steps[1:]))
        total, across, down = cast(0, wide), left._steps[-1], right._steps[0]
        for (k,) in _indices((length,)):
            term = cast(x[wrapping("mul", k, across)], wide) * cast(
                y[wrapping("mul", k, down)], wide
            )
            total = in_any_order(total, term) if wide is float else total + term
        return cast(total, scalar)

    shape = left.shape[:-1] + right.shape[1:]
    return _build(shape, scalar, item_at) if shape else item_at(())


@replaces(np.outer)
def outer(left, right):
    return asarray(left).reshape(-1, 1) * asarray(right).reshape(1, -1)


@replaces(np.average)
def average(items, *, weights=None):
    if weights is None:
        return np.mean(items)
    weights = asarray(weights, float)
    require(weights.ndim == 1 and _shape_of(items) == weights.shape)
    return (asarray(items, float) * weights).sum() / weights.sum()


@replaces(np.linalg.norm)
def norm(items):
    flat = asarray(items).flatten()
    return np.sqrt(flat @ flat)


@replaces(np.count_nonzero)
def count_nonzero(items):
    return type(_COUNT)(sum(1 for item in asarray(items).flat if item))


_COUNT = np.count_nonzero([1])  # Its class depends on the version.


@replaces(np.diff)
def diff(items):
    items = asarray(items)
    require(items.ndim == 1 and items._scalar is not np.bool_, ONE_AT_A_TIME)
    return items[1:] - items[:-1]


@replaces(np.sort)
def sort(items):
    items = asarray(items)
    require(items.ndim == 1, ONE_AT_A_TIME)
    return array(sorted(items), items.dtype)


@replaces(np.argsort)
def argsort(items, *, kind=None):
    items = asarray(items)
    require(items.ndim == 1, ONE_AT_A_TIME)
    order = sorted(range(len(items)), key=lambda k: items[k])
    has_ties = any(items[j] == items[k] for j, k in itertools.pairwise(order))
    require(kind == "stable" or not has_ties, 'Give argsort kind="stable", to settle its ties.')
    return array(order, np.int64)


@replaces(np.unique)
def unique(items, *, return_counts=False):
    ranked = sort(asarray(items).flatten())
    starts = [k for k in range(len(ranked)) if not k or ranked[k] != ranked[k - 1]]
    if return_counts:
        return ranked[starts], diff(array([*starts, len(ranked)], np.int64))
    return ranked[starts]


@replaces(np.flatnonzero)
def flatnonzero(items):
    return array([k for k, item in enumerate(asarray(items).flat) if item], np.int64)


@replaces(np.nonzero)
def nonzero(items):
    require(asarray(items).ndim == 1, ONE_AT_A_TIME)
    return (flatnonzero(items),)


@replaces(np.where)
def where(condition, *choices):
    def pick(cls, is_first, x, y):
        return select(is_first, cast(x, cls), cast(y, cls))

    return _elementwise(np.where, pick, condition, *choices) if choices else nonzero(condition)


@replaces(np.isin)
def isin(items, among):
    require(_is_nested(among), "Give np.isin a list, since it takes a set as one item.")
    items = asarray(items)
    return _build(items.shape, np.bool_, lambda index: _broadcast_item(items, index) in among)


@replaces(np.take)
def take(items, places):
    return asarray(items).ravel()[asarray(places) if _is_nested(places) else places]


@replaces(np.round)
def round_(items, decimals=0):
    return _elementwise(np.round, lambda cls, x: round(cast(x, cls), decimals), items)


@replaces(np.median)
def median(items):
    ranked = sort(items)
    require(len(ranked))
    return ranked[(len(ranked) - 1) // 2 : len(ranked) // 2 + 1].mean()


@replaces(np.quantile)
def quantile(items, q):
    """numpy works from the nearer neighbour, which decides the last digit."""
    if _is_nested(q):
        obstacle("Ask for one quantile or percentile at a time.")
    ranked = sort(items)
    is_wide = ranked._scalar is np.float64 or ranked._scalar is np.int64
    require(is_wide and isinstance(q, float), "Give it floats, of 64 bits.")
    require(0 <= q <= 1)
    place = (len(ranked) - 1) * q
    below = int(place)
    low, high = finite(ranked[below]), finite(ranked[min(below + 1, len(ranked) - 1)])
    share, gap = place - below, high - low
    return low + gap * share if share < 0.5 else high - gap * (1 - share)


@replaces(np.percentile)
def percentile(items, q):
    return quantile(items, q if _is_nested(q) else q / 100)


def _reduction(reduce):
    def method(self, axis=None, *, keepdims=False):
        if keepdims:
            shape = each_of(
                lambda k: 1 if axis is None or axis in (k, k - self.ndim) else self.shape[k],
                self._axes,
            )
            reduced = over(self, axis)
            return (reduced if _is_array(reduced) else array((reduced,))).reshape(shape)
        return over(self, axis)

    def over(self, axis):
        if axis is None or self.ndim == 1:
            require(axis is None or axis in (0, -1))
            return reduce(self)
        if not is_known(axis):
            obstacle("Give the axis as a constant.")
        k = position(axis, self.ndim)
        shape, steps = self.shape[:k] + self.shape[k + 1 :], self._steps[:k] + self._steps[k + 1 :]

        def line(index):
            data = shifted(self._data, _offset(index, steps))
            return _view(data, self._scalar, self.shape[k : k + 1], self._steps[k : k + 1])

        require(self.size)
        scalar = type(reduce(line(_filled(0, len(shape)))))
        return _build(shape, scalar, lambda index: reduce(line(index)))

    return method


def _sum(items):
    scalar = _result_class(np.sum, items._scalar)
    if _is_float(scalar) and items.size > 2:
        _note_rounding(scalar, items)
    total = 0.0 if _is_float(scalar) else 0
    for item in items.flat:
        total += plain_number(item)
    return cast(total, scalar)


def _mean(items):
    return _sum(items) / items.size


def _variance(items):
    rounded_elsewhere(items._scalar)
    return _mean(np.square(items - _mean(items)))


def _best(pick):
    def best(items):
        require(items.size)
        found = items._data[0]
        for item in items.flat:
            found = cast(pick(items._scalar, found, item), items._scalar)
        return found

    return best


def _place_of(extreme):
    def place(items):
        numbers = [finite(item) if _is_float(items._scalar) else item for item in items.flat]
        return np.int64(extreme(range(len(numbers)), key=lambda k: numbers[k]))

    return place


class Array(Model, real=np.ndarray):
    __hash__ = None

    @classmethod
    def _class_for(cls, value):
        scalar = value.dtype.type
        if scalar not in NUMBERS or not 1 <= value.ndim <= MOST_AXES:
            return None
        if scalar not in FLOATS and not cls._fits(value):
            return None
        return array_class(scalar, value.ndim)

    @staticmethod
    def _fits(value):
        wide = value.dtype.itemsize == 8 and value.size
        return not wide or max(-int(value.min()), int(value.max())) < 1 << WIDEST

    @staticmethod
    def _fields_of(value):
        strides = tuple(math.prod(value.shape[k + 1 :]) for k in range(value.ndim))
        return {
            "_data": Buffer(value.ravel(), value.dtype.type),
            "_shape": value.shape,
            "_strides": strides,
        }

    # Once an array is stored, only its class knows how long these two tuples are.
    @property
    def shape(self):
        return each_of(lambda k: self._shape[k], self._axes)

    @property
    def _steps(self):
        return each_of(lambda k: self._strides[k], self._axes)

    @property
    def size(self):
        return _product(self.shape)

    @property
    def T(self):
        return _view(self._data, self._scalar, self.shape[::-1], self._steps[::-1])

    @property
    def flat(self):
        data, steps = self._data, self._steps
        return (data[_offset(index, steps)] for index in _indices(self.shape))

    def _only(self):
        require(False, "Take the array's one item with [0].")

    def __len__(self):
        return self.shape[0]

    def __bool__(self):
        require(self.size == 1)
        return bool(self._data[0])

    def __iter__(self):
        return (self[k] for k in range(len(self)))

    def __contains__(self, number):
        return (self == number).any()

    def _select(self, keys):
        """Indexing by numbers, slices and None, which shares the memory."""
        offset, shape, steps, axis = 0, (), (), 0
        for key in keys:
            if key is None:
                shape, steps = (*shape, 1), (*steps, 0)
                continue
            require(axis < self.ndim)
            if isinstance(key, slice):
                start, step, size = key._range(self.shape[axis])
                shape, steps = (*shape, size), (*steps, step * self._steps[axis])
            else:
                require(not isinstance(key, bool) and not _is_nested(key), ONE_AT_A_TIME)
                start = position(key, self.shape[axis])
            offset, axis = (
                wrapping("add", offset, wrapping("mul", start, self._steps[axis])),
                axis + 1,
            )
        shape, steps = shape + self.shape[axis:], steps + self._steps[axis:]
        data = shifted(self._data, offset)
        return _view(data, self._scalar, shape, steps) if shape else record(Item, _data=data)

    def _rows(self, key):
        """The rows that a mask or a list of numbers picks."""
        if not len(key):
            return []
        key = asarray(key)
        require(key.ndim == 1, ONE_AT_A_TIME)
        if key._scalar is not np.bool_:
            return [as_index(k) for k in key]
        require(len(key) == len(self))
        return [k for k in range(len(key)) if key[k]]

    def _keys(self, key):
        if not isinstance(key, tuple):
            return (key,)
        if is_fixed(key):
            return key
        require(len(key) == self.ndim, ONE_AT_A_TIME)
        return each_of(lambda k: key[k], self._axes)

    @by_class
    def __getitem__(self, key):
        if isinstance(key, (list, range, np.ndarray)):
            rows = self._rows(key)
            shape = len(rows), *self.shape[1:]
            return _build(shape, self._scalar, lambda at: self[(rows[at[0]], *at[1:])])
        return _or_number(self._select(self._keys(key)))

    @by_class
    def __setitem__(self, key, value):
        changing(self._data)
        if isinstance(key, (list, range, np.ndarray)):
            rows = self._rows(key)
            values = _operand(value).copy() if _is_nested(value) else value
            require(
                not _is_array(values) or (self.ndim == 1 and len(values) == len(rows)),
                ONE_AT_A_TIME,
            )
            for k, row in enumerate(rows):
                self[row] = values[k] if _is_array(values) else values
        elif _is_array(part := self._select(self._keys(key))):
            part._assign(array(value) if _is_nested(value) else value)
        else:
            part._data[0] = cast(value, self._scalar)

    def _assign(self, value):
        changing(self._data)
        require(_broadcast_shape((self, value)) == self.shape)
        for index in _indices(self.shape):
            self._data[_offset(index, self._steps)] = cast(
                _broadcast_item(value, index), self._scalar
            )

    def fill(self, number):
        self._assign(cast(number, self._scalar))

    def astype(self, dtype):
        return _build(self.shape, _scalar_class(dtype), lambda index: _broadcast_item(self, index))

    def copy(self):
        return self.astype(self.dtype)

    def flatten(self):
        return self.copy().reshape(-1)

    def ravel(self):
        return self.reshape(-1)

    def reshape(self, *shape):
        shape = _as_shape(shape[0] if len(shape) == 1 else shape)
        require(self._steps == _packed(self.shape), "Copy the array before reshaping it.")
        given = abs(_product(shape))
        require(min(shape) >= -1 and shape.count(-1) <= 1)
        shape = each_of(lambda length: self.size // given if length == -1 else length, shape)
        require(_product(shape) == self.size)
        return _view(self._data, self._scalar, shape, _packed(shape))

    def tolist(self):
        return [plain_number(one) if self.ndim == 1 else one.tolist() for one in self]

    def item(self):
        require(self.size == 1)
        return plain_number(self._data[0])

    def clip(self, min=None, max=None):
        raised = self.copy() if min is None else np.maximum(self, min)
        return raised if max is None else np.minimum(raised, max)

    round, argsort, take, nonzero = round_, argsort, take, nonzero

    def cumsum(self):
        made, total = _empty((self.size,), _result_class(np.cumsum, self._scalar)), 0
        for k, item in enumerate(self.flat):
            made._data[k] = total = cast(total, made._scalar) + cast(item, made._scalar)
        return made

    def dot(self, other):
        return dot(self, other)

    __matmul__ = dot

    def __rmatmul__(self, other):
        return dot(other, self)

    sum, mean, var = _reduction(_sum), _reduction(_mean), _reduction(_variance)
    std = _reduction(lambda items: np.sqrt(_variance(items)))
    prod = _reduction(
        lambda items: math.prod(items.flat, start=cast(1, _result_class(np.prod, items._scalar)))
    )
    any = _reduction(lambda items: np.bool_(any(items.flat)))
    all = _reduction(lambda items: np.bool_(all(items.flat)))
    argmax, argmin = _reduction(_place_of(max)), _reduction(_place_of(min))
    max, min = _reduction(_best(_larger)), _reduction(_best(_smaller))


class Item(Model):
    """Where one number of an array is."""


def _or_number(part):
    return part if _is_array(part) else part._data[0]


def _as_function(name):
    return lambda items, *axis, **options: getattr(asarray(items), name)(*axis, **options)


@replaces(np.clip)
def clip(items, a_min, a_max):
    raised = items if a_min is None else np.maximum(items, a_min)
    return raised if a_max is None else np.minimum(raised, a_max)


@replaces(np.cumsum)
def cumsum(items):
    return asarray(items).cumsum()


for _name in ["sum", "mean", "var", "std", "prod", "any", "all", "argmax", "argmin", "max", "min"]:
    REPLACEMENTS[getattr(np, _name)] = _as_function(_name)
REPLACEMENTS.update({np.amax: _as_function("max"), np.amin: _as_function("min")})
for _name in ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "and", "or", "xor"]:
    _function = getattr(operator, f"__{_name}__")
    setattr(Array, f"__{_name}__", _operator_method(_function))
    setattr(Array, f"__r{_name}__", _operator_method(_function, reflected=True))
    setattr(Array, f"__i{_name}__", _in_place_method(_function))
for _name in ["eq", "ne", "lt", "le", "gt", "ge", "neg", "abs", "invert"]:
    setattr(Array, f"__{_name}__", _operator_method(getattr(operator, _name)))
