"""The player that makes the most points and ignores the score."""

from typing import NamedTuple

import numpy as np

from ...sim.engine.strategy import BatchStrategy
from ...sim.engine.views import DiscardView, PlayView
from ...sim.game.rules import Rules
from ...sim.kernels.show_tables import number
from ..baselines import Schell
from . import lookup, tables
from .policy import LOTS, USUAL, draw
from .throwing import ANY_THROW, POINT, THROWS, best_throws, suit_means


def allowed_throws(view: DiscardView) -> np.ndarray:
    """A bit for each legal throw of each hand."""
    allowed = np.full(len(view), ANY_THROW)
    if view.narrowed:
        allowed[:] = view.legal_throws @ (1 << np.arange(len(THROWS)))
    return allowed


class Expert(BatchStrategy):
    """Solved throws and pegging, for the most points in each deal whatever the score.

    The tables come from self-play; docs/expert.md describes them. With `close_calls=False` it
    pegs the plain equilibrium, which takes no notice of the starter or of its own throw.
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
            rows = lookup.find_rows(tables.steps(), games, *history, view.hand.T)
            places = self._choose_places(view, games, rows)
            lookup.choose_slots(games, places, view.hand.T, view.points.T, slots)
        return slots

    def _choose_places(self, view: PlayView, games: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """For each of `games`, the place of the card to play among those still held."""
        # With close calls, the cards seen do the mixing.
        lot = USUAL if self.close_calls else (view.random().take(games) * LOTS).astype(np.uint8)
        places = draw(tables.table("lots").take(rows), lot)
        if self.close_calls:
            calls, seen = (tables.marks(), tables.table("calls")), (view.starter, view.discards.T)
            lookup.settle_close_calls(*calls, games, rows, *seen, places)
        return places


class ThrowMeans(NamedTuple):
    """Mean points by `[hand, throw]`, with throws in the order (0, 1), (0, 2) and so on."""

    hand: np.ndarray
    crib: np.ndarray  # positive, whoever owns it
    pegging: np.ndarray  # one's own less the other's
    total: np.ndarray
    best: np.ndarray  # [hand]: the throw that `Expert` makes


def throw_means(cards: np.ndarray, own_crib: np.ndarray, rules: Rules) -> ThrowMeans:
    """How `Expert` values every throw from the sorted six-card hands `cards[hand, slot]`."""
    ranks, own, pone_leads = number(cards >> 2), own_crib.astype(int), rules.leads == "pone"
    hand, crib = suit_means(cards, rules)
    hand += tables.hand_means()[ranks]
    crib += tables.table("crib")[own, ranks] / POINT
    player = own if pone_leads else 1 - own
    pegging = tables.table("pegging")[player[:, None], tables.kept_hands()[ranks]] / POINT
    total = hand + (2 * own - 1)[:, None] * crib + pegging
    allowed, values = np.full(len(cards), ANY_THROW), tables.throw_values(pone_leads)
    best = best_throws(np.ascontiguousarray(cards.T, np.int16), own_crib, allowed, values, rules)
    return ThrowMeans(hand, crib, pegging, total, best)
