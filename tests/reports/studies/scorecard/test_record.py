from itertools import product

import numpy as np
import pytest
from scipy.stats import binom, binomtest

from criblab.reports import Record, scorecard
from criblab.reports.stats.confidence import DEFAULT_LEVEL, Level
from criblab.reports.studies.scorecard.record import read_record
from criblab.sim import InputError


def record(wins, losses, skunks=None, level=DEFAULT_LEVEL):
    return Record(wins, losses, skunks, level)


@pytest.mark.parametrize(
    "written",
    ["112-88", "112 – 88", "112:88", "112,88", "112/88", "112 to 88", "112 of 200", (112, 88)],
)
def test_a_record_is_read_as_people_write_it(written):
    assert read_record(written, None)["record"] == [112, 88]


def test_thousands_may_have_commas():
    assert read_record("1,120-1,088", "0-0") == {"record": [1120, 1088], "skunks": [0, 0]}


@pytest.mark.parametrize(
    ("written", "skunks", "why"),
    [
        ("112/200", None, "could be won and lost, or won out of all"),
        ("30/14", None, "Give its games too"),
        ("16/7", "1-0", "has 2 won by a skunk"),
        ("1,120", None, "as won and lost"),
        ("112", None, "as won and lost"),
        (112, None, "as won and lost"),
        ("112-88-3", None, "as won and lost"),
        ((112, -88), None, "as won and lost"),
        ("9 of 8", None, "more won than"),
        ("0-0", None, "from 1 to 1,000,000"),
        ("5-4", "6-0", "has 5 won, so 6 cannot"),
        ("5-4", "7", "Write the skunks as won and lost"),
        (None, "1-1", "part of a record"),
    ],
)
def test_a_doubtful_record_is_refused_with_the_reason(written, skunks, why):
    with pytest.raises(InputError, match=why):
        read_record(written, skunks)


def test_112_to_88_could_be_luck():
    found, test = record(112, 88), binomtest(112, 200, alternative="greater")
    assert found.win_rate[1:] == pytest.approx(tuple(binomtest(112, 200).proportion_ci()))
    assert (found.verdict, found.by_luck) == ("undecided", pytest.approx(test.pvalue))
    assert record(88, 112).by_luck == found.by_luck
    assert record(112, 88, level=Level(0.8)).verdict == "better"
    assert (record(120, 80).verdict, record(80, 120).verdict) == ("better", "worse")


def test_no_verdict_is_reached_by_equals_more_than_one_time_in_forty():
    assert record(7, 1, (0, 0)).verdict == "undecided"
    for wins, losses, given, taken in product(range(1, 13), range(4), range(3), range(2)):
        if given <= wins and taken <= losses:
            found = record(wins, losses, (given, taken))
            assert (found.verdict != "undecided") == (found.by_luck < 1 / 40)


def test_a_clubs_card_is_game_points_and_wins():
    assert read_record("16/7", None)["record"] == [7, 2]
    assert read_record("16/7", None, 12)["record"] == read_record("16/7 of 12", None)["record"]
    result = scorecard(record="16/7", games=200, seed=1, workers=1)
    assert "7 won of 9 games" in result.notes[0] and "16/7 of 9" in result.command


def test_skunks_can_decide_it():
    assert record(112, 88, (25, 5)).verdict == "better"
    assert record(112, 88, (25, 5)).games_to_know < 543 < record(112, 88, (5, 15)).games_to_know
    assert record(100, 100).games_to_know is None


def test_luck_with_skunks_is_a_coin_for_every_game():
    worths = [3, 3, 3, 2, 2, 2, 2, 2]
    totals = np.array(list(product([0, 1], repeat=8))) @ worths
    assert record(6, 2, (2, 1)).by_luck == pytest.approx(np.mean(totals >= 14))


def test_the_games_to_know_show_the_edge_four_times_in_five():
    games = record(112, 88).games_to_know
    shown = [wins for wins in range(games) if record(wins, games - wins).verdict == "better"]
    assert binom.pmf(shown, games, 0.56).sum() == pytest.approx(0.8, abs=0.02)
    assert (record(9, 0).games_to_know, record(5, 0).verdict) == (6, "undecided")


def test_the_record_is_the_answer():
    answer = scorecard(record="112-88", length=1, games=200, seed=1, workers=1).findings[0]
    for part in "does not show", "56% ± 7", "one time in 19", "about 540 games":
        assert part in answer
    assert "either way" not in answer and "So few games" not in answer


def test_a_short_record_says_why_it_shows_nothing():
    answer = scorecard(record="5-0", length=1, games=200, seed=1, workers=1).findings[0]
    for part in "does not show", "one time in 32", "needs about one time in 40", "So few games":
        assert part in answer
