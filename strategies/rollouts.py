"""Rollouts between any players, and what each deal's ending is worth by `champion`'s tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..sim.engine.deal import DEALER, PONE
from ..sim.engine.rollouts import Rollout, play_out
from ..sim.engine.setup import Setup
from ..sim.game.errors import InputError
from ..sim.game.rules import STANDARD, Rules
from ..sim.game.series import Scale, game_points
from ..sim.game.starting_points import Choice, StartingPoint
from ..sim.plugins.generators import seeding_on_demand
from ..sim.plugins.loading import prepare
from ..sim.plugins.players import enter
from .champion.model import MOST_NEEDED
from .champion.tables import Stakes, shipped_lookups


def roll_out(
    points: Sequence[StartingPoint],
    players: Sequence[Any] = ("champion", "champion"),
    *,
    rules: Rules = STANDARD,
    deals: int = 1000,
    seed: int = 1,
    attempts: int = 50,
    first_packs: Sequence[int] | None = None,
    choices: Sequence[list[Choice]] | None = None,
) -> list[Rollout]:
    """Play the deal out after each point's `choices`, or all. The dealer is the first of `players`.

    `attempts` limits how often a deal's hidden cards are drawn again to suit the known choices.
    """
    setup = Setup(rules, tuple(enter(players)), seed)
    for player in setup.players:
        prepare(player.name, player.strategy(), rules)
    return seeding_on_demand(lambda: play_out(setup, points, deals, attempts, first_packs, choices))


def chance_before_deal(dealer: int, pone: int, rules: Rules) -> float:
    """The dealer's chance of winning from these scores, by the win table."""
    if rules.target in (dealer, pone):
        return float(dealer == rules.target)
    equity = shipped_lookups(Stakes()).equity[rules.target - pone, rules.target - dealer]
    return (1 - float(equity)) / 2


def win_chances(rollout: Rollout, position: int, rules: Rules) -> np.ndarray:
    """`[choice, deal]`: the chance that the player at `position` has, once the deal is over."""
    return ((1 + game_points_won(rollout, position, rules, (1, 1, 1))) / 2).clip(0, 1)


def game_points_won(rollout: Rollout, position: int, rules: Rules, scale: Scale) -> np.ndarray:
    """`[choice, deal]`: the mean of one's own game points less the opponent's, after the deal."""
    dealer, pone = (rules.target - rollout.scores[:, side] for side in (DEALER, PONE))
    if rules.players != 2 or max(dealer.max(), pone.max()) > MOST_NEEDED:
        raise InputError(
            f"Chances of winning are known for two players, both within {MOST_NEEDED} of home."
        )
    prize = game_points(rollout.scores.min(axis=1), rules, scale)
    # The dealer is the next deal's pone, whose equity the table holds in units of a plain win.
    equity = shipped_lookups(Stakes.under(rules, scale)).equity[dealer, pone].astype(float)
    dealers = np.where(dealer == 0, prize, np.where(pone == 0, -prize, scale[0] * equity))
    return dealers if position == DEALER else -dealers
