"""A scorecard: what a card adds up to, the score that qualifies, and a player's own record."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...render import style
from ...render.wording import counted
from ..shared.result import Result
from . import club
from .statistics import Cards, ScorecardStatistics, Total

_MOST_BARS = 80


def _distribution(
    stats: ScorecardStatistics,
    ax: Axes | None,
    total_of: Callable[[Cards], Total],
    title: str,
    step: int = 0,
    pad: float = 0.0,
) -> Axes:
    """The player's chances as bars `step` wide, with the field's own as an outline."""
    ax, own = style.axes(ax, 2.9), total_of(stats.own)
    others = total_of(stats.others) if stats.others and not stats.among_equals else None
    ends = [end for total in (own, others) if total for end in total.middle(0.999)]
    step = step or (max(ends) - min(ends)) // _MOST_BARS + 1
    starts = np.arange(min(ends) // step, max(ends) // step + 1) * step
    middles = starts + (step - 1) / 2
    value, low, high = np.array(own.between(starts, starts + step - 1)).T
    bars = ax.bar(middles, value, 0.85 * step, color=style.colour(0), alpha=0.8, lw=0)
    ax.vlines(middles, low, high, color=style.ink(), lw=0.9)
    if others:
        shares = [chance.value for chance in others.between(starts, starts + step - 1)]
        edges = np.append(starts, starts[-1] + step) - 0.5
        [outline] = ax.step(edges, [*shares, shares[-1]], where="post", color=style.colour(1))
        player, field = style.labels([stats.player, stats.opponent], 14, 1)
        style.legend(ax, [(bars, player), (outline, f"{field}, among equals")], pad)
    ax.set(xlabel=f"{title}, in steps of {step}" if step > 1 else title, ylabel="Cards")
    ax.set_ylim(bottom=0)
    style.whole_axis(ax.xaxis, 12 if step == 1 else 6)
    style.percent_axis(ax.yaxis)
    style.grid(ax)
    return ax


@style.styled
def club_night(result: Result[ScorecardStatistics], ax: Axes | None = None) -> Figure:
    """The game points of a night of nine games, with the twelve that earn rating points."""
    title = "Game points in nine games"
    ax = _distribution(result.statistics, ax, lambda cards: cards.night, title, pad=1.2)
    style.reference_line(ax, club.RATED - 0.5, "twelve or more →")
    return style.figure_of(ax)


@style.styled
def card_wins(result: Result[ScorecardStatistics], ax: Axes | None = None) -> Figure:
    """The games won on a card."""
    title = f"Wins in {counted(result.statistics.card.length, 'game')}"
    return style.figure_of(_distribution(result.statistics, ax, lambda cards: cards.wins, title))


@style.styled
def card_points(result: Result[ScorecardStatistics], ax: Axes | None = None) -> Figure:
    """The game points on a card."""
    title = f"Game points in {counted(result.statistics.card.length, 'game')}"
    return style.figure_of(_distribution(result.statistics, ax, lambda cards: cards.points, title))


@style.styled
def card_spread(result: Result[ScorecardStatistics], ax: Axes | None = None) -> Figure:
    """The spread on a card: the points won by, less those lost by."""
    stats = result.statistics
    title = f"Spread in {counted(stats.card.length, 'game')}"
    ax = _distribution(stats, ax, lambda cards: cards.spread, title, stats.spread_step)
    style.reference_line(ax, 0)
    return style.figure_of(ax)


@style.styled
def qualifying_score(result: Result[ScorecardStatistics], ax: Axes | None = None) -> Figure:
    """The chance of making the top quarter, by the card's game points."""
    stats = result.statistics
    if not (chances := stats.top_quarter_with):
        return style.nothing_to_draw(ax, "No score leaves a place in doubt, or none was ranked.")
    rows = {str(points): chance for points, chance in reversed(chances.items())}
    title = f"Chance of the top {stats.places:,} of {stats.field:,}"
    ax = style.interval_plot(ax, rows, title, percent=True)
    ax.set_ylabel("Game points")
    return style.figure_of(ax)


@style.styled
def record_shown(result: Result[ScorecardStatistics], ax: Axes | None = None) -> Figure:
    """What a record shows of a player's true share of wins, and of game points."""
    stats = result.statistics
    if not (record := stats.record):
        return style.nothing_to_draw(ax, "No record was given.")
    rows = {"The record:\ngames": record.win_rate}
    if record.point_share:
        rows["The record:\ngame points"] = record.point_share
    shades = [style.ink()] * len(rows)
    if not stats.among_equals:
        rows[f"{style.label(stats.player, 14, 1)}:\nits games"] = stats.win_rate
        shades.append(style.colour(0))
    how = {"percent": True, "reference": 0.5, "reference_name": "even"}
    return style.figure_of(style.interval_plot(ax, rows, "Share won", shades, **how))
