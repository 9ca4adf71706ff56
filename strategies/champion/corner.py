"""Learned corrections for the *corner*: a deal that both sides start within CORNER of home.

There a good opponent does not throw or peg as `expert` would, so the model's equity for a choice is
only a prior. Self-play has learned a residual, as a table for throws and a network for cards. It is
added on the logit scale:

    equity = tanh(logit), where logit = artanh(SHRINKAGE * model's equity) + residual
"""

from typing import NamedTuple

import numpy as np

from ...sim.kernels.arithmetic import arctanh, tanh
from ...sim.kernels.show_tables import number
from ..expert import tables as expert
from .endgame import EndgameTables
from .features import CARD_NETWORK, THROWS_SHAPE, card_features
from .network import predict
from .turns import Turns

SHRINKAGE = np.float32(0.98)  # It keeps every prior's logit finite.
CERTAIN_LOGIT = np.float32(20)  # A card that is sure to peg out has this logit.


class CornerTables(NamedTuple):
    corner_throws: np.ndarray  # the residuals, in THROWS_SHAPE
    corner_cards: np.ndarray  # the weights of CARD_NETWORK
    moves: np.ndarray  # from `node_features`


class Choices(NamedTuple):
    """Logits by `[game, choice]`, -inf if illegal; and each legal choice's prior and features."""

    logits: np.ndarray
    priors: np.ndarray
    features: np.ndarray


def as_logits(equities: np.ndarray) -> np.ndarray:
    return arctanh(SHRINKAGE * equities.clip(-1, 1)).astype(np.float32)


def as_equities(logits: np.ndarray) -> np.ndarray:
    """The tanh of float32 logits, or -inf for an illegal choice.

    Rounding decides between throws that all but tie, and the first release used numpy's tanh. That
    carries the rounding error of the middle of each quarter of an octave, so this does too.
    """
    equities, legal = logits.copy(), logits > -np.inf
    middles = tanh((logits[legal].view(np.int32) >> 21 << 21 | 1 << 20).view(np.float32))
    equities[legal] = tanh(logits[legal]) + (middles.astype(np.float32) - middles)
    return equities


def value_throws(
    tables: CornerTables,
    cards: np.ndarray,
    own_crib: np.ndarray,
    needs: np.ndarray,
    equities: np.ndarray,
) -> Choices:
    """Correct the model's `equities[game, throw]`. A feature is an index into `corner_throws`."""
    first = np.ravel_multi_index((own_crib, *needs, 0), THROWS_SHAPE)
    legal, logits = equities > -np.inf, equities.copy()
    places = (first[:, None] + expert.kept_hands().take(number(cards.T >> 2), 0))[legal]
    priors = as_logits(equities[legal])
    logits[legal] = priors + tables.corner_throws.take(places)
    return Choices(logits, priors, places)


def value_cards(
    tables: CornerTables,
    endgame: EndgameTables,
    turns: Turns,
    games: np.ndarray,
    clusters: np.ndarray,
) -> Choices:
    """Value each card in `games`, by its place among those held."""
    legal, features, sure = card_features(tables.moves, endgame, turns, games, clusters)
    features[:, 0] = priors = as_logits(features[:, 0])
    added = predict(CARD_NETWORK.network(tables.corner_cards), features)
    logits = np.full(legal.shape, -np.inf, np.float32)
    logits[legal] = np.where(sure, CERTAIN_LOGIT, priors + added)
    return Choices(logits, priors, features)
