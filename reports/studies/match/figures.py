"""A match's figures: who wins and how, the scores, the points, and the course of a game."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ....sim.game.errors import InputError
from ....sim.game.rules import Rules
from ....sim.observers.tally_names import DEAL_ITEMS, FAR_FROM_TARGET, PHASES
from ...render import style
from ...render.wording import counted, decimals, hundredths, show
from ...stats.estimates import Estimate
from ..experiment.plots import shade_cells
from ..shared.result import Result
from .statistics import BANDS, MatchStatistics, band_name, precise_chances
from .words import adjusted_rows, place_names, role_name, sides_of_scores

Matched = Result[MatchStatistics]


@style.styled
def win_rates(result: Matched, ax: Axes | None = None) -> Figure:
    """The share of games that each side wins, with its interval."""
    stats = result.statistics
    rows = dict(zip(style.labels(stats.names), stats.win_rates, strict=True))
    how = {"percent": True, "reference": 1 / len(rows), "reference_name": "even"}
    shades = list(map(style.colour, stats.sides))
    return style.figure_of(style.interval_plot(ax, rows, "Games won", shades, **how))


@style.styled
def adjusted_win_rates(result: Matched, ax: Axes | None = None) -> Figure:
    """Each win rate as played, beside the same with luck taken out.

    It needs a run with `adjust`.
    """
    stats = result.statistics
    if not stats.adjusted:
        return style.nothing_to_draw(ax, "Luck was not measured: see --adjust.")
    ways, even = ["as played", "luck-adjusted"], 1 / len(stats.names)
    rows, shades = adjusted_rows(stats), [style.grey(), style.ink()]  # Colours are for players.
    return _grouped(ax, ways, rows, "Share won", percent=True, even=even, shades=shades)


@style.styled
def series_win_rates(result: Matched, ax: Axes | None = None) -> Figure:
    """The share of series that each side wins, beside its share of their games."""
    stats = result.statistics
    if not (series := stats.series_win_rates):
        return style.nothing_to_draw(ax, "No series were played.")
    groups = {"Series": series, "Their games": stats.win_rates}
    even = 1 / len(stats.names)
    return _grouped(ax, stats.names, groups, "Share won", percent=True, even=even)


@style.styled
def dealer_advantage(result: Matched, ax: Axes | None = None) -> Figure:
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
def skunk_rates(result: Matched, ax: Axes | None = None) -> Figure:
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
def muggins(result: Matched, ax: Axes | None = None) -> Figure:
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
def winning_phases(result: Matched, ax: Axes | None = None) -> Figure:
    """The share of games that are won on heels, in the pegging, by a hand and by the crib."""
    ax = style.axes(ax, style.rows_height(len(PHASES)))
    shares = [result.statistics.won_in(phase) for phase in PHASES]
    style.intervals(ax, [p.capitalize() for p in PHASES], shares, percent=True)
    _bars(ax, shares, [style.phase_colour(phase) for phase in PHASES], alpha=0.85)
    ax.set_xlabel("Games won in this phase")
    return style.figure_of(ax)


@style.styled
def convergence(result: Matched, ax: Axes | None = None) -> Figure:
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
    shades: Sequence[str] = (),
) -> Figure:
    """Under each heading, a row for each name. A heading's own row has its `overall` figure."""
    rows: list[tuple[str, Estimate | None, str]] = []
    headings, short = [], style.labels(names, 18, 1)
    shades = shades or [style.colour(j) for j in range(len(names))]
    for k, (heading, estimates) in enumerate(groups.items()):
        headings.append(len(rows))
        rows.append((style.label(heading, 17, 2), overall[k] if overall else None, style.ink()))
        rows += [(n, estimates[j], shades[j]) for j, n in enumerate(short) if estimates[j]]
    labels, values, colours = map(list, zip(*rows, strict=True))
    tall = any("\n" in name for name in labels) or any(
        "(" in show(one, "%" if percent else "") for one in values
    )
    ax = style.axes(ax, 0.85 + (0.4 if tall or not names else 0.29) * len(rows))
    how: dict[str, Any] = {"percent": percent, "reference": even, "reference_name": "even"}
    style.intervals(ax, labels, values, colours, blank="", **how)
    for row in headings if names else ():
        ax.get_yticklabels()[row].set_fontweight("bold")
        ax.get_ygridlines()[row].set_visible(bool(overall))
    if bars:
        _bars(ax, values, colours, alpha=0.3)
    ax.set_xlabel(unit)
    return style.figure_of(ax)


