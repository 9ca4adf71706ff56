"""Who wins a match, from which seat, and how."""

from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .....sim.observers.tally_names import PHASES
from ....render import style
from ....render.wording import show
from ....stats.estimates import Estimate
from ...shared.result import Result
from ..statistics import MatchStatistics
from ..words import adjusted_rows, place_names


@style.styled
def win_rates(result: Result[MatchStatistics], ax: Axes | None = None) -> Figure:
    """The share of games that each side wins, with its interval."""
    stats = result.statistics
    sides = len(stats.names)
    ax = style.axes(ax, style.rows_height(sides))
    style.intervals(
        ax,
        style.labels(stats.names),
        stats.win_rates,
        [style.colour(side) for side in range(sides)],
        percent=True,
        reference=1 / sides,
        reference_name="even",
    )
    ax.set_xlabel("Games won")
    return style.figure_of(ax)


@style.styled
def adjusted_win_rates(result: Result[MatchStatistics], ax: Axes | None = None) -> Figure:
    """Each win rate as played, beside the same with luck taken out.

    It needs a run with `adjust`.
    """
    stats = result.statistics
    if not stats.adjusted:
        return style.nothing_to_draw(ax, "Luck was not measured: see --adjust.")
    ways, even = ["as played", "luck-adjusted"], 1 / len(stats.names)
    return _grouped(ax, ways, adjusted_rows(stats), "Share won", percent=True, even=even)


@style.styled
def series_win_rates(result: Result[MatchStatistics], ax: Axes | None = None) -> Figure:
    """The share of series that each side wins, beside its share of their games."""
    stats = result.statistics
    if not (series := stats.series_win_rates):
        return style.nothing_to_draw(ax, "No series were played.")
    groups = {"Series": series, "Their games": stats.win_rates}
    even = 1 / len(stats.names)
    return _grouped(ax, stats.names, groups, "Share won", percent=True, even=even)


@style.styled
def dealer_advantage(result: Result[MatchStatistics], ax: Axes | None = None) -> Figure:
    """The share of games won from each seat: by whoever sits there, and by each side."""
    stats, seats = result.statistics, place_names(result.statistics.setup)
    groups = {
        seat[0].upper() + seat[1:]: [stats.win_rate_at(place, side) for side in stats.sides]
        for place, seat in enumerate(seats)
    }
    overall = [stats.seat_win_rate(place) for place in stats.sides]
    names = [] if stats.self_play else stats.names
    return _grouped(ax, names, groups, "Games won", overall, percent=True, even=1 / len(seats))


@style.styled
def skunk_rates(result: Result[MatchStatistics], ax: Axes | None = None) -> Figure:
    """The share of its games in which each side is skunked, and double-skunked."""
    stats, rules = result.statistics, result.rules
    if rules.skunk_line < 0:
        return style.nothing_to_draw(ax, "These rules have no skunks.")
    kinds = [("Skunked", rules.skunk_line), ("Double-skunked", rules.double_skunk_line)]
    groups = {
        name: [stats.skunks_taken(side, bool(double)) for side in stats.sides]
        for double, (name, line) in enumerate(kinds)
        if line >= 0
    }
    return _grouped(ax, stats.names, groups, "Share of all its games", percent=True, bars=True)


@style.styled
def muggins(result: Result[MatchStatistics], ax: Axes | None = None) -> Figure:
    """The points a game that each player overlooks, and takes from the others."""
    stats, setup = result.statistics, result.statistics.setup
    if not setup.overlooks:
        return style.nothing_to_draw(ax, "Nobody overlooked any points.")
    kinds = {"Overlooked": "missed"} | (
        {"Taken by muggins": "taken"} if setup.rules.muggins else {}
    )
    players = range(setup.rules.players)
    groups = {name: [stats.muggins(what, k) for k in players] for name, what in kinds.items()}
    return _grouped(ax, setup.player_names, groups, "Points a game", bars=True)


