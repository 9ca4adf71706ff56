from types import SimpleNamespace

import numpy as np
import pytest

from criblab.reports import match
from criblab.sim import Rules
from criblab.strategies import peg

KEPT = "2 6 7 K"


def rows(advice):
    return {one["card"]: one for one in advice.options.to_dicts()}


def test_the_command_gives_the_options_best_first(criblab):
    asked = "peg", KEPT, "--played", "2", "--deals", "2000", "--json"
    by_points = criblab(*asked, "--dealer").json["options"]
    assert [one["net"] for one in by_points] == sorted((o["net"] for o in by_points), reverse=True)
    assert (by_points[0]["card"], by_points[0]["points"], "win" in by_points[0]) == ("2", 2, False)
    # Of 16,118 whole games in which champion led a 2, these replies won 95.1, 92.5, 91.3 and 89.8%.
    to_win = criblab(*asked, "--start", "117*-106", "--against", "champion").json["options"]
    assert [one["card"] for one in to_win] == ["2", "6", "7", "K"]
    assert [one["win"] for one in to_win] == sorted((o["win"] for o in to_win), reverse=True)


def test_from_a_score_the_chance_of_winning_outranks_the_points():
    options = peg(KEPT, "2", start="117*-112", against="champion", deals=2000).options
    assert options["win"].is_sorted(descending=True)
    assert (options["card"][0], options["net"].arg_min()) == ("2", 0)


def test_the_leads_from_6789_are_too_close_to_call_and_near_those_between_people():
    advice = peg("6-7-8-9", dealer=False)
    assert advice.too_close
    assert "too close to call" in str(advice).splitlines()[0]
    # Net pegging in online play, from the Cribbage Pro blog, August 2012.
    for card, published in zip("6789", (-1.69, -1.76, -1.46, -1.75), strict=True):
        assert rows(advice)[card]["net"] == pytest.approx(published, abs=0.25)


def test_the_opponents_cards_follow_from_how_it_plays(here):
    """One leads only from a pair if it has one, and the other only from a lone card."""

    def leading(from_pair):
        def play(view):
            ranks = [card.rank for card in view.hand]
            if view.pile:
                return max(view.legal, key=lambda card: card.rank == view.pile[-1].rank)
            return max(view.legal, key=lambda card: (ranks.count(card.rank) > 1) == from_pair)

        return SimpleNamespace(play=play, discard=lambda view: view.rng.choice(view.throws))

    trap, safe = (
        peg("4 9 T K", "4", dealer=True, against=leading(one), deals=500) for one in (True, False)
    )
    trap, safe = rows(trap)["4"], rows(safe)["4"]
    assert safe["net"] - safe["net_error"] > trap["net"] + trap["net_error"]


def test_a_play_that_the_opponent_never_makes_is_noted_and_still_valued():
    # greedy would have made the fifteen with its 3.
    advice = peg("4 6 8 K", "4 8 9 K 3", dealer=True, against="greedy", deals=500)
    assert "seldom or never" in advice.notes[0]
    assert set(rows(advice)) == {"4", "6"}
    assert np.isfinite(advice.options["net"].to_numpy()).all()


FORUM = {"cards": "2-4-8-9", "played": "7 8 (15-2) A", "thrown": "5-5", "starter": "7"}


def test_no_card_is_hopeless_against_a_player_who_errs_and_the_advice_says_on_whom_it_depends():
    advice = peg(**FORUM, start="117*-113", deals=4000)
    assert advice.against == "club"
    assert rows(advice)["9"]["win"] > rows(advice)["9"]["win_error"]
    assert advice.against_others["expert"] == "9"
    assert "depends on the opponent: 9 is better against expert" in str(advice)
    named = peg(**FORUM, start="117*-113", against="champion", deals=200)
    assert (named.against_others, rows(named)["9"]["win"]) == ({}, 0)
    assert "-0.00" not in str(named)


def test_the_score_may_be_given_now_or_at_the_deal():
    def asked(start, **how):
        return peg(**FORUM, start=start, against="schell", deals=100, **how)

    now, before, too_low = asked("117*-113"), asked("115*-113", at_deal=True), asked("1*-5")
    assert now.options.equals(before.options)
    assert (now.start, before.start, too_low.start) == ("117*-113", "117*-113", "3*-5")
    assert "taken as the score now, which makes it 115*-113 at the deal" in now.notes[0]
    assert "115*-113 is taken as the score at the deal" in before.notes[0]
    assert peg("7 8 9 K", "7 8 9", start="5*-10", at_deal=True, deals=100).start == "7*-13"
    assert peg("7 8 9 K", "8 7", start="5-10*", at_deal=True, deals=100).start == "5-12*"


def test_a_forums_line_is_followed_through_its_counts():
    advice = peg("8 4 3 7", "2 8! 5 (15-2) 4 x (29-1)", dealer=True, deals=200)
    assert advice.played == [(1, "2"), (0, "8"), (1, "5"), (0, "4"), (1, "K")]
    assert (advice.count, set(rows(advice))) == (0, {"3", "7"})
    assert "taken as a K" in advice.notes[0]


