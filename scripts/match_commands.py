"""`criblab match`, `resume`, `merge` and `replay`."""

import warnings
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from ..sim.running.options import RunOptions
from . import output
from .flags import option, run_flags
from .options import (
    PLAYER_FORMS,
    OptionalRulesFlags,
    PlayerDetails,
    PlayerFlags,
    PlayFlags,
    ReplayFlags,
    RunFolder,
    Scale,
    SeriesFlags,
    StartFlags,
    games_option,
    given,
)
from .running import DisplayFlags, Experiment, NewRun


def match(
    *,
    players: Annotated[
        list[str], Argument(help=f"One a seat: {PLAYER_FORMS}.", metavar="A B [C D]")
    ],
    games: Annotated[
        str | None, games_option("How many: 10M, 1e6, 1_000_000; 1M by default.")
    ] = None,
    series: SeriesFlags,
    details: PlayerFlags,
    run: Experiment,
) -> None:
    """How often does it win? Win rates, skunks and the dealer's edge."""
    run.options = series.added_to(run.options)
    run.play("match", *details.players(players), games=games)


def resume(
    *,
    folder: RunFolder,
    games: Annotated[str | None, games_option("Extend the run to this many in all.")] = None,
    options: PlayFlags,
    display: DisplayFlags,
) -> None:
    """Finish a stored run that was cut short, or extend it."""
    from .. import reports

    display.run(partial(reports.resume, folder, games, **options), folder)


def merge(
    *,
    folders: Annotated[
        list[Path],
        Argument(help="Matches stored with --out, on different seeds.", metavar="DIR..."),
    ],
    out: Annotated[Path | None, option("Store the merged run here.", metavar="DIR")] = None,
    options: Annotated[RunOptions, run_flags("overwrite", "level")],
    display: DisplayFlags,
) -> None:
    """Pool matches played on other seeds or machines into one run."""
    from .. import reports

    def study(progress: object, **options: Any) -> Any:
        return reports.merge(folders, **options)

    NewRun(options | RunOptions(out=out), display).play("match", partial(study))


def replay(
    *,
    source: Annotated[
        list[str],
        Argument(
            help="A stored run, or the players with their match's options.", metavar="DIR | A B"
        ),
    ],
    game: Annotated[str, option("Which: 7, 0-499 or 1,5,9.", metavar="GAMES")] = "0",
    part: Annotated[str | None, option("Which match of a stored study.", metavar="NAME")] = None,
    seed: Annotated[int | None, option("The seed of the players' match.", metavar="S")] = None,
    rules: OptionalRulesFlags,
    start: StartFlags,
    series: SeriesFlags,
    scale: Scale = None,
    details: PlayerFlags,
    options: ReplayFlags,
    worths: Annotated[
        bool, option("Show what a worth plugin made of each choice.", "--worths")
    ] = False,
    written: Annotated[
        bool, option("Print two lines a deal, as `analyse` reads them.", "--transcript")
    ] = False,
    as_json: Annotated[bool, option("Print one game record a line.", "--json")] = False,
) -> None:
    """Show any game of a run, card by card."""
    from ..sim import InputError, PlayerChanged, narrate, transcript
    from ..sim.running.replaying import find_games

    if written and (as_json or worths):
        raise InputError("A transcript has a form of its own: leave out --json and --worths.")
    setup = series.added_to(start | given(scale=scale))
    setup.pop("scale", None)  # Outside a series it changes no game.
    keywords = given(seed=seed, rules=rules, **setup, **options)
    if len(source) == 1 and details != PlayerDetails():
        raise InputError("A stored run has its own players: leave out their names and rates.")
    players = source[0] if len(source) == 1 else details.players(source)
    with output.plugins_kept_off_stdout():
        with warnings.catch_warnings(
            record=True, action="always", category=PlayerChanged
        ) as caught:
            found, records = find_games(players, game, part=part, worths=worths, **keywords)
        for warning in caught or ():
            output.tell(f"Warning: {warning.message}")
        for record in records:
            if as_json:
                output.say_json(record, indent=None)
            else:
                output.say((transcript if written else narrate)(record, found.rules) + "\n")
