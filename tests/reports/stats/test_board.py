"""The recursions, against plain ones and against the engine."""

from functools import cache

import numpy as np
import pytest

from criblab.reports import dealer, match
from criblab.reports.stats.board import dealer_chances
from criblab.reports.stats.jackknife import FOLDS
from criblab.reports.stats.series import series_chances
from criblab.reports.studies.dealer.tallies import RaceTally
from criblab.sim import Player, Series, load_rules
from criblab.sim.engine.batches import Observer, play_batch
from criblab.sim.plugins.setups import make_setup


class ScoringLog(Observer):
    """Each deal that starts far from the target, as (side, points) in order."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.deals = []

    def deal(self, deal):
        for game in range(len(deal)):
            if max(deal.scores_at_deal[:, game]) <= 121 - 45:
                claims = [(int(c.position[game]) % 2, int(c.points[game])) for c in deal.claims]
                self.deals.append([claim for claim in claims if claim[1]])


def plain_chances(deals):
    scoring = [deal for deal in deals if deal]
    idle = 1 - len(scoring) / len(deals)

    @cache
    def given_a_score(dealer_needs, pone_needs):
        total = 0
        for deal in scoring:
            needs = [dealer_needs, pone_needs]
            for side, points in deal:
                needs[side] -= points
                if needs[side] <= 0:
                    total += side == 0
                    break
            else:
                total += 1 - chance(needs[1], needs[0])
        return total / len(scoring)

    def chance(mine, theirs):
        # An even number of scoreless deals leaves the deal with us.
        return (given_a_score(mine, theirs) + idle * (1 - given_a_score(theirs, mine))) / (1 + idle)

    return chance


@pytest.mark.parametrize(
    ("player", "rules"),
    [
        ("schell", load_rules()),
        ("random", load_rules(leads="dealer", shows_first="dealer", heels=5)),
        ("greedy", load_rules("partners")),
        (Player("greedy", overlook=0.3, notice=0.5), load_rules(muggins=True)),
        (Player("random", overlook=0.9), load_rules()),  # many deals score nothing at all
    ],
)
def test_the_recursion_equals_walking_through_every_deal_claim_by_claim(player, rules):
    setup, games = make_setup([player] * rules.players, seed=3, rules=rules), 4
    races, log = RaceTally(setup, 0, games), ScoringLog(setup, 0, games)
    play_batch(setup, 0, games, [races, log])
    found, plain = dealer_chances(**races.tallies(), size=34)[..., 0], plain_chances(log.deals)
    wanted = [[plain(a, b) for b in range(1, 35)] for a in range(1, 35)]
    assert found == pytest.approx(np.array(wanted), abs=1e-12)


def test_who_pegs_out_first_goes_by_the_order_of_the_play():
    # One kind of deal: the dealer pegs 2, pone 3, and then the dealer 4.
    totals, strides = np.zeros((2, FOLDS, 7, 4), np.int64)
    totals[:, 6, 3] = strides[:, 0, 0] = strides[:, 2, 3] = 1
    strides[:, 2, 0] = strides[:, 6, 3] = -1
    chance = dealer_chances(totals, strides, 6)[..., 0]
    assert (chance[2 - 1, 1 - 1], chance[3 - 1, 3 - 1], chance[6 - 1, 4 - 1]) == (1, 0, 1)


def test_a_best_of_three_by_hand():
    p = 0.6
    ends = np.zeros((2, 2, 3))
    ends[0, 1, 0], ends[1, 0, 0] = p, 1 - p
    alternating = p * (1 - p) + p * p * p + (1 - p) * (1 - p) * p
    for next_deal in "alternate", "loser":
        chances = series_chances(ends, (1, 1, 1), next_deal)(2)
        assert chances == pytest.approx([alternating, 1 - alternating])


@pytest.mark.slow
@pytest.mark.parametrize(("preset", "target"), [("standard", 20), ("three", 20), ("partners", 34)])
def test_series_odds_agree_with_series_that_are_played(preset, target):
    # So short a game gives the dealer an edge large enough to tell the kinds of series apart.
    rules = load_rules(preset, target=target, skunk=8, double_skunk=14)
    study = dealer(games=40_000, seed=1, rules=rules, ladder=[], workers=1)
    found = {}
    for next_deal in "loser", "alternate":
        series = Series(first_to=3, scale="1/2/3", next_deal=next_deal)
        options = {"rules": rules, "series": series, "first_deal": "fixed", "workers": 1}
        played = match(*["schell"] * rules.players, games=40_000, seed=2, **options)
        found[next_deal] = study.statistics.series[series].value
        assert found[next_deal] == pytest.approx(played.series_win_rate[0].value, abs=0.008)
    assert abs(found["loser"] - found["alternate"]) > 0.016
