"""A player's own record of games: reading it, and what it shows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....sim.game.errors import InputError
from ....sim.game.notation import whole_number
from ....sim.game.tokens import normalized
from ....sim.observers.tallies import Moments
from ...stats.confidence import Level
from ...stats.estimates import Estimate, rate, share
from ...stats.records import by_luck, games_to_know
from .club import SKUNK, WIN

MOST_GAMES = 1_000_000
_COUNT = r"(\d{1,3}(?:,\d{3}){1,3}|\d{1,12})"
_PAIR = re.compile(rf"{_COUNT}\s*(-|:|,|to|and|of|out of|/|\s)\s*{_COUNT}")

Pair = str | Sequence[int]


def _read_pair(given: Pair, what: str, example: str) -> list[int]:
    text = "-".join(map(str, given)) if isinstance(given, tuple | list) else given
    text = normalized(str(text)).lower()
    if re.fullmatch(_COUNT, text) or not (found := _PAIR.fullmatch(text)):  # 1,120 is one number
        raise InputError(f"Write {what} as won and lost, such as {example}, not {given!r}.")
    won, other = (int(found[k].replace(",", "")) for k in (1, 3))
    if found[2] == "/" and won <= other:
        raise InputError(
            f"{given} could be won and lost, or won out of all: write {won}-{other}, or "
            f"'{won} of {other}'."
        )
    if found[2].endswith("of") and won > other:
        raise InputError(f"{given} has more won than there are in all.")
    return [won, other - won if found[2].endswith("of") else other]


def read_record(record: Pair | None, skunks: Pair | None) -> dict[str, list[int] | None]:
    """Each as won and lost, for a run's settings."""
    if record is None:
        if skunks is not None:
            raise InputError("Skunks are part of a record: give it too, such as --record 112-88.")
        return {"record": None, "skunks": None}
    games = _read_pair(record, "a record", "112-88")
    whole_number(sum(games), "The games in a record", 1, MOST_GAMES)
    of_them = None if skunks is None else _read_pair(skunks, "the skunks", "19-11")
    for among, all_of, kind in zip(of_them or (), games, ("won", "lost"), strict=False):
        if among > all_of:
            raise InputError(
                f"The record has {all_of:,} {kind}, so {among:,} cannot be {kind} by a skunk. "
                "Count the skunks among the wins and losses."
            )
    return {"record": games, "skunks": of_them}


@dataclass(frozen=True)
class Record:
    """What some real games show about a player, beside the opponents that it met.

    With skunks, the evidence is the share of the game points, which says more than wins alone.

    Attributes:
        wins: The games won.
        losses: The games lost.
        skunks: Those of them won and lost by a skunk, if known.
        level: The confidence level of the intervals.

    Example:
        >>> from criblab.reports import scorecard
        >>> record = scorecard(record="112-88", games=200, seed=1).record
        >>> record.verdict, record.games_to_know
        ('undecided', 543)
    """

    wins: int
    losses: int
    skunks: tuple[int, int] | None
    level: Level

    @property
    def games(self) -> int:
        """The games played."""
        return self.wins + self.losses

    @property
    def game_points(self) -> tuple[int, int]:
        """The player's and its opponents'. Unknown skunks count as plain wins."""
        given, taken = self.skunks or (0, 0)
        return WIN * self.wins + (SKUNK - WIN) * given, WIN * self.losses + (SKUNK - WIN) * taken

    @property
    def _kinds(self) -> tuple[int, int]:
        skunks = sum(self.skunks or ())
        return self.games - skunks, skunks

    @property
    def win_rate(self) -> Estimate:
        """The player's true share of games against such opponents."""
        return share(self.wins, self.games, self.level)

    @property
    def point_share(self) -> Estimate | None:
        """Its true share of the game points; None without skunks."""
        if not self.skunks:
            return None
        given, taken = self.skunks
        counts = np.array([[1, WIN, WIN], [1, SKUNK, SKUNK], [1, 0, WIN], [1, 0, SKUNK]])
        times = np.array([self.wins - given, given, self.losses - taken, taken])
        moments = Moments(("groups", "own", "all"), counts.T @ (counts * times[:, None]))
        return rate(moments, "own", "all", level=self.level)

    @property
    def verdict(self) -> str:
        """Beside its opponents: `"better"`, `"worse"` or `"undecided"`."""
        evidence = self.point_share or self.win_rate
        return "better" if evidence.low > 0.5 else "worse" if evidence.high < 0.5 else "undecided"

    @property
    def by_luck(self) -> float:
        """The chance that an equal of its opponents is at least as far ahead, or as far behind."""
        return by_luck(min(self.game_points), self._kinds, (WIN, SKUNK))

    @property
    def games_to_know(self) -> int | None:
        """The games that would show an edge of this size four times in five; None if it is nil."""
        own, theirs = self.game_points
        squares = int(np.dot(self._kinds, np.square([WIN, SKUNK])))
        if own == theirs:
            return None
        return games_to_know((own - theirs) / self.games, squares / self.games, self.level)