def test_a_card_that_pegs_out_is_sure_and_the_last_card_is_exact():
    assert rows(peg(KEPT, "8", start="119*-118", deals=200))["7"]["win"] == 1
    [only] = peg("A 2 3 4", "5 A 5 2 3 3 9", dealer=True, deals=200).options.to_dicts()
    assert (only["card"], only["net"], only["gap"]) == ("4", 1, 0)


@pytest.mark.slow
@pytest.mark.parametrize(("score", "thrown"), [(105, "A Q"), (100, "")])
def test_the_chance_is_that_of_whole_games(score, thrown):
    """A dealer seldom keeps these cards, and then has thrown good ones: that is worth 3%."""
    options = peg(
        KEPT, "2", start=f"{score}*-100", thrown=thrown, against="champion"
    ).options.to_dicts()
    for one in options if thrown else options[:1]:
        begun = {"start": f"{score + one['points']}*-100", "kept": KEPT, "first_deal": "fixed"}
        begun["thrown"] = thrown
        played = match(
            "champion",
            "champion",
            games=20_000,
            seed=1,
            workers=1,
            **begun,
            played=f"2 {one['card']}",
        )
        won = played.win_rate[0]
        assert abs(one["win"] - won.value) < one["win_error"] + won.high - won.value


@pytest.mark.slow
def test_the_interval_of_a_gap_covers_its_true_value():
    def by_card(**effort):
        found = peg("4 5 6 J", "9", dealer=True, against="schell", **effort).options
        return {one["card"]: one for one in found.to_dicts()}

    true, covered = by_card(deals=200_000, seed=0), 0
    for seed in range(1, 61):
        found = by_card(deals=400, seed=seed)
        # A gap is from the first card of its own table, and the first two are close.
        wanted = true[next(iter(found))]["net"] - true["J"]["net"]
        covered += abs(found["J"]["gap"] - wanted) <= found["J"]["gap_error"]
    assert covered >= 55


@pytest.mark.parametrize(("rules", "played"), [("three", ""), ("three", "4"), ("partners", "4 K")])
def test_any_seat_but_the_dealers_is_pone(rules, played):
    advice = peg(KEPT, played, dealer=False, rules=rules, deals=100)
    laid = len(played.split())
    assert [seat for seat, _ in advice.played] == [[], [2], [2, 3]][laid]


def test_the_six_cards_dealt_and_the_throw_give_those_kept():
    for dealt, kept, thrown in (
        ("2 6 7 9 K K cut J", "2 6 7 K cut J", "K 9"),
        (
            "2H 6D 7C 9S KS KD",
            "2H 6D 7C KS",
            "KD 9S",
        ),
    ):
        first, second = (
            peg(cards, "2", dealer=True, thrown=thrown, deals=100) for cards in (dealt, kept)
        )
        assert first.to_json() == second.to_json()


def test_other_rules():
    assert peg(KEPT, "4 9", dealer=True, rules="three", deals=200).count == 13
    far = peg(KEPT, "4", start="10*-20", rules=Rules(target=200), deals=200)
    assert (far.ranked_by, "within 121" in far.notes[-1]) == ("net", True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([KEPT], "--dealer or --pone"),
        (["2 6 7", "--pone"], "4 cards kept, played or not, and not 3"),
        ([KEPT, "--dealer"], "turn of pone at a count of 0. You are the dealer, and --played"),
        ([KEPT, "--pone", "--played", "9"], "Card 1, the 9: It is the turn of pone, who holds no"),
        ([KEPT, "--pone", "--played", "2"], "turn of the dealer"),
        ([KEPT, "--dealer", "--played", "x K 5 go 4"], "cannot go at a count of 25, holding the 2"),
        (["2H 6D 7C KS", "--dealer", "--played", "2H"], "no such card left"),
        ([KEPT, "--dealer", "--played", "A 2 A 6 3 7 3 K"], "no card left"),
        ([KEPT, "--played", "8 7 9", "--start", "119*-5", "--at-deal"], "already won"),
        ([KEPT, "--played", "8", "--start", "121*-5"], "already won"),
        ([KEPT, "--pone", "--thrown", "A 3 4"], "A throw is 2 cards at most"),
        ([f"{KEPT} cut 9", "--pone", "--starter", "8"], "starter is given twice"),
        ([KEPT, "--pone", "--deals", "5"], "from 100 to 1,000,000"),
    ],
)
def test_bad_input_gets_one_line(criblab, arguments, cause):
    ran = criblab("peg", *arguments)
    assert (ran.status, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert cause in ran.err


def test_a_lone_card_is_shown_without_a_gap():
    assert "Gap" not in str(peg("A 5 9 Q", "T 5 K", dealer=True, against="schell", deals=100))
