"""A tournament: its ratings, and who beats whom."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...render import style
from ...render.wording import hundredths
from ...stats.estimates import Estimate
from ..shared.luck.words import luck_aside
from ..shared.result import Result
from .statistics import TournamentStatistics
from .words import matrix_cell

# Up to this many entrants have a colour each, and room for a figure in each cell.
_FEW = 12


def _rows(
    result: Result[TournamentStatistics], ax: Axes | None, rows: dict[str, Estimate], **how: Any
) -> Axes:
    few, entered = len(result.run.players) <= _FEW, [one.name for one in result.run.players]
    ax = style.axes(
        ax, style.rows_height(len(rows)) if len(rows) <= _FEW else 0.9 + 0.19 * len(rows)
    )
    shades = [style.colour(entered.index(name)) for name in rows] if few else style.ink()
    names = style.labels(list(rows), 20, 2 if len(rows) <= _FEW else 1)
    style.intervals(ax, names, list(rows.values()), shades, **how)
    if len(rows) > _FEW:
        ax.tick_params(axis="x", labeltop=True)
        for figure in ax.texts:
            figure.set_text(figure.get_text().replace("\n", " "))
    return ax


@style.styled
def ratings(result: Result[TournamentStatistics], ax: Axes | None = None) -> Figure:
    """Each entrant's rating on the Elo scale, with its interval, the best at the top."""
    ax = _rows(result, ax, result.statistics.ratings, signed=True, reference=0)
    ax.set_xlabel(f"Rating (Elo points){luck_aside(result.statistics.adjusted)}")
    return style.figure_of(ax)


@style.styled
def head_to_head(result: Result[TournamentStatistics], ax: Axes | None = None) -> Figure:
    """How often each row beats each column or, with a common opponent, beats that one."""
    stats = result.statistics
    names, rates, opponent = list(stats.ratings), stats.head_to_head, stats.opponent
    aside = luck_aside(stats.adjusted)
    if opponent:
        rows = {name: rates[name, opponent] for name in names if name != opponent}
        ax = _rows(result, ax, rows, percent=True, reference=0.5)
        ax.set_xlabel(f"Games won against {style.label(opponent, 16, 1)}{aside}")
        return style.figure_of(ax)
    count = len(names)
    ax = style.axes(ax, 1.9 + 0.3 * count if count <= _FEW else max(5.5, 1.5 + 0.145 * count))
    won = np.array(
        [[rates[a, b].value if (a, b) in rates else np.nan for b in names] for a in names]
    )
    # One hopeless entrant must not wash out the differences among the rest.
    edges = abs(won[np.isfinite(won)] - 0.5)
    reach = min(max(edges.max(), 0.01), max(3 * float(np.median(edges)), 0.05))
    shades = style.DIVERGING.with_extremes(bad=style.faint())
    image = ax.imshow(won, cmap=shades, vmin=0.5 - reach, vmax=0.5 + reach, aspect="auto")
    _mark_cells(ax, result, names, image.to_rgba(won))
    ax.grid(False)
    labels = style.labels(names, 16, 1)
    ax.set_yticks(range(count), [f"{name}  {k}" for k, name in enumerate(labels, 1)])
    columns = [
        k for k in range(count) if count <= 16 or k == 0 or (k + 1) % (5 * -(-count // 50)) == 0
    ]
    ax.set_xticks(columns, [str(k + 1) for k in columns])
    ax.tick_params(length=0, labelsize=style.small(), labeltop=True, labelbottom=False)
    ax.xaxis.set_label_position("top")
    ax.set_xlabel("Opponent, by rank")
    ax.spines[:].set_visible(False)
    extend = "both" if reach < edges.max() else "neither"
    bar = ax.figure.colorbar(image, ax=ax, location="bottom", aspect=30, pad=0.02, extend=extend)
    bar.set_label(f"Games won by the row{aside}")
    style.percent_axis(bar.ax.xaxis)
    return style.figure_of(ax)


def _mark_cells(
    ax: Axes, result: Result[TournamentStatistics], names: Sequence[str], shades: np.ndarray
) -> None:
    stats = result.statistics
    beats, rates, count = stats.beats, stats.head_to_head, len(names)
    dots: list[tuple[int, int, str]] = []
    for row, column in product(range(count), repeat=2):
        pair, ink = (names[row], names[column]), style.ink_on(tuple(shades[row, column]))
        holds = pair in beats or pair[::-1] in beats
        if count > _FEW and holds:
            dots.append((column, row, ink))
        elif count <= _FEW and pair in rates:
            text = matrix_cell(stats, *pair) if count <= 8 else hundredths(rates[pair].value)
            font: dict[str, Any] = {"weight": "bold" if holds else "normal", "size": style.small()}
            ax.text(column, row, text, color=ink, ha="center", va="center", **font)
    if dots:
        x, y, inks = zip(*dots, strict=True)
        ax.scatter(x, y, s=100 / count, c=inks, lw=0)
