"""Confidence levels and other shares, as people type them."""

from decimal import Decimal, InvalidOperation

from .errors import InputError
from .tokens import normalized

USUAL_LEVEL = 0.95
LOWEST_LEVEL, HIGHEST_LEVEL = 0.5, 0.999999


def as_percentage(share: float) -> str:
    """`99.5%`, with no more digits than were typed and no exponent."""
    return f"{Decimal(repr(float(share))).scaleb(2):f}%"


def read_number(given: object) -> tuple[Decimal, bool] | None:
    """A finite number, and whether a percent sign follows it. Decimals keep 99.9% at 0.999."""
    text = normalized(str(given))
    try:
        number = Decimal(text.removesuffix("%"))
    except InvalidOperation:
        return None
    return (
        (number, text.endswith("%"))
        if number.is_finite() and abs(number.adjusted()) < 300
        else None
    )


def parse_level(given: float | str | None) -> float:
    """A confidence level from `0.99`, `99` or `"99%"`. None is the usual one."""
    if given is None:
        return USUAL_LEVEL
    hint = ""
    if found := read_number(given):
        number, percent = found
        level = number / 100 if percent or number > 1 else number
        if LOWEST_LEVEL <= float(level) <= HIGHEST_LEVEL:
            return float(level)
        if LOWEST_LEVEL <= number < 1:
            hint = f" For {as_percentage(float(number))}, leave out the percent sign."
        elif 0 < level <= 0.2:
            hint = f" For that rate of error, give {as_percentage(float(1 - level))}."
    raise InputError(
        f"The confidence level must be from {as_percentage(LOWEST_LEVEL)} to "
        f"{as_percentage(HIGHEST_LEVEL)}, written as 0.99, 99 or 99%, not {given!r}.{hint}"
    )
