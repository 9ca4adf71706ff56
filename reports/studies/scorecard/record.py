"""A player's own record of games: reading it, and what it shows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ....sim.game.errors import InputError
from ....sim.game.notation import whole_number
from ....sim.game.tokens import normalized
from ...stats.confidence import Level
from ...stats.estimates import Estimate
from ...stats.records import by_luck, exact_share, games_to_know
from ...stats.scorecards import NIGHT, SKUNK, WIN

MOST_GAMES = 1_000_000
_COUNT = r"(\d{1,3}(?:,\d{3}){1,3}|\d{1,12})"
_PAIR = re.compile(rf"{_COUNT}\s*(-|:|,|to|and|of|out of|/|\s)\s*{_COUNT}")
_CLUB_CARD = re.compile(r"(\d{1,4}) ?/ ?(\d{1,4})(?: (?:of|in|out of) (\d{1,4})(?: games)?)?")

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


def _club_card(record: Pair, length: int | None) -> tuple[int, int, int] | None:
    """The game points, wins and games of `16/7`, if that is how a club would write a card."""
    found = _CLUB_CARD.fullmatch(" ".join(normalized(str(record)).lower().split()))
    if not found or not WIN * int(found[2]) <= int(found[1]) <= SKUNK * int(found[2]):
        return None
    points, wins, games = int(found[1]), int(found[2]), int(found[3] or length or NIGHT)
    if wins > games:
        raise InputError(
            f"{record} looks like a club's card, with {points} game points and {wins} wins. Give "
            f"its games too, as in '{points}/{wins} of {2 * wins}', or for wins and losses write "
            f"{points}-{wins}."
        )
    return points, wins, games


def read_record(
    record: Pair | None, skunks: Pair | None, length: int | None = None
) -> dict[str, Any]:
    """Each as won and lost, for a run's settings. A club's card is of `length` games, or nine."""
    if record is None:
        if skunks is not None:
            raise InputError("Skunks are part of a record: give it too, such as --record 112-88.")
        return {"record": None, "skunks": None}
    card = _club_card(record, length)
    games = [card[1], card[2] - card[1]] if card else _read_pair(record, "a record", "112-88")
    whole_number(sum(games), "The games in a record", 1, MOST_GAMES)
    of_them = None if skunks is None else _read_pair(skunks, "the skunks", "19-11")
    for among, all_of, kind in zip(of_them or (), games, ("won", "lost"), strict=False):
        if among > all_of:
            raise InputError(
                f"The record has {all_of:,} {kind}, so {among:,} cannot be {kind} by a skunk. "
                "Count the skunks among the wins and losses."
            )
    if card and of_them and of_them[0] != (given := card[0] - WIN * card[1]):
        raise InputError(f"The card {record} has {given} won by a skunk, not {of_them[0]}.")
    written = {"club_card": "{}/{} of {}".format(*card)} if card else {}
    return {"record": games, "skunks": of_them} | written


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
        return exact_share(self.wins, (self.games, 0), (1, 1), self.level)

    @property
    def point_share(self) -> Estimate | None:
        """Its true share of the game points; None without skunks."""
        if not self.skunks:
            return None
        return exact_share(self.game_points[0], self._kinds, (WIN, SKUNK), self.level)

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
