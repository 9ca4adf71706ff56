"""A point in a deal to play on from: the score, the cards that are known, and those laid so far.

Players are counted by position: 0 is the dealer, 1 is pone, and so on clockwise.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations
from typing import NamedTuple

from .cards import JACK, PACK, Card
from .errors import InputError
from .rules import KEPT, MOST_COUNT, Rules
from .scoring import peg_rank_points

Choice = tuple[Card, ...]


class Holding(NamedTuple):
    """What is known of one player's cards. The rest are drawn."""

    dealt: tuple[Card, ...] = ()  # held, and yet to be kept or thrown
    kept: tuple[Card, ...] = ()  # laid or not
    thrown: tuple[Card, ...] = ()

    @property
    def cards(self) -> tuple[Card, ...]:
        return *self.dealt, *self.kept, *self.thrown


def role(position: int, rules: Rules) -> str:
    if position == 0:
        return "the dealer"
    return "pone" if rules.players == 2 else f"the player {position} to the dealer's left"


def _sentence(text: str) -> InputError:
    return InputError(f"{text[0].upper()}{text[1:]}.")


class PlaySoFar:
    """The play followed card by card, with the goes that the order of the cards implies."""

    def __init__(self, holdings: Sequence[Holding], rules: Rules) -> None:
        self.rules = rules
        self.held = [list(holding.kept) for holding in holdings]  # as far as is known
        self.left = [KEPT] * rules.players
        self.pile: list[Card] = []
        self.pegged = [0] * rules.sides
        self.lowest = [1] * rules.players  # the least value that each may hold, after its goes
        self.last: int | None = None

    @property
    def count(self) -> int:
        return sum(card.value for card in self.pile)

    def fitting(self, cards: Sequence[Card]) -> list[Card]:
        return [card for card in cards if self.count + card.value <= MOST_COUNT]

    def waiting(self) -> list[int]:
        """Those who still hold cards, in the order that the turn comes to them."""
        first = int(self.rules.leads == "pone") if self.last is None else self.last + 1
        order = [(first + step) % self.rules.players for step in range(self.rules.players)]
        return [position for position in order if self.left[position]]

    def pass_to(self, position: int, cards: Sequence[Card]) -> None:
        """Bring the turn to a player who lays one of `cards`, on a new pile if none fits."""
        waiting, who = self.waiting(), role(position, self.rules)
        if position not in waiting:
            raise _sentence(f"{who} has no card left to play")
        if self.last is not None and not self.fitting(cards):
            for other in waiting:
                self.go(other)
            self.pegged[self.last % self.rules.sides] += self.count != MOST_COUNT
            self.pile = []
        for other in waiting[: waiting.index(position)]:
            self.go(other)

    def go(self, position: int) -> None:
        who = role(position, self.rules)
        if not self.pile or self.count + PACK[-1].value <= MOST_COUNT:
            raise _sentence(f"it is the turn of {who} at a count of {self.count}")
        if fitting := self.fitting(self.held[position]):
            raise _sentence(
                f"{who} cannot go at a count of {self.count}, holding the {str(fitting[0])[0]}"
            )
        self.lowest[position] = max(self.lowest[position], MOST_COUNT + 1 - self.count)

    def lay(self, position: int, card: Card) -> None:
        self.pass_to(position, [card])
        self.pile.append(card)
        self.held[position].remove(card)
        self.left[position] -= 1
        self.pegged[position % self.rules.sides] += peg_rank_points([c.rank for c in self.pile])
        self.last = position


