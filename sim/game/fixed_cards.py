"""Cards that a user fixes for a deal, and the starting point that they make."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice, zip_longest
from typing import Any, NamedTuple

from .cards import Card
from .errors import InputError
from .no_effect import tell_no_effect
from .notation import Cards, Position, parse_position, read_cards, read_together, split_starter
from .play_lines import read_play
from .rules import KEPT, Rules
from .starting_points import Holding, StartingPoint
from .who_played import follow_line, write_line

# One player's cards, or those of each seat in turn.
BySeat = Cards | Iterable[Cards] | None


class FixedCards(NamedTuple):
    """Cards with their suits, by seat. Seat 0 is one's own."""

    hands: tuple[str, ...]
    starter: str | None
    suits_made_up: bool
    kept: tuple[str, ...] = ()
    thrown: tuple[str, ...] = ()
    played: str = ""

    def options(self) -> dict[str, Any]:
        """The cards, under the names that a match and its setup give them."""
        return {name: cards for name, cards in self._asdict().items() if name != "suits_made_up"}

    def after(self, played: Cards, start: str | None, rules: Rules) -> "FixedCards":
        """These cards with a line of play, each card of which is given its suit."""
        line = read_play(played)
        if not line or start is None:  # Who played is not known, and a `Setup` will say so.
            return self._replace(played=" ".join(map(str, line)))
        point, _ = self.point(rules, parse_position(str(start)).dealer % rules.players, played)
        made_up = self.suits_made_up or not all(card.suit for card in line)
        return self._replace(played=write_line(point, rules), suits_made_up=made_up)

    def point(
        self, rules: Rules, dealer: int, played: Cards, choosing: bool = False
    ) -> tuple[StartingPoint, list[str]]:
        """The point after a line of play, from a level score, and notes on how it was read.

        `dealer` is a seat. With `choosing`, the next choice must be seat 0's.
        """
        groups = zip_longest(range(rules.players), self.hands, self.kept, self.thrown, fillvalue="")
        seats = [
            Holding(*(tuple(map(Card, str(c).split())) for c in cards)) for _, *cards in groups
        ]
        point = StartingPoint(
            (0,) * rules.sides,
            (*seats[dealer:], *seats[:dealer]),
            Card(self.starter) if self.starter else None,
            chooser=-dealer % rules.players if choosing else None,
        )
        line = read_play(played)
        if self.suits_made_up:  # A suit that was given could clash with one that was made up.
            line = [replace(card, suit="") for card in line]
        return follow_line(point, line, rules)


def from_dealer(start: Position, dealer: int) -> tuple[int, ...]:
    """The scores with the dealer's side first, where `dealer` is its seat."""
    side = dealer % len(start.scores)
    return start.scores[side:] + start.scores[:side]


def _by_seat(cards: BySeat, rules: Rules) -> list[Any]:
    given: list[Any] = [cards] if isinstance(cards, str | Card) else list(cards or ())
    if any(isinstance(card, Card) for card in given):
        given = [given]
    if len(given) > rules.players:
        raise InputError(f"There are {len(given)} fixed hands for {rules.players} players.")
    return given


def _undecided(hand: Cards, *decided: Cards | None) -> Cards:
    """A hand without the cards that are also named as kept or thrown."""
    names = read_cards(hand).names
    for name in (name for cards in decided for name in read_cards(cards or "").names):
        same = [one for one in names if one.startswith(name) or name.startswith(one)]
        if same:
            names.remove(same[0])
    return names


def read_fixed_cards(
    hands: BySeat, starter: Card | str | None, rules: Rules, kept: BySeat = (), thrown: BySeat = ()
) -> FixedCards:
    """Read the cards dealt, kept and thrown, and a starter. Any of them may be ranks alone."""
    dealt, keeps, throws = (_by_seat(cards, rules) for cards in (hands, kept, thrown))
    for by_seat in dealt, keeps:
        for seat, cards in enumerate(by_seat):
            by_seat[seat], cut = split_starter(cards)
            if cut and starter is not None:
                raise InputError(f"The starter is given twice, as {starter} and as {cut}.")
            starter = cut or starter
    for hand, keep, throw in zip(dealt, keeps, throws, strict=False):
        sizes = [len(read_cards(cards).cards) for cards in (hand, keep, throw)]
        if sizes[:2] == [rules.dealt, KEPT] and sizes[2]:
            tell_no_effect("--thrown", "the hand and the cards kept already give the throw")
    dealt = [_undecided(*cards) for cards in islice(zip_longest(dealt, keeps, throws), len(dealt))]
    written = read_together([*dealt, *keeps, *throws, "" if starter is None else str(starter)])
    groups, fixed = iter(written), []
    for given, most, what in (
        (dealt, rules.dealt, "A hand"),
        (keeps, KEPT, "A hand kept"),
        (throws, rules.to_discard, "A throw"),
    ):
        some = list(islice(groups, len(given)))
        for group in some:
            if len(group.cards) > most:
                size = f"{most} cards" if most > 1 else "1 card"
                raise InputError(f"{what} is {size} at most, not {' '.join(group.names)}.")
        fixed.append(tuple(" ".join(map(str, group.cards)) for group in some))
    cut = next(groups).cards
    if starter is not None and len(cut) != 1:
        raise InputError(f"The starter is one card, not {starter!r}.")
    made_up = not all(group.suited for group in written)
    return FixedCards(fixed[0], str(cut[0]) if cut else None, made_up, *fixed[1:])
