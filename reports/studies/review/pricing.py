"""Finding the choices that the judge would not have made, and pricing them.

One player's edge over another is the sum, over its own games, of what each of its choices gains
over the other's choice there, with the other playing on (Kakade and Langford's performance
difference lemma, 2002). The one who is asked, and plays on, is the *judge*. The rest of the deal
is played both ways, and its end is valued on a board map of the judge against itself.
"""

from copy import deepcopy
from dataclasses import replace
from functools import lru_cache, partial
from math import prod, sqrt
from typing import Any

import numpy as np
from scipy.ndimage import convolve1d

from ....sim.engine.batches import Observer
from ....sim.engine.deal import DEALER, Batch, Deal, Phase, side_of
from ....sim.engine.entrants import Entrant
from ....sim.engine.games import Outcome, play_deal
from ....sim.engine.redeal import (
    Memories,
    play_again,
    second_opinions,
    step_of,
    throw_in_other_deals,
)
from ....sim.engine.setup import Setup
from ....sim.engine.turns import Turn
from ....sim.game.cards import EMPTY
from ....sim.game.rules import KEPT, STANDARD, Rules
from ....sim.kernels.gather import pick, pick_hand, take
from ....sim.observers.match_tallies import far_from_target
from ....sim.observers.moments import moments_of
from ....sim.observers.tallies import Moments, Tallies
from ....sim.plugins.generators import seeding_on_demand
from ....sim.running.chunks import playing
from ....strategies.pricing import value_after
from ...stats.board import dealer_chances
from ...stats.habits import habit_sums
from ..dealer.tallies import RaceTally
from ..shared.luck.board import cut_luck
from .disagreements import Arrays, Disagreements, kind_of
from .habits import HABITS, HALVES, MISTAKE_SHAPE, PARTS_A_POINT, ROLES
from .statistics import KEPT_GAMES, KINDS, MAP_SIZE, PARTS_A_WIN, ROWS, STREETS, cell_sums, map_step

# The board map is the same for every run. Its gains are averaged over this many nearby deals.
_BOARD_SEED, _DEALS_AVERAGED = 121, 200
# Near the end one card decides the game, so a throw's price on the real cards is mostly luck.
# Unless the judge is slow, it is then the mean over some other deals of the unseen cards.
_NEAR_HOME, _OTHER_DEALS = 26, 6
# The deals behind the map, by the judge's `slowness`.
BOARD_DEALS = 120_000, 20_000, 4_000


def _unplayed(setup: Setup, scores: np.ndarray) -> Deal:
    keys = np.arange(scores.shape[1], dtype=np.uint64)
    seats = np.arange(setup.rules.players, dtype=np.int8)[:, None].repeat(len(keys), axis=1)
    batch = Batch(keys, keys, seats, seats[0], scores)
    return Deal(setup, batch, 0, np.arange(len(keys)), seats, scores)


def _self_play(setup: Setup, scores: np.ndarray, limit: float | None) -> Deal:
    def play() -> Deal:
        play_deal(deal := _unplayed(setup, scores), [one.strategy() for one in setup.players])
        return deal

    with playing(setup, 0, 1, limit):
        return seeding_on_demand(play)


@lru_cache(4)
def board_map(
    judge: Entrant, rules: Rules, revision: int, deals: int, limit: float | None, in_python: bool
) -> np.ndarray:
    """The dealer's chance before a deal when the judge plays itself: `[dealer's need, pone's]`.

    Deals played at 0-0 give it exactly for a judge that ignores the score. The same deals are then
    played all over the board, and what the judge gains there by heeding the score is added.
    """
    setup = Setup(
        rules, (judge,) * rules.players, _BOARD_SEED, revision=revision, without_compiling=in_python
    )
    target = rules.target
    far = replace(setup, rules=replace(rules, target=max(target, STANDARD.target)))
    level = _self_play(far, np.zeros((2, deals), np.int16), limit)
    (race := RaceTally(far, 0, deals)).deal(level)
    races = {name: by_fold.sum(axis=0, keepdims=True) for name, by_fold in race.tallies().items()}

    def board(gains: np.ndarray | None = None) -> np.ndarray:
        chances = dealer_chances(races["totals"], races["strides"], target, gains)[..., 0]
        return np.pad(chances.clip(0, 1), (1, 0))

    squares = np.arange(deals) * target**2 // deals
    scores = (target - 1 - np.array(np.divmod(squares, target))).astype(np.int16)
    heeded, ignored = _self_play(setup, scores, limit), _unplayed(setup, scores)
    for claim in level.claims:
        ignored.peg(claim)
    plain = board()
    gained = value_after(plain, heeded.scores, rules) - value_after(plain, ignored.scores, rules)
    # In whole numbers, so that the map is the same on any machine.
    sums = np.bincount(squares, np.rint(PARTS_A_WIN * gained), target**2)
    sums = np.array([sums, np.bincount(squares, None, target**2)]).reshape(2, target, target)
    window = np.ones(int(target * sqrt(_DEALS_AVERAGED / deals)) | 1)
    for axis in 1, 2:
        sums = convolve1d(sums, window, axis, mode="constant")
    return board(sums[0] / sums[1] / PARTS_A_WIN)


