"""A match at each combination of some rules, parameters and strategies."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from typing import Any, Unpack

from ....sim.engine.entrants import Entrant
from ....sim.engine.setup import Setup, check_player_count, choose_seed
from ....sim.game.errors import InputError
from ....sim.game.names import numbered
from ....sim.game.no_effect import tell_no_effect
from ....sim.game.notation import parse_count, whole_number
from ....sim.game.paths import without_paths
from ....sim.game.rule_files import RulesLike, load_rules
from ....sim.game.rules import PRESETS, STANDARD, Rules
from ....sim.plugins.loading import name_of
from ....sim.plugins.players import Player, as_player, enter, name_given
from ....sim.running.commands import rules_words
from ....sim.storage.reading import settings_reader
from ....sim.storage.runs import Run
from ....sim.storage.writing import rules_json
from ..experiment.cells import WINNERS, as_written
from ..experiment.options import ExperimentOptions
from ..experiment.playing import Experiment, cell_setup, experiment_study, loading, run_experiment
from ..shared.budgets import default_games
from ..shared.grids import combinations, items_of, parse_values
from ..shared.parameters import tell_overridden, with_parameters
from ..shared.running import backfill
from .result import SweepResult
from .statistics import grid_of, is_self_play

STRATEGY, MUGGINS_RATES = "strategy", ("overlook", "notice")
_MOST_GAMES_A_CELL = 1_000_000
_MOST_WINNERS_KEPT = 2**26  # of all the cells together


def sweep(
    *players: Any,
    over: str | Mapping[str, Iterable[Any] | str],
    values: Iterable[Any] | str | None = None,
    player: int | None = None,
    games: int | float | str | None = None,
    seed: int | None = None,
    rules: RulesLike = "standard",
    **options: Unpack[ExperimentOptions],
) -> SweepResult:
    """Play a match at each combination of some values, all on the same cards.

    Args:
        players: As for `match`, but one alone fills every seat. In a sweep of the strategy, its
            opponent; with none, the strategy fills every seat.
        over: What to vary, each with its values: `{"strategy": ["random", "expert"], "target":
            "31,61"}`. It is `"strategy"`, a rule, a player's rate (`"overlook"`, `"notice"`), or a
            parameter of a strategy. Values are a list, or text such as `"61,121"` or `"0..1:0.25"`.
        values: If `over` is one name, its values.
        player: Whose parameters they are, counting from 1; the first player's by default. With
            this, a lone name is never taken for a rule.
        games: For each cell. By default the cells share a short wait, with 1M each at most.
        seed: Decides every card. Without one, one is drawn, and the result has it.
        rules: A preset's name, a TOML file or a `Rules`.
        options: See `ExperimentOptions`.

    Returns:
        A `SweepResult`.

    Example:
        >>> from criblab.reports import sweep
        >>> result = sweep(over={"strategy": "random,schell", "target": [31, 61]}, games=200)
        >>> result.values[:2]
        [('random', 31), ('random', 61)]
    """
    base, seed, given = load_rules(rules), choose_seed(seed), list(map(as_player, players))
    wanted = None if games is None else parse_count(games)
    axes, of_rules, swept = _read_axes(over, values, player)
    of_player = [name for name in axes if name not in of_rules and not (swept and name == STRATEGY)]
    if not (given or swept):
        raise InputError("A sweep needs a player, or else some strategies to try: strategy=a,b.")
    if player is not None and not of_player:
        raise InputError("--player says whose parameter is varied, but this sweep varies none.")
    k = whole_number(1 if player is None else player, "The player", 1, len(given) + swept) - 1
    for name in of_player if len(given) > 1 and not swept else ():
        _tell_overridden(given, k, name)
    base = _without_settings(base, of_rules)

    rows, forms, seated = [], [], []
    for point in combinations(axes):
        forms.append(form := base.replace(**{name: point[name] for name in of_rules}))
        field = [*([as_player(point[STRATEGY])] if swept else ()), *given]
        varied = _vary(field[k], {name: point[name] for name in of_player})
        seated.append(_seat(field, form, k, varied, swept))
        point |= {name: getattr(form, name) for name in of_rules}
        rows.append([_stored(one, swept and name == STRATEGY) for name, one in point.items()])
    _refuse_repeats(list(axes), rows)
    with loading(options):
        entered = iter(_enter([one for seats in seated for one in seats], of_player))
    tables = [[next(entered) for _ in seats] for seats in seated]
    entrants = list(dict.fromkeys(one for table in tables for one in table))

    field = [*([Player("the strategy")] if swept else ()), *given]
    named = Player(f"{name_given(field[k])} ({', '.join(of_player)} varied)") if of_player else None
    sides = _side_names(_seat(field, forms[0], k, named or field[k], swept), forms[0])
    settings = {
        "over": list(axes) if len(axes) > 1 else next(iter(axes)),
        "values": rows if len(axes) > 1 else [value for [value] in rows],
        "varied": {"seat": k, "sides": sides} if of_player or (swept and given) else None,
        "varied_rules": of_rules,
        "matches": [
            {"rules": rules_json(form), "seats": list(map(entrants.index, table))}
            for form, table in zip(forms, tables, strict=True)
        ],
        "words": _words(given, base, list(axes), rows, swept, player),
    }
    planned = wanted or _default_games(forms, tables)
    run = Run("sweep", base if base in forms else forms[0], entrants, seed, planned, settings)
    return run_experiment(SWEEP, run, options, lambda run: _cells(run).values(), wanted)


def _read_axes(
    over: Any, values: Any, player: int | None
) -> tuple[dict[str, list[Any]], list[str], bool]:
    """Each name's values, the names that are of rules, and whether the strategy is swept."""
    if isinstance(over, Mapping) == (values is not None) or not over:
        raise InputError("Say what to vary, and its values: over={'target': [61, 121]}.")
    pairs = over.items() if isinstance(over, Mapping) else [(over, values)]
    axes, of_rules, swept = {}, [], False
    for written, given in pairs:
        name, ours = str(written).strip(), player is None or len(pairs) > 1
        if ours and (word := name.lower().replace("-", "_")) in (*vars(STANDARD), STRATEGY):
            name, swept = word, swept or word == STRATEGY
            of_rules += [] if word == STRATEGY else [word]
            given = items_of(given) if word == STRATEGY and isinstance(given, str) else given
        if not name.isidentifier():
            raise InputError(
                f"A sweep is over a rule or a parameter, such as target, not {name!r}."
            )
        if not isinstance(given, Iterable):
            raise InputError(f"A sweep takes a list of values, not {given!r}.")
        if name in axes:
            raise InputError(f"Give {name} once, with all its values.")
        axes[name] = parse_values(given)
    return axes, of_rules, swept


