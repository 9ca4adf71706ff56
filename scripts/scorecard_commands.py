"""`criblab scorecard`."""

from functools import partial
from pathlib import Path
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
            help="Whose card it is, schell by default; and how the rest play, if otherwise, with "
            f"several for a mixed field: {PLAYER_FORMS}.",
            metavar="[A [B...]]",
        ),
    ] = None,
    sheet: Annotated[
        Path | None, option("Judge a home score sheet, with a row for each game.", metavar="FILE")
    ] = None,
    grades: Annotated[
        str | None,
        option("A field of club players with these grades: ABBCD.", "--grades", metavar="GRADES"),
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
        str | None,
        option("Also judge a real record: 112-88, or a club's 16/7.", metavar="WON-LOST"),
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
    """Am I any good? A score sheet, a record, a club night and a qualifier."""
    from .. import reports
    from ..reports.studies.scorecard.plan import is_sheet

    named = list(players or [])
    files = [*filter(None, [sheet]), *filter(is_sheet, named)]
    if len(files) > 1:
        raise InputError(f"A scorecard takes one score sheet, not {len(files)}.")
    player, *others = details.players([one for one in named if one not in files] or ["schell"])
    card = given(length=length, field=field, first_deal=first_deal, record=record, skunks=skunks)
    card |= given(sheet=next(iter(files), None), grades=grades, opponent=others or None)
    study = partial(reports.scorecard, player, games=games, seed=seed, rules=rules, **card)
    run.play("scorecard", study)
