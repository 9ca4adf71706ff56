"""Starting an experiment from a user's options, and playing its cells."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar, cast

from ....sim.engine.entrants import Entrant
from ....sim.engine.setup import Setup
from ....sim.game.errors import InputError
from ....sim.game.fixed_cards import read_fixed_cards
from ....sim.game.no_effect import tell
from ....sim.game.notation import parse_position
from ....sim.game.rules import Rules
from ....sim.game.series import Scale, Series, parse_scale, write_scale
from ....sim.plugins.loading import prepare
from ....sim.running.idle_settings import idle_scale
from ....sim.running.options import RunOptions, while_loading
from ....sim.storage.reading import settings_reader
from ....sim.storage.row_files import drop_after, parse_keep, rows_folder
from ....sim.storage.runs import Json, Run, seeds_of
from ....sim.storage.writing import options_json
from ..shared.luck.references import check_measurable, luck_settings, stored_references
from ..shared.result import Result
from ..shared.running import Study, backfill, run_study
from .cells import CELL
from .options import OPTIONS, ExperimentOptions, StartOptions

if TYPE_CHECKING:
    from ....sim.running.chunks import MakeObserver
    from ....sim.running.runner import Job, Runner
    from ..measures.definition import Measure

R = TypeVar("R", bound=Result[Any])


def _run_options(options: ExperimentOptions) -> RunOptions:
    return cast(RunOptions, {name: one for name, one in options.items() if name not in OPTIONS})


def loading(options: ExperimentOptions) -> AbstractContextManager[None]:
    """Check the run options, and hold players to the time limit as they load."""
    return while_loading(_run_options(options))


def refuse_fixed_deal(options: StartOptions, study: str) -> None:
    if str(options.get("first_deal")).strip().lower() == "fixed":
        raise InputError(
            f"In a {study} the players take each seat in turn: with --first-deal fixed, the worth "
            "of the seat would be taken for skill. To try players in one seat, use "
            "`criblab sweep OPPONENT --over strategy=A,B`."
        )


def start_settings(run: Run, options: StartOptions, series: Series | None = None) -> Json:
    """What a run's settings hold of how its games begin."""
    rules, start = run.rules, options.get("start")
    cards = [options.get(name, ()) for name in ("hands", "kept", "thrown")]
    fixed = read_fixed_cards(cards[0], options.get("starter"), rules, *cards[1:])
    fixed = fixed.after(options.get("played", ""), start, rules)
    setup = Setup(
        rules,
        (replace(run.players[0], overlook=0.0),) * rules.players,
        run.seed,
        duplicate=bool(options.get("duplicate", True)),
        first_deal=options.get("first_deal", "rotate"),
        start=None if start is None else parse_position(str(start)),
        series=series,
        **fixed.options(),
    )
    return {"setup": options_json(setup), "suits_made_up": fixed.suits_made_up}


