"""Playing single deals in the engine, and counting what happens in them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from ....sim.engine.deal import DEALER, PONE, Batch, Deal, Phase
from ....sim.engine.games import play_deal
from ....sim.engine.setup import Setup
from ....sim.engine.strategy import BatchStrategy
from ....sim.game.rules import STANDARD
from ....sim.kernels.compiled import kernel
from ....sim.kernels.show_tables import number
from ....sim.plugins.players import enter
from ...expert import Expert
from ...expert.hands import MOST_HANDS, SET_COUNTS
from ...expert.tree import GO, Tree
from ..model import NEXT_REVEALED, OTHER, OWN, PEGGED, REVEALED_SETS, SHOWN, TOTALS

BATCH_SIZE = 1 << 15
POSITION = PONE, DEALER  # These are the engine's numbers for seats 0 and 1.


def play_packs(
    players: Sequence[BatchStrategy], needs: np.ndarray, packs: np.ndarray, seed: int
) -> Deal:
    """One deal from each of `needs[seat, deal]`, with pone first as in `players`.

    Equal numbers in `packs` deal the same cards.
    """
    scores, n = (STANDARD.target - needs[::-1]).astype(np.int16, order="C"), len(packs)
    seated, keys = np.repeat(np.array(POSITION, np.int8)[:, None], n, 1), packs.astype(np.uint64)
    batch = Batch(keys, keys, seated, np.zeros(n, np.int8), scores)
    deal = Deal(replace(_setup(), seed=seed), batch, 0, np.arange(n), seated, scores)
    play_deal(deal, players)
    return deal


@cache
def _setup() -> Setup:
    """A deal is played by the strategies that it is given, so the setup's only fill its seats."""
    return Setup(STANDARD, tuple(enter([Expert(), Expert()])), 0, duplicate=False)


def play_deals(players: Sequence[BatchStrategy], needs: np.ndarray, seed: int) -> Iterator[Deal]:
    """As `play_packs` with a new pack for each deal, a batch at a time."""
    for first in range(0, needs.shape[1], BATCH_SIZE):
        some = needs[:, first : first + BATCH_SIZE]
        yield play_packs(players, some, first + np.arange(some.shape[1]), seed)


@kernel
def _count_scorings(
    groups: np.ndarray, scorers: np.ndarray, points: np.ndarray, scorings: np.ndarray
) -> None:
    most, scores = scorings.shape[-1] - 1, np.zeros(2, np.int64)
    for i, group in enumerate(groups):
        scores[0] = scores[1] = 0
        for claim in range(len(points)):
            side = scorers[claim, i]
            for _ in range(min(points[claim, i], most - scores[side])):
                scores[side] += 1
                scorings[group, OTHER if side else OWN, scores[side], scores[1 - side]] += 1
        scorings[group, TOTALS, scores[0], scores[1]] += 1


def count_scorings(
    deal: Deal, seat: int, phases: Sequence[Phase], groups: np.ndarray, scorings: np.ndarray
) -> None:
    """Add the scoring in some phases, as a seat sees it, to `scorings[group]`."""
    claims = [claim for claim in deal.claims if claim.phase in phases]
    scorers = np.array([claim.position != POSITION[seat] for claim in claims], np.int8)
    _count_scorings(groups, scorers, np.array([claim.points for claim in claims]), scorings)


@kernel
def _count_replies(
    tree: Tree, seats: np.ndarray, ranks: np.ndarray, watched: int, replies: np.ndarray
) -> None:
    for i in range(ranks.shape[1]):
        node, turn = len(tree.child) - 1, 0
        while tree.leaf[node] < 0:
            mover, rank = tree.mover[node], ranks[turn, i]
            action = rank if seats[turn, i] == mover and rank < tree.fitting[node] else GO
            replies[node, mover, action] += mover == watched
            node, turn = tree.child[node, action], turn + (action != GO)
        if tree.held[node, watched] == 1:
            last = turn if seats[turn, i] == watched else turn + 1
            replies[node, watched, ranks[last, i]] += 1


def count_replies(tree: Tree, deal: Deal, seat: int, replies: np.ndarray) -> None:
    """Add the cards and goes of a seat to `replies[position, seat, rank or go]`."""
    _count_replies(tree, (deal.played_by == DEALER).view(np.int8), deal.plays >> 2, seat, replies)


@kernel
def _count_hands(
    cards: np.ndarray,
    theirs: np.ndarray,
    starter: np.ndarray,
    points: np.ndarray,
    hands: np.ndarray,
) -> None:
    for i in range(len(starter)):
        revealed, suits = 0, 0
        for turn in range(len(cards)):
            if theirs[turn, i]:
                hands[revealed, int(suits & (suits - 1) == 0), starter[i] >> 2, points[i]] += 1
                revealed = NEXT_REVEALED[revealed, cards[turn, i] >> 2]
                suits |= 1 << (cards[turn, i] & 3)


class Counts:
    """Counts of the points that follow each hand kept, pair thrown and set of ranks revealed."""

    def __init__(self, seat: int) -> None:
        self.seat = seat
        self.pegging = np.zeros((MOST_HANDS, 3, PEGGED, PEGGED), np.int32)
        self.shows = np.zeros((SET_COUNTS[2], 13, SHOWN, SHOWN), np.int32)
        self.hands = np.zeros((REVEALED_SETS, 2, 13, SHOWN), np.int32)

    def add(self, deal: Deal) -> None:
        own, other = POSITION[self.seat], POSITION[1 - self.seat]
        kept, thrown = number(deal.kept[own].T >> 2), number(deal.discards[own].T >> 2)
        count_scorings(deal, self.seat, [Phase.PEGGING], kept, self.pegging)
        hand, crib = deal.points[Phase.HAND, other], deal.points[Phase.CRIB, DEALER]
        np.add.at(self.shows, (thrown, deal.starter >> 2, hand, crib), np.int32(1))
        _count_hands(deal.plays, deal.played_by == other, deal.starter, hand, self.hands)
