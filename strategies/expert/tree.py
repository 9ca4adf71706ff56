"""The public tree of two-player pegging: all that an onlooker sees, by ranks alone.

Player 0 leads (pone, in the standard game). Histories with the same future share one *position*,
which keeps the tree small. What a player believes does depend on the history, so a table over
histories is addressed by adding up `Tree.offsets` along the way.

An *ending* is a position where no belief matters any more: each player has one card, or one of
them has none and the other plays out in the best order.
"""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from ...sim.game.scoring import peg_rank_points
from .hands import HELD, MOVE_OF, RANKS, SETS

GO = 13  # the action after the thirteen ranks
Pair = tuple[int, int]


class Tree(NamedTuple):
    """Arrays by position. Children come before their parents, so the opening lead is last."""

    child: np.ndarray  # [position, action], or -1
    points: np.ndarray  # [position, action, player]
    mover: np.ndarray
    held: np.ndarray  # [position, player]
    tally: np.ndarray  # the count
    lowest: np.ndarray  # the lowest rank that the mover can still hold, after a go
    fitting: np.ndarray  # how many ranks fit under 31
    ending: np.ndarray  # where an ending starts in `ending_points`, or -1
    ending_points: np.ndarray  # [side, start + other's hand * own hands + own hand, player]
    solo: np.ndarray  # where a lone player's hands start in `solo_places`, or -1
    solo_places: np.ndarray  # the place in the sorted hand of the best card

    @property
    def root(self) -> int:
        return len(self.child) - 1

    def hands(self) -> np.ndarray:
        """How many hands the mover may hold at each position, and 0 at endings."""
        return SETS[self.movers_cards()] * (self.ending < 0)

    def moves(self) -> np.ndarray:
        """How many moves the mover has at each position, and 0 at endings."""
        ranks = np.maximum(self.fitting - self.lowest, 0)
        return SETS[self.movers_cards() - 1] * ranks * (self.ending < 0)

    def movers_cards(self) -> np.ndarray:
        return self.held[np.arange(len(self.held)), self.mover]

    def sums(self, steps: np.ndarray) -> np.ndarray:
        """For each of the `histories`, the sum of `steps[position, action]` on the way to it."""
        below: dict[int, np.ndarray] = {}
        for position in np.flatnonzero(self.ending < 0).tolist():
            actions = enumerate(self.child[position].tolist())
            later = [below[child] + steps[position, a] for a, child in actions if child in below]
            below[position] = np.concatenate([[0], *later])
        return below[self.root]

    def movers_of_moves(self) -> np.ndarray:
        """Whose each move is, in a table of moves by history."""
        histories = self.histories()
        return np.repeat(self.mover[histories].astype(np.int8), self.moves()[histories])

    def offsets(self, sizes: np.ndarray) -> np.ndarray:
        """[position, action]: the step in a table that holds `sizes[position]` for each history."""
        below = np.zeros(len(sizes) + 1, np.int64)  # the spare last entry serves child -1
        for position in np.flatnonzero(self.ending < 0):
            below[position] = sizes[position] + below[self.child[position]].sum()
        subtrees = below[self.child]
        return (sizes[:, None] + subtrees.cumsum(1) - subtrees).astype(np.int32)

    def histories(self) -> np.ndarray:
        """The position of each history short of an ending, in the order of such a table."""
        below: dict[int, np.ndarray] = {}
        for position in np.flatnonzero(self.ending < 0).tolist():
            later = [below[child] for child in self.child[position].tolist() if child in below]
            below[position] = np.concatenate([[position], *later], dtype=np.int32)
        return below[self.root]


class _Position(NamedTuple):
    pile: tuple[int, ...]
    total: int
    held: Pair
    mover: int
    alone: bool  # the other player has said go
    lowest: Pair

    @property
    def fitting(self) -> int:
        return 13 if self.total <= 21 else 31 - self.total

    @property
    def is_ending(self) -> bool:
        return 0 in self.held or self.held == (1, 1)

    def key(self) -> tuple:
        lowest = None if self.is_ending else self.lowest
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