@style.styled
def winning_phases(result: Result[MatchStatistics], ax: Axes | None = None) -> Figure:
    """The share of games that are won on heels, in the pegging, by a hand and by the crib."""
    ax = style.axes(ax, style.rows_height(len(PHASES)))
    shares = [result.statistics.won_in(phase) for phase in PHASES]
    style.intervals(ax, [p.capitalize() for p in PHASES], shares, percent=True)
    _bars(ax, shares, [style.phase_colour(phase) for phase in PHASES], alpha=0.85)
    ax.set_xlabel("Games won in this phase")
    return style.figure_of(ax)


@style.styled
def convergence(result: Result[MatchStatistics], ax: Axes | None = None) -> Figure:
    """The win rates and their intervals as the games accumulate."""
    stats = result.statistics
    steps = list(stats.convergence())
    # The first few games swing so widely that they would flatten all the rest.
    least = min(stats.games / 20, 1000)
    steps = [step for step in steps if step[0] >= least]
    games, first, by_side = zip(*steps, strict=True)
    count = 1 if stats.self_play or stats.seats_follow_skill else 2
    panels = style.panels(ax, count, 1, 2.6 if count == 1 else 4.6)
    *upper, lower = panels
    if not stats.self_play:
        sides = enumerate(zip(*by_side, strict=True))
        lines = [style.band(panels[0], games, one, style.colour(k)) for k, one in sides]
        style.legend(panels[0], list(zip(lines, style.labels(stats.names, 22, 1), strict=True)))
    if not stats.seats_follow_skill:
        line = style.band(lower, games, first, style.ink())
        style.legend(lower, [(line, place_names(stats.setup)[0])])
    for panel in panels:
        style.reference_line(panel, 1 / stats.rules.sides, "even", vertical=False)
        style.games_axis(panel)
        style.percent_axis(panel.yaxis)
        panel.set_ylabel("Games won so far")
        style.grid(panel)
    for panel in upper:
        panel.set_xlabel("")
    return style.figure_of(lower)


def _bars(ax: Axes, values: Sequence[Estimate | None], colours: list[str], alpha: float) -> None:
    widths = [one.value if one else 0 for one in values]
    ax.barh(range(len(widths)), widths, 0.62, color=colours, alpha=alpha, lw=0, zorder=1.5)
    ax.set_xlim(left=-0.025 * ax.get_xlim()[1])
    ax.axvline(0, color=style.grey(), lw=0.8, zorder=1)


def _grouped(
    ax: Axes | None,
    names: Sequence[str],
    groups: Mapping[str, Sequence[Estimate | None]],
    unit: str,
    overall: Sequence[Estimate | None] = (),
    *,
    percent: bool = False,
    even: float | None = None,
    bars: bool = False,
) -> Figure:
    """Under each heading, a row for each name. A heading's own row has its `overall` figure."""
    rows: list[tuple[str, Estimate | None, str]] = []
    headings, short = [], style.labels(names, 18, 1)
    for k, (heading, estimates) in enumerate(groups.items()):
        headings.append(len(rows))
        rows.append((style.label(heading, 17, 2), overall[k] if overall else None, style.ink()))
        rows += [(n, estimates[j], style.colour(j)) for j, n in enumerate(short) if estimates[j]]
    labels, values, colours = map(list, zip(*rows, strict=True))
    tall = any("\n" in name for name in labels) or any(
        "(" in show(one, "%" if percent else "") for one in values
    )
    ax = style.axes(ax, 0.85 + (0.4 if tall or not names else 0.29) * len(rows))
    style.intervals(
        ax,
        labels,
        values,
        colours,
        percent=percent,
        reference=even,
        reference_name="even",
        blank="",
    )
    for row in headings if names else ():
        ax.get_yticklabels()[row].set_fontweight("bold")
        ax.get_ygridlines()[row].set_visible(bool(overall))
    if bars:
        _bars(ax, values, colours, alpha=0.3)
    ax.set_xlabel(unit)
    return style.figure_of(ax)
