"""The luck of each deal and each cut, valued on the board from the real scores, for two sides.

Every control here has a mean of exactly zero, whatever the players do. Take all that happened
before a deal as given. Its pack is independent of that, and has the distribution of any other pack.
So a fixed function of its hands has a known mean, which is taken off; and a fixed function of the
pack has the same mean as it has for other packs, whose average is taken off. Then take the hands
and the throws as given too. Nobody has seen the starter, so each unseen card is as likely as any,
and a fixed function of the starter is averaged over them all. The reference pegs with a decoy in
place of the starter, so its pegging is among the things given, even if it would heed the starter.

Each deal's luck thus has mean zero given the past. A game, or a series, ends at a time that depends
only on the past and has a finite mean, so the sum over its deals has mean zero too (optional
stopping). A first deal with fixed cards is left out.
"""

from dataclasses import replace

import numpy as np

from .....sim.engine.deal import Deal
from .....sim.engine.games import Outcome, cut_and_play, deal_and_throw
from .....sim.engine.redeal import deal_other_packs
from .....sim.engine.setup import Setup
from .....sim.game.cards import JACK, JACK_INDEX
from .....sim.game.rules import KEPT
from .....sim.kernels.compiled import kernel, uint8
from .....sim.kernels.discarding import number_hands
from .....sim.kernels.gather import take
from .....sim.kernels.show_tables import rank_points
from .....sim.kernels.showing import show_points
from .references import DEFAULT_REFERENCE, OUT_OF_REACH, References, rehearsing
from .valuation import FARTHEST, valuation

# All are in wins but the last, which is in points.
CONTROLS = ("hands", "cut", "late_hands", "late_cut", "rehearsal", "rehearsed_cut", "points")
# Tallies are whole numbers, so a game's luck is kept in these parts of a win, or of a point.
_PARTS = np.array([[2**12 if name == "points" else 2**18] for name in CONTROLS])
# Most games turn on a deal that begins with a side this near home, so such a deal is rehearsed:
# played by the references, with the real cards and with some other packs.
NEAR_HOME, OTHER_PACKS = 26, 4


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


def _shows_by_suit(deal: Deal) -> np.ndarray:
    """What each suit of starter adds to `_shows`, in flushes and nobs: `[side, suit, game]`."""
    points = np.zeros((2, 4, len(deal)), np.int8)
    for position, hand in enumerate([*deal.kept, deal.crib]):
        crib = position == deal.rules.players
        suited = ((hand ^ hand[0]) & 3 == 0).all(axis=0)
        counted = rank_points()[number_hands(hand), 0] + suited * deal.rules.flush_points(crib)[0]
        for suit, added in enumerate(points[position % 2]):
            ace = np.full(len(deal), suit, np.int8)
            added += show_points(hand, ace, crib, deal.rules) - counted
    return points


@kernel
def _exact_cut_luck(
    board: np.ndarray,
    to_go: np.ndarray,
    by_rank: np.ndarray,
    by_suit: np.ndarray,
    dealt: np.ndarray,
    starter: np.ndarray,
) -> np.ndarray:
    """The luck of the cut with its suit too, for when one point for nobs may decide the game."""
    luck, chances = np.empty(len(starter)), np.empty(52)
    for i in range(len(starter)):
        for card in range(52):
            dealer = to_go[0, i] - by_rank[0, i, card >> 2] - by_suit[0, card & 3, i]
            pone = to_go[1, i] - by_rank[1, i, card >> 2] - by_suit[1, card & 3, i]
            chances[card] = board[uint8(max(dealer, 0)), uint8(max(pone, 0))]
        for slot in range(len(dealt)):
            chances[uint8(dealt[slot, i])] = 0
        total = 0.0
        for card in range(52):
            total += chances[card]
        luck[i] = chances[uint8(starter[i])] - total / (52 - len(dealt))
    return luck


@kernel
def _decoys(dealt: np.ndarray) -> np.ndarray:
    """The highest card that nobody holds, jacks aside: a starter that seldom alters the play."""
    held = np.full(dealt.shape[1], 15 << 4 * JACK_INDEX, np.int64)
    for slot in range(len(dealt)):
        for i in range(len(held)):
            held[i] |= 1 << dealt[slot, i]
    decoys = np.full(len(held), 51, np.int8)
    for i in range(len(held)):
        while held[i] >> decoys[i] & 1:
            decoys[i] -= 1
    return decoys


def _dealt(deal: Deal) -> np.ndarray:
    return deal.hands.reshape(-1, len(deal))


def _place(deal: Deal) -> tuple[np.ndarray, np.ndarray]:
    """Each side's points to go as the deal began, and their flat index in a valuation's board."""
    to_go = deal.rules.target - deal.scores_at_deal
    to_go = np.maximum(to_go - np.maximum(to_go.max(axis=0) - FARTHEST, 0), 1)
    return to_go, to_go[0].astype(np.intp) * (FARTHEST + 1) + to_go[1]


