import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

from criblab.reports import Interrupted, match, open_run, resume, scorecard
from criblab.reports.calibration.club import in_whole_rounds
from criblab.sim import InputError, Rules

QUICK = {"seed": 1, "workers": 1}
KEPT = Path(__file__).parents[3] / "data/runs/format-2/scorecard"


@pytest.fixture(scope="module")
def result():
    return scorecard("schell", "greedy", length=12, field=40, games=20_000, **QUICK)


def points_of(spreads):
    return 2 * (spreads > 0) + (spreads > 30)


def within_chance(estimate, hits):
    """Whether a share of independent draws is within four standard errors of a chance."""
    error = np.sqrt(estimate.value * (1 - estimate.value) / hits.size)
    return abs(hits.mean() - estimate.value) < 4 * error + 1 / hits.size


def test_a_card_is_the_games_of_a_plain_match_added_up(result):
    played = match("schell", "greedy", games=20_000, **QUICK).statistics
    found = result.to_json()
    assert result.win_rate.value == pytest.approx(played.win_rate(0).value)
    assert found["mean_wins"]["value"] == pytest.approx(12 * played.win_rate(0).value)
    points, spread = played.game_points(0, (2, 3, 3)), played.margin(0)
    assert found["mean_game_points"]["value"] == pytest.approx(12 * points.value)
    assert found["mean_spread"]["value"] == pytest.approx(12 * spread.value)
    dealing, as_pone = (played.win_rate_at(place, 0).value for place in (0, 1))
    assert result.wins_at_least[12].value == pytest.approx((dealing * as_pone) ** 6)
    slam = (dealing * as_pone) ** 4 * (dealing + as_pone) / 2
    assert result.grand_slam.value == pytest.approx(slam)
    assert result.wins_at_least[0] == (1, 1, 1)


def test_the_chances_are_those_of_cards_really_played(here):
    """Fresh games in a row, with the first deal alternating, make up the cards."""
    cards, length = 4000, 12
    how = {"games": cards * length, "duplicate": False, "keep": "games", "out": "run"}
    rows = match("schell", "greedy", **how, **QUICK).rows("games").collect()
    lead, deals = (rows["dealer_score"] - rows["pone_score"]).to_numpy(), rows["dealer"] == "schell"
    assert deals.to_list()[:4] == [True, False, True, False]
    spreads = np.where(deals, lead, -lead).reshape(cards, length)
    result = scorecard("schell", "greedy", length=length, games=200_000, seed=2, workers=1)
    for wins, chance in enumerate(result.wins_at_least):
        assert within_chance(chance, (spreads > 0).sum(axis=1) >= wins), wins
    for points, chance in enumerate(result.game_points_at_least):
        assert within_chance(chance, points_of(spreads).sum(axis=1) >= points), points
    for spread in -100, 0, 1, 50, 150:
        assert within_chance(result.spread_at_least(spread), spreads.sum(axis=1) >= spread), spread
    nights = points_of(spreads).ravel()[: 9 * 5000].reshape(-1, 9).sum(axis=1)
    assert within_chance(result.twelve_points, nights >= 12)


def test_the_top_quarter_is_near_that_of_whole_rounds(result):
    went_on = in_whole_rounds(result.statistics, 20_000)
    assert result.top_quarter.low > 0.3
    assert went_on.value == pytest.approx(result.top_quarter.value, abs=0.012)


def test_equals_have_the_published_chance_of_thirteen_wins():
    result = scorecard("schell", games=50_000, **QUICK)
    assert result.wins_at_least[13].value == pytest.approx(0.2601, abs=0.0006)
    assert result.top_quarter == (0.25, 0.25, 0.25) and result.win_rate == pytest.approx([0.5] * 3)
    assert result.to_json()["mean_spread"] == {"value": 0, "low": 0, "high": 0}
    assert "26.01%" in next(one.caption for one in result.sections() if one.name == "card_wins")


@pytest.mark.parametrize("games", [200, 1000, 2000])
def test_no_number_of_games_tells_equals_apart(games):
    result = scorecard(length=1, games=games, **QUICK)
    assert result.win_rate == (0.5, 0.5, 0.5)
    assert result.games_to_know is None and result.to_json()["games_to_know"] is None


def test_with_a_cut_the_wins_of_equals_are_a_fair_coins():
    result = scorecard(length=5, first_deal="cut", games=200, **QUICK)
    chances = np.array(result.wins_at_least) * 32
    assert chances == pytest.approx(np.repeat([[32], [31], [26], [16], [6], [1]], 3, axis=1))
    assert ["  Wins", "2.5"] in result.summary()[0]


@pytest.mark.parametrize(("players", "games"), [(["schell"], 1), (["schell", "greedy"], 2)])
def test_a_game_or_two_rule_out_nothing_likely(players, games):
    result = scorecard(*players, length=9, games=games, **QUICK)
    assert not result.twelve_points.excludes(0.3) and not result.grand_slam.excludes(0.0019)


