"""Choosing a card near the end, where it matters just how many points come and in what order."""

from functools import partial
from typing import NamedTuple

import numpy as np

from ...sim.kernels.compiled import inline, kernel, uint32
from ...sim.kernels.show_tables import PLACE
from ..expert.hands import HELD, MOVE_OF, RANKS, SETS
from .forecasts import COUNTS, OTHERS_POINTS, OWN_POINTS, RACE, RACES, SURE
from .model import DEFENCE, FARTHEST, NET, OFFENCE
from .simd import LANES, filled, float32, load, prefetch, total
from .turns import Turns

ZERO, ONE, PART = np.float32(0), np.float32(1), np.float32(1 / SURE)
UNKNOWN = np.float32(-1000)  # a margin
DOUBT = 0.02  # points by which another card must beat `expert`'s
USUAL_LOSS = 0.5  # net points that another card is taken to cost, where its margin is unknown
TRUST = 0.7  # in the margins for offence and defence, which aim at points and not at the goal
# Unless a side is CLOSE to home, a card must be within these points in one of its margins.
BEHIND, CLOSE = 0.15, 5
ROUNDING = 1e-5
FEWER = np.tri(COUNTS + 1, LANES, -1, np.float32) * PART  # [n]: picks the chances of under n points
POINTS = FEWER[COUNTS] * np.arange(LANES, dtype=np.float32)
AHEAD = 6  # games, in fetching


class EndgameTables(NamedTuple):
    """Where a need is the last index it runs `backwards`."""

    first_out: np.ndarray  # from `equity.counted_out`
    prizes: np.ndarray  # [loser's need]
    after: np.ndarray  # from `equity.after_the_play`
    following: np.ndarray  # these three are from `outlooks`
    first: np.ndarray
    outlooks: np.ndarray


def backwards(by_need: np.ndarray) -> np.ndarray:
    """From FARTHEST down, and padded, so that lane n of a `load` is n points nearer home."""
    padding = [(0, 0)] * (by_need.ndim - 1) + [(0, LANES)]
    return np.pad(by_need[..., ::-1], padding).astype(np.float32)


@kernel
def _rivals(turns: Turns, games: np.ndarray, margins: np.ndarray, places: np.ndarray) -> np.ndarray:
    """A bit for each place that might be better than the one chosen."""
    rivals = np.zeros(len(games), np.uint8)
    for k, i in enumerate(games):
        usual, close = places[k], min(turns.needs[0, i], turns.needs[1, i]) <= CLOSE
        for place in range(HELD):
            ahead = margins[NET, k, place] - margins[NET, k, usual]
            for aim in (OFFENCE, DEFENCE):
                ahead = max(ahead, margins[aim, k, place] - margins[aim, k, usual])
            near = (ahead > -BEHIND) & (margins[OFFENCE, k, place] > UNKNOWN)
            rivals[k] |= ((close | near) & (place != usual)) << place
    return rivals


@kernel
def find_positions(following: np.ndarray, turns: Turns, games: np.ndarray) -> np.ndarray:
    """Where each of `games` stands in the tree."""
    positions = np.full(len(games), len(following) - 1, np.uint32)
    for turn in range(len(turns.plays)):
        for k, i in enumerate(games):
            player = uint32(turns.played_by[turn, i] ^ turns.seat[i])
            positions[k] = following[positions[k], player, uint32(turns.plays[turn, i] >> 2)]
    return positions


