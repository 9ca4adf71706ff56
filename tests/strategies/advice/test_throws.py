import numpy as np
import pytest
from scipy.stats import norm

from criblab.reports import match
from criblab.sim import Rules, hand_score, mean_hand, replay
from criblab.sim.game.cards import PACK
from criblab.strategies import Expert, discard

HAND = "5H 5D 6C 7S KD 2C"


def first_deals(player, seats=2, games=40, **options):
    for record in replay([player] * seats, range(games), seed=4, **options):
        yield record["deals"][0]


@pytest.mark.slow
@pytest.mark.parametrize(("rules", "seats"), [("standard", 2), ("pub", 2), ("three", 3)])
def test_the_throw_that_expert_makes_is_the_first_or_ties_with_it(rules, seats):
    for deal in first_deals("expert", seats, rules=rules):
        for seat, hand in enumerate(deal["hands"]):
            options = discard(hand, dealer=seat == deal["dealer"], rules=rules).options
            assert deal["discards"][seat] in options.filter("close")["discard"].to_list()
            assert options["total"].round(9).is_sorted(descending=True)


@pytest.mark.slow
@pytest.mark.parametrize("start", ["100-91*", "0-0*"])
def test_from_a_position_the_advice_heads_the_table_and_champions_throw_is_near(start):
    gaps = []
    for deal in first_deals("champion", games=20, start=start):
        advice = discard(deal["hands"][0], start=start, against="champion", deals=1000)
        options = advice.options
        assert f"throw {' '.join(options['discard'][0])} to" in str(advice)
        assert 0 <= options["win"].min() < options["win"].max() <= 1
        assert options["win"].round(9).is_sorted(descending=True)
        gaps += [one["gap"] for one in options.to_dicts() if one["discard"] == deal["discards"][0]]
    assert len(gaps) == 20
    assert np.mean(gaps) < 0.004


@pytest.mark.slow
def test_near_home_the_advice_does_better_than_champions_own_throw():
    gains, start = [], "117*-115"
    asked = {"start": start, "against": "champion", "deals": 1000}
    for deal in first_deals("champion", games=20, start=start):
        advised = discard(deal["hands"][0], **asked).options["discard"][0]
        # The first of 15 is partly lucky, so the two are compared on other deals.
        again = discard(deal["hands"][0], **asked, seed=2).options.to_dicts()
        wins = {tuple(one["discard"]): one["win"] for one in again}
        gains.append(wins[tuple(advised)] - wins[tuple(deal["discards"][0])])
    assert np.mean(gains) > 0


@pytest.mark.parametrize(("role", "sign"), [("--dealer", 1), ("--pone", -1)])
def test_the_command_values_every_throw(criblab, role, sign):
    hand = "5H 5D JH 7H KH 2C"
    options = criblab("discard", hand, role, "--json").json["options"]
    assert len({tuple(one["discard"]) for one in options}) == 15
    for one in options:
        assert sorted(one["discard"] + one["keep"]) == sorted(hand.split())
        scores = [hand_score(one["keep"], cut) for cut in PACK if str(cut) not in hand]
        assert one["hand"] == pytest.approx(mean_hand(one["keep"], hand))
        assert [one[k] for k in ("spread", "least", "most")] == pytest.approx(
            [np.std(scores), min(scores), max(scores)]
        )
        assert 2 < one["crib"] < 10
        assert one["total"] == pytest.approx(one["hand"] + sign * one["crib"] + one["pegging"])


def test_ranks_alone_list_each_throw_once():
    throws = discard("5 5 5 5 J J", dealer=False).options["discard"].to_list()
    assert sorted(throws) == [["5", "5"], ["5", "J"], ["J", "J"]]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("hand", "start", "rules", "against"),
    [
        ("8S KC 8C 8H JD 7C", "108-117*", "standard", "champion"),  # its table is 20 points high
        (HAND, "105*-111", "standard", "club"),
        (HAND, "40*-47", "short", "champion"),
        (HAND, "20-40*", "standard", "greedy"),
    ],
)
def test_the_chance_is_that_of_whole_games(hand, start, rules, against):
    first = discard(hand, start=start, rules=rules, against=against).options.row(0, named=True)
    options = {"hands": hand, "start": start, "first_deal": "fixed", "rules": rules, "seed": 1}
    won = match("champion", against, games=20_000, **options).win_rate[0]
    assert 0 < first["win_error"] < 0.012
    assert abs(first["win"] - won.value) < first["win_error"] + won.high - won.value


