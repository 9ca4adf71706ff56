"""Choosing a throw by its equity, summed over all 46 cuts.

The search is pruned to a beam: only throws close enough to `expert`'s in mean points are valued. A
SIMD vector holds either a number for each rank of starter, or an equity for each component of the
`model`.
"""

from functools import partial
from math import pi, sqrt
from typing import NamedTuple

import numpy as np

from ...sim.game.cards import JACK_INDEX
from ...sim.game.rules import Rules
from ...sim.kernels.arithmetic import dot, erf, exp, total
from ...sim.kernels.compiled import inline, int16, kernel, uint16, uint32
from ...sim.kernels.show_tables import PLACE, rank_points
from ..expert import tables as expert
from ..expert.throwing import ANY_THROW, CUTS, DEALT, KEPT_SLOTS, POINT_UNITS, THROWS, throw_points
from .corner import CornerTables, as_equities, value_throws
from .equity import FIRST_ROW
from .model import CORNER, MOST_NEEDED, PEG_COMPONENTS, PEGGED, SHOWN, TOTALS, Model
from .simd import SIMD_WIDTH, Vector, load, maximum, prefetch, reduce_sum, splat, store

CRIB_LANE = 1 + PEG_COMPONENTS  # The components of the show start at this lane.
ONE_HOT = np.eye(SIMD_WIDTH, dtype=np.float32)
RANK_MASK, EVERY_SUIT = ONE_HOT[:13].sum(0), 15
AS_FLOAT = np.arange(SIMD_WIDTH, dtype=np.float32)  # A look-up is quicker than a conversion.
SUITS_IN = np.bitwise_count(np.arange(EVERY_SUIT + 1)).astype(np.float32)
# The index of a bit, by its remainder on division by 37, which differs for each power of two.
LOWEST_BIT = np.zeros(37, np.uint8)
LOWEST_BIT[(1 << np.arange(len(THROWS))) % 37] = np.arange(len(THROWS))
# A throw is in the beam if valuing it is expected to gain this much equity. The first figure is
# revision 1's.
FIRST_PRUNING_GAIN, PRUNING_GAIN = 8e-4, 1.3e-3
# Each row has a slot, and two throws that are the same by ranks if that slot and the next are a
# pair. Unless their points differ by NO_FLUSH or more, only the better one is valued.
_NUMBERS = {frozenset(throw): number for number, throw in enumerate(THROWS.tolist())}
TWINS = np.array(
    [
        (slot, _NUMBERS[frozenset((slot, other))], _NUMBERS[frozenset((slot + 1, other))])
        for slot, other in np.ndindex(DEALT - 1, DEALT)
        if other not in (slot, slot + 1)
    ]
)
NO_FLUSH = POINT_UNITS // 2
THROW_PREFETCH = 4  # Memory is prefetched this many games ahead.
# A table of residuals has a row for each own need and each shortfall up to it.
POSITION_ROW = np.arange(MOST_NEEDED + 1).cumsum()


class ThrowTables(NamedTuple):
    early: np.ndarray  # from `equity.at_the_throw`, like `late`
    late: np.ndarray
    pegs: np.ndarray  # [seat, ranks kept, lane]: the weights of the mean and the play's components
    shows: np.ndarray  # [seat, ranks thrown, starter, lane]: the weights of the show's components
    cribs: np.ndarray  # [seat, ranks thrown, starter]: the crib's points less their mean
    by_ranks: np.ndarray  # [ranks kept, starter]: the hand's points
    usual: np.ndarray  # [seat]: the mean of net pegging and crib together


class ThrowResiduals(NamedTuple):
    """From `residuals.throws`."""

    positions: np.ndarray  # [seat, other's need, POSITION_ROW[own need] + shortfall, lane]
    hands: np.ndarray  # [seat, ranks kept, lane]
    reach: int  # the most that either side may need


class ThrowValues(NamedTuple):
    """The model's tables, and whatever self-play has learned to add to them."""

    tables: ThrowTables
    corner: CornerTables | None = None
    residuals: ThrowResiduals | None = None


