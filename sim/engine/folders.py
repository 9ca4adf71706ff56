"""Giving each plugin its own working directory, so that its `os.chdir` affects nothing else."""

import os
import threading
import weakref
from contextlib import suppress

from .scopes import Scope

_lock = threading.Lock()
_visits: list["Visit"] = []  # those under way, in all threads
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
    """Where a plugin's code last left off. None is wherever the user is."""

    def __init__(self, start: str | None = None) -> None:
        self.moved_to = start

    def give_to(self, strategy: object) -> None:
        if id(strategy) not in _by_strategy:
            _by_strategy[id(strategy)] = self
            weakref.finalize(strategy, _by_strategy.pop, id(strategy), None)


class Visit(Scope):
    """A context in which a plugin's code runs, in its own folder."""

    def __init__(self, folder: OwnFolder) -> None:
        self.folder, self._thread, self._inside = folder, threading.get_ident(), False

    def begin(self) -> None:
        with _lock:
            now, nested = _current(), any(one._thread == self._thread for one in _visits)
            self._users: str | None = _visits[0]._users if _visits else now
            self._back = now if nested else self._users
            _visits.append(self)
            _go_to(self.folder.moved_to or self._users)
            self._inside = True

    def end(self) -> None:
        with _lock:
            # With another thread inside a plugin, that may be the one that moved.
            if self._inside and all(one._thread == self._thread for one in _visits):
                self.folder.moved_to = None if (now := _current()) == self._users else now
            self._inside = False
            if self in _visits:
                _go_to(self._back)
                _visits.remove(self)


def own_folder(strategy: object) -> Scope:
    """The context for a call of a strategy. Only one that was loaded as a plugin has a folder."""
    return Visit(folder) if (folder := _by_strategy.get(id(strategy))) else Scope()
