"""Building a strategy from a name, a file, a module or an object."""

import importlib
import inspect
import logging
import os
import sys
import weakref
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from functools import partial, reduce
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from ..engine.folders import OwnFolder, Visit, own_folder
from ..engine.scopes import interrupt_safe
from ..engine.strategy import DECISIONS, BatchStrategy, Composed, Decision, is_built_in, source_of
from ..game.errors import InputError, unknown
from ..game.paths import without_paths
from ..game.rules import Rules
from ..game.text_files import encodable
from .files import Importer
from .forms import PLUGIN_NAMES, adapt, run_plugin_code, strategy_classes
from .imports import import_path_of
from .snapshots import Snapshot, WatchedFolder, watch_files
from .specs import Spec, read_spec

# A cache, because finding them reads a file of every installed package.
_entry_points: dict[str, EntryPoint] = {}


def registered() -> dict[str, EntryPoint]:
    """The strategies that installed packages offer by name, ours among them."""
    points = entry_points(group="criblab.strategies")
    ours_last = sorted(points, key=lambda point: point.module.startswith("criblab."))
    return dict(sorted({point.name: point for point in ours_last}.items()))


def list_strategies() -> dict[str, str]:
    """List the strategies that can be played by name.

    Returns:
        A line about each, by its name.

    Example:
        >>> from criblab.sim import list_strategies
        >>> list_strategies()["random"]
        'Any throw and any legal card, all equally likely.'
    """
    listed = {}
    for name, point in registered().items():
        try:
            with interrupt_safe(), Visit(OwnFolder()):
                listed[name] = summary(run_plugin_code(name, "failed to load", point.load))
        except InputError as error:
            listed[name] = str(error).splitlines()[0]
    return listed


def summary(source: Any) -> str:
    """The first paragraph of a strategy's own docstring."""
    text = "" if isinstance(source, SimpleNamespace | Composed) else source.__doc__ or ""
    return " ".join(inspect.cleandoc(str(text)).partition("\n\n")[0].split())


def prepare(name: str, strategy: BatchStrategy, rules: Rules) -> str | None:
    """Call a strategy's `prepare`, which may refuse the rules or return a note."""
    with interrupt_safe(), own_folder(strategy):
        note = run_plugin_code(name, f"cannot play {rules}", partial(strategy.prepare, rules))
    return note if isinstance(note, str) and note else None


def load_strategy(strategy: Any) -> BatchStrategy:
    """Build a strategy from whatever names one.

    Args:
        strategy: Text as on the command line, a path, a class, an object or a module, or a pair
            `(discarder, pegger)` of any of these.

    Returns:
        The strategy, in the batch form.

    Example:
        >>> from criblab.sim import BatchStrategy, load_strategy
        >>> isinstance(load_strategy("schell+greedy"), BatchStrategy)
        True
    """
    from .batched import Batched  # This comes late, because it brings in numba.

    loader = Loader(Snapshot())
    try:
        loaded = loader.load(strategy, Path.cwd())
    except BaseException:
        loader.close()
        raise
    # A batch strategy that needs no base is returned as itself, with its own attributes.
    if isinstance(loaded, Batched):
        loaded = loaded.source
    weakref.finalize(loaded, loader.close)
    return loaded


