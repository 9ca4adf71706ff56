"""The *corner* of the board: a deal that both sides start close to home.

There the other does not throw or peg as `expert` would, so the usual equity of a choice is only a
*guess*. Self-play has learned what to add to it: by a table for throws, and a network for cards.
They are added as *odds*, a scale without ends whose tanh is the equity.
"""

from typing import NamedTuple

import numpy as np

from ...sim.kernels.show_tables import number
from ..expert import tables as expert
from .endgame import EndgameTables
from .features import CARD_CUES, THROWS_SHAPE, card_facts
from .network import judge
from .turns import Turns

CAUTION = np.float32(0.98)  # no guess is taken for a certainty
CERTAIN = np.float32(20)  # the odds of a card that is sure to peg out


class CornerTables(NamedTuple):
    corner_throws: np.ndarray  # of THROWS_SHAPE
    corner_cards: np.ndarray  # the weights of a network with CARD_CUES
    moves: np.ndarray  # from `next_moves`


class Choices(NamedTuple):
    """Odds by `[game, choice]`, -inf where there is no such choice; and what led to them."""

    odds: np.ndarray
    guesses: np.ndarray  # these two have an entry for each choice that there is, in order
    facts: np.ndarray


def _as_odds(equities: np.ndarray) -> np.ndarray:
    return np.arctanh(CAUTION * equities.clip(-1, 1))


def value_throws(
    tables: CornerTables,
    cards: np.ndarray,
    own_crib: np.ndarray,
    needs: np.ndarray,
    equities: np.ndarray,
) -> Choices:
    """From the usual `equities[game, throw]`. The facts are places in `corner_throws`."""
    first = np.ravel_multi_index((own_crib, *needs, 0), THROWS_SHAPE)
    legal, odds = equities > -np.inf, equities.copy()
    places = (first[:, None] + expert.kept_hands().take(number(cards.T >> 2), 0))[legal]
    guesses = _as_odds(equities[legal])
    odds[legal] = guesses + tables.corner_throws.take(places)
    return Choices(odds, guesses, places)


def value_cards(
    tables: CornerTables, endgame: EndgameTables, turns: Turns, games: np.ndarray, kinds: np.ndarray
) -> Choices:
    """By the place of each card among those held."""
    legal, facts, sure = card_facts(tables.moves, endgame, turns, games, kinds)
    facts[:, 0] = guesses = _as_odds(facts[:, 0])
    added = judge(CARD_CUES.network(tables.corner_cards), facts)
    odds = np.full(legal.shape, -np.inf, np.float32)
    odds[legal] = np.where(sure, CERTAIN, guesses + added)
    return Choices(odds, guesses, facts)
