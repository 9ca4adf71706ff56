"""The baselines. Results are calibrated on them, so their choices are fixed for good."""

from functools import cache

import numpy as np

from ..sim.engine.strategy import BatchStrategy
from ..sim.engine.views import DiscardView, PlayView
from ..sim.game.tokens import RANK_LETTERS
from ..sim.kernels.cache import cached_array
from ..sim.kernels.compiled import int8, kernel
from ..sim.kernels.discarding import rank_totals, throw_slots
from ..sim.kernels.gather import any_of
from ..sim.kernels.show_tables import rank_sets
from .table_files import DATA_FOLDER
from .throw_table import ThrowTable


class Random(BatchStrategy):
    """Any throw and any legal card, all equally likely.

    Example:
        >>> from criblab.reports import match
        >>> from criblab.strategies import Random
        >>> result = match(Random(), "schell", games=400, seed=1)
        >>> result.win_rate[0].value < 0.2
        True
    """

    def discard(self, view: DiscardView) -> np.ndarray:
        return view.throws.take(any_of(view.legal_throws, view.random()), axis=0)

    def play(self, view: PlayView) -> np.ndarray:
        return any_of(view.legal, view.random())


@kernel
def _most_points(points: np.ndarray, active: np.ndarray) -> np.ndarray:
    """The slot that pegs most in each game, from `points[slot, game]`; the last where not `active`.

    The slot is packed below the points, so that one maximum finds it and the higher card wins a
    tie.
    """
    slots, asked = np.empty(points.shape[1], np.int8), active.view(np.int8)
    a, b, c, d = points[0], points[1], points[2], points[3]
    for i in range(len(slots)):
        low = max(int8(a[i] * 4), int8(b[i] * 4 + 1))
        best = int8(max(low, max(int8(c[i] * 4 + 2), int8(d[i] * 4 + 3))) & 3)
        slots[i] = best if asked[i] else int8(3)
    return slots


@cache
def _greedy_table(dealt: int) -> ThrowTable:
    return ThrowTable(np.stack([rank_totals(dealt)] * 2), point=1)


class Greedy(BatchStrategy):
    """Keeps the best mean hand, ignoring the crib; pegs the most it can now.

    Example:
        >>> from criblab.reports import match
        >>> from criblab.strategies import Greedy
        >>> result = match(Greedy(), "random", games=400, seed=1)
        >>> result.win_rate[0].value > 0.8
        True
    """

    def discard(self, view: DiscardView) -> np.ndarray:
        return _greedy_table(view.rules.dealt).choose(view)

    def play(self, view: PlayView) -> np.ndarray:
        # The engine's own bytes are read in half the time that the view takes to widen them.
        points = view.points.T.astype(np.int8) if view.narrowed else view._deal.offers
        return _most_points(np.ascontiguousarray(points), view._active)


def schell_cribs() -> np.ndarray:
    """Schell's mean cribs in hundredths of a point: `[own crib, rank, rank]`, ace 0."""
    cribs = np.zeros((2, 13, 13), np.int32)
    for line in (DATA_FOLDER / "schell.csv").read_text("utf-8").splitlines()[2:]:
        pair, own, opponents = line.split(",")
        a, b = map(RANK_LETTERS.index, pair)
        cribs[:, a, b] = cribs[:, b, a] = round(100 * float(opponents)), round(100 * float(own))
    return cribs


def _schell_values(dealt: int) -> np.ndarray:
    """The values of Schell's `ThrowTable`, in hundredths of a point."""
    cribs, thrown = schell_cribs(), rank_sets(dealt)[:, throw_slots(dealt)]
    if thrown.shape[2] == 1:
        # One card is worth the mean of its pairs, over the other 51 cards.
        cribs = np.rint((cribs * (4 - np.eye(13))).sum(axis=2) / 51).astype(np.int32)
    signed = cribs[:, *np.moveaxis(thrown, 2, 0)] * np.array([-1, 1])[:, None, None]
    return (100 * rank_totals(dealt) + (52 - dealt) * signed).astype(np.int32)


@cache
def schell_table(dealt: int) -> ThrowTable:
    return ThrowTable(cached_array(_schell_values, dealt), point=100)


class Schell(Greedy):
    """As greedy, but counts the crib too, by Michael Schell's table of averages.

    Example:
        >>> from criblab.reports import match
        >>> from criblab.strategies import Schell
        >>> result = match(Schell(), "random", games=400, seed=1)
        >>> result.win_rate[0].value > 0.8
        True
    """

    def discard(self, view: DiscardView) -> np.ndarray:
        return schell_table(view.rules.dealt).choose(view)
