"""Telling the files that criblab wrote from a user's own, which it never removes or replaces.

A report, figure or table is ours while its checksum is in the list that its folder keeps, so one
that somebody has changed is theirs. A run's own files are known by their names and first bytes.
"""

import json
import re
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from ..game import files
from ..game.errors import InputError, RunFailure

MANIFEST, TALLIES, ROWS = "manifest.json", "tallies.json", "rows"
ROW_FILE = re.compile(r"(\d{13})-(\d{13})-([0-9a-f]{8})\.parquet")
WRITTEN = ".criblab-written"
_REPORTS = ("report.*", "report-figures/*", "report-tables/*")  # in a run's folder
_EXPORTED = ".exported.json"  # Format 2 listed a run's figures and tables here.

_MARKS = {
    MANIFEST: rb'\A\{\s*"format": \d+,\s*"version": "[^"]*",\s*"kind": "\w+",\s*"seed": ',
    TALLIES: rb'\A\{"checksum":"[0-9a-f]{64}",("format":\d+,)?"manifest":"',
}
# Formats 1 and 2 listed no reports.
_OLD_REPORTS = {
    "report.html": '<p class="kind">Cribbage · '.encode(),
    "report.md": rb"(?s)### To reproduce it\s.*```sh\s+criblab ",
}


def _entry(path: Path, content: bytes) -> bytes:
    """A file's line in its folder's list. Git may change line endings, which is not an edit."""
    checksum = zlib.crc32(content.replace(b"\r\n", b"\n"))
    return f"{checksum:08x} {json.dumps(path.name)}".encode()


def _entries(folder: Path) -> list[bytes]:
    return files.read(folder / WRITTEN).splitlines() if (folder / WRITTEN).is_file() else []


def _is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    content, folder = files.read(path), path.parent
    if path.name in _MARKS:
        return bool(re.match(_MARKS[path.name], content))
    entry, entries = _entry(path, content), _entries(folder)
    if any(one[8:] == entry[8:] for one in entries):
        return entry in entries
    if path.name in _OLD_REPORTS:
        return (folder / MANIFEST).exists() and bool(re.search(_OLD_REPORTS[path.name], content))
    with suppress(OSError, ValueError, LookupError, TypeError):
        exported = json.loads(files.read(folder.parent / _EXPORTED))
        return exported[f"{folder.name}/{path.name}"] == zlib.crc32(content)
    return False


def _holds_something(path: Path) -> bool:
    return path.is_dir() or (path.exists() and path.stat().st_size > 0)


def in_the_way(path: Path) -> InputError:
    return InputError(
        f"{path} is in the way: it is not one that criblab wrote, or it has been changed since. "
        "Move it, or write elsewhere."
    )


def refuse_to_replace(*paths: Path) -> None:
    """Raise if writing any of these files would destroy something of the user's."""
    for path in paths:
        if _holds_something(path) and not _is_ours(path):
            raise in_the_way(path)


def write_files(contents: Mapping[Path, str | bytes]) -> None:
    """Write some files, each whole; or none, if one would replace something of the user's."""
    new = {path: files.as_bytes(content) for path, content in contents.items()}
    refuse_to_replace(*(p for p in new if not p.is_file() or files.read(p) != new[p]))
    for path, content in new.items():
        # The list is only appended to, and first, so that it survives a crash or a second writer.
        if (entry := _entry(path, content)) not in _entries(path.parent):
            try:
                with (path.parent / WRITTEN).open("ab") as listing:
                    listing.write(entry + b"\n")
            except OSError as error:
                raise RunFailure(f"Cannot write {path}: {error.strerror}.") from None
        files.write_atomically(path, content)


def files_of_run(folder: Path) -> list[Path]:
    """All that criblab wrote for a run. Removed in this order, what is left never opens."""
    reports = [one for name in _REPORTS for one in folder.glob(name)]
    rows = [
        path
        for path in (folder / ROWS).glob("*/*")
        if ROW_FILE.match(path.name.removeprefix(".")) and path.suffix in (".parquet", ".draft")
    ]
    ours = [path for path in (folder / TALLIES, *reports, folder / MANIFEST) if _is_ours(path)]
    return [*ours[:1], *rows, *ours[1:]]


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
    listing = [folder / _EXPORTED] if folder / MANIFEST in found else []
    for path in (*found, *listing, folder / MANIFEST):  # An empty manifest has no mark.
        files.remove(path)
    emptied = {path.parent for path in found}
    for inner in emptied:
        if (inner / WRITTEN).exists() and not any(map(_is_ours, inner.iterdir())):
            files.remove(inner / WRITTEN)
    for inner in (*emptied - {folder}, folder / ROWS) if emptied else ():
        with suppress(OSError):
            inner.rmdir()
