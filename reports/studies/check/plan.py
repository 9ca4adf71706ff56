"""Trying plugins before they are entered: legality, reproducibility, hidden state and speed."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ....sim.engine.records import record_games
from ....sim.engine.setup import Setup, choose_seed
from ....sim.engine.strategy import DECISIONS, decider
from ....sim.game.errors import CriblabError, InputError, PluginError
from ....sim.game.no_effect import tell
from ....sim.game.notation import parse_count
from ....sim.game.rule_files import RulesLike, load_rules
from ....sim.plugins.players import names_of
from ....sim.running import probe
from ....sim.running.chunks import playing
from ....sim.running.idle_settings import idle_options, idle_settings
from ....sim.running.isolation import Isolation, PluginFailure
from ....sim.running.options import check_options
from ....sim.running.preflight import IrreproduciblePlugin, preflight
from ..shared.trials import load_in_isolation, play_for, trial_setup, with_recipe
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
    # The two processes put a set of text in different orders.
    one, another = (Isolation(1, limit, PYTHONHASHSEED=hashes) for hashes in "01")
    with one, another:
        for player, name in zip(players, names_of(players), strict=True):
            try:
                entrant = with_recipe(
                    one.call(load_in_isolation, (), (player, os.getcwd())), player
                )
            except PluginFailure as error:
                yield Checked(name, "loading", str(error))
            else:
                setups.append(trial_setup(entrant, rules, seed))
                yield _try(name, setups[-1], wanted, one, another)
    if len(setups) == len(players):
        tell(idle_options({"time_limit": limit}, [setup.players[0] for setup in setups]))
        tell(idle_settings(setups, counts_skunks=False))


def _preflight_refusal(setup: Setup, limit: float) -> IrreproduciblePlugin | None:
    try:
        preflight(setup, limit, TRIAL_SECONDS)
    except IrreproduciblePlugin as error:
        return error
    return None


def _choices(setup: Setup, deals: int, games: int, limit: float) -> list[Any]:
    """In the first deals of the probe, where a fault is now a failure, and in whole games."""
    with playing(setup, 0, 0, limit):
        try:
            answers = probe.ask(setup.players[0], setup.rules, range(deals)).tolist()
        except PluginError as error:
            raise CriblabError(
                f"{error}\n  in a trial position, and not in a game from 0-0"
            ) from None
        return [answers, record_games(setup, 0, games)]


def _compilation(setup: Setup, limit: float) -> tuple[bool | None, list[str], list[str]]:
    """Whether its worth functions all compiled, its notes, and where compiled code differed."""
    with playing(setup, 0, 0, limit) as notes:
        parts: Any = {decider(setup.players[0].strategy(), decision) for decision in DECISIONS}
        worths = [part for part in parts if getattr(part, "worths", None)]
        compiled = all(part.is_compiled(setup.rules) for part in worths) if worths else None
        differences = [said for part in worths for said in getattr(part, "differences", ())]
        return compiled, notes, differences


def _try(name: str, setup: Setup, games: int, one: Isolation, another: Isolation) -> Checked:
    def run(function: Any, *arguments: Any, where: Isolation = one) -> Any:
        return where.call(function, setup.players, (setup, *arguments, one.limit))

    try:
        refusal = run(_preflight_refusal)
        played, speed = run(play_for, games, TRIAL_SECONDS)
        found = Checked(name, games=played, games_per_second=speed)
        if refusal:
            trial = "hidden state" if refusal.keeps_state else "reproducibility"
            return replace(found, failed=trial, problem=str(refusal))
        # A game has about nine deals, so these take a second or so.
        sizes = min(max(int(9 * speed), 16), probe.STAGES[-1].stop), min(played, _COMPARED_GAMES)
        is_same = run(_choices, *sizes) == run(_choices, *sizes, where=another)
        compiled, notes, differences = run(_compilation)
    except PluginFailure as error:
        return Checked(name, "legality", str(error))
    found = replace(found, compiled=compiled, notes=tuple(notes))
    if differences:
        return replace(found, failed="compilation", problem="\n".join(differences))
    problem = (
        f"{name} plays differently in another process. It may depend on the order of a set of "
        "text, on random numbers drawn as it loads, or on the games it has played before."
    )
    return found if is_same else replace(found, failed="reproducibility", problem=problem)
