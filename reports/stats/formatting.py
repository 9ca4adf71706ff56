"""A value and its interval as text, under Python's format specifications for numbers."""

import re
from math import ceil, floor, isfinite, isnan, log10

_SPEC = re.compile(
    r"(?P<align>.?[<>^])?(?P<sign>[-+ ]?)z?(?P<width>[1-9]\d*)?"
    r"(?P<grouping>[,_]?)(?:\.(?P<precision>\d+))?(?P<type>[eEfFgGn%]?)",
    re.DOTALL,
)
MOST_DECIMALS = 8


def decimals(half_width: float) -> int:
    """Enough to show one or two digits of the interval's half-width."""
    if not isfinite(half_width) or half_width <= 0:
        return 0
    return min(max(0, -floor(log10(half_width / 3))), MOST_DECIMALS)


def outward(low: float, high: float, places: int) -> tuple[float, float]:
    """The ends rounded away from each other, so that they hold all that the interval does."""
    scale = 10**places
    return (
        floor(low * scale) / scale if isfinite(low) else low,
        ceil(high * scale) / scale if isfinite(high) else high,
    )


def symmetric(value: float, low: float, high: float) -> bool:
    """Whether the value is near enough to the middle for a plus or minus to describe the ends."""
    half = (high - low) / 2
    return isfinite(half) and abs(high - value - half) <= 0.1 * half


def format_interval(value: float, low: float, high: float, spec: str) -> str:
    """`0.556 ± 0.003`, or `0.010 (0.001 to 0.055)` where the interval is lopsided or one-sided.

    The width applies to the whole text. Without a precision, the interval decides the digits.
    """
    parsed = _SPEC.fullmatch(spec)
    if not parsed:
        raise ValueError(
            f"an Estimate takes a format such as '.1%', '+.2f' or '>20', not {spec!r}; "
            "for the number alone, format its .value"
        )
    align, sign, width, grouping, given, kind = parsed.groups("")
    half = (high - low) / 2
    ends = low, high
    if given:
        precision = int(given)
    else:
        precision, kind = _fitting_digits(value, low, high, kind)
        if kind in ("f", "F", "%"):
            ends = outward(low, high, precision + (2 if kind == "%" else 0))

    def number(x: float, digits: int, sign: str = sign) -> str:
        return format(x, f"{sign}z{grouping}.{digits}{kind}") if isfinite(x) else f"{x:{sign}}"

    def first_to_part(a: float, b: float) -> int:
        """An interval never prints as having no width: it takes the digits that show one."""
        more = range(precision, precision + 17)
        return next((n for n in more if number(a, n) != number(b, n)), precision)

    text = number(value, precision)
    if symmetric(value, low, high):
        text += f" ± {number(half, first_to_part(0.0, half), sign='')}"
    elif not isnan(value):
        digits = first_to_part(*ends)
        text += " ({} to {})".format(*(number(end, digits).lstrip() for end in ends))
    return format(text, f"{align or '>'}{width}")


def _fitting_digits(value: float, low: float, high: float, kind: str) -> tuple[int, str]:
    """The precision and type that show as many digits as the interval supports."""
    arms = [arm for arm in (value - low, high - value) if isfinite(arm)]
    reach = sum(arms) / max(len(arms), 1)
    if kind in ("f", "F", "%"):
        return decimals(reach * (100 if kind == "%" else 1)) if reach > 0 else 2, kind
    if not kind and reach >= 10**-MOST_DECIMALS:
        return decimals(reach), "f"
    return 4, kind or "g"
