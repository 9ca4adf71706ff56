"""The built-in functions, and those of `math`, `itertools`, `statistics` and their like."""

import bisect
import functools
import heapq
import itertools
import logging
import math
import operator
import statistics
import sys
from enum import EnumType

import numpy as np

from ..primitives import (
    REPLACEMENTS,
    Model,
    State,
    as_index,
    by_class,
    c_function,
    cast,
    count_bits,
    each_of,
    is_fixed,
    is_known,
    obstacle,
    peek,
    poke,
    primitive,
    replaces,
    require,
    require_apart,
    select,
    spend,
    static,
    unset,
    want,
    word,
    wrapping,
)
from ..sources import CannotCompile
from ..values import NUMBERS, Closure, Code, Generator, Known, Single
from .sequences import allocate, copy_into, indexable, same

# Their own source is translated, so that they do just what this version of Python does.
INLINED_MODULES = ("random", "criblab.sim.plugins.search")
CACHES = (functools.cache, functools.lru_cache)
NO_DEFAULT = object()
NO_FORMATS = "Leave the format out of the f-string, or use a tuple as the key."
# The relative error that is allowed for, where the last digits of a result are not Python's.
SLACK, SLACK_32 = 1e-11, 2e-5
COMPENSATES, COMPENSATES_WHOLES = sys.version_info >= (3, 12), sys.version_info >= (3, 14)


def real_class(cls):
    """What `type` would say."""
    return type(cls.value) if isinstance(cls, Single) else getattr(cls, "_real", cls)


@replaces(type)
@primitive
@by_class
def type_(t, value):
    return Known(real_class(t.class_of(value)))


@replaces(issubclass)
@static
def issubclass_(cls, classes):
    return issubclass(cls, classes)


@replaces(isinstance)
@primitive
def isinstance_(t, value, classes):
    def test(one):
        return t.library(issubclass, t.library(type, one), classes)

    if isinstance(value, Code) and len(value.kinds) > 1:
        # With one answer for all its classes, the code that follows need not be written twice.
        answers = {test(t.value_of([kind], value.word, value.tag)).value for kind in value.kinds}
        return Known(answers.pop()) if len(answers) == 1 else t.by_class([value], test)
    return test(value)


@replaces(callable)
@primitive
@by_class
def callable_(t, value):
    is_inner = isinstance(getattr(value, "value", value), Closure)
    return Known(is_inner or "__call__" in dir(real_class(t.class_of(value))))


@replaces(hasattr)
@primitive
@by_class
def hasattr_(t, value, name):
    if t.in_users_code() and not (isinstance(value, Known) and isinstance(name, Known)):
        raise CannotCompile("Use isinstance, or give every object the attribute.")
    owner = value.value if isinstance(value, Known) else real_class(t.class_of(value))
    return Known(hasattr(owner, name.value))


@replaces(getattr)
@primitive
def getattr_(t, value, name, default=None):
    if not isinstance(name, Known) or (default and not isinstance(value, Known)):
        raise CannotCompile("Write the attribute's name out, or keep the values in a dict.")
    if default and not hasattr(value.value, name.value):
        return default
    return functools.reduce(t.attribute, name.value.split("."), value)


def _operator(name):
    def apply(t, left, right=None):
        return t.operate(name, left, right) if right else t.operate_on(name, left)

    return primitive(apply)


_OPERATORS = "add sub mul truediv floordiv mod pow and or xor eq ne lt le gt ge neg abs invert"
REPLACEMENTS.update(
    {getattr(operator, f"__{name}__"): _operator(name) for name in _OPERATORS.split()}
)
REPLACEMENTS.update({abs: REPLACEMENTS[operator.abs], pow: lambda base, exp: base**exp})


REPLACEMENTS[operator.index] = as_index


@replaces(operator.itemgetter)
def itemgetter(*keys):
    return lambda one: one[keys[0]] if len(keys) == 1 else each_of(lambda key: one[key], keys)


