"""Data from outside a worth function, laid out in memory as compiled code reads it."""

import struct
from enum import Enum
from functools import lru_cache
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from .primitives import MODELS, Buffer, Hash, Word, is_library
from .sources import CannotCompile, is_users
from .values import FLOATS, NUMBERS, WIDEST, Inference, Kind, Single, Slot

MOST_WORDS = 1 << 24
MOST_CLASSES = 64
LONG_TEXT = 15
_LIMIT = 1 << WIDEST


def float_word(number: Any) -> int:
    return struct.unpack("q", struct.pack("d", number))[0]


def is_named_tuple(cls: Any) -> bool:
    return isinstance(cls, type) and issubclass(cls, tuple) and hasattr(cls, "_fields")


@lru_cache(maxsize=1024)
def model_of(cls: Any) -> Any:
    """The library's class for the same data, if `cls` has one."""
    return MODELS[tuple] if is_named_tuple(cls) else cls if is_library(cls) else None


@lru_cache(maxsize=1024)
def is_record(cls: type) -> bool:
    """Whether an instance is no more than its attributes."""
    hooks = {"__getattr__", "__getattribute__", "__new__", "__del__"}
    return cls is SimpleNamespace or all(
        (is_users(one) or one.__module__ in ("abc", "typing")) and not hooks & vars(one).keys()
        for one in cls.__mro__[:-1]
    )


class Constants:
    """Each use of a constant has a word at the head of the memory: itself, or its address."""

    def __init__(self, inference: Inference) -> None:
        self.inference = inference
        self.heads: list[tuple[Any, Kind]] = []
        self.text_hashes: dict[int, Hash] = {0: Hash(0)}
        self._long_texts: dict[str, int] = {}
        # By id. Each holds the object too, so that no other can take its id.
        self._fields: dict[int, tuple[Any, dict[str, Any]]] = {}
        self._kinds: dict[Any, tuple[Any, Kind]] = {}
        for suit in "CDHS":
            self.word(suit)

    def class_of(self, value: Any) -> Any:
        cls = type(value)
        if cls in NUMBERS and (cls in FLOATS or -_LIMIT < int(value) < _LIMIT):
            return cls
        if cls is Hash or cls is Buffer:
            return int if cls is Hash else Buffer
        if model := MODELS.get(cls):
            return model._class_for(value) or self.inference.single(value)
        if is_named_tuple(cls):
            return cls
        is_one = isinstance(value, Enum | type | ModuleType) or cls is object or not is_record(cls)
        return self.inference.single(value) if is_one else cls

    def word(self, value: Any) -> int | None:
        """The word of a value that needs no memory."""
        cls = self.class_of(value)
        if isinstance(cls, Single):
            return 0
        if cls in NUMBERS:
            return float_word(value) if cls in FLOATS else int(value)
        if isinstance(value, str):
            return self._text_word(value)
        return value.index if issubclass(cls, Word) else None

    def _text_word(self, text: str) -> int:
        """Seven letters and their number. A longer text has four, and then a number of its own."""
        data = text.encode(errors="surrogatepass")
        word = int.from_bytes(data[:7].ljust(7, b"\0")) << 4 | len(data)
        if len(data) > 7 or not text.isascii():
            number = self._long_texts.setdefault(text, len(self._long_texts))
            if number >> 24:
                raise CannotCompile("Its tables hold too many texts: key them by numbers.")
            word = int.from_bytes(data[:4].ljust(4, b"\0")) << 28 | number << 4 | LONG_TEXT
        self.text_hashes[word] = Hash(hash(text))
        return word

    def fields(self, value: Any) -> dict[str, Any]:
        if id(value) not in self._fields:
            if model := model_of(self.class_of(value)):
                fields = model._fields_of(value)
            else:
                slots = (n for cls in type(value).__mro__ for n in vars(cls).get("__slots__", ()))
                names = [*getattr(value, "__dict__", ()), *slots]
                fields = {
                    n: getattr(value, n) for n in names if n[:2] != "__" and hasattr(value, n)
                }
            self._fields[id(value)] = value, fields
        return self._fields[id(value)][1]

    def describe(self, value: Any, kind: Kind) -> None:
        """Widen a kind so that it can hold a value."""
        if self.word(value) is not None:
            return
        # Only a tuple may be stored twice, since `is` could tell two copies of anything else apart.
        key = (id(value), kind.root()) if isinstance(value, tuple) else id(value)
        if key in self._kinds:
            return self.inference.merge(kind, self._kinds[key][1])
        self._kinds[key] = value, kind
        self.inference.add(kind.field("is constant"), Kind(bool))
        if not isinstance(value, Buffer):
            for name, part in self.fields(value).items():
                self.inference.learn(kind.cls, name)
                self._hold(kind, name, part)
        elif isinstance(value.items, np.ndarray):
            self.inference.add(kind.field("items"), Kind(value.cls))
        else:
            for item in value.items:
                self._hold(kind, "items", item)

    def _hold(self, owner: Kind, name: str, value: Any) -> None:
        cls, slot = self.class_of(value), owner.field(name)
        if cls not in slot.kinds:
            if len(slot.kinds) == MOST_CLASSES:
                raise CannotCompile(
                    f"A table holds {type(value).__name__} objects: fill it with numbers, text, "
                    "cards, dataclasses, or lists and dicts of them."
                )
            self.inference.add(slot, Kind(cls))
        self.describe(value, slot.kinds[cls])

    def memory(self) -> np.ndarray:
        self._fields.pop(id(self.text_hashes), None)  # It has grown since it was described.
        words: list[int] = [0] * len(self.heads)
        addresses: list[int] = []  # the words that point at other words
        stored: dict[tuple[int, Kind], int] = {}

        def write(at: int, value: Any, kind: Kind) -> None:
            if (word := self.word(value)) is None:
                addresses.append(at)
                key = id(value), kind.root()
                word = stored[key] if key in stored else store(value, kind)
            words[at] = word

        def write_tagged(at: int, value: Any, slot: Slot, tagged: bool = True) -> None:
            write(at, value, kind := slot.kinds[self.class_of(value)])
            if tagged:
                words[at + 1] = self.inference.tag(kind.cls)

        def store(value: Any, kind: Kind) -> int:
            start = stored[id(value), kind.root()] = len(words)
            if start > MOST_WORDS:
                raise CannotCompile(f"Keep its tables to {MOST_WORDS:,} numbers in all.")
            if not isinstance(value, Buffer):
                places = self.inference.facts(kind.cls)
                words.extend([0] * (2 * len(places) or 1))
                for name, part in self.fields(value).items():
                    write_tagged(start + 2 * places[name], part, kind.field(name))
                return start
            slot = kind.field("items")
            step = 1 + (len(slot.kinds) > 1)
            words.extend([self.inference.tag(value.cls)] * (step * len(value.items)))
            if isinstance(value.items, np.ndarray):
                wide = value.items.astype(np.float64 if value.cls in FLOATS else np.int64)
                words[start::step] = wide.view(np.int64).tolist()
            else:
                for k, item in enumerate(value.items):
                    write_tagged(start + step * k, item, slot, step == 2)
            return start

        for at, (value, kind) in enumerate(self.heads):
            write(at, value, kind)
        memory = np.array([*words, 0], np.int64)
        memory[addresses] = memory.ctypes.data + memory.itemsize * memory[addresses]
        return memory
