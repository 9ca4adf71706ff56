"""Pricing each choice in which the player under review, player 0, departs from the judge."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ....sim.engine.batches import Observer
from ....sim.engine.deal import Batch, Deal, Phase
from ....sim.engine.games import play_deal
from ....sim.engine.setup import Setup
from ....sim.engine.strategy import BatchStrategy
from ....sim.engine.views import DiscardView, PlayView
from ....sim.game.cards import EMPTY
from ....sim.game.rules import KEPT
from ....sim.kernels.discarding import throw_slots
from ....sim.observers.match_tallies import far_from_target
from ....sim.observers.moments import moments_of
from ....sim.observers.tallies import Tallies
from ....strategies.judge import Judge
from .mistakes import HALVES, MISTAKE_SHAPE, PARTS_A_POINT, ROLES

# The last card of four is forced.
CHOICES = KEPT - 1


@cache
def _judge() -> Judge:
    return Judge()


class Deviations(NamedTuple):
    """Choices that the judge would not have made, one a row. Cards are padded with EMPTY."""

    row: np.ndarray  # in the batch
    deal: np.ndarray
    kind: np.ndarray  # an index into an array shaped MISTAKE_SHAPE
    loss: np.ndarray  # in parts of a point
    hand: np.ndarray
    chosen: np.ndarray
    better: np.ndarray
    earlier: np.ndarray  # the cards played before it in the deal


class _Throws(NamedTuple):
    row: np.ndarray
    deal: np.ndarray
    position: np.ndarray
    hand: np.ndarray
    slots: np.ndarray


class _Handover(BatchStrategy):
    """Makes a real throw, lays the first `follow` of the real cards, and leaves the rest to the
    judge. It notes the hand, the count and the judge's card where the judge takes over."""

    def __init__(self, slots: np.ndarray, cards: np.ndarray, follow: np.ndarray) -> None:
        self.slots, self.cards, self.follow = slots, cards, follow
        self.hand = np.empty(cards.shape, np.int16)
        self.count, self.better = np.empty((2, len(cards)), np.int16)

    def discard(self, view: DiscardView) -> np.ndarray:
        return self.slots

    def play(self, view: PlayView) -> np.ndarray:
        slots, laid = _judge().play(view), (view.hand == EMPTY).sum(axis=1)
        now = np.flatnonzero(view.active & (laid == self.follow))
        self.hand[now], self.count[now] = view.hand[now], view.count[now]
        self.better[now] = view.hand[now, slots[now]]
        real = (view.hand == np.take_along_axis(self.cards, laid[:, None], 1)).argmax(axis=1)
        return np.where(laid < self.follow, real, slots)


def _play_again(deal: Deal, games: np.ndarray, player: BatchStrategy) -> Deal:
    """Some games of a deal, from the same cards, with another player against the judge."""
    packs = deal.of_batch(deal.batch.packs)[games]
    players, scores = deal.players.take(games, 1), deal.scores_at_deal.take(games, 1)
    batch = Batch(packs, packs, players, players[0], scores)
    again = Deal(deal.setup, batch, deal.number, np.arange(len(games)), players, scores)
    play_deal(again, [player, _judge()])
    return again


def _net_pegging(deal: Deal) -> np.ndarray:
    return (deal.points[Phase.PEGGING] * np.where(deal.players == 0, 1, -1)).sum(axis=0)


def _misplays(deal: Deal, games: np.ndarray, throws: _Throws) -> Deviations:
    """A card's price is the net pegging with the judge taking over just before it, less that with
    the judge taking over just after. So the prices of a deal add up to all that it lost."""
    plays, theirs = deal.plays.T[games], deal.played_by.T[games] != throws.position[:, None]
    turns = np.argsort(theirs, axis=1, kind="stable")[:, :KEPT]
    cards = np.take_along_axis(plays, turns, 1)
    follow, game = np.divmod(np.arange(CHOICES * len(games)), len(games))
    handover = _Handover(throws.slots[game], cards[game], follow)
    nets = _net_pegging(_play_again(deal, games[game], handover))
    loss = nets - np.concatenate([nets[len(games) :], _net_pegging(deal)[games]])
    some = np.flatnonzero(cards[game, follow] >> 2 != handover.better >> 2)
    game, follow = game[some], follow[some]
    chosen, before = cards[game, follow], np.arange(2 * KEPT) < turns[game, follow, None]
    kind = HALVES.index("pegging"), throws.position[game], handover.count[some], chosen >> 2
    return Deviations(
        throws.row[game],
        throws.deal[game],
        np.ravel_multi_index(kind, MISTAKE_SHAPE),
        PARTS_A_POINT * loss[some],
        handover.hand[some],
        chosen[:, None],
        handover.better[some, None],
        np.where(before, plays[game], EMPTY),
    )


