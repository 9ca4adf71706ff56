"""The public game tree of two-player pegging: all that an onlooker sees, by ranks alone.

Player 0 leads (pone, in the standard game). Histories with the same future share one node, as in a
transposition table, which keeps the tree small. Beliefs do depend on the history, so a table with
entries for each history is laid out depth first, and addressed by adding up `Tree.offsets` on the
way down.

A leaf is a node at which beliefs no longer matter: each player has one card, or one has none and
the other plays out alone in the best order.
"""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from ...sim.game.rules import KEPT
from ...sim.game.scoring import peg_rank_points
from .hands import HAND_RANKS, MOVE_OF, SET_COUNTS

GO = 13  # Actions 0 to 12 play that rank.
ALL_RANKS = tuple(range(13))
Pair = tuple[int, int]


class Tree(NamedTuple):
    """Arrays indexed by node. Children come before their parents, so the root is last."""

    child: np.ndarray  # [node, action], or -1
    points: np.ndarray  # [node, action, player]
    mover: np.ndarray
    held: np.ndarray  # [node, player]
    pile_count: np.ndarray
    lowest: np.ndarray  # the lowest rank that the mover can still hold, after a go
    fitting: np.ndarray  # how many ranks fit under 31
    leaf: np.ndarray  # where a leaf starts in `leaf_points`, or -1
    leaf_points: np.ndarray  # [side, start + other's hand * own hands + own hand, player]
    solo: np.ndarray  # where a lone player's hands start in `solo_places`, or -1
    solo_places: np.ndarray  # the place in the sorted hand of the best card

    @property
    def root(self) -> int:
        return len(self.child) - 1

    def hands(self) -> np.ndarray:
        """How many hands the mover may hold at each node, and 0 at leaves."""
        return SET_COUNTS[self.movers_cards()] * (self.leaf < 0)

    def moves(self) -> np.ndarray:
        """How many moves the mover has at each node, and 0 at leaves."""
        ranks = np.maximum(self.fitting - self.lowest, 0)
        return SET_COUNTS[self.movers_cards() - 1] * ranks * (self.leaf < 0)

    def movers_cards(self) -> np.ndarray:
        return self.held[np.arange(len(self.held)), self.mover]

    def sums(self, steps: np.ndarray) -> np.ndarray:
        """For each of the `histories`, the sum of `steps[node, action]` on the way to it."""
        below: dict[int, np.ndarray] = {}
        for node in np.flatnonzero(self.leaf < 0).tolist():
            actions = enumerate(self.child[node].tolist())
            later = [below[child] + steps[node, a] for a, child in actions if child in below]
            below[node] = np.concatenate([[0], *later])
        return below[self.root]

    def movers_of_moves(self) -> np.ndarray:
        """The player who makes each move, in a table of moves by history."""
        histories = self.histories()
        return np.repeat(self.mover[histories].astype(np.int8), self.moves()[histories])

    def offsets(self, sizes: np.ndarray) -> np.ndarray:
        """[node, action]: the distance to the child's entries, if a history has `sizes[node]`."""
        below = np.zeros(len(sizes) + 1, np.int64)  # A child of -1 reads the last entry, 0.
        for node in np.flatnonzero(self.leaf < 0):
            below[node] = sizes[node] + below[self.child[node]].sum()
        subtrees = below[self.child]
        return (sizes[:, None] + subtrees.cumsum(1) - subtrees).astype(np.int32)

    def histories(self) -> np.ndarray:
        """The node of each history short of a leaf, in depth-first order."""
        below: dict[int, np.ndarray] = {}
        for node in np.flatnonzero(self.leaf < 0).tolist():
            later = [below[child] for child in self.child[node].tolist() if child in below]
            below[node] = np.concatenate([[node], *later], dtype=np.int32)
        return below[self.root]


class _State(NamedTuple):
    pile: tuple[int, ...]
    total: int
    held: Pair
    mover: int
    alone: bool  # The other player has said go.
    lowest: Pair

    @property
    def fitting(self) -> int:
        return 13 if self.total <= 21 else 31 - self.total

    @property
    def is_leaf(self) -> bool:
        return 0 in self.held or self.held == (1, 1)

    def key(self) -> tuple:
        """A key that is equal for states with the same future."""
        lowest = None if self.is_leaf else self.lowest
        live = _live_cards(self.pile, sum(self.held))
        return live, self.total, self.held, self.mover, self.alone, lowest


def _live_cards(pile: tuple[int, ...], to_come: int) -> tuple[int, ...]:
    """The end of the pile that could still be part of a pair or a run."""
    for start in range(len(pile)):
        end = pile[start:]
        kinds = len(set(end))
        if kinds == 1 or (kinds == len(end) and max(end) - min(end) < kinds + to_come):
            return end
    return ()


def _with(pair: Pair, player: int, value: int) -> Pair:
    return (pair[0], value) if player else (value, pair[1])


