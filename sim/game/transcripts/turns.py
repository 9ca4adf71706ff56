"""Who laid each card of a line of play.

Turns alternate until a player cannot go. Where a hand is not known, only the later cards tell
whether its player could, so this is a depth-first search that tries the player in turn first.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..cards import rank_value
from ..errors import InputError
from ..rules import KEPT, MOST_COUNT, Rules
from .written import Noted, WrittenDeal


class Hand(NamedTuple):
    """The cards that a player has yet to lay."""

    known: tuple[Noted, ...]
    unknown: int
    go_at: int = MOST_COUNT  # the lowest count at which the player has said go

    def fitting(self, count: int) -> Noted | None:
        return next((c for c in self.known if count + rank_value(c.rank) <= MOST_COUNT), None)

    def may_pass(self, count: int) -> bool:
        return not self.fitting(count) and (not self.unknown or count + 10 > MOST_COUNT)


class Turns(NamedTuple):
    plays: tuple[tuple[int, Noted], ...]  # each card with its seat
    hands: tuple[Hand, ...]  # what is left, by seat

    def holding(self, seat: int, hand: Hand) -> "Turns":
        return self._replace(hands=(*self.hands[:seat], hand, *self.hands[seat + 1 :]))

    def passed(self, seat: int, count: int) -> "Turns":
        hand = self.hands[seat]
        return self.holding(seat, hand._replace(go_at=min(hand.go_at, count)))


class _Search:
    def __init__(self, deal: WrittenDeal, names: Sequence[str]) -> None:
        self.line, self.seats, self.names = deal.line, deal.seats, names
        self.furthest, self.cause = -1, ""

    def _fail(self, at: int, cause: str) -> None:
        """The reading that got furthest is the likeliest to be the one meant."""
        if at > self.furthest:
            self.furthest, self.cause = (
                at,
                f"Card {at + 1} of the play, the {self.line[at]}, {cause}.",
            )

    def from_here(self, so_far: Turns, turn: int) -> Iterator[Turns]:
        """Every way to lay the rest of the line, with the seat `turn` next if it can go."""
        at = len(so_far.plays)
        if at == len(self.line):
            yield so_far
            return
        card, players = self.line[at], len(self.names)
        if at and card.leads:
            ended = self.line[at - 1].count
            if card.noted_count == ended + card.value > MOST_COUNT:
                self._fail(at, f"takes the count to {card.noted_count}, past {MOST_COUNT}")
                return
            for seat, hand in enumerate(so_far.hands):
                if fits := hand.fitting(ended):
                    could = f"{self.names[seat]} could play the {fits}"
                    self._fail(at, f"takes the count to {ended + card.value}, while {could}")
                    return
                so_far = so_far.passed(seat, ended)
        count, said_go = card.count - card.value, at and self.line[at - 1].go and not card.leads
        for seat in ((turn + step) % players for step in range(players)):
            if not (said_go and seat == turn) and (not self.seats or self.seats[at] == seat):
                for laid in self._lay(so_far, seat):
                    yield from self.from_here(laid, (seat + 1) % players)
            if not so_far.hands[seat].may_pass(count):
                self._fail(at, self._out_of_turn(so_far, seat, count))
                return
            so_far = so_far.passed(seat, count)
        self._fail(at, "is in no hand that could play it")

    def _lay(self, so_far: Turns, seat: int) -> Iterator[Turns]:
        at, hand = len(so_far.plays), so_far.hands[seat]
        card = self.line[at]
        same = sorted((c for c in hand.known if c.may_be(card)), key=lambda c: c.suit != card.suit)
        if card.rank is None and len({one.rank for one in same}) + hand.unknown > len(same[:1]):
            self._fail(at, f"could be more than one card of {self.names[seat]}'s: say which")
        elif same:
            left = list(hand.known)
            left.remove(same[0])
            laid = so_far.holding(seat, hand._replace(known=tuple(left)))
            played = Noted(same[0].rank, same[0].suit or card.suit)
            yield laid._replace(plays=(*so_far.plays, (seat, played)))
        elif hand.unknown and hand.go_at + card.value <= MOST_COUNT:
            self._fail(at, f"had to be played at {hand.go_at}, where {self.names[seat]} said go")
        elif hand.unknown and card.rank:
            laid = so_far.holding(seat, hand._replace(unknown=hand.unknown - 1))
            yield laid._replace(plays=(*so_far.plays, (seat, Noted(card.rank, card.suit))))

    def _out_of_turn(self, so_far: Turns, seat: int, count: int) -> str:
        card, name = self.line[len(so_far.plays)], self.names[seat]
        held = " ".join(map(str, so_far.hands[seat].known))
        if any(hand.unknown or any(c.may_be(card) for c in hand.known) for hand in so_far.hands):
            holding = f", holding {held}" if held else ""
            return f"is out of turn: at {count} it is for {name} to play{holding}"
        if any(earlier.may_be(card) for _, earlier in so_far.plays):
            return f"has been played already: {name} is to play, holding {held}"
        return f"is in no hand: {name} is to play, holding {held}"


def take_turns(deal: WrittenDeal, dealer: int, names: Sequence[str], rules: Rules) -> Turns:
    """The seat behind each card, or an error that says why the play is impossible."""
    if len(deal.line) > KEPT * rules.players:
        raise InputError(f"A play has {KEPT * rules.players} cards at most, not {len(deal.line)}.")
    hands = tuple(Hand(tuple(kept), KEPT - len(kept)) for kept in deal.kept)
    leader = (dealer + 1) % rules.players if rules.leads == "pone" else dealer
    search = _Search(deal, names)
    for found in search.from_here(Turns((), hands), leader):
        return found
    raise InputError(search.cause)
