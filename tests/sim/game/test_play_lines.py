from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from criblab.sim import InputError, replay, score_play
from criblab.sim.game.fixed_cards import read_fixed_cards
from criblab.sim.game.rules import STANDARD


@pytest.mark.parametrize(
    "line",
    [
        "2 8 5 (15-2) 4 Q (29-1) 3 Q 7 (20-1)",
        "2 8 5 4 Q 3 Q 7",
        "2 8 5 4 Q go 3 Q 7",
        "2-8-5-4-Q   3-Q-7 last card",
        "2854q3q7",
        "2 8 5 15-2, 4 Q 3 Q 7",
        "2 8 5 15 for 2 4 Q 3 Q 7",
        "2 8 5 ( 15-2 ) 4 Q 3 Q 7",
        "2 (2) 8 (10) 5! [15 for 2] 4?! Q (29, go) 3 Q 7 (20–1)",
        "2h, 8, 5♠, 4, Qd (go), 3, Qc, 7",
    ],
)
def test_a_whole_play(line):
    play = score_play(line)
    assert play.counts == [2, 10, 15, 19, 29, 3, 13, 20]
    assert play.points == [0, 0, 2, 0, 0, 0, 0, 0]
    assert (play.go, play.last_card) == ([0, 0, 0, 0, 1, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 1])
    assert (play.total, play.notes) == (4, [])


@pytest.mark.parametrize(
    ("line", "points", "goes"),
    [
        ("3 x 2 x", [0, 0, 2, 0], 0),
        ("2 7! Q 4 5 3 (31-5)", [0, 0, 0, 0, 0, 5], 0),
        ("x x x 1", [0, 0, 0, 2], 0),
        ("9 x J", [0, 0, 0], 0),
        ("K Q 5 go 3 3", [0, 0, 0, 0, 4], 0),
        ("K Q 9 (29-1)", [0, 0, 0], 1),
        ("K 9 9 9", [0, 0, 2, 0], 1),
        ("(7-8)", [0, 2], 0),
        ("4 (6) 5", [0, 0, 5], 0),
    ],
)
def test_part_of_a_play(line, points, goes):
    play = score_play(line)
    assert (play.points, sum(play.go), sum(play.last_card)) == (points, goes, 0)


@pytest.mark.parametrize(
    ("line", "note"),
    [
        ("7 8 (15-4)", "Card 2, the 8, pegs 2, not the 4 written."),
        ("7 7 (15-2)", "Card 2, the 7, makes the count 14, not the 15 written."),
        ("K Q 5 9 2", "Card 5, the 2, had to be played at 25, where it fitted."),
    ],
)
def test_what_differs_from_the_cards_is_noted(line, note):
    assert score_play(line).notes == [note]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "no cards"),
        ("go 5", "begin with a go"),
        ("5 5 go 5", "no go at 10"),
        ("5H 5H", "repeated"),
        ("5 5 5 5 5", "a pack has four"),
        ("7 8 15", "ambiguous"),
        ("7 ? 8", "at '\\?'"),
    ],
)
def test_a_bad_line(line, cause):
    with pytest.raises(InputError, match=cause):
        score_play(line)


@given(st.text("0123456789axjqkgohs ()[]-!?,"))
def test_any_text_is_scored_or_refused(text):
    with suppress(InputError):
        assert max(score_play(text).counts) <= 31


@pytest.mark.parametrize(("rules", "seats"), [("standard", 2), ("three", 3)])
def test_bare_cards_score_as_the_engine_scored_them(rules, seats):
    for record in replay(["random"] * seats, range(20), seed=1, rules=rules):
        for deal in record["deals"][:-1]:
            play = score_play([card for _, card in deal["plays"]], rules=rules)
            pegged = [points for _, what, points in deal["pegged"] if what == "pegging"]
            assert list(map(sum, zip(play.points, play.go, play.last_card, strict=True))) == pegged


def test_a_fixed_hand_may_name_the_starter():
    assert read_fixed_cards("4H 5H 5D 6S cut 9C", None, STANDARD)[:2] == (("4H 5H 5D 6S",), "9C")
    with pytest.raises(InputError, match="given twice"):
        read_fixed_cards("4H 5H 5D 6S cut 9C", "8C", STANDARD)


def test_a_line_may_end_where_the_question_is():
    assert score_play("7 8 (15-2) A ?") == score_play("7 8 (15-2) A")
