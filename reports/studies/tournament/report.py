"""A tournament's report: its ratings, and who beats whom."""

from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...render import style
from ...render.cells import text_table
from ...render.sections import Section
from ...render.wording import hundredths
from ...stats.estimates import Estimate
from ..experiment.plots import shade_cells
from ..experiment.sections import Sections
from ..shared.luck.words import luck_aside
from ..shared.result import Result
from .statistics import TournamentStatistics
from .words import about_misfits, findings, fit_rows, matrix_cell

# Up to this many entrants have a colour each, and room for a figure in each cell.
_FEW = 12
# With more, a report lists only the gaps between neighbours.
_ALL_GAPS = 5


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
    clear = stats.beats | {(b, a) for a, b in stats.beats}

    def words(row: int, column: int) -> str:
        pair = names[row], names[column]
        if count > _FEW:
            return "•" * (pair in clear)
        return matrix_cell(stats, *pair) if count <= 8 else hundredths(won[row, column])

    image = shade_cells(ax, won, shades, 0.5, reach, words)
    for text in ax.texts:
        column, row = map(int, text.get_position())
        text.set_fontweight("bold" if (names[row], names[column]) in clear else "normal")
    labels = style.labels(names, 16, 1)
    ax.set_yticks(range(count), [f"{name}  {k}" for k, name in enumerate(labels, 1)])
    columns = [
        k for k in range(count) if count <= 16 or k == 0 or (k + 1) % (5 * -(-count // 50)) == 0
    ]
    ax.set_xticks(columns, [str(k + 1) for k in columns])
    ax.tick_params(labelsize=style.small(), labeltop=True, labelbottom=False)
    ax.xaxis.set_label_position("top")
    ax.set_xlabel("Opponent, by rank")
    extend = "both" if reach < edges.max() else "neither"
    bar = ax.figure.colorbar(image, ax=ax, location="bottom", aspect=30, pad=0.02, extend=extend)
    bar.set_label(f"Games won by the row{aside}")
    style.percent_axis(bar.ax.xaxis)
    return style.figure_of(ax)


def sections(result: Result[TournamentStatistics]) -> list[Section]:
    stats, report = result.statistics, Sections(result)
    names, opponent, aside = list(stats.ratings), stats.opponent, luck_aside(stats.adjusted)
    own, (answer, *others) = "adjusted_" * stats.adjusted, findings(stats)
    report.add(
        ratings,
        f"Ratings{aside}",
        f"{own}ratings",
        f"{answer} On the Elo scale, 7 points are worth about one more win in a hundred.",
        f"{opponent}'s rating is 0." if opponent else "The ratings average 0.",
        "Judge a gap by the table of gaps, not by whether two intervals overlap.",
        percent=False,
    )
    place = {name: k for k, name in enumerate(names)}
    once = pl.col("entrant").replace_strict(place) < pl.col("opponent").replace_strict(place)
    shown = result.tables[f"{own}head_to_head"].filter(
        pl.col("opponent") == opponent if opponent else once
    )
    said = (
        others[0]
        if opponent
        else (
            f"{len(stats.beats):,} of {len(shown):,} pairings have a clear winner, allowing for "
            "how many there are. Each cell is how often the row beats the column, and "
            f"{'dots' if len(names) > _FEW else 'bold figures'} mark the clear ones."
        )
    )
    rows = text_table(shown.drop("fitted", "misfit").rename({"holds": "clear"}), percent=True)
    report.add(head_to_head, f"Head to head{aside}", shown, said, rows=rows)
    if len(names) > 2 and not opponent:  # Otherwise the ratings are the results.
        said = about_misfits(stats) or "No pairing clearly differs from what the ratings predict."
        rows = fit_rows(stats, shown.select("entrant", "opponent").rows())
        report.add(None, "Do the ratings fit?", shown, said, name="fit", rows=rows)
    gaps, many = result.tables[f"{own}gaps"], len(names) > _ALL_GAPS
    apart = pl.col("lower").replace_strict(place) - pl.col("higher").replace_strict(place)
    report.add(
        None,
        "Which gaps are clear",
        gaps,
        f"{gaps['holds'].sum():,} of {len(gaps):,} gaps in Elo points are clear. A gap counts only "
        "after allowing for the number of comparisons, so the chance that any is wrongly called "
        f"clear is at most {stats.level.error_rate}.",
        many and "The table has those between neighbours.",
        name="gaps",
        rows=text_table(gaps.filter(apart == 1 if many else True).rename({"holds": "clear"})),
    )
    report.add(None, "Dropped", "dropped", "These entrants failed, and none of their games count.")
    return report
