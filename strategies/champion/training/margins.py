"""Margins: each card's exact value less the best card's, in the infosets that matter most.

There is one for each objective, all against `expert`'s play. NET is in net points. OFFENCE is in
one's own points, if one goes on to play only for those. DEFENCE is in the opponent's points, if one
goes on only to hold them down.
"""

from collections.abc import Callable

import numpy as np

from ....sim.game.rules import KEPT
from ...expert import tables as expert
from ...expert.lookup import NO_MARGIN
from ...expert.training.adjustments import as_played
from ...expert.training.cfr import PeggingGame
from ...expert.training.discards import kept_chances, random_throws, seen_by_expert, within_pack
from ...expert.training.packing import move_infosets
from ...expert.training.rebuild import TREMBLE
from ...expert.training.traversal import BEST_REPLY, EVALUATE
from ..model import DEFENCE, MARGIN_UNIT, NET, OFFENCE

# How often a decision comes up is judged as if this share of cards and throws were random.
EXPLORATION = 0.2
# Besides what offence or defence could gain, knowing a decision's margins is worth these points.
BASE_WORTH = 0.05
OBJECTIVES = {NET: ((1, 1), EVALUATE), OFFENCE: ((1, 0), BEST_REPLY), DEFENCE: ((0, 1), BEST_REPLY)}


def _trembling_game(share: float, weights: tuple[float, float] = (1, 1)) -> PeggingGame:
    """The play, with this share of the hands kept at random."""
    at_random = kept_chances(within_pack(expert.shipped_tree(), random_throws()))
    kept = (1 - share) * expert.table("kept") + share * at_random
    return PeggingGame(expert.shipped_tree(), kept, weights)


def find_margins(decisions: int, step: Callable[[], None]) -> tuple[np.ndarray, np.ndarray]:
    """The infosets chosen, delta-encoded, and their `margins[objective, place, entry]`.

    `step` is called once for each objective.
    """
    game = _trembling_game(TREMBLE)
    adjustments = expert.table("adjusted_gaps").cumsum(), expert.table("adjustments")
    policy = as_played(game.tree, expert.table("policy"), *adjustments, seen_by_expert())
    infosets, places = move_infosets(game.tree)
    chances = np.bincount(infosets, _trembling_game(EXPLORATION).move_chances(policy, EXPLORATION))
    weights = game.constant_payoff(1).by_move(EVALUATE, policy, TREMBLE)
    margins = np.full((len(OBJECTIVES), KEPT, len(chances)), NO_MARGIN, np.int8)
    for objective, (worth, mode) in OBJECTIVES.items():
        step()
        values, top = np.zeros(game.size, np.float32), np.full(len(chances), -np.inf, np.float32)
        _trembling_game(TREMBLE, worth).traverse(0, mode, policy, values, TREMBLE)
        _trembling_game(TREMBLE, (worth[1], worth[0])).traverse(1, mode, policy, values, TREMBLE)
        np.divide(values, weights, out=values, where=weights > 0)
        np.maximum.at(top, infosets, values)
        values = np.rint((values - top[infosets]) / MARGIN_UNIT)
        margins[objective, places, infosets] = values.clip(NO_MARGIN + 1)
    choices = np.flatnonzero(((margins[NET] > NO_MARGIN).sum(0) > 1) & (chances > 0))
    usual = margins[:, margins[NET][:, choices].argmax(0), choices]
    worth = chances[choices] * (BASE_WORTH - MARGIN_UNIT * usual.min(0))
    chosen = np.sort(choices[np.argsort(-worth, kind="stable")[:decisions]])
    return np.diff(chosen, prepend=0).astype(np.int32), margins[:, :, chosen]
