"""Copies of the files that a player reads, which go with it to every process that plays it.

Code is read through the snapshot. Any other file is added when the player opens it, which an audit
hook reports. A library that opens files in C, without Python's help, is not seen.
"""

import hashlib
import os
import shutil
import sys
import sysconfig
import tempfile
import weakref
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, fields
from functools import cache, lru_cache
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import Any, Self

from ..engine.folders import OwnFolder, Visit
from ..engine.scopes import open_scopes

# A larger file is not held in memory, nor sent with every task.
MOST_HELD = 4 << 20
_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
_SYSTEM = ("/proc", "/sys", "/etc", "/usr", "/bin", "/System", "/Library", sys.prefix)


@lru_cache(4096)  # It is asked of every frame whenever a plugin opens a file.
def is_installed(path: str | Path) -> bool:
    """Whether a path is in Python's own library, or among the installed packages."""
    packages = {"site-packages", "dist-packages"} & set(Path(path).parts)
    return bool(packages) or Path(path).is_relative_to(_STANDARD_LIBRARY)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _text_digest(content: bytes) -> str:
    """Line endings do not count in text, since git changes them from one system to another."""
    return digest(content if b"\0" in content else content.replace(b"\r\n", b"\n"))


def file_digest(file: Path) -> str | None:
    """None if it cannot be read."""
    with suppress(OSError), file.open("rb") as opened:
        if file.stat().st_size <= MOST_HELD:
            return _text_digest(opened.read())
        return hashlib.file_digest(opened, "sha256").hexdigest()[:32]
    return None


