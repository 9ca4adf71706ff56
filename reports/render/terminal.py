"""A result as text for a terminal. Everything is given to rich as Text, never as markup."""

from __future__ import annotations

from io import StringIO

from rich.console import Console, Group
from rich.table import Table
from rich.text import Text

from .content import rules_name
from .sections import Reportable, TextTable
from .text import printable


def text(words: str, style: str = "") -> Text:
    return Text(printable(words), style)


def table(rows: TextTable) -> Table:
    """The first row is the headings, and the first column the labels."""
    grid = Table(box=None, pad_edge=False, padding=(0, 2), show_header=any(rows[0]))
    for heading in rows[0]:
        grid.add_column(text(heading), overflow="fold")
    for row in rows[1:]:
        grid.add_row(*map(text, row))
    return grid


def renderable(result: Reportable) -> Group:
    """The answer in words, the short tables, any notes, and what reproduces it."""
    blocks: list[Text | Table] = [text(result.findings[0], "bold")]
    blocks += map(table, result.summary())
    blocks += [text(f"Note: {note}") for note in result.notes]
    about = f"{result.games_in_words}; rules {rules_name(result)}; {result.seeds_in_words}"
    blocks.append(text(f"{about}; {result.level} intervals.", "dim"))
    return Group(*[piece for block in blocks for piece in (Text(), block)][1:])


def as_text(result: Reportable) -> str:
    console = Console(file=(out := StringIO()), width=100, color_system=None, force_jupyter=False)
    console.print(renderable(result))
    return "\n".join(line.rstrip() for line in out.getvalue().splitlines())
