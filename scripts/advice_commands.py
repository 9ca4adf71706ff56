"""`criblab discard` and `review`."""

from functools import partial
from typing import Annotated

from typer import Argument

from ..sim.game.errors import InputError
from . import options as o
from . import output
from .conducting import conduct_new


def discard(
    cards: Annotated[
        list[str], Argument(help="The hand as dealt: '5H 5D 6C 7S KD 2C'.", metavar="CARDS")
    ],
    dealer: Annotated[bool, o.option("The crib is yours.", "--dealer")] = False,
    pone: Annotated[bool, o.option("The crib is the opponent's.", "--pone")] = False,
    start: Annotated[
        str | None,
        o.option("Rank by the chance of winning from here: '100-91*'.", metavar="POSITION"),
    ] = None,
    rules: o.RulesName = "standard",
    settings: o.Settings = None,
    as_json: o.Json = False,
) -> None:
    """What should I throw? Rank every throw from one hand."""
    if dealer and pone:
        raise InputError("The crib is yours or the opponent's: give --dealer or --pone, not both.")
    from .. import strategies

    advice = strategies.discard(
        " ".join(cards),
        dealer=dealer if dealer or pone else None,
        start=start,
        rules=o.read_rules(rules, settings),
    )
    output.say_json(advice.to_json()) if as_json else output.say(str(advice))


def review(
    strategy: Annotated[str, Argument(help=f"It is {o.PLAYER_FORMS}.", metavar="STRATEGY")],
    games: Annotated[
        str | None,
        o.option("10k for a plugin, up to 100k for a built-in.", "--games", "-n", metavar="N"),
    ] = None,
    seed: o.Seed = None,
    rules: o.RulesName = "standard",
    settings: o.Settings = None,
    names: o.Names = None,
    workers: o.Workers = None,
    scheduler: o.Scheduler = None,
    time_limit: o.TimeLimit = None,
    out: o.Out = None,
    overwrite: o.Overwrite = False,
    report: o.Report = False,
    as_json: o.Json = False,
) -> None:
    """Where does mine leak? Points lost a deal, and the costliest mistakes."""
    from .. import reports

    [player] = o.read_players([strategy], names, None, None)
    play = partial(
        reports.review, player, games=games, seed=seed, rules=o.read_rules(rules, settings)
    )
    conduct_new(
        play,
        "review",
        out=out,
        report=report,
        as_json=as_json,
        workers=workers,
        scheduler=scheduler,
        time_limit=time_limit,
        overwrite=overwrite,
    )


COMMANDS = (discard, review)
