"""A report as HTML and as Markdown. The templates escape every piece of text."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from mimetypes import guess_type
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from .blocks import Document, Exhibit
from .cells import csv_text, numeric_columns
from .content import byline
from .sections import Reportable
from .text import one_line, printable

# With the text and the tables, one run's page then stays under 3 MB.
FIGURE_BYTES, LEAST_FIGURE_BYTES, DOWNLOAD_BYTES = 1_700_000, 90_000, 400_000

_MARKDOWN = re.compile(
    r"[\\`*_\[\]<>|&~$#!{}@]|:(?=\S)|(?<=www)\.|^[-+=](?!\d)|(?<=\d)[.)](?= )", re.I
)
_PLUS_MINUS = re.compile(r"(?<=[\d%]) ± (?=\d)")


def _markdown_text(text: Any) -> str:
    """A full stop after a number could only start a list, so elsewhere it is left alone."""

    def escape(found: re.Match[str]) -> str:
        ends_number = found[0] in ".)" and found.string[found.start() - 1].isdigit()
        harmless = ends_number and not found.string[: found.start()].isdigit()
        return found[0] if harmless else f"\\{found[0]}"

    return text if isinstance(text, Markup) else _MARKDOWN.sub(escape, one_line(str(text)))


def _html_text(text: Any) -> Any:
    """No-break spaces keep an estimate and its interval on one line."""
    return _PLUS_MINUS.sub("\xa0±\xa0", printable(text)) if type(text) is str else text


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
    helpers: Any = {
        "numeric": numeric_columns,
        "fenced": _fenced,
        "kind": lambda b: type(b).__name__,
    }
    templates.globals.update(helpers)
    return templates


def _figure_html(exhibit: Exhibit, most_bytes: int, own_fonts: bool) -> dict[str, Any]:
    from .images import data_address, embedded

    if isinstance(path := exhibit.figure, Path):
        return {"src": data_address(path.read_bytes(), guess_type(path)[0] or "")}
    assert exhibit.figure
    figure = exhibit.figure()
    width, height = (round(110 * inches) for inches in figure.get_size_inches())
    # A section's figure, unlike a user's, is laid out so that the reader's fonts can draw it.
    outlines = own_fonts or exhibit.frame is None
    return {"src": embedded(figure, most_bytes, outlines), "width": width, "height": height}


def page_html(document: Document, stylesheet: str, own_fonts: bool) -> str:
    from .images import data_address

    drawn = [one for one in document.exhibits if one.figure]
    room = max(FIGURE_BYTES // max(1, len(drawn)), LEAST_FIGURE_BYTES)
    figures, downloads = {one.name: _figure_html(one, room, own_fonts) for one in drawn}, {}
    for one in document.exhibits:
        if one.frame is not None:
            address = data_address(csv_text(one.frame).encode(), "text/csv")
            if len(address) <= DOWNLOAD_BYTES // len(document.exhibits):
                downloads[one.name] = address
    # CSS reads "\/" as "/", and HTML does not take it for the end of the stylesheet.
    css = Markup(stylesheet.replace("</", r"<\/"))
    page = _templates(html=True).get_template("report.html")
    return page.render(document=document, figures=figures, downloads=downloads, stylesheet=css)


def page_markdown(document: Document, images: Mapping[str, str]) -> str:
    """`images` has the path of each exhibit's figure, from the page."""
    links = {name: Markup(quote(path)) for name, path in images.items()}
    return _templates(html=False).get_template("report.md").render(document=document, figures=links)


def notebook_html(result: Reportable) -> str:
    page = _templates(html=True).get_template("notebook.html")
    return page.render(result=result, byline=byline(result))
