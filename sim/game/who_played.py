"""Working out who laid each card of a typed line of play, from the cards held and the rules."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from .cards import JACK, PACK, Card
from .errors import InputError
from .play_lines import Laid
from .rules import KEPT, Rules
from .scoring import peg_rank_points
from .starting_points import PlaySoFar, StartingPoint, role


def follow_line(
    point: StartingPoint, line: Sequence[Laid], rules: Rules
) -> tuple[StartingPoint, list[str]]:
    """The point after a line of play, and notes on anything that had to be assumed.

    Where a card could be the next player's, or another's after a go, it is the next player's.
    """
    if len(line) > KEPT * rules.players:
        raise InputError(f"A play has {KEPT * rules.players} cards, not {len(line)}.")
    search = _Search(point, line, rules)
    readings = list(islice(search.readings(replace(point, chooser=None)), 2))
    if not readings:
        raise InputError(search.cause)
    found, notes, doubted = readings[0], [], False
    for at, (laid, (position, card)) in enumerate(zip(line, found.plays, strict=True)):
        which = f"Card {at + 1}, the {laid},"
        if laid.rank is None:
            notes.append(f"{which} is taken as a {str(card)[0]}.")
        if laid.noted_count not in (None, laid.count):
            notes.append(
                f"{which} makes the count {laid.count}, not the {laid.noted_count} written."
            )
        if readings[-1].plays[at][0] != position and not doubted:
            doubted = True
            notes.append(
                f"{which} is taken as laid by {role(position, rules)}. If a go came first, "
                "write go before it."
            )
    return found, notes


def write_line(point: StartingPoint, rules: Rules) -> str:
    """The cards laid, with a go wherever it is needed to read them back."""
    play, words = PlaySoFar(point.known(rules), rules), []
    for position, card in point.plays:
        if play.pile and play.fitting([card]) and position != play.waiting()[0]:
            words.append("go")
        play.lay(position, card)
        words.append(str(card))
    return " ".join([*words, "go"] if point.go else words)


class _Search:
    """A depth-first search. If it finds no reading, `cause` is what stopped the longest."""

    def __init__(self, goal: StartingPoint, line: Sequence[Laid], rules: Rules) -> None:
        self.goal, self.line, self.rules = goal, line, rules
        self.cause, self._reached = "", -1

    def _fail(self, at: int, cause: object) -> None:
        if at > self._reached:
            where = f"Card {at + 1}, the {self.line[at]}: " if at < len(self.line) else ""
            self.cause, self._reached = f"{where}{cause}", at

    def _is_possible(self, point: StartingPoint, at: int) -> bool:
        try:
            point.check(self.rules)
        except InputError as error:
            self._fail(at, error)
            return False
        return True

    def readings(self, point: StartingPoint) -> Iterator[StartingPoint]:
        at, line = len(point.plays), self.line
        if at == len(line):
            point = replace(point, chooser=self.goal.chooser, go=bool(line) and line[-1].go)
            if self._is_possible(point, at):
                yield point
            return
        play = point.play_so_far(self.rules)
        waiting = play.waiting()
        if at and line[at - 1].go and not line[at].leads:
            waiting = waiting[1:] or waiting
        for position in waiting:
            if card := self._card(point, play, position):
                longer = replace(point, plays=(*point.plays, (position, card)))
                if self._is_possible(longer, at):
                    yield from self.readings(longer)

    def _card(self, point: StartingPoint, play: PlaySoFar, position: int) -> Card | None:
        """The next card as this player's: one that it is known to hold, or else one unseen."""
        at, holdings = len(point.plays), point.known(self.rules)
        laid, holding = self.line[at], holdings[position]
        named = [card for card in PACK if _is_named(card, laid)]
        cards = [card for card in named if card in (*play.held[position], *holding.dealt)]
        if not cards and (len(holding.kept) == KEPT or len(holding.cards) == self.rules.dealt):
            who = role(position, self.rules)
            return self._fail(at, f"It is the turn of {who}, who holds no such card.")
        seen = [*chain.from_iterable(one.cards for one in holdings), point.starter]
        to_come = {str(later) for later in self.line[at + 1 :]}
        cards = cards or [card for card in named if card not in seen]
        if not cards:
            return self._fail(at, "The pack has no such card left.")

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


def _is_named(card: Card, laid: Laid) -> bool:
    return card.value == laid.value and laid.rank in (None, card.rank) and laid.suit in card.suit
