"""`criblab discard` and `review`."""

from functools import partial
from typing import Annotated

from typer import Argument

from ..sim.game.errors import InputError
from . import output
from .flags import option
from .options import PLAYER_FORMS, Json, Names, PlayerDetails, RulesFlags, Seed, games_option
from .running import StudyFlags


def discard(
    *,
    cards: Annotated[
        list[str], Argument(help="The hand as dealt: '5H 5D 6C 7S KD 2C'.", metavar="CARDS")
    ],
    dealer: Annotated[bool, option("The crib is yours.", "--dealer")] = False,
    pone: Annotated[bool, option("The crib is the opponent's.", "--pone")] = False,
    start: Annotated[
        str | None,
        option("Rank by the chance of winning from here: '100-91*'.", metavar="POSITION"),
    ] = None,
    rules: RulesFlags,
    as_json: Json = False,
) -> None:
    """What should I throw? Rank every throw from one hand."""
    if dealer and pone:
        raise InputError("The crib is yours or the opponent's: give --dealer or --pone, not both.")
    from .. import strategies

    advice = strategies.discard(
        " ".join(cards), dealer=dealer if dealer or pone else None, start=start, rules=rules
    )
    output.say_either(advice.to_json(), str(advice), as_json)


def review(
    *,
    strategy: Annotated[str, Argument(help=f"It is {PLAYER_FORMS}.", metavar="STRATEGY")],
    games: Annotated[
        str | None, games_option("10k for a plugin, up to 100k for a built-in.")
    ] = None,
    seed: Seed = None,
    rules: RulesFlags,
    names: Names = None,
    run: StudyFlags,
) -> None:
    """Where does mine leak? Points lost a deal, and the costliest mistakes."""
    from .. import reports

    [player] = PlayerDetails(names=names).players([strategy])
    study = partial(reports.review, player, games=games, seed=seed, rules=rules)
    run.play("review", study)
