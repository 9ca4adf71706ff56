"""Reports, figures and tables as files. Each file is written whole or not at all."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from ...sim.game.errors import InputError, unknown
from ...sim.storage import files, ownership
from ...sim.storage.store import Folder, as_folder
from .cells import csv_text
from .markup import page_html, page_markdown
from .sections import Reportable, Section

if TYPE_CHECKING:
    from matplotlib.figure import Figure


PAGES, IMAGES, TABLES = ("html", "md"), ("png", "svg", "pdf"), ("csv", "parquet", "json")
_READERS = {
    "csv": partial(pl.read_csv, infer_schema_length=0),
    "parquet": pl.read_parquet,
    "json": partial(pl.read_json, infer_schema_length=None),
}


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        why = "a file has that name" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"Cannot make the folder {folder}: {why}.") from None


def _is_export(path: Path, columns: Sequence[str]) -> bool:
    """Whether a file is an earlier export: drawn by matplotlib, or mostly of these columns."""
    if not path.is_file():
        return False
    content, format = files.read(path), path.suffix[1:]
    if format in IMAGES:
        return (b'<g id="figure_1">' if format == "svg" else b"Matplotlib") in content
    with suppress(pl.exceptions.PolarsError):
        found = _READERS[format](BytesIO(content)).columns
        return not found or 2 * len({*found} & {*columns}) > len(found)
    return False


def _write_all(
    result: Reportable, folder: Path, format: str, named: Iterable[tuple[str, str | bytes]]
) -> dict[str, Path]:
    """Write a file for each name, or none if one would replace a file of the user's own."""
    contents = dict(named)
    paths = {name: folder / (re.sub(r"[^\w.=+-]", "_", name) + f".{format}") for name in contents}
    for name, path in paths.items():
        columns = result.tables[name].columns if format in TABLES else ()
        if ownership.holds_something(path) and not _is_export(path, columns):
            raise ownership.not_ours(path)
    for name, path in paths.items():
        files.write_atomically(path, contents[name])
    ownership.note_exports(folder, list(paths.values()))
    return paths


def _images(
    result: Reportable, sections: list[Section], format: str
) -> Iterator[tuple[str, bytes]]:
    from .images import image
    from .labels import undrawable

    lacking = undrawable("".join(result.names))
    if lacking and format != "svg":
        logging.getLogger("criblab").warning(
            f"No font here has the letters {lacking[:20]}, so they are boxes in these images. "
            "The HTML page and SVG use the reader's fonts."
        )
    for one in sections:
        if one.figure:
            yield one.name, image(one.figure(), format, outlines=not lacking)


def _tables(result: Reportable, format: str) -> Iterator[tuple[str, str | bytes]]:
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


def export(result: Reportable, folder: Folder, format: str) -> list[Path]:
    format = parse_format(format, IMAGES + TABLES)
    make_folder(folder := as_folder(folder))
    drawn = format in IMAGES
    named = _images(result, result.sections(), format) if drawn else _tables(result, format)
    return list(_write_all(result, folder, format, named).values())


def figure_path(path: Folder) -> Path:
    """The path, if a figure may be written there."""
    path = as_folder(path)
    if path.suffix[1:] not in IMAGES:
        raise InputError(f"A figure's name ends in .pdf, .png or .svg, unlike {path}.")
    if ownership.holds_something(path) and not _is_export(path, ()):
        raise ownership.not_ours(path)
    return path


def write_figure(figure: Figure, path: Folder) -> Path:
    from .images import image

    make_folder((path := figure_path(path)).parent)
    files.write_atomically(path, image(figure, path.suffix[1:]))
    return path


def write_report(result: Reportable, path: Folder) -> Path:
    path = as_folder(path)
    if path.is_dir():
        path /= "report.html"
    try:
        format = parse_format(path.suffix, PAGES)
    except InputError:
        raise InputError(f"A report's name ends in .html or .md, unlike {path}.") from None
    ownership.refuse_to_replace(path)
    make_folder(path.parent)
    if format == "html":
        files.write_atomically(path, page_html(result))
        return path
    make_folder(folder := path.with_name(f"{path.stem}-figures"))
    sections = result.sections()
    written = _write_all(result, folder, "png", _images(result, sections, "png"))
    images = {name: f"{folder.name}/{file.name}" for name, file in written.items()}
    files.write_atomically(path, page_markdown(result, sections, images))
    return path
