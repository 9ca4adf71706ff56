"""A player's files as they were when its run began, which every process then plays from."""

import os
import time
from dataclasses import dataclass, field, replace
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import Self

from ..game.errors import InputError


@dataclass
class Snapshot:
    """Asks the disk each question once, and goes with the player to wherever it is loaded."""

    code: dict[Path, bytes] = field(default_factory=dict)
    data: set[Path] = field(default_factory=set)  # The other files that the code names.
    # By plugin file, the folders that it adds to `sys.path`.
    import_paths: dict[Path, list[Path]] = field(default_factory=dict)
    # For each module that the user's own program imported, its constants as they are there.
    imported: dict[Path, dict[str, object]] = field(default_factory=dict)
    began: float | None = None  # When the player had loaded.
    root: Path | None = None  # Where the files have been written, on a machine that lacks them.
    _files: dict[str, Path | None] = field(default_factory=dict)
    _folders: dict[Path, bool] = field(default_factory=dict)

    def find(self, path: Path) -> Path | None:
        """The real path of a file, or None if there is no such file."""
        if (name := str(path)) not in self._files:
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
        if file not in self.code:
            content = file.read_bytes()
            if self.began and self.began < file.stat().st_mtime <= time.time():
                raise InputError(
                    f"{file} was saved after the run began. Its name is not written out in the "
                    "player's code, so the run kept no copy of it"
                )
            self.code[file] = content
        return self.code[file]

    def add(self, other: Self) -> None:
        """Take on what another snapshot knows and this one does not."""
        for name in "code", "import_paths", "imported", "_files", "_folders":
            setattr(self, name, getattr(other, name) | getattr(self, name))
        self.data |= other.data

    def copy(self) -> Self:
        """One that stays as it is while this one grows."""
        copied = replace(self, data=set())
        copied.add(self)
        return copied

    def location(self, file: Path) -> Path:
        """Where a file is on this machine."""
        moved = self.root and self.root.joinpath(*file.parts[1:])
        return moved if moved and moved.exists() else file

    def write(self, root: Path, data: dict[Path, bytes]) -> None:
        """Put the files under `root`, where code that opens them by `__file__` finds them."""
        self.root = root
        for file, content in (data | self.code).items():
            moved = root.joinpath(*file.parts[1:])
            moved.parent.mkdir(parents=True, exist_ok=True)
            moved.write_bytes(content)
            self._files[str(moved)] = file
