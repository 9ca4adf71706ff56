"""The kinds of mistake that a review counts, and picking the costliest from its tallies."""

from typing import Any, NamedTuple

import numpy as np

from ....sim.game.rules import MOST_COUNT
from ....sim.game.tokens import RANK_LETTERS
from ....sim.observers.tallies import Moments, Tallies
from ...stats.confidence import DEFAULT_LEVEL, Level
from ...stats.estimates import Estimate
from ...stats.habits import cost
from .habits import HABITS

HALVES, ROLES = ("discarding", "pegging"), ("dealer", "pone")
# A kind is a decision, a role, and then the two ranks thrown, or the count and the rank played.
MISTAKE_SHAPE = len(HALVES), len(ROLES), MOST_COUNT, len(RANK_LETTERS)
PARTS_A_POINT = 1000  # tallies are whole numbers, so losses are kept in these parts of a point

MOST_LISTED = 8  # of each decision
# To recur is to come this many times, and this often. It also keeps the search for examples short.
LEAST_TIMES, LEAST_SHARE = 3, 1e-4


class Mistake(NamedTuple):
    """One kind of mistake, or a habit. Its figures are for the deals played in its role."""

    kind: int  # a habit's is its index in HABITS
    decision: str
    role: str  # a habit's is "both"
    habit: str  # as in "throws 5-K" or "plays 9 on a count of 12"
    times: int
    each: float  # the mean points lost each time
    cost: Estimate  # points a deal, in an interval that allows for picking it from many
    example: dict[str, Any] | None = None

    @property
    def key(self) -> str:
        """Its name among a run's examples."""
        return f"habit/{self.kind}" if self.role == "both" else str(self.kind)


def _habit(decision: str, first: int, second: int) -> str:
    if decision == "discarding":
        return f"throws {RANK_LETTERS[first]}-{RANK_LETTERS[second]}"
    return (
        f"plays {RANK_LETTERS[second]} on a count of {first}"
        if first
        else f"leads {RANK_LETTERS[second]}"
    )


def _cost(losses: Moments, role: str, sums: np.ndarray, among: int, level: Level) -> Estimate:
    """In points for each deal in a role."""
    deals = losses.weights(f"deals/{role}")
    exposure = losses.total(f"deals/{role}"), int(deals @ losses.products.astype(object) @ deals)
    in_parts = cost(sums, losses.total("groups"), *exposure, among, level)
    return Estimate(*(end / PARTS_A_POINT for end in in_parts))


def habits(tallies: Tallies, level: Level = DEFAULT_LEVEL) -> list[Mistake]:
    """Every habit that was seen, the costliest first. A run in format 1 did not count them."""
    losses, found = tallies["losses"], []
    if "habits" not in tallies or losses.total("groups") < 2:
        return []
    for k, sums in enumerate(tallies["habits"]):
        (decision, habit), (times, lost, *_) = HABITS[k], sums.tolist()
        if times:
            lost_a_deal = _cost(losses, "*", sums, len(HABITS), level)
            if decision == "discarding":
                lost_a_deal = _at_least_nothing(lost_a_deal)
            each = lost / times / PARTS_A_POINT
            found.append(Mistake(k, decision, "both", habit, times, each, lost_a_deal))
    return sorted(found, key=lambda one: -one.cost.value)


def _at_least_nothing(loss: Estimate) -> Estimate:
    return loss._replace(low=max(loss.low, 0.0))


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
        times, lost, *_ = by_kind[kind].tolist()
        if times >= max(LEAST_TIMES, LEAST_SHARE * losses.total(f"deals/{role}")):
            price = _at_least_nothing(_cost(losses, role, by_kind[kind], len(seen), level))
            if decision == "discarding" or price.low > 0:
                habit, each = _habit(decision, *cards), lost / times / PARTS_A_POINT
                found.append(Mistake(kind, decision, role, habit, times, each, price))
    found.sort(key=lambda mistake: -mistake.cost.value)
    worst = [[one for one in found if one.decision == what][:MOST_LISTED] for what in HALVES]
    return [one for one in found if any(one in some for some in worst)]
