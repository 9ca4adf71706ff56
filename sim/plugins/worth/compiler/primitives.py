"""What the library is written with: the steps that Python has no words for, and its decorators.

A primitive is called in the library like any function. It runs during translation, and is given
the translator before the values of its arguments.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from .sources import CannotCompile
from .values import (
    FLOATS,
    NONE,
    NUMBERS,
    UNSET,
    WHOLES,
    Code,
    Fixed,
    Kind,
    Known,
    Value,
    is_storable,
)

ARENA_WORDS = 1 << 23
OUTSIDE_DATA = (
    "It changes something that it did not make. A worth depends on its arguments alone: change a "
    "copy, such as list(...) or dict(...). For a cache of your own, use @functools.cache."
)


class State(IntEnum):
    """The words that compiled code shares with its caller."""

    DONE = 0  # how many of the rows are decided
    END = 1
    REASON = 2  # why it gave up
    TOP = 3  # the arena's first free address
    ARENA_END = 4
    FUEL = 5
    SLACK = 6  # a float: the relative error that this decision's sums may have
    ROUNDED = 7  # a hash of all that went into those sums, for this choice
    GAMES = 8
    WIDTH = 9  # how many numbers a worth has
    GENERATOR = 10
    OWN_HASH = 11  # whether a hash has been made that is not Python's
    COLUMNS = 12  # the address of each array that is read or written
    RESULTS = 48  # of a real call


MODELS: dict[type, Any] = {}
REPLACEMENTS: dict[Any, Any] = {}


class Model:
    """A class of the library, whose instances stand for those of `_real`."""

    _real: Any = object

    def __init_subclass__(cls, real: Any = None, **others: Any) -> None:
        super().__init_subclass__(**others)
        if real:
            cls._real, MODELS[real] = real, cls

    @classmethod
    def _class_for(cls, value: Any) -> Any:
        return cls


class Word(Model):
    """A model whose instances are one word, and take no memory."""


@dataclass(eq=False)
class Buffer:
    """Items side by side in memory. Indexing it checks nothing."""

    items: Any
    cls: Any = int  # of the items, if they are an array's


class Hash(int):
    """A constant that may fill its whole word, and so is not for arithmetic."""


def is_library(thing: Any) -> bool:
    return str(getattr(thing, "__module__", "")).startswith(f"{__package__}.library.")


def replaces(*functions: Any) -> Callable[[Any], Any]:
    def register(replacement: Any) -> Any:
        REPLACEMENTS.update(dict.fromkeys(functions, replacement))
        return replacement

    return register


def _marked(mark: str) -> Callable[[Any], Any]:
    return lambda function: setattr(function, mark, True) or function


static = _marked("is_static")  # runs during translation, on constants
by_class = _marked("is_by_class")  # is written once for each class that its arguments can have
not_inlined = _marked("is_not_inlined")
primitive = _marked("is_primitive")


class hoisted(property):
    """A property that `hoist` works out in advance, if the program reads it anywhere."""


@primitive
def hoist(t: Any, record: Fixed) -> Value:
    names = tuple(t.inference.facts((record.cls, hoisted)))
    items = tuple(t.call(Known(getattr(record.cls, name).fget), [record]) for name in names)
    return Fixed(record.cls, record.items + items, (*(record.names or ()), *names))


@primitive
def record(t: Any, cls: Known, **fields: Value) -> Value:
    """An instance that will never change."""
    return Fixed(cls.value, tuple(fields.values()), tuple(fields))


@primitive
@by_class
def new(t: Any, cls: Known) -> Value:
    return t.new_record(MODELS.get(cls.value, cls.value))


@primitive
def buffer(t: Any, size: Value) -> Value:
    return t.new_buffer(t.code(size).word)


@primitive
def enlarged(t: Any, old: Value, used: Value, size: Value) -> Value:
    """A new buffer that begins with the items of another."""
    kind = (given := t.code(old)).kinds[0]
    fresh = t.new_buffer(t.code(size).word, kind)
    to, source = (t.op(f"inttoptr i64 {one.word} to i8*") for one in (fresh, given))
    length = t.op(f"shl i64 {t.words(kind, t.code(used).word)}, 3")
    t.definitions["declare void @llvm.memcpy.p0i8.p0i8.i64(i8*, i8*, i64, i1)"] = None
    t.emit(f"call void @llvm.memcpy.p0i8.p0i8.i64(i8* {to}, i8* {source}, i64 {length}, i1 false)")
    return fresh


@primitive
def shifted(t: Any, items: Value, start: Value) -> Value:
    """The same memory, from some item on."""
    given = t.code(items)
    pointer = t.item_pointer(given, t.code(start).word)
    return Code(given.kinds, t.op(f"ptrtoint i64* {pointer} to i64"))


@primitive
def changing(t: Any, value: Value) -> Value:
    """Give up unless this decision made the object."""
    if not isinstance(value, Code):
        raise CannotCompile(OUTSIDE_DATA if isinstance(value, Known) else "")
    if any(t.inference.use(kind.field("is constant")) for kind in value.kinds):
        below = t.op(f"sub i64 {t.peek(State.ARENA_END)}, {value.word}")
        t.require(t.op(f"icmp ule i64 {below}, {8 * ARENA_WORDS}"), OUTSIDE_DATA)
    return NONE


@primitive
def require(t: Any, condition: Value, advice: Known = NONE) -> Value:
    truth = t.truth(condition)
    if not isinstance(truth, Known):
        t.require(t.bit(truth), advice.value or "")
    elif not truth.value:
        t.give_up(advice.value or "")
    return NONE


@primitive
def obstacle(t: Any, advice: Known) -> Value:
    raise CannotCompile(advice.value)


@primitive
def spend(t: Any, steps: Value) -> Value:
    """A loop that may never end is left to Python, where the time limit can stop it."""
    left = t.op(f"sub i64 {t.peek(State.FUEL)}, {t.code(steps).word}")
    t.poke(State.FUEL, left)
    t.require(t.op(f"icmp sge i64 {left}, 0"), "It takes too many steps: search less deeply.")
    return NONE


@primitive
def usable(t: Any, value: Value) -> Value:
    """Stop at what an obstacle has left behind."""
    return value if is_storable(value) else t.give_up()


@primitive
def unset(t: Any) -> Value:
    return UNSET


@primitive
def is_known(t: Any, value: Value) -> Value:
    return Known(isinstance(value, Known))


@primitive
def is_seldom_empty(t: Any, items: Value) -> Value:
    return Known(getattr(items, "began_with_items", False))


@primitive
def is_fixed(t: Any, value: Value) -> Value:
    return Known(isinstance(value, Fixed))


@primitive
def each_of(t: Any, function: Value, *tuples: Fixed) -> Value:
    """`tuple(map(function, *tuples))`, for tuples whose length is fixed."""
    columns = zip(*(one.items for one in tuples), strict=True)
    return t.tuple_of([t.call(function, list(items)) for items in columns])


@primitive
def word(t: Any, value: Value, size: Known = NONE) -> Value:
    """Any value's word as a whole number, which is promised to be below `2 ** size`."""
    return t.scalar(int, t.code(value).word, size.value or 64)


