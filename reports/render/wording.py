"""Numbers as text, with no more digits than the interval supports."""

from collections.abc import Sequence
from math import isfinite

from ..stats.estimates import Estimate
from ..stats.formatting import decimals, outward, symmetric


def show(estimate: Estimate | None, unit: str = "", signed: bool = False) -> str:
    """`55.64% ± 0.03` or, where the interval is lopsided, `1.0% (0.1 to 5.5)`.

    With the unit "%", a fraction is shown as a percentage.
    """
    if estimate is None:
        return "–"
    value, low, high = (number * (100 if unit == "%" else 1) for number in estimate)
    half = (high - low) / 2
    places, sign = decimals(half), "+" if signed else ""
    shown = f"{value:{sign}z.{places}f}{unit}"
    if not half or not isfinite(half):
        return shown
    if symmetric(value, low, high):
        return f"{shown} ± {half:.{places}f}"
    low, high = outward(low, high, places)
    if value == low == 0 and unit == "%":  # none was seen, and more zeros would feign precision
        return f"0% (0 to {high:.{places}f})"
    return f"{shown} ({low:{sign}z.{places}f} to {high:{sign}z.{places}f})"


def percent(estimate: Estimate | None) -> str:
    return show(estimate, "%")


def hundredths(share: float, places: int = 0) -> str:
    """A bare percentage for a crowded grid, which rounding never turns into a certainty."""
    step, value = 10**-places, round(100 * share, places)
    if value == 0 < share:
        return f"<{step:.{places}f}"
    return f">{100 - step:.{places}f}" if value == 100 > 100 * share else f"{value:.{places}f}"


def between(rate: Estimate, clear_of: float) -> str:
    """`between 50.5% and 59.2%`, with the digits to show that the interval leaves a value out."""
    low, high = 100 * rate.low, 100 * rate.high
    places = decimals((high - low) / 2)
    while places < 8 and 100 * clear_of in outward(low, high, places):
        places += 1
    return "between {:.{n}f}% and {:.{n}f}%".format(*outward(low, high, places), n=places)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """`1 game`, `10,000 games`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(words: Sequence[str]) -> str:
    """`a, b and c`."""
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)


def sentences(*parts: object) -> str:
    """Some sentences as a paragraph. Write an optional one as `condition and "Sentence."`."""
    return " ".join(str(part) for part in parts if part)
