"""Which values are best? A search, a profile along each parameter, and a test on fresh cards."""

from __future__ import annotations

import zlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any, Unpack

import numpy as np

from ....sim.engine.entrants import Entrant
from ....sim.engine.setup import Setup, choose_seed
from ....sim.game.errors import InputError
from ....sim.game.names import numbered
from ....sim.game.notation import parse_count
from ....sim.game.rule_files import RulesLike, load_rules
from ....sim.game.rules import STANDARD
from ....sim.plugins.players import (
    as_player,
    close_players,
    enter,
    enter_variant,
    name_given,
    recipe_of,
)
from ....sim.plugins.specs import Spec
from ....sim.running.options import while_loading
from ....sim.storage.runs import Run
from ...stats.precision import FEWEST_GROUPS, games_needed, reach
from ...stats.sequential import looks
from ..experiment.cells import Cell
from ..experiment.options import ExperimentOptions
from ..experiment.playing import Experiment, cell_setup, experiment_study, loading, run_experiment
from ..shared.budgets import games_by_form
from ..shared.entrants import pool_of
from ..shared.parameters import Ambiguous, no_such_parameter, parameters_of, set_parameters
from ..shared.precision import Forecast, Precision
from .ranges import Range, read_range
from .result import TuneResult
from .search import Values, search
from .statistics import START, TuneStatistics, cells_of, parts_of

MOST_PARAMETERS = 20
SEARCH_PERCENT, PROFILE_PERCENT, TEST_PERCENT = 60, 20, 20
# So many times, a value that a profile shows to be clearly better is taken, and profiled in turn.
MOST_CORRECTIONS = 2


def tune(
    player: Any,
    *,
    over: Mapping[str, Any],
    against: Any = "schell",
    games: int | float | str | None = None,
    seed: int | None = None,
    rules: RulesLike = "standard",
    **options: Unpack[ExperimentOptions],
) -> TuneResult:
    """Find the values of some parameters that win most often, and test them on fresh cards.

    Args:
        player: Any that `match` takes. It starts from the values that it has.
        over: Each parameter's range: `(0, 2)` or `"0..2"`; with a step, `(0, 1, 0.25)` or
            `"0..1:0.25"`. If these and its starting value are integers, it takes whole numbers.
        against: The opponent, on every other side; or a list, for a pool that shares the games.
        games: About how many in all. By default 3M for a worth plugin, and 200k for a plain one.
            With `within`, the search has that default at most, and the test plays the rest.
        seed: Decides every card, and the search. Without one, one is drawn, and the result has it.
        rules: A preset's name, a TOML file or a `Rules`. Under `partners`, both partners are tuned.
        options: See `ExperimentOptions`. With `scale` it tunes for game points. Rows and measures
            are of the test.

    Returns:
        A `TuneResult`.

    Example:
        >>> from criblab.reports import tune
        >>> def play(view, risk=-1.0):
        ...     return max(view.legal, key=lambda card: risk * card.value)
        >>> result = tune(("schell", play), over={"risk": (-1, 1)}, games=200, seed=1)
        >>> list(result.best), result.gain.low <= result.gain.high
        (['risk'], True)
    """
    rules, seed = load_rules(rules), choose_seed(seed)
    wanted = None if games is None else parse_count(games)
    if not isinstance(over, Mapping) or not 1 <= len(over) <= MOST_PARAMETERS:
        raise InputError(
            f"Give from 1 to {MOST_PARAMETERS} parameters, each with its range: {{'risk': (0, 2)}}."
        )
    with loading(options):
        ranges, field = _read_ranges(player, over), [player, *pool_of(against)]
        players = [replace(enter([one])[0], original=k) for k, one in enumerate(field)]
        names = numbered([one.name for one in players[1:]])
        players[1:] = [replace(one, name=n) for one, n in zip(players[1:], names, strict=True)]
        run = Run("tune", rules, players, seed, 0, {"ranges": [one._asdict() for one in ranges]})
        run.games = wanted or _default_games(run)

    def cells(run: Run) -> list[Setup]:
        return [cell_setup(run, [players[0], opponent]) for opponent in players[1:]]

    return run_experiment(TUNE, run, options, cells, wanted)


