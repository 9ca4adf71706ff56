"""Ranking choices that were tried on the same deals, and printing the ranking."""

import re
from collections.abc import Callable, Sequence
from math import comb
from typing import Any

import numpy as np
import polars as pl

from ...sim.game.percentages import as_percentage
from .trials import LEAST_DEALS, OTHER_OPPONENTS, Samples

# Figures from tables have no sampling error, but are rounded, and leave out effects of this size.
TABLE_PRECISION = {"total": 0.01, "win": 0.0001}
# How much one deal can change each measure: what a result that was never seen might have been.
_SWINGS = {"win": 1.0, "game_points": 4.0, "total": 4.0, "net": 4.0}
_STYLES = {"hand": ".2f", "crib": ".2f", "pegging": "+z.2f", "total": "z.2f", "spread": ".2f"}
_STYLES |= {"least": "d", "most": "d", "points": "d", "net": "+z.2f"}
_STYLES |= {"win": "z.2%", "game_points": "+z.3f"}
_MEASURES = {"win": "the chance of winning", "game_points": "game points", "net": "net points"}


def mean_columns(samples: dict[str, Samples], level: float) -> dict[str, np.ndarray]:
    """The mean of each measure for each choice, and half the width of its interval."""
    columns = {}
    for name, measure in samples.items():
        means = measure.values.mean(axis=1)
        columns[name] = means.round(12).clip(0, 1) if name == "win" else means
        columns[f"{name}_error"] = measure.error(level, _SWINGS[name])
    return columns


def ranked(
    options: pl.DataFrame, by: Sequence[str], samples: Samples | None, level: float
) -> pl.DataFrame:
    """The options best first, each with its `gap` behind the first and whether that is `close`.

    The first of `by` is the measure, and the rest break ties. `samples` are that
    measure's, or None if it comes from tables. The gaps' intervals hold all at once. The same
    samples pick the first, so any pair could have been the one compared, and all are allowed for.
    """
    measure = by[0]
    keys = [pl.col(name).round(9) for name in by]  # so that equal sums tie, however added up
    options = options.with_row_index().sort(keys, descending=True, maintain_order=True)
    gaps = abs(options[measure][0] - options[measure].to_numpy())
    errors: Any = [None] * len(options)
    if samples is None:
        close = gaps < TABLE_PRECISION[measure]
    else:
        order, pairs = options["index"].to_numpy(), max(comb(len(options), 2), 1)
        behind = samples.apply(lambda values: values[order[0]] - values[order])
        errors = behind.error(level, _SWINGS[measure], pairs)
        errors[0] = 0
        close = gaps <= errors
    return options.drop("index").with_columns(
        gap=gaps, gap_error=pl.Series(errors, dtype=pl.Float64), close=close
    )


def choices_of(options: pl.DataFrame) -> list[str]:
    return [_cell(choice, None) for choice in options.to_series(0).to_list()]


def against_others(
    options: pl.DataFrame, deals: int, rank: Callable[[str, int], pl.DataFrame]
) -> dict[str, str]:
    """The best choice against each other opponent, if it clearly beats the first of `options`."""
    advised, better = choices_of(options)[0], {}
    for opponent in OTHER_OPPONENTS if len(options) > 1 else ():
        theirs = rank(opponent, max(deals // 4, LEAST_DEALS))
        if not theirs["close"][(choices := choices_of(theirs)).index(advised)]:
            better[opponent] = choices[0]
    return better


def verdict(answer: str, options: pl.DataFrame, others: dict[str, str]) -> list[str]:
    """The advice, the choices that cannot be told from it, and those for other opponents."""
    advised, *rivals = choices_of(options.filter("close"))
    if len(rivals) > 3:
        rivals = [*rivals[:2], f"{len(rivals) - 2} others"]
    if rivals:
        *most, last = advised, *rivals
        answer += f" It is too close to call between {', '.join(most)} and {last}."
    better = ", and ".join(f"{choice} is better against {who}" for who, choice in others.items())
    return [answer, *[f"The best choice depends on the opponent: {better}."] * bool(others)]


def _fine_enough(style: str, errors: pl.Series | None) -> str:
    """One more decimal where very many deals would otherwise show an interval of ± 0.00."""
    shown = (format(error, style) for error in ([] if errors is None else errors) if error)
    if all(re.search("[1-9]", error) for error in shown):
        return style
    return re.sub(r"\d", lambda places: str(int(places[0]) + 1), style)


def table(options: pl.DataFrame, measure: str) -> list[str]:
    """Only the measure that ranks the options, and the gap in it, show their intervals."""
    fine = _fine_enough(_STYLES[measure], options.get_column(f"{measure}_error", default=None))
    styles = _STYLES | {measure: fine}
    styles |= dict.fromkeys((f"{measure}_error", "gap", "gap_error"), fine.lstrip("+"))
    columns = []
    for column in options.drop("close"):
        name, is_error = column.name, column.name.endswith("_error")
        alone = name.startswith("gap") and len(options) == 1
        if alone or column.has_nulls() or (is_error and name not in styles):
            continue
        heading = "±" if is_error else name.replace("_", " ").capitalize()
        cells = [heading, *(_cell(value, styles.get(name)) for value in column.to_list())]
        if name.startswith("gap"):
            cells[1] = ""
        width = max(map(len, cells))
        columns.append(
            [cell.rjust(width) if name in styles else cell.ljust(width) for cell in cells]
        )
    return ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]


def _cell(value: Any, style: str | None) -> str:
    return " ".join(value) if isinstance(value, list) else format(value, style or "")


def key(
    measure: str, against: str, deals: int | None, scale: str | None, level: float
) -> list[str]:
    """How the choices were ranked."""
    lines = [f"Gap is how far behind the first in {_MEASURES.get(measure, measure)}."]
    if scale:
        lines.insert(0, f"Game points ({scale}) are your own less the opponent's.")
    if measure in ("win", "game_points"):
        lines.insert(0, f"Win is your chance against {against}, if you go on to play as champion.")
    if deals:
        met = f"Every choice met the same {deals:,} deals against {against}."
        return [*lines, f"{met} ± is {as_percentage(level)}."]
    return [*lines[:-1], f"{lines[-1]} The opponent is {against}."]
