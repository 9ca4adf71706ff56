"""A match at each value of one rule or parameter."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

from ....sim.engine.entrants import Entrant
from ....sim.engine.setup import Setup, check_player_count, choose_seed
from ....sim.game.errors import InputError
from ....sim.game.names import numbered
from ....sim.game.no_effect import tell_no_effect
from ....sim.game.notation import parse_count, parse_position, whole_number
from ....sim.game.rule_files import RulesLike, load_rules
from ....sim.game.rules import PRESETS, STANDARD, Rules
from ....sim.plugins.loading import name_of, prepare
from ....sim.plugins.players import Player, enter
from ....sim.running.commands import rules_words
from ....sim.running.options import RunOptions, while_loading
from ....sim.storage.reading import settings_reader
from ....sim.storage.runs import Run
from ....sim.storage.writing import options_json, rules_json
from ...stats.paired import WINNERS
from ..shared.budgets import default_games
from ..shared.grids import parse_values
from ..shared.luck.references import check_measurable, luck_settings
from ..shared.parameters import tell_overridden, with_parameters
from ..shared.running import Study, backfill, run_study
from .result import SweepResult
from .statistics import SweepStatistics, part_name
from .words import as_written

if TYPE_CHECKING:
    from ....sim.running.runner import Runner

MUGGINS_RATES = ("overlook", "notice")
_MOST_GAMES_A_VALUE = 1_000_000
_MOST_WINNERS_KEPT = 2**26  # of all the values together


def sweep(
    *players: Any,
    over: str,
    values: Iterable[Any] | str,
    player: int | None = None,
    games: int | float | str | None = None,
    seed: int | None = None,
    rules: RulesLike = "standard",
    duplicate: bool = True,
    first_deal: str = "rotate",
    start: str | None = None,
    adjust: bool = False,
    reference: str | None = None,
    **options: Unpack[RunOptions],
) -> SweepResult:
    """Play a match at each value of one rule or parameter, all on the same cards.

    Args:
        players: As for `match`, but one alone fills every seat.
        over: A rule (`"target"`), a player's rate (`"overlook"`, `"notice"`), or a parameter of
            a strategy.
        values: A list, or text such as `"61,121"` or `"0..1:0.25"`.
        player: Whose parameter it is, counting from 1; the first player's by default. With this,
            `over` is never taken for a rule.
        games: For each value. By default the values share a short wait, with 1M each at most.
        seed: As for `match`.
        rules: As for `match`.
        duplicate: As for `match`.
        first_deal: As for `match`.
        start: As for `match`.
        adjust: As for `match`: the rate followed and its changes are also given luck aside.
        reference: As for `match`.
        options: How it is played: see `RunOptions`.

    Returns:
        A `SweepResult`.

    Example:
        >>> from criblab.reports import sweep
        >>> result = sweep("schell", over="target", values=[61, 121], games=200, seed=1)
        >>> result.values, len(result.first_dealer_win_rate)
        ([61, 121], 2)
    """
    if not players:
        raise InputError("A sweep needs a player: one for every seat, or one a seat.")
    base, seed, over = load_rules(rules), choose_seed(seed), str(over).strip()
    wanted = None if games is None else parse_count(games)
    given = [one if isinstance(one, Player) else Player(one) for one in players]
    tried, rule = _read_values(values), over.lower().replace("-", "_")
    if is_rule := player is None and rule in vars(STANDARD):
        over, varied, forms = rule, 0, [base.replace(**{rule: value}) for value in tried]
        tried = [getattr(form, rule) for form in forms]
        seated = [_fill_seats(given, form) for form in forms]
        base = _without_setting(base, rule)
    else:
        varied = whole_number(1 if player is None else player, "The player", 1, len(given)) - 1
        forms = [base] * len(tried)
        seated = [_seat(given, base, varied, _vary(given[varied], over, v)) for v in tried]
        _tell_overridden(given, varied, over)
    _refuse_repeats(over, tried)

    with while_loading(options):
        entered = iter(_enter([one for seats in seated for one in seats], over, is_rule))
    position = None if start is None else parse_position(str(start))
    setups = [
        Setup(
            form, tuple(next(entered) for _ in seats), seed, bool(duplicate), first_deal, position
        )
        for form, seats in zip(forms, seated, strict=True)
    ]
    entrants = list(dict.fromkeys(one for setup in setups for one in setup.players))
    with while_loading(options):
        for setup in setups:
            for one in dict.fromkeys(setup.players):
                prepare(one.name, one.strategy(), setup.rules)
        luck = luck_settings(entrants, list(dict.fromkeys(forms)), adjust, reference)
    settings = {
        "over": over,
        "values": [v if isinstance(v, bool | int | float | str) else repr(v) for v in tried],
        "varied": None if is_rule else {"seat": varied, "sides": _sides(given, base, varied, over)},
        "matches": [
            {"rules": rules_json(s.rules), "seats": [entrants.index(one) for one in s.players]}
            for s in setups
        ],
        "setup": options_json(setups[0]),
        "words": _words(given, base, f"{over}={','.join(map(_written, tried))}", player),
    }
    played = base if base in forms else forms[0]
    run = Run("sweep", played, entrants, seed, wanted or _default_games(setups), settings | luck)
    check_measurable(run, setups)
    return run_study(SWEEP, run, options, cap=wanted)


def _read_values(values: Iterable[Any] | str) -> list[Any]:
    if not isinstance(values, Iterable):
        raise InputError(f"A sweep takes a list of values, not {values!r}.")
    return parse_values(values)


def _without_setting(rules: Rules, rule: str) -> Rules:
    """Undo any change to the rule that is varied."""
    preset, changes = rules.nearest_preset()
    if rule in changes:
        tell_no_effect(f"Setting {rule}={as_written(changes[rule])}", "the sweep varies that rule")
        with suppress(InputError):  # Another change may depend on it.
            return rules.replace(**{rule: getattr(PRESETS[preset], rule)})
    return rules


def _tell_overridden(given: Sequence[Player], varied: int, over: str) -> None:
    """A lone player also fills the other seats, as it was given."""
    if len(given) > 1 and over not in MUGGINS_RATES:
        tell_overridden(given[varied], [over])
    elif len(given) > 1:
        rates = [getattr(one, over) for one in given]
        if rates[varied] != getattr(Player, over) and len(set(rates)) > 1:
            tell_no_effect(f"Player {varied + 1}'s rate in --{over}", "the sweep varies it")


def _refuse_repeats(over: str, values: list[Any]) -> None:
    for k, value in enumerate(values):
        if value != value or value in (float("inf"), float("-inf")):
            raise InputError(f"The values of {over} must be finite, not {value}.")
        if value in values[:k]:
            raise InputError(f"The value {value!r} of {over} is given twice.")


def _fill_seats(given: Sequence[Player], rules: Rules) -> list[Player]:
    copies = rules.players // len(given) if len(given) in (1, rules.sides) else 1
    check_player_count(len(given) * copies, rules)
    return [*given] * copies


def _vary(player: Player, over: str, value: Any) -> Player:
    if not over.isidentifier():
        raise InputError(f"A sweep is over a rule or a parameter, such as target, not {over!r}.")
    return (replace if over in MUGGINS_RATES else with_parameters)(player, **{over: value})


def _seat(given: Sequence[Player], rules: Rules, varied: int, variant: Player) -> list[Player]:
    """Where one name stands for a partnership, both partners vary."""
    seats = _fill_seats(given, rules)
    for seat in range(varied, rules.players, max(len(given), rules.sides)):
        seats[seat] = variant
    return seats


def _sides(given: Sequence[Player], rules: Rules, varied: int, over: str) -> list[str]:
    """Names that hold for every value."""
    seats = _seat(given, rules, varied, Player(f"{_name(given[varied])} ({over} varied)"))
    sides = (dict.fromkeys(map(_name, seats[side :: rules.sides])) for side in range(rules.sides))
    return numbered([" & ".join(names) for names in sides])


def _enter(players: list[Player], over: str, is_rule: bool) -> list[Entrant]:
    try:
        return enter(players)
    except InputError as error:
        if not is_rule and (near := get_close_matches(over.lower(), vars(STANDARD), 1, 0.75)):
            raise InputError(f"Did you mean the rule {near[0]!r}? {error}") from error
        raise


def _default_games(setups: Sequence[Setup]) -> int:
    """Longer games and fuller tables count for more."""
    work = sum(
        max(s.rules.target / STANDARD.target, 0.5)
        * (s.rules.players - 1)
        / default_games(s.players)
        for s in setups
    )
    return min(_MOST_GAMES_A_VALUE, int(float(f"{2 / work:.1g}")))


def _name(player: Player) -> str:
    return player.name or name_of(player.strategy)


def _written(value: Any) -> str:
    """As `parse_values` reads it back."""
    return value if isinstance(value, str) and value.isidentifier() else repr(value)


def _words(given: Sequence[Player], rules: Rules, over: str, player: int | None) -> list[str]:
    """The command line's players and what is varied, which the entrants no longer show."""
    words = [*(name_of(one.strategy) for one in given), "--over", over, *rules_words(rules)]
    words += [] if player is None else ["--player", str(player)]
    if any(one.name for one in given):
        words += [word for one in given for word in ("--name", _name(one))]
    for rate in MUGGINS_RATES:
        rates = [float(getattr(one, rate)) for one in given]
        if set(rates) != {getattr(Player, rate)}:
            words += [f"--{rate}", ",".join(map(repr, rates))]
    return words


def play(runner: Runner) -> None:
    from ....sim.observers.match_tallies import GameTally
    from ....sim.running.runner import Job
    from ..shared.jackknife_tallies import EndTally, WinTally
    from ..shared.luck.tallies import luck_observers
    from ..shared.paired_tallies import MOST_KEPT, WinnerTally

    run, read, jobs = runner.run, settings_reader(runner.run), []
    most = min(MOST_KEPT, _MOST_WINNERS_KEPT // len(run.settings["matches"]))
    stats = SweepStatistics(run)
    winners = partial(WinnerTally, by_place=stats.self_play, most=most)
    for k, match in enumerate(run.settings["matches"]):
        seats, rules = (
            [run.players[seat] for seat in match["seats"]],
            read.rules(match["rules"]),
        )
        setup = read.setup(rules, seats, run.seed, run.settings["setup"])
        luck = luck_observers(run, setup, [stats.luck_tally], blocks=True)
        observers = GameTally, EndTally, WinTally, winners, *luck
        jobs.append(Job(part_name(run.settings, k), setup, run.games, observers, 1))
    backfill(runner, jobs, winners, WINNERS)
    runner.play(*jobs)


SWEEP = Study(play, SweepResult, "rate")