def cut_luck(deal: Deal) -> tuple[np.ndarray, np.ndarray]:
    """What the starter gave the dealer's side beyond the mean starter: in wins, and in points."""
    value, (to_go, square) = valuation(deal.rules.dealt), _place(deal)
    _, wins, points = _over_cuts(value.shown, to_go, _shows(deal), deal.hands, deal.starter)
    return wins * value.stays.take(square), points


class BoardLuck:
    """Adds up the luck of the first dealer's side over the deals of a batch."""

    def __init__(self, setup: Setup, count: int, references: References) -> None:
        self.references, self.strategies = references, references.strategies(setup)
        self.setup = replace(setup, players=tuple(replace(p, overlook=0.0) for p in setup.players))
        self.value, self.total = valuation(setup.rules.dealt), np.zeros((len(CONTROLS), count))

    def deal(self, deal: Deal) -> None:
        if not deal.script:
            _credit(self.total, self._luck_of(deal), deal.rows, -1 if deal.number % 2 else 1)

    def luck(self, outcome: Outcome) -> dict[str, np.ndarray]:
        """Each control, `[place, game]`, since this was last asked."""
        luck = np.rint(self.total * _PARTS).astype(np.int64)
        self.total[:] = 0
        return {name: np.stack([one, -one]) for name, one in zip(CONTROLS, luck, strict=True)}

    def _luck_of(self, deal: Deal) -> np.ndarray:
        """The luck of the dealer's side in one deal, `[control, game]`."""
        value, (to_go, square), (cut, points) = self.value, _place(deal), cut_luck(deal)
        hands = np.zeros(len(deal))
        for position, dealt in enumerate(deal.hands):
            grade, side = value.grade.take(number_hands(dealt)), position % 2
            hands += value.dealt[side].take(square * value.dealt.shape[-1] + grade)
            points += (grade - value.mean_grade) * (1 - 2 * side)
        late, rehearsed = to_go.min(axis=0) <= NEAR_HOME, np.zeros((2, len(deal)))
        if len(games := np.flatnonzero(late)):
            rehearsed[:, games] = self._rehearsed_luck(deal, games, take(to_go, games))
        return np.array([hands * ~late, cut * ~late, hands * late, cut * late, *rehearsed, points])

    def _rehearsed_luck(self, deal: Deal, games: np.ndarray, to_go: np.ndarray) -> list[np.ndarray]:
        """How much better the real hands did than the other packs, and the luck of the real cut."""
        with rehearsing():
            rehearsal, as_thrown = self._rehearse(deal, games)
        board, n, shows = self.value.pegged, len(games), _shows(rehearsal)
        left = take(to_go, rehearsal.rows % n) - (rehearsal.scores - rehearsal.scores_at_deal)
        dealer_out, pone_out = left <= 0
        chance = _over_cuts(board, left, shows, rehearsal.hands, rehearsal.starter)[0]
        chance = np.where(dealer_out | pone_out, dealer_out * (1 - pone_out / 2), chance)
        real, *others = chance[: n * (1 + OTHER_PACKS)].reshape(-1, n)
        thrown = rehearsal.only(as_thrown)
        shown = shows.take(as_thrown, axis=1), _shows_by_suit(thrown)
        starter = deal.starter.take(games)
        cut = _exact_cut_luck(board, take(left, as_thrown), *shown, _dealt(thrown), starter)
        return [real - sum(others) / OTHER_PACKS, cut * ~(dealer_out | pone_out)[as_thrown]]

    def _rehearse(self, deal: Deal, games: np.ndarray) -> tuple[Deal, np.ndarray]:
        """Some games of a deal as the references peg them, from the real pack and then from each
        other; and the rows that have the real hands with the real throws."""
        rehearsal, n = deal_other_packs(deal, games, range(1 + OTHER_PACKS)), len(games)
        rehearsal.setup, packs = self.setup, rehearsal.rows
        if self.references.named == DEFAULT_REFERENCE:  # as in the runs of the first release
            rehearsal.scores_at_deal[:] = rehearsal.scores[:] = OUT_OF_REACH
        deal_and_throw(rehearsal, self.strategies)
        as_thrown, kept = np.arange(n), deal.kept.take(games, axis=2)
        differ = np.flatnonzero((rehearsal.kept[..., :n] != kept).any(axis=(0, 1)))
        # A player who rehearses itself may have noted its throw, so that is left as it was made.
        if len(differ) and not self.references.are_the_players:
            rehearsal = rehearsal.only(np.concatenate([rehearsal.rows, differ]))
            as_thrown[differ] = len(packs) + np.arange(len(differ))
            for cards in "kept", "discards", "crib":
                getattr(rehearsal, cards)[..., len(packs) :] = getattr(deal, cards)[
                    ..., games[differ]
                ]
        rehearsal.starter = _decoys(_dealt(rehearsal))
        cut_and_play(rehearsal, self.strategies, KEPT * deal.rules.players)
        return rehearsal, as_thrown


@kernel
def _credit(total: np.ndarray, luck: np.ndarray, rows: np.ndarray, sign: int) -> None:
    for k in range(len(total)):
        for i in range(len(rows)):
            total[k, rows[i]] += luck[k, i] * sign
