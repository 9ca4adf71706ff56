"""What the corner's two networks are told: about a throw, and about a card."""

from functools import partial
from typing import Any

import numpy as np

from ...sim.kernels.compiled import inline, kernel, uint32
from ...sim.kernels.show_tables import rank_points, rank_sets
from ..expert.hands import HELD, MOST_HANDS, rank_counts
from ..expert.tree import Tree
from .endgame import AHEAD, FEWER, POINTS, EndgameTables, equity_of, find_positions, find_rows
from .forecasts import COUNTS, OTHERS_POINTS, OWN_POINTS
from .model import CORNER, CRIB_KINDS, GLIMPSES, HAND_KINDS, NEXT_GLIMPSE
from .network import Cues
from .simd import LANES, float32, load, positive, prefetch, total
from .turns import Turns

FEW, NO_CARD = 6, 13
COUNT, MOVER, LOWEST = 13, 14, 15
BANDS = np.digitize(np.arange(CORNER + 1), [3, 5, 8])
# The two sides' needs, and the same with all from FEW on taken alike.
_NEEDS = {"own": CORNER + 1, "other": CORNER + 1, "own_few": FEW + 1, "other_few": FEW + 1}

THROWS_SHAPE = 2, CORNER + 1, CORNER + 1, MOST_HANDS  # [seat, own need, other's, ranks kept]
SHORT_BY = np.array([0, 1, 2, 3, 4, 6])
THROW_CUES = Cues(
    amounts=len(SHORT_BY),  # the chances that the hand leaves one no farther than that from home
    sizes={
        "seat": 2,
        **_NEEDS,
        **dict.fromkeys(["own_band", "other_band"], int(BANDS[-1]) + 1),
        "kept": MOST_HANDS,
        **dict.fromkeys("abcd", 13),  # its ranks
    },
    cues=[
        *("seat own other", "seat kept", "seat kept own_band", "seat kept other_band"),
        *(f"seat {rank} {need}" for rank in "abcd" for need in ("own_few", "other_few")),
        *("seat a b", "seat b c", "seat c d", "seat a d"),
    ],
)

# These are of the moment just after the card, in the order that `_describe` writes them.
CARD_CUES = Cues(
    amounts=7,
    sizes={
        "seat": 2,
        **_NEEDS,
        "short": CORNER + 1,  # one's own need, less what the hand will count
        "kind": HAND_KINDS,
        "crib": CRIB_KINDS,
        "count": 32,
        "alone": 2,  # whether it is one's own turn again
        "lowest": 14,  # the lowest rank that the next to play can hold
        # The card, the one under it, and those left in hand.
        **dict.fromkeys(["card", "under", "low", "middle", "high"], NO_CARD + 1),
        **dict.fromkeys(["left", "glimpse"], GLIMPSES),  # one's ranks held, the other's played
        **dict.fromkeys(["held", "others"], HELD + 1),
    },
    cues=[
        *("seat own other", "seat short other", "seat short crib", "seat other kind"),
        *("seat held others own_few other_few", "count alone other_few", "card under other_few"),
        *("lowest others", "seat left", "seat glimpse"),
        *(f"{one} {rank}" for one in ("count", "card") for rank in ("low", "middle", "high")),
    ],
)


def throw_facts() -> np.ndarray:
    """A row for each place in a table of THROWS_SHAPE."""
    seat, own, other, kept = np.indices(THROWS_SHAPE).reshape(4, -1)
    reaches = rank_points()[:, :, None] >= np.arange(CORNER + 1)
    chances = np.einsum("hs,hsn->hn", 4 - rank_counts(rank_sets(HELD)), reaches) / (52 - HELD)
    amounts = chances[kept, np.maximum(own - SHORT_BY[:, None], 0)]
    needs = own, other, np.minimum(own, FEW), np.minimum(other, FEW), BANDS[own], BANDS[other]
    return np.stack([*amounts, seat, *needs, kept, *rank_sets(HELD)[kept].T], 1, dtype=np.float32)


def next_moves(tree: Tree) -> np.ndarray:
    """[position, lane]: what each rank would peg, and then the COUNT, MOVER and LOWEST."""
    points = tree.points[np.arange(len(tree.mover)), :COUNT, tree.mover]
    return np.column_stack([points, tree.tally, tree.mover, tree.lowest]).astype(np.uint8)


