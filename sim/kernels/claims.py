"""Which entries of the cache each install uses, so that installs can share one cache.

An install's claim is a text file, named for a stamp of its files as they now are. It lists where
those files are, as absolute paths, and the entries that it has used, as relative ones. Upgrading,
editing or removing the install changes the stamp, and so ends the claim.
"""

import os
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numba
import xxhash

FOLDER, SUFFIX = "claims", ".claim"
HOUR, DAY = 3600, 24 * 3600


def _sources() -> list[str]:
    """Where all that decides this install's entries is."""
    specs: Any = (find_spec(f"criblab.{name}") for name in ("sim", "strategies", "reports"))
    folders = [folder for spec in specs for folder in spec.submodule_search_locations]
    return [os.path.abspath(path) for path in (*folders, numba.__file__, sys.executable)]


def stamp(sources: Iterable[str]) -> str:
    """A digest of the names, sizes and times of some files and folders."""
    digest, waiting = xxhash.xxh3_64(), sorted(set(sources))
    while waiting:
        path = waiting.pop()
        with suppress(OSError):
            if os.path.isdir(path):
                names = sorted(name for name in os.listdir(path) if name != "__pycache__")
                waiting += [os.path.join(path, name) for name in names]
            else:
                status = os.stat(path)
                digest.update(ascii((path, status.st_size, status.st_mtime_ns)).encode())
    return digest.hexdigest()


def _lines(claim: Path) -> set[str]:
    with suppress(FileNotFoundError):
        return {os.fsdecode(line) for line in claim.read_bytes().splitlines()}
    return set()


@cache
def _own_claim(root: Path) -> tuple[Path, list[str], set[str]]:
    sources = _sources()
    claim = root / FOLDER / f"{stamp(sources)}{SUFFIX}"
    return claim, sources, _lines(claim)


def record_use(entry: Path) -> None:
    """Claim an entry for this install, and let its time say when it was last used."""
    with suppress(OSError):
        if entry.stat().st_mtime < time.time() - HOUR:
            os.utime(entry)
    with suppress(OSError):
        claim, sources, listed = _own_claim(entry.parent.parent)
        if new := {*sources, f"{entry.parent.name}/{entry.name}"} - listed:
            claim.parent.mkdir(exist_ok=True)
            with claim.open("ab") as file:
                file.write(b"".join(os.fsencode(line) + b"\n" for line in sorted(new)))
            listed |= new


def claimed_entries(root: Path, since: float) -> set[Path]:
    """What live installs claim. A claim that has ended is removed, unless it grew `since` then."""
    entries = set()
    for claim in (root / FOLDER).glob(f"{'[0-9a-f]' * 16}{SUFFIX}"):
        lines = _lines(claim)
        sources = {line for line in lines if os.path.isabs(line)}
        if claim.stat().st_mtime > since or stamp(sources) == claim.stem:
            entries |= {root / line for line in lines - sources}
        else:
            claim.unlink(missing_ok=True)
    return entries
