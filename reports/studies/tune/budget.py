"""How many games a tuning plays unless it is told."""

from ....sim.engine.entrants import Entrant
from ....sim.engine.strategy import DECISIONS, BatchStrategy, decider, source_of
from ....sim.game.rules import STANDARD, Rules
from ....sim.plugins.worth.strategy import WorthStrategy

# The default goes by each player's form and never by the clock, so that a seed gives one result.
FAST_GAMES, MIDDLING_GAMES, SLOW_GAMES = 3_000_000, 1_000_000, 200_000
_FAST_BUILT_INS = ("Random", "Greedy", "Schell", "Expert")


def default_games(players: list[Entrant], rules: Rules) -> int:
    """Longer games and fuller tables count for more."""
    games = min(_games(player.strategy(), rules) for player in players)
    return games // (rules.players - 1) // -(-rules.target // STANDARD.target)


def _games(strategy: BatchStrategy, rules: Rules) -> int:
    def of_part(part: BatchStrategy) -> int:
        if isinstance(part, WorthStrategy) and part.is_compiled(rules):
            return _games(part.base, rules) if part.base else FAST_GAMES
        if not isinstance(source_of(part), BatchStrategy):
            return SLOW_GAMES
        return FAST_GAMES if type(part).__name__ in _FAST_BUILT_INS else MIDDLING_GAMES

    return min(of_part(decider(strategy, decision)) for decision in DECISIONS)