def test_a_chance_of_winning_is_against_the_opponent_named_to_the_end_of_the_game():
    def chance(against):
        return discard(HAND, start="0-0*", against=against, deals=1000).options["win"][0]

    assert chance("random") > 0.98 > 0.7 > chance("schell") > chance("champion") + 0.05
    far = discard(HAND, start="10*-20", rules=Rules(target=200), against="random", deals=100)
    assert "win" not in far.options.columns


def test_it_says_when_throws_are_too_close_to_call():
    assert "too close" not in str(clear := discard(HAND, dealer=True))
    assert not clear.too_close
    for asked in {"dealer": True}, {"start": "60*-60", "deals": 1000}:
        # The best throw can be made in several suits.
        advice = discard("7C 7D 7H 7S 8C 8D", **asked)
        assert advice.too_close
        assert "too close to call between" in str(advice).splitlines()[0]
        assert not advice.options["close"].all()


def test_shared_deals_make_a_gap_surer_than_separate_ones_would():
    second = discard(HAND, start="60-60*", against="champion", deals=2000).options.row(
        1, named=True
    )
    # The 15 throws make 105 pairs, and the gaps allow for them all.
    apart = np.sqrt(2) * second["win_error"] * norm.isf(0.025 / 105) / norm.isf(0.025)
    assert 0 < second["gap_error"] < 0.8 * apart


@pytest.mark.slow
def test_a_scale_ranks_a_lost_game_by_the_skunk_line():
    hand, asked = "7C 9H 5H 5C 5D JS", {"start": "84-116*", "deals": 1000}
    plain, scaled = discard(hand, **asked), discard(hand, scale="1/2/4", **asked)
    assert plain.options["win"].max() < 1e-4
    assert "--scale" in plain.notes[0]
    points = scaled.options["game_points"]
    assert scaled.ranked_by == "game_points"
    assert points.round(9).is_sorted(descending=True)
    assert -1 > points[0] > points[-1] + 0.2 > -2


@pytest.mark.parametrize(("role", "total"), [("--dealer", 20.91), ("--pone", 12.40)])
def test_against_random_it_gives_the_figures_of_other_analysers(criblab, role, total):
    ran = criblab("discard", "7C 9H 5H 5C 5D JS", role, "--against", "random", "--json")
    best = ran.json["options"][0]
    assert (best["discard"], round(best["total"], 2)) == (["7C", "9H"], total)


def test_against_another_player_the_deals_agree_with_the_tables():
    tried = discard(HAND, dealer=False, against=Expert(), deals=4000).options
    both = tried.join(discard(HAND, dealer=False).options, on="discard")
    assert len(both) == 15
    assert ((both["total"] - both["total_right"]).abs() < 2 * both["total_error"]).all()


def test_beyond_the_win_table_the_chance_is_an_estimate_with_no_interval():
    advice = discard(HAND, start="10*-20", rules=Rules(target=200))
    assert advice.options["win_error"].null_count() == 15
    assert "±" not in str(advice)


def test_mean_hands_are_those_that_schell_published():
    options = discard("A-2-3-4-5-6", dealer=True).options.to_dicts()
    means = {"".join(one["discard"]): round(one["hand"], 2) for one in options}
    assert (means["A2"], means["A6"]) == (9.85, 8.57)


@pytest.mark.parametrize("cards", [["5h,5d,6c,7s,kd,2c"], ["2♣K♦7♠6♣5♦5♥"], HAND.split()])
def test_any_notation_gives_the_same_advice(criblab, cards):
    said = criblab("discard", *cards, "--dealer").out
    assert said == f"{discard(HAND, dealer=True)}\n"
    assert said.startswith("From 2C 5D 5H 6C 7S KD, throw 2C KD to your crib.")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([HAND], "--dealer or --pone"),
        ([HAND, "--dealer", "--pone"], "not both"),
        (["5H 5D 6C 7S KD", "--dealer"], "6 cards, not 5"),
        (["5H 5H 6C 7S KD 2C", "--dealer"], "repeated"),
        ([HAND, "--dealer", "--start", "100-91*"], "as dealer, write 100*-91"),
        ([HAND, "--pone", "--start", "100*-91"], "as pone, write 100-91*"),
        ([HAND, "--pone", "--scale", "acc"], "Game points need a score"),
        ([HAND, "--pone", "--against", "nobody"], "Unknown strategy"),
        ([HAND, "--pone", "--start", "121-91*"], "already won"),
        (["5H 5D 6C 7S KD", "--start", "1-2*-3", "--rules", "three"], "two players"),
    ],
)
def test_bad_input_gets_one_line(criblab, arguments, cause):
    ran = criblab("discard", *arguments)
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert cause in ran.err


def test_a_hand_that_is_sure_to_show_out_first_is_all_but_sure_to_win():
    assert discard("5H 5D 5C JS KD 2C", start="115-91*").options["win"][0] > 0.999