@inline
def _look(turns: Turns, game: int, ranks: np.ndarray, unseen: np.ndarray) -> tuple[Any, int, int]:
    """Fill in the `ranks` held and the cards `unseen` of each. Give the glimpse, and cards held."""
    held, others, glimpse = 0, HELD, 0
    for rank in range(13):
        unseen[rank], ranks[rank] = 4, NO_CARD
    for card in (turns.starter[game], turns.discards[0, game], turns.discards[1, game]):
        unseen[uint32(card >> 2)] -= 1
    for slot in range(HELD):
        if turns.hand[slot, game] >= 0:
            ranks[held] = turns.hand[slot, game] >> 2
            unseen[ranks[held]] -= 1
            held += 1
    for turn in range(len(turns.plays)):
        played, theirs = turns.plays[turn, game] >> 2, turns.played_by[turn, game]
        unseen[played] -= 1
        glimpse = np.int64(NEXT_GLIMPSE[glimpse, played if theirs else NO_CARD])
        others -= theirs
    return glimpse, held, others


@inline
def _prospects(outlooks: np.ndarray, row: int, whose: int, need: int) -> tuple[float, float]:
    """A player's chance of not pegging out, and mean points to come."""
    chances = load(outlooks, (row, whose))
    stays = total(chances * load(FEWER, (min(need, COUNTS),)))
    return stays, total(chances * load(POINTS, (0,)))


@partial(kernel, _nrt=False)
def _describe(
    moves: np.ndarray,
    tables: EndgameTables,
    turns: Turns,
    games: np.ndarray,
    kinds: np.ndarray,
    positions: np.ndarray,
    rows: np.ndarray,
    pegged: np.ndarray,
    facts: np.ndarray,
    sure: np.ndarray,
    ranks: np.ndarray,
    unseen: np.ndarray,
) -> None:
    choice, played = 0, len(turns.plays)
    for k, i in enumerate(games):
        soon = min(k + AHEAD, len(games) - 1)
        for place in range(HELD):
            prefetch(tables.outlooks, (rows[soon, place] * (pegged[soon, place] >= 0),))
        seat, other = np.int64(turns.seat[i]), np.int64(turns.needs[1, i])
        show, hand = (turns.seat[i], kinds[0, k], kinds[1, k]), np.int64(turns.shown[i])
        glimpse, held, others = _look(turns, i, ranks, unseen)
        cards_out = load(unseen, (0,))
        for place in range(held):
            if pegged[k, place] < 0:
                continue
            card, row = ranks[place], rows[k, place]
            own = max(turns.needs[0, i] - pegged[k, place], 0)
            after = tables.following[positions[k], seat, card]
            own_stays, own_points = _prospects(tables.outlooks, row, OWN_POINTS, own)
            other_stays, other_points = _prospects(tables.outlooks, row, OTHERS_POINTS, other)
            count, alone = np.int64(moves[after, COUNT]), np.int64(moves[after, MOVER] == seat)
            points, replies = load(moves, (after,)), (1 - alone) * cards_out
            winning = total(replies * positive(points - (other - 1)))
            pegging = total(replies * positive(points))
            equity = float32(equity_of(tables, row, show, own, other, hand))
            # Each amount is scaled to about 1, so that one rate of learning suits them all.
            amounts = (
                *(np.float64(equity), 1.0 - 2 * own_stays, 1.0 - 2 * other_stays),
                *(own_points / 3.0, other_points / 3.0, winning / 8, pegging / 8),
            )
            under = turns.plays[played - 1, i] >> 2 if count > min(card + 1, 10) else NO_CARD
            low, middle, high = (
                ranks[0 + (place < 1)],
                ranks[1 + (place < 2)],
                ranks[2 + (place < 3)],
            )
            left = np.int64(NEXT_GLIMPSE[NEXT_GLIMPSE[NEXT_GLIMPSE[0, low], middle], high])
            numbers = (
                *(seat, own, other, min(own, FEW), min(other, FEW), max(own - hand, 0)),
                *(np.int64(kinds[0, k]), np.int64(kinds[1, k])),
                *(count, alone, np.int64(moves[after, LOWEST]), card, under, low, middle, high),
                *(left, glimpse, held - 1, others),
            )
            for fact in range(len(amounts)):
                facts[choice, fact] = amounts[fact]
            for fact in range(len(numbers)):
                facts[choice, len(amounts) + fact] = numbers[fact]
            # An outlook is only sure of the other's replies once the other has said go.
            said_go = played > 0 and turns.played_by[played - 1, i] == 0
            sure[choice] = own == 0 or (said_go and own_stays == 0)
            choice += 1


def card_facts(
    moves: np.ndarray, tables: EndgameTables, turns: Turns, games: np.ndarray, kinds: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Which of `[game, place]` are choices; and for each, its facts and if it is sure to peg out.

    The first fact is the card's equity by its outlook.
    """
    positions = find_positions(tables.following, turns, games)
    rows, pegged = find_rows(tables, turns, games, positions)
    n = np.count_nonzero(legal := pegged >= 0)
    facts, sure = np.empty((n, CARD_CUES.facts), np.float32), np.empty(n, bool)
    known = turns, games, kinds, positions, rows, pegged
    _describe(moves, tables, *known, facts, sure, np.empty(13, np.int64), np.zeros(LANES, np.uint8))
    return legal, facts, sure
