"""Which of the user's own files an `import` in a plugin means."""

import sys
import sysconfig
from collections.abc import Iterator, Sequence
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from .snapshots import Snapshot

_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))


def is_installed(path: str | Path) -> bool:
    """Whether a path is in Python's own library, or among the installed packages."""
    packages = {"site-packages", "dist-packages"} & set(Path(path).parts)
    return bool(packages) or Path(path).is_relative_to(_STANDARD_LIBRARY)


def usual_origin(name: str) -> str | None:
    """The file that Python's own `import` would run for a top-level name."""
    finders = (one for one in sys.meta_path if not one.__module__.startswith("criblab."))
    specs = (finder.find_spec(name, None) for finder in finders if hasattr(finder, "find_spec"))
    return next((spec.origin for spec in specs if spec and spec.origin), None)


def is_bare_folder(module: Path) -> bool:
    return not module.name.lower().endswith((".py", *EXTENSION_SUFFIXES))


def package_folder(module: Path) -> Path | None:
    """The folder of a module's submodules, if it is a package."""
    if module.name == "__init__.py":
        return module.parent
    return module if is_bare_folder(module) else None


class ImportPath:
    """The folders in which one plugin file looks for modules, before it looks in Python's."""

    def __init__(self, snapshot: Snapshot, file: Path, folders: Sequence[Path]) -> None:
        self.snapshot, self.file, self.folders = snapshot, file, folders

    def packages(self, folder: Path) -> list[Path]:
        """The `__init__.py` of a folder and of the packages that hold it, outermost first."""
        found: list[Path] = []
        while folder.name and self.snapshot.find(folder / "__init__.py"):
            found.insert(0, folder / "__init__.py")
            folder = folder.parent
        return found

    def modules(self, name: str, importer: Path, level: int = 0) -> list[Path | None]:
        """The files that importing `a.b.c` runs, in order, with None for a part that is missing.

        The list is empty if the name is not one of the user's own.
        """
        parts = name.split(".") if name else []
        if level:
            folder = importer.parents[min(level, len(importer.parents)) - 1]
            return self._within([*self.packages(folder)] or [folder], parts)
        found = [self._within([top], parts[1:]) for top in self._candidates(parts[0])]
        return next((one for one in found if one[-1]), found[0] if found else [])

    def submodule(self, package: Path | None, name: str) -> Path | None:
        folder = package and package_folder(package)
        return folder and self.snapshot.module(folder, name)

    def _within(self, found: list[Path | None], parts: Sequence[str]) -> list[Path | None]:
        for part in parts:
            found.append(self.submodule(found[-1], part))
        return found

    def _candidates(self, name: str) -> Iterator[Path]:
        if name in sys.stdlib_module_names or name == "criblab":
            return
        named = [folder.parent for folder in self.file.parents if folder.name == name]
        beside_package = [top.parents[1] for top in self.packages(self.file.parent)[:1]]
        added = self.snapshot.import_paths.get(self.file, [])
        for folder in dict.fromkeys([*self.folders, *named, *beside_package, *added]):
            if not (module := self.snapshot.module(folder, name)):
                continue
            # A file beside the plugin comes before all else. As in Python, a bare folder is last.
            bare = is_bare_folder(module)
            if not bare and folder in self.folders and module != self.file:
                yield module
                continue
            if not ((other := usual_origin(name)) and (bare or is_installed(other))):
                yield module
