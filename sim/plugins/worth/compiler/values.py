"""What an expression stands for while it is translated, and the code for using such values."""

import math
from collections.abc import Callable, Iterator, Mapping, Set
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from ....game.tokens import SUIT_LETTERS
from .constants import Constants, text_word
from .llvm import EXACT
from .program import Program, Suite
from .sources import CannotCompile

CONTAINERS = list | tuple | Mapping | Set | np.ndarray | range | str


@dataclass(frozen=True)
class Code:
    """A value that exists only at run time, in this variable."""

    text: str


@dataclass(frozen=True)
class Known:
    """A Python object. Unless it is a `literal` of the source, its value is read at run time."""

    value: Any
    literal: bool = False


@dataclass(frozen=True)
class Display:
    """A tuple that is written out, such as `(5, 21)`."""

    items: list[Any]


@dataclass(frozen=True)
class Record:
    """The view or the throw, whose fields are made only if they are read."""

    field: Callable[[str], Any]


@dataclass(frozen=True)
class Macro:
    """A function that is called by translating it in place."""

    expand: Callable[..., Any]


# It translates a loop's body for one item.
Body = Callable[[Any], None]


@dataclass
class Lazy:
    """A generator, `range` or the like, which `each` turns into loops round a body.

    `each` also takes a list for the sequences that it loops over, if their order does not matter.
    """

    each: Callable[[Body, list[str] | None], None]
    loops: int | None  # how many were open where it was made, or None if it can be used again


Value = Code | Known | Display | Record | Macro | Lazy


def _is_empty(value: Value) -> bool:
    if isinstance(value, Known):
        return isinstance(value.value, CONTAINERS) and not len(value.value)
    return isinstance(value, Display) and not value.items


