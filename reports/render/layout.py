"""Turning a report's parts into blocks, and numbering its figures and tables."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl
from matplotlib.figure import Figure

from ...sim.game.errors import InputError
from ...sim.game.text_files import decode, read_at_most
from . import content
from .blocks import Block, Document, Exhibit, Findings, Heading, Supplement
from .cells import text_table
from .prose import blocks_of
from .sections import Reportable, Section
from .wording import listed

# A study's table is cut short, since it can be exported. A user's own is whole, or refused.
SHOWN_ROWS, MOST_ROWS, MOST_TEXT_BYTES = 300, 2000, 1_000_000
_READING = (
    "Each ± or range is a confidence interval, in the units of the number before it. A sentence "
    "leaves it out where the number is good to one in its last digit. In a plot, a dot is an "
    "estimate and the line or band through it is its interval."
)


def _flat(parts: Iterable[Any]) -> Iterator[Any]:
    for part in parts:
        match part:
            case list():
                yield from _flat(part)
            case (Section() as section, str() as caption):
                yield replace(section, caption=caption)
            case _:
                yield part


def _of_section(section: Section, source: str = "") -> Exhibit:
    rows = section.rows or text_table(section.table.head(SHOWN_ROWS), section.percent)
    total = len(section.rows) - 1 if section.rows else len(section.table)
    note = f"The first {SHOWN_ROWS} of {total:,} rows: criblab report --format csv gives them all."
    shown = section.figure, section.table, rows[: SHOWN_ROWS + 1], note * (total > SHOWN_ROWS)
    return Exhibit(section.name, section.title, f"{section.caption} {source}".strip(), *shown)


def _of_result(result: Reportable, title: str, first: bool) -> Iterator[Block]:
    answer, *others = result.findings
    notes = [*(f"Note: {note}" for note in result.notes), *[_READING] * first]
    tables = [Exhibit("summary", "Summary", rows=rows) for rows in result.summary()]
    yield Findings(content.byline(result), content.warning(result), answer, others, notes, tables)
    sections = result.sections()
    yield from (_of_section(one) for one in sections if not one.folded)
    if folded := [_of_section(one) for one in sections if one.folded]:
        yield Supplement(title, folded)


def _of_users_own(part: Any) -> Iterator[Block]:
    thing, caption = part if isinstance(part, tuple) and len(part) == 2 else (part, "")
    if isinstance(part, str):
        if part.lower().endswith((".md", ".txt")) and os.path.isfile(part):
            raise InputError(f"To include the text of {part}, give Path({part!r}).")
        yield from blocks_of(part, Path())
    elif isinstance(part, os.PathLike):
        if len(text := read_at_most(part, MOST_TEXT_BYTES)) > MOST_TEXT_BYTES:
            raise InputError(f"{part} is over {MOST_TEXT_BYTES:,} bytes, the limit for a text.")
        if "\0" in (markdown := decode(text)):
            raise InputError(f"{part} is not text: save it as Markdown or plain text.")
        yield from blocks_of(markdown, Path(part).expanduser().parent)
    elif isinstance(thing, Figure) and isinstance(caption, str):
        yield Exhibit(caption=caption, figure=lambda: thing)
    elif isinstance(thing, pl.DataFrame) and isinstance(caption, str):
        if len(thing) > MOST_ROWS:
            raise InputError(f"A frame has {len(thing):,} rows, and the limit is {MOST_ROWS:,}.")
        yield Exhibit(caption=caption, frame=thing, rows=text_table(thing, ours=False))
    else:
        raise InputError(
            f"A report cannot include a part of type {type(thing).__name__}. A part is Markdown "
            "text or its Path, a result, a section, a matplotlib figure or a polars frame. Any of "
            "the last three may be in a pair with its caption."
        )


def _number(blocks: list[Block]) -> list[Exhibit]:
    """Give every exhibit its label, and every exhibit and heading a name of its own."""
    numbers: Counter[str] = Counter()
    names: Counter[str] = Counter()
    numbered = []
    for block in blocks:
        if isinstance(block, Heading):
            numbers["part"] += 1
            block.anchor = f"part-{numbers['part']}"
        exhibits = getattr(block, "tables", None) or getattr(block, "exhibits", [block])
        for one in (one for one in exhibits if isinstance(one, Exhibit)):
            series = ("Figure " if one.figure else "Table ") + "S" * isinstance(block, Supplement)
            numbers[series] += 1
            one.label = f"{series}{numbers[series]}"
            names[name := one.name or one.label.lower().replace(" ", "-")] += 1
            one.name = name if names[name] == 1 else f"{name}-{names[name]}"
            numbered.append(one)
    return numbered


def lay_out(title: str | None, parts: Iterable[Any], appendix: bool) -> Document:
    parts = list(_flat(parts))
    whole = [part for part in parts if hasattr(part, "findings")]
    cited: list[Any] = [part.result if isinstance(part, Section) else part for part in parts]
    results = list({id(one): one for one in cited if hasattr(one, "findings")}.values())
    blocks: list[Block] = []
    for part in parts:
        if isinstance(part, Section):
            source = f"From run {results.index(part.result) + 1}." if part.result else ""
            blocks.append(_of_section(part, source * (len(results) > 1)))
        elif hasattr(part, "findings"):
            heading = f"Run {results.index(part) + 1}. " * (len(results) > 1) + part.title
            if title or len(parts) > 1:
                blocks.append(Heading(heading))
            blocks += _of_result(part, heading, first=part is whole[0])
        else:
            blocks += _of_users_own(part)
    blocks = [block for block in blocks if appendix or not isinstance(block, Supplement)]
    if results:
        blocks += [Heading("Method"), content.method(results, whole)]
    title = title or listed(list(dict.fromkeys(one.title for one in results))) or "Report"
    names = "".join(name for result in results for name in result.names)
    return Document(title, blocks, _number(blocks), names)
