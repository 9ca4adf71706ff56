"""Building a strategy from a name, a file, a module or an object."""

import importlib
import inspect
import os
import sys
from collections.abc import Sequence
from functools import partial, reduce
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from ..engine.strategy import DECISIONS, BatchStrategy, Composed, Decision, source_of
from ..game.errors import InputError, unknown
from ..game.rules import Rules
from ..game.text_files import encodable
from .files import run_file
from .forms import adapt, run_plugin_code, strategy_classes
from .specs import Spec, read_spec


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
            listed[name] = summary(run_plugin_code(name, "failed to load", point.load))
        except InputError as error:
            listed[name] = str(error).splitlines()[0]
    return listed


def summary(source: Any) -> str:
    """The first paragraph of a strategy's own docstring."""
    text = "" if isinstance(source, SimpleNamespace | Composed) else source.__doc__ or ""
    return " ".join(inspect.cleandoc(str(text)).partition("\n\n")[0].split())


def prepare(name: str, strategy: BatchStrategy, rules: Rules) -> str | None:
    """Tell a strategy the rules: it may refuse them, or have something to say."""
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
    return load(strategy, Path.cwd())


def load(strategy: Any, folder: Path, needs: Sequence[Decision] = DECISIONS) -> BatchStrategy:
    if isinstance(strategy, str | os.PathLike):
        specs = read_spec(os.fspath(strategy), folder)
        strategy = specs[0] if len(specs) == 1 or specs[0] == specs[1] else specs
    if isinstance(strategy, tuple) and len(strategy) == 2:
        return Composed(load(strategy[0], folder, ["discard"]), load(strategy[1], folder, ["play"]))
    if isinstance(strategy, Spec):
        folder = strategy.path.parent if strategy.path else folder
        return adapt(find(strategy, folder), strategy, needs, partial(_load_beside, folder))
    return adapt(strategy, Spec(name_of(strategy)), needs, partial(_load_beside, folder))


def _load_beside(folder: Path, strategy: Any, needs: Sequence[Decision]) -> BatchStrategy:
    return load(strategy, folder, needs)


def name_of(strategy: Any) -> str:
    """What to call a strategy that was not given a name."""
    if isinstance(strategy, str | os.PathLike):
        return encodable(os.fspath(strategy).strip())
    if isinstance(strategy, Composed):
        strategy = strategy.discarder, strategy.pegger
    if isinstance(strategy, tuple):
        return "+".join(map(name_of, strategy))
    strategy = source_of(strategy)
    name = getattr(strategy, "name", None)
    name = name if isinstance(name, str) else getattr(strategy, "__name__", type(strategy).__name__)
    return name.rpartition(".")[2] if inspect.ismodule(strategy) else name


def find(spec: Spec, folder: Path) -> Any:
    """The module, class, function or object that a spec names, before any parameters."""
    named = registered()
    if spec.path:
        found = run_plugin_code(spec.source, "failed to load", partial(run_file, spec.path))
    elif not spec.attribute and (point := named.get(spec.source, named.get(spec.source.lower()))):
        found = run_plugin_code(spec.source, "failed to load", point.load)
    elif spec.attribute or "." in spec.source:
        found = run_plugin_code(
            spec.source, "failed to load", partial(_import, spec.source, folder)
        )
    elif os.path.isfile(folder / f"{spec.source}.py"):
        raise InputError(f"Unknown strategy {spec.source!r}. Did you mean '{spec.source}.py'?")
    else:
        raise unknown("strategy", spec.source, named)
    if not spec.attribute:
        return found
    try:
        return reduce(getattr, spec.attribute.split("."), found)
    except AttributeError:
        offered = [kind.__name__ for kind in strategy_classes(found)]
        hint = f" It has: {', '.join(offered)}." if offered else ""
        raise InputError(f"{spec.source} has nothing called {spec.attribute!r}.{hint}") from None


def _import(module: str, folder: Path) -> ModuleType:
    # A console script, unlike `python -m`, does not look in the current folder.
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    return importlib.import_module(module)
