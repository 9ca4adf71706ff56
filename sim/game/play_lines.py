"""A line of play as forum writers give it: `2 8 5 (15-2) 4 Q (29-1) 3 Q 7 (20-1)`.

A count ends only when no card still held will fit, so the cards alone say where the next begins: at
the first that would pass 31. A `go` or a wider gap adds nothing to that.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from .cards import rank_value
from .errors import InputError
from .notation import Cards, as_text, read_together
from .rule_files import RulesLike, load_rules
from .rules import KEPT, MOST_COUNT, STANDARD
from .scoring import Combination, play_combinations
from .tokens import RANK_LETTERS, abbreviated, split_cards, without_conjunctions, word_at

_GO = r"(?:GO|LAST(?:\s+CARD)?)"
_NOTE = rf"(?P<count>\d\d?)(?:\s*(?:[-/:,]|FOR)\s*(?P<points>\d\d?))?[\s,+-]*(?P<went>{_GO})?"
# These two counts cannot be cards, so they need no brackets.
_BARE_NOTE = re.compile(r"(?<=[^\s(\[]\s)(?:15|31)(?:-|\sFOR\s)\d\d?(?![^\s,;.])(?!\s*[)\]])")
_PART = re.compile(
    rf"[(\[]\s*{_NOTE}\s*[)\]]|(?P<go>{_GO})|(?P<ten>X)|(?P<cards>[0-9ATJQKCDHS]+)"
    r"""|(?<=[0-9A-Z)\]])[!?]+|\?[\s?!.]*$|[\s,;/|+&.\-\[\](){}'"]"""
)


class Noted(NamedTuple):
    """A card as it was written down: its suit is "" if that was left out."""

    rank: int
    suit: str

    def __str__(self) -> str:
        return RANK_LETTERS[self.rank - 1] + self.suit

    def may_be(self, other: "Noted | Laid") -> bool:
        ranks_agree = self.rank == other.rank if other.rank else self.rank >= 10
        return ranks_agree and (self.suit == other.suit or not (self.suit and other.suit))


@dataclass(frozen=True)
class Laid:
    """A card in a line of play, with what was written after it."""

    rank: int | None  # None for an x, which is any ten-card
    suit: str  # "" if none was given
    count: int  # the count that it makes
    go: bool = False
    noted_count: int | None = None
    noted_points: int | None = None  # any go included

    @property
    def value(self) -> int:
        return rank_value(self.rank or 10)

    @property
    def leads(self) -> bool:
        """Whether it begins a count."""
        return self.count == self.value

    @property
    def miscount(self) -> str | None:
        """The end of a sentence about this card, if a wrong count was written after it."""
        if self.noted_count in (None, self.count):
            return None
        return f"makes the count {self.count}, not the {self.noted_count} written."

    def __str__(self) -> str:
        return RANK_LETTERS[self.rank - 1] + self.suit if self.rank else "x"


def counted_on(line: Sequence[Laid], rank: int) -> int:
    """The count that a card makes after a line."""
    count = rank_value(rank) + (line[-1].count if line else 0)
    return count if count <= MOST_COUNT else rank_value(rank)


def _parts(text: str) -> list[re.Match[str]]:
    """All of the text is read before any part is used, so a stray word is never taken for cards."""
    tidy, at = _BARE_NOTE.sub(r"(\g<0>)", without_conjunctions(abbreviated(text))), 0
    parts = []
    while at < len(tidy):
        if not (part := _PART.match(tidy, at)):
            raise InputError(
                f"Cannot read the play {text[:60]!r} at {word_at(tidy, at, text)!r}: write the "
                "cards in order, with any count and points in brackets, as in 2 8 5 (15-2) x."
            )
        parts.append(part)
        at = part.end()
    return parts


def _is_note(part: re.Match[str], line: Sequence[Laid]) -> bool:
    """Brackets may also just hold cards, as in `(7-8)` or `4 (6) 5`."""
    if not (part["count"] and line):
        return False
    count = int(part["count"])
    return bool(part["points"] or part["went"]) or count > 10 or count == line[-1].count


def read_play(cards: Cards) -> list[Laid]:
    """Read a line of play, of any length. Each card may have a suit or not."""
    text, line = as_text(cards), list[Laid]()
    for part in _parts(text):
        if _is_note(part, line):
            points = int(part["points"]) if part["points"] else None
            noted = {"noted_count": int(part["count"]), "noted_points": points}
            line[-1] = replace(line[-1], go=line[-1].go or bool(part["went"]), **noted)
        elif part["go"]:
            if not line:
                raise InputError("A play cannot begin with a go.")
            line[-1] = replace(line[-1], go=True)
        elif part["ten"] or part["cards"] or part["count"]:
            for rank, suit in [(None, "")] if part["ten"] else split_cards(part[0], text):
                line.append(Laid(rank, suit, counted_on(line, rank or 10)))
    for card in line[:-1]:
        if card.go and card.count + 10 <= MOST_COUNT:
            raise InputError(
                f"There can be no go at {card.count}, after the {card}: any card fits."
            )
    read_together([str(card) for card in line if card.rank])  # refuses what one pack cannot hold
    return line


