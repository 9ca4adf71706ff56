"""Fixed groups of the choices that `expert` would not have made, priced in points.

A *habit* is one of 15 wide groups. Each choice is in exactly one, so their costs add up to the
loss. A *mistake* is a narrow group: a role with the ranks thrown, or with the count and the rank.
"""

from typing import Any, NamedTuple

import numpy as np

from ....sim.game.rules import MOST_COUNT
from ....sim.game.tokens import RANK_LETTERS
from ....sim.observers.tallies import Moments, Tallies
from ...stats.confidence import DEFAULT_LEVEL, Level
from ...stats.estimates import Estimate
from ...stats.habits import cost

HALVES, ROLES = ("discarding", "pegging"), ("dealer", "pone")
# A kind is a decision, a role, and then the two ranks thrown, or the count and the rank played.
MISTAKE_SHAPE = len(HALVES), len(ROLES), MOST_COUNT, len(RANK_LETTERS)
PARTS_A_POINT = 1000  # tallies are whole numbers, so losses are kept in these parts of a point

MOST_LISTED = 8  # of each decision
# To recur is to come this many times, and this often.
LEAST_TIMES, LEAST_SHARE = 3, 1e-4

_THROWS = (
    "keeps too weak a hand",
    "throws too little to its own crib",
    "throws too much to the other crib",
    "keeps cards that peg badly",
)
_CARDS = (
    "leads an ace to a 4",
    "leads a 5",
    "leads a 6 to a 9",
    "leads a ten-card",
    "passes up points",
    "takes a pair that it should leave",
    "takes other points that it should leave",
    "makes the count 5 or 21",
    "plays within two ranks of the last card",
    "plays high when low is better",
    "plays low when high is better",
)
# A stored run counts them in this order, so a change needs a tally of another name.
HABITS = (*(("discarding", one) for one in _THROWS), *(("pegging", one) for one in _CARDS))


def throw_habits(
    hand: np.ndarray, crib: np.ndarray, pegging: np.ndarray, own_crib: np.ndarray
) -> np.ndarray:
    """The index in HABITS of each throw, from the points that it gave up in each part of a deal."""
    most = np.argmax([hand, crib, pegging], axis=0)
    return np.select([most == 0, most == 2, own_crib], [0, 3, 1], 2)


def card_habits(
    count: np.ndarray, last: np.ndarray, card: np.ndarray, better: np.ndarray, passed_up: np.ndarray
) -> np.ndarray:
    """The index in HABITS of each card played on `count`, after the card `last`.

    Cards are their indices in the pack. `passed_up` is what the better card would have pegged at
    once, less what this one did. The first habit that describes a card is the one that it has.
    """
    rank, leads = (card >> 2) + 1, count == 0
    apart = abs((card >> 2) - (last >> 2))
    described = [
        *(leads & (rank <= highest) for highest in (4, 5, 9, 13)),
        passed_up > 0,
        (passed_up < 0) & (apart == 0),
        passed_up < 0,
        np.isin(count + np.minimum(rank, 10), (5, 21)),
        apart <= 2,
        card > better,
        card < better,
    ]
    return len(_THROWS) + np.argmax(described, axis=0)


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
