"""Importing a plugin file and its own modules from a snapshot, isolated from other plugins.

Each time a file is loaded it gets modules of its own, and an `__import__` that serves them. So two
plugins called `strategy.py` can each have their own `helpers.py`, two entrants from one file share
nothing, and a plugin's name shadows nothing.
"""

import builtins
import hashlib
import importlib
import io
import linecache
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import decode_source, module_from_spec, resolve_name, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from ..game.errors import InputError
from .imports import ImportPath, is_bare_folder, package_folder, usual_origin
from .snapshots import is_installed

PREFIX = "_criblab_plugin_"

# Loading changes `sys.path` and `sys.modules`, and a cluster's workers may have several threads.
LOADING = threading.RLock()
# Folders that plugins have put on `sys.path`: one that finds its folder there may not add it again.
added_to_path: set[str] = set()


class _SnapshotLoader(SourceFileLoader):
    """Runs the source that it is given, whatever the file or its .pyc holds by now."""

    def __init__(self, name: str, path: str, source: bytes) -> None:
        super().__init__(name, path)
        self.source = source

    def get_code(self, fullname: str) -> CodeType:
        try:
            text = decode_source(self.source)
        except (SyntaxError, UnicodeDecodeError):
            name = Path(self.path).name
            raise InputError(f"Python cannot read {name} as text: save it as UTF-8.") from None
        # Error messages and the worth form's compiler read the text that was run.
        lines = io.StringIO(text).readlines()
        linecache.cache[self.path] = len(text), None, lines, self.path
        return compile(text, self.path, "exec", dont_inherit=True)


