"""Searching the rest of the play, for strategies of the worth form or the plain form.

These read only the view, so they know no more than the seat does. They keep to the Python that
worth functions compile, and so this one text serves both forms.
"""

import random
from collections.abc import Callable, Sequence
from typing import Any

from ..game.cards import PACK, Card
from ..game.rules import MOST_COUNT
from ..game.scoring import peg_points


def _least_values(view: Any) -> list[int]:
    """For each seat, the least that a card it still holds can count, given the goes so far."""
    players = view.rules.players
    least, count, last = [1] * players, 0, -1
    # The seat that is now to play comes last, with a card that fits only if the pile goes on.
    turns = [(seat, card.value) for seat, card in view.plays]
    for seat, value in [*turns, (0, 0 if view.pile else MOST_COUNT)]:
        ends = count + value > MOST_COUNT
        passes = players if ends else (seat - last - 1) % players if count else 0
        for step in range(1, passes + 1):
            passer = (last + step) % players
            least[passer] = max(least[passer], MOST_COUNT + 1 - count)
        count, last = value + (0 if ends else count), seat
    return least


def draw_hands(view: Any, rng: Any = random) -> list[list[Card]]:
    """Draw the cards that each seat might still hold in the play.

    Every set of unseen cards that breaks no go is as likely as any other.

    Args:
        view: The view that `card_worth` or a plain `play` is given.
        rng: By default the module `random`, which criblab seeds for each decision. The same
            `random.Random(view.game)` for each card compares them all on the same hands.

    Returns:
        A hand for each seat, clockwise, with one's own real hand first.

    Example:
        >>> from criblab.sim import draw_hands
        >>> def card_worth(view, card):
        ...     theirs = draw_hands(view)[1]
        ...     return card.points - max((card.reply_points(c.rank) for c in theirs), default=0)
    """
    seen = 1 << view.starter.index
    for card in [*view.hand, *view.discards, *(played for _, played in view.plays)]:
        seen |= 1 << card.index
    least = _least_values(view)
    hands: list[list[Card]] = [list(view.hand), *([] for _ in least[1:])]
    # The seat with the fewest possible cards draws first, so that the others cannot use them up.
    for seat in sorted(range(1, len(least)), key=lambda seat: -least[seat]):
        while len(hands[seat]) < view.cards_left[seat]:
            card = PACK[rng.randrange(4 * (least[seat] - 1), len(PACK))]
            if not seen >> card.index & 1:
                seen |= 1 << card.index
                hands[seat].append(card)
    return hands


def _greedy(pile: Sequence[Card], legal: Sequence[Card]) -> Card:
    return max(legal, key=lambda card: (peg_points(pile, card), card.rank))


def play_out(
    view: Any,
    card: Card,
    hands: Sequence[Sequence[Card]],
    choose: Callable[[Sequence[Card], Sequence[Card]], Card] = _greedy,
) -> float:
    """Lay a card, and play the rest of this deal's pegging from some hands.

    Args:
        view: The view that `card_worth` or a plain `play` is given.
        card: One of `view.legal`.
        hands: A hand for each seat with one's own first, as `draw_hands` gives.
        choose: Picks each later card, as `choose(pile, legal)`. By default it takes the most
            points, and then the highest rank.

    Returns:
        What one's own side pegs from this card on, goes included, less the mean of what the other
        sides peg. The play is not cut short by the end of the game.

    Example:
        >>> from criblab.sim import draw_hands, play_out
        >>> def card_worth(view, card):
        ...     return sum(play_out(view, card, draw_hands(view)) for _ in range(20))
    """
    sides = view.rules.sides
    held, pile, count = [list(hand) for hand in hands], list(view.pile), view.count
    seat, ours, theirs, left = 0, 0, 0, sum(map(len, hands))
    while True:
        held[seat].remove(card)
        points, count, left = peg_points(pile, card), count + card.value, left - 1
        pile.append(card)
        following, legal = _next_to_play(held, seat, count)
        if not legal:
            points += count != MOST_COUNT
            pile, count = [], 0
            following, legal = _next_to_play(held, seat, count)
        ours, theirs = (ours, theirs + points) if seat % sides else (ours + points, theirs)
        if not left:
            return ours - theirs / (sides - 1)
        seat, card = following, choose(pile, legal) if len(legal) > 1 else legal[0]


def _next_to_play(held: list[list[Card]], last: int, count: int) -> tuple[int, list[Card]]:
    """The next seat that can play, and its legal cards; or no cards if none can."""
    seat, legal = last, []
    for _ in held:
        seat = seat + 1 if seat + 1 < len(held) else 0
        if legal := [card for card in held[seat] if count + card.value <= MOST_COUNT]:
            break
    return seat, legal
