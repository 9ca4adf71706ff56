"""Reports, figures and tables as files. Each file is written whole or not at all."""

import logging
import re
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from ...sim.game.errors import InputError, unknown
from ...sim.storage.store import Folder, as_folder, write_atomically
from ..studies.shared.result import Result
from .cells import csv_text
from .markup import page_html, page_markdown
from .sections import Section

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

    lacking = undrawable("".join(player.name for player in result._run.players))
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


def _format(format: str, known: tuple[str, ...]) -> str:
    word = str(format).lower().lstrip(".")
    if (word := {"markdown": "md", "htm": "html"}.get(word, word)) not in known:
        raise unknown("format", format, known)
    return word


def export(result: Result, folder: Folder, format: str) -> list[Path]:
    format = _format(format, IMAGES + TABLES)
    make_folder(folder := as_folder(folder))
    drawn = format in IMAGES
    files = _images(result, result._sections(), format) if drawn else _tables(result, format)
    return [_write(folder, name, format, content) for name, content in files]


def write_report(result: Result, path: Folder) -> Path:
    path = as_folder(path)
    if path.is_dir():
        path /= "report.html"
    try:
        format = _format(path.suffix, PAGES)
    except InputError:
        raise InputError(f"A report's name ends in .html or .md, unlike {path}.") from None
    make_folder(path.parent)
    if format == "html":
        write_atomically(path, page_html(result))
        return path
    make_folder(folder := path.with_name(f"{path.stem}-figures"))
    sections = result._sections()
    images = {
        name: f"{folder.name}/{_write(folder, name, 'png', content).name}"
        for name, content in _images(result, sections, "png")
    }
    write_atomically(path, page_markdown(result, sections, images))
    return path


def write_stored(folder: Folder, format: str | None, out: Folder | None) -> list[Path]:
    """What `criblab report` does: one format of a stored run, in its folder or at `out`."""
    from ..studies.shared.running import open_run

    given = as_folder(out) if out else None
    named = given and given.suffix.lower() in (".md", ".markdown") and "md"
    format = _format(format or named or "html", PAGES + IMAGES + TABLES)
    result, home = open_run(folder), as_folder(folder)
    if format not in PAGES:
        kind = "figures" if format in IMAGES else "tables"
        return result.export(given or home / f"report-{kind}", format)
    path = given or home
    if path.is_dir() or not path.suffix:
        path /= f"report.{format}"
    elif (format == "md") != bool(named):
        raise InputError(f"The format is {format}, so the name must end in .{format}, not {path}.")
    elif (kind := path.suffix.lower()[1:]) in IMAGES + TABLES:
        each = "figure" if kind in IMAGES else "table"
        raise InputError(
            f"A report's name ends in .html or .md, unlike {path}. For a file of each {each}, "
            f"give --format {kind} and a folder."
        )
    return [result.report(path)]
