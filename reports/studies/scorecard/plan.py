"""What does a card of games come to, and what does a record show?"""

from __future__ import annotations

import os
from collections.abc import Iterable
from itertools import combinations_with_replacement
from typing import TYPE_CHECKING, Any, Unpack, overload

from ....sim.engine.setup import Setup, choose_seed
from ....sim.game.errors import InputError
from ....sim.game.no_effect import tell_no_effect
from ....sim.game.notation import choice, parse_count, whole_number
from ....sim.game.rule_files import RulesLike, load_rules
from ....sim.game.score_sheets import SUFFIXES
from ....sim.plugins.players import enter
from ....sim.running.options import RunOptions, while_loading
from ....sim.storage.runs import Run
from ...stats import scorecards as club
from ..shared.budgets import default_games
from ..shared.entrants import two_sided
from ..shared.running import Study, run_study
from ..sheet.plan import judge_sheet
from ..sheet.result import SheetResult
from .record import Pair, read_record
from .result import ScorecardResult
from .statistics import FIELD, LONGEST_QUALIFIER, MATCH

if TYPE_CHECKING:
    from ....sim.running.runner import Runner

LONGEST_CARD, LARGEST_FIELD, MOST_MEMBERS = 1000, 10_000, 6


def is_sheet(given: Any) -> bool:
    """Whether what was given as a player is a frame or a spreadsheet's file, and so no code."""
    if isinstance(given, str | os.PathLike):
        return str(given).lower().endswith(SUFFIXES)
    return type(given).__name__ in ("DataFrame", "LazyFrame")


def _members(opponent: Any, grades: str | Iterable[str] | None) -> list[Any]:
    if grades is None:
        return list(opponent) if isinstance(opponent, list) else [opponent] * (opponent is not None)
    if opponent is not None:
        raise InputError("Grades say how the field plays, so give them or an opponent, not both.")
    letters = [letter for letter in "".join(grades) if letter not in " ,"]
    named = [choice(letter, "A grade", "abcd").upper() for letter in letters or [""]]
    return [f'club(grade="{grade}")' for grade in named]


@overload
def scorecard(
    player: Any = ..., opponent: Any = ..., *, sheet: None = ..., **others: Any
) -> ScorecardResult: ...
@overload
def scorecard(player: Any = ..., *, sheet: Any, **others: Any) -> SheetResult: ...
def scorecard(  # pyright: ignore[reportInconsistentOverload]
    player: Any = "schell",
    opponent: Any = None,
    *,
    sheet: Any = None,
    grades: str | Iterable[str] | None = None,
    length: int | None = None,
    field: int | None = None,
    first_deal: str = "alternate",
    record: Pair | None = None,
    skunks: Pair | None = None,
    games: int | float | str | None = None,
    seed: int | None = None,
    rules: RulesLike = "standard",
    **options: Unpack[RunOptions],
) -> ScorecardResult | SheetResult:
    """Work out a player's chances on a club night and over a card, or judge a home score sheet.

    A win is two game points and a skunk three, as in the American Cribbage Congress.

    Args:
        player: Whose card it is: any player that `match` takes.
        opponent: How everyone else plays. By default, just as `player` does. A list is a mixed
            field, with up to six different players in the proportions listed.
        sheet: Final scores with a row for each game: a CSV or tab-separated file, or a data frame,
            of up to 100,000 rows and 10 MB. It is set beside games of `player` against itself.
        grades: A field of `club` players with these grades, such as `"ABBCD"`.
        length: The games on the card: 22 by default, and up to 1,000. Up to 36, it is also ranked
            as a qualifier.
        field: The players in that qualifier, this one included; 100 by default.
        first_deal: `"alternate"` from game to game, or `"cut"` for in each.
        record: A real player's wins and losses, as `"112-88"` or `(112, 88)`, to be judged too.
            `"16/7"` is a club's card: game points and wins, in `length` games or else nine.
        skunks: How many of those were won and lost by a skunk, as `"19-11"`.
        games: The single games to play, from which every card is worked out. By default, from 1M
            for the quickest built-ins down to 40k for a plugin.
        seed: Decides every card dealt. Without one, one is drawn, and the result has it.
        rules: A preset's name, a TOML file or a `Rules`, with two sides.
        options: How it is played: see `RunOptions`.

    Returns:
        A `ScorecardResult`, or for a sheet a `SheetResult`.

    Example:
        >>> from criblab.reports import scorecard
        >>> result = scorecard("schell", length=22, games=2000, seed=1)
        >>> round(result.wins_at_least[13].value, 2)
        0.26
    """
    seed, wanted = choose_seed(seed), None if games is None else parse_count(games)
    if sheet is None and is_sheet(player):
        sheet, player = player, "schell"
    members = _members(opponent, grades)
    if any(map(is_sheet, (player, *members))):
        raise InputError("A scorecard takes one score sheet, as --sheet FILE, and not as a player.")
    if sheet is not None:
        if members or first_deal != "alternate" or {length, field} != {None} or record or skunks:
            raise InputError(
                "A sheet has its own games, so it takes no opponent, grades, length, field, first "
                "deal or record. One player may be named, for the games between equals."
            )
        return judge_sheet(sheet, player, wanted, seed, load_rules(rules), options)
    rules = two_sided(rules, "scorecard")
    given = (
        None if length is None else whole_number(length, "The length of a card", 1, LONGEST_CARD)
    )
    length = given or club.QUALIFIER
    size = club.USUAL_FIELD if field is None else whole_number(field, "The field", 2, LARGEST_FIELD)
    if field is not None and length > LONGEST_QUALIFIER:
        tell_no_effect("--field", f"only cards of up to {LONGEST_QUALIFIER} games are ranked")
    # A match calls it rotating, and a series alternating.
    first_deal = "alternate" if str(first_deal).strip().lower() == "rotate" else first_deal
    first_deal = choice(first_deal, "The first deal", ("alternate", "cut"))
    settings = {"length": length, "field": size, "first_deal": first_deal}
    settings |= read_record(record, skunks, given)
    with while_loading(options):
        players = enter([player, *members])
    if len(set(players[1:])) > MOST_MEMBERS:
        raise InputError(f"A field can mix {MOST_MEMBERS} different players at most.")
    usual = default_games(players) // (5 * max(len(set(players[1:])), 1))
    run = Run("scorecard", rules, players, seed, wanted or usual, settings)
    return run_study(SCORECARD, run, options, cap=wanted)


def play(runner: Runner) -> None:
    """The player against the field, and then the field among itself, on the same packs."""
    from ....sim.running.runner import Job
    from .tallies import SpreadTally

    run = runner.run
    player, members = run.players[0], list(dict.fromkeys(run.players[1:] or run.players))
    own = [(player, one) for one in members]
    others = list(combinations_with_replacement([one for one in members if one != player], 2))
    packs, jobs = -(-run.games // 2), []
    for part, pairs in (MATCH, own), (FIELD, others):
        for k, (one, other) in enumerate(pairs):
            setup = Setup(run.rules, (one, other) * (run.rules.players // 2), run.seed)
            games = run.games if part == MATCH else packs * setup.group
            jobs.append(Job(f"{part}/{k}" if k else part, setup, games, [SpreadTally]))
    runner.play(*jobs)


SCORECARD = Study(play, ScorecardResult, "rate")
