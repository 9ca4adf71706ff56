"""Reports, figures and tables as files. Each file is written whole or not at all."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterable, Iterator
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from ...sim.game.errors import InputError, unknown
from ...sim.storage import ownership
from ...sim.storage.store import Folder, as_folder
from .cells import csv_text
from .markup import page_html, page_markdown
from .sections import Reportable, Section

if TYPE_CHECKING:
    from matplotlib.figure import Figure


PAGES, IMAGES, TABLES = ("html", "md"), ("png", "svg", "pdf"), ("csv", "parquet", "json")


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        why = "a file has that name" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"Cannot make the folder {folder}: {why}.") from None


def _files(
    folder: Path, format: str, named: Iterable[tuple[str, str | bytes]]
) -> dict[str, tuple[Path, str | bytes]]:
    return {
        name: (folder / (re.sub(r"[^\w.=+-]", "_", name) + f".{format}"), content)
        for name, content in named
    }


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
    ownership.write_files(contents := dict(_files(folder, format, named).values()))
    return list(contents)


def figure_path(path: Folder) -> Path:
    """The path, if a figure may be written there."""
    path = as_folder(path)
    if path.suffix[1:] not in IMAGES:
        raise InputError(f"A figure's name ends in .pdf, .png or .svg, unlike {path}.")
    ownership.refuse_to_replace(path)
    return path


def write_figure(figure: Figure, path: Folder) -> Path:
    from .images import image

    make_folder((path := figure_path(path)).parent)
    ownership.write_files({path: image(figure, path.suffix[1:])})
    return path


def write_report(result: Reportable, path: Folder) -> Path:
    path = as_folder(path)
    if path.is_dir():
        path /= "report.html"
    try:
        format = parse_format(path.suffix, PAGES)
    except InputError:
        raise InputError(f"A report's name ends in .html or .md, unlike {path}.") from None
    make_folder(path.parent)
    if format == "html":
        ownership.write_files({path: page_html(result)})
        return path
    make_folder(folder := path.with_name(f"{path.stem}-figures"))
    sections = result.sections()
    drawn = _files(folder, "png", _images(result, sections, "png"))
    images = {name: f"{folder.name}/{file.name}" for name, (file, _) in drawn.items()}
    ownership.write_files({**dict(drawn.values()), path: page_markdown(result, sections, images)})
    return path
