"""Series of games, and the scales of game points."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from .errors import InputError
from .notation import choice, whole_number
from .rules import Rules

LONGEST_SERIES = 201
SCALES = {"1/1/1": (1, 1, 1), "1/2/3": (1, 2, 3), "1/2/4": (1, 2, 4), "acc": (2, 3, 3)}

Scale = tuple[int, int, int]


def write_scale(scale: Iterable[object]) -> str:
    return "/".join(map(str, scale))


def parse_scale(scale: str | Scale) -> Scale:
    """Game points for a win, a skunk and a double skunk, from `1/2/4`, `acc` or three numbers."""
    text = write_scale(scale) if np.ndim(scale) else str(scale).strip().lower()
    match = re.fullmatch(r"(\d{1,2})[-/,: ]+(\d{1,2})[-/,: ]+(\d{1,2})", text)
    win, skunk, double = map(int, match.groups()) if match else SCALES.get(text, (0, 0, 0))
    if not 1 <= win <= skunk <= double:
        raise InputError(
            "A scale is the game points for a win, a skunk and a double skunk, from 1 to 99 and "
            f"never falling, such as 1/2/4 or acc (2/3/3), not {scale!r}."
        )
    return win, skunk, double


def game_points(lowest_score: np.ndarray, rules: Rules, scale: Scale) -> np.ndarray:
    """The winner's game points, which go by the side that is furthest behind."""
    skunks = (lowest_score <= rules.skunk_line).astype(int) + (
        lowest_score <= rules.double_skunk_line
    )
    return np.array(scale, np.int16)[skunks]


@dataclass(frozen=True, kw_only=True)
class Series:
    """Best of some games, or first to some game points.

    Args:
        best_of: An odd number of games: best of 5 ends when a side has won three.
        first_to: The game points that take the series, instead of `best_of`.
        scale: Game points for a win, a skunk and a double skunk, such as `"1/2/4"` or `"acc"`.
            With `best_of` they are counted, and decide nothing.
        next_deal: `"loser"` (the lowest scorer deals the next game) or `"alternate"`.

    Example:
        >>> from criblab.sim import Series
        >>> print(Series(first_to=7, scale="acc"))
        first to 7 game points (2/3/3; the loser deals)
    """

    best_of: int | None = None
    first_to: int | None = None
    scale: Scale | str = (1, 1, 1)
    next_deal: str = "loser"

    def __post_init__(self) -> None:
        if (self.best_of is None) == (self.first_to is None):
            raise InputError("A series is either best of N games or first to N game points.")
        kind = "first_to" if self.best_of is None else "best_of"
        length = whole_number(getattr(self, kind), "The length of a series", 1, LONGEST_SERIES)
        object.__setattr__(self, kind, length)
        if self.best_of and self.best_of % 2 == 0:
            raise InputError(f"Best of {self.best_of} could end level: choose an odd number.")
        object.__setattr__(self, "scale", parse_scale(self.scale))
        next_deal = choice(self.next_deal, "The next deal", ("loser", "alternate"))
        object.__setattr__(self, "next_deal", next_deal)

    @property
    def goal(self) -> int:
        """The games, or game points, that take the series."""
        return self.first_to or (self.best_of or 1) // 2 + 1

    @property
    def scale_of_goal(self) -> Scale:
        return (1, 1, 1) if self.best_of else parse_scale(self.scale)

    def __str__(self) -> str:
        length = (
            f"best of {self.best_of}" if self.best_of else f"first to {self.first_to} game points"
        )
        deals = "the loser deals" if self.next_deal == "loser" else "the deal alternates"
        return f"{length} ({'/'.join(map(str, self.scale))}; {deals})"