@primitive
def from_word(t: Any, cls: Known, number: Value) -> Value:
    return t.scalar(cls.value, t.code(number).word)


@primitive
def wrapping(t: Any, instruction: Known, left: Value, right: Value) -> Value:
    """An instruction of LLVM's on two words, with no check."""
    x, y = (
        int(one.value) if isinstance(one, Known) and one.literal else t.code(one).word
        for one in (left, right)
    )
    return t.scalar(int, t.op(f"{instruction.value} i64 {x}, {y}"))


@primitive
def count_bits(t: Any, how: Known, number: Value) -> Value:
    """`ctpop` counts the ones, `cttz` the trailing zeros, and `ctlz` the leading zeros."""
    name, flag = f"i64 @llvm.{how.value}.i64", "" if how.value == "ctpop" else ", i1"
    t.definitions[f"declare {name}(i64{flag})"] = None
    return t.scalar(int, t.op(f"call {name}(i64 {t.code(number).word}{flag and ', i1 false'})"), 7)


@primitive
def select(t: Any, condition: Value, yes: Value, no: Value) -> Value:
    """Choose between numbers of one class without a branch, which a processor may mispredict."""
    truth = t.truth(condition)
    if isinstance(truth, Known):
        return yes if truth.value else no
    x, y = t.code(yes), t.code(no)
    assert len({kind.cls for kind in x.kinds + y.kinds}) == 1
    chosen = t.op(f"select i1 {t.bit(truth)}, i64 {x.word}, i64 {y.word}, !unpredictable !1")
    return Code(x.kinds, chosen, size=max(x.size, y.size))


@primitive
@by_class
def cast(t: Any, number: Value, cls: Known) -> Value:
    number = t.plain(number)
    return t.convert(number, cls.value) if t.class_of(number) in NUMBERS else t.give_up()


