"""Asking strategies for their choices, and checking their answers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..kernels.gather import merge
from ..kernels.pegging import first_legal
from .faults import Fault, brief, plugin_error
from .folders import own_folder
from .scopes import interrupt_safe
from .strategy import Adapter, BatchStrategy, Decision, decider, is_built_in, source_of
from .time_limits import strategy_call
from .turns import IllegalChoice, Steps, T, Turn
from .views import BatchView

Strategies = Sequence[BatchStrategy]


def drive(steps: Steps[T], strategies: Strategies) -> T:
    """Let the strategies, one for each player, answer every turn."""
    try:
        turn = next(steps)
        while True:
            turn = send(steps, turn, ask(turn, strategies), strategies)
    except StopIteration as end:
        return end.value


def send(steps: Steps[Any], turn: Turn, slots: np.ndarray, strategies: Strategies) -> Turn:
    """Answer a turn and get the next. An illegal choice is reported as its strategy's failure."""
    try:
        return steps.send(slots)
    except IllegalChoice as fault:
        strategy = decider(strategies[turn.players.item(fault.row or 0)], turn.decision)
        raise plugin_error(fault, strategy, turn.decision, turn.view()) from None


def ask(turn: Turn, strategies: Strategies, games: np.ndarray | None = None) -> np.ndarray:
    """The slots that the strategies choose, in all the games or in those of the mask `games`.

    The other games get any legal slots.
    """
    if turn.thrower is None:
        return _cards(turn, strategies, turn.playing if games is None else games)
    strategy = decider(strategies[turn.thrower], "discard")
    if games is None or games.all():
        return _answer(turn, strategy, turn.playing)
    deal, rows = turn.deal, np.flatnonzero(games)
    slots = np.arange(deal.rules.to_discard, dtype=np.int8)[:, None].repeat(len(deal), axis=1)
    if len(rows):  # Strategies are promised that every row of a throw is active.
        some = Turn(deal.only(rows), turn.position[rows], turn.thrower)
        slots[:, rows] = _answer(some, strategy, some.playing)
    return slots


def _cards(turn: Turn, strategies: Strategies, games: np.ndarray) -> np.ndarray:
    deal, asked = turn.deal, _peggers(turn, strategies, games)
    if deal.turn == len(deal.plays) - 1:  # The last card is forced, and only a plugin need see it.
        asked = [(strategy, active) for strategy, active in asked if not is_built_in(strategy)]
    if len(asked) == 1 and asked[0][1].all():
        return _answer(turn, *asked[0])
    slots = first_legal(deal.offers)
    for strategy, active in asked:
        merge(slots, _answer(turn, strategy, active), active)
    return slots


def _peggers(
    turn: Turn, strategies: Strategies, games: np.ndarray
) -> list[tuple[BatchStrategy, np.ndarray]]:
    """Each strategy with the games it must move in: one call serves all the seats it has."""
    peggers = [decider(strategy, "play") for strategy in strategies]
    asked = {id(peggers[0]): (peggers[0], games)}
    if any(pegger is not peggers[0] for pegger in peggers):
        asked, moving = {}, turn.players
        for player, pegger in enumerate(peggers):
            active = (moving == player) & games
            if id(pegger) in asked:
                active |= asked[id(pegger)][1]
            asked[id(pegger)] = pegger, active
    return [(pegger, active) for pegger, active in asked.values() if np.count_nonzero(active)]


def _answer(turn: Turn, strategy: BatchStrategy, active: np.ndarray) -> np.ndarray:
    """A strategy's slots, contiguous and with the game last, as the kernels expect them."""
    view = turn.view(active)
    try:
        slots = consult(strategy, turn.decision, view).T
    except Fault as fault:
        raise plugin_error(fault, strategy, turn.decision, view) from fault.__cause__
    return slots if slots.flags.carray else slots.copy()


def consult(strategy: BatchStrategy, decision: Decision, view: BatchView) -> np.ndarray:
    """A strategy's slots, checked for shape and type but not yet for legality."""
    if strategy.choices_only and not (has_choice := view._has_choice()).all():
        return _consult_in(np.flatnonzero(has_choice), strategy, decision, view)
    view._owner = id(source_of(strategy))
    # An adapter copies the deal, and times its calls of the user's functions, for itself.
    if not (trusted := isinstance(strategy, Adapter) or is_built_in(strategy)):
        view._freeze()
    try:
        with interrupt_safe(), own_folder(strategy), strategy_call(trusted=trusted):
            answer = getattr(strategy, decision)(view)
        view._remember()
    except Fault:
        raise
    except BaseException as error:
        raise Fault.raised(error) from error
    shape = (len(view), view.rules.to_discard) if decision == "discard" else (len(view),)
    return _as_slots(answer, shape)


def _consult_in(
    rows: np.ndarray, strategy: BatchStrategy, decision: Decision, view: BatchView
) -> np.ndarray:
    """The strategy's slots in some rows, and the first legal choice in the others."""
    slots = view._first_choices()
    try:
        if len(rows):
            slots[rows] = consult(strategy, decision, view._only(rows))
    except Fault as fault:
        fault.row = None if fault.row is None else int(rows[fault.row])
        raise
    return slots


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
