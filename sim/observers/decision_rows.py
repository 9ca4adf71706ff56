"""A row for each decision that a player was asked for."""

from collections.abc import Collection

import nanoarrow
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
from .rows import CARD_NAMES, ROLE_COLUMNS, Columns, Rows, labels

_CARDS = pl.Series(CARD_NAMES, dtype=pl.Enum(CARD_NAMES))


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
                self._add(made.rows, _columns(made, self.setup))
        super().games(outcome)

    def rows(self) -> dict[str, pl.DataFrame]:
        """One game after another is their order already, except in a series."""
        return super().rows() if self.setup.series else {self.name: self.as_played()}


def _columns(made: Decisions, setup: Setup) -> Columns:
    rules, records = setup.rules, made.records
    stage, dealer, count, _, turn, starter = records[:, :HAND].T.astype(np.int8, order="C")
    throwing, role = stage == THROWING, (rules.players - dealer) * (dealer > 0)
    hand = records[:, HAND : HAND + rules.dealt]
    pile, legal, choice, cards_left = _derived(records, made.actions, throw_slots(rules.dealt))
    play, cards, numbers = ~throwing, _card_lists, _number_lists

    def in_play(values: np.ndarray) -> pl.Series:
        return pl.Series(values).set(pl.Series(throwing), None)

    def throws() -> pl.Series:
        slots, dealt = throw_slots(rules.dealt), hand[throwing].astype(np.uint32)
        each = _CARDS[dealt.take(slots.ravel(), axis=1).ravel()].reshape((-1, rules.to_discard))
        return _lists(each.arr.to_list(), np.r_[0, throwing.cumsum() * len(slots)], throwing)

    return {
        "deal": lambda: made.deals,
        "decision": lambda: labels(["discard", "play"], stage - THROWING),
        "turn": lambda: in_play(turn),
        "player": lambda: labels(setup.player_names, made.players),
        "role": lambda: labels(ROLE_COLUMNS[: rules.players], role),
        "hand": lambda: cards(hand),
        "is_dealer": lambda: role == DEALER,
        "own_crib": lambda: (role == DEALER) | (role == rules.sides),
        "dealer": lambda: dealer,
        "scores": lambda: numbers(records[:, SCORES : SCORES + rules.sides]),
        "scores_at_deal": lambda: numbers(made.scores_at_deal),
        "starter": lambda: labels(CARD_NAMES, starter),
        "discards": lambda: cards(records[:, DISCARDS:POINTS], play),
        "count": lambda: in_play(count),
        "pile": lambda: cards(pile, play),
        "plays": lambda: cards(records[:, PLAYS::2], play),
        "played_by": lambda: numbers(records[:, PLAYS + 1 :: 2], play),
        "cards_left": lambda: numbers(cards_left, play),
        "throws": throws,
        "legal": lambda: cards(legal, play),
        "choice": lambda: cards(choice),
        "scores_after_deal": lambda: numbers(made.scores_after_deal),
        "final_scores": lambda: numbers(made.final_scores),
        "won": lambda: made.final_scores[:, 0] == rules.target,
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
def _flatten(slots: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The slots that are not empty, copied into `values`, and where each row's begin and end."""
    offsets, size = np.zeros(len(slots) + 1, np.int64), 0
    for i in range(len(slots)):
        for slot in range(slots.shape[1]):
            values[uint32(size)] = slots[i, slot]
            size += slots[i, slot] >= 0
        offsets[i + 1] = size
    return values[:size], offsets


def _card_lists(slots: np.ndarray, present: np.ndarray | None = None) -> pl.Series:
    cards, offsets = _flatten(slots, np.empty(slots.size, np.uint32))
    return _lists(_CARDS[cards], offsets, present)


def _number_lists(slots: np.ndarray, present: np.ndarray | None = None) -> pl.Series:
    numbers, offsets = _flatten(slots, np.empty(slots.size, np.int16))
    return _lists(pl.Series(numbers), offsets, present)


def _lists(values: pl.Series, offsets: np.ndarray, present: np.ndarray | None) -> pl.Series:
    """A list a row, or null where it is not `present`. Polars cannot make lists from offsets."""
    [frame] = nanoarrow.c_array_stream(values.to_frame())  # polars 1.32 exports no lone Enum.
    flat = frame.child(0)
    buffers = [None if present is None else np.packbits(present, bitorder="little"), offsets]
    kind, rows = nanoarrow.large_list(flat.schema), len(offsets) - 1
    return pl.Series(nanoarrow.c_array_from_buffers(kind, rows, buffers, children=[flat]))
