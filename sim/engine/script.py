"""A script fixes the cards of a game's first deal, and some of its choices.

Strategies are asked as usual, so that one with a memory sees the whole deal, and are overruled
where the script has fixed the choice.
"""

from typing import NamedTuple

import numpy as np

from ..game.cards import EMPTY
from ..game.rules import Rules
from ..kernels.discarding import kept_slots, throw_slots
from ..kernels.gather import pick, take

# The fate of a card dealt: it must be kept, the strategy decides, or it must be thrown.
KEEP, OPEN, THROW = 0, 1, 2


class Script(NamedTuple):
    """What is fixed for each row of a batch."""

    cards: np.ndarray  # [place, row], from the top of the pack: pone's hand first, the starter last
    fates: np.ndarray  # [place, row]
    plays: np.ndarray  # [turn, row]; EMPTY where the strategy decides

    def take(self, rows: np.ndarray) -> "Script":
        return Script(*(take(array, rows) for array in self))


def hand_places(position: int, players: int, dealt: int) -> slice:
    """Where in the pack a position's cards lie."""
    first = (position - 1) % players * dealt
    return slice(first, first + dealt)


def scripted_throw(cards: np.ndarray, fates: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The slots to throw from `cards`, once sorted: as many of those `wanted` as the fates allow.

    If more must be thrown, they are the last dealt, which is a random choice.
    """
    is_wanted = (cards[:, None] == wanted).any(axis=1)
    keys = (2 * fates + is_wanted) * 8 + np.arange(len(cards), dtype=np.int8)[:, None]
    slots = np.empty_like(wanted)
    for slot in slots:
        top = keys.max(axis=0)
        slot[:] = (cards < pick(cards, top & 7)).sum(axis=0, dtype=np.int8)
        keys *= keys != top
    return slots


def allowed_throws(script: Script, position: np.ndarray, rules: Rules) -> np.ndarray:
    """`[row, throw]`: the throws that the script would not overrule."""
    first = (position.astype(np.intp) - 1) % rules.players * rules.dealt
    places = first + np.arange(rules.dealt)[:, None]
    cards, fates = (np.take_along_axis(array, places, axis=0) for array in script[:2])
    fates = np.take_along_axis(fates, cards.argsort(axis=0), axis=0)
    may_go, may_stay = (
        fates[throw_slots(rules.dealt)] != KEEP,
        fates[kept_slots(rules.dealt)] != THROW,
    )
    return (may_go.all(axis=1) & may_stay.all(axis=1)).T


def scripted_card(in_hand: np.ndarray, card: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The slot of each `card`, or the slot `wanted` where there is none."""
    slots = np.arange(len(in_hand), dtype=np.int8)[:, None]
    return np.where(card == EMPTY, wanted, (slots * (in_hand == card)).sum(axis=0, dtype=np.int8))
