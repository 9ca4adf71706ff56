"""The residual of a card, from a network. It is added on the logit scale, as in the `corner`.

The network is slow to evaluate, so it is asked only where it was found to gain: about a player's
first two cards, when the model has several close together and the game is still in doubt.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from ....sim.game.rules import KEPT
from ....sim.kernels.arithmetic import dot
from ....sim.kernels.compiled import kernel, uint32
from ....sim.kernels.show_tables import number, rank_points, rank_sets
from ..corner import Choices, as_logits
from ..endgame import FORECAST, TURN_PREFETCH, UNKNOWN, EndgameTables, Valuation, summarise
from ..features import DENSE, FAR, card_architecture, describe_card, read_cards
from ..forecasts import OTHERS_POINTS, OWN_POINTS
from ..model import DEFENCE, NET, NEXT_REVEALED, OFFENCE, REVEALED_SETS, SHOWN, Model
from ..network import predict
from ..simd import SIMD_WIDTH, load, prefetch, reduce_sum
from ..turns import Turns

LARGEST_FEATURE = 3.0
NETWORK = card_architecture(DENSE + 15, FAR)


class CardResiduals(NamedTuple):
    weights: np.ndarray  # of NETWORK
    moves: np.ndarray  # from `features.node_features`
    hand_gains: np.ndarray  # from `hand_gains`
    reach: int  # the most that either side can need with no skunk at stake
    beam_width: float = 0.5  # A card in the beam is behind by less than so many points' equity.
    least_slope: float = 0.04  # The game is in doubt while a point is worth this much equity.


def hand_gains(model: Model) -> np.ndarray:
    """[seat, ranks revealed, starter, rank]: how the other's mean hand moves if that comes next."""
    by_cluster, sets = dot(model.hand_centroids, np.arange(SHOWN)), np.arange(REVEALED_SETS)
    suited = (sets <= 13).astype(int)  # A single card is of one suit, and more seldom are.
    means = by_cluster[np.arange(2)[:, None, None], model.hand_clusters[:, sets, suited]]
    threes, after = rank_sets(KEPT - 1), np.empty((2, REVEALED_SETS, 13, 13))
    fours = [number(np.sort(np.insert(threes, 0, rank, axis=1))) for rank in range(13)]
    after[:, : -len(threes)] = means[:, NEXT_REVEALED[: REVEALED_SETS - len(threes), :13]]
    after[:, -len(threes) :] = rank_points()[np.transpose(fours)]
    gains = after.swapaxes(2, 3) - means[..., None]
    return np.pad(gains, [(0, 0), (0, 0), (0, 0), (0, SIMD_WIDTH - 13)])


@kernel
def _find_beam(
    residuals: CardResiduals, turns: Turns, found: Valuation
) -> tuple[np.ndarray, np.ndarray]:
    """The entries of `found` that the network is asked about, and which of their places."""
    n, equities = len(found.games), found.equities
    some, beam, size = np.empty(n, np.intp), np.empty((n, KEPT), np.bool_), 0
    for k, i in enumerate(found.games):
        slope, held, close = max(found.slopes[k, 0], found.slopes[k, 1]), 0, 0
        least = equities[k, found.places[k]] - residuals.beam_width * slope
        for place in range(KEPT):
            beam[uint32(size), place] = equities[k, place] > least
            held, close = held + (turns.hand[place, i] >= 0), close + (equities[k, place] > least)
        in_reach = max(turns.needs[0, i], turns.needs[1, i]) <= residuals.reach
        some[uint32(size)] = k
        size += (close > 1) & (held > 2) & (slope > residuals.least_slope) & in_reach
    return some[:size], beam[:size]