@replaces(operator.attrgetter)
def attrgetter(*names):
    return lambda one: (
        getattr(one, names[0]) if len(names) == 1 else each_of(lambda n: getattr(one, n), names)
    )


@replaces(functools.partial)
def partial(function, /, *first, **named):
    return lambda *rest, **more: function(*first, *rest, **named, **more)


@by_class
def is_missing(owner, key, error):
    """Whether `owner[key]` is sure to raise a KeyError, or an IndexError."""
    if error is KeyError:
        return type(owner) is dict and key not in owner
    is_place = (type(owner) is list or type(owner) is tuple) and isinstance(key, int)
    return is_place and not -len(owner) <= key < len(owner)


@replaces(format)
def format_(value, style=""):
    if not is_known(style) or style:
        obstacle(NO_FORMATS)
    return str(value)


def concatenated(*parts):
    text = ""
    for part in parts:
        text += part
    return text


def _logging_at(level):
    def log(logger, *message, **options):
        if _is_logged(logger, level):
            obstacle("Leave out the logging, or put it under `if DEBUG:` with DEBUG = False.")

    return log


@replaces(logging.Logger.isEnabledFor)
@static
def _is_logged(logger, level):
    return logger.isEnabledFor(level)


for _name, _level in ("debug", logging.DEBUG), ("info", logging.INFO):
    REPLACEMENTS[getattr(logging.Logger, _name)] = _log = _logging_at(_level)
    REPLACEMENTS[getattr(logging, _name)] = functools.partial(_log, logging.root)


# Numbers


class Number(Model):
    """The methods of every class of number."""

    def item(self):
        require(isinstance(self, np.generic))
        return plain_number(self)

    def is_integer(self):
        require(isinstance(self, float))
        return cast(self % 1 == 0, bool)

    def bit_count(self):
        require(isinstance(self, int))
        return count_bits("ctpop", abs(self))

    def bit_length(self):
        require(isinstance(self, int))
        return 64 - count_bits("ctlz", abs(self))


@by_class
def plain_number(number):
    if isinstance(number, (bool, np.bool_)):
        return cast(number, bool)
    return cast(number, float if isinstance(number, (float, np.floating)) else int)


@by_class
def number_of(cls, value=0):
    if cls is bool:
        return not not value  # noqa: SIM208
    if type(value) is str:
        if cls is not int:
            obstacle("Look the text up in a dict of numbers.")
        require(value.isdigit())
        return functools.reduce(lambda n, digit: 10 * n + "0123456789".index(digit), value, 0)
    return cast(value, cls) if not isinstance(value, np.ndarray) else cls(value._only())


def rounded_elsewhere(cls, *numbers):
    """Note that numpy's or Python's result from these numbers may differ in its last digits."""
    want("rounding")
    slack = word(SLACK_32 if cls is np.float32 else SLACK)
    poke(State.SLACK, max(slack, peek(State.SLACK)))  # Positive floats are ordered as their words.
    for number in numbers:
        mixed = wrapping(
            "mul", wrapping("xor", peek(State.ROUNDED), word(number)), 0x9E3779B97F4A7C15
        )
        poke(State.ROUNDED, wrapping("add", wrapping("xor", mixed, wrapping("lshr", mixed, 32)), 1))


def finite(number):
    require(number - number == 0)
    return number


def power(base, exponent, cls):
    if issubclass(cls, (float, np.floating)) or (cls is int and exponent < 0):
        if cls is np.float32:
            rounded_elsewhere(cls, base, exponent)
            base, exponent = cast(base, cls), cast(exponent, cls)
        return finite(cast(c_function("pow", base, exponent), float if cls is int else cls))
    require(exponent >= 0)
    result, factor, left = cast(1, cls), cast(base, cls), cast(cast(exponent, cls), int)
    while left:
        if left & 1:
            result *= factor
        left >>= 1
        if left:
            factor *= factor
    return result


