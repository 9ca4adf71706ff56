"""Priced disagreements as arrays, with what a player at the table would know of each."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import groupby
from typing import Any, Self

import numpy as np
import polars as pl

from ....sim.game.cards import EMPTY, card_names
from ....sim.game.notation import Position
from ....sim.game.rules import KEPT, MOST_COUNT, Rules
from ....sim.kernels.discarding import kept_slots, number_hands, rank_totals, throw_numbers
from ....sim.kernels.gather import pick
from ....sim.kernels.pegging import DEPTH, offer_points
from ....sim.kernels.show_tables import number, rank_points, rank_sets
from ....sim.observers.rows import CARD_NAMES, ROLE_COLUMNS, labels
from ....sim.observers.tally_names import FAR_FROM_TARGET
from ....strategies.baselines import schell_cribs
from ....strategies.expert import throw_means
from .habits import MISTAKE_SHAPE, PARTS_A_POINT, ROLES, card_habits, throw_habits
from .statistics import KINDS, PARTS_A_WIN, STREET, STREETS

# Each has the disagreement for its last axis.
Arrays = dict[str, np.ndarray]

_cribs = cache(schell_cribs)
_EACH_RANK = np.arange(13, dtype=np.int8)[:, None]


def kind_of(turn: Any, own_crib: Any) -> Any:
    """The index in KINDS of a decision. A throw's turn is -1."""
    return np.where(turn < 0, 1 - own_crib, 2 + np.minimum(turn, 2))


def rank(cards: np.ndarray) -> np.ndarray:
    """From 1 for an ace, and 0 for an empty slot."""
    return (cards >> 2) + 1


@cache
def _shows(dealt: int) -> np.ndarray:
    """`[3, number of the ranks dealt, throw]`: the fifteens, pairs and runs that are kept, with
    the worst starter, summed over all starters, and with the best."""
    points = np.where(
        (rank_sets(KEPT)[:, :, None] != np.arange(13)).any(axis=1), rank_points(), np.nan
    )
    kept = number(rank_sets(dealt)[:, kept_slots(dealt)])
    worst, best = np.nanmin(points, axis=1)[kept], np.nanmax(points, axis=1)[kept]
    return np.array([worst, rank_totals(dealt), best], np.int16)