def _own_first(scores: np.ndarray, position: np.ndarray) -> np.ndarray:
    return np.where(position & 1, scores[::-1], scores)


def _padded(cards: np.ndarray, slots: int) -> np.ndarray:
    return np.vstack([cards, np.full((slots - len(cards), cards.shape[1]), EMPTY, np.int8)])


def _has_a_choice(deal: Deal) -> np.ndarray:
    """Whether cards of two ranks can be played. Suits count for nothing in the play."""
    ranks, illegal = deal.in_hand >> 2, deal.offers >> 7
    choice = (ranks | illegal).max(axis=0) > (ranks | illegal & 15).min(axis=0)
    return choice & (deal.script.plays[deal.turn] == EMPTY) if deal.script else choice


def _cut_luck(deal: Deal) -> np.ndarray:
    """`[wins or points, game]`. Its mean is zero after any throw, and it is most of the noise."""
    return np.zeros((2, len(deal))) if deal.script else np.array(cut_luck(deal))


class Pricing:
    """Prices the choices of one side, deal after deal of a batch, against the other side's."""

    def __init__(self, setup: Setup, judge: int, slow: bool, board: np.ndarray) -> None:
        self.side, self.board = 1 - judge, board
        self.judges = [setup.players[judge].strategy()] * setup.rules.players
        self.deals_afresh = setup.rules.players == 2 and not slow
        self.memories: Memories = {}  # the judge's, had it sat in every seat of these games

    def _is_reviewed(self, turn: Turn) -> np.ndarray:
        return side_of(turn.players, 2) == self.side

    def price(self, deal: Deal, decisions: np.ndarray) -> Disagreements:
        """A finished deal's disagreements. Its decisions are added to `decisions[kind, game]`."""
        remembered, found = deepcopy(self.memories), []
        for turn, real, wanted in second_opinions(
            deal, self.judges, self._is_reviewed, self.memories
        ):
            choosing = self._is_reviewed(turn) & turn.playing
            if turn.thrower is None:
                choosing &= _has_a_choice(turn.deal)
                decisions[kind_of(turn.deal.turn, True)] += choosing
            elif choosing.any():
                decisions[:2] += turn.position & 1 == np.arange(2)[:, None]
            if choosing.any():
                found.append(self._differences(turn, choosing, real, wanted))
        arrays = {name: np.concatenate([one[name] for one in found], axis=-1) for name in found[0]}
        games, steps, position = arrays["game"], arrays.pop("step"), arrays["position"]
        arrays["wins"], arrays["points"] = self._gains(deal, games, steps, remembered)
        if self.deals_afresh and not deal.script:
            late = take(deal.scores_at_deal, games).max(axis=0) >= deal.rules.target - _NEAR_HOME
            if len(rows := np.flatnonzero(late & (arrays["turn"] < 0))):
                throws = (take(arrays[name], rows) for name in ("chosen", "other"))
                made, other = (self._late_throw(deal, games[rows], one) for one in throws)
                arrays["wins"][rows], arrays["points"][rows] = np.rint(made - other)
        if self.side:  # A price is always the first player's choice less the second's.
            arrays |= {name: -arrays[name] for name in ("wins", "points")}
            arrays["chosen"], arrays["other"] = arrays["other"], arrays["chosen"]
            arrays["pegs"] = arrays["pegs"][::-1]
        laid = np.arange(len(deal.plays))[:, None] < arrays["turn"]
        arrays |= {
            "game": deal.games[games].astype(np.int64),
            "deal": np.full(len(games), deal.number, np.int16),
            "scores": _own_first(arrays["scores"], position),
            "scores_at_deal": _own_first(take(deal.scores_at_deal, games), position),
            "plays": np.where(laid, take(deal.plays, games), np.int8(EMPTY)),
            "starter": deal.starter[games],
            "shows": deal.points[Phase.HAND, position, games],
        }
        return Disagreements(deal.rules, arrays)

    def _differences(
        self, turn: Turn, choosing: np.ndarray, real: np.ndarray, wanted: np.ndarray
    ) -> Arrays:
        """The games in which the judge would choose otherwise, and what the mover sees there."""
        deal, rules = turn.deal, turn.deal.rules
        if throwing := turn.thrower is not None:
            hand, wanted = pick_hand(deal.hands, turn.position), np.sort(wanted, axis=0)
            games = np.flatnonzero((real != wanted).any(axis=0))
        else:
            hand = deal.in_hand
            games = np.flatnonzero(choosing & (pick(hand, real) >> 2 != pick(hand, wanted) >> 2))
        hand, slots = take(hand, games), [take(np.atleast_2d(one), games) for one in (real, wanted)]
        chosen, other = (np.array([pick(hand, slot) for slot in one]) for one in slots)
        nothing = np.zeros((KEPT, len(games)), np.int8)
        offers = nothing if throwing else take(deal.offers, games)
        return {
            "game": games,
            "step": np.full(len(games), step_of(turn), np.int8),
            "turn": np.full(len(games), -1 if throwing else deal.turn, np.int8),
            "position": turn.position[games],
            "scores": take(deal.scores, games),
            "hand": _padded(hand, rules.dealt),
            "chosen": _padded(chosen, rules.to_discard),
            "other": _padded(other, rules.to_discard),
            "count": nothing[0] if throwing else deal.count[games],
            "pile_size": nothing[0] if throwing else deal.pile_size[games],
            "pegs": np.array([pick(offers, one[0]) for one in slots]),
            "on_offer": offers.max(axis=0),
        }

    def _gains(
        self, deal: Deal, games: np.ndarray, steps: np.ndarray, remembered: Memories
    ) -> np.ndarray:
        """What the real choices gained, `[wins or points, disagreement]`, given in order of step.

        The judge takes over at each disagreement. The deal with it taking over at the next one, or
        else the real deal, is the other way to play on. So a deal's prices add up exactly.
        """
        gains, luck = np.empty((2, len(games)), np.int32), _cut_luck(deal)
        after, left = self._worth(deal, luck), np.arange(len(games))
        while len(left):
            # Each round has the last disagreement that is left in each game. Cards go first, in
            # rounds of their own, since another card leaves the luck of the cut as it was.
            cards, last = left[steps.take(left) >= deal.rules.players], np.full(len(deal), -1)
            np.maximum.at(last, games.take(due := cards if len(cards) else left), due)
            some = np.flatnonzero(last >= 0)
            since = steps.take(which := last.take(some))

            def is_judges(turn: Turn, since: np.ndarray = since) -> np.ndarray:
                taken_over = since <= step_of(turn)
                return taken_over if turn.thrower is None else taken_over & self._is_reviewed(turn)

            again = play_again(deal, some, self.judges, is_judges, deepcopy(remembered))
            before = self._worth(again, luck.take(some, axis=1) if len(cards) else _cut_luck(again))
            for gain, later, earlier in zip(gains, after, before, strict=True):
                gain[which], later[some] = later.take(some) - earlier, earlier
            left = left[last.take(games.take(left)) != left]
        return gains

    def _late_throw(self, deal: Deal, games: np.ndarray, thrown: np.ndarray) -> np.ndarray:
        again = throw_in_other_deals(deal, games, self.side, thrown, self.judges, _OTHER_DEALS)
        return self._worth(again, _cut_luck(again)).reshape(2, _OTHER_DEALS, -1).mean(axis=1)

    def _worth(self, deal: Deal, luck: np.ndarray) -> np.ndarray:
        """The reviewed side's chance and net points, in whole parts, less the luck of the cut."""
        lucky_wins, lucky_points = luck
        wins = value_after(self.board, deal.scores, deal.rules) - lucky_wins - 0.5
        points = PARTS_A_POINT * np.subtract(*deal.scores, dtype=np.int32)
        worth = np.rint(PARTS_A_WIN * wins), points - np.rint(PARTS_A_POINT * lucky_points)
        return np.array(worth, np.int32) * (1 - 2 * (side_of(deal.players[DEALER], 2) ^ self.side))


