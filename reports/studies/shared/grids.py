"""Entering one strategy at several values of its parameters."""

import ast
import inspect
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from decimal import Decimal
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from ....sim.game.errors import InputError
from ....sim.plugins.loading import name_of, run_plugin_code
from ....sim.plugins.players import Player
from ....sim.plugins.specs import Spec, read_spec

MOST_VALUES = 1000

_NUMBER = r"\s*([-+]?(?:\d+(?:\.\d+)?|\.\d+))\s*"
_RANGE = re.compile(rf"{_NUMBER}(?:\.\.|:){_NUMBER}(?::{_NUMBER})?")
# A comma inside brackets or quotes belongs to its value.
_ITEM = re.compile(r"""(?:\([^)]*\)|\[[^\]]*\]|'[^']*'|"[^"]*"|[^,])+""")


def parse_values(text: str) -> list[Any]:
    """Values from `0,0.5,1`, `bold,timid`, `1..5` or `0..1:0.25`. A range includes both ends."""
    items = [item.strip() for item in _ITEM.findall(text) if item.strip()]
    values = [value for item in items for value in _read_item(item)]
    if not values:
        raise InputError("There are no values to try: give some, such as 0,0.5,1 or 0..1:0.25.")
    return values


def _read_item(item: str) -> list[Any]:
    if found := _RANGE.fullmatch(item):
        # Decimals, so that three steps of 0.1 make 0.3.
        first, last, step = map(Decimal, found.groups("1"))
        if not step or (last - first) * step < 0:
            raise InputError(f"The range {item} is empty: its step never leads to its end.")
        if (count := int((last - first) / step) + 1) > MOST_VALUES:
            raise InputError(f"The range {item} has {count:,} values: {MOST_VALUES:,} at most.")
        kind = float if any("." in number for number in found.groups("1")) else int
        return [kind(first + k * step) for k in range(count)]
    if ".." in item and item[0] in "+-.0123456789":
        raise InputError(f"Cannot read the range {item!r}: write it as 1..5 or 0..1:0.25.")
    try:
        return [ast.literal_eval(item.title() if item.lower() in ("true", "false") else item)]
    except (SyntaxError, ValueError, TypeError):
        return [item]


def with_parameters(strategy: Any, /, **values: Any) -> Any:
    """A player with some parameters set, and named for them.

    Text gives text, as on the command line. A class, or a function that makes a strategy, gives
    a `Player`.
    """
    values = {k: v.item() if hasattr(v, "dtype") else v for k, v in values.items()}
    if isinstance(strategy, Player):
        made = with_parameters(strategy.strategy, **values)
        made = made if isinstance(made, Player) else Player(made)
        name = str(Spec(strategy.name, parameters=values)) if strategy.name else made.name
        return replace(strategy, strategy=made.strategy, name=name)
    if isinstance(strategy, str | os.PathLike):
        return _written_with(os.fspath(strategy), values)
    name = str(Spec(name_of(strategy), parameters=values))
    if not (inspect.isclass(strategy) or inspect.isfunction(strategy)):
        raise InputError(f"{name_of(strategy)} is already made: to vary it, pass its class.")
    made = run_plugin_code(name, "could not be made", partial(strategy, **values))
    return Player(made, name=name)


def _written_with(text: str, values: Mapping[str, Any]) -> str:
    """In `A+B` a parameter goes to the half that names it, or else to the user's own half."""
    halves = list(read_spec(text, Path.cwd()))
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


def grid_players(strategy: Any, grid: Mapping[str, Iterable[Any] | str]) -> list[Any]:
    """A strategy at every combination of some parameters' values."""
    axes = {}
    for name, given in grid.items():
        if not isinstance(given, Iterable) or not str(name).isidentifier():
            raise InputError(f"A grid gives a parameter its values, as in risk=0,1: not {name!r}.")
        axes[name] = parse_values(given) if isinstance(given, str) else list(given)
    if not axes or not all(axes.values()):
        raise InputError("The grid is empty: give each parameter some values.")
    return [
        with_parameters(strategy, **dict(zip(axes, values, strict=True)))
        for values in product(*axes.values())
    ]