def _act(state: _State, action: int) -> tuple[_State, Pair]:
    """The next state at which somebody holds a card, and each player's points on the way."""
    pile, total, held, mover, alone, lowest = state
    points = [0, 0]
    if action == GO:
        lowest = _with(lowest, mover, max(lowest[mover], state.fitting))
    else:
        pile, total = (*pile, action + 1), total + min(action + 1, 10)
        held = _with(held, mover, held[mover] - 1)
        points[mover] = peg_rank_points(pile)
        if total == 31:
            pile, total, alone = (), 0, False
        mover = mover if alone else 1 - mover
    passes = action == GO
    while passes or (not held[mover] and (total or any(held))):
        if alone:
            points[mover] += 1
            pile, total = (), 0
        mover, alone, passes = 1 - mover, not alone, False
    return _State(pile, total, held, mover, alone, lowest), (points[0], points[1])


class _Builder:
    """Builds the tree depth first, and solves each leaf by backward induction."""

    def __init__(self, ranks: Iterable[int]) -> None:
        self.ranks = sorted(ranks)
        self.numbers: dict[tuple, int] = {}
        self.rows: list[tuple] = []
        self.played_out: dict[tuple, tuple[np.ndarray, np.ndarray]] = {}
        self.leaves: list[np.ndarray] = []
        self.solos: list[np.ndarray] = []
        self.leaf_size = self.solo_size = 0

    def actions(self, state: _State, lowest: int) -> list[int]:
        ranks = [rank for rank in self.ranks if lowest <= rank < state.fitting]
        return [*ranks, GO] if state.fitting < 13 else ranks

    def play_out(self, state: _State) -> tuple[np.ndarray, np.ndarray]:
        """A leaf's points [0's hand, 1's hand, player], and the best card of each hand."""
        if not any(state.held):
            return _NOTHING, _NOTHING
        key = state.key()
        if key not in self.played_out:
            self.played_out[key] = self._play_out(state)
        return self.played_out[key]

    def _play_out(self, state: _State) -> tuple[np.ndarray, np.ndarray]:
        mover = state.mover
        held, others = state.held[mover], SET_COUNTS[state.held[1 - mover]]
        by_move = np.zeros((13, SET_COUNTS[held - 1], others, 2), np.int8)
        on_go = np.zeros((SET_COUNTS[held], others, 2), np.int8)
        for action in self.actions(state, 0):
            after, points = _act(state, action)
            later = self.play_out(after)[0]
            target = on_go if action == GO else by_move[action]
            target[:] = (later.swapaxes(0, 1) if mover else later) + points
        options = by_move.reshape(-1, others, 2)[MOVE_OF[held, : SET_COUNTS[held], :held]]
        legal = HAND_RANKS[held, : SET_COUNTS[held], :held] < state.fitting
        # At a leaf only a lone player has a choice, so the other's hand is number 0, the empty one.
        best = np.where(legal, options[:, :, 0, mover], -1).argmax(1)
        result = np.where(legal[:, :1, None], options[np.arange(len(best)), best], on_go)
        return result.swapaxes(0, 1) if mover else result, best

    def add(self, state: _State) -> int:
        """The number of a state's node, which is added after all of its descendants."""
        key = state.key()
        if key in self.numbers:
            return self.numbers[key]
        lowest = 0 if state.is_leaf else state.lowest[state.mover]
        child, points = [-1] * 14, [(0, 0)] * 14
        if max(state.held) > 1:
            for action in self.actions(state, lowest):
                after, points[action] = _act(state, action)
                if sum(after.held) > 1:
                    child[action] = self.add(after)
        leaf = solo = -1
        if state.is_leaf:
            table, best = self.play_out(state)
            by_side = table.swapaxes(0, 1).reshape(-1, 2), table.reshape(-1, 2)
            self.leaves.append(np.stack(by_side))
            leaf, self.leaf_size = self.leaf_size, self.leaf_size + table.size // 2
            if 0 in state.held:
                self.solos.append(best)
                solo, self.solo_size = self.solo_size, self.solo_size + len(best)
        fields = state.mover, state.held, state.total, lowest, state.fitting
        self.numbers[key] = len(self.rows)
        self.rows.append((child, points, *fields, leaf, solo))
        return self.numbers[key]


_NOTHING = np.zeros((1, 1, 2), np.int8)


@cache
def build_tree(ranks: tuple[int, ...] = ALL_RANKS) -> Tree:
    """The tree of a pack that has only these ranks (0-12); a few of them make a small game."""
    builder = _Builder(ranks)
    builder.add(_State((), 0, (KEPT, KEPT), 0, False, (0, 0)))
    *columns, solo = (np.array(column, np.int32) for column in zip(*builder.rows, strict=True))
    leaf_points = np.concatenate(builder.leaves, 1)
    solo_places = np.concatenate([np.zeros(0, int), *builder.solos]).astype(np.uint8)
    return Tree._make([*columns, leaf_points, solo, solo_places])
