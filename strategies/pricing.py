"""Pricing a choice: play the rest of the deal after it, and value the deal's end on the board.

`discard`, `peg` and `analyse` draw the hidden cards and use `champion`'s board. `review` plays on
the real cards, and brings a board of its own.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from ..sim.engine.deal import DEALER
from ..sim.engine.rollouts import Rollout, play_out
from ..sim.engine.setup import Setup
from ..sim.game.rules import STANDARD, Rules
from ..sim.game.series import Scale, game_points
from ..sim.game.starting_points import Choice, StartingPoint
from ..sim.plugins.generators import seeding_on_demand
from ..sim.plugins.loading import prepare
from ..sim.plugins.players import enter
from .champion.tables import Stakes, shipped_lookups

# The least chance of winning that each kind of error gives up. A point is worth about 2%.
GRADES = {"blunder": 0.08, "mistake": 0.04, "inaccuracy": 0.02}


def grade(loss: float, error: float = 0.0) -> str | None:
    """The word for giving up this chance of winning; None if it is small, or within its `error`."""
    return next((word for word, least in GRADES.items() if error < loss >= least), None)


def roll_out(
    points: Sequence[StartingPoint],
    players: Sequence[Any] = ("champion", "champion"),
    *,
    rules: Rules = STANDARD,
    deals: int = 1000,
    seed: int = 1,
    effort: int = 50,
    first_packs: Sequence[int] | None = None,
    choices: Sequence[list[Choice]] | None = None,
) -> list[Rollout]:
    """`play_out`, for players as `match` takes them. The dealer is the first."""
    setup = Setup(rules, tuple(enter(players)), seed)
    for player in setup.players:
        prepare(player.name, player.strategy(), rules)
    return seeding_on_demand(lambda: play_out(setup, points, deals, effort, first_packs, choices))


def value_after(board: np.ndarray, scores: np.ndarray, rules: Rules) -> np.ndarray:
    """The dealer's chance of winning once its deal has ended at `scores[side, ...]`.

    `board[dealer's need, pone's need]` is the dealer's chance before a deal.
    """
    dealer, pone = rules.target - scores
    return np.where(dealer == 0, 1.0, np.where(pone == 0, 0.0, 1 - board[pone, dealer]))


@cache
def champions_board() -> np.ndarray:
    """The board between two `champion` players, whose table holds pone's equity."""
    return ((1 - shipped_lookups(Stakes()).equity.T.astype(float)) / 2).clip(0, 1)


def chance_before_deal(dealer: int, pone: int, rules: Rules) -> float:
    """The dealer's chance of winning from these scores, on `champion`'s board."""
    return 1 - float(value_after(champions_board(), np.array([pone, dealer]), rules))


def win_chances(rollout: Rollout, position: int, rules: Rules) -> np.ndarray:
    """`[choice, deal]`: the chance that the player at `position` has, once the deal is over."""
    dealers = value_after(champions_board(), rollout.scores.swapaxes(0, 1), rules)
    return dealers if position == DEALER else 1 - dealers


def game_points_after(scores: np.ndarray, position: int, rules: Rules, scale: Scale) -> np.ndarray:
    """One's mean game points less the opponent's, once a deal has ended at `scores[side, ...]`."""
    dealer, pone = rules.target - scores
    prize = game_points(scores.min(axis=0), rules, scale)
    # The dealer is the next deal's pone, whose equity the table holds in units of a plain win.
    equity = shipped_lookups(Stakes.under(rules, scale)).equity[dealer, pone].astype(float)
    dealers = np.where(dealer == 0, prize, np.where(pone == 0, -prize, scale[0] * equity))
    return dealers if position == DEALER else -dealers


def recalibrated(
    values: np.ndarray, needs: np.ndarray, played: np.ndarray, won: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Chances fitted to what those `played` on have `won`, and each game's influence on the means.

    This is logistic regression, on the table's log odds and on the root of the holes left: a better
    player gains with every hole, while luck spreads only with the root. A unit ridge keeps the fit
    finite if every game was won.
    """
    from scipy.optimize import minimize
    from scipy.special import expit, logit

    odds = logit(values.clip(1e-4, 1 - 1e-4))
    features = np.stack([np.ones_like(odds), odds, np.sqrt(needs, dtype=float)], axis=-1)
    known, offsets = features.reshape(-1, 3)[played], odds.take(played)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        fitted = offsets + known @ weights
        total = np.logaddexp(0, fitted).sum() - won @ fitted + weights @ weights / 2
        return total, (expit(fitted) - won) @ known + weights

    def hessian(weights: np.ndarray) -> np.ndarray:
        chances = expit(offsets + known @ weights)
        return known.T * (chances * (1 - chances)) @ known + np.eye(3)

    weights = minimize(loss, np.zeros(3), jac=True, hess=hessian, method="trust-exact").x
    values = np.where(needs, expit(odds + features @ weights), values)
    slopes = (features * (values * (1 - values))[..., None]).mean(axis=1)
    influences = np.linalg.solve(hessian(weights), known.T * (won - values.take(played)))
    return values, len(won) * slopes @ influences
