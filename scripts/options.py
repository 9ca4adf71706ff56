"""Options that several commands share, and reading them into the library's values."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ..sim.game.errors import InputError

if TYPE_CHECKING:
    from ..sim.game.rules import Rules

PLAYER_FORMS = (
    "a name (schell), a file (mine.py, mine.py:Careful(risk=0.3)), a module (pkg.mod:Careful), "
    "or DISCARDER+PEGGER"
)


def option(help: str, *flags: str, metavar: str | None = None) -> Any:
    return Option(*flags, help=help, metavar=metavar, show_default=True)


RunFolder = Annotated[Path, Argument(help="A run stored with --out.", metavar="DIR")]
Games = Annotated[str, option("How many: 10M, 1e6, 1_000_000.", "--games", "-n", metavar="N")]
Seed = Annotated[int | None, option("Decides every card; drawn if not given.", metavar="S")]
RulesName = Annotated[str, option("A preset or a TOML file.", "--rules", metavar="RULES")]
Settings = Annotated[list[str] | None, option("Change one rule.", "--set", metavar="NAME=VALUE")]
Workers = Annotated[int | None, option("Processes; all cores by default.", metavar="W")]
Scheduler = Annotated[str | None, option("Play on this Dask cluster.", metavar="ADDRESS")]
Out = Annotated[Path | None, option("Store the run in this folder.", metavar="DIR")]
Overwrite = Annotated[bool, option("Replace a run that is already there.", "--overwrite")]
Report = Annotated[bool, option("Also write the run's report.html.", "--report")]
Json = Annotated[bool, option("Print JSON and nothing else.", "--json")]
TimeLimit = Annotated[
    float | None, option("Stop a plugin that takes longer over a decision.", metavar="SECONDS")
]

Independent = Annotated[bool, option("Fresh cards for every game: no duplicates.", "--independent")]
FirstDeal = Annotated[
    str | None, option("rotate (the default), cut, or fixed on the first player.", metavar="HOW")
]
Start = Annotated[str | None, option("Play on from a position: '100-91*'.", metavar="POSITION")]
Hands = Annotated[
    list[str] | None,
    option(
        "Fix the first hand of --start's first score; again for the next seat.",
        "--hand",
        metavar="CARDS",
    ),
]
Starter = Annotated[str | None, option("Fix the first starter.", metavar="CARD")]
Names = Annotated[list[str] | None, option("Name each player in turn.", "--name", metavar="NAME")]
Overlook = Annotated[
    str | None, option("Each player's rate of missing its own points: 0.05,0.", metavar="RATES")
]
Notice = Annotated[
    str | None, option("Each player's rate of calling muggins; 1 by default.", metavar="RATES")
]
BestOf = Annotated[int | None, option("Play series, best of N; --games counts them.", metavar="N")]
FirstTo = Annotated[int | None, option("Play series, first to N game points.", metavar="N")]
Scale = Annotated[
    str | None,
    option("Game points for win/skunk/double: 1/1/1, 1/2/3, 1/2/4, acc.", metavar="W/S/D"),
]
NextDeal = Annotated[
    str | None, option("In a series: loser (the default) or alternate.", metavar="WHO")
]


def read_rules(name: str, settings: list[str] | None) -> "Rules":
    from ..sim.game.rule_files import load_rules, parse_settings

    return load_rules(name, **parse_settings(settings or []))


def _rates(text: str | None, flag: str, players: int, default: float) -> list[float]:
    words = (text or str(default)).replace(",", " ").split()
    try:
        rates = [float(w[:-1]) / 100 if w.endswith("%") else float(w) for w in words]
    except ValueError:
        raise InputError(f"{flag} takes rates such as 0.05,0 or 5%,0%, not {text!r}.") from None
    if len(rates) not in (1, players):
        raise InputError(f"{flag} needs one rate for all or {players} rates, not {len(rates)}.")
    return rates * (players // len(rates))


def read_players(
    specs: list[str], names: list[str] | None, overlook: str | None, notice: str | None
) -> list[Any]:
    from ..sim.plugins.players import Player

    if len(names or []) > len(specs):
        raise InputError(f"There are more of --name than the {len(specs)} players.")
    named = [*(names or []), *[None] * len(specs)]
    rates = _rates(overlook, "--overlook", len(specs), 0), _rates(notice, "--notice", len(specs), 1)
    return [
        Player(spec, name=name, overlook=misses, notice=sees)
        for spec, name, misses, sees in zip(specs, named, *rates, strict=False)
    ]


def read_series(
    best_of: int | None, first_to: int | None, scale: str | None, next_deal: str | None
) -> Any:
    from ..sim.game.series import Series

    if best_of is None and first_to is None:
        if scale or next_deal:
            raise InputError(
                "--scale and --next-deal are for a series: add --best-of or --first-to."
            )
        return None
    return Series(
        best_of=best_of, first_to=first_to, scale=scale or "1/1/1", next_deal=next_deal or "loser"
    )
