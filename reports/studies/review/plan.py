"""Why does one player beat another?"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from ....sim.engine.setup import Setup
from ....sim.game.cards import Card
from ....sim.game.errors import InputError
from ....sim.game.notation import Cards, parse_count
from ....sim.game.rule_files import RulesLike
from ....sim.observers.tally_names import FAR_FROM_TARGET
from ....sim.plugins.setups import make_setup
from ....sim.running.options import RunOptions, while_loading
from ....sim.storage.reading import settings_reader
from ....sim.storage.row_files import drop_after
from ....sim.storage.runs import Json, Run
from ....sim.storage.writing import options_json
from ...stats.confidence import Level
from ..shared.budgets import A_MILLION, default_games
from ..shared.entrants import two_sided
from ..shared.running import Study, backfill, run_study
from .habits import PARTS_A_POINT, Mistake
from .result import ReviewResult
from .statistics import KEPT_GAMES, ROWS, ReviewStatistics, row_files

if TYPE_CHECKING:
    from ....sim.running.runner import Runner
    from .disagreements import Disagreements


def review(
    strategy: Any,
    *,
    against: Any = None,
    games: int | float | str | None = None,
    seed: int | None = None,
    rules: RulesLike = "standard",
    duplicate: bool = True,
    first_deal: str = "rotate",
    start: str | None = None,
    hands: Cards | Sequence[Cards] = (),
    kept: Cards | Sequence[Cards] = (),
    thrown: Cards | Sequence[Cards] = (),
    starter: Card | str | None = None,
    played: Cards = "",
    **options: Unpack[RunOptions],
) -> ReviewResult:
    """Play two players, and price each choice on which they differ in wins and in points.

    Args:
        strategy: Any player that `match` takes.
        against: Another. Without one it is `expert`, and the result puts points before wins.
        games: By default 10,000 with a plugin, and up to 300,000 between built-in players.
        seed: Decides every card. Without one, one is drawn, and the result has it.
        rules: A preset's name, a TOML file or a `Rules`, for two sides.
        duplicate: As in `match`. Without `against`, every game has fresh cards.
        first_deal: `"rotate"` or `"cut"`.
        start: A position such as `"100-91*"`. Each player takes each role in turn.
        hands: As in `match`.
        kept: As in `match`.
        thrown: As in `match`.
        starter: As in `match`.
        played: As in `match`.
        options: How it is played: see `RunOptions`.

    Returns:
        A `ReviewResult`.

    Example:
        >>> from criblab.reports import review
        >>> result = review("schell", against="greedy", games=2000, seed=1)
        >>> result.edge_by_decision["discarding"].low > 0
        True
    """
    rules = two_sided(rules, "review")
    wanted = None if games is None else parse_count(games)
    cards = {"hands": hands, "kept": kept, "thrown": thrown, "starter": starter, "played": played}
    players = strategy, "expert" if against is None else against
    with while_loading(options):
        setup = make_setup(
            players,
            seed=seed,
            rules=rules,
            duplicate=duplicate and against is not None,
            first_deal=first_deal,
            start=start,
            **cards,
        )
        settings = review_settings(setup)
    scores = setup.start.scores if setup.start else [rules.head_start]
    settings["in_wins"] = against is not None or rules.target - max(scores) < FAR_FROM_TARGET
    games = wanted or default_review_games(setup)
    run = Run("review", rules, list(setup.players[:2]), setup.seed, games, settings)
    return run_study(REVIEW, run, options, cap=wanted)


def default_review_games(setup: Setup) -> int:
    """The judge plays several deals for each real one, so its speed counts most."""
    if not all(one.built_in for one in setup.players):
        return 10_000
    return 300_000 if default_games(setup.players[1:]) > A_MILLION else 100_000


def review_settings(setup: Setup) -> Json:
    """How games begin, and which player is the judge: the second, unless it is the slower."""
    from ....sim.plugins.loading import prepare
    from .pricing import slowness

    if setup.overlooks:
        raise InputError("A review prices choices, not counting: leave out `overlook`.")
    if setup.first_deal == "fixed":
        raise InputError(
            "A review needs each player to take each seat, so the first deal cannot be fixed."
        )
    for player in setup.players:
        prepare(player.name, player.strategy(), setup.rules)
    slow = [slowness(player, setup.rules) for player in setup.players[:2]]
    judge = int(slow[1] <= slow[0])
    return {"setup": options_json(setup), "judge": judge, "slowness": slow[judge]}


def play(runner: Runner) -> None:
    run = runner.run
    # Formats 1 and 2 have no settings, and dealt every game afresh.
    begun = run.settings.get("setup") or options_json(run.parts["match"].setup)
    players = run.players * (run.rules.players // 2)
    setup = settings_reader(run).setup(run.rules, players, run.seed, begun)
    run.state |= play_review(runner, "match", setup, run.games, run.settings)


def play_review(runner: Runner, name: str, setup: Setup, games: int, settings: Json) -> Json:
    """Play the part `name` of a run, and return what is then found in its disagreements."""
    from ....sim.running.chunks import BATCH
    from ....sim.running.runner import Job
    from .disagreements import Disagreements
    from .pricing import BOARD_DEALS, ReviewTally, board_map
    from .situations import measure, seek

    run, judge, limit = runner.run, settings.get("judge", 1), runner.options.get("time_limit")
    runner.play(Job(name, setup, 0))  # A faulty plugin is to fail in its own games first.
    deals = BOARD_DEALS[slowness := settings.get("slowness", 0)]
    board = board_map(setup.players[judge], setup.rules, run.revision, deals, limit)
    observer = partial(ReviewTally, judge=judge, slow=slowness > 0, board=board)
    job = Job(name, setup, games, [observer], at_once=BATCH // 2)
    if runner.folder and any(part.played for part in run.parts.values()):
        priced = (
            part.played
            for key, part in run.parts.items()
            if key.endswith(name) and "edge" in part.tallies
        )
        drop_after(runner.folder, ROWS, sum(priced))
    backfill(runner, [job], observer, "edge")
    [part] = runner.play(job)

    read = partial(Disagreements.read, setup.rules, row_files(run, name))
    stats = ReviewStatistics(run, Level(run.level))
    sought, end = seek(read(), kept := min(part.played, KEPT_GAMES), setup.group)
    return {
        "situations": measure(sought, (one.only(one.game >= end) for one in read()), setup.group),
        "measured_games": kept - end,
        "examples": _examples(read(), [*stats.habits, *stats.mistakes]),
    }


def _examples(files: Iterable[Disagreements], groups: Sequence[Mistake]) -> Json:
    """For each habit and mistake, its first case that cost no less than its mean."""
    wanted, examples = {one.key: one for one in groups}, {}
    for found in files if wanted else ():
        order = found.in_order()
        found = found.only(order[found.far_from_target[order]])
        for key, one in list(wanted.items()):
            alike = (found.habit if one.role == "both" else found.mistake) == one.kind
            if len(
                rows := np.flatnonzero(alike & (-found.points >= int(PARTS_A_POINT * one.each)))
            ):
                examples[key] = found.example(rows[0], first_is_better=False)
                del wanted[key]
        if not wanted:
            break
    return dict(sorted(examples.items()))


REVIEW = Study(play, ReviewResult, lambda run: "rate" if run.settings.get("in_wins") else "points")
