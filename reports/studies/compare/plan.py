"""Is mine better? Playing two strategies until the answer is known."""

from dataclasses import replace
from numbers import Real
from typing import Any, Unpack

from ....sim.engine.setup import choose_seed, numbered
from ....sim.game.errors import InputError
from ....sim.game.notation import parse_count
from ....sim.game.rule_files import RulesLike
from ....sim.plugins.players import enter
from ....sim.running.options import RunOptions, check_options, while_loading
from ....sim.storage.runs import Run
from ..shared.pairings import two_sided
from ..shared.running import conduct
from .result import CompareResult


def compare(
    a: Any,
    b: Any,
    *,
    margin: float = 0.005,
    games: int | float | str = 1_000_000,
    min_games: int | float | str | None = None,
    split: bool = True,
    seed: int | None = None,
    rules: RulesLike = "standard",
    **options: Unpack[RunOptions],
) -> CompareResult:
    """Play `a` against `b` until it is better, worse or equivalent, or the games run out.

    Players are given as to `match`. Between equals, a winner is named at most 5% of the time.

    Args:
        margin: They are equivalent if the win rate is this near one half: 0.005 is half a
            percentage point.
        games: The most to play before answering "undecided".
        min_games: Play at least this many, to measure the edge more finely than the verdict needs.
        split: Also play each half of `a` against `b`, to tell discarding from pegging. This
            takes three times the games.
        seed: Decides every card. Without one, one is drawn, and the result has it.
        rules: A preset's name, a TOML file or a `Rules`, with two sides.
        options: `workers`, `out`, `overwrite`, `progress`, `time_limit` and `scheduler`.
    """
    check_options(options)
    rules, seed, most = two_sided(rules, "comparison"), choose_seed(seed), parse_count(games)
    if not (isinstance(margin, Real) and 0 <= float(margin) < 0.5):
        raise InputError(
            f"The margin must be from 0 to below 0.5, such as 0.005 for 0.5%, not {margin!r}."
        )
    least = 0 if min_games is None else parse_count(min_games)
    if least > most:
        raise InputError(f"At least {least:,} games cannot be played within a limit of {most:,}.")
    with while_loading(options):
        players = enter([a, b])
    names = numbered([player.name for player in players])
    players = [replace(player, name=name) for player, name in zip(players, names, strict=True)]
    settings = {"margin": float(margin), "min_games": least, "split": bool(split)}
    return conduct(CompareResult, Run("compare", rules, players, seed, most, settings), options)
