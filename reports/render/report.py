"""One document from any number of runs, and the user's own words, figures and tables."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ...sim.game.errors import InputError
from ...sim.game.no_effect import tell_no_effect
from ...sim.game.text_files import decode, read_at_most
from ...sim.storage import ownership
from ...sim.storage.store import Folder, as_folder
from .latex import latex_table
from .layout import MOST_TEXT_BYTES, lay_out
from .markup import page_html, page_markdown
from .pdf import need_typst, page_pdf
from .style import in_style
from .writing import (
    IMAGES,
    PAGES,
    TABLES,
    drawn,
    file_name,
    make_folder,
    parse_format,
    table_file,
    write_all,
)

_STYLESHEETS = {".css": "html", ".typ": "pdf"}


def _stylesheet(path: Folder | None, format: str) -> str:
    if path is None:
        return ""
    if not (made_for := _STYLESHEETS.get(as_folder(path).suffix.lower())):
        raise InputError(f"A stylesheet ends in .css for HTML or .typ for PDF, unlike {path}.")
    if len(content := read_at_most(path, MOST_TEXT_BYTES)) > MOST_TEXT_BYTES:
        raise InputError(f"{path} is over {MOST_TEXT_BYTES:,} bytes, the limit for a stylesheet.")
    if made_for != format:
        tell_no_effect(f"The stylesheet {path}", f"it is for {made_for}, and this is {format}")
    return decode(content) if made_for == format else ""


class Report:
    """A title and a list of parts, to write as HTML, Markdown or PDF.

    Figures and tables are numbered. The method comes last: each point of it once, and the command
    of every run that a part came from.

    Args:
        title: By default, the titles of the results.
        parts: In order, any of: Markdown text, or the `Path` of a file of it; a result; one of
            its sections, or a list of them; a matplotlib figure; a polars frame; and a section,
            figure or frame with your own caption, as `(figure, caption)`.
        appendix: Whether to keep each result's lesser figures, which a page folds away and a PDF
            puts at its end.

    Example:
        >>> from criblab.reports import Report, match
        >>> result = match("schell", "greedy", games=200, seed=1)
        >>> parts = ["Throwing for the *crib* pays.", result.section("win_rates")]
        >>> Report("The crib", parts).write("crib.html").name
        'crib.html'
    """

    def __init__(self, title: str | None, parts: Iterable[Any], *, appendix: bool = True) -> None:
        if not isinstance(title, str | None):
            raise InputError(f"A report's title is text, not a {type(title).__name__}.")
        listed = list(parts) if isinstance(parts, Iterable) and not isinstance(parts, str) else []
        if not listed:
            raise InputError("A report needs a list of parts, such as [text, result].")
        self._document = lay_out(title, listed, appendix)

    def _images(self, format: str) -> dict[str, tuple[str, bytes]]:
        """The suffix and the bytes of each figure. A picture from a file stays as it is."""
        figures = {one.name: one.figure for one in self._document.exhibits if one.figure}
        pictures = {name: one for name, one in figures.items() if isinstance(one, Path)}
        plots = {name: one for name, one in figures.items() if not isinstance(one, Path)}
        return {
            **{name: (format, b) for name, b in drawn(plots, format, self._document.names).items()},
            **{name: (one.suffix.lower()[1:], one.read_bytes()) for name, one in pictures.items()},
        }

    def write(
        self, path: Folder, *, stylesheet: Folder | None = None, style: str | Path | None = None
    ) -> Path:
        """Write the document.

        Args:
            path: A name ending in `.html` gives one self-contained page, `.pdf` a PDF, and `.md`
                Markdown with its images in a folder beside it. In a folder, it is `report.html`.
            stylesheet: A `.css` file for HTML, or a `.typ` file of Typst's set and show rules for
                PDF. It applies after criblab's own.
            style: A matplotlib style for the results' figures, by name or file.

        Returns:
            The path of the document.

        Example:
            >>> from criblab.reports import Report
            >>> Report("Notes", ["Lead a *four*."]).write("notes.md").name
            'notes.md'
        """
        if (path := as_folder(path)).is_dir():
            path /= "report.html"
        try:
            format = parse_format(path.suffix, PAGES)
        except InputError:
            raise InputError(
                f"A report's name ends in .html, .md or .pdf, unlike {path}."
            ) from None
        rules, document = _stylesheet(stylesheet, format), self._document
        ownership.refuse_to_replace(path)
        contents: dict[Path, str | bytes] = {}
        with in_style(style):
            if format == "html":
                contents[path] = page_html(document, rules, own_fonts=style is not None)
            elif format == "pdf":
                need_typst()  # before the work of drawing
                contents[path] = page_pdf(document, self._images("svg"), rules)
            else:
                links = {}
                for name, (suffix, content) in self._images("png").items():
                    links[name] = f"{path.stem}-figures/{file_name(name, suffix)}"
                    contents[path.parent / links[name]] = content
                contents[path] = page_markdown(document, links)
        for folder in sorted({file.parent for file in contents}):
            make_folder(folder)
        ownership.write_files(contents)
        return path

    def export(self, folder: Folder, format: str, *, style: str | Path | None = None) -> list[Path]:
        """Write the document's figures, or its tables, to files named by number: `table-2.tex`.

        Args:
            folder: Where to write them. It is made if need be.
            format: For figures png, svg or pdf. For tables, tex gives them as the document shows
                them, and csv, parquet or json with all their digits.
            style: As for `write`.

        Returns:
            The paths of the files. A figure's table has the figure's name.

        Example:
            >>> from criblab.reports import Report, match
            >>> result = match("schell", "greedy", games=200, seed=1)
            >>> Report("The crib", [result]).export("paper", "tex")[0].name
            'table-1.tex'
        """
        format = parse_format(format, IMAGES + TABLES)
        named = {one.label.lower().replace(" ", "-"): one for one in self._document.exhibits}
        if format in IMAGES:
            figures = {name: one.figure for name, one in named.items() if callable(one.figure)}
            with in_style(style):
                return write_all(folder, format, drawn(figures, format, self._document.names))
        if format == "tex":
            tables = {n: latex_table(one.rows, one.title) for n, one in named.items() if one.rows}
            return write_all(folder, format, tables)
        frames = {name: one.frame for name, one in named.items() if one.frame is not None}
        return write_all(folder, format, {n: table_file(f, format) for n, f in frames.items()})
