"""Choosing a card near the end, where it matters just how many points come and in what order.

Each card's forecast of the play is carried through the show to an equity. Forecasts are
approximate, so a first-order correction then makes their mean points agree with the exact margins.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ...sim.game.rules import KEPT
from ...sim.kernels.compiled import inline, kernel, uint32
from ...sim.kernels.show_tables import PLACE
from ..expert.hands import HAND_RANKS, MOVE_OF, SET_COUNTS
from .forecasts import CERTAINTY, OTHERS_POINTS, OWN_POINTS, POINT_BINS, RACE, RACES
from .model import DEFENCE, MOST_NEEDED, NET, OFFENCE
from .simd import SIMD_WIDTH, float32, load, prefetch, reduce_sum, splat
from .turns import Turns

ZERO, ONE, CHANCE_UNIT = np.float32(0), np.float32(1), np.float32(1 / CERTAINTY)
UNKNOWN = np.float32(-1000)  # This stands for a margin that the tables do not hold.
SWITCH_MARGIN = 0.02  # Another card must beat `expert`'s by this many points.
DEFAULT_LOSS = 0.5  # A card with no known margin is taken to cost this many net points.
# The margins for offence and defence are discounted, because they aim at points, not at winning.
ONE_SIDED_WEIGHT = 0.7
HALFWAY = 60
NEARLY_OUT = 5  # Every card is a candidate once either side needs no more than this.
FORECAST = 3  # In `Valuation.terms`, the forecast's equity follows each objective's correction.
ROUNDING = 1e-5
# A dot product with row n gives the chance of fewer than n points.
FEWER_THAN = np.tri(POINT_BINS + 1, SIMD_WIDTH, -1, np.float32) * CHANCE_UNIT
POINT_WEIGHTS = FEWER_THAN[POINT_BINS] * np.arange(SIMD_WIDTH, dtype=np.float32)
TURN_PREFETCH = 6  # Memory is prefetched this many games ahead.


class EndgameTables(NamedTuple):
    """The endgame's arrays. A last axis that is a need is stored `backwards`."""

    first_out: np.ndarray  # from `equity.counted_out`
    prizes: np.ndarray  # [loser's need]
    after: np.ndarray  # from `equity.after_the_play`
    next_node: np.ndarray  # from `forecasts`, like the next two
    first: np.ndarray
    forecasts: np.ndarray


class Search(NamedTuple):
    """Where the board is looked at, and which cards are valued in full."""

    board: int  # Aggression is ignored until either side needs no more than this.
    endgame: int  # It begins when either side needs no more than this.
    candidate_margin: float  # One of a card's margins must be within this of `expert`'s card's.
    # With no known margin, a forecast that beats `expert`'s is doubted by up to so many points.
    most_doubted: float


FIRST_SEARCH = Search(HALFWAY, 18, 0.15, np.inf)  # This is revision 1's.
SEARCH = Search(MOST_NEEDED, 22, 0.4, 1.0)


class Valuation(NamedTuple):
    """The cards that were valued in some games. Most arrays are `[game]` or `[game, place]`."""

    games: np.ndarray
    clusters: np.ndarray  # [hand or crib, game]
    margins: np.ndarray  # [objective, game, place]
    nodes: np.ndarray
    rows: np.ndarray  # from `forecast_rows`, like `pegged`
    pegged: np.ndarray
    usual: np.ndarray  # `expert`'s place
    places: np.ndarray  # the place chosen
    equities: np.ndarray  # -inf if it was not valued, and inf if it is sure to win
    terms: np.ndarray  # [game, place, objective or FORECAST]: what makes up each equity
    slopes: np.ndarray  # [game, 2]: the equity of a point gained, and of one denied to the other


# A last word on the cards valued, which may change the valuation's `places`.
Refine = Callable[[Turns, Valuation], None]


def backwards(by_need: np.ndarray) -> np.ndarray:
    """The last axis reversed and padded, so that lane n of a `load` is n points nearer home."""
    padding = [(0, 0)] * (by_need.ndim - 1) + [(0, SIMD_WIDTH)]
    return np.pad(by_need[..., ::-1], padding).astype(np.float32)


@kernel
def _candidates(
    turns: Turns, games: np.ndarray, margins: np.ndarray, places: np.ndarray, within: float
) -> np.ndarray:
    """For each game, a bit mask of the places that might be better than the one chosen."""
    candidates = np.zeros(len(games), np.uint8)
    for k, i in enumerate(games):
        usual, close = places[k], min(turns.needs[0, i], turns.needs[1, i]) <= NEARLY_OUT
        for place in range(KEPT):
            ahead = margins[NET, k, place] - margins[NET, k, usual]
            for objective in (OFFENCE, DEFENCE):
                ahead = max(ahead, margins[objective, k, place] - margins[objective, k, usual])
            near = (ahead > -within) & (margins[OFFENCE, k, place] > UNKNOWN)
            candidates[k] |= ((close | near) & (place != usual)) << place
    return candidates


