"""`criblab review`."""

from functools import partial
from typing import Annotated

from typer import Argument

from .flags import option
from .options import (
    PLAYER_FORMS,
    Names,
    PlayerDetails,
    RulesFlags,
    Seed,
    StartFlags,
    games_option,
)
from .running import StudyFlags


def review(
    *,
    strategy: Annotated[str, Argument(help=f"It is {PLAYER_FORMS}.", metavar="STRATEGY")],
    against: Annotated[
        str | None, option("The other player; expert by default.", metavar="PLAYER")
    ] = None,
    games: Annotated[
        str | None, games_option("Up to 300k; 10k if a plugin is not compiled.")
    ] = None,
    seed: Seed = None,
    rules: RulesFlags,
    start: StartFlags,
    names: Names = None,
    run: StudyFlags,
) -> None:
    """Why does one beat another? The decisions, streets and situations."""
    from .. import reports

    player, *other = PlayerDetails(names=names).players([strategy, *filter(None, [against])])
    how = start | {"against": other[0] if other else against}
    run.play("review", partial(reports.review, player, games=games, seed=seed, rules=rules, **how))
