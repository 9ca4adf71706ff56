"""A row for each game, or for each deal, as polars frames."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from ..engine.batches import Observer
from ..engine.deal import DEALER, PLAYING, Deal, Phase
from ..engine.games import Outcome
from ..engine.setup import Setup
from ..game.cards import PACK
from ..kernels.gather import pick
from .tally_names import PHASES

# Clockwise from the dealer.
ROLE_COLUMNS = ("dealer", "pone", "pone2", "pone3")
CARD_NAMES = [str(card) for card in PACK]


def labels(names: Sequence[str], indices: np.ndarray) -> pl.Series:
    """Named values, null where the index is negative. `[slot, game]` becomes an array a row."""
    choices = pl.Series([*names, None], dtype=pl.Enum(names))
    flat = indices.T.ravel()
    named = choices.gather(np.where(flat < 0, len(names), flat).astype(np.uint32))
    return named.reshape((-1, *indices.T.shape[1:])) if indices.ndim > 1 else named


class Rows(Observer):
    name: str

    def __init__(self, setup: Setup, first: int, count: int) -> None:
        super().__init__(setup, first, count)
        self._frames: list[pl.DataFrame] = []
        self._leg = 0

    def _keys(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        game = self.first + rows.astype(np.int64)
        leg = {"leg": np.full(len(rows), self._leg, np.int16)} if self.setup.series else {}
        return {"game": game, **leg, "group": game // self.setup.group}

    def games(self, outcome: Outcome) -> None:
        self._leg += 1

    def rows(self) -> dict[str, pl.DataFrame]:
        # Legs and deals were added in order, so a stable sort by game orders them all.
        return {self.name: pl.concat(self._frames).sort("game", maintain_order=True)}


class GameRows(Rows):
    """Roles are those of the first deal."""

    name = "games"

    def games(self, outcome: Outcome) -> None:
        rows, names = np.flatnonzero(outcome.phase >= 0), self.setup.side_names
        columns = {
            "winner": labels(names, outcome.scores.argmax(axis=0)[rows]),
            "won_in": labels(PHASES, outcome.phase[rows]),
            "deals": outcome.deals[rows],
        }
        for role, side in zip(ROLE_COLUMNS, outcome.sides, strict=False):
            columns[role] = labels(names, side[rows])
            columns[f"{role}_score"] = pick(outcome.scores, side)[rows]
        self._frames.append(pl.DataFrame(self._keys(rows) | columns))
        super().games(outcome)


class DealRows(Rows):
    """What comes after the winning point is null: cards not played, and hands not shown."""

    name = "deals"

    def deal(self, deal: Deal) -> None:
        rules, roles = deal.rules, ROLE_COLUMNS[: deal.rules.players]
        last = np.where(deal.won_at == PLAYING, len(deal.claims), deal.won_at)
        points, reached = np.zeros((2, len(Phase) + 1, *deal.players.shape), np.int16)
        played = []
        for moment, claim in enumerate(deal.claims):
            in_time = last >= moment
            scorer = (claim.position == np.arange(rules.players)[:, None]) & in_time
            points[-1 if claim.muggins else claim.phase] += scorer * claim.points
            if claim.phase == Phase.PEGGING and not claim.muggins:
                played.append(in_time)
                reached[claim.phase] |= in_time
            elif not claim.muggins:
                reached[claim.phase] |= scorer

        def scored(phase: Phase, position: int) -> pl.Series:
            unreached = np.flatnonzero(reached[phase, position] == 0)
            return pl.Series(points[phase, position]).scatter(unreached, None)

        columns = {"deal": np.full(len(deal), deal.number, np.int32)}
        for at, role in enumerate(roles):
            columns |= {
                role: labels(self.setup.player_names, deal.players[at]),
                f"{role}_start": deal.scores_at_deal[at % rules.sides],
                f"{role}_dealt": labels(CARD_NAMES, deal.hands[at]),
                f"{role}_throw": labels(CARD_NAMES, deal.discards[at]),
                f"{role}_pegging": scored(Phase.PEGGING, at),
                f"{role}_hand": scored(Phase.HAND, at),
                **({f"{role}_muggins": points[-1, at]} if rules.muggins else {}),
                f"{role}_end": deal.scores[at % rules.sides],
            }
        columns |= {
            "starter": labels(CARD_NAMES, deal.starter),
            "crib_cards": labels(CARD_NAMES, deal.crib),
            "heels": scored(Phase.HEELS, DEALER),
            "crib": scored(Phase.CRIB, DEALER),
            "plays": labels(CARD_NAMES, np.where(played, deal.plays, -1)),
            "played_by": labels(roles, np.where(played, deal.played_by, -1)),
        }
        self._frames.append(pl.DataFrame(self._keys(deal.rows) | columns))
