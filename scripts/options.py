"""The flags that several commands share, and reading them into the library's values."""

from dataclasses import dataclass
from functools import wraps
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from ..reports.studies.experiment.options import OPTIONS, StartOptions
from ..sim.game.errors import InputError
from ..sim.running.options import PlayOptions, RunOptions
from .flags import Group, option, run_flags

if TYPE_CHECKING:
    from ..sim import Player, Rules

PLAYER_FORMS = (
    "a name (schell), a file (mine.py, mine.py:Careful(risk=0.3)), a module (pkg.mod:Careful), "
    "or DISCARDER+PEGGER"
)


def games_option(help: str) -> Any:
    return option(help, "--games", "-n", metavar="N")


RunFolder = Annotated[Path, Argument(help="A run stored with --out.", metavar="DIR")]
Seed = Annotated[int | None, option("Decides every card; drawn if not given.", metavar="S")]
FixedSeed = Annotated[int, option("Decides every card.", metavar="S")]
Settings = Annotated[list[str] | None, option("Change one rule.", "--set", metavar="NAME=VALUE")]
Names = Annotated[list[str] | None, option("Name each player in turn.", "--name", metavar="NAME")]
Scale = Annotated[
    str | None,
    option("Game points for win/skunk/double: 1/1/1, 1/2/3, 1/2/4, acc.", metavar="W/S/D"),
]
Report = Annotated[bool, option("Also write the run's report.html.", "--report")]
Json = Annotated[bool, option("Print JSON and nothing else.", "--json")]

RunFlags = Annotated[RunOptions, run_flags(*RunOptions.__annotations__)]
PlayFlags = Annotated[PlayOptions, run_flags(*PlayOptions.__annotations__)]
ReplayFlags = Annotated[RunOptions, run_flags("time_limit", "revision")]
TimeLimitFlag = Annotated[PlayOptions, run_flags("time_limit")]


def given(**keywords: Any) -> dict[str, Any]:
    """The keywords that have a value, so that the library's defaults stand for the rest."""
    return {name: value for name, value in keywords.items() if value is not None}


def by_name(axes: list[str], flag: str, example: str) -> dict[str, str]:
    found = {name.strip(): values for name, _, values in (axis.partition("=") for axis in axes)}
    if len(found) < len(axes) or not all("=" in axis for axis in axes):
        raise InputError(f"{flag} takes each name once, as NAME=VALUES: {example}.")
    return found


def tell_empty(**flags: list[str] | str | None) -> None:
    """Of the flags that take cards, those that were given none."""
    from ..sim.game.no_effect import tell_no_effect

    for name, cards in given(**flags).items():
        if not "".join(cards).strip():
            tell_no_effect(f"--{name}", "it names no card")


def read_rules(
    rules: Annotated[
        str | None,
        option("A preset or a TOML file; standard by default.", "--rules", metavar="RULES"),
    ] = None,
    settings: Settings = None,
) -> "Rules":
    from ..sim.game.rule_files import load_rules, parse_settings

    return load_rules("standard" if rules is None else rules, **parse_settings(settings or []))


RulesFlags = Annotated["Rules", Group(read_rules)]
# This group has the flags of `read_rules`, and gives None where neither is given.
OptionalRulesFlags = Annotated[
    "Rules | None",
    Group(wraps(read_rules)(lambda **flags: read_rules(**flags) if given(**flags) else None)),
]


def _read_rates(text: str | None, flag: str, players: int, default: float) -> list[float]:
    words = (text or str(default)).replace(",", " ").split()
    try:
        rates = [float(w[:-1]) / 100 if w.endswith("%") else float(w) for w in words]
    except ValueError:
        raise InputError(f"{flag} takes rates such as 0.05,0 or 5%,0%, not {text!r}.") from None
    if len(rates) not in (1, players):
        raise InputError(f"{flag} needs one rate for all or {players} rates, not {len(rates)}.")
    return rates * (players // len(rates))


@dataclass
class PlayerDetails:
    """The players' names and their rates for muggins, in the order of the players."""

    overlook: Annotated[
        str | None, option("Each player's rate of missing its own points: 0.05,0.", metavar="RATES")
    ] = None
    notice: Annotated[
        str | None, option("Each player's rate of calling muggins; 1 by default.", metavar="RATES")
    ] = None
    names: Names = None

    def players(self, specs: list[str]) -> "list[Player]":
        from ..sim import Player

        names = self.names or []
        if len(names) > len(specs):
            raise InputError(f"--name is given more times than there are players ({len(specs)}).")
        overlooks = _read_rates(self.overlook, "--overlook", len(specs), 0)
        notices = _read_rates(self.notice, "--notice", len(specs), 1)
        return [
            Player(spec, name=name, overlook=overlook, notice=notice)
            for spec, name, overlook, notice in zip_longest(specs, names, overlooks, notices)
        ]


PlayerFlags = Annotated[PlayerDetails, Group(PlayerDetails)]


def _read_start(start: Annotated[dict[str, Any], run_flags(*StartOptions.__annotations__)]) -> Any:
    cards = {name: start.get(name) for name in ("kept", "thrown", "played")}
    tell_empty(hand=start.get("hands"), **cards)
    return start


StartFlags = Annotated[dict[str, Any], Group(_read_start)]
_COUNTING = [name for name in OPTIONS if name not in StartOptions.__annotations__]


def _read_experiment(start: StartFlags, others: Annotated[Any, run_flags(*_COUNTING)]) -> Any:
    return start | others


ExperimentFlags = Annotated[dict[str, Any], Group(_read_experiment)]


@dataclass
class SeriesDetails:
    best_of: Annotated[
        int | None, option("Play series, best of N; --games counts them.", metavar="N")
    ] = None
    first_to: Annotated[
        int | None, option("Play series, first to N game points on the --scale.", metavar="N")
    ] = None
    next_deal: Annotated[
        str | None, option("In a series: loser (the default) or alternate.", metavar="WHO")
    ] = None

    def added_to(self, options: dict[str, Any]) -> dict[str, Any]:
        """The options with any series, which takes their scale."""
        if self.best_of is None and self.first_to is None:
            if self.next_deal:
                raise InputError("--next-deal is for a series: add --best-of or --first-to.")
            return options
        from ..sim import Series

        others = given(scale=options.pop("scale", None) or None, next_deal=self.next_deal or None)
        return options | {"series": Series(best_of=self.best_of, first_to=self.first_to, **others)}


SeriesFlags = Annotated[SeriesDetails, Group(SeriesDetails)]
