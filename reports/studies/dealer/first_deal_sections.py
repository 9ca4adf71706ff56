"""The sections of a dealer study's report on what the first deal brings."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from ...render.sections import Section, TextTable, grid
from ...render.wording import counted, percent, rounded_percent, sentences
from ..match.leads import BAND, band_name
from ..shared.result import Result
from . import first_deal_figures as figures
from .design import BASELINE
from .first_deal import SHOWS, show_band_name, show_name
from .statistics import DealerStatistics


def _rows(
    stats: DealerStatistics, given: str, corner: str, name: Callable[[Any], str]
) -> TextTable:
    rows = [
        (name(k), [percent(one.wins), f"{one.games:,}"]) for k, one in stats.given(given).items()
    ]
    return grid(corner, ["First dealer wins", "Games"], rows)


def _hand_rows(stats: DealerStatistics) -> TextTable:
    shows = [stats.given(show) for show in SHOWS]
    rows = [
        (
            show_band_name(least),
            [percent(one[least].wins if least in one else None) for one in shows],
        )
        for least in sorted(set().union(*shows))
    ]
    return grid("Points", [show_name(show, stats.rules).capitalize() for show in SHOWS], rows)


def first_deal_sections(result: Result[DealerStatistics]) -> Iterator[Section]:
    """None, for a study that was stored without their tallies."""
    stats = result.statistics
    games = counted(stats.games(BASELINE), "game")

    def section(
        name: str, title: str, caption: str, figure: Callable[..., Any], rows: TextTable
    ) -> Iterator[Section]:
        if name in result.tables:
            said = f"{caption} Each {stats.level} interval holds for its own dot."
            yield Section(
                name, title, said, result.tables[name], partial(figure, result), True, rows
            )

    jack, level = stats.given("starter").get("J"), stats.given("lead").get(0)
    yield from section(
        "first_starter",
        "After the first cut",
        sentences(
            f"The first dealer's win rate in {games}, by the rank of the first starter.",
            jack
            and result.rules.heels
            and f"With a jack, which pegs for his heels, it is {rounded_percent(jack.wins)}.",
        ),
        figures.chance_by_starter,
        _rows(stats, "starter", "Starter", lambda rank: rank.replace("T", "10")),
    )
    yield from section(
        "first_hands",
        "After the first show",
        f"The first dealer's win rate in {games}, by what one hand or the crib scored in the first "
        "deal. A good cut helps them all, so this is what the score foretells, and not what its "
        "points alone are worth.",
        figures.chance_by_first_hands,
        _hand_rows(stats),
    )
    over = " over the best of the others" if result.rules.sides > 2 else ""
    yield from section(
        "first_lead",
        "After the first deal",
        sentences(
            f"The first dealer's win rate in {games}, by the lead{over} when the first deal is "
            f"over and the crib has passed on, in bands of {BAND} points.",
            level and f"With the scores about level, it is {rounded_percent(level.wins)}.",
        ),
        figures.chance_by_first_lead,
        _rows(stats, "lead", "Lead", band_name),
    )
