"""The sections of a match's report that look inside its games: points, leads and one race."""

from collections.abc import Iterator
from functools import partial

import polars as pl

from ....sim.observers.tally_names import DEAL_ITEMS, PHASES
from ...render.cells import count_rows
from ...render.sections import Section, figure_section, grid
from ...render.wording import percent, sentences, show
from ..shared.result import Result
from .big_hands import at_the_table, big_hands, one_game_in, size_name
from .figures import course, outcomes, points
from .leads import WIDEST_REACH, band_name, chances_by_lead, precise_chances
from .statistics import MatchStatistics
from .words import about_dots, role_name, sides_of_scores


def point_sections(result: Result[MatchStatistics]) -> Iterator[Section]:
    stats, section = result.statistics, partial(figure_section, result, percent=True)
    names = stats.setup.player_names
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
            sentences(
                "Each player's mean points in a deal, phase by phase, with the total and its "
                f"{stats.level} interval at the right. Deals near the end of a game are left out.",
                stats.setup.overlooks and "Only points claimed for one's own cards are counted.",
            ),
            result.tables["points"],
            grid("Points a deal", names, rows),
        )
        counts = result.tables["point_counts"].filter(pl.col("phase") != "heels")
        yield section(
            points.point_distributions,
            "Hands, pegging and cribs",
            "The share of those deals in which each player scored each number of points. The "
            "rarest high scores are too thin to draw, and are counted in the table. These are not "
            "all of a game's big hands, since its last deals are left out.",
            counts,
            count_rows(counts, "points", ["player", "role", "phase"], "Deals scoring"),
        )
    yield from _big_hand_section(result)
    if stats.setup.overlooks:
        rows = [
            (f"Points {w}", [show(stats.muggins(w, k)) for k in players])
            for w in ("missed", "taken")
        ]
        taken = ", and those it took from others by muggins" if result.rules.muggins else ""
        yield section(
            outcomes.muggins,
            "Points overlooked",
            f"The points a game that each player failed to claim{taken}. {about_dots(stats)}.",
            result.tables["muggins"],
            grid("In a game", names, rows),
        )


def _big_hand_section(result: Result[MatchStatistics]) -> Iterator[Section]:
    stats = result.statistics
    if not (sizes := at_the_table(stats)):
        return
    shares: dict[tuple[str, int], list[str]] = {size: [] for size in sizes}
    for one in big_hands(stats):
        shares[one.show, one.least].append(percent(one.games))
    rows = [
        (size_name(*size).capitalize(), [*shares[size], one_game_in(one.games), f"{one.counted:,}"])
        for size, one in sizes.items()
    ]
    headings = [*stats.setup.player_names, "Any player", "Games, for any player", "Times counted"]
    caption = (
        "The share of games in which each player counts at least one hand or crib so big. Every "
        "deal is included, the last one too, but not a hand that the end of the game left unshown."
    )
    table = result.tables["big_hands"]
    yield Section(
        "big_hands",
        "Big hands in a whole game",
        caption,
        table,
        None,
        True,
        grid("", headings, rows),
    )


def _lead_caption(stats: MatchStatistics) -> str:
    over = " over the best of the others" if stats.rules.sides > 2 else ""
    return sentences(
        f"Pick a deal and the dealer's lead{over} before it: the cell is how often the dealer's "
        f"side won from there. A cell is blank unless its {stats.level} interval is within "
        f"{100 * WIDEST_REACH:g} percentage points of it.",
        stats.setup.group > 1
        and "The intervals are on the safe side: they count a duplicate group's games as one.",
        stats.setup.series and "Only the first game of each series is counted.",
        not stats.self_play
        and stats.setup.first_deal == "fixed"
        and "One side always dealt first, so the number of the deal says who is dealing.",
        not stats.self_play and "The players are pooled, so a lead also hints at who is stronger.",
    )


def course_sections(result: Result[MatchStatistics]) -> Iterator[Section]:
    stats, section = result.statistics, partial(figure_section, result, percent=True)
    if any(deal > 1 for deal, _ in precise_chances(stats)):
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
    if stats.part.records:
        record, rules = stats.part.records[0], result.rules
        sides = sides_of_scores(record, rules)
        rows = [
            (number, stats.names[sides[deal["dealer"] % rules.sides]], stats.names[side], score)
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
            grid("After deal", ["Dealer", *stats.names], shown),
        )
