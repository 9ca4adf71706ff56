"""Training a reply to one opponent over the endgame, to find out how much it can be beaten by."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from ....sim.engine.setup import choose_seed
from ....sim.game.notation import whole_number
from ....sim.game.rules import STANDARD, Rules
from ....sim.plugins.generators import seeding_on_demand
from ....sim.plugins.loading import prepare
from ....sim.plugins.players import closing_players, enter
from .. import Champion
from ..model import Residuals
from ..residuals.tables import ResidualLookups, shipped_residuals
from ..tables import Stakes, shipped_lookups
from .policy_iteration import train_residuals, untrained

MOST_ROUNDS = 1000
# Trained residuals start at this share of the learning rates, or noise would undo them.
WARM_PACE = 0.1


class BestReply(Champion):
    """`Champion`, with the residuals that were learned against one opponent."""

    def __init__(self, residuals: Residuals) -> None:
        super().__init__()
        self.residuals = residuals

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_learned"}

    @cached_property
    def _learned(self) -> ResidualLookups:
        return ResidualLookups(shipped_lookups(Stakes()), self.residuals)

    def _lookups(self, rules: Rules) -> ResidualLookups:
        return self._learned


def best_reply(
    opponent: Any,
    rounds: int = 20,
    *,
    seed: int = 1,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Champion:
    """Train a player to beat one opponent in the endgame of the standard game.

    It is `champion`, with its endgame learned against that opponent and not against itself. What it
    wins in a match is a lower bound on what the opponent can be beaten by.

    Args:
        opponent: A player, as `match` takes it. Against `champion` the training starts from
            `champion`'s own endgame, and against any other from nothing.
        rounds: How long to train, from 0 to 1,000. Each has 262,144 deals, and with a built-in
            opponent it takes about 20 seconds.
        seed: The seed of the training deals.
        progress: Called with the rounds done, and the rounds in all.

    Returns:
        A player, for `match` or any other study.

    Example:
        >>> from criblab.reports import match
        >>> from criblab.strategies import best_reply
        >>> reply = best_reply("schell", rounds=5)  # doctest: +SKIP
        >>> match(reply, "schell", games="1M").win_rate[0].value > 0.6  # doctest: +SKIP
        True
    """
    rounds = whole_number(rounds, "The number of rounds", 0, MOST_ROUNDS)
    base, seed = shipped_lookups(Stakes()), choose_seed(seed)

    def step(done: int) -> None:
        progress(done, rounds)

    with closing_players(entrants := enter([opponent])):
        prepare(entrants[0].name, player := entrants[0].strategy(), STANDARD)
        warm = isinstance(player, Champion) and player.revision > 1
        start, pace = (shipped_residuals(), WARM_PACE) if warm else (untrained(base, seed), 1.0)
        train = partial(
            train_residuals, base, start, rounds, seed, step, opponent=player, pace=pace
        )
        return BestReply(seeding_on_demand(train))
