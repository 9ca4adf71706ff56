"""Choosing a card: the one whose pegging, by all sides, is worth most at the prices of the race."""

from functools import partial

import numpy as np

from ....sim.engine.views import PlayView
from ....sim.game.rules import KEPT
from ....sim.kernels.compiled import kernel, uint32
from ...expert.lookup import find_choices
from ..simd import float32, load
from ..turns import Turns, read_turns
from .race import EARLY, LATE, SLOPE, board_prices, is_near, need_of, net_prices, rivals
from .tables import Tables
from .values import SIDES, card_values, read_history, unpack


@partial(kernel, _nrt=False)
def take_best_cards(
    race: np.ndarray,
    turns: Turns,
    dealer: np.ndarray,
    games: np.ndarray,
    values: np.ndarray,
    slots: np.ndarray,
) -> None:
    """Write the best slot of each of `games`, from its `card_values`."""
    players, needs = race.shape[1], turns.needs
    stage, net = 1 + len(turns.plays) // players, net_prices(len(needs))
    for k, game in enumerate(games):
        prices = net
        if is_near(needs, game):
            position, need = players - dealer[game] if dealer[game] else 0, need_of(needs, 0, game)
            early = stage, position, EARLY, need
            late = stage, position, LATE, uint32(max(need - turns.shown[game], 0))
            own = load(race, early) + load(race, late)
            slope = load(race, (*early, SLOPE)) + load(race, (*late, SLOPE))
            prices = board_prices(
                own, slope, rivals(race, stage, position, needs, game, SLOPE), net
            )
        best, top = 0, float32(-np.inf)
        for slot in range(KEPT):
            worth = float32(0)
            for side in range(SIDES):
                worth += prices[side] * float32(unpack(values[k, slot], side))
            better = (turns.points[slot, game] >= 0) & (worth >= top)
            best, top = slot if better else best, worth if better else top
        slots[game] = best


def choose_cards(view: PlayView, tables: Tables) -> np.ndarray:
    """The slot to play in each game."""
    slots, games = find_choices(view.points.T, view.active)
    if len(games):
        turns = read_turns(view, games[0])
        history = read_history(turns, view.count, view.rules.players)
        values = card_values(tables.cards, turns, history, games)
        take_best_cards(tables.race, turns, view.dealer, games, values, slots)
    return slots
