import shlex
from dataclasses import replace
from itertools import groupby, product
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binomtest

from criblab.reports import SheetResult, open_run, scorecard
from criblab.reports.stats.records import at_least, streak_chances
from criblab.sim import InputError

QUICK = {"games": 20_000, "seed": 1, "workers": 1}
SAMPLE = Path(__file__).parents[4] / "examples/home_scores.csv"


def sheet(ann_wins, dealers=None):
    scores = {"Ann": [121 if won else 100 for won in ann_wins]}
    scores["Pat"] = [90 if won else 121 for won in ann_wins]
    return scores | ({"First crib": dealers} if dealers else {})


def test_the_figures_of_a_small_sheet():
    result = scorecard(sheet=sheet([1, 1, 1, 0, 1], ["Ann", "Pat", "", "Pat", "Ann"]), **QUICK)
    found = result.to_json()
    ann, pat = found["players"].values()
    assert (found["games"], ann["wins"], ann["skunks"], pat["skunks"]) == (5, 4, 4, 0)
    assert (ann["streak"]["longest"], pat["skunked"], ann["dealing_first"]["value"]) == (3, 4, 1)
    assert result.first_dealer_win_rate == pytest.approx((0.75, *binomtest(3, 4).proportion_ci()))
    assert (found["mean_margin"]["value"], found["repeat_win_rate"]["value"]) == (29, 0.5)
    assert found["equals"]["first_dealer_win_rate"]["value"] == pytest.approx(0.555, abs=0.01)
    assert found["equals"]["skunk_rate"]["value"] == pytest.approx(0.134, abs=0.01)


def test_without_dealers_it_says_what_the_record_would():
    result = scorecard(sheet=sheet([1] * 112 + [0] * 88), **QUICK)
    ann = result.players["Ann"]
    assert ann.by_luck == pytest.approx(binomtest(112, 200, alternative="greater").pvalue)
    assert (ann.verdict, ann.games_to_know, result.first_dealer_win_rate) == (
        "undecided",
        543,
        None,
    )
    assert "112 wins in a row, more than luck gives" in result.findings[-1]


def test_always_dealing_first_is_not_skill():
    wins = [1] * 555 + [0] * 445
    assert scorecard(sheet=sheet(wins), **QUICK).players["Ann"].verdict == "better"
    dealing = scorecard(sheet=sheet(wins, ["Ann"] * 1000), **QUICK)
    assert {one.verdict for one in dealing.players.values()} == {"undecided"}


@pytest.mark.slow
def test_equals_whose_loser_deals_seldom_get_a_verdict_or_a_streak():
    run = scorecard(sheet=sheet([1]), **QUICK | {"games": 200_000}).run
    random, verdicts, streaks = np.random.default_rng(1), [], []
    for _ in range(300):
        results, dealer = [], 0
        for dealer_wins in random.random(100) < 0.555:
            results.append([[0, 1], winner := dealer if dealer_wins else 1 - dealer, dealer, 99, 0])
            dealer = 1 - winner
        ann = SheetResult(replace(run, settings=run.settings | {"results": results})).players["Ann"]
        verdicts.append(ann.verdict != "undecided")
        streaks.append(ann.streak.by_luck)
    assert np.mean(verdicts) <= 0.05 and 0.01 <= np.mean(np.array(streaks) < 0.1) <= 0.12


def test_the_chances_of_wins_and_streaks_by_counting_every_case():
    chances, cases = np.array([0.3, 0.6, 0.3, 0.5, 0.6]), np.array(list(product([0, 1], repeat=5)))
    weights = np.where(cases, chances, 1 - chances).prod(axis=1)
    assert at_least(3, chances) == pytest.approx(weights[cases.sum(axis=1) >= 3].sum())
    next_wins = np.hstack([np.full((32, 1), 0.5), np.where(cases[:, :-1], 0.4, 0.6)])
    weights = np.where(cases, next_wins, 1 - next_wins).prod(axis=1)
    longest = np.array([max(sum(run) for _, run in groupby(case)) for case in cases])
    expected = [weights[longest >= length].sum() for length in range(7)]
    assert streak_chances(5, 0.4, 0.6) == pytest.approx(expected)


def test_tables_of_two_and_three():
    scores = {"Ann": [121, 121, 80], "Pat": [99, 99, 121], "Sam": [None, 70, 110]}
    result = scorecard(sheet=scores | {"Dealer": ["Ann", "", "Sam"]}, **QUICK | {"games": 2000})
    assert list(result.run.parts) == ["equals/2", "equals/3"]
    assert result.players["Sam"].games == 2 and result.players["Ann"].skunks == 1
    assert 0.33 < result.players["Sam"].equal_win_rate < 0.4


def test_the_command_and_its_report(criblab, here):
    Path("crib").mkdir()
    (sheet := Path("crib", "home.csv")).write_bytes(SAMPLE.read_bytes())
    found = criblab("scorecard", sheet, "-n", 2000, "--json", "--out", "run").json
    assert criblab(*shlex.split(found["command"])[1:], "--json").json == found
    sheet.unlink()
    stored = open_run("run")
    assert stored.to_json() == found and len(stored.figures()) == 5
    with pytest.raises(InputError, match="has its own games"):
        scorecard(sheet=SAMPLE, record="1-1")
