"""What comparisons and tournaments share: games of one player against another."""

from collections.abc import Sequence

from ....sim.engine.entrants import Entrant
from ....sim.engine.setup import Setup
from ....sim.game.errors import InputError
from ....sim.game.rule_files import RulesLike, load_rules
from ....sim.game.rules import Rules
from ....sim.running.commands import player_words, rules_words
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
    if any(player.name != player.spec for player in players if player.spec):
        words += [word for player in players for word in ("--name", player.name)]
    for habit, usual in ("overlook", 0), ("notice", 1):
        if set(rates := [getattr(player, habit) for player in players]) - {usual}:
            words += [f"--{habit}", ",".join(map(repr, rates))]
    return words
