"""A tournament's report: its ratings, and who beats whom."""

from collections.abc import Iterable, Sequence
from itertools import combinations, pairwise, product
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...render import style
from ...render.cells import text_table
from ...render.sections import Section, TextTable, figure_section
from ...render.wording import hundredths, show
from ...stats.estimates import Estimate
from ..shared.luck.words import luck_aside
from ..shared.result import Result
from .statistics import TournamentStatistics
from .words import WIDEST_MATRIX, about_misfits, findings, fit_rows, matrix_cell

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


# With more entrants, a report lists only the gaps between neighbours.
_ALL_GAPS = 5


def _gap_rows(stats: TournamentStatistics, pairs: Iterable[tuple[str, str]]) -> TextTable:
    rows = [["Higher", "Lower", "Gap", "Clear"]]
    for pair in pairs:
        gap, holds = stats.gaps[pair]
        rows.append([*pair, show(gap), "yes" if holds else "no"])
    return rows


def sections(result: Result[TournamentStatistics]) -> list[Section]:
    stats = result.statistics
    names, opponent = list(stats.ratings), stats.opponent
    tables = {k: result.tables.get(f"adjusted_{k}", table) for k, table in result.tables.items()}
    aside = luck_aside(stats.adjusted)
    rates, many = tables["head_to_head"], len(names) > _ALL_GAPS
    place = {name: k for k, name in enumerate(names)}
    once = pl.col("entrant").replace_strict(place) < pl.col("opponent").replace_strict(place)
    zero = f"{opponent}'s is 0" if opponent else "They average 0"
    marks = "Dots" if len(names) > WIDEST_MATRIX else "Bold figures"
    shown = rates.filter(pl.col("opponent") == opponent if opponent else once)
    answer, *others = findings(stats)
    found = [
        figure_section(
            result,
            ratings,
            f"Ratings{aside}",
            f"{answer} On the Elo scale, 7 points are worth about one more win in a hundred. "
            f"{zero}. Judge a gap by the table of gaps, not by whether two intervals overlap.",
            tables["ratings"],
        ),
        figure_section(
            result,
            head_to_head,
            f"Head to head{aside}",
            f"{others[0]} Every entrant played the same cards."
            if opponent
            else f"{len(stats.beats):,} of {len(stats.head_to_head) // 2:,} pairings have a clear "
            "winner, allowing for how many there are. Each cell is how often the row beats the "
            f"column, and {marks.lower()} mark the clear ones.",
            shown,
            text_table(shown.drop("fitted", "misfit"), percent=True),
            percent=True,
        ),
        Section(
            "fit",
            "Do the ratings fit?",
            about_misfits(stats) or "No pairing's own result clearly differs from the ratings'.",
            # Against one opponent, or between two, the ratings are the results.
            shown.clear() if opponent or len(names) < 3 else shown,
            rows=fit_rows(
                stats, shown.select("entrant", "opponent").rows() if not opponent else ()
            ),
        ),
        Section(
            "gaps",
            "Which gaps are clear",
            f"{sum(holds for _, holds in stats.gaps.values()):,} of {len(stats.gaps):,} gaps in "
            "Elo points are clear. A gap counts only after allowing for the number of "
            "comparisons, so the chance that any is wrongly called clear is at most "
            f"{stats.level.error_rate}." + " The table has those between neighbours." * many,
            tables["gaps"],
            rows=_gap_rows(stats, pairwise(names) if many else combinations(names, 2)),
        ),
        Section("dropped", "Dropped", "None of their games count.", tables["dropped"]),
    ]
    return [section for section in found if not section.table.is_empty()]
