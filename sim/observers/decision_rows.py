"""A row for each decision that a player was asked for, worked out from the finished deal."""

import numpy as np
import polars as pl

from ..engine.deal import DEALER, PLAYING, Deal, Phase
from ..engine.games import Outcome
from ..engine.setup import Setup
from ..game.cards import EMPTY, PACK
from ..game.rules import KEPT
from ..kernels.discarding import throw_slots
from .rows import CARD_NAMES, ROLE_COLUMNS, Rows, labels

_VALUES = np.array([card.value for card in PACK], np.int8)
_OF_CARDS = ("hand", "discards", "pile", "plays", "legal", "choice")
_COLUMNS = (
    *("deal", "decision", "turn", "player", "role", "hand", "is_dealer", "own_crib", "dealer"),
    *("scores", "scores_at_deal", "starter", "discards", "count", "pile", "plays", "played_by"),
    *("cards_left", "throws", "legal", "choice", "scores_after_deal", "final_scores", "won"),
)

# Each has the decision for its last axis.
Arrays = dict[str, np.ndarray]


def _at(by_position: np.ndarray, position: np.ndarray) -> np.ndarray:
    """From `[position, slot, game]`, each game's `[slot, game]`."""
    return by_position[position, :, np.arange(len(position))].T


def _own_first(values: np.ndarray, position: np.ndarray) -> np.ndarray:
    """Values by position or by side, clockwise from one's own."""
    places = (position + np.arange(len(values))[:, None]) % len(values)
    return np.take_along_axis(values, places, axis=0)


def _shared(deal: Deal, position: np.ndarray, scores: np.ndarray) -> Arrays:
    players = _own_first(deal.players, position)
    return {
        "row": deal.rows,
        "deal": np.full(len(deal), deal.number, np.int32),
        "role": position,
        "player": players[0],
        "sides": players[: len(scores)] % len(scores),
        "scores": _own_first(scores, position),
        "scores_at_deal": _own_first(deal.scores_at_deal, position),
        "scores_after_deal": _own_first(deal.scores, position),
    }


def _throws(deal: Deal) -> list[Arrays]:
    return [
        _shared(deal, deal.everywhere(at), deal.scores_at_deal)
        | {"hand": deal.hands[at], "choice": deal.discards[at]}
        for at in range(deal.rules.players)
    ]


def _turns(deal: Deal) -> list[Arrays]:
    """Go through the claims again. Nobody is asked for a card once the game is won."""
    rules, turns = deal.rules, []
    scores, held = deal.scores_at_deal.copy(), deal.kept.copy()
    count, leads = np.zeros((2, len(deal)), np.int8)  # `leads` is the turn that began the pile.
    slots, sides = np.arange(len(deal.plays))[:, None], np.arange(rules.sides)[:, None]
    for moment, claim in enumerate(deal.claims):
        if claim.phase == Phase.PEGGING and not claim.muggins:
            turn = len(turns)
            card, mover = deal.plays[turn], deal.played_by[turn]
            # A count ends only when no card fits, so the next card is one that did not.
            anew = count + _VALUES[card] > 31
            count, leads = np.where(anew, np.int8(0), count), np.where(anew, turn, leads)
            hand, laid = _at(held, mover), slots < turn
            seen = _shared(deal, mover, scores) | {
                "turn": np.full(len(deal), turn, np.int8),
                "hand": hand,
                "starter": deal.starter,
                "discards": _at(deal.discards, mover),
                "count": count,
                "pile": np.where(laid & (slots >= leads), deal.plays, EMPTY),
                "plays": np.where(laid, deal.plays, EMPTY),
                "played_by": np.where(laid, (deal.played_by - mover) % rules.players, EMPTY),
                "cards_left": _own_first(KEPT - (held < 0).sum(axis=1, dtype=np.int8), mover),
                "legal": np.where(count + _VALUES[hand] <= 31, hand, EMPTY),
                "choice": card[None],
            }
            asked = (deal.won_at == PLAYING) | (deal.won_at >= moment)
            turns.append({name: values[..., asked] for name, values in seen.items()})
            held[held == card], count = EMPTY, count + _VALUES[card]
        scores += (claim.position % rules.sides == sides) * claim.points
    return turns


def _numbers(values: np.ndarray) -> pl.Series:
    """A list a row, without the empty slots."""
    flat = pl.Series(values.T.ravel().astype(np.int16))
    flat = flat.scatter(np.flatnonzero(values.T.ravel() < 0), None)
    return flat.reshape((-1, len(values))).arr.to_list().list.drop_nulls()


class DecisionRows(Rows):
    """The columns of the view have the names and the meanings of the plain view's fields."""

    name = "decisions"

    def __init__(self, setup: Setup, first: int, count: int) -> None:
        super().__init__(setup, first, count)
        self._made: dict[str, list[Arrays]] = {"discard": [], "play": []}

    def deal(self, deal: Deal) -> None:
        self._made["discard"] += _throws(deal)
        self._made["play"] += _turns(deal)

    def games(self, outcome: Outcome) -> None:
        frames = [self._frame(decision, outcome) for decision in self._made]
        both = pl.concat(frames, how="diagonal").sort("deal", maintain_order=True)
        self._frames.append(both.select(pl.exclude(_COLUMNS), *_COLUMNS))
        self._made = {decision: [] for decision in self._made}
        super().games(outcome)

    def _frame(self, decision: str, outcome: Outcome) -> pl.DataFrame:
        rules, made = self.setup.rules, self._made[decision]
        arrays = {name: np.concatenate([one[name] for one in made], axis=-1) for name in made[0]}
        rows, role = arrays.pop("row"), arrays.pop("role")
        arrays["final_scores"] = outcome.scores[arrays.pop("sides"), rows]
        columns = {
            "decision": labels(list(self._made), np.full(len(rows), int(decision == "play"))),
            "player": labels(self.setup.player_names, arrays.pop("player")),
            "role": labels(ROLE_COLUMNS[: rules.players], role),
            "is_dealer": role == DEALER,
            "own_crib": role % rules.sides == DEALER,
            "dealer": -role % rules.players,
            "won": arrays["final_scores"][0] == rules.target,
        }
        if decision == "discard":
            throws = labels(CARD_NAMES, arrays["hand"][throw_slots(rules.dealt).T])
            columns["throws"] = throws.cast(pl.List(pl.List(pl.Enum(CARD_NAMES))))
        else:
            columns["starter"] = labels(CARD_NAMES, arrays.pop("starter"))
        for name, values in arrays.items():
            if name in _OF_CARDS:
                columns[name] = labels(CARD_NAMES, values).arr.to_list().list.drop_nulls()
            else:
                columns[name] = _numbers(values) if values.ndim > 1 else values
        return pl.DataFrame(self._keys(rows) | columns)
