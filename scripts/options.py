"""The flags that several commands share, and reading them into the library's values."""

from dataclasses import dataclass
from functools import wraps
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

from ..sim.game.errors import InputError
from ..sim.running.options import PlayOptions, RunOptions
from .flags import Group, option, run_flags

if TYPE_CHECKING:
    from ..sim import Player, Rules, Series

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
            raise InputError(f"There are more of --name than the {len(specs)} players.")
        overlooks = _read_rates(self.overlook, "--overlook", len(specs), 0)
        notices = _read_rates(self.notice, "--notice", len(specs), 1)
        return [
            Player(spec, name=name, overlook=overlook, notice=notice)
            for spec, name, overlook, notice in zip_longest(specs, names, overlooks, notices)
        ]


PlayerFlags = Annotated[PlayerDetails, Group(PlayerDetails)]


def _read_start(
    independent: Annotated[
        bool, option("Fresh cards for every game: no duplicates.", "--independent")
    ] = False,
    first_deal: Annotated[
        str | None,
        option("rotate (the default), cut, or fixed on the first player.", metavar="HOW"),
    ] = None,
    start: Annotated[
        str | None, option("Play on from a position: '100-91*'.", metavar="POSITION")
    ] = None,
) -> dict[str, Any]:
    duplicate = False if independent else None
    return given(duplicate=duplicate, first_deal=first_deal or None, start=start)


StartFlags = Annotated[dict[str, Any], Group(_read_start)]


def _read_series(
    best_of: Annotated[
        int | None, option("Play series, best of N; --games counts them.", metavar="N")
    ] = None,
    first_to: Annotated[
        int | None, option("Play series, first to N game points.", metavar="N")
    ] = None,
    scale: Scale = None,
    next_deal: Annotated[
        str | None, option("In a series: loser (the default) or alternate.", metavar="WHO")
    ] = None,
) -> "Series | None":
    if best_of is not None or first_to is not None:
        from ..sim import Series

        others = given(scale=scale or None, next_deal=next_deal or None)
        return Series(best_of=best_of, first_to=first_to, **others)
    if scale or next_deal:
        raise InputError("--scale and --next-deal are for a series: add --best-of or --first-to.")
    return None


def _read_cards(
    hands: Annotated[
        list[str] | None,
        option(
            "Fix the first hand of --start's first score; again for the next seat.",
            "--hand",
            metavar="CARDS",
        ),
    ] = None,
    kept: Annotated[
        list[str] | None, option("As --hand, for cards that it keeps.", metavar="CARDS")
    ] = None,
    thrown: Annotated[
        list[str] | None, option("As --hand, for cards that it throws.", metavar="CARDS")
    ] = None,
    starter: Annotated[str | None, option("Fix the first starter.", metavar="CARD")] = None,
    played: Annotated[
        str | None, option("The cards laid so far; --start is the score now.", metavar="CARDS")
    ] = None,
) -> dict[str, Any]:
    tell_empty(hand=hands, kept=kept, thrown=thrown, played=played)
    return given(hands=hands, kept=kept, thrown=thrown, starter=starter, played=played)


CardFlags = Annotated[dict[str, Any], Group(_read_cards)]


def _read_match(
    *, start: StartFlags, cards: CardFlags, series: Annotated["Series | None", Group(_read_series)]
) -> dict[str, Any]:
    return start | cards | given(series=series)


# `match` and `replay` share these, so that any game of a match can be replayed.
MatchFlags = Annotated[dict[str, Any], Group(_read_match)]
