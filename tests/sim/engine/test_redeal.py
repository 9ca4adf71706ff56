import numpy as np
import pytest
from scipy.stats import chisquare

from criblab.sim.engine.batches import make_batch
from criblab.sim.engine.deal import Deal
from criblab.sim.engine.games import play_deal
from criblab.sim.engine.redeal import play_again, throw_in_other_deals
from criblab.sim.plugins.setups import make_setup


@pytest.fixture
def played():
    setup = make_setup(["random", "folk"], seed=1)
    batch, strategies = make_batch(setup, 0, 400), [one.strategy() for one in setup.players]
    play_deal(deal := Deal(setup, batch, 0, np.arange(400), *batch.by_position()), strategies)
    return deal, strategies


@pytest.mark.parametrize("asked", [False, True])
def test_a_deal_goes_the_same_way_again(played, asked):
    (deal, strategies), games = played, np.arange(0, 400, 3)
    again = play_again(deal, games, strategies, lambda turn: np.full(len(games), asked), {})
    assert (again.plays == deal.plays[:, games]).all()
    assert (again.scores == deal.scores[:, games]).all()


def test_other_deals_keep_one_hand_and_shuffle_the_rest_fairly(played):
    deal, strategies = played
    deal.batch.packs[:] = np.arange(400) + 7  # The same hand meets 400 other packs.
    deal.hands[:], deal.players[:] = deal.hands[..., :1], deal.players[:, :1]
    games, hand = np.arange(400), deal.hands[0, :, :1]
    thrown = hand[[1, 4]].repeat(400, axis=1)
    again = throw_in_other_deals(deal, games, deal.players[0, 0], thrown, strategies, 10)
    assert (again.hands[0] == hand).all() and (again.discards[0] == hand[[1, 4]]).all()
    unseen = np.sort([*again.hands[1], again.starter], axis=0)
    assert (np.diff(unseen, axis=0) > 0).all() and not np.isin(unseen, hand).any()
    for cards in again.hands[1], again.starter:
        assert chisquare(np.delete(np.bincount(cards.ravel(), minlength=52), hand)).pvalue > 0.01