def weights_by_lane(model: Model) -> dict[str, np.ndarray]:
    """The arrays of `ThrowTables` that do not depend on the stakes."""
    net = np.subtract.outer(np.arange(PEGGED), np.arange(PEGGED))
    pegging = total((model.peg_basis[:, 0, TOTALS] * net).reshape(2, -1), 1)
    pegs = np.pad(model.peg_weights, [(0, 0), (0, 0), (1, SIMD_WIDTH - CRIB_LANE)])
    return {
        "pegs": pegs + ONE_HOT[0],
        "shows": np.pad(model.show_weights, [(0, 0), (0, 0), (0, 0), (CRIB_LANE, 0)]),
        "cribs": dot(model.show_weights[..., 0], ONE_HOT[:13]),
        "by_ranks": dot(rank_points(), ONE_HOT[:13]),
        "usual": pegging + dot(total(model.show_basis[:, 0], 1), np.arange(SHOWN)) * [-1, 1],
    }


@inline
def _cuts(cards: np.ndarray, suits: int) -> Vector:
    """By rank, how many cards of some suits could be cut. Each suit is a bit."""
    cuts = SUITS_IN[uint32(suits)] * load(RANK_MASK, (0,))
    for slot in range(DEALT):
        counted = AS_FLOAT[uint32(suits >> (cards[slot] & 3) & 1)]
        cuts = cuts - counted * load(ONE_HOT, (cards[slot] >> 2,))
    return cuts


@inline
def _nobs(cards: np.ndarray) -> int:
    """How many cuts would make nobs of one of the six cards."""
    jacks, cuts = 0, 0
    for slot in range(DEALT):
        jacks |= (cards[slot] >> 2 == JACK_INDEX) << (cards[slot] & 3)
    for slot in range(DEALT):
        cuts += 13 * (cards[slot] >> 2 == JACK_INDEX) - (jacks >> (cards[slot] & 3) & 1)
    return cuts


@inline
def _split(cards: np.ndarray, throw: int) -> tuple[int, int, int, int]:
    """The numbers of the ranks kept and thrown, and the suits of a flush and of the jacks kept."""
    kept, suits, jacks = 0, 0, 0
    for place in range(4):
        card = cards[uint32(KEPT_SLOTS[throw, place])]
        kept += PLACE[place, uint32(card >> 2)]
        suits |= 1 << (card & 3)
        jacks |= (card >> 2 == JACK_INDEX) << (card & 3)
    first, second = cards[uint32(THROWS[throw, 0])], cards[uint32(THROWS[throw, 1])]
    thrown = uint32((first >> 2) + PLACE[1, uint32(second >> 2)])
    return int(kept), thrown, int(suits if suits & (suits - 1) == 0 else 0), int(jacks)


@inline
def _over_the_cuts(
    early: tuple[Vector, Vector],
    late: tuple[np.ndarray, np.ndarray],
    shows: np.ndarray,
    spare: np.ndarray,
) -> tuple[Vector, Vector]:
    """Each component's equity, summed over the cuts: unweighted, and by the show's weights.

    `spare` holds, by rank, the cuts and the need left. The second of each pair of tables is for
    after his heels.
    """
    plain, by_show = splat(0), splat(0)
    for rank in range(13):
        heels = rank == JACK_INDEX
        row = load(late[1] if heels else late[0], (0, SIMD_WIDTH * np.int64(spare[1, rank])))
        worth = AS_FLOAT[spare[0, rank]] * ((early[1] if heels else early[0]) + row)
        plain, by_show = plain + worth, by_show + worth * load(shows, (0, SIMD_WIDTH * rank))
    return plain, by_show


@inline
def _has_residuals(residuals: ThrowResiduals, own: int, other: int) -> bool:
    return CORNER < max(own, other) <= residuals.reach


