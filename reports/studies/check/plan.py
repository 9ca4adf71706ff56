"""Trying plugins before they are entered: legality, reproducibility, hidden state and speed."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ....sim.engine.setup import Setup, choose_seed
from ....sim.game.errors import InputError
from ....sim.game.no_effect import tell
from ....sim.game.notation import parse_count
from ....sim.game.rule_files import RulesLike, load_rules
from ....sim.running.idle_settings import idle_options, idle_settings
from ....sim.running.isolation import Isolation, PluginFailure
from ....sim.running.options import check_options
from ....sim.running.preflight import IrreproduciblePlugin, preflight
from ....sim.running.runner import first_games
from ..shared.entrants import name_given
from ..shared.trials import load_apart, play_for, trial_setup, with_recipe
from .result import Checked

# A slow plugin plays only as many of its games as fit in this time.
TRIAL_SECONDS = 3.0
_COMPARED_GAMES = 8


def check(
    *players: Any,
    games: int | float | str = 2000,
    seed: int = 0,
    rules: RulesLike = "standard",
    time_limit: float | None = None,
) -> list[Checked]:
    """Try each player, in another process, and say what is wrong with it. Nothing it does raises.

    Args:
        players: Any that `match` takes.
        games: How many to play against `random`, or as many as take about three seconds.
        seed: Decides every card.
        rules: A preset's name, a TOML file or a `Rules`.
        time_limit: The seconds allowed for one decision: 5 unless given.

    Returns:
        For each player, whether it is `ok`, and if not which trial `failed` and the `problem`.

    Example:
        >>> from criblab.reports import check
        >>> [one.ok for one in check("greedy", games=20)]
        [True]
    """
    return list(checks(players, games, seed, rules, time_limit))


def checks(
    players: Any, games: int | float | str, seed: int, rules: RulesLike, limit: float | None
) -> Iterator[Checked]:
    """As `check`, one at a time."""
    if not players:
        raise InputError("There is nothing to check: name a plugin file.")
    check_options({"time_limit": limit})
    wanted, seed, rules = parse_count(games), choose_seed(seed), load_rules(rules)
    setups = []
    with Isolation(1, limit) as one, Isolation(1, limit) as another:
        for player in players:
            name = name_given(player)
            try:
                entrant = with_recipe(one.call(load_apart, (), (player, os.getcwd())), player)
            except PluginFailure as error:
                yield Checked(name, "loading", str(error))
            else:
                setups.append(trial_setup(entrant, rules, seed))
                yield _try(name, setups[-1], wanted, one, another)
    if len(setups) == len(players):
        tell(idle_options({"time_limit": limit}, [setup.players[0] for setup in setups]))
        tell(idle_settings(setups, counts_skunks=False))


def _unsound(setup: Setup, limit: float) -> IrreproduciblePlugin | None:
    try:
        preflight(setup, limit)
    except IrreproduciblePlugin as error:
        return error
    return None


def _try(name: str, setup: Setup, games: int, one: Isolation, another: Isolation) -> Checked:
    def run(function: Any, *arguments: Any, where: Isolation = one) -> Any:
        return where.call(function, setup.players, (setup, *arguments, one.limit))

    try:
        unsound = run(_unsound)
        played, speed = run(play_for, games, TRIAL_SECONDS)
        found = Checked(name, games=played, games_per_second=speed)
        if unsound:
            trial = "hidden state" if unsound.keeps_state else "reproducibility"
            return replace(found, failed=trial, problem=str(unsound))
        count = min(played, _COMPARED_GAMES)
        if run(first_games, count) == run(first_games, count, where=another):
            return found
    except PluginFailure as error:
        return Checked(name, "legality", str(error))
    problem = (
        f"{name} plays differently in another process. It may depend on the order of a set of "
        "text, on random numbers drawn as it loads, or on the games it has played before."
    )
    return replace(found, failed="reproducibility", problem=problem)
