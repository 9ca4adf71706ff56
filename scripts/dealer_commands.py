"""`criblab dealer` and `sweep`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument

from ..sim.game.errors import InputError
from . import output
from .flags import option
from .options import (
    PLAYER_FORMS,
    ExperimentFlags,
    PlayerDetails,
    PlayerFlags,
    RulesFlags,
    Seed,
    by_name,
    games_option,
)
from .running import StudyFlags

_SHORT_WAIT = "by default, what takes a short wait."


def dealer(
    *,
    strategy: Annotated[
        str, Argument(help=f"Plays every seat, schell by default: {PLAYER_FORMS}.")
    ] = "schell",
    games: Annotated[str | None, games_option(f"In the main match; {_SHORT_WAIT}")] = None,
    seed: Seed = None,
    rules: RulesFlags,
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
    options: ExperimentFlags,
    run: StudyFlags,
) -> None:
    """What is the deal worth? --report adds the board map and more."""
    from .. import reports
    from ..sim.game.no_effect import tell_no_effect

    if chart:
        from ..reports.render.writing import figure_path
        from ..reports.studies.dealer.chart import check_rules

        check_rules(rules)
        figure_path(chart)
    rungs = [rung for rung in ladder if rung.lower() != "none"] if ladder else None
    if rungs and rungs != ladder:
        tell_no_effect("--ladder none", "the ladder has the other players given")
    study = partial(
        reports.dealer,
        strategy,
        games=games,
        seed=seed,
        rules=rules,
        ladder=rungs,
        grid=grid,
        **options,
    )
    result = run.play("dealer", study)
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
    seed: Seed = None,
    rules: RulesFlags,
    details: PlayerFlags,
    options: ExperimentFlags,
    run: StudyFlags,
) -> None:
    """Play a match at each value of some rules, parameters or strategies."""
    from .. import reports

    if not players and details != PlayerDetails():
        raise InputError("Names and rates are for the players given, and here there are none.")
    study = partial(
        reports.sweep,
        *details.players(players or []),
        over=by_name(over, "--over", "target=61,121 or risk=0..1:0.25"),
        player=player,
        games=games,
        seed=seed,
        rules=rules,
        **options,
    )
    run.play("sweep", study)