def float_divmod(number, divisor, cls):
    """As CPython's float_divmod."""
    require(cls is not np.float32, "Make the float32 a float first, with float(...).")
    x, y = finite(cast(number, float)), finite(cast(divisor, float))
    require(y != 0)
    require_apart(x, y * c_function("llvm.rint.f64", x / y))
    rest = c_function("fmod", x, y)
    quotient = (x - rest) / y
    if rest and (y < 0) != (rest < 0):
        rest, quotient = rest + y, quotient - 1
    whole = c_function("llvm.floor.f64", quotient)
    whole += quotient - whole > 0.5
    whole = whole or math.copysign(0, x / y)
    return cast(whole, cls), cast(rest or math.copysign(0, y), cls)


@replaces(divmod)
def divmod_(number, divisor):
    return number // divisor, number % divisor


def _to_whole(instruction):
    @by_class
    def rounding(number):
        if not isinstance(number, (float, np.floating)):
            return cast(number, int)
        require_apart(number, c_function("llvm.rint.f64", number))
        return int(c_function(instruction, number))

    return rounding


REPLACEMENTS.update(
    {getattr(math, name): _to_whole(f"llvm.{name}.f64") for name in ("floor", "ceil", "trunc")}
)


def nearest(number):
    """The nearest whole number, as a float. A half goes to the even one."""
    require_apart(number, c_function("llvm.floor.f64", number) + 0.5)
    return c_function("llvm.rint.f64", number)


@replaces(round)
@by_class
def round_(number, ndigits=None):
    require(not isinstance(number, np.bool_))
    if not isinstance(number, (float, np.floating)):
        require(ndigits is None or ndigits >= 0)
        return cast(number, int) if ndigits is None else +number
    if ndigits is None:
        return int(nearest(number))
    require(0 <= as_index(ndigits) <= 15)
    scale = cast(cast(10**ndigits, float), type(number))
    scaled = number * scale
    require(abs(scaled) < 2.0**51)
    whole = nearest(scaled)
    if type(number) is float and abs(scaled - whole) == 0.5:
        # Python rounds the exact product, which may lie to either side of the half.
        if lost := c_function("fma", number, scale, -scaled):
            whole = math.copysign(scaled + math.copysign(0.5, lost), number)
    return cast(whole, type(number)) / scale


def _from_c(name):
    return lambda *numbers: finite(c_function(name, *numbers))


_IN_C = (
    "exp expm1 log2 log10 log1p sin cos tan asin acos atan atan2 sinh cosh tanh erf erfc pow fmod"
)
REPLACEMENTS.update({getattr(math, name): _from_c(name) for name in _IN_C.split()})
REPLACEMENTS.update(
    {getattr(math, n): _from_c(f"llvm.{n}.f64") for n in ("sqrt", "fabs", "copysign")}
)


@replaces(math.log)
def log(number, base=None):
    logarithm = finite(c_function("log", number))
    return logarithm if base is None else logarithm / finite(c_function("log", base))


@replaces(math.hypot)
def hypot(*numbers):
    rounded_elsewhere(float, *numbers)
    return math.sqrt(sum(number * number for number in numbers))


@replaces(math.isnan)
def isnan(number):
    return cast(number, float) != cast(number, float)


@replaces(math.isinf)
def isinf(number):
    return abs(cast(number, float)) == math.inf


@replaces(math.isfinite)
def isfinite(number):
    return abs(cast(number, float)) < math.inf


@replaces(math.isclose)
def isclose(a, b, *, rel_tol=1e-9, abs_tol=0.0):
    a, b = finite(float(a)), finite(float(b))
    require(rel_tol >= 0 and abs_tol >= 0)
    return bool(abs(a - b) <= max(rel_tol * max(abs(a), abs(b)), abs_tol))


@replaces(math.comb)
def comb(n, k):
    n, k, ways = as_index(n), as_index(k), 1
    require(n >= 0 and k >= 0)
    for taken in range(min(k, n - k)):
        ways = ways * (n - taken) // (taken + 1)
    return ways * (k <= n)


