"""A comparison in sentences and in short tables."""

from collections.abc import Iterator

from ....sim.observers.tally_names import FAR_FROM_TARGET
from ...render.sections import TextTable
from ...render.wording import counted, first_few, listed, percent, rounded, rounded_percent, show
from ...stats.estimates import Estimate, negated
from ...stats.precision import reach
from ..shared.luck.words import luck_aside
from ..shared.words import PAIRING, sampling
from .statistics import CompareStatistics


def title(stats: CompareStatistics) -> str:
    pool = f" against {first_few(stats.opponents)}" if stats.opponents else ""
    return f"Is {stats.players[0]} better than {stats.players[1]}{pool}?"


def notes(stats: CompareStatistics) -> list[str]:
    notes, (a, b) = [], stats.run.players[:2]
    if (a.original, a.overlook, a.notice) == (b.original, b.overlook, b.notice):
        notes.append("The same player was given twice, so any difference is luck.")
    if stats.level != stats.verdict_level:
        notes.append(_two_levels(stats))
    if stats.games < stats.first_look:
        first = counted(stats.first_look, "game")
        notes.append(f"There is no verdict, and no adjustment for luck, before {first}.")
    edge = stats.edge()
    if stats.verdict in ("better", "worse") and 2 * reach([edge]) > abs(edge.value - stats.even):
        notes.append(
            "These games settle who is better, but only roughly by how much, and an early "
            "stop tends to overstate it. To measure the edge more finely, use --within."
        )
    if why := stats.run.state.get("unsplit"):
        notes.append(f"Discarding and pegging were not tried apart, since one failed: {why}")
    if not stats.sources:
        notes.append(
            f"No deal began with both sides {FAR_FROM_TARGET} or more from the target, "
            "so there are no figures per deal."
        )
    return notes


def _two_levels(stats: CompareStatistics) -> str:
    said = (
        f"The verdict keeps the level that it was reached at, {stats.verdict_level}. "
        f"The intervals are at {stats.level}"
    )
    if stats.verdict == "undecided" or stats.verdict_at(stats.level) != "undecided":
        return f"{said}."
    return f"{said}, where these games do not settle it: compare again with --level {stats.level}."


def answer(stats: CompareStatistics) -> str:
    (a, b), edge, unit = stats.players, stats.edge(), stats.unit
    at = f" against {first_few(stats.opponents)}" if stats.opponents else ""
    at += "" if stats.level == stats.verdict_level else f" at the {stats.verdict_level} level"
    result, played = unit.say(edge, interval=True), "played"
    if stats.opponents:
        gap, way = _size(unit.change(edge), True), "less" if edge.value < 0 else "more"
        result, played = f"wins {gap} percentage points {way} often", "in each match"
        result = f"nets {gap} game points a game {way}" if unit.scale else result
    result += luck_aside(stats.games >= stats.first_look)
    result += f" ({counted(stats.games, 'game')} {played})"
    size = stats.tolerance * (1 if unit.scale else 100)
    margin = f"{size:g} {unit.of_change if size != 1 or unit.scale else 'percentage point'}"
    if stats.verdict == "undecided":
        return f"Undecided between {a} and {b}{at}: {a} {result}."
    if stats.verdict == "equivalent":
        return f"{a} and {b} are equivalent{at}, to within {margin}: {a} {result}."
    small = max(edge.high - stats.even, stats.even - edge.low) < stats.tolerance
    return f"{a} is {stats.verdict} than {b}{at}{f', by under {margin}' * small}: it {result}."


def _size(gap: Estimate, interval: bool = False) -> str:
    return rounded(gap if gap.value > 0 else negated(gap), interval=interval)


def _where(role: str, phase: str) -> str:
    return "its own crib" if phase == "crib" else f"its {phase} as {role}"


