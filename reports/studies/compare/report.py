"""A comparison's report: how it reached its verdict, and where the edge comes from."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ....sim.observers.tally_names import FAR_FROM_TARGET
from ...render import style
from ...render.sections import Section, grid
from ...render.wording import counted, percent, show
from ..experiment.plots import name_in_key, shade_for
from ..experiment.sections import Sections
from ..shared.precision import Precision
from ..shared.result import Result
from . import words
from .statistics import CompareStatistics


@style.styled
def sequential_path(
    result: Result[CompareStatistics],
    ax: Axes | None = None,
    *,
    label: str | None = None,
    color: str | None = None,
) -> Figure:
    """The first player's edge at each look, in the interval that the stopping rule watches."""
    stats, even, ax = result.statistics, result.statistics.even, style.axes(ax, 3.3)
    shade = shade_for(ax, label, color) if label or color else style.colour(0)
    earlier = ax.get_ylim() if ax.has_data() else (even, even)
    games, raw, adjusted = zip(*stats.path, strict=True)
    line, last = style.band(ax, games, adjusted, shade), adjusted[-1]
    ax.plot([games[-1]] * 2, [last.low, last.high], "_-", color=shade)
    ax.plot(games[-1], last.value, "o", color=shade, mec=style.paper())
    name_in_key(ax, line, label)
    if not label:
        band = ax.axhspan(
            even - stats.tolerance, even + stats.tolerance, color=style.faint(), lw=0, zorder=0
        )
        [played] = ax.plot(games, [one.value for one in raw], ".:", color=style.grey(), lw=1.1)
        style.legend(ax, [(line, "luck-adjusted"), (played, "as played"), (band, "margin")])
    # The first looks of a long run are so wide that they would flatten its end.
    ends = [even, *(end for one in adjusted[-20:] for end in one)]
    room = max(0.06 * (max(ends) - min(ends)), 1.2 * stats.tolerance)
    ax.set_ylim(min(min(ends) - room, *earlier), max(max(ends) + room, *earlier))
    style.reference_line(ax, even, "even", vertical=False)
    style.games_axis(ax)
    if not stats.unit.scale:
        style.percent_axis(ax.yaxis)
    a, b = style.labels(stats.players, 16, 1)
    who = "" if label else f":\n{a} minus {b}" if stats.opponents else f" by\n{a}"
    ax.set_ylabel(f"{stats.unit.heading}{who}")
    return style.figure_of(ax)


@style.styled
def edge_sources(result: Result[CompareStatistics], ax: Axes | None = None) -> Figure:
    """The first player's points a deal less the second's, by role and by phase."""
    stats = result.statistics
    sources = stats.sources
    ax = style.axes(ax, style.rows_height(max(len(sources), 1)) + 0.2)
    if sources:
        names = [f"{phase.capitalize()} as {role}" for role, phase in sources]
        gaps = list(sources.values())
        shades = [style.colour(g.value < 0) if g.excludes(0) else style.grey() for g in gaps]
        style.intervals(ax, names, gaps, shades, signed=True, reference=0, reference_name="even")
    a, b = style.labels(stats.players, 16, 1)
    ax.set_xlabel(f"Points a deal:\n{a} minus {b}")
    return style.figure_of(ax)


@style.styled
def edge_by_half(result: Result[CompareStatistics], ax: Axes | None = None) -> Figure:
    """The first player's edge in wins and in points: whole, and from each half of its play."""
    stats = result.statistics
    if not stats.halves:
        return style.nothing_to_draw(ax, "The halves were not played apart.")
    rows = {"Whole": (stats.adjusted_win_rate, stats.points_per_game)}
    rows |= {f"{name.capitalize()} alone": half for name, half in stats.halves.items()}
    wins, points = zip(*rows.values(), strict=True)
    upper, lower = style.panels(ax, 2, 1, 1.8 + 0.7 * len(rows))
    names, shade = list(rows), style.colour(0)
    style.intervals(upper, names, wins, shade, percent=True, reference=0.5, reference_name="even")
    style.intervals(lower, names, points, shade, signed=True, reference=0)
    upper.set_xlabel("Games won, adjusted for luck")
    lower.set_xlabel("Points a game, adjusted for luck")
    return style.figure_of(upper)


def sections(result: Result[CompareStatistics]) -> list[Section]:
    stats, report, unit = result.statistics, Sections(result), result.statistics.unit
    (a, b), least, asked = stats.players, result.run.settings["min_games"], Precision.of(result.run)
    watched = "shaded" if stats.level == stats.verdict_level else stats.verdict_level
    precise = f"within {asked}" if asked else "aim" in result.run.settings and "narrow enough"
    report.add(
        sequential_path,
        "The path to the verdict",
        "path",
        f"{words.answer(stats)} Play stops when the {watched} interval is clear of the even line, "
        "or lies inside the margin for a tie"
        + (f", and is {precise}" if precise else "")
        + (f", but not before {counted(least, 'game')}." if least else "."),
        across="measured",
        percent=not unit.scale,
    )
    if len(pool := stats.by_opponent) > 1:
        best, worst = (pick(pool, key=lambda name: pool[name][2].value) for pick in (max, min))
        said = f"In these games {a}'s edge is greatest against {best}, and least against {worst}."
        report.add(None, "Each opponent", "against", said, rows=words.pool_rows(stats))
    report.add(
        edge_sources,
        "Where the edge comes from",
        "sources",
        " ".join(words.about_sources(stats)) or "No phase shows a clear gap in points.",
        f"These are {a}'s points a deal minus {b}'s in the same role, over the deals that begin "
        f"{FAR_FROM_TARGET} or more from the target. A grey gap could be luck. Pone throws half of "
        "each crib, so care with the opponent's crib shows in that row too.",
        percent=False,
    )
    halves = [
        (k.capitalize(), [percent(w), show(p, signed=True)]) for k, (w, p) in stats.halves.items()
    ]
    report.add(
        edge_by_half,
        "Discarding against pegging",
        "split",
        *words.about_halves(stats),
        f"{b} is given one half of {a}'s play, and meets plain {b} on the same cards. The halves "
        "need not add up to the whole, and a small tactic shows in points before it shows in wins.",
        rows=grid("Half", ["Games won", "Points a game"], halves),
    )
    return report
