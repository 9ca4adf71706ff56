"""Solving the play by discounted counterfactual regret minimisation (DCFR).

See Brown and Sandholm, "Solving Imperfect-Information Games via Discounted Regret Minimization"
(2019). In iteration t, each move's cumulative regret grows by its counterfactual value less its
infoset's. It is then multiplied by t^1.5 / (t^1.5 + 1) if positive, and by 1/2 if not. The
iteration's policy is added to the cumulative policy with weight t^3. In the paper's terms, alpha is
1.5, beta is 0 and gamma is 3.

A *policy* is a float32 weight for every move after every history, for both players. Each hand
chooses in proportion to its positive weights, or evenly if it has none (regret matching). So
cumulative regrets, the cumulative policy and an unpacked table are all policies.
"""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy

import numpy as np

from ....sim.game.rules import KEPT
from ....sim.kernels.show_tables import rank_sets
from ..hands import HAND_RANKS, MOST_HANDS, MOST_MOVES, REPEATS, SET_COUNTS, rank_counts
from ..tree import Tree
from . import traversal
from .traversal import BEST_REPLY, EVALUATE, FRAME_SIZE, MAX_DEPTH, REACH, UPDATE

_NO_OUTPUT = np.zeros(0, np.float32)


def _ways_to_deal(unseen: np.ndarray) -> np.ndarray:
    """[hand, hand]: the number of ways to deal the eight ranks, in order, from `unseen`."""
    left = (unseen - rank_counts(rank_sets(KEPT))).T.astype(np.float32)
    ways = np.maximum(unseen[HAND_RANKS[KEPT]] - REPEATS[KEPT], 0).prod(-1).astype(np.float32)
    for ranks, repeats in zip(HAND_RANKS[KEPT].T, REPEATS[KEPT].T, strict=True):
        ways = ways * np.maximum(left[ranks] - repeats[:, None], 0)
    return ways


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return above / np.where(below > 0, below, np.inf)