@primitive
@by_class
def as_index(t: Any, number: Value) -> Value:
    cls = t.class_of(number := t.plain(number))
    if cls not in WHOLES or cls is np.bool_:
        t.give_up()
    if isinstance(number, Known):
        return Known(int(number.value), number.literal)
    return t.convert(number, int)


@primitive
def c_function(t: Any, name: Known, *numbers: Value) -> Value:
    doubles = [t.double(t.library(cast, one, Known(float))) for one in numbers]
    return t.floating(t.call_c(name.value, *doubles))


@primitive
@by_class
def require_apart(t: Any, x: Value, y: Value) -> Value:
    t.require_apart(t.double(x), t.double(y))
    return NONE


@primitive
def peek(t: Any, index: Known) -> Value:
    return t.scalar(int, t.peek(index.value))


@primitive
def poke(t: Any, index: Known, value: Value) -> Value:
    t.poke(index.value, t.code(value).word)
    return NONE


@primitive
def keep_generator(t: Any, generator: Value) -> Value:
    t.store(t.generator_slot, lambda: t.state(State.GENERATOR), generator, False)
    return NONE


@primitive
def want(t: Any, topic: Known) -> Value:
    """Ask for something to be made ready, at the place that tests `is_wanted`."""
    t.inference.learn(topic.value, True)
    return NONE


@primitive
def is_wanted(t: Any, topic: Known) -> Value:
    return Known(bool(t.inference.facts(topic.value)))


@primitive
def text_hashes(t: Any) -> Value:
    """Python's hash of each text that is a constant, by its word."""
    return t.code(Known(t.constants.text_hashes))


@primitive
def rules_in_force(t: Any) -> Value:
    return Known(t.rules, False)


def _element(t: Any, name: str, index: Value) -> tuple[str, str]:
    """The type and the address of an element of one of the caller's arrays."""
    dtype = t.columns.setdefault(name, np.dtype(t.dtypes[name]))
    address, element = t.peek(State.COLUMNS + list(t.columns).index(name)), f"i{8 * dtype.itemsize}"
    start = t.op(f"inttoptr i64 {address} to {element}*")
    return element, t.op(f"getelementptr {element}, {element}* {start}, i64 {t.code(index).word}")


@primitive
def read(t: Any, name: Known, index: Value) -> Value:
    element, pointer = _element(t, name.value, index)
    loaded, dtype = t.op(f"load {element}, {element}* {pointer}"), t.columns[name.value]
    if element != "i64":
        loaded = t.op(f"{'sext' if dtype.kind == 'i' else 'zext'} {element} {loaded} to i64")
    cls = float if dtype.type in FLOATS else bool if dtype.kind == "b" else int
    return t.scalar(cls, loaded, 8 * dtype.itemsize)


@primitive
def write(t: Any, name: Known, index: Value, number: Value) -> Value:
    (element, pointer), stored = _element(t, name.value, index), t.code(number).word
    if element != "i64":
        stored = t.op(f"trunc i64 {stored} to {element}")
    t.emit(f"store {element} {stored}, {element}* {pointer}")
    return NONE


@primitive
def took_new_branch(t: Any) -> Value:
    """Whether a branch is marked as taken that is also marked as still to be audited.

    Eight bytes of `marks` for the branches taken alternate with eight for those to be audited.
    """
    found, words = "0", t.op("bitcast i8* %marks to i64*")
    for k in range(-(-len(t.inference.facts("branches")) // 4)):
        pointers = [t.op(f"getelementptr i64, i64* {words}, i64 {2 * k + n}") for n in (0, 1)]
        taken, wanted = (t.op(f"load i64, i64* {pointer}") for pointer in pointers)
        found = t.op(f"or i64 {found}, {t.op(f'and i64 {taken}, {wanted}')}")
    return t.boolean(t.op(f"icmp ne i64 {found}, 0"))


@primitive
def holding(t: Any, items: Value, cls: Known) -> Value:
    """Promise that a buffer's items are numbers of some class, before any is stored."""
    t.inference.add(t.code(items).kinds[0].field("items"), Kind(cls.value))
    return items


@primitive
def can_hold(t: Any, items: Value, classes: Value) -> Value:
    """Whether any item of a buffer can be of some classes."""
    kinds = t.inference.use(t.code(items).kinds[0].field("items"))
    answers = (t.library(isinstance, t.value_of([kind], "0", "0"), classes) for kind in kinds)
    return Known(any(answer.value for answer in answers))


@primitive
def in_any_order(t: Any, total: Value, term: Value) -> Value:
    """A sum of floats that LLVM may regroup, so as to add several at once."""
    return t.floating(t.op(f"fadd reassoc nsz double {t.double(total)}, {t.double(term)}"))
