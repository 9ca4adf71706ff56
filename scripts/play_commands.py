"""`criblab play`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from . import output
from .flags import option
from .options import PLAYER_FORMS, RulesFlags, Seed, given


def play(
    *,
    opponent: Annotated[
        str, Argument(help=f"Who to play: {PLAYER_FORMS}.", metavar="[OPPONENT]")
    ] = "club",
    tutor: Annotated[
        bool, option("Point out a mistake or a blunder, and let you take it back.", "--tutor")
    ] = False,
    name: Annotated[
        str | None, option("Yours, for the transcript.", "--name", metavar="NAME")
    ] = None,
    out: Annotated[
        Path | None,
        option("A new file for the transcript; by default, named for the day.", metavar="FILE"),
    ] = None,
    resume: Annotated[
        Path | None, option("Go on with a game, by the command in its first line.", metavar="FILE")
    ] = None,
    start: Annotated[
        str | None, option("Begin at a position, your score first: '100-91*'.", metavar="POSITION")
    ] = None,
    deals: Annotated[
        str | None, option("Deals to price each choice on in the analysis.", metavar="N")
    ] = None,
    seed: Seed = None,
    rules: RulesFlags,
) -> None:
    """Play a game yourself, with hints, and see it analysed."""
    from .. import reports

    how = given(name=name, out=out, resume=resume, start=start, deals=deals, seed=seed)
    reports.play(opponent, tutor=tutor, rules=rules, say=output.say, **how)
