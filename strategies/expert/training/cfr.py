"""Solving the play by discounted counterfactual regret minimisation (Brown and Sandholm, 2019).

A *policy* is a float32 weight for every move after every history, for both players. Each hand
chooses in proportion to its positive weights, or evenly if it has none, so regrets, their average
and an unpacked table are all policies.
"""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy

import numpy as np

from ....sim.kernels.show_tables import rank_sets
from ..hands import HELD, MOST_HANDS, MOST_MOVES, RANKS, REPEATS, SETS, rank_counts
from ..tree import Tree
from .traversal import BEST, DEPTH, FOLLOW, FRAME, LEARN, TRACE, collect, spread, walk

_NO_RECORD = np.zeros(0, np.float32)


def _ways_to_deal(unseen: np.ndarray) -> np.ndarray:
    """[hand, hand]: the product, over the eight cards, of how many of that rank were left."""
    left = (unseen - rank_counts(rank_sets(HELD))).T.astype(np.float32)
    ways = np.maximum(unseen[RANKS[HELD]] - REPEATS[HELD], 0).prod(-1).astype(np.float32)
    for ranks, repeats in zip(RANKS[HELD].T, REPEATS[HELD].T, strict=True):
        ways = ways * np.maximum(left[ranks] - repeats[:, None], 0)
    return ways


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return above / np.where(below > 0, below, np.inf)