class ReviewTally(Observer):
    """What the disagreements of a batch add up to, and the disagreements themselves."""

    def __init__(
        self, setup: Setup, first: int, count: int, judge: int, slow: bool, board: np.ndarray
    ) -> None:
        super().__init__(setup, first, count)
        self.pricing, self._found = Pricing(setup, judge, slow, board), []
        self.decisions = np.zeros((len(KINDS), count), np.int16)
        self.far_deals = np.zeros((len(ROLES), count), np.int16)
        self.by_expert = judge == 1 and [one.spec for one in setup.players[1:]] == ["expert"]

    def deal(self, deal: Deal) -> None:
        decisions = np.zeros((len(KINDS), len(deal)), np.int16)
        self._found.append(self.pricing.price(deal, decisions))
        role, far = side_of(deal.players[DEALER], 2) ^ self.pricing.side, far_from_target(deal)
        self.decisions[:, deal.rows] += decisions
        self.far_deals[role, deal.rows] += far

    def games(self, outcome: Outcome) -> None:
        self.won = outcome.scores[0] == self.setup.rules.target
        self.found = found = Disagreements.joined(self._found)
        if self.by_expert:  # Its tables give a throw's mean price in points, with no luck in it.
            exact = found.far_from_target & (throwing := found.turn < 0)
            found.points[exact] = -np.rint(PARTS_A_POINT * found.throw_losses[-1][exact[throwing]])

    def _by_game(self, cell: np.ndarray, cells: int, amounts: np.ndarray | None) -> np.ndarray:
        """`[cell, game]`: the sum of some amounts, one for each disagreement."""
        places = cell.astype(np.intp) * self.count + self.found.game - self.first
        return np.bincount(places, amounts, cells * self.count).reshape(cells, -1).astype(np.int64)

    def _moments(self, **counts: tuple[tuple[str, ...], np.ndarray]) -> Moments:
        names = [f"{what}/{name}" for what, (names, _) in counts.items() for name in names]
        return moments_of(names, np.vstack([one for _, one in counts.values()]), self.setup.group)

    def tallies(self) -> Tallies:
        found, group, kinds = self.found, self.setup.group, len(KINDS)
        groups, far = (found.game - self.first) // group, found.far_from_target
        own, theirs = np.minimum(found.scores_at_deal // map_step(found.rules), MAP_SIZE - 1)
        lost = self._by_game(2 * (found.turn >= 0) + ~found.own_crib, 4, -found.points * far)

        edge_in = partial(cell_sums, groups=groups, prices=found.wins, group=group)
        tallies = {
            "edge": self._moments(
                won=(("first",), self.won),
                kind=(KINDS, self._by_game(found.kind, kinds, found.wins)),
                street=(STREETS, self._by_game(found.street, len(STREETS), found.wins)),
            ),
            "points": self._moments(kind=(KINDS, self._by_game(found.kind, kinds, found.points))),
            "decisions": self._moments(
                made=(KINDS, self.decisions),
                differ=(KINDS, self._by_game(found.kind, kinds, None).astype(np.int16)),
            ),
            "losses": self._moments(
                deals=(ROLES, self.far_deals),
                **{half: (ROLES, lost[2 * k : 2 * k + 2]) for k, half in enumerate(HALVES)},
            ),
            "streets": edge_in(found.kind * len(STREETS) + found.street, kinds * len(STREETS)),
            "map": edge_in(own * MAP_SIZE + theirs, MAP_SIZE**2),
        }
        if self.by_expert:
            some = np.flatnonzero(far & ((found.turn >= 0) | (found.points < 0)))
            deals = self.far_deals.reshape(len(ROLES), -1, group).sum(axis=2)[:, groups[some]]
            in_role, cases = pick(deals, found.position[some]), (groups[some], -found.points[some])
            mistake, habit = found.mistake[some], found.habit[some]
            tallies["mistakes"] = habit_sums(mistake, *cases, in_role, prod(MISTAKE_SHAPE))
            tallies["habits"] = habit_sums(habit, *cases, deals.sum(axis=0), len(HABITS))
        return tallies

    def rows(self) -> dict[str, Any]:
        return {ROWS: self.found.to_stored().filter(self.found.game < KEPT_GAMES)}
