"""What the rest of the play may bring, after each card, against the replies seen in self-play.

An *outlook* is a row of chances, in 255ths, for one hand at one position of the tree. Each is that
of a *goal*: pegging so many more points before the other pegs so many. Each is the most that one's
own later cards could make it.
"""

from functools import partial

import numpy as np

from ...sim.kernels.compiled import inline, kernel, uint32
from ..expert.hands import MOVE_OF, RANKS, SETS
from ..expert.tree import GO, Tree
from .simd import LANES, Lanes, filled, float32, larger, load, store

SURE = 255
COUNTS, RACE = 10, (3, 4)  # 0 to 9 more points are told apart; the longest race, one's own first
OWN_POINTS, OTHERS_POINTS, RACES = 0, COUNTS, 2 * COUNTS  # the first columns
MET, FAILED = (0, np.inf), (np.inf, 0)
GOALS = [
    *((own, np.inf) for own in range(COUNTS)),
    *((np.inf, other) for other in range(COUNTS)),
    *((own + 1, other + 1) for own, other in np.ndindex(RACE)),
]
WIDTH = len(GOALS)  # two sets of lanes
MOST = 32  # more than a player pegs in one step
PRIOR = 2  # the replies at a position are filled out with this many from a random hand


def _after_pegging(own: int, other: int) -> list[int]:
    """The column that each goal turns into, once one player has pegged."""
    left = [(mine - own, theirs - other) for mine, theirs in GOALS]
    return [GOALS.index(MET if a <= 0 else FAILED if b <= 0 else (a, b)) for a, b in left]


# [who pegs, points, column], oneself first.
BECOMES = np.array(
    [[_after_pegging(p, 0) for p in range(MOST)], [_after_pegging(0, p) for p in range(MOST)]],
    np.uint8,
)
_AT_THE_END = np.array(
    [SURE * (own in (0, np.inf) and other > 0) for own, other in GOALS], np.uint8
)
# [who pegs first, their points, the other's points after that, column]
LAST_POINTS = np.array(
    [_AT_THE_END[BECOMES[1 - who]][:, BECOMES[who]].swapaxes(0, 1) for who in (0, 1)]
)


def _follows_a_choice(tree: Tree) -> np.ndarray:
    """[position, seat]: where the outlooks are looked up."""
    follows = np.zeros(tree.held.shape, bool)
    parent, rank = np.nonzero((tree.child[:, :GO] >= 0) & (tree.movers_cards() > 1)[:, None])
    follows[tree.child[parent, rank], tree.mover[parent]] = True
    return follows


def first_rows(tree: Tree) -> np.ndarray:
    """[seat, position]: the row of the first hand in `find_outlooks`."""
    sizes = (SETS[tree.held] * _follows_a_choice(tree)).T
    return (sizes.cumsum().reshape(sizes.shape) - sizes).astype(np.uint32)


def next_positions(tree: Tree) -> np.ndarray:
    """[position, seat, rank]: where a card leads, after whatever goes must have come before it."""
    following = np.full((len(tree.child), 2, GO), -1, np.int32)
    start = position = np.arange(len(tree.child))
    while len(start):
        known, child = following[start, tree.mover[position]], tree.child[position]
        following[start, tree.mover[position]] = np.where(known < 0, child[:, :GO], known)
        goes = child[:, GO] >= 0
        start, position = start[goes], child[goes, GO]
    return np.maximum(following, 0).astype(np.uint32)


def reply_chances(tree: Tree, replies: np.ndarray) -> np.ndarray:
    """[position, rank or go]: one seat's counts, with what a random hand would do added."""
    ranks, fitting = np.arange(GO), np.where(tree.ending >= 0, GO, tree.fitting)
    chances = np.zeros(replies.shape, np.float32)
    go = np.minimum((GO - fitting) / np.maximum(GO - tree.lowest, 1), 1) ** tree.movers_cards()
    chances[:, :GO] = (tree.lowest[:, None] <= ranks) & (ranks < fitting[:, None])
    chances *= (PRIOR * (1 - go) / np.maximum(chances.sum(1), 1))[:, None]
    chances[:, GO] = PRIOR * go
    chances += replies
    return chances


@inline
def _likely(chance: float, rank: int, held: int, hand: int) -> float:
    """A reply is the less likely for each card of its rank in one's own hand."""
    left = 4
    for place in range(held):
        left -= RANKS[held, hand, place] == rank
    return chance * float32(left)


@inline
def _before(
    tree: Tree, position: int, action: int, seat: int, rows: np.ndarray, row: int
) -> tuple[Lanes, Lanes]:
    """The outlook just before an action, from the row just after it. The last row is spare."""
    own, theirs = tree.points[position, action, seat], tree.points[position, action, 1 - seat]
    if own or theirs:
        who, points, spare = uint32(own == 0), uint32(own + theirs), uint32(len(rows) - 1)
        for column in range(WIDTH):
            rows[spare, column] = rows[uint32(row), BECOMES[who, points, column]]
        row = len(rows) - 1
    return load(rows, (row, 0)), load(rows, (row, LANES))