class Pegging:
    """The play as a zero-sum game.

    `kept[player, hand]` is how often each player holds each hand. The two hands come from one
    pack, and are otherwise independent. Player 0 gains `weights[0]` for each point of their own
    and loses `weights[1]` for each of the other's: (1, 0.5) sets offence against defence.
    """

    def __init__(self, tree: Tree, kept: np.ndarray, weights: tuple[float, float] = (1, 1)) -> None:
        self.tree = tree
        moves = tree.moves()
        self.offsets = tree.offsets(moves)
        self.size = int(moves[tree.histories()].sum())
        worth = np.array([weights[0], -weights[1]], np.float32)
        self._stake = 0.0
        self._gains = [(tree.points @ w).astype(np.float32) for w in (worth, -worth)]
        self._payoffs = [tree.ending_points[0] @ worth, tree.ending_points[1] @ -worth]
        self._unseen = np.full(13, 4)
        self._ways = _ways_to_deal(self._unseen)
        self.deal(kept)

    def deal(self, kept: np.ndarray) -> None:
        """Change how often each hand is held."""
        self.kept = kept / kept.sum(1, keepdims=True)
        ways, factors = self._ways.astype(float), self.kept.copy()
        for _ in range(50):  # scale rows and columns in turn until both margins are right
            for side in (0, 1):
                factors[side] = _ratio(self.kept[side], ways @ factors[1 - side])
        # Each hand's reach before the first card. Two hands meet as often as reach * ways * reach.
        self.reach = (factors / factors.mean(1, keepdims=True)).astype(np.float32)

    def without(self, seen: Sequence[int]) -> "Pegging":
        """The game once these ranks are known to be elsewhere: the starter, say, or a throw."""
        game = copy(self)
        game._unseen = self._unseen - rank_counts(np.array(seen))
        game._ways = _ways_to_deal(game._unseen)
        return game

    def holding(self, player: int, chances: np.ndarray) -> "Pegging":
        """The part of the game in which a player holds each hand with just these chances."""
        game = copy(self)
        game.reach = self.reach.copy()
        game.reach[player] = _ratio(chances, self._ways @ self.reach[1 - player])
        return game

    def paying(self, stake: float) -> "Pegging":
        """The game with one payoff whatever happens. With a stake of 1, values are chances."""
        game = copy(self)
        game._stake = stake
        game._gains = [np.zeros_like(self._gains[0])] * 2
        game._payoffs = [np.zeros_like(self._payoffs[0])] * 2
        return game

    def chances(self) -> np.ndarray:
        """[player 0's hand, player 1's hand]: how often the two meet."""
        joint = self.reach[0][:, None] * self._ways.astype(float) * self.reach[1]
        return joint / joint.sum()

    def values(self, policy: np.ndarray, side: int, *, best: bool = False) -> np.ndarray:
        """The mean payoff of each of the side's hands, by the policy or by the `best` reply."""
        totals = self.sweep(side, BEST if best else FOLLOW, policy)
        return _ratio(totals, self._ways.astype(float) @ self.reach[1 - side])

    def value(self, policy: np.ndarray, side: int, *, best: bool = False) -> float:
        return float(self.values(policy, side, best=best) @ self.kept[side])

    def exploitability(self, policy: np.ndarray) -> float:
        """What a best reply wins in a deal, as the mean of the two seats; 0 at an equilibrium."""
        return (self.value(policy, 0, best=True) + self.value(policy, 1, best=True)) / 2

    def move_values(self, policy: np.ndarray, tremble: float = 0) -> np.ndarray:
        """For every move, its player's mean payoff for the whole deal if both then follow `policy`.

        The player believes that the other picks a legal rank at random with chance `tremble`.
        After a history that the other player never allows, the value is 0.
        """
        totals = self.by_move(FOLLOW, policy, tremble)
        weights = self.paying(1).by_move(FOLLOW, policy, tremble)
        return np.divide(totals, weights, out=totals, where=weights > 0)

    def move_chances(self, policy: np.ndarray, tremble: float = 0) -> np.ndarray:
        """For every move, how often it is made in a deal."""
        chances = self.by_move(TRACE, policy, tremble)
        chances *= self.paying(1).by_move(FOLLOW, policy, tremble)
        return chances / chances[:MOST_MOVES].sum()

    def by_move(self, mode: int, policy: np.ndarray, tremble: float) -> np.ndarray:
        record = np.zeros(self.size, np.float32)
        for side in (0, 1):
            self.sweep(side, mode, policy, record, tremble)
        return record

    def sweep(
        self,
        side: int,
        mode: int,
        policy: np.ndarray,
        record: np.ndarray = _NO_RECORD,
        tremble: float = 0,
        discount: float = 1,
        emphasis: float = 1,
    ) -> np.ndarray:
        """The side's counterfactual values from a `walk`, with a thread for each opening lead."""
        tree, root, rests = self.tree, self.tree.root, SETS[HELD - 1]
        slip, keep, stress = np.array([tremble, discount, emphasis], np.float32)
        opening, frame = policy[:MOST_MOVES], np.zeros(FRAME, np.float32)
        spare = np.zeros((2, MOST_HANDS), np.float32)
        if side == 1:
            spread(HELD, 0, 13, opening, slip, self.reach[0], frame, spare)

        def after(lead: int) -> np.ndarray:
            frames, unseen = np.zeros(DEPTH * FRAME, np.float32), self._unseen.astype(np.float32)
            path, sums = np.zeros((DEPTH, 5), np.int64), np.zeros((DEPTH, 2), np.float32)
            if tree.child[root, lead] >= 0 and unseen[lead]:
                reach = frame[lead * rests :][:rests] if side == 1 else self.reach[1]
                frames[: len(reach)] = reach
                path[1] = tree.child[root, lead], -1, self.offsets[root, lead], 0, MOST_HANDS
                sums[1] = self._stake, unseen[lead]
                unseen[lead] -= 1
                game = tree, self.offsets, self._gains[side], self._payoffs[side]
                task = side, mode, policy, record, slip, keep, stress
                walk(*game, *task, unseen, path, sums, frames, spare.copy())
            return frames[MOST_HANDS : 2 * MOST_HANDS]

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            by_lead = np.array(list(pool.map(after, range(13))))
        if side == 1:
            if mode in (LEARN, TRACE):
                record[:MOST_MOVES] += stress * frame[:MOST_MOVES]
            return by_lead.sum(0)
        frame[:MOST_MOVES] = by_lead[:, :rests].ravel()
        values = np.zeros(MOST_HANDS, np.float32)
        collect(HELD, 0, 13, opening, record[:MOST_MOVES], mode, keep, frame, values, spare)
        return values


class Solver:
    """Self-play, whose `average` policy approaches an equilibrium.

    Each player expects the other to slip with chance `tremble`. That gives every history a
    sensible belief, and so sensible play, even after a card that no good player would choose.
    """

    def __init__(self, game: Pegging, tremble: float = 0) -> None:
        self.game, self.tremble, self.iterations = game, tremble, 0
        self.regrets = np.zeros(game.size, np.float32)
        self.average = np.zeros(game.size, np.float32)

    def iterate(self) -> None:
        self.iterations += 1
        age = self.iterations
        discount, emphasis = age**1.5 / (age**1.5 + 1), age**3
        for side in (0, 1):
            self.game.sweep(
                side, LEARN, self.regrets, self.average, self.tremble, discount, emphasis
            )
