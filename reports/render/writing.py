"""Reports, figures and tables as files. Each file is written whole or not at all."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from ...sim.game.errors import InputError, unknown
from ...sim.storage.store import Folder, as_folder, write_atomically
from .cells import csv_text
from .markup import page_html, page_markdown
from .sections import Section

if TYPE_CHECKING:
    from ..studies.shared.result import Result

PAGES, IMAGES, TABLES = ("html", "md"), ("png", "svg", "pdf"), ("csv", "parquet", "json")


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        why = "a file has that name" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"Cannot make the folder {folder}: {why}.") from None


def _write(folder: Path, name: str, format: str, content: str | bytes) -> Path:
    path = folder / (re.sub(r"[^\w.=+-]", "_", name) + f".{format}")
    write_atomically(path, content)
    return path


def _images(result: Result, sections: list[Section], format: str) -> Iterator[tuple[str, bytes]]:
    from .images import image
    from .labels import undrawable

    lacking = undrawable("".join(player.name for player in result.run.players))
    if lacking and format != "svg":
        logging.getLogger("criblab").warning(
            f"No font here has the letters {lacking[:20]}, so they are boxes in these images. "
            "The HTML page and SVG use the reader's fonts."
        )
    for one in sections:
        if one.figure:
            yield one.name, image(one.figure(), format, outlines=not lacking)


def _tables(result: Result, format: str) -> Iterator[tuple[str, str | bytes]]:
    for name, table in result.tables.items():
        if format == "parquet":
            table.write_parquet(out := BytesIO())
            yield name, out.getvalue()
        else:
            yield name, csv_text(table) if format == "csv" else table.write_json()


def parse_format(format: str, known: tuple[str, ...]) -> str:
    word = str(format).lower().lstrip(".")
    if (word := {"markdown": "md", "htm": "html"}.get(word, word)) not in known:
        raise unknown("format", format, known)
    return word


def export(result: Result, folder: Folder, format: str) -> list[Path]:
    format = parse_format(format, IMAGES + TABLES)
    make_folder(folder := as_folder(folder))
    drawn = format in IMAGES
    files = _images(result, result.sections(), format) if drawn else _tables(result, format)
    return [_write(folder, name, format, content) for name, content in files]


def write_report(result: Result, path: Folder) -> Path:
    path = as_folder(path)
    if path.is_dir():
        path /= "report.html"
    try:
        format = parse_format(path.suffix, PAGES)
    except InputError:
        raise InputError(f"A report's name ends in .html or .md, unlike {path}.") from None
    make_folder(path.parent)
    if format == "html":
        write_atomically(path, page_html(result))
        return path
    make_folder(folder := path.with_name(f"{path.stem}-figures"))
    sections = result.sections()
    images = {
        name: f"{folder.name}/{_write(folder, name, 'png', content).name}"
        for name, content in _images(result, sections, "png")
    }
    write_atomically(path, page_markdown(result, sections, images))
    return path
