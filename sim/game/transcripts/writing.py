"""Writing one of criblab's own records as a transcript."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from ..rule_files import RulesLike, load_rules
from ..rules import STANDARD, Rules
from .records import read_record
from .written import Noted, WrittenDeal


def _name(name: str) -> str:
    """In quotes, if a reader could take any of it for something else."""
    word = r"""(?!(?:vs?\.?|versus|against)(?: |$))(?:[^\s"#]|#(?=\d))+(?<!:)"""
    plain = re.fullmatch(f"{word}(?: {word})*", name, re.I) and name.isprintable()
    return name if plain and name[0] not in ">-\N{BULLET}" else json.dumps(name)


def _cards(cards: Sequence[Noted]) -> str:
    return " ".join(map(str, cards))


def _play(deal: WrittenDeal) -> Iterator[str]:
    for at, laid in enumerate(deal.line):
        if at and laid.leads:
            yield ""  # This makes a wider gap.
        yield f"{laid} ({laid.count}-{laid.noted_points})" if laid.noted_points else str(laid)
    if deal.shows:
        yield f" show {' '.join(map(str, deal.shows))}"


def _deal(deal: WrittenDeal, scores: Sequence[int], rules: Rules) -> Iterator[str]:
    position = "-".join(
        f"{scores[seat % rules.sides]}{'*' if seat == deal.dealer else ''}"
        for seat in range(rules.players)
    )
    hands = [f"{_cards(k)} ({_cards(t)})" for k, t in zip(deal.kept, deal.thrown, strict=True)]
    crib = f"  crib {_cards(deal.crib)}" if rules.crib_extra else ""
    yield f"{position}  {' / '.join(hands)}{crib}  cut {deal.starter}"
    if deal.line:
        yield f"    {' '.join(_play(deal))}"


def transcript(record: dict[str, Any], rules: RulesLike = "standard") -> str:
    """Write a game as a person would at the table, in the form that `read_games` reads.

    Args:
        record: A game from `replay`.
        rules: Those that it was played under.

    Returns:
        A line of names, two lines for each deal, and the final score.

    Example:
        >>> from criblab.sim import replay, transcript
        >>> [game] = replay(["schell", "greedy"], 0, seed=1)
        >>> transcript(game).splitlines()[0]
        'Game 0: schell v greedy'
    """
    rules = load_rules(rules)
    game = read_record(record, rules, "The record")
    names = " v ".join(map(_name, game.players))
    lines = [f"{game.title}: {names}" if game.title else names]
    lines += [] if rules == STANDARD else [f"rules: {rules}"]
    boards = [score.scores for score in (game.start, *(d.after for d in game.deals)) if score]
    for deal, scores in zip(game.deals, boards, strict=False):
        lines += _deal(deal, scores, rules)
    return "\n".join([*lines, f"final {'-'.join(map(str, boards[-1]))}"])