@partial(kernel, _nrt=False)
def _write_features(
    residuals: CardResiduals,
    tables: EndgameTables,
    turns: Turns,
    found: Valuation,
    some: np.ndarray,
    beam: np.ndarray,
    features: np.ndarray,
    ranks: np.ndarray,
    unseen: np.ndarray,
) -> None:
    choice, terms, margins = 0, found.terms, found.margins
    for j, k in enumerate(some):
        soon = some[min(j + TURN_PREFETCH, len(some) - 1)]
        prefetch(tables.next_node, (found.nodes[soon], turns.seat[found.games[soon]]))
        for place in range(KEPT):
            prefetch(
                tables.forecasts, (found.rows[soon, place] * (found.pegged[soon, place] >= 0),)
            )
        i, usual = found.games[k], found.usual[k]
        cluster, crib = np.int64(found.clusters[0, k]), np.int64(found.clusters[1, k])
        known = np.int64(found.nodes[k]), cluster, crib, *read_cards(turns, i, ranks, unseen)
        gains = load(residuals.hand_gains, (turns.seat[i], known[3], turns.starter[i] >> 2))
        usual_equity, has_margins = terms[k, usual, FORECAST], margins[OFFENCE, k, usual] > UNKNOWN
        scale = 4 / (1.1 - min(usual_equity * usual_equity, 1))  # It turns equities into logits.
        for place in range(KEPT):
            if not beam[j, place]:
                continue
            row, pegged = found.rows[k, place], found.pegged[k, place]
            features[choice, 0] = equity = terms[k, place, FORECAST]
            card = ranks, unseen, place, row, pegged, features[choice]
            _, replies = describe_card(residuals.moves, tables, turns, i, known, *card)
            short = max(turns.needs[0, i] - pegged - turns.shown[i], 0)
            dense = (
                1.0 - 2 * summarise(tables.forecasts, row, OWN_POINTS, short)[0],
                1.0 - 2 * summarise(tables.forecasts, row, OTHERS_POINTS, 2)[0],
                reduce_sum(replies * gains)
                / 32,  # whether the replies that peg come with a big hand
                *(pegged / 3, 0.5 * (place == usual), 0.5 * has_margins),
                *(scale * found.slopes[k, 0], scale * found.slopes[k, 1]),
                *(2 * scale * (equity - usual_equity), 4 * scale * terms[k, place, NET]),
                *(4 * scale * terms[k, place, OFFENCE], 4 * scale * terms[k, place, DEFENCE]),
                1.0 * has_margins * (margins[NET, k, place] - margins[NET, k, usual]),
                1.0 * has_margins * (margins[OFFENCE, k, place] - margins[OFFENCE, k, usual]),
                1.0 * has_margins * (margins[DEFENCE, k, place] - margins[DEFENCE, k, usual]),
            )
            for feature in range(len(dense)):
                clipped = max(min(dense[feature], LARGEST_FEATURE), -LARGEST_FEATURE)
                features[choice, DENSE + feature] = clipped
            choice += 1


def value_cards(
    residuals: CardResiduals, tables: EndgameTables, turns: Turns, found: Valuation
) -> tuple[np.ndarray, Choices]:
    """The entries of `found` that have several cards in the beam, and those cards' values."""
    some, beam = _find_beam(residuals, turns, found)
    priors = as_logits(found.equities.take(some, 0)[beam])
    features = np.empty((len(priors), NETWORK.inputs), np.float32)
    scratch = np.empty(13, np.int64), np.zeros(SIMD_WIDTH, np.uint8)
    _write_features(residuals, tables, turns, found, some, beam, features, *scratch)
    logits = np.full(beam.shape, -np.inf, np.float32)
    logits[beam] = priors + predict(NETWORK.network(residuals.weights), features)
    return some, Choices(logits, priors, features)


def choose_cards(
    residuals: CardResiduals, tables: EndgameTables, turns: Turns, found: Valuation
) -> None:
    """Change the places `found` wherever the network prefers another card."""
    some, choices = value_cards(residuals, tables, turns, found)
    found.places[some] = choices.logits.argmax(1)
