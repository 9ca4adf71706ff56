"""The input features of the networks for cards."""

from functools import partial
from typing import Any

import numpy as np

from ...sim.game.rules import KEPT
from ...sim.kernels.compiled import inline, kernel, uint32
from ..expert.hands import MOST_HANDS
from ..expert.tree import Tree
from .endgame import TURN_PREFETCH, EndgameTables, equity_of, find_nodes, forecast_rows, summarise
from .forecasts import OTHERS_POINTS, OWN_POINTS
from .model import CORNER, CRIB_CLUSTERS, HAND_CLUSTERS, NEXT_REVEALED, REVEALED_SETS
from .network import Architecture
from .simd import SIMD_WIDTH, Vector, is_positive, load, prefetch, reduce_sum
from .turns import Turns

NEED_CAP, NO_CARD = 6, 13
DENSE = 7  # `describe_card` writes this many dense features.
FAR = 36  # It does not tell larger needs apart.
COUNT_LANE, MOVER_LANE, LOWEST_LANE = 13, 14, 15
# Each side's need is a feature twice: exactly, and capped at NEED_CAP.
NEED_SIZES = dict.fromkeys(["own", "other"], CORNER + 1)
NEED_SIZES |= dict.fromkeys(["own_cap", "other_cap"], NEED_CAP + 1)

THROWS_SHAPE = 2, CORNER + 1, CORNER + 1, MOST_HANDS  # [seat, own need, other's, ranks kept]


def card_architecture(dense: int, most_needed: int) -> Architecture:
    """A network whose features describe the moment just after a card, as `describe_card` does."""
    return Architecture(
        dense=dense,
        sizes={
            "seat": 2,
            **NEED_SIZES | dict.fromkeys(["own", "other"], most_needed + 1),
            "short": most_needed + 1,  # one's own need, less what the hand will count
            "cluster": HAND_CLUSTERS,
            "crib": CRIB_CLUSTERS,
            "count": 32,
            "alone": 2,  # whether it is one's own turn again
            "lowest": 14,  # the lowest rank that the next to play can hold
            # The card, the one under it, and those left in hand.
            **dict.fromkeys(["card", "under", "low", "middle", "high"], NO_CARD + 1),
            "left": REVEALED_SETS,  # the ranks still held, numbered like those revealed
            "revealed": REVEALED_SETS,
            **dict.fromkeys(["held", "others"], KEPT + 1),
        },
        embeddings=[
            *("seat own other", "seat short other", "seat short crib", "seat other cluster"),
            *(
                "seat held others own_cap other_cap",
                "count alone other_cap",
                "card under other_cap",
            ),
            *("lowest others", "seat left", "seat revealed"),
            *(f"{one} {rank}" for one in ("count", "card") for rank in ("low", "middle", "high")),
        ],
    )


CARD_NETWORK = card_architecture(DENSE, CORNER)


def node_features(tree: Tree) -> np.ndarray:
    """[node, lane]: what each rank would peg, then the count, the mover and its lowest rank."""
    points = tree.points[np.arange(len(tree.mover)), :COUNT_LANE, tree.mover]
    return np.column_stack([points, tree.pile_count, tree.mover, tree.lowest]).astype(np.uint8)


@inline
def read_cards(
    turns: Turns, game: int, ranks: np.ndarray, unseen: np.ndarray
) -> tuple[Any, int, int]:
    """Fill in the `ranks` held and the cards `unseen` of each rank.

    Return the number of the ranks revealed, and how many cards each player holds.
    """
    held, others, revealed = 0, KEPT, 0
    for rank in range(13):
        unseen[rank], ranks[rank] = 4, NO_CARD
    for card in (turns.starter[game], turns.discards[0, game], turns.discards[1, game]):
        unseen[uint32(card >> 2)] -= 1
    for slot in range(KEPT):
        if turns.hand[slot, game] >= 0:
            ranks[held] = turns.hand[slot, game] >> 2
            unseen[ranks[held]] -= 1
            held += 1
    for turn in range(len(turns.plays)):
        played, theirs = turns.plays[turn, game] >> 2, turns.played_by[turn, game]
        unseen[played] -= 1
        revealed = np.int64(NEXT_REVEALED[revealed, played if theirs else NO_CARD])
        others -= theirs
    return revealed, held, others


