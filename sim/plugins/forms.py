"""Telling which form a strategy is written in, and adapting it to the batch form."""

import inspect
from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from types import ModuleType
from typing import Any

from ..engine.faults import brief, describe, line_of
from ..engine.scopes import interrupt_safe
from ..engine.strategy import DECISIONS, WORTH_NAMES, BatchStrategy, Decision
from ..engine.time_limits import strategy_call
from ..game.errors import InputError, unknown
from .specs import Spec

# Loads another strategy for the given decisions, looking for files in the plugin's own folder.
Load = Callable[[Any, Sequence[Decision]], BatchStrategy]
Functions = dict[str, Callable[..., Any]]

# All that a module or an object may offer.
PLUGIN_NAMES = (*DECISIONS, *WORTH_NAMES.values(), "prepare", "base", "close")
MOST_BASES = 16
_bases_loading = ContextVar("bases", default=0)


def run_plugin_code(name: object, failure: str, code: Callable[[], Any]) -> Any:
    """Run a plugin's set-up. Any exception becomes an InputError that names the line."""
    try:
        with interrupt_safe(), strategy_call(loading=True):
            return code()
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        where = line_of(error)
        cause = error if isinstance(error, InputError) else describe(error)
        message = f"{name} {failure}: {cause}" + (f"\n  at {where}" if where else "")
        raise InputError(message) from error


def _has(source: Any, name: str) -> bool:
    function = getattr(source, name, None)
    inherited = getattr(function, "__func__", function) is getattr(BatchStrategy, name, None)
    return callable(function) and not inherited


def _has_any(source: Any, names: Sequence[str] = (*DECISIONS, *WORTH_NAMES.values())) -> bool:
    return any(_has(source, name) for name in names)


def strategy_classes(module: ModuleType) -> list[type]:
    """Its own classes with `discard` or `play`, or if there are none, with worth functions."""
    own = [
        k for k in vars(module).values() if inspect.isclass(k) and k.__module__ == module.__name__
    ]
    deciding = [kind for kind in dict.fromkeys(own) if _has_any(kind, DECISIONS)]
    return deciding or [kind for kind in dict.fromkeys(own) if _has_any(kind)]


def _is_position(kind: type, spec: Spec) -> bool:
    """Whether it is like a search's `State(count, hand)`, whose `play(card)` is no decision."""
    methods = [getattr(kind, name) for name in DECISIONS if _has(kind, name)]
    with suppress(ValueError):  # It has no signature.
        own, *others = (inspect.signature(one).parameters for one in (kind, *methods))
        is_given = spec.arguments or spec.parameters or any("view" in one for one in others)
        plain = (one for one in own.values() if one.kind == one.POSITIONAL_OR_KEYWORD)
        takes_a_move = any(one.keys() & {"card", "rank", "move", "action"} for one in others)
        return not is_given and (takes_a_move or any(one.default is one.empty for one in plain))
    return False


def strategy_in(module: ModuleType, spec: Spec) -> Any:
    """The module itself; its one class, which may use its worth functions; or its one `Policy`."""
    classes = strategy_classes(module)
    deciding = classes and _has_any(classes[0], DECISIONS) and not _is_position(classes[0], spec)
    if _has_any(module, DECISIONS) or (_has_any(module) and not deciding):
        return module
    if len(classes) > 1:
        choices = " or ".join(f"{spec.source}:{kind.__name__}" for kind in classes)
        raise InputError(f"{spec.source} holds several strategies: choose {choices}.")
    made = [one for one in vars(module).values() if isinstance(one, BatchStrategy)]
    return classes[0] if classes else made[0] if len(made) == 1 else module


def _arguments_needed(source: Any, spec: Spec, needs: Sequence[Decision]) -> int:
    """1 for a function of the view, 2 for a worth function, and 0 for a factory or an object."""
    if inspect.isclass(source) or spec.arguments or _has_any(source):
        return 0
    try:
        first, *others = inspect.signature(source).parameters.values()
    except (TypeError, ValueError):  # It is not callable, or has no parameters.
        return 0
    if first.kind == first.VAR_POSITIONAL:
        return int(len(needs) == 1)

    def needed(one: inspect.Parameter) -> bool:
        positional = one.kind in (one.POSITIONAL_ONLY, one.POSITIONAL_OR_KEYWORD)
        return positional and one.default is one.empty and one.name not in spec.parameters

    return needed(first) and 1 + any(map(needed, others[:1]))