class Disagreements:
    """Positions in which two players choose differently. Scores have the mover's side first."""

    game: np.ndarray
    deal: np.ndarray
    turn: np.ndarray  # the cards laid before it, or -1 for a throw
    position: np.ndarray
    scores: np.ndarray
    scores_at_deal: np.ndarray
    hand: np.ndarray
    plays: np.ndarray
    count: np.ndarray
    pile_size: np.ndarray
    starter: np.ndarray
    shows: np.ndarray  # what the mover's hand will count, which it knows in the play
    on_offer: np.ndarray  # the most that a card would peg
    chosen: np.ndarray  # by the first player
    other: np.ndarray  # by the second
    pegs: np.ndarray  # by each of those two
    wins: np.ndarray  # what `chosen` gains over `other`, in parts of a win
    points: np.ndarray  # and in parts of a point

    def __init__(self, rules: Rules, arrays: Arrays) -> None:
        self.rules, self.arrays = rules, arrays
        vars(self).update(arrays)

    def __len__(self) -> int:
        return len(self.game)

    @classmethod
    def joined(cls, some: Sequence[Self]) -> Self:
        arrays = {k: np.concatenate([one.arrays[k] for one in some], -1) for k in some[0].arrays}
        return cls(some[0].rules, arrays)

    def only(self, chosen: np.ndarray) -> Self:
        """Those of a mask, or of some indices."""
        rows = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        return type(self)(self.rules, {k: one.take(rows, -1) for k, one in self.arrays.items()})

    def to_stored(self) -> pl.DataFrame:
        """A column for each slot, as in `hand/0`: Parquet is several times slower with arrays."""
        return pl.DataFrame(
            {
                f"{name}/{k}" if values.ndim > 1 else name: slot
                for name, values in self.arrays.items()
                for k, slot in enumerate(np.atleast_2d(values))
            }
        )

    @classmethod
    def read(cls, rules: Rules, files: Sequence[Any]) -> Iterator[Self]:
        """File by file. Each holds whole duplicate groups, in no particular order."""
        for file in files:
            columns, arrays = pl.read_parquet(file, glob=False), {}
            for name, slots in groupby(columns, lambda column: column.name.partition("/")[0]):
                values = np.array([slot.to_numpy() for slot in slots])
                arrays[name] = values[0] if name in columns else values
            yield cls(rules, arrays)

    def in_order(self, among: np.ndarray) -> np.ndarray:
        """The indices of those in a mask, in the order in which they arose."""
        rows = np.flatnonzero(among)
        keys = self.position, self.turn, self.deal, self.game
        return rows[np.lexsort([key[rows] for key in keys])]

    @cached_property
    def own_crib(self) -> np.ndarray:
        return self.position & 1 == 0

    @cached_property
    def kind(self) -> np.ndarray:
        return kind_of(self.turn, self.own_crib)

    @cached_property
    def street(self) -> np.ndarray:
        return np.minimum(self.scores_at_deal[0] // STREET, len(STREETS) - 1)

    @cached_property
    def needs(self) -> np.ndarray:
        return self.rules.target - self.scores

    @cached_property
    def far_from_target(self) -> np.ndarray:
        return self.scores_at_deal.max(axis=0) <= self.rules.target - FAR_FROM_TARGET

    @cached_property
    def ranks(self) -> np.ndarray:
        return rank(self.hand)

    @cached_property
    def last(self) -> np.ndarray:
        """The card on top of the pile, or EMPTY."""
        return pick(self.plays, np.where(self.count > 0, self.turn - 1, np.int8(-1)))

    @cached_property
    def playable(self) -> np.ndarray:
        """The ranks held, with 0 for one that would pass 31."""
        return self.ranks * (self.count + np.minimum(self.ranks, 10) <= MOST_COUNT)

    @cached_property
    def choices(self) -> tuple["Choice", "Choice"]:
        return Choice(self, self.chosen, self.pegs[0]), Choice(self, self.other, self.pegs[1])

    @cached_property
    def mistake(self) -> np.ndarray:
        """The first player's choice, as an index into an array shaped MISTAKE_SHAPE."""
        ranks, pegging = self.chosen >> 2, self.turn >= 0
        cards = np.where(pegging, self.count, ranks[0]), np.where(pegging, ranks[0], ranks[-1])
        return np.ravel_multi_index((pegging, self.position & 1, *cards), MISTAKE_SHAPE)

    @cached_property
    def throw_losses(self) -> list[np.ndarray]:
        """By `expert`'s tables, what each throw gives up in the hand, crib, pegging and in all."""
        throws = self.only(self.turn < 0)
        *values, _ = throw_means(throws.hand.T, throws.own_crib, self.rules)
        each, (made, other) = np.arange(len(throws)), throws.choices
        hand, crib, *rest = (one[each, other.throw] - one[each, made.throw] for one in values)
        return [hand, np.where(throws.own_crib, crib, -crib), *rest]

    @cached_property
    def habit(self) -> np.ndarray:
        """The first player's choice, as an index in HABITS."""
        passed_up, throwing = self.pegs[1] - self.pegs[0], self.turn < 0
        habits = card_habits(self.count, self.last, self.chosen[0], self.other[0], passed_up)
        hand, crib, pegging, _ = self.throw_losses
        habits[throwing] = throw_habits(hand, crib, pegging, self.own_crib[throwing])
        return habits

    def example(self, row: int, first_is_better: bool) -> dict[str, Any]:
        """One of them as plain data. Its deal is counted from 1, as a replay shows it."""
        turn, pone = int(self.turn[row]), int(self.position[row] & 1)
        return {
            "game": int(self.game[row]),
            "deal": int(self.deal[row]) + 1,
            "role": ROLES[pone],
            "position": str(Position(tuple(self.scores[:, row].tolist()), pone)),
            "hand": card_names(self.hand[:, row]),
            "pile": card_names(self.plays[turn - self.pile_size[row] : turn, row]),
            "chosen": card_names(self.chosen[:, row]),
            "other": card_names(self.other[:, row]),
            "better": card_names((self.chosen if first_is_better else self.other)[:, row]),
        }

    def frame(self, group: int) -> pl.DataFrame:
        """For the user. A column that kept decisions also have means the same as there."""

        def cards(array: np.ndarray) -> pl.Series:
            return labels(CARD_NAMES, array).arr.to_list().list.drop_nulls()

        throwing, laid = self.turn < 0, np.arange(len(self.plays))[:, None]
        return pl.DataFrame(
            {
                "game": self.game,
                "group": self.game // group,
                "deal": self.deal.astype(np.int32),
                "decision": labels(("discard", "play"), 1 - throwing),
                "turn": pl.Series(self.turn).set(pl.Series(throwing), None),
                "role": labels(ROLE_COLUMNS[: self.rules.players], self.position),
                "kind": labels(KINDS, self.kind),
                "street": self.street + 1,
                "score": self.scores[0],
                "opponent_score": self.scores[1],
                "hand": cards(self.hand),
                "starter": labels(CARD_NAMES, np.where(throwing, EMPTY, self.starter)),
                "count": pl.Series(self.count).set(pl.Series(throwing), None),
                "pile": cards(np.where(laid >= self.turn - self.pile_size, self.plays, EMPTY)),
                "plays": cards(self.plays),
                "chosen": cards(self.chosen),
                "other": cards(self.other),
                "wins": self.wins / PARTS_A_WIN,
                "points": self.points / PARTS_A_POINT,
            }
        )[self.in_order(np.ones(len(self), bool))]


class Choice:
    """One player's throws, or cards, at some disagreements. Each property suits one of the two."""

    def __init__(self, at: Disagreements, cards: np.ndarray, pegs: np.ndarray) -> None:
        self.at, self.cards, self.pegs, self.ranks = at, cards, pegs, rank(cards)
        self.rank = self.ranks[0]

    @cached_property
    def kept(self) -> np.ndarray:
        """The ranks left in hand, with 0 in the other slots."""
        return self.at.ranks * (self.at.hand != self.cards[:, None]).all(axis=0)

    @cached_property
    def count(self) -> np.ndarray:
        return self.at.count + np.minimum(self.rank, 10)

    @cached_property
    def gap(self) -> np.ndarray:
        """The ranks between a card and the one before it, or between two thrown; else -1."""
        beside = self.at.last if len(self.at) and self.at.turn[0] >= 0 else self.cards[-1]
        return np.where(
            (beside == EMPTY) | (beside == self.cards[0]), -1, abs(rank(beside) - self.rank)
        )

    @cached_property
    def scoring_replies(self) -> np.ndarray:
        """How many unseen cards would peg on top of this card."""
        at, under = self.at, np.arange(DEPTH - 1, 0, -1, dtype=np.int8)
        pile = [pick(at.plays, np.where(k <= at.pile_size, at.turn - k, -1)) for k in under]
        bits = np.zeros((2 * DEPTH, len(at)), np.uint16)
        bits[DEPTH:] = 1 << rank(np.array([*pile, self.cards[0]])).astype(np.uint16) >> 1
        points = offer_points(4 * _EACH_RANK.repeat(len(at), axis=1), bits, DEPTH, self.count)
        scoring = ((points > 0) * (2 << _EACH_RANK.astype(np.int16))).sum(axis=0, dtype=np.int16)
        seen = scoring >> rank(np.vstack([at.hand, at.plays, at.starter])) & 1
        return 4 * (points > 0).sum(axis=0, dtype=np.int16) - seen.sum(axis=0, dtype=np.int16)

    @cached_property
    def throw(self) -> np.ndarray:
        """Its index among the throws from that hand."""
        slots = (self.at.hand < self.cards[:, None]).sum(axis=1, dtype=np.int8)
        return throw_numbers(slots, self.at.rules.dealt)

    @cached_property
    def shows(self) -> np.ndarray:
        table, hands = _shows(self.at.rules.dealt), number_hands(self.at.hand).astype(np.intp)
        return table.reshape(len(table), -1).take(hands * table.shape[2] + self.throw, axis=1)

    @cached_property
    def mean_crib(self) -> np.ndarray:
        """By Schell's table. A single card is valued as a pair."""
        return _cribs().take((13 * self.at.own_crib + self.rank - 1) * 13 + self.ranks[-1] - 1)

    @cached_property
    def keeps_a_flush(self) -> np.ndarray:
        suits = np.where(self.kept > 0, 1 << (self.at.hand & 3), 0)
        return np.isin(np.bitwise_or.reduce(suits, axis=0), (1, 2, 4, 8))