def _stored(value: Any, is_strategy: bool) -> Any:
    if is_strategy:
        return without_paths(name_given(value))
    return value if isinstance(value, bool | int | float | str) else repr(value)


def _without_settings(rules: Rules, varied: Sequence[str]) -> Rules:
    """Undo any change to the rules that are varied."""
    preset, changes = rules.nearest_preset()
    for rule in (rule for rule in varied if rule in changes):
        tell_no_effect(f"Setting {rule}={as_written(changes[rule])}", "the sweep varies that rule")
        with suppress(InputError):  # Another change may depend on it.
            rules = rules.replace(**{rule: getattr(PRESETS[preset], rule)})
    return rules


def _tell_overridden(given: Sequence[Player], varied: int, name: str) -> None:
    if name not in MUGGINS_RATES:
        return tell_overridden(given[varied], [name])
    rates = [getattr(one, name) for one in given]
    if rates[varied] != getattr(Player, name) and len(set(rates)) > 1:
        tell_no_effect(f"Player {varied + 1}'s rate in --{name}", "the sweep varies it")


def _refuse_repeats(axes: list[str], rows: list[list[Any]]) -> None:
    for k, row in enumerate(rows):
        for name, value in zip(axes, row, strict=True):
            if value != value or value in (float("inf"), float("-inf")):
                raise InputError(f"The values of {name} must be finite, not {value}.")
        if row in rows[:k]:
            raise InputError(f"{', '.join(map('{}={!r}'.format, axes, row))} is given twice.")


