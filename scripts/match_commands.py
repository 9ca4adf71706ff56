"""`criblab match`, `resume` and `replay`."""

import warnings
from functools import partial
from typing import Annotated, Any

from typer import Argument

from . import options as o
from . import output
from .conducting import conduct, conduct_new


def match(
    players: Annotated[
        list[str], Argument(help=f"One a seat: {o.PLAYER_FORMS}.", metavar="A B [C D]")
    ],
    games: o.Games = "1M",
    seed: o.Seed = None,
    rules: o.RulesName = "standard",
    settings: o.Settings = None,
    independent: o.Independent = False,
    first_deal: o.FirstDeal = None,
    start: o.Start = None,
    hands: o.Hands = None,
    starter: o.Starter = None,
    overlook: o.Overlook = None,
    notice: o.Notice = None,
    best_of: o.BestOf = None,
    first_to: o.FirstTo = None,
    scale: o.Scale = None,
    next_deal: o.NextDeal = None,
    names: o.Names = None,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    time_limit: o.TimeLimit = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    keep: Annotated[
        list[str] | None, o.option("Store a row for each of: games, deals.", metavar="ROWS")
    ] = None,
    report: o.Report = False,
    as_json: o.Json = False,
) -> None:
    """Play games between strategies: win rates, skunks, dealer advantage."""
    from .. import reports

    series = o.read_series(best_of, first_to, scale, next_deal)
    play = partial(
        reports.match,
        *o.read_players(players, names, overlook, notice),
        games=games,
        seed=seed,
        rules=o.read_rules(rules, settings),
        duplicate=not independent,
        first_deal=first_deal or "rotate",
        start=start,
        hands=hands or (),
        starter=starter,
        series=series,
        keep=keep or (),
    )
    how = {
        "workers": workers,
        "scheduler": scheduler,
        "time_limit": time_limit,
        "overwrite": overwrite,
    }
    conduct_new(
        play, "series" if series else "match", out=out, report=report, as_json=as_json, **how
    )


def resume(
    folder: o.RunFolder,
    games: Annotated[
        str | None, o.option("Extend the run to this many in all.", metavar="N")
    ] = None,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    time_limit: o.TimeLimit = None,
    report: o.Report = False,
    as_json: o.Json = False,
) -> None:
    """Finish a stored run that was cut short, or extend it."""
    from .. import reports

    play = partial(
        reports.resume, folder, games, workers=workers, scheduler=scheduler, time_limit=time_limit
    )
    conduct(play, folder=folder, report=report, as_json=as_json)


def replay(
    source: Annotated[
        list[str],
        Argument(
            help="A stored run, or the players with their match's options.", metavar="DIR | A B"
        ),
    ],
    game: Annotated[str, o.option("Which: 7, 0-499 or 1,5,9.", metavar="GAMES")] = "0",
    part: Annotated[str | None, o.option("Which match of a stored study.", metavar="NAME")] = None,
    seed: Annotated[int | None, o.option("The seed of the players' match.", metavar="S")] = None,
    rules: Annotated[
        str | None, o.option("A preset or a TOML file.", "--rules", metavar="RULES")
    ] = None,
    settings: o.Settings = None,
    independent: o.Independent = False,
    first_deal: o.FirstDeal = None,
    start: o.Start = None,
    hands: o.Hands = None,
    starter: o.Starter = None,
    overlook: o.Overlook = None,
    notice: o.Notice = None,
    best_of: o.BestOf = None,
    first_to: o.FirstTo = None,
    scale: o.Scale = None,
    next_deal: o.NextDeal = None,
    names: o.Names = None,
    time_limit: o.TimeLimit = None,
    as_json: Annotated[bool, o.option("Print one game record a line.", "--json")] = False,
) -> None:
    """Show any game of a run, card by card."""
    from ..sim import InputError, PlayerChanged, narrate
    from ..sim.running.replaying import find_games

    given: dict[str, Any] = {
        "seed": seed,
        "rules": o.read_rules(rules or "standard", settings) if rules or settings else None,
        "duplicate": False if independent else None,
        "first_deal": first_deal,
        "start": start,
        "hands": hands,
        "starter": starter,
        "series": o.read_series(best_of, first_to, scale, next_deal),
    }
    given = {name: value for name, value in given.items() if value is not None}
    if len(source) == 1 and (names or overlook or notice):
        raise InputError("A stored run has its own players: leave out their names and rates.")
    players = source[0] if len(source) == 1 else o.read_players(source, names, overlook, notice)
    with output.plugins_kept_off_stdout():
        with warnings.catch_warnings(
            record=True, action="always", category=PlayerChanged
        ) as caught:
            setup, records = find_games(players, game, part=part, time_limit=time_limit, **given)
        for warning in caught or ():
            output.tell(f"Warning: {warning.message}")
        for record in records:
            if as_json:
                output.say_json(record, indent=None)
            else:
                output.say(narrate(record, setup.rules) + "\n")


COMMANDS = (match, resume, replay)
