"""Is mine better? Playing two strategies until the answer is known."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from numbers import Real
from typing import TYPE_CHECKING, Any, Unpack

from ....sim.engine.entrants import Entrant
from ....sim.engine.setup import choose_seed
from ....sim.engine.time_limits import time_limit
from ....sim.game.errors import InputError, PluginError
from ....sim.game.names import numbered
from ....sim.game.no_effect import tell_no_effect
from ....sim.game.notation import parse_count
from ....sim.game.rule_files import RulesLike
from ....sim.plugins.players import enter, enter_halves
from ....sim.running.options import RunOptions, check_options, while_loading
from ....sim.storage.runs import Run
from ...stats import sequential
from ...stats.confidence import Level
from ...stats.precision import games_needed, reach
from ..shared.budgets import A_MILLION
from ..shared.entrants import pairing, two_sided
from ..shared.luck.references import References, luck_settings, stored_references
from ..shared.precision import Forecast, Precision
from ..shared.running import Study, run_study
from .result import CompareResult
from .statistics import CompareStatistics

if TYPE_CHECKING:
    from ....sim.running.runner import Runner

HALVES = "discarding", "pegging"


def compare(
    a: Any,
    b: Any,
    *,
    margin: float = 0.005,
    games: int | float | str = A_MILLION,
    min_games: int | float | str | None = None,
    split: bool = True,
    seed: int | None = None,
    rules: RulesLike = "standard",
    reference: str | None = None,
    **options: Unpack[RunOptions],
) -> CompareResult:
    """Play `a` against `b` until it is better, worse or equivalent, or the games run out.

    Between equals, a winner is named no more often than a confidence interval misses.

    Args:
        a: The player in question: any that `match` takes.
        b: The player that it is measured against.
        margin: They are equivalent if the win rate is this near one half: 0.005 is half a
            percentage point.
        games: The most to play before answering "undecided". With `within`, play goes on until
            the luck-adjusted win rate is that precise too, and only a number given here caps that.
        min_games: Play at least this many, to measure the edge more finely than the verdict needs.
        split: Also play each half of `a` against `b`, to tell discarding from pegging. This
            takes three times the games.
        seed: Decides every card. Without one, one is drawn, and the result has it.
        rules: A preset's name, a TOML file or a `Rules`, with two sides.
        reference: As for `match`. A comparison is always adjusted for luck.
        options: How it is played: see `RunOptions`.

    Returns:
        A `CompareResult`.

    Example:
        >>> from criblab.reports import compare
        >>> result = compare("schell", "random", games=400, seed=1)
        >>> result.verdict
        'better'
    """
    check_options(options)
    rules, seed, most = two_sided(rules, "comparison"), choose_seed(seed), parse_count(games)
    if not (isinstance(margin, Real) and 0 <= float(margin) < 0.5):
        raise InputError(
            f"The margin must be from 0 to below 0.5, such as 0.005 for 0.5%, not {margin!r}."
        )
    least = 0 if min_games is None else parse_count(min_games)
    cap = None if games is A_MILLION else most
    if least > most:
        raise InputError(f"At least {least:,} games cannot be played within a limit of {most:,}.")
    if 0 < least <= (first := 2 * sequential.FIRST_LOOK):
        tell_no_effect("--min-games", f"no verdict comes before {first} games anyway")
    with while_loading(options):
        players = enter([a, b])
        luck = luck_settings(players, [rules], True, reference)
    names = numbered([player.name for player in players])
    players = [replace(player, name=name) for player, name in zip(players, names, strict=True)]
    settings = {"margin": float(margin), "min_games": least, "split": bool(split)}
    run = Run("compare", rules, players, seed, most, settings | luck)
    return run_study(COMPARE, run, options, cap=cap)


def play(runner: Runner) -> None:
    """Play the two until the stopping rule is met, and then each half of the first."""
    from ....sim.observers.match_tallies import DealTally
    from ....sim.running.runner import Job
    from ..shared.luck.tallies import luck_observers

    run = runner.run
    setup = pairing(run.rules, run.seed, *run.players)
    observers = [*luck_observers(run, setup, ["games"]), DealTally]
    asked, path = Precision.of(run), run.state.setdefault("path", [])
    limit = setup.whole_groups(asked.most_games if asked else run.games)
    forecast = asked and Forecast(runner, asked)
    if asked and run.state.get("stopped"):  # The precision may be new.
        run.state["stopped"] = _is_precise(run, asked)
    for look, groups in enumerate(sequential.looks()):
        games = min(groups * setup.group, limit)
        # Asked for even after the stop, so that a resumed run's players are checked.
        runner.play(Job("match", setup, games, observers))
        if groups * setup.group > limit:
            break  # not a look of the path, which a run with a higher limit must share
        if look == len(path):
            stats = CompareStatistics(run, Level(run.level))
            rates = [list(stats.win_rate), list(stats.adjusted_win_rate)]
            answered = stats.verdict != "undecided"
            if asked:  # With no cap, a verdict is waited for only as long as it usually is.
                answered = (answered or (not asked.cap and games >= run.games)) and _is_precise(
                    run, asked
                )
            stopped = answered and games >= run.settings["min_games"]
            run.state = run.state | {"path": (path := [*path, [games, *rates]]), "stopped": stopped}
        if asked and forecast and look == len(path) - 1:
            _expect(forecast, run, asked)
        if run.state.get("stopped"):
            break
    if asked and forecast:
        _expect(forecast, run, asked)
        forecast.tell()
    if run.settings["split"] and "unsplit" not in run.state:
        _play_halves(runner)


def _is_precise(run: Run, asked: Precision) -> bool:
    return reach(CompareResult(run, asked.level).headline) <= asked.within


def _expect(forecast: Forecast, run: Run, asked: Precision) -> None:
    """A confidence sequence shrinks more slowly than the square root of the games."""
    part, level = run.parts["match"], Level(asked.level)
    games, group = part.played, part.setup.group
    reached = reach(CompareResult(run, level).headline)
    needed = games_needed(games, reached, asked.within)
    needed *= (
        sequential.standard_errors(needed / group, level)
        / sequential.standard_errors(games / group, level)
    ) ** 2
    needed = max(needed, games, run.settings["min_games"])
    names = ["match", *(HALVES if run.settings["split"] else ())]
    forecast.expect(needed, dict.fromkeys(names, min(needed, asked.most_games)))


def _play_halves(runner: Runner) -> None:
    """A player whose pegging needs its own discard's notes cannot be split, which is no fault."""
    from ....sim.running.preflight import IrreproduciblePlugin
    from ....sim.running.runner import Job
    from ..shared.luck.tallies import LuckTally

    run = runner.run
    (a, b), games = run.players, run.parts["match"].played
    with time_limit(runner.options.get("time_limit")):
        halves = dict(zip(HALVES, (_mixed(a, b, like=b), _mixed(b, a, like=b)), strict=True))
    setups = {name: pairing(run.rules, run.seed, half, b) for name, half in halves.items()}
    jobs = []
    for (name, setup), mix in zip(setups.items(), [(a, b), (b, a)], strict=True):
        references = _half_references(run, *mix)
        tally = partial(LuckTally, references=references, names=["games"])
        jobs.append(Job(name, setup, games, [tally], 1))
    try:
        runner.play(*jobs)
    except (PluginError, IrreproduciblePlugin) as error:
        run.state["unsplit"] = str(error).splitlines()[0]
        run.parts = {"match": run.parts["match"]}


def _half_references(run: Run, discarder: Entrant, pegger: Entrant) -> References:
    """Each half keeps its own player's reference."""
    found = stored_references(run, [discarder, pegger, run.players[1]])
    assert found
    if found.named:
        return found
    (throws, _), (_, pegs), opponent = found.seats
    return References(None, ((throws, pegs), opponent) * (run.rules.players // 2))


def _mixed(discarder: Entrant, pegger: Entrant, like: Entrant) -> Entrant:
    """One's throws with the other's pegging, and the muggins rates of `like`."""
    mixed = enter_halves(discarder, pegger)
    name = mixed.spec or f"{discarder.name}+{pegger.name}"
    return replace(mixed, name=name, original=2, overlook=like.overlook, notice=like.notice)


COMPARE = Study(play, CompareResult, "rate", stops_itself=True)
