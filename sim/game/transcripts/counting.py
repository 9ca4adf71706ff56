"""What the cards of a written deal score. With gaps in it, there are several answers."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations_with_replacement
from typing import NamedTuple

from ..cards import JACK
from ..rules import CRIB_SIZE, KEPT, MOST_COUNT, Rules
from ..scoring import peg_rank_points, show_combinations
from .turns import Turns
from .written import Noted, WrittenDeal

Scores = tuple[int, ...]
_MOST_FOR_A_CARD = 14  # four of a kind, with 31


class Scoring(NamedTuple):
    """One chance to score."""

    seat: int
    what: str
    possible: Sequence[int]  # the first has no flush and no nobs that the record does not show
    written: int | None = None
    certain: bool = True  # whether the ranks are all known


@cache
def _rank_points(ranks: tuple[int, ...]) -> tuple[int, ...]:
    """What some sorted ranks can score, once they are made up to a hand and a starter."""
    others = combinations_with_replacement(range(1, 14), KEPT + 1 - len(ranks))
    shows = [(*ranks, *more) for more in others]
    shows = [show for show in shows if show.count(show[0]) <= 4]
    return tuple(sorted({sum(n for _, n, _ in show_combinations(show)) for show in shows}))


def _suit_points(cards: Sequence[Noted], starter: Noted, crib: bool, rules: Rules) -> list[int]:
    missing, suits = len(cards) < KEPT, {card.suit for card in cards}
    jacks = {card.suit for card in cards if card.rank == JACK}
    if starter.rank == JACK:
        nobs = [0]
    elif starter.suit and starter.suit in jacks:
        nobs = [1]
    else:
        nobs = [0, 1] if missing or "" in jacks or (jacks and not starter.suit) else [0]
    known, (four, five) = suits - {""}, rules.flush_points(crib)
    flushes = [0] if missing or "" in suits or len(known) > 1 else []
    if len(known) <= 1:
        both_known = known and starter.suit
        flushes += [five if starter.suit in known else four] if both_known else [four, five]
    return [flush + one for flush in flushes for one in nobs]


def _show(cards: Sequence[Noted], starter: Noted, crib: bool, rules: Rules) -> list[int]:
    if len(cards) < CRIB_SIZE - rules.to_discard:
        return list(range(30))
    by_rank = _rank_points(tuple(sorted(card.rank for card in (*cards, starter))))
    by_suit = _suit_points(cards, starter, crib, rules)
    return list(dict.fromkeys(points + more for points in by_rank for more in by_suit))


def pegging(deal: WrittenDeal, turns: Turns) -> Iterator[Scoring]:
    pile: list[int] = []
    for at, ((seat, card), laid) in enumerate(zip(turns.plays, deal.line, strict=True)):
        pile = [card.rank] if laid.leads else [*pile, card.rank]
        if laid.count == MOST_COUNT:
            goes = [0]
        elif at + 1 < len(deal.line):
            goes = [int(deal.line[at + 1].leads)]
        elif not all(hand.may_pass(laid.count) for hand in turns.hands):
            goes = [0]
        else:
            goes = [0, 1] if any(hand.unknown for hand in turns.hands) else [1]
        points, written = peg_rank_points(pile), laid.noted_points
        if laid.go and written == points:  # The go is written beside the brackets, not in them.
            written = points + goes[-1]
        yield Scoring(seat, f"{card} for {laid.count}", [points + go for go in goes], written)


def rest_of_play(turns: Turns, rules: Rules) -> Iterator[Scoring]:
    """Bounds on what each seat can peg with the cards that are not written as laid."""
    for seat in range(rules.players):
        left = KEPT - sum(by == seat for by, _ in turns.plays)
        yield Scoring(seat, "play", range(left * _MOST_FOR_A_CARD + 1), certain=False)


def shows(
    deal: WrittenDeal, kept: Sequence[Sequence[Noted]], crib: list[Noted], dealer: int, rules: Rules
) -> Iterator[Scoring]:
    seats = [(dealer + step) % rules.players for step in range(1, rules.players)]
    others = [(seat, "hand", kept[seat]) for seat in seats]
    dealers = [(dealer, "hand", kept[dealer]), (dealer, "crib", crib)]
    in_order = others + dealers if rules.shows_first == "pone" else dealers + others
    for at, (seat, what, cards) in enumerate(in_order):
        possible = _show(cards, deal.starter, what == "crib", rules)
        written = deal.shows[at] if at < len(deal.shows) else None
        yield Scoring(seat, what, possible, written, certain=len(cards) == KEPT)


def boards(start: Scores, scorings: Sequence[Scoring], rules: Rules) -> list[Scores]:
    """Every board that these scorings can leave, stopping at the target. The plainest is first."""

    def moved(scores: Scores, seat: int, points: int) -> Scores:
        if max(scores) >= rules.target:
            return scores
        side = seat % rules.sides
        return (*scores[:side], min(scores[side] + points, rules.target), *scores[side + 1 :])

    found = [start]
    for one in scorings:
        found = list(dict.fromkeys(moved(at, one.seat, n) for at in found for n in one.possible))
    return found
