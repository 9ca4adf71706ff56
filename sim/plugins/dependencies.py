"""Reading, before any of it runs, all the code that a player may come to need."""

import ast
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ..game.errors import InputError
from ..game.text_files import decode
from .imports import ImportPath, is_bare_folder, package_folder
from .snapshots import Snapshot
from .specs import Spec, read_spec

_MAY_NAME_A_PLAYER = re.compile(r"(?i).{0,300}\.py\b.{0,300}|\w[\w.]*[.:]\w+(\(.*\))?(\+.*)?")


class Import(NamedTuple):
    name: str
    members: tuple[str, ...] = ()
    level: int = 0


@lru_cache(maxsize=256)
def _mentions(source: bytes) -> tuple[list[Import], list[str]]:
    """A file's imports, wherever they stand, and all its text in quotes."""
    imports, quoted = [], []
    with suppress(SyntaxError, ValueError):  # Running the file reports it.
        for node in ast.walk(ast.parse(decode(source))):
            match node:
                case ast.Import(names):
                    imports += [Import(alias.name) for alias in names]
                case ast.ImportFrom(module, names, level):
                    imports.append(Import(module or "", tuple(one.name for one in names), level))
                case ast.Call(
                    ast.Attribute(attr=call) | ast.Name(call), [ast.Constant(str(name)), *_]
                ):
                    if call in ("import_module", "__import__") and (bare := name.lstrip(".")):
                        imports.append(Import(bare, (), len(name) - len(bare)))
                case ast.Constant(str(text)):
                    quoted.append(text)
    return imports, list(dict.fromkeys(quoted))


def _package_files(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = [] if "pyvenv.cfg" in files else filter(str.isidentifier, folders)
        yield from (Path(parent, file) for file in files if file.endswith(".py"))


def imported_files(path: ImportPath, importer: Path, imports: Iterable[Import]) -> Iterator[Path]:
    """A package counts whole, since it may load its parts by name, unless it holds the plugin."""
    for name, members, level in imports:
        modules = path.modules(name, importer, level)
        modules += [path.submodule(modules[-1], member) for member in members if modules]
        for module in filter(None, modules):
            if not is_bare_folder(module):
                yield module
            if (folder := package_folder(module)) and not path.file.is_relative_to(folder):
                yield from filter(path.snapshot.find, _package_files(folder))


def import_path_of(spec: Spec, folder: Path, snapshot: Snapshot) -> ImportPath | None:
    """For a file, or a module in the user's folder. None for anything that is installed."""
    if spec.path:
        return ImportPath(snapshot, spec.path, [spec.path.parent])
    if not (spec.attribute or "." in spec.source):
        return None
    # With no folders of its own, it gives way to installed packages.
    top = spec.source.partition(".")[0]
    path = ImportPath(snapshot, folder / top / "__init__.py", [])
    modules = path.modules(spec.source, path.file)
    if not (modules and modules[0] and modules[0].is_relative_to(folder)):
        return None
    if not modules[-1] or is_bare_folder(modules[-1]):
        raise InputError(f"There is no module {spec.source} in {folder}.")
    return ImportPath(snapshot, modules[-1], [folder])


def read_plugin(path: ImportPath, files: Iterable[Path] | None = None) -> None:
    """Add to the snapshot a plugin file, what it imports, and the files that those name."""
    snapshot, found = path.snapshot, [path.file] if files is None else list(files)
    snapshot.import_paths.setdefault(path.file, [])
    for file in found:
        if file.suffix != ".py" and file != path.file:  # It is a compiled extension.
            snapshot.data.add(file)
            continue
        imports, quoted = _mentions(snapshot.read(file))
        found += [
            one for one in dict.fromkeys(imported_files(path, file, imports)) if one not in found
        ]
        for folder in dict.fromkeys([file.parent, *path.folders[:1]]):
            read_players_named(quoted, folder, snapshot)
            named = (Path(os.path.normpath(folder / text)) for text in quoted)
            snapshot.data |= {
                one for one in named if one.is_relative_to(folder) and os.path.isfile(one)
            }


def read_players_named(texts: Iterable[str], folder: Path, snapshot: Snapshot) -> None:
    """Add the plugins that some texts name, as `view.ask("other.py")` and `base` do."""
    for text in filter(_MAY_NAME_A_PLAYER.fullmatch, texts):
        with suppress(InputError, OSError):
            for spec in read_spec(text, folder, snapshot):
                path = import_path_of(spec, folder, snapshot)
                if path and path.file.suffix.lower() == ".py":
                    if path.file not in snapshot.import_paths:
                        read_plugin(path)
                    read_players_named(texts_in(spec), path.file.parent, snapshot)


def texts_in(spec: Spec) -> list[str]:
    return _mentions(repr((spec.arguments, spec.parameters)).encode())[1]