class Loader:
    """Loads one player from a snapshot, with the strategies that it asks, and closes them all."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        # What the player was made from, apart from files. None once that has been digested.
        self.given: list[Any] | None = []
        self.from_files: list[Any] = []  # the modules and objects that decide
        self.has_batch_form = False
        self.closers: list[tuple[Callable[[], Any], object, OwnFolder]] = []

    def load(
        self, strategy: Any, folder: Path, needs: Sequence[Decision] = DECISIONS
    ) -> BatchStrategy:
        if isinstance(strategy, str | os.PathLike):
            specs = read_spec(os.fspath(strategy), folder, self.snapshot)
            strategy = specs[0] if len(specs) == 1 or specs[0] == specs[1] else specs
        if is_pair(strategy):
            discarder, pegger = strategy
            return Composed(
                self.load(discarder, folder, ["discard"]), self.load(pegger, folder, ["play"])
            )
        spec = strategy if isinstance(strategy, Spec) else Spec(name_of(strategy))
        with interrupt_safe(), Visit(own := WatchedFolder(self.snapshot)), ExitStack() as stack:
            if spec is strategy:
                source = self.find(spec, folder, stack, own)
                folder = spec.path.parent if spec.path else folder
            else:
                watch_files()
                self._note(source := strategy)
            loaded = adapt(
                source, spec, needs, lambda other, needs: self.load(other, folder, needs)
            )
        # An object that the caller made is the caller's to close.
        if source_of(loaded) is not source_of(strategy):
            self.close_later(source_of(loaded), spec, own)
        if not is_built_in(loaded):
            own.give_to(loaded)
            self.from_files += [source_of(loaded)] if spec is strategy else []
            self.has_batch_form |= isinstance(source_of(loaded), BatchStrategy)
        return loaded

    def find(self, spec: Spec, folder: Path, stack: ExitStack, own: OwnFolder) -> Any:
        """The module or attribute that a spec names. Its import hooks last until `stack` exits."""
        point = _entry_point(spec)
        if not (point and point.module.startswith("criblab.")):
            watch_files()
        path = None if point else import_path_of(spec, folder, self.snapshot)
        self._note((spec.attribute, spec.arguments, spec.parameters))
        if not path:
            self._note(found := _attribute(_installed(spec, point, folder), spec))
            return found
        stack.enter_context((importer := Importer(path)).loading())
        module = run_plugin_code(spec.source, "failed to load", importer.run)
        self._note(path.file.name)
        self.close_later(module, spec, own)
        return _attribute(module, spec)

    def _note(self, source: Any) -> None:
        if self.given is not None:
            self.given.append(source)

    def close_later(self, source: Any, name: object, folder: OwnFolder) -> None:
        """Have `close` call the hook of a module or an object, if it has one."""
        close = getattr(source, "close", None)
        with suppress(TypeError, ValueError):  # One that takes arguments is no hook.
            inspect.signature(close).bind()  # pyright: ignore[reportArgumentType]
            if close and all(close != known for known, _, _ in self.closers):
                self.closers.append((close, name, folder))

    def close(self) -> None:
        """The last to be loaded closes first. A hook that fails is only logged."""
        self.from_files.clear()
        while self.closers:
            close, name, folder = self.closers.pop()
            try:
                with interrupt_safe(), Visit(folder):
                    run_plugin_code(name, "failed to close", close)
            except InputError as error:
                logging.getLogger("criblab").warning(error)


def find(spec: Spec, folder: Path) -> Any:
    """The module, class, function or object that a spec names, for inspection only."""
    loader = Loader(Snapshot())
    with closing(loader), interrupt_safe(), Visit(own := OwnFolder()), ExitStack() as stack:
        return loader.find(spec, folder, stack, own)


def is_pair(strategy: Any) -> bool:
    """Whether it is `(discarder, pegger)`, and not a named tuple that is itself a strategy."""
    decides = any(callable(getattr(type(strategy), name, None)) for name in PLUGIN_NAMES)
    return isinstance(strategy, tuple) and len(strategy) == 2 and not decides


def name_of(strategy: Any) -> str:
    """What to call a strategy that was not given a name."""
    if isinstance(strategy, str | os.PathLike):
        return encodable(without_paths(os.fspath(strategy).strip()))
    if isinstance(strategy, Composed):
        strategy = strategy.discarder, strategy.pegger
    if is_pair(strategy):
        return "+".join(map(name_of, strategy))
    strategy = source_of(strategy)
    name = getattr(strategy, "name", None)
    name = name if isinstance(name, str) else getattr(strategy, "__name__", type(strategy).__name__)
    return name.rpartition(".")[2] if inspect.ismodule(strategy) else name


def _entry_point(spec: Spec) -> EntryPoint | None:
    if spec.path or spec.attribute:
        return None
    if spec.source not in _entry_points:
        _entry_points.update(registered())
    return _entry_points.get(spec.source, _entry_points.get(spec.source.lower()))


def _installed(spec: Spec, point: EntryPoint | None, folder: Path) -> Any:
    if point:
        return run_plugin_code(spec.source, "failed to load", point.load)
    if spec.attribute or "." in spec.source:
        top = spec.source.partition(".")[0]
        if not (spec.attribute or top in sys.modules or find_spec(top)):
            raise InputError(f"There is no plugin file or module {spec.source}.")
        imported = partial(importlib.import_module, spec.source)
        return run_plugin_code(spec.source, "failed to load", imported)
    if os.path.isfile(folder / f"{spec.source}.py"):
        raise InputError(f"Unknown strategy {spec.source!r}. Did you mean '{spec.source}.py'?")
    raise unknown("strategy", spec.source, registered())


def _attribute(found: Any, spec: Spec) -> Any:
    if not spec.attribute:
        return found
    try:
        return reduce(getattr, spec.attribute.split("."), found)
    except AttributeError:
        offered = [kind.__name__ for kind in strategy_classes(found)]
        hint = f" It has: {', '.join(offered)}." if offered else ""
        raise InputError(f"{spec.source} has nothing called {spec.attribute!r}.{hint}") from None