@replaces(math.perm, math.factorial)
def perm(n, k=None):
    k = as_index(n if k is None else k)
    require(n >= 0 and k >= 0)
    return math.prod(range(as_index(n), n - k, -1))


@replaces(math.gcd)
def gcd(a, b):
    a, b = abs(as_index(a)), abs(as_index(b))
    while b:
        a, b = b, a % b
    return a


@replaces(math.lcm)
def lcm(a, b):
    return abs(a * b) // math.gcd(a, b) if a and b else 0


@replaces(math.isqrt)
def isqrt(number):
    require(as_index(number) < 1 << 52)
    return int(math.sqrt(number))


@replaces(math.prod)
def prod(items, *, start=1):
    for item in items:
        start = start * item
    return start


def _two_sum(a, b):
    """A sum of floats, and exactly what its rounding lost."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


@replaces(sum)
def sum_(items, start=0):
    """From 3.12 on, Python makes up for rounding, for as long as it meets only its own numbers."""
    total, lost = start, 0.0
    require(not isinstance(start, str))
    for item in items:
        if COMPENSATES and type(start) is not bool:
            total, lost = _compensated(total, item, lost)
        else:
            total = total + item
    return _made_up(total, lost) if COMPENSATES else total


@by_class
def _made_up(total, lost):
    # By its word, since a comparison of so small a number would count as a near tie.
    return total + lost if type(total) is float and 0 < word(abs(lost)) < word(math.inf) else total


@by_class
def _compensated(total, item, lost):
    if type(total) is not float or not (type(item) is float or isinstance(item, int)):
        return _made_up(total, lost) + item, 0.0
    if type(item) is not float and not COMPENSATES_WHOLES:
        return total + item, lost
    total, error = _two_sum(total, cast(item, float))
    return total, lost + error


def _exact_sum(items):
    """Two floats that add up to exactly the sum, and how many items there were."""
    high, low, count = 0.0, 0.0, 0
    for item in items:
        high, lost = _two_sum(high, cast(item, float))
        low, lost = _two_sum(low, lost)
        require(word(abs(lost)) == 0, "The numbers differ too much in size: use sum(...).")
        count += 1
    return high, low, count


@replaces(math.fsum)
def fsum(items):
    high, low, _ = _exact_sum(items)
    return high + low


@replaces(statistics.fmean)
def fmean(data):
    high, low, count = _exact_sum(data)
    return (high + low) / count


@replaces(statistics.mean)
def mean(data):
    """Exact, and rounded once. The mean of whole numbers is one too if it can be."""
    floats, of_numpy = 0, 0

    def checked():
        nonlocal floats, of_numpy
        for item in data:
            require(isinstance(item, (int, float)), "Use np.mean for numpy's numbers.")
            floats += type(item) is float
            of_numpy += type(item) is np.float64
            yield item

    high, low, count = _exact_sum(checked())
    if not floats and not of_numpy:
        return int(high) // count if int(high) % count == 0 else high / count
    high, low = _two_sum(high, low)
    first = high / count
    result = first + (c_function("fma", -first, count, high) + low) / count
    return np.float64(result) if of_numpy else result


@replaces(statistics.median)
def median(data):
    ranked = sorted(data)
    half = len(ranked) // 2
    return ranked[half] if len(ranked) % 2 else (ranked[half - 1] + ranked[half]) / 2


@replaces(statistics.median_low)
def median_low(data):
    ranked = sorted(data)
    return ranked[(len(ranked) - 1) // 2]


@replaces(statistics.median_high)
def median_high(data):
    ranked = sorted(data)
    return ranked[len(ranked) // 2]


def _spread(lost_degrees, root):
    def spread(data):
        items = list(data)
        for item in items:
            require(isinstance(item, (int, float)), "Use np.std or np.var for numpy's numbers.")
        for item in sorted(items):
            rounded_elsewhere(float, float(item))
        centre = statistics.fmean(items)
        variance = sum((item - centre) * (item - centre) for item in items) / (
            len(items) - lost_degrees
        )
        return math.sqrt(variance) if root else variance

    return spread


REPLACEMENTS.update({statistics.pvariance: _spread(0, False), statistics.pstdev: _spread(0, True)})
REPLACEMENTS.update({statistics.variance: _spread(1, False), statistics.stdev: _spread(1, True)})


@replaces(statistics.mode)
def mode(data):
    items = list(data)
    return max(items, key=items.count)


@replaces(statistics.quantiles)
@primitive
def quantiles(t, data, **options):
    return t.enter(statistics.quantiles, [data], options)


# Loops


@replaces(len)
def len_(items):
    return len(list(items)) if isinstance(items, EnumType) else items.__len__()


@replaces(any)
def any_(items):
    for item in items:  # noqa: SIM110
        if item:
            return True
    return False


@replaces(all)
def all_(items):
    for item in items:  # noqa: SIM110
        if not item:
            return False
    return True


def is_among(items, wanted):
    return any(same(item, wanted) for item in items)


@primitive
def _are_alike(t, one, other):
    """Whether both are numbers, of one and the same class."""
    classes = {
        cls
        for value in (one, other)
        for cls in (
            [kind.cls for kind in value.kinds] if isinstance(value, Code) else [t.class_of(value)]
        )
    }
    return Known(len(classes) == 1 and classes <= NUMBERS)


def _extreme(beats):
    def extreme(first, *others, key=None, default=NO_DEFAULT):
        if len(others) == 1 and key is None and _are_alike(first, others[0]):
            return select(beats(others[0], first), others[0], first)
        found, best, record = False, unset(), unset()
        for item in (first, *others) if others else first:
            value = item if key is None else key(item)
            if not found or beats(value, record):
                found, best, record = True, item, value
        if not found:
            require(default is not NO_DEFAULT)
            return default
        return best

    return extreme


REPLACEMENTS.update({max: _extreme(operator.gt), min: _extreme(operator.lt)})


@replaces(sorted)
def sorted_(items, *, key=None, reverse=False):
    ranked = list(items)
    ranked.sort(key=key, reverse=reverse)
    return ranked


@replaces(heapq.nsmallest)
def nsmallest(n, items, key=None):
    return sorted(items, key=key)[: max(n, 0)]


@replaces(heapq.nlargest)
def nlargest(n, items, key=None):
    return sorted(items, key=key, reverse=True)[: max(n, 0)]


@replaces(heapq.heappush)
def heappush(heap, item):
    heap.append(item)
    _rise(heap, len(heap) - 1, 0)


@replaces(heapq.heappop)
def heappop(heap):
    least, heap[0] = heap[0], heap[-1]
    heap.pop()
    if heap:
        _sink(heap, 0)
    return least


@replaces(heapq.heapify)
def heapify(heap):
    for k in range(len(heap) // 2 - 1, -1, -1):
        _sink(heap, k)


def _rise(heap, k, top):
    while k > top and heap[k] < heap[parent := (k - 1) // 2]:
        heap[k], heap[parent], k = heap[parent], heap[k], parent


def _sink(heap, top):
    """All the way down and then back up, which leaves equal items where Python does."""
    k = top
    while (child := 2 * k + 1) < len(heap):
        if child + 1 < len(heap) and not heap[child] < heap[child + 1]:
            child += 1
        heap[k], heap[child], k = heap[child], heap[k], child
    _rise(heap, k, top)


def _bisection(goes_before):
    def search(items, wanted, lo=0, hi=None):
        hi = len(items) if hi is None else hi
        require(lo >= 0)
        while lo < hi:
            middle = (lo + hi) // 2
            lo, hi = (lo, middle) if goes_before(wanted, items[middle]) else (middle + 1, hi)
        return lo

    return search


REPLACEMENTS[bisect.bisect_right] = _bisection(lambda wanted, item: wanted < item)
REPLACEMENTS[bisect.bisect_left] = _bisection(lambda wanted, item: not item < wanted)


@replaces(bisect.insort)
def insort(items, item):
    items.insert(bisect.bisect(items, item), item)


@replaces(iter)
def iter_(items):
    yield from items


@replaces(next)
def next_(items, default=NO_DEFAULT):
    require(type(items) is Generator)
    for item in items:
        return item
    require(default is not NO_DEFAULT)
    return default


@replaces(reversed)
def reversed_(items):
    require(type(items) is not Generator and not isinstance(items, (set, frozenset)))
    row = items if isinstance(items, range) else indexable(items)
    return (row[k] for k in _countdown(row, len(row)))


def _countdown(row, k):
    while 0 < k <= len(row):  # A list may shrink meanwhile.
        k -= 1
        yield k


@replaces(enumerate)
def enumerate_(items, start=0):
    number = as_index(start)
    for item in items:
        yield number, item
        number += 1


@replaces(zip)
def zip_(first, *others, strict=False):
    """Only one loop can be written out, so the other generators are run first."""
    rows, k = each_of(indexable, others), 0
    for item in first:
        if not _all_reach(rows, k):
            require(not strict)
            return
        yield (item, *each_of(lambda row: row[k], rows))  # noqa: B023
        k += 1
    require(not strict or all(len(row) == k for row in rows))


def _all_reach(rows, k):
    reach = True
    for row in rows:
        reach &= k < len(row)
    return reach


def transposed(rows):
    """`zip(*rows)`."""
    if is_fixed(rows) and len(rows):
        return zip(rows[0], *rows[1:])  # noqa: B905
    rows = [list(row) for row in rows]
    return (tuple(row[k] for row in rows) for k in range(min(map(len, rows), default=0)))


@replaces(map)
def map_(function, items, *others):
    if not others:
        return (function(item) for item in items)
    return (function(*row) for row in zip(items, *others))  # noqa: B905


@replaces(itertools.starmap)
def starmap(function, rows):
    return (function(*row) for row in rows)


@replaces(filter)
def filter_(keep, items):
    return (item for item in items if (item if keep is None else keep(item)))


@replaces(itertools.filterfalse)
def filterfalse(drop, items):
    return (item for item in items if not (item if drop is None else drop(item)))


@replaces(itertools.compress)
def compress(items, selectors):
    return (item for item, keep in zip(items, selectors) if keep)  # noqa: B905


@replaces(functools.reduce)
def reduce(function, items, initial=NO_DEFAULT):
    started, total = initial is not NO_DEFAULT, unset() if initial is NO_DEFAULT else initial
    for item in items:
        started, total = True, function(total, item) if started else item
    require(started)
    return total


@replaces(itertools.accumulate)
def accumulate(items, func=operator.add, *, initial=None):
    started, total = initial is not None, unset() if initial is None else initial
    if started:
        yield total
    for item in items:
        started, total = True, func(total, item) if started else item
        yield total


@replaces(itertools.count)
def count(start=0, step=1):
    while True:
        spend(1)
        yield start
        start += step


@replaces(itertools.repeat)
def repeat(item, times=None):
    return (item for _ in (itertools.count() if times is None else range(times)))


@replaces(itertools.cycle)
def cycle(items):
    pool = list(items)
    while pool:
        spend(1)
        yield from pool


@replaces(itertools.chain)
def chain(*several):
    return (item for items in several for item in items)


@replaces(itertools.chain.from_iterable)
def from_iterable(several):
    return (item for items in several for item in items)


@replaces(itertools.islice)
def islice(items, start, stop=NO_DEFAULT, step=1):
    if stop is NO_DEFAULT:
        start, stop = 0, start
    require(start >= 0 and step > 0 and (stop is None or stop >= start))
    if stop != 0:
        for k, item in enumerate(items):
            if k >= start and (k - start) % step == 0:
                yield item
            if k + 1 == stop:
                return


@replaces(itertools.takewhile)
def takewhile(holds, items):
    for item in items:
        if not holds(item):
            return
        yield item


@replaces(itertools.dropwhile)
def dropwhile(holds, items):
    started = False
    for item in items:
        if started := started or not holds(item):
            yield item


@replaces(itertools.pairwise)
def pairwise(items):
    started, last = False, unset()
    for item in items:
        if started:
            yield last, item
        started, last = True, item


@replaces(itertools.groupby)
def groupby(items, key=None):
    pool = list(items)
    keys, start = pool if key is None else [key(item) for item in pool], 0
    while start < len(pool):
        end = start + 1
        while end < len(pool) and same(keys[start], keys[end]):
            end += 1
        yield keys[start], iter(pool[start:end])
        start = end


@replaces(itertools.zip_longest)
def zip_longest(*several, fillvalue=None):
    rows = each_of(list, several)
    for k in range(max(each_of(len, rows))):
        yield each_of(lambda row: row[k] if k < len(row) else fillvalue, rows)  # noqa: B023


@replaces(itertools.product)
def product(*several, repeat=1):
    return _product(_repeated(each_of(tuple, several), repeat), ())


@primitive
def _repeated(t, items, times):
    if not isinstance(times, Known):
        raise CannotCompile("Give `repeat` as a constant, or write a function that calls itself.")
    return t.tuple_of(items.items * times.value)


def _product(pools, chosen):
    if len(chosen) == len(pools):
        yield chosen
    else:
        for item in pools[len(chosen)]:
            yield from _product(pools, (*chosen, item))


def _nested_choices(pool, size, start, gap, chosen):
    """A loop for each place, where it is known how many there are."""
    if len(chosen) == size:
        yield chosen
    else:
        while start < len(pool):
            yield from _nested_choices(pool, size, start + gap, gap, (*chosen, pool._data[start]))
            start += 1


def _choices(pool, size, gap):
    """Rising places, each at least `gap` past the last."""
    require(as_index(size) >= 0)
    places, top = [k * gap for k in range(size)], len(pool) - 1 - (size - 1) * gap
    while top >= 0 or not size:
        spend(1)
        yield _picked(pool, places)
        k = size - 1
        while k >= 0 and places._data[k] == top + k * gap:
            k -= 1
        if k < 0:
            return
        place = places._data[k] + 1
        while k < size:
            places._data[k] = place
            k, place = k + 1, place + gap


def _picked(pool, places):
    chosen = allocate(tuple, len(places))
    copy_into(chosen._data, 0, (pool._data[place] for place in places))
    return chosen


def _combinations(gap):
    def combinations(items, r):
        pool = list(items)
        is_small = is_known(r) and 0 <= r <= 5
        return _nested_choices(pool, r, 0, gap, ()) if is_small else _choices(pool, r, gap)

    return combinations


REPLACEMENTS[itertools.combinations] = _combinations(1)
REPLACEMENTS[itertools.combinations_with_replacement] = _combinations(0)


@replaces(itertools.permutations)
def permutations(items, r=None):
    pool = list(items)
    return _permutations(pool, len(pool) if r is None else as_index(r))


def _permutations(pool, size):
    """The next in dictionary order is found by reversing the tail, as in Narayana's method."""
    require(size >= 0)
    places = list(range(len(pool)))
    while size <= len(pool):
        spend(1)
        yield _picked(pool, places[:size])
        places[size:] = places[size:][::-1]
        k = len(places) - 2
        while k >= 0 and places[k] > places[k + 1]:
            k -= 1
        if k < 0:
            return
        larger = len(places) - 1
        while places[larger] < places[k]:
            larger -= 1
        places[k], places[larger] = places[larger], places[k]
        places[k + 1 :] = places[k + 1 :][::-1]
