"""Where does a strategy leak points?"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Unpack

from ....sim.engine.setup import Setup, choose_seed
from ....sim.game.errors import InputError
from ....sim.game.notation import parse_count
from ....sim.game.rule_files import RulesLike, load_rules
from ....sim.observers.tally_names import FAR_FROM_TARGET
from ....sim.plugins.players import enter
from ....sim.running.options import RunOptions, while_loading
from ....sim.storage.runs import Run
from ...stats.confidence import Level
from ..shared.budgets import default_games
from ..shared.running import Study, backfill, run_study
from .result import ReviewResult
from .statistics import ReviewStatistics

if TYPE_CHECKING:
    from ....sim.running.runner import Runner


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
        options: How it is played: see `RunOptions`.

    Returns:
        A `ReviewResult`.

    Example:
        >>> from criblab.reports import review
        >>> result = review("greedy", games=200, seed=1)
        >>> result.points_lost["discarding"]["both"].low > 0
        True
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
    run = Run("review", rules, players, seed, wanted or default_games(players) // 20)
    return run_study(REVIEW, run, options, cap=wanted)


def play(runner: Runner) -> None:
    """Play the match against the judge, and then search it for examples."""
    from ....sim.running.chunks import SMALL_BATCH
    from ....sim.running.runner import Job
    from .examples import find_examples
    from .tallies import LossTally

    run = runner.run
    setup = Setup(run.rules, tuple(run.players), run.seed, duplicate=False)
    job = Job("match", setup, run.games, (LossTally,), at_once=SMALL_BATCH)
    backfill(runner, [job], LossTally, "habits")
    [part] = runner.play(job)
    stats, limit = ReviewStatistics(run, Level(run.level)), runner.options.get("time_limit")
    run.state["examples"] = find_examples(
        setup, part, [*stats.clear_habits, *stats.mistakes], limit
    )


REVIEW = Study(play, ReviewResult, "points")