def test_a_hopeless_player_is_not_said_to_have_no_chance():
    result = scorecard("random", "schell", length=9, games=400, **QUICK)
    assert all(chance.high > 0 for chance in result.wins_at_least)
    assert "less than one night in a million" in result.findings[0]


def test_a_long_card_is_not_ranked_and_says_so(caplog):
    result = scorecard("schell", "greedy", length=200, field=50, games=200, **QUICK)
    assert result.top_quarter is None and "up to 36 games" in result.notes[0]
    assert "--field changes nothing" in caplog.text
    assert len(result.wins_at_least) == 201 and "top_quarter" not in result.tables


@pytest.mark.parametrize("rules", ["partners", "short", Rules(target=1, skunk=0, double_skunk=0)])
def test_other_rules(rules):
    result = scorecard("schell", "greedy", length=3, rules=rules, games=200, **QUICK)
    assert 0 < result.top_quarter.value < 1 and result.sections()
    has_skunks = result.game_points_at_least[-1].value > 0 and len(result.game_points_at_least) > 7
    assert has_skunks == (result.rules.skunk_line >= 0)


@pytest.mark.parametrize(
    ("how", "why"),
    [
        ({"length": 0}, "length of a card"),
        ({"length": 1001}, "from 1 to 1,000"),
        ({"field": 1}, "The field"),
        ({"grades": "AE"}, "A grade must be"),
        ({"first_deal": "loser"}, "alternate or cut"),
        ({"rules": "three"}, "two sides"),
    ],
)
def test_bad_input_is_named(how, why):
    with pytest.raises(InputError, match=why):
        scorecard(**how)


def test_its_command_gives_the_same_again(criblab):
    flags = "--length 7 --field 10 --first-deal cut --record 12-8 --skunks 2-1 --level 0.9"
    found = criblab("scorecard", "schell", "folk", *flags.split(), "-n", 200, "--json").json
    assert (len(found["wins_at_least"]), found["places"], found["level"]) == (8, 3, 0.9)
    assert criblab(*shlex.split(found["command"])[1:], "--json").json == found


def test_a_mixed_field_is_its_members_in_proportion():
    how = {"length": 4, "field": 40, "games": 4000, **QUICK}
    mixed = scorecard("schell", ["greedy", "random", "greedy", "schell"], **how)
    greedy, random = (scorecard("schell", one, **how) for one in ("greedy", "random"))
    expected = (2 * greedy.win_rate.value + random.win_rate.value + 0.5) / 4
    assert mixed.win_rate.value == pytest.approx(expected)
    went_on = in_whole_rounds(mixed.statistics, 40_000)
    assert went_on.value == pytest.approx(mixed.top_quarter.value, abs=0.012)
    assert mixed.sections() and "greedy random greedy schell" in mixed.command


@pytest.mark.slow
def test_a_field_of_grades(criblab):
    found = criblab("scorecard", "club", "--grades", "a,d", "--length", 2, "-n", 200, "--json").json
    assert found["players"] == ["club", 'club(grade="A") and club(grade="D")']
    assert criblab(*shlex.split(found["command"])[1:], "--json").json == found


def test_in_a_field_of_two_the_winner_of_one_game_goes_on():
    result = scorecard("schell", "greedy", length=1, field=2, games=4000, **QUICK)
    assert result.top_quarter.value == pytest.approx(result.win_rate.value, abs=0.005)
    result = scorecard("schell", "random", length=1, field=2, games=4000, **QUICK)
    assert result.top_quarter.value == pytest.approx(result.win_rate.value, abs=0.005)


def test_it_plays_until_twelve_points_is_as_precise_as_asked():
    result = scorecard("schell", "greedy", length=1, within="2%", **QUICK)
    value, low, high = result.twelve_points
    assert 0.01 < max(high - value, value - low) <= 0.02 and "--within 2%" in result.command


def test_a_run_cut_short_has_a_result_and_resumes(here):
    def stop(done, planned):
        raise KeyboardInterrupt

    how = {"length": 4, "games": 3000, **QUICK}
    with pytest.raises(Interrupted) as stopped:
        scorecard("schell", "greedy", out="run", progress=stop, **how)
    assert stopped.value.result.top_quarter is None and stopped.value.result.sections()
    assert resume("run", workers=1).to_json() == scorecard("schell", "greedy", **how).to_json()


def test_the_kept_run_opens_and_extends(here):
    shutil.copytree(KEPT, "run")
    kept = open_run("run")
    assert (kept.games, kept.record.wins, len(kept.wins_at_least)) == (60, 112, 10)
    how = {"length": 9, "record": "112-88", "skunks": "19-11", "games": 100, **QUICK}
    whole = scorecard("schell", "greedy", **how)
    assert resume("run", 100, workers=1).wins_at_least == whole.wins_at_least
