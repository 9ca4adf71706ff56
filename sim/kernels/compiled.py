"""Compiling kernels with numba.

The engine's arrays are `[slot, game]` in the narrowest integer type, and its inner loops run along
the games without a branch, so that they become vector instructions. numba widens every sum to 64
bits: the casts in the kernels narrow them again. Planes are taken by index and in rising order,
because `for plane in planes` or a falling index can quietly cost a loop its vectors.
"""

import logging
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.core import config, event
from numba.core.registry import cpu_target

from .cache import folder_for

# Typed loosely, because a type checker cannot follow numba's arithmetic.
int8: Any = np.int8
uint8: Any = np.uint8
int16: Any = np.int16
uint16: Any = np.uint16
int32: Any = np.int32
uint32: Any = np.uint32
uint64: Any = np.uint64

# Division is unchecked, and no time goes on compiling wrappers for C callers.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile on first use, and cache by the sources: numba alone misses an edited callee."""
    settings: Any = config
    usual = settings.CACHE_DIR
    settings.CACHE_DIR = str(folder_for(function.__code__.co_filename))
    try:
        return numba.njit(cache=True, nogil=True, **_OPTIONS, **options)(function)
    finally:
        settings.CACHE_DIR = usual


def inline(function: Callable[..., Any]) -> Callable[..., Any]:
    """A piece of a kernel, compiled into its caller."""
    return numba.njit(forceinline=True, **_OPTIONS)(function)


class _CompilingNotice(event.Listener):
    said = False

    def on_start(self, event: Any) -> None:
        if not self.said and event.data["dispatcher"].py_func.__module__.startswith("criblab."):
            self.said = True
            logging.getLogger("criblab").info("Compiling, once for each kind of run.")

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _CompilingNotice())


def ready_numba() -> None:
    """Do the slow part of numba's start, which otherwise waits for the first kernel."""
    context: Any = cpu_target.target_context
    context.refresh()
