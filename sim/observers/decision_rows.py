"""A row for each decision that a player was asked for."""

from collections.abc import Collection, Sequence

import numpy as np
import polars as pl

from ..engine.deal import DEALER, Deal
from ..engine.games import Outcome
from ..engine.observations import (
    DISCARDS,
    HAND,
    PILE_SIZE,
    PLAYS,
    POINTS,
    SCORES,
    STAGE,
    THROWING,
    TURN,
)
from ..engine.setup import Setup
from ..game.cards import EMPTY
from ..game.rules import KEPT
from ..kernels.compiled import kernel, uint32
from ..kernels.discarding import throw_slots
from .decisions import GAMES_AT_ONCE, DecisionLog, Decisions
from .rows import CARD_NAMES, ROLE_COLUMNS, Rows, labels


class DecisionRows(Rows):
    """The columns of the view have the names and the meanings of the plain view's fields."""

    name = "decisions"

    def __init__(
        self, setup: Setup, first: int, count: int, wanted: Collection[str] | None = None
    ) -> None:
        super().__init__(setup, first, count, wanted)
        self._log = DecisionLog(setup, first, count)

    def deal(self, deal: Deal) -> None:
        self._log.deal(deal)

    def games(self, outcome: Outcome) -> None:
        self._log.games(outcome)
        for start in range(0, self.count, GAMES_AT_ONCE):
            if outcome.deals[start : (stop := min(start + GAMES_AT_ONCE, self.count))].any():
                made = self._log.decisions(start, stop)
                columns = _columns(made, self.setup).items()
                self._add(made.rows, {name: lambda built=built: built for name, built in columns})
        super().games(outcome)

    def rows(self) -> dict[str, pl.DataFrame]:
        """One game after another is their order already, except in a series."""
        return super().rows() if self.setup.series else {self.name: self.as_played()}


def _columns(made: Decisions, setup: Setup) -> dict[str, np.ndarray | pl.Series]:
    rules, records = setup.rules, made.records
    stage, dealer, count, _, turn, starter = records[:, :HAND].T.astype(np.int8, order="C")
    throwing, role = stage == THROWING, (rules.players - dealer) % rules.players
    hand = records[:, HAND : HAND + rules.dealt]
    pile, legal, choice, cards_left = _derived(records, made.actions, throw_slots(rules.dealt))
    throws = labels(CARD_NAMES, hand[throwing].take(throw_slots(rules.dealt), axis=1).T)
    discards = records[:, DISCARDS : DISCARDS + rules.to_discard].clip(0)
    pegging = pl.Series(~throwing)
    throw_rows = pl.Series(throwing.cumsum(dtype=np.uint32) - 1).set(pegging, None)

    def in_play(column: pl.Series) -> pl.Series:
        return pl.select(pl.when(pegging).then(column)).to_series()

    def cards(slots: np.ndarray) -> pl.Series:
        return _lists(slots, CARD_NAMES)

    return {
        "deal": made.deals,
        "decision": labels(["discard", "play"], stage - THROWING),
        "turn": in_play(pl.Series(turn)),
        "player": labels(setup.player_names, made.players),
        "role": labels(ROLE_COLUMNS[: rules.players], role),
        "hand": cards(hand),
        "is_dealer": role == DEALER,
        "own_crib": (role == DEALER) | (role == rules.sides),
        "dealer": dealer,
        "scores": _full_lists(records[:, SCORES : SCORES + rules.sides]),
        "scores_at_deal": _full_lists(made.scores_at_deal),
        "starter": labels(CARD_NAMES, starter),
        "discards": in_play(_full_lists(discards, CARD_NAMES)),
        "count": in_play(pl.Series(count)),
        "pile": in_play(cards(pile)),
        "plays": in_play(cards(records[:, PLAYS::2])),
        "played_by": in_play(_lists(records[:, PLAYS + 1 :: 2])),
        "cards_left": in_play(_full_lists(cards_left)),
        "throws": throws.cast(pl.List(pl.List(pl.Enum(CARD_NAMES))))[throw_rows],
        "legal": in_play(cards(legal)),
        "choice": cards(choice),
        "scores_after_deal": _full_lists(made.scores_after_deal),
        "final_scores": _full_lists(made.final_scores),
        "won": made.final_scores[:, 0] == rules.target,
    }


@kernel
def _derived(
    records: np.ndarray, actions: np.ndarray, throws: np.ndarray
) -> tuple[np.ndarray, ...]:
    """The pile, the legal cards, the cards chosen and the cards left, each `[decision, slot]`."""
    n, turns = len(records), (records.shape[1] - PLAYS) // 2 + 1
    pile, legal = np.full((n, turns), EMPTY, np.int16), np.empty((n, KEPT), np.int16)
    choice, left = np.full((n, 2), EMPTY, np.int16), np.full((n, turns // KEPT), KEPT, np.int16)
    for i in range(n):
        for turn in range(records[i, TURN]):
            in_pile = turn >= records[i, TURN] - records[i, PILE_SIZE]
            pile[i, turn] = records[i, PLAYS + 2 * turn] if in_pile else EMPTY
            left[i, uint32(records[i, PLAYS + 2 * turn + 1])] -= 1
        for slot in range(KEPT):
            legal[i, slot] = records[i, HAND + slot] if records[i, POINTS + slot] >= 0 else EMPTY
        if records[i, STAGE] == THROWING:
            for k in range(throws.shape[1]):
                choice[i, k] = records[i, HAND + throws[actions[i], k]]
        else:
            choice[i, 0] = records[i, HAND + actions[i]]
    return pile, legal, choice, left


@kernel
def _close_gaps(slots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row with its values first and then zeros, and how many values it has."""
    closed, sizes = np.zeros(slots.shape, np.int16), np.empty(len(slots), np.int64)
    for i in range(len(slots)):
        size = 0
        for slot in range(slots.shape[1]):
            closed[i, uint32(size)] = max(slots[i, slot], 0)
            size += slots[i, slot] >= 0
        sizes[i] = size
    return closed, sizes


def _full_lists(slots: np.ndarray, names: Sequence[str] | None = None) -> pl.Series:
    values = pl.Series(slots.ravel()) if names is None else labels(names, slots.ravel())
    return values.reshape(slots.shape).arr.to_list()


def _lists(slots: np.ndarray, names: Sequence[str] | None = None) -> pl.Series:
    """A list a row, without the empty slots. `list.drop_nulls` takes many times as long."""
    closed, sizes = _close_gaps(slots)
    return pl.select(pl.lit(_full_lists(closed, names)).list.head(pl.lit(sizes))).to_series()
