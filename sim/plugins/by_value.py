"""Serializing a player that is a Python object, with the user's own modules as they are now.

A worker that imported those modules would miss whatever the program has since changed in them.
"""

import functools
import io
import linecache
import marshal
import pickle
import sys
from collections.abc import Callable
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import cloudpickle

from .forms import PLUGIN_NAMES
from .settings import is_users, late_imports

_CACHED = type(functools.cache(print))


class _Call(NamedTuple):
    """It is unpickled as the result of the call."""

    function: Callable[..., Any]
    argument: Any

    def __reduce__(self) -> tuple[Any, ...]:
        return self.function, (self.argument,)


class _Pickler(cloudpickle.Pickler):
    def __init__(self, modules: list[ModuleType], imported: dict[int, tuple[str, str]]) -> None:
        super().__init__(file := io.BytesIO())
        self.file, self._imported = file, imported
        self.sources: dict[str, list[str]] = {}
        self.whole: dict[str, ModuleType] = {}  # the modules that are needed as modules
        self._copies = {id(module): _Call(ModuleType, module.__name__) for module in modules}
        for module in modules:  # A module and its functions must go on sharing one namespace.
            self.globals_ref[id(vars(module))] = _Call(vars, self._copies[id(module)])

    def persistent_id(self, obj: Any) -> Any:
        return str(obj) if isinstance(obj, Path) else self._imported.get(id(obj))

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, CodeType):
            self.sources[obj.co_filename] = linecache.getlines(obj.co_filename)
            # cloudpickle would drop the name of the file, by which the source is looked up.
            return marshal.loads, (marshal.dumps(obj),)
        if obj is sys.modules["__main__"]:  # A worker has its own.
            return SimpleNamespace, (), {k: v for k, v in vars(obj).items() if k in PLUGIN_NAMES}
        if id(obj) in self._copies:
            self.whole[obj.__name__] = obj
            left_out = "__builtins__", "__loader__", "__spec__"
            state = {name: value for name, value in vars(obj).items() if name not in left_out}
            return _same, (self._copies[id(obj)],), state
        if type(obj) is _CACHED and is_users(obj.__module__):
            return _cached, (obj.__wrapped__, obj.cache_parameters())
        if isinstance(obj, FunctionType) and is_users(obj.__module__):
            self.whole |= {module.__name__: module for module in late_imports(obj)}
        return super().reducer_override(obj)

    def pickled(self, source: Any) -> bytes:
        self.dump(source)
        sent = 0
        while sent < len(self.whole):
            sent = len(self.whole)
            self.dump(self.whole.copy())
        self.dump({})
        return pickle.dumps((self.sources, self.file.getvalue()))


def _same(value: Any) -> Any:
    return value


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


def _unpicklable(modules: list[ModuleType]) -> dict[int, tuple[str, str]]:
    """Such globals as a lock or a connection, which a worker must get by importing their module."""
    found = {}
    for module in modules:
        values = list(vars(module).items())
        for name, value in values:
            if isinstance(value, type) and value.__module__ == module.__name__ and "." not in name:
                values += [(f"{name}.{key}", one) for key, one in vars(value).items()]
            elif not name.rpartition(".")[2].startswith(("__", "_abc_")):
                try:
                    cloudpickle.dumps(value)
                except Exception:
                    found[id(value)] = module.__name__, name
    return found


def dumps(source: Any) -> bytes:
    modules = [
        module
        for name, module in list(sys.modules.items())
        if type(module) is ModuleType
        and module.__name__ == name != "__main__"
        and str(vars(module).get("__file__")).endswith(".py")
        and is_users(name)
    ]

    def by_value(imported: dict[int, tuple[str, str]]) -> bytes:
        already = cloudpickle.list_registry_pickle_by_value()
        others = [module for module in modules if module.__name__ not in already]
        for module in others:
            cloudpickle.register_pickle_by_value(module)
        try:
            return _Pickler(modules, imported).pickled(source)
        finally:
            for module in others:
                cloudpickle.unregister_pickle_by_value(module)

    try:
        return by_value({})
    except (TypeError, ValueError, pickle.PicklingError):
        return by_value(_unpicklable(modules))


def loads(pickled: bytes, locate: Callable[[Path], Path]) -> tuple[Any, dict[str, ModuleType]]:
    """The player, and the modules that its `import` statements must find in `sys.modules`."""
    sources, content = pickle.loads(pickled)
    for file, lines in sources.items():
        linecache.cache[file] = sum(map(len, lines)), None, lines, file

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, pid: Any) -> Any:
            if isinstance(pid, str):
                return locate(Path(pid))
            return attrgetter(pid[1])(import_module(pid[0]))

    unpickler, modules = Unpickler(io.BytesIO(content)), {}
    source = unpickler.load()
    while more := unpickler.load():
        modules |= more
    return source, modules
