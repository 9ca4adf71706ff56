"""A report as HTML and as Markdown. The templates escape every piece of text."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from . import content
from .cells import csv_text
from .sections import Reportable, Section, TextTable
from .text import one_line, printable

# With the text and the tables, a page then stays under 3 MB.
FIGURE_BYTES, DOWNLOAD_BYTES = 1_700_000, 400_000

_NUMBER = re.compile(r"([-+−–<>±%(),. \d]|to|or more|or less)+$")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$#!{}@]|:(?=\S)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= )", re.I)


def _numeric_columns(rows: TextTable) -> list[bool]:
    columns = list(zip(*rows, strict=True))
    return [all(_NUMBER.match(cell) for cell in column[1:] if cell) for column in columns]


def _markdown_text(text: Any) -> str:
    """A full stop after a number could only start a list, so elsewhere it is left alone."""

    def escape(found: re.Match[str]) -> str:
        ends_number = found[0] in ".)" and found.string[found.start() - 1].isdigit()
        harmless = ends_number and not found.string[: found.start()].isdigit()
        return found[0] if harmless else f"\\{found[0]}"

    return text if isinstance(text, Markup) else _MARKDOWN.sub(escape, one_line(str(text)))


def _html_text(text: Any) -> Any:
    return printable(text) if type(text) is str else text


def _fenced(code: str) -> Markup:
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", code))])
    return Markup(f"{fence}sh\n{printable(code)}\n{fence}")


@cache
def _templates(html: bool) -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__ or ""),
        autoescape=html,
        finalize=_html_text if html else _markdown_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    helpers: Any = {"content": content, "numeric": _numeric_columns, "fenced": _fenced}
    templates.globals.update(helpers)
    return templates


def page_html(result: Reportable) -> str:
    from .images import data_address, embedded

    sections, figures, downloads = result.sections(), {}, {}
    room = FIGURE_BYTES // max(1, sum(one.figure is not None for one in sections))
    for one in sections:
        if one.figure:
            figure = one.figure()
            width, height = (round(110 * inches) for inches in figure.get_size_inches())
            figures[one.name] = {"src": embedded(figure, room), "width": width, "height": height}
        address = data_address(csv_text(one.table).encode(), "text/csv")
        if len(address) <= DOWNLOAD_BYTES // len(sections):
            downloads[one.name] = address
    page = _templates(html=True).get_template("report.html")
    shown = [content.shown(one) for one in sections]
    return page.render(result=result, sections=shown, figures=figures, downloads=downloads)


def page_markdown(result: Reportable, sections: list[Section], images: Mapping[str, str]) -> str:
    """`images` has the path of each section's figure, from the page."""
    links = {name: Markup(quote(path)) for name, path in images.items()}
    page = _templates(html=False).get_template("report.md")
    return page.render(result=result, sections=list(map(content.shown, sections)), figures=links)


def notebook_html(result: Reportable) -> str:
    return _templates(html=True).get_template("notebook.html").render(result=result)
