"""`criblab compare`, `tournament`, `tune` and `check`."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument, Exit

from ..sim.game.errors import InputError
from . import output
from .flags import option
from .options import (
    PLAYER_FORMS,
    FixedSeed,
    Json,
    PlayerFlags,
    RulesFlags,
    TimeLimitFlag,
    by_name,
    games_option,
)
from .running import Experiment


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


def compare(
    *,
    players: Annotated[list[str], Argument(help=f"Each is {PLAYER_FORMS}.", metavar="A B")],
    against: Annotated[
        list[str] | None,
        option(
            "Judge both by their results against this player; again for a pool. In names and rates "
            "it comes last.",
            metavar="PLAYER",
        ),
    ] = None,
    games: Annotated[str | None, games_option("The most to play; 1M by default.")] = None,
    min_games: Annotated[str | None, option("Play at least this many.", metavar="N")] = None,
    margin: Annotated[
        str, option("Equivalent if A's win rate is this near 50%.", metavar="PERCENT")
    ] = "0.5%",
    no_split: Annotated[
        bool, option("Skip the games that tell discarding from pegging.", "--no-split")
    ] = False,
    review: Annotated[bool, option("Also find why, as `criblab review` does.", "--review")] = False,
    details: PlayerFlags,
    run: Experiment,
) -> None:
    """Is A better than B, and by how much? Play until it is known."""
    if len(players) != 2:
        more = " For more, use `criblab tournament`." if len(players) > 2 else ""
        raise InputError(f"A comparison needs two players, not {len(players)}.{more}")
    a, b, *pool = details.players([*players, *(against or ())])
    own = {"against": pool or None, "margin": _read_margin(margin), "split": not no_split}
    run.play("compare", a, b, games=games, min_games=min_games, review=review, **own)


def tournament(
    *,
    players: Annotated[list[str], Argument(help=f"Each is {PLAYER_FORMS}.", metavar="A B C...")],
    games: Annotated[
        str | None, games_option("For each pairing; fewer by default the more there are.")
    ] = None,
    grid: Annotated[
        list[str] | None,
        option("Enter A at each value: risk=0,0.5,1 or risk=0..1:0.25.", metavar="NAME=VALUES"),
    ] = None,
    against: Annotated[
        str | None,
        option(
            "Play everyone against this opponent only. In names and rates it comes last.",
            metavar="PLAYER",
        ),
    ] = None,
    keep_going: Annotated[
        bool, option("Drop an entrant that fails, and say why.", "--keep-going")
    ] = False,
    details: PlayerFlags,
    run: Experiment,
) -> None:
    """Which is best? Rate many in a round robin on shared cards."""
    field = details.players(players if against is None else [*players, against])
    own = {
        "against": against and field[-1],
        "grid": grid and by_name(grid, "--grid", "risk=0,0.5,1"),
    }
    run.play("tournament", *field[: len(players)], games=games, keep_going=keep_going, **own)


def tune(
    *,
    player: Annotated[str, Argument(help=f"It is {PLAYER_FORMS}.", metavar="PLAYER")],
    over: Annotated[
        list[str],
        option(
            "A parameter and its range: risk=0..2, or with a step 0..2:0.5; again for more. If its "
            "default is an integer it takes whole numbers, unless you write 0.0..2.0.",
            metavar="NAME=RANGE",
        ),
    ],
    against: Annotated[
        list[str] | None,
        option(
            "The opponent, schell by default; again for a pool. In names and rates it comes last.",
            metavar="PLAYER",
        ),
    ] = None,
    games: Annotated[
        str | None, games_option("In all; by default 3M for a worth plugin, 200k for a plain one.")
    ] = None,
    details: PlayerFlags,
    run: Experiment,
) -> None:
    """Which values are best? Search, then test them on fresh cards."""
    tuned, *pool = details.players([player, *(against or ["schell"])])
    run.play("tune", tuned, over=by_name(over, "--over", "risk=0..2"), against=pool, games=games)


def check(
    *,
    players: Annotated[list[str], Argument(help=f"Each is {PLAYER_FORMS}.", metavar="FILE...")],
    games: Annotated[str, games_option("How many each, if three seconds allow.")] = "2000",
    seed: FixedSeed = 0,
    rules: RulesFlags,
    options: TimeLimitFlag,
    as_json: Json = False,
) -> None:
    """Try plugins for legality, reproducibility, state and speed."""
    from ..reports.studies.check.plan import checks

    found = []
    with output.plugins_kept_off_stdout():
        for one in checks(players, games, seed, rules, options.get("time_limit")):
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
