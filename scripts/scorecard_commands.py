"""`criblab scorecard`."""

from functools import partial
from typing import Annotated

from typer import Argument

from ..sim.game.errors import InputError
from .flags import option
from .options import PLAYER_FORMS, PlayerFlags, RulesFlags, Seed, games_option, given
from .running import StudyFlags


def scorecard(
    *,
    players: Annotated[
        list[str] | None,
        Argument(
            help="Whose card it is, schell by default; and how the rest play, if otherwise: "
            f"{PLAYER_FORMS}.",
            metavar="[A [B]]",
        ),
    ] = None,
    length: Annotated[
        int | None, option("The games on the card; 22 by default.", metavar="N")
    ] = None,
    field: Annotated[
        int | None, option("The players in the qualifier; 100 by default.", metavar="N")
    ] = None,
    first_deal: Annotated[
        str | None, option("alternate (the default), or cut in each game.", metavar="HOW")
    ] = None,
    record: Annotated[
        str | None, option("Also judge a real record: 112-88.", metavar="WON-LOST")
    ] = None,
    skunks: Annotated[
        str | None, option("Those of the record that were skunks: 19-11.", metavar="WON-LOST")
    ] = None,
    games: Annotated[
        str | None, games_option("To work the cards out from; by default, a short wait's worth.")
    ] = None,
    seed: Seed = None,
    rules: RulesFlags,
    details: PlayerFlags,
    run: StudyFlags,
) -> None:
    """Am I any good? A record, a club night and a qualifier."""
    from .. import reports

    if players and len(players) > 2:
        raise InputError(
            f"A scorecard is for one player and its field, not {len(players)} players."
        )
    card = given(length=length, field=field, first_deal=first_deal, record=record, skunks=skunks)
    entered = details.players(players or ["schell"])
    study = partial(reports.scorecard, *entered, games=games, seed=seed, rules=rules, **card)
    run.play("scorecard", study)
