"""Forecasts of the rest of the play, by expectimax against the replies seen in self-play.

A *forecast* is a row of chances, in 255ths, for one hand at one node of the tree. Each column is a
*goal* (a, b): to peg a more points before the opponent pegs b. At one's own turn each goal takes
its own best card, and at the opponent's it takes the mean over the replies.
"""

from functools import partial

import numpy as np

from ...sim.kernels.compiled import inline, kernel, uint32
from ..expert.hands import HAND_RANKS, MOVE_OF, SET_COUNTS
from ..expert.tree import GO, Tree
from .simd import SIMD_WIDTH, Vector, float32, load, maximum, splat, store

CERTAINTY = 255
# Forecasts tell apart 0 to 9 more points, and races up to these needs, one's own first.
POINT_BINS, RACE = 10, (3, 4)
# Each group of goals starts at one of these columns.
OWN_POINTS, OTHERS_POINTS, RACES = 0, POINT_BINS, 2 * POINT_BINS
MET, FAILED = (0, np.inf), (np.inf, 0)
GOALS = [
    *((own, np.inf) for own in range(POINT_BINS)),
    *((np.inf, other) for other in range(POINT_BINS)),
    *((own + 1, other + 1) for own, other in np.ndindex(RACE)),
]
GOAL_COUNT = len(GOALS)  # A forecast fills two SIMD vectors.
MOST_PEGGED = 32  # No player pegs this many in one step.
PRIOR_REPLIES = 2  # The counts at each node are smoothed with this many from a random hand.


def _after_pegging(own: int, other: int) -> list[int]:
    """The column that each goal turns into, once one player has pegged."""
    left = [(mine - own, theirs - other) for mine, theirs in GOALS]
    return [GOALS.index(MET if a <= 0 else FAILED if b <= 0 else (a, b)) for a, b in left]


# [who pegs, points, goal]: the goal that is left, where 0 is oneself and 1 the opponent.
_BY_POINTS = [[_after_pegging(p, 0), _after_pegging(0, p)] for p in range(MOST_PEGGED)]
NEXT_GOAL = np.array(_BY_POINTS, np.uint8).swapaxes(0, 1).copy()
_AT_THE_END = np.array(
    [CERTAINTY * (own in (0, np.inf) and other > 0) for own, other in GOALS], np.uint8
)
# [who pegs first, their points, the other's points after that, goal]: whether the goal is met.
LAST_POINTS = np.array(
    [_AT_THE_END[NEXT_GOAL[1 - who]][:, NEXT_GOAL[who]].swapaxes(0, 1) for who in (0, 1)]
)


def _follows_a_choice(tree: Tree) -> np.ndarray:
    """[node, seat]: whether that seat's choice of card can lead there, so that it needs rows."""
    follows = np.zeros(tree.held.shape, bool)
    parent, rank = np.nonzero((tree.child[:, :GO] >= 0) & (tree.movers_cards() > 1)[:, None])
    follows[tree.child[parent, rank], tree.mover[parent]] = True
    return follows


def first_rows(tree: Tree) -> np.ndarray:
    """[seat, node]: the row of the first hand in `build_forecasts`."""
    sizes = (SET_COUNTS[tree.held] * _follows_a_choice(tree)).T
    return (sizes.cumsum().reshape(sizes.shape) - sizes).astype(np.uint32)


def next_nodes(tree: Tree) -> np.ndarray:
    """[node, seat, rank]: where a card leads, after whatever goes must have come before it."""
    next_node = np.full((len(tree.child), 2, GO), -1, np.int32)
    start = node = np.arange(len(tree.child))
    while len(start):
        known, child = next_node[start, tree.mover[node]], tree.child[node]
        next_node[start, tree.mover[node]] = np.where(known < 0, child[:, :GO], known)
        goes = child[:, GO] >= 0
        start, node = start[goes], child[goes, GO]
    return np.maximum(next_node, 0).astype(np.uint32)


def reply_chances(tree: Tree, replies: np.ndarray) -> np.ndarray:
    """[node, rank or go]: one seat's counts, with what a random hand would do added."""
    ranks, fitting = np.arange(GO), np.where(tree.leaf >= 0, GO, tree.fitting)
    chances = np.zeros(replies.shape, np.float32)
    possible, held = np.maximum(GO - tree.lowest, 1).astype(int), tree.movers_cards()
    go = np.minimum(GO - fitting, possible) ** held / possible**held
    chances[:, :GO] = (tree.lowest[:, None] <= ranks) & (ranks < fitting[:, None])
    chances *= (PRIOR_REPLIES * (1 - go) / np.maximum(chances.sum(1), 1))[:, None]
    chances[:, GO] = PRIOR_REPLIES * go
    chances += replies
    return chances


@inline
def _likely(chance: float, rank: int, held: int, hand: int) -> float:
    """A reply's weight: its chance, times the cards of its rank that are not in one's hand."""
    left = 4
    for place in range(held):
        left -= HAND_RANKS[held, hand, place] == rank
    return chance * float32(left)


@inline
def _before(
    tree: Tree, node: int, action: int, seat: int, rows: np.ndarray, row: int
) -> tuple[Vector, Vector]:
    """The forecast just before an action, from the row just after it. The last row is scratch."""
    own, theirs = tree.points[node, action, seat], tree.points[node, action, 1 - seat]
    if own or theirs:
        who, points, spare = uint32(own == 0), uint32(own + theirs), uint32(len(rows) - 1)
        for column in range(GOAL_COUNT):
            rows[spare, column] = rows[uint32(row), NEXT_GOAL[who, points, column]]
        row = len(rows) - 1
    return load(rows, (row, 0)), load(rows, (row, SIMD_WIDTH))


