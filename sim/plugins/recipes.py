"""How a player is built, in this process and in every worker that it is sent to."""

import pickle
import sys
import uuid
import weakref
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from ..engine.entrants import BATCH_KEY, FILE_KEY
from ..engine.faults import describe
from ..engine.folders import Visit
from ..engine.scopes import interrupt_safe
from ..engine.strategy import BatchStrategy
from ..game.errors import InputError
from . import by_value
from .files import LOADING
from .forms import run_plugin_code
from .loading import Loader, is_pair, name_of
from .settings import Settings, as_before_runs, note_changes, read_settings
from .snapshots import Snapshot, WatchedFolder, digest

MOST_BYTES = 500 << 20

_by_token: "weakref.WeakValueDictionary[str, Recipe]" = weakref.WeakValueDictionary()
_kept_in_worker: dict[str, "Recipe"] = {}
_forgotten: set[str] = set()


class Recipe:
    """Builds a strategy once in each process that it is sent to, always from the same files."""

    def __init__(self, source: Any, snapshot: Snapshot, token: str | None = None) -> None:
        self.source, self.snapshot, self.token = source, snapshot, token or uuid.uuid4().hex
        self.folder, self.loader = str(snapshot.folder), Loader(snapshot)
        self.is_copy = token is not None
        self.is_variant = False  # One of many, which are each wanted only for a while.
        self.answers: dict[str, str] = {}  # to the probe, in this process
        self._strategy: BatchStrategy | None = None
        self._pickled: bytes | None = None
        self._modules: dict[str, ModuleType] = {}
        self._settings: tuple[list[Any], Settings] = [], set()
        _by_token[self.token] = self
        weakref.finalize(self, self.loader.close)  # If nobody has closed it by then.

    @property
    def spec(self) -> str | None:
        """The player as on the command line, unless it is a Python object."""
        parts = self.source if isinstance(self.source, tuple) else [self.source]
        return "+".join(parts) if all(isinstance(part, str) for part in parts) else None

    @property
    def _halves(self) -> Sequence[Any]:
        """The discarder and the pegger, or the one source that does both."""
        return self.source if is_pair(self.source) else [self.source]

    def strategy(self) -> BatchStrategy:
        with LOADING:
            if self._strategy is None:
                try:
                    if self.is_copy:
                        self._unpickle()
                    self._strategy = self.loader.load(self.source, self.snapshot.folder)
                except BaseException:
                    self.loader.close()
                    raise
        return self._strategy

    def _unpickle(self) -> None:
        self.snapshot.restore()
        loads = partial(by_value.loads, self.pickled(), self.snapshot.location)
        with interrupt_safe(), Visit(folder := WatchedFolder(self.snapshot)):
            loaded = run_plugin_code("A player", "failed to load in a worker", loads)
        self.source, self._modules = loaded
        sys.modules.update(self._modules)
        for one in self._halves:
            self.loader.close_later(one, name_of(one), folder)

    def first_identity(self) -> dict[str, str]:
        """Digests of all that the player was made from, as soon as it has loaded."""
        self.snapshot.fix_bases()
        given, self.loader.given = self.loader.given or [], None
        self._settings = given, read_settings(given)
        settings = as_before_runs(name_of(self.source), self._settings[1])
        files = self.identity_of(self.snapshot.digests)
        return {"settings": digest(ascii(sorted(settings)).encode())} | files

    def identity_of(self, digests: Mapping[Path, str | None]) -> dict[str, str]:
        """The entries of its identity that follow from the digests of some of its files."""
        read = {
            file: one
            for file, one in dict(digests).items()
            if one and file not in self.snapshot.written
        }
        entries = {FILE_KEY + self.snapshot.name(file): one for file, one in read.items()}
        return entries | ({BATCH_KEY: "yes"} if self.loader.has_batch_form else {})

    def may_close(self) -> bool:
        """Whether it may have a `close` hook. Any "close" in its code counts, to be safe."""
        if self.loader.closers or any(hasattr(half, "close") for half in self._halves):
            return True
        code = [text for file, text in self.snapshot.contents.items() if file.suffix == ".py"]
        return any(b"close" in one for one in code) if code else self._strategy is None

    def unload(self) -> None:
        """Call the hooks of all that was loaded. If it is needed again, it loads again."""
        self._strategy = None
        self.loader.close()

    def close(self) -> None:
        self.unload()
        for name, module in self._modules.items():  # A cluster's worker outlives the run.
            if sys.modules.get(name) is module:
                del sys.modules[name]
        (given, before), self._settings = self._settings, ([], set())
        if given:
            note_changes(name_of(self.source), before, read_settings(given))

    def pickled(self) -> bytes:
        with LOADING:
            if self._pickled is None:
                # A player can lead back to this recipe, by a view that it kept or an environment.
                # That reference needs only the token.
                self._pickled, pickled = b"", None
                try:
                    pickled = by_value.dumps(self.source)
                except Exception as error:
                    raise InputError(
                        f"{name_of(self.source)} cannot be sent to other processes "
                        f"({describe(error)}). Pass its class, put it in a file, or use one worker."
                    ) from error
                finally:
                    self._pickled = pickled
            assert self._pickled is not None
            return self._pickled

    def __reduce__(self) -> tuple[Any, ...]:
        return _receive, (self.token, self.pickled(), self.snapshot, self.is_variant)

    def with_large_files(self) -> bytes:
        """A pickle for a machine that shares no disk with this one, to be loaded there once."""
        large = [one for one in self.snapshot.data - self.snapshot.contents.keys() if one.is_file()]
        if sum(file.stat().st_size for file in large) > MOST_BYTES:
            raise InputError(
                f"The files of {name_of(self.source)} are over {MOST_BYTES >> 20} MB, too much to "
                "carry to workers: install them there as a package."
            )
        files = Snapshot(contents={file: file.read_bytes() for file in large})
        return pickle.dumps((self, files))


def receive_large_files(pickled: bytes) -> None:
    recipe, files = pickle.loads(pickled)
    recipe.snapshot.add(files)
    recipe.snapshot.restore()
    for file in files.contents:  # They are on the disk now.
        del recipe.snapshot.contents[file]


def _receive(token: str, pickled: bytes, snapshot: Snapshot, is_variant: bool) -> Recipe:
    if recipe := _by_token.get(token):
        recipe.snapshot.add(snapshot)
        return recipe
    recipe = Recipe(None, snapshot, token)
    recipe._pickled, recipe.is_variant = pickled, is_variant
    if token not in _forgotten:  # A cancelled chunk may arrive after its run has ended.
        _kept_in_worker[token] = recipe
    return recipe


def forget(tokens: Iterable[str]) -> None:
    """Let a worker that outlives a run close its players, and remove their files."""
    for token in tokens:
        _forgotten.add(token)
        if recipe := _kept_in_worker.pop(token, None):
            recipe.close()
            recipe.snapshot.remove_copy()


def close_variants(but: Container[object]) -> None:
    """Keep a worker from holding hundreds of copies of a player, each perhaps with a process."""
    for token, recipe in list(_kept_in_worker.items()):
        if recipe.is_variant and recipe not in but:
            _kept_in_worker.pop(token).close()
