"""Adding the worth of each choice to the records of games that are being replayed."""

import math
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

import numpy as np

from ...engine.records import Record
from ...engine.setup import LEG_SHIFT
from ...engine.strategy import BatchStrategy, Decision, decider
from ...engine.views import PlayView

# The worths by a game's key, the deal, and the turn in the play or the position that throws.
_noted: ContextVar[dict[tuple[int, int, str, int], dict[str, Any]] | None]
_noted = ContextVar("worths", default=None)


def is_wanted(strategy: BatchStrategy, decision: Decision, view: Any) -> bool:
    """Only a seat's own worths are wanted, and not those of a strategy that it asks."""
    if _noted.get() is None:
        return False
    player = view._deal.setup.players[view._players[view.active.argmax()]]
    return decider(player.strategy(), decision) is strategy


def note(view: Any, rows: np.ndarray, found: list[dict[int, tuple[Any, Any]]]) -> None:
    noted, deal = _noted.get(), view._deal
    assert noted is not None
    for row, worths in zip(rows, found, strict=True):
        in_play = isinstance(view, PlayView)
        moment = ("plays", deal.turn) if in_play else ("discards", int(view._position[row]))
        ranked = sorted(worths.values(), key=lambda one: one[1], reverse=True)
        noted[int(view.game[row]), deal.number, *moment] = {str(c): _plain(w) for c, w in ranked}


def _plain(worth: Any) -> Any:
    """JSON has no infinity."""
    if isinstance(worth, tuple):
        return list(map(_plain, worth))
    return float(worth) if math.isfinite(worth) else str(float(worth))


def with_worths(play: Callable[[], list[Record]]) -> list[Record]:
    """Play games, and give each deal `worths`: beside its `discards` and `plays`, what each choice
    was worth, or None where there was no choice or no worth function."""
    token = _noted.set(noted := {})
    try:
        records = play()
    finally:
        _noted.reset(token)
    for record in records:
        game, seats = record["game"] + (record.get("leg", 0) << LEG_SHIFT), len(record["players"])
        for number, deal in enumerate(record["deals"]):
            moments = {
                "discards": [(seat - deal["dealer"]) % seats for seat in range(seats)],
                "plays": range(len(deal["plays"])),
            }
            deal["worths"] = {
                what: [noted.get((game, number, what, k)) for k in some]
                for what, some in moments.items()
            }
    return records
