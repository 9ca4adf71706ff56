"""What the translator knows about a value, and about what each place in memory can hold.

At run time a value is one 64-bit word: a number, a card, a short text or an address. Where it can
be of several classes, a second word, the tag, says which. So 1 and 1.0 stay apart, as in Python.
"""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Number
from typing import Any

import numpy as np

# Whole numbers stay below 2 ** WIDEST, which leaves room to add small ones without a check.
WIDEST = 61
FLOATS = (float, np.float64, np.float32)
TRUTHS = (bool, np.bool_)
WHOLES = (int, *TRUTHS, *(np.dtype(code).type for code in "bhilqBHILQ"))
NUMBERS = frozenset(FLOATS + WHOLES)


@dataclass(eq=False)
class Single:
    """The class of one object, such as None, a function or a member of an enum."""

    value: Any


class Kind:
    """A class, with what its fields hold. Two of one class are merged when their values meet."""

    def __init__(self, cls: Any) -> None:
        self.cls = cls
        self.fields: dict[str, Slot] = {}
        self.merged_into: Kind | None = None

    def root(self) -> "Kind":
        kind = self
        while kind.merged_into:
            kind = kind.merged_into
        return kind

    def field(self, name: str) -> "Slot":
        fields = self.root().fields
        return fields.get(name) or fields.setdefault(name, Slot())


class Slot:
    """The kinds that a field, a list's items or a variable can hold, by class."""

    def __init__(self) -> None:
        self.kinds: dict[Any, Kind] = {}
        self.used_in = -1  # the last pass whose code relies on these being all


class Inference:
    """Type inference by unification. The program is translated until nothing here grows."""

    def __init__(self) -> None:
        self.passes, self.settled = 0, False
        self._tags: dict[Any, int] = {}
        self._singles: dict[Any, Single] = {}
        self._facts: dict[Any, dict[Any, int]] = {}
        self._asked: dict[Any, int] = {}

    def tag(self, cls: Any) -> int:
        """From 1 up, so that 0 can mean that an attribute has not been set."""
        return self._tags.setdefault(cls, len(self._tags) + 1)

    def single(self, value: Any) -> Single:
        # A number that is worked out from constants is a new object in each pass.
        key = (type(value), value) if isinstance(value, Number | bytes) else id(value)
        return self._singles.setdefault(key, Single(value))

    def use(self, slot: Slot) -> tuple[Kind, ...]:
        slot.used_in = self.passes
        return tuple(slot.kinds.values())

    def add(self, slot: Slot, kind: Kind) -> None:
        if kind.cls in slot.kinds:
            self.merge(slot.kinds[kind.cls], kind)
        else:
            slot.kinds[kind.cls] = kind
            self.settled &= slot.used_in != self.passes

    def merge(self, kind: Kind, other: Kind) -> None:
        kind, other = kind.root(), other.root()
        if kind is other:
            return
        other.merged_into = kind
        for name, theirs in other.fields.items():
            ours = kind.root().fields.setdefault(name, theirs)
            was_used = theirs.used_in == self.passes
            self.settled &= not was_used or ours.kinds.keys() <= theirs.kinds.keys()
            for one in list(theirs.kinds.values()):
                self.add(kind.field(name), one)
            kind.field(name).used_in = max(kind.field(name).used_in, theirs.used_in)

    def learn(self, topic: Any, fact: Any) -> int:
        """Note something that earlier code may need to know, and return its number in the topic."""
        facts = self._facts.setdefault(topic, {})
        self.settled &= fact in facts or self._asked.get(topic) != self.passes
        return facts.setdefault(fact, len(facts))

    def facts(self, topic: Any) -> dict[Any, int]:
        self._asked[topic] = self.passes
        return self._facts.get(topic, {})


@dataclass(eq=False, slots=True)
class Known:
    """An object that exists before the games do.

    A number that is not `literal` is read from memory, so that all its values share machine code.
    """

    value: Any
    literal: bool = True


@dataclass(eq=False, slots=True)
class Code:
    """A value at run time: LLVM operands for its word and its tag.

    A whole number is below `2 ** size` in magnitude.
    """

    kinds: tuple[Kind, ...]
    word: str
    tag: str = "0"
    size: int = WIDEST
    began_with_items: bool = False  # a hint about a list, which must not be relied on


@dataclass(eq=False, slots=True)
class Fixed:
    """A tuple, or with `names` an unchanging record, whose parts are not yet stored in memory."""

    cls: Any
    items: tuple["Value", ...]
    names: tuple[str, ...] | None = None

    @property
    def form(self) -> Any:
        return self.cls, len(self.items), self.names


@dataclass(eq=False, slots=True)
class Closure:
    """A function that is defined inside one that is being translated."""

    node: Any
    scope: Any


@dataclass(eq=False, slots=True)
class Generator:
    """`run(body)` writes its loop, with `body(item)` in the place of each `yield`."""

    run: Callable[[Callable[["Value"], Any]], None]
    scope: Any


@dataclass(eq=False, slots=True)
class Unknown:
    """What an obstacle left behind. Using it is an obstacle too if it has `advice` to give."""

    advice: str = ""


Value = Known | Code | Fixed | Closure | Generator | Unknown

NONE, TRUE, FALSE = Known(None), Known(True), Known(False)
UNSET = Code((), "0")  # a variable of the library's that will be assigned before it is read
NOT_CONSTANT: Any = object()


def is_storable(value: Value) -> bool:
    if isinstance(value, Fixed):
        return all(map(is_storable, value.items))
    return isinstance(value, Known | Code)


def is_literal(value: Value) -> bool:
    if isinstance(value, Fixed):
        return all(map(is_literal, value.items))
    return isinstance(value, Known) and value.literal


def is_same(one: Value, other: Value) -> bool:
    if isinstance(one, Known) and isinstance(other, Known):
        # Whether two parameters happen to be equal must not change the code.
        return one is other or (one.value is other.value and one.literal and other.literal)
    return one is other
