"""Reading and setting a strategy's parameters, in whatever form it is given."""

import inspect
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from ....sim.game.errors import InputError, unknown
from ....sim.game.no_effect import tell_no_effect
from ....sim.plugins.forms import PLUGIN_NAMES, run_plugin_code, strategy_in
from ....sim.plugins.loading import find, name_of
from ....sim.plugins.players import Player, as_player
from ....sim.plugins.specs import Spec, read_spec

Values = Mapping[str, Any]


class Ambiguous(tuple[Any, ...]):
    """The values of a parameter that differs between a player's functions or halves."""


def _merged(each: Iterable[Values]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for values in each:
        for name, value in values.items():
            if not np.array_equal(was := found.setdefault(name, value), value):
                found[name] = Ambiguous((was, value))
    return found


def parameters_of(strategy: Any, folder: Path) -> dict[str, Any]:
    """The parameters that have a value, from a default or as the strategy was written or made."""
    if isinstance(strategy, str | os.PathLike):
        halves = read_spec(os.fspath(strategy), folder)
        # In `A+B`, a parameter that is written belongs only to the halves that have it written.
        return parameters_of(tuple(halves), folder) | _merged(half.parameters for half in halves)
    if isinstance(strategy, tuple):
        return _merged(parameters_of(half, folder) for half in strategy)
    if isinstance(strategy, Spec):
        found = _chosen(find(strategy, folder), strategy)
        placed = zip(_signature(found), strategy.arguments, strict=False)
        return parameters_of(found, folder) | dict(placed) | dict(strategy.parameters)
    strategy = _chosen(strategy, Spec(name_of(strategy)))
    if _is_called(strategy):
        return _defaults(strategy)
    return _merged(map(_defaults, _offered(strategy).values())) | _made_with(strategy)


def with_parameters(strategy: Any, /, **values: Any) -> Any:
    """A player with some parameters set, and named for them.

    Text gives text, as on the command line. Anything else gives a `Player`.
    """
    values = {k: v.item() if hasattr(v, "dtype") else v for k, v in values.items()}
    if isinstance(strategy, Player):
        made = as_player(with_parameters(strategy.strategy, **values))
        name = str(Spec(strategy.name, parameters=values)) if strategy.name else made.name
        return replace(strategy, strategy=made.strategy, name=name)
    made = set_parameters(strategy, values, Path.cwd())
    name = str(Spec(name_of(strategy), parameters=values))
    return made if isinstance(made, str) else Player(made, name=name)


def set_parameters(strategy: Any, values: Values, folder: Path) -> Any:
    """A strategy like this one, with these values. The one given is left as it is."""
    if isinstance(strategy, str | os.PathLike):
        return _written_with(os.fspath(strategy), values, folder)
    name = Spec(name_of(strategy), parameters=values)
    strategy = _chosen(strategy, Spec(name_of(strategy)))
    if _is_called(strategy):
        return run_plugin_code(name, "could not be made", partial(strategy, **values))
    known = parameters_of(strategy, folder)
    for missing in values.keys() - known.keys():
        raise no_such_parameter(name_of(strategy), missing, known)
    if isinstance(strategy, tuple):
        return tuple(_half_with(half, values, folder) for half in strategy)
    made_with = _made_with(strategy)
    if changes := _among(values, made_with):
        remake = partial(type(strategy), **made_with | changes)
        strategy = run_plugin_code(name, "could not be made", remake)
    if others := {k: v for k, v in values.items() if k not in changes}:
        offered = _offered(strategy)
        taken = {k: own for k, one in offered.items() if (own := _among(others, _defaults(one)))}
        return SimpleNamespace(**offered | {k: partial(offered[k], **taken[k]) for k in taken})
    return strategy


def tell_overridden(player: Any, names: Iterable[str]) -> None:
    """Say if a parameter that is to be varied was also written. In `A+B`, that picks its half."""
    strategy = as_player(player).strategy
    if isinstance(strategy, str) and len(halves := read_spec(strategy, Path.cwd())) == 1:
        for name in names:
            if name in halves[0].parameters:
                tell_no_effect(f"The {name} written in {strategy}", "it is varied")


def no_such_parameter(player: str, name: str, known: Values) -> InputError:
    if known:
        return unknown(f"parameter with a default in {player}:", name, known)
    return InputError(
        f"{player} has no parameter with a default. Give a function one, as in "
        f"card_worth(view, card, {name}=1.0). If it is an object already made, pass its class."
    )


def _half_with(half: Any, values: Values, folder: Path) -> Any:
    if not (own := _among(values, parameters_of(half, folder))):
        return half
    needed = [one for one in _signature(half).values() if one.default is one.empty]
    takes_a_view = needed and _is_called(half) and not inspect.isclass(half)
    return partial(half, **own) if takes_a_view else set_parameters(half, own, folder)


def _written_with(text: str, values: Values, folder: Path) -> str:
    """In `A+B` a parameter goes to the half that names it, or else to the user's own half."""
    halves = list(read_spec(text, folder))
    for name, value in values.items():
        takers = [half for half in halves if len(halves) == 1 or name in half.parameters]
        takers = takers or [half for half in halves if half.path or half.attribute]
        if not takers or not (name in takers[0].parameters or takers[0] == takers[-1]):
            raise InputError(f"Write {name}=... in the half of {text} that takes it.")
        halves = [
            replace(half, parameters={**half.parameters, name: value}) if half in takers else half
            for half in halves
        ]
    return "+".join(map(str, halves))


def _chosen(source: Any, spec: Spec) -> Any:
    return strategy_in(source, spec) if inspect.ismodule(source) else source


def _is_called(source: Any) -> bool:
    return inspect.isclass(source) or inspect.isroutine(source) or isinstance(source, partial)


def _signature(source: Any) -> Mapping[str, inspect.Parameter]:
    try:
        return inspect.signature(source).parameters
    except (TypeError, ValueError):  # It is not callable, or is written in C.
        return {}


def _defaults(function: Callable[..., Any]) -> dict[str, Any]:
    return {
        k: one.default for k, one in _signature(function).items() if one.default is not one.empty
    }


def _offered(source: Any) -> dict[str, Any]:
    return {name: getattr(source, name) for name in PLUGIN_NAMES if hasattr(source, name)}


def _made_with(made: Any) -> dict[str, Any]:
    """An object's arguments, if it keeps every one in an attribute of the same name."""
    names = () if inspect.ismodule(made) else _signature(type(made))
    kept = all(hasattr(made, name) for name in names)
    return {name: getattr(made, name) for name in names} if kept else {}


def _among(values: Values, names: Values) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name in names}
