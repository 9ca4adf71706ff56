"""A comparison in sentences and in short tables."""

from collections.abc import Iterator

from ....sim.observers.tally_names import FAR_FROM_TARGET
from ...render.sections import TextTable
from ...render.wording import between, counted, listed, percent, rounded, rounded_percent, show
from ...stats import sequential
from ...stats.estimates import Estimate, negated
from ..shared.luck.words import about_luck
from ..shared.words import sampling
from .statistics import CompareStatistics


def title(stats: CompareStatistics) -> str:
    return "Is {} better than {}?".format(*stats.players)


def notes(stats: CompareStatistics) -> list[str]:
    notes, (a, b) = [], stats.run.players
    if (a.original, a.overlook, a.notice) == (b.original, b.overlook, b.notice):
        notes.append("The same player was given twice, so any difference is luck.")
    if stats.level != stats.verdict_level:
        notes.append(_two_levels(stats))
    if not stats.is_adjusted:
        first = counted(sequential.FIRST_LOOK * stats.part.setup.group, "game")
        notes.append(f"There is no verdict, and no adjustment for luck, before {first}.")
    value, low, high = stats.adjusted_win_rate
    if stats.verdict in ("better", "worse") and high - low > abs(value - 0.5):
        notes.append(
            "These games settle who is better, but only roughly by how much, and an early "
            "stop tends to overstate it. To measure the edge, ask for more with --min-games."
        )
    if why := stats.run.state.get("unsplit"):
        notes.append(f"Discarding could not be told from pegging, as a half failed alone: {why}")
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


def _answer(stats: CompareStatistics) -> str:
    at = "" if stats.level == stats.verdict_level else f" at the {stats.verdict_level} level"
    (a, b), rate = stats.players, stats.adjusted_win_rate
    decided = stats.verdict in ("better", "worse")
    size = between(rate, 0.5) if decided else rounded_percent(rate, 0.5, interval=True)
    played = counted(stats.games, "game")
    wins = f"{size} of games{', luck aside' if stats.is_adjusted else ''} ({played} played)"
    margin = f"{100 * stats.margin:g} percentage point{'s' if stats.margin != 0.01 else ''}"
    if stats.verdict == "undecided":
        return f"Undecided between {a} and {b}{at}: {a} wins {wins}."
    if stats.verdict == "equivalent":
        return f"{a} and {b} are equivalent{at}, to within {margin}: {a} wins {wins}."
    small = max(rate.high - 0.5, 0.5 - rate.low) < stats.margin
    by = f", by under {margin}" if small else ""
    return f"{a} is {stats.verdict} than {b}{at}{by}: it wins {wins}."


def _size(gap: Estimate) -> str:
    return rounded(gap if gap.value > 0 else negated(gap))


def _where(role: str, phase: str) -> str:
    return "its own crib" if phase == "crib" else f"its {phase} as {role}"


def _sources(stats: CompareStatistics) -> Iterator[str]:
    """The clear gains and then the clear losses, each with the largest first."""
    by_size = sorted(stats.sources.items(), key=lambda item: -abs(item[1].value))
    for verb, sign in ("gains", 1), ("loses", -1):
        clear = [(item, gap) for item, gap in by_size if gap.excludes(0) and sign * gap.value > 0]
        gaps = [
            f"{_size(gap)}{' points a deal' if k == 0 else ''} in {_where(role, phase)}"
            for k, ((role, phase), gap) in enumerate(clear)
        ]
        if gaps:
            yield f"It {verb} {listed(gaps)}."


def _half(name: str, points: Estimate) -> str:
    if not points.excludes(0):
        return f"its {name} makes no clear difference ({rounded(points, signed=True)})"
    return f"its {name} {'gains' if points.value > 0 else 'loses'} {_size(points)} points a game"


def findings(stats: CompareStatistics) -> Iterator[str]:
    (a, b), lead = stats.players, stats.points_per_game
    yield _answer(stats)
    if lead.excludes(0):
        way = "ahead of" if lead.value > 0 else "behind"
        yield f"On average {a} ends a game {_size(lead)} points {way} {b}."
    else:
        yield f"{a} is not clearly ahead or behind on points: {rounded(lead, signed=True)} a game."
    yield from _sources(stats)
    if halves := [_half(name, points) for name, (_, points) in stats.halves.items()]:
        yield f"Tried one at a time, {', and '.join(halves)}."


def summary(stats: CompareStatistics) -> list[TextTable]:
    a, b = stats.players
    rows = {
        "As played": (stats.win_rate, stats.raw_points_per_game),
        "Luck-adjusted": (stats.adjusted_win_rate, stats.points_per_game),
        **{f"  its {name} alone": half for name, half in stats.halves.items()},
    }
    edge = [[name, percent(wins), show(lead, signed=True)] for name, (wins, lead) in rows.items()]
    tables = [[[f"{a} against {b}", "Games won", "Points a game"], *edge]]
    if stats.sources:
        gaps = [
            [phase.capitalize()]
            + [show(stats.sources.get((r, phase)), signed=True) for r in ("dealer", "pone")]
            for phase in ("hand", "crib", "pegging")
        ]
        tables.append([["Edge in points a deal", "As dealer", "As pone"], *gaps])
    return tables


def method(stats: CompareStatistics) -> list[str]:
    gain, level = stats.variance_reduction(), stats.level
    wider = "over half as wide again as" if level <= 0.95 else "wider than"
    return [
        sampling(stats.run.parts.values()),
        f"A ± or a range in brackets is a {level} confidence sequence: it holds at every look at "
        f"once, and so also where play stopped. That makes it {wider} an ordinary interval. "
        f"Between equals, a winner is named at most {stats.verdict_level.error_rate} of the "
        "time. Where play stopped early, the middle of an interval tends to overstate the edge.",
        "The verdict rests on the luck-adjusted win rate. "
        + about_luck(stats.run, [stats.part.setup], [gain]),
    ]
