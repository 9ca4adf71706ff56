"""A player that is an object goes to workers with the names of its modules, which they import.

Where those are the user's own files, a worker runs them from the snapshot and not from the disk.
"""

import ast
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from ..game.text_files import decode
from .dependencies import Import, imported_files, read_plugin
from .files import SnapshotLoader
from .imports import ImportPath, is_installed
from .settings import code_parts, inner_code
from .snapshots import Snapshot


def read_imports(names: Iterable[str], folder: Path, snapshot: Snapshot) -> None:
    """Add to the snapshot those of some modules that are the user's own, and what they import."""
    folders = [Path(one).absolute() for one in sys.path if not is_installed(one or ".")]
    path = ImportPath(snapshot, folder / "__main__.py", folders)
    read_plugin(path, dict.fromkeys(imported_files(path, path.file, map(Import, names))))


def note_imported(snapshot: Snapshot) -> list[Path]:
    """Note the constants of the snapshot's modules in this process. Return those edited since."""
    edited = []
    for module in list(sys.modules.values()):
        loader = getattr(module, "__dict__", {}).get("__loader__")
        if type(loader) is not SourceFileLoader or module.__name__ == "__main__":
            continue
        if (file := Path(loader.path)) not in snapshot.code:
            continue
        try:
            tree = ast.parse(decode(snapshot.code[file]))
            compiled = compile(tree, file, "exec", dont_inherit=True)
        except (SyntaxError, ValueError):
            edited.append(file)
            continue
        written = [code_parts(code) for code in inner_code(compiled)]
        if any(code_parts(code) not in written for code in _running(module, loader.path)):
            edited.append(file)
        snapshot.imported[file] = _constants(tree, module)
    return edited


def _running(module: ModuleType, file: str) -> Iterator[CodeType]:
    values = list(vars(module).values())
    values += [one for kind in values if isinstance(kind, type) for one in vars(kind).values()]
    functions = (value for value in values if type(value) is FunctionType)
    return (one.__code__ for one in functions if one.__code__.co_filename == file)


def _constants(tree: ast.Module, module: ModuleType) -> dict[str, object]:
    """The values now of names that the file sets once to a plain value, as in `PANIC = 100`."""
    names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    stores = Counter(name.id for name in names if isinstance(name.ctx, ast.Store))
    found = {}
    for statement in tree.body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                now = vars(module).get(name, ...)
                plain = isinstance(value, ast.Constant | ast.UnaryOp) and stores[name] == 1
                if plain and type(now) in (bool, int, float, str, type(None)):
                    found[name] = now
    return found


class _Loader(SnapshotLoader):
    snapshot: Snapshot

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        vars(module).update(self.snapshot.imported.get(Path(self.path), {}))


class SnapshotFinder:
    """While it is installed, Python's own `import` runs a snapshot's files from the snapshot."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot, self._served = snapshot, []

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path)
        if not (spec and spec.origin and Path(spec.origin) in self.snapshot.code):
            return None
        spec.loader = _Loader(name, spec.origin, self.snapshot.code[Path(spec.origin)])
        spec.loader.snapshot = self.snapshot
        self._served.append(name)
        return spec

    def install(self) -> None:
        if self.snapshot.code:
            sys.meta_path.insert(sys.meta_path.index(PathFinder), self)

    def remove(self) -> None:
        """A cluster's worker outlives the run, and the next one may bring other code."""
        if self in sys.meta_path:
            sys.meta_path.remove(self)
        for name in self._served:
            sys.modules.pop(name, None)
