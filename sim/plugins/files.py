"""Running a plugin file, with the files beside it, apart from every other plugin.

Each file gets a private package whose path is its folder, and an `__import__` that looks there
first. So two plugins called `strategy.py` can each have their own `helpers.py`, a plugin's name
shadows nothing, and an edit is always seen.
"""

import ast
import builtins
import hashlib
import io
import linecache
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from ..game.text_files import decode

_PREFIX = "_criblab_plugin_"


def _sibling(path: Path, module: str) -> Path | None:
    """The file or folder beside a plugin that `import module` means, if there is one."""
    name = module.partition(".")[0]
    if name in sys.stdlib_module_names or name in ("criblab", path.stem):
        return None
    folder, file = path.parent / name, path.parent / f"{name}.py"
    if (folder / "__init__.py").is_file():
        return folder
    if file.is_file():
        return file
    # As in Python, a bare folder counts only when nothing installed has its name.
    installed = PathFinder.find_spec(name) if folder.is_dir() else None
    return folder if folder.is_dir() and not (installed and installed.origin) else None


def source_files(path: Path) -> list[Path]:
    """A plugin file and the files beside it that it imports, however indirectly."""
    found = [path]
    for source in found:
        names = []
        with suppress(SyntaxError, ValueError):
            for node in ast.walk(ast.parse(decode(source.read_bytes()))):
                if isinstance(node, ast.ImportFrom) and node.module:
                    names.append(node.module)
                elif isinstance(node, ast.Import | ast.ImportFrom):
                    names += [alias.name for alias in node.names]
        for sibling in filter(None, (_sibling(path, name) for name in names)):
            files = sorted(sibling.rglob("*.py")) if sibling.is_dir() else [sibling]
            found += [file for file in files if file not in found]
    return found


class _Loader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        # Never from a .pyc, which misses an edit made within the same second.
        text = decode(self.get_data(self.path))
        # Error messages and the worth form's compiler read the text that was run.
        lines = io.StringIO(text, newline=None).readlines()
        linecache.cache[self.path] = len(text), None, lines, self.path
        return compile(text, self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        package = sys.modules[module.__name__.partition(".")[0]]
        vars(module)["__builtins__"] = package.private_builtins
        super().exec_module(module)


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.startswith(_PREFIX) else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path)
        return spec


def _private_package(path: Path) -> str:
    # Named after the file, not counted, so that a plugin's own numba cache finds it again.
    package = _PREFIX + hashlib.sha256(bytes(path)).hexdigest()[:12]
    siblings: dict[str, bool] = {}

    def import_sibling_first(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        if level == 0 and name not in siblings:
            siblings[name] = _sibling(path, name) is not None
        if level or not siblings[name]:
            return builtins.__import__(name, globals, locals, fromlist, level)
        module = builtins.__import__(f"{package}.{name}", globals, locals, fromlist)
        return module if fromlist else sys.modules[f"{package}.{name.partition('.')[0]}"]

    for name in [name for name in sys.modules if name.startswith(package)]:
        del sys.modules[name]
    module = sys.modules[package] = ModuleType(package)
    module.__path__ = [str(path.parent)]
    vars(module)["private_builtins"] = vars(builtins) | {"__import__": import_sibling_first}
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)
    PathFinder.invalidate_caches()
    return package


def run_file(path: Path) -> ModuleType:
    """Run a plugin file afresh."""
    name = f"{_private_package(path)}.{path.stem.replace('.', '_')}"
    spec = spec_from_file_location(name, path, loader=(loader := _Loader(name, str(path))))
    assert spec is not None
    module = sys.modules[name] = module_from_spec(spec)
    # For the ways round `import`, such as unpickling a model whose class is in a sibling.
    sys.path.append(folder := str(path.parent))
    try:
        loader.exec_module(module)
    finally:
        sys.path.reverse()
        with suppress(ValueError):
            sys.path.remove(folder)
        sys.path.reverse()
    return module
