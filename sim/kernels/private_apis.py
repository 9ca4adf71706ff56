"""All that criblab takes from outside a library's public interface.

What numba documents for extensions, such as `cgutils` and its events, counts as public.
tests/sim/kernels/test_private_apis.py fails if a library changes any of it.
"""

import pickle
from pathlib import Path
from typing import Any

import numba
import xxhash
from numba.core import caching, compiler, config, registry, serialize
from numba.core.runtime.nrt import rtsys
from numba.extending import is_jitted

from .cache import folder_for, read_entry, write_entry


class _KernelCache(caching.NullCache):
    """numba's own cache misses an edit to a callee, and trusts a damaged file."""

    def __init__(self, function: Any) -> None:
        self._function = function

    def _path(self, signature: Any, codegen: Any) -> Path:
        bounds = vars(config)["BOUNDSCHECK"]
        key = repr((signature, codegen.magic_tuple(), numba.__version__, bounds))
        name = f"{self._function.__name__}-{xxhash.xxh3_64_hexdigest(key.encode())}.nbc"
        return folder_for(self._function) / name

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        ready_numba()
        if content := read_entry(self._path(sig, target_context.codegen())):
            return compiler.CompileResult._rebuild(target_context, *pickle.loads(content))
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        if not cres.library.has_dynamic_globals:
            write_entry(self._path(sig, cres.codegen), serialize.dumps(cres._reduce()))


def use_our_cache(dispatcher: Any) -> None:
    """Keep what numba compiles for a function in criblab's cache."""
    if is_jitted(dispatcher):  # It is plain Python under NUMBA_DISABLE_JIT.
        vars(dispatcher)["_cache"] = _KernelCache(dispatcher)


class _InterruptibleDispatcher(registry.CPUDispatcher):
    def __call__(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super().__call__(*arguments, **options)
        except SystemError as error:
            cause: BaseException | None = error
            while isinstance(cause, SystemError):
                cause = cause.__cause__
            raise cause or error from None


def pass_on_interrupts(dispatcher: Any) -> None:
    """Let Ctrl-C or a time limit, during a kernel that returns a tuple, raise its own error.

    Python handles the signal while numba wraps the first array. In a tuple numba misses that
    error, and Python then buries it under a SystemError.
    """
    if is_jitted(dispatcher):
        dispatcher.__class__ = _InterruptibleDispatcher


def ready_numba() -> None:
    """Start numba's runtime, which is all that cached kernels need.

    numba's own cache loads the whole compiler as well, which takes several times as long.
    """
    context: Any = registry.cpu_target.target_context
    rtsys.initialize(context)
