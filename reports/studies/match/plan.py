"""Playing a match."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

from ....sim.game.cards import Card
from ....sim.game.errors import InputError
from ....sim.game.fixed_cards import read_fixed_cards
from ....sim.game.notation import Cards, parse_count
from ....sim.game.rule_files import RulesLike, load_rules
from ....sim.game.series import Series
from ....sim.plugins.setups import make_setup
from ....sim.running.options import RunOptions, while_loading
from ....sim.storage.reading import settings_reader
from ....sim.storage.row_files import drop_after, parse_keep
from ....sim.storage.runs import Json, Run
from ....sim.storage.seeds import seeds_of
from ....sim.storage.writing import options_json
from ...stats.control_variates import BY_PLACE, BY_SIDE
from ..shared.budgets import A_MILLION
from ..shared.luck.references import check_measurable, luck_settings
from ..shared.running import Study, backfill, run_study
from .result import MatchResult

if TYPE_CHECKING:
    from ....sim.running.runner import Runner
    from ..measures.definition import Measure


def match(
    *players: Any,
    games: int | float | str = A_MILLION,
    seed: int | None = None,
    rules: RulesLike = "standard",
    duplicate: bool = True,
    first_deal: str = "rotate",
    start: str | None = None,
    hands: Cards | Sequence[Cards] = (),
    kept: Cards | Sequence[Cards] = (),
    thrown: Cards | Sequence[Cards] = (),
    starter: Card | str | None = None,
    played: Cards = "",
    series: Series | None = None,
    keep: str | Sequence[str] = (),
    measures: Measure | Sequence[Measure] = (),
    adjust: bool = False,
    reference: str | None = None,
    **options: Unpack[RunOptions],
) -> MatchResult:
    """Play full games between some players, one a seat; under `partners`, one a side will do.

    A player is text as on the command line (`"schell"`, `"mine.py:Careful(risk=0.3)"`), an object
    or class with `discard` and `play`, a pair `(discarder, pegger)`, or a `Player`.

    Args:
        players: Who plays, in the order of the seats.
        games: How many, as a number or as `"10M"`; rounded up to whole duplicate groups. With
            `series`, the number of series.
        seed: Decides every card. Without one, one is drawn, and the result has it.
        rules: A preset's name, a TOML file or a `Rules`.
        duplicate: Play each sequence of deals once in every seating, or else deal afresh.
        first_deal: `"rotate"`, `"cut"`, or `"fixed"`: the first player deals first, or with
            `start` always has the first score.
        start: A position such as `"100-91*"`. Each player takes each role in turn.
        hands: Cards fixed for the first deal: one hand, held by the first score of `start`, or a
            hand for each seat. Any cards left out are dealt.
        kept: As `hands`, for cards that are kept.
        thrown: As `hands`, for cards that go to the crib.
        starter: The first deal's starter.
        played: The cards laid so far in the first deal, in order; `start` is the score after them.
            Hidden cards are drawn as they are likely, given what their holder kept and played.
        series: Play series of games, and not single ones.
        keep: Any of `"games"`, `"deals"` and `"decisions"`: store a row for each, for
            `result.rows`.
        measures: Questions of your own to count as the games are played, for `result.measure`.
        adjust: Also measure the luck of the cards, and give the win rates with it taken out.
        reference: Who rehearses deals to measure that luck: a built-in player, or `"self"` to let
            any plugin rehearse itself. By default, what is most like each player and is safe to
            ask. Giving one implies `adjust`.
        options: How it is played: see `RunOptions`.

    Returns:
        A `MatchResult`.

    Example:
        >>> from criblab.reports import match
        >>> result = match("schell", "random", games=200, seed=1)
        >>> result.win_rate[0].low > 0.5
        True
    """
    wanted = parse_count(games, "series" if series else "games")
    rows = parse_keep(keep)
    if rows and options.get("out") is None:
        raise InputError("Kept rows go in the run's folder, so --keep needs --out.")
    study, about = with_measures(measures)
    rules = load_rules(rules)
    fixed = read_fixed_cards(hands, starter, rules, kept, thrown).after(played, start, rules)
    with while_loading(options):
        setup = make_setup(
            players,
            seed=seed,
            rules=rules,
            duplicate=duplicate,
            first_deal=first_deal,
            start=start,
            series=series,
            **fixed.options(),
        )
        luck = luck_settings(setup.players, [rules], adjust, reference)
    settings = {
        "setup": options_json(setup),
        "keep": rows,
        "suits_made_up": fixed.suits_made_up,
        **({"measures": about} if about else {}),
    }
    kind = "series" if series else "match"
    run = Run(kind, setup.rules, list(setup.players), setup.seed, wanted, settings | luck)
    check_measurable(run, [setup])
    return run_study(study, run, options, cap=None if games is A_MILLION else wanted)


def with_measures(measures: Measure | Sequence[Measure]) -> tuple[Study[MatchResult], list[Json]]:
    """The study that plays a match with some measures, and those as its settings hold them."""
    if isinstance(measures, list | tuple) and not measures:  # A plain match needs no polars.
        return MATCH, []
    from ..measures.definition import measure_json, parse_measures

    given = parse_measures(measures)
    return MATCH._replace(play=partial(play, given=given)), list(map(measure_json, given))


def play(runner: Runner, given: Sequence[Measure] = ()) -> None:
    from ....sim.observers.big_hand_tally import BigHandTally
    from ....sim.observers.match_tallies import match_observers
    from ....sim.running.chunks import SMALL_BATCH
    from ....sim.running.runner import Job

    run = runner.run
    setup = settings_reader(run).setup(run.rules, run.players, run.seed, run.settings["setup"])
    observers = [*match_observers(setup), BigHandTally]
    if "luck" in run.settings:
        from ..shared.luck.tallies import luck_observers

        # In a series the weaker side deals first more often, so there a seat has no plain rate.
        by_place = not setup.series or len(set(setup.players)) == 1
        observers += luck_observers(run, setup, [BY_SIDE, BY_PLACE] if by_place else [BY_SIDE])
    for kind in run.settings["keep"]:
        from ....sim.observers.decision_rows import DecisionRows
        from ....sim.observers.rows import DealRows, GameRows

        observers.append({"games": GameRows, "deals": DealRows, "decisions": DecisionRows}[kind])
        if runner.folder and "match" in run.parts:
            drop_after(runner.folder, kind, run.parts["match"].played)
    at_once = SMALL_BATCH if "deals" in run.settings["keep"] else None
    if "decisions" in run.settings["keep"]:
        at_once = SMALL_BATCH // 8  # A game has about ninety.
    job = Job("match", setup, run.games, observers, at_once=at_once, seeds=seeds_of(run))
    if given or "measures" in run.settings:
        from ..measures.plan import measure_observer

        job = replace(job, at_once=at_once or SMALL_BATCH)
        job = replace(job, observers=[*observers, measure_observer(runner, job, given)])
    backfill(runner, [job], BigHandTally, "big_hands")
    runner.play(job)


MATCH = SERIES = Study(play, MatchResult, "rate")
