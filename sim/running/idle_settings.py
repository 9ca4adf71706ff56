"""Finding the settings of a run that cannot affect any of its games."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..engine.entrants import Entrant
from ..engine.setup import Setup
from ..game.no_effect import no_effect
from ..game.rules import Rules
from ..game.series import parse_scale


def idle_settings(setups: Sequence[Setup], counts_skunks: bool = True) -> Iterator[str]:
    """A note on each that is idle in all these setups. A preset's own rules are not remarked on."""
    if not setups:
        return
    forms = list(dict.fromkeys(setup.rules for setup in setups))
    chosen = {name for rules in forms for name in rules.nearest_preset()[1]}
    if "cut" in chosen and all(setup.first_deal != "cut" for setup in setups):
        why = "no cut was made. A match or a sweep makes one with --first-deal cut"
        yield no_effect("The rule cut", why)
    yield from _muggins(setups)
    yield from _skunks(forms, chosen, counts_skunks)
    if series := setups[0].series:
        if parse_scale(series.scale) != (1, 1, 1):
            yield from idle_scale(forms)
        if series.goal <= series.scale_of_goal[0] and series.next_deal != "loser":
            yield no_effect("--next-deal", "the first game decides the series")


def _muggins(setups: Sequence[Setup]) -> Iterator[str]:
    called = [setup for setup in setups if setup.rules.muggins]
    chances = [
        player.notice
        for setup in called
        for seat, player in enumerate(setup.players)
        if any(o.overlook for k, o in enumerate(setup.players) if (k - seat) % setup.rules.sides)
    ]
    if called and not any(chances):
        why = "nobody notices an opponent's" if chances else "no player overlooks any"
        see = "--notice" if chances else "--overlook"
        yield no_effect("The rule muggins", f"{why} points. See {see}")
    elif any(player.notice != 1 for setup in setups for player in setup.players):
        if not called:
            yield no_effect("The rate of noticing", "muggins is off. See --set muggins=true")
        elif set(chances) == {1}:
            yield no_effect("The rate of noticing", "that player's opponents overlook nothing")


def _skunks(forms: Sequence[Rules], chosen: set[str], counted: bool) -> Iterator[str]:
    for rule in "skunk", "double_skunk":
        if not counted and rule in chosen:
            why = "no skunks are counted here. Only a player that looks at it can be affected"
            yield no_effect(f"The rule {rule}", why)
            return
        if counted and all(getattr(rules, rule) > rules.target for rules in forms):
            margin, kind = min(getattr(rules, rule) for rules in forms), rule.replace("_", " ")
            targets = " or ".join(dict.fromkeys(str(rules.target) for rules in forms[:3]))
            games = f"game to {targets}" if len(forms) <= 3 else "game here"
            yield f"No {games} is won by {margin}, so there is no {kind}."
            return


def idle_scale(forms: Iterable[Rules]) -> Iterator[str]:
    if all(rules.skunk_line < 0 for rules in forms):
        yield no_effect("What the scale gives for a skunk", "these rules have none")


def idle_independence(setups: Sequence[Setup]) -> Iterator[str]:
    if setups and all(replace(setup, duplicate=True).group == 1 for setup in setups):
        yield no_effect("--independent", "with only one seating, every game has fresh cards anyway")


def may_have_revisions(players: Sequence[Entrant]) -> bool:
    """A plugin may ask champion, the only built-in player whose revisions differ."""
    return any(not one.built_in or "champion" in str(one.spec).lower() for one in players)


def idle_options(options: Mapping[str, Any], players: Sequence[Entrant]) -> Iterator[str]:
    """A note on each run option that cannot matter."""
    if options.get("overwrite") and options.get("out") is None:
        yield no_effect("--overwrite", "without --out there is no run to replace")
    if options.get("time_limit") and all(player.built_in for player in players):
        yield no_effect("--time-limit", "it holds only plugins, and every player is built in")
    if options.get("revision") and not may_have_revisions(players):
        yield no_effect("--revision", "of the built-in players, only champion has revisions")
