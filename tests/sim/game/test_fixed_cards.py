import pytest
from hypothesis import given
from hypothesis import strategies as st

from criblab.reports import match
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
