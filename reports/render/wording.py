"""Numbers as text: `show` for a table, and `rounded` for a sentence."""

from collections.abc import Sequence
from math import floor, isfinite, log10

from ..stats.estimates import Estimate
from ..stats.formatting import MOST_DECIMALS, decimals, outward, symmetric


def _scaled(estimate: Estimate, unit: str) -> Estimate:
    return Estimate(*(number * (100 if unit == "%" else 1) for number in estimate))


def _written(
    estimate: Estimate, places: int, unit: str, signed: bool, interval: bool = True
) -> tuple[str, Estimate]:
    """The words for an estimate at some decimal places, and what a reader would take from them."""
    value, low, high = estimate
    near, half, form = round(value, places), (high - low) / 2, f"{'+' * signed}z,.{places}f"
    words = f"{near:{form}}{unit}"
    if not (interval and half and isfinite(half)):
        return words, Estimate(near, near, near)
    # More digits are asked for to show where an end lies, which a ± only comes near.
    if symmetric(value, low, high) and places <= decimals(half):
        half = round(half, places)
        read = round(near - half, places), round(near + half, places)
        return f"{words} ± {half:,.{places}f}", Estimate(near, *read)
    low, high = outward(low, high, places)
    if value == low == 0 and unit == "%":  # none was seen, and more zeros would feign precision
        return f"0% (0 to {high:,.{places}f})", Estimate(0, 0, high)
    ends = (format(end, form if end else form.lstrip("+")) for end in (low, high))
    return f"{words} ({' to '.join(ends)})", Estimate(near, low, high)


def show(estimate: Estimate | None, unit: str = "", signed: bool = False) -> str:
    """`55.64% ± 0.03` or, where the interval is lopsided, `1.0% (0.1 to 5.5)`.

    With the unit "%", a fraction is shown as a percentage.
    """
    if estimate is None:
        return "–"
    scaled = _scaled(estimate, unit)
    return _written(scaled, decimals((scaled.high - scaled.low) / 2), unit, signed)[0]


def percent(estimate: Estimate | None) -> str:
    return show(estimate, "%")


def rounded(
    estimate: Estimate | None,
    unit: str = "",
    signed: bool = False,
    clear_of: float | None = None,
    interval: bool = False,
    whole_from: float | None = None,
) -> str:
    """A figure for a sentence: to one decimal, or below 1 to two digits, as in `55.6%` and `0.15`.

    It stands alone like that if all its interval is within one in its last digit. Otherwise, or
    with `interval`, it is as `show` has it, so that one figure never has two intervals. There are
    as many more digits as it takes to show which side of `clear_of` it is on: by default 0, unless
    it is a rate. A figure as large as `whole_from` starts with no decimals.
    """
    if estimate is None or not isfinite(estimate.high - estimate.low):
        return show(estimate, unit, signed)
    value, low, high = scaled = _scaled(estimate, unit)
    is_rate, half = unit == "%" and not signed, (high - low) / 2
    mark = None if is_rate else 0
    if clear_of is not None:
        mark = clear_of * (100 if unit == "%" else 1)
    size = max(abs(value), half) or 1
    whole = size >= whole_from if whole_from else size >= 100 and not is_rate
    places = 0 if whole or low == high == round(value) else max(1, 1 - floor(log10(size)))
    if half:
        places = min(places, decimals(half))
        interval = interval or (mark is not None and not scaled.excludes(mark))
    while True:
        near = round(value, places)
        if half and (interval or max(high - near, near - low) > 10**-places):
            interval, places = True, max(places, decimals(half))
        words, read = _written(scaled, places, unit, signed, interval)
        same_side = mark is None or _side(read, mark) == _side(scaled, mark)
        feigns_certainty = is_rate and read.value in (0, 100) and read.value != value
        if places >= MOST_DECIMALS or (same_side and not feigns_certainty):
            return words
        places += 1


def _side(estimate: Estimate, mark: float) -> int:
    return (estimate.low > mark) - (estimate.high < mark)


def rounded_percent(
    rate: Estimate | None, clear_of: float | None = None, interval: bool = False
) -> str:
    return rounded(rate, "%", clear_of=clear_of, interval=interval)


def hundredths(share: float, places: int = 0) -> str:
    """A bare percentage for a crowded grid, which rounding never turns into a certainty."""
    step, value = 10**-places, round(100 * share, places)
    if value == 0 < share:
        return f"<{step:.{places}f}"
    return f">{100 - step:.{places}f}" if value == 100 > 100 * share else f"{value:.{places}f}"


def two_digits(count: float) -> str:
    return f"{round(count, min(0, 1 - floor(log10(count)))):,.0f}"


def one_in(chance: float, noun: str) -> str:
    if chance < 1e-6:
        return f"less than one {noun} in a million"
    return f"about one {noun} in {two_digits(1 / chance)}"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """`1 game`, `10,000 games`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(words: Sequence[str]) -> str:
    """`a, b and c`."""
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)


def first_few(words: Sequence[str], most: int = 4) -> str:
    """`a, b, c and 9 others`, if there are more than `most`."""
    others = f"{len(words) - most + 1:,} others"
    return listed(words if len(words) <= most else [*words[: most - 1], others])


def sentences(*parts: object) -> str:
    """Some sentences as a paragraph. Write an optional one as `condition and "Sentence."`."""
    return " ".join(str(part) for part in parts if part)