def _default_games(run: Run) -> int:
    """Longer games and fuller tables count for more."""
    rules, games = run.rules, games_by_form(run.players, run.rules)
    return games // (rules.players - 1) // -(-rules.target // STANDARD.target)


def _read_ranges(player: Any, over: Mapping[str, Any]) -> list[Range]:
    """Each end is tried now, so that a value that the player refuses costs no games."""
    strategy, here = as_player(player).strategy, Path.cwd()
    starts = parameters_of(strategy, here)
    for name in over:
        if name not in starts:
            raise no_such_parameter(name_given(player), str(name), starts)
        if isinstance(both := starts[name], Ambiguous):
            raise InputError(
                f"{name_given(player)} has two defaults for {name}, {both[0]!r} and {both[1]!r}, "
                "so there is no one value to start from. To tune them apart, name them apart. To "
                f"tune them as one, give them one default, or write it as in mine.py({name}=1.0)."
            )
    ranges = [read_range(name, given, starts[name]) for name, given in over.items()]
    for end in 0, 1:
        enter([set_parameters(strategy, {one.name: one.at(end) for one in ranges}, here)])
    return ranges


def play(experiment: Experiment) -> None:
    """Every step is worked out again from the tallies, and only missing games are played."""
    run, runner, candidates = experiment.run, experiment.runner, Candidates(experiment)
    if (asked := Precision.of(run)) and asked.from_the_start:
        run.games = min(_default_games(run), asked.most_games)
    ranges, runner.planned = TuneStatistics(run).ranges, run.games
    # The first games of the test come first, because they show that the player is unchanged.
    candidates.play("test", {START: {}}, 1, records=2)

    def evaluate(generation: int, tried: list[Values], games: int) -> list[float]:
        names = candidates.play_each(f"search/{generation}", tried, games)
        return [_score(cells_of(run, name), games) for name in names]

    path: list[dict[str, Any]] = []
    for values in search(ranges, run.games * SEARCH_PERCENT // 100, run.seed, evaluate):
        path = [*path, {"games": candidates.games("search"), "values": values}]
        _move(run, path, values)
    _profile(candidates, ranges)

    tuned = candidates.name("test", best := run.state["best"])
    run.state = run.state | {"tuned": tuned}
    if asked:
        _test_until_precise(candidates, {START: {}, tuned: best}, asked)
    else:
        candidates.play("test", {START: {}, tuned: best}, run.games * TEST_PERCENT // 200)
    candidates.forget_others()


def _score(cells: list[Cell], games: int) -> float:
    """Rounding hides a machine's last digits. The lead only decides between equal results."""
    lead = sum(cell.moments.total("lead") for cell in cells)
    result = round(fmean(cell.estimate.value for cell in cells), 10)
    return result + lead / (2000 * games**2)  # under 1,000 points a game


def _move(run: Run, path: list[dict[str, Any]], best: Values) -> None:
    """New best values outdate all that was decided about the old."""
    asked, run.state = Precision.of(run), {"path": path, "best": best}
    if asked:
        asked.store(run)


def _test_until_precise(candidates: Candidates, parts: dict[str, Values], asked: Precision) -> None:
    """The looks are fixed, so a resumed run goes on from the first that it has not passed."""
    run, forecast = candidates.run, Forecast(candidates.runner, asked)
    before = candidates.games("search") + candidates.games("profile")
    most = max((asked.most_games - before) // len(parts), 1)
    # A candidate's games are shared among the opponents.
    group = run.parts[START].setup.group * (pool := len(run.players) - 1)
    played = pool * max(run.parts[name].played for name in parts if name in run.parts)
    for groups in looks():
        if (games := min(groups * group, most)) < most and (
            games < played or groups < FEWEST_GROUPS
        ):
            continue
        candidates.play("test", parts, games)
        reached = reach(TuneResult(run, asked.level).headline)
        needed = max(games_needed(games, reached, asked.within), games)
        each = {part: min(needed, most) / pool for name in parts for part in parts_of(run, name)}
        forecast.expect(before + len(parts) * needed, each)
        if reached <= asked.within or games == most:
            return forecast.tell()


def _profile(candidates: Candidates, ranges: list[Range]) -> None:
    """Play along each parameter through the best values, which this may still improve."""
    run = candidates.run
    for move in range(MOST_CORRECTIONS + 1):
        stage, centre = f"profile/{move + 1}", run.state["best"]
        lines = {one.name: sorted({*one.spread(), centre[one.name]}) for one in ranges}
        profiles = {
            name: [[value, candidates.name(stage, centre | {name: value})] for value in line]
            for name, line in lines.items()
        }
        run.state = run.state | {"centre": centre, "profiles": profiles}
        tried = [centre | {name: value} for name, line in lines.items() for value in line]
        # The share of each does not depend on the centre, so it only grows with the run.
        count = 1 + sum(len(one.spread()) for one in ranges)
        candidates.play_each(stage, tried, run.games * PROFILE_PERCENT // 100 // count)
        stats = TuneStatistics(run)
        if move == MOST_CORRECTIONS or not stats.better:
            idle = [one for one in ranges if one.name in stats.idle and one.holds(one.start)]
            run.state = run.state | {"best": centre | {one.name: one.start for one in idle}}
            return
        name, point = stats.better
        _move(run, run.state["path"], centre | {name: point.value})


class Candidates:
    """The candidates of a stage share their cards, and no two stages do."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self.runner, self.run = experiment, experiment.runner, experiment.run
        self._used: dict[str, Entrant] = {}

    @staticmethod
    def name(stage: str, values: Values) -> str:
        return f"{stage}/" + ",".join(f"{name}={value}" for name, value in values.items())

    def games(self, stage: str) -> int:
        return sum(self.run.parts[name].played for name in self._used if name.startswith(stage))

    def play_each(self, stage: str, tried: list[Values], games: int) -> list[str]:
        """Candidates with the same values are played once. Returns the name of each one's part."""
        names = [self.name(stage, values) for values in tried]
        self.play(stage, dict(zip(names, tried, strict=True)), games)
        return names

    def play(self, stage: str, parts: Mapping[str, Values], games: int, records: int = 0) -> None:
        run, jobs, games = self.run, [], max(games // (len(self.run.players) - 1), 1)
        entropy = np.random.SeedSequence([run.seed, zlib.crc32(stage.encode())])
        seed = int(entropy.generate_state(1, np.uint64)[0])
        for name, values in parts.items():
            self._used |= (matches := parts_of(run, name))
            if records or any(k not in run.parts or run.parts[k].played < games for k in matches):
                player = self._enter(values)
                for part, opponent in matches.items():
                    setup = cell_setup(run, [player, opponent], seed=seed)
                    jobs.append(
                        self.experiment.cell(
                            part, setup, games, observed=stage == "test", records=records
                        )
                    )
        tried = [job.setup.players[0] for job in jobs]
        # The tuned player is the one that will be used, so it gets a preflight of its own.
        self.runner.treat_alike([] if stage == "test" else tried, run.players[0])
        self.experiment.play(jobs)
        close_players(one for one in tried if recipe_of(one).is_variant)

    def _enter(self, values: Values) -> Entrant:
        player = self.run.players[0]
        if not values:
            return player
        recipe = recipe_of(player)
        with while_loading(self.runner.options):
            strategy = set_parameters(recipe.spec or recipe.source, values, Path(recipe.folder))
            made = enter_variant(player, strategy)
        named = player.name != player.spec
        name = str(Spec(player.name, parameters=values)) if named else made.name
        return replace(made, name=name, overlook=player.overlook, notice=player.notice)

    def forget_others(self) -> None:
        """A run that was extended has the parts that tested its earlier answer."""
        self.run.parts = {name: self.run.parts[name] for name in self._used}


TUNE = experiment_study(play, TuneResult, stops_itself=True)
