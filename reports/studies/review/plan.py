"""Where does a strategy leak points?"""

from typing import Any, Unpack

from ....sim.engine.setup import choose_seed
from ....sim.game.errors import InputError
from ....sim.game.notation import parse_count
from ....sim.game.rule_files import RulesLike, load_rules
from ....sim.observers.tally_names import FAR_FROM_TARGET
from ....sim.plugins.players import enter
from ....sim.running.options import RunOptions, while_loading
from ....sim.storage.runs import Run
from ..shared.budgets import usual_games
from ..shared.running import conduct
from .result import ReviewResult


def review(
    strategy: Any,
    *,
    games: int | float | str | None = None,
    seed: int | None = None,
    rules: RulesLike = "standard",
    **options: Unpack[RunOptions],
) -> ReviewResult:
    """Play a strategy against `expert`, and price each choice that `expert` would not have made.

    Args:
        strategy: Any player that `match` takes.
        games: By default 10,000 for a plugin, and up to 100,000 for a built-in.
        seed: Decides every card. Without one, one is drawn, and the result has it.
        rules: A preset's name, a TOML file or a `Rules`, for two players.
        options: `workers`, `out`, `overwrite`, `progress`, `time_limit` and `scheduler`.
    """
    rules, seed = load_rules(rules), choose_seed(seed)
    wanted = None if games is None else parse_count(games)
    if rules.players != 2:
        raise InputError(
            f"A review is judged by expert, which is solved for two players, not {rules.players}."
        )
    if rules.target - rules.head_start < FAR_FROM_TARGET:
        raise InputError(
            f"A review judges the deals that begin {FAR_FROM_TARGET} or more from the target, "
            f"and these rules ({rules}) have none."
        )
    with while_loading(options):
        players = enter([strategy, "expert"])
    if players[0].overlook:
        raise InputError("A review judges choices, not counting: enter it without `overlook`.")
    run = Run("review", rules, players, seed, wanted or usual_games(players) // 20)
    return conduct(ReviewResult, run, options)
