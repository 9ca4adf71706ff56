"""Telling the files that criblab wrote from a user's own, which it never removes or replaces."""

import json
import re
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..game.errors import InputError
from . import files

MANIFEST, TALLIES, ROWS = "manifest.json", "tallies.json", "rows"
PAGE_FILES, EXPORTS = ("report.html", "report.md"), ("report-figures", "report-tables")
# A figure or a table has no mark of ours, so this lists those in a run's folder, with checksums.
EXPORTED = ".exported.json"
ROW_FILE = re.compile(r"(\d{13})-(\d{13})-([0-9a-f]{8})\.parquet")

# What every release has written in each kind of file, by name or else by suffix.
_MARKS = {
    MANIFEST: rb'\A\{\s*"format": \d+,\s*"version": "[^"]*",\s*"kind": "\w+",\s*"seed": ',
    TALLIES: rb'\A\{"checksum":"[0-9a-f]{64}",("format":\d+,)?"manifest":"',
    ".html": '<p class="kind">Cribbage · '.encode(),
    ".md": rb"(?s)### To reproduce it\s.*```sh\s+criblab |<!-- Written by `criblab ",
}
_MARKS |= {".htm": _MARKS[".html"], ".markdown": _MARKS[".md"]}


def is_marked(path: Path) -> bool:
    """Whether a run's file or a page is there, and criblab wrote it."""
    mark = _MARKS.get(path.name) or _MARKS[path.suffix.lower()]
    return path.is_file() and bool(re.search(mark, files.read(path)))


def holds_something(path: Path) -> bool:
    return path.is_dir() or (path.exists() and path.stat().st_size > 0)


def not_ours(path: Path) -> InputError:
    return InputError(
        f"{path} is in the way, and is not one that criblab wrote. Move it, or write elsewhere."
    )


def refuse_to_replace(*paths: Path) -> None:
    """Raise if writing one of a run's files, or a page, would destroy something of the user's."""
    for path in paths:
        if holds_something(path) and not is_marked(path):
            raise not_ours(path)


def _exported(folder: Path) -> dict[str, int]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(files.read(folder / EXPORTED)))
    return {}


def note_exports(folder: Path, paths: Sequence[Path]) -> None:
    """List the figures or tables written in a folder, if it is their usual one in a run's."""
    folder = folder.resolve()
    if folder.name in EXPORTS and is_marked(folder.parent / MANIFEST):
        new = {f"{folder.name}/{path.name}": zlib.crc32(files.read(path)) for path in paths}
        files.write_atomically(folder.parent / EXPORTED, json.dumps(_exported(folder.parent) | new))


def files_of_run(folder: Path) -> list[Path]:
    """All that criblab wrote for a run. Removed in this order, what is left never opens."""
    exported = _exported(folder)
    exports = [
        path
        for name in EXPORTS
        for path in (folder / name).glob("*")
        if (checksum := exported.get(f"{name}/{path.name}")) is not None
        and checksum == zlib.crc32(files.read(path))
    ]
    rows = [
        path
        for path in (folder / ROWS).glob("*/*")
        if ROW_FILE.fullmatch(path.name.removeprefix(".").removesuffix(".draft"))
    ]
    marked = [
        folder / name for name in (TALLIES, *PAGE_FILES, MANIFEST) if is_marked(folder / name)
    ]
    found = [*exports, *([folder / EXPORTED] if exported else []), *rows, *marked]
    return sorted(found, key=lambda path: path.name != TALLIES)


def refuse_to_store(folder: Path, overwrite: bool) -> None:
    """Raise unless a new run may be stored in a folder."""
    refuse_to_replace(folder / MANIFEST, folder / TALLIES)
    if overwrite or not (found := files_of_run(folder)):
        return
    if folder / MANIFEST in found:
        raise InputError(
            f"{folder} already holds a run. Choose another folder, continue it with "
            "`criblab resume`, or replace it with --overwrite."
        )
    raise InputError(f"{found[0]} is in the way: choose another folder, or --overwrite.")


def clear(folder: Path) -> None:
    """Remove a run, and those of its folders that this leaves empty."""
    refuse_to_store(folder, overwrite=True)
    found = files_of_run(folder)
    for path in (*found, folder / MANIFEST):  # An empty manifest has no mark.
        files.remove(path)
    emptied = {path.parent for path in found} - {folder}
    for inner in (*emptied, folder / ROWS) if emptied else ():
        with suppress(OSError):
            inner.rmdir()
