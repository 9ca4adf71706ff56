"""How games end: final scores, margins and lengths."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .....sim.game.rules import Rules
from ....render import style
from ...shared.result import Result
from ..statistics import MatchStatistics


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
    result: Result[MatchStatistics], ax: Axes | None, counts: np.ndarray
) -> tuple[list[Axes], np.ndarray]:
    """One above another, with the shares for each. Copies of one player need only one."""
    names, shares, stats = (
        result.statistics.names,
        (counts / result.games).astype(float),
        result.statistics,
    )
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
def final_scores(result: Result[MatchStatistics], ax: Axes | None = None) -> Figure:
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
def margins(result: Result[MatchStatistics], ax: Axes | None = None) -> Figure:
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
def game_lengths(result: Result[MatchStatistics], ax: Axes | None = None) -> Figure:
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
