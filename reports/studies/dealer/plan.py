"""What is the deal worth?"""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Unpack

from ....sim.engine.entrants import Entrant
from ....sim.engine.setup import Setup, choose_seed
from ....sim.engine.strategy import BatchStrategy
from ....sim.game.errors import InputError
from ....sim.game.no_effect import tell_no_effect
from ....sim.game.notation import parse_count, whole_number
from ....sim.game.rule_files import RulesLike, load_rules
from ....sim.game.rules import Rules
from ....sim.plugins.loading import load_strategy, prepare, registered
from ....sim.plugins.players import enter
from ....sim.storage.runs import Run
from ..experiment.cells import CELL, WINNERS
from ..experiment.options import ExperimentOptions, StartOptions
from ..experiment.playing import Experiment, experiment_study, loading, run_experiment
from ..shared.budgets import default_games
from ..shared.running import backfill
from .design import BASELINE, MAIN, ORDERS, SHORT_TARGETS, DealerDesign
from .result import DealerResult

MOST_CELLS_A_SIDE = 121


def dealer(
    strategy: Any = "schell",
    *,
    games: int | float | str | None = None,
    seed: int | None = None,
    rules: RulesLike = "standard",
    ladder: Sequence[Any] | None = None,
    grid: int | None = None,
    **options: Unpack[ExperimentOptions],
) -> DealerResult:
    """Take the first dealer's advantage apart, with one strategy in every seat.

    Args:
        strategy: Any player that `match` takes.
        games: The games of the main match; 100M give the win rate to ±0.01 percentage points.
            A side question gets up to a twentieth as many. By default, from 5M for the quickest
            built-ins down to 200k for a plugin.
        seed: Decides every card. Without one, one is drawn, and the result has it.
        rules: A preset's name, a TOML file or a `Rules`.
        ladder: The other players whose advantage is measured, to show how it moves with skill.
            By default, every built-in; `[]` for none.
        grid: Also simulate the board from every `grid`-th score, with a hundredth of `games` from
            each position. For players who look at the score, the board map is an approximation
            and this is not.
        options: See `ExperimentOptions`, which apply to the main match. Its games begin as usual.

    Returns:
        A `DealerResult`.

    Example:
        >>> from criblab.reports import dealer
        >>> result = dealer("schell", games=200, ladder=[], seed=1)
        >>> list(result.edge_per_deal)
        ['heels', 'pegging', 'hand', 'crib', 'total']
    """
    usual = {"duplicate": True, "first_deal": "rotate"}
    if any(
        options.get(k) not in (usual.get(k), None, "", ()) for k in StartOptions.__annotations__
    ):
        raise InputError(
            "The dealer study is of whole games, with one strategy in every seat, so it takes no "
            "starting point or seating. For one position, use `criblab match A A --start`."
        )
    rules, seed = load_rules(rules), choose_seed(seed)
    wanted = None if games is None else parse_count(games)
    step = None if grid is None else _grid_step(grid, rules)
    rungs = built_ins(rules) if ladder is None else [ladder] if isinstance(ladder, str) else ladder
    with loading(options):
        studied, *others = enter([strategy, *rungs])
        if ladder is None:
            others = [player for player in others if player.name != studied.name]
        elif studied in others:
            tell_no_effect(f"{studied.name} on the ladder", "it is the player being studied")
        players = _distinct(studied, others)
        forms = [rules.replace(head_start=0, target=t) for t in SHORT_TARGETS if t < rules.target]
        short = [form.target for form in forms if all(_plays(p.strategy(), form) for p in players)]
    planned = wanted or _default_games(players, rules)
    adjust = bool(options.get("adjust") or options.get("reference"))
    settings = {"grid": step, "short_targets": short, "adjust": adjust}
    run = Run("dealer", rules, players, seed, planned, settings)
    options["adjust"] = options.get("adjust") or True  # The figures by skill always are.
    return run_experiment(DEALER, run, options, _skill_cells, wanted)


def _skill_cells(run: Run) -> list[Setup]:
    return [setup for _, setup in DealerDesign(run).skill_setups()]


def _default_games(players: list[Entrant], rules: Rules) -> int:
    """A plugin on the ladder plays a tenth of the games. More seats or holes take longer."""
    games = min(default_games(players[:1]), 10 * default_games(players))
    return games // (1 if rules.players == 2 else 2) // -(-rules.target // 121)


def _plays(strategy: BatchStrategy, rules: Rules) -> bool:
    with suppress(InputError):
        prepare("", strategy, rules)
        return True
    return False


def built_ins(rules: Rules) -> list[str]:
    """Those that can play these rules."""
    ours = [name for name, point in registered().items() if point.module.startswith("criblab.")]
    return [name for name in ours if _plays(load_strategy(name), rules)]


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


def play(experiment: Experiment) -> None:
    from ....sim.observers.match_tallies import GameTally
    from ..experiment.tallies import WinnerTally
    from ..shared.jackknife_tallies import EndTally
    from .tallies import AdaptationTally, CribTally, FirstDealTally, PointTally, RaceTally

    run, runner = experiment.run, experiment.runner
    design, winners, jobs = DealerDesign(run), partial(WinnerTally, by_place=True), []
    extras: dict[str, list[Any]] = {
        MAIN: [GameTally, FirstDealTally],
        BASELINE: [PointTally, winners, *([CribTally] if run.rules.players == 2 else [])],
        "leads": [PointTally, winners],
        "shows_first": [winners],
        "check": [AdaptationTally],
        "skill": [PointTally],
        "against": [GameTally],
        "classes": [GameTally],
    }
    adjusted = ["skill", *([MAIN] if run.settings.get("adjust") else [])]
    cells = [*adjusted, BASELINE, *ORDERS, *([MAIN] if "scale" in run.settings else [])]
    for name, setup in design.setups():
        observers = [EndTally, *extras.get(kind := name.partition("/")[0], ())]
        if name == design.sample:
            observers += [PointTally, RaceTally] if design.mapped else [PointTally]
        job = experiment.cell(
            name,
            setup,
            design.games(name),
            *observers,
            tallies={CELL: True} if kind in cells else {},
            adjusted=kind in adjusted,
            observed=name == MAIN,
            records=3 if kind in (MAIN, "skill") else 0,  # enough to notice that a player changed
        )
        jobs.append(job)
    backfill(runner, jobs, winners, WINNERS)
    backfill(runner, jobs, AdaptationTally, "adapted")
    backfill(runner, jobs, CribTally, "cribs")
    backfill(runner, jobs, FirstDealTally, "first_deal")
    experiment.play(jobs)


DEALER = experiment_study(play, DealerResult)