@inline
def _ending(
    tree: Tree, chances: np.ndarray, position: int, seat: int, hand: int
) -> tuple[Lanes, Lanes, float]:
    held, others = tree.held[position, seat], tree.held[position, 1 - seat]
    low, high, weights, moving = filled(0), filled(0), float32(0), tree.mover[position] == seat
    for other in range(SETS[others]):
        at = tree.ending[position] + other * SETS[held] + hand
        own, theirs = tree.ending_points[seat, at, seat], tree.ending_points[seat, at, 1 - seat]
        weight = _likely(chances[position, other], other, held, hand) if others == 1 else float32(1)
        own_first = moving == ((hand if moving else other) < tree.fitting[position])
        who, early, late = (0, own, theirs) if own_first else (1, theirs, own)
        low += weight * load(LAST_POINTS, (who, early, late, 0))
        high += weight * load(LAST_POINTS, (who, early, late, LANES))
        weights += weight
    return low, high, weights


@partial(kernel, _nrt=False)
def _choose(
    tree: Tree, first: np.ndarray, rows: np.ndarray, position: int, hand: int, row: int
) -> None:
    """One's own turn: each goal takes the card that is best for it."""
    seat, low, high = tree.mover[position], filled(0), filled(0)
    held = tree.held[position, seat]
    stuck = RANKS[held, hand, 0] >= tree.fitting[position]
    for place in range(held):
        action = GO if stuck else RANKS[held, hand, place]
        child, rest = tree.child[position, action], hand
        if not stuck:
            rest = MOVE_OF[held, hand, place] - action * SETS[held - 1]
        if child >= 0:
            a, b = _before(tree, position, action, seat, rows, first[child] + rest)
            low, high = larger(low, a), larger(high, b)
    store(rows, (row, 0), low)
    store(rows, (row, LANES), high)


@partial(kernel, _nrt=False)
def _work_back(
    tree: Tree, chances: np.ndarray, seat: int, first: np.ndarray, rows: np.ndarray
) -> None:
    """Fill the rows of every position that has them. `first` is -1 at the others."""
    for position in range(len(tree.child)):
        held = tree.held[position, seat]
        for hand in range(SETS[held] if first[position] >= 0 else 0):
            row, low, high, weights = first[position] + hand, filled(0), filled(0), float32(0)
            if tree.ending[position] >= 0:
                low, high, weights = _ending(tree, chances, position, seat, hand)
            elif tree.mover[position] == seat:
                _choose(tree, first, rows, position, hand, row)
                continue
            else:
                for action in range(GO + 1):
                    child = np.int64(tree.child[position, action])
                    if child < 0:
                        continue
                    if first[child] < 0:
                        _choose(tree, first, rows, child, hand, row)
                    later = row if first[child] < 0 else first[child] + hand
                    a, b = _before(tree, position, action, seat, rows, later)
                    weight = _likely(chances[position, action], action, held, hand)
                    low, high, weights = low + weight * a, high + weight * b, weights + weight
            scale = 1 / max(weights, 1e-9)
            store(rows, (row, 0), low * scale + 0.5)
            store(rows, (row, LANES), high * scale + 0.5)


@kernel
def _to_exact_points(rows: np.ndarray) -> None:
    for row in range(len(rows)):
        for own in range(COUNTS - 1):
            other = OTHERS_POINTS + own
            rows[row, own] -= rows[row, own + 1]
            rows[row, other] = rows[row, other + 1] - rows[row, other]
        rows[row, RACES - 1] = SURE - rows[row, RACES - 1]


def _working_rows(tree: Tree, seat: int, start: int) -> tuple[np.ndarray, int]:
    """A seat's `first_rows`, with rows from `start` on for positions on the way; and their end."""
    chosen, own_turn = _follows_a_choice(tree)[:, seat], (tree.mover == seat) & (tree.ending < 0)
    # To save memory, one's own turn has rows only if it follows another of one's own.
    needed, children = ~own_turn, tree.child[own_turn]
    needed[children[children >= 0]] = True
    sizes = SETS[tree.held[:, seat]] * (needed & ~chosen)
    others = np.where(needed, start + sizes.cumsum() - sizes, -1)
    return np.where(chosen, first_rows(tree)[seat], others), start + sizes.sum()


def find_outlooks(tree: Tree, replies: np.ndarray) -> np.ndarray:
    """[row, column]: the outlook after every card that is a choice.

    The goals of one player alone become the chances of exactly 0 to 8 more points, and of more.
    """
    size = (SETS[tree.held] * _follows_a_choice(tree)).sum()
    firsts, ends = zip(*(_working_rows(tree, seat, size) for seat in (0, 1)), strict=True)
    outlooks = np.empty((max(ends) + 1, WIDTH), np.uint8)
    for seat, first in enumerate(firsts):
        _work_back(tree, reply_chances(tree, replies[:, 1 - seat]), seat, first, outlooks)
    outlooks.resize((size, WIDTH), refcheck=False)
    _to_exact_points(outlooks)
    return outlooks
