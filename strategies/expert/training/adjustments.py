"""Close calls: decisions that the starter and one's own throw can tip.

The solved game knows nothing of those three cards, yet each makes its rank less likely to be in
the other hand. A close call holds, for each card in hand, its value beside the best card's and how
that changes when one card of each rank is out of the pack. A player adds up the three changes.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtr

from ....sim.kernels.compiled import kernel
from ....sim.kernels.show_tables import rank_sets
from ..hands import HELD, MOST_HANDS
from ..lookup import MARGIN, NEVER, UNIT
from ..policy import holders, owners, undrawn, unpack
from ..tree import Tree
from .cfr import Pegging
from .traversal import FOLLOW

BALANCING, PACE = 64, 0.06  # rounds, and the share of its error that a margin makes up in each
SAMPLES = 128
STEPS = 14 + BALANCING
# A card is in the running if it is expected to gain this many points a deal.
LEAST_GAIN = 2e-9
# Three seen cards move a margin by about this many points.
TYPICAL_SHIFT = 0.07


def _gain(margin: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """The mean of max(0, x) for a normal x."""
    z = margin / np.maximum(spread, 1e-6)
    return spread * np.exp(-z * z / 2) / np.sqrt(2 * np.pi) + margin * ndtr(z)


def _shortlist(
    game: Pegging, policy: np.ndarray, tremble: float, rows: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Moves that might gain enough, the best move of each one's row, its margin and its chance."""
    margins = game.move_values(policy, tremble)
    top = np.full(rows.max() + 1, -np.inf, np.float32)
    np.maximum.at(top, rows, margins)
    margins -= top[rows]
    best, tops = np.zeros(len(top), np.int32), np.flatnonzero(margins == 0)
    best[rows[tops]] = tops
    # Earlier close calls go either way, so rows are reached as by a player who dithers over them.
    near = np.exp(np.maximum(margins / np.float32(TYPICAL_SHIFT), -30))
    chances = np.bincount(rows, game.move_chances(near, tremble)).astype(np.float32)
    moves = np.flatnonzero(chances[rows] * np.sqrt(near) * TYPICAL_SHIFT > LEAST_GAIN)
    moves = moves[moves != best[rows[moves]]]
    return moves, best[rows[moves]], margins[moves], chances[rows[moves]]


def _weigh(
    game: Pegging, policy: np.ndarray, tremble: float, step: Callable[[], None]
) -> tuple[np.ndarray, ...]:
    """The rows of the close calls, the move of each card in the running (or -1), and the calls."""
    step()
    rows, places = owners(game.tree)
    moves, best, margins, chances = _shortlist(game, policy, tremble, rows)
    shifts = np.zeros((len(moves), 13), np.float32)
    for rank in range(13):
        step()
        values = game.without([rank]).move_values(policy, tremble)
        possible = (values[moves] != 0) | (values[best] != 0)
        shifts[:, rank] = (values[moves] - values[best] - margins) * possible

    gains = chances * _gain(margins + 3 * shifts.mean(1), np.sqrt(3) * shifts.std(1))
    worthwhile = gains > LEAST_GAIN
    moves, best = moves[worthwhile], best[worthwhile]
    call_rows, call = np.unique(rows[moves], return_inverse=True)
    running = np.full((len(call_rows), HELD), -1)
    running[call, places[best]], running[call, places[moves]] = best, moves
    calls = np.zeros((len(call_rows), MARGIN + 1, HELD), np.float32)
    calls[:, MARGIN] = np.where(running < 0, NEVER, 0)
    calls[call, :MARGIN, places[moves]] = np.rint(shifts[worthwhile] / UNIT)
    calls[call, MARGIN, places[moves]] = margins[worthwhile] / UNIT
    return call_rows, running, calls


def _typical_cards(seen: np.ndarray) -> np.ndarray:
    """[hand, SAMPLES, 3]: ranks seen, at evenly spaced quantiles of `seen[ranks, hand]`."""
    quantiles = (np.arange(SAMPLES) + 0.5) / SAMPLES
    picks = [np.searchsorted(below, quantiles * below[-1]) for below in seen.cumsum(0).T]
    return rank_sets(3)[np.array(picks)].astype(np.uint8)


