"""Giving each plugin its own working directory, so that its `os.chdir` affects nothing else."""

import os
import threading
import weakref
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any, Self

_lock = threading.Lock()
# For each thread that is inside a plugin, the folders to go back to. The first is the user's.
_returns: dict[int, list[str | None]] = {}
_by_strategy: dict[int, "OwnFolder"] = {}


def _current() -> str | None:
    with suppress(OSError):  # The folder has been deleted.
        return os.getcwd()
    return None


def _go_to(folder: str | None) -> None:
    if folder and folder != _current():
        with suppress(OSError):
            os.chdir(folder)


class OwnFolder:
    """A context for a plugin's code: it starts in the folder where it last left off."""

    def __init__(self, start: str | None = None) -> None:
        self._moved_to = start

    def __enter__(self) -> Self:
        with _lock:
            users = next((folders[0] for folders in _returns.values()), _current())
            folders = _returns.setdefault(threading.get_ident(), [])
            folders.append(_current() if folders else users)
            _go_to(self._moved_to or users)
        return self

    def __exit__(self, *_: Any) -> None:
        with _lock:
            folders, now = _returns[threading.get_ident()], _current()
            if len(_returns) == 1:  # Otherwise another thread's plugin may be the one that moved.
                self._moved_to = None if now == folders[0] else now
            _go_to(folders.pop())
            if not folders:
                del _returns[threading.get_ident()]

    def give_to(self, strategy: object) -> None:
        if id(strategy) not in _by_strategy:
            _by_strategy[id(strategy)] = self
            weakref.finalize(strategy, _by_strategy.pop, id(strategy), None)


def own_folder(strategy: object) -> AbstractContextManager[object]:
    """The context for a call of a strategy. Only one that was loaded as a plugin needs any."""
    return _by_strategy.get(id(strategy)) or nullcontext()