@inline
def _prefetch_rows(
    table: np.ndarray,
    first_rows: np.ndarray,
    seat: int,
    needs: tuple[int, int],
    after_heels: tuple[int, int],
) -> None:
    """The rows for the commonest hands."""
    (own, other), (a, b) = needs, after_heels
    for hand in range(2, 13, 2):
        prefetch(table, (seat, other, first_rows[uint32(own)] + max(own - hand, 0)))
    for hand in range(2, 9, 2):
        prefetch(table, (seat, b, first_rows[uint32(a)] + max(a - hand, 0)))


@partial(kernel, _nrt=False)
def _equities(
    tables: ThrowTables,
    residuals: ThrowResiduals | None,
    rules: tuple[int, int, int],
    hands: np.ndarray,
    own_crib: np.ndarray,
    needs: np.ndarray,
    points: np.ndarray,
    games: np.ndarray,
    wanted: np.ndarray,
    equities: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Fill in `equities[k, throw]` for the throws that each of `games` has bits for in `wanted`."""
    heels, flush_of_four, flush_of_five = rules
    spare, cards = scratch[:2], scratch[2].view(np.int8)
    for k, game in enumerate(games):
        soon = games[min(k + THROW_PREFETCH, len(games) - 1)]
        seat = np.int64(own_crib[soon])
        own, other = np.int64(needs[0, soon]), np.int64(needs[1, soon])
        a, b = max(own - heels * seat, 0), max(other - heels * (1 - seat), 0)
        prefetch(tables.early, (seat, other, own))
        prefetch(tables.early, (seat, b, a))
        _prefetch_rows(tables.late, FIRST_ROW, seat, (own, other), (a, b))
        if residuals is not None and _has_residuals(residuals, own, other):
            _prefetch_rows(residuals.positions, POSITION_ROW, seat, (own, other), (a, b))

        seat = np.int64(own_crib[game])
        own, other = np.int64(needs[0, game]), np.int64(needs[1, game])
        a, b = max(own - heels * seat, 0), max(other - heels * (1 - seat), 0)
        early = load(tables.early, (seat, other, own)), load(tables.early, (seat, b, a))
        late = tables.late[seat, other, FIRST_ROW[own] :], tables.late[seat, b, FIRST_ROW[a] :]
        learned, in_reach = late, False
        if residuals is not None and _has_residuals(residuals, own, other):
            rows, in_reach = residuals.positions[seat], True
            learned = rows[other, POSITION_ROW[own] :], rows[b, POSITION_ROW[a] :]
        need = splat(own) - (own - a) * load(ONE_HOT, (JACK_INDEX,))
        for slot in range(DEALT):
            cards[slot] = hands[slot, game]
        nobs = _nobs(cards)  # `throw_points` leaves these out.
        all_cuts, throws = _cuts(cards, EVERY_SUIT), np.int64(wanted[game])

        while throws:
            throw = LOWEST_BIT[uint32(throws & -throws) % 37]
            throws &= throws - 1
            (kept, thrown, flush, jacks), left = _split(cards, throw), EVERY_SUIT
            plain, by_show, in_hand, residual = splat(0), splat(0), splat(0), splat(0)
            while left:  # Each pass takes the suits of starter that score alike.
                alike = left & flush if left & flush else left
                alike = alike & jacks if alike & jacks else alike
                left ^= alike
                bonus = (flush_of_five if alike & flush else flush_of_four) if flush else 0
                hand = load(tables.by_ranks, (kept,)) + (bonus + (alike & jacks != 0))
                cuts = all_cuts if alike == EVERY_SUIT else _cuts(cards, alike)
                store(spare, (0,), cuts)
                store(spare, (1,), maximum(need - hand, splat(0)))
                shows = tables.shows[uint32(seat), thrown]
                sums = _over_the_cuts(early, late, shows, spare)
                plain, by_show, in_hand = plain + sums[0], by_show + sums[1], in_hand + cuts * hand
                if residuals is not None and in_reach:
                    sums = _over_the_cuts((splat(0), splat(0)), learned, shows, spare)
                    residual += sums[0] * load(residuals.hands, (seat, kept)) + sums[1]
            # Shift the model's mean crib to `expert`'s, which allows for suits and all six cards.
            mean = points[throw, game] * (1 / POINT_UNITS)
            crib = mean + (nobs - reduce_sum(in_hand)) * (1 / CUTS)
            crib -= tables.pegs[uint32(seat), uint32(kept), 1] + tables.usual[uint32(seat)]
            expected = reduce_sum(all_cuts * load(tables.cribs, (seat, thrown))) * (1 / CUTS)
            surplus = ((crib if seat else -crib) - expected) * load(ONE_HOT, (CRIB_LANE,))
            weights = load(tables.pegs, (seat, kept)) + surplus
            equities[k, throw] = reduce_sum(plain * weights + by_show + residual) * (1 / CUTS)


@kernel
def _candidates(
    beam_width: np.ndarray,
    hands: np.ndarray,
    own_crib: np.ndarray,
    needs: np.ndarray,
    allowed: np.ndarray,
    points: np.ndarray,
    best: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The games with more than one throw in the beam, and a bit mask of each game's beam."""
    n = len(best)
    least, wanted = np.empty(n, np.int16), np.zeros(n, np.uint16)
    for i in range(n):
        own = uint32(min(needs[0, i], MOST_NEEDED + 1))
        other = uint32(min(needs[1, i], MOST_NEEDED + 1))
        top = points[uint32(best[i]), i]
        least[i] = max(top - beam_width[uint32(own_crib[i]), own, other], -1 << 15)
    for throw in range(len(THROWS)):
        worth, bit = points[throw], uint16(1 << throw)
        for i in range(n):
            wanted[i] |= bit if worth[i] > int16(least[i]) else uint16(0)
    for i in range(n):
        wanted[i] &= allowed[i]
    for slot, lower, higher in TWINS:
        card, beside, a, b = hands[slot], hands[slot + 1], points[lower], points[higher]
        first, second = uint16(1 << lower), uint16(1 << higher)
        for i in range(n):
            bits, lead = wanted[i], int16(a[i] - b[i])
            alike = (int16(card[i] ^ beside[i]) < 4) & (int16(abs(lead)) < int16(NO_FLUSH))
            both = uint16(bits & (first | second)) == uint16(first | second)
            wanted[i] = uint16(bits ^ (second if lead >= 0 else first)) if alike & both else bits
    games, found = np.empty(n, np.uint32), 0
    for i in range(n):
        bits = wanted[i]
        games[uint32(found)] = i
        found += bits & (bits - 1) != 0
    return games[:found], wanted


@kernel
def _take_better(equities: np.ndarray, games: np.ndarray, best: np.ndarray) -> None:
    for k, game in enumerate(games):
        choice = best[game]
        top = equities[k, uint32(choice)] + np.float32(1e-6)  # Rounding must not decide.
        for throw in range(len(THROWS)):
            choice = throw if equities[k, throw] > top else choice
            top = max(top, equities[k, throw])
        best[game] = choice


class ThrowSearch:
    """Sorted `cards[slot, game]` to throw from, with `scores[side, game]`, one's own first."""

    def __init__(
        self,
        cards: np.ndarray,
        own_crib: np.ndarray,
        scores: np.ndarray,
        allowed: np.ndarray,
        rules: Rules,
    ) -> None:
        needs = np.int16(rules.target) - scores
        self._inputs = [np.require(a, requirements=["C", "W"]) for a in (cards, own_crib, needs)]
        self._allowed, self._rules = allowed, (rules.heels, *rules.flush_points())
        by_ranks = expert.throw_values(True)
        cards, own_crib, _ = self._inputs  # A read-only array would need the kernel compiled again.
        self.points, self.best = throw_points(cards, own_crib, allowed, by_ranks, rules)

    def _value(self, values: ThrowValues, games: np.ndarray, wanted: np.ndarray) -> np.ndarray:
        (tables, corner, residuals), scratch = values, np.empty((3, SIMD_WIDTH), np.uint8)
        arguments = *self._inputs, self.points, games, wanted
        equities = np.full((len(games), len(THROWS)), -np.inf, np.float32)
        _equities(tables, residuals, self._rules, *arguments, equities, scratch)
        some = np.flatnonzero(np.maximum(*self._inputs[2]).take(games) <= CORNER)
        if corner and len(some):
            cards, own_crib, needs = (array.take(games.take(some), -1) for array in self._inputs)
            logits = value_throws(corner, cards, own_crib, needs, equities.take(some, 0)).logits
            equities[some] = as_equities(logits)
        return equities

    def equities(self, values: ThrowValues, wanted: np.ndarray | None = None) -> np.ndarray:
        """[game, throw]: the equity of each throw in the mask `wanted`; NaN past MOST_NEEDED."""
        wanted = self._allowed if wanted is None else wanted
        near = np.flatnonzero(self._inputs[2].max(0) <= MOST_NEEDED).astype(np.uint32)
        equities = np.full((len(wanted), len(THROWS)), np.nan, np.float32)
        equities[near] = self._value(values, near, wanted.astype(np.uint16))
        return equities

    def choose(self, values: ThrowValues, beam_width: np.ndarray) -> np.ndarray:
        """The number of the best throw among those in the beam."""
        best = self.best.copy()
        games, wanted = _candidates(beam_width, *self._inputs, self._allowed, self.points, best)
        _take_better(self._value(values, games, wanted), games, best)
        return best


def _deficit_for(gain: np.ndarray) -> np.ndarray:
    """How far behind, from 0 to 6, a standard normal value has this expected improvement."""
    z = np.arange(600, -1, -1) / 100
    gains = exp(-z * z / 2) / sqrt(2 * pi) - z * (1 - erf(z / sqrt(2))) / 2
    at = np.searchsorted(gains, gain).clip(1, len(z) - 1) - 1
    return z[at] - ((gain - gains[at]) / np.diff(gains)[at]).clip(0, 1) / 100


def find_beam_width(values: ThrowValues, gain: float, hands: int = 24) -> np.ndarray:
    """[seat, own need, other's]: how far behind in points a throw may be and still be valued.

    At each position, the equity between the best throws of some sample hands is regressed on the
    points between them. The beam ends where a throw's expected improvement, with normal residuals,
    falls to `gain`. Past MOST_NEEDED its width is 0.
    """
    # numpy never changes this generator's stream, so the beam is the same everywhere.
    packs = np.random.RandomState(0).rand(hands, 52).argsort(1)
    needs = np.indices((MOST_NEEDED, MOST_NEEDED), np.int16).reshape(2, -1) + np.int16(1)
    scores = np.int16(Rules().target) - needs
    n, beam_width = scores.shape[1], np.zeros((2, MOST_NEEDED + 2, MOST_NEEDED + 2), np.int32)
    for seat in (0, 1):
        own_crib, gaps, losses = np.full(n, bool(seat)), [], []
        for pack in packs:
            cards = np.repeat(np.sort(pack[:DEALT]).astype(np.int16)[:, None], n, 1)
            sample = ThrowSearch(cards, own_crib, scores, np.full(n, ANY_THROW), Rules())
            points = sample.points[:, 0].astype(int)
            top = np.unique(-points, return_index=True)[1][:3]
            equities = sample.equities(values, np.full(n, (1 << top).sum()))
            gaps += list(points[top[0]] - points[top[1:]])
            losses += list(equities[:, top[0]] - equities[:, top[1:]].T)
        gap, loss = np.array(gaps, float), np.array(losses)
        slope = np.maximum(dot(gap, loss) / dot(gap, gap), 1e-12)
        error = np.sqrt(total(np.square(loss - np.outer(gap, slope)), 0) / len(gap)) + 1e-12
        reach = _deficit_for(gain / error) * error / slope
        beam_width[seat, 1:-1, 1:-1] = reach.clip(0, 1 << 16).reshape(MOST_NEEDED, MOST_NEEDED)
    # Where pone could count out, a lower mean may be far surer to, so the beam is wider.
    beam_width[0, :PEGGED] *= 2
    beam_width[:, : CORNER + 1, : CORNER + 1] = 1 << 16
    return beam_width
