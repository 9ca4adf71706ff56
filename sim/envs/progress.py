"""Kernels that keep track of how far each game has come in its deal.

A deal's steps are each player's throw and then the cards. `made[game]` counts the steps that have
been chosen, and `slots[step, card, game]` holds those choices.
"""

import numpy as np

from ..engine.deal import PLAYING
from ..engine.observations import OVER, STAGE, THROWING
from ..game.cards import EMPTY
from ..kernels.compiled import int8, kernel, uint32


@kernel
def note_actions(
    actions: np.ndarray,
    records: np.ndarray,
    throws: np.ndarray,
    slots: np.ndarray,
    made: np.ndarray,
) -> None:
    """Make each action its game's next step, and empty the record for the next decision."""
    for game in range(len(actions)):
        stage, action, step = records[game, STAGE], uint32(actions[game]), uint32(made[game])
        if stage != OVER:
            for card in range(slots.shape[1]):
                slots[step, card, game] = throws[action, card] if stage == THROWING else action
            made[game] += 1
            for place in range(records.shape[1]):
                records[game, place] = EMPTY


@kernel
def reach_step(
    step: int, made: np.ndarray, won_at: np.ndarray, learners: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Count a step as made in the games that have come to it, unless it is a learner's to make.

    Return the masks of the games that wait for a learner, of those in which a strategy must be
    asked, and of all in which the step was not made before.
    """
    n, now, own = len(made), int8(step), learners.view(np.int8)
    waiting, asked, new = np.empty(n, np.bool_), np.empty(n, np.bool_), np.empty(n, np.bool_)
    for i in range(n):
        new[i] = made[i] <= now
    for i in range(n):
        due, playing, learner = made[i] == now, won_at[i] == PLAYING, own[i] != 0
        waiting[i], asked[i] = due & playing & learner, due & playing & (not learner)
    for i in range(n):
        made[i] += int8(made[i] == now) & int8(not waiting[i])
    return waiting, asked, new
