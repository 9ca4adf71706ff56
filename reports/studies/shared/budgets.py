"""How many games a study plays unless it is told.

The number goes by who is playing and never by the clock, so that a seed always gives one result.
"""

from collections.abc import Iterable, Iterator, Sequence

from ....sim.engine.entrants import Entrant
from ....sim.engine.strategy import DECISIONS, BatchStrategy, decider, is_built_in, source_of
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


def _parts(strategy: BatchStrategy, rules: Rules) -> Iterator[BatchStrategy]:
    """What makes a strategy's decisions, leaving out compiled code but not its base."""
    from ....sim.plugins.worth.strategy import WorthStrategy

    for part in (decider(strategy, decision) for decision in DECISIONS):
        if not (isinstance(part, WorthStrategy) and part.is_compiled(rules)):
            yield part
        elif part.base:
            yield from _parts(part.base, rules)


def slowness(player: Entrant, rules: Rules) -> int:
    """0 for a built-in or compiled player, 1 for a batch plugin and 2 for one in plain Python."""
    prepare(player.name, strategy := player.strategy(), rules)
    plugins = [part for part in _parts(strategy, rules) if not is_built_in(part)]
    return max(
        (1 if isinstance(source_of(one), BatchStrategy) else 2 for one in plugins), default=0
    )


def games_by_form(players: Sequence[Entrant], rules: Rules) -> int:
    """As `default_games` for players that are loaded, where a compiled or batch plugin is quick."""
    if max(slowness(player, rules) for player in players) == 2:
        return SLOW_GAMES
    parts = [part for player in players for part in _parts(player.strategy(), rules)]
    is_fast = all(type(part).__name__.lower() in _GAMES for part in parts)
    return FAST_GAMES if is_fast else MIDDLING_GAMES
