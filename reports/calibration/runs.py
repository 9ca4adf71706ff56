"""The games that the trials play: small runs, and the long ones that stand for the truth."""

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

from ...sim.engine.setup import Setup
from ...sim.observers.match_tallies import GameTally
from ...sim.plugins.setups import make_setup
from ...sim.running.chunks import SMALL_BATCH, Chunk, MakeObserver, play_chunk
from ...sim.storage.runs import Part
from ..stats.confidence import DEFAULT_LEVEL, Level
from ..studies.match.statistics import MatchStatistics

LONG_SEED = 2**40
RIVALS, SELF_PLAY = ("schell", "greedy"), ("schell", "schell")
# Copies of this one are exactly equal, and still play the same cards differently.
ERRATIC = "schell+random"
NEAR_TWINS = "expert(close_calls=False)", "expert"
LEVELS = DEFAULT_LEVEL, Level(0.99)


def played(
    setup: Setup, seed: int, games: int, *observers: MakeObserver, batch: int = SMALL_BATCH
) -> Part:
    setup, games = replace(setup, seed=seed), setup.whole_groups(games)
    chunk = play_chunk(Chunk(setup, 0, games, observers, batch=batch))
    if chunk.error:
        raise chunk.error
    return Part(setup, games, chunk.tallies)


@cache
def long_run(players: tuple[Any, ...], games: int, **how: Any) -> MatchStatistics:
    return MatchStatistics(played(make_setup(players, **how), LONG_SEED, games, GameTally))


def quietly(study: Callable[..., Any], *players: Any, **options: Any) -> Any:
    """One of many runs, without its forecast."""
    log = logging.getLogger("criblab")
    was, log.disabled = log.disabled, True
    try:
        return study(*players, workers=1, **options)
    finally:
        log.disabled = was
