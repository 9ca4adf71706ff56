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
from criblab.strategies.champion.features import CARD_NETWORK, card_features
from criblab.strategies.champion.model import CORNER
from criblab.strategies.champion.pegging import classify_turns
from criblab.strategies.champion.tables import Lookups, Stakes, shipped_lookups, shipped_model
from criblab.strategies.champion.training.q_learning import CornerTrainer
from criblab.strategies.champion.training.sampling import BATCH_SIZE, play_deals
from criblab.strategies.champion.training.throw_features import THROW_NETWORK, throw_features
from criblab.strategies.champion.turns import read_turns
from criblab.strategies.table_files import Checkpoint

LOOKUPS = shipped_lookups(Stakes())


class Swapped(Champion):
    """With other tables for the corner, or none."""

    def __init__(self, corner):
        super().__init__()
        self.lookups = Lookups(Stakes())
        self.lookups.corner = corner

    def _lookups(self, rules):
        return self.lookups


def anywhere(farthest, deals=BATCH_SIZE):
    return np.random.default_rng(5).integers(1, farthest + 1, (2, deals))


def pones_wins(players, needs):
    deals = play_deals(players, needs, seed=7)
    return np.concatenate([(1 + equity_after(deal, LOOKUPS.equity)) / 2 for deal in deals])


def edge(one, other, needs):
    """Above an even share of wins, over both seats."""
    return (pones_wins([one, other], needs) - pones_wins([other, one], needs)).mean() / 2


def assert_within_their_sizes(features, embeddings):
    """Nothing checks this in play, where too large a feature would read another table's rows."""
    numbers = features[:, embeddings.dense :]
    assert (numbers == numbers.round()).all()
    assert ((numbers >= 0) & (numbers < list(embeddings.sizes.values()))).all()


def test_the_features_of_every_throw_fit_their_embeddings():
    assert_within_their_sizes(throw_features(), THROW_NETWORK)


@pytest.mark.slow
def test_the_features_of_a_card_are_those_on_the_table():
    checked = Counter()

    class Checking(Champion):
        def choose_places(self, view, games, rows):
            turns = read_turns(view, games[0])
            clusters, _, _, some = classify_turns(LOOKUPS.pegging, turns, games, CORNER)
            asked = turns, games.take(some), clusters.take(some, 1)
            legal, features, _ = card_features(LOOKUPS.corner.moves, LOOKUPS.endgame, *asked)
            assert_within_their_sizes(features, CARD_NETWORK)
            for k, place, row in zip(*legal.nonzero(), features[:300], strict=False):
                check(view, games[some[k]], place, row)
            return super().choose_places(view, games, rows)

    def check(view, game, place, row):
        def ranks(*fields):
            cards = np.hstack([field[game] for field in fields])
            return (cards[cards >= 0] // 4 + 1).tolist()

        told = dict(zip(CARD_NETWORK.sizes, row[CARD_NETWORK.dense :], strict=True))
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


@pytest.mark.slow
@pytest.mark.parametrize("needs", [(1, 1), (2, 3), (4, 4), (7, 3), (8, 8)])
@pytest.mark.parametrize("seat", [0, 1])
def test_its_chances_at_the_throw_come_true(needs, seat):
    class Telling(Champion):
        def discard(self, view):
            found = throw_chances(view.hand, view.own_crib, view.scores, view.rules)
            self.told = found.chance.max(1)
            return super().discard(view)

    players = [Telling(), Telling()]
    won = abs(seat - pones_wins(players, np.tile(np.c_[list(needs)], BATCH_SIZE)))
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


@pytest.mark.slow
def test_the_corner_wins_more_than_the_priors_alone():
    assert edge(Champion(), Swapped(None), anywhere(4)) > 0.02


@pytest.mark.slow
def test_a_little_training_already_helps():
    trainer = CornerTrainer(12, seed=1)
    trainer.play(shipped_model(), 12, 1, lambda: None)
    learned = Swapped(LOOKUPS.corner._replace(**trainer.learned()))
    assert edge(learned, Swapped(None), anywhere(4)) > 0.007


@pytest.mark.slow
def test_training_goes_on_from_a_checkpoint_as_if_never_stopped(tmp_path):
    whole, later = CornerTrainer(2, seed=1), CornerTrainer(2, seed=2)
    whole.play(shipped_model(), 1, 1, lambda: None)
    (checkpoint := Checkpoint(tmp_path / "corner.npz")).save(**whole.state())
    later.restore(checkpoint.load())
    for trainer in whole, later:
        trainer.play(shipped_model(), 1, 2, lambda: None)
    assert all(map(np.array_equal, whole.learned().values(), later.learned().values()))


@pytest.mark.parametrize(("skunk", "used"), [(31, True), (CORNER + 1, True), (CORNER, False)])
def test_the_corner_is_not_used_where_it_could_hold_a_skunk(skunk, used):
    assert (Lookups(Stakes.under(Rules(skunk=skunk), (1, 2, 3))).corner is not None) == used
