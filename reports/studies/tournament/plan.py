"""Which is best? A round robin on shared cards."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any, Unpack

from ....sim.engine.entrants import Entrant
from ....sim.engine.setup import Setup, choose_seed
from ....sim.game.errors import CriblabError, InputError
from ....sim.game.names import numbered
from ....sim.game.no_effect import tell_no_effect
from ....sim.game.notation import parse_count
from ....sim.game.rule_files import RulesLike
from ....sim.game.rules import Rules
from ....sim.plugins.players import Player, as_player, enter, name_given, names_of, recipe_source
from ....sim.storage.runs import Json, Run
from ..experiment.options import ExperimentOptions
from ..experiment.playing import (
    Experiment,
    cell_setup,
    experiment_study,
    loading,
    refuse_fixed_deal,
    run_experiment,
)
from ..shared.entrants import two_sided
from ..shared.grids import grid_players
from ..shared.luck.references import Seat, closest_references, luck_settings
from .result import TournamentResult

# Unless the games are given, about this many are shared among the pairings.
GAMES_OF_BUILT_INS, GAMES_WITH_PLUGINS = 1_000_000, 200_000
FEWEST_A_PAIRING, MOST_A_PAIRING = 200, 200_000
MOST_ENTRANTS = 1000
# A long tournament goes round several times, so that one cut short has a result for every pairing.
_FIRST_ROUND, _GROWTH = 2000, 8


def tournament(
    *players: Any,
    games: int | float | str | None = None,
    grid: Mapping[str, Iterable[Any] | str] | None = None,
    against: Any = None,
    keep_going: bool = False,
    seed: int | None = None,
    rules: RulesLike = "standard",
    **options: Unpack[ExperimentOptions],
) -> TournamentResult:
    """Play everyone against everyone on the same cards, and rate them.

    Args:
        players: Any that `match` takes.
        games: For each pairing. By default from 200 to 200,000, the fewer the more pairings.
        grid: Enter the first player at each combination of these values: `{"risk": [0, 0.5]}`.
        against: Play each entrant against this one opponent only, whose rating is 0.
        keep_going: Drop an entrant that fails, and say why. Plugins then run only in other
            processes, with a time limit of 5 seconds unless another is given.
        seed: Decides every card. Without one, one is drawn, and the result has it.
        rules: A preset's name, a TOML file or a `Rules`, with two sides.
        options: See `ExperimentOptions`. Ratings go by wins, and the `scale` of the game points
            beside them is 1/2/3 by default.

    Returns:
        A `TournamentResult`.

    Example:
        >>> from criblab.reports import tournament
        >>> result = tournament("schell", "greedy", "random", games=200, seed=1)
        >>> list(result.ratings)[-1]
        'random'
    """
    rules, seed = two_sided(rules, "tournament"), choose_seed(seed)
    refuse_fixed_deal(options, "tournament")
    wanted, field = None if games is None else parse_count(games), _field(players, grid, against)
    with loading(options):
        entrants, refused, luck = [] if keep_going else [enter([one])[0] for one in field], {}, {}
    if keep_going:
        entrants, refused, luck = _screen(field, rules, seed, options)
    entrants = [replace(entrant, original=k) for k, entrant in enumerate(entrants)]
    if against is not None and (why := refused.get(field[-1].name or "")):
        raise InputError(f"The opponent cannot play: {why}")
    if len(entrants) < 2:
        raise CriblabError(too_few_left(refused))
    if keep_going and not refused and all(entrant.built_in for entrant in entrants):
        tell_no_effect("--keep-going", "it drops only plugins, and every player is built in")
    settings = {
        "against": against is not None,
        "keep_going": bool(keep_going),
        "scale": "1/2/3",
        "refused": refused,
    }
    planned = wanted or _default_games(entrants, against is not None)
    run = Run("tournament", rules, entrants, seed, planned, settings | luck)
    return run_experiment(TOURNAMENT, run, options, lambda run: _cells(run).values(), wanted)


def _identity(player: Player) -> tuple[Any, ...]:
    source = recipe_source(player)
    key = os.path.normpath(source) if isinstance(source, str) else id(source)
    return key, player.name, player.overlook, player.notice


def _field(players: Sequence[Any], grid: Mapping[str, Any] | None, against: Any) -> list[Player]:
    """Everyone who is to play, each with a name of its own, and any common opponent last."""
    if grid is not None and players:
        players = [*grid_players(players[0], grid), *players[1:]]
    given = [*players, *([] if against is None else [against])]
    field = list(map(as_player, given))
    if against is not None:  # `*.py --against model.py` names the opponent twice
        field = [*(one for one in field if _identity(one) != _identity(field[-1])), field[-1]]
    if not 2 <= len(field) <= MOST_ENTRANTS:
        raise InputError(
            f"A tournament needs from two to {MOST_ENTRANTS:,} different players, not {len(field)}."
        )
    times = Counter(map(_identity, field))
    for player in field:
        if times[_identity(player)] > 1:
            raise InputError(
                f"{name_given(player)} is entered twice: leave one out, or name them apart."
            )
    names = numbered(names_of(field))
    return [replace(player, name=name) for player, name in zip(field, names, strict=True)]


def _screen(
    field: Sequence[Player], rules: Rules, seed: int, options: ExperimentOptions
) -> tuple[list[Entrant], dict[str, str], Json]:
    """Those who load and pass the preflight, why each of the others did not, and the references."""
    from ....sim.running.isolation import Isolation, PluginFailure
    from ....sim.running.workers import usable_cores
    from ..shared.trials import load_and_preflight, with_recipe

    entrants, refused = [], {}
    with Isolation(options.get("workers") or usable_cores(), options.get("time_limit")) as isolated:
        tasks = [((), (player, os.getcwd(), rules, seed, isolated.limit)) for player in field]
        for player, answer in zip(field, isolated.map(load_and_preflight, tasks), strict=True):
            name = name_given(player)
            if isinstance(answer, PluginFailure):
                refused[name] = str(answer) if str(answer).startswith(name) else f"{name}: {answer}"
            else:
                entrants.append(with_recipe(answer, player))

        def closest(player: Entrant, *how: Any) -> Seat:
            return isolated.call(closest_references, [player], (player, *how))

        adjust, reference = options.get("adjust", False), options.get("reference")
        return entrants, refused, luck_settings(entrants, [rules], adjust, reference, closest)


def _default_games(entrants: Sequence[Entrant], against: bool) -> int:
    """A round number, which depends on no machine's speed."""
    pairings = len(entrants) - 1 if against else len(entrants) * (len(entrants) - 1) // 2
    built_in = all(entrant.built_in for entrant in entrants)
    each = (GAMES_OF_BUILT_INS if built_in else GAMES_WITH_PLUGINS) // pairings
    return min(max(int(float(f"{each:.1g}")), FEWEST_A_PAIRING), MOST_A_PAIRING)


