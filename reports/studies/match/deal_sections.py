"""The sections of a match's report that look inside its games: points, leads and one race."""

from collections.abc import Iterator
from functools import partial

import polars as pl

from ....sim.observers.tally_names import DEAL_ITEMS, PHASES
from ...render.sections import Section
from ...render.wording import percent, show
from .figures import course, outcomes, points
from .layout import DOTS, count_rows, figure_section, grid
from .leads import SURE, band_name, chances_by_lead, sure_chances
from .result import MatchResult
from .statistics import MatchStatistics
from .words import racers, role_name


def point_sections(result: MatchResult) -> Iterator[Section]:
    stats, section, names = (
        result._stats,
        partial(figure_section, result),
        result._stats.setup.player_names,
    )
    players = range(len(names))
    if stats.points_per_deal("dealer"):
        items = [(r, p) for r in ("dealer", "pone") for p in (*PHASES, "total")]
        rows = [
            (
                f"{role_name(r, result.rules).capitalize()}: {p}",
                [show(stats.points_per_deal(r, p, k)) for k in players],
            )
            for r, p in items
            if (r, p) in DEAL_ITEMS or p == "total"
        ]
        yield section(
            points.point_sources,
            "Where the points come from",
            "Each player's mean points in a deal, phase by phase, with the total and its 95% "
            "interval at the right. Deals near the end of a game are left out."
            + " Only points claimed for one's own cards are counted."
            * stats.setup.overlooks,
            result.tables["points"],
            grid("Points a deal", names, rows),
        )
        counts = result.tables["point_counts"].filter(pl.col("phase") != "heels")
        yield section(
            points.point_distributions,
            "Hands, pegging and cribs",
            "The share of those deals in which each player scored each number of points. The "
            "rarest high scores are too thin to draw, and are counted in the table.",
            counts,
            count_rows(counts, "points", ["player", "role", "phase"], "Deals scoring"),
        )
    if stats.setup.overlooks:
        rows = [
            (f"Points {w}", [show(stats.muggins(w, k)) for k in players])
            for w in ("missed", "taken")
        ]
        taken = ", and those it took from others by muggins" * result.rules.muggins
        yield section(
            outcomes.muggins,
            "Points overlooked",
            f"The points a game that each player failed to claim{taken}. {DOTS}.",
            result.tables["muggins"],
            grid("In a game", names, rows),
        )


def _lead_caption(stats: MatchStatistics) -> str:
    over = " over the best of the others" * (stats.rules.sides > 2)
    said = [
        f"Pick a deal and the dealer's lead{over} before it: the cell is how often the dealer's "
        f"side won from there. A cell is blank unless its 95% interval is within {100 * SURE:g} "
        "percentage points of it.",
        stats.setup.group > 1
        and "The intervals are on the safe side: they count a duplicate group's games as one.",
        stats.setup.series and "Only the first game of each series is counted.",
        not stats.self_play and "The players are pooled, so a lead also hints at who is stronger.",
    ]
    return " ".join(filter(None, said))


def course_sections(result: MatchResult) -> Iterator[Section]:
    stats, section = result._stats, partial(figure_section, result)
    if any(deal > 1 for deal, _ in sure_chances(stats)):
        cells = [
            (str(deal), [band_name(lead), f"{games:,}", percent(chance)])
            for deal, lead, games, chance in chances_by_lead(stats)
        ]
        yield section(
            course.chance_by_lead,
            "What a lead is worth",
            _lead_caption(stats),
            result.tables["leads"],
            grid("Deal", ["Dealer's lead", "Games", "Won by the dealer"], cells),
        )
    if result.records:
        record, rules = result.records[0], result.rules
        sides = racers(record, rules)
        rows = [
            (number, result.sides[sides[deal["dealer"] % rules.sides]], result.sides[side], score)
            for number, deal in enumerate(record["deals"], 1)
            for side, score in sorted(zip(sides, deal["scores"], strict=True))
        ]
        by_deal = [rows[k : k + rules.sides] for k in range(0, len(rows), rules.sides)]
        shown = [(str(one[0][0]), [one[0][1], *(str(row[3]) for row in one)]) for one in by_deal]
        yield section(
            course.race,
            "One game",
            "The first game of the run, picked for no other reason. Each step is a score: small "
            "ones in the pegging, and larger ones at the show. The key has the final scores.",
            pl.DataFrame(rows, ["deal", "dealer", "side", "score"], orient="row"),
            grid("After deal", ["Dealer", *result.sides], shown),
        )
