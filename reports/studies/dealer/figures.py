"""What the deal is worth."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ....sim.game.errors import InputError
from ....sim.game.series import parse_scale, write_scale
from ...render import style
from ...stats.estimates import Estimate, percentage_points
from ..experiment.plots import grid_plot, name_in_key, shade_for
from ..match.statistics import OUTERMOST, band_name
from ..match.words import place_names
from ..shared.result import Result
from .statistics import BIGGEST_SHOW, SHOW_BAND, SHOWS, DealerStatistics, show_band_name, show_name
from .words import items, published_points

Dealt = Result[DealerStatistics]
MOST_HEAD_START = 10
# The interval of a chance that rests on fewer games would squeeze the others flat.
_FEWEST_GAMES = 20


def _in_percentage_points(differences: dict[str, Estimate | None]) -> dict[str, Estimate]:
    return {name: percentage_points(one) for name, one in differences.items() if one}


@style.styled
def wins_by_seat(result: Dealt, ax: Axes | None = None) -> Figure:
    """The share of games won from each seat."""
    stats = result.statistics
    rows = {seat: stats.wins(place=k) for k, seat in enumerate(place_names(stats.main.setup))}
    ax = style.interval_plot(
        ax, rows, "Games won", percent=True, reference=stats.even, reference_name="even"
    )
    return style.figure_of(ax)


@style.styled
def edge_per_deal(result: Dealt, ax: Axes | None = None) -> Figure:
    """The dealer's points a deal less an opponent's, by phase, beside published figures."""
    lines, known = items(result.rules), published_points(result.rules)
    lines.sort(key=lambda item: item == "total")
    rows = {style.label(item, 12): result.statistics.edge(item) for item in lines}
    ax = style.interval_plot(ax, rows, "Dealer's edge (points a deal)", signed=True, reference=0)
    if known:
        edges = [one.dealer - one.pone for one in known.values()]
        places = [lines.index(item) for item in known]
        [theirs] = ax.plot(edges, places, "D", mfc="none", mec=style.ink(), ms=8, zorder=4)
        [ours] = ax.plot([], [], "o", color=style.colour(0))
        low, high = ax.get_xlim()
        ax.set_xlim(min(low, min(edges) - 0.4), max(high, max(edges) + 0.4))
        style.legend(ax, [(ours, "simulated"), (theirs, "published")])
    return style.figure_of(ax)


def _map(ax: Axes | None, chances: np.ndarray, step: int) -> Axes:
    """`chances[dealer's score, pone's score]`, at every `step`-th score."""
    ax = style.axes(ax, 4.5)
    low, high = -step / 2, (len(chances) - 0.5) * step
    place: dict[str, Any] = {"origin": "lower", "extent": (low, high, low, high)}
    image = ax.imshow(chances.T, style.DIVERGING, vmin=0, vmax=1, interpolation="none", **place)
    ax.grid(False)
    bar = ax.figure.colorbar(image, ax=ax, shrink=0.8, label="Dealer's chance of winning")
    style.percent_axis(bar.ax.yaxis)
    ax.set(xlabel="Dealer's score", ylabel="Pone's score")
    style.whole_axis(ax.xaxis)
    style.whole_axis(ax.yaxis)
    return ax


@style.styled
def board_map(result: Dealt, ax: Axes | None = None) -> Figure:
    """The dealer's chance from every score against every score, by backward recursion."""
    if not (board := result.statistics.board):
        raise InputError("This study has no board map.")
    chances = board.values[..., 0]
    ax = _map(ax, chances, 1)
    levels = [level for level in (0.1, 0.3, 0.5, 0.7, 0.9) if chances.min() < level < chances.max()]
    if levels:
        widths = [1.3 if level == 0.5 else 0.5 for level in levels]
        shades = [style.ink_on(style.DIVERGING(level)) for level in levels]
        lines = ax.contour(chances.T, levels, colors=shades, linewidths=widths)
        ax.clabel(lines, fmt="{:.0%}".format, fontsize=style.small())
    return style.figure_of(ax)


