"""How many games a study plays unless it is told.

The number goes by who is playing and never by the clock, so that a seed always gives one result.
"""

from collections.abc import Iterable, Sequence

from ....sim.engine.entrants import Entrant
from ....sim.engine.strategy import DECISIONS, BatchStrategy, decider, source_of
from ....sim.game.rules import Rules
from ....sim.plugins.loading import prepare

_GAMES = {"greedy": 5_000_000, "schell": 5_000_000, "random": 4_000_000, "expert": 2_000_000}
FAST_GAMES, MIDDLING_GAMES, SLOW_GAMES = 3_000_000, 1_000_000, 200_000


class _Default(int):
    """A number of games that nobody asked for, and that is therefore no cap on `within`."""


A_MILLION: int = _Default(1_000_000)


def default_games(players: Iterable[Entrant]) -> int:
    """What the slowest of these players gets through in a short wait."""
    return min(
        _GAMES.get(part.partition("(")[0].strip().lower(), MIDDLING_GAMES)
        if player.built_in
        else SLOW_GAMES
        for player in players
        for part in (player.spec or "").split("+")
    )


def games_by_form(players: Sequence[Entrant], rules: Rules) -> int:
    """The same for players that are loaded, among whom a compiled or batch plugin is quick."""
    from ....sim.plugins.worth.strategy import WorthStrategy

    def of_strategy(strategy: BatchStrategy) -> int:
        return min(of_part(decider(strategy, decision)) for decision in DECISIONS)

    def of_part(part: BatchStrategy) -> int:
        if isinstance(part, WorthStrategy) and part.is_compiled(rules):
            return of_strategy(part.base) if part.base else FAST_GAMES
        if not isinstance(source_of(part), BatchStrategy):
            return SLOW_GAMES
        return FAST_GAMES if type(part).__name__.lower() in _GAMES else MIDDLING_GAMES

    for player in players:
        prepare(player.name, player.strategy(), rules)
    return min(of_strategy(player.strategy()) for player in players)
