"""The names and axes of a match's tallies, shared by the observers and the statistics."""

from functools import cache
from math import ceil

# A deal counts toward the per-deal figures if every side starts it needing this many points.
FAR_FROM_TARGET = 45

PHASES = ("heels", "pegging", "hand", "crib")

# The first axis of the tally "deal_points". With three or four players, a pone is any non-dealer.
DEAL_ITEMS = (
    *(("dealer", item) for item in ("deals", *PHASES)),
    *(("pone", item) for item in ("deals", "pegging", "hand")),
)

# The tally "big_hands" counts the games with a hand, or a crib, of at least each of these.
BIG_HANDS = (20, 24, 28, 29)
SHOWS = ("hand", "crib")


def measure_tally(name: str) -> str:
    return f"measure/{name}"


@cache
def snapshot_marks() -> list[int]:
    """The numbers of groups at which convergence is noted: four to each doubling."""
    return [0, *sorted({ceil(2 ** (k / 4)) for k in range(4 * 41)})]


def snapshot_counts(sides: int) -> list[str]:
    """The sums of counts whose moments each snapshot holds."""
    return ["groups", "games", "won/*/0", *(f"won/{side}/*" for side in range(sides))]
