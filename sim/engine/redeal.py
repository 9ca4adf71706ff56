"""Playing a finished deal again, on the same cards and with the same random numbers."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ..kernels.gather import pick_hand, take
from .asking import Strategies, ask, send
from .deal import Deal
from .games import deal_steps
from .script import scripted_card
from .strategy import is_built_in
from .turns import Turn

Memories = dict[int | str, Any]


def deal_again(
    deal: Deal,
    games: np.ndarray,
    scores: np.ndarray | None = None,
    memories: Memories | None = None,
) -> Deal:
    """Some games of a deal, in rising order and yet to be played; by default at the same scores."""
    batch = replace(deal.batch, memories={} if memories is None else memories)
    scores = take(deal.scores_at_deal, games) if scores is None else scores
    return Deal(deal.setup, batch, deal.number, deal.rows[games], take(deal.players, games), scores)


def step_of(turn: Turn) -> int:
    """A deal's steps are the players' throws, in the order of the setup, and then the cards."""
    return turn.deal.rules.players + turn.deal.turn if turn.thrower is None else turn.thrower


def _real_slots(turn: Turn, deal: Deal, games: np.ndarray) -> np.ndarray:
    again = turn.deal
    if turn.thrower is None:
        return scripted_card(again.in_hand, deal.plays[again.turn].take(games), again.count)
    thrown = pick_hand(deal.discards.take(games, axis=-1), turn.position)
    return (pick_hand(again.hands, turn.position) < thrown[:, None]).sum(axis=1, dtype=np.int8)


def _ask(turn: Turn, strategies: Strategies, needed: np.ndarray) -> np.ndarray:
    """A plugin is asked even where its answer is not needed, since it may remember what it saw."""
    return ask(
        turn, strategies, needed & turn.playing if all(map(is_built_in, strategies)) else None
    )


def second_opinions(
    deal: Deal, strategies: Strategies, asked: Callable[[Turn], np.ndarray], memories: Memories
) -> Iterator[tuple[Turn, np.ndarray, np.ndarray]]:
    """Go through a deal as it was played. Yield each turn, the real slots and the strategies' own.

    Theirs are valid in the games that `asked` gives for the turn.
    """
    games = np.arange(len(deal))
    turn = next(steps := deal_steps(deal_again(deal, games, memories=memories)))
    with suppress(StopIteration):
        while True:
            real = _real_slots(turn, deal, games)
            yield turn, real, _ask(turn, strategies, asked(turn))
            turn = send(steps, turn, real, strategies)


def play_again(
    deal: Deal,
    games: np.ndarray,
    strategies: Strategies,
    asked: Callable[[Turn], np.ndarray],
    memories: Memories,
) -> Deal:
    """Play some games again: the strategies choose where `asked` says, and the rest is as it was.

    In a game where a choice has changed, they must be asked for every card that follows.
    """
    turn = next(steps := deal_steps(again := deal_again(deal, games, memories=memories)))
    with suppress(StopIteration):
        while True:
            theirs = asked(turn)
            slots = _ask(turn, strategies, theirs)
            if not theirs.all():
                slots = np.where(theirs, slots, _real_slots(turn, deal, games))
            turn = send(steps, turn, slots, strategies)
    return again
