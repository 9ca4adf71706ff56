"""Is mine better, and by how much? Playing two strategies until the answer is known."""

from dataclasses import replace
from numbers import Real
from typing import Any, Unpack

from ....sim.engine.entrants import Entrant
from ....sim.engine.setup import Setup, choose_seed
from ....sim.engine.time_limits import time_limit
from ....sim.game.errors import InputError, PluginError
from ....sim.game.names import numbered
from ....sim.game.no_effect import tell_no_effect
from ....sim.game.notation import parse_count
from ....sim.game.rule_files import RulesLike
from ....sim.plugins.players import enter, enter_halves
from ....sim.storage.runs import Run
from ...stats import sequential
from ...stats.confidence import Level
from ...stats.precision import games_needed, reach
from ..experiment.options import ExperimentOptions
from ..experiment.playing import (
    Experiment,
    cell_setup,
    experiment_study,
    loading,
    refuse_fixed_deal,
    run_experiment,
)
from ..review.plan import play_review, review_settings
from ..shared.budgets import A_MILLION, SLOW_GAMES, games_by_form
from ..shared.entrants import pool_of, two_sided
from ..shared.precision import Forecast, Precision
from .result import CompareResult
from .statistics import HALVES, CompareStatistics, pairings

# How precise the answer is made unless `within` is given, and the same for a plain Python player.
AIM, SLOW_AIM = 0.005, 0.02


def compare(
    a: Any,
    b: Any,
    *,
    against: Any = None,
    margin: float = 0.005,
    games: int | float | str = A_MILLION,
    min_games: int | float | str | None = None,
    split: bool = True,
    review: bool = False,
    seed: int | None = None,
    rules: RulesLike = "standard",
    **options: Unpack[ExperimentOptions],
) -> CompareResult:
    """Play until `a` is better than `b`, worse or equivalent, and it is known by how much.

    That is to half a percentage point, or to two if a player is plain Python. Between equals, a
    winner is named no more often than a confidence interval misses.

    Args:
        a: The player in question: any that `match` takes.
        b: The player that it is measured against.
        against: A third player, or a list for a pool. Both meet it on the same cards, and the
            verdict rests on the difference between their results.
        margin: They are equivalent if the win rate is this near one half, or that difference this
            near zero: 0.005 is half a percentage point.
        games: The most to play in each match. With `within`, play goes on until the answer is that
            precise, and only a number given here caps that.
        min_games: Play at least this many.
        split: Also play each half of `a` against `b`, to tell discarding from pegging. This
            takes two more matches.
        review: Also `review` `a` against `b`, in at most `games` games, and add it to the report.
        seed: Decides every card. Without one, one is drawn, and the result has it.
        rules: A preset's name, a TOML file or a `Rules`, with two sides.
        options: See `ExperimentOptions`. A comparison is always adjusted for luck. With `scale`,
            the verdict is on game points.

    Returns:
        A `CompareResult`.

    Example:
        >>> from criblab.reports import compare
        >>> result = compare("schell", "random", games=400, seed=1)
        >>> result.verdict
        'better'
    """
    rules, seed, most = two_sided(rules, "comparison"), choose_seed(seed), parse_count(games)
    refuse_fixed_deal(options, "comparison")
    if not (isinstance(margin, Real) and 0 <= float(margin) < 0.5):
        raise InputError(
            f"The margin must be from 0 to below 0.5, such as 0.005 for 0.5%, not {margin!r}."
        )
    least = 0 if min_games is None else parse_count(min_games)
    if least > most:
        raise InputError(f"At least {least:,} games cannot be played within a limit of {most:,}.")
    if 0 < least <= (first := 2 * sequential.FIRST_LOOK):
        tell_no_effect("--min-games", f"no verdict comes before {first} games anyway")
    with loading(options):
        # An opponent is a player apart even if it is `b`, so that every match has both seatings.
        pool = [] if against is None else pool_of(against)
        players = [
            *enter([a, b]),
            *(replace(enter([p])[0], original=k) for k, p in enumerate(pool, 3)),
        ]
        aim = AIM if games_by_form(players, rules) > SLOW_GAMES else SLOW_AIM
        reviewed = {"review": review_settings(players[:2], rules)} if review else {}
    names = [
        name for some in (players[:2], players[2:]) for name in numbered([p.name for p in some])
    ]
    players = [replace(player, name=name) for player, name in zip(players, names, strict=True)]
    settings = {"margin": float(margin), "min_games": least, "split": bool(split), "aim": aim}
    run = Run("compare", rules, players, seed, most, settings | reviewed)
    options["adjust"] = options.get("adjust") or True
    cap = None if games is A_MILLION else most
    return run_experiment(COMPARE, run, options, lambda run: _cells(run).values(), cap)


