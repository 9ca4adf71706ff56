"""The first dealer's chance, given what the first deal brought. Each is a measure."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from ....sim.game.rules import Rules
from ....sim.observers.tally_names import measure_tally
from ...stats.cells import cell_rate
from ...stats.confidence import Level
from ...stats.estimates import Estimate
from ..match.leads import BAND, OUTERMOST
from ..measures.statistics import in_order

if TYPE_CHECKING:
    from ..measures.definition import Measure

SHOWS = ("dealer_hand", "pone_hand", "crib")
GIVEN = ("starter", *SHOWS, "lead")
# Odd scores are few, so a show's points are pooled in twos. The last band has no end.
SHOW_BAND, BIGGEST_SHOW = 2, 20


class Chance(NamedTuple):
    games: int
    wins: Estimate


def measures(rules: Rules) -> list[Measure]:
    import polars as pl

    from ....sim.observers.rows import ROLE_COLUMNS
    from ..measures.definition import Measure

    ends = [f"{role}_end" for role in ROLE_COLUMNS[: rules.sides]]
    lead = pl.col(ends[0]) - pl.max_horizontal(ends[1:])
    band = ((lead + BAND // 2) // BAND * BAND).clip(-OUTERMOST, OUTERMOST)
    keys = {
        "starter": pl.col("starter").cast(pl.String).str.head(1),
        **{s: (pl.col(s) // SHOW_BAND * SHOW_BAND).clip(0, BIGGEST_SHOW) for s in SHOWS},
        "lead": pl.when(pl.max_horizontal(ends) < rules.target).then(band),
    }
    first = pl.col("deal") == 0
    return [Measure(name, "dealer_won", where=first, by={name: keys[name]}) for name in GIVEN]


def chances_given(tallies: Mapping[str, Any], given: str, level: Level) -> dict[Any, Chance]:
    """By the starter's rank, the least points of a band of shows, or the middle of a band of leads.

    A game that ended before the show, or within the first deal, has no key and is left out.
    """
    if (cells := tallies.get(measure_tally(given))) is None:
        return {}
    keys = in_order({key for (key,) in cells.sums} - {None}, None)
    rates = {key: cell_rate(cells.sums[key,], cells.unit, level) for key in keys}
    return {key: Chance(cells.sums[key,].n, wins) for key, wins in rates.items() if wins}


def show_band(least: int) -> tuple[int, int | None]:
    return least, None if least == BIGGEST_SHOW else least + SHOW_BAND - 1


def show_band_name(least: int) -> str:
    return f"{least}+" if least == BIGGEST_SHOW else f"{least}–{least + SHOW_BAND - 1}"


def show_name(show: str, rules: Rules) -> str:
    pones = "pone's hand" if rules.players == 2 else "hand on the left"
    return {"dealer_hand": "dealer's hand", "pone_hand": pones, "crib": "crib"}[show]
