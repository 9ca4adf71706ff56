"""`criblab compare`, `tournament` and `check`."""

from dataclasses import asdict
from functools import partial
from typing import Annotated

from typer import Argument, Exit

from ..sim.game.errors import InputError
from . import options as o
from . import output
from .conducting import conduct_new


def _read_margin(text: str) -> float:
    """A bare 0.5 could mean half a percentage point or a half, so only small fractions pass."""
    try:
        margin = float(text.strip().removesuffix("%"))
    except ValueError:
        margin = -1
    if text.strip().endswith("%") and 0 <= margin < 50:
        return margin / 100
    if not 0 <= margin < 0.1:
        raise InputError(f"--margin takes a percentage such as 0.5%, or 0.005, not {text!r}.")
    return margin


def _read_grid(axes: list[str] | None) -> dict[str, str] | None:
    if not axes:
        return None
    grid = {name.strip(): values for name, _, values in (axis.partition("=") for axis in axes)}
    if len(grid) < len(axes) or not all("=" in axis for axis in axes):
        raise InputError("--grid takes each parameter once, with its values: risk=0,0.5,1.")
    return grid


def compare(
    players: Annotated[list[str], Argument(help=f"Each is {o.PLAYER_FORMS}.", metavar="A B")],
    games: Annotated[str, o.option("The most to play.", "--games", "-n", metavar="N")] = "1M",
    min_games: Annotated[
        str | None, o.option("Play at least this many, for a finer edge.", metavar="N")
    ] = None,
    margin: Annotated[
        str, o.option("Equivalent if A's win rate is this near 50%.", metavar="PERCENT")
    ] = "0.5%",
    no_split: Annotated[
        bool, o.option("Skip the games that tell discarding from pegging.", "--no-split")
    ] = False,
    seed: o.Seed = None,
    rules: o.RulesName = "standard",
    settings: o.Settings = None,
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
    """Is A better than B? Play until the answer is known."""
    if len(players) != 2:
        more = " For more, use `criblab tournament`." * (len(players) > 2)
        raise InputError(f"A comparison needs two players, not {len(players)}.{more}")
    from .. import reports

    play = partial(
        reports.compare,
        *o.read_players(players, names, overlook, notice),
        margin=_read_margin(margin),
        games=games,
        min_games=min_games,
        split=not no_split,
        seed=seed,
        rules=o.read_rules(rules, settings),
    )
    conduct_new(
        play,
        "compare",
        out=out,
        report=report,
        as_json=as_json,
        workers=workers,
        scheduler=scheduler,
        time_limit=time_limit,
        overwrite=overwrite,
    )


def tournament(
    players: Annotated[list[str], Argument(help=f"Each is {o.PLAYER_FORMS}.", metavar="A B C...")],
    games: Annotated[
        str | None,
        o.option(
            "For each pairing; fewer by default the more there are.", "--games", "-n", metavar="N"
        ),
    ] = None,
    grid: Annotated[
        list[str] | None,
        o.option("Enter A at each value: risk=0,0.5,1 or risk=0..1:0.25.", metavar="NAME=VALUES"),
    ] = None,
    against: Annotated[
        str | None,
        o.option(
            "Play everyone against this opponent only. In names and rates it comes last.",
            metavar="PLAYER",
        ),
    ] = None,
    keep_going: Annotated[
        bool, o.option("Drop an entrant that fails, and say why.", "--keep-going")
    ] = False,
    scale: o.Scale = "1/2/3",
    seed: o.Seed = None,
    rules: o.RulesName = "standard",
    settings: o.Settings = None,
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
    """Which is best? Rate many strategies in a round robin on shared cards."""
    from .. import reports

    # For names and rates, a common opponent counts as the last player.
    field = o.read_players(
        players if against is None else [*players, against], names, overlook, notice
    )
    play = partial(
        reports.tournament,
        *field[: len(players)],
        games=games,
        grid=_read_grid(grid),
        against=None if against is None else field[-1],
        keep_going=keep_going,
        scale=scale or "",
        seed=seed,
        rules=o.read_rules(rules, settings),
    )
    conduct_new(
        play,
        "tournament",
        out=out,
        report=report,
        as_json=as_json,
        workers=workers,
        scheduler=scheduler,
        time_limit=time_limit,
        overwrite=overwrite,
    )


def check(
    players: Annotated[list[str], Argument(help=f"Each is {o.PLAYER_FORMS}.", metavar="FILE...")],
    games: Annotated[
        str, o.option("How many each, if three seconds allow.", "--games", "-n", metavar="N")
    ] = "2000",
    seed: Annotated[int, o.option("Decides every card.", metavar="S")] = 0,
    rules: o.RulesName = "standard",
    settings: o.Settings = None,
    time_limit: o.TimeLimit = None,
    as_json: o.Json = False,
) -> None:
    """Try plugins for legality, reproducibility, hidden state and speed."""
    from ..reports.studies.checking import checks

    found = []
    with output.plugins_kept_off_stdout():
        for one in checks(players, games, seed, o.read_rules(rules, settings), time_limit):
            found.append(one)
            if not as_json:
                output.say(str(one))
        passed = sum(one.ok for one in found)
        if as_json:
            output.say_json({"players": [asdict(one) | {"ok": one.ok} for one in found]})
        elif len(found) > 1:
            output.say(f"{passed} of {len(found)} passed.")
    if passed < len(found):
        raise Exit(1)


COMMANDS = (compare, tournament, check)