@inline
def _at_leaf(
    tree: Tree, chances: np.ndarray, node: int, seat: int, hand: int
) -> tuple[Vector, Vector, float]:
    """A leaf's forecast, summed over the opponent's last card, and the sum of the weights."""
    held, others = tree.held[node, seat], tree.held[node, 1 - seat]
    low, high, weights, moving = splat(0), splat(0), float32(0), tree.mover[node] == seat
    for other in range(SET_COUNTS[others]):
        at = tree.leaf[node] + other * SET_COUNTS[held] + hand
        own, theirs = tree.leaf_points[seat, at, seat], tree.leaf_points[seat, at, 1 - seat]
        weight = _likely(chances[node, other], other, held, hand) if others == 1 else float32(1)
        own_first = moving == ((hand if moving else other) < tree.fitting[node])
        who, early, late = (0, own, theirs) if own_first else (1, theirs, own)
        low += weight * load(LAST_POINTS, (who, early, late, 0))
        high += weight * load(LAST_POINTS, (who, early, late, SIMD_WIDTH))
        weights += weight
    return low, high, weights


@partial(kernel, _nrt=False)
def _choose(
    tree: Tree, first: np.ndarray, rows: np.ndarray, node: int, hand: int, row: int
) -> None:
    """One's own turn: each goal takes the card that is best for it."""
    seat, low, high = tree.mover[node], splat(0), splat(0)
    held = tree.held[node, seat]
    stuck = HAND_RANKS[held, hand, 0] >= tree.fitting[node]
    for place in range(held):
        action = GO if stuck else HAND_RANKS[held, hand, place]
        child, rest = tree.child[node, action], hand
        if not stuck:
            rest = MOVE_OF[held, hand, place] - action * SET_COUNTS[held - 1]
        if child >= 0:
            a, b = _before(tree, node, action, seat, rows, first[child] + rest)
            low, high = maximum(low, a), maximum(high, b)
    store(rows, (row, 0), low)
    store(rows, (row, SIMD_WIDTH), high)


@partial(kernel, _nrt=False)
def _work_back(
    tree: Tree, chances: np.ndarray, seat: int, first: np.ndarray, rows: np.ndarray
) -> None:
    """Fill the rows of each node that has them, children first. `first` is -1 at the others."""
    for node in range(len(tree.child)):
        held = tree.held[node, seat]
        for hand in range(SET_COUNTS[held] if first[node] >= 0 else 0):
            row, low, high, weights = first[node] + hand, splat(0), splat(0), float32(0)
            if tree.leaf[node] >= 0:
                low, high, weights = _at_leaf(tree, chances, node, seat, hand)
            elif tree.mover[node] == seat:
                _choose(tree, first, rows, node, hand, row)
                continue
            else:
                for action in range(GO + 1):
                    child = np.int64(tree.child[node, action])
                    if child < 0:
                        continue
                    if first[child] < 0:
                        _choose(tree, first, rows, child, hand, row)
                    later = row if first[child] < 0 else first[child] + hand
                    a, b = _before(tree, node, action, seat, rows, later)
                    weight = _likely(chances[node, action], action, held, hand)
                    low, high, weights = low + weight * a, high + weight * b, weights + weight
            scale = 1 / max(weights, 1e-9)
            store(rows, (row, 0), low * scale + 0.5)
            store(rows, (row, SIMD_WIDTH), high * scale + 0.5)


@kernel
def _to_exact_points(rows: np.ndarray) -> None:
    """Turn each player's cumulative chances into the chances of exactly so many points."""
    for row in range(len(rows)):
        for own in range(POINT_BINS - 1):
            other = OTHERS_POINTS + own
            rows[row, own] -= rows[row, own + 1]
            rows[row, other] = rows[row, other + 1] - rows[row, other]
        rows[row, RACES - 1] = CERTAINTY - rows[row, RACES - 1]


def _working_rows(tree: Tree, seat: int, start: int) -> tuple[np.ndarray, int]:
    """A seat's `first_rows`, with rows from `start` on for nodes on the way; and their end."""
    chosen, own_turn = _follows_a_choice(tree)[:, seat], (tree.mover == seat) & (tree.leaf < 0)
    # To save memory, one's own turn has rows only if it follows another of one's own.
    needed, children = ~own_turn, tree.child[own_turn]
    needed[children[children >= 0]] = True
    sizes = SET_COUNTS[tree.held[:, seat]] * (needed & ~chosen)
    others = np.where(needed, start + sizes.cumsum() - sizes, -1)
    return np.where(chosen, first_rows(tree)[seat], others), start + sizes.sum()


def build_forecasts(tree: Tree, replies: np.ndarray) -> np.ndarray:
    """[row, column]: the forecast after every card that is a choice.

    The goals of one player alone become the chances of exactly 0 to 8 more points, and of more.
    """
    size = (SET_COUNTS[tree.held] * _follows_a_choice(tree)).sum()
    firsts, ends = zip(*(_working_rows(tree, seat, size) for seat in (0, 1)), strict=True)
    forecasts = np.empty((max(ends) + 1, GOAL_COUNT), np.uint8)
    for seat, first in enumerate(firsts):
        _work_back(tree, reply_chances(tree, replies[:, 1 - seat]), seat, first, forecasts)
    forecasts.resize((size, GOAL_COUNT), refcheck=False)
    _to_exact_points(forecasts)
    return forecasts
