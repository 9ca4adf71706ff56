"""The measures that a match is played with, from the start or on resuming."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from weakref import WeakSet

from ....sim.game.errors import InputError, unknown
from ....sim.observers.tally_names import measure_tally
from ....sim.running.chunks import MakeObserver
from ....sim.running.runner import Job, Runner
from .definition import Measure, measure_json, read_measure
from .tallies import MeasureTally

# A run that plays to a precision comes back at each stage, and is checked only at the first.
_checked: WeakSet[Runner] = WeakSet()


def measure_observer(runner: Runner, job: Job, given: Sequence[Measure]) -> MakeObserver:
    """What counts the run's measures: those `given`, and the others as they were stored."""
    stored = {about["name"]: about for about in runner.run.settings.get("measures", ())}
    measures, doubted = {one.name: one for one in given}, []
    for one in given:
        if one.name not in stored:
            raise (
                unknown("measure", one.name, stored)
                if stored
                else InputError("This run began without measures, so it can take none now.")
            )
        about = stored[one.name]
        if (one.per, list(one.by)) != (about["per"], list(about["by"])):
            raise _changed(one)
        if not about["expressions"] or measure_json(one)["digest"] != about["digest"]:
            doubted.append(one)
    for name, about in stored.items():
        if name not in measures:
            if (read := read_measure(about)) is None:
                why = "calls Python, which a run does not store"
                if about["expressions"]:
                    why = f"was stored by polars {about['polars']}, and this polars cannot read it"
                raise InputError(
                    f"The measure {name!r} {why}. Give it again, from Python: "
                    "resume(folder, measures=[...])."
                )
            measures[name] = read
    if runner not in _checked:
        _count_again(runner, job, doubted)
        _checked.add(runner)
    return partial(MeasureTally, measures=list(measures.values()))


def _count_again(runner: Runner, job: Job, measures: Sequence[Measure]) -> None:
    """Expressions that are written differently must give the same tally in the games so far."""
    if not (measures and (part := runner.run.parts.get(job.name)) and part.played):
        return
    observers = [partial(MeasureTally, measures=measures)]
    # A run of its own, stored nowhere, so that a refusal leaves the stored one as it was.
    with Runner(replace(runner.run, parts={}), runner.options | {"out": None}, True) as other:
        [again] = other.play(replace(job, games=part.played, observers=observers, records=0))
    for one in measures:
        if again.tallies[tally := measure_tally(one.name)] != part.tallies[tally]:
            raise _changed(one)


def _changed(measure: Measure) -> InputError:
    return InputError(
        f"The measure {measure.name!r} is not the one that this run has counted so far. "
        "Restore it, or start a new run."
    )
