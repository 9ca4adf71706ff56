"""`criblab discard` and `peg`."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from ..sim.game.errors import InputError
from . import output
from .flags import Group, option
from .options import (
    Json,
    RulesFlags,
    given,
    tell_empty,
)
from .running import load_engine

if TYPE_CHECKING:
    from ..sim import Rules


def _read_question(
    *,
    dealer: Annotated[bool, option("You deal: the crib is yours.", "--dealer")] = False,
    pone: Annotated[bool, option("The crib is the opponent's.", "--pone")] = False,
    start: Annotated[
        str | None,
        option("Rank by the chance of winning; the score now: '100-91*'.", metavar="POSITION"),
    ] = None,
    scale: Annotated[
        str | None,
        option("With --start, rank by game points: 1/2/3, 1/2/4, acc.", metavar="W/S/D"),
    ] = None,
    against: Annotated[
        str | None,
        option(
            "The opponent, a plugin too; by default club, or for a throw without --start expert.",
            metavar="PLAYER",
        ),
    ] = None,
    deals: Annotated[
        str | None, option("How many to try: 10k, or 500 against a plain plugin.", metavar="N")
    ] = None,
    seed: Annotated[int | None, option("Decides those deals.", metavar="S")] = None,
    level: Annotated[
        str | None,
        option("Confidence level: 0.99, 99 or 99%; 95% by default.", "--level", metavar="LEVEL"),
    ] = None,
) -> dict[str, Any]:
    if dealer and pone:
        raise InputError("The crib is yours or the opponent's: give --dealer or --pone, not both.")
    role = dealer if dealer or pone else None
    trial = given(against=against, deals=deals, seed=seed, level=level)
    return given(dealer=role, start=start, scale=scale) | trial


QuestionFlags = Annotated[dict[str, Any], Group(_read_question)]


def _tell_unread(rules: "Rules", question: dict[str, Any]) -> None:
    """An opponent of the user's own may read any rule."""
    from ..sim.game.no_effect import tell_unread_rules

    if "against" not in question:
        unread = {"cut", "muggins", "head_start"}
        if "start" not in question:
            unread |= {"target", "skunk", "double_skunk", "shows_first"}
        tell_unread_rules(rules, vars(rules).keys() - unread, "this question does not depend on it")


def discard(
    *,
    cards: Annotated[
        list[str], Argument(help="The hand as dealt: '5H 5D 6C 7S KD 2C'.", metavar="CARDS")
    ],
    question: QuestionFlags,
    rules: RulesFlags,
    as_json: Json = False,
) -> None:
    """What should I throw? Rank every throw from one hand."""
    from .. import strategies

    load_engine()
    with output.plugins_kept_off_stdout():
        advice = strategies.discard(" ".join(cards), rules=rules, **question)
    _tell_unread(rules, question)
    output.say_either(advice.to_json(), str(advice), as_json)


def peg(
    *,
    cards: Annotated[
        list[str], Argument(help="The four cards kept, played or not: '2 6 7 K'.", metavar="CARDS")
    ],
    played: Annotated[
        str | None, option("Every card laid so far, in order: '4 7 x'.", metavar="CARDS")
    ] = None,
    starter: Annotated[str | None, option("The cut card, if known.", metavar="CARD")] = None,
    thrown: Annotated[str | None, option("Your own throw, if known.", metavar="CARDS")] = None,
    at_deal: Annotated[
        bool, option("--start is the score at the deal, as forums give it.", "--at-deal")
    ] = False,
    question: QuestionFlags,
    rules: RulesFlags,
    as_json: Json = False,
) -> None:
    """What should I play? Rank every card that can be laid."""
    from .. import strategies

    load_engine()
    known = given(played=played, starter=starter, thrown=thrown, at_deal=at_deal)
    tell_empty(played=played, thrown=thrown)
    with output.plugins_kept_off_stdout():
        advice = strategies.peg(" ".join(cards), rules=rules, **known, **question)
    _tell_unread(rules, question)
    output.say_either(advice.to_json(), str(advice), as_json)
