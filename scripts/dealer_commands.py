"""`criblab dealer` and `sweep`."""

from functools import partial
from typing import Annotated

from typer import Argument

from ..sim.game.errors import InputError
from . import options as o
from .conducting import conduct_new


def _games(meaning: str) -> object:
    return o.option(
        f"{meaning}; by default, what takes a short wait.", "--games", "-n", metavar="N"
    )


def dealer(
    strategy: Annotated[
        str, Argument(help=f"Plays every seat, schell by default: {o.PLAYER_FORMS}.")
    ] = "schell",
    games: Annotated[str | None, _games("In the main match")] = None,
    seed: o.Seed = None,
    rules: o.RulesName = "standard",
    settings: o.Settings = None,
    ladder: Annotated[
        list[str] | None,
        o.option(
            "Another player to measure, for the effect of skill; again for more, or 'none'. "
            "Every built-in by default.",
            metavar="PLAYER",
        ),
    ] = None,
    grid: Annotated[
        int | None, o.option("Also simulate the board from every STEP-th score.", metavar="STEP")
    ] = None,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    time_limit: o.TimeLimit = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    report: o.Report = False,
    as_json: o.Json = False,
) -> None:
    """What is the deal worth? --report adds the board map and much more."""
    from .. import reports

    play = partial(
        reports.dealer,
        strategy,
        games=games,
        seed=seed,
        rules=o.read_rules(rules, settings),
        ladder=[rung for rung in ladder if rung.lower() != "none"] if ladder else None,
        grid=grid,
    )
    conduct_new(
        play,
        "dealer",
        out=out,
        report=report,
        as_json=as_json,
        workers=workers,
        scheduler=scheduler,
        time_limit=time_limit,
        overwrite=overwrite,
    )


def sweep(
    players: Annotated[
        list[str],
        Argument(help=f"One a seat, or one for all: {o.PLAYER_FORMS}.", metavar="A [B C D]"),
    ],
    over: Annotated[
        list[str],
        o.option(
            "A rule or a parameter, with its values: target=61,121 or risk=0..1:0.25.",
            metavar="NAME=VALUES",
        ),
    ],
    player: Annotated[
        int | None, o.option("Whose parameter it is, from 1; the first's by default.", metavar="K")
    ] = None,
    games: Annotated[str | None, _games("For each value")] = None,
    seed: o.Seed = None,
    rules: o.RulesName = "standard",
    settings: o.Settings = None,
    independent: o.Independent = False,
    first_deal: o.FirstDeal = None,
    start: o.Start = None,
    overlook: o.Overlook = None,
    notice: o.Notice = None,
    names: o.Names = None,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    time_limit: o.TimeLimit = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    report: o.Report = False,
    as_json: o.Json = False,
) -> None:
    """Play a match at each value of one rule or parameter."""
    from .. import reports

    name, equals, values = over[0].partition("=")
    if len(over) > 1 or not equals:
        raise InputError("Give --over once, as NAME=VALUES: target=61,121 or risk=0..1:0.25.")
    play = partial(
        reports.sweep,
        *o.read_players(players, names, overlook, notice),
        over=name,
        values=values,
        player=player,
        games=games,
        seed=seed,
        rules=o.read_rules(rules, settings),
        duplicate=not independent,
        first_deal=first_deal or "rotate",
        start=start,
    )
    conduct_new(
        play,
        "sweep",
        out=out,
        report=report,
        as_json=as_json,
        workers=workers,
        scheduler=scheduler,
        time_limit=time_limit,
        overwrite=overwrite,
    )


COMMANDS = (dealer, sweep)
