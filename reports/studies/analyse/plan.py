"""In games that were written down, how much was the cards and how much the play?"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ....sim.engine.revisions import at_revision, parse_revision
from ....sim.engine.setup import choose_seed
from ....sim.game.cards import Card
from ....sim.game.errors import InputError
from ....sim.game.no_effect import tell_no_effect, tell_unread_rules
from ....sim.game.notation import parse_count, whole_number
from ....sim.game.paths import without_paths
from ....sim.game.percentages import parse_level
from ....sim.game.rule_files import RulesLike
from ....sim.game.rules import STANDARD, Rules
from ....sim.game.transcripts.checking import RecordedDeal, RecordedGame
from ....sim.game.transcripts.reading import Sources, choose_games, is_file, listed_sources
from ....sim.running.options import RunOptions
from ....sim.storage.runs import Run
from ....sim.storage.store import Folder
from ..shared.running import Study, run_study
from .result import AnalyseResult
from .statistics import MOST_ROLLOUT_DEALS, USUAL_OPPONENT

if TYPE_CHECKING:
    from ....sim.running.runner import Runner

# Over many games the rollouts' errors average out, so by default they share a budget of deals.
_BUDGET, _USUAL_DEALS, _FEWEST_DEALS = 10_000, range(64, 2001), 8
# A batch has at most this many games, and games times deals: a few seconds of work.
_GAMES_AT_ONCE, _DEALS_AT_ONCE = 40, 2500
_OPPONENTS = "club", "champion", "expert", "folk", "schell", "greedy", "random"
# The scores are written down, and only a win counts.
_UNREAD_RULES = {"cut", "muggins", "head_start", "skunk", "double_skunk"}


def analyse(
    games: Sources,
    *,
    game: int | str | None = None,
    against: str = USUAL_OPPONENT,
    deals: int | str | None = None,
    seed: int = 1,
    rules: RulesLike | None = None,
    level: float | str | None = None,
    out: Folder | None = None,
    overwrite: bool = False,
    progress: Callable[[int, int], None] | None = None,
    revision: int | None = None,
    workers: int | None = None,
) -> AnalyseResult:
    """Price every choice in some recorded games, and split each result into luck and play.

    Args:
        games: A file of transcripts or of JSON records, such a text, a record from `replay`, or a
            list of any of these. The games are for two players, to 121 at most.
        game: Only some of them: `7`, `"1-9"` or `"1,5"`. A game's number is the one in its title,
            or else its place, from 1.
        against: The built-in player that each chooser's opponent is taken to be, such as
            `"champion"` or `'club(grade="D")'`.
        deals: How many deals price each choice. By default 2,000 for up to five games, falling to
            64 for a long season.
        seed: Decides the rollouts' cards.
        rules: Those of games that do not name their own; `standard` unless given.
        level: The confidence level: `0.99`, `99` or `"99%"`. By default 95%.
        out: Store the analysis in this folder as it goes. `resume` finishes one that was stopped.
        overwrite: Replace a run that is already in that folder.
        progress: Called with the games analysed and the games in all.
        revision: Judge by `champion` as it played at this earlier revision.
        workers: Processes to judge on. By default all cores, once a season is long enough.

    Returns:
        An `AnalyseResult`.

    Example:
        >>> from criblab.reports import analyse
        >>> result = analyse("North v South\\n0-0* 2 4 K Q (5 5) cut 9: 4 8 K 8 Q 7 2 9\\n6-21\\n")
        >>> result.decisions.select("chosen", "habit").row(0)
        ('5 5', 'keeps too weak a hand')
    """
    sources, seed = listed_sources(games), choose_seed(seed)
    revision, level = parse_revision(revision), parse_level(level)
    if deals is not None:
        deals = whole_number(
            parse_count(deals, "deals"), "The deals", _FEWEST_DEALS, MOST_ROLLOUT_DEALS
        )
    from ....sim.running.replaying import parse_games

    if not isinstance(against, str) or against.partition("(")[0].strip().lower() not in _OPPONENTS:
        raise InputError(
            f"An analysis is against one of {', '.join(_OPPONENTS)}, not {against!r}. To price a "
            "choice against any player, use discard or peg."
        )
    chosen, in_all, remarks = choose_games(
        sources, rules, None if game is None else parse_games(game)
    )
    rules_given = rules is not None
    rules = _rules_of(list(chosen.values()))
    if game is not None and len(chosen) == in_all:
        tell_no_effect("--game", "the record has no other games")
    if rules_given:
        tell_unread_rules(rules, vars(rules).keys() - _UNREAD_RULES, "no chance depends on it")
    from ....sim.plugins.players import enter

    judge, opponent = enter(["champion", against])
    judge = replace(judge, about="The judge, which played out every choice.")
    with at_revision(revision):
        note = judge.strategy().prepare(rules)
    settings = {
        "files": [without_paths(str(one)) for one in sources]
        if all(map(is_file, sources))
        else ["FILE"],
        "game": None if game is None else str(game),
        "against": against,
        "deals": deals or min(max(_BUDGET // len(chosen), _USUAL_DEALS[0]), _USUAL_DEALS[-1]),
        "notes": [*remarks, note] if note else remarks,
    }
    state = {"ledgers": [], "games": [_stored(*one) for one in chosen.items()]}
    run = Run("analyse", rules, [judge, opponent], seed, len(chosen), settings, state=state)
    options = RunOptions(level=level, out=out, overwrite=overwrite, progress=progress)
    options |= RunOptions(revision=revision, workers=workers)
    return run_study(ANALYSE, run, options)


def _rules_of(games: Sequence[RecordedGame]) -> Rules:
    rules = games[0].rules
    if other := next((game for game in games if game.rules != rules), None):
        raise InputError(
            f"The games of one analysis share their rules, but {games[0].title} has {rules} and "
            f"{other.title} has {other.rules}."
        )
    usual_order = rules.leads == rules.shows_first == "pone"
    if rules.players != 2 or rules.target > STANDARD.target or not usual_order:
        raise InputError(
            f"Chances of winning are known for two players, to {STANDARD.target} at most, with "
            f"pone leading and showing first. These games use the rules '{rules}'."
        )
    return rules


def _stored(number: int, game: RecordedGame) -> list[Any]:
    """A game as plain data. It is kept until the analysis ends, so that resuming needs no file."""

    def names(cards: Iterable[Card]) -> list[str]:
        return list(map(str, cards))

    deals = [
        vars(deal)
        | {"kept": list(map(names, deal.kept)), "thrown": list(map(names, deal.thrown))}
        | {"starter": str(deal.starter), "unsuited": sorted(names(deal.unsuited))}
        | {"plays": [[seat, str(card)] for seat, card in deal.plays]}
        for deal in game.deals
    ]
    return [number, game.title, game.players, deals, list(map(without_paths, game.miscounts))]


def _restored(stored: list[Any], rules: Rules) -> tuple[int, RecordedGame]:
    def deal(data: dict[str, Any]) -> RecordedDeal:
        fields: dict[str, Any] = {
            **{
                key: tuple(tuple(map(Card, one)) for one in data[key]) for key in ("kept", "thrown")
            },
            "starter": Card(data["starter"]),
            "unsuited": frozenset(map(Card, data["unsuited"])),
            "plays": tuple((seat, Card(card)) for seat, card in data["plays"]),
        }
        return RecordedDeal(**data | fields)

    number, title, players, deals, miscounts = stored
    return number, RecordedGame(title, players, rules, tuple(map(deal, deals)), miscounts)


def _judge(runner: Runner) -> None:
    from .judging import Judging, cut_short

    run, ledgers = runner.run, runner.run.state["ledgers"]
    if len(stored := run.state.get("games", [])) != run.games:
        raise InputError(
            "An analysis has only the games of its record: add to that, and analyse it."
        )
    games, settings = [_restored(one, run.rules) for one in stored], run.settings
    how = settings["deals"], run.revision, settings["against"], cut_short(dict(games).values())
    judging = Judging(run.rules, run.seed, *how)
    at_once = min(max(_DEALS_AT_ONCE // judging.deals, 1), _GAMES_AT_ONCE)
    batches = [dict(games[at : at + at_once]) for at in range(len(ledgers), len(games), at_once)]
    if len(batches) == 1 and (runner.options.get("workers") or 1) > 1:
        tell_no_effect("--workers", "so few games are judged together in one process")
    with closing(runner.map(judging.ledgers, batches)) as results:
        for batch in results:
            ledgers += [one.to_json() for one in batch]
            runner.checkpoint()
            if progress := runner.options.get("progress"):
                progress(len(ledgers), run.games)
    del run.state["games"]


ANALYSE = Study(_judge, AnalyseResult)
