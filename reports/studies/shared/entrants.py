"""A study's entrants: their names, their pairings, and how a command line gives them."""

from collections.abc import Sequence
from typing import Any

from ....sim.engine.entrants import Entrant
from ....sim.engine.setup import Setup
from ....sim.game.errors import InputError
from ....sim.game.rule_files import RulesLike, load_rules
from ....sim.game.rules import Rules
from ....sim.plugins.loading import name_of
from ....sim.plugins.players import Player
from ....sim.running.commands import player_words, revision_words, rules_words
from ....sim.storage.runs import Run


def two_sided(rules: RulesLike, study: str) -> Rules:
    rules = load_rules(rules)
    if rules.sides != 2:
        raise InputError(
            f"A {study} needs two sides, and the rules ({rules}) have {rules.sides}. "
            "For more, use `criblab match`."
        )
    return rules


def pairing(rules: Rules, seed: int, first: Entrant, second: Entrant) -> Setup:
    """Duplicate games between two players. Under `partners`, each partners itself."""
    return Setup(rules, (first, second) * (rules.players // 2), seed)


def study_words(run: Run, players: Sequence[Entrant]) -> list[str]:
    """Some players, the seed and the rules, as on the command line."""
    words = [*player_words(players), "--seed", str(run.seed), *rules_words(run.rules)]
    words += revision_words(run.revision)
    if any(player.name != player.spec for player in players if player.spec):
        words += [word for player in players for word in ("--name", player.name)]
    for rate, usual in ("overlook", 0), ("notice", 1):
        if set(rates := [getattr(player, rate) for player in players]) - {usual}:
            words += [f"--{rate}", ",".join(map(repr, rates))]
    return words


def name_given(player: Any) -> str:
    """What a player is called, without loading it."""
    return (
        str(player.name or name_of(player.strategy))
        if isinstance(player, Player)
        else name_of(player)
    )
