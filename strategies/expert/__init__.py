"""The player that makes the most points and ignores the score.

`throwing` and `lookup` play from the arrays that `tables` reads, and `training` solves for them.
"""

from typing import NamedTuple

import numpy as np

from ...sim.engine.strategy import BatchStrategy
from ...sim.engine.views import DiscardView, PlayView
from ...sim.game.rules import Rules
from ...sim.kernels.show_tables import number
from ..baselines import Schell
from . import lookup, tables
from .policy import DEFAULT_QUARTER, QUARTERS, sample_place
from .throwing import ANY_THROW, POINT_UNITS, THROWS, best_throws, suit_means


def allowed_throws(view: DiscardView) -> np.ndarray:
    """For each hand, a bit mask of its legal throws."""
    allowed = np.full(len(view), ANY_THROW)
    if view.narrowed:
        allowed[:] = view.legal_throws @ (1 << np.arange(len(THROWS)))
    return allowed


class Expert(BatchStrategy):
    """Solved throws and pegging, for the most points in each deal whatever the score.

    The tables come from self-play; docs/methods/players.md describes them.

    Args:
        close_calls: Whether the starter and its own throw, which the opponent cannot hold, may tip
            its choice of card. With `False` it pegs the plain equilibrium.

    Example:
        >>> from criblab.reports import match
        >>> from criblab.strategies import Expert
        >>> result = match(Expert(), "random", games=400, seed=1)
        >>> result.win_rate[0].value > 0.8
        True
    """

    def __init__(self, close_calls: bool = True) -> None:
        if not isinstance(close_calls, bool):
            raise ValueError(f"close_calls must be True or False, not {close_calls!r}")
        self.close_calls = close_calls
        self._simpler = Schell()

    def prepare(self, rules: Rules) -> str | None:
        if rules.players > 2:
            note = f"expert is solved for two players; with {rules.players} it plays as schell."
            return " ".join(filter(None, [note, self._simpler.prepare(rules)]))
        if rules.leads != "pone" or rules.flush != "standard":
            return "expert follows these rules, but expects the throws of the standard game."
        return None

    def discard(self, view: DiscardView) -> np.ndarray:
        rules = view.rules
        if rules.players > 2:
            return self._simpler.discard(view)
        allowed, values = allowed_throws(view), tables.throw_values(rules.leads == "pone")
        return THROWS.take(best_throws(view.hand.T, view.own_crib, allowed, values, rules), 0)

    def play(self, view: PlayView) -> np.ndarray:
        if view.rules.players > 2:
            return self._simpler.play(view)
        slots, games = lookup.find_choices(view.points.T, view.active)
        if len(games):
            history = view.plays.T, view.played_by.T, view.count
            infosets = lookup.find_infosets(tables.transitions(), games, *history, view.hand.T)
            places = self.choose_places(view, games, infosets)
            lookup.choose_slots(games, places, view.hand.T, view.points.T, slots)
        return slots

    def choose_places(self, view: PlayView, games: np.ndarray, infosets: np.ndarray) -> np.ndarray:
        """For each of `games`, the index of the card to play among those still held."""
        # The adjustments vary the play with the cards seen, so they need no random number.
        quarter = DEFAULT_QUARTER
        if not self.close_calls:
            quarter = (view.random().take(games) * QUARTERS).astype(np.uint8)
        places = sample_place(tables.table("policy").take(infosets), quarter)
        if self.close_calls:
            adjustments = (tables.bitmap(), tables.table("adjustments"))
            seen = (view.starter, view.discards.T)
            lookup.apply_adjustments(*adjustments, games, infosets, *seen, places)
        return places


class ThrowMeans(NamedTuple):
    """Mean points by `[hand, throw]`, with throws in the order (0, 1), (0, 2) and so on."""

    hand: np.ndarray
    crib: np.ndarray  # It is positive, whoever owns it.
    pegging: np.ndarray  # It is one's own points less the opponent's.
    total: np.ndarray
    best: np.ndarray  # [hand]: the throw that `Expert` makes


def throw_means(cards: np.ndarray, own_crib: np.ndarray, rules: Rules) -> ThrowMeans:
    """How `Expert` values every throw from the sorted six-card hands `cards[hand, slot]`."""
    ranks, own, pone_leads = number(cards >> 2), own_crib.astype(int), rules.leads == "pone"
    hand, crib = suit_means(cards, rules)
    hand += tables.hand_means()[ranks]
    crib += tables.table("crib")[own, ranks] / POINT_UNITS
    player = own if pone_leads else 1 - own
    pegging = tables.table("pegging")[player[:, None], tables.kept_hands()[ranks]] / POINT_UNITS
    total = hand + (2 * own - 1)[:, None] * crib + pegging
    allowed, values = np.full(len(cards), ANY_THROW), tables.throw_values(pone_leads)
    best = best_throws(np.ascontiguousarray(cards.T, np.int16), own_crib, allowed, values, rules)
    return ThrowMeans(hand, crib, pegging, total, best)
