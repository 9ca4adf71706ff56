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
from ...stats.habits import habit_sums
from .habits import HABITS, card_habits, throw_habits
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
    habit: np.ndarray  # an index into HABITS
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
    judge. Where the judge takes over, it notes the hand, the count, the judge's card and how much
    more that pegs than the real one."""

    def __init__(self, slots: np.ndarray, cards: np.ndarray, follow: np.ndarray) -> None:
        self.slots, self.cards, self.follow = slots, cards, follow
        self.hand = np.empty(cards.shape, np.int16)
        self.count, self.better, self.passed_up = np.empty((3, len(cards)), np.int16)

    def discard(self, view: DiscardView) -> np.ndarray:
        return self.slots

    def play(self, view: PlayView) -> np.ndarray:
        slots, laid = _judge().play(view), (view.hand == EMPTY).sum(axis=1)
        now = np.flatnonzero(view.active & (laid == self.follow))
        self.hand[now], self.count[now] = view.hand[now], view.count[now]
        self.better[now] = view.hand[now, slots[now]]
        real = (view.hand == np.take_along_axis(self.cards, laid[:, None], 1)).argmax(axis=1)
        self.passed_up[now] = view.points[now, slots[now]] - view.points[now, real[now]]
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
    last, better = plays[game, turns[game, follow] - 1], handover.better[some]
    return Deviations(
        throws.row[game],
        throws.deal[game],
        np.ravel_multi_index(kind, MISTAKE_SHAPE),
        card_habits(handover.count[some], last, chosen, better, handover.passed_up[some]),
        PARTS_A_POINT * loss[some],
        handover.hand[some],
        chosen[:, None],
        better[:, None],
        np.where(before, plays[game], EMPTY),
    )


def _misthrows(throws: _Throws, setup: Setup) -> Deviations:
    """A throw's price is how far its value in the judge's tables falls short of the best."""
    own_crib, every = throws.position == 0, throw_slots(setup.rules.dealt)
    *values, best = _judge().throw_values(throws.hand, own_crib, setup.rules)
    made, each = (throws.slots[:, None] == every).all(axis=2).argmax(axis=1), np.arange(len(best))
    in_hand, in_crib, in_pegging, total = (one[each, best] - one[each, made] for one in values)
    habit = throw_habits(in_hand, np.where(own_crib, in_crib, -in_crib), in_pegging, own_crib)
    loss = np.rint(PARTS_A_POINT * total).astype(np.int64)
    some = np.flatnonzero(loss > 0)
    hand = throws.hand[some]
    chosen, better = (np.take_along_axis(hand, every[throw[some]], 1) for throw in (made, best))
    kind = HALVES.index("discarding"), throws.position[some], *chosen.T >> 2
    where = throws.row[some], throws.deal[some], np.ravel_multi_index(kind, MISTAKE_SHAPE)
    return Deviations(*where, habit[some], loss[some], hand, chosen, better, hand[:, :0])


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
        found = [(some.kind, some.habit, some.row, some.loss) for some in self.deviations()]
        kind, habit, row, loss = map(np.concatenate, zip(*found, strict=True))
        decision, role, *_ = np.unravel_index(kind, MISTAKE_SHAPE)
        lost = np.zeros((len(HALVES), *self.deals.shape), np.int64)
        np.add.at(lost, (decision, role, row), loss)
        names = [f"{what}/{who}" for what in ("deals", *HALVES) for who in ROLES]
        moments = moments_of(names, np.vstack([self.deals, *lost]), self.setup.group)
        kinds = int(np.prod(MISTAKE_SHAPE))
        return {
            "losses": moments,
            "mistakes": habit_sums(kind, row, loss, self.deals[role, row], kinds),
            "habits": habit_sums(habit, row, loss, self.deals.sum(axis=0)[row], len(HABITS)),
        }
