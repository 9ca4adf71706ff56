"""`criblab dealer` and `sweep`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument

from ..sim.game.errors import InputError
from . import output
from .flags import option
from .luck_options import LuckFlags
from .options import PLAYER_FORMS, PlayerFlags, RulesFlags, Seed, StartFlags, games_option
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
    )
    result = run.play("dealer", study)
    if chart:
        output.tell(f"Wrote {result.chart(chart)}")


def sweep(
    *,
    players: Annotated[
        list[str],
        Argument(help=f"One a seat, or one for all: {PLAYER_FORMS}.", metavar="A [B C D]"),
    ],
    over: Annotated[
        list[str],
        option(
            "A rule or a parameter, with its values: target=61,121 or risk=0..1:0.25.",
            metavar="NAME=VALUES",
        ),
    ],
    player: Annotated[
        int | None, option("Whose parameter it is, from 1; the first's by default.", metavar="K")
    ] = None,
    games: Annotated[str | None, games_option(f"For each value; {_SHORT_WAIT}")] = None,
    seed: Seed = None,
    rules: RulesFlags,
    start: StartFlags,
    details: PlayerFlags,
    luck: LuckFlags,
    run: StudyFlags,
) -> None:
    """Play a match at each value of one rule or parameter."""
    from .. import reports

    name, equals, values = over[0].partition("=")
    if len(over) > 1 or not equals:
        raise InputError("Give --over once, as NAME=VALUES: target=61,121 or risk=0..1:0.25.")
    study = partial(
        reports.sweep,
        *details.players(players),
        over=name,
        values=values,
        player=player,
        games=games,
        seed=seed,
        rules=rules,
        **start,
        **luck,
    )
    run.play("sweep", study)
