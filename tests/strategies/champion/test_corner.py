"""Deals that both sides start close to home, which `champion` has learned by self-play."""

from collections import Counter

import numpy as np
import pytest

from criblab.reports import match
from criblab.sim import Card, Rules
from criblab.sim.game.scoring import peg_rank_points
from criblab.strategies import Champion
from criblab.strategies.champion import throw_chances
from criblab.strategies.champion.equity import equity_after
from criblab.strategies.champion.features import CARD_CUES, THROW_CUES, card_facts, throw_facts
from criblab.strategies.champion.model import CORNER
from criblab.strategies.champion.pegging import size_up
from criblab.strategies.champion.tables import Board, Stakes, shipped_board, shipped_model
from criblab.strategies.champion.training.q_learning import Practice
from criblab.strategies.champion.training.sampling import BATCH, play_deals
from criblab.strategies.champion.turns import read_turns

BOARD = shipped_board(Stakes())


class Swapped(Champion):
    """With other tables for the corner, or none."""

    def __init__(self, corner):
        super().__init__()
        self.board = Board(Stakes())
        self.board.corner = corner

    def _board(self, rules):
        return self.board


def anywhere(farthest, deals=BATCH):
    return np.random.default_rng(5).integers(1, farthest + 1, (2, deals))


def pones_wins(players, needs):
    deals = play_deals(players, needs, seed=7)
    return np.concatenate([(1 + equity_after(deal, BOARD.equity)) / 2 for deal in deals])


def edge(one, other, needs):
    """Above an even share of wins, over both seats."""
    return (pones_wins([one, other], needs) - pones_wins([other, one], needs)).mean() / 2


def assert_within_their_sizes(facts, cues):
    """Nothing checks this in play, where a fact too large would read another cue's weights."""
    numbers = facts[:, cues.amounts :]
    assert (numbers == numbers.round()).all()
    assert ((numbers >= 0) & (numbers < list(cues.sizes.values()))).all()


def test_the_facts_of_every_throw_fit_their_cues():
    assert_within_their_sizes(throw_facts(), THROW_CUES)


def test_the_facts_of_a_card_are_those_on_the_table():
    checked = Counter()

    class Checking(Champion):
        def _choose_places(self, view, games, rows):
            turns = read_turns(view, games[0])
            kinds, _, _, some = size_up(BOARD.pegging, turns, games, CORNER)
            asked = turns, games.take(some), kinds.take(some, 1)
            legal, facts, _ = card_facts(BOARD.corner.moves, BOARD.endgame, *asked)
            assert_within_their_sizes(facts, CARD_CUES)
            for k, place, row in zip(*legal.nonzero(), facts[:300], strict=False):
                check(view, games[some[k]], place, row)
            return super()._choose_places(view, games, rows)

    def check(view, game, place, row):
        def ranks(*fields):
            cards = np.hstack([field[game] for field in fields])
            return (cards[cards >= 0] // 4 + 1).tolist()

        told = dict(zip(CARD_CUES.sizes, row[CARD_CUES.amounts :], strict=True))
        held = ranks(view.hand)
        pile = [*ranks(view.pile), held.pop(place)]
        count, (own, other) = sum(min(rank, 10) for rank in pile), 121 - view.scores[game]
        assert (told["own"], told["other"]) == (max(own - peg_rank_points(pile), 0), other)
        assert [told[name] + 1 for name in ("low", "middle", "high")] == [*held, 14, 14][:3]
        assert (told["card"] + 1, told["count"]) == (pile[-1], count % 31)
        assert told["others"] == 4 - (view.played_by[game] == 1).sum()
        if count < 31 and not told["alone"] and told["others"] > 1:
            assert told["under"] + 1 == [14, *pile][-2]
            seen = ranks(view.hand, view.plays, view.starter, view.discards)
            fitting = [r for r in range(int(told["lowest"]) + 1, 14) if count + min(r, 10) <= 31]
            winning = sum(
                4 - seen.count(r) for r in fitting if peg_rank_points([*pile, r]) >= other
            )
            assert row[5] * 8 == winning
            checked[winning > 0] += 1

    pones_wins([Checking()] * 2, anywhere(CORNER, 4000))
    assert min(checked[True], checked[False]) > 100


@pytest.mark.parametrize("needs", [(1, 1), (2, 3), (4, 4), (7, 3), (8, 8)])
@pytest.mark.parametrize("seat", [0, 1])
def test_its_chances_at_the_throw_come_true(needs, seat):
    class Telling(Champion):
        def discard(self, view):
            found = throw_chances(view.hand, view.own_crib, view.scores, view.rules)
            self.told = found.chance.max(1)
            return super().discard(view)

    players = [Telling(), Telling()]
    won = abs(seat - pones_wins(players, np.tile(np.c_[list(needs)], BATCH)))
    assert players[seat].told.mean() == pytest.approx(won.mean(), abs=0.015)
    assert np.polyfit(players[seat].told, won, 1)[0] == pytest.approx(1, abs=0.15)


def test_it_keeps_no_hand_that_only_beats_an_opponent_blind_to_the_score():
    """Against `expert`, which seldom pairs, the wrong throw from this hand looks far the best."""
    hand, start = "2C 2S 3C 5C TC KC", "120-120*"
    options = {"hands": hand, "start": start, "first_deal": "fixed", "games": 10_000, "seed": 1}
    won = match("champion", "champion", **options).win_rate[0].value
    assert won > 0.4
    cards = np.array([sorted(Card(card).index for card in hand.split())], np.int16)
    told = throw_chances(cards, np.array([False]), np.array([[120, 120]], np.int16), Rules())
    assert told.chance.max() == pytest.approx(won, abs=0.06)


def test_the_corner_wins_more_than_the_guesses_alone():
    assert edge(Champion(), Swapped(None), anywhere(4)) > 0.02


def test_a_little_practice_already_helps():
    practice = Practice(12, seed=1)
    practice.play(shipped_model(), 12, 1, lambda: None)
    learned = Swapped(BOARD.corner._replace(**practice.learned()))
    assert edge(learned, Swapped(None), anywhere(4)) > 0.007


@pytest.mark.parametrize(("skunk", "used"), [(31, True), (CORNER + 1, True), (CORNER, False)])
def test_the_corner_is_not_used_where_it_could_hold_a_skunk(skunk, used):
    assert (Board(Stakes.under(Rules(skunk=skunk), (1, 2, 3))).corner is not None) == used
