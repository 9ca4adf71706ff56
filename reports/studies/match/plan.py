"""Playing a match."""

from typing import Any, Unpack

from ....sim.engine.setup import choose_seed
from ....sim.game.errors import InputError
from ....sim.game.notation import parse_count
from ....sim.game.rule_files import RulesLike, load_rules
from ....sim.game.series import Series
from ....sim.plugins.players import enter
from ....sim.plugins.setups import seats_each
from ....sim.storage.runs import Run
from ...stats.control_variates import BY_PLACE, BY_SIDE
from ..experiment.cells import CELL
from ..experiment.options import ExperimentOptions
from ..experiment.playing import Experiment, cell_setup, experiment_study, loading, run_experiment
from ..shared.budgets import A_MILLION
from ..shared.running import backfill
from .result import MatchResult


def match(
    *players: Any,
    games: int | float | str = A_MILLION,
    seed: int | None = None,
    rules: RulesLike = "standard",
    series: Series | None = None,
    **options: Unpack[ExperimentOptions],
) -> MatchResult:
    """Play full games between some players, one a seat; under `partners`, one a side will do.

    A player is text as on the command line (`"schell"`, `"mine.py:Careful(risk=0.3)"`), an object
    or class with `discard` and `play`, a pair `(discarder, pegger)`, or a `Player`.

    Args:
        players: Who plays, in the order of the seats.
        games: How many, as a number or as `"10M"`; rounded up to whole duplicate groups. With
            `series`, the number of series.
        seed: Decides every card. Without one, one is drawn, and the result has it.
        rules: A preset's name, a TOML file or a `Rules`.
        series: Play series of games, and not single ones.
        options: Where games start, what is counted, and how it is played: see `ExperimentOptions`.

    Returns:
        A `MatchResult`.

    Example:
        >>> from criblab.reports import match
        >>> result = match("schell", "random", games=200, seed=1)
        >>> result.win_rate[0].low > 0.5
        True
    """
    wanted, rules = parse_count(games, "series" if series else "games"), load_rules(rules)
    if series and options.get("scale") is not None:
        raise InputError("A series has a scale of its own: give it as Series(scale=...).")
    seed, copies = choose_seed(seed), seats_each(players, rules)
    with loading(options):
        run = Run("series" if series else "match", rules, enter(players) * copies, seed, wanted)
    cap = None if games is A_MILLION else wanted
    return run_experiment(
        MATCH, run, options, lambda run: [cell_setup(run, run.players)], cap, series
    )


def play(experiment: Experiment) -> None:
    from ....sim.observers.big_hand_tally import BigHandTally
    from ....sim.observers.match_tallies import match_observers

    run, runner, tallies = experiment.run, experiment.runner, {}
    setup = cell_setup(run, run.players)
    self_play = len(set(setup.players)) == 1
    if "luck" in run.settings:
        # In a series the weaker side deals first more often, so there a seat has no plain rate.
        tallies = {BY_SIDE: False} | ({BY_PLACE: True} if self_play or not setup.series else {})
    if "scale" in run.settings:
        tallies[CELL] = self_play
    observers = *match_observers(setup), BigHandTally
    job = experiment.cell("match", setup, run.games, *observers, tallies=tallies, records=3)
    backfill(runner, [job], BigHandTally, "big_hands")
    runner.play(job)


MATCH = SERIES = experiment_study(play, MatchResult)