@style.styled
def simulated_map(result: Dealt, ax: Axes | None = None) -> Figure:
    """The dealer's share of the games played out from each position of the study's grid."""
    stats, step = result.statistics, result.run.settings["grid"]
    if not step:
        raise InputError("This study has no simulated grid: run it with one, such as --grid 10.")
    chances = np.full([-(-result.rules.target // step)] * 2, np.nan)
    for start, chance in stats.simulated(stats.design.grid).items():
        chances[start.scores[0] // step, start.scores[1] // step] = chance.value
    ax = _map(ax, chances, step)
    ax.set_facecolor(style.grey())  # not played yet, which must not read as even
    return style.figure_of(ax)


@style.styled
def board_checks(result: Dealt, ax: Axes | None = None) -> Figure:
    """The board map less direct simulation, at the sample positions."""
    rows = _in_percentage_points({str(c.position): c.difference for c in result.statistics.checks})
    title = "Map minus simulation (percentage points)"
    return style.figure_of(style.interval_plot(ax, rows, title, signed=True, reference=0))


def _both_ways(
    ax: Axes | None,
    curve: dict[int, Estimate],
    simulated: dict[int, Estimate],
    even: float,
    label: str | None,
    color: str | None,
) -> Axes:
    ax = style.axes(ax, 3.2)
    own = shade_for(ax, label, color) if label or color else None
    line = curve and style.band(ax, list(curve), list(curve.values()), own or style.colour(0))
    value, low, high = np.array(list(simulated.values())).reshape(-1, 3).T
    ax.vlines(list(simulated), low, high, color=own or style.ink(), lw=1.2, zorder=3)
    [dots] = ax.plot(list(simulated), value, "o", color=own or style.ink(), ms=4, zorder=3)
    name_in_key(ax, dots, label)
    if curve and not label:
        style.legend(ax, [(line, "from the board map"), (dots, "played out")])
    style.reference_line(ax, even, "even", vertical=False)
    style.percent_axis(ax.yaxis)
    ax.set_ylabel("First dealer's win rate")
    style.grid(ax)
    return ax


@style.styled
def advantage_by_target(
    result: Dealt, ax: Axes | None = None, *, label: str | None = None, color: str | None = None
) -> Figure:
    """The first dealer's win rate against the score that wins."""
    stats = result.statistics
    # The wild swings of a game of one deal would flatten the rest.
    shortest = min(result.rules.target, 21)
    curve = {target: one for target, one in stats.target_curve().items() if target >= shortest}
    ax = _both_ways(ax, curve, stats.simulated(stats.design.targets), stats.even, label, color)
    ax.set_xlabel("Target (points)")
    if max(stats.design.targets) < 250:
        ax.set_xticks(range(31, max(stats.design.targets) + 1, 30))
    return style.figure_of(ax)


@style.styled
def head_start(
    result: Dealt, ax: Axes | None = None, *, label: str | None = None, color: str | None = None
) -> Figure:
    """The first dealer's win rate against the head start given to the others."""
    stats = result.statistics
    curve = {h: one for h, one in stats.head_start_curve().items() if h <= MOST_HEAD_START}
    ax = _both_ways(ax, curve, stats.simulated(stats.design.head_starts), stats.even, label, color)
    ax.set_xlabel("Head start (points)")
    style.whole_axis(ax.xaxis, 11)
    return style.figure_of(ax)


@style.styled
def order_of_play(result: Dealt, ax: Axes | None = None) -> Figure:
    """What the first pone's win rate gains from pone's leading, and from pone's showing first."""
    worth = result.statistics.worth_to_pone
    rows = _in_percentage_points({"leading": worth("leads"), "showing first": worth("shows_first")})
    title = "Wins gained (percentage points)"
    return style.figure_of(style.interval_plot(ax, rows, title, signed=True, reference=0))


@style.styled
def advantage_by_skill(result: Dealt, ax: Axes | None = None) -> Figure:
    """The first dealer's win rate when each player of the ladder meets itself, by target."""
    stats, title = result.statistics, "First dealer's win rate"
    rungs = {(rung.player,): rung.first_dealer_win_rate for rung in stats.ladder()}
    if len({target for _, target in stats.by_skill}) < 2:
        return style.figure_of(grid_plot(ax, [""], rungs, title, stats.even))
    order = {player: k for k, (player,) in enumerate(rungs)}
    points = dict(sorted(stats.by_skill.items(), key=lambda one: order.get(one[0][0], 0)))
    return style.figure_of(grid_plot(ax, ["player", "Target (points)"], points, title, stats.even))


@style.styled
def advantage_over_series(result: Dealt, ax: Axes | None = None) -> Figure:
    """The first dealer's chance of taking a series, by its length and the passing of the deal."""
    stats = result.statistics
    lines: dict[tuple[str, str], dict[int, Estimate]] = {}
    for series, chance in stats.series.items():
        scale = write_scale(parse_scale(series.scale))
        lines.setdefault((scale, series.next_deal), {})[series.goal] = chance
    ax, key = style.axes(ax, 3.4), []
    for (scale, next_deal), chances in sorted(lines.items(), key=lambda line: line[0][0]):
        shade, loser = style.colour(0) if scale == "1/1/1" else style.ink(), next_deal == "loser"
        look = {"marker": "o", "ms": 3.5} if loser else {"marker": "s", "mfc": "none", "ls": ":"}
        line = style.band(ax, list(chances), list(chances.values()), shade, **look)
        key.append((line, f"{scale}, {'loser deals' if loser else 'alternating'}"))
    style.legend(ax, key)
    style.reference_line(ax, stats.even, "even", vertical=False)
    style.percent_axis(ax.yaxis)
    style.whole_axis(ax.xaxis, 11)
    ax.set(xlabel="Game points that take the series", ylabel="Series won by the first dealer")
    style.grid(ax)
    return style.figure_of(ax)


def _drawn(stats: DealerStatistics, given: str) -> dict[Any, Estimate]:
    return {k: one.wins for k, one in stats.given(given).items() if one.games >= _FEWEST_GAMES}


def _too_few(ax: Axes | None) -> Figure:
    return style.nothing_to_draw(ax, "Too few games have been counted.")


def _finish(ax: Axes, stats: DealerStatistics, xlabel: str) -> Figure:
    style.reference_line(ax, stats.wins().value, "overall", vertical=False)
    style.percent_axis(ax.yaxis, 6)
    style.grid(ax)
    ax.set(xlabel=xlabel, ylabel="First dealer wins")
    return style.figure_of(ax)


@style.styled
def chance_by_starter(result: Dealt, ax: Axes | None = None) -> Figure:
    """The first dealer's win rate, by the rank of the first starter."""
    if not (chances := _drawn(result.statistics, "starter")):
        return _too_few(ax)
    ax = style.axes(ax)
    style.dots(ax, range(len(chances)), list(chances.values()))
    ax.set_xticks(range(len(chances)), [rank.replace("T", "10") for rank in chances])
    return _finish(ax, result.statistics, "First starter")


@style.styled
def chance_by_first_hands(result: Dealt, ax: Axes | None = None) -> Figure:
    """The first dealer's win rate, by the points of each hand and the crib in the first deal."""
    shows = {show: _drawn(result.statistics, show) for show in SHOWS}
    if not any(shows.values()):
        return _too_few(ax)
    ax, key = style.axes(ax, 3.4), []
    for k, (show, chances) in enumerate(shows.items()):
        x = [least + 0.25 * (k - 1) for least in chances]
        name = show_name(show, result.rules).capitalize()
        key.append((style.dots(ax, x, list(chances.values()), k), name))
    bands = range(0, BIGGEST_SHOW + 1, 2 * SHOW_BAND)
    ax.set_xticks(bands, [show_band_name(least) for least in bands])
    style.legend(ax, key)
    return _finish(ax, result.statistics, "Points in the first deal")


@style.styled
def chance_by_first_lead(result: Dealt, ax: Axes | None = None) -> Figure:
    """The first dealer's win rate, by the lead after the first deal."""
    if not (chances := _drawn(result.statistics, "lead")):
        return _too_few(ax)
    ax = style.axes(ax)
    style.dots(ax, list(chances), list(chances.values()))
    ticks = [lead for lead in chances if lead % 10 == 0] or list(chances)
    names = [
        band_name(lead).replace(" or", "\nor")
        if abs(lead) == OUTERMOST
        else f"{lead:+}".replace("-", "−").replace("+0", "0")
        for lead in ticks
    ]
    ax.set_xticks(ticks, names)
    return _finish(ax, result.statistics, "First dealer's lead after one deal")
