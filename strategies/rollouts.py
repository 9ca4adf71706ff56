"""Rollouts: the chance of winning after each throw from one hand, by playing the deal out."""

from collections.abc import Sequence

import numpy as np

from ..sim.engine.batches import make_batch
from ..sim.engine.deal import DEALER, PONE, Deal
from ..sim.engine.games import play_deal
from ..sim.engine.setup import Setup
from ..sim.engine.views import DiscardView
from ..sim.game.cards import Card
from ..sim.game.notation import Position
from ..sim.game.rules import Rules
from ..sim.plugins.players import enter
from .champion import Champion
from .champion.equity import equity_after
from .champion.tables import Stakes, shipped_lookups
from .expert.throwing import THROWS

ROLLOUTS, ROLLOUT_SEED = 10_000, 121


class _EveryThrow(Champion):
    """`Champion`, but a batch is split into equal blocks, and each makes a different throw."""

    def discard(self, view: DiscardView) -> np.ndarray:
        return np.repeat(THROWS, len(view) // len(THROWS), axis=0)


def play_out(hand: Sequence[Card], start: Position, rules: Rules) -> tuple[np.ndarray, np.ndarray]:
    """By throw, the chance of winning against `champion`, and half the width of its 95% interval.

    Every throw meets the same deals. A game that outlasts the deal is valued by the win table.
    """
    players, held = [_EveryThrow(), Champion()], (" ".join(map(str, hand)),)
    begun = {"duplicate": False, "first_deal": "fixed", "start": start, "hands": held}
    setup = Setup(rules, tuple(enter(players)), ROLLOUT_SEED, **begun)
    batch = make_batch(setup, 0, ROLLOUTS)
    rows, seats = np.tile(np.arange(ROLLOUTS), len(THROWS)), np.empty(2, np.int8)
    seats[[DEALER, PONE]] = start.dealer, 1 - start.dealer
    seated, scores = np.repeat(seats[:, None], len(rows), 1), batch.scores[seats].take(rows, 1)
    deal = Deal(setup, batch, 0, rows, seated, scores)
    play_deal(deal, players)
    pones = equity_after(deal, shipped_lookups(Stakes()).equity).astype(float).reshape(-1, ROLLOUTS)
    wins = (1 + (-pones if start.dealer == 0 else pones)) / 2
    # By the rule of three, a result seen in none of n deals may still have a chance of 3/n.
    error = np.maximum(1.96 * wins.std(1) / np.sqrt(ROLLOUTS), 3 / ROLLOUTS)
    return wins.mean(1), error
