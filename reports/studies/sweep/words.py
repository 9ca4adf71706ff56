"""A sweep in sentences and in a short table."""

from itertools import combinations, compress
from operator import ne

from ...render.sections import TextTable
from ...render.wording import counted, listed, percent, rounded, rounded_percent, show
from ..experiment.cells import as_written
from ..shared.luck.words import luck_aside
from ..shared.words import PAIRING, about_intervals, sampling
from .statistics import HEADINGS, Step, SweepStatistics


def title(stats: SweepStatistics) -> str:
    sides = stats.steps[0].sides
    players = stats.run.players[0].name if stats.self_play else " against ".join(sides)
    alone = stats.self_play and len(stats.run.players) > 1
    return f"A sweep of {listed(stats.axes)}" + ("" if alone else f": {players}")


def extremes(stats: SweepStatistics, statistic: str) -> str:
    """`from 1% at target=31 to 9% at target=121`."""
    known = [(found, step.name) for step in stats.steps if (found := step.shown(statistic))]
    say = rounded_percent if statistic.endswith("rate") else rounded
    low, high = (f"{say(found)} at {name}" for found, name in (min(known), max(known)))
    return f"from {low} to {high}" if known[1:] else low


def findings(stats: SweepStatistics) -> list[str]:
    steps, unit, axes = stats.steps, stats.unit, listed(stats.axes)
    aside = luck_aside(any(cell.is_fitted for cell in stats.cells))
    if len(steps) == 1:
        return [f"At {steps[0].name}, {stats.who} {unit.say(steps[0].cell.estimate, True)}{aside}."]
    low, *_, high = ranked = sorted(steps, key=lambda step: step.cell.estimate.value)

    def above(a: Step, b: Step) -> bool:
        return stats.gap(a, b).low > 0

    least, most = (f"{unit.number(step.cell.estimate)} at {step.name}" for step in (low, high))
    verb = "nets, in game points a game," if unit.scale else "wins"
    spread = f"{stats.who} {verb} from {least} to {most}{aside}"
    if not (clear := [(a, b) for a, b in combinations(ranked, 2) if above(b, a)]):
        return [f"These games show no clear effect of {axes} on this {unit.name}: {spread}."]
    # On shared cards a gap can be clear although the two results round to the same figure.
    gap = rounded(unit.change(stats.gap(high, low)), interval=True)
    # An axis matters if two cells that differ in it alone are clearly apart.
    changed = [list(compress(stats.axes, map(ne, a.values, b.values))) for a, b in clear]
    alone = [name for name in stats.axes if [name] in changed]
    matters = f"value of {alone[0]} matters" if alone else f"combination of {axes} matters"
    matters = f"values of {listed(alone)} matter" if alone[1:] else matters
    found = [f"The {matters}: {spread}, a gap of {gap} {unit.of_change}."]
    if alone and (others := [name for name in stats.axes if name not in alone]):
        found.append(f"These games show no clear effect of {listed(others)}.")
    if close := [step for step in ranked[:-1] if not above(high, step)]:
        rivals = counted(len(close), "other") if close[1:] else close[0].name
        found.append(f"The highest, at {high.name}, cannot be told from {rivals}.")
    elif len(steps) > 2:
        found.append(f"The {unit.name} at {high.name} is clearly above all the others.")
    return found


def by_cell(stats: SweepStatistics, columns: dict[str, list[str]]) -> TextTable:
    rows = zip(stats.steps, *columns.values(), strict=True)
    return [[*stats.axes, *columns], *([*map(as_written, s.values), *row] for s, *row in rows)]


def overall(stats: SweepStatistics, *statistics: str) -> dict[str, list[str]]:
    return {
        HEADINGS[name]: [
            (percent if name.endswith("rate") else show)(step.shown(name)) for step in stats.steps
        ]
        for name in statistics
    }


def heading(stats: SweepStatistics) -> str:
    """Of the result that the sweep follows."""
    seat = stats.self_play and not stats.unit.scale
    return ("First dealer wins" if seat else stats.unit.heading) + luck_aside(stats.is_adjusted)


def changes(stats: SweepStatistics) -> dict[str, list[str]]:
    name = "Change" if stats.unit.scale else "Change (% points)"
    return {name: list(map(stats.unit.show_change, stats.changes))}


def summary(stats: SweepStatistics) -> list[TextTable]:
    unit = stats.unit
    columns = {heading(stats): [unit.show(cell.estimate) for cell in stats.cells]} | changes(stats)
    if stats.is_adjusted:
        columns["As played"] = [unit.show(cell.estimate) for cell in stats.as_played.cells]
    seat = [] if stats.self_play and not unit.scale else ["first_dealer_win_rate"]
    return [by_cell(stats, columns | overall(stats, *seat, "skunk_rate", "deals_per_game"))]


def method(stats: SweepStatistics) -> list[str]:
    return [
        sampling(stats.run.parts.values()),
        about_intervals(stats.level),
        PAIRING,
        "The intervals of a sweep's changes hold for every pair of its cells at once (Bonferroni).",
    ]


def notes(stats: SweepStatistics) -> list[str]:
    if all(step.stats.measures_seat() for step in stats.steps):
        return []
    return [
        "One side always dealt first, so the first dealer's win rate mixes its skill with the "
        "deal's worth: see --first-deal rotate."
    ]
