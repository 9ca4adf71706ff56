"""Lists of values to try, and a strategy at every combination of them."""

import ast
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from itertools import chain, islice, product
from math import prod
from typing import Any

from ....sim.game.errors import InputError
from .parameters import tell_overridden, with_parameters

MOST_VALUES = 1000

_NUMBER = r"\s*([-+]?(?:\d+(?:\.\d+)?|\.\d+))\s*"
RANGE = re.compile(rf"{_NUMBER}(?:\.\.|:){_NUMBER}(?::{_NUMBER})?")
# A comma inside brackets or quotes belongs to its value.
_ITEM = re.compile(r"""(?:\([^)]*\)|\[[^\]]*\]|'[^']*'|"[^"]*"|[^,])+""")


def items_of(text: str) -> list[str]:
    return [item.strip() for item in _ITEM.findall(text) if item.strip()]


def parse_values(given: Iterable[Any] | str) -> list[Any]:
    """Values from a list, or from `0,0.5,1`, `bold,timid`, `1..5` or `0..1:0.25`.

    A range includes both ends. Nothing is read past the limit, so the values may be endless.
    """
    if isinstance(given, str):
        given = chain.from_iterable(map(_read_item, items_of(given)))
    values = list(islice(given, MOST_VALUES + 1))
    if not values:
        raise InputError("There are no values to try: give some, such as 0,0.5,1 or 0..1:0.25.")
    if len(values) > MOST_VALUES:
        raise InputError(f"There are too many values to try: {MOST_VALUES:,} at most.")
    return [value.item() if hasattr(value, "dtype") else value for value in values]


def _read_item(item: str) -> list[Any]:
    if found := RANGE.fullmatch(item):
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


def grid_players(strategy: Any, grid: Mapping[str, Iterable[Any] | str]) -> list[Any]:
    """A strategy at every combination of some parameters' values."""
    axes = {}
    for name, given in grid.items():
        if not isinstance(given, Iterable) or not str(name).isidentifier():
            raise InputError(f"A grid gives a parameter its values, as in risk=0,1: not {name!r}.")
        axes[name] = parse_values(given)
    if not axes:
        raise InputError("The grid is empty: give each parameter some values.")
    tell_overridden(strategy, axes)
    return [with_parameters(strategy, **values) for values in combinations(axes)]


def combinations(axes: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    if (count := prod(map(len, axes.values()))) > MOST_VALUES:
        raise InputError(
            f"The grid has {count:,} combinations: {MOST_VALUES:,} at most. "
            "To search wide ranges, use `criblab tune`."
        )
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
