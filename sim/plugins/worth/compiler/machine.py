"""From LLVM's text to machine code, which is kept in the cache."""

import ctypes
import threading
from collections.abc import Callable
from functools import cache
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import xxhash

from ....kernels.cache import cache_root, read_entry, write_entry
from ....kernels.fingerprints import fingerprint
from ....kernels.private_apis import ready_numba

_SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_void_p] * 3)
_lock = threading.Lock()
loaded: dict[str, tuple[Any, Callable[..., int]]] = {}  # each with the engine that holds its code


@cache
def _host() -> tuple[str, str, str]:
    ready_numba()  # It starts LLVM, and tells it where the C library's functions are.
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot list them on every system.
        features = ""
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features


def _target_machine(level: int) -> Any:
    triple, cpu, features = _host()
    target = llvm.Target.from_triple(triple)
    relocation = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(cpu, features, level, relocation, "jitdefault", jit=True)


def _compile(text: str, level: int) -> bytes:
    machine, context = _target_machine(level), llvm.create_context()
    module = llvm.parse_assembly(text, context)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    if level:
        options = llvm.create_pipeline_tuning_options(level)
        # Loops over a few cards are slower as vectors. Only a product of arrays gains.
        options.loop_vectorization = options.loop_interleaving = "fadd reassoc" in text
        passes = llvm.create_pass_builder(machine, options)
        passes.getModulePassManager().run(module, passes)
    return machine.emit_object(module)


def load(text: str, level: int = 3) -> Callable[..., int]:
    """The function `run` of some text. Equal programs share one entry in the cache."""
    with _lock:
        key = xxhash.xxh3_64_hexdigest(
            f"{text}{fingerprint(_compile)}{level}{_host()}{llvmlite.__version__}".encode()
        )
        if key not in loaded:
            path = cache_root() / f"worth-{key}" / "run.o"
            if not (code := read_entry(path)):
                write_entry(path, code := _compile(text, level))
            empty = llvm.parse_assembly("", llvm.create_context())
            engine = llvm.create_mcjit_compiler(empty, _target_machine(level))
            engine.add_object_file(llvm.ObjectFileRef.from_data(code))
            engine.finalize_object()
            loaded[key] = engine, _SIGNATURE(engine.get_function_address("run"))
        return loaded[key][1]
