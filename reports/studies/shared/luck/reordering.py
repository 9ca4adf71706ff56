"""The luck of the order in which the deals came, for players who ignore the score.

A duplicate group has a sequence of packs, each played in every seating. A fixed number of them are
played right through, even after the games are over. The control is the result of a game made of
those deals in their real order, less its mean over some other orders, which also give the good
cards to other players. It takes only additions, since no deal need be played twice.

Its mean is exactly zero. The packs and the players' random numbers are independent from deal to
deal and identically distributed. What each pack scores in each seating is one fixed function of
them: either the players are known to see nothing of the score, the game's number or earlier deals,
or every deal is played again from 0-0, with empty memories and one number for the whole group. So
the deals in any fixed order have the same joint distribution as in the real order, and any function
of them has the same mean.

The luck of the cut is a second control: the points at the show, less their mean over the unseen
starters. The throws were made without sight of the starter, so each of those was equally likely.
"""

from dataclasses import replace
from functools import cache

import numpy as np

from .....sim.engine.deal import DEALER, Deal, Phase
from .....sim.engine.games import Outcome, play_deal
from .....sim.engine.setup import Setup
from .....sim.kernels.compiled import inline, int16, kernel, uint8, uint32
from .....sim.kernels.dealing import draw
from .....sim.kernels.discarding import number_hands
from .....sim.kernels.gather import take
from .....sim.kernels.show_tables import rank_points
from .....sim.kernels.streams import Stream
from .references import OUT_OF_REACH, REPLAYED, References, rehearsing

ORDERS = 48
# Nearly every game is over within a deal for each this many points of a player's, and two more.
_POINTS_A_DEAL = {2: 12, 3: 11, 4: 10}
_TILE = 1024  # groups at a time, to stay in the fastest caches


def deals_needed(setup: Setup) -> int:
    rules = setup.rules
    to_go = rules.target - (max(setup.start.scores) if setup.start else 0)
    return to_go // (_POINTS_A_DEAL[rules.players] * rules.players // rules.sides) + 2


@cache
def _other_orders(deals: int) -> np.ndarray:
    """`[order, turn]`: permutations of the deals, which are the same in every run."""
    return draw(0, np.arange(ORDERS, dtype=np.uint64), 0, Stream.CARDS, deals, deals).T.copy()


def _rotations(setup: Setup) -> np.ndarray:
    """`[steps, game]`: the game of a group whose seating is another's, that many deals later."""
    seated = [[setup.players[k] for k in seating] for seating in setup.seatings[: setup.group]]
    steps = range(setup.rules.players)
    return np.array([[seated.index(one[k:] + one[:k]) for one in seated] for k in steps])


@kernel
def _keep_claim(
    kept: np.ndarray, columns: np.ndarray, position: np.ndarray, points: np.ndarray
) -> None:
    """Put a claim's points in `kept[side, column]`."""
    side_bits = 1 if len(kept) == 2 else 3  # as in `side_of`
    for side in range(len(kept)):
        own = kept[side]
        for i in range(len(columns)):
            own[uint32(columns[i])] = points[i] * (position[i] & side_bits == side)


@inline
def _peg(to_go: np.ndarray, playing: np.ndarray, points: np.ndarray) -> None:
    for i in range(len(playing)):
        to_go[i] = left = int16(to_go[i] - (int16(points[i]) & playing[i]))
        playing[i] &= int16(-int16(left > 0))


@inline
def _may_end(to_go: np.ndarray, playing: np.ndarray, points: np.ndarray) -> bool:
    ends = int16(0)
    for i in range(len(playing)):
        ends |= int16(playing[i] & int16(points[i] >= to_go[i]))
    return ends != 0


@kernel
def _race(
    claims: np.ndarray,
    totals: np.ndarray,
    start: np.ndarray,
    orders: np.ndarray,
    rotations: np.ndarray,
) -> np.ndarray:
    """Over all the orders, each place's wins and its points short of the target.

    The result is `[wins or points, place, game, group]`. It comes from the points of the
    `claims[deal, claim, side, game, group]`, their `totals` in each deal, and each place's points
    to go at the `start`. If the deals run out, nobody wins.
    """
    sides, games, groups = totals.shape[1:]
    sums = np.zeros((2, sides, games, groups), np.int32)
    to_go = np.empty((sides, _TILE), np.int16)
    for first in range(0, groups, _TILE):
        playing = np.empty(min(_TILE, groups - first), np.int16)
        for order in range(len(orders)):
            for game in range(games):
                for place in range(sides):
                    to_go[place] = start[place]
                playing[:] = -1  # every bit set, as a mask
                for turn in range(orders.shape[1]):
                    deal = orders[order, turn]
                    source, ends = rotations[(turn - deal) % len(rotations), game], False
                    for side in range(sides):
                        scored = totals[deal, side, source, first:]
                        ends |= _may_end(to_go[(side + turn) % sides], playing, scored)
                    # The order of the claims matters only in a deal that ends some game.
                    for claim in range(claims.shape[1] if ends else 0):
                        for side in range(sides):
                            points = claims[deal, claim, side, source, first:]
                            _peg(to_go[(side + turn) % sides], playing, points)
                    for side in range(0 if ends else sides):
                        scored = totals[deal, side, source, first:]
                        _peg(to_go[(side + turn) % sides], playing, scored)
                for place in range(sides):
                    wins, short = sums[0, place, game, first:], sums[1, place, game, first:]
                    for i in range(len(playing)):
                        wins[i] += to_go[place, i] <= 0
                        short[i] += max(to_go[place, i], int16(0))
    return sums


