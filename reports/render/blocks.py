"""The blocks of a report, in plain text. HTML, Markdown and PDF are three ways of setting them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .sections import TextTable

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure


@dataclass
class Heading:
    text: str
    level: int = 2
    anchor: str = ""


@dataclass
class Prose:
    """A user's Markdown: as typed, as HTML, and as a tree of `{"type": ..., "children": ...}`."""

    source: str
    html: str
    tree: list[dict[str, Any]]


@dataclass
class Exhibit:
    """A numbered figure or table. A figure may have a table too, of the numbers that it draws."""

    name: str = ""  # for its file and its anchor
    title: str = ""
    caption: str = ""
    figure: Callable[[], Figure] | Path | None = None
    frame: pl.DataFrame | None = None
    rows: TextTable = field(default_factory=list)
    note: str = ""
    label: str = ""  # such as "Figure 2"


@dataclass
class Findings:
    byline: str
    warning: str
    answer: str
    others: list[str]
    notes: list[str]
    tables: list[Exhibit]


@dataclass
class Supplement:
    """The exhibits that a page folds away, and a PDF puts in its appendix."""

    title: str
    exhibits: list[Exhibit]


@dataclass
class RunCredit:
    """What a reader needs to know of a run, and to play it again."""

    title: str
    byline: str
    notes: list[str]
    lead_in: str
    command: str


@dataclass
class Method:
    paragraphs: list[str]
    players: list[tuple[str, str]]
    rules_title: str
    rules: TextTable
    runs: list[RunCredit]


Block = Heading | Prose | Exhibit | Findings | Supplement | Method


@dataclass
class Document:
    title: str
    blocks: list[Block]
    exhibits: list[Exhibit]  # all of them, in order
    names: str  # every player's, for which figures need fonts
