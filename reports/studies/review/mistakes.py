"""The kinds of mistake that a review counts, and picking the costliest from its tallies."""

from math import sqrt
from typing import Any, NamedTuple

import numpy as np

from ....sim.game.rules import MOST_COUNT
from ....sim.game.tokens import RANK_LETTERS
from ....sim.observers.tallies import Moments, Tallies
from ...stats.confidence import DEFAULT_LEVEL, Level
from ...stats.estimates import Estimate, ratio

HALVES, ROLES = ("discarding", "pegging"), ("dealer", "pone")
# A kind is a decision, a role, and then the two ranks thrown, or the count and the rank played.
MISTAKE_SHAPE = len(HALVES), len(ROLES), MOST_COUNT, len(RANK_LETTERS)
PARTS_A_POINT = 1000  # tallies are whole numbers, so losses are kept in these parts of a point

MOST_LISTED = 8  # of each decision
# To recur is to come this many times, and this often. It also keeps the search for examples short.
LEAST_TIMES, LEAST_SHARE = 3, 1e-4


class Mistake(NamedTuple):
    """One kind of mistake. Its figures are for the deals played in its role."""

    kind: int
    decision: str
    role: str
    habit: str  # as in "throws 5-K" or "plays 9 on a count of 12"
    times: int
    each: float  # the mean points lost each time
    cost: Estimate  # points a deal, in an interval that allows for picking it from many
    example: dict[str, Any] | None = None


def _habit(decision: str, first: int, second: int) -> str:
    if decision == "discarding":
        return f"throws {RANK_LETTERS[first]}-{RANK_LETTERS[second]}"
    return (
        f"plays {RANK_LETTERS[second]} on a count of {first}"
        if first
        else f"leads {RANK_LETTERS[second]}"
    )


def _cost(losses: Moments, role: str, sums: list[int], among: int, level: Level) -> Estimate:
    """Student's interval, with Bonferroni's correction for having looked at `among` kinds."""
    _, lost, squared, crossed = sums
    at = [0, losses.names.index(f"deals/{role}")]
    (games, deals), (_, deals_squared) = losses.products[np.ix_(at, at)].tolist()
    products = [[games, deals, lost], [deals, deals_squared, crossed], [lost, crossed, squared]]
    moments = Moments(("groups", "deals", "lost"), np.array(products, object))
    squares = ratio(moments, "lost", "deals").squares * games / (games - 1)
    value, half = lost / deals, level.t(games - 1, among) * sqrt(squares) / deals
    return Estimate(
        value / PARTS_A_POINT, max(value - half, 0) / PARTS_A_POINT, (value + half) / PARTS_A_POINT
    )


def costliest(tallies: Tallies, level: Level = DEFAULT_LEVEL) -> list[Mistake]:
    """The recurring mistakes that lose most, the worst first.

    A throw's price is known, but a card's depends on what the opponent happened to hold. So a
    kind of card is listed only if its cost is clear of zero.
    """
    losses, by_kind = tallies["losses"], tallies["mistakes"]
    seen, found = np.flatnonzero(by_kind[:, 0]), []
    for kind in seen.tolist() if losses.total("groups") > 1 else []:
        what, who, *cards = map(int, np.unravel_index(kind, MISTAKE_SHAPE))
        decision, role = HALVES[what], ROLES[who]
        times, lost, *_ = sums = by_kind[kind].tolist()
        if times >= max(LEAST_TIMES, LEAST_SHARE * losses.total(f"deals/{role}")):
            cost, each = _cost(losses, role, sums, len(seen), level), lost / times / PARTS_A_POINT
            if decision == "discarding" or cost.low > 0:
                habit = _habit(decision, *cards)
                found.append(Mistake(kind, decision, role, habit, times, each, cost))
    found.sort(key=lambda mistake: -mistake.cost.value)
    worst = [[one for one in found if one.decision == what][:MOST_LISTED] for what in HALVES]
    return [one for one in found if any(one in some for some in worst)]
