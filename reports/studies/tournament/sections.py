"""The body of a tournament's report."""

from collections.abc import Iterable
from itertools import combinations, pairwise

import polars as pl

from ...render.cells import text_table
from ...render.sections import Section, TextTable, figure_section
from ...render.wording import sentences, show
from ..shared.luck.words import luck_aside
from ..shared.result import Result
from . import figures
from .statistics import TournamentStatistics
from .words import WIDEST_MATRIX, about_misfits, fit_rows

# With more entrants, a report lists only the gaps between neighbours.
_ALL_GAPS = 5


def _gap_rows(stats: TournamentStatistics, pairs: Iterable[tuple[str, str]]) -> TextTable:
    rows = [["Higher", "Lower", "Gap", "Holds"]]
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
    found = [
        figure_section(
            result,
            figures.ratings,
            f"Ratings{aside}",
            f"On the Elo scale, where 7 points are worth about one more win in a hundred. "
            f"{zero}. Do not judge a gap by whether two intervals overlap: see the gaps below.",
            tables["ratings"],
        ),
        figure_section(
            result,
            figures.head_to_head,
            f"Head to head{aside}",
            f"How often each entrant beats {opponent}, on the same cards."
            if opponent
            else "How often the entrant in each row beats the one in each column: blue is more "
            f"than half. {marks} mark the results that hold after correcting for multiple "
            "comparisons.",
            shown,
            text_table(shown.drop("fitted", "misfit"), percent=True),
            percent=True,
        ),
        Section(
            "fit",
            "Do the ratings fit?",
            sentences(
                "Each pairing's own result, beside the one that the two ratings give.",
                about_misfits(stats) or "No pairing clearly differs from the ratings.",
            ),
            # Against one opponent, or between two, the ratings are the results.
            shown.clear() if opponent or len(names) < 3 else shown,
            rows=fit_rows(
                stats, shown.select("entrant", "opponent").rows() if not opponent else ()
            ),
        ),
        Section(
            "gaps",
            "Which gaps hold",
            f"Each gap{' between neighbours' if many else ''} in Elo points, with its own "
            "interval. Holding asks more than an interval clear of zero: the chance that any gap "
            f"at all is wrongly said to hold is at most {stats.level.error_rate}.",
            tables["gaps"],
            rows=_gap_rows(stats, pairwise(names) if many else combinations(names, 2)),
        ),
        Section("dropped", "Dropped", "None of their games count.", tables["dropped"]),
    ]
    return [section for section in found if not section.table.is_empty()]