@dataclass
class Snapshot:
    """All paths are those of the machine that began the run; `location` gives this machine's."""

    folder: Path = field(default_factory=Path.cwd)  # the current one when the player was entered
    contents: dict[Path, bytes] = field(default_factory=dict)
    # Each file as this process last found it. None is for one that is missing from `root`.
    digests: dict[Path, str | None] = field(default_factory=dict)
    data: set[Path] = field(default_factory=set)  # the files that the player itself opened
    # By plugin file, the folders that it adds to `sys.path`.
    import_paths: dict[Path, list[Path]] = field(default_factory=dict)
    # A stored run names each file relative to one of these folders, after that folder's prefix.
    bases: dict[str, Path] = field(default_factory=dict)
    # Look-ups are cached, so that they have the same answers in every process.
    _files: dict[str, Path | None] = field(default_factory=dict)
    _folders: dict[Path, bool] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.root: Path | None = None  # a temporary copy of the files, if this disk differs
        self.remove_copy: Callable[[], object] = lambda: None
        self.written: set[Path] = set()
        self._stamps: dict[Path, tuple[int, int]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        # Copies, because another thread may be adding to these.
        held = [getattr(self, one.name) for one in fields(self)]
        return Snapshot, tuple(map(copy, held))

    def add(self, other: Self) -> None:
        """Take on what another snapshot knows and this one does not."""
        for name in "contents", "digests", "import_paths", "_files", "_folders":
            setattr(self, name, getattr(other, name) | getattr(self, name))
        self.data |= other.data
        if self.root:
            self.restore()

    def find(self, path: Path) -> Path | None:
        """The real path of a file, or None if there is no such file."""
        if (name := str(path := self.original(path))) not in self._files:
            self._files[name] = path.resolve() if os.path.isfile(path) else None
        return self._files[name]

    def module(self, folder: Path, name: str) -> Path | None:
        """What importing `name` from a folder runs, or a bare folder of that name."""
        files = [folder / f"{name}{suffix}" for suffix in (".py", *EXTENSION_SUFFIXES)]
        for file in folder / name / "__init__.py", *files:
            if self.find(file):
                return file
        if (bare := folder / name) not in self._folders:
            self._folders[bare] = os.path.isdir(bare)
        return bare if self._folders[bare] else None

    def read(self, file: Path) -> bytes:
        """A file's content when it was first read."""
        if file not in self.contents:
            self.contents[file] = file.read_bytes()
            self.digests[file] = _text_digest(self.contents[file])
        return self.contents[file]

    def opened(self, path: Path, for_writing: bool = False) -> None:
        """Record that the player opens a file. One that it writes is its output, and no input."""
        if (file := self.original(path)) in self.written or not self.is_input(file):
            return
        if for_writing:
            self.written.add(file)
            self.digests.pop(file, None)
            self.data.discard(file)
            self.contents.pop(file, None)
        elif os.path.isfile(path):
            status = path.stat()
            is_code = file in self.contents and file not in self.data
            if not is_code and self._stamps.get(file) != (status.st_mtime_ns, status.st_size):
                self._stamps[file] = status.st_mtime_ns, status.st_size
                self.data.add(file)
                self.digests[file] = file_digest(path)
                if status.st_size <= MOST_HELD and self.digests[file]:
                    self.contents.setdefault(file, path.read_bytes())
        elif self.root:  # It may be one that was not sent.
            self.digests[file] = None

    def home_of(self, file: Path) -> Path | None:
        """The plugin's folder, or the current one, if it holds a file."""
        homes = [*(plugin.parent for plugin in self.import_paths), self.folder]
        return next((one for one in homes if one.name and file.is_relative_to(one)), None)

    def is_input(self, file: Path) -> bool:
        """False for the files of the system and of libraries, and for their settings and caches."""
        home = self.home_of(file) or Path(file.anchor)
        system = any(file.is_relative_to(top) and not home.is_relative_to(top) for top in _SYSTEM)
        folders = file.relative_to(home).parts[:-1]
        hidden = any(name.startswith(".") or name == "__pycache__" for name in folders)
        return not (system or hidden or is_installed(file))

    def fix_bases(self) -> None:
        homes = dict.fromkeys(plugin.parent for plugin in self.import_paths)
        self.bases = {f"({k})/" if k > 1 else "": one for k, one in enumerate(homes, 1)}
        self.bases |= {"./": self.folder, "~/": Path(os.path.expanduser("~"))}

    def name(self, file: Path) -> str:
        """What a stored run calls a file. It shows no folder above the user's own."""
        for prefix, base in self.bases.items():
            if base.name and file.is_relative_to(base):
                return prefix + file.relative_to(base).as_posix()
        return f"({digest(bytes(file.parent))[:8]})/{file.name}"

    def named(self, name: str) -> Path | None:
        """The file that has such a name, if it can be told."""
        files = (base / name.removeprefix(prefix) for prefix, base in self.bases.items())
        return next((one for one in files if self.name(one) == name and one.is_file()), None)

    def restore(self) -> None:
        """In a worker whose disk lacks the files as they were, write them to a temporary folder."""
        if not self.root:
            present = all(map(os.path.isfile, self.contents.keys() | self.data))
            held = self.data & self.contents.keys()
            if present and all(file_digest(file) == self.digests.get(file) for file in held):
                return
            self.root = Path(tempfile.mkdtemp(prefix="criblab-files-")).resolve()
            self.remove_copy = weakref.finalize(self, shutil.rmtree, self.root, True)
            self.root.joinpath(*self.folder.parts[1:]).mkdir(parents=True, exist_ok=True)
        for file in self.contents.keys() | filter(os.path.isfile, self.data):
            if not (moved := self.root.joinpath(*file.parts[1:])).exists():
                moved.parent.mkdir(parents=True, exist_ok=True)
                moved.write_bytes(
                    self.contents[file] if file in self.contents else file.read_bytes()
                )
                moved.chmod(0o700)  # It may be a program.

    def location(self, file: Path) -> Path:
        moved = self.root and self.root.joinpath(*file.parts[1:])
        return moved if moved and moved.exists() else file

    def original(self, path: Path) -> Path:
        """The reverse of `location`."""
        if self.root and path.is_relative_to(self.root):
            return self.folder.anchor / path.relative_to(self.root)
        return path


class WatchedFolder(OwnFolder):
    """During a visit, the files that the plugin opens are added to its snapshot."""

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(str(snapshot.location(snapshot.folder)))
        self.snapshot = snapshot


@cache
def watch_files() -> None:
    """An audit hook cannot be removed and slows the process a little, so only a plugin adds it."""
    sys.addaudithook(_audit)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in ("open", "ctypes.dlopen", "subprocess.Popen"):
        return
    visited = [scope.folder for scope in open_scopes() if isinstance(scope, Visit)]
    watched = [one for one in visited if isinstance(one, WatchedFolder)]
    if not (watched and _is_users_call()):
        return
    snapshot, folder, names = watched[0].snapshot, "", arguments[:1]
    if event == "subprocess.Popen":
        _, words, folder, _ = arguments
        names = [word.strip('"') for word in words.split()] if isinstance(words, str) else words
    with suppress(OSError, TypeError, ValueError):  # It may be a number, or no name at all.
        paths = [Path(os.path.abspath(Path(folder or "", os.fsdecode(name)))) for name in names]
        if event == "subprocess.Popen":  # Only its program or script: a later word may be a log.
            files = {snapshot.original(one): one for one in paths if os.path.isfile(one)}
            paths = [
                files[one] for one in files if snapshot.home_of(one) and snapshot.is_input(one)
            ]
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_CREAT)
        for path in paths[:1]:
            snapshot.opened(path, bool(writes))


def _is_users_call() -> bool:
    """Whether the user's code asked for the file, and not criblab or an import under way."""
    frame = sys._getframe(2)
    while frame:
        module, file = str(frame.f_globals.get("__name__")), frame.f_code.co_filename
        if module.startswith(("criblab.", "importlib._bootstrap", "linecache")):
            return False
        if not (file.startswith("<frozen") or is_installed(file)):
            return True
        frame = frame.f_back
    return False
