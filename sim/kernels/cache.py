"""Where compiled kernels and derived tables are kept between runs."""

import getpass
import hashlib
import os
import re
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

from . import allocator

_RELATIVE_IMPORT = re.compile(r"^from (\.+)([\w.]*) import (\w+)?", re.MULTILINE)


@cache
def cache_root() -> Path:
    """A writable folder outside the install, which may be read-only."""
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    choices = [os.environ.get("CRIBLAB_CACHE"), os.path.join(home, "criblab")]
    for folder in filter(None, choices):
        with suppress(OSError):
            os.makedirs(folder, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return Path(folder)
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


@cache
def _imported_by(source: Path) -> list[Path]:
    found = []
    for dots, module, name in _RELATIVE_IMPORT.findall(source.read_text(encoding="utf-8")):
        path = source.parents[len(dots) - 1].joinpath(*module.split("."))
        found += [path.with_suffix(".py"), path / f"{name}.py"]
    return [path for path in found if path.is_file()]


@cache
def folder_for(source: str) -> Path:
    """The cache folder of a source file, which changes with it and with all that it imports."""
    sources = [Path(source)]
    for path in sources:
        sources += [other for other in _imported_by(path) if other not in sources]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources))
    return cache_root() / f"{Path(source).stem}-{digest.hexdigest()[:16]}"


def _mapped(path: Path) -> np.ndarray:
    return np.asarray(np.load(path, mmap_mode="r"))


def cached_array(build: Callable[..., np.ndarray], *arguments: int | str) -> np.ndarray:
    """`build(*arguments)`, computed once and then mapped from disk, so that workers share it."""
    name = "-".join(map(str, (build.__name__, *arguments)))
    path = folder_for(build.__code__.co_filename) / f"{name}.npy"
    with suppress(OSError, ValueError, EOFError):
        return _mapped(path)
    array = np.ascontiguousarray(build(*arguments))
    array.flags.writeable = False
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}.npy")
        np.save(draft, array)
        draft.replace(path)
        array = _mapped(path)
    allocator.give_back()
    return array