@inline
def describe_card(
    moves: np.ndarray,
    tables: EndgameTables,
    turns: Turns,
    game: int,
    known: tuple[int, int, int, int, int, int],
    ranks: np.ndarray,
    unseen: np.ndarray,
    place: int,
    row: int,
    pegged: int,
    features: np.ndarray,
) -> tuple[float, Vector]:
    """Write the DENSE features at the start of the row, all but the first, and the rest at its end.

    `known` has the node, the two clusters, and what `read_cards` returned. Return the chance of not
    pegging out, and by rank what a reply pegs times the cards that could make it.
    """
    node, cluster, crib, revealed, held, others = known
    seat, other, card = np.int64(turns.seat[game]), np.int64(turns.needs[1, game]), ranks[place]
    own, played = max(turns.needs[0, game] - pegged, 0), len(turns.plays)
    after = tables.next_node[node, seat, card]
    own_stays, own_points = summarise(tables.forecasts, row, OWN_POINTS, own)
    other_stays, other_points = summarise(tables.forecasts, row, OTHERS_POINTS, other)
    count = np.int64(moves[after, COUNT_LANE])
    alone = np.int64(moves[after, MOVER_LANE] == seat)
    points, replies = load(moves, (after,)), (1 - alone) * load(unseen, (0,))
    winning = reduce_sum(replies * is_positive(points - (other - 1)))
    pegging = reduce_sum(replies * is_positive(points))
    # Each dense feature is scaled to about 1, so that one learning rate suits them all.
    dense = (
        *(1.0 - 2 * own_stays, 1.0 - 2 * other_stays),
        *(own_points / 3.0, other_points / 3.0, winning / 8, pegging / 8),
    )
    under = turns.plays[played - 1, game] >> 2 if count > min(card + 1, 10) else NO_CARD
    low, middle, high = ranks[0 + (place < 1)], ranks[1 + (place < 2)], ranks[2 + (place < 3)]
    left = np.int64(NEXT_REVEALED[NEXT_REVEALED[NEXT_REVEALED[0, low], middle], high])
    categories = (
        *(seat, min(own, FAR), min(other, FAR), min(own, NEED_CAP), min(other, NEED_CAP)),
        *(min(max(own - turns.shown[game], 0), FAR), cluster, crib),
        *(count, alone, np.int64(moves[after, LOWEST_LANE]), card, under),
        *(low, middle, high, left, revealed, held - 1, others),
    )
    for feature in range(len(dense)):
        features[1 + feature] = dense[feature]
    for feature in range(len(categories)):
        features[uint32(len(features) - len(categories) + feature)] = categories[feature]
    return own_stays, replies * points


@partial(kernel, _nrt=False)
def _write_features(
    moves: np.ndarray,
    tables: EndgameTables,
    turns: Turns,
    games: np.ndarray,
    clusters: np.ndarray,
    nodes: np.ndarray,
    rows: np.ndarray,
    pegged: np.ndarray,
    features: np.ndarray,
    sure: np.ndarray,
    ranks: np.ndarray,
    unseen: np.ndarray,
) -> None:
    choice, played = 0, len(turns.plays)
    for k, i in enumerate(games):
        soon = min(k + TURN_PREFETCH, len(games) - 1)
        for place in range(KEPT):
            prefetch(tables.forecasts, (rows[soon, place] * (pegged[soon, place] >= 0),))
        cluster, crib = np.int64(clusters[0, k]), np.int64(clusters[1, k])
        show, hand = (turns.seat[i], clusters[0, k], clusters[1, k]), np.int64(turns.shown[i])
        known = np.int64(nodes[k]), cluster, crib, *read_cards(turns, i, ranks, unseen)
        for place in range(KEPT):
            if pegged[k, place] < 0:
                continue
            own, other = max(turns.needs[0, i] - pegged[k, place], 0), np.int64(turns.needs[1, i])
            features[choice, 0] = equity_of(tables, rows[k, place], show, own, other, hand)
            card = place, rows[k, place], pegged[k, place], features[choice]
            own_stays, _ = describe_card(moves, tables, turns, i, known, ranks, unseen, *card)
            # Pegging out later is certain only if the opponent has said go, and cannot reply.
            said_go = played > 0 and turns.played_by[played - 1, i] == 0
            sure[choice] = own == 0 or (said_go and own_stays == 0)
            choice += 1


def card_features(
    moves: np.ndarray, tables: EndgameTables, turns: Turns, games: np.ndarray, clusters: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Which `[game, place]` are legal; and each one's features, and whether it must peg out.

    The first feature is the card's equity by its forecast.
    """
    nodes = find_nodes(tables.next_node, turns, games)
    rows, pegged = forecast_rows(tables, turns, games, nodes)
    n = np.count_nonzero(legal := pegged >= 0)
    features, sure = np.empty((n, CARD_NETWORK.inputs), np.float32), np.empty(n, bool)
    known = turns, games, clusters, nodes, rows, pegged
    scratch = np.empty(13, np.int64), np.zeros(SIMD_WIDTH, np.uint8)
    _write_features(moves, tables, *known, features, sure, *scratch)
    return legal, features, sure
