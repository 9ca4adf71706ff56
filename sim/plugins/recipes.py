"""A player's way to other processes: what to load, and the code to load it from."""

import hashlib
import io
import linecache
import marshal
import pickle
import sys
import time
import uuid
import weakref
from collections.abc import Container, Iterable
from functools import partial
from pathlib import Path
from types import CodeType, SimpleNamespace
from typing import Any, NamedTuple

import cloudpickle

from ..engine.faults import describe
from ..engine.folders import OwnFolder
from ..engine.strategy import BatchStrategy
from ..game.errors import InputError
from .dependencies import read_players_named
from .files import LOADING
from .forms import PLUGIN_NAMES, run_plugin_code
from .loading import Loader, is_pair, name_of
from .settings import Settings
from .snapshots import Snapshot
from .user_modules import SnapshotFinder, note_imported, read_imports

MOST_BYTES = 500 << 20

_UNOPENED = object()
_by_token: "weakref.WeakValueDictionary[str, Recipe]" = weakref.WeakValueDictionary()
_kept_in_worker: dict[str, "Recipe"] = {}
_forgotten: set[str] = set()


class Recipe:
    """Builds a strategy once in each process that it is sent to, always from the same code."""

    def __init__(
        self, source: Any, folder: str, snapshot: Snapshot | None = None, token: str | None = None
    ) -> None:
        self.source, self.folder, self.token = source, folder, token or uuid.uuid4().hex
        self.snapshot = snapshot or Snapshot()
        self._loader, self._settings = Loader(self.snapshot), Settings()
        self._strategy: BatchStrategy | None = None
        self._pickled: bytes | None = None
        self._finder, self._is_copy = SnapshotFinder(self.snapshot), source is _UNOPENED
        self._edited: list[Path] = []
        self.is_variant = False  # One of many, which are each wanted only for a while.
        _by_token[self.token] = self
        weakref.finalize(self, self._loader.close)  # If nobody has closed it by then.

    def strategy(self) -> BatchStrategy:
        with LOADING:
            if self._strategy is None:
                if self._is_copy:
                    self._finder.install()
                    opened = partial(_loads, self.pickled())
                    with OwnFolder():
                        self.source = run_plugin_code(
                            "A player", "failed to load in a worker", opened
                        )
                    for one in self.source if is_pair(self.source) else [self.source]:
                        self._loader.close_later(one, name_of(one), OwnFolder())
                try:
                    self._strategy = self._loader.load(self.source, Path(self.folder))
                except BaseException:
                    self._loader.close()
                    raise
        return self._strategy

    def fingerprint(self) -> str:
        """Load the player, complete its snapshot, and digest its code and settings."""
        self.strategy()
        folder, snapshot, settings = Path(self.folder), self.snapshot, self._settings
        settings.packages = self._loader.packages
        digest = hashlib.sha256(settings.read(self._loader.given).encode())
        read_players_named(settings.texts, folder, snapshot)
        read_imports(settings.late_imports, folder, snapshot)
        files = [(file.name, code.replace(b"\r\n", b"\n")) for file, code in snapshot.code.items()]
        digest.update(ascii(sorted(files)).encode())
        # An object's own modules are in the digest by what it uses of them, and not whole.
        read_imports(settings.modules - {"__main__"}, folder, snapshot)
        self._edited = note_imported(snapshot) if settings.modules else []
        snapshot.began = time.time()
        return digest.hexdigest()[:32]

    def may_close(self) -> bool:
        """Another process may load more than this one has, so the word in its code is enough."""
        halves = self.source if is_pair(self.source) else [self.source]
        if self._loader.closers or any(hasattr(half, "close") for half in halves):
            return True
        code = self.snapshot.code.values()
        return any(b"close" in one for one in code) if code else self._strategy is None

    def close(self) -> None:
        """Call the hooks of all that was loaded. If it is needed again, it loads again."""
        self._strategy = None
        self._loader.close()
        self._finder.remove()
        self._settings.note_changes()

    def pickled(self) -> bytes:
        if self._edited:
            raise InputError(
                f"{self._edited[0]} has been edited since it was imported, so other processes "
                f"would not play the same {name_of(self.source)}. Reload it, or use one worker."
            )
        if self._pickled is None:
            try:
                self._pickled = _dumps(_portable(self.source))
            except Exception as error:
                raise InputError(
                    f"{name_of(self.source)} cannot be sent to other processes ({describe(error)})."
                    " Pass its class, put it in a file, or use one worker."
                ) from error
        return self._pickled

    def __reduce__(self) -> tuple[Any, ...]:
        snapshot = self.snapshot.copy()
        return _receive, (self.token, self.folder, self.pickled(), snapshot, self.is_variant)

    def with_data(self) -> "RecipeWithData":
        """For a machine that shares no disk with this one."""
        files = [file for file in self.snapshot.data - self.snapshot.code.keys() if file.is_file()]
        if sum(file.stat().st_size for file in files) > MOST_BYTES:
            raise InputError(
                f"The files of {name_of(self.source)} are over {MOST_BYTES >> 20} MB, too much to "
                "carry to workers: install them there as a package."
            )
        return RecipeWithData(self, {file: file.read_bytes() for file in files})


class RecipeWithData(NamedTuple):
    recipe: Recipe
    data: dict[Path, bytes]

    def unpack(self, folder: Path) -> None:
        """Write the files at their original paths, under a folder named by the token."""
        self.recipe.snapshot.write(folder / self.recipe.token, self.data)


def _portable(source: Any) -> Any:
    """A worker has a `__main__` of its own, so a notebook's goes as the functions in it."""
    if is_pair(source):
        return tuple(map(_portable, source))
    if source is not sys.modules.get("__main__"):
        return source
    return SimpleNamespace(**{k: value for k, value in vars(source).items() if k in PLUGIN_NAMES})


class _Pickler(cloudpickle.Pickler):
    """Notes the source of the code that goes by value, which a worker could not look up."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.sources: dict[str, list[str]] = {}

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, CodeType):
            self.sources[obj.co_filename] = linecache.getlines(obj.co_filename)
            # cloudpickle would drop the name of the file, by which the source is looked up.
            return marshal.loads, (marshal.dumps(obj),)
        return super().reducer_override(obj)


def _dumps(source: Any) -> bytes:
    (pickler := _Pickler(file := io.BytesIO())).dump(source)
    return pickle.dumps((pickler.sources, file.getvalue()))


def _loads(pickled: bytes) -> Any:
    sources, source = pickle.loads(pickled)
    for file, lines in sources.items():
        linecache.cache[file] = sum(map(len, lines)), None, lines, file
    return pickle.loads(source)


def _receive(
    token: str, folder: str, pickled: bytes, snapshot: Snapshot, is_variant: bool
) -> Recipe:
    if recipe := _by_token.get(token):
        recipe.snapshot.add(snapshot)
        return recipe
    recipe = Recipe(_UNOPENED, folder, snapshot, token)
    recipe._pickled, recipe.is_variant = pickled, is_variant
    if token not in _forgotten:  # A cancelled chunk may arrive after its run has ended.
        _kept_in_worker[token] = recipe
    return recipe


def forget(tokens: Iterable[str]) -> None:
    """Let a worker that outlives a run close and drop its players."""
    for token in tokens:
        _forgotten.add(token)
        if recipe := _kept_in_worker.pop(token, None):
            recipe.close()


def close_variants(but: Container[object]) -> None:
    """Keep a worker from holding hundreds of copies of a player, each perhaps with a process."""
    for token, recipe in list(_kept_in_worker.items()):
        if recipe.is_variant and recipe not in but:
            _kept_in_worker.pop(token).close()
