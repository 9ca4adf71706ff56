"""What does a card of games come to, and what does a record show?"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Unpack

from ....sim.engine.setup import choose_seed
from ....sim.game.no_effect import tell_no_effect
from ....sim.game.notation import choice, parse_count, whole_number
from ....sim.game.rule_files import RulesLike
from ....sim.plugins.players import enter
from ....sim.running.options import RunOptions, while_loading
from ....sim.storage.runs import Run
from ..shared.budgets import default_games
from ..shared.entrants import pairing, two_sided
from ..shared.running import Study, run_study
from . import club
from .record import Pair, read_record
from .result import ScorecardResult
from .statistics import FIELD, LONGEST_QUALIFIER, MATCH

if TYPE_CHECKING:
    from ....sim.running.runner import Runner

LONGEST_CARD, LARGEST_FIELD = 1000, 10_000


def scorecard(
    player: Any = "schell",
    opponent: Any = None,
    *,
    length: int = club.QUALIFIER,
    field: int | None = None,
    first_deal: str = "alternate",
    record: Pair | None = None,
    skunks: Pair | None = None,
    games: int | float | str | None = None,
    seed: int | None = None,
    rules: RulesLike = "standard",
    **options: Unpack[RunOptions],
) -> ScorecardResult:
    """Work out a player's chances on a club night, and over a card of any length.

    A win is two game points and a skunk three, as in the American Cribbage Congress.

    Args:
        player: Whose card it is: any player that `match` takes.
        opponent: How everyone else plays. By default, just as `player` does.
        length: The games on the card, up to 1,000. Up to 36, it is also ranked as a qualifier.
        field: The players in that qualifier, this one included; 100 by default.
        first_deal: `"alternate"` from game to game, or `"cut"` for in each.
        record: A real player's wins and losses, as `"112-88"` or `(112, 88)`, to be judged too.
        skunks: How many of those were won and lost by a skunk, as `"19-11"`.
        games: The single games to play, from which every card is worked out. By default, from 1M
            for the quickest built-ins down to 40k for a plugin.
        seed: Decides every card dealt. Without one, one is drawn, and the result has it.
        rules: A preset's name, a TOML file or a `Rules`, with two sides.
        options: How it is played: see `RunOptions`.

    Returns:
        A `ScorecardResult`.

    Example:
        >>> from criblab.reports import scorecard
        >>> result = scorecard("schell", length=22, games=2000, seed=1)
        >>> round(result.wins_at_least[13].value, 2)
        0.26
    """
    rules, seed = two_sided(rules, "scorecard"), choose_seed(seed)
    wanted = None if games is None else parse_count(games)
    length = whole_number(length, "The length of a card", 1, LONGEST_CARD)
    size = club.USUAL_FIELD if field is None else whole_number(field, "The field", 2, LARGEST_FIELD)
    if field is not None and length > LONGEST_QUALIFIER:
        tell_no_effect("--field", f"only cards of up to {LONGEST_QUALIFIER} games are ranked")
    # A match calls it rotating, and a series alternating.
    first_deal = "alternate" if str(first_deal).strip().lower() == "rotate" else first_deal
    first_deal = choice(first_deal, "The first deal", ("alternate", "cut"))
    settings = {"length": length, "field": size, "first_deal": first_deal}
    settings |= read_record(record, skunks)
    with while_loading(options):
        players = enter([player] if opponent is None else [player, opponent])
    run = Run("scorecard", rules, players, seed, wanted or default_games(players) // 5, settings)
    return run_study(SCORECARD, run, options, cap=wanted)


def play(runner: Runner) -> None:
    """The player against the field, and then the field among itself, on the same packs."""
    from ....sim.running.runner import Job
    from .tallies import SpreadTally

    run = runner.run
    player, opponent = run.players[0], run.players[-1]
    match = Job(MATCH, pairing(run.rules, run.seed, player, opponent), run.games, [SpreadTally])
    among_itself, packs = pairing(run.rules, run.seed, opponent, opponent), match.goal // 2
    field = [] if player == opponent else [Job(FIELD, among_itself, packs, [SpreadTally])]
    runner.play(match, *field)


SCORECARD = Study(play, ScorecardResult, "rate")