def _skunk_lines(rules: Rules) -> list[tuple[int, str]]:
    lines = (rules.skunk_line, "skunk"), (rules.double_skunk_line, "double")
    return [(line, name) for line, name in lines if line >= 0]


def _histogram(ax: Axes, shares: np.ndarray, least: int, shade: str) -> None:
    edges = np.arange(len(shares) + 1) + least - 0.5
    ax.stairs(shares, edges, fill=True, color=shade, alpha=0.8, lw=0)
    style.percent_axis(ax.yaxis, 3)
    style.whole_axis(ax.xaxis)
    style.grid(ax)


def _side_panels(
    result: Matched, ax: Axes | None, counts: np.ndarray
) -> tuple[list[Axes], np.ndarray]:
    """One above another, with the shares for each. Copies of one player need only one."""
    stats, shares = result.statistics, (counts / result.games).astype(float)
    names = stats.names
    if stats.self_play and stats.setup.first_deal != "fixed":
        names = [f"{stats.setup.players[0].name}, in any seat"]
        shares = shares.mean(axis=0, keepdims=True)
    panels = style.panels(ax, len(names), 1, max(0.7 + 1.35 * len(names), 2.5))
    for panel, name in zip(panels, style.labels(names, 44, 1), strict=True):
        panel.set_title(name, pad=17 if panel is panels[0] else 4)
        panel.set_ylabel("Games")
    return panels, shares


def _mark(ax: Axes, marks: list[tuple[float, str]], named: bool, last: float = np.inf) -> None:
    """Lines within the plot. A name is left out where it would run into the one before."""
    left, right = ax.get_xlim()
    for at, name in marks:
        if left < at < right:
            clear = abs(at - last) > 0.14 * (right - left)
            style.reference_line(ax, at, name if named and clear else "")
            last = at


@style.styled
def final_scores(result: Matched, ax: Axes | None = None) -> Figure:
    """Where each side's peg stands when it loses, with the skunk lines and the stink hole."""
    rules, counts = result.rules, result.statistics.part.tallies["final_scores"][:, :-1]
    panels, shares = _side_panels(result, ax, counts)
    hole, lines = rules.target - 1, _skunk_lines(rules)
    lowest = min([int(shares.any(axis=0).argmax()), *(line for line, _ in lines)])
    room = max(1, 0.03 * (hole - lowest))
    for side, panel in enumerate(panels):
        _histogram(panel, shares[side], 0, style.colour(side))
        panel.set(xlim=(max(lowest - room, -1), hole + room), ylim=(0, 1.12 * shares.max()))
        _mark(panel, [(line + 0.5, name) for line, name in lines], side == 0, last=hole)
        panel.plot(hole, shares[side, hole], "o", ms=4.5, color=style.ink(), clip_on=False)
    panels[0].annotate(
        "stink hole",
        (hole, shares[0, hole]),
        (hole, 1.03),
        textcoords=("data", "axes fraction"),
        ha="center",
        va="bottom",
        color=style.grey(),
        fontsize=style.small(),
        arrowprops={"arrowstyle": "-", "color": style.grey(), "lw": 0.7, "shrinkA": 0},
    )
    panels[-1].set_xlabel("Final score in a lost game (points)")
    return style.figure_of(panels[0])


@style.styled
def margins(result: Matched, ax: Axes | None = None) -> Figure:
    """The points by which each side wins, over the nearest of the others."""
    rules = result.rules
    counts = result.statistics.part.tallies["margins"][:, rules.target + 1 :]
    panels, shares = _side_panels(result, ax, counts)
    lines = [(rules.target - line - 0.5, name) for line, name in _skunk_lines(rules)]
    widest = max([int(shares.nonzero()[1].max()) + 1, *(at for at, _ in lines)])
    for side, panel in enumerate(panels):
        _histogram(panel, shares[side], 1, style.colour(side))
        panel.set(xlim=(0, 1.03 * widest + 1), ylim=(0, 1.12 * shares.max()))
        _mark(panel, lines, named=side == 0)
    panels[-1].set_xlabel("Margin in a won game (points)")
    return style.figure_of(panels[0])


@style.styled
def game_lengths(result: Matched, ax: Axes | None = None) -> Figure:
    """How many deals a game takes, the last one included."""
    stats = result.statistics
    ax = style.axes(ax, 2.5)
    counts = stats.part.tallies["game_lengths"]
    deals = counts.nonzero()[0]
    shares = (counts[deals] / result.games).astype(float)
    if deals[-1] - deals[0] < 60:
        ax.bar(deals, shares, 0.8, color=style.phase_colour("hand"), lw=0)
    else:
        _histogram(ax, counts / result.games, 0, style.phase_colour("hand"))
    ax.set(xlim=(deals[0] - 0.9, deals[-1] + 0.9), xlabel="Deals in the game", ylabel="Games")
    style.reference_line(ax, stats.deals_per_game().value, "mean")
    style.percent_axis(ax.yaxis)
    style.whole_axis(ax.xaxis, 14 if deals[-1] < 100 else 7)
    style.grid(ax)
    return style.figure_of(ax)