class Values:
    """The base of the translator: a program, its constants, and containers' operations."""

    def __init__(self) -> None:
        self.program, self.constants = Program(), Constants()
        self.datatypes: list[Any] = []
        self._stored: dict[int, tuple[Any, str]] = {}
        with self.program.block() as self.preamble:
            pass

    def compute(self, expression: str) -> Code:
        return Code(self.program.temporary(expression))

    def code(self, value: Value) -> str:
        """A variable or a literal that holds a value at run time."""
        match value:
            case Code(text):
                return text
            case Known(None):
                return "None"
            case Known(int() | float() as number, True) if abs(number) < EXACT:
                return f"({number!r})" if math.copysign(1, number) < 0 else repr(number)
            case Known(str() as text, True):
                return f"as_text({text_word(text)})"
            case Known(data):
                return self._constant(data)
            case Display([]):
                return self.compute("empty('tuple')").text
            case Display(items):
                return self.compute(f"({', '.join(map(self.code, items))},)").text
        raise CannotCompile(
            "A function, a generator, the view or a throw cannot be kept as data: give it one "
            "name that is assigned once, or make a list of what you need from it."
        )

    def _constant(self, data: Any) -> str:
        if isinstance(data, CONTAINERS) and not isinstance(data, str) and id(data) in self._stored:
            return self._stored[id(data)][1]
        number, datatype = self.constants.add(data)
        self.datatypes.append(datatype)
        if self.constants.has_numpy:
            self.program.keep("numpy")
        with self.program.back_in(self.preamble):
            name = self.program.temporary(f"constant(memory, {number}, datatype_{number})")
        self._stored[id(data)] = data, name
        return name

    def snapshot(self, value: Value) -> Value:
        """The value as it is now, whatever is later assigned to its variable."""
        return self.compute(self.code(value)) if isinstance(value, Code | Display) else value

    def number(self, value: Value) -> str:
        literal = isinstance(value, Known) and value.literal and type(value.value) in (int, float)
        return self.code(value) if literal else f"as_number({self.code(value)})"

    def whole(self, value: Value) -> str:
        literal = isinstance(value, Known) and value.literal and type(value.value) is int
        return self.code(value) if literal else f"as_whole({self.code(value)})"

    def truth(self, value: Value) -> Code | Known:
        if isinstance(value, Known) and (value.literal or value.value is None):
            return Known(bool(value.value), True)
        return self.compute(f"truth({self.code(value)})")

    @contextmanager
    def when(self, condition: Value) -> Iterator[Suite]:
        with self.program.branch(f"if {self.code(condition)}") as suite:
            yield suite

    def spend(self, steps: str) -> None:
        """A decision that takes too many steps is left to Python, where it can be stopped."""
        self.program.emit(f"fuel -= {steps}")
        self.program.emit("require(fuel >= 0)")

    def sequence(self, value: Value, unordered: list[str] | None = None) -> str:
        """A container's members, in an order that is Python's unless that does not matter."""
        if isinstance(value, Lazy):
            return self.collect("list", value).text
        if isinstance(value, Known) and isinstance(value.value, str):
            value = Known(tuple(value.value))
        name = self.program.temporary(f"members(arena, {self.code(value)})")
        if unordered is None:
            self.program.emit(f"in_order({name}, 0.0)")
        else:
            unordered.append(name)
        return name

    def each(self, value: Value, body: Body, unordered: list[str] | None = None) -> None:
        """Loop over anything."""
        if isinstance(value, Lazy):
            if value.loops not in (None, self.program.loops):
                raise CannotCompile("A generator can be used only once: make it a list.")
            value.loops = value.loops and -1
            value.each(body, unordered)
        elif not _is_empty(value):
            items, place = self.sequence(value, unordered), self.program.name("k")
            with self.program.loop(f"for {place} in range(length({items}))"):
                body(self.compute(f"at({items}, {place})"))

    def lazy(self, each: Callable[[Body, list[str] | None], None]) -> Lazy:
        return Lazy(each, self.program.loops)

    def collect(self, kind: str, value: Value) -> Code:
        """A new list, tuple or set."""
        made = self.compute(f"empty({kind!r})")
        unordered = [] if kind == "set" else None
        self.each(value, lambda item: self.append(made.text, item, kind == "set"), unordered)
        return made

    def append(self, variable: str, item: Value, if_absent: bool = False) -> None:
        held = self.code(item)
        absent = f"not contains(arena, {variable}, {held})"
        with self.program.branch(f"if {absent}") if if_absent else self.program.block():
            self.program.emit(f"{variable} = appended(arena, {variable}, {held})")

    def item(self, container: Value, key: Value) -> Value:
        match container, key:
            case Display(items), Known(int() as place, True) if -len(items) <= place < len(items):
                return items[place]
            case Known(np.ndarray()), Display([first, *others]):
                row = self.item(container, first)
                for other in others:
                    row = self.item(row, other)
                return row
            case Known(Mapping() as table), Known(wanted, True) if wanted in table:
                return Known(table[wanted])
            case Known(str() as text), _:
                container = Known(tuple(text))
        return self.compute(f"get(arena, {self.code(container)}, {self.code(key)})")

    def contains(self, container: Value, wanted: Value) -> Code:
        held = self.code(wanted)
        match container:
            case Display(items) if items:
                return self.compute(" | ".join(f"equal({self.code(i)}, {held})" for i in items))
            case Known(list() as items, True) if 0 < len(items) <= 16:
                return self.contains(Display([Known(item, True) for item in items]), Code(held))
            case Known(str() as text) if len(text) < 100:
                ends = range(len(text) + 1)
                container = Known(dict.fromkeys(text[a:b] for a in ends for b in ends).keys())
            case Lazy():
                found = self.compute("False")
                emit = self.program.emit
                self.each(
                    container, lambda i: emit(f"{found.text} |= equal({self.code(i)}, {held})")
                )
                return found
        return self.compute(f"contains(arena, {self.code(container)}, {held})")

    def card_field(self, card: str, name: str) -> Code | None:
        rank = f"((card_bits({card}) & 63) >> 2) + 1"
        suits = int.from_bytes(SUIT_LETTERS.encode(), "little")
        if name == "points":
            self.program.emit(f"require(card_bits({card}) >> 8 != 0)")
        fields = {
            "rank": rank,
            "value": f"min({rank}, 10)",
            "suit": f"as_text({suits} >> 8 * (card_bits({card}) & 3) & 255)",
            "index": f"card_bits({card}) & 63",
            "points": f"(card_bits({card}) >> 8) - 2",
        }
        return self.compute(fields[name]) if name in fields else None
