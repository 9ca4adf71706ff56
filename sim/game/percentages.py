"""Confidence levels and precisions, as people type them."""

from decimal import Decimal, InvalidOperation

from .errors import InputError
from .tokens import normalized

USUAL_LEVEL = 0.95
LOWEST_LEVEL, HIGHEST_LEVEL = 0.5, 0.999999
FINEST_PRECISION = 0.00001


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


def read_within(given: float | str) -> tuple[float, bool]:
    """A precision, and whether it was written as a percentage."""
    found = read_number(str(given).strip().removeprefix("±"))
    if not found or found[0] <= 0:
        raise InputError(f"--within takes a precision above 0, such as 0.1%, not {given!r}.")
    number, percent = found
    within = float(number / 100 if percent else number)
    if within < FINEST_PRECISION:
        raise InputError(
            f"--within {given} is too fine. The finest is {as_percentage(FINEST_PRECISION)}, which "
            "takes some ten billion games, and each further digit takes a hundred times as many."
        )
    return within, percent


def parse_within(given: float | str, in_points: bool = False) -> float:
    """A rate's precision from `"0.1%"` or `0.001`, or that of a figure in points from `0.01`."""
    within, percent = read_within(given)
    if in_points and percent:
        raise InputError(
            f"This study's headline is in points, so --within takes points, such as 0.01, and "
            f"not {given}."
        )
    if not in_points and not percent and within >= 0.1:
        raise InputError(
            f"--within {given} could be a fraction or a percentage. Give it a percent sign: "
            f"{within:g}% is {within:g} of a percentage point."
            if within < 1
            else f"--within {given} needs its percent sign: {within:g}%."
        )
    if not in_points and within >= 0.5:
        raise InputError(f"Any rate is known within {given} unplayed: give less than 50%.")
    return within