_NO_DEALS = f"No deal began with every side\n{FAR_FROM_TARGET} or more from the target."
_PANELS = [(role, phase) for phase in ("hand", "pegging", "crib") for role in ("dealer", "pone")]
# The far tail is too thin to see, and would squeeze the rest.
_SHOWN = 0.9995


@style.styled
def point_distributions(result: Matched, ax: Axes | None = None) -> Figure:
    """How often a hand, the pegging and the crib come to each number of points, by role."""
    stats, players = result.statistics, range(result.rules.players)
    if stats.points_per_deal("dealer") is None:
        return style.nothing_to_draw(ax, _NO_DEALS)
    *panels, key = style.panels(ax, 3, 2, 5.5)
    width, bars, drawn = 0.84 / len(players), {}, []
    for panel, (role, phase) in zip(panels, _PANELS, strict=False):
        counts = np.array([stats.deal_histogram(role, phase, k) for k in players], float)
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        for k in players:
            # One stepped outline with gaps draws much faster than a patch for every bar.
            left = np.arange(shares.shape[1]) - 0.42 + k * width
            edges = np.column_stack([left, left + width]).ravel()
            heights = np.column_stack([shares[k], 0 * shares[k]]).ravel()[:-1]
            bars[k] = panel.stairs(heights, edges, fill=True, color=style.colour(k), lw=0)
        pooled = counts.sum(axis=0).cumsum()
        drawn.append(
            (phase == "pegging", np.searchsorted(pooled, _SHOWN * pooled[-1]), shares.max())
        )
        panel.set_title(f"{role_name(role, result.rules).capitalize()}: {phase}")
        panel.set_ylabel("Deals" if role == "dealer" else "")
        style.percent_axis(panel.yaxis, 4)
        style.whole_axis(panel.xaxis, 6)
        style.grid(panel)
    for panel, (pegging, _, _) in zip(panels, drawn, strict=True):
        _, right, top = np.max([one for one in drawn if one[0] == pegging], axis=0)
        panel.set(xlim=(-0.8, right + 0.8), ylim=(0, 1.05 * top), xlabel="Points")
    key.set_axis_off()
    names = style.labels(stats.setup.player_names, 18, 1)
    legend = key.legend(bars.values(), names, loc="center left", handlelength=1, borderaxespad=0)
    legend.set_in_layout(False)
    return style.figure_of(key)


@style.styled
def point_sources(result: Matched, ax: Axes | None = None) -> Figure:
    """Each player's mean points a deal, as dealer and as pone, phase by phase."""
    stats, names = result.statistics, style.labels(result.statistics.setup.player_names, 18, 1)
    rows = [
        (role, player, total)
        for role in ("dealer", "pone")
        for player in (None, *range(len(names)))
        if (total := stats.points_per_deal(role, "total", "*" if player is None else player))
    ]
    if not rows:
        return style.nothing_to_draw(ax, _NO_DEALS)
    ax, key = style.axes(ax, 0.9 + 0.33 * len(rows)), {}
    most = max(total.value for _, _, total in rows) or 1
    for row, (role, player, total) in enumerate(rows):
        if player is None:
            continue
        left = 0.0
        for phase in (phase for phase in PHASES if (role, phase) in DEAL_ITEMS):
            points = stats.points_per_deal(role, phase, player)
            assert points
            shade = style.phase_colour(phase)
            key[phase] = ax.barh(row, points.value, 0.74, left, color=shade, lw=0)
            if points.value > 0.13 * most:
                places = min(decimals((points.high - points.low) / 2), 1)
                look = {"ha": "center", "va": "center_baseline", "size": style.small()}
                words, ink = f"{points.value:.{places}f}", style.ink_on(shade)
                ax.text(left + points.value / 2, row, words, look, color=ink)
            left += points.value
        style.beside(ax, row, show(total))
    headings = {role: f"As {role_name(role, result.rules)}" for role in ("dealer", "pone")}
    ax.set_yticks(range(len(rows)), [headings[r] if k is None else names[k] for r, k, _ in rows])
    for text, (_, player, _) in zip(ax.get_yticklabels(), rows, strict=True):
        text.set_fontweight("bold" if player is None else "normal")
    ax.set(xlim=(0, 1.01 * most), ylim=(len(rows) - 0.4, -0.5), xlabel="Mean points a deal")
    style.rows_axis(ax)
    style.whole_axis(ax.xaxis, 5)
    style.legend(ax, [(bar, phase) for phase, bar in key.items()])
    return style.figure_of(ax)


