"""Where compiled kernels and derived tables are kept between runs.

Each entry ends with a checksum, so one that is damaged is made again. A cache that cannot be
written costs time and nothing else.
"""

import getpass
import io
import os
import re
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
import xxhash

from ..game.errors import RunFailure
from ..game.files import write_atomically
from . import allocator
from .fingerprints import fingerprint

DAY = 24 * 3600
UNUSED_DAYS = 30  # An entry is evicted after so long without use.
_FOLDER, _DRAFT = re.compile(r"\w+-[0-9a-f]{16}"), re.compile(r"\..+\.[0-9a-f]{8}\.draft")
_CHECKSUM_BYTES, _BLOCK_BYTES = 8, 1 << 18


@cache
def cache_root() -> Path:
    """A writable folder outside the install, which may be read-only."""
    choices = [os.environ.get("CRIBLAB_CACHE"), platformdirs.user_cache_dir("criblab", False)]
    for folder in filter(None, choices):
        with suppress(OSError):
            os.makedirs(folder, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return Path(folder).absolute()
    return _private_temporary_folder()


def _private_temporary_folder() -> Path:
    # Cached kernels are code, so a folder that another user made or can write to will not do.
    user = os.getuid() if hasattr(os, "getuid") else getpass.getuser()
    folder = Path(tempfile.gettempdir(), f"criblab-{user}")
    with suppress(OSError):
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
        if os.name == "nt" or (status.st_uid == user and not status.st_mode & 0o022):
            return folder
    return Path(tempfile.mkdtemp(prefix="criblab-"))


def folder_for(function: Callable[..., Any]) -> Path:
    """The cache folder of a function, which changes with it and with all that it uses."""
    return cache_root() / f"{function.__module__.rpartition('.')[2]}-{fingerprint(function)}"


def write_entry(path: Path, content: bytes) -> None:
    """Replace an entry, if the cache can be written."""
    checksum = xxhash.xxh3_64(path.name.encode())
    checksum.update(content)
    with suppress(OSError, RunFailure):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content + checksum.digest(), wait=False, sync=False)


def is_intact(path: Path) -> bool:
    """Whether an entry is there, and is what was written under that name."""
    checksum = xxhash.xxh3_64(path.name.encode())
    with suppress(OSError), path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size - _CHECKSUM_BYTES
        for start in range(0, size, _BLOCK_BYTES):
            checksum.update(file.read(min(_BLOCK_BYTES, size - start)))
        return file.read() == checksum.digest()
    return False


def _is_ready(path: Path) -> bool:
    """Whether an entry is intact. Its modification time then records this use, to the day."""
    with suppress(OSError):
        if _age(path) > DAY:
            os.utime(path)
    _evict_unused(path.parent.parent)
    return is_intact(path)


def _age(path: Path) -> float:
    return abs(time.time() - path.stat().st_mtime)


@cache
def _evict_unused(root: Path) -> None:
    """At most once a day. The folder may hold a user's files too, and those have no checksum."""
    with suppress(OSError):
        if (last := root / ".evicted").exists() and _age(last) < DAY:
            return
        last.touch()
        for path in list(root.glob("*/*")):
            with suppress(OSError):  # Windows keeps a file that is in use.
                unused = _FOLDER.fullmatch(path.parent.name) and _age(path) > UNUSED_DAYS * DAY
                if unused and (_DRAFT.fullmatch(path.name) or is_intact(path)):
                    path.unlink()
                    path.parent.rmdir()  # if it is now empty


def read_entry(path: Path) -> bytes | None:
    """An entry's content, or None if it is missing, damaged or cannot be opened."""
    with suppress(OSError):
        return path.read_bytes()[:-_CHECKSUM_BYTES] if _is_ready(path) else None


def _mapped(path: Path) -> np.ndarray | None:
    with suppress(OSError):
        return np.asarray(np.load(path, mmap_mode="r")) if _is_ready(path) else None


def cached_array(build: Callable[..., np.ndarray], *arguments: int | str) -> np.ndarray:
    """`build(*arguments)`, computed once and then mapped from disk, so that workers share it."""
    path = folder_for(build) / f"{'-'.join(map(str, (build.__name__, *arguments)))}.npy"
    if (mapped := _mapped(path)) is not None:
        return mapped
    array = np.ascontiguousarray(build(*arguments))
    with io.BytesIO() as saved:
        np.save(saved, array)
        write_entry(path, saved.getvalue())
    if (mapped := _mapped(path)) is None:
        array.flags.writeable = False
        return array
    del array
    allocator.trim_heap()
    return mapped
