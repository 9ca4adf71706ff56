"""Playing on and off: choices for a fixed *aggression*, whatever the score.

With an aggression of a, from -1 to 1, a choice is worth

    (1 + a) * one's own mean points - (1 - a) * the opponent's
"""

from functools import cache

import numpy as np

from ...sim.engine.views import DiscardView, PlayView
from ...sim.game.rules import KEPT
from ...sim.kernels.arithmetic import dot, total
from ...sim.kernels.show_tables import number
from ..expert import tables as expert
from ..expert import throw_means
from .endgame import UNKNOWN
from .model import PEGGED, TOTALS
from .pegging import FULL_AGGRESSION, PlayTables, blend, margins_of
from .tables import shipped_model
from .turns import read_turns

# `expert`'s tables are rounded, so another throw must beat its own by this many points.
TABLE_ERROR = 0.005


@cache
def _points_in_the_play() -> np.ndarray:
    """[seat, ranks kept]: the mean of both players' pegging together, less its usual amount."""
    model, both = shipped_model(), np.add.outer(np.arange(PEGGED), np.arange(PEGGED)).ravel()
    components = total(model.peg_basis[:, 1:, TOTALS].reshape(2, -1, len(both)) * both, 2)
    return np.array([dot(model.peg_weights[seat], components[seat]) for seat in (0, 1)])


def lean_throws(view: DiscardView, aggression: float) -> np.ndarray:
    """The number of the best throw. It is worth its net points, and a share of all the points."""
    means, games = throw_means(view.hand, view.own_crib, view.rules), np.arange(len(view))
    kept = expert.kept_hands()[number(view.hand >> 2)]
    pegged = _points_in_the_play()[view.own_crib.astype(int)[:, None], kept]
    worths = means.total + aggression * (means.hand + means.crib + pegged)
    worths[games, means.best] += TABLE_ERROR
    return np.where(view.legal_throws, worths, -np.inf).argmax(1)


def lean_cards(
    view: PlayView,
    games: np.ndarray,
    infosets: np.ndarray,
    places: np.ndarray,
    tables: PlayTables,
    aggression: float,
) -> None:
    """Change `expert`'s `places` in `games` where the margins favour another card."""
    margins = margins_of(tables, read_turns(view, games[0]), games, infosets)
    if view.narrowed:
        ranks, legal = view.hand[games] >> 2, view.legal[games]
        by_place = np.sort(np.where(ranks < 0, 13, ranks))
        allowed = sum((by_place == ranks[:, [slot]]) & legal[:, [slot]] for slot in range(KEPT))
        margins[:, allowed == 0] = UNKNOWN
    aggressions = np.full(len(games), round(FULL_AGGRESSION * aggression), np.int8)
    blend(np.arange(len(games)), aggressions, margins, places)
