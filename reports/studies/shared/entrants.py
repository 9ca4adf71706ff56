"""A study's entrants: their sides, their opponents, and how a command line gives them."""

from collections.abc import Sequence
from typing import Any

from ....sim.engine.entrants import Entrant
from ....sim.game.errors import InputError
from ....sim.game.rule_files import RulesLike, load_rules
from ....sim.game.rules import Rules
from ....sim.running.commands import field_words
from ....sim.storage.runs import Run


def two_sided(rules: RulesLike, study: str) -> Rules:
    rules = load_rules(rules)
    if rules.sides != 2:
        raise InputError(
            f"A {study} needs two sides, and the rules ({rules}) have {rules.sides}. "
            "For more, use `criblab match`."
        )
    return rules


def study_words(run: Run, players: Sequence[Entrant]) -> list[str]:
    """Some players, the seed and the rules, as on the command line."""
    return field_words(players, run.seed, run.rules, run.revision)


def with_opponents(words: list[str], first: int, count: int) -> list[str]:
    """`study_words` of `count` players, of whom those from `first` on are given by --against."""
    pool = [word for player in words[first:count] for word in ("--against", player)]
    return [*words[:first], *pool, *words[count:]]


def pool_of(against: Any) -> list[Any]:
    """One opponent, or a list of them. A tuple is one player: a discarder and a pegger."""
    if isinstance(against, list) and not against:
        raise InputError("The list of opponents is empty.")
    return against if isinstance(against, list) else [against]
