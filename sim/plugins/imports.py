"""Which of the user's own files an `import` in a plugin means."""

import ast
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from ..game.errors import InputError
from .snapshots import Snapshot, is_installed
from .specs import Spec, read_spec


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

    def read_code(self) -> None:
        """Add the plugin's file to the snapshot, with all that it may import or ask later on."""
        self.snapshot.import_paths.setdefault(self.file, [])
        found = [self.file]
        for file in found:
            content = self.snapshot.read(file)
            with suppress(SyntaxError, ValueError):  # Running the file reports it.
                for node in ast.walk(ast.parse(content)):
                    found += [one for one in self._files_in(node, file) if one not in found]

    def _files_in(self, node: ast.AST, importer: Path) -> list[Path]:
        modules: list[Path | None] = []
        match node:
            case ast.Import(names):
                modules = [one for alias in names for one in self.modules(alias.name, importer)]
            case ast.ImportFrom(module, names, level):
                modules = self.modules(module or "", importer, level)
                modules += [self.submodule(modules[-1], one.name) for one in names if modules]
            case ast.Call(ast.Attribute(attr="ask"), [ast.Constant(str(text)), *_]):
                with suppress(InputError):
                    for spec in read_spec(text, self.file.parent, self.snapshot):
                        path = import_path_of(spec, self.file.parent, self.snapshot)
                        if path and path.file not in self.snapshot.import_paths:
                            path.read_code()
        return [one for one in modules if one and not is_bare_folder(one)]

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


def import_path_of(spec: Spec, folder: Path, snapshot: Snapshot) -> ImportPath | None:
    """For a file, or a module in the user's folder. None for anything that is installed."""
    if spec.path:
        return ImportPath(snapshot, spec.path, [spec.path.parent])
    if not (spec.attribute or "." in spec.source):
        return None
    # An empty list of folders lets an installed package of the same name come first.
    top = spec.source.partition(".")[0]
    path = ImportPath(snapshot, folder / top / "__init__.py", [])
    modules = path.modules(spec.source, path.file)
    if not (modules and modules[0] and modules[0].is_relative_to(folder)):
        return None
    if not modules[-1] or is_bare_folder(modules[-1]):
        raise InputError(f"There is no module {spec.source} in {folder}.")
    return ImportPath(snapshot, modules[-1], [folder])
