import numpy as np
import pytest

from criblab.reports import match
from criblab.sim import Rules, hand_score, mean_hand, replay
from criblab.sim.game.cards import PACK
from criblab.strategies import discard

HAND = "5H 5D 6C 7S KD 2C"


def first_deals(player, seats=2, games=40, **options):
    for record in replay([player] * seats, range(games), seed=4, **options):
        yield record["deals"][0]


@pytest.mark.slow
@pytest.mark.parametrize(("rules", "seats"), [("standard", 2), ("pub", 2), ("three", 3)])
def test_the_first_option_is_the_throw_that_expert_makes(rules, seats):
    for deal in first_deals("expert", seats, rules=rules):
        for seat, hand in enumerate(deal["hands"]):
            options = discard(hand, dealer=seat == deal["dealer"], rules=rules).options
            assert options["discard"][0].to_list() == deal["discards"][seat]
            assert options["total"].diff().max() < 0.003


@pytest.mark.slow
@pytest.mark.parametrize("start", ["100-91*", "117*-115", "0-0*"])
def test_from_a_position_it_is_the_throw_that_champion_makes(start, monkeypatch):
    monkeypatch.setattr("criblab.strategies.advice.ROLLOUTS", 300)
    for deal in first_deals("champion", games=20, start=start):
        options = discard(deal["hands"][0], start=start).options
        assert options["discard"][0].to_list() == deal["discards"][0]
        assert 0 <= options["win"].min() < options["win"].max() <= 1
        assert options["win"][1:].is_sorted(descending=True)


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
    ("hand", "start", "rules"),
    [
        ("8S KC 8C 8H JD 7C", "108-117*", "standard"),  # champion's own estimate is 20 points high
        (HAND, "105*-111", "standard"),
        (HAND, "40*-47", "short"),
    ],
)
def test_the_chance_is_that_of_whole_games(hand, start, rules):
    first = discard(hand, start=start, rules=rules).options.row(0, named=True)
    options = {"hands": hand, "start": start, "first_deal": "fixed", "rules": rules, "seed": 1}
    won = match("champion", "champion", games=20_000, **options).win_rate[0]
    assert 0 < first["win_error"] < 0.01
    assert abs(first["win"] - won.value) < first["win_error"] + won.high - won.value


def test_it_says_when_another_throw_plays_out_better(monkeypatch):
    assert not discard(HAND, start="0*-0").notes
    wins = np.linspace(0.9, 0.1, 15), np.full(15, 0.01)
    monkeypatch.setattr("criblab.strategies.advice._play_out", lambda *_: wins)
    assert "another wins more" in discard(HAND, start="0*-0").notes[0]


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
