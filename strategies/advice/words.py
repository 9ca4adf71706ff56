"""Advice as it is printed: the verdict, the table and its key."""

import re
from collections.abc import Sequence
from typing import Any

import polars as pl

from ...sim.game.percentages import as_percentage

_STYLES = {"hand": ".2f", "crib": ".2f", "pegging": "+z.2f", "total": "z.2f", "spread": ".2f"}
_STYLES |= {"least": "d", "most": "d", "points": "d", "net": "+z.2f"}
_STYLES |= {"win": ".2%", "game_points": "+z.3f"}
_MEASURES = {"win": "the chance of winning", "game_points": "game points", "net": "net points"}


def verdict(question: str, choices: Sequence[str], close: Sequence[bool]) -> str:
    """The advice, with the choices that cannot be told from it."""
    rivals = [choice for choice, is_close in zip(choices[1:], close[1:], strict=True) if is_close]
    if not rivals:
        return question
    if len(rivals) > 3:
        rivals = [*rivals[:2], f"{len(rivals) - 2} others"]
    *most, last = choices[0], *rivals
    return f"{question} It is too close to call between {', '.join(most)} and {last}."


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
    styles |= dict.fromkeys((f"{measure}_error", "gap", "gap_error"), fine.lstrip("+z"))
    columns = []
    for column in options.drop("close"):
        name, is_error = column.name, column.name.endswith("_error")
        if column.has_nulls() or (is_error and name not in styles):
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
    if deals:
        met = f"Every choice met the same {deals:,} deals against {against}."
        return [*lines, f"{met} ± is {as_percentage(level)}."]
    return [f"{lines[-1]} The opponent is {against}."]
