import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from criblab.reports import match, open_run, resume
from criblab.sim import InputError, Rules, hand_items, parse_cards, replay
from criblab.sim.game.fixed_cards import read_fixed_cards

PLAYERS = ["schell", "greedy"]


def first_deals(**options):
    return [record["deals"][0] for record in replay(PLAYERS, range(8), seed=1, **options)]


def test_each_hand_and_the_starter_has_its_own_notation():
    for deal in first_deals(start="0-0*", hands=["5c 5♦ JC", "55-10"], starter="4"):
        assert {"5C", "5D", "JC"} < set(deal["hands"][0])
        assert {"5H", "5S"} < set(deal["hands"][1])
        assert deal["starter"] in ("4D", "4H", "4S")


@given(st.permutations(parse_cards("JC JD 5C 5D 5H 5S 6C 7C 8C 9C")), st.booleans())
def test_made_up_suits_score_nothing(cards, bare_hand):
    hand, starter = [str(card) for card in cards[:4]], str(cards[4])
    hand, starter = ([card[0] for card in hand], starter) if bare_hand else (hand, starter[0])
    fixed = read_fixed_cards([hand], starter, Rules())
    names = {item.name for item in hand_items(fixed.hands[0], fixed.starter)}
    assert fixed.suits_made_up
    assert "nobs" not in names
    assert not (bare_hand and "flush" in names)


def test_a_fifth_five_is_found_across_notations():
    with pytest.raises(InputError, match="5 cards of rank 5"):
        read_fixed_cards(["5C 5D", "55"], "5H", Rules())


@pytest.mark.parametrize("hands", ["5H 5D", ["5H 5D"], [["5H", "5D"]], parse_cards("5H 5D")])
def test_hands_may_be_any_iterable(hands):
    hands = hands if isinstance(hands, str) else iter(hands)
    result = match(*PLAYERS, games=2, workers=1, start="0-0*", hands=hands)
    assert result.to_json()["seats"][1] == "pone on 0 with 5H 5D"


def test_a_starter_alone_can_go_with_a_cut():
    deals = first_deals(starter="JH", first_deal="cut")
    assert {(deal["dealer"], deal["starter"]) for deal in deals} == {(0, "JH"), (1, "JH")}


def test_a_hand_without_a_position_is_told_one_that_fits_the_table():
    with pytest.raises(InputError, match=r"0\*-0-0 if they are the dealer's, or 0-0-0\* if pone's"):
        match(*PLAYERS, "folk", rules="three", hands="5H")


BEGUN = {"start": "60*-71", "kept": "2H 6D 7C KS", "thrown": "AS", "played": "x K 9 2 (31-2) 4"}


def test_a_match_goes_on_from_the_cards_kept_and_played():
    for record in replay(PLAYERS, range(40), seed=1, **BEGUN):
        deal = record["deals"][0]
        assert {"2H", "6D", "7C", "KS"} == set(deal["hands"][0]) - set(deal["discards"][0])
        assert "AS" in deal["discards"][0]
        laid = [(seat, card[0]) for seat, card in deal["plays"][:5]]
        assert laid == [(1, "Q"), (0, "K"), (1, "9"), (0, "2"), (1, "4")]
        assert record["start"] == [56 if deal["starter"][0] == "J" else 58, 71]


def test_a_hand_may_be_given_with_the_cards_kept_from_it():
    for deal in first_deals(start="0-0*", hands="5H 5D 6C 7S KD 2C", kept="5H 5D KD 2C"):
        assert deal["discards"][0] == ["6C", "7S"]


def test_a_go_at_the_end_of_the_line_is_kept():
    for deal in first_deals(start="9-9*", kept="K Q 2 A", played="K 5 Q go"):
        assert [seat for seat, _ in deal["plays"][:4]] == [0, 1, 0, 0]


def test_a_go_that_is_written_says_who_played():
    lines = {"K 5 Q A": [0, 1, 0, 1], "K 5 Q go A": [0, 1, 0, 0]}
    for played, seats in lines.items():
        for deal in first_deals(start="9-9*", kept="K Q 2 A", played=played):
            assert [seat for seat, _ in deal["plays"][:4]] == seats


@pytest.mark.slow
def test_such_a_match_is_stored_resumed_replayed_and_reproduced(criblab):
    options = {"seed": 1, "workers": 1, **BEGUN}
    whole = match(*PLAYERS, games=300, **options)
    match(*PLAYERS, games=100, out="run", **options)
    again = criblab(*shlex.split(whole.command)[1:], "--workers", 1, "--json").json
    for other in resume("run", 300, workers=1).to_json(), open_run("run").to_json(), again:
        for key in "seats", "win_rate", "deals_per_game", "command":
            assert other[key] == whole.to_json()[key]
    assert replay("run", 207) == replay(PLAYERS, range(200, 210), seed=1, **BEGUN)[7:8]
    assert "keeping 2H 6D 7C KS" in str(whole)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"kept": "2 6 7 K"}, "need a position"),
        ({"played": "2"}, "need a position"),
        ({"start": "0*-0", "kept": "2 6 7 K 9"}, "4 cards at most"),
        ({"start": "0*-0", "hands": "A 3 4", "kept": "2 6 7 K"}, "dealt 6, not 7"),
        ({"start": "0*-0", "played": "7 8"}, "has pegged 2"),
    ],
)
def test_a_start_that_cannot_be_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        match(*PLAYERS, **options)