@kernel
def _frequencies(calls: np.ndarray, hands: np.ndarray, typical: np.ndarray) -> np.ndarray:
    """[call, place]: how often each card comes out on top."""
    times = np.zeros((len(calls), HELD), np.float32)
    for k in range(len(calls)):
        for sample in range(SAMPLES):
            a, b, c = typical[hands[k], sample]
            best, top = 0, -np.inf
            for place in range(HELD):
                shift = calls[k, a, place] + calls[k, b, place] + calls[k, c, place]
                if calls[k, MARGIN, place] + shift >= top:
                    best, top = place, calls[k, MARGIN, place] + shift
            times[k, best] += 1
    return times / SAMPLES


def _balance(
    game: Pegging,
    policy: np.ndarray,
    tremble: float,
    seen: np.ndarray,
    rows: np.ndarray,
    running: np.ndarray,
    calls: np.ndarray,
    step: Callable[[], None],
) -> None:
    """Move the margins until they are right against an opponent who makes close calls too.

    Tipping decisions changes how often each card is played, which an opponent could exploit. So
    each side in turn moves its margins a little towards their values against the other's play.
    """
    players, hands = holders(game.tree, rows)
    typical = np.concatenate([_typical_cards(chances) for chances in seen])
    hands += players * MOST_HANDS
    counting, record = game.paying(1), np.zeros(game.size, np.float32)
    weights = np.zeros(running.shape, np.float32)
    live, margins, settled = running >= 0, calls[:, MARGIN], np.zeros(running.shape)

    def adopt(own: np.ndarray) -> None:
        often = _frequencies(calls[own], hands[own], typical)
        policy[running[own][live[own]]] = often[live[own]]

    def sweep(game: Pegging, side: int, own: np.ndarray) -> np.ndarray:
        record[running[own]] = 0
        game.sweep(side, FOLLOW, policy, record, tremble)
        return record[running[own]]

    policy[np.isin(owners(game.tree)[0], rows)] = 0
    adopt(np.arange(len(calls)))
    for turn in range(BALANCING):
        step()
        for side in (0, 1):
            own = np.flatnonzero(players == side)
            if turn % 4 == 0:  # these only set the scale, and change slowly
                weights[own] = sweep(counting, side, own)
            values = sweep(game, side, own) / np.maximum(weights[own], 1e-30) / UNIT
            error = np.where(live[own], values - margins[own], 0)
            error -= (error.sum(1) / live[own].sum(1))[:, None] * live[own]
            margins[own] += PACE * error
            adopt(own)
        if turn >= BALANCING // 2:
            settled += margins / (BALANCING - BALANCING // 2)
    top = np.where(live, settled, -np.inf).max(1, keepdims=True)
    margins[:] = np.where(live, settled - top, NEVER)


def find_close_calls(
    game: Pegging,
    lots: np.ndarray,
    tremble: float,
    seen: np.ndarray,
    step: Callable[[], None] = lambda: None,
) -> tuple[np.ndarray, np.ndarray]:
    """The gaps between the rows that are close calls, and the calls: [call, rank or MARGIN, place].

    `seen[player]` is that player's `seen_chances`. `step` is called STEPS times.
    """
    rows, running, calls = _weigh(game, unpack(game.tree, lots), tremble, step)
    _balance(game, unpack(game.tree, undrawn(lots)), tremble, seen, rows, running, calls, step)
    return np.diff(rows, prepend=0).astype(np.int32), np.rint(calls).clip(NEVER, 127).astype(
        np.int8
    )


def as_played(
    tree: Tree, lots: np.ndarray, call_rows: np.ndarray, calls: np.ndarray, seen: np.ndarray
) -> np.ndarray:
    """The policy of a player who makes close calls, as it looks to one who cannot see why."""
    players, hands = holders(tree, call_rows)
    typical = np.concatenate([_typical_cards(chances) for chances in seen])
    often = _frequencies(calls.astype(np.float32), hands + players * MOST_HANDS, typical)
    (rows, places), policy = owners(tree), unpack(tree, undrawn(lots))
    close = np.flatnonzero(np.isin(rows, call_rows))
    policy[close] = often[np.searchsorted(call_rows, rows[close]), places[close]]
    return policy
