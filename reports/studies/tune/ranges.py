"""The values that a tuned parameter may take."""

from collections.abc import Iterable
from decimal import Decimal
from itertools import islice
from numbers import Integral, Real
from typing import Any, NamedTuple

from ....sim.game.errors import InputError
from ..shared.grids import RANGE

Number = int | float

# A profile has this many values from end to end of a range, or all if there are hardly more.
PROFILE_VALUES = 7
_EDGE = 0.03  # of a range


class Range(NamedTuple):
    """A parameter's range. Without a step it is continuous; whole numbers have a step that is."""

    name: str
    low: Number
    high: Number
    step: Number | None
    start: Number | None

    def __str__(self) -> str:
        """As `read_range` reads it back."""
        numbers = [f"{_decimal(one):f}" for one in (self.low, self.high, self.step or 0)]
        return "{}={}..{}".format(self.name, *numbers) + (f":{numbers[2]}" if self.step else "")

    @property
    def _spacing(self) -> Decimal:
        """A continuous range is cut into 100 to 1,000 parts, so that its values read well."""
        span = _decimal(self.high) - _decimal(self.low)
        return _decimal(self.step) if self.step else Decimal(1).scaleb(span.adjusted() - 2)

    @property
    def _count(self) -> int:
        return int((_decimal(self.high) - _decimal(self.low)) / self._spacing) + 1

    def _value(self, index: int) -> Number:
        return type(self.low)(_decimal(self.low) + index * self._spacing)

    def at(self, share: float) -> Number:
        """The value this far along. Each has an equal part of 0 to 1, and the ends all beyond."""
        return self._value(min(max(int(share * self._count), 0), self._count - 1))

    def share(self, value: Number) -> float:
        """How far along a value is."""
        return (float((_decimal(value) - _decimal(self.low)) / self._spacing) + 0.5) / self._count

    def holds(self, value: Number | None) -> bool:
        return value is not None and self.low <= value <= self.high

    def is_at_edge(self, value: Number) -> bool:
        ends = self.low, self._value(self._count - 1)
        return any(abs(value - end) <= _EDGE * (self.high - self.low) for end in ends)

    def spread(self) -> list[Number]:
        """Evenly spaced values, with both ends."""
        count = self._count if self._count <= PROFILE_VALUES + 2 else PROFILE_VALUES
        return [self._value(round(k * (self._count - 1) / (count - 1))) for k in range(count)]


def _decimal(number: Number) -> Decimal:
    return Decimal(repr(number))


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and abs(float(value)) < 1e100


def _plain(number: Any) -> Number:
    return int(number) if isinstance(number, Integral) else float(number)


def read_range(name: str, given: Any, start: Any) -> Range:
    """From `0..2`, `0..1:0.25`, `(0, 2)` or `(0, 1, 0.25)`, and the parameter's starting value.

    It is of whole numbers if they and the starting value are all integers.
    """
    if not (start is None or _is_number(start)):
        raise InputError(
            f"Only numbers can be tuned, and {name} starts at {start!r}. "
            "To try a list of values, use `criblab sweep`."
        )
    numbers = _numbers(given)
    if len(numbers) not in (2, 3) or not all(map(_is_number, numbers)):
        raise InputError(
            f"Give {name} a range, such as 0..2 or, with a step, 0..1:0.25; not {given!r}. "
            "To try a list of values, use `criblab sweep`."
        )
    start = None if start is None else _plain(start)
    whole = all(isinstance(one, Integral) for one in (*numbers, 0 if start is None else start))
    low, high, *steps = map(int if whole else float, numbers)
    step = steps[0] if steps else 1 if whole else None
    if low >= high:
        raise InputError(f"The range of {name} must go upward, not from {low} to {high}.")
    if step is not None and not 0 < _decimal(step) <= _decimal(high) - _decimal(low):
        raise InputError(f"The step of {name} must be above 0 and fit in its range, not {step}.")
    return Range(name, low, high, step, start)


def _numbers(given: Any) -> list[Any]:
    if isinstance(given, range):
        return [given[0], given[-1], given.step] if given else []
    if isinstance(given, str):
        texts = found.groups() if (found := RANGE.fullmatch(given)) else ()
        return [float(text) if "." in text or text[100:] else int(text) for text in texts if text]
    return list(islice(given, 4)) if isinstance(given, Iterable) else []
