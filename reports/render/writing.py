"""Figures and tables as files. Each file is written whole or not at all."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from ...sim.game.errors import InputError, unknown
from ...sim.storage import ownership
from ...sim.storage.store import Folder, as_folder
from .cells import csv_text, text_table
from .latex import latex_table

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure

    from .sections import Reportable

PAGES, IMAGES = ("html", "md", "pdf"), ("png", "svg", "pdf")
TABLES = "csv", "parquet", "json", "tex"
_OTHER_NAMES = {"markdown": "md", "htm": "html", "latex": "tex"}


def parse_format(format: str, known: Iterable[str]) -> str:
    word = str(format).lower().lstrip(".")
    if (word := _OTHER_NAMES.get(word, word)) not in (known := dict.fromkeys(known)):
        raise unknown("format", format, known)
    return word


def file_name(name: str, suffix: str) -> str:
    return re.sub(r"[^\w.=+-]", "_", name) + f".{suffix}"


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        why = "a file has that name" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"Cannot make the folder {folder}: {why}.") from None


def write_all(folder: Folder, format: str, named: Mapping[str, str | bytes]) -> list[Path]:
    make_folder(folder := as_folder(folder))
    contents = {folder / file_name(name, format): content for name, content in named.items()}
    ownership.write_files(contents)
    return list(contents)


def drawn(figures: Mapping[str, Callable[[], Figure]], format: str, names: str) -> dict[str, bytes]:
    """Figures as images. `names` is the users' text in them, for which fonts may be missing."""
    from .images import image
    from .labels import undrawable, warn_of_boxes

    lacking = undrawable(names)
    if format != "svg":
        warn_of_boxes(names, "these images")
    return {name: image(draw(), format, outlines=not lacking) for name, draw in figures.items()}


def table_file(table: pl.DataFrame, format: str) -> str | bytes:
    if format == "parquet":
        table.write_parquet(out := BytesIO())
        return out.getvalue()
    if format == "tex":
        return latex_table(text_table(table), "Partial run" * ("partial" in table))
    return csv_text(table) if format == "csv" else table.write_json()


def export(result: Reportable, folder: Folder, format: str, style: str | Path | None) -> list[Path]:
    if (format := parse_format(format, IMAGES + TABLES)) in TABLES:
        tables = {name: table_file(table, format) for name, table in result.tables.items()}
        return write_all(folder, format, tables)
    from .style import in_style

    figures = {one.name: one.figure for one in result.sections() if one.figure}
    with in_style(style):
        return write_all(folder, format, drawn(figures, format, "".join(result.names)))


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
