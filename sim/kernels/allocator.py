"""Telling glibc when to keep freed memory. With any other C library, these do nothing."""

import ctypes
import platform
from functools import cache

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3


@cache
def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


@cache
def tune_malloc() -> None:
    """Reuse our arrays' memory, which would be unmapped and faulted in again every deal.

    It lasts as long as the process, so it is only for our own: the command line's, and workers.
    """
    if glibc := _glibc():
        glibc.mallopt(_TRIM_THRESHOLD, 128 << 20)
        glibc.mallopt(_MMAP_THRESHOLD, 32 << 20)


def trim_heap() -> None:
    """Return all that is free, after work that will not be done again."""
    if glibc := _glibc():
        glibc.malloc_trim(0)
