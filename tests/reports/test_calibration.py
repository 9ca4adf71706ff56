"""The quick form of reports/calibration/. Each bound is about three standard errors from 95%."""

import pytest

from criblab.reports import compare, match
from criblab.reports.calibration import (
    adjusted,
    advice,
    analyses,
    club,
    luck,
    matches,
    measures,
    ratings,
    reviews,
    stopping,
)
from criblab.reports.calibration.runs import ERRATIC, NEAR_TWINS, RIVALS, SELF_PLAY, long_run
from criblab.sim import Rules, Series

pytestmark = pytest.mark.slow

LONG = 600_000


@pytest.mark.parametrize(
    ("players", "duplicate"), [(RIVALS, True), (RIVALS, False), (SELF_PLAY, True)]
)
def test_the_intervals_of_100_games_cover(players, duplicate):
    covered = matches.match_coverage(players, 100, duplicate, seeds=120, long=LONG)
    assert min(covered.values()) >= 0.89, covered
    del covered["double skunks"]  # too rare in 100 games for any interval to be tight
    assert sum(covered.values()) / len(covered) <= 0.98, covered


def test_compare_seldom_names_a_winner_between_equals():
    assert stopping.false_winners(ERRATIC, 400, seeds=20) <= 0.05


def test_intervals_hold_where_compare_stops():
    covered = stopping.stopped_coverage(seeds=8, long=LONG)
    assert min(covered.values()) >= 7 / 8, covered


def test_the_adjusted_rate_agrees_with_a_long_raw_run():
    result = compare(*RIVALS, games=50_000, min_games=50_000, split=False, seed=5, workers=1)
    assert not result.adjusted_win_rate.excludes(long_run(RIVALS, LONG).win_rate(0).value)


def test_ratings_cover():
    covered = ratings.rating_coverage(200, seeds=12, long=20_000)
    assert min(covered["ratings"], covered["gaps"]) >= 0.85, covered
    assert covered["a false gap"] <= 1 / 12


def test_the_first_dealer_of_a_series_covers_that_of_single_games():
    players, series = ("schell", ERRATIC), Series(best_of=3)
    covered = matches.match_coverage(players, 50, True, seeds=40, long=10_000, series=series)
    assert covered["first dealer"] >= 0.85, covered


def test_a_change_of_rule_covers():
    covered = matches.paired_coverage(SELF_PLAY, Rules(shows_first="dealer"), 300, 60, 60_000)
    assert min(covered.values()) >= 0.86, covered


def test_a_review_covers():
    covered = reviews.review_coverage(("greedy", "expert"), 400, seeds=20, long=10_000)
    assert min(covered.values()) >= 0.8, covered


def test_an_edge_at_the_margin_is_not_called_equivalent():
    assert stopping.near_the_margin(RIVALS, seeds=8, long=LONG)["equivalent"] == 0


def test_other_levels_cover_at_their_own_rates():
    covered = matches.level_coverage((0.5, 0.99), 300, seeds=100, long=LONG)
    assert 0.35 <= covered[0.5]["margin"] <= 0.65, covered
    assert min(covered[0.99].values()) >= 0.96, covered


def test_a_match_that_stops_on_its_width_covers():
    truth = long_run(RIVALS, LONG).win_rate(0).value
    assert stopping.within_coverage(match, RIVALS, truth, seeds=20, within="3%")[1] >= 0.8


@pytest.mark.parametrize(("chance", "within"), [(0.5, 0.03), (0.002, 0.002)])
def test_stopping_on_the_width_covers_a_common_event_and_a_rare_one(chance, within):
    assert stopping.stopping_coverage([1 - chance, chance], within, trials=2000)[1] >= 0.935


def test_a_merged_run_covers():
    covered = matches.merged_coverage(seeds=12, long=LONG)
    assert sum(covered.values()) / len(covered) >= 0.85, covered


def near_95(covered, least=0.88):
    """No share is far too low, and the intervals are not all so wide that they never miss."""
    return least <= min(covered.values()) < 1


@pytest.mark.parametrize("duplicate", [True, False])
def test_an_adjusted_rate_covers_that_of_a_long_run_as_played(duplicate):
    usual, at_99 = adjusted.adjusted_coverage(RIVALS, 300, 200, LONG, duplicate)
    assert 0.9 <= usual < 1 and at_99 >= 0.97


def test_adjusted_ratings_cover():
    covered = ratings.rating_coverage(300, seeds=8, long=20_000, adjust=True)
    assert min(covered["ratings"], covered["gaps"]) >= 0.82, covered


def test_an_adjusted_sweep_covers():
    covered = adjusted.sweep_coverage(RIVALS, "target", [121, 61], 400, seeds=20, long=100_000)
    assert min(covered.values()) >= 0.8, covered


def test_a_game_between_near_twins_is_worth_ten_and_the_controls_average_zero(monkeypatch):
    monkeypatch.setattr(luck, "ROUNDS", 1)
    found = luck.gain(NEAR_TWINS, 10_000)
    assert found.adjusted > 10 > found.duplicates and found.drift < 3.5


@pytest.mark.parametrize("family", [measures.CELLS, measures.BIG_HANDS, measures.FIRST_DEALS])
def test_cells_and_big_hands_cover(family):
    covered = family.coverage([500], seeds=40, long=100_000)
    assert near_95(covered[500, 0.95], least=0.85), covered


@pytest.mark.parametrize("question", advice.QUESTIONS)
def test_the_gaps_of_advice_cover_all_at_once(question):
    covered = advice.gap_coverage(advice.QUESTIONS[question], 200, seeds=20, long=10_000)
    assert min(covered["means"], covered["all gaps"]) >= 0.8, covered
    assert covered["a false gap"] <= 0.1


def test_the_costs_of_a_season_cover_though_blunders_are_rare():
    covered = analyses.season_coverage([20], seasons=100, games=100, deals=16)[20]
    assert near_95(covered, least=0.9), covered


def test_the_cost_of_a_choice_covers():
    assert analyses.choice_coverage(1, 32, seeds=8, long=1000) >= 0.9


def test_a_scorecard_covers():
    covered = club.scorecard_coverage(RIVALS, 500, seeds=20, long=100_000)
    assert near_95(covered, least=0.8), covered


def test_the_chance_of_going_on_from_a_small_field_covers():
    covered = club.small_field_coverage(2, 2000, seeds=50, long=400_000)
    assert near_95(covered, least=0.8), covered


def test_a_record_covers_and_seldom_shows_an_edge_between_equals():
    covered = club.record_coverage((0.07, 0.43, 0.43, 0.07), 200, seeds=500)
    assert covered.pop("an edge shown") <= 0.08
    assert near_95(covered, least=0.92), covered


def test_the_chart_for_the_club_table_covers():
    covered = club.chart_coverage(2000, seeds=8, long=200_000)
    assert near_95(covered, least=0.84), covered
