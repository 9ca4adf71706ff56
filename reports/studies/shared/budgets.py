"""How many games a study plays unless it is told.

The number goes by who is playing and never by the clock, so that a seed always gives one result.
"""

from collections.abc import Iterable

from ....sim.engine.entrants import Entrant

_GAMES = {"greedy": 5_000_000, "schell": 5_000_000, "random": 4_000_000, "expert": 2_000_000}
_OTHER_BUILT_IN, _PLUGIN = 1_000_000, 200_000


class _Default(int):
    """A number of games that nobody asked for, and that is therefore no cap on `within`."""


A_MILLION: int = _Default(1_000_000)


def default_games(players: Iterable[Entrant]) -> int:
    """What the slowest of these players gets through in a short wait."""
    return min(
        _GAMES.get(part.partition("(")[0].strip().lower(), _OTHER_BUILT_IN)
        if player.built_in
        else _PLUGIN
        for player in players
        for part in (player.spec or "").split("+")
    )