class PeggingGame:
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
        self._payoffs = [tree.leaf_points[0] @ worth, tree.leaf_points[1] @ -worth]
        self._unseen = np.full(13, 4)
        self._ways = _ways_to_deal(self._unseen)
        self.set_kept(kept)

    def set_kept(self, kept: np.ndarray) -> None:
        """Change how often each hand is held."""
        self.kept = kept / kept.sum(1, keepdims=True)
        ways, factors = self._ways.astype(float), self.kept.copy()
        # Iterative proportional fitting makes both marginals match `kept`.
        for _ in range(50):
            for side in (0, 1):
                factors[side] = _ratio(self.kept[side], ways @ factors[1 - side])
        # Each hand's reach before the first card. Two hands meet as often as reach * ways * reach.
        self.reach = (factors / factors.mean(1, keepdims=True)).astype(np.float32)

    def without(self, seen: Sequence[int]) -> "PeggingGame":
        """The game once these ranks are known to be elsewhere: the starter, say, or a throw."""
        game = copy(self)
        game._unseen = self._unseen - rank_counts(np.array(seen))
        game._ways = _ways_to_deal(game._unseen)
        return game

    def holding(self, player: int, chances: np.ndarray) -> "PeggingGame":
        """The part of the game in which a player holds each hand with just these chances."""
        game = copy(self)
        game.reach = self.reach.copy()
        game.reach[player] = _ratio(chances, self._ways @ self.reach[1 - player])
        return game

    def constant_payoff(self, stake: float) -> "PeggingGame":
        """The game with one payoff whatever happens. With a payoff of 1, values are chances."""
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
        totals = self.traverse(side, BEST_REPLY if best else EVALUATE, policy)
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
        totals = self.by_move(EVALUATE, policy, tremble)
        weights = self.constant_payoff(1).by_move(EVALUATE, policy, tremble)
        return np.divide(totals, weights, out=totals, where=weights > 0)

    def move_chances(self, policy: np.ndarray, tremble: float = 0) -> np.ndarray:
        """For every move, how often it is made in a deal."""
        chances = self.by_move(REACH, policy, tremble)
        chances *= self.constant_payoff(1).by_move(EVALUATE, policy, tremble)
        return chances / chances[:MOST_MOVES].sum()

    def by_move(self, mode: int, policy: np.ndarray, tremble: float) -> np.ndarray:
        """What a traversal in this mode outputs for every move of both players."""
        output = np.zeros(self.size, np.float32)
        for side in (0, 1):
            self.traverse(side, mode, policy, output, tremble)
        return output

    def traverse(
        self,
        side: int,
        mode: int,
        policy: np.ndarray,
        output: np.ndarray = _NO_OUTPUT,
        tremble: float = 0,
        discount: float = 1,
        policy_weight: float = 1,
    ) -> np.ndarray:
        """The counterfactual value of each of the side's hands, with a thread for each lead.

        `traversal` describes the modes, and what each adds to `output`.
        """
        tree, root, rests = self.tree, self.tree.root, SET_COUNTS[KEPT - 1]
        epsilon, decay, weight = np.array([tremble, discount, policy_weight], np.float32)
        opening, frame = policy[:MOST_MOVES], np.zeros(FRAME_SIZE, np.float32)
        scratch = np.zeros((2, MOST_HANDS), np.float32)
        if side == 1:
            traversal.push_reach(KEPT, 0, 13, opening, epsilon, self.reach[0], frame, scratch)

        def after(lead: int) -> np.ndarray:
            frames = np.zeros(MAX_DEPTH * FRAME_SIZE, np.float32)
            unseen = self._unseen.astype(np.float32)
            path, sums = np.zeros((MAX_DEPTH, 5), np.int64), np.zeros((MAX_DEPTH, 2), np.float32)
            if tree.child[root, lead] >= 0 and unseen[lead]:
                reach = frame[lead * rests :][:rests] if side == 1 else self.reach[1]
                frames[: len(reach)] = reach
                path[1] = tree.child[root, lead], -1, self.offsets[root, lead], 0, MOST_HANDS
                sums[1] = self._stake, unseen[lead]
                unseen[lead] -= 1
                game = tree, self.offsets, self._gains[side], self._payoffs[side]
                task = side, mode, policy, output, epsilon, decay, weight
                traversal.depth_first(*game, *task, unseen, path, sums, frames, scratch.copy())
            return frames[MOST_HANDS : 2 * MOST_HANDS]

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            by_lead = np.array(list(pool.map(after, range(13))))
        if side == 1:
            if mode in (UPDATE, REACH):
                output[:MOST_MOVES] += weight * frame[:MOST_MOVES]
            return by_lead.sum(0)
        frame[:MOST_MOVES] = by_lead[:, :rests].ravel()
        values = np.zeros(MOST_HANDS, np.float32)
        out = output[:MOST_MOVES]
        traversal.back_up(KEPT, 0, 13, opening, out, mode, decay, frame, values, scratch)
        return values


class DiscountedCFR:
    """Self-play with alternating updates, whose `cumulative_policy` approaches an equilibrium.

    Each player expects the other to play at random with chance `tremble`. That gives every history
    a sensible belief, and so sensible play, even after a card that no good player would choose.
    """

    def __init__(self, game: PeggingGame, tremble: float = 0) -> None:
        self.game, self.tremble, self.iterations = game, tremble, 0
        self.cumulative_regret = np.zeros(game.size, np.float32)
        self.cumulative_policy = np.zeros(game.size, np.float32)

    def iterate(self) -> None:
        self.iterations += 1
        t = self.iterations
        discount, policy_weight = t**1.5 / (t**1.5 + 1), t**3
        totals = self.cumulative_regret, self.cumulative_policy
        for side in (0, 1):
            self.game.traverse(side, UPDATE, *totals, self.tremble, discount, policy_weight)
