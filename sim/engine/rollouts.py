"""Playing a deal out from starting points, each choice on the same deals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..game.cards import PACK
from ..game.starting_points import Choice, StartingPoint
from ..kernels.pegging import first_legal
from .deal import PONE, Batch, Deal, Phase
from .games import play_deal, play_games, play_until
from .hidden_cards import Points, draw_hidden_cards, fates_of, scripted_deal, slices
from .script import KEEP, THROW, Script
from .setup import LEG_SHIFT, Setup
from .strategy import BatchStrategy, Composed, is_built_in
from .views import DiscardView, PlayView

_LARGEST_BLOCK = 10_000


class Stub(BatchStrategy):
    """Makes the first legal choice. It stands in for a player whose choices are all scripted."""

    def discard(self, view: DiscardView) -> np.ndarray:
        return view.throws[0, :, None].repeat(len(view), axis=1).T

    def play(self, view: PlayView) -> np.ndarray:
        return first_legal(view._deal.offers)


class Rollout(NamedTuple):
    """How the deal ended after each choice at one point."""

    choices: list[Choice]
    preferred: int  # the choice that the chooser's own strategy makes most often
    scores: np.ndarray  # [choice, side, deal], the dealer's side first
    pegged: np.ndarray  # [choice, position, deal]: from the point on, until the game is won
    points: np.ndarray  # [choice, phase, position, deal]: in the whole deal, even past the target
    ancestors: np.ndarray  # [deal]: deals that share a hidden hand have the same one
    likelihoods: np.ndarray  # [position]: the chance that its strategy makes its known choices

    def samples(self, values: np.ndarray) -> np.ndarray:
        """`values[..., deal]` as independent samples with the same mean: one for each ancestor."""
        order, mean = self.ancestors.argsort(kind="stable"), values.mean(axis=-1, keepdims=True)
        starts = np.flatnonzero(np.diff(self.ancestors[order], prepend=-1))
        sums = np.add.reduceat((values - mean)[..., order], starts, axis=-1)
        return mean + sums * (len(starts) / len(order))


def play_out(
    setup: Setup,
    points: Sequence[StartingPoint],
    deals: int,
    effort: int,
    first_packs: Sequence[int] | None = None,
    choices: Sequence[list[Choice]] | None = None,
) -> list[Rollout]:
    """Roll out each point's `choices`, or else all. The setup's players sit by position.

    `effort` is the most candidates a deal for each hidden hand. All points draw from the same
    shuffles, unless `first_packs` says where each one's begin.
    """
    for point in points:
        point.check(setup.rules)
    if not points:
        return []
    rules, arrays, n = setup.rules, Points(points, setup.rules), len(points)
    size = -(-deals // (blocks := -(-deals // _LARGEST_BLOCK)))
    firsts = np.array(first_packs or [0] * n, np.uint64)[:, None]
    which = np.arange(n).repeat(blocks)
    starts = (firsts + np.arange(0, blocks * size, size, dtype=np.uint64)).ravel()
    hidden = draw_hidden_cards(
        setup, arrays, which, starts, _seats(setup, n * blocks), size, effort
    )
    likelihoods = hidden.likelihoods.reshape(-1, n, blocks).mean(axis=-1)
    wanted = np.arange(n * blocks * size).reshape(n, -1)[:, :deals]
    ancestors = hidden.ancestors[wanted] * blocks + np.arange(deals) // size
    drawn, which = hidden.script.take(wanted.ravel()), np.arange(n).repeat(deals)
    keys = (firsts + np.arange(deals, dtype=np.uint64)).ravel()

    def dealt(script: Script, rows: np.ndarray) -> Deal:
        scores = arrays.scores_at_deal(which[rows], script)
        return scripted_deal(setup, script, keys[rows], _seats(setup, len(rows)), scores)

    # The throws are the same after every choice, so they are made once. So is the chooser's card.
    strategies, own_cards = [player.strategy() for player in setup.players], []
    for rows in (np.arange(len(keys))[some] for some in slices(len(keys))):
        turns = arrays.turns[which[rows]].clip(max=len(drawn.plays) - 1)
        play_until(deal := dealt(drawn.take(rows), rows), strategies, turns.max() + 1)
        for position, hand in enumerate(arrays.hands):
            drawn.fates[hand, rows] = fates_of(deal, position)
        own_cards.append(deal.plays[turns, np.arange(len(rows))])
    own_cards = np.concatenate(own_cards).reshape(n, deals)

    choices = choices or [point.choices(rules) for point in points]
    sizes = [len(some) for some in choices]
    rows = np.arange(len(keys)).reshape(n, deals).repeat(sizes, axis=0).ravel()
    script, firsts = drawn.take(rows), np.cumsum([0, *sizes])
    for point, some, first in zip(points, choices, firsts, strict=False):
        for block, choice in enumerate(some, first):
            _choose(script, slice(block * deals, (block + 1) * deals), point, choice, arrays)

    # A plugin is still asked for its throw, since it may remember what it saw.
    peggers, parts = [Composed(Stub(), s) if is_built_in(s) else s for s in strategies], []
    for some in slices(len(rows)):
        play_deal(deal := dealt(script.take(np.arange(len(rows))[some]), rows[some]), peggers)
        pegged = _pegged_since(deal, arrays.turns[which[rows[some]]])
        parts.append((deal.scores, pegged, deal.points))
    results = [
        np.moveaxis(np.concatenate(one, -1).reshape(*one[0].shape[:-1], -1, deals), -2, 0)
        for one in zip(*parts, strict=True)
    ]
    rollouts = []
    for k, (point, some) in enumerate(zip(points, choices, strict=True)):
        own = drawn.take(np.arange(k * deals, (k + 1) * deals))
        scores, pegged, scored = (result[firsts[k] : firsts[k + 1]] for result in results)
        preferred = _preferred(point, some, own, own_cards[k], arrays)
        rollouts.append(
            Rollout(some, preferred, scores, pegged, scored, ancestors[k], likelihoods[:, k])
        )
    return rollouts


def play_on(setup: Setup, scores: np.ndarray) -> np.ndarray:
    """The final scores of games whose deal ended at `scores[side, game]`, the dealer's first."""
    strategies, finals = [player.strategy() for player in setup.players], []
    keys = np.arange(scores.shape[1], dtype=np.uint64) + np.uint64(1 << LEG_SHIFT - 1)  # new packs
    for some in slices(len(keys)):
        n = len(packs := keys[some])
        batch = Batch(packs, packs, _seats(setup, n), np.full(n, PONE, np.int8), scores[:, some])
        finals.append(play_games(setup, strategies, batch, np.arange(n), lambda _: None).scores)
    return np.hstack(finals)


def _seats(setup: Setup, rows: int) -> np.ndarray:
    return np.arange(setup.rules.players, dtype=np.int8)[:, None].repeat(rows, axis=1)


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
            counts = (turn >= first_turn) & deal.in_time(moment)
            pegged += (claim.position == positions) * (claim.points * counts)
    return pegged


def _preferred(
    point: StartingPoint, choices: list[Choice], script: Script, cards: np.ndarray, arrays: Points
) -> int:
    """From the throws in the script, or the next `cards`, of deals where no choice was forced."""
    if point.chooser is None:
        return 0
    if point.is_throw(arrays.rules):
        hand = arrays.hands[point.chooser]
        kept = dict(zip(script.cards[hand, 0].tolist(), script.fates[hand] == KEEP, strict=True))
        votes = [np.sum(~np.any([kept[card.index] for card in one], axis=0)) for one in choices]
    else:
        votes = [(cards >> 2 == card.index >> 2).sum() for (card,) in choices]
    return int(np.argmax(votes))
