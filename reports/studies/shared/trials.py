"""Trying a plugin against a built-in player. These run in isolated processes."""

import time
from dataclasses import replace
from typing import Any

from ....sim.engine.entrants import Entrant
from ....sim.engine.setup import Setup
from ....sim.game.errors import CriblabError
from ....sim.game.rules import Rules
from ....sim.plugins.players import closing_players, enter, recipe_of, recipe_source
from ....sim.plugins.recipes import Recipe
from ....sim.plugins.snapshots import Snapshot
from ....sim.running.chunks import Chunk, play_chunk
from ....sim.running.preflight import preflight

# Its games wander into positions that a good opponent would never offer.
TRIAL_OPPONENT = "random"

# An Entrant without its recipe, and the code that it was loaded from.
Loaded = tuple[Entrant, Snapshot]


def trial_setup(player: Entrant, rules: Rules, seed: int) -> Setup:
    [opponent] = enter([TRIAL_OPPONENT])
    plugin = replace(player, overlook=0.0)
    others = [replace(opponent, name=TRIAL_OPPONENT, original=-2)] * (rules.players - 1)
    return Setup(rules, (plugin, *others), seed, duplicate=rules.players == 2)


def load_in_isolation(player: Any, folder: str) -> Loaded:
    """What `with_recipe` needs to know of a player."""
    [entrant] = enter([player], folder)
    with closing_players([entrant]):
        return replace(entrant, recipe=None), recipe_of(entrant).snapshot


def load_and_preflight(player: Any, folder: str, rules: Rules, seed: int, limit: float) -> Loaded:
    [entrant] = enter([player], folder)
    with closing_players([entrant]):
        if not entrant.built_in:
            preflight(trial_setup(entrant, rules, seed), limit)
        return replace(entrant, recipe=None), recipe_of(entrant).snapshot


def with_recipe(loaded: Loaded, player: Any) -> Entrant:
    """An Entrant from another process, ready to be sent to others. Nothing is loaded here."""
    entrant, snapshot = loaded
    return replace(entrant, recipe=Recipe(recipe_source(player), snapshot))


def play_for(setup: Setup, games: int, seconds: float, limit: float) -> tuple[int, float]:
    """Play growing batches until the games or the time run out: the games, and their best speed."""
    played, size, speed, end = 0, 2, 0.0, time.monotonic() + seconds
    while played < games and (not played or time.monotonic() < end):
        size, started = setup.whole_groups(min(size, games - played)), time.process_time()
        error: CriblabError | None = play_chunk(Chunk(setup, played, size, (), limit)).error
        if error:
            raise error
        spent = max(time.process_time() - started, 1e-6)
        played, speed = played + size, max(speed, size / spent)
        size = max(2, int(size * min(8, 0.5 / spent)))
    return played, speed
