"""A digest of a function that changes whenever its result could, which is what keys the cache.

It covers the function's bytecode and every global that it can reach within its own package:
functions, classes and constants. Comments, docstrings and the place of the install play no part.
An import inside a function is not followed, so cached code imports at the top of its module.
"""

import inspect
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property, partial
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
import xxhash

_COSMETIC = ("__doc__", "__annotations__", "__firstlineno__")
# How a result is kept has no bearing on what it is.
_CACHE = f"{__package__}.cache."


@cache
def fingerprint(function: Callable[..., Any]) -> str:
    """Sixteen hexadecimal digits, the same in every process."""
    package, digest = function.__module__.partition(".")[0], xxhash.xxh3_64(sys.version.encode())
    waiting: list[Any] = [function]
    # The values are held, so that no other object takes the id of one that was seen.
    seen: dict[int, Any] = {}
    while waiting:
        value = waiting.pop()
        if value is None or isinstance(value, int | float | str | bytes | np.generic):
            digest.update(f"{value!r},".encode())
        elif isinstance(value, np.ndarray) and value.dtype != object:
            digest.update(f"{value.dtype}{value.shape}".encode() + value.tobytes())
        elif isinstance(value, tuple | list):
            waiting += [*value, len(value)]
        elif id(value) not in seen:
            seen[id(value)] = value
            waiting += _parts(value, package)
    return digest.hexdigest()


def _parts(value: Any, package: str) -> list[Any]:
    """What decides how a value behaves. Another package's functions and classes count by name."""
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if isinstance(value, CodeType):
        return [value.co_code, value.co_names, value.co_varnames, value.co_consts]
    if isinstance(value, property):
        return [value.fget]
    if isinstance(value, cached_property):
        return [value.func]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if hasattr(value, "__wrapped__"):  # compiled by numba, cached, or a class's or static method
        return [value.__wrapped__, getattr(value, "targetoptions", None)]
    named = value if isinstance(value, type | FunctionType) else type(value)
    name = f"{named.__module__}.{named.__qualname__}"
    if not name.startswith(f"{package}.") or name.startswith(_CACHE):
        return [name, repr(value) if isinstance(value, range | slice | np.ufunc) else None]
    if isinstance(value, FunctionType):
        return [name, *_function_parts(value, package)]
    if isinstance(value, type):
        members = vars(value).items()
        return [name, value.__bases__, [one for one in members if one[0] not in _COSMETIC]]
    if any(base.__module__.startswith("numba.") for base in type(value).__mro__):
        # A numba type. Its operators are registered, so no function refers to them by name.
        return [inspect.getsource(sys.modules[named.__module__])]
    return [named, getattr(value, "__dict__", None)]


def _function_parts(function: FunctionType, package: str) -> Iterator[Any]:
    code = function.__code__
    constants = [None if one is function.__doc__ else one for one in code.co_consts]
    yield code.replace(co_consts=tuple(constants))
    yield function.__defaults__, function.__kwdefaults__
    yield [cell.cell_contents for cell in function.__closure__ or ()]
    names = list(dict.fromkeys(_names(code)))
    for value in (function.__globals__[name] for name in names if name in function.__globals__):
        if not isinstance(value, ModuleType):
            yield value
        elif value.__name__.startswith(f"{package}."):
            yield [vars(value)[name] for name in names if name in vars(value)]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