def _cells(run: Run) -> dict[str, Setup]:
    return {name: cell_setup(run, pair) for name, pair in pairings(run).items()}


def play(experiment: Experiment) -> None:
    """Play until the stopping rule is met, and then each half of the first player."""
    from ....sim.observers.match_tallies import DealTally

    run, runner = experiment.run, experiment.runner
    jobs = [
        experiment.cell(name, setup, 0, *[DealTally] * (name == "match"), records=3)
        for name, setup in _cells(run).items()
    ]
    asked, path = Precision.of(run), run.state.setdefault("path", [])
    group = jobs[-1].setup.group
    limit = jobs[-1].setup.whole_groups(asked.most_games if asked else run.games)
    forecast = asked and Forecast(runner, asked)
    if asked and run.state.get("stopped"):  # The precision may be new.
        run.state["stopped"] = _reach(run, asked.level) <= asked.within
    for look, groups in enumerate(sequential.looks()):
        games = min(groups * group, limit)
        # Asked for even after the stop, so that a resumed run's players are checked.
        experiment.play([replace(job, games=games) for job in jobs])
        if groups * group > limit:
            break  # not a look of the path, which a run with a higher limit must share
        if look == len(path):
            stats = CompareStatistics(run, Level(run.level))
            path = [*path, [games, list(stats.edge(adjusted=False)), list(stats.edge())]]
            run.state = run.state | {"path": path, "stopped": _is_answered(stats, asked)}
        if asked and forecast and look == len(path) - 1:
            _expect(forecast, run, asked)
        if run.state.get("stopped"):
            break
    if asked and forecast:
        _expect(forecast, run, asked)
        forecast.tell()
    if run.settings["split"] and "unsplit" not in run.state:
        _play_halves(experiment)
    if how := run.settings.get("review"):
        games = min(how["usual_games"], run.games)
        run.state["review"] = play_review(runner, "review", _cells(run)["match"], games, how)


def _reach(run: Run, level: float) -> float:
    return reach([CompareStatistics(run, Level(level)).edge()])


def _is_answered(stats: CompareStatistics, asked: Precision | None) -> bool:
    run, decided = stats.run, stats.verdict != "undecided"
    if stats.games < run.settings["min_games"]:
        return False
    if not asked:
        return decided and reach([stats.edge()]) <= stats.aim
    # With no cap, a verdict is waited for only as long as it usually is.
    waited = not asked.cap and stats.games >= run.games
    return (decided or waited) and _reach(run, asked.level) <= asked.within


def _expect(forecast: Forecast, run: Run, asked: Precision) -> None:
    """A confidence sequence shrinks more slowly than the square root of the games."""
    part, level = run.parts["match"], Level(asked.level)
    needed = games_needed(part.played, _reach(run, level), asked.within)
    then, now = (
        sequential.standard_errors(games / part.setup.group, level)
        for games in (needed, part.played)
    )
    needed = max(needed * (then / now) ** 2, part.played, run.settings["min_games"])
    names = [*pairings(run), *(HALVES if run.settings["split"] else ())]
    forecast.expect(needed, dict.fromkeys(names, min(needed, asked.most_games)))


def _play_halves(experiment: Experiment) -> None:
    """A player whose pegging needs its own discard's notes cannot be split, which is no fault."""
    from ....sim.running.preflight import IrreproduciblePlugin

    run = experiment.run
    (a, b, *_), games = run.players, run.parts["match"].played
    with time_limit(experiment.runner.options.get("time_limit")):
        halves = zip(HALVES, (_mixed(a, b, like=b), _mixed(b, a, like=b)), strict=True)
    jobs = [
        experiment.cell(name, cell_setup(run, [half, b]), games, observed=False, records=1)
        for name, half in halves
    ]
    try:
        experiment.play(jobs)
    except (PluginError, IrreproduciblePlugin) as error:
        run.state["unsplit"] = str(error).splitlines()[0]
        run.parts = {name: run.parts[name] for name in pairings(run)}


def _mixed(discarder: Entrant, pegger: Entrant, like: Entrant) -> Entrant:
    """One's throws with the other's pegging, and the muggins rates of `like`."""
    mixed = enter_halves(discarder, pegger)
    name = mixed.spec or f"{discarder.name}+{pegger.name}"
    return replace(mixed, name=name, original=2, overlook=like.overlook, notice=like.notice)


COMPARE = experiment_study(play, CompareResult, stops_itself=True)
