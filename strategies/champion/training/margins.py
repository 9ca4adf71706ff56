"""Margins: what each card gains or gives up, exactly, in the decisions that come up most.

There are three, all against `expert`'s play and by its rows: in net points, in one's own points
if one goes on to play only for those, and in the other's if one goes on only to hold them down.
"""

from collections.abc import Callable

import numpy as np

from ...expert import tables as expert
from ...expert.hands import HELD
from ...expert.lookup import NEVER
from ...expert.policy import owners
from ...expert.training.adjustments import as_played
from ...expert.training.cfr import Pegging
from ...expert.training.discards import kept_chances, random_throws, seen_chances, throw_chances
from ...expert.training.rebuild import TREMBLE
from ...expert.training.traversal import BEST, FOLLOW
from ..model import DEFENCE, MARGIN_UNIT, NET, OFFENCE

# How often a decision comes up is judged as if this share of cards and throws were random.
STRAYING = 0.2
# Besides what offence or defence could gain, knowing a decision's margins is worth these points.
KNOWING = 0.05
AIMS = {NET: ((1, 1), FOLLOW), OFFENCE: ((1, 0), BEST), DEFENCE: ((0, 1), BEST)}


def _straying(share: float, weights: tuple[float, float] = (1, 1)) -> Pegging:
    kept = (1 - share) * expert.table("kept") + share * kept_chances(random_throws())
    return Pegging(expert.shipped_tree(), kept, weights)


def find_margins(decisions: int, step: Callable[[], None]) -> tuple[np.ndarray, np.ndarray]:
    """The gaps between the rows chosen, and their margins behind the best: `[aim, place, row]`.

    `step` is called once for each aim.
    """
    game = _straying(TREMBLE)
    seen = np.stack([seen_chances(throws) for throws in throw_chances(expert.throw_values(True))])
    calls = expert.table("call_gaps").cumsum(), expert.table("calls")
    policy = as_played(game.tree, expert.table("lots"), *calls, seen)
    rows, places = owners(game.tree)
    chances = np.bincount(rows, _straying(STRAYING).move_chances(policy, STRAYING))
    weights = game.paying(1).by_move(FOLLOW, policy, TREMBLE)
    margins = np.full((len(AIMS), HELD, len(chances)), NEVER, np.int8)
    for aim, (worth, mode) in AIMS.items():
        step()
        values, top = np.zeros(game.size, np.float32), np.full(len(chances), -np.inf, np.float32)
        _straying(TREMBLE, worth).sweep(0, mode, policy, values, TREMBLE)
        _straying(TREMBLE, (worth[1], worth[0])).sweep(1, mode, policy, values, TREMBLE)
        np.divide(values, weights, out=values, where=weights > 0)
        np.maximum.at(top, rows, values)
        margins[aim, places, rows] = np.rint((values - top[rows]) / MARGIN_UNIT).clip(NEVER + 1)
    choices = np.flatnonzero(((margins[NET] > NEVER).sum(0) > 1) & (chances > 0))
    usual = margins[:, margins[NET][:, choices].argmax(0), choices]
    worth = chances[choices] * (KNOWING - MARGIN_UNIT * usual.min(0))
    chosen = np.sort(choices[np.argsort(-worth, kind="stable")[:decisions]])
    return np.diff(chosen, prepend=0).astype(np.int32), margins[:, :, chosen]
