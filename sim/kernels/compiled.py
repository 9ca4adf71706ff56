"""Compiling kernels with numba.

The engine's arrays are `[slot, game]` in the narrowest integer type, and its inner loops run along
the games without a branch, so that they become vector instructions. numba widens every sum to 64
bits: the casts in the kernels narrow them again. Slots are taken by index and in rising order,
because `for cards in hand` or a falling index can quietly cost a loop its vectors.
"""

import logging
from collections.abc import Callable
from typing import Any, get_origin

import numba
import numpy as np
from numba.core import event
from numba.extending import register_jitable

from .private_apis import pass_on_interrupts, use_our_cache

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
    """Compile a function on first use, and keep it in the cache."""
    returns = function.__annotations__.get("return")
    assert not hasattr(returns, "_fields"), "Ctrl-C while numba makes a named tuple crashes Python."
    compiled = numba.njit(nogil=True, **_OPTIONS | options)(function)
    use_our_cache(compiled)
    if get_origin(returns) is tuple:
        pass_on_interrupts(compiled)
    return compiled


def inline(function: Callable[..., Any]) -> Callable[..., Any]:
    """A piece of a kernel, compiled into its caller. Called from Python, it is not compiled."""
    return register_jitable(forceinline=True, **_OPTIONS)(function)


class _Compilations(event.Listener):
    """Counts those under way, and tells the user of the first of ours."""

    under_way, announced = 0, False

    def on_start(self, event: Any) -> None:
        self.under_way += 1
        if not self.announced and event.data["dispatcher"].__module__.startswith("criblab."):
            self.announced = True
            logging.getLogger("criblab").info("Compiling, once for each kind of run.")

    def on_end(self, event: Any) -> None:
        self.under_way -= 1


event.register("numba:compile", _compilations := _Compilations())


def is_compiling() -> bool:
    return _compilations.under_way > 0
