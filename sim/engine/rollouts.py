"""Playing a deal out from starting points, each choice on the same deals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..game.cards import PACK
from ..game.starting_points import Choice, StartingPoint
from ..kernels.gather import take
from .deal import PLAYING, Deal, Phase
from .games import play_deal
from .hidden_cards import AT_ONCE, HiddenCards, Points, fix_throws, past_throwing, scripted_deal
from .script import KEEP, THROW, Script
from .setup import Setup


class Rollout(NamedTuple):
    """How the deal ended after each choice at one point. The deals are independent samples."""

    choices: list[Choice]
    preferred: int  # the choice that the chooser's own strategy makes most often
    scores: np.ndarray  # [choice, side, deal], the dealer's side first
    pegged: np.ndarray  # [choice, position, deal]: from the point on, until the game is won
    points: np.ndarray  # [choice, phase, position, deal]: in the whole deal, even past the target
    departures: np.ndarray  # [deal]: known choices that the strategies would not have made


def play_out(
    setup: Setup,
    points: Sequence[StartingPoint],
    deals: int,
    attempts: int | Sequence[int],
    first_packs: Sequence[int] | None = None,
    choices: Sequence[list[Choice]] | None = None,
) -> list[Rollout]:
    """Roll out each point's `choices`, or else all. The setup's players sit by position.

    All points draw from the same shuffles, unless `first_packs` says where each one's begin.
    """
    for point in points:
        point.check(setup.rules)
    if not points:
        return []
    rules, arrays = setup.rules, Points(points, setup.rules)
    which, numbers = np.divmod(np.arange(len(points) * deals), deals)
    keys = (numbers + (np.take(first_packs, which) if first_packs else 0)).astype(np.uint64)
    seats = np.arange(rules.players, dtype=np.int8)[:, None].repeat(len(which), axis=1)
    hidden = HiddenCards(setup, arrays, which, keys, seats, attempts)

    strategies = [player.strategy() for player in setup.players]

    def dealt(script: Script, rows: np.ndarray) -> Deal:
        scores = arrays.scores_at_deal(which[rows], script)
        return scripted_deal(setup, script, keys[rows], take(seats, rows), scores)

    # The others' throws are the same after every choice, so they are made once.
    throws = np.empty((rules.players, rules.to_discard, len(which)), np.int8)
    for rows in _batches(len(which)):
        part = hidden.script.take(rows)
        fix_throws(deal := dealt(part, rows), strategies, range(rules.players))
        hidden.script.fates[:, rows], throws[..., rows] = part.fates, deal.wanted_throws

    choices = choices or [point.choices(rules) for point in points]
    sizes = [len(some) for some in choices]
    rows = np.arange(len(which)).reshape(-1, deals).repeat(sizes, axis=0).ravel()
    script, firsts = hidden.script.take(rows), np.cumsum([0, *sizes])
    for point, some, first in zip(points, choices, firsts, strict=False):
        for block, choice in enumerate(some, first):
            _choose(script, slice(block * deals, (block + 1) * deals), point, choice, arrays)

    parts = []
    for some in _batches(len(rows)):
        play_deal(deal := dealt(script.take(some), rows[some]), past_throwing(strategies))
        pegged = _pegged_since(deal, arrays.turns[which[rows[some]]])
        parts.append((deal.scores, pegged, deal.points, deal.wanted_plays))
    *results, plays = (
        np.moveaxis(np.concatenate(one, -1).reshape(*one[0].shape[:-1], -1, deals), -2, 0)
        for one in zip(*parts, strict=True)
    )
    rollouts = []
    for k, (point, some) in enumerate(zip(points, choices, strict=True)):
        first, own = firsts[k], slice(k * deals, (k + 1) * deals)
        preferred = _preferred(setup, point, some, throws[..., own], plays[first])
        scores, pegged, scored = (result[first : firsts[k + 1]] for result in results)
        rollouts.append(Rollout(some, preferred, scores, pegged, scored, hidden.departures[own]))
    return rollouts


def _batches(rows: int) -> list[np.ndarray]:
    return np.split(np.arange(rows), range(AT_ONCE, rows, AT_ONCE))


def _choose(
    script: Script, rows: slice, point: StartingPoint, choice: Choice, arrays: Points
) -> None:
    if point.chooser is None:
        return
    if point.is_throw(arrays.rules):
        hand = arrays.hands[point.chooser]
        thrown = [PACK[card] in choice for card in script.cards[hand, rows.start].tolist()]
        script.fates[hand, rows] = np.where(thrown, THROW, KEEP)[:, None]
    else:
        script.plays[len(point.plays), rows] = choice[0].index


def _pegged_since(deal: Deal, first_turn: np.ndarray) -> np.ndarray:
    pegged, turn = np.zeros_like(deal.players), -1
    positions = np.arange(len(pegged), dtype=np.int8)[:, None]
    for moment, claim in enumerate(deal.claims):
        if claim.phase == Phase.PEGGING:
            turn += not claim.muggins
            counts = (turn >= first_turn) & ((deal.won_at == PLAYING) | (deal.won_at >= moment))
            pegged += (claim.position == positions) * (claim.points * counts)
    return pegged


def _preferred(
    setup: Setup, point: StartingPoint, choices: list[Choice], throws: np.ndarray, plays: np.ndarray
) -> int:
    """From the cards that were wanted: `throws[position, card, deal]` and `plays[turn, deal]`."""
    if point.chooser is None:
        return 0
    if point.is_throw(setup.rules):
        wanted = np.sort(throws[point.chooser], axis=0).T
        votes = [(wanted == [card.index for card in one]).all(axis=1).sum() for one in choices]
    else:
        votes = [(plays[len(point.plays)] >> 2 == card.index >> 2).sum() for (card,) in choices]
    return int(np.argmax(votes))