@dataclass(frozen=True)
class StartingPoint:
    """Where the engine takes over a deal. It replays what is known, and draws what is not."""

    scores: tuple[int, ...]  # as the deal began, the dealer's side first
    holdings: tuple[Holding, ...] = ()
    starter: Card | None = None
    plays: tuple[tuple[int, Card], ...] = ()  # (position, card), in order
    chooser: int | None = None  # who is to throw or to play, if that is known
    go: bool = False  # whether the next player has said go since the last of `plays`
    # For a score that was read off the board: it already holds any heels of an unknown starter.
    after_heels: bool = False

    def known(self, rules: Rules) -> list[Holding]:
        """A holding for each position, with the cards that it laid among those kept."""
        holdings = [*self.holdings, *[Holding()] * (rules.players - len(self.holdings))]
        for position, card in self.plays:
            dealt, kept, thrown = holdings[position]
            if card not in kept:
                undecided = tuple(other for other in dealt if other is not card)
                holdings[position] = Holding(undecided, (*kept, card), thrown)
        return holdings

    def is_throw(self, rules: Rules) -> bool:
        """Whether the chooser has yet to throw."""
        if self.chooser is None or self.plays:
            return False
        return len(self.known(rules)[self.chooser].dealt) == rules.dealt

    def play_so_far(self, rules: Rules) -> PlaySoFar:
        """The play after the cards laid, with the turn brought to the chooser."""
        play = PlaySoFar(self.known(rules), rules)
        for position, card in self.plays:
            play.lay(position, card)
        if self.go and (waiting := play.waiting()):
            play.go(waiting[0])
        if self.chooser is not None and not self.is_throw(rules):
            play.pass_to(self.chooser, play.held[self.chooser])
        return play

    def scores_now(self, rules: Rules) -> tuple[int, ...]:
        """The scores with the play so far, and with any known heels unless a throw is to come."""
        pegged = self.play_so_far(rules).pegged
        if self.starter and self.starter.rank == JACK and not self.is_throw(rules):
            pegged[0] += rules.heels
        return tuple(score + points for score, points in zip(self.scores, pegged, strict=True))

    def choices(self, rules: Rules) -> list[Choice]:
        """The chooser's throws, or a card of each rank that it can play. With no chooser, `()`."""
        if self.chooser is None:
            return [()]
        if self.is_throw(rules):
            hand = sorted(self.known(rules)[self.chooser].dealt)
            return list(combinations(hand, rules.to_discard))
        play = self.play_so_far(rules)
        legal = sorted(play.fitting(play.held[self.chooser]), reverse=True)
        return sorted({card.rank: (card,) for card in legal}.values())

    def at_scores_now(self, scores: Sequence[int], rules: Rules) -> "StartingPoint":
        """This point, with the scores that the board shows after the cut and the cards laid."""
        pegged = replace(self, scores=(0,) * rules.sides).scores_now(rules)
        for side, (score, points) in enumerate(zip(scores, pegged, strict=True)):
            if score < points:
                raise _sentence(
                    f"{role(side, rules)} has pegged {points} in this deal, so cannot be at "
                    f"{score}: give the score as it stands now"
                )
        before = tuple(score - points for score, points in zip(scores, pegged, strict=True))
        return replace(self, scores=before, after_heels=self.starter is None)

    def check(self, rules: Rules) -> None:
        """Raise an InputError that names the cause, if no deal could come to this point."""
        positions = [position for position, _ in self.plays] + [self.chooser or 0]
        if len(self.holdings) > rules.players or not set(positions) <= set(range(rules.players)):
            raise InputError(f"The rules ({rules}) are for {rules.players} players.")
        if len(self.scores) != rules.sides or not all(0 <= s < rules.target for s in self.scores):
            raise InputError(f"A deal begins at {rules.sides} scores below {rules.target}.")
        holdings = self.known(rules)
        seen = [*chain.from_iterable(one.cards for one in holdings), *filter(None, [self.starter])]
        for cards in seen, [card for _, card in self.plays]:
            for card, times in Counter(cards).items():
                if times > 1:
                    raise InputError(f"The card {card} is repeated: a pack has one of each.")
        for position, holding in enumerate(holdings):
            _check_sizes(holding, role(position, rules), rules)
        if self.chooser is not None and not self.is_throw(rules):
            if len(holdings[self.chooser].kept) < KEPT:
                raise _sentence(
                    f"all {KEPT} cards that {role(self.chooser, rules)} kept are needed"
                )
            if max(self.scores_now(rules)) >= rules.target:
                raise InputError("The game is already won.")
        _check_goes(holdings, self.play_so_far(rules).lowest, seen, rules)


def _check_sizes(holding: Holding, who: str, rules: Rules) -> None:
    limits = (
        ("keeps", holding.kept, KEPT),
        ("throws", holding.thrown, rules.to_discard),
        ("is dealt", holding.cards, rules.dealt),
    )
    for verb, cards, most in limits:
        if len(cards) > most:
            raise _sentence(f"{who} {verb} {most}, not {len(cards)}")


def _check_goes(
    holdings: Sequence[Holding], lowest: Sequence[int], seen: Sequence[Card], rules: Rules
) -> None:
    """Each go needs cards too high to play, and the pack has only so many."""
    wanted = 0
    for position in sorted(range(rules.players), key=lambda position: -lowest[position]):
        holding, least = holdings[position], lowest[position]
        short = max(KEPT - len(holding.kept) - sum(c.value >= least for c in holding.dealt), 0)
        wanted += short
        unseen = len(set(PACK[4 * (least - 1) :]).difference(seen))
        if short > rules.dealt - len(holding.cards) or wanted > unseen:
            raise _sentence(f"{role(position, rules)} must have held a card to play, and not gone")
