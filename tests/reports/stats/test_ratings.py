from itertools import combinations
from math import log10

import numpy as np
import pytest

from criblab.reports.stats import ratings


def pairings(pairs, wins, games):
    wins = np.array(wins)
    return ratings.Pairings(np.array(pairs), np.full(wins.shape, games), wins)


def test_three_wins_in_four_are_191_elo_points():
    fit = ratings.fit(pairings([(0, 1)], [[75_000] * 10], 100_000), 2, anchor=1)
    assert fit.values == pytest.approx([400 * log10(3), 0], abs=0.01)


def test_an_entrant_who_never_loses_has_a_finite_rating():
    fit = ratings.fit(pairings([(0, 1), (0, 2), (1, 2)], [[2] * 50, [2] * 50, [1] * 50], 2), 3)
    assert 0 < fit.rating(0).low < fit.rating(0).high < 2000


def test_intervals_follow_luck_that_pairings_share():
    # Entrant 0 has good and bad blocks against everyone at once, or against each separately.
    luck = np.random.default_rng(0).integers(-20, 21, (9, 128))
    pairs = list(combinations(range(10), 2))
    level = np.zeros((len(pairs) - 9, 128), int)
    shared, apart = (
        ratings.fit(pairings(pairs, 50 + np.vstack([rows, level]), 100), 10).covariance[0, 0]
        for rows in (luck[[0] * 9], luck)
    )
    assert shared / apart == pytest.approx(9, rel=0.3)


def test_holm_stops_at_the_first_failure():
    assert ratings.holm(np.array([0.03, 0.001, 0.04, 0.016])).tolist() == [False, True, False, True]


def test_cycles_are_made_of_clear_wins_only():
    pairs = [(0, 1), (1, 2), (0, 2), (0, 3)]
    ring = pairings(pairs, [[7] * 20, [7] * 20, [3] * 20, [9] * 20], 10)
    assert ratings.cycles(ratings.clear_wins(ring), 4) == [[0, 1, 2]]
    ring.wins[2] = [4, *[5] * 19]
    assert ratings.cycles(ratings.clear_wins(ring), 4) == []
    assert ratings.cycles([(0, 2), (2, 1), (1, 3), (3, 0)], 4) == [[0, 2, 1, 3]]


@pytest.mark.parametrize(
    ("games", "off", "least", "most"), [(2, 0, 0, 0.05), (200, 0, 0.01, 0.07), (200, 0.03, 0.9, 1)]
)
def test_a_misfit_is_found_where_there_is_one_and_seldom_elsewhere(games, off, least, most):
    random, pairs, found = np.random.default_rng(1), list(combinations(range(4), 2)), []
    strengths = [0, -50, -120, -700]
    chances = np.array([ratings.win_rate_of(strengths[a] - strengths[b]) for a, b in pairs])
    chances[0] += off
    for _ in range(300):
        played = pairings(pairs, random.binomial(games, chances[:, None], (6, 128)), games)
        found.append(bool(ratings.misfits(played, ratings.fit(played, 4))))
    assert least <= np.mean(found) <= most
