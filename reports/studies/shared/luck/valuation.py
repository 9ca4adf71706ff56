"""A fixed, rough valuation of hands and of the board, by which luck is measured.

It need not be right. Luck is a value less its exact mean, so a poor valuation removes less noise
but adds no bias. The board is indexed `[dealer's points to go, pone's points to go]`.
"""

from functools import cache
from math import comb
from typing import NamedTuple

import numpy as np

from .....sim.game.rules import KEPT
from .....sim.kernels.arithmetic import dot, total
from .....sim.kernels.cache import cached_array
from .....sim.kernels.discarding import rank_totals, throw_slots
from .....sim.kernels.show_tables import number, rank_points, rank_sets

# A longer way to go is valued as if both sides were nearer home.
FARTHEST = 160
# Hands are graded by the mean points of their best four cards, to the nearest point.
GRADES = 17
_MOST_SHOWN, _DEALER_PEGS, _PONE_PEGS = 30, 3.5, 2.1


class Valuation(NamedTuple):
    grade: np.ndarray  # [number of the ranks dealt]
    mean_grade: float
    dealt: np.ndarray  # [side, dealer to go, pone to go, grade]: less its mean over all hands
    shown: np.ndarray  # the dealer's chance, by the points to go less those that will be shown
    stays: np.ndarray  # the chance that nobody pegs out
    pegged: np.ndarray  # as `shown`, once the pegging is over


def _ways(size: int) -> np.ndarray:
    """How many hands have each set of ranks."""
    held = (rank_sets(size)[:, :, None] == np.arange(13)).sum(axis=1)
    return np.array([comb(4, k) for k in range(size + 1)])[held].prod(axis=1)


def _points_by_grade(hands: np.ndarray, kept: np.ndarray, grade: np.ndarray) -> np.ndarray:
    """The chance of each grade together with each score at the show."""
    cuts = (4 - (hands[:, :, None] == np.arange(13)).sum(axis=1)) * _ways(hands.shape[1])[:, None]
    chances = np.zeros((GRADES, _MOST_SHOWN))
    np.add.at(chances, (grade[:, None], rank_points()[number(kept)]), cuts)
    return chances / chances.sum()


@cache
def _grades(dealt: int) -> tuple[np.ndarray, np.ndarray]:
    hands, totals = rank_sets(dealt), rank_totals(dealt)
    keeps = np.array([np.delete(np.arange(dealt), throw) for throw in throw_slots(dealt)])
    kept = np.take_along_axis(hands, keeps[totals.argmax(axis=1)], axis=1)
    grade = np.minimum(np.rint(totals.max(axis=1) / (52 - dealt)), GRADES - 1).astype(np.uint8)
    return grade, _points_by_grade(hands, kept, grade)


def _pegging(mean: float) -> np.ndarray:
    """A Poisson distribution."""
    chances = np.cumprod([1, *mean / np.arange(1, _MOST_SHOWN)])
    return chances / total(chances)


def _step(chances: np.ndarray) -> np.ndarray:
    """`[to go before, to go after]` for scoring with these chances; 0 to go is home."""
    step, before = np.zeros((FARTHEST + 1, FARTHEST + 1)), np.arange(FARTHEST + 1)
    for points, chance in enumerate(chances):
        step[before, np.maximum(before - points, 0)] += chance
    return step


def _board(dealt: int) -> np.ndarray:
    """The dealer's chance of winning: `Valuation.shown`, `stays` and `pegged`, then a board for
    each grade of a hand on the dealer's side, and for each on pone's."""
    by_grade, partners = _grades(dealt)[1], 1 if dealt == 6 else 2
    fours = rank_sets(KEPT)
    crib = _step(_points_by_grade(fours, fours, np.zeros(len(fours), int))[0])
    hand = _step(total(by_grade, 0))
    partner = hand if partners == 2 else np.eye(len(hand))
    pegs = [_step(_pegging(mean * partners)) for mean in (_DEALER_PEGS, _PONE_PEGS)]
    dealer, pone = dot(hand, partner, crib), dot(hand, partner)
    stays = np.outer(1 - pegs[0][:, 0], 1 - pegs[1][:, 0])
    pegs_out = pegs[0][:, :1] * (1 - pegs[1][:, 0] / 2)
    chance = shown = after = np.full(hand.shape, 0.5)
    for _ in range(FARTHEST // 6):
        after = 1 - chance.T
        after[0], after[:, 0] = 1, 0  # pone shows first
        shown = dot(pegs[0], after, pegs[1].T)
        chance = pegs_out + stays * dot(dealer, shown, pone.T)
    graded = [dot(_step(row / max(total(row), 1e-300)), partner) for row in by_grade]
    own = [stays * dot(one, crib, shown, pone.T) for one in graded]
    other = [stays * dot(dealer, shown, one.T) for one in graded]
    # Stored runs were tallied with these values to four places.
    return np.array([shown, stays, after, *own, *other]).round(4)


def _build_grades(dealt: int) -> np.ndarray:
    return _grades(dealt)[0]


@cache
def valuation(dealt: int) -> Valuation:
    grade, board = cached_array(_build_grades, dealt), cached_array(_board, dealt)
    share = np.bincount(grade, _ways(dealt), GRADES) / comb(52, dealt)
    by_grade = np.moveaxis(board[3:].reshape(2, GRADES, *board.shape[1:]), 1, -1)
    centred = np.ascontiguousarray(by_grade - dot(by_grade, share)[..., None])
    mean_grade = float(dot(share, np.arange(GRADES)))
    return Valuation(grade, mean_grade, centred, *board[:3].copy())