@kernel
def _cut_luck(
    hand: np.ndarray, dealt: np.ndarray, starter: np.ndarray, by_rank: np.ndarray, sums: np.ndarray
) -> np.ndarray:
    """A hand's points by rank with its starter less their mean, times the cards unseen."""
    numbers, luck = number_hands(hand), np.empty(len(starter), np.int32)
    for i in range(len(starter)):
        row = by_rank[numbers[i]]
        total = (52 - len(dealt)) * row[uint8(starter[i] >> 2)] - sums[numbers[i]]
        for card in range(len(dealt)):
            total += row[uint8(dealt[card, i] >> 2)]
        luck[i] = total
    return luck


@cache
def _pack_sums() -> np.ndarray:
    """Each hand's points by rank, summed over all 52 cards."""
    return 4 * rank_points().sum(axis=1, dtype=np.int64)


class Reordering:
    """Keeps what each deal of a batch scored, and measures its luck when the games are over."""

    def __init__(self, setup: Setup, count: int, references: References) -> None:
        self.setup, self.rules, self.replayed = setup, setup.rules, REPLAYED in references.kinds
        self.cuts = np.zeros((deals_needed(setup), setup.rules.sides, count), np.int16)
        # The first game of every group comes first, and then the second of every group.
        self.columns = np.arange(count).reshape(setup.group, -1).T.ravel()

    def deal(self, deal: Deal) -> None:
        if deal.number == 0:
            shape = len(self.cuts), len(deal.claims), self.rules.sides, len(deal)
            self.opening, self.claims = deal, np.zeros(shape, np.int8)
        if deal.number < len(self.claims) and not self.replayed:
            self._keep(deal)

    def _keep(self, deal: Deal) -> None:
        columns = deal.of_batch(self.columns)
        for kept, claim in zip(self.claims[deal.number], deal.claims, strict=True):
            _keep_claim(kept, columns, claim.position, claim.points)
        seen = np.concatenate([*deal.hands, deal.crib_extra])
        cuts = np.zeros((self.rules.sides, len(deal)), np.int16)
        for position, hand in [*enumerate(deal.kept), (DEALER, deal.crib)]:
            place = (position + deal.number) % self.rules.sides
            cuts[place] += _cut_luck(hand, seen, deal.starter, rank_points(), _pack_sums())
        for kept, luck in zip(self.cuts[deal.number], cuts, strict=True):
            kept[deal.rows] = luck

    def _play_the_rest(self, outcome: Outcome) -> None:
        """The deals after each game's end, and any whose play was cut short by it."""
        opening, strategies = self.opening, [player.strategy() for player in self.setup.players]
        whole = 0 if self.replayed else outcome.deals - (outcome.phase <= Phase.PEGGING)
        keys = opening.batch.packs * self.setup.group if self.replayed else opening.batch.games
        for number in range(len(self.claims)):
            rows = np.flatnonzero(np.broadcast_to(whole <= number, len(opening)))
            if len(rows):
                players = np.roll(take(opening.players, rows), -number, axis=0)
                score = 0 if self.replayed else OUT_OF_REACH
                scores = np.full((self.rules.sides, len(rows)), score, np.int16)
                batch = replace(opening.batch, games=keys, memories={})
                deal = Deal(self.setup, batch, number, rows, players, scores)
                with rehearsing():
                    play_deal(deal, strategies)
                self._keep(deal)

    def luck(self, outcome: Outcome) -> dict[str, np.ndarray]:
        """Each control, `[place, game]`, by place from the first dealer."""
        self._play_the_rest(outcome)
        claims = self.claims.reshape(*self.claims.shape[:3], self.setup.group, -1)
        start = self.rules.target - self.opening.scores_at_deal[:, 0]
        race = claims, claims.sum(axis=1, dtype=np.int16), start
        real, others = (
            _race(*race, orders, _rotations(self.setup))
            for orders in (np.arange(len(claims), dtype=np.int8)[None], _other_orders(len(claims)))
        )
        wins, short = (ORDERS * real - others).swapaxes(2, 3).reshape(2, self.rules.sides, -1)
        luck = {"order": wins, "order_points": -short, "cut": self.cuts.sum(axis=0)}
        # Each place's luck counts against the others.
        return {name: len(one) * one - one.sum(axis=0) for name, one in luck.items()}
