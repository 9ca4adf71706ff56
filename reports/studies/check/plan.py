"""Trying plugins before they are entered: legality, reproducibility, hidden state and speed."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from textwrap import indent
from typing import Any, Literal

from ....sim.engine.entrants import Entrant
from ....sim.engine.setup import Setup, choose_seed
from ....sim.game.errors import InputError
from ....sim.game.notation import parse_count
from ....sim.game.rule_files import RulesLike, load_rules
from ....sim.plugins.players import enter
from ....sim.running.isolation import Isolation, PluginFailure
from ....sim.running.options import check_options
from ....sim.running.preflight import IrreproduciblePlugin, preflight
from ....sim.running.runner import first_games
from ...render.wording import counted
from ..shared.trials import at_home, name_given, play_for, sparring

# A slow plugin plays only as many of its games as fit in this time.
SECONDS = 3.0
_COMPARED_GAMES = 8

Trial = Literal["loading", "legality", "reproducibility", "hidden state"]


@dataclass(frozen=True)
class Checked:
    """One plugin's trials. `failed` is the first that it failed, and `problem` says how."""

    name: str
    failed: Trial | None = None
    problem: str | None = None
    games: int = 0  # played without a fault
    games_per_second: float | None = None  # of one processor's time, against `random`

    @property
    def ok(self) -> bool:
        return self.failed is None

    def __str__(self) -> str:
        if self.problem:
            return f"FAILED  {self.name}: {self.failed}\n{indent(self.problem, ' ' * 8)}"
        pace = float(f"{self.games_per_second:.2g}")
        return (
            f"ok      {self.name}: {counted(self.games, 'legal game')}, reproducible, "
            f"no hidden state seen; about {pace:,.10g} games a second"
        )


def check(
    *players: Any,
    games: int | float | str = 2000,
    seed: int = 0,
    rules: RulesLike = "standard",
    time_limit: float | None = None,
) -> list[Checked]:
    """Try each player, in another process, and say what is wrong with it. Nothing it does raises.

    Args:
        games: How many to play against `random`, or as many as take about three seconds.
        seed: Decides every card.
        rules: A preset's name, a TOML file or a `Rules`.
        time_limit: The seconds allowed for one decision: 5 unless given.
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
    with Isolation(1, limit) as one, Isolation(1, limit) as another:
        for player in players:
            name = name_given(player)
            try:
                entrant = at_home(one.call(_load, (), (player, os.getcwd())), player)
            except PluginFailure as error:
                yield Checked(name, "loading", str(error))
            else:
                yield _try(name, sparring(entrant, rules, seed), wanted, one, another)


def _load(player: Any, folder: str) -> Entrant:
    return replace(enter([player], folder)[0], recipe=None)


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
        played, pace = run(play_for, games, SECONDS)
        found = Checked(name, games=played, games_per_second=pace)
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
