"""Card-removal adjustments, which `Expert(close_calls=True)` plays by.

The solved game knows nothing of the starter or of one's own throw, yet each of those three cards
makes its rank less likely to be in the opponent's hand. Where that could change the best card, an
infoset gets a linear model of each candidate's value:

    value = base margin + shift[starter] + shift[first thrown] + shift[second thrown]

The base margin is the card's value less the best card's. A shift is how that changes with one card
of a rank out of the pack.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtr

from ....sim.game.rules import KEPT
from ....sim.kernels.compiled import kernel
from ....sim.kernels.show_tables import rank_sets
from ..hands import MOST_HANDS
from ..lookup import BASE_MARGIN, NO_MARGIN, SHIFT_UNIT
from ..tree import Tree
from .cfr import PeggingGame
from .packing import infoset_hands, move_infosets, purify, unpack
from .traversal import EVALUATE

BALANCING_ROUNDS, LEARNING_RATE = 64, 0.06
QUANTILES = 128
ADJUSTMENT_STEPS = 14 + BALANCING_ROUNDS
# A card is a candidate if having it is expected to gain this many points a deal.
LEAST_GAIN = 2e-9
# Three seen cards move a margin by about this many points.
TYPICAL_SHIFT = 0.07


def _expected_gain(margin: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """The mean of max(0, x) for a normal x."""
    z = margin / np.maximum(spread, 1e-6)
    return spread * np.exp(-z * z / 2) / np.sqrt(2 * np.pi) + margin * ndtr(z)


def _shortlist(
    game: PeggingGame, policy: np.ndarray, tremble: float, infosets: np.ndarray
) -> tuple[np.ndarray, ...]:
    """The moves that might gain enough; and each one's best rival, margin and infoset's chance."""
    margins = game.move_values(policy, tremble)
    top = np.full(infosets.max() + 1, -np.inf, np.float32)
    np.maximum.at(top, infosets, margins)
    margins -= top[infosets]
    best, tops = np.zeros(len(top), np.int32), np.flatnonzero(margins == 0)
    best[infosets[tops]] = tops
    # Earlier choices may be adjusted either way, so infosets are reached by a softmax policy.
    near = np.exp(np.maximum(margins / np.float32(TYPICAL_SHIFT), -30))
    chances = np.bincount(infosets, game.move_chances(near, tremble)).astype(np.float32)
    moves = np.flatnonzero(chances[infosets] * np.sqrt(near) * TYPICAL_SHIFT > LEAST_GAIN)
    moves = moves[moves != best[infosets[moves]]]
    return moves, best[infosets[moves]], margins[moves], chances[infosets[moves]]


def _measure_shifts(
    game: PeggingGame, policy: np.ndarray, tremble: float, step: Callable[[], None]
) -> tuple[np.ndarray, ...]:
    """The infosets to adjust, the move of each candidate card (or -1), and the adjustments."""
    step()
    infosets, places = move_infosets(game.tree)
    moves, best, margins, chances = _shortlist(game, policy, tremble, infosets)
    shifts = np.zeros((len(moves), 13), np.float32)
    for rank in range(13):
        step()
        values = game.without([rank]).move_values(policy, tremble)
        possible = (values[moves] != 0) | (values[best] != 0)
        shifts[:, rank] = (values[moves] - values[best] - margins) * possible

    gains = chances * _expected_gain(margins + 3 * shifts.mean(1), np.sqrt(3) * shifts.std(1))
    worthwhile = gains > LEAST_GAIN
    moves, best = moves[worthwhile], best[worthwhile]
    adjusted, entry = np.unique(infosets[moves], return_inverse=True)
    candidates = np.full((len(adjusted), KEPT), -1)
    candidates[entry, places[best]], candidates[entry, places[moves]] = best, moves
    adjustments = np.zeros((len(adjusted), BASE_MARGIN + 1, KEPT), np.float32)
    adjustments[:, BASE_MARGIN] = np.where(candidates < 0, NO_MARGIN, 0)
    adjustments[entry, :BASE_MARGIN, places[moves]] = np.rint(shifts[worthwhile] / SHIFT_UNIT)
    adjustments[entry, BASE_MARGIN, places[moves]] = margins[worthwhile] / SHIFT_UNIT
    return adjusted, candidates, adjustments


def _typical_cards(seen: np.ndarray) -> np.ndarray:
    """[hand, QUANTILES, 3]: ranks seen, at evenly spaced quantiles of `seen[ranks, hand]`."""
    quantiles = (np.arange(QUANTILES) + 0.5) / QUANTILES
    picks = [np.searchsorted(below, quantiles * below[-1]) for below in seen.cumsum(0).T]
    return rank_sets(3)[np.array(picks)].astype(np.uint8)


@kernel
def _frequencies(table: np.ndarray, hands: np.ndarray, typical: np.ndarray) -> np.ndarray:
    """[adjustment, place]: how often each card is best, over the `typical` cards seen."""
    times = np.zeros((len(table), KEPT), np.float32)
    for k in range(len(table)):
        for sample in range(QUANTILES):
            a, b, c = typical[hands[k], sample]
            best, top = 0, -np.inf
            for place in range(KEPT):
                shift = table[k, a, place] + table[k, b, place] + table[k, c, place]
                if table[k, BASE_MARGIN, place] + shift >= top:
                    best, top = place, table[k, BASE_MARGIN, place] + shift
            times[k, best] += 1
    return times / QUANTILES


def _balance(
    game: PeggingGame,
    policy: np.ndarray,
    tremble: float,
    seen: np.ndarray,
    infosets: np.ndarray,
    candidates: np.ndarray,
    adjustments: np.ndarray,
    step: Callable[[], None],
) -> None:
    """Move the margins until they are right against an opponent who adjusts too.

    Adjusting changes how often each card is played, which an opponent could exploit. So each side
    in turn moves its margins a step towards their values against the other's play. The result is
    the mean over the second half of the rounds.
    """
    players, hands = infoset_hands(game.tree, infosets)
    typical = np.concatenate([_typical_cards(chances) for chances in seen])
    hands += players * MOST_HANDS
    counting, output = game.constant_payoff(1), np.zeros(game.size, np.float32)
    weights = np.zeros(candidates.shape, np.float32)
    live = candidates >= 0
    margins = adjustments[:, BASE_MARGIN]
    averaged = np.zeros(candidates.shape)

    def adopt(own: np.ndarray) -> None:
        frequencies = _frequencies(adjustments[own], hands[own], typical)
        policy[candidates[own][live[own]]] = frequencies[live[own]]

    def traverse(game: PeggingGame, side: int, own: np.ndarray) -> np.ndarray:
        output[candidates[own]] = 0
        game.traverse(side, EVALUATE, policy, output, tremble)
        return output[candidates[own]]

    policy[np.isin(move_infosets(game.tree)[0], infosets)] = 0
    adopt(np.arange(len(adjustments)))
    for iteration in range(BALANCING_ROUNDS):
        step()
        for side in (0, 1):
            own = np.flatnonzero(players == side)
            if iteration % 4 == 0:  # The weights only set the scale, and change slowly.
                weights[own] = traverse(counting, side, own)
            values = traverse(game, side, own) / np.maximum(weights[own], 1e-30) / SHIFT_UNIT
            error = np.where(live[own], values - margins[own], 0)
            error -= (error.sum(1) / live[own].sum(1))[:, None] * live[own]
            margins[own] += LEARNING_RATE * error
            adopt(own)
        if iteration >= BALANCING_ROUNDS // 2:
            averaged += margins / (BALANCING_ROUNDS - BALANCING_ROUNDS // 2)
    top = np.where(live, averaged, -np.inf).max(1, keepdims=True)
    margins[:] = np.where(live, averaged - top, NO_MARGIN)


def find_adjustments(
    game: PeggingGame,
    packed: np.ndarray,
    tremble: float,
    seen: np.ndarray,
    step: Callable[[], None] = lambda: None,
) -> tuple[np.ndarray, np.ndarray]:
    """The adjusted infosets, delta-encoded, and `adjustments[entry, rank or BASE_MARGIN, place]`.

    `seen[player]` is that player's `seen_chances`. `step` is called ADJUSTMENT_STEPS times.
    """
    tree = game.tree
    infosets, candidates, adjustments = _measure_shifts(game, unpack(tree, packed), tremble, step)
    pure = unpack(tree, purify(packed))
    _balance(game, pure, tremble, seen, infosets, candidates, adjustments, step)
    rounded = np.rint(adjustments).clip(NO_MARGIN, 127).astype(np.int8)
    return np.diff(infosets, prepend=0).astype(np.int32), rounded


def as_played(
    tree: Tree, packed: np.ndarray, adjusted: np.ndarray, adjustments: np.ndarray, seen: np.ndarray
) -> np.ndarray:
    """The policy of an adjusting player, averaged over the cards that it may have seen."""
    players, hands = infoset_hands(tree, adjusted)
    typical = np.concatenate([_typical_cards(chances) for chances in seen])
    hands += players * MOST_HANDS
    frequencies = _frequencies(adjustments.astype(np.float32), hands, typical)
    (infosets, places), policy = move_infosets(tree), unpack(tree, purify(packed))
    moves = np.flatnonzero(np.isin(infosets, adjusted))
    policy[moves] = frequencies[np.searchsorted(adjusted, infosets[moves]), places[moves]]
    return policy