def adapt(source: Any, spec: Spec, needs: Sequence[Decision], load: Load) -> BatchStrategy:
    """A batch strategy that makes the decisions in `needs`, from what a spec names."""
    source = strategy_in(source, spec) if inspect.ismodule(source) else source
    if arguments := _arguments_needed(source, spec, needs):
        if len(needs) > 1:
            raise InputError(
                f"{spec} is one function, and a strategy needs two: one to throw and one to play. "
                "Pair it as DISCARDER+PEGGER, or if it is a factory, give its parameters."
            )
        functions = {needs[0] if arguments == 1 else WORTH_NAMES[needs[0]]: source}
        return _from_functions(source, _with_parameters(functions, spec), None, needs, load)
    if inspect.isclass(source) or inspect.isfunction(source):
        build = partial(source, *spec.arguments, **spec.parameters)
        source, spec = run_plugin_code(spec, "could not be made", build), Spec(str(spec))

    # If it has both `play` and `card_worth`, say, the worth function is only a helper.
    names = [one if _has(source, one) else WORTH_NAMES[one] for one in DECISIONS]
    functions = {name: getattr(source, name) for name in (*names, "prepare") if _has(source, name)}
    undecided: list[Decision] = [one for one in needs if one not in functions]
    is_ours = isinstance(source, BatchStrategy) and type(source).__module__.startswith("criblab.")
    if is_ours and not (undecided or spec.arguments or spec.parameters):
        return source
    base = getattr(source, "base", None) if undecided and _has_any(source) else None
    for decision in undecided:
        if base is None and WORTH_NAMES[decision] not in functions:
            what = brief(source) if isinstance(source, int | float | list | None) else spec
            choice = "throw" if decision == "discard" else "card"
            raise InputError(
                f"{what} has no function {decision}(view), which a strategy needs. In its place "
                f"give {WORTH_NAMES[decision]}(view, {choice}), or a base such as base = 'schell'. "
                "To wrap a bot that has another interface, see docs/bots.md."
            )
    base = None if base is None else _load_base(base, spec, undecided, load)
    return _from_functions(source, _with_parameters(functions, spec), base, needs, load)


def _load_base(base: Any, spec: Spec, needs: Sequence[Decision], load: Load) -> BatchStrategy:
    if (depth := _bases_loading.get()) == MOST_BASES:
        raise InputError(f"{spec} is its own base, or has over {MOST_BASES} bases beneath it.")
    token = _bases_loading.set(depth + 1)
    try:
        if depth:
            return load(base, needs)
        return run_plugin_code(spec, "has a base that cannot be used", partial(load, base, needs))
    finally:
        _bases_loading.reset(token)


def _from_functions(
    source: Any,
    functions: Functions,
    base: BatchStrategy | None,
    needs: Sequence[Decision],
    load: Load,
) -> BatchStrategy:
    from .batched import Batched  # These come late, because they bring in numba.
    from .plain import Plain

    deciding = {name: f for name, f in functions.items() if name not in WORTH_NAMES.values()}
    kind = Batched if isinstance(source, BatchStrategy) else Plain
    plain = kind(source, deciding, lambda strategy, decision: load(strategy, [decision]))
    if all(decision in functions for decision in needs):
        return plain
    from .worth.strategy import WorthStrategy

    worths: dict[Decision, Any] = {
        one: functions[WORTH_NAMES[one]] for one in needs if WORTH_NAMES[one] in functions
    }
    return WorthStrategy(plain, worths, base, needs)


def _with_parameters(functions: Functions, spec: Spec) -> Functions:
    """Functions, each given those of the parameters that it takes."""
    if not (spec.arguments or spec.parameters):
        return functions
    takes = {
        name: list(inspect.signature(function).parameters)[1 + (name in WORTH_NAMES.values()) :]
        for name, function in functions.items()
    }
    known = sorted({parameter for listed in takes.values() for parameter in listed})
    if spec.arguments or not known:
        raise InputError(f"{spec.source} takes no parameters{' without names' if known else ''}.")
    for parameter in spec.parameters.keys() - known:
        raise unknown(f"parameter of {spec.source}:", parameter, known)
    return {
        name: partial(function, **{k: v for k, v in spec.parameters.items() if k in takes[name]})
        for name, function in functions.items()
    }
