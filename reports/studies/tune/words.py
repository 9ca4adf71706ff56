"""A tuning in sentences and in short tables."""

from collections.abc import Iterator, Mapping

from ....sim.game.no_effect import no_effect
from ...render.sections import TextTable
from ...render.wording import counted, listed, percent, rounded, rounded_percent
from ...stats.confidence import DEFAULT_LEVEL
from ..shared.luck.words import luck_aside
from ..shared.words import PAIRING, about_intervals, sampling
from .ranges import Range
from .search import population
from .statistics import TuneStatistics


def title(stats: TuneStatistics) -> str:
    return f"Tuning {stats.player} against {stats.opponent}"


def written(values: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={value}" for name, value in values.items())


def answer(stats: TuneStatistics) -> str:
    if not stats.gain:
        so_far = f"The values so far are {written(stats.best)}, and" if stats.path else "So far,"
        return f"{so_far} no gain has been measured."
    if stats.best == stats.start:
        return f"No gain: the search kept the starting values, {written(stats.best)}."
    unit, aside = stats.unit, luck_aside(stats.cells[0].is_fitted)
    gain = f"{rounded(unit.change(stats.gain), signed=True, interval=True)} {unit.of_change}"
    if stats.gain.low > 0:
        gain += "" if unit.scale else " of wins"
        return f"Tuning gains {gain} on fresh cards{aside}, with {written(stats.best)}."
    verdict = "No gain" if stats.gain.high < 0 else "No gain is shown"
    return (
        f"{verdict}: on fresh cards, {written(stats.best)} changes the {unit.name} by "
        f"{gain}{aside}. Keep the starting values."
    )


def findings(stats: TuneStatistics) -> Iterator[str]:
    yield answer(stats)
    if stats.gain and stats.best != stats.start:
        tuned, starting = (
            rounded_percent(one, 0.5) for one in (stats.win_rate, stats.start_win_rate)
        )
        yield (
            f"Against {stats.opponent}, the tuned values win {tuned} of games, and the starting "
            f"ones {starting}."
        )


def notes(stats: TuneStatistics) -> Iterator[str]:
    if stats.gain:
        yield from _about_the_values(stats)
    for one in stats.ranges:
        if isinstance(one.start, int) and isinstance(one.step, int) and one.high - one.low <= 3:
            yield (
                f"{one.name} starts at the integer {one.start}, so only whole numbers were tried. "
                f"For those between, write {one.name}={one.low}.0..{one.high}.0."
            )


def _about_the_values(stats: TuneStatistics) -> Iterator[str]:
    for name in stats.idle:
        yield no_effect(f"The parameter {name}", "the games had the same results at every value")
    for name in stats.at_edge:
        edge = f"{name}={stats.best[name]} is at the edge of its range"
        yield f"{edge}." if name in stats.flat else f"{edge}: a wider range may do better."
    if stats.flat:
        yield (
            f"These games show no clear effect of {listed(stats.flat)}, so other "
            f"values of {'them' if stats.flat[1:] else 'it'} may do as well."
        )
    if stats.better:
        name, point = stats.better
        yield (
            f"The search has not settled: {name}={point.value} did clearly better. "
            "Give it more games."
        )


def _range(one: Range) -> str:
    steps = "" if not one.step else ", whole" if one.step == 1 else f" by {one.step}"
    return f"{one.low} to {one.high}{steps}"


def summary(stats: TuneStatistics) -> list[TextTable]:
    rows = [["", "Starting", "Tuned", "Range"]]
    rows += [
        [one.name, str(one.start), str(stats.best[one.name]), _range(one)] for one in stats.ranges
    ]
    if stats.gain:
        rows.append(["Games won", percent(stats.start_win_rate), percent(stats.win_rate), ""])
        rows.append([f"Gain ({stats.unit.of_change})", "", stats.unit.show_change(stats.gain), ""])
    return [rows]


def method(stats: TuneStatistics) -> list[str]:
    # The values that are chosen do not depend on the level at which they are reported.
    at = "" if stats.level == DEFAULT_LEVEL else f" at the {DEFAULT_LEVEL} level"
    return [
        f"The search was separable CMA-ES: {counted(len(stats.path), 'generation')}"
        f" of {population(stats.ranges)} candidates, in {counted(stats.games('search'), 'game')}. "
        "The candidates of a generation played the same cards, and each generation played new "
        "ones, in more games. Its answer is a weighted average of the generations' means.",
        f"The profiles took {counted(stats.games('profile'), 'game')} on other cards. If a value "
        f"is clearly better there{at}, allowing for the others (Bonferroni), it replaces the "
        "search's, and the profiles are played again.",
        f"The gain rests on {counted(stats.games('test'), 'game')}, half at the tuned values and "
        "half at the starting ones, on the same cards. Those cards had no part in choosing the "
        "values, so the winner's luck is not in the gain. "
        f"It holds against {stats.opponent}, and says nothing of other opponents.",
        sampling(stats.run.parts.values()),
        about_intervals(stats.level),
        PAIRING,
    ]