def _vary(player: Player, values: dict[str, Any]) -> Player:
    rates = {name: values.pop(name) for name in MUGGINS_RATES if name in values}
    return replace(with_parameters(player, **values) if values else player, **rates)


def _seat(
    field: list[Player], rules: Rules, varied: int, variant: Player, swept: bool
) -> list[Player]:
    """A lone player fills every seat, and where one name stands for a partnership both vary."""
    if swept and len(field) == 2:
        field = [field[0], *field[1:] * (rules.sides - 1)]
    seats = field * (rules.players // len(field) if len(field) in (1, rules.sides) else 1)
    check_player_count(len(seats), rules)
    for seat in range(varied, rules.players, max(len(field), rules.sides)):
        seats[seat] = variant
    return seats


def _side_names(seats: Sequence[Player], rules: Rules) -> list[str]:
    sides = (dict.fromkeys(map(name_given, seats[k :: rules.sides])) for k in range(rules.sides))
    return numbered([without_paths(" & ".join(names)) for names in sides])


def _enter(players: list[Player], parameters: list[str]) -> list[Entrant]:
    try:
        return enter(players)
    except InputError as error:
        for name in parameters:
            if near := get_close_matches(name.lower(), vars(STANDARD), 1, 0.75):
                raise InputError(f"Did you mean the rule {near[0]!r}? {error}") from error
        raise


def _default_games(forms: Sequence[Rules], tables: Sequence[Sequence[Entrant]]) -> int:
    """Longer games and fuller tables count for more."""
    work = sum(
        max(rules.target / STANDARD.target, 0.5) * (rules.players - 1) / default_games(players)
        for rules, players in zip(forms, tables, strict=True)
    )
    return min(_MOST_GAMES_A_CELL, int(float(f"{2 / work:.1g}")))


def _words(
    given: Sequence[Player],
    rules: Rules,
    axes: list[str],
    rows: list[list[Any]],
    swept: bool,
    player: int | None,
) -> list[str]:
    """The command line's players and what is varied, which the entrants no longer show."""
    words = [without_paths(name_of(one.strategy)) for one in given]
    for name, values in zip(axes, zip(*rows, strict=True), strict=True):
        bare = swept and name == STRATEGY
        written = (
            v if bare or (isinstance(v, str) and v.isidentifier()) else repr(v) for v in values
        )
        words += ["--over", f"{name}={','.join(dict.fromkeys(written))}"]
    words += [*rules_words(rules), *([] if player is None else ["--player", str(player)])]
    if any(one.name for one in given):
        words += [word for one in given for word in ("--name", without_paths(name_given(one)))]
    for rate in MUGGINS_RATES:
        if set(rates := [float(getattr(one, rate)) for one in given]) - {getattr(Player, rate)}:
            words += [f"--{rate}", ",".join(map(repr, rates))]
    return words


def _cells(run: Run) -> dict[str, Setup]:
    names, read = grid_of(run.settings)[1], settings_reader(run)
    return {
        name: cell_setup(run, [run.players[k] for k in match["seats"]], read.rules(match["rules"]))
        for name, match in zip(names, run.settings["matches"], strict=True)
    }


def play(experiment: Experiment) -> None:
    from ....sim.observers.match_tallies import GameTally
    from ..experiment.tallies import MOST_WINNERS, WinnerTally

    run, runner = experiment.run, experiment.runner
    cells, by_place = _cells(run), is_self_play(run.settings)
    most = min(MOST_WINNERS, _MOST_WINNERS_KEPT // len(cells))
    winners = partial(WinnerTally, by_place=by_place, most=most)
    jobs = [
        experiment.cell(name, setup, run.games, GameTally, winners, by_place=by_place, records=1)
        for name, setup in cells.items()
    ]
    backfill(runner, jobs, winners, WINNERS)
    experiment.play(jobs)


SWEEP = experiment_study(play, SweepResult)
