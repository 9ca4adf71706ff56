"""The first dealer's chance, given what the first deal brought."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ....sim.game.rules import Rules
from ....sim.game.tokens import RANK_LETTERS
from ....sim.observers.tally_names import measure_tally
from ...stats.confidence import Level
from ...stats.estimates import Estimate, share
from ..match.statistics import BANDS

SHOWS = ("dealer_hand", "pone_hand", "crib")
# Odd scores are few, so a show's points are pooled in twos. The last band has no end.
SHOW_BAND, BIGGEST_SHOW = 2, 20
# The starter's rank, the least points of a band of shows, and the middle of a band of leads.
GIVEN = {
    "starter": RANK_LETTERS,
    **dict.fromkeys(SHOWS, range(0, BIGGEST_SHOW + 1, SHOW_BAND)),
    "lead": BANDS,
}


class Chance(NamedTuple):
    games: int
    wins: Estimate


def chances_given(tallies: Mapping[str, Any], given: str, level: Level) -> dict[Any, Chance]:
    """A game that ended before the show, or within the first deal, is left out."""
    keys, counts = GIVEN[given], []
    if "first_deal" in tallies:
        counts = tallies["first_deal"][list(GIVEN).index(given)].tolist()
    elif cells := tallies.get(measure_tally(given)):  # in format 2
        counts = [(one.n, one.y) if (one := cells.sums.get((key,))) else (0, 0) for key in keys]
    found = zip(keys, counts, strict=False)
    return {key: Chance(games, share(won, games, level)) for key, (games, won) in found if games}


def show_band(least: int) -> tuple[int, int | None]:
    return least, None if least == BIGGEST_SHOW else least + SHOW_BAND - 1


def show_band_name(least: int) -> str:
    return f"{least}+" if least == BIGGEST_SHOW else f"{least}–{least + SHOW_BAND - 1}"


def show_name(show: str, rules: Rules) -> str:
    pones = "pone's hand" if rules.players == 2 else "hand on the left"
    return {"dealer_hand": "dealer's hand", "pone_hand": pones, "crib": "crib"}[show]
