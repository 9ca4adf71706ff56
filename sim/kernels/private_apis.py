"""All that criblab takes from outside a library's public interface.

What numba documents for extensions, such as `cgutils` and its events, counts as public.
tests/sim/kernels/test_private_apis.py fails if a library changes any of it.
"""

import pickle
from pathlib import Path
from typing import Any

import numba
import xxhash
from llvmlite import binding, ir
from numba.core import caching, cgutils, codegen, compiler, config, registry, serialize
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


class _LazyLibrary(codegen.JITCodeLibrary):
    """LLVM code that is optimized and turned into machine code only when its address is needed.

    numba does both for every function that it meets, down to `min` and `np.empty`, though such a
    function is only ever linked into its caller and optimized again there.
    """

    _is_machine_code = False

    def add_llvm_module(self, ll_module: Any) -> None:
        ll_module.data_layout = self._codegen._data_layout
        for function in (one for one in ll_module.functions if not one.is_declaration):
            if ll_module.name.endswith("wrapper"):  # It only converts arguments, once a batch.
                function.add_function_attribute("noinline")
                function.add_function_attribute("optnone")
            else:
                passes, builder = self._codegen._function_pass_manager()
                passes.run(function, builder)
        self._final_module.link_in(ll_module)

    def _variables(self, prefix: str) -> list[str]:
        names = (one.name for one in self._final_module.global_variables)
        return [name for name in names if name.startswith(prefix)]

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        if getattr(self, "_compiled_object", None):  # It was machine code already, in a cache.
            self._is_machine_code = True
            super()._finalize_final_module()
        elif self._variables(codegen.RuntimeLinker.PREFIX):  # Recursive calls go by address.
            self._make_machine_code()

    def _make_machine_code(self) -> None:
        if not self._is_machine_code:
            self._is_machine_code = True
            super()._optimize_final_module()
            super()._finalize_final_module()

    def _get_compiled_object(self) -> Any:
        self._make_machine_code()
        return super()._get_compiled_object()

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        if self._is_machine_code or any(one.name == name for one in self._final_module.functions):
            self._make_machine_code()
            return super().get_pointer_to_function(name)
        # numba goes on to store the function's environment in a variable, which must exist.
        module = self._codegen._create_empty_module("environments")
        for one in self._variables("_ZN08NumbaEnv"):
            variable: Any = ir.GlobalVariable(module, cgutils.voidptr_t, one)
            variable.linkage, variable.initializer = "common", cgutils.voidptr_t(None)
        self._codegen._engine.add_module(binding.parse_assembly(str(module)))
        return 0


def compile_lazily(lazily: bool) -> None:
    """It is on only while a kernel of ours compiles, so a user's own numba code is as ever."""
    context: Any = registry.cpu_target.target_context
    context.codegen()._library_class = _LazyLibrary if lazily else codegen.JITCodeLibrary


def ready_numba() -> None:
    """Start numba's runtime, which is all that cached kernels need.

    numba's own cache loads the whole compiler as well, which takes several times as long.
    """
    context: Any = registry.cpu_target.target_context
    rtsys.initialize(context)
