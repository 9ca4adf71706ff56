"""A run in a folder: a manifest that never changes, and tallies replaced whole at each checkpoint.

docs/maintainers/format.md describes the format.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..game.errors import InputError
from ..game.files import read, remove, write_atomically
from .ownership import MANIFEST, TALLIES, in_the_way
from .places import remember_places
from .reading import READERS, reader_for
from .runs import Json, Run
from .writing import checkpoint_json, manifest_json

LOCK = ".lock"
# It is empty, unless the disk has no locks: then filelock writes its process, host and start in it.
_OUR_LOCK = re.compile(rb"(\d+\n\S+\n(\S+\n)*)?")

Folder = str | os.PathLike[str]


def as_folder(folder: Folder) -> Path:
    if not isinstance(folder, str | os.PathLike):
        raise InputError(f"A run's folder is text or a path, not a {type(folder).__name__}.")
    return Path(os.path.expanduser(folder))


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other processes from writing here. The system frees the lock if this process dies."""
    from filelock import FileLock, Timeout

    try:
        folder.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError, PermissionError):  # Windows denies a lock that is held.
            if (folder / LOCK).is_dir() or not _OUR_LOCK.fullmatch((folder / LOCK).read_bytes()):
                raise in_the_way(folder / LOCK)  # Locking might empty it.
        lock = FileLock(folder / LOCK, timeout=0)
        lock.acquire()
    except Timeout:
        raise InputError(f"Another process is running in {folder}: wait for it to end.") from None
    except OSError as error:
        raise InputError(f"Cannot store a run in {folder}: {error.strerror}.") from None
    try:
        for draft in folder.glob(f".{TALLIES}.*.draft"):  # left by a run that was killed
            remove(draft)
        yield
    finally:
        lock.release()


def _compact(content: Json) -> str:
    return json.dumps(content, separators=(",", ":"))


def _checksum(content: Json) -> str:
    """A digest of the content, not the bytes, so that a change of line endings does no harm."""
    return hashlib.sha256(_compact(content).encode()).hexdigest()


def save_run(run: Run, folder: Path, wait: bool = True) -> None:
    """Write a checkpoint, and the manifest too if there is none yet."""
    run.manifest = manifest_json(run)
    checksum = _checksum(run.manifest)
    checkpoint = checkpoint_json(run, checksum)
    text = _compact({"checksum": _checksum(checkpoint), **checkpoint})
    write_atomically(folder / TALLIES, f"{text}\n", wait)
    if not (folder / MANIFEST).exists():
        remember_places(run.players, folder)
        text = json.dumps(run.manifest | {"checksum": checksum}, indent=2)
        write_atomically(folder / MANIFEST, f"{text}\n")


def games_stored(run: Run, folder: Path) -> int | None:
    """The games asked for at this run's last checkpoint, or None if the folder has none of its."""
    with suppress(InputError):
        stored = load_run(folder)
        if _checksum(manifest_json(stored)) == _checksum(manifest_json(run)):
            return stored.games
    return None


def _read(path: Path) -> Json:
    """A file's content, less the checksum that it was checked against."""
    damaged = InputError(f"{path} has been cut short or altered, so the run cannot be trusted.")
    try:
        content = json.loads(read(path))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError):
        raise damaged from None
    if not isinstance(content, dict):
        raise damaged
    if isinstance(stored := content.get("format"), int) and stored > max(READERS):
        raise InputError(
            f"{path} is in format {stored}, from a newer criblab; this one reads up to format "
            f"{max(READERS)}. Upgrade criblab to open it."
        )
    if content.pop("checksum", None) != _checksum(content):
        raise damaged
    return content


def load_run(folder: Folder) -> Run:
    """Read a stored run. No code of its players is run."""
    folder = as_folder(folder)
    if not os.path.isfile(folder / MANIFEST):
        missing = "it is a file" if os.path.isfile(folder) else "there is no such folder"
        why = f"it has no {MANIFEST}" if os.path.isdir(folder) else missing
        if os.path.isfile(folder / LOCK):
            why += ". A run that stopped before its first checkpoint must be started again"
        raise InputError(f"{folder} is not a stored run: {why}.")
    manifest, checkpoint = _read(folder / MANIFEST), _read(folder / TALLIES)
    if checkpoint.get("manifest") != _checksum(manifest):
        raise InputError(f"{folder / TALLIES} belongs to another run than {folder / MANIFEST}.")
    run = reader_for(manifest).manifest(manifest)
    reader_for(checkpoint).checkpoint(checkpoint, run)
    run.folder = folder.absolute()
    return run
