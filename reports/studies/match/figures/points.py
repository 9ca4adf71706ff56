"""The points of a deal: how they vary, and where they come from."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .....sim.observers.tally_names import DEAL_ITEMS, FAR_FROM_TARGET, PHASES
from ....render import style
from ....render.wording import decimals, show
from ...shared.result import Result
from ..statistics import MatchStatistics
from ..words import role_name

_NO_DEALS = f"No deal began with every side\n{FAR_FROM_TARGET} or more from the target."
_PANELS = [(role, phase) for phase in ("hand", "pegging", "crib") for role in ("dealer", "pone")]
# The far tail is too thin to see, and would squeeze the rest.
_SHOWN = 0.9995


@style.styled
def point_distributions(result: Result[MatchStatistics], ax: Axes | None = None) -> Figure:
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
def point_sources(result: Result[MatchStatistics], ax: Axes | None = None) -> Figure:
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
                ink = style.ink_on(shade)
                look = {
                    "ha": "center",
                    "va": "center_baseline",
                    "color": ink,
                    "size": style.small(),
                }
                ax.text(left + points.value / 2, row, f"{points.value:.{places}f}", look)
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
