"""Why does one player beat another?"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack, cast

import numpy as np

from ....sim.engine.entrants import Entrant
from ....sim.engine.setup import Setup, choose_seed
from ....sim.game.errors import InputError
from ....sim.game.notation import parse_count
from ....sim.game.rule_files import RulesLike
from ....sim.game.rules import Rules
from ....sim.observers.tally_names import FAR_FROM_TARGET
from ....sim.plugins.players import enter
from ....sim.running.options import RunOptions, while_loading
from ....sim.storage.row_files import drop_after
from ....sim.storage.runs import Json, Run
from ...stats.confidence import Level
from ..experiment.options import StartOptions
from ..experiment.playing import cell_setup, refuse_fixed_deal, start_settings
from ..shared.budgets import FAST_GAMES, games_by_form, slowness
from ..shared.entrants import two_sided
from ..shared.running import Study, backfill, run_study
from .habits import PARTS_A_POINT, Mistake
from .result import ReviewResult
from .statistics import KEPT_GAMES, ROWS, ReviewStatistics

if TYPE_CHECKING:
    from ....sim.running.runner import Runner
    from .disagreements import Disagreements


class _Options(StartOptions, RunOptions, total=False):
    pass


def review(
    strategy: Any,
    *,
    against: Any = None,
    games: int | float | str | None = None,
    seed: int | None = None,
    rules: RulesLike = "standard",
    **options: Unpack[_Options],
) -> ReviewResult:
    """Play two players, and price each choice on which they differ in wins and in points.

    Args:
        strategy: Any player that `match` takes.
        against: Another. Without one it is `expert`, every game has fresh cards, and the result
            puts points before wins.
        games: By default up to 300,000, or 10,000 with a plugin that is not compiled.
        seed: Decides every card. Without one, one is drawn, and the result has it.
        rules: A preset's name, a TOML file or a `Rules`, for two sides.
        options: `RunOptions`, and those of `ExperimentOptions` that say how games begin.

    Returns:
        A `ReviewResult`.

    Example:
        >>> from criblab.reports import review
        >>> result = review("schell", against="greedy", games=2000, seed=1)
        >>> result.edge_by_decision["discarding"].low > 0
        True
    """
    rules, wanted = two_sided(rules, "review"), None if games is None else parse_count(games)
    refuse_fixed_deal(options, "review")
    if against is None:
        options["duplicate"] = False
    how = cast(
        RunOptions, {k: v for k, v in options.items() if k not in StartOptions.__annotations__}
    )
    with while_loading(how):
        players = enter([strategy, "expert" if against is None else against])
        run = Run("review", rules, players, choose_seed(seed), 0)
        run.settings |= start_settings(run, options) | review_settings(players, rules)
    scores = start.scores if (start := cell_setup(run, players).start) else [rules.head_start]
    run.settings["in_wins"] = against is not None or rules.target - max(scores) < FAR_FROM_TARGET
    run.games = wanted or run.settings["usual_games"]
    return run_study(REVIEW, run, how, cap=wanted)


def review_settings(players: Sequence[Entrant], rules: Rules) -> Json:
    """Which of two players is the judge, which is the second unless that is the slower."""
    if any(player.overlook for player in players):
        raise InputError("A review prices choices, not counting: leave out `overlook`.")
    slow = [slowness(player, rules) for player in players]
    judge = int(slow[1] <= slow[0])
    # The judge plays several deals for each real one, so its speed counts most.
    is_fast = games_by_form([players[judge]], rules) == FAST_GAMES
    games = 10_000 if any(slow) else 300_000 if is_fast else 100_000
    return {"in_wins": True, "judge": judge, "slowness": slow[judge], "usual_games": games}


def play(runner: Runner) -> None:
    run = runner.run
    setup = cell_setup(run, run.players)
    if "setup" not in run.settings:  # In formats 1 and 2, every game had fresh cards.
        setup = replace(setup, duplicate=False)
    run.state |= play_review(runner, "match", setup, run.games, run.settings)


def play_review(runner: Runner, name: str, setup: Setup, games: int, settings: Json) -> Json:
    """Play the part `name` of a run, and return what is then found in its disagreements."""
    from ....sim.running.chunks import BATCH
    from ....sim.running.runner import Job
    from .disagreements import Disagreements
    from .pricing import BOARD_DEALS, ReviewTally, board_map
    from .situations import measure, seek

    run, judge, limit = runner.run, settings.get("judge", 1), runner.options.get("time_limit")
    [begun] = runner.play(Job(name, setup, 0))  # A faulty plugin is to fail in its games first.
    in_python = begun.setup.without_compiling
    deals = BOARD_DEALS[slow := settings.get("slowness", 0)]
    board = board_map(setup.players[judge], setup.rules, run.revision, deals, limit, in_python)
    observer = partial(ReviewTally, judge=judge, slow=slow > 0, board=board)
    job = Job(name, setup, games, [observer], at_once=BATCH // 2)
    if runner.folder and run.manifest:
        priced = [part for part in run.parts.values() if "edge" in part.tallies]
        drop_after(runner.folder, ROWS, sum(part.played for part in priced))
    backfill(runner, [job], observer, "edge")
    [part] = runner.play(job)

    stats = ReviewStatistics(replace(run, parts={"match": part}), Level(run.level))
    read = partial(Disagreements.read, setup.rules, stats.row_files())
    sought, end = seek(read(), kept := min(part.played, KEPT_GAMES), setup.group)
    return {
        "situations": measure(sought, read(), end, setup.group),
        "measured_games": kept - end,
        "examples": _examples(read(), [*stats.habits, *stats.mistakes]),
    }


def _examples(files: Iterable[Disagreements], groups: Sequence[Mistake]) -> Json:
    """For each habit and mistake, its first case that cost no less than its mean."""
    wanted, examples = {one.key: one for one in groups}, {}
    for found in files if wanted else ():
        found = found.only(found.in_order(found.far_from_target))
        for key, one in list(wanted.items()):
            alike = (found.habit if one.role == "both" else found.mistake) == one.kind
            typical = alike & (-found.points >= int(PARTS_A_POINT * one.each))
            if len(rows := np.flatnonzero(typical)):
                examples[key] = found.example(rows[0], first_is_better=False)
                del wanted[key]
        if not wanted:
            break
    return dict(sorted(examples.items()))


REVIEW = Study(play, ReviewResult, lambda run: "rate" if run.settings.get("in_wins") else "points")
