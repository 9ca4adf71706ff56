import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from criblab.sim import BatchStrategy, InputError, Rules, replay
from criblab.sim.engine.deal import DEALER, PONE, Phase
from criblab.strategies import Champion, Expert
from criblab.strategies.champion.training.sampling import play_deals

FAR = np.full((2, 20_000), 121)
EXAMPLE = Path(__file__).parents[3] / "examples/twenty_six.py"


def deal_of(player, seat):
    [deal] = play_deals([Expert(), player] if seat else [player, Expert()], FAR, 1)
    return deal


@pytest.mark.parametrize("seat", [0, 1])
def test_offence_scores_more_and_defence_concedes_less(seat):
    own, other = (DEALER, PONE) if seat else (PONE, DEALER)
    off, level, on = (deal_of(Champion(aggression=a), seat).points for a in (-0.6, 0, 0.6))
    for phases in [Phase.PEGGING], list(Phase):
        less, usual, more = (points[phases].sum(0).mean(1) for points in (off, level, on))
        assert more[own] > usual[own] + 0.02
        assert less[other] < usual[other] - 0.02
    net = [(points[:, own].sum() - points[:, other].sum()) for points in (off, level, on)]
    assert net[1] == max(net)


def test_no_aggression_is_all_but_experts_play():
    level, usual = deal_of(Champion(aggression=0), 0), deal_of(Expert(), 0)
    assert np.array_equal(level.discards, usual.discards)
    assert (level.plays == usual.plays).all(0).mean() > 0.9


class Vetoed(BatchStrategy):
    """Rules out a throw or card that the player did not want, and so should change nothing."""

    def __init__(self, player):
        self.player, self.same, self.asked = player, 0, 0

    def discard(self, view):
        return self.player.discard(view._handed_on(np.tile(np.arange(15) > 6, (len(view), 1))))

    def play(self, view):
        wanted = self.player.play(view)
        ranks = view.hand >> 2
        allowed = (ranks == ranks[np.arange(len(view)), wanted, None]) | (ranks % 2 == 0)
        narrowed = self.player.play(view._handed_on(allowed))
        assert allowed[np.arange(len(view)), narrowed][view.active].all()
        games = np.flatnonzero(view.active)
        self.same += (ranks[games, narrowed[games]] == ranks[games, wanted[games]]).sum()
        self.asked += len(games)
        return narrowed


def test_a_narrowed_choice_stays_among_those_allowed():
    deal = deal_of(player := Vetoed(Champion(aggression=0.5)), 0)
    assert (deal.discards[PONE] != deal.hands[PONE, 0]).all()
    assert player.same / player.asked > 0.98


@pytest.mark.parametrize("aggression", [1.5, "on", True, float("nan")])
def test_a_bad_aggression_is_refused(aggression):
    with pytest.raises(InputError, match="from -1"):
        Champion(aggression=aggression)


def test_an_aggression_is_refused_where_it_would_do_nothing():
    with pytest.raises(InputError, match="no game_points"):
        Champion(game_points=True, aggression=0.5)
    with pytest.raises(InputError, match="pone leading"):
        Champion(aggression=0.5).prepare(Rules(leads="dealer"))


def test_twenty_six_theory_has_the_first_dealer_defend_and_pone_attack():
    ahead = runpy.run_path(str(EXAMPLE))["ahead_of_par"]

    def at(own, other, dealing):
        return ahead(SimpleNamespace(scores_at_deal=(own, other), is_dealer=dealing, rules=Rules()))

    assert at(0, 0, True)
    assert not at(0, 0, False)
    assert at(7, 0, False)  # Seven holes bring pone to par, and pone counts first.
    assert not at(6, 0, False)
    assert len(replay([str(EXAMPLE), "expert"], "0-3", seed=1)) == 4
