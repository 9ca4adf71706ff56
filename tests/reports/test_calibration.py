"""The quick form of reports/calibration.py. Each bound is about three standard errors from 95%."""

import pytest

from criblab.reports import calibration, compare, match
from criblab.reports.calibration import ERRATIC, RIVALS, SELF_PLAY
from criblab.sim import Rules, Series

pytestmark = pytest.mark.slow

LONG = 600_000


@pytest.mark.parametrize(
    ("players", "duplicate"), [(RIVALS, True), (RIVALS, False), (SELF_PLAY, True)]
)
def test_the_intervals_of_100_games_cover(players, duplicate):
    covered = calibration.match_coverage(players, 100, duplicate, seeds=120, long=LONG)
    assert min(covered.values()) >= 0.89, covered
    del covered["double skunks"]  # too rare in 100 games for any interval to be tight
    assert sum(covered.values()) / len(covered) <= 0.98, covered


def test_compare_seldom_names_a_winner_between_equals():
    assert calibration.false_winners(ERRATIC, 400, seeds=20) <= 0.05


def test_intervals_hold_where_compare_stops():
    covered = calibration.stopped_coverage(seeds=8, long=LONG)
    assert min(covered.values()) >= 7 / 8, covered


def test_the_adjusted_rate_agrees_with_a_long_raw_run():
    result = compare(*RIVALS, games=50_000, min_games=50_000, split=False, seed=5, workers=1)
    assert not result.adjusted_win_rate.excludes(
        calibration.long_run(RIVALS, LONG).win_rate(0).value
    )


def test_ratings_cover():
    covered = calibration.rating_coverage(200, seeds=12, long=20_000)
    assert min(covered["ratings"], covered["gaps"]) >= 0.85, covered
    assert covered["a false gap"] <= 1 / 12


def test_the_first_dealer_of_a_series_covers_that_of_single_games():
    players, series = ("schell", ERRATIC), Series(best_of=3)
    covered = calibration.match_coverage(players, 50, True, seeds=40, long=10_000, series=series)
    assert covered["first dealer"] >= 0.85, covered


def test_a_change_of_rule_covers():
    covered = calibration.paired_coverage(SELF_PLAY, Rules(shows_first="dealer"), 300, 60, 60_000)
    assert min(covered.values()) >= 0.86, covered


def test_a_review_covers():
    covered = calibration.review_coverage("greedy", 100, seeds=30, long=10_000)
    assert min(covered.values()) >= 0.8, covered


def test_an_edge_at_the_margin_is_not_called_equivalent():
    assert calibration.near_the_margin(RIVALS, seeds=8, long=LONG)["equivalent"] == 0


def test_other_levels_cover_at_their_own_rates():
    covered = calibration.level_coverage((0.5, 0.99), 300, seeds=100, long=LONG)
    assert 0.35 <= covered[0.5]["margin"] <= 0.65, covered
    assert min(covered[0.99].values()) >= 0.96, covered


def test_a_match_that_stops_on_its_width_covers():
    truth = calibration.long_run(RIVALS, LONG).win_rate(0).value
    assert calibration.within_coverage(match, RIVALS, truth, seeds=20, within="3%")[1] >= 0.8


@pytest.mark.parametrize(("chance", "within"), [(0.5, 0.03), (0.002, 0.002)])
def test_stopping_on_the_width_covers_a_common_event_and_a_rare_one(chance, within):
    assert calibration.stopping_coverage([1 - chance, chance], within, trials=2000)[1] >= 0.935


def test_a_merged_run_covers():
    covered = calibration.merged_coverage(seeds=12, long=LONG)
    assert sum(covered.values()) / len(covered) >= 0.85, covered
