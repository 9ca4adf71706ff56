"""The chance of winning a race of two to four sides, and from it the price of each side's points.

The game is a sequence of *steps*: in each deal the play, and then each player's show. The sides'
points are taken to be independent, so with a lane of a SIMD vector for each of one's next sixteen
steps,

    chance = the sum over lanes of P(one goes out in that step) * each other's P(not out by then)

A side's *price* is the slope of that chance, over its next two points.
"""

from typing import NamedTuple

import numpy as np

from ....sim.engine.deal import DEALER
from ....sim.game.rules import KEPT, Rules
from ....sim.kernels.arithmetic import dot
from ....sim.kernels.compiled import inline, uint32
from ..equity import NEEDS, needs_after
from ..model import MOST_NEEDED
from ..simd import SIMD_WIDTH, Vector, float32, load, reduce_sum
from .values import SIDES

# The board is ignored until some side needs no more than this, when sixteen steps are enough.
NEAR = 55
# Net points are always worth this much, so that they decide where the result is not in doubt.
POINT_WORTH = 1e-6
# Smaller chances are dropped, because their products would be subnormal numbers, which are slow.
NEGLIGIBLE = 1e-7
STAGES = 1 + KEPT  # A decision comes at the throw, or in one of four rounds of cards.
# Each table has a vector of chances, its slope, and its slope for points that come in the crib.
CHANCE, SLOPE, CRIB_SLOPE = range(3)
# The tables by need are one's own before one's hand is counted, one's own after, and the others'.
EARLY, LATE, OTHERS = range(3)

Prices = tuple[float, float, float, float]


class Scorings(NamedTuple):
    """The chances of each number of points, in self-play."""

    pegging: np.ndarray  # [stage, side from the dealer's, points]: what is still to come
    hands: np.ndarray  # [position, points]
    crib: np.ndarray


def _order_of_show(rules: Rules) -> list[int]:
    others = list(range(1, rules.players))
    return [*others, DEALER] if rules.shows_first == "pone" else [DEALER, *others]


def _short_of_home(
    scorings: Scorings, rules: Rules, stage: int, side: int, left_out: int | None
) -> np.ndarray:
    """[step, need]: a side's chance of not being out before each step.

    The hand of the position `left_out` is not counted in this deal.
    """

    def after(chances: np.ndarray, short: np.ndarray) -> np.ndarray:
        return dot(chances, short[needs_after(len(chances))])

    heels = np.bincount([0] * 12 + [rules.heels]) / 13
    short = [(NEEDS > 0).astype(float)]
    for deal in range(SIMD_WIDTH // 2):
        seated, begun = (side - deal) % rules.sides, stage if deal == 0 else 0
        cut = after(heels, short[-1]) if seated == DEALER and begun == 0 else short[-1]
        short.append(after(scorings.pegging[begun, seated], cut))
        for position in _order_of_show(rules):
            short.append(short[-1])
            if position % rules.sides == seated and (deal, position) != (0, left_out):
                short[-1] = after(scorings.hands[position], short[-1])
            if position == seated == DEALER:
                short[-1] = after(scorings.crib, short[-1])
    return np.array(short)


def _with_slopes(chances: np.ndarray, from_the_crib: np.ndarray) -> np.ndarray:
    """[need, CHANCE or a slope, lane], from all of `chances[lane, need]` and the crib's part."""
    nearer = needs_after(3)[2]
    slopes = [
        (part[:, nearer] - part) / np.maximum(NEEDS - nearer, 1)
        for part in (chances, from_the_crib)
    ]
    return np.array([chances, *slopes]).transpose(2, 0, 1)


def build_race(scorings: Scorings, rules: Rules) -> np.ndarray:
    """[stage, position, EARLY, LATE or one of the OTHERS, need, CHANCE or a slope, lane]."""
    order, sides = _order_of_show(rules), rules.sides
    race = np.zeros(
        (STAGES, rules.players, OTHERS + SIDES - 1, len(NEEDS), 3, SIMD_WIDTH), np.float32
    )
    race[:, :, OTHERS:, :, CHANCE] = 1  # A side that is absent never goes out.
    for stage in range(STAGES):
        short = [_short_of_home(scorings, rules, stage, side, None) for side in range(sides)]
        for position in range(rules.players):
            # A step is a deal, and in it 0 for the play or else a place in the order of the show.
            deals, places = np.divmod(np.arange(len(short[0]) - 1), 1 + rules.players)
            showing = np.array([0, *order])[places]
            ours = (places == 0) | ((showing + deals - position) % sides == 0)
            steps = np.flatnonzero(ours)[:SIMD_WIDTH]
            own = _short_of_home(scorings, rules, stage, position % sides, position)

            def from_step(
                first: int, own: np.ndarray = own, steps: np.ndarray = steps
            ) -> np.ndarray:
                return (
                    own[steps] * (steps > first)[:, None]
                    - own[steps + 1] * (steps >= first)[:, None]
                )

            hand, crib = 1 + order.index(position), 1 + order.index(DEALER)
            tables = race[stage, position]
            tables[EARLY] = _with_slopes(from_step(-1) - from_step(hand), from_step(-1) * 0)
            tables[LATE] = _with_slopes(from_step(hand), from_step(max(hand, crib)))
            for side in range(1, sides):
                other = short[(position + side) % sides]
                # If two would peg out in one play, each is first half of the time.
                behind = (other[steps] + other[steps + 1]) / 2
                tables[OTHERS + side - 1] = _with_slopes(behind, behind * (steps >= crib)[:, None])
    return race * (abs(race) >= NEGLIGIBLE)


@inline
def is_near(needs: np.ndarray, game: int) -> bool:
    least = needs[0, game]
    for side in range(1, len(needs)):
        least = min(least, needs[side, game])
    return least <= NEAR


@inline
def need_of(needs: np.ndarray, side: int, game: int) -> int:
    return uint32(min(needs[side, game], MOST_NEEDED) if side < len(needs) else 0)


@inline
def rivals(
    race: np.ndarray, stage: int, position: int, needs: np.ndarray, game: int, slope: int
) -> tuple[Vector, Vector, Vector, Vector]:
    """By lane, the chance that no other side is out, and its slope for each of them."""
    at = stage, position
    first = (*at, OTHERS, need_of(needs, 1, game))
    second = (*at, OTHERS + 1, need_of(needs, 2, game))
    third = (*at, OTHERS + 2, need_of(needs, 3, game))
    a, b, c = load(race, first), load(race, second), load(race, third)
    return (
        a * b * c,
        load(race, (*first, slope)) * b * c,
        load(race, (*second, slope)) * a * c,
        load(race, (*third, slope)) * a * b,
    )


@inline
def net_prices(sides: int) -> Prices:
    """The prices of net points: one's own, less the mean of the other sides'."""
    each = float32(-POINT_WORTH / (sides - 1))
    return float32(POINT_WORTH), each, each * float32(sides > 2), each * float32(sides > 3)


@inline
def board_prices(
    own: Vector, own_slope: Vector, others: tuple[Vector, Vector, Vector, Vector], net: Prices
) -> Prices:
    """Each side's price, from one's own chance of going out in each lane and from `rivals`."""
    return (
        net[0] + reduce_sum(own_slope * others[0]),
        net[1] + reduce_sum(own * others[1]),
        net[2] + reduce_sum(own * others[2]),
        net[3] + reduce_sum(own * others[3]),
    )
