"""Structured code with jumps out of any depth, and its text as Python, which has no such jump."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from .sources import Place


class Line(NamedTuple):
    text: str
    place: Place | None
    only_with: str | None = None  # The line is left out unless this flag is ever read.


@dataclass(eq=False)
class Suite:
    """Indented statements. One without a header is a labelled block, which a jump can leave."""

    header: Line | None = None
    is_loop: bool = False
    body: "list[Line | Suite | Jump]" = field(default_factory=list)
    assigned: set[str] = field(default_factory=set)


class Jump(NamedTuple):
    out_of: Suite


class Program:
    """A function's body, built from the top down. `place` is the user's line being translated."""

    def __init__(self) -> None:
        self.place: Place | None = None
        self.size = 0
        self._open, self._numbers = [Suite()], count()
        self._flags_read: set[str] = set()

    def name(self, hint: str = "t") -> str:
        return f"{hint}_{next(self._numbers)}"

    def emit(self, text: str, only_with: str | None = None) -> None:
        self.size += 1
        self._open[-1].body.append(Line(text, self.place, only_with))

    def temporary(self, expression: str) -> str:
        self.emit(f"{(name := self.name())} = {expression}")
        return name

    def declare(self, variable: str) -> None:
        self.emit(f"{variable} = unset(); {variable}_set = False", only_with=variable)

    def assign(self, variable: str, expression: str | None) -> None:
        if expression:
            self.emit(f"{variable} = {expression}")
        self.emit(f"{variable}_set = True", only_with=variable)
        self._open[-1].assigned.add(variable)

    def read(self, variable: str) -> str:
        """Give up on a variable that has no value yet."""
        if not any(variable in suite.assigned for suite in self._open):
            self._flags_read.add(variable)
            self.emit(f"require({variable}_set)")
        return variable

    def keep(self, flag: str) -> None:
        """Keep the lines that are emitted `only_with` a flag."""
        self._flags_read.add(flag)

    def was_read_early(self, variable: str) -> bool:
        return variable in self._flags_read

    @contextmanager
    def _inside(self, suite: Suite) -> Iterator[Suite]:
        self._open[-1].body.append(suite)
        self._open.append(suite)
        yield suite
        self._open.pop()

    def branch(self, header: str) -> AbstractContextManager[Suite]:
        return self._inside(Suite(Line(f"{header}:", self.place)))

    def loop(self, header: str) -> AbstractContextManager[Suite]:
        return self._inside(Suite(Line(f"{header}:", self.place), is_loop=True))

    def block(self) -> AbstractContextManager[Suite]:
        return self._inside(Suite())

    @contextmanager
    def back_in(self, block: Suite) -> Iterator[None]:
        """Add to a block that was left open for what later turns out to be needed."""
        here, self._open = self._open, [block]
        yield
        self._open = here

    def leave(self, block: Suite) -> None:
        self._open[-1].body.append(Jump(block))

    @property
    def loops(self) -> int:
        """How many loops are open."""
        return sum(suite.is_loop for suite in self._open)

    def lines(self) -> list[Line]:
        writer = _Writer(self._flags_read)
        return writer.statements(self._open[0].body, [])


def _drop_final_jumps(body: list[Line | Suite | Jump], block: Suite) -> None:
    """A jump from the very end of a block goes nowhere."""
    match body[-1:]:
        case [Jump(target)] if target is block:
            body.pop()
        case [Suite(is_loop=False) as last]:
            _drop_final_jumps(last.body, block)
            if last.header and last.header.text == "else:" and isinstance(body[-2], Suite):
                _drop_final_jumps(body[-2].body, block)


def _jumps(body: list[Line | Suite | Jump]) -> Iterator[Suite]:
    for statement in body:
        if isinstance(statement, Jump):
            yield statement.out_of
        elif isinstance(statement, Suite):
            yield from _jumps(statement.body)


class _Writer:
    """A block becomes a loop that runs once. A jump past other loops sets a flag for them."""

    def __init__(self, flags_read: set[str]) -> None:
        self.flags_read = flags_read
        self.flags: dict[Suite, str] = {}

    def statements(self, body: list[Line | Suite | Jump], loops: list[Suite]) -> list[Line]:
        lines = []
        for statement in body:
            if isinstance(statement, Suite):
                lines += self.suite(statement, loops)
            elif isinstance(statement, Jump):
                if statement.out_of is not loops[-1]:
                    flag = self.flags.setdefault(statement.out_of, f"left_{len(self.flags)}")
                    lines.append(Line(f"{flag} = True", None))
                return [*lines, Line("break", None)]
            elif statement.only_with is None or statement.only_with in self.flags_read:
                lines.append(statement)
        return lines

    def suite(self, suite: Suite, loops: list[Suite]) -> list[Line]:
        if suite.header and not suite.is_loop:
            return [suite.header, *_indented(self.statements(suite.body, loops))]
        if not suite.header:
            _drop_final_jumps(suite.body, suite)
            if suite not in _jumps(suite.body):
                return self.statements(suite.body, loops)
        body = self.statements(suite.body, [*loops, suite])
        ending = [] if suite.header else [Line("break", None)]
        lines = [suite.header or Line("while True:", None), *_indented(body + ending)]
        if suite in self.flags:
            lines.insert(0, Line(f"{self.flags[suite]} = False", None))
        passing = [self.flags[one] for one in dict.fromkeys(_jumps(suite.body)) if one in loops]
        return [*lines, Line(f"if {' | '.join(passing)}: break", None)] if passing else lines


def _indented(lines: list[Line]) -> list[Line]:
    return [line._replace(text=f"    {line.text}") for line in lines or [Line("pass", None)]]
