"""A row for each game, or for each deal, as polars frames."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

import numpy as np
import polars as pl

from ..engine.batches import Observer
from ..engine.deal import DEALER, Deal, Phase
from ..engine.games import Outcome
from ..engine.setup import Setup
from ..game.cards import PACK
from ..kernels.gather import pick
from .tally_names import PHASES

# Clockwise from the dealer.
ROLE_COLUMNS = ("dealer", "pone", "pone2", "pone3")
CARD_NAMES = [str(card) for card in PACK]

# What builds each column, so that only those which are wanted need be.
Columns = dict[str, Callable[[], np.ndarray | pl.Series]]


def labels(names: Sequence[str], indices: np.ndarray) -> pl.Series:
    """Named values, null where the index is negative. `[slot, game]` becomes an array a row."""
    flat, choices = indices.T.astype(np.uint32, order="C").ravel(), list[str | None](names)
    if indices.min(initial=0) < 0:  # A null slows the look-up.
        np.minimum(flat, len(names), out=flat)
        choices.append(None)
    named = pl.Series(choices, dtype=pl.Enum(names))[flat]
    return named.reshape((-1, *indices.T.shape[1:])) if indices.ndim > 1 else named


class Rows(Observer):
    """Builds every column, or just those that are `wanted` beside the game's keys."""

    name: str

    def __init__(
        self, setup: Setup, first: int, count: int, wanted: Collection[str] | None = None
    ) -> None:
        super().__init__(setup, first, count)
        self._frames: list[pl.DataFrame] = []
        self._leg, self._wanted = 0, wanted
        self.offered: list[str] = []  # the names of all the columns that it could build

    def _keys(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        game = self.first + rows.astype(np.int64)
        leg = {"leg": np.full(len(rows), self._leg, np.int16)} if self.setup.series else {}
        return {"game": game, **leg, "group": game // self.setup.group}

    def _add(self, rows: np.ndarray, columns: Columns) -> None:
        keys, wanted = self._keys(rows), columns if self._wanted is None else self._wanted
        built = {name: build() for name, build in columns.items() if name in wanted}
        self._frames.append(pl.DataFrame(keys | built))
        self.offered = [*keys, *columns]

    def games(self, outcome: Outcome) -> None:
        self._leg += 1

    def as_played(self) -> pl.DataFrame:
        """The rows leg by leg and deal by deal, each across all the games."""
        return pl.concat(self._frames)

    def rows(self) -> dict[str, pl.DataFrame]:
        # Legs and deals were added in order, so a stable sort by game orders them all.
        return {self.name: self.as_played().sort("game", maintain_order=True)}


class GameRows(Rows):
    """Roles are those of the first deal."""

    name = "games"

    def games(self, outcome: Outcome) -> None:
        rows, names = np.flatnonzero(outcome.phase >= 0), self.setup.side_names
        columns: Columns = {
            "winner": lambda: labels(names, outcome.scores.argmax(axis=0)[rows]),
            "won_in": lambda: labels(PHASES, outcome.phase[rows]),
            "deals": lambda: outcome.deals[rows],
        }
        for role, side in zip(ROLE_COLUMNS, outcome.sides, strict=False):
            columns[role] = lambda side=side: labels(names, side[rows])
            columns[f"{role}_score"] = lambda side=side: pick(outcome.scores, side)[rows]
        self._add(rows, columns)
        super().games(outcome)


def _points(deal: Deal, position: int, phase: Phase | None) -> pl.Series:
    """What a position pegged until the game was won: in a phase, or with None by muggins."""
    points, reached = np.zeros(len(deal), np.int16), np.full(len(deal), phase is None)
    for moment, claim in enumerate(deal.claims):
        if (None if claim.muggins else claim.phase) == phase:
            in_time = deal.in_time(moment)
            scored = in_time & (claim.position == position)
            points += scored * claim.points
            # Once the play has begun, even a player with no card laid has pegged nothing.
            reached |= in_time if phase == Phase.PEGGING else scored
    return pl.Series(points) if reached.all() else pl.Series(points).set(pl.Series(~reached), None)


def _while_playing(deal: Deal, by_turn: np.ndarray) -> np.ndarray:
    """With -1 for the turns after the game was won."""
    return np.where(deal.turns_in_time(), by_turn, -1)


class DealRows(Rows):
    """What comes after the winning point is null: cards not played, and hands not shown."""

    name = "deals"

    def deal(self, deal: Deal) -> None:
        rules, roles = deal.rules, ROLE_COLUMNS[: deal.rules.players]
        cards, points = partial(labels, CARD_NAMES), partial(_points, deal)
        columns: Columns = {"deal": partial(np.full, len(deal), deal.number, np.int32)}
        for at, role in enumerate(roles):
            columns |= {
                role: partial(labels, self.setup.player_names, deal.players[at]),
                f"{role}_start": deal.scores_at_deal[at % rules.sides].view,
                f"{role}_dealt": partial(cards, deal.hands[at]),
                f"{role}_throw": partial(cards, deal.discards[at]),
                f"{role}_pegging": partial(points, at, Phase.PEGGING),
                f"{role}_hand": partial(points, at, Phase.HAND),
                **({f"{role}_muggins": partial(points, at, None)} if rules.muggins else {}),
                f"{role}_end": deal.scores[at % rules.sides].view,
            }
        columns |= {
            "starter": partial(cards, deal.starter),
            "crib_cards": partial(cards, deal.crib),
            "heels": partial(points, DEALER, Phase.HEELS),
            "crib": partial(points, DEALER, Phase.CRIB),
            "plays": lambda: cards(_while_playing(deal, deal.plays)),
            "played_by": lambda: labels(roles, _while_playing(deal, deal.played_by)),
        }
        self._add(deal.rows, columns)
