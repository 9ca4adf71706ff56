"""`criblab analyse`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument

from ..sim.running.options import RunOptions
from .flags import option, run_flags
from .options import OptionalRulesFlags
from .running import DisplayFlags, NewRun


def analyse(
    *,
    files: Annotated[
        list[Path],
        Argument(help="Games from `replay --json`, or as transcripts.", metavar="FILE"),
    ],
    game: Annotated[str | None, option("Only these: 7, 1-9 or 1,5,9.", metavar="GAMES")] = None,
    against: Annotated[
        str, option("The built-in player that opponents are taken to be.", metavar="PLAYER")
    ] = "club",
    deals: Annotated[
        str | None,
        option("Deals to price each choice on: 2k for a few games, 64 for many.", metavar="N"),
    ] = None,
    seed: Annotated[int, option("Decides those deals.", metavar="S")] = 1,
    rules: OptionalRulesFlags,
    options: Annotated[RunOptions, run_flags("workers", "level", "out", "overwrite", "revision")],
    display: DisplayFlags,
) -> None:
    """Where did I go wrong? The luck and the play in recorded games."""
    from .. import reports

    study = partial(
        reports.analyse, files, game=game, against=against, deals=deals, seed=seed, rules=rules
    )
    NewRun(options, display).play("analyse", study)