MOST_COLUMNS = 12


@style.styled
def chance_by_lead(result: Matched, ax: Axes | None = None) -> Figure:
    """The dealer's chance of winning, by the number of the deal and the lead before it."""
    chances = precise_chances(result.statistics)
    if not chances:
        return style.nothing_to_draw(ax, "Too few games to say what a lead is worth.")
    deals = sorted({deal for deal, _ in chances})
    # A few rare last deals are dropped; only a long game is thinned out.
    deals = deals[:: max(1, round(len(deals) / MOST_COLUMNS))][:MOST_COLUMNS]
    seen = [lead for deal, lead in chances if deal in deals]
    leads = [lead for lead in BANDS if min(seen) <= lead <= max(seen)]
    known = [[chances.get((deal, lead)) for deal in deals] for lead in leads]
    values = np.array([[one.value if one else np.nan for one in row] for row in known])
    values = values.clip(0.001, 0.999)  # What was always seen is not written as a certainty.
    ax = style.axes(ax, max(0.9 + 0.25 * len(leads), 2))
    shade_cells(ax, values, style.CHANCES, 0.5, 0.5, lambda r, c: hundredths(values[r, c]), "lower")
    ax.set_xticks(range(len(deals)), list(map(str, deals)))
    ax.set_yticks(range(len(leads)), list(map(band_name, leads)))
    ax.set(xlabel="Deal about to be played", ylabel="Dealer's lead (points)")
    ax.set_title("Games that the dealer goes on to win (%)", fontweight="normal")
    return style.figure_of(ax)


@style.styled
def race(result: Matched, ax: Axes | None = None, *, game: int = 0) -> Figure:
    """The pegs of one stored game, score by score.

    `game` is the game's place in `result.records`.
    """
    stats = result.statistics
    if not (isinstance(game, int) and 0 <= game < len(stats.part.records)):
        stored = counted(len(stats.part.records), "whole game")
        raise InputError(f"This result holds {stored}, numbered from 0, and not game {game!r}.")
    record, rules = stats.part.records[game], result.rules
    ax, deals, lines = style.axes(ax, 3.7), record["deals"], {}
    names = style.labels(stats.names, 22, 1)
    for seat, side in enumerate(sides_of_scores(record, rules)):
        times, scores = [0.5], [record["start"][seat]]
        for number, deal in enumerate(deals, 1):
            claims = [claim for claim in deal["pegged"] if claim[1] != "missed"]
            for moment, (by, _, points) in enumerate(claims, 1):
                if by % rules.sides == seat and points:
                    times.append(number - 0.5 + moment / (len(claims) + 1))
                    scores.append(min(scores[-1] + points, rules.target))
        end, shade = len(deals) + 0.5, style.colour(side)
        (lines[side],) = ax.step([*times, end], [*scores, scores[-1]], where="post", color=shade)
        ax.plot(end, scores[-1], "o", color=shade, clip_on=False, zorder=3)
        names[side] += f" ({scores[-1]})"
        dealt = [k for k, deal in enumerate(deals, 1) if deal["dealer"] % rules.sides == seat]
        ends, below = np.add.outer([-0.44, 0.44], dealt), ax.get_xaxis_transform()
        ax.hlines([0.012] * len(dealt), ends[0], ends[1], shade, lw=3.5, transform=below)
    lowest = min(record["start"])
    span = rules.target - lowest
    ax.set(xlim=(0.5, len(deals) + 0.5), ylim=(lowest - 0.06 * span, rules.target + 0.04 * span))
    marks = {"game": rules.target, "skunk": rules.skunk_line, "double": rules.double_skunk_line}
    last = np.inf
    for name, line in marks.items():
        if line >= lowest:
            at = line if name == "game" else line + 0.5
            style.reference_line(ax, at, name if last - at > 0.05 * span else "", vertical=False)
            last = at
    style.whole_axis(ax.xaxis, 14 if len(deals) < 100 else 7)
    style.whole_axis(ax.yaxis)
    ax.set(xlabel="Deal, underlined in the dealer's colour", ylabel="Score (points)")
    style.legend(ax, [(lines[side], name) for side, name in enumerate(names)])
    return style.figure_of(ax)