@kernel
def find_rows(
    tables: EndgameTables, turns: Turns, games: np.ndarray, positions: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """[game, place]: the outlook after each card, and what it pegs, or -1 if it is no choice."""
    following, rows = tables.following, np.empty((len(games), HELD), np.uint32)
    pegged = np.full((len(games), HELD), -1, np.int16)
    for k, i in enumerate(games):
        held, hand, last, place, seat = 0, 0, -1, 0, turns.seat[i]
        for slot in range(HELD):
            rank = np.int64(turns.hand[slot, i] >> 2)
            hand += (rank >= 0) * PLACE[uint32(held), uint32(max(rank, 0))]
            place = held if rank > last else place  # a pair shares the place of its first card
            pegged[k, uint32(place)] = max(pegged[k, uint32(place)], turns.points[slot, i])
            held, last = held + (rank >= 0), max(rank, last)
        for place in range(HELD):
            at = uint32(held), uint32(hand), place
            rest = MOVE_OF[at] - RANKS[at] * SETS[uint32(held - 1)]
            rows[k, place] = tables.first[seat, following[positions[k], seat, RANKS[at]]] + rest
    return rows, pegged


@inline
def equity_of(
    tables: EndgameTables, row: int, show: tuple[int, int, int], own: int, other: int, hand: int
) -> float:
    """The equity of an outlook, if the two players' further points are independent."""
    outlooks, (seat, kind, crib), back = tables.outlooks, show, FARTHEST - other
    if own <= 0:
        return float32(tables.prizes[uint32(back)])
    if other <= 0:
        return float32(-tables.prizes[uint32(FARTHEST - own)])
    mine = load(outlooks, (row, OWN_POINTS)) * load(FEWER, (min(own, COUNTS),))
    theirs = load(outlooks, (row, OTHERS_POINTS)) * load(FEWER, (min(other, COUNTS),))
    lost = total(mine * load(tables.prizes, (FARTHEST - own,)))
    later = filled(0)
    for points in range(COUNTS):
        chance = np.float32(outlooks[row, OWN_POINTS + points] * (points < own))
        later += chance * load(tables.after, (seat, kind, crib, max(own - points - hand, 0), back))
    neither = total(theirs * (later * PART - lost * load(tables.first_out, (seat, kind, back))))
    if min(own, other) >= COUNTS:
        return neither

    # Somebody may peg out. Each of the three ends has its chance, and its mean prize.
    short, held = total(mine), total(theirs)
    won = total(theirs * load(tables.prizes, (back,))) / held if held else ONE
    lost = lost / short if short else ONE
    neither = neither / (held * short) if held * short else ZERO
    if own <= RACE[0] and other <= RACE[1]:
        first = outlooks[row, uint32(RACES + (own - 1) * RACE[1] + other - 1)] * PART
    else:
        first = (ONE - short) * (ONE - (ONE - held) * np.float32(own) / np.float32(own + other))
    goes_on = min(held * short, ONE - first)
    return first * won + goes_on * neither - (ONE - first - goes_on) * lost


@inline
def _more_points(outlooks: np.ndarray, row: int, other_row: int, whose: int) -> float:
    """How many more a player pegs in one outlook than in another, on average."""
    chances = load(outlooks, (row, whose)) - load(outlooks, (other_row, whose))
    return total(chances * load(POINTS, (0,)))


@inline
def _fetch(tables: EndgameTables, turns: Turns, game: int, kind: int, crib: int) -> None:
    need, back = turns.needs[0, game] - turns.shown[game], FARTHEST - turns.needs[1, game]
    for points in range(COUNTS):
        prefetch(tables.after, (turns.seat[game], kind, crib, max(need - points, 0), back + 4))


@partial(kernel, _nrt=False)
def _overrule(
    tables: EndgameTables,
    turns: Turns,
    games: np.ndarray,
    kinds: np.ndarray,
    margins: np.ndarray,
    rows: np.ndarray,
    pegged: np.ndarray,
    rivals: np.ndarray,
    places: np.ndarray,
    second_choice: bool,
) -> None:
    """Each card's outlook gives its equity, and its exact margins put right the outlook's means."""
    outlooks = tables.outlooks
    for k, i in enumerate(games):
        soon = min(k + AHEAD, len(games) - 1)
        _fetch(tables, turns, games[soon], kinds[0, soon], kinds[1, soon])
        for place in range(HELD):
            prefetch(outlooks, (rows[soon, place] * (pegged[soon, place] >= 0),))
        if second_choice:
            places[k] = pegged[k].argmax()
        if pegged[k, places[k]] < 0:
            continue  # ruled out, and left for a second choice
        usual, own, other = places[k], np.int64(turns.needs[0, i]), np.int64(turns.needs[1, i])
        show, hand = (turns.seat[i], kinds[0, k], kinds[1, k]), np.int64(turns.shown[i])
        its_row, its_points = rows[k, usual], pegged[k, usual]
        its_equity = equity_of(tables, its_row, show, own - its_points, other, hand)
        certain = tables.prizes[uint32(FARTHEST - other)] - ROUNDING
        if its_equity >= certain:
            continue
        # What a point is worth: to gain, to save, and either way.
        gain = (
            equity_of(tables, its_row, show, own - its_points - 2, other, hand) - its_equity
        ) / 2
        save = (
            its_equity - equity_of(tables, its_row, show, own - its_points, other - 2, hand)
        ) / 2
        either, top = min(gain, save), ROUNDING
        for place in range(HELD):
            row, points = rows[k, place], pegged[k, place]
            if (points < 0) | (place == usual) | (not rivals[k] >> place & 1):
                continue
            equity = equity_of(tables, row, show, own - points, other, hand)
            gained = points - its_points + _more_points(outlooks, row, its_row, OWN_POINTS)
            saved = _more_points(outlooks, its_row, row, OTHERS_POINTS)
            if margins[OFFENCE, k, place] > UNKNOWN:
                net = margins[NET, k, place] - margins[NET, k, usual] - DOUBT - gained - saved
                offence = margins[OFFENCE, k, place] - margins[OFFENCE, k, usual] - gained
                defence = margins[DEFENCE, k, place] - margins[DEFENCE, k, usual] - saved
                one_sided = (gain - either) * offence + (save - either) * defence
                error = either * net + TRUST * one_sided
            elif second_choice:
                error = 0
            else:
                error = -(gain + save) / 2 * max(gained + saved + USUAL_LOSS, 0)
            better = np.inf if equity >= certain else equity + error - its_equity
            if better > top:
                top, places[k] = better, place


def play_the_endgame(
    tables: EndgameTables,
    turns: Turns,
    games: np.ndarray,
    kinds: np.ndarray,
    margins: np.ndarray,
    places: np.ndarray,
    second_choice: bool,
) -> np.ndarray:
    """`expert`'s places in `games`, changed where another card has more equity.

    For a `second_choice` those places are ruled out, and every other card is valued.
    """
    rivals = _rivals(turns, games, margins, places) | np.uint8(15 * second_choice)
    some = np.flatnonzero(rivals)
    games, chosen = games.take(some), places.take(some)
    rows = find_rows(tables, turns, games, find_positions(tables.following, turns, games))
    facts = games, kinds.take(some, 1), margins.take(some, 1), *rows
    _overrule(tables, turns, *facts, rivals.take(some), chosen, second_choice)
    places[some] = chosen
    return places