@kernel
def find_nodes(next_node: np.ndarray, turns: Turns, games: np.ndarray) -> np.ndarray:
    """The node of the tree that each of `games` has reached."""
    nodes = np.full(len(games), len(next_node) - 1, np.uint32)
    for turn in range(len(turns.plays)):
        for k, i in enumerate(games):
            player = uint32(turns.played_by[turn, i] ^ turns.seat[i])
            nodes[k] = next_node[nodes[k], player, uint32(turns.plays[turn, i] >> 2)]
    return nodes


@kernel
def forecast_rows(
    tables: EndgameTables, turns: Turns, games: np.ndarray, nodes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """[game, place]: the forecast after each card, and what it pegs, or -1 if it is no choice."""
    next_node, rows = tables.next_node, np.empty((len(games), KEPT), np.uint32)
    pegged = np.full((len(games), KEPT), -1, np.int16)
    for k, i in enumerate(games):
        held, hand, last, place, seat = 0, 0, -1, 0, turns.seat[i]
        for slot in range(KEPT):
            rank = np.int64(turns.hand[slot, i] >> 2)
            hand += (rank >= 0) * PLACE[uint32(held), uint32(max(rank, 0))]
            # Cards of one rank share the place of the first.
            place = held if rank > last else place
            pegged[k, uint32(place)] = max(pegged[k, uint32(place)], turns.points[slot, i])
            held, last = held + (rank >= 0), max(rank, last)
        for place in range(KEPT):
            at = uint32(held), uint32(hand), place
            rest = MOVE_OF[at] - HAND_RANKS[at] * SET_COUNTS[uint32(held - 1)]
            rows[k, place] = tables.first[seat, next_node[nodes[k], seat, HAND_RANKS[at]]] + rest
    return rows, pegged


@inline
def equity_of(
    tables: EndgameTables, row: int, show: tuple[int, int, int], own: int, other: int, hand: int
) -> float:
    """The equity of a forecast, if the two players' further points are independent."""
    forecasts, (seat, cluster, crib), back = tables.forecasts, show, MOST_NEEDED - other
    if own <= 0:
        return float32(tables.prizes[uint32(back)])
    if other <= 0:
        return float32(-tables.prizes[uint32(MOST_NEEDED - own)])
    mine = load(forecasts, (row, OWN_POINTS)) * load(FEWER_THAN, (min(own, POINT_BINS),))
    theirs = load(forecasts, (row, OTHERS_POINTS)) * load(FEWER_THAN, (min(other, POINT_BINS),))
    lost = reduce_sum(mine * load(tables.prizes, (MOST_NEEDED - own,)))
    later = splat(0)
    for points in range(POINT_BINS):
        chance = np.float32(forecasts[row, OWN_POINTS + points] * (points < own))
        need = max(own - points - hand, 0)
        later += chance * load(tables.after, (seat, cluster, crib, need, back))
    first_out = load(tables.first_out, (seat, cluster, back))
    neither = reduce_sum(theirs * (later * CHANCE_UNIT - lost * first_out))
    if min(own, other) >= POINT_BINS:
        return neither

    # The play ends in one's own pegging out, the opponent's, or neither. Weigh each by its chance.
    short, held = reduce_sum(mine), reduce_sum(theirs)
    won = reduce_sum(theirs * load(tables.prizes, (back,))) / held if held else ONE
    lost = lost / short if short else ONE
    neither = neither / (held * short) if held * short else ZERO
    if own <= RACE[0] and other <= RACE[1]:
        first = forecasts[row, uint32(RACES + (own - 1) * RACE[1] + other - 1)] * CHANCE_UNIT
    else:
        first = (ONE - short) * (ONE - (ONE - held) * np.float32(own) / np.float32(own + other))
    goes_on = min(held * short, ONE - first)
    return first * won + goes_on * neither - (ONE - first - goes_on) * lost


@inline
def summarise(forecasts: np.ndarray, row: int, whose: int, need: int) -> tuple[float, float]:
    """From a forecast, a player's chance of not pegging out, and mean points to come."""
    chances = load(forecasts, (row, whose))
    stays = reduce_sum(chances * load(FEWER_THAN, (min(need, POINT_BINS),)))
    return stays, reduce_sum(chances * load(POINT_WEIGHTS, (0,)))


@inline
def _more_points(forecasts: np.ndarray, row: int, other_row: int, whose: int) -> float:
    """How many more a player pegs in one forecast than in another, on average."""
    chances = load(forecasts, (row, whose)) - load(forecasts, (other_row, whose))
    return reduce_sum(chances * load(POINT_WEIGHTS, (0,)))


@inline
def _prefetch(tables: EndgameTables, turns: Turns, game: int, cluster: int, crib: int) -> None:
    need, back = turns.needs[0, game] - turns.shown[game], MOST_NEEDED - turns.needs[1, game]
    for points in range(POINT_BINS):
        prefetch(tables.after, (turns.seat[game], cluster, crib, max(need - points, 0), back + 4))


@partial(kernel, _nrt=False)
def _overrule(
    tables: EndgameTables,
    turns: Turns,
    found: Valuation,
    candidates: np.ndarray,
    most_doubted: float,
    second_choice: bool,
) -> None:
    """Fill in `found`, and change its places wherever a candidate has more equity."""
    forecasts, games, clusters, margins = (
        tables.forecasts,
        found.games,
        found.clusters,
        found.margins,
    )
    rows, pegged, places, terms = found.rows, found.pegged, found.places, found.terms
    for k, i in enumerate(games):
        soon = min(k + TURN_PREFETCH, len(games) - 1)
        _prefetch(tables, turns, games[soon], clusters[0, soon], clusters[1, soon])
        for place in range(KEPT):
            prefetch(forecasts, (rows[soon, place] * (pegged[soon, place] >= 0),))
        if second_choice:
            places[k] = pegged[k].argmax()
        if pegged[k, places[k]] < 0:
            continue  # `expert`'s card is ruled out, so a later second choice decides.
        usual, own, other = places[k], np.int64(turns.needs[0, i]), np.int64(turns.needs[1, i])
        show, hand = (turns.seat[i], clusters[0, k], clusters[1, k]), np.int64(turns.shown[i])
        usual_row, usual_points = rows[k, usual], pegged[k, usual]
        usual_equity = equity_of(tables, usual_row, show, own - usual_points, other, hand)
        certain = tables.prizes[uint32(MOST_NEEDED - other)] - ROUNDING
        if usual_equity >= certain:
            continue
        two_gained = equity_of(tables, usual_row, show, own - usual_points - 2, other, hand)
        two_lost = equity_of(tables, usual_row, show, own - usual_points, other - 2, hand)
        gain, save = (two_gained - usual_equity) / 2, (usual_equity - two_lost) / 2
        either, top = min(gain, save), ROUNDING
        found.slopes[k, 0], found.slopes[k, 1] = gain, save
        found.equities[k, usual] = terms[k, usual, FORECAST] = usual_equity
        for place in range(KEPT):
            row, points = rows[k, place], pegged[k, place]
            if (points < 0) | (place == usual) | (not candidates[k] >> place & 1):
                continue
            equity = equity_of(tables, row, show, own - points, other, hand)
            gained = points - usual_points + _more_points(forecasts, row, usual_row, OWN_POINTS)
            saved = _more_points(forecasts, usual_row, row, OTHERS_POINTS)
            net = offence = defence = 0.0  # These are the corrections.
            if margins[OFFENCE, k, place] > UNKNOWN:
                net = margins[NET, k, place] - margins[NET, k, usual] - SWITCH_MARGIN
                offence = margins[OFFENCE, k, place] - margins[OFFENCE, k, usual] - gained
                defence = margins[DEFENCE, k, place] - margins[DEFENCE, k, usual] - saved
                net = either * (net - gained - saved)
                offence, defence = (gain - either) * offence, (save - either) * defence
            elif not second_choice:
                net = -(gain + save) / 2 * min(max(gained + saved + DEFAULT_LOSS, 0), most_doubted)
            corrected = equity + (net + ONE_SIDED_WEIGHT * (offence + defence))
            found.equities[k, place] = corrected = np.inf if equity >= certain else corrected
            terms[k, place, NET], terms[k, place, OFFENCE] = net, offence
            terms[k, place, DEFENCE], terms[k, place, FORECAST] = defence, equity
            if corrected - usual_equity > top:
                top, places[k] = corrected - usual_equity, place


def play_the_endgame(
    tables: EndgameTables,
    search: Search,
    turns: Turns,
    games: np.ndarray,
    clusters: np.ndarray,
    margins: np.ndarray,
    places: np.ndarray,
    second_choice: bool,
    refine: Refine | None = None,
) -> np.ndarray:
    """`expert`'s places in `games`, changed where another card has more equity.

    For a `second_choice` those places are ruled out, and every other card is valued.
    """
    candidates = _candidates(turns, games, margins, places, search.candidate_margin)
    candidates |= np.uint8(15 * second_choice)
    some = np.flatnonzero(candidates)
    games, usual, n = games.take(some), places.take(some), len(some)
    nodes = find_nodes(tables.next_node, turns, games)
    found = Valuation(
        games,
        clusters.take(some, 1),
        margins.take(some, 1),
        nodes,
        *forecast_rows(tables, turns, games, nodes),
        usual=usual,
        places=usual.copy(),
        equities=np.full((n, KEPT), -np.inf, np.float32),
        terms=np.zeros((n, KEPT, FORECAST + 1), np.float32),
        slopes=np.zeros((n, 2), np.float32),
    )
    _overrule(tables, turns, found, candidates.take(some), search.most_doubted, second_choice)
    if refine:
        refine(turns, found)
    places[some] = found.places
    return places
