"""Playing a finished deal again, with other choices and the same random numbers."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ..kernels.dealing import sort_cards
from ..kernels.gather import pick, pick_hand, place_of, take
from .asking import Strategies, ask, send
from .deal import Batch, Deal
from .games import deal_steps
from .script import hand_places, scripted_card, scripted_throw
from .strategy import is_pure
from .turns import Turn

Memories = dict[int | str, Any]

# No game's pack has a key with any of the bits from here up.
_PACK_SHIFT = np.uint64(60)


def deal_again(
    deal: Deal,
    games: np.ndarray,
    scores: np.ndarray | None = None,
    memories: Memories | None = None,
) -> Deal:
    """Some games of a deal, in rising order and yet to be played; by default at the same scores."""
    batch = replace(deal.batch, memories={} if memories is None else memories)
    start = take(deal.scores_at_deal, games) if scores is None else scores
    return Deal(deal.setup, batch, deal.number, deal.rows[games], take(deal.players, games), start)


def deal_other_packs(deal: Deal, games: np.ndarray, packs: range) -> Deal:
    """Some games of a deal, yet to be played, from each of some packs. Pack 0 is the real one."""
    copies, numbers = np.tile(games, len(packs)), np.array(packs, np.uint64) << _PACK_SHIFT
    keys = (deal.of_batch(deal.batch.packs)[games] | numbers[:, None]).ravel()
    players, scores = take(deal.players, copies), take(deal.scores_at_deal, copies)
    batch = Batch(deal.games[copies], keys, players, players[0], scores)
    return Deal(deal.setup, batch, deal.number, np.arange(len(copies)), players, scores)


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
    pure = all(is_pure(one, turn.decision, turn.deal.rules) for one in strategies)
    return ask(turn, strategies, needed & turn.playing if pure else None)


def _within_script(turn: Turn, slots: np.ndarray) -> np.ndarray:
    """What comes of choosing some slots, where a starting point lays down part of the deal."""
    deal, rules = turn.deal, turn.deal.rules
    if not (script := deal.script):
        return slots
    if turn.thrower is None:
        return scripted_card(deal.in_hand, script.plays[deal.turn], slots)
    throws = []
    for position, hand in enumerate(deal.hands):
        own, wanted = (
            hand_places(position, rules.players, rules.dealt),
            [pick(hand, k) for k in slots],
        )
        throws.append(scripted_throw(script.cards[own], script.fates[own], np.array(wanted)))
    return pick_hand(np.array(throws), turn.position)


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
            yield turn, real, _within_script(turn, _ask(turn, strategies, asked(turn)))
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


def throw_in_other_deals(
    deal: Deal,
    games: np.ndarray,
    player: int,
    thrown: np.ndarray,
    strategies: Strategies,
    times: int,
) -> Deal:
    """Play some games several `times` each, with one player's hand and `thrown[card, game]` fixed.

    The cards that this player cannot see are dealt afresh, the same way whatever it throws.
    """
    again, copies = deal_other_packs(deal, games, range(1, times + 1)), np.tile(games, times)
    turn, position = next(steps := deal_steps(again)), place_of(again.players, player)
    hand = pick_hand(deal.hands.take(copies, axis=-1), position)
    # Exchanging two cards throughout a shuffled pack leaves it well shuffled.
    for slot, card in enumerate(hand):
        dealt = pick(again.hands[:, slot], position)
        for cards in again.hands, again.crib_extra, again.starter:
            cards ^= ((cards == card) | (cards == dealt)) * (card ^ dealt)
    for cards in again.hands:
        sort_cards(cards)
    slots = (hand < np.tile(thrown, times)[:, None]).sum(axis=1, dtype=np.int8)
    with suppress(StopIteration):
        while True:
            answer = slots if turn.thrower == player else ask(turn, strategies)
            turn = send(steps, turn, answer, strategies)
    return again
