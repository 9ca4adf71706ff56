"""`criblab dealer` and `sweep`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from ..sim.game.errors import InputError
from . import output
from .flags import option
from .options import (
    PLAYER_FORMS,
    PlayerDetails,
    PlayerFlags,
    by_name,
    games_option,
)
from .running import Experiment

_SHORT_WAIT = "by default, what takes a short wait."


def dealer(
    *,
    strategy: Annotated[
        str, Argument(help=f"Plays every seat, schell by default: {PLAYER_FORMS}.")
    ] = "schell",
    games: Annotated[str | None, games_option(f"In the main match; {_SHORT_WAIT}")] = None,
    ladder: Annotated[
        list[str] | None,
        option(
            "Another player to measure, for the effect of skill; again for more, or 'none'. "
            "Every built-in by default.",
            metavar="PLAYER",
        ),
    ] = None,
    grid: Annotated[
        int | None, option("Also simulate the board from every STEP-th score.", metavar="STEP")
    ] = None,
    chart: Annotated[
        Path | None, option("Write a page for the club table: chart.pdf.", metavar="FILE")
    ] = None,
    run: Experiment,
) -> None:
    """What is the deal worth? --report adds the board map and more."""
    from ..sim.game.no_effect import tell_no_effect

    if chart:
        from ..reports.render.writing import figure_path
        from ..reports.studies.dealer.chart import check_rules

        check_rules(run.rules)
        figure_path(chart)
    rungs = [rung for rung in ladder if rung.lower() != "none"] if ladder else None
    if rungs and rungs != ladder:
        tell_no_effect("--ladder none", "the ladder has the other players given")
    result = run.play("dealer", strategy, games=games, ladder=rungs, grid=grid)
    if chart:
        output.tell(f"Wrote {result.chart(chart)}")


def sweep(
    *,
    players: Annotated[
        list[str] | None,
        Argument(
            help="One a seat, or one for all; if the strategy is swept, its opponent or none. "
            f"Each is {PLAYER_FORMS}.",
            metavar="[A B C D]",
        ),
    ] = None,
    over: Annotated[
        list[str],
        option(
            "A rule, a parameter or the strategy, with its values: target=61,121, risk=0..1:0.25 "
            "or strategy=random,expert; again for a grid.",
            metavar="NAME=VALUES",
        ),
    ],
    player: Annotated[
        int | None, option("Whose parameter it is, from 1; the first's by default.", metavar="K")
    ] = None,
    games: Annotated[str | None, games_option(f"For each cell; {_SHORT_WAIT}")] = None,
    details: PlayerFlags,
    run: Experiment,
) -> None:
    """Play a match at each value of some rules, parameters or strategies."""

    if not players and details != PlayerDetails():
        raise InputError("--name, --overlook and --notice need a player, and none is given.")
    axes = by_name(over, "--over", "target=61,121 or risk=0..1:0.25")
    run.play("sweep", *details.players(players or []), over=axes, player=player, games=games)
