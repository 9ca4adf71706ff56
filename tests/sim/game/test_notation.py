import copy
import pickle
from itertools import combinations_with_replacement

import pytest

from criblab.sim import Card, InputError, parse_cards
from criblab.sim.game.notation import parse_count, parse_position, read_cards
from criblab.sim.running.replaying import parse_games


@pytest.mark.parametrize(
    "text",
    [
        "5H TD JS",
        "5h,td,js",
        "5h10djs",
        "5♥ 10♦ J♠",
        "5♥️ 10♦️ J♠️",
        "5H 0D JS",
        " [5H, TD; JS] ",
        "５Ｈ\u00a0TD–JS",
    ],
)
def test_cards_as_people_write_them(text):
    assert list(map(str, parse_cards(text))) == ["5H", "TD", "JS"]


@pytest.mark.parametrize(
    ("text", "ranks"),
    [
        ("A-2-7-9-J-Q", [1, 2, 7, 9, 11, 12]),
        ("44556", [4, 4, 5, 5, 6]),
        ("245810J", [2, 4, 5, 8, 10, 11]),
        ("1-1-10-2", [1, 1, 10, 2]),
        ("14510J", [1, 4, 5, 10, 11]),
        ("4-5-5-6 cut 9", [4, 5, 5, 6, 9]),
        ("4556, starter: 10", [4, 5, 5, 6, 10]),
        ("4 5 5 A (cut 9h)", [4, 5, 5, 1, 9]),
        ("cut 9, hand 4-5-5-6", [4, 5, 5, 6, 9]),
        ("4-5-5-6 with a 9 cut", [4, 5, 5, 6, 9]),
    ],
)
def test_ranks_alone(text, ranks):
    cards, suited = read_cards(text)
    assert ([card.rank for card in cards], suited) == (ranks, False)


def test_made_up_suits_never_make_a_flush():
    for ranks in combinations_with_replacement("A5TJQK", 6):
        if max(map(ranks.count, ranks)) <= 4:
            cards = parse_cards("".join(ranks))
            assert len(set(cards)) == 6
            assert max(sum(card.suit == suit for card in cards) for suit in "CDHS") < 4


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("5H 5h", "5H is repeated"),
        ("55555", "5 cards of rank 5"),
        ("5H 6", "6 .* no suit"),
        ("5Z", "at '5Z'"),
        ("5 x", "x in '5 x' is ambiguous"),
        ("11H 5D", "11 in .* is ambiguous"),
        ("12345", "12 in .* is ambiguous"),
        ("7 8 15", "15 in .* is ambiguous"),
        ("A 2 3 4 5 cut 6", "starter goes with four cards, not the 5"),
        ("4H 5H 6H 7H cut 9", "9 .* no suit"),
    ],
)
def test_bad_cards(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_cards(text)


def test_a_card():
    card = Card("10d")
    assert (str(card), card.rank, card.suit, card.value, card.index) == ("TD", 10, "D", 10, 37)
    assert Card("9S") < Card("TC") < card < Card("TH")
    assert pickle.loads(pickle.dumps(card)) is copy.deepcopy(card) is card
    with pytest.raises(AttributeError):
        card.rank = 5


@pytest.mark.parametrize(
    "text", ["100-91*", "100 - 91 *", "100–91*", "100-*91", "100 91*", "(100:91*)"]
)
def test_positions(text):
    assert parse_position(text) == ((100, 91), 1)


@pytest.mark.parametrize("text", ["100-91", "100*-91*", "100*", "-5-3*", "a-b*", ""])
def test_bad_positions(text):
    with pytest.raises(InputError, match="position"):
        parse_position(text)


@pytest.mark.parametrize(
    "text", ["1M", "1m", "1e6", "1_000_000", "1,000,000", "1000k", "0.001B", 1e6, 10**6]
)
def test_counts(text):
    assert parse_count(text) == 1_000_000


@pytest.mark.parametrize("text", ["0", "-5", "1.5", "ten", "", "1,5", "1e99", "nan", "inf", True])
def test_bad_counts(text):
    with pytest.raises(InputError, match="number of games"):
        parse_count(text)


def test_game_numbers():
    assert parse_games("1, 5,9-12") == [range(1, 2), range(5, 6), range(9, 13)]
    assert parse_games([3, 4, 5, 9]) == [range(3, 6), range(9, 10)]
    for bad in ("5-1", "x", "", -1):
        with pytest.raises(InputError):
            parse_games(bad)


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("5D 5H 6C 7S plus 4S", "5D 5H 6C 7S 4S"),
        ("5♥, 10♦, J♠, Q♣, and K♠", "5H TD JS QC KS"),
        ("3-3-4-5 with a 5 as the starter", "3 3 4 5 5"),
        ("5 5 5 J with a cut of 4", "5 5 5 J 4"),
        ("five of hearts", "5H"),
        ("the ace of clubs and a 5 of Spades", "AC 5S"),
        ("A, 2, 3, 4 and a 5", "A 2 3 4 5"),
    ],
)
def test_cards_in_words(typed, plain):
    assert parse_cards(typed) == parse_cards(plain)
