"""Contexts that are undone even if an interrupt lands as they begin or end.

Ctrl-C, a worker's order to stop and a time limit can each raise an error between any two lines,
those of `__enter__` and `__exit__` too. So each thread lists its open scopes, and a scope that ends
first ends any that were left open inside it. `interrupt_safe` is an outer scope for just that. It
changes nothing, so an interrupt in its own code does no harm.
"""

import threading
from typing import Any, Self


class _Thread(threading.local):
    def __init__(self) -> None:
        self.scopes: list[Scope] = []


_thread = _Thread()


class Scope:
    def begin(self) -> None:
        pass

    def end(self) -> None:
        """Undo `begin`. Either may have been cut short, and then this is called to finish."""

    def __enter__(self) -> Self:
        _thread.scopes.append(self)
        self.begin()
        return self

    def __exit__(self, *_: Any) -> None:
        scopes = _thread.scopes
        while self in scopes:
            scopes[-1].end()
            scopes.pop()


def interrupt_safe() -> Scope:
    return Scope()


def open_scopes() -> list[Scope]:
    """This thread's own list, outermost first."""
    return _thread.scopes
