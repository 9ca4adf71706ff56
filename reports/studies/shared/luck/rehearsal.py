"""What both kinds of control need in order to play deals that are no part of a game."""

from collections.abc import Iterator
from contextlib import contextmanager

from .....sim.game.errors import PluginError
from .....sim.game.rules import LONGEST_TARGET

# From this score no deal reaches any target, so every card of it is asked for.
OUT_OF_REACH = -LONGEST_TARGET


@contextmanager
def rehearsing() -> Iterator[None]:
    """A plugin's failure here belongs to no game that could be replayed, so say where it was."""
    try:
        yield
    except PluginError as error:
        raise PluginError(
            f"{error}\n  this was a rehearsal of that deal, to measure luck: with --reference "
            "schell no plugin is asked to rehearse",
            error.player,
        ) from error.__cause__