class Importer:
    """The modules of one loaded copy of a plugin."""

    def __init__(self, path: ImportPath) -> None:
        self._path, self._snapshot = path, path.snapshot
        # Named after the file, not counted, so that a plugin's own numba cache finds it again.
        self._package = PREFIX + hashlib.sha256(bytes(path.file)).hexdigest()[:12]
        self._modules: dict[Path, ModuleType] = {}
        self._files: dict[str, Path] = {}  # By the names of the modules.
        self._answers: dict[Any, ModuleType | None] = {}
        self._aliases: dict[str, ModuleType] = {}
        self._usual_path: set[str] | None = None  # It is set only while the plugin loads.
        self._lock = threading.RLock()
        self._builtins = vars(builtins) | {"__import__": self._import}
        self._importlib = ModuleType("importlib")
        vars(self._importlib).update(
            import_module=self._import_module, __getattr__=lambda name: getattr(importlib, name)
        )

    def run(self) -> ModuleType:
        """Run the plugin's file, after its packages if it imports from them."""
        path = self._path
        if path.file not in self._snapshot.import_paths:
            path.read_code()
        sys.modules[self._package] = self._module(path.file.parent)
        packages = path.packages(path.file.parent)
        if path.folders == [path.file.parent]:
            packages = [file for file in packages if file in self._snapshot.contents]
        return self._chain([*packages, path.file])[-1]

    @contextmanager
    def loading(self) -> Iterator[None]:
        """While it loads, libraries can import its modules too, as `pickle.load` must."""
        folder, finder = str(self._snapshot.location(self._path.folders[0])), _Aliases(self)
        with LOADING:
            self._usual_path = {*sys.path} - added_to_path
            sys.path.append(folder)
            sys.meta_path.insert(0, finder)
            try:
                yield
            finally:
                sys.meta_path.remove(finder)
                with suppress(ValueError):
                    del sys.path[-1 - sys.path[::-1].index(folder)]
                added_to_path.update({*sys.path} - self._usual_path)
                self._usual_path = None
                for name, module in self._aliases.items():
                    if sys.modules.get(name) is module:
                        del sys.modules[name]

    def alias(self, name: str) -> ModuleType | None:
        """The plugin's module of this name, unless an installed package has the name too."""
        files = [] if name.startswith(PREFIX) else self._path.modules(name, self._path.file)
        if not files or None in files:
            return None
        if (other := usual_origin(name.partition(".")[0])) and is_installed(other):
            return None
        self._aliases[name] = self._chain(files)[-1]
        return self._aliases[name]

    def _follow_sys_path(self) -> None:
        """Treat modules in nearby folders that the plugin adds to `sys.path` as its own."""
        file = self._path.file
        known, near = self._snapshot.import_paths[file], file.parent.parent
        entries = [one for one in sys.path if one not in (self._usual_path or sys.path)]
        folders = [Path(os.path.abspath(entry)) for entry in entries]
        new = [
            folder
            for folder in dict.fromkeys(folders)
            if folder not in (*known, *self._path.folders)
            and (folder.is_relative_to(near) or file.is_relative_to(folder))
            and not (is_installed(folder) or any(folder.glob("*.dist-info")))
        ]
        if new:
            ordered = sorted(known + new, key=lambda folder: not folder.is_relative_to(file.parent))
            self._snapshot.import_paths[file] = ordered
            self._path.read_code()

    def _name(self, file: Path) -> str:
        stem = file.stem if file == self._path.file else file.name.partition(".")[0]
        target = package_folder(file) or file.with_name(stem)
        home = self._path.file.parent
        shared = next((one for one in (home, *home.parents) if target.is_relative_to(one)), None)
        below = target.relative_to(shared).parts if shared else target.parts[1:]
        above = ["_"] * (len(home.parts) - len(shared.parts)) if shared else []
        return ".".join([self._package, *above, *(part.replace(".", "_") for part in below)])

    def _module(self, file: Path) -> ModuleType:
        if file in self._modules:
            return self._modules[file]
        is_plugin = file == self._path.file
        name, location = self._name(file), str(self._snapshot.location(file))
        if file.suffix == ".py" or is_plugin:
            loader = _SnapshotLoader(name, location, self._snapshot.read(file))
            spec = spec_from_file_location(name, location, loader=loader)
        elif is_bare_folder(file):
            spec = ModuleSpec(name, None, is_package=True)
            spec.submodule_search_locations = [location]
        else:
            spec = spec_from_file_location(name, location)
        assert spec is not None
        # Dataclasses, pickle and numba look a module up by name, and find the latest copy.
        module = self._modules[file] = sys.modules[name] = module_from_spec(spec)
        vars(module)["__builtins__"], self._files[name] = self._builtins, file
        try:
            if spec.loader:
                spec.loader.exec_module(module)
        except BaseException:
            del self._modules[file]
            raise
        if self._usual_path is not None:
            self._follow_sys_path()
        return module

    def _chain(self, files: Sequence[Path | None]) -> list[ModuleType]:
        """Load each of some modules, and make it an attribute of the package before it."""
        modules: list[ModuleType] = []
        for file in dict.fromkeys(filter(None, files)):
            is_new, module = file not in self._modules, self._module(file)
            name = file.parent.name if file.name == "__init__.py" else file.name.partition(".")[0]
            if modules and (is_new or name not in vars(modules[-1])):
                setattr(modules[-1], name, module)
            modules.append(module)
        return modules

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        loading = self._usual_path is not None
        # C code, such as pickle's, passes an empty list and then looks in `sys.modules`.
        if loading and fromlist == []:
            return builtins.__import__(name, globals, locals, fromlist, level)
        importer, members = globals["__name__"] if level else "", tuple(fromlist or ())
        if loading or (name, importer, members, level) not in self._answers:
            with self._lock:
                found = self._own(name, self._files.get(importer, self._path.file), members, level)
            self._answers[name, importer, members, level] = found
        module = self._answers[name, importer, members, level]
        module = module or builtins.__import__(name, globals, locals, fromlist, level)
        return self._importlib if module is importlib and "*" not in members else module

    def _own(
        self, name: str, importer: Path, members: tuple[str, ...], level: int
    ) -> ModuleType | None:
        if self._usual_path is not None:
            self._follow_sys_path()
        if not (files := self._path.modules(name, importer, level)):
            return None
        modules = self._chain(files)
        if None in files:
            missing = "." * level + name
            raise ModuleNotFoundError(f"No module named {missing!r}", name=missing)
        module = modules[-1]
        for member in getattr(module, "__all__", ()) if "*" in members else members:
            if member not in vars(module):
                self._chain([files[-1], self._path.submodule(files[-1], member)])
        return module if members else modules[0]

    def _import_module(self, name: str, package: str | None = None) -> ModuleType:
        """`importlib.import_module`, as the plugin sees it."""
        name, importer, level = resolve_name(name, package), self._path.file, 0
        if name.startswith(f"{self._package}."):
            parts = name.split(".")[1:]
            name, level = ".".join(part for part in parts if part != "_"), 1 + parts.count("_")
        with self._lock:
            return self._own(name, importer, ("__name__",), level) or importlib.import_module(name)


class _Aliases:
    """A finder and loader that gives an Importer's modules under their plain names."""

    def __init__(self, importer: Importer) -> None:
        self.importer = importer

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        module, loader = self.importer.alias(name), self
        return module and ModuleSpec(name, loader, loader_state=module)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: Any) -> None:
        sys.modules[module.__name__] = module.__spec__.loader_state
