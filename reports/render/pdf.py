"""A report as PDF, set by Typst. Text reaches it as JSON, so none of it is ever read as code."""

import json
import re
from dataclasses import fields, is_dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import matplotlib as mpl

from ...sim.game.errors import InputError
from .blocks import Document
from .cells import numeric_columns
from .labels import warn_of_boxes
from .text import printable

_MAIN = '#import "report.typ": *\n#show: page-style\n{stylesheet}\n#report\n'


def need_typst() -> Any:
    try:
        import typst
    except ImportError:
        raise InputError("A PDF report needs Typst: install criblab's `pdf` extra.") from None
    return typst


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        data = {one.name: _plain(getattr(value, one.name)) for one in fields(value)}
        numeric = numeric_columns(data.get("rows", []))
        return {"kind": type(value).__name__, "numeric": numeric, **data}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, str):
        return printable(value)
    return value if isinstance(value, int | dict) else None  # Figures go as files.


def page_pdf(document: Document, images: dict[str, tuple[str, bytes]], stylesheet: str) -> bytes:
    """`images` has the suffix and the bytes of each exhibit's figure."""
    typst = need_typst()
    named = {name: f"{k}.{suffix}" for k, (name, (suffix, _)) in enumerate(images.items())}
    data = {"title": printable(document.title), "blocks": _plain(document.blocks), "images": named}
    warn_of_boxes(text := json.dumps(data, ensure_ascii=False), "the PDF")
    sources = {
        "main.typ": _MAIN.format(stylesheet=stylesheet).encode(),
        "report.typ": (Path(__file__).parent / "templates" / "report.typ").read_bytes(),
        "report.json": text.encode(),
        **{named[name]: content for name, (_, content) in images.items()},
    }
    with TemporaryDirectory() as folder:
        for name, content in sources.items():
            Path(folder, name).write_bytes(content)
        fonts = [str(Path(mpl.get_data_path(), "fonts", "ttf"))]
        try:
            return typst.compile(str(Path(folder, "main.typ")), font_paths=fonts)
        except RuntimeError as error:
            cause = re.sub(r"\s+", " ", str(error))
            raise InputError(f"Typst cannot use the stylesheet or a picture: {cause}") from None
