"""Numbers as text, with no more digits than the interval supports."""

from collections.abc import Sequence
from math import ceil, floor, isfinite, log10

from .estimates import Estimate


def decimals(half_width: float) -> int:
    """Enough to show one or two digits of the interval's half-width."""
    if not isfinite(half_width) or half_width <= 0:
        return 0
    return min(max(0, -floor(log10(half_width / 3))), 8)


def show(estimate: Estimate | None, unit: str = "", signed: bool = False) -> str:
    """`55.64% ± 0.03` or, where the interval is lopsided, `0.0% (0.0 to 3.7)`.

    With the unit "%", a fraction is shown as a percentage.
    """
    if estimate is None:
        return "–"
    value, low, high = (number * (100 if unit == "%" else 1) for number in estimate)
    half = (high - low) / 2
    places, sign = decimals(half), "+" * signed
    shown = f"{value:{sign}z.{places}f}{unit}"
    if not half or not isfinite(half):
        return shown
    if abs(high - value - half) <= 0.1 * half:
        return f"{shown} ± {half:.{places}f}"
    low, high = floor(low * 10**places) / 10**places, ceil(high * 10**places) / 10**places
    return f"{shown} ({low:{sign}z.{places}f} to {high:{sign}z.{places}f})"


def percent(estimate: Estimate | None) -> str:
    return show(estimate, "%")


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """`1 game`, `10,000 games`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(words: Sequence[str]) -> str:
    """`a, b and c`."""
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)
