"""The command lines that play a run, or one of its games, again."""

from collections.abc import Sequence
from dataclasses import replace

from ..engine.entrants import Entrant
from ..engine.revisions import LATEST_REVISION
from ..engine.setup import Setup
from ..game.rules import Rules
from ..game.series import parse_scale, write_scale
from .shells import command_line


def player_words(players: Sequence[Entrant]) -> list[str]:
    """An object from Python has no spelling on the command line, so its name stands in."""
    return [player.spec or player.name for player in players]


def rules_words(rules: Rules) -> list[str]:
    preset, changes = rules.nearest_preset()
    words = [] if preset == "standard" else ["--rules", preset]
    for name, value in changes.items():
        words += ["--set", f"{name}={str(value).lower()}"]
    return words


def revision_words(revision: int) -> list[str]:
    return [] if revision == LATEST_REVISION else ["--revision", str(revision)]


def field_words(players: Sequence[Entrant], seed: int, rules: Rules, revision: int) -> list[str]:
    """Some players with their names and rates, the seed and the rules."""
    words = [*player_words(players), "--seed", str(seed), *rules_words(rules)]
    if any(player.name != player.spec for player in players if player.spec):
        words += [word for player in players for word in ("--name", player.name)]
    for rate, usual in ("overlook", 0), ("notice", 1):
        if set(rates := [getattr(player, rate) for player in players]) - {usual}:
            words += [f"--{rate}", ",".join(map(repr, rates))]
    return [*words, *revision_words(revision)]


def start_words(setup: Setup) -> list[str]:
    """The options that say how games begin, and in what series."""
    series = setup.series
    options = {
        "--first-deal": setup.first_deal != "rotate" and setup.first_deal,
        "--start": setup.start,
        "--starter": setup.starter,
        "--played": setup.played,
        "--best-of": series and series.best_of,
        "--first-to": series and series.first_to,
        "--scale": series and write_scale(parse_scale(series.scale)),
        "--next-deal": series and series.next_deal,
    }
    words = [word for flag, value in options.items() if value for word in (flag, str(value))]
    fixed = {"--hand": setup.hands, "--kept": setup.kept, "--thrown": setup.thrown}
    words += [word for flag, seats in fixed.items() for cards in seats for word in (flag, cards)]
    return words if setup.duplicate else [*words, "--independent"]


def setup_words(setup: Setup, named: int | None = None) -> list[str]:
    """The players, or the first few that are `named`, and the options that give this setup."""
    players = field_words(setup.players[:named], setup.seed, setup.rules, setup.revision)
    return [*players, *start_words(setup)]


def replay_command(setup: Setup, game: int, time_limit: float | None = None) -> str:
    """How to play one game again: a command, or Python where a player is an object."""
    if any(player.spec is None for player in setup.players):
        return (
            f"criblab.sim.replay([the same players], {game}, seed={setup.seed}, the same options)"
        )
    limit = ["--time-limit", f"{time_limit:g}"] if time_limit else []
    # It is shown only to the user, so it keeps the folders that were typed.
    typed = (replace(one, spec=one.recipe.spec) if one.recipe else one for one in setup.players)
    setup = replace(setup, players=tuple(typed))
    return command_line(["criblab", "replay", *setup_words(setup), *limit, "--game", str(game)])
