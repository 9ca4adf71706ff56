"""Do the dealer study's intervals cover the truth? Run as a script for the long version."""

import sys
from collections import Counter

import numpy as np
import pytest

from criblab.reports import dealer
from criblab.reports.stats.jackknife import FOLDS, Replicates, divide, resample
from criblab.sim import Series


def figures(games, seed):
    stats = dealer(games=games, seed=seed, ladder=[], workers=1).statistics
    return {
        "first dealer": stats.wins(),
        "edge a deal": stats.edge(),
        "map at 0*-0": stats.board.at(0, 0).estimate(),
        "map at 117*-115": stats.board.at(117, 115).estimate(),
        "fair head start": stats.fair_head_start,
        "leading": stats.worth_to_pone("leads"),
        "showing first": stats.worth_to_pone("shows_first"),
        "best of 7": stats.series[Series(best_of=7)],
    }


def coverage(games, seeds, truth_games):
    truth, covered = figures(truth_games, seed=10**6), Counter()
    for seed in range(seeds):
        for name, estimate in figures(games, seed).items():
            covered[name] += not estimate.excludes(truth[name].value)
    return {name: count / seeds for name, count in covered.items()}


@pytest.mark.slow
def test_a_small_study_covers_a_large_one():
    assert np.mean(list(coverage(200, seeds=10, truth_games=200_000).values())) >= 0.88


def test_the_jackknife_covers_a_paired_difference_95_times_in_100():
    random, trials, games = np.random.default_rng(1), 2000, 100
    both, first, second, _ = np.moveaxis(
        random.multinomial(games, [0.45, 0.08, 0.05, 0.42], (FOLDS, trials)), -1, 0
    )
    played = resample(np.full((FOLDS, trials), games))
    a, b = (Replicates(divide(resample(both + w), played), FOLDS * games) for w in (first, second))
    _, low, high = a.less(b).bounds((-1, 1)).T
    assert 0.935 < np.mean((low < 0.03) & (high > 0.03)) < 0.965


def test_what_was_never_seen_still_gets_an_interval():
    never = Replicates(np.zeros(FOLDS + 1), 100).estimate()
    assert never.low == 0 and 0.03 < never.high < 0.04
    assert Replicates(np.full(FOLDS + 1, 0.5), 1).estimate() == (0.5, 0, 1)


if __name__ == "__main__":
    seeds = int(sys.argv[1]) if sys.argv[1:] else 200
    for name, share in coverage(500, seeds, truth_games=4_000_000).items():
        print(f"{name:18}{share:.1%}")
