"""The course of a game: what a lead is worth, and one game's race along the board."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .....sim.game.errors import InputError
from ....render import style
from ....render.wording import counted
from ...shared.result import Result
from ..leads import BAND, BANDS, band_name, precise_chances
from ..statistics import MatchStatistics
from ..words import sides_of_scores

MOST_COLUMNS = 12


@style.styled
def chance_by_lead(result: Result[MatchStatistics], ax: Axes | None = None) -> Figure:
    """The dealer's chance of winning, by the number of the deal and the lead before it."""
    chances = precise_chances(result.statistics)
    if not chances:
        return style.nothing_to_draw(ax, "Too few games to say what a lead is worth.")
    deals = sorted({deal for deal, _ in chances})
    # A few rare last deals are dropped; only a long game is thinned out.
    deals = deals[:: max(1, round(len(deals) / MOST_COLUMNS))][:MOST_COLUMNS]
    seen = [lead for deal, lead in chances if deal in deals]
    leads = [lead for lead in BANDS if min(seen) <= lead <= max(seen)]
    grid = np.full((len(leads), len(deals)), np.nan)
    ax = style.axes(ax, max(0.9 + 0.25 * len(leads), 2))
    for (deal, lead), chance in chances.items():
        if deal in deals:
            row, column = (lead - leads[0]) // BAND, deals.index(deal)
            grid[row, column], whole = chance.value, round(100 * chance.value)
            words = str(whole) if 0 < whole < 100 else ">99" if whole else "<1"
            ink = style.ink_on(style.CHANCES(chance.value))
            look = {"ha": "center", "va": "center_baseline", "color": ink, "size": style.small()}
            ax.text(column, row, words, look)
    edges = (np.arange(size + 1) - 0.5 for size in (len(deals), len(leads)))
    ax.pcolormesh(*edges, grid, cmap=style.CHANCES, vmin=0, vmax=1, edgecolor=style.paper(), lw=0.8)
    ax.grid(False)
    ax.set_xticks(range(len(deals)), list(map(str, deals)))
    ax.set_yticks(range(len(leads)), list(map(band_name, leads)))
    ax.set(xlabel="Deal about to be played", ylabel="Dealer's lead (points)")
    ax.set_title("Games that the dealer goes on to win (%)", fontweight="normal")
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    return style.figure_of(ax)


@style.styled
def race(result: Result[MatchStatistics], ax: Axes | None = None, *, game: int = 0) -> Figure:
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
        below = ax.get_xaxis_transform()
        ax.hlines(
            [0.012] * len(dealt),
            np.add(dealt, -0.44),
            np.add(dealt, 0.44),
            shade,
            lw=3.5,
            transform=below,
        )
    lowest = min(record["start"])
    span = rules.target - lowest
    ax.set(xlim=(0.5, len(deals) + 0.5), ylim=(lowest - 0.06 * span, rules.target + 0.04 * span))
    marks, last = (
        {"game": rules.target, "skunk": rules.skunk_line, "double": rules.double_skunk_line},
        np.inf,
    )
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
