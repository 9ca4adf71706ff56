"""Building a strategy from a name, a file, a module or an object."""

import importlib
import inspect
import os
import sys
from collections.abc import Callable, Sequence
from functools import partial, reduce
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from ..engine.faults import brief, describe, line_of
from ..engine.strategy import DECISIONS, BatchStrategy, Composed, Decision, source_of
from ..engine.time_limits import strategy_call
from ..game.errors import InputError, unknown
from ..game.rules import Rules
from .files import run_file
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


def run_plugin_code(name: object, failure: str, code: Callable[[], Any]) -> Any:
    """Run a plugin's set-up. Whatever it raises is bad input, told with its line."""
    try:
        with strategy_call(loading=True):
            return code()
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        where = line_of(error)
        cause = error if isinstance(error, InputError) else describe(error)
        message = f"{name} {failure}: {cause}" + (f"\n  at {where}" if where else "")
        raise InputError(message) from error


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
        return _adapt(_find(strategy, folder), strategy, folder, needs)
    return _adapt(strategy, Spec(name_of(strategy)), folder, needs)


def name_of(strategy: Any) -> str:
    """What to call a strategy that was not given a name."""
    if isinstance(strategy, str | os.PathLike):
        return os.fspath(strategy).strip()
    if isinstance(strategy, Composed):
        strategy = strategy.discarder, strategy.pegger
    if isinstance(strategy, tuple):
        return "+".join(map(name_of, strategy))
    strategy = source_of(strategy)
    name = getattr(strategy, "name", None)
    name = name if isinstance(name, str) else getattr(strategy, "__name__", type(strategy).__name__)
    return name.rpartition(".")[2] if inspect.ismodule(strategy) else name


def _find(spec: Spec, folder: Path) -> Any:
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
        offered = [kind.__name__ for kind in _classes(found)]
        hint = f" It has: {', '.join(offered)}." if offered else ""
        raise InputError(f"{spec.source} has nothing called {spec.attribute!r}.{hint}") from None


def _import(module: str, folder: Path) -> ModuleType:
    # A console script, unlike `python -m`, does not look in the current folder.
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    return importlib.import_module(module)


def _has(source: Any, decision: Decision) -> bool:
    function = getattr(source, decision, None)
    inherited = getattr(function, "__func__", function) is getattr(BatchStrategy, decision)
    return callable(function) and not inherited


def _classes(module: ModuleType) -> list[type]:
    own = [
        k for k in vars(module).values() if inspect.isclass(k) and k.__module__ == module.__name__
    ]
    return [kind for kind in dict.fromkeys(own) if any(_has(kind, one) for one in DECISIONS)]


def _takes_a_view(source: Any, spec: Spec, needs: Sequence[Decision]) -> bool:
    """Whether `source` makes one decision, unlike a factory, which needs only its parameters."""
    if inspect.isclass(source) or spec.arguments or any(_has(source, one) for one in DECISIONS):
        return False
    try:
        first, *_ = inspect.signature(source).parameters.values()
    except (TypeError, ValueError):  # not callable, or with no parameters
        return False
    if first.kind == first.VAR_POSITIONAL:
        return len(needs) == 1
    positional = first.kind in (first.POSITIONAL_ONLY, first.POSITIONAL_OR_KEYWORD)
    return positional and first.default is first.empty and first.name not in spec.parameters


def _adapt(source: Any, spec: Spec, folder: Path, needs: Sequence[Decision]) -> BatchStrategy:
    if inspect.ismodule(source) and not any(_has(source, one) for one in DECISIONS):
        classes = _classes(source)
        if len(classes) > 1:
            choices = " or ".join(f"{spec.source}:{kind.__name__}" for kind in classes)
            raise InputError(f"{spec.source} holds several strategies: choose {choices}.")
        source = classes[0] if classes else source
    if _takes_a_view(source, spec, needs):
        if len(needs) > 1:
            raise InputError(
                f"{spec} is one function, and a strategy needs two: discard(view) and play(view). "
                "Pair it as DISCARDER+PEGGER, or if it is a factory, give its parameters."
            )
        functions = {needs[0]: source}
    else:
        if inspect.isclass(source) or inspect.isfunction(source):
            build = partial(source, *spec.arguments, **spec.parameters)
            source, spec = run_plugin_code(spec, "could not be made", build), Spec(str(spec))
        for decision in needs:
            if not _has(source, decision):
                what = brief(source) if isinstance(source, int | float | list | None) else spec
                raise InputError(
                    f"{what} has no function {decision}(view), which a strategy needs."
                )
        if isinstance(source, BatchStrategy) and not (spec.arguments or spec.parameters):
            return source
        found = {name: getattr(source, name, None) for name in (*DECISIONS, "prepare")}
        functions = {name: function for name, function in found.items() if callable(function)}
    from .plain import Plain  # late, because it brings in numba

    def load_adviser(strategy: Any, decision: Decision) -> BatchStrategy:
        return load(strategy, folder, [decision])

    return Plain(source, _with_parameters(functions, spec), load_adviser)


def _with_parameters(functions: dict[str, Any], spec: Spec) -> dict[str, Any]:
    """Plain functions, each given those of the parameters that it takes."""
    if not (spec.arguments or spec.parameters):
        return functions
    takes = {name: list(inspect.signature(f).parameters)[1:] for name, f in functions.items()}
    known = sorted({parameter for listed in takes.values() for parameter in listed})
    if spec.arguments or not known:
        raise InputError(f"{spec.source} takes no parameters{' without names' if known else ''}.")
    for parameter in spec.parameters.keys() - known:
        raise unknown(f"parameter of {spec.source}:", parameter, known)
    return {
        name: partial(function, **{k: v for k, v in spec.parameters.items() if k in takes[name]})
        for name, function in functions.items()
    }
