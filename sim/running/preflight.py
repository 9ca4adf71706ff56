"""Catching, before a run, a plugin whose choices depend on anything but its view."""

import random
import time
from dataclasses import replace

import numpy as np

from ..engine.records import first_to_differ
from ..engine.setup import Setup
from ..game.errors import InputError
from ..plugins.generators import callers_states
from .chunks import play_and_record

# A slow plugin is tried on fewer games.
FEWEST_TRIAL_GAMES, MOST_TRIAL_GAMES, SECONDS = 3, 16, 0.5

_RANDOMNESS = (
    "draws on random or numpy.random in the batch form or in prepare(), where they cannot be "
    "seeded for each game, so no seed could reproduce its games. Use view.random() in the batch "
    "form, and a generator with a fixed seed in prepare()."
)
_NONDETERMINISTIC = (
    "played the same game differently the second time, so it has a random generator of its own or "
    "keeps state from game to game. Use view.rng (view.random() in the batch form) for random "
    "numbers, and view.memory for state."
)
_SHARED_STATE = (
    "plays a game differently alone and among others, so it keeps state on self or in a global. "
    "Thousands of games pass through one strategy in turn: keep state in view.memory."
)


class IrreproduciblePlugin(InputError):
    """A plugin whose games could not be reproduced. `player` is its place among the players."""

    def __init__(self, message: str, player: int | None = None) -> None:
        super().__init__(message)
        self.player = player

    @property
    def keeps_state(self) -> bool:
        return str(self).endswith(_SHARED_STATE)


def preflight(setup: Setup, time_limit: float | None = None) -> None:
    """Play a few games alone, again, and together, and refuse a plugin if they differ."""
    setup, alone, spent = replace(setup, series=None), [], []
    while len(alone) < FEWEST_TRIAL_GAMES or (
        len(alone) < MOST_TRIAL_GAMES and sum(spent[1:]) < SECONDS
    ):
        started = time.perf_counter()
        alone += play_and_record(setup, len(alone), 1, time_limit)
        spent.append(time.perf_counter() - started)
    before = callers_states()
    together = play_and_record(setup, 0, len(alone), time_limit)
    after = callers_states()
    for first, other in zip(alone, together, strict=True):
        if first != other:
            again = play_and_record(setup, first["game"], 1, time_limit)[0]
            why = _NONDETERMINISTIC if again != first else _SHARED_STATE
            why = _RANDOMNESS if after != before else why
            raise _refusal(setup, first_to_differ([first], [other]), why)
    if after != before:
        # A global generator was used where criblab does not seed it, but changed no choice. That is
        # safe only if the plugin seeds it first, and then it ends in the same state from any start.
        random.random()
        np.random.random()
        play_and_record(setup, 0, len(alone), time_limit)
        now = callers_states()
        if any(b != a != n for b, a, n in zip(before, after, now, strict=True)):
            raise _refusal(setup, None, _RANDOMNESS)


def _refusal(setup: Setup, player: int | None, why: str) -> IrreproduciblePlugin:
    plugins = {one.name: k for k, one in enumerate(setup.players) if not one.built_in}
    if player is None and len(plugins) == 1:
        [player] = plugins.values()
    name = " or ".join(plugins) if player is None else setup.players[player].name
    return IrreproduciblePlugin(f"{name} {why}", player)
