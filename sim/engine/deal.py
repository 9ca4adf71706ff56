"""The state of one deal in every unfinished game of a batch.

Everything is held by position, counted clockwise from the dealer, and the game is always the last
axis. Position `p` scores on row `p % sides` of `scores`.
"""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..game.rules import Rules
from ..kernels.compiled import int8, int16, kernel
from ..kernels.gather import pick
from .script import Script

DEALER, PONE = 0, 1
PLAYING = -1


class Seated(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def overlook(self) -> float: ...
    @property
    def notice(self) -> float: ...


class Conditions(Protocol):
    """What a deal needs of a `Setup`. It knows nothing of strategies, which read views of it."""

    @property
    def rules(self) -> Rules: ...
    @property
    def seed(self) -> int: ...
    @property
    def players(self) -> Sequence[Seated]: ...
    @property
    def overlooks(self) -> bool: ...


class Phase(IntEnum):
    HEELS = 0
    PEGGING = 1
    HAND = 2
    CRIB = 3


def side_of(seats: np.ndarray, sides: int) -> np.ndarray:
    """`seats % sides`, without dividing: only partners share a side, and they sit two apart."""
    return seats & np.int8(1 if sides == 2 else 3)


def clockwise(by_seat: np.ndarray, first: np.ndarray) -> np.ndarray:
    """`[seat, game]`, turned so that each game begins at its seat `first`."""
    seats, twice = len(by_seat), np.concatenate([by_seat, by_seat])
    return np.stack([pick(twice[step : step + seats], first) for step in range(seats)])


class Claim(NamedTuple):
    """One chance to score: by whom, the points pegged, and under muggins those missed."""

    phase: Phase
    position: np.ndarray
    points: np.ndarray
    missed: np.ndarray | None = None
    muggins: bool = False  # points taken from the claim before


@dataclass
class Batch:
    """Games to play in lockstep. A row keeps its number here while `Deal` drops finished games."""

    games: np.ndarray  # the key of each game's own random numbers
    packs: np.ndarray  # the key of its cards, which duplicates share
    seating: np.ndarray  # [seat, row]: the player in each seat
    first_dealer: np.ndarray  # a seat
    scores: np.ndarray  # [side, row] at the start, seat 0's side first
    cuts: np.ndarray | None = None  # [seat, row], if the first deal was cut for
    memories: dict[int | str, Any] = field(default_factory=dict)  # by the strategy that keeps them
    script: Script | None = None  # what is fixed of the first deal
    deals_before: np.ndarray | None = None  # if the games start part of the way through

    def __len__(self) -> int:
        return len(self.games)

    def by_position(self) -> tuple[np.ndarray, np.ndarray]:
        """The players, and the scores, clockwise from the first dealer."""
        dealer_side = side_of(self.first_dealer, len(self.scores))
        return clockwise(self.seating, self.first_dealer), clockwise(self.scores, dealer_side)

    def forget(self, rows: np.ndarray) -> None:
        """Clear what the strategies remember of some rows, which are to hold new games."""
        cleared = set(rows.tolist())
        for memory in self.memories.values():
            for key, kept in list(memory.items()):
                if isinstance(kept, np.ndarray):  # A batch strategy's, `[player, row]`.
                    kept[:, rows] = 0
                elif key // 4 in cleared:  # A plain strategy's, under `4 * row + player`.
                    del memory[key]


@kernel
def _advance(
    scores: np.ndarray,
    won_at: np.ndarray,
    totals: np.ndarray,
    position: np.ndarray,
    points: np.ndarray,
    target: int,
    claim: int,
) -> None:
    side_bits, goal = int8(1 if len(scores) == 2 else 3), int16(target)  # as in `side_of`
    for side in range(len(scores)):
        score = scores[side]
        for i in range(len(points)):
            gain, won = points[i], won_at[i]
            counts = (won == PLAYING) & (int8(position[i] & side_bits) == int8(side))
            total = int16(score[i] + (gain if counts else int8(0)))
            score[i] = min(total, goal)
            won_at[i] = int8(claim) if counts & (total >= goal) else won
    for at in range(len(totals)):
        so_far = totals[at]
        for i in range(len(points)):
            gain = points[i]
            so_far[i] += gain if position[i] == int8(at) else int8(0)


class Deal:
    """One deal. A game that is won during it plays on, with no strategy asked and no score."""

    hands: np.ndarray  # [position, slot, game], as dealt and sorted
    discards: np.ndarray  # [position, card, game]
    kept: np.ndarray  # [position, slot, game]
    crib_extra: np.ndarray  # [card, game]
    crib: np.ndarray  # [slot, game]
    starter: np.ndarray
    held: np.ndarray  # `kept`, with the cards played taken out
    plays: np.ndarray  # [turn, game]
    played_by: np.ndarray  # [turn, game]: positions
    turn: int = 0  # the cards played so far
    count: np.ndarray
    pile_size: np.ndarray
    in_hand: np.ndarray  # [slot, game]: what the player to move holds
    offers: np.ndarray  # [slot, game]: what each of those would peg

    def __init__(
        self,
        setup: Conditions,
        batch: Batch,
        number: int,
        rows: np.ndarray,
        players: np.ndarray,
        scores: np.ndarray,
    ) -> None:
        self.setup, self.rules, self.batch, self.number = setup, setup.rules, batch, number
        self.rows, self.script = rows, batch.script if number == 0 else None
        if self.script and len(rows) < len(batch):
            self.script = self.script.take(rows)
        self.players = players  # [position, game]
        self.scores_at_deal, self.scores = scores, scores.copy()
        self.claims: list[Claim] = []
        self.won_at = np.full(len(rows), PLAYING, np.int8)  # the claim that won the game
        # [phase, position, game]: what each pegged for its own cards, even past the target.
        self.points = np.zeros((len(Phase), *players.shape), np.int8)

    def __len__(self) -> int:
        return len(self.rows)

    def of_batch(self, values: np.ndarray) -> np.ndarray:
        """The batch's values for the games still in play."""
        return values if len(self) == len(self.batch) else values.take(self.rows, axis=-1)

    @property
    def games(self) -> np.ndarray:
        return self.of_batch(self.batch.games)

    @property
    def numbers(self) -> int | np.ndarray:
        """The deal's number in its game, from 0: one for all the games, or one for each."""
        before = self.batch.deals_before
        return self.number if before is None else self.number + self.of_batch(before)

    @property
    def dealer_seat(self) -> np.ndarray:
        turns = self.number % self.rules.players
        return (self.of_batch(self.batch.first_dealer) + turns) % self.rules.players

    def everywhere(self, position: int) -> np.ndarray:
        positions = np.empty(len(self.rows), np.int8)
        positions.fill(position)
        return positions

    def peg(self, claim: Claim) -> None:
        """Move the pegs. The first to reach the target wins, and nothing counts after that."""
        totals = self.points[claim.phase, : 0 if claim.muggins else None]
        moment, target = len(self.claims), self.rules.target
        _advance(self.scores, self.won_at, totals, claim.position, claim.points, target, moment)
        self.claims.append(claim)

    def in_time(self, moment: int | np.ndarray) -> np.ndarray:
        """Whether each game was still to be won when the claim of this number was made."""
        return (self.won_at == PLAYING) | (self.won_at >= moment)

    def turns_in_time(self) -> np.ndarray:
        """`[turn, game]`: whether the card was chosen before the game was won."""
        laid = [claim.phase == Phase.PEGGING and not claim.muggins for claim in self.claims]
        return self.in_time(np.flatnonzero(laid)[:, None])

    def only(self, games: int | np.ndarray) -> "Deal":
        """A copy that holds one game, or some in rising order, for a view of them."""
        some, games = copy.copy(self), np.atleast_1d(games)
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray):
                setattr(some, name, value.take(games, axis=-1))
        return some

    def snapshot(self) -> "Deal":
        """A copy in which nothing that a view shows will change as the deal goes on."""
        now = copy.copy(self)
        for name in vars(self).keys() & {"scores", "plays", "played_by", "count", "pile_size"}:
            setattr(now, name, getattr(self, name).copy())
        return now