def cell_setup(
    run: Run, players: Sequence[Entrant], rules: Rules | None = None, seed: int | None = None
) -> Setup:
    """Games that begin as the run's do. The last of too few players fills the other sides."""
    rules, seed = rules or run.rules, run.seed if seed is None else seed
    if len(players) < rules.players:
        sides = [*players, *[players[-1]] * (rules.sides - len(players))]
        players = sides * (rules.players // rules.sides)
    if "setup" not in run.settings:
        return Setup(rules, tuple(players), seed)
    return settings_reader(run).setup(rules, players, seed, run.settings["setup"])


def scale_of(run: Run) -> Scale | None:
    return parse_scale(scale) if (scale := run.settings.get("scale")) else None


def _headline_unit(run: Run) -> Any:
    return "points" if run.settings.get("scale") else "rate"


def experiment_study(
    play: Callable[[Experiment], None], result: type[R], unit: Any = _headline_unit, **how: Any
) -> Study[R]:
    """A study whose `play` names its cells to an `Experiment`."""
    return Study(
        lambda runner, measures=(): play(Experiment(runner, measures)), result, unit, **how
    )


def with_measures(study: Study[R], measures: Any) -> tuple[Study[R], list[Json]]:
    """The study that counts some measures too, and those as its settings hold them."""
    if isinstance(measures, list | tuple) and not measures:  # Then polars need not be loaded.
        return study, []
    from ..measures.definition import measure_json, parse_measures

    given, play = parse_measures(measures), cast(Any, study.play)
    return study._replace(play=partial(play, measures=given)), list(map(measure_json, given))


def run_experiment(
    study: Study[R],
    run: Run,
    options: ExperimentOptions,
    cells: Callable[[Run], Iterable[Setup]],
    cap: int | None,
    series: Series | None = None,
) -> R:
    """Put the options in a new run's settings, check them against its `cells`, and play it."""
    keep = parse_keep(options.get("keep", ()))
    if keep and options.get("out") is None:
        raise InputError("Kept rows go in the run's folder, so --keep needs --out.")
    study, measures = with_measures(study, options.get("measures", ()))
    run.settings |= start_settings(run, options, series) | {"keep": keep}
    if measures:
        run.settings["measures"] = measures
    setups = list(cells(run))
    forms = list(dict.fromkeys(setup.rules for setup in setups))
    if (given := options.get("scale")) is not None:
        run.settings["scale"] = write_scale(scale := parse_scale(given))
        tell(idle_scale(forms) if scale[0] != scale[2] else ())
    if not run.settings.get("keep_going"):  # With that, no player is loaded in this process.
        with loading(options):
            for player, rules in dict.fromkeys((p, s.rules) for s in setups for p in s.players):
                prepare(player.name, player.strategy(), rules)  # so that any refusal comes now
            adjust, reference = options.get("adjust", False), options.get("reference")
            run.settings |= luck_settings(run.players, forms, adjust, reference)
    for setup in setups if run.settings.get("adjust", True) else ():
        check_measurable(run, setup)
    return run_study(study, run, _run_options(options), cap=cap)


def _rows(kind: str, folder: str, setup: Setup, first: int, count: int) -> Any:
    from ....sim.observers.decision_rows import DecisionRows
    from ....sim.observers.rows import DealRows, GameRows

    kinds = {"games": GameRows, "deals": DealRows, "decisions": DecisionRows}
    rows = kinds[kind](setup, first, count)
    rows.name = folder
    return rows


class Experiment:
    """Makes each cell's job, with all that the run's options ask for, and plays them."""

    def __init__(self, runner: Runner, measures: Sequence[Measure] = ()) -> None:
        self.runner, self.run, self._measures = runner, runner.run, measures
        self._cells: set[str] = set()

    def cell(
        self,
        name: str,
        setup: Setup,
        games: int,
        *observers: MakeObserver,
        by_place: bool = False,
        tallies: Mapping[str, bool] | None = None,
        adjusted: bool = True,
        observed: bool = True,
        records: int = 0,
    ) -> Job:
        """`tallies` are a `CellTally`'s names. Only an `observed` cell has rows and measures."""
        from ....sim.running.chunks import SMALL_BATCH
        from ....sim.running.runner import Job
        from .tallies import CellTally

        run, folder, every = self.run, self.runner.folder, list(observers)
        if names := {CELL: by_place} if tallies is None else tallies:
            with while_loading(self.runner.options):
                references = stored_references(run, setup) if adjusted else None
            if references and references.why_not_measured(setup):
                references = None
            every.append(
                partial(CellTally, references=references, names=names, scale=scale_of(run))
            )
            self._cells |= {name} if CELL in names else set()
        keep = run.settings.get("keep", ()) if observed else ()
        for kind in keep:
            every.append(partial(_rows, kind, rows_folder(kind, name)))
            if folder and run.manifest:
                played = run.parts[name].played if name in run.parts else 0
                drop_after(folder, rows_folder(kind, name), played)
        measured = observed and (self._measures or "measures" in run.settings)
        at_once = SMALL_BATCH if measured or "deals" in keep else None
        at_once = SMALL_BATCH // 4 if "decisions" in keep else at_once  # A game has about ninety.
        seeds = seeds_of(run) if "seeds" in run.settings else ()  # of a merged match
        made = Job(name, setup, games, every, records, at_once, seeds)
        if not measured:
            return made
        from ..measures.plan import measure_observer

        return replace(
            made, observers=[*every, measure_observer(self.runner, made, self._measures)]
        )

    def play(self, jobs: Sequence[Job]) -> None:
        from .tallies import CellTally

        backfill(self.runner, [job for job in jobs if job.name in self._cells], CellTally, CELL)
        self.runner.play(*jobs)