def _misthrows(throws: _Throws, setup: Setup) -> Deviations:
    """A throw's price is how far its value in the judge's tables falls short of the best."""
    values, best = _judge().throw_values(throws.hand, throws.position == 0, setup.rules)
    every = throw_slots(setup.rules.dealt)
    made, each = (throws.slots[:, None] == every).all(axis=2).argmax(axis=1), np.arange(len(best))
    loss = np.rint(PARTS_A_POINT * (values[each, best] - values[each, made])).astype(np.int64)
    some = np.flatnonzero(loss > 0)
    hand = throws.hand[some]
    chosen, better = (np.take_along_axis(hand, every[throw[some]], 1) for throw in (made, best))
    kind = HALVES.index("discarding"), throws.position[some], *chosen.T >> 2
    where = throws.row[some], throws.deal[some], np.ravel_multi_index(kind, MISTAKE_SHAPE)
    return Deviations(*where, loss[some], hand, chosen, better, hand[:, :0])


class LossTally(Observer):
    """The points lost in each game's deals that begin far from the target, and by what mistakes."""

    def __init__(self, setup: Setup, first: int, count: int) -> None:
        super().__init__(setup, first, count)
        self.deals = np.zeros((len(ROLES), count), np.int64)
        self._throws: list[_Throws] = []
        self._misplays: list[Deviations] = []

    def deal(self, deal: Deal) -> None:
        far = far_from_target(deal)
        if not len(games := np.flatnonzero(far)):
            return
        position = (deal.players[0, games] != 0).astype(np.intp)
        hand, thrown = deal.hands[position, :, games], deal.discards[position, :, games]
        slots = (hand[:, None] == thrown[:, :, None]).argmax(axis=2)
        throws = _Throws(deal.rows[games], np.full(len(games), deal.number), position, hand, slots)
        self.deals[position, throws.row] += 1
        self._throws.append(throws)
        self._misplays.append(_misplays(deal, games, throws))

    def deviations(self) -> list[Deviations]:
        """The throws and the plays. Throws are valued all at once: a slow plugin's batches are
        small, and each valuation has a fixed cost."""
        throws = _Throws(*map(np.concatenate, zip(*self._throws, strict=True)))
        misplays = Deviations(*map(np.concatenate, zip(*self._misplays, strict=True)))
        return [_misthrows(throws, self.setup), misplays]

    def tallies(self) -> Tallies:
        found = [(some.kind, some.row, some.loss) for some in self.deviations()]
        kind, row, loss = map(np.concatenate, zip(*found, strict=True))
        decision, role, *_ = np.unravel_index(kind, MISTAKE_SHAPE)
        lost = np.zeros((len(HALVES), *self.deals.shape), np.int64)
        np.add.at(lost, (decision, role, row), loss)
        names = [f"{what}/{who}" for what in ("deals", *HALVES) for who in ROLES]
        moments = moments_of(names, np.vstack([self.deals, *lost]), self.setup.group)
        return {"losses": moments, "mistakes": self._by_kind(kind, row, loss)}

    def _by_kind(self, kind: np.ndarray, row: np.ndarray, loss: np.ndarray) -> np.ndarray:
        """For each kind: its times and its loss; and, as the game is the sample, the sums of each
        game's loss times itself and times that game's deals in the role."""
        pairs, pair, times = np.unique(
            kind * self.count + row, return_inverse=True, return_counts=True
        )
        kind, row = np.divmod(pairs, self.count)
        lost = np.zeros(len(pairs), np.int64)
        np.add.at(lost, pair, loss)
        deals = self.deals[np.unravel_index(kind, MISTAKE_SHAPE)[1], row]
        sums = np.zeros((np.prod(MISTAKE_SHAPE), 4), np.int64)
        np.add.at(sums, kind, np.stack([times, lost, lost * lost, lost * deals], axis=1))
        return sums
