"""The dealer's chance of winning, by the number of the deal and the lead before it."""

from collections.abc import Iterator

import numpy as np

from ...stats.estimates import Estimate, wilson
from .statistics import MatchStatistics

# Leads are pooled in bands this wide, about 0, ±5, ±10 and so on; the outermost have no end.
BAND, OUTERMOST = 5, 30
BANDS = range(-OUTERMOST, OUTERMOST + 1, BAND)
# A chance is shown only if its interval reaches no further than this.
WIDEST_REACH = 0.1


def band_ends(middle: int) -> tuple[int | None, int | None]:
    low, high = middle - BAND // 2, middle + BAND // 2
    return None if middle == -OUTERMOST else low, None if middle == OUTERMOST else high


def band_name(middle: int) -> str:
    low, high = (end and f"{end:+}".replace("-", "−") for end in band_ends(middle))
    return f"{low} to {high}" if low and high else f"{low} or more" if low else f"{high} or less"


def chances_by_lead(stats: MatchStatistics) -> Iterator[tuple[int, int, int, Estimate]]:
    """The deal, from 1; the middle of the band of leads; the games that came there; the chance."""
    for deal, seen in enumerate(stats.part.tallies.get("leads", ()), 1):
        leads = np.arange(len(seen)) - len(seen) // 2
        middles = np.clip((leads + BAND // 2) // BAND * BAND, -OUTERMOST, OUTERMOST)
        for middle in BANDS:
            lost, won = map(int, seen[middles == middle].sum(axis=0))
            if games := lost + won:
                # As if each group were one game: the worst that shared cards can do to a variance.
                chance = wilson(won / games, games / stats.setup.group, stats.level)
                yield deal, middle, games, chance


def precise_chances(stats: MatchStatistics) -> dict[tuple[int, int], Estimate]:
    """By deal and lead, the chances whose intervals stay within `WIDEST_REACH` of them."""
    return {
        (deal, lead): chance
        for deal, lead, _, chance in chances_by_lead(stats)
        if max(chance.high - chance.value, chance.value - chance.low) <= WIDEST_REACH
    }
