"""What is the deal worth?"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

from ....sim.engine.entrants import Entrant
from ....sim.engine.setup import Setup, choose_seed
from ....sim.game.errors import InputError
from ....sim.game.no_effect import tell_no_effect
from ....sim.game.notation import parse_count, whole_number
from ....sim.game.rule_files import RulesLike, load_rules
from ....sim.game.rules import Rules
from ....sim.observers.tally_names import measure_tally
from ....sim.plugins.loading import load_strategy, prepare, registered
from ....sim.plugins.players import enter
from ....sim.running.options import RunOptions, while_loading
from ....sim.storage.runs import Run
from ...stats.paired import WINNERS
from ..shared.budgets import default_games
from ..shared.running import Study, backfill, run_study
from .design import BASELINE, MAIN, ORDERS, DealerDesign
from .first_deal import GIVEN, measures
from .result import DealerResult

if TYPE_CHECKING:
    from ....sim.running.runner import Runner

MOST_CELLS_A_SIDE = 121


def dealer(
    strategy: Any = "schell",
    *,
    games: int | float | str | None = None,
    seed: int | None = None,
    rules: RulesLike = "standard",
    ladder: Sequence[Any] | None = None,
    grid: int | None = None,
    **options: Unpack[RunOptions],
) -> DealerResult:
    """Take the first dealer's advantage apart, with one strategy in every seat.

    Args:
        strategy: Any player that `match` takes.
        games: The games of the main match; 100M give the win rate to ±0.01 percentage points.
            Each side question gets a twentieth as many. By default, from 5M for the quickest
            built-ins down to 200k for a plugin.
        seed: Decides every card. Without one, one is drawn, and the result has it.
        rules: A preset's name, a TOML file or a `Rules`.
        ladder: The other players whose advantage is measured, to show how it moves with skill.
            By default, every built-in; `[]` for none.
        grid: Also simulate the board from every `grid`-th score, with a hundredth of `games` from
            each position. For players who look at the score, the board map is an approximation
            and this is not.
        options: How it is played: see `RunOptions`.

    Returns:
        A `DealerResult`.

    Example:
        >>> from criblab.reports import dealer
        >>> result = dealer("schell", games=200, ladder=[], seed=1)
        >>> list(result.edge_per_deal)
        ['heels', 'pegging', 'hand', 'crib', 'total']
    """
    rules, seed = load_rules(rules), choose_seed(seed)
    wanted = None if games is None else parse_count(games)
    step = None if grid is None else _grid_step(grid, rules)
    rungs = built_ins(rules) if ladder is None else [ladder] if isinstance(ladder, str) else ladder
    with while_loading(options):
        studied, *others = enter([strategy, *rungs])
        if ladder is None:
            others = [player for player in others if player.name != studied.name]
        elif studied in others:
            tell_no_effect(f"{studied.name} on the ladder", "it is the player being studied")
        players = _distinct(studied, others)
        for player in players:
            Setup(rules, (player,) * rules.players, seed)
            prepare(player.name, player.strategy(), rules)
    planned = wanted or _default_games(players, rules)
    run = Run("dealer", rules, players, seed, planned, {"grid": step})
    return run_study(DEALER, run, options, cap=wanted)


def _default_games(players: list[Entrant], rules: Rules) -> int:
    """A plugin on the ladder plays a tenth of the games. More seats or holes take longer."""
    games = min(default_games(players[:1]), 10 * default_games(players))
    return games // (1 if rules.players == 2 else 2) // -(-rules.target // 121)


def built_ins(rules: Rules) -> list[str]:
    """Those that can play these rules."""
    names = []
    for name, point in registered().items():
        if point.module.startswith("criblab."):
            with suppress(InputError):
                prepare(name, load_strategy(name), rules)
                names.append(name)
    return names


def _distinct(studied: Entrant, ladder: list[Entrant]) -> list[Entrant]:
    players = [studied, *(player for player in ladder if player != studied)]
    names = [player.name for player in players]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"The ladder has {name} twice: each player needs a name of its own.")
    return players


def _grid_step(step: int, rules: Rules) -> int:
    if rules.sides > 2:
        raise InputError(f"A grid of positions is for two sides, and {rules} has {rules.sides}.")
    finest = -(-rules.target // MOST_CELLS_A_SIDE)
    return whole_number(step, "The grid's step", finest, rules.target)


def play(runner: Runner) -> None:
    from ....sim.observers.match_tallies import GameTally
    from ....sim.running.runner import Job
    from ..measures.tallies import MeasureTally
    from ..shared.jackknife_tallies import EndTally
    from ..shared.paired_tallies import WinnerTally
    from .tallies import AdaptationTally, CribTally, PointTally, RaceTally

    design, paired = DealerDesign(runner.run), (BASELINE, *ORDERS)
    winners = partial(WinnerTally, by_place=True)
    first_deal = partial(MeasureTally, measures=measures(design.rules))
    extras = {MAIN: [GameTally], "against": [GameTally], "check": [AdaptationTally]}
    extras |= {kind: [PointTally] for kind in (BASELINE, "leads", "skill")}
    sampled = [PointTally, RaceTally] if design.mapped else [PointTally]
    jobs = []
    for name, setup in design.setups():
        observers = [EndTally, *extras.get(name.partition("/")[0], ())]
        observers += sampled if name == design.sample else []
        observers += [CribTally] if name == BASELINE and design.rules.players == 2 else []
        observers += [first_deal] if name == BASELINE else []
        observers += [winners] if name in paired else []
        # A few whole games of each player are enough to notice that it has changed.
        records = 3 if name.startswith((MAIN, "skill/")) else 0
        jobs.append(Job(name, setup, design.games(name), observers, records))
    backfill(runner, jobs, winners, WINNERS)
    backfill(runner, jobs, AdaptationTally, "adapted")
    backfill(runner, jobs, CribTally, "cribs")
    backfill(runner, jobs, first_deal, measure_tally(GIVEN[0]))
    runner.play(*jobs)


DEALER = Study(play, DealerResult, "rate")
