"""Measuring the luck of the deal and of the cut, as control variates whose mean is zero.

Each is a fixed function of the cards that came, less its mean over the cards that could have come.
Nobody has yet seen those cards, so the mean is zero whatever the players do.
"""

from dataclasses import replace
from functools import cache

import numpy as np

from ....sim.engine.batches import Observer
from ....sim.engine.deal import Batch, Deal, Phase
from ....sim.engine.games import Outcome, play_deal
from ....sim.engine.setup import Setup
from ....sim.engine.strategy import BatchStrategy, Composed
from ....sim.engine.views import DiscardView
from ....sim.game.cards import JACK
from ....sim.game.rules import LONGEST_TARGET, Rules
from ....sim.kernels.compiled import kernel, uint8
from ....sim.kernels.discarding import number_hands
from ....sim.kernels.show_tables import rank_points
from ....sim.kernels.showing import show_points
from ....sim.observers.moments import moments_of
from ....sim.observers.tallies import Tallies
from ....sim.plugins.setups import make_setup
from ...stats.sequential import CONTROLS
from .valuation import FARTHEST, valuation

# Most games turn on a deal that begins with a side this near home, so such a deal is rolled out:
# played by a fixed reference player, with the real cards and with some other packs.
LATE, OTHER_PACKS = 26, 4
# No game's pack has a key with any of these top bits set.
_OTHER_PACK_SHIFT = 60
# Tallies are whole numbers, so a game's luck is kept in these parts of a win, or of a point.
_PARTS = np.array([[2**12 if name == "points" else 2**18] for name in CONTROLS])


@kernel
def _add_shows(points: np.ndarray, hand: np.ndarray, by_rank: np.ndarray, flush: int) -> None:
    """Add a hand's points with each rank of starter, `[game, rank]`. Its suit is left out."""
    numbers = number_hands(hand)
    for i in range(len(numbers)):
        a = hand[0, i]
        suited = ((a ^ hand[1, i]) | (a ^ hand[2, i]) | (a ^ hand[3, i])) & 3 == 0
        row, extra = by_rank[numbers[i]], uint8(flush if suited else 0)
        for rank in range(13):
            points[i, rank] += uint8(row[rank] + extra)


def _shows(deal: Deal) -> np.ndarray:
    """What each side would score from each rank of starter: `[side, game, rank]`."""
    rules, points = deal.rules, np.zeros((2, len(deal), 13), np.uint8)
    for position, kept in enumerate(deal.kept):
        _add_shows(points[position % 2], kept, rank_points(), rules.flush_points()[0])
    _add_shows(points[0], deal.crib, rank_points(), rules.flush_points(crib=True)[0])
    points[0, :, JACK - 1] += rules.heels
    return points


@kernel
def _over_cuts(
    board: np.ndarray, to_go: np.ndarray, shows: np.ndarray, hands: np.ndarray, starter: np.ndarray
) -> np.ndarray:
    """The mean chance over the unseen starters, and the real one's luck in wins and in points."""
    out, left = np.empty((3, len(starter))), np.empty(13, np.int64)
    unseen = 52 - hands.shape[0] * hands.shape[1]
    for i in range(len(starter)):
        left[:] = 4
        for position in range(hands.shape[0]):
            for slot in range(hands.shape[1]):
                left[uint8(hands[position, slot, i] >> 2)] -= 1
        dealer, pone, cut = to_go[0, i], to_go[1, i], uint8(starter[i] >> 2)
        chances, leads = 0.0, 0
        for rank in range(13):
            a, b = np.int64(shows[0, i, rank]), np.int64(shows[1, i, rank])
            chances += left[rank] * board[uint8(max(dealer - a, 0)), uint8(max(pone - b, 0))]
            leads += left[rank] * (a - b)
        a, b = np.int64(shows[0, i, cut]), np.int64(shows[1, i, cut])
        out[0, i] = chances / unseen
        out[1, i] = board[max(dealer - a, 0), max(pone - b, 0)] - chances / unseen
        out[2, i] = a - b - leads / unseen
    return out


def _exact_cut_luck(
    deal: Deal, games: np.ndarray, board: np.ndarray, to_go: np.ndarray
) -> np.ndarray:
    """The luck of the cut with its suit too, for when one point for nobs may decide the game."""
    rules, n = deal.rules, len(games)
    starters = np.repeat(np.arange(52, dtype=np.int8), n)
    left = np.tile(to_go, 52)
    for position, hand in enumerate([*deal.kept, deal.crib]):
        crib = position == rules.players
        left[position % 2] -= show_points(np.tile(hand.take(games, 1), 52), starters, crib, rules)
    left[0] -= rules.heels * (starters >> 2 == JACK - 1)
    chance = board[*np.maximum(left, 0)].reshape(52, n)
    chance[deal.hands.take(games, 2).reshape(-1, n), np.arange(n)] = 0
    mean = sum(chance) / (52 - rules.players * rules.dealt)
    return chance[deal.starter[games], np.arange(n)] - mean


@cache
def _reference(rules: Rules) -> Setup:
    """With no target in reach, so that its pegging does not depend on the starter."""
    return make_setup(["schell"] * rules.players, rules=rules.replace(target=LONGEST_TARGET))


