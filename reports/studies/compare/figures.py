"""A comparison: how it reached its verdict, and where the edge comes from."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...render import style
from ..shared.result import Result
from .statistics import CompareStatistics


@style.styled
def sequential_path(result: Result[CompareStatistics], ax: Axes | None = None) -> Figure:
    """The first player's win rate at each look, in the interval that the stopping rule watches."""
    stats = result.statistics
    ax, shade = style.axes(ax, 3.3), style.colour(0)
    games, raw, adjusted = zip(*stats.path, strict=True)
    margin = ax.axhspan(0.5 - stats.margin, 0.5 + stats.margin, color=style.faint(), lw=0)
    [played] = ax.plot(games, [rate.value for rate in raw], ".:", color=style.grey(), lw=1.1)
    line = style.band(ax, games, adjusted, shade)
    last = adjusted[-1]
    ax.plot([games[-1]] * 2, [last.low, last.high], "_-", color=shade)
    ax.plot(games[-1], last.value, "o", color=shade, mec=style.paper())
    # The first looks of a long run are so wide that they would flatten its end.
    late = adjusted[-20:]
    low, high = min(0.5, *(one.low for one in late)), max(0.5, *(one.high for one in late))
    room = max(0.06 * (high - low), 1.2 * stats.margin)
    ax.set_ylim(low - room, high + room)
    style.reference_line(ax, 0.5, "even", vertical=False)
    style.games_axis(ax)
    style.percent_axis(ax.yaxis)
    ax.set_ylabel(f"Games won by\n{style.label(stats.players[0], 26, 1)}")
    style.legend(ax, [(line, "luck-adjusted"), (played, "as played"), (margin, "margin")])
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
    ax.set_xlabel(f"Points a deal:\n{a} less {b}")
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
    upper.set_xlabel("Games won, luck aside")
    lower.set_xlabel("Points a game, luck aside")
    return style.figure_of(upper)
