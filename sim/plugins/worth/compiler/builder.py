"""Writing LLVM's text: branches, loops, real calls and memory, for values of any kind.

Variables are kept in static single assignment form. `env` has each one's present value, and where
paths meet, those that differ get a phi node.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NoReturn

from .constants import Constants, is_named_tuple, model_of
from .primitives import ARENA_WORDS, MODELS, Buffer, State
from .sources import CannotCompile, Obstacle, Place
from .values import (
    NONE,
    NOT_CONSTANT,
    NUMBERS,
    TRUTHS,
    UNSET,
    WHOLES,
    WIDEST,
    Code,
    Fixed,
    Inference,
    Kind,
    Known,
    Single,
    Slot,
    Unknown,
    Value,
    is_same,
    is_storable,
)

MOST_DEPTH = 200
MOST_INSTRUCTIONS = 400_000
SHARED = "i64* noalias %state, i64* noalias %constants, i8* noalias %marks"
NOT_DATA = (
    "A generator or an inner function cannot be stored or chosen between: make the generator a "
    "list, or move the function to the top of the file."
)

Env = dict[Any, Value]


class Unreachable(Exception):
    """Control does not get past this point."""


@dataclass(eq=False)
class Block:
    name: str
    lines: list[str] = field(default_factory=list)
    dropped: bool = False


@dataclass
class Edge:
    """A path that has yet to be joined to others, with the value that it brings."""

    block: Block
    env: Env
    value: Value


class Site:
    """A point in the program with its calls written out, which is the same in every pass."""

    def __init__(self) -> None:
        self.children: dict[Any, Site] = {}
        self.visits: dict[Any, int] = {}
        self.kept: dict[Any, Any] = {}


class Shape:
    """How a variable is carried round a loop or into a real call: in parts, or as one value."""

    def __init__(self) -> None:
        self.form: Any = None
        self.parts: list[Shape] = []
        self.slot: Slot | None = None
        self.unknown: Unknown | None = None

    def summary(self) -> Any:
        classes = self.slot and len(self.slot.kinds)
        return self.form, classes, bool(self.unknown), [part.summary() for part in self.parts]


def _summary(shapes: dict[Any, Shape]) -> Any:
    return [shape.summary() for shape in shapes.values()]


def as_constant(value: Value) -> Any:
    """The Python object that a value always is, or NOT_CONSTANT."""
    if isinstance(value, Known):
        return value.value
    if isinstance(value, Fixed) and (value.names is None or value.cls is MODELS[slice]):
        items = [as_constant(item) for item in value.items]
        if all(item is not NOT_CONSTANT for item in items):
            if value.names:
                return slice(*items)
            return value.cls._make(items) if is_named_tuple(value.cls) else tuple(items)
    return NOT_CONSTANT


class Builder:
    def __init__(self) -> None:
        self.inference = Inference()
        self.constants = Constants(self.inference)
        self._root, self._routines = Site(), {}
        self._scalars: dict[Any, Kind] = {}

    def start_pass(self) -> None:
        self.inference.passes += 1
        self.inference.settled = True
        self.constants.heads.clear()
        self.site, self._root.visits = self._root, {}
        self.node: Any = None
        self.place: Place | None = None  # the user's line that is being translated
        self.obstacles: dict[Obstacle, None] = {}
        self.reasons: dict[Obstacle, int] = {}  # why a decision may be left to Python, from 1 up
        self.definitions: dict[str, None] = {}
        self.instructions, self._numbers = 0, count()
        self._written: dict[Any, tuple[str, Any]] = {}
        self.env: Env = {}
        self.block, self._blocks, self._exits = Block(""), [], set()

    # Instructions

    def emit(self, line: str) -> None:
        self.instructions += 1
        self.block.lines.append(line)

    def op(self, expression: str) -> str:
        self.emit(f"{(name := f'%v{next(self._numbers)}')} = {expression}")
        return name

    def new_block(self) -> Block:
        self._blocks.append(block := Block(f"b{next(self._numbers)}"))
        return block

    def scalar(self, cls: Any, word: str, size: int = WIDEST) -> Code:
        kind = self._scalars.get(cls) or self._scalars.setdefault(cls, Kind(cls))
        return Code((kind,), word, size=1 if cls in TRUTHS else min(size, WIDEST))

    def boolean(self, bit: str, cls: Any = bool) -> Code:
        return self.scalar(cls, self.op(f"zext i1 {bit} to i64"))

    def bit(self, truth: Value) -> str:
        return self.op(f"icmp ne i64 {self.code(truth).word}, 0")

    def _exit(self, advice: str) -> str:
        number = self.reasons.setdefault(Obstacle(self.place, advice), len(self.reasons) + 1)
        self._exits.add(number)
        return f"label %exit{number}"

    def give_up(self, advice: str = "") -> NoReturn:
        """Leave the decision to Python, which would raise here or can do what we cannot."""
        self.emit(f"br {self._exit(advice)}")
        raise Unreachable

    def require(self, bit: str, advice: str = "") -> None:
        after = self.new_block()
        self.emit(f"br i1 {bit}, label %{after.name}, {self._exit(advice)}, !prof !0")
        self.block = after

    def child(self, label: Any) -> Site:
        site = self.site
        site.visits[label] = visit = site.visits.get(label, 0) + 1
        child = site.children.get((label, visit)) or site.children.setdefault(
            (label, visit), Site()
        )
        child.visits = {}
        return child

    def at(self, site: Site, write: Callable[..., Any], *arguments: Any) -> Any:
        outer, self.site = self.site, site
        try:
            return write(*arguments)
        finally:
            self.site = outer

    # Values

    def class_of(self, value: Value) -> Any:
        """The class of a value that can have only one."""
        if isinstance(value, Known):
            return self.constants.class_of(value.value)
        if isinstance(value, Unknown):
            raise CannotCompile(value.advice)
        if isinstance(value, Code):
            return value.kinds[0].cls
        return value.cls if isinstance(value, Fixed) else type(value)

    def new_kind(self, cls: Any) -> Kind:
        kept = self.child((self.node, cls)).kept
        return kept.get(cls) or kept.setdefault(cls, Kind(cls))

    def code(self, value: Value) -> Code:
        """The value as it is at run time, stored in memory if it has parts."""
        if isinstance(value, Code):
            return value
        if (constant := as_constant(value)) is not NOT_CONSTANT:
            return self._constant(constant, isinstance(value, Known) and value.literal)
        if not isinstance(value, Fixed):
            raise CannotCompile(value.advice if isinstance(value, Unknown) else NOT_DATA)
        fields = zip(value.names or (), value.items, strict=False)
        if value.names is None:
            fields = ("_size", Known(len(value.items))), ("_data", self.buffer_of(value.items))
        record = self.new_record(value.cls)
        for name, item in fields:
            self.set_field(record, name, item)
        return record

    def _constant(self, value: Any, literal: bool) -> Code:
        cls, word = self.constants.class_of(value), self.constants.word(value)
        if word is not None and (literal or cls not in NUMBERS):
            return self.scalar(cls, str(word), word.bit_length() if cls in WHOLES else WIDEST)
        kind = self.new_kind(cls) if word is None else self.scalar(cls, "").kinds[0]
        self.constants.describe(value, kind)
        self.constants.heads.append((value, kind))
        head = self.op(f"getelementptr i64, i64* %constants, i64 {len(self.constants.heads) - 1}")
        return Code((kind,), self.op(f"load i64, i64* {head}, !invariant.load !1"))

    def tag(self, value: Code) -> str:
        return str(self.inference.tag(value.kinds[0].cls)) if len(value.kinds) == 1 else value.tag

    def value_of(self, kinds: Sequence[Kind], word: str, tag: str, size: int = WIDEST) -> Value:
        if len(kinds) == 1 and isinstance(kinds[0].cls, Single):
            return Known(kinds[0].cls.value, False)
        is_truth = all(kind.cls in TRUTHS for kind in kinds)
        return Code(tuple(kinds), word, tag, 1 if is_truth else size) if kinds else UNSET

    def _put(self, slot: Slot, value: Value) -> Code:
        stored = self.code(value)
        for kind in stored.kinds:
            self.inference.add(slot, kind)
        return stored

    # Memory: an arena that is emptied for each choice, so nothing is counted or freed

    def state(self, index: int) -> str:
        return self.op(f"getelementptr i64, i64* %state, i64 {int(index)}")

    def peek(self, index: int) -> str:
        return self.op(f"load i64, i64* {self.state(index)}")

    def poke(self, index: int, word: str) -> None:
        self.emit(f"store i64 {word}, i64* {self.state(index)}")

    def pointer(self, address: str, offset: str | int) -> str:
        start = self.op(f"inttoptr i64 {address} to i64*")
        return self.op(f"getelementptr i64, i64* {start}, i64 {offset}")

    def allocate(self, words: str | int) -> str:
        start = self.peek(State.TOP)
        end = self.op(f"add i64 {start}, {self.op(f'shl i64 {words}, 3')}")
        advice = "It needs more memory than compiled code has: make fewer or shorter lists."
        if isinstance(words, str):
            self.require(self.op(f"icmp ult i64 {words}, {ARENA_WORDS}"), advice)
        self.require(self.op(f"icmp ule i64 {end}, {self.peek(State.ARENA_END)}"), advice)
        self.poke(State.TOP, end)
        return start

    def load(self, slot: Slot, pointer: str, may_be_unset: bool = False) -> Value:
        if not (kinds := self.inference.use(slot)):
            self.give_up()
        tag = "0"
        if len(kinds) > 1 or may_be_unset:
            tag = self.op(f"load i64, i64* {self.op(f'getelementptr i64, i64* {pointer}, i64 1')}")
        if may_be_unset:
            self.require(self.op(f"icmp ne i64 {tag}, 0"))
        return self.value_of(kinds, self.op(f"load i64, i64* {pointer}"), tag)

    def store(self, slot: Slot, pointer: Callable[[], str], value: Value, tagged: bool) -> None:
        """`pointer` is asked for only once the slot has been widened, which can move it."""
        stored = self._put(slot, value)
        self.emit(f"store i64 {stored.word}, i64* {(where := pointer())}")
        if len(self.inference.use(slot)) > 1 or tagged:
            beside = self.op(f"getelementptr i64, i64* {where}, i64 1")
            self.emit(f"store i64 {self.tag(stored)}, i64* {beside}")

    def new_record(self, cls: Any) -> Code:
        """Each field has two words. Those of a user's class begin as not set."""
        fields = len(self.inference.facts(cls))
        record = Code((self.new_kind(cls),), self.allocate(2 * fields or 1))
        for k in range(0 if model_of(cls) else fields):
            self.emit(f"store i64 0, i64* {self.pointer(record.word, 2 * k + 1)}")
        return record

    def _field(self, record: Code, name: str) -> str:
        return self.pointer(record.word, 2 * self.inference.learn(record.kinds[0].cls, name))

    def get_field(self, record: Code, name: str) -> Value:
        kind = record.kinds[0]
        return self.load(kind.field(name), self._field(record, name), not model_of(kind.cls))

    def set_field(self, record: Code, name: str, value: Value) -> None:
        kind, value = record.kinds[0], self.code(value)
        self.store(
            kind.field(name), lambda: self._field(record, name), value, not model_of(kind.cls)
        )

    def words(self, kind: Kind, items: str) -> str:
        """How many words some items of a buffer take."""
        tagged = len(self.inference.use(kind.field("items"))) > 1
        return self.op(f"shl i64 {items}, 1") if tagged else items

    def new_buffer(self, items: str, kind: Kind | None = None) -> Code:
        kind = kind or self.new_kind(Buffer)
        return Code((kind,), self.allocate(self.words(kind, items)))

    def buffer_of(self, items: Sequence[Value]) -> Code:
        buffer = self.new_buffer(str(len(items)))
        for k, item in enumerate(items):
            self.set_item(buffer, str(k), item)
        return buffer

    def item_pointer(self, buffer: Code, index: str) -> str:
        return self.pointer(buffer.word, self.words(buffer.kinds[0], index))

    def set_item(self, buffer: Code, index: str, value: Value) -> None:
        value = self.code(value)
        slot = buffer.kinds[0].field("items")
        self.store(slot, lambda: self.item_pointer(buffer, index), value, False)

    # Branches

    def jump(self, edges: list[Edge], value: Value = NONE) -> NoReturn:
        edges.append(Edge(self.block, self.env, value))
        raise Unreachable

    def path(self, edges: list[Edge], write: Callable[..., Any], *arguments: Any) -> None:
        """Write some code, and if control reaches its end, add that to the edges."""
        try:
            value = write(*arguments)
        except Unreachable:
            return
        edges.append(Edge(self.block, self.env, value or NONE))

    def join(self, edges: list[Edge]) -> Value:
        """Go on from where the paths meet. A variable that some of them lack is forgotten."""
        if not (edges := [edge for edge in edges if not edge.block.dropped]):
            raise Unreachable
        first, *others = edges
        if not others:
            self.block, self.env = first.block, first.env
            return first.value
        phis: list[tuple[str, list[str]]] = []
        env = dict(first.env)
        for key, value in first.env.items():
            for edge in others:
                if edge.env.get(key) is not value:
                    values: list[Any] = [one.env.get(key) for one in edges]
                    if None in values:
                        del env[key]
                    else:
                        env[key] = self._joined(edges, values, phis)
                    break
        value = self._joined(edges, [edge.value for edge in edges], phis)
        self.block, self.env = self.new_block(), env
        self._connect(self.block, [edge.block for edge in edges], phis)
        return value

    def _connect(self, block: Block, sources: list[Block], phis: list[Any]) -> None:
        for source in sources:
            source.lines.append(f"br label %{block.name}")
        for name, operands in phis:
            pairs = zip(operands, sources, strict=True)
            incoming = ", ".join(f"[{operand}, %{source.name}]" for operand, source in pairs)
            block.lines.insert(0, f"{name} = phi i64 {incoming}")

    def _joined(self, edges: list[Edge], values: list[Value], phis: list[Any]) -> Value:
        if all(is_same(values[0], value) for value in values):
            return values[0]
        given: list[Any] = [value for value in values if value is not UNSET]
        if all(isinstance(one, Fixed) and one.form == given[0].form for one in given):
            items = (
                self._joined(edges, [getattr(one, "items", {k: one})[k] for one in values], phis)
                for k in range(len(given[0].items))
            )
            return Fixed(given[0].cls, tuple(items), given[0].names)
        if not all(map(is_storable, given)):
            return next((one for one in given if isinstance(one, Unknown)), Unknown(NOT_DATA))
        slot, codes = Slot(), []
        for edge, value in zip(edges, values, strict=True):
            self.block = edge.block
            codes.append(self._put(slot, value))
            edge.block = self.block
        word, tag = f"%v{next(self._numbers)}", f"%v{next(self._numbers)}"
        phis.append((word, [one.word for one in codes]))
        if len(slot.kinds) > 1:
            phis.append((tag, [self.tag(one) for one in codes]))
        return self.value_of(list(slot.kinds.values()), word, tag, max(one.size for one in codes))

    def fork(self, truth: Value, otherwise: list[Edge]) -> None:
        """Go on where something is true, and add the path where it is not to some edges."""
        if isinstance(truth, Known):
            return None if truth.value else self.jump(otherwise)
        bit = "undef" if isinstance(truth, Unknown) else self.bit(truth)
        yes, no = self.new_block(), self.new_block()
        self.emit(f"br i1 {bit}, label %{yes.name}, label %{no.name}")
        otherwise.append(Edge(no, dict(self.env), NONE))
        self.block = yes

    def choose(self, truth: Value, yes: Callable[[], Any], no: Callable[[], Any]) -> Value:
        if isinstance(truth, Known):
            return (yes if truth.value else no)() or NONE
        ends, otherwise = [], []
        self.fork(truth, otherwise)
        self.path(ends, yes)
        self.join(otherwise)
        self.path(ends, no)
        return self.join(ends)

    def by_class(self, values: Sequence[Value], write: Callable[..., Any]) -> Value:
        """`write(*values)` for each combination of the classes that they can have."""
        for k, value in enumerate(values):
            if type(value) is Code and len(value.kinds) > 1:
                before, after = values[:k], values[k + 1 :]
                return self.by_group(
                    value,
                    lambda cls: cls,
                    lambda one: self.by_class([*before, one, *after], write),  # noqa: B023
                )
        return write(*values)

    def by_group(self, value: Value, group: Callable[[Any], Any], write: Any) -> Value:
        """`write(value)` for each group of its classes.

        Inference may allow a class that never comes, so an obstacle counts only if all have one.
        """
        groups: dict[Any, list[Kind]] = {}
        for kind in value.kinds if isinstance(value, Code) else ():
            groups.setdefault(group(kind.cls), []).append(kind)
        if len(groups) < 2 or not isinstance(value, Code):
            return write(value)
        blocks = [self.new_block() for _ in groups]
        cases = " ".join(
            f"i64 {self.inference.tag(kind.cls)}, label %{block.name}"
            for kinds, block in zip(groups.values(), blocks[:-1], strict=False)
            for kind in kinds
        )
        self.emit(f"switch i64 {value.tag}, label %{blocks[-1].name} [{cases}]")
        env, ends, obstacle = self.env, [], None
        for kinds, block in zip(groups.values(), blocks, strict=True):
            self.block, self.env = block, dict(env)
            narrowed = self.value_of(kinds, value.word, value.tag, value.size)
            first = len(self._blocks)
            try:
                self.path(ends, self.at, self.child((self.node, kinds[0].cls)), write, narrowed)
            except CannotCompile as error:
                if not error.advice:
                    raise
                obstacle = error
                self.abandon(block, first, error.advice)
        if obstacle and not ends:
            raise obstacle
        return self.join(ends)

    def abandon(self, block: Block, first: int, advice: str) -> None:
        """Give up at the start of a block, in place of it and the blocks from `first` on."""
        self._drop_blocks(first)
        block.lines[:] = [f"br {self._exit(advice)}"]

    def _drop_blocks(self, first: int) -> None:
        for block in self._blocks[first:]:
            block.dropped = True
        del self._blocks[first:]

    # Loops and real calls

    def _flatten(self, shape: Shape, value: Value) -> list[str]:
        """The operands that carry a value, after widening the shape to suit it."""
        if not is_storable(value):
            shape.unknown = value if isinstance(value, Unknown) else Unknown(NOT_DATA)
        if shape.unknown:
            return []
        if value is not UNSET and not shape.slot:
            if isinstance(value, Fixed) and shape.form is None:
                shape.form, shape.parts = value.form, [Shape() for _ in value.items]
            elif not isinstance(value, Fixed) or shape.form != value.form:
                shape.form, shape.parts, shape.slot = None, [], Slot()
        if shape.slot:
            stored = self._put(shape.slot, value)
            return [stored.word, self.tag(stored)][: 1 + (len(shape.slot.kinds) > 1)]
        items = value.items if isinstance(value, Fixed) else [UNSET] * len(shape.parts)
        pairs = zip(shape.parts, items, strict=True)
        return [operand for part, item in pairs for operand in self._flatten(part, item)]

    def _rebuild(self, shape: Shape, operands: Iterator[str]) -> Value:
        if shape.unknown:
            return shape.unknown
        if shape.slot:
            kinds = list(shape.slot.kinds.values())
            return self.value_of(kinds, next(operands), next(operands) if len(kinds) > 1 else "0")
        if not shape.form:
            return UNSET
        items = tuple(self._rebuild(part, operands) for part in shape.parts)
        return Fixed(shape.form[0], items, shape.form[2])

    def _send(self, shapes: dict[Any, Shape], env: Env) -> list[str]:
        pairs = ((shape, env.get(key, UNSET)) for key, shape in shapes.items())
        return [operand for shape, value in pairs for operand in self._flatten(shape, value)]

    def _receive(self, shapes: dict[Any, Shape], operands: Iterator[str]) -> Env:
        return {key: self._rebuild(shape, operands) for key, shape in shapes.items()}

    def loop(self, write_body: Callable[[], Any], expected: Sequence[Any]) -> None:
        """Repeat a body until it jumps out.

        It is written again if it widens a variable, or changes one that was not `expected` to.
        """
        site, entry, before = self.child((self.node, "loop")), self.block, self.env
        shapes: dict[Any, Shape] = site.kept
        for key in expected:
            if (
                isinstance(before.get(key), Code)
                or type(as_constant(before.get(key, NONE))) in NUMBERS
            ):
                shapes.setdefault(key, Shape())
        first, length, obstacles = len(self._blocks), len(entry.lines), dict(self.obstacles)
        while True:
            site.visits, self.block = {}, entry
            carried = {key: shape for key, shape in shapes.items() if key in before}
            entering, source = self.at(site, self._send, carried, before), self.block
            assumed, names = _summary(shapes), [f"%v{next(self._numbers)}" for _ in entering]
            start = before | self._receive(carried, iter(names))
            header = self.block = self.new_block()
            self.env, sources, operands = dict(start), [source], [entering]
            with suppress(Unreachable):
                self.at(site, write_body)
                for key, value in start.items():
                    if key not in shapes and not is_same(self.env.get(key, value), value):
                        carried[key] = shapes[key] = Shape()
                        self.at(site, self._flatten, shapes[key], value)
                operands.append(self.at(site, self._send, carried, self.env))
                sources.append(self.block)
            if _summary(shapes) == assumed:
                columns = zip(*operands, strict=True)
                return self._connect(header, sources, list(zip(names, columns, strict=True)))
            self._drop_blocks(first)
            del entry.lines[length:]
            self.obstacles = dict(obstacles)

    def define(self, head: str, write_body: Callable[[], Any]) -> None:
        """Write a function of LLVM's, which returns 0 if it has given up."""
        outer = self.block, self._blocks, self._exits, self.env
        self._blocks, self._exits = [], set()
        self.block = self.new_block()
        try:
            with suppress(Unreachable):
                write_body()
                self.emit("ret i64 1")
            for number in sorted(self._exits):
                self._blocks.append(block := Block(f"exit{number}"))
                self.block = block
                if number:
                    self.poke(State.REASON, str(number))
                self.emit("ret i64 0")
            body = "\n".join(f"{one.name}:\n" + "\n".join(one.lines) for one in self._blocks)
            self.definitions[f"define {head} nounwind {{\n{body}\n}}"] = None
        finally:
            self.block, self._blocks, self._exits, self.env = outer

    def real_call(self, key: Any, given: Env, write_body: Callable[[Env], Env], depth: str) -> Env:
        """Call a function that is written once for each key, and may call itself."""
        if key not in self._routines and len(self._routines) > 150:
            raise CannotCompile(
                "Pass data, and not new functions, to a function that calls itself."
            )
        site, inputs, outputs = self._routines.setdefault(key, (Site(), {}, {}))
        for name in given:
            inputs.setdefault(name, Shape())
        operands = self._send(inputs, given)
        if key not in self._written:
            name = f"@f{next(self._numbers)}"
            self._written[key], site.visits = (name, _summary(inputs)), {}
            names = [f"%a{k}" for k in range(len(operands))]

            def body() -> None:
                advice = f"It calls itself more than {MOST_DEPTH} deep: write it as a loop."
                self.require(self.op(f"icmp ult i64 %depth, {MOST_DEPTH}"), advice)
                results, assumed = write_body(self._receive(inputs, iter(names))), _summary(outputs)
                for result in results:
                    outputs.setdefault(result, Shape())
                for k, operand in enumerate(self._send(outputs, results)):
                    self.poke(State.RESULTS + k, operand)
                if _summary(outputs) != assumed:
                    self.inference.learn(site, self.inference.passes)

            parameters = ", i64 ".join([SHARED, "%depth", *names])
            self.at(site, self.define, f"internal i64 {name}({parameters})", body)
        else:
            self.inference.facts(site)  # The function may be unfinished, and its results may widen.
        name, assumed = self._written[key]
        self.inference.settled &= _summary(inputs) == assumed
        listed = ", i64 ".join([SHARED.replace(" noalias", ""), depth, *operands])
        succeeded = self.op(f"icmp ne i64 {self.op(f'call i64 {name}({listed})')}, 0")
        after = self.new_block()
        self._exits.add(0)
        self.emit(f"br i1 {succeeded}, label %{after.name}, label %exit0, !prof !0")
        self.block = after
        if not outputs:
            self.give_up()
        return self._receive(outputs, map(self.peek, count(State.RESULTS)))