class _RealThrowsFirst(BatchStrategy):
    """Throws as a real player did in the first games, and as the reference does in the rest."""

    def __init__(self, reference: BatchStrategy, hand: np.ndarray, thrown: np.ndarray) -> None:
        self.reference, self.slots = reference, (hand[None] == thrown[:, None]).argmax(axis=1).T

    def discard(self, view: DiscardView) -> np.ndarray:
        slots = self.reference.discard(view)
        slots[: len(self.slots)] = self.slots
        return slots


def _roll_out(deal: Deal, games: np.ndarray) -> Deal:
    """Some games of a deal as the reference plays them: after the real throws, from the real
    hands, and then from each other pack."""
    setup = replace(_reference(deal.rules), seed=deal.setup.seed)
    others = np.array([0, *range(1 + OTHER_PACKS)], np.uint64) << np.uint64(_OTHER_PACK_SHIFT)
    packs = (deal.of_batch(deal.batch.packs)[games] | others[:, None]).ravel()
    seats = np.repeat(np.arange(deal.rules.players, dtype=np.int8)[:, None], len(packs), axis=1)
    scores = np.zeros((2, len(packs)), np.int16)
    batch = Batch(packs, packs, seats, seats[0], scores)
    rollout = Deal(setup, batch, deal.number, np.arange(len(packs)), seats, scores)
    reference = setup.players[0].strategy()
    real = zip(deal.hands.take(games, 2), deal.discards.take(games, 2), strict=True)
    play_deal(rollout, [Composed(_RealThrowsFirst(reference, *one), reference) for one in real])
    return rollout


def _rollout_luck(deal: Deal, games: np.ndarray, to_go: np.ndarray) -> list[np.ndarray]:
    """How much better the real hands did for the reference than the other packs, which have the
    same distribution; and the luck of the real cut, after the reference's pegging."""
    board, rollout, n = valuation(deal.rules.dealt).pegged, _roll_out(deal, games), len(games)
    pegged = rollout.points[Phase.PEGGING].reshape(-1, 2, len(rollout)).sum(0, dtype=np.int16)
    left = np.tile(to_go.take(games, 1), 2 + OTHER_PACKS) - pegged
    dealer_out, pone_out = left <= 0
    chance = _over_cuts(board, left, _shows(rollout), rollout.hands, rollout.starter)[0]
    chance = np.where(dealer_out | pone_out, dealer_out * (1 - pone_out / 2), chance)
    _, real, *others = chance.reshape(-1, n)
    cut = _exact_cut_luck(deal, games, board, left[:, :n]) * ~(dealer_out | pone_out)[:n]
    return [real - sum(others) / OTHER_PACKS, cut]


def luck_of(deal: Deal) -> np.ndarray:
    """The luck of the dealer's side in one deal, `[control, game]`."""
    value, to_go = valuation(deal.rules.dealt), deal.rules.target - deal.scores_at_deal
    to_go = np.maximum(to_go - np.maximum(to_go.max(axis=0) - FARTHEST, 0), 1)
    square = to_go[0].astype(np.intp) * (FARTHEST + 1) + to_go[1]
    _, cut, points = _over_cuts(value.shown, to_go, _shows(deal), deal.hands, deal.starter)
    cut *= value.stays.take(square)
    hands = np.zeros(len(deal))
    for position, dealt in enumerate(deal.hands):
        grade, side = value.grade.take(number_hands(dealt)), position % 2
        hands += value.dealt[side].take(square * value.dealt.shape[-1] + grade)
        points += (grade - value.mean_grade) * (1 - 2 * side)
    late, rolled_out = to_go.min(axis=0) <= LATE, np.zeros((2, len(deal)))
    if len(games := np.flatnonzero(late)):
        rolled_out[:, games] = _rollout_luck(deal, games, to_go)
    return np.array([hands * ~late, cut * ~late, hands * late, cut * late, *rolled_out, points])


@kernel
def _credit(total: np.ndarray, luck: np.ndarray, rows: np.ndarray, dealer: np.ndarray) -> None:
    for k in range(len(total)):
        for i in range(len(rows)):
            total[k, rows[i]] += luck[k, i] * (1 - 2 * (dealer[i] & 1))


class LuckTally(Observer):
    """The wins, the lead in points and the luck of the first of two sides."""

    def __init__(self, setup: Setup, first: int, count: int) -> None:
        super().__init__(setup, first, count)
        self.luck = np.zeros((len(CONTROLS), count))
        self.lead = np.zeros(count, np.int16)

    def deal(self, deal: Deal) -> None:
        _credit(self.luck, luck_of(deal), deal.rows, deal.players[0])

    def games(self, outcome: Outcome) -> None:
        self.lead = outcome.scores[0] - outcome.scores[1]

    def tallies(self) -> Tallies:
        luck = np.rint(self.luck * _PARTS).astype(np.int64)
        counts = np.vstack([np.ones_like(self.lead), self.lead > 0, self.lead, luck])
        return {"games": moments_of(["games", "won", "lead", *CONTROLS], counts, self.setup.group)}