def _cells(run: Run) -> dict[str, Setup]:
    last = len(run.players) - 1
    return {
        f"{a}-{b}": cell_setup(run, [run.players[a], run.players[b]])
        for a, b in combinations(range(last + 1), 2)
        if b == last or not run.settings["against"]
    }


def play(experiment: Experiment) -> None:
    from ....sim.running.isolation import PluginFailure

    run, runner = experiment.run, experiment.runner
    dropped, setups = run.state.setdefault("dropped", {}), _cells(run)
    if run.settings["keep_going"]:
        runner.isolate()
    while True:
        left = {name: one for name, one in setups.items() if not _has(one, dropped)}
        run.parts = {name: part for name, part in run.parts.items() if name in left}
        if not left:
            raise CriblabError(too_few_left(run.settings["refused"] | dropped))
        runner.planned = sum(setup.whole_groups(run.games) for setup in left.values())
        jobs, seen = [], set()
        for name, setup in left.items():
            # A game of each entrant's is kept whole, by which resuming sees that it is unchanged.
            jobs.append(experiment.cell(name, setup, 0, records=int(not seen >= {*setup.players})))
            seen.update(setup.players)
        try:
            for games in _rounds(run.games):
                experiment.play([replace(job, games=games) for job in jobs])
            return
        except PluginFailure as failure:
            if failure.original is None:
                raise
            dropped[run.players[failure.original].name] = str(failure)


def too_few_left(dropped: dict[str, str]) -> str:
    return "\n".join(["No pairing is left to play, because these failed:", *dropped.values()])


def _has(setup: Setup, names: dict[str, str]) -> bool:
    return any(player.name in names for player in setup.players)


def _rounds(games: int) -> Iterator[int]:
    so_far = _FIRST_ROUND
    while 2 * so_far < games:
        yield so_far
        so_far *= _GROWTH
    yield games


TOURNAMENT = experiment_study(play, TournamentResult, "rate")