def about_sources(stats: CompareStatistics) -> Iterator[str]:
    """The clear gains and then the clear losses, each with the largest first."""
    by_size = sorted(stats.sources.items(), key=lambda item: -abs(item[1].value))
    for verb, sign in ("gains", 1), ("loses", -1):
        clear = [(item, gap) for item, gap in by_size if gap.excludes(0) and sign * gap.value > 0]
        gaps = [
            f"{_size(gap)}{' points a deal' if k == 0 else ''} in {_where(role, phase)}"
            for k, ((role, phase), gap) in enumerate(clear)
        ]
        if gaps:
            yield f"{stats.players[0]} {verb} {listed(gaps)}."


def _half(name: str, points: Estimate) -> str:
    if not points.excludes(0):
        return f"its {name} makes no clear difference ({rounded(points, signed=True)})"
    return f"its {name} {'gains' if points.value > 0 else 'loses'} {_size(points)} points a game"


def about_halves(stats: CompareStatistics) -> Iterator[str]:
    if halves := [_half(name, points) for name, (_, points) in stats.halves.items()]:
        yield f"Tried one at a time, {', and '.join(halves)}."


def findings(stats: CompareStatistics) -> Iterator[str]:
    (a, b), lead = stats.players, stats.points_per_game
    yield answer(stats)
    if stats.opponents or stats.unit.scale:
        yield f"Head to head, {a} wins {rounded_percent(stats.adjusted_win_rate, 0.5)} of games."
    if lead.excludes(0):
        way = "ahead of" if lead.value > 0 else "behind"
        yield f"On average {a} ends a game {_size(lead)} points {way} {b}."
    else:
        yield f"{a} is not clearly ahead or behind on points: {rounded(lead, signed=True)} a game."
    yield from about_sources(stats)
    yield from about_halves(stats)


def pool_rows(stats: CompareStatistics) -> TextTable:
    unit, (a, b) = stats.unit, stats.players
    rows = [["Against", f"{a} wins", f"{b} wins", f"Difference ({unit.of_change})"]]
    for name, (first, second, gap) in stats.by_opponent.items():
        rows.append([name, percent(first), percent(second), unit.show_change(gap)])
    return [*rows, ["The pool", "", "", unit.show_change(stats.edge())]] if rows[2:] else rows


def summary(stats: CompareStatistics) -> list[TextTable]:
    a, b = stats.players
    rows = {
        "As played": (stats.win_rate, stats.raw_points_per_game),
        "Luck-adjusted": (stats.adjusted_win_rate, stats.points_per_game),
        **{f"  its {name} alone": half for name, half in stats.halves.items()},
    }
    edge = [[name, percent(wins), show(lead, signed=True)] for name, (wins, lead) in rows.items()]
    tables = [[[f"{a} against {b}", "Games won", "Points a game"], *edge]]
    if stats.by_opponent:
        tables.insert(0, pool_rows(stats))
    elif stats.unit.scale:
        nets = stats.unit.heading, *(stats.unit.show(stats.edge(way)) for way in (False, True))
        for row, net in zip(tables[0], [*nets, "", ""], strict=False):
            row.insert(1, net)
    if stats.sources:
        gaps = [
            [phase.capitalize()]
            + [show(stats.sources.get((r, phase)), signed=True) for r in ("dealer", "pone")]
            for phase in ("hand", "crib", "pegging")
        ]
        tables.append([["Edge in points a deal", "As dealer", "As pone"], *gaps])
    return tables


def method(stats: CompareStatistics) -> list[str]:
    level = stats.level
    wider = "over half as wide again as" if level <= 0.95 else "wider than"
    return [
        sampling(stats.run.parts.values()),
        f"A ± or a range in brackets is a {level} confidence sequence: it holds at every look at "
        f"once, and so also where play stopped. That makes it {wider} an ordinary interval. "
        f"Between equals, a winner is named at most {stats.verdict_level.error_rate} of the "
        "time. Where play stopped early, the middle of an interval tends to overstate the edge.",
        *([PAIRING] if stats.opponents else []),
    ]