def _act(position: _Position, action: int) -> tuple[_Position, Pair]:
    """The next position at which somebody holds a card, and each player's points on the way."""
    pile, total, held, mover, alone, lowest = position
    points = [0, 0]
    if action == GO:
        lowest = _with(lowest, mover, max(lowest[mover], position.fitting))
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
    return _Position(pile, total, held, mover, alone, lowest), (points[0], points[1])


class _Builder:
    def __init__(self, ranks: Iterable[int]) -> None:
        self.ranks = sorted(ranks)
        self.numbers: dict[tuple, int] = {}
        self.rows: list[tuple] = []
        self.played_out: dict[tuple, tuple[np.ndarray, np.ndarray]] = {}
        self.endings: list[np.ndarray] = []
        self.solos: list[np.ndarray] = []
        self.ending_size = self.solo_size = 0

    def actions(self, position: _Position, lowest: int) -> list[int]:
        ranks = [rank for rank in self.ranks if lowest <= rank < position.fitting]
        return [*ranks, GO] if position.fitting < 13 else ranks

    def play_out(self, position: _Position) -> tuple[np.ndarray, np.ndarray]:
        """An ending's points [0's hand, 1's hand, player], and the best card of each hand."""
        if not any(position.held):
            return _NOTHING, _NOTHING
        key = position.key()
        if key not in self.played_out:
            self.played_out[key] = self._play_out(position)
        return self.played_out[key]

    def _play_out(self, position: _Position) -> tuple[np.ndarray, np.ndarray]:
        mover = position.mover
        held, others = position.held[mover], SETS[position.held[1 - mover]]
        by_move = np.zeros((13, SETS[held - 1], others, 2), np.int8)
        on_go = np.zeros((SETS[held], others, 2), np.int8)
        for action in self.actions(position, 0):
            after, points = _act(position, action)
            later = self.play_out(after)[0]
            target = on_go if action == GO else by_move[action]
            target[:] = (later.swapaxes(0, 1) if mover else later) + points
        options = by_move.reshape(-1, others, 2)[MOVE_OF[held, : SETS[held], :held]]
        legal = RANKS[held, : SETS[held], :held] < position.fitting
        # Only a lone player has a choice here, and so the other has just the empty hand.
        best = np.where(legal, options[:, :, 0, mover], -1).argmax(1)
        result = np.where(legal[:, :1, None], options[np.arange(len(best)), best], on_go)
        return result.swapaxes(0, 1) if mover else result, best

    def add(self, position: _Position) -> int:
        key = position.key()
        if key in self.numbers:
            return self.numbers[key]
        lowest = 0 if position.is_ending else position.lowest[position.mover]
        child, points = [-1] * 14, [(0, 0)] * 14
        if max(position.held) > 1:
            for action in self.actions(position, lowest):
                after, points[action] = _act(position, action)
                if sum(after.held) > 1:
                    child[action] = self.add(after)
        ending = solo = -1
        if position.is_ending:
            table, best = self.play_out(position)
            self.endings.append(
                np.stack([table.swapaxes(0, 1).reshape(-1, 2), table.reshape(-1, 2)])
            )
            ending, self.ending_size = self.ending_size, self.ending_size + table.size // 2
            if 0 in position.held:
                self.solos.append(best)
                solo, self.solo_size = self.solo_size, self.solo_size + len(best)
        facts = position.mover, position.held, position.total, lowest, position.fitting
        self.numbers[key] = len(self.rows)
        self.rows.append((child, points, *facts, ending, solo))
        return self.numbers[key]


_NOTHING = np.zeros((1, 1, 2), np.int8)


@cache
def build_tree(ranks: tuple[int, ...] = tuple(range(13))) -> Tree:
    """The tree of a pack that has only these ranks (0-12); a few of them make a small game."""
    builder = _Builder(ranks)
    builder.add(_Position((), 0, (HELD, HELD), 0, False, (0, 0)))
    child, points, mover, held, tally, lowest, fitting, ending, solo = (
        np.array(column, np.int32) for column in zip(*builder.rows, strict=True)
    )
    ending_points = np.concatenate(builder.endings, 1)
    solo_places = np.concatenate([np.zeros(0, int), *builder.solos]).astype(np.uint8)
    return Tree(
        child, points, mover, held, tally, lowest, fitting, ending, ending_points, solo, solo_places
    )
