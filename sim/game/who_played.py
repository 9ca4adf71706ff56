"""Working out who laid each card of a line of play, from the cards held and the rules.

Turns alternate until a player cannot go. Where a hand is not known, only the later cards tell
whether its player could, so this is a depth-first search that tries the player in turn first.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from .cards import JACK, PACK, Card, rank_value
from .errors import InputError
from .play_lines import Laid, Noted
from .rules import KEPT, MOST_COUNT, Rules
from .scoring import peg_rank_points
from .starting_points import PlaySoFar, StartingPoint, role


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
    """One reading of a line of play. An `x` from a hand that is not known has the rank 0."""

    plays: tuple[tuple[int, Noted], ...]  # each card with its player
    hands: tuple[Hand, ...]  # what each player has left

    def holding(self, player: int, hand: Hand) -> "Turns":
        return self._replace(hands=(*self.hands[:player], hand, *self.hands[player + 1 :]))

    def passed(self, player: int, count: int) -> "Turns":
        hand = self.hands[player]
        return self.holding(player, hand._replace(go_at=min(hand.go_at, count)))

    def after(self, player: int, card: Noted, left: Hand) -> "Turns":
        return self.holding(player, left)._replace(plays=(*self.plays, (player, card)))


def readings(
    line: Sequence[Laid],
    kept: Sequence[Sequence[Noted]],
    names: Sequence[str],
    leader: int,
    laid_by: Sequence[int] | None = None,
) -> Iterator[Turns]:
    """Every way in which the players can have laid a line, or an error that says why none could.

    `kept` has the cards that each is known to hold, and `laid_by` the answer, if that is claimed.
    """
    if len(line) > KEPT * len(names):
        raise InputError(f"A play has {KEPT * len(names)} cards at most, not {len(line)}.")
    search = _Search(line, names, laid_by)
    hands = tuple(Hand(tuple(cards), KEPT - len(cards)) for cards in kept)
    found = search.from_here(Turns((), hands), leader)
    if (first := next(found, None)) is None:
        raise InputError(search.cause)
    return chain([first], found)


def _about(line: Sequence[Laid], at: int, cause: object) -> str:
    return f"Card {at + 1}, the {line[at]}: {cause}"


class _Search:
    def __init__(
        self, line: Sequence[Laid], names: Sequence[str], laid_by: Sequence[int] | None
    ) -> None:
        self.line, self.names, self.laid_by = line, names, laid_by
        self.furthest, self.cause = -1, ""

    def _fail(self, at: int, cause: str) -> None:
        """The reading that got furthest is the likeliest to be the one meant."""
        if at > self.furthest:
            self.furthest, self.cause = at, _about(self.line, at, f"{cause}.")

    def from_here(self, so_far: Turns, turn: int) -> Iterator[Turns]:
        """Every way to lay the rest of the line, with the player `turn` next if it can go."""
        at = len(so_far.plays)
        if at == len(self.line):
            yield so_far
            return
        card, players = self.line[at], len(self.names)
        if at and card.leads:
            ended = self.line[at - 1].count
            past = f"It takes the count to {ended + card.value}"
            if card.noted_count == ended + card.value > MOST_COUNT:
                return self._fail(at, f"{past}, past {MOST_COUNT}")
            for player, hand in enumerate(so_far.hands):
                if hand.fitting(ended):
                    return self._fail(at, f"{past}, and {self._no_go(hand, player, ended)}")
                so_far = so_far.passed(player, ended)
        count, said_go = card.count - card.value, at and self.line[at - 1].go and not card.leads
        for player in ((turn + step) % players for step in range(players)):
            hand = so_far.hands[player]
            if said_go and player == turn:
                if hand.fitting(count):
                    return self._fail(at, f"Before it, {self._no_go(hand, player, count)}")
            elif not self.laid_by or self.laid_by[at] == player:
                for laid in self._lay(so_far, player):
                    yield from self.from_here(laid, (player + 1) % players)
            if not hand.may_pass(count):
                return self._fail(at, self._out_of_turn(hand, player, card))
            so_far = so_far.passed(player, count)
        self._fail(at, "Nobody who could play it holds it")

    def _lay(self, so_far: Turns, player: int) -> Iterator[Turns]:
        at, hand = len(so_far.plays), so_far.hands[player]
        card = self.line[at]
        same = sorted((c for c in hand.known if c.may_be(card)), key=lambda c: c.suit != card.suit)
        for held in {one.rank: one for one in reversed(same)}.values():  # several only for an x
            left = list(hand.known)
            left.remove(held)
            laid = Noted(held.rank, held.suit or card.suit)
            yield so_far.after(player, laid, hand._replace(known=tuple(left)))
        if not hand.unknown or (same and card.rank):
            return
        if hand.go_at + card.value <= MOST_COUNT:
            who = self.names[player]
            return self._fail(at, f"It had to be played at {hand.go_at}, where {who} said go")
        left = hand._replace(unknown=hand.unknown - 1)
        yield so_far.after(player, Noted(card.rank or 0, card.suit), left)

    def _no_go(self, hand: Hand, player: int, count: int) -> str:
        fits = str(hand.fitting(count))[0]
        return f"{self.names[player]} cannot go at a count of {count}, holding the {fits}"

    def _out_of_turn(self, hand: Hand, player: int, card: Laid) -> str:
        turn = f"It is the turn of {self.names[player]}"
        if hand.unknown or any(held.may_be(card) for held in hand.known):
            return turn
        left = " ".join(str(held)[: 2 if card.suit else 1] for held in hand.known)
        return f"{turn}, who holds no such card, but has {left} left"


def follow_line(
    point: StartingPoint, line: Sequence[Laid], rules: Rules
) -> tuple[StartingPoint, list[str]]:
    """The point after a line of play, and notes on anything that had to be assumed.

    Where a card could be the next player's, or another's after a go, it is the next player's.
    """
    replace(point, chooser=None).check(rules)
    kept = [[Noted(card.rank, card.suit) for card in one.kept] for one in point.known(rules)]
    names = [role(position, rules) for position in range(rules.players)]
    found = readings(line, kept, names, leader=int(rules.leads == "pone"))
    points, errors = list[StartingPoint](), list[InputError]()
    for positions in dict.fromkeys(tuple(by for by, _ in turns.plays) for turns in found):
        try:
            points.append(_with_cards(point, line, positions, rules))
        except InputError as error:
            errors.append(error)
    if not points:
        raise errors[0]
    return points[0], list(_assumptions(line, points[0], points[:2][-1], rules))


def _assumptions(
    line: Sequence[Laid], found: StartingPoint, other: StartingPoint, rules: Rules
) -> Iterator[str]:
    doubted = False
    for at, (laid, (position, card)) in enumerate(zip(line, found.plays, strict=True)):
        which = f"Card {at + 1}, the {laid},"
        if laid.rank is None:
            yield f"{which} is taken as a {str(card)[0]}."
        if laid.miscount:
            yield f"{which} {laid.miscount}"
        if other.plays[at][0] != position and not doubted:
            doubted = True
            yield (
                f"{which} is taken as laid by {role(position, rules)}. If a go came first, "
                "write go before it."
            )


def _with_cards(
    point: StartingPoint, line: Sequence[Laid], positions: Sequence[int], rules: Rules
) -> StartingPoint:
    """The point after a line that these players laid, with a card of the pack for each."""
    for at, position in enumerate(positions):
        try:
            card = _card(point, line[at:], position, rules)
        except InputError as error:
            raise InputError(_about(line, at, error)) from None
        point = replace(point, plays=(*point.plays, (position, card)))
    point = replace(point, go=bool(line) and line[-1].go)
    point.check(rules)
    return point


def _card(point: StartingPoint, rest: Sequence[Laid], position: int, rules: Rules) -> Card:
    """The first of `rest` as this player's: a card that it is known to hold, or else one unseen."""
    laid, holdings = rest[0], point.known(rules)
    play, holding = replace(point, chooser=None).play_so_far(rules), holdings[position]
    named = [card for card in PACK if Noted(card.rank, card.suit).may_be(laid)]
    cards = [card for card in named if card in (*play.held[position], *holding.dealt)]
    if not cards and (len(holding.kept) == KEPT or len(holding.cards) == rules.dealt):
        raise InputError(f"It is the turn of {role(position, rules)}, who holds no such card.")
    seen = [*chain.from_iterable(one.cards for one in holdings), point.starter]
    to_come = {str(later) for later in rest[1:]}
    if not (cards := cards or [card for card in named if card not in seen]):
        raise InputError("The pack has no such card left.")

    def makes(card: Card) -> tuple[int, ...]:
        """What was left unwritten should make no score, and leave the later cards free."""
        pile = [] if laid.leads else [under.rank for under in play.pile]
        return (
            str(card) in to_come,
            str(card)[0] in to_come,
            peg_rank_points([*pile, card.rank]),
            sum(other.rank == card.rank for other in filter(None, seen)),
            card.rank == JACK and bool(point.starter and point.starter.suit == card.suit),
            -card.rank,
            sum(other.suit == card.suit for other in holding.kept),
        )

    return min(cards, key=makes)


def write_line(point: StartingPoint, rules: Rules) -> str:
    """The cards laid, with a go wherever it is needed to read them back."""
    play, words = PlaySoFar(point.known(rules), rules), []
    for position, card in point.plays:
        if play.pile and play.fitting([card]) and position != play.waiting()[0]:
            words.append("go")
        play.lay(position, card)
        words.append(str(card))
    return " ".join([*words, "go"] if point.go else words)
