"""A batch of turns in the play, with all that `champion` works out about them at the outset."""

from typing import NamedTuple

import numpy as np

from ...sim.engine.views import PlayView
from ...sim.game.rules import KEPT
from ...sim.kernels.compiled import int8, kernel
from ...sim.kernels.dealing import sort_cards
from ...sim.kernels.showing import show_points


class Turns(NamedTuple):
    """Fields of a view, as `[slot, game]`, and what follows from them."""

    hand: np.ndarray
    points: np.ndarray
    plays: np.ndarray  # the cards played so far, as many in every game
    played_by: np.ndarray
    starter: np.ndarray
    discards: np.ndarray
    seat: np.ndarray
    needs: np.ndarray
    shown: np.ndarray  # what one's hand will count


@kernel
def _kept(hand: np.ndarray, plays: np.ndarray, played_by: np.ndarray) -> np.ndarray:
    """The four cards kept, in no order: each card played goes back to the first empty slot."""
    kept, spare = np.empty(hand.shape, np.int8), np.empty(hand.shape[1], np.int8)
    for slot in range(KEPT):
        cards, held = hand[slot], kept[slot]
        for i in range(len(spare)):
            held[i] = cards[i]
    for turn in range(len(plays)):
        cards, seats = plays[turn], played_by[turn]
        for i in range(len(spare)):
            card = int8(cards[i])
            spare[i] = card if seats[i] == 0 else int8(-1)
        for slot in range(KEPT):
            held = kept[slot]
            for i in range(len(spare)):
                card, there = spare[i], held[i]
                held[i], spare[i] = (card, there) if there < 0 else (there, card)
    return kept


def read_turns(view: PlayView, active: int) -> Turns:
    """The turns of a view. `active` is any game in which it is one's turn."""
    played = int((view.plays[active] >= 0).sum())
    hand, history = view.hand.T, (view.plays.T[:played], view.played_by.T[:played])
    kept = _kept(hand, *history)
    sort_cards(kept)
    shown = show_points(kept, view.starter.astype(np.int8), False, view.rules)
    position = view.is_dealer.view(np.uint8), np.int16(view.rules.target) - view.scores.T
    return Turns(hand, view.points.T, *history, view.starter, view.discards.T, *position, shown)
