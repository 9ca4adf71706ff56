"""Putting decisions to strategies, and refusing any answer that is not a legal choice."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..kernels.discarding import bad_throws
from ..kernels.gather import merge, pick
from ..kernels.pegging import first_legal
from .deal import PLAYING, Deal
from .faults import Fault, brief, plugin_error
from .folders import own_folder
from .strategy import Adapter, BatchStrategy, Decision, decider, is_built_in
from .time_limits import strategy_call
from .views import BatchView, DiscardView, PlayView


def consult(strategy: BatchStrategy, decision: Decision, view: BatchView) -> np.ndarray:
    """A strategy's slots, checked for shape and type but not yet for legality."""
    view._owner = id(strategy)
    # An adapter keeps the moment, and marks its calls of the user's functions, for itself.
    if not (trusted := isinstance(strategy, Adapter) or is_built_in(strategy)):
        view._keep_moment()
    try:
        with own_folder(strategy), strategy_call(trusted=trusted):
            answer = getattr(strategy, decision)(view)
        view._remember()
    except Fault:
        raise
    except BaseException as error:
        raise Fault.raised(error) from error
    shape = (len(view), view.rules.to_discard) if decision == "discard" else (len(view),)
    return _as_slots(answer, shape)


def _as_slots(answer: Any, shape: tuple[int, ...]) -> np.ndarray:
    try:
        slots = np.asarray(answer)
    except (ValueError, TypeError, RuntimeError):
        slots = np.asarray(None)
    if slots.shape != shape or slots.dtype.kind not in "iu":
        got = f"{slots.dtype} shaped {slots.shape}" if slots.ndim else brief(answer)
        raise Fault(f"returned {got}, where whole-number slots shaped {shape} are needed")
    # Clipped first, because narrowing would wrap slot 256 round to a legal 0.
    return slots if slots.dtype == np.int8 else slots.astype(np.int64).clip(-1, 127).astype(np.int8)


def _game_last(slots: np.ndarray) -> np.ndarray:
    """With the game last, and laid out so that one compiled kernel takes any answer."""
    return slots.T if slots.T.flags.carray else slots.T.copy()


def ask_for_throw(deal: Deal, strategy: BatchStrategy, position: np.ndarray) -> np.ndarray:
    """The slots, `[card, game]`, that the player at `position` throws."""
    view, strategy = (
        DiscardView(deal, position, deal.won_at == PLAYING),
        decider(strategy, "discard"),
    )
    try:
        slots = _game_last(consult(strategy, "discard", view))
        if (bad := bad_throws(slots, deal.rules.dealt)).any():
            row = int(bad.argmax())
            raise Fault(
                f"returned the slots {slots[:, row].tolist()}, where {view.to_discard} "
                f"different slots from 0 to {deal.rules.dealt - 1} are needed",
                row,
            )
    except Fault as fault:
        raise plugin_error(fault, strategy, "discard", view) from fault.__cause__
    return slots


def ask_for_card(
    deal: Deal, strategies: Sequence[BatchStrategy], mover: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The slot that each mover plays, and what it pegs."""
    asked = _turns(deal, strategies, mover)
    if deal.turn == len(deal.plays) - 1:  # The last card is forced, and only a plugin need see it.
        asked = [(strategy, active) for strategy, active in asked if not is_built_in(strategy)]
    if len(asked) == 1 and asked[0][1].all():
        slots = _card(deal, mover, *asked[0])
    else:
        slots = first_legal(deal.offers)
        for strategy, active in asked:
            merge(slots, _card(deal, mover, strategy, active), active)
    points = pick(deal.offers, slots)
    if points.min() < 0:
        row = int(np.argmax(points < 0))
        strategy, active = next(turn for turn in asked if turn[1][row])
        legal = np.flatnonzero(deal.offers[:, row] >= 0).tolist()
        fault = Fault(f"returned slot {slots[row]}, which is not legal: those are {legal}", row)
        raise plugin_error(fault, strategy, "play", PlayView(deal, mover, active))
    return slots, points


def _card(deal: Deal, mover: np.ndarray, strategy: BatchStrategy, active: np.ndarray) -> np.ndarray:
    view = PlayView(deal, mover, active)
    try:
        return _game_last(consult(strategy, "play", view))
    except Fault as fault:
        raise plugin_error(fault, strategy, "play", view) from fault.__cause__


def _turns(
    deal: Deal, strategies: Sequence[BatchStrategy], mover: np.ndarray
) -> list[tuple[BatchStrategy, np.ndarray]]:
    """Each strategy with the games it must move in: one call serves all the seats it has."""
    playing = deal.won_at == PLAYING
    peggers = [decider(strategy, "play") for strategy in strategies]
    turns = {id(peggers[0]): (peggers[0], playing)}
    if any(pegger is not peggers[0] for pegger in peggers):
        turns, moving = {}, pick(deal.players, mover)
        for player, pegger in enumerate(peggers):
            active = (moving == player) & playing
            turns[id(pegger)] = (
                pegger,
                active | turns[id(pegger)][1] if id(pegger) in turns else active,
            )
    return [(pegger, active) for pegger, active in turns.values() if active.any()]