def _combinations(line: Sequence[Laid]) -> Iterator[list[Combination]]:
    """What each card scores, the go left out, with places counted along the whole line."""
    # Each x takes a rank of its own, far from all others, so that it makes no pair and no run.
    ranks = [card.rank or 20 * (at + 1) for at, card in enumerate(line)]
    first = 0
    for at, card in enumerate(line):
        first = at if card.leads else first
        found = play_combinations(ranks[first : at + 1])
        yield [(name, points, [first + k for k in some]) for name, points, some in found]


@dataclass(frozen=True)
class ScoredPlay:
    """A line of play, scored. Every list but `notes` has an entry for each card."""

    cards: list[str]
    counts: list[int]
    points: list[int]
    items: list[list[dict[str, Any]]]
    go: list[int]
    last_card: list[int]
    notes: list[str]

    @property
    def total(self) -> int:
        return sum(self.points) + sum(self.go) + sum(self.last_card)

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"total": self.total}

    def __str__(self) -> str:
        lines = []
        for at, card in enumerate(self.cards):
            scored = [(item["name"], item["points"]) for item in self.items[at]]
            scored += [("go", self.go[at]), ("last card", self.last_card[at])]
            told = ", ".join(f"{name} {points}" for name, points in scored if points)
            if at and self.counts[at] < self.counts[at - 1]:
                lines.append("")
            lines.append(f"{card:<2} for {self.counts[at]:>2}  {told}".rstrip())
        apart = {"the go": sum(self.go), "the last card": sum(self.last_card)}
        extra = " and ".join(f"{points} for {name}" for name, points in apart.items() if points)
        total = f", with {extra}: {self.total} in all." if extra else " in all."
        return "\n".join([*lines, f"{sum(self.points)}{total}", *self.notes])


def _remarks(line: Sequence[Laid], pegged: Sequence[int]) -> Iterator[str]:
    if any(card.rank is None for card in line):
        yield "An x is any ten-card, and is taken to make no pair and no run."
    for at, (card, points) in enumerate(zip(line, pegged, strict=True)):
        which = f"Card {at + 1}, the {card},"
        if card.miscount:
            yield f"{which} {card.miscount}"
        if card.noted_points not in (None, points):
            yield f"{which} pegs {points}, not the {card.noted_points} written."
        ended = [line[k].count for k in range(at) if line[k + 1].leads]
        if fitted := [count for count in ended if count + card.value <= MOST_COUNT]:
            yield f"{which} had to be played at {fitted[0]}, where it fitted."


def score_play(line: Cards, *, rules: RulesLike = STANDARD) -> ScoredPlay:
    """Score a line of play card by card, through as many counts as it has.

    Args:
        line: The cards in the order played, with any of `x` for a ten-card, `go`, `!`, `?` and
            brackets for the count and the points. A card that would pass 31 begins a new count.
        rules: A preset's name, a TOML file or a `Rules`, which says how many cards a play has.

    Returns:
        Lists with an entry for each card: `cards`, `counts`, `points` and their `items`, and apart
        from those the point for a `go` or the `last_card`. `total` adds them all, and `notes` says
        where the brackets differ from the cards. It prints as a table, and has `to_json()`.

    Example:
        >>> from criblab.sim import score_play
        >>> play = score_play("2 8 5 (15-2) 4 Q (29-1) 3 Q 7 (20-1)")
        >>> play.points, play.go.index(1), play.last_card.index(1)
        ([0, 0, 2, 0, 0, 0, 0, 0], 4, 7)
    """
    laid = read_play(line)
    if not laid:
        raise InputError("There are no cards to score.")
    names, found = list(map(str, laid)), list(_combinations(laid))
    items = [
        [{"name": name, "points": n, "cards": [names[k] for k in some]} for name, n, some in one]
        for one in found
    ]
    points = [sum(n for _, n, _ in one) for one in found]
    final = laid[-1]
    marked = final.go or final.noted_points == points[-1] + 1
    # Only the last card of all can end a count that any card would fit.
    whole = len(laid) == KEPT * load_rules(rules).players
    whole |= marked and final.count + 10 <= MOST_COUNT
    ends = [*(card.leads for card in laid[1:]), marked and not whole]
    go = [int(end and card.count < MOST_COUNT) for end, card in zip(ends, laid, strict=True)]
    last_card = [*(0 for _ in laid[1:]), int(whole and final.count < MOST_COUNT)]
    notes = list(_remarks(laid, list(map(sum, zip(points, go, last_card, strict=True)))))
    return ScoredPlay(names, [card.count for card in laid], points, items, go, last_card, notes)
